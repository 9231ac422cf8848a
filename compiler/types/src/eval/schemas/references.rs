//! Where the type level meets a schema: `typeof S`, and `z.infer` of it.

use std::rc::Rc;

use toolc_syntax::{Expr, Name, Type};

use crate::constants::{self, Closure, Library, Member, Scope, Value};
use crate::eval::Evaluator;
use crate::eval::env::{Env, Frame};
use crate::eval::lazy::Lazy;
use crate::eval::model::{Kind, Object, Ty};
use crate::eval::names::Entity;
use crate::eval::notes::{Noted, Remark};
use crate::eval::signature::Callable;
use crate::eval::stop::Outcome;
use crate::libraries::{Dialect, Form, Schema, SchemaId, Side};
use crate::{Fault, FaultKind, Site};

impl<'e> Evaluator<'e, '_> {
    fn zod_dialect(&self, entity: Entity<'e>) -> Option<Dialect> {
        let package = self.host.package(self.file_of(entity.parts[0].env)?)?;
        if let Library::Zod(dialect) = Library::of(package)? { Some(dialect) } else { None }
    }

    /// The side that `entity` reads, if it is `z.infer` or one of its kind.
    pub(in crate::eval) fn inferred_side(&self, entity: Entity<'e>) -> Option<Side> {
        let side = side_named(entity.name)?;
        self.zod_dialect(entity).map(|_| side)
    }

    /// Like [`Self::inferred_side`], for `z.infer` as it is usually written. It spares a walk through zod's modules.
    pub(in crate::eval) fn written_side(&self, path: &[Name], env: Env) -> Option<Side> {
        let [namespace, name] = path else { return None };
        let (side, scope) = (side_named(name)?, self.constant_scope(env)?);
        let namespace =
            self.constants.at_path(scope.file, std::slice::from_ref(namespace), scope.site(Default::default()));
        matches!(namespace.kind, constants::Kind::Library(Library::Zod(_), _)).then_some(side)
    }

    pub(in crate::eval) fn inferred(&mut self, argument: &'e Type, env: Env, side: Side) -> Outcome<'e, Noted> {
        let schemas = self.evaluate(argument, env)?;
        self.uses_schema = true;
        self.map_noted(schemas, |it, schema| match it.kind(schema) {
            Kind::Object(Object::Schema(id, None)) => it.schema_type(id, side),
            Kind::Object(Object::Schema(id, Some(annotation))) => {
                let stated = it.stated_type(annotation, side)?;
                Ok(it.remarked(Remark::Guide(id, side), stated))
            }
            _ => it.stated_type(schema, side),
        })
    }

    /// What `z.ZodType<T>` or `z.ZodObject<typeof shape>` says.
    fn stated_type(&mut self, schema: Ty, side: Side) -> Outcome<'e, Noted> {
        if let Kind::Object(Object::Instance(entity, arguments)) = self.kind(schema)
            && let Some(dialect) = self.zod_dialect(entity)
        {
            let input = if dialect == Dialect::Three { 2 } else { 1 };
            match entity.name {
                "ZodType" | "ZodMiniType" | "$ZodType" => {
                    if let Some(&stated) = arguments.get(if side == Side::Output { 0 } else { input }) {
                        return self.force_noted(stated);
                    }
                }
                "ZodObject" if let Some(object) = self.object_of_shape(entity, arguments, dialect)? => {
                    return self.schema_type(object, side);
                }
                _ => {}
            }
        }
        self.decline(format_args!("the values of the schema `{}`", self.display(schema)))
    }

    /// `None` unless the shape is the only argument, and is all schemas.
    fn object_of_shape(
        &mut self,
        entity: Entity<'e>,
        arguments: &[Lazy<'e>],
        dialect: Dialect,
    ) -> Outcome<'e, Option<SchemaId>> {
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
        Ok(Some(self.constants.schemas.add(Schema::new(dialect, key, form))))
    }

    /// The constant evaluator knows only the top level of a file.
    pub(in crate::eval) fn constant_scope(&self, env: Env) -> Option<Scope> {
        if let Frame::File { file, .. } = self.frame(self.lexical(env)) { Some(Scope::of(file)) } else { None }
    }

    /// The type of `expr`, if it is a zod schema. `annotation` is the type that its author gave it.
    pub(in crate::eval) fn schema_value(&mut self, expr: &'e Expr, env: Env, annotation: Option<Ty>) -> Option<Ty> {
        if let Some(annotation) = annotation {
            let Kind::Object(Object::Instance(entity, _)) = self.kind(annotation) else { return None };
            self.zod_dialect(entity)?;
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

    pub(in crate::eval) fn warn_of_library(&mut self, library: &str, site: Site) {
        let message = format!("only the type of this {library} schema counts, and not its bounds or descriptions");
        let help = "export the input's schema as `schema`, and toolc runs it on each call";
        self.warn(Fault::new(FaultKind::UnrunSchema, message, help).at(site));
    }

    /// `typeof S.shape.name`
    pub(in crate::eval) fn schema_path(&mut self, id: SchemaId, path: &[Name]) -> Outcome<'e, Ty> {
        let site = self.constants.schemas.get(id).site;
        let start = Value { site, kind: constants::Kind::Schema(id) };
        let value = path.iter().fold(start, |object, name| self.constants.member(object, name, site));
        self.type_of_schema(&value, None).map_or_else(|| self.decline("this part of a schema"), Ok)
    }

    /// `ReturnType<typeof makeSchema>`
    pub(in crate::eval) fn schema_result(&mut self, callable: Callable<'e>) -> Option<Ty> {
        let closure = Closure { signature: callable.signature.0, scope: self.constant_scope(callable.env)? };
        let value = self.constants.result_of(closure, &self.constants.unknown_arguments(closure))?;
        self.type_of_schema(&value, None)
    }
}

fn side_named(name: &str) -> Option<Side> {
    match name {
        "infer" | "output" | "TypeOf" | "Infer" => Some(Side::Output),
        "input" => Some(Side::Input),
        _ => None,
    }
}
