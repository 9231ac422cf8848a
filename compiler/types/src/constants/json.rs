//! Constants as JSON.

use serde_json::Value as Json;

use super::{Evaluator, Kind, Lazy, Member, Value};

const MAX_DEPTH: usize = 100;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The value as JSON, if all of it is known and is JSON. Fields that are `undefined` are left out.
    pub fn json(&self, value: &Value<'v>) -> Option<Json> {
        self.json_within(value, MAX_DEPTH)
    }

    fn json_within(&self, value: &Value<'v>, depth: usize) -> Option<Json> {
        let inner = |value: &Value<'v>| self.json_within(value, depth.checked_sub(1)?);
        Some(match &value.kind {
            Kind::Null => Json::Null,
            Kind::Boolean(value) => Json::Bool(*value),
            Kind::Number(_) => serde_json::from_str(&value.text()?).ok()?,
            Kind::String(text) => text.as_str().into(),
            Kind::Array(elements) => {
                elements.iter().map(|it: &Lazy<'v>| inner(&self.force(*it))).collect::<Option<_>>()?
            }
            Kind::Object(object) => {
                let mut fields = serde_json::Map::new();
                for member in &object.0 {
                    let Member::Field { name, value, .. } = member else { return None };
                    match self.force(*value) {
                        Value { kind: Kind::Undefined, .. } => fields.shift_remove(name.as_str()),
                        value => fields.insert(name.to_string(), inner(&value)?),
                    };
                }
                Json::Object(fields)
            }
            _ => return None,
        })
    }
}
