//! Constants as JSON.

use serde_json::Value as Json;
use toolc_syntax::Number;

use super::{Evaluator, Kind, Value};

const MAX_DEPTH: usize = 100;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The value as JSON, if all of it is known and is JSON. Fields that are `undefined` are left out.
    pub fn json(&self, value: &Value<'v>) -> Option<Json> {
        self.json_within(self.view(value.clone()), MAX_DEPTH)
    }

    fn json_within(&self, value: Value<'v>, depth: usize) -> Option<Json> {
        let inner = |value| self.json_within(value, depth.checked_sub(1)?);
        self.hold_value(&value);
        Some(match &value.kind {
            Kind::Null => Json::Null,
            Kind::Boolean(value) => Json::Bool(*value),
            Kind::Number(number) if number.fract() == 0.0 && number.abs() < 9e18 => value.text()?.parse().ok()?,
            &Kind::Number(number) => Json::Number(serde_json::Number::from_f64(number)?),
            Kind::String(text) => text.as_str().into(),
            Kind::Array(elements) => elements.iter().map(|&it| inner(self.force(it))).collect::<Option<_>>()?,
            Kind::Object(_) => {
                let mut fields = serde_json::Map::new();
                for (name, field) in self.entries(value).ok()? {
                    // Its getter may give another value each time.
                    let field = self.force(Some(field).filter(|it| it.getter().is_none() || self.run().id == 0)?);
                    if !matches!(field.kind, Kind::Undefined) {
                        fields.insert(name.to_string(), inner(field)?);
                    }
                }
                Json::Object(fields)
            }
            _ => return None,
        })
    }
}

/// What `JSON.stringify` writes. `line` starts a line at the depth of `json`, and is empty if `indent` is.
pub(super) fn stringify(json: &Json, indent: &str, line: &str) -> String {
    let (inner, colon) = (format!("{line}{indent}"), if indent.is_empty() { ":" } else { ": " });
    let part = |json| stringify(json, indent, &inner);
    let (open, close, parts): (_, _, Vec<_>) = match json {
        Json::Number(number) => return Number::new(number.as_f64().unwrap_or_default()).to_string(),
        Json::Array(elements) if !elements.is_empty() => ('[', ']', elements.iter().map(part).collect()),
        Json::Object(fields) if !fields.is_empty() => {
            let fields = fields.iter().map(|(name, value)| format!("{}{colon}{}", Json::from(&**name), part(value)));
            ('{', '}', fields.collect())
        }
        other => return other.to_string(),
    };
    format!("{open}{inner}{}{line}{close}", parts.join(&format!(",{inner}")))
}
