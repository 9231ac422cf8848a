use serde_json::{Value, json};

use super::explain;

/// An object whose fields are required unless their names end in `?`.
fn object(fields: Value) -> Value {
    let fields = fields.as_object().unwrap();
    let properties: serde_json::Map<_, _> =
        fields.iter().map(|(name, schema)| (name.trim_end_matches('?').to_owned(), schema.clone())).collect();
    let required: Vec<_> = fields.keys().filter(|name| !name.ends_with('?')).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn string() -> Value {
    json!({ "type": "string" })
}

fn one_of(values: &[&str]) -> Value {
    json!({ "type": "string", "enum": values })
}

fn lines(old: &Value, new: &Value) -> Vec<String> {
    let line = |it: explain::Difference| {
        format!("{} {}: {}", if it.is_breaking { "breaking" } else { "compatible" }, it.path, it.message)
    };
    explain::differences(old, new).into_iter().map(line).collect()
}

fn breaks(old: &Value, new: &Value) -> bool {
    explain::differences(old, new).iter().any(|difference| difference.is_breaking)
}

#[test]
fn each_field_gets_its_own_verdict() {
    let old =
        object(json!({ "gone": string(), "a?": string(), "b": string(), "c": one_of(&["x", "y"]), "d": string() }));
    let new = object(json!({
        "a": string(), "b?": string(), "c": one_of(&["y", "z"]), "d": { "type": "number" },
        "x-e?": string(), "f": string(),
    }));
    assert_eq!(
        lines(&old, &new),
        [
            "breaking input.gone: the field was removed",
            "breaking input.a: it is now required",
            "compatible input.b: it is now optional",
            "breaking input.c: it no longer takes \"x\"",
            "compatible input.c: it now takes \"z\"",
            "breaking input.d: its type went from string to number",
            "compatible input[\"x-e\"]: an optional field was added",
            "breaking input.f: a required field was added",
        ]
    );
}

#[test]
fn widening_is_compatible_and_the_reverse_is_breaking() {
    let number = json!({ "type": "number" });
    let map = |values: Value| json!({ "type": "object", "properties": {}, "additionalProperties": values });
    let keyed = |pattern: &str| json!({ "type": "object", "patternProperties": { pattern: string() }, "additionalProperties": false });
    let tuple = |elements: Value| json!({ "type": "array", "prefixItems": elements, "items": false, "minItems": 1 });
    let pairs = [
        (one_of(&["x"]), string()),
        (one_of(&["ab"]), json!({ "type": "string", "pattern": "^a", "maxLength": 2 })),
        (json!({ "type": "integer" }), number.clone()),
        (json!({ "type": "number", "minimum": 1 }), json!({ "type": "number", "minimum": 0 })),
        (json!({ "type": "number", "exclusiveMaximum": 1 }), json!({ "type": "number", "maximum": 1 })),
        (json!({ "type": "string", "format": "email" }), string()),
        (string(), json!({ "anyOf": [string(), { "type": "null" }] })),
        (json!({ "anyOf": [string(), number] }), json!({})),
        (tuple(json!([string()])), tuple(json!([string(), number]))),
        (tuple(json!([string()])), json!({ "type": "array", "items": string() })),
        (object(json!({ "a": string() })), map(string())),
        (object(json!({ "x-a": string() })), keyed("^x-")),
        (keyed("^x-"), map(string())),
        (map(string()), map(json!(true))),
        (json!({ "type": "object", "propertyNames": { "pattern": "^a" } }), json!({ "type": "object" })),
    ];
    for (narrow, wide) in pairs {
        let (narrow, wide) = (object(json!({ "v": narrow })), object(json!({ "v": wide })));
        assert!(!lines(&narrow, &wide).is_empty() && !breaks(&narrow, &wide), "{narrow} to {wide}");
        assert!(breaks(&wide, &narrow), "{wide} to {narrow}");
    }
}

#[test]
fn an_optional_field_added_to_a_map_can_break() {
    let old = json!({ "type": "object", "additionalProperties": string() });
    let new = json!({ "type": "object", "properties": { "a": one_of(&["x"]) }, "additionalProperties": string() });
    assert_eq!(lines(&old, &new), ["breaking input.a: an optional field was added"]);
}

#[test]
fn branches_are_paired_by_their_tag() {
    let branch = |kind, fields: &str| object(json!({ "kind": one_of(&[kind]), fields: string() }));
    let old = json!({ "anyOf": [branch("card", "number"), branch("cash", "till"), branch("iou", "by")] });
    let new = json!({ "anyOf": [branch("bank", "iban"), branch("iou", "by"), branch("card", "number?")] });
    assert_eq!(
        lines(&old, &new),
        [
            "compatible input(kind: \"card\").number: it is now optional",
            "breaking input: it no longer takes { kind: \"cash\" }",
            "compatible input: it now takes { kind: \"bank\" }",
        ]
    );
}

#[test]
fn recursive_types_are_compared_by_meaning() {
    let tree = |name: &str, label: Value| {
        let reference = json!({ "$ref": format!("#/$defs/{name}") });
        let mut root = object(json!({ "top": reference }));
        root["$defs"] =
            json!({ name: object(json!({ "label": label, "kids": { "type": "array", "items": reference } })) });
        root
    };
    assert_eq!(lines(&tree("Tree", string()), &tree("Renamed", string())), [""; 0]);
    assert_eq!(
        lines(&tree("Tree", string()), &tree("Tree", one_of(&["x"]))),
        ["breaking input.top.label: its type went from string to \"x\""]
    );
    assert!(!breaks(&tree("Tree", one_of(&["x"])), &tree("Tree", string())));
}

#[test]
fn what_cannot_be_proved_is_breaking() {
    let endless = json!({ "anyOf": [{ "$ref": "#" }, { "$ref": "#" }] });
    let unknown = [
        json!({ "type": "string", "not": one_of(&["x"]) }),
        json!({ "$ref": "#/$defs/Missing" }),
        json!({ "type": "string", "pattern": ".*" }),
        json!(7),
        endless,
    ];
    for new in unknown {
        assert!(breaks(&string(), &new), "{new}");
    }
}

#[test]
fn one_change_in_a_large_union_is_found_within_the_provers_fuel() {
    let members: [fn(usize, Value) -> Value; 3] = [
        |at, value| object(json!({ "v": one_of(&["1"]), "kind": one_of(&[&format!("k{at}")]), "value": value })),
        |at, value| object(json!({ format!("field{at}"): string(), "value": value })),
        |at, value| if at == 0 { object(json!({ "value": value })) } else { json!({ "const": at }) },
    ];
    for member in members {
        let union = |first: Value| {
            let rest = (1..3000).map(|at| member(at, string()));
            object(json!({ "event": { "anyOf": rest.chain([member(0, first)]).collect::<Vec<_>>() } }))
        };
        let (narrow, wide) = (union(string()), union(json!({ "anyOf": [string(), { "type": "number" }] })));
        let found = lines(&narrow, &wide);
        assert!(matches!(&found[..], [only] if only.starts_with("compatible") && only.ends_with("takes number")));
        assert!(breaks(&wide, &narrow));
    }
}

#[test]
fn a_result_breaks_where_it_widens() {
    let open = |fields| {
        let mut schema = object(fields);
        schema["additionalProperties"] = json!({});
        schema
    };
    let old = open(json!({ "gone": string(), "a": string(), "b?": string(), "c": one_of(&["x", "y"]) }));
    let new = open(json!({ "a?": string(), "b": string(), "c": one_of(&["y", "z"]), "more": string() }));
    let verdicts = explain::output_differences(&old, &new).into_iter().map(|it| (it.is_breaking, it.path, it.message));
    let expected = [
        (true, "result.gone", "the field was removed"),
        (true, "result.a", "it is now optional"),
        (false, "result.b", "it is now required"),
        (false, "result.c", "it no longer gives \"x\""),
        (true, "result.c", "it now gives \"z\""),
        (false, "result.more", "a required field was added"),
    ];
    assert_eq!(
        verdicts.collect::<Vec<_>>(),
        expected.map(|(verdict, path, message)| (verdict, path.into(), message.into()))
    );
}
