//! Where the type level meets a schema: `typeof S`, and the types that infer its values.

use std::rc::Rc;

use toolc_syntax::{Expr, Name, Type};

use crate::FaultKind;
use crate::constants::{self, Closure, Library, Member, Scope, Value};
use crate::eval::Evaluator;
use crate::eval::env::{Env, Frame};
use crate::eval::faults::EvalResult;
use crate::eval::lazy::{Lazy, Task};
use crate::eval::model::{Kind, Object, Ty};
use crate::eval::names::Entity;
use crate::eval::notes::{Noted, Remark};
use crate::eval::signature::Callable;
use crate::libraries::{Form, Reader, Schema, SchemaId, Side, may_infer};

impl<'e> Evaluator<'e, '_> {
    fn reader_of(&self, entity: Entity<'e>) -> Option<Reader> {
        let package = self.host.package(self.file_of(entity.parts[0].env)?)?;
        if let Library::Read(reader) = Library::of(package)? { Some(reader) } else { None }
    }

    /// The side that `entity` reads, if it is a library's type that infers the values of a schema.
    pub(in crate::eval) fn inferred_side(&self, entity: Entity<'e>) -> Option<Side> {
        self.reader_of(may_infer(entity.name).then_some(entity)?)?.rules().inferred_side(entity.name)
    }

    /// Like [`Self::inferred_side`], for such a type as it is usually written. It spares reading the library's types.
    pub(in crate::eval) fn written_side(&self, path: &[Name], env: Env) -> Option<Side> {
        let scope = self.constant_scope(path.last().filter(|name| may_infer(name)).map(|_| env)?)?;
        match self.constants.at_path(scope.file, path, scope.site(Default::default())).kind {
            constants::Kind::Library(Library::Read(reader), name) => reader.rules().inferred_side(&name),
            _ => None,
        }
    }

    pub(in crate::eval) fn inferred(&mut self, argument: &'e Type, env: Env, side: Side) -> EvalResult<'e, Noted> {
        self.uses_schema = true;
        // For a schema in a package, only its declared type counts.
        let site = self.site(env, argument.id).filter(|site| self.host.package(site.file).is_none());
        let report =
            |it: &mut Self| site.into_iter().for_each(|site| it.warn(Self::unknown_bounds("this schema").at(site)));
        let schemas = self.evaluate(argument, env).inspect_err(|fault| {
            if fault.kind == FaultKind::Declined {
                report(self);
            }
        })?;
        self.map_noted(schemas, |it, schema| match it.kind(schema) {
            Kind::Object(Object::Schema(id, None)) => it.schema_type(id, side),
            Kind::Object(Object::Schema(id, Some(annotation))) => match it.stated_type(annotation, side) {
                Ok(stated) => Ok(it.remarked(Remark::Guide(id, side), stated)),
                Err(_) if it.is_guide => it.schema_type(id, side),
                Err(fault) => Err(fault),
            },
            _ => {
                if let Some(object) = it.object_of_shape(schema)? {
                    return it.schema_type(object, side);
                }
                let stated = it.stated_type(schema, side);
                // Any value fits the constraint of a generic function, which stands for no schema in particular.
                if !stated.is_ok_and(|stated| stated.ty.is_top()) {
                    report(it);
                }
                stated
            }
        })
    }

    /// What the annotation of a schema says of its values.
    fn stated_type(&mut self, schema: Ty, side: Side) -> EvalResult<'e, Noted> {
        if let Some(object) = self.object_of_shape(schema)? {
            return self.schema_type(object, side);
        }
        if let Kind::Object(Object::Instance(entity, arguments)) = self.kind(schema)
            && let Some(reader) = self.reader_of(entity)
            && let Some(&(_, input, output)) = reader.rules().annotations.iter().find(|it| it.0 == entity.name)
            && let Some(&stated) = arguments.get(if side == Side::Output { output } else { input })
        {
            return self.force_noted(stated);
        }
        self.decline(format_args!("the values of the schema `{}`", self.display(schema)))
    }

    /// The schema that an object's annotation stands for. `None` unless a shape of schemas is its only argument.
    fn object_of_shape(&mut self, annotation: Ty) -> EvalResult<'e, Option<SchemaId>> {
        let Kind::Object(Object::Instance(entity, arguments)) = self.kind(annotation) else { return Ok(None) };
        let Some(reader) = self.reader_of(entity).filter(|it| it.rules().object_annotation == Some(entity.name)) else {
            return Ok(None);
        };
        let is_default = |argument: &Lazy<'e>| matches!(argument, Lazy::Syntax(_, env) if self.file_of(*env) == self.file_of(entity.parts[0].env));
        let Some((&shape, _)) = arguments.split_first().filter(|(_, others)| others.iter().all(is_default)) else {
            return Ok(None);
        };
        let (shape, mut fields) = (self.force(shape)?, Vec::new());
        for property in self.members(shape)?.properties {
            let ty = self.force(property.ty)?;
            let (Kind::Object(Object::Schema(id, _)), [source]) = (self.kind(ty), property.sources) else {
                return Ok(None);
            };
            let value = constants::Lazy::schema(source.site, id);
            fields.push(Member::Field { name: property.name.into(), key: source.site, doc: source.doc, value });
        }
        let Some(&Member::Field { key, .. }) = fields.first() else { return Ok(None) };
        let form = Form::Object { fields: Rc::new(constants::Object(fields)), rest: None };
        Ok(Some(self.constants.schemas.add(Schema::new(reader, key, form))))
    }

    /// The constant evaluator knows only the top level of a file.
    pub(in crate::eval) fn constant_scope(&self, env: Env) -> Option<Scope> {
        if let Frame::File { file, .. } = self.frame(self.lexical(env)) { Some(Scope::of(file)) } else { None }
    }

    /// The type of `expr`, if it is a library's schema. `annotation` is the type that its author gave it.
    pub(in crate::eval) fn schema_value(&mut self, expr: &'e Expr, env: Env, annotation: Option<Ty>) -> Option<Ty> {
        if let Some(annotation) = annotation {
            let Kind::Object(Object::Instance(entity, _)) = self.kind(annotation) else { return None };
            self.reader_of(entity)?;
        }
        let value = self.constants.force(constants::Lazy::written(expr, self.constant_scope(env)?));
        self.type_of_schema(&value, annotation)
    }

    fn type_of_schema(&mut self, value: &Value<'e>, annotation: Option<Ty>) -> Option<Ty> {
        if let Some(library) = self.constants.other_library(value) {
            self.warn_of_library(library, value.site);
        }
        let constants::Kind::Schema(id) = value.kind else { return None };
        Some(self.object(Object::Schema(id, annotation)))
    }

    /// `typeof S.shape.name`
    pub(in crate::eval) fn schema_path(&mut self, id: SchemaId, path: &[Name]) -> EvalResult<'e, Ty> {
        let site = self.constants.schemas.get(id).site;
        let start = Value { site, kind: constants::Kind::Schema(id) };
        let value = path.iter().fold(start, |object, name| self.constants.member(object, name, site));
        self.type_of_schema(&value, None).map_or_else(|| self.decline("this part of a schema"), Ok)
    }

    /// `ReturnType<typeof makeSchema>`
    pub(in crate::eval) fn schema_result(&mut self, callable: Callable<'e>) -> Option<Ty> {
        let closure = Closure { signature: callable.signature.0, scope: self.constant_scope(callable.env)? };
        // Each call makes a new schema, and the type must be the same each time.
        let result = self.once(Task::MadeSchema(callable.signature), |it| {
            let value = it.constants.with_any_arguments(closure);
            Ok(value.and_then(|(value, _)| it.type_of_schema(&value, None)).unwrap_or(Ty::NEVER))
        });
        result.ok().filter(|&ty| ty != Ty::NEVER)
    }
}
