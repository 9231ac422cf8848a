//! An exported JSON Schema that is written out. It is shown as it is, once it is known to be usable.

use serde_json::Value as Json;

use crate::{Fault, FaultKind, Parameters, Site};

/// The keywords whose value is a schema or a list of them, and those whose value has a schema under each name.
const PARTS: &str = "items prefixItems additionalItems additionalProperties propertyNames contains allOf anyOf oneOf not \
    if then else";
const NAMED_PARTS: &str = "properties patternProperties $defs definitions dependentSchemas";

/// Any object is a JSON Schema, but one without these keywords accepts every call.
pub(super) fn written_parameters(json: Json, site: Site) -> Result<Parameters, Vec<Fault>> {
    const KEYWORDS: [&str; 8] =
        ["type", "properties", "additionalProperties", "required", "$ref", "anyOf", "oneOf", "allOf"];
    let keywords = json.as_object().into_iter().flatten();
    let is_schema =
        keywords.clone().next().is_none() || keywords.clone().any(|(name, _)| KEYWORDS.contains(&name.as_str()));
    let fault = match &json["type"] {
        _ if !is_schema || json["type"].is_object() => {
            let help = "write `{ type: \"object\", properties: { … } }`, or give each field a library's schema";
            Fault::new(FaultKind::BadSchema, "this export lists fields, but is not a JSON Schema of an object", help)
        }
        Json::String(other) if other != "object" => {
            let message = format!("a tool's input must be an object, but this schema has the type `{other}`");
            Fault::new(FaultKind::BadRoot, message, "a model sends named arguments: put the value under `properties`")
        }
        _ if let Some(flaw) = flaw_in(&json, Some(&json)) => {
            Fault::new(FaultKind::BadSchema, flaw, "correct it: no call can be validated against this schema")
        }
        _ => return Ok(Parameters::Written(json)),
    };
    Err(vec![fault.at(site)])
}

/// A reference that leads nowhere, or a pattern that is none. `root` is absent below an `$id`, which may move what a
/// pointer starts from. The runtime checks those references, and the rarer kinds, when it loads the schema.
fn flaw_in(schema: &Json, root: Option<&Json>) -> Option<String> {
    if let Some(pointer) = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'))
        && pointer.starts_with('/')
        && !pointer.contains('%')
        && root.is_some_and(|root| root.pointer(pointer).is_none())
    {
        return Some(format!("the reference `#{pointer}` leads to no part of this schema"));
    }
    if let Some(pattern) = schema["pattern"].as_str()
        && ["u", ""].into_iter().all(|flags| regress::Regex::with_flags(pattern, flags).is_err())
    {
        return Some(format!("the pattern `{pattern}` is not a regular expression"));
    }
    let listed = PARTS.split_whitespace().filter_map(|keyword| schema.get(keyword));
    let listed = listed.flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
    let named = NAMED_PARTS.split_whitespace().filter_map(|keyword| schema[keyword].as_object());
    let mut parts = listed.chain(named.flat_map(|parts| parts.values()));
    parts.find_map(|part| flaw_in(part, root.filter(|_| part.get("$id").is_none())))
}
