//! The methods and properties of a schema.

use std::rc::Rc;

use serde_json::Value as Json;

use super::{Call, Dialect, Effect, Form, Literals, Schema, SchemaId, Wrapper};
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::{Fault, FaultKind, Site};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(crate) fn schema_method(&self, id: SchemaId, call: Call<'_, 'v>) -> Value<'v> {
        let receiver = self.schemas.get(id);
        let this = Lazy::schema(receiver.site, id);
        match (call.name, call.arguments, &receiver.form) {
            ("brand" | "readonly" | "clone", [] | [_], _) if call.name != "clone" || call.arguments.is_empty() => {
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
                Err(cause) => self.schemas.value(Schema::unread(receiver.dialect, cause)),
            },
        }
    }

    fn derived_schema(
        &self,
        receiver: &Schema<'v>,
        this: Lazy<'v>,
        call: Call<'_, 'v>,
    ) -> Known<'v, Option<Schema<'v>>> {
        let new = |form| Schema::new(receiver.dialect, call.site, form);
        let wrapped = |wrapper| new(Form::Wrapped(wrapper, this));
        Ok(Some(match (call.name, call.arguments, &receiver.form) {
            ("optional" | "exactOptional", _, _) => wrapped(Wrapper::Optional),
            ("nullable", _, _) => wrapped(Wrapper::Nullable),
            ("nullish", _, _) => new(Form::Wrapped(Wrapper::Optional, self.schemas.lazy(wrapped(Wrapper::Nullable)))),
            ("nonoptional", _, _) => wrapped(Wrapper::NonOptional),
            ("default" | "prefault", &[value], _) => self.defaulted(wrapped(Wrapper::Default), receiver, value, call),
            // zod 3's converter shows no default for it.
            ("catch", [_], _) if receiver.dialect == Dialect::Three => {
                wrapped(Wrapper::Catch).with(Effect::Default, call.site)
            }
            ("catch", &[value], _) => self.defaulted(wrapped(Wrapper::Catch), receiver, value, call),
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
            (_, _, Form::Object { fields, rest })
                if let Some(made) = self.object_method(receiver, fields, *rest, call)? =>
            {
                made
            }
            _ => {
                let mut schema = receiver.clone();
                return Ok(self.add_check(&mut schema, call).then_some(schema));
            }
        }))
    }

    /// Shows the default, unless a model could not send it.
    fn defaulted(&self, schema: Schema<'v>, inner: &Schema<'v>, default: Lazy<'v>, call: Call<'_, 'v>) -> Schema<'v> {
        let mut schema = schema.with(Effect::Default, call.site);
        let is_input = call.name == "prefault" || call.name == "default" && inner.dialect == Dialect::Three;
        let mut value = self.force(default);
        if matches!(value.kind, Kind::Function(_)) {
            value = self.apply(default, &[]);
        }
        let json = self.json(&value);
        match json {
            _ if !is_input && self.is_converted(inner, json.as_ref().unwrap_or(&Json::Null)) => {}
            // `catch` takes any value, its own too.
            Some(json) if call.name != "catch" && self.breaks_bounds(inner, &json) => {
                let message = "this default breaks the schema's own bounds, so a model is not shown it";
                let help = "correct the default or the bounds";
                schema.mistakes.push(Fault::new(FaultKind::NotSendable, message, help).at(value.site));
            }
            Some(json) => schema.facets().annotations.set("default", json),
            None if matches!(value.kind, Kind::Undefined) || call.name == "catch" => {}
            None => schema.lacks("this default", value.site),
        }
        schema
    }

    /// Whether some part of `output` is what a transform or a coercion makes, and not what goes in.
    fn is_converted(&self, schema: &Schema<'v>, output: &Json) -> bool {
        let of = |part, output| {
            let verdict = || Kind::Boolean(self.is_converted(&self.part(schema, part), output));
            let verdict = self.nested(schema.site, || Ok(Value { site: schema.site, kind: verdict() }));
            !matches!(verdict.kind, Kind::Boolean(false))
        };
        match (&schema.form, output) {
            (Form::Transform, _) => true,
            (Form::Coerced(form), _) => matches!(**form, Form::Foreign(_)),
            (&Form::Wrapped(_, inner), _) => of(inner, output),
            // `z.preprocess` shows its second schema.
            (&Form::Pipe(first, second), _) if matches!(self.part(schema, first).form, Form::Transform) => {
                of(second, output)
            }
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

    fn narrowed_enum(&self, literals: &Literals<'v>, keys: Lazy<'v>, keeps: bool) -> Known<'v, Form<'v>> {
        let keys = self.array(self.force(keys))?.into_iter().map(|key| self.text(self.force(key)));
        let keys = keys.collect::<Known<rustc_hash::FxHashSet<_>>>()?;
        let values = literals.values.iter().filter(|(key, _)| keys.contains(key) == keeps).cloned().collect();
        Ok(Form::Literals(Rc::new(Literals { values, source: None })))
    }

    /// `schema.name`
    pub(crate) fn schema_member(&self, id: SchemaId, name: &str, site: Site) -> Value<'v> {
        let schema = self.schemas.get(id);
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
        match self.dialect {
            Dialect::Three => schema,
            Dialect::Four => Schema { facets: None, gaps: Vec::new(), ..schema },
        }
    }
}
