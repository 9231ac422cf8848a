//! What to tell the author about a type that has no schema.

use crate::libraries::DATE_HELP;
use crate::{Node, Obstacle};

/// The message and the fix for a [`Node::NotJson`].
pub(super) fn not_json(name: &str, obstacle: Option<&Obstacle>) -> (String, &'static str) {
    if let Some(Obstacle::Field(field)) = obstacle {
        let message = format!("no JSON value is a `{name}`, since only an object can have `{field}`");
        return (message, "keep one side of the intersection; for a brand, write `& { readonly __brand: \"Name\" }`");
    }
    if let Some(&Obstacle::Index { is_empty }) = obstacle {
        let subject = if is_empty { "no value fits" } else { "no JSON Schema says exactly which values fit" };
        let message = format!("{subject} both the field `{name}` and what its object asks of such a key");
        return (
            message,
            "let the index signature or the strict side take this field, or put the other keys in a field of their own",
        );
    }
    if obstacle == Some(&Obstacle::Indexes) {
        let message = format!("no JSON Schema says exactly which values fit both the index signature for {name}");
        return (message, "give both the same value type, or put each kind of key in a field of its own");
    }
    let fix = match name.split('<').next().unwrap_or(name) {
        "bigint" | "BigInt" => "use `number`, or accept a `string` and call `BigInt()` in the tool",
        "symbol" | "unique symbol" => "use a `string`, or a union of string literals",
        "Date" => DATE_HELP,
        "URL" => "accept a `string` with `@format uri`, and call `new URL()` in the tool",
        "RegExp" => "accept a `string`, and call `new RegExp()` in the tool",
        "Map" | "ReadonlyMap" | "WeakMap" => "use a `Record`, or an array of entries",
        "Set" | "ReadonlySet" | "WeakSet" | "Iterable" => "use an array, with `@uniqueItems` if repeats are wrong",
        "Promise" | "PromiseLike" => "use the value itself: `Awaited<…>` unwraps it",
        "String" | "Number" | "Boolean" => "use the primitive type, whose name is in lower case",
        "Object" => "use `Record<string, unknown>`, or list the fields",
        "Uint8Array" | "ArrayBuffer" | "Buffer" | "Blob" | "File" => "accept a `string` that holds base64 or a path",
        "function" | "Function" => "leave the field out of the input, with `Omit` if the type is shared",
        "NaN" => "accept a number, or `null` for a missing one",
        tuple if tuple.starts_with('[') => "JSON Schema cannot place elements after a rest element: move it to the end",
        _ => "",
    };
    let article = if name.starts_with(['A', 'E', 'I', 'O', 'a', 'e', 'i', 'o']) { "an" } else { "a" };
    let message = match (name, obstacle) {
        ("function", _) => "a model cannot send a function".into(),
        (_, Some(Obstacle::Method(method))) if fix.is_empty() => {
            format!("a model cannot send {article} `{name}`, which has the method `{method}`")
        }
        _ => format!("a model cannot send {article} `{name}`"),
    };
    let general = "JSON has no methods or private state: use an object type with only the data, or `Pick` its fields";
    (message, if fix.is_empty() { general } else { fix })
}

/// Names what an input is instead of an object.
pub(super) fn kind_of(node: &Node) -> &'static str {
    match node {
        Node::Any => "`any` or `unknown`",
        Node::Null => "`null`",
        Node::Boolean | Node::BooleanLiteral(_) => "a `boolean`",
        Node::Number | Node::NumberLiteral(_) => "a `number`",
        Node::String | Node::StringLiteral(_) | Node::Template { .. } => "a `string`",
        Node::Array(_) | Node::Tuple { .. } => "an array",
        _ => "`never`",
    }
}

pub(super) fn root_help(node: &Node) -> &'static str {
    match node {
        Node::Any => "list the fields that the model should send, as in `input: { query: string }`",
        Node::Null => "a model always sends an object: remove `null` from the type",
        Node::Never => "no value has this type: look for an intersection or a condition that rules everything out",
        _ => "a model sends named arguments: wrap the value in an object, as in `input: { value: … }`",
    }
}
