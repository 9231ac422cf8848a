use toolc_types::{FaultKind, Step};

use crate::memory::compile;
use crate::{faults, schema};

#[test]
fn a_fault_says_what_is_wrong() {
    use FaultKind::*;
    let cases = [
        ("", "{ a: Date }", NotJson, "a model cannot send a `Date`"),
        ("", "{ a: Map<string, number> }", NotJson, "a model cannot send a `Map<string, number>`"),
        (
            "",
            "{ a: { id: 1; save(): void } }",
            NotJson,
            "a model cannot send a `{ id; save() }`, which has the method `save`",
        ),
        ("class Key { private secret = 1 }", "{ a: Key }", NotJson, "a model cannot send a `Key`"),
        ("", "{ a: [...string[], number] }", NotJson, "a model cannot send a `[...string[], number]`"),
        ("", "{ a: 1 } | string", BadRoot, "a tool's input must be an object, but this one can be a `string`"),
        ("type A = B | 1; type B = A", "{ a: A }", InvalidType, "the type `A` is defined as itself"),
        ("", "Record<string>", InvalidType, "`Record` takes 2 type arguments, but has 1"),
        (
            "import type { A } from './gone'",
            "A",
            UnresolvedImport,
            "cannot find the module \"./gone\", from which `A` is imported",
        ),
        (
            "import type { A } from './b'\n-- b --\ntype A = {}; export {}",
            "A",
            UnresolvedName,
            "\"./b\" does not export `A`",
        ),
        (
            "import type { A } from './b'\n-- b --\nexport type { A } from './b'",
            "A",
            UnresolvedName,
            "this name is imported in a circle",
        ),
        ("", "{ /** @minimum one */ a: number }", BadConstraint, "`@minimum` needs a number, but has `one`"),
        (
            "",
            "{ /** @minItems 2 @maxItems 1 */ a: 1[] }",
            BadConstraint,
            "no value meets both `@minItems 2` and `@maxItems 1`",
        ),
        (
            "",
            "{ /** @maximum 1 @default 2 */ a: number }",
            BadConstraint,
            "`@default 2` breaks this field's constraints",
        ),
        (
            "declare const make: { (): 1; (a: 1): 2 }\nconst made = make()",
            "typeof made",
            Declined,
            "the type of a call needs TypeScript's checker",
        ),
    ];
    for (declarations, input, kind, message) in cases {
        let found: Vec<_> = faults(declarations, input).into_iter().map(|fault| (fault.kind, fault.message)).collect();
        assert_eq!(found, [(kind, message.to_owned())], "{input}");
    }
}

#[test]
fn each_cause_is_reported_once_by_its_shortest_path() {
    let declarations = "import type { A, B } from './gone'; type Deep = { a: A }";
    let paths: Vec<_> =
        faults(declarations, "{ deep: Deep; a: A; list: B[] }").into_iter().map(|fault| fault.path).collect();
    assert_eq!(paths, [vec![Step::Field("a".into())], vec![Step::Field("list".into()), Step::Element]]);
}

#[test]
fn what_the_input_does_not_reach_is_no_fault() {
    let declarations = "import type { Gone } from 'not-installed'; interface Row { a: 1; at: Date; gone: Gone }";
    assert_eq!(schema(declarations, "Pick<Row, 'a'>"), schema("", "{ a: 1 }"));
}

#[test]
fn a_file_must_export_a_function() {
    for text in ["export const run = () => {}", "export default { start() {} }", "export default 'text'"] {
        assert_eq!(compile(text).unwrap_err()[0].kind, FaultKind::NoTool, "{text}");
    }
}
