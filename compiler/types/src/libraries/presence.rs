//! Whether a field or an element may be left out.

use super::{Form, Presence, Schema, Side, Wrapper};
use crate::constants::{Evaluator, Kind, Lazy};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(crate) fn may_be_absent(&self, schema: &Schema<'v>, side: Side) -> bool {
        self.verdict(schema.site, || self.absence(schema, side)) == Some(true)
    }

    fn absence(&self, schema: &Schema<'v>, side: Side) -> bool {
        let of = |part: Lazy<'v>| self.may_be_absent(&self.part(schema, part), side);
        let presence = schema.rules().presence;
        let is_by_value = presence == Presence::Undefined;
        // Any fallback takes a missing value, but a library's own JSON Schema says so only inside a union.
        let of_member = |part: Lazy<'v>| {
            of(part) || side == Side::Sent && matches!(self.part(schema, part).form, Form::Wrapped(Wrapper::Catch, _))
        };
        match schema.form {
            Form::Wrapped(Wrapper::Optional | Wrapper::ExactOptional, _) => true,
            Form::Wrapped(Wrapper::NonOptional, _) => false,
            Form::Wrapped(Wrapper::Default, _) => side != Side::Output,
            Form::Wrapped(Wrapper::Demanded, _) if side == Side::Sent => false,
            Form::Wrapped(Wrapper::CatchAny, _) if side != Side::Output => true,
            Form::Wrapped(Wrapper::Catch | Wrapper::CatchAny | Wrapper::Demanded, inner) => of(inner),
            Form::Pipe(first, _) if presence == Presence::Outermost => of(first),
            _ if presence == Presence::Outermost => false,
            Form::Wrapped(_, inner) => of_member(inner),
            Form::Deferred(function) => self.may_be_absent(&self.schemas.get(self.deferred(schema, function)), side),
            Form::Union(ref members) => members.iter().any(|&member| of_member(member)),
            Form::Pipe(_, second) if side == Side::Output => of(second),
            Form::Pipe(first, second) => match self.part(schema, first).form {
                Form::Transform => side == Side::Input && is_by_value || of(second),
                // What is missing at first is missing for the second schema too.
                Form::Wrapped(Wrapper::Optional, _) | Form::Any | Form::Unknown
                    if side == Side::Sent && is_by_value =>
                {
                    of(first) && (matches!(self.part(schema, second).form, Form::Transform) || of(second))
                }
                Form::Wrapped(Wrapper::Optional, _) if side == Side::Sent && self.is_leaf(schema, second) => of(second),
                _ => of(first),
            },
            _ if !is_by_value => false,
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
