//! The methods that make one object schema from another.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Dialect;
use crate::Site;
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::libraries::objects::{Mask, changed, picked};
use crate::libraries::{Call, Form, Schema, Wrapper};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `None` if it is no method of objects alone.
    pub(super) fn object_method(
        &self,
        receiver: &Schema<'v>,
        fields: &Rc<Object<'v>>,
        rest: Option<Lazy<'v>>,
        call: Call<'_, 'v>,
    ) -> Known<'v, Option<Schema<'v>>> {
        self.spend(fields.0.len(), call.site)?;
        let made = |form| self.schemas.lazy(Schema::new(receiver.reader, call.site, form));
        let extended = |more: &[Member<'v>]| Rc::new(Object([&fields.0, more].concat()).settled());
        let mut schema = receiver.reformed(Form::Never);
        self.check_refined(receiver, fields, call, &mut schema);
        let mut masked = |mask: Option<&Lazy<'v>>| self.mask(fields, mask, &mut schema);
        let (fields, rest) = match (call.name, call.arguments) {
            ("strip", _) => (fields.clone(), None),
            ("strict", _) => (fields.clone(), Some(made(Form::Never))),
            ("passthrough" | "loose" | "nonstrict", _) => (fields.clone(), Some(made(Form::Unknown))),
            ("catchall", &[rest]) => (fields.clone(), Some(rest)),
            ("setKey", &[key, value]) => (extended(&[Member::field(self.text(self.force(key))?, value)]), rest),
            ("extend" | "safeExtend" | "augment" | "merge", &[other]) => match self.force(other) {
                Value { kind: Kind::Object(more), .. } => (extended(&more.0), rest),
                Value { kind: Kind::Schema(id), .. }
                    if let Form::Object { fields, rest } = &self.schemas.get(id).form =>
                {
                    let merged = Form::Object { fields: extended(&fields.0), rest: *rest };
                    let effects = self.schemas.get(id).effects.clone();
                    return Ok(Some(Schema {
                        effects,
                        mistakes: schema.mistakes,
                        ..Schema::new(receiver.reader, call.site, merged)
                    }));
                }
                unknown => (extended(&[Member::Unknown(unknown.site)]), rest),
            },
            ("pick" | "omit", [mask]) => (picked(fields, &masked(Some(mask))?, call.name == "pick"), rest),
            ("partial" | "exactPartial", mask) => {
                (changed(fields, &masked(mask.first())?, |it| made(Form::Wrapped(Wrapper::Optional, it))), rest)
            }
            ("required", mask) => {
                let required = |field| match receiver.reader.dialect() {
                    Dialect::Three => self.without_optional(receiver, field),
                    Dialect::Four => made(Form::Wrapped(Wrapper::NonOptional, field)),
                };
                (changed(fields, &masked(mask.first())?, required), rest)
            }
            ("keyof", []) => {
                return Ok(Some(Schema::new(receiver.reader, call.site, self.field_names(fields, call.site)?)));
            }
            _ => return Ok(None),
        };
        Ok(Some(Schema { form: Form::Object { fields, rest }, ..schema }))
    }

    /// Where zod once dropped an object's refinements, later versions throw. `made` gets the mistake.
    fn check_refined(&self, object: &Schema<'v>, fields: &Object<'v>, call: Call<'_, 'v>, made: &mut Schema<'v>) {
        let replaces_field = || match self.first_argument(call).kind {
            Kind::Object(more) => more.fields().iter().any(|(name, ..)| matches!(fields.get(name), Ok(Some(_)))),
            _ => false,
        };
        let throws = match (call.name, object.reader.version) {
            _ if object.effects.is_empty() => false,
            ("pick" | "omit" | "partial", (4, 3..)) | ("merge", (4, 4..)) | ("extend", (4, 1..3)) => true,
            ("extend", (4, 3..)) => replaces_field(),
            _ => false,
        };
        if throws {
            let cause = format_args!("`{}` is called on an object that has a refinement", call.name);
            made.throws(cause, "call it on the plain object, and refine the result", call.site);
        }
    }

    fn mask(&self, fields: &Object<'v>, mask: Option<&Lazy<'v>>, made: &mut Schema<'v>) -> Known<'v, Mask> {
        let Some(&mask) = mask else { return Ok(Mask::All) };
        let mut chosen = FxHashSet::default();
        for (name, flag) in self.entries(self.force(mask))? {
            if made.reader.dialect() == Dialect::Four && matches!(fields.get(&name), Ok(None)) {
                let cause = format_args!("this object has no field `{name}`");
                made.throws(cause, "correct the name, or remove it", flag.site());
            }
            if Self::truth(self.force(flag))? {
                chosen.insert(name);
            }
        }
        Ok(Mask::Only(chosen))
    }

    /// zod 3's `required` only takes off the outermost `optional`s.
    fn without_optional(&self, whole: &Schema<'v>, mut field: Lazy<'v>) -> Lazy<'v> {
        while let Form::Wrapped(Wrapper::Optional, inner) = self.part(whole, field).form
            && self.spend(1, whole.site).is_ok()
        {
            field = inner;
        }
        field
    }

    /// zod 3 stops at whatever is not an object, an array, a tuple, `optional` or `nullable`.
    pub(super) fn deep_partial(&self, schema: &Schema<'v>, site: Site) -> Schema<'v> {
        let deep = |part: Lazy<'v>| {
            let made = || Ok(self.schemas.value(self.deep_partial(&self.part(schema, part), site)));
            self.keep(self.nested(site, made))
        };
        let optional =
            |part| self.schemas.lazy(Schema::new(schema.reader, site, Form::Wrapped(Wrapper::Optional, part)));
        let all = |parts: &[Lazy<'v>]| parts.iter().copied().map(deep).collect();
        let form = match (&schema.form, schema.reader.dialect()) {
            (Form::Object { fields, rest }, _) => {
                Form::Object { fields: changed(fields, &Mask::All, |field| optional(deep(field))), rest: *rest }
            }
            (&Form::Array(element), _) => Form::Array(deep(element)),
            (Form::Tuple { elements, .. }, Dialect::Three) => Form::Tuple { elements: all(elements), rest: None },
            (&Form::Wrapped(wrapper @ (Wrapper::Optional | Wrapper::Nullable), inner), _)
            | (&Form::Wrapped(wrapper, inner), Dialect::Four) => Form::Wrapped(wrapper, deep(inner)),
            (_, Dialect::Three) => return schema.clone(),
            (Form::Tuple { elements, rest }, _) => Form::Tuple { elements: all(elements), rest: rest.map(deep) },
            (Form::Union(members), _) => Form::Union(all(members)),
            (&Form::Intersection(left, right), _) => Form::Intersection(deep(left), deep(right)),
            (&Form::Pipe(first, second), _) => Form::Pipe(deep(first), deep(second)),
            (&Form::Record { key, value, keys }, _) => Form::Record { key, value: deep(value), keys },
            (Form::Deferred(_), _) => return Schema::unread(schema.reader, Value::unknown(site)),
            _ => return schema.clone(),
        };
        Schema { form, ..schema.clone() }
    }
}
