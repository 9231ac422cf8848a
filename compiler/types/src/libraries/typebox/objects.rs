//! Records, and the functions that make one schema from the fields of others.

use std::rc::Rc;

use crate::Site;
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::libraries::objects::{Mask, changed, picked};
use crate::libraries::{Call, Coverage, Form, Reader, Schema, Side, Wrapper};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// TypeBox makes fields of listed keys, and one pattern of any others. A key's other bounds are lost on the way.
    pub(super) fn typebox_record(
        &self,
        reader: Reader,
        key: Lazy<'v>,
        value: Lazy<'v>,
        call: Call<'_, 'v>,
    ) -> Known<'v, Form<'v>> {
        let given = self.copy_of(key, reader);
        let bounds = given.facets.as_deref().map(|facets| facets.bounds.clone()).unwrap_or_default();
        let mut key = Schema::new(reader, call.site, given.form.clone());
        let keys = match given.form {
            Form::String | Form::Template(_) | Form::Any => {
                key.gaps.clone_from(&given.gaps);
                key.facets().bounds.string.patterns = bounds.string.patterns;
                Coverage::Loose
            }
            Form::Number => {
                let own = &mut key.facets().bounds.number;
                own.is_integer = bounds.number.is_integer || reader.is_first_edition();
                own.inclusive.at_least(if reader.is_first_edition() { 0.0 } else { f64::NEG_INFINITY });
                Coverage::All
            }
            _ => {
                let fields = self.key_list(&given)?.into_iter().map(|name| Member::field(name, value));
                return Ok(Form::Object { fields: Rc::new(Object(fields.collect()).settled()), rest: None });
            }
        };
        Ok(Form::Record { key: Some(self.schemas.lazy(key)), value, keys })
    }

    /// The names that a schema of literals lists.
    fn key_list(&self, keys: &Schema<'v>) -> Known<'v, Vec<toolc_syntax::Name>> {
        self.spend(1, keys.site)?;
        match &keys.form {
            Form::Literals(literals) => literals.values.iter().map(|it| self.text(self.force(it.1))).collect(),
            Form::Union(members) => {
                let mut lists = Err(Value::unknown(keys.site));
                self.verdict(keys.site, || {
                    lists = members.iter().map(|&it| self.key_list(&self.part(keys, it))).collect::<Known<Vec<_>>>();
                    true
                });
                Ok(lists?.concat())
            }
            _ => Err(Value::unknown(keys.site)),
        }
    }

    fn typebox_mask(&self, reader: Reader, keys: Lazy<'v>) -> Known<'v, Mask> {
        match self.force(keys) {
            Value { kind: Kind::Schema(_), .. } => {
                Ok(Mask::Only(self.key_list(&self.copy_of(keys, reader))?.into_iter().collect()))
            }
            names => self.listed_mask(names),
        }
    }

    /// Like `typebox_schema`, for the functions that read fields.
    pub(super) fn typebox_derived(&self, reader: Reader, call: Call<'_, 'v>) -> Known<'v, Option<(Schema<'v>, usize)>> {
        let new = |form| Schema::new(reader, call.site, form);
        let object = |parts: &[Lazy<'v>]| {
            Ok(new(Form::Object { fields: self.merged_fields(reader, parts, call.site)?, rest: None }))
        };
        let each = |source, change: &dyn Fn(&Object<'v>) -> Rc<Object<'v>>| self.each_object(reader, source, change);
        Ok(Some(match (call.name, call.arguments) {
            ("Partial" | "Required", &[source, ..]) => {
                let wrapper = if call.name == "Partial" { Wrapper::ExactOptional } else { Wrapper::NonOptional };
                let wrapped = |field| self.schemas.lazy(new(Form::Wrapped(wrapper, field)));
                (each(source, &|fields| changed(fields, &Mask::All, wrapped)), 1)
            }
            ("Pick" | "Omit", &[source, keys, ..]) => {
                let mask = self.typebox_mask(reader, keys)?;
                (each(source, &|fields| picked(fields, &mask, call.name == "Pick")), 2)
            }
            ("Composite", &[parts, ..]) => (object(&self.schema_list(parts)?)?, 1),
            ("Evaluate", &[source, ..]) => match self.copy_of(source, reader) {
                Schema { form: Form::Intersection(..), .. } => (object(&[source])?, 1),
                other => (other, 1),
            },
            ("Interface", &[bases, ref fields, ..]) => {
                let own = self.schemas.lazy(new(Form::Object { fields: self.fields_in(Some(fields))?, rest: None }));
                (object(&[&self.schema_list(bases)?[..], &[own]].concat())?, 2)
            }
            ("KeyOf", &[source, ..]) => {
                (new(self.field_names(&*self.merged_fields(reader, &[source], call.site)?, call.site)?), 1)
            }
            ("Index", &[source, keys, ..]) => {
                let fields = picked(
                    &*self.merged_fields(reader, &[source], call.site)?,
                    &self.typebox_mask(reader, keys)?,
                    true,
                );
                match &self.entries(Value { site: call.site, kind: Kind::Object(Object::clone(&fields)) })?[..] {
                    &[(_, only)] => (self.copy_of(only, reader), 2),
                    members => (new(Form::Union(members.iter().map(|it| it.1).collect())), 2),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// Changes an object, or each one in a union or an intersection. Only the first edition keeps their options.
    fn each_object(
        &self,
        reader: Reader,
        source: Lazy<'v>,
        change: &dyn Fn(&Object<'v>) -> Rc<Object<'v>>,
    ) -> Schema<'v> {
        let schema = self.copy_of(source, reader);
        let inner = |part: Lazy<'v>| {
            self.keep(self.nested(schema.site, || Ok(self.schemas.value(self.each_object(reader, part, change)))))
        };
        let form = match &schema.form {
            Form::Object { fields, rest } if self.spend(fields.0.len(), schema.site).is_ok() => {
                Form::Object { fields: change(fields), rest: rest.filter(|_| reader.is_first_edition()) }
            }
            Form::Union(members) => Form::Union(members.iter().copied().map(inner).collect()),
            &Form::Intersection(left, right) => Form::Intersection(inner(left), inner(right)),
            Form::Unread(_) => return schema,
            _ => return Schema::unread(reader, Value::unknown(source.site())),
        };
        if reader.is_first_edition() { Schema { form, ..schema } } else { Schema::new(reader, schema.site, form) }
    }

    /// The fields of objects and of their intersections. A field that several have must fit each of them.
    fn merged_fields(&self, reader: Reader, parts: &[Lazy<'v>], site: Site) -> Known<'v, Rc<Object<'v>>> {
        let made = |form| self.schemas.lazy(Schema::new(reader, site, form));
        let (mut merged, mut pending) = (Object::default(), parts.iter().rev().copied().collect::<Vec<_>>());
        while let Some(part) = pending.pop() {
            let fields = match self.copy_of(part, reader).form {
                Form::Object { fields, .. } => fields,
                Form::Intersection(left, right) => {
                    pending.extend([right, left]);
                    Rc::default()
                }
                _ => return Err(Value::unknown(part.site())),
            };
            self.spend(1 + fields.0.len() * (1 + merged.0.len() / 16), site)?;
            for mut member in fields.0.iter().cloned() {
                if let Member::Field { name, value, .. } = &mut member
                    && let Ok(Some(earlier)) = merged.get(name)
                {
                    let both = [earlier, *value];
                    *value = made(Form::Intersection(earlier, *value));
                    if both.iter().all(|&side| self.may_be_absent(&self.copy_of(side, reader), Side::Sent)) {
                        *value = made(Form::Wrapped(Wrapper::ExactOptional, *value));
                    } else {
                        *value = made(Form::Wrapped(Wrapper::NonOptional, *value));
                    }
                }
                merged.0.push(member);
            }
        }
        Ok(Rc::new(merged.settled()))
    }
}
