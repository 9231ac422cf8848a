//! The methods that make one object schema from another.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use toolc_syntax::Name;

use super::mistakes::throws;
use super::{Call, Dialect, Form, Literals, Schema, Wrapper};
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::{Fault, Site};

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
        let made = |form| self.schemas.lazy(Schema::new(receiver.dialect, call.site, form));
        let extended = |more: &[Member<'v>]| Rc::new(Object([&fields.0, more].concat()).settled());
        let mut mistakes = Vec::from_iter(self.lost_refinement(receiver, call));
        let mut masked = |mask: Option<&Lazy<'v>>| self.mask(receiver, fields, mask, &mut mistakes);
        let (fields, rest) = match (call.name, call.arguments) {
            ("strict" | "strip", _) => (fields.clone(), None),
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
                    return Ok(Some(Schema { effects, ..Schema::new(receiver.dialect, call.site, merged) }));
                }
                unknown => (extended(&[Member::Unknown(unknown.site)]), rest),
            },
            ("pick" | "omit", [mask]) => {
                let mask = masked(Some(mask))?;
                let is_kept = |it: &&Member<'v>| it.name().is_none_or(|name| mask.has(name) == (call.name == "pick"));
                (Rc::new(Object(fields.0.iter().filter(is_kept).cloned().collect())), rest)
            }
            ("partial" | "exactPartial", mask) => {
                (changed(fields, &masked(mask.first())?, |it| made(Form::Wrapped(Wrapper::Optional, it))), rest)
            }
            ("required", mask) => {
                let required = |field| match receiver.dialect {
                    Dialect::Three => self.without_optional(receiver, field),
                    Dialect::Four => made(Form::Wrapped(Wrapper::NonOptional, field)),
                };
                (changed(fields, &masked(mask.first())?, required), rest)
            }
            ("keyof", []) => return Ok(Some(Schema::new(receiver.dialect, call.site, self.keys(fields, call.site)?))),
            _ => return Ok(None),
        };
        let mut schema = receiver.reformed(Form::Object { fields, rest });
        schema.mistakes.extend(mistakes);
        Ok(Some(schema))
    }

    fn mask(
        &self,
        receiver: &Schema<'v>,
        fields: &Object<'v>,
        mask: Option<&Lazy<'v>>,
        mistakes: &mut Vec<Fault>,
    ) -> Known<'v, Mask> {
        let Some(&mask) = mask else { return Ok(Mask::All) };
        let mut chosen = FxHashSet::default();
        for (name, flag) in self.entries(self.force(mask))? {
            if receiver.dialect == Dialect::Four && matches!(fields.get(&name), Ok(None)) {
                let cause = format_args!("this object has no field `{name}`");
                mistakes.push(throws(cause, "correct the name, or remove it", flag.site()));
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

    fn keys(&self, fields: &Object<'v>, site: Site) -> Known<'v, Form<'v>> {
        let names = self.entries(Value { site, kind: Kind::Object(fields.clone()) })?.into_iter();
        let values = names.map(|(name, _)| (name.clone(), self.keep(Value { site, kind: Kind::String(name) })));
        Ok(Form::Literals(Rc::new(Literals { values: values.collect(), source: None })))
    }

    /// zod 3 stops at whatever is not an object, an array, a tuple, `optional` or `nullable`.
    pub(super) fn deep_partial(&self, schema: &Schema<'v>, site: Site) -> Schema<'v> {
        let deep = |part: Lazy<'v>| {
            let made = || Ok(self.schemas.value(self.deep_partial(&self.part(schema, part), site)));
            self.keep(self.nested(site, made))
        };
        let optional =
            |part| self.schemas.lazy(Schema::new(schema.dialect, site, Form::Wrapped(Wrapper::Optional, part)));
        let all = |parts: &[Lazy<'v>]| parts.iter().copied().map(deep).collect();
        let form = match (&schema.form, schema.dialect) {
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
            (&Form::Record { key, value, is_partial }, _) => Form::Record { key, value: deep(value), is_partial },
            (Form::Deferred(_), _) => return Schema::unread(schema.dialect, Value::unknown(site)),
            _ => return schema.clone(),
        };
        Schema { form, ..schema.clone() }
    }
}

enum Mask {
    All,
    Only(FxHashSet<Name>),
}

impl Mask {
    fn has(&self, name: &str) -> bool {
        match self {
            Mask::All => true,
            Mask::Only(names) => names.contains(name),
        }
    }
}

fn changed<'v>(fields: &Object<'v>, mask: &Mask, change: impl Fn(Lazy<'v>) -> Lazy<'v>) -> Rc<Object<'v>> {
    let mut fields = fields.clone();
    for member in &mut fields.0 {
        if let Member::Field { name, value, .. } = member
            && mask.has(name)
        {
            *value = change(*value);
        }
    }
    Rc::new(fields)
}
