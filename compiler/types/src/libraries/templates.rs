//! The pattern of a template of literals and schemas.

use super::{Form, Schema, Wrapper};
use crate::constants::{Evaluator, Kind, Lazy, Value};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Without anchors. `None` if a part can't be known.
    pub(crate) fn template_pattern(&self, parts: &[Lazy<'v>]) -> Option<String> {
        parts.iter().map(|&part| self.part_pattern(part)).collect()
    }

    fn part_pattern(&self, part: Lazy<'v>) -> Option<String> {
        let value = self.force(part);
        let Kind::Schema(id) = value.kind else { return Some(regress::escape(&value.text()?)) };
        let made = self.nested(value.site, || {
            let pattern = self.schema_pattern(&self.schemas.get(id)).ok_or(Value::unknown(value.site))?;
            self.spend(pattern.len(), value.site)?;
            Ok(Value { site: value.site, kind: Kind::String(pattern.into()) })
        });
        if let Kind::String(pattern) = made.kind { Some(pattern.into()) } else { None }
    }

    fn schema_pattern(&self, schema: &Schema<'v>) -> Option<String> {
        let bounds = schema.facets.as_deref().map(|facets| facets.bounds.clone()).unwrap_or_default();
        let any_of = |parts: &mut dyn Iterator<Item = Lazy<'v>>| {
            Some(format!("(?:{})", parts.map(|part| self.part_pattern(part)).collect::<Option<Vec<_>>>()?.join("|")))
        };
        Some(match &schema.form {
            _ if !schema.gaps.is_empty() => return None,
            // As in the library, the last pattern stands for the string.
            Form::String if let Some(pattern) = bounds.string.patterns.last() => {
                let pattern = pattern.strip_prefix('^').unwrap_or(pattern);
                format!("(?:{})", pattern.strip_suffix('$').unwrap_or(pattern))
            }
            Form::String => {
                let [least, most] =
                    [bounds.string.length.least, bounds.string.length.most].map(|it| it.map(|it| it.to_string()));
                format!(r"[\s\S]{{{},{}}}", least.as_deref().unwrap_or("0"), most.unwrap_or_default())
            }
            Form::Number if !bounds.number.is_integer => r"-?\d+(?:\.\d+)?".into(),
            Form::Number => r"-?\d+".into(),
            Form::Foreign(name) if name == "bigint" => r"-?\d+".into(),
            Form::Boolean => "(?:true|false)".into(),
            Form::Null => "null".into(),
            Form::Undefined => "undefined".into(),
            Form::Literals(literals) => any_of(&mut literals.values.iter().map(|it| it.1))?,
            Form::Union(members) => any_of(&mut members.iter().copied())?,
            Form::Template(parts) => self.template_pattern(parts)?,
            &Form::Wrapped(Wrapper::Optional, inner) => format!("(?:{})?", self.part_pattern(inner)?),
            &Form::Wrapped(Wrapper::Nullable, inner) => format!("(?:{}|null)", self.part_pattern(inner)?),
            _ => return None,
        })
    }
}
