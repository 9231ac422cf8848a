//! Whether a field or an element may be left out. zod 4 goes by its wrappers, and zod 3 by whether it takes `undefined`.

use super::{Dialect, Form, Schema, Side, Wrapper};
use crate::constants::{Evaluator, Kind, Lazy, Value};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(crate) fn may_be_absent(&self, schema: &Schema<'v>, side: Side) -> bool {
        let verdict = self
            .nested(schema.site, || Ok(Value { site: schema.site, kind: Kind::Boolean(self.absence(schema, side)) }));
        matches!(verdict.kind, Kind::Boolean(true))
    }

    fn absence(&self, schema: &Schema<'v>, side: Side) -> bool {
        let of = |part: Lazy<'v>| self.may_be_absent(&self.part(schema, part), side);
        let is_three = schema.dialect == Dialect::Three;
        // zod 4 takes a missing value for any `catch`, but its JSON Schema says so only where that is inside a union.
        let of_member = |part: Lazy<'v>| {
            of(part) || side == Side::Sent && matches!(self.part(schema, part).form, Form::Wrapped(Wrapper::Catch, _))
        };
        match schema.form {
            Form::Wrapped(Wrapper::Optional, _) => true,
            Form::Wrapped(Wrapper::NonOptional, _) => false,
            Form::Wrapped(Wrapper::Default, _) => side != Side::Output,
            Form::Wrapped(Wrapper::Catch, _) if is_three && side != Side::Output => true,
            Form::Wrapped(Wrapper::Catch, inner) => of(inner),
            Form::Wrapped(Wrapper::Nullable, inner) => of_member(inner),
            Form::Deferred(function) => self.may_be_absent(&self.schemas.get(self.deferred(schema, function)), side),
            Form::Union(ref members) => members.iter().any(|&member| of_member(member)),
            Form::Pipe(_, second) if side == Side::Output => of(second),
            Form::Pipe(first, second) => match self.part(schema, first).form {
                Form::Transform => side == Side::Input && is_three || of(second),
                // What is missing at first is missing for the second schema too.
                Form::Wrapped(Wrapper::Optional, _) | Form::Any | Form::Unknown if side == Side::Sent && is_three => {
                    of(first) && (matches!(self.part(schema, second).form, Form::Transform) || of(second))
                }
                _ => of(first),
            },
            _ if !is_three => false,
            Form::Any | Form::Unknown | Form::Undefined | Form::Void => true,
            Form::Custom { has_test, ty } => ty.is_none() && side != Side::Sent || !has_test && side == Side::Sent,
            Form::Intersection(left, right) => of(left) && of(right),
            Form::Literals(ref literals) => {
                literals.values.iter().any(|it| matches!(self.force(it.1).kind, Kind::Undefined))
            }
            Form::Coerced(ref form) if side == Side::Sent => match **form {
                Form::Boolean => true,
                Form::String => schema.facets.as_ref().is_none_or(|facets| {
                    let bounds = &facets.bounds.string;
                    bounds.patterns.is_empty()
                        && bounds.formats.is_empty()
                        && bounds.length.contains("undefined".len() as f64)
                }),
                _ => false,
            },
            _ => false,
        }
    }
}
