//! `.describe(…)` and `.meta(…)`.

use serde_json::Value as Json;
use toolc_syntax::Number;

use super::{Gap, Schema};
use crate::constants::{Evaluator, Kind, Lazy, Library, Member, Value};
use crate::facets::{Bounds, add_new};

/// zod would let these replace what the schema itself says.
const STRUCTURE: &str = "type enum const anyOf oneOf allOf not if then else properties patternProperties required \
    additionalProperties propertyNames items prefixItems $ref $defs";

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn describe(&self, schema: &mut Schema<'v>, text: Lazy<'v>) {
        match self.force(text) {
            Value { kind: Kind::String(text), .. } => schema.facets().description = Some(text),
            Value { kind: Kind::Undefined, .. } => {}
            other => schema.lacks("this description", other.site),
        }
    }

    pub(super) fn is_global_registry(&self, registry: Lazy<'v>) -> bool {
        matches!(self.force(registry).kind, Kind::Library(Library::Zod(_), name) if name == "globalRegistry")
    }

    /// The method that zod-to-openapi adds. Only its description is meant for a JSON Schema.
    pub(super) fn add_openapi(&self, schema: &mut Schema<'v>, metadata: Lazy<'v>) {
        if let Kind::Object(metadata) = self.force(metadata).kind
            && let Ok(Some(description)) = metadata.get_written("description")
        {
            self.describe(schema, description);
        }
    }

    pub(super) fn add_metadata(&self, schema: &mut Schema<'v>, metadata: Lazy<'v>) {
        let metadata = self.force(metadata);
        let Kind::Object(object) = metadata.kind else { return schema.lacks("this metadata", metadata.site) };
        for member in object.settled().0 {
            match member {
                Member::Field { name, value, .. } if name == "description" => self.describe(schema, value),
                // Where a schema is written out is not for the schema to say.
                Member::Field { name, .. } if matches!(name.as_str(), "id" | "$id" | "$schema") => {}
                Member::Field { name, key, .. } if STRUCTURE.split_whitespace().any(|keyword| keyword == name) => {
                    let message = format!("`{name}` in metadata could contradict the schema, which leaves it out");
                    schema.gaps.push(Gap { site: key, message: message.into() });
                }
                Member::Field { name, value, .. } => match self.force(value) {
                    Value { kind: Kind::Undefined, .. } => {}
                    value if let Some(json) = self.json(&value) => {
                        if !add_keyword(&mut schema.facets().bounds, &name, &json) {
                            schema.facets().annotations.set(&name, json);
                        }
                    }
                    value => schema.lacks(format_args!("`{name}` in this metadata"), value.site),
                },
                Member::Conditional { cause, .. } | Member::Unknown(cause) => schema.lacks("this metadata", cause),
            }
        }
    }
}

/// Returns whether `keyword` is one of JSON Schema's bounds. One with a value of the wrong kind sets nothing.
fn add_keyword(bounds: &mut Bounds, keyword: &str, value: &Json) -> bool {
    let number = value.as_f64().unwrap_or(f64::NAN);
    match keyword {
        "minimum" => bounds.number.inclusive.at_least(number),
        "maximum" => bounds.number.inclusive.at_most(number),
        "exclusiveMinimum" => bounds.number.exclusive.at_least(number),
        "exclusiveMaximum" => bounds.number.exclusive.at_most(number),
        "multipleOf" => bounds.number.multiples.extend(Some(Number::new(number)).filter(|_| number > 0.0)),
        "minLength" => bounds.string.length.at_least(number),
        "maxLength" => bounds.string.length.at_most(number),
        "minItems" => bounds.array.length.at_least(number),
        "maxItems" => bounds.array.length.at_most(number),
        "uniqueItems" => bounds.array.is_unique |= *value == true,
        "minProperties" => bounds.object.size.at_least(number),
        "maxProperties" => bounds.object.size.at_most(number),
        "format" => value.as_str().into_iter().for_each(|format| add_new(&mut bounds.string.formats, format.into())),
        "pattern" => bounds.string.patterns.extend(value.as_str().and_then(|it| super::regex::portable(it, ""))),
        _ => return false,
    }
    true
}
