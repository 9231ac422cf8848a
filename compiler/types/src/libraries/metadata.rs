//! Descriptions, and objects of JSON Schema's own keywords.

use serde_json::Value as Json;

use super::Schema;
use crate::constants::{Evaluator, Kind, Lazy, Member, Value};
use crate::facets::Keyword;

/// These would replace what the schema itself says, or narrow it in a way that a shape can't hold.
const STRUCTURE: &str = "type enum const anyOf oneOf allOf not if then else properties patternProperties required \
    additionalProperties propertyNames items prefixItems $ref $defs additionalItems contains minContains maxContains \
    dependencies dependentRequired dependentSchemas unevaluatedProperties unevaluatedItems";

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn describe(&self, schema: &mut Schema<'v>, text: Lazy<'v>) {
        match self.force(text) {
            Value { kind: Kind::String(text), .. } => schema.facets().description = Some(text),
            Value { kind: Kind::Undefined, .. } => {}
            other => schema.lacks_label("this description", other.site),
        }
    }

    /// Adds the keywords in the object `metadata`, but for those that the reader has `taken`.
    pub(super) fn add_metadata(&self, schema: &mut Schema<'v>, metadata: Lazy<'v>, taken: &[&str]) {
        // Only where the schema is JSON do they take part in validation.
        let narrows = schema.rules().is_json;
        let unknown = if narrows { "these options" } else { "this metadata" };
        let lacks = |schema: &mut Schema<'v>, site| match narrows {
            true => schema.lacks(format_args!("a part of {unknown}"), site),
            false => schema.lacks_label(unknown, site),
        };
        let object = match self.force(metadata) {
            Value { kind: Kind::Object(object), .. } => object,
            Value { kind: Kind::Undefined, .. } => return,
            other => return lacks(schema, other.site),
        };
        for member in object.settled().0 {
            match member {
                Member::Field { name, .. } if taken.contains(&name.as_str()) => {}
                Member::Field { name, key, .. } if STRUCTURE.split_ascii_whitespace().any(|it| it == name) => {
                    schema.leaves_out(format_args!("`{name}` in {unknown} could contradict the rest"), key, narrows);
                }
                Member::Field { name, value, .. } => self.add_keyword(schema, &name, value),
                Member::Conditional { cause, .. } | Member::Unknown(cause) => lacks(schema, cause),
            }
        }
    }

    pub(super) fn add_keyword(&self, schema: &mut Schema<'v>, name: &str, value: Lazy<'v>) {
        match name {
            "description" => return self.describe(schema, value),
            // The writer decides where a schema is placed and what it is called there.
            "id" | "$id" | "$schema" => return,
            _ => {}
        }
        let (value, keyword) = (self.force(value), Keyword::named(name));
        match (self.json(&value), keyword) {
            (None, _) if matches!(value.kind, Kind::Undefined) => {}
            (None, None) => schema.lacks_label(format_args!("this `{name}`"), value.site),
            (None, Some(_)) => schema.lacks(format_args!("this `{name}`"), value.site),
            (Some(json), None) => schema.facets().annotations.set(name, json),
            (Some(Json::String(source)), Some(_)) if name == "pattern" => {
                let pattern = ["u", ""].into_iter().find_map(|flags| super::regex::portable(&source, flags));
                schema.add_pattern(pattern, value.site);
            }
            (Some(json), Some(keyword)) => match keyword.add(&json, &mut schema.facets().bounds) {
                Ok(()) => schema.check_bounds(value.site),
                Err(wanted) => schema.leaves_out(format_args!("`{name}` needs {wanted}"), value.site, true),
            },
        }
    }
}
