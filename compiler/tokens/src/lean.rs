//! A schema as a model is sent it. `runtime/schemas/lean.ts` does the same, from the same table.

use std::sync::LazyLock;

use serde_json::{Map, Value};

static TABLE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../runtime/schemas/lean.json")).expect("it is JSON"));

/// Leaves out each pattern that only spells the `format` beside it.
pub fn make_lean(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(make_lean),
        Value::Object(node) => {
            drop_pattern(node);
            for (keyword, value) in node {
                let is_among =
                    |list: &str| TABLE[list].as_array().is_some_and(|all| all.iter().any(|it| it == keyword));
                if let (true, Value::Object(named)) = (is_among("holdsNamedSchemas"), &mut *value) {
                    named.values_mut().for_each(make_lean);
                } else if is_among("holdsSchemas") {
                    make_lean(value);
                }
            }
        }
        _ => {}
    }
}

fn drop_pattern(node: &mut Map<String, Value>) -> Option<()> {
    let pieces = TABLE["formats"][node.get("format")?.as_str()?].as_array()?;
    let notes_of = |part: &Map<String, Value>| notes(part.get("pattern")?.as_str()?, pieces);
    let notes = match notes_of(node) {
        Some(notes) => node.shift_remove("pattern").map(|_| notes)?,
        None => {
            let parts = node.get_mut("allOf")?.as_array_mut()?;
            let (at, notes) = parts.iter().enumerate().find_map(|(at, part)| {
                let bare = part.as_object().filter(|it| it.keys().all(|key| key == "pattern" || key == "type"))?;
                Some((at, notes_of(bare)?))
            })?;
            parts.remove(at);
            if parts.is_empty() {
                node.shift_remove("allOf");
            }
            notes
        }
    };
    if !notes.is_empty() {
        let written = node.get("description").and_then(Value::as_str).filter(|it| !it.is_empty());
        let text = written.map_or(notes.join(", "), |written| format!("{written} ({})", notes.join(", ")));
        node.insert("description".into(), text.into());
    }
    Some(())
}

/// What `pattern` asks beyond its format, if it is one spelling of each of `pieces`.
fn notes(pattern: &str, pieces: &[Value]) -> Option<Vec<&'static str>> {
    let Some((piece, later)) = pieces.split_first() else { return pattern.is_empty().then(Vec::new) };
    TABLE["pieces"][piece.as_str()?].as_object()?.iter().find_map(|(spelling, note)| {
        let others = notes(pattern.strip_prefix(spelling)?, later)?;
        Some(note.as_str().filter(|it| !it.is_empty()).into_iter().chain(others).collect())
    })
}
