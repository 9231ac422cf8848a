//! Defaults, which a model is shown only if it could send them.

use serde_json::Value as Json;

use super::{Effect, Form, Schema, Wrapper};
use crate::constants::{Evaluator, Kind, Lazy};
use crate::schema::admits;
use crate::{Fault, FaultKind};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `wrapper` with its `default`, which may be a function that makes it. One that `is_input` is parsed in its turn.
    pub(super) fn defaulted(&self, wrapper: Schema<'v>, default: Lazy<'v>, is_input: bool) -> Schema<'v> {
        let Form::Wrapped(kind, inner) = wrapper.form else { return wrapper };
        let (inner, site) = (self.part(&wrapper, inner), wrapper.site);
        let mut schema = wrapper.with(Effect::Default, site);
        let mut value = self.force(default);
        if matches!(value.kind, Kind::Function(_)) {
            value = self.apply(default, &[]);
        }
        let json = self.json(&value);
        match json {
            _ if !is_input && self.is_converted(&inner, json.as_ref().unwrap_or(&Json::Null)) => {}
            // The fallback of `catch` replaces any value, so it need not meet the bounds.
            Some(json) if kind != Wrapper::Catch && self.breaks_bounds(&inner, &json) => {
                let message = "this default breaks the schema's own bounds, so a model is not shown it";
                let help = "correct the default or the bounds";
                schema.mistakes.push(Fault::new(FaultKind::NotSendable, message, help).at(value.site));
            }
            Some(json) => schema.facets().annotations.set("default", json),
            None if matches!(value.kind, Kind::Undefined) || kind == Wrapper::Catch => {}
            None => schema.lacks_label("this default", value.site),
        }
        schema
    }

    fn breaks_bounds(&self, schema: &Schema<'v>, value: &Json) -> bool {
        let breaks =
            |it: &Schema| !it.is_rewritten() && it.facets.as_ref().is_some_and(|it| !admits(&it.bounds, value));
        match schema.form {
            Form::Wrapped(
                Wrapper::Optional | Wrapper::ExactOptional | Wrapper::Nullable | Wrapper::NullDefault,
                inner,
            ) => breaks(&self.part(schema, inner)),
            _ => breaks(schema),
        }
    }

    /// Whether some part of `output` is what a transform or a coercion makes, and not what goes in.
    fn is_converted(&self, schema: &Schema<'v>, output: &Json) -> bool {
        let of = |part, output| {
            self.verdict(schema.site, || self.is_converted(&self.part(schema, part), output)) != Some(false)
        };
        match (&schema.form, output) {
            (Form::Transform, _) => true,
            (Form::Coerced(form), _) => matches!(**form, Form::Foreign(_)),
            (&Form::Wrapped(_, inner), _) => of(inner, output),
            (&Form::Pipe(first, second), _) if self.starts_with_function(schema, first) => of(second, output),
            (Form::Pipe(..), _) if schema.is_rewritten() => true,
            (&Form::Pipe(first, second), _) if matches!(self.part(schema, second).form, Form::Coerced(_)) => {
                !output.is_string() || of(first, output)
            }
            (&(Form::Pipe(first, second) | Form::Intersection(first, second)), _) => {
                of(first, output) || of(second, output)
            }
            (Form::Union(members), _) => members.iter().any(|&member| of(member, output)),
            (&Form::Array(element), Json::Array(items)) => items.iter().any(|item| of(element, item)),
            (Form::Tuple { elements, rest }, Json::Array(items)) => {
                elements.iter().chain(rest.iter().cycle()).zip(items).any(|(&part, item)| of(part, item))
            }
            (&Form::Record { value, .. }, Json::Object(entries)) => entries.values().any(|item| of(value, item)),
            (Form::Object { fields, rest }, Json::Object(entries)) => entries
                .iter()
                .any(|(key, item)| fields.get(key).ok().flatten().or(*rest).is_some_and(|part| of(part, item))),
            _ => false,
        }
    }
}
