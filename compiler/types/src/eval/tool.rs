//! From a tool's file to the function that it exports, and the type of that function's first parameter.

use toolc_syntax::{AliasTarget, Arity, MemberKind, Type, TypeKind};

use super::env::{Binding, Env};
use super::model::{Kind, Slot, Ty};
use super::names::Meaning;
use super::signature::Callable;
use super::stop::Outcome;
use super::{Evaluator, List};
use crate::{Call, Derived, Export, FaultKind, FileId, Input, Origin};

const EXPORT_HELP: &str = "export the tool as `export default async (input: { … }) => …`";

impl<'e> Evaluator<'e, '_> {
    pub(super) fn tool(&mut self, file: FileId) -> Derived {
        let mut call = None;
        let input = self.entry(file).and_then(|(callables, is_run_object)| {
            let first = callables[0];
            let parameter = first.signature.0.parameters.first();
            let node = parameter.map(|parameter| parameter.ty.as_ref().map_or(parameter.id, |ty| ty.id));
            let origin = node.and_then(|node| self.site(first.env, node)).map(Origin::Node);
            let input = match parameter.map(|parameter| parameter.arity) {
                None => Input::Absent,
                Some(Arity::Required) => Input::Required,
                Some(Arity::Optional | Arity::Rest) => Input::Optional,
            };
            let call = call.insert(Call { is_run_object, input, signatures: callables.len() as u32, origin });
            self.input(first, &mut call.input)
        });
        let shape = match input {
            Ok(input) => self.shape(input),
            Err(stop) => Err(vec![stop.fault(None, Vec::new())]),
        };
        let origin = call.and_then(|call| call.origin);
        let shape = shape.map_err(|mut faults| {
            faults.iter_mut().for_each(|fault| fault.origin = fault.origin.or(origin));
            faults
        });
        Derived { call, shape }
    }

    /// The signatures of the tool, of which there is at least one, and whether they are those of a `run` property.
    fn entry(&mut self, file: FileId) -> Outcome<'e, (List<Callable<'e>>, bool)> {
        let env = self.file_env(file)?;
        let Export::Found(_, alias) = self.host.export(file, "default") else {
            return Err(self.stop(FaultKind::NotATool, "this file has no default export", EXPORT_HELP));
        };
        let outcome = self.default_export(&alias.target, env).and_then(|ty| self.signatures(ty));
        self.at(env, alias.id, outcome)
    }

    fn default_export(&mut self, target: &'e AliasTarget, env: Env) -> Outcome<'e, Ty> {
        let (start, path) = match target {
            AliasTarget::Local(name) => (self.resolve_name(name, env, Meaning::Value)?, &[][..]),
            AliasTarget::Path(path) if let [first, rest @ ..] = &**path => {
                (self.resolve_name(first, env, Meaning::Value)?, rest)
            }
            _ => match self.follow(target, "default", env, Meaning::Value)? {
                Some(found) => (found, &[][..]),
                None => return self.decline("this default export"),
            },
        };
        Ok(self.value_at(start, path)?.ty)
    }

    fn signatures(&mut self, exported: Ty) -> Outcome<'e, (List<Callable<'e>>, bool)> {
        let callables = self.callables(exported, false)?;
        if !callables.is_empty() {
            return Ok((callables, false));
        }
        let mut last = exported;
        if let Kind::Object(_) | Kind::Intersection(_) = self.kind(exported) {
            if self.property(exported, "invoke")?.is_some() {
                return self.decline("a default export with an `invoke` method");
            }
            if let Some(run) = self.property(exported, "run")? {
                last = self.property_type(run)?;
                let callables = self.callables(last, false)?;
                if !callables.is_empty() {
                    return Ok((callables, true));
                }
            }
        }
        if let Kind::Any | Kind::Union(_) | Kind::Builtin(..) = self.kind(last) {
            return self.decline(format_args!("a tool of type `{}`", self.display(last)));
        }
        let message = "the default export is neither a function nor an object with a `run` function";
        Err(self.stop(FaultKind::NotATool, message, EXPORT_HELP))
    }

    /// Corrects `presence` if the parameters are given by a tuple.
    fn input(&mut self, callable: Callable<'e>, presence: &mut Input) -> Outcome<'e, Ty> {
        let Some(parameter) = callable.signature.0.parameters.first() else { return Ok(Ty::EMPTY_OBJECT) };
        let callable = Callable { env: self.widest_env(callable, parameter.ty.as_ref())?, ..callable };
        if parameter.arity != Arity::Rest {
            let ty = self.parameter_type(callable, 0, parameter)?;
            let ty = self.force(ty)?;
            return if parameter.arity == Arity::Optional { self.optional(ty) } else { Ok(ty) };
        }
        let first = self.parameters(callable)?.first();
        *presence =
            first.map_or(Input::Absent, |it| if it.slot == Slot::Required { Input::Required } else { Input::Optional });
        first.map_or(Ok(Ty::EMPTY_OBJECT), |first| self.force(first.ty))
    }

    /// A generic tool takes whatever its constraints allow.
    fn widest_env(&mut self, callable: Callable<'e>, input: Option<&'e Type>) -> Outcome<'e, Env> {
        let parameters = &callable.signature.0.type_parameters;
        let (Some(input), false) = (input, parameters.is_empty()) else { return Ok(callable.env) };
        let names: List<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let mut env = callable.env;
        for parameter in parameters {
            if self.mentions(input).names.contains(&parameter.name.as_str()) {
                let constraint = parameter.constraint.as_ref();
                if !self.only_holds(input, &names) || constraint.is_some_and(|it| self.mentions_any(it, &names)) {
                    return self.decline("an input type that is computed from the tool's type parameters");
                }
                let ty = constraint.map_or(Ok(Ty::UNKNOWN), |constraint| self.evaluate(constraint, callable.env))?;
                env = self.bind(env, Binding::new(&parameter.name, ty));
            }
        }
        Ok(env)
    }

    fn mentions_any(&mut self, node: &'e Type, names: &[&str]) -> bool {
        self.mentions(node).names.iter().any(|name| names.contains(name))
    }

    /// Whether `names` occur in `node` only as the types of fields and elements.
    fn only_holds(&mut self, node: &'e Type, names: &[&str]) -> bool {
        match &node.kind {
            TypeKind::Array(inner) | TypeKind::Readonly(inner) => self.only_holds(inner, names),
            TypeKind::Union(members) => members.iter().all(|member| self.only_holds(member, names)),
            TypeKind::Object(members) => members.iter().all(|member| {
                matches!(&member.kind, MemberKind::Property { ty: Some(ty), .. } if self.only_holds(ty, names))
            }),
            _ => super::mentions::bare_name(node).is_some() || !self.mentions_any(node, names),
        }
    }
}
