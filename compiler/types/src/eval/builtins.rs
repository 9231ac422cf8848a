//! What the evaluator knows of TypeScript's libraries: enough to tell most types apart from theirs, and no more.
//!
//! Which libraries a program has is up to its tsconfig, so each list errs on the side that leads to a decline.

#[derive(Clone, Copy)]
pub(super) struct Builtin {
    pub name: &'static str,
    /// Part of the language, and so never the user's own global of that name.
    pub is_standard: bool,
    /// It has methods, and so no JSON form.
    pub has_methods: bool,
    /// Members that it has in every library.
    pub sure: &'static str,
    /// All the members that it has in any library, beyond `sure` and those of every object, if they are listed.
    possible: Option<&'static str>,
}

const fn standard(name: &'static str, sure: &'static str, possible: Option<&'static str>) -> Builtin {
    Builtin { name, is_standard: true, has_methods: true, sure, possible }
}

const fn web(name: &'static str, sure: &'static str) -> Builtin {
    Builtin { is_standard: false, ..standard(name, sure, None) }
}

const fn bytes(name: &'static str) -> Builtin {
    standard(name, "byteLength", None)
}

pub(super) const OBJECT_MEMBERS: &str =
    "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf";

const COLLECTION: Option<&str> = Some(
    "add clear delete difference entries get getOrInsert getOrInsertComputed intersection isDisjointFrom isSubsetOf \
    isSupersetOf keys set symmetricDifference union values __@iterator __@toStringTag",
);

pub(super) static ARRAY: Builtin = standard(
    "Array",
    "join concat length slice",
    Some(
        "at copyWithin entries every fill filter find findIndex findLast findLastIndex flat flatMap forEach includes \
        indexOf keys lastIndexOf map pop push reduce reduceRight reverse shift some sort splice toReversed toSorted \
        toSpliced unshift values with __@iterator __@unscopables",
    ),
);

/// Only its keys are used: those that a read-only array lacks.
pub(super) static MUTABLE_ARRAY: Builtin = ARRAY;

static BUILTINS: &[Builtin] = &[
    standard("Object", "", Some("")),
    standard("Function", "apply bind call", Some("arguments caller length name prototype __@hasInstance __@metadata")),
    standard(
        "String",
        "charAt length",
        Some(
            "anchor at big blink bold charCodeAt codePointAt concat endsWith fixed fontcolor fontsize includes indexOf \
            isWellFormed italics lastIndexOf link localeCompare match matchAll normalize padEnd padStart repeat replace \
            replaceAll search slice small split startsWith strike sub substr substring sup toLocaleLowerCase \
            toLocaleUpperCase toLowerCase toUpperCase toWellFormed trim trimEnd trimLeft trimRight trimStart __@iterator",
        ),
    ),
    standard("Number", "toFixed", Some("toExponential toPrecision")),
    standard("Boolean", "", Some("")),
    standard("BigInt", "__@toStringTag", Some("")),
    standard("Symbol", "", Some("description __@toPrimitive __@toStringTag")),
    standard(
        "Date",
        "getTime toISOString",
        Some(
            "getDate getDay getFullYear getHours getMilliseconds getMinutes getMonth getSeconds getTimezoneOffset \
            getUTCDate getUTCDay getUTCFullYear getUTCHours getUTCMilliseconds getUTCMinutes getUTCMonth getUTCSeconds \
            getVarDate setDate setFullYear setHours setMilliseconds setMinutes setMonth setSeconds setTime setUTCDate \
            setUTCFullYear setUTCHours setUTCMilliseconds setUTCMinutes setUTCMonth setUTCSeconds toDateString toJSON \
            toLocaleDateString toLocaleTimeString toTemporalInstant toTimeString toUTCString __@toPrimitive",
        ),
    ),
    standard(
        "RegExp",
        "exec test",
        Some(
            "compile dotAll flags global hasIndices ignoreCase lastIndex multiline source sticky unicode unicodeSets \
            __@match __@matchAll __@replace __@search __@split",
        ),
    ),
    standard("Map", "get set has size forEach", COLLECTION),
    standard("ReadonlyMap", "get has size forEach", COLLECTION),
    standard("WeakMap", "get set has", COLLECTION),
    standard("Set", "add has size forEach", COLLECTION),
    standard("ReadonlySet", "has size forEach", COLLECTION),
    standard("WeakSet", "add has", COLLECTION),
    standard("Promise", "then catch", Some("finally __@toStringTag")),
    standard("PromiseLike", "then", Some("")),
    standard("Iterable", "__@iterator", Some("")),
    standard("AsyncIterable", "__@asyncIterator", Some("")),
    Builtin { has_methods: false, ..standard("Error", "message name", Some("cause stack")) },
    standard("WeakKey", "", None),
    bytes("ArrayBuffer"),
    bytes("SharedArrayBuffer"),
    bytes("DataView"),
    bytes("Int8Array"),
    bytes("Uint8Array"),
    bytes("Uint8ClampedArray"),
    bytes("Int16Array"),
    bytes("Uint16Array"),
    bytes("Int32Array"),
    bytes("Uint32Array"),
    bytes("Float32Array"),
    bytes("Float64Array"),
    bytes("BigInt64Array"),
    bytes("BigUint64Array"),
    web("URL", "searchParams"),
    web("Blob", "arrayBuffer"),
    web("File", "arrayBuffer"),
    web("AbortSignal", "aborted"),
    web("FormData", "append"),
    web("Headers", "append"),
    web("ReadableStream", "getReader"),
    web("Request", "arrayBuffer"),
    web("Response", "arrayBuffer"),
    web("URLSearchParams", "append"),
];

impl Builtin {
    /// A type of which nothing is known but that it has no JSON form.
    pub const fn opaque(name: &'static str) -> Builtin {
        web(name, "")
    }

    pub fn named(name: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    pub fn may_have(&self, member: &str) -> bool {
        lists(self.sure, member) || self.possible.is_none_or(|possible| lists(possible, member))
    }
}

pub(super) fn lists(words: &str, word: &str) -> bool {
    !word.is_empty() && words.split(' ').any(|listed| listed == word)
}

/// Whether one of TypeScript's libraries declares a global type or namespace of this name.
pub(super) fn is_library_name(name: &str) -> bool {
    static NAMES: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| include_str!("library-names.txt").split_ascii_whitespace().collect());
    NAMES.contains(name)
}
