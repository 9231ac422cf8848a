//! The methods and properties of a schema.

use std::rc::Rc;

use super::Dialect;
use crate::Site;
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::libraries::{Call, Effect, Form, Literals, Schema, SchemaId, Wrapper};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(in crate::libraries) fn zod_method(&self, id: SchemaId, call: Call<'_, 'v>) -> Value<'v> {
        let receiver = self.schemas.get(id);
        let this = Lazy::schema(receiver.site, id);
        match (call.name, call.arguments, &receiver.form) {
            ("brand" | "readonly" | "clone", [] | [_], _) if call.name != "clone" || call.arguments.is_empty() => {
                self.force(this)
            }
            ("register", &[registry, ref metadata @ ..], _) => {
                if let (true, &[metadata]) = (self.is_global_registry(registry), metadata) {
                    self.register(id, metadata);
                }
                self.force(this)
            }
            ("apply", &[function], _) => self.apply(function, &[this]),
            ("unwrap" | "removeDefault" | "removeCatch", [], &(Form::Wrapped(_, inner) | Form::Array(inner)))
            | ("innerType" | "sourceType", [], &Form::Pipe(inner, _)) => self.force(inner),
            ("unwrap", [], &Form::Deferred(function)) => self.apply(function, &[]),
            // In zod 3 a refinement wraps its schema.
            ("innerType" | "sourceType", [], _) => self.force(this),
            _ => match self.derived_schema(&receiver, this, call) {
                Ok(Some(schema)) => self.schemas.value(schema),
                Ok(None) => Value::unknown(call.site),
                Err(cause) => self.schemas.value(Schema::unread(receiver.reader, cause)),
            },
        }
    }

    fn derived_schema(
        &self,
        receiver: &Schema<'v>,
        this: Lazy<'v>,
        call: Call<'_, 'v>,
    ) -> Known<'v, Option<Schema<'v>>> {
        let new = |form| Schema::new(receiver.reader, call.site, form);
        let wrapped = |wrapper| new(Form::Wrapped(wrapper, this));
        Ok(Some(match (call.name, call.arguments, &receiver.form) {
            ("optional" | "exactOptional", _, _) => wrapped(Wrapper::Optional),
            ("nullable", _, _) => wrapped(Wrapper::Nullable),
            ("nullish", _, _) => new(Form::Wrapped(Wrapper::Optional, self.schemas.lazy(wrapped(Wrapper::Nullable)))),
            ("nonoptional", _, _) => wrapped(Wrapper::NonOptional),
            ("default" | "prefault", &[value], _) => {
                let is_input = call.name == "prefault" || receiver.reader.dialect() == Dialect::Three;
                self.defaulted(wrapped(Wrapper::Default), value, is_input)
            }
            // zod 3's converter shows no default for it.
            ("catch", [_], _) if receiver.reader.dialect() == Dialect::Three => {
                wrapped(Wrapper::CatchAny).with(Effect::Default, call.site)
            }
            ("catch", &[value], _) => self.defaulted(wrapped(Wrapper::Catch), value, false),
            ("array", _, _) => new(Form::Array(this)),
            ("promise", _, _) => new(Form::Foreign("Promise".into())),
            ("or", &[other], _) => new(Form::Union([this, other].into())),
            ("and", &[other], _) => new(Form::Intersection(this, other)),
            ("transform", [_], _) => {
                new(Form::Pipe(this, self.schemas.lazy(new(Form::Transform)))).with(Effect::Transform, call.site)
            }
            ("pipe", &[next], _) => new(Form::Pipe(this, next)).with(Effect::Refinement, call.site),
            ("rest", &[rest], Form::Tuple { elements, .. }) => {
                receiver.reformed(Form::Tuple { elements: elements.clone(), rest: Some(rest) })
            }
            ("partial", [], Form::Tuple { elements, rest }) => {
                let optional = |&it: &Lazy<'v>| self.schemas.lazy(new(Form::Wrapped(Wrapper::Optional, it)));
                receiver.reformed(Form::Tuple { elements: elements.iter().map(optional).collect(), rest: *rest })
            }
            ("extract" | "exclude", &[keys, ..], Form::Literals(literals)) => {
                receiver.reformed(self.narrowed_enum(literals, keys, call.name == "extract")?)
            }
            ("deepPartial", [], _) => self.deep_partial(receiver, call.site),
            (name, _, Form::Object { fields, rest })
                if name != "describe"
                    && let Some(made) = self.object_method(receiver, fields, *rest, call)? =>
            {
                made
            }
            _ => {
                let mut schema = receiver.clone();
                return Ok(self.add_check(&mut schema, call).then_some(schema));
            }
        }))
    }

    fn narrowed_enum(&self, literals: &Literals<'v>, keys: Lazy<'v>, keeps: bool) -> Known<'v, Form<'v>> {
        let keys = self.array(self.force(keys))?.into_iter().map(|key| self.text(self.force(key)));
        let keys = keys.collect::<Known<rustc_hash::FxHashSet<_>>>()?;
        let values = literals.values.iter().filter(|(key, _)| keys.contains(key) == keeps).cloned().collect();
        Ok(Form::Literals(Rc::new(Literals { values, source: None, docs: literals.docs.clone() })))
    }

    pub(in crate::libraries) fn zod_member(&self, schema: &Schema<'v>, name: &str, site: Site) -> Value<'v> {
        let kind = match (name, &schema.form) {
            ("shape", Form::Object { fields, .. }) => Kind::Object(Object::clone(fields)),
            ("options", Form::Union(parts)) | ("items", Form::Tuple { elements: parts, .. }) => {
                Kind::Array(parts.to_vec())
            }
            ("options", Form::Literals(literals)) => Kind::Array(literals.values.iter().map(|it| it.1).collect()),
            ("enum" | "Enum" | "Values", Form::Literals(literals)) => Kind::Object(Object(
                literals.values.iter().map(|(key, value)| Member::field(key.clone(), *value)).collect(),
            )),
            ("value", Form::Literals(literals)) if let [(_, only)] = literals.values[..] => return self.force(only),
            ("element", &Form::Array(part))
            | ("element" | "valueType" | "valueSchema", &Form::Record { value: part, .. })
            | ("keyType" | "keySchema", &Form::Record { key: Some(part), .. })
            | ("in", &Form::Pipe(part, _))
            | ("out", &Form::Pipe(_, part)) => return self.force(part),
            ("description", _) if let Some(text) = schema.facets.as_ref().and_then(|it| it.description.clone()) => {
                Kind::String(text)
            }
            _ => Kind::Unknown,
        };
        Value { site, kind }
    }
}

impl<'v> Schema<'v> {
    /// A schema made from this one. Only zod 3 hands its description on.
    pub(super) fn reformed(&self, form: Form<'v>) -> Schema<'v> {
        let schema = Schema { form, ..self.clone() };
        match self.reader.dialect() {
            Dialect::Three => schema,
            Dialect::Four => Schema { facets: None, gaps: Vec::new(), ..schema },
        }
    }
}
