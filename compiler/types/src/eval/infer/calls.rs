//! The type arguments of a call. Each is inferred by itself, and only when something reads it.
//!
//! TypeScript weighs differing candidates by rules of its own, and may take one from the call's context. So a type
//! argument is known only if the arguments give it, and all give the same.

use rustc_hash::FxHashSet;
use toolc_syntax::{Arity, Element, Type, TypeKind};

use super::{Matching, Mode};
use crate::eval::env::{Binding, Env};
use crate::eval::faults::EvalResult;
use crate::eval::lazy::{Derivation, Lazy};
use crate::eval::mentions::bare_name;
use crate::eval::model::{Kind, Object, Ref, Ty};
use crate::eval::names::{Meaning, Named};
use crate::eval::notes::Noted;
use crate::eval::signature::Callable;
use crate::eval::values::ExprPosition;
use crate::eval::{Evaluator, List};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::eval) struct GenericCall<'e> {
    pub callable: Callable<'e>,
    pub arguments: Ref<'e, [Element]>,
    pub type_arguments: Ref<'e, [Type]>,
    /// Where it is written.
    pub env: Env,
}

impl<'e> Evaluator<'e, '_> {
    /// The environment of the signature, with each type parameter bound to what the call gives it.
    pub(in crate::eval) fn instantiated(&mut self, call: &'e GenericCall<'e>) -> Env {
        let parameters = call.callable.signature.0.type_parameters.iter().enumerate();
        parameters.fold(call.callable.env, |env, (position, parameter)| {
            let argument = self.shared(Derivation::TypeArgument(call, position));
            let binding = Binding::new(&parameter.name, self.intern(Kind::Pending(argument)));
            self.bind(env, Binding { is_constrained: parameter.constraint.is_some(), ..binding })
        })
    }

    /// `env` with the type arguments that `node` mentions worked out.
    pub(in crate::eval) fn settled_env(&mut self, node: &'e Type, mut env: Env) -> EvalResult<'e, Env> {
        for &name in if self.binds_pending(env) { self.mentions(node).names } else { &[] } {
            if let Some(binding) = self.binding(env, name)
                && let Kind::Pending(argument) = self.kind(binding.ty)
            {
                let argument = self.force_noted(argument)?;
                env = self.bind(env, binding.to(argument));
            }
        }
        Ok(env)
    }

    pub(in crate::eval) fn type_argument(
        &mut self,
        call: &'e GenericCall<'e>,
        position: usize,
    ) -> EvalResult<'e, Noted> {
        let parameters = &call.callable.signature.0.type_parameters;
        let (parameter, env) = (&parameters[position], self.instantiated(call));
        if parameter.constraint.as_ref().is_some_and(|it| matches!(it.kind, TypeKind::KeyOf(_))) {
            return self.decline("a type argument that is a key");
        }
        match (call.type_arguments.0.get(position), &parameter.default) {
            (Some(written), _) => return self.evaluate_noted(written, call.env),
            (None, Some(default)) if !call.type_arguments.is_empty() => return self.evaluate_noted(default, env),
            _ => {}
        }
        let (inferred, is_whole_argument) = self.inferred_argument(call, position)?;
        // An argument that breaks the constraint is an error, but a callback may take more than it says.
        let is_schema = matches!(self.kind(inferred.ty), Kind::Object(Object::Schema(..)));
        if let Some(constraint) = parameter.constraint.as_ref().filter(|_| !is_whole_argument && !is_schema) {
            let env = self.bind(env, Binding::new(&parameter.name, inferred));
            let constraint = self.evaluate(constraint, env)?;
            if !self.is_assignable(inferred.ty, constraint)? {
                return self
                    .decline(format_args!("the type argument `{}`, which its constraint replaces,", parameter.name));
            }
        }
        Ok(inferred)
    }

    /// With whether a parameter has just that type.
    fn inferred_argument(&mut self, call: &'e GenericCall<'e>, position: usize) -> EvalResult<'e, (Noted, bool)> {
        let signature = call.callable.signature.0;
        let own = &signature.type_parameters[position];
        let variable = self.intern(Kind::Variable(Ref(own)));
        let env = signature.type_parameters.iter().fold(call.callable.env, |env, parameter| {
            let variable = self.intern(Kind::Variable(Ref(parameter)));
            self.bind(env, Binding::new(&parameter.name, variable))
        });
        let (candidates, arguments, visited) = (List::new(), List::new(), FxHashSet::default());
        let mut matching = Matching { env, candidates, arguments, visited, is_ordered: false, only: Some(variable) };
        let (mut is_whole_argument, mut is_plain) = (false, !call.arguments.iter().any(|argument| argument.is_spread));
        for (parameter, argument) in signature.parameters.iter().zip(call.arguments.0) {
            let Some(ty) = parameter.ty.as_ref().filter(|ty| self.involves(&matching, ty, env)) else { continue };
            let source = self.derived(Derivation::Value(Ref(&argument.value), call.env, ExprPosition::Argument));
            let source = self.force_noted(source)?;
            is_plain &= parameter.arity != Arity::Rest
                && (parameter.arity == Arity::Required || !self.alternatives(source.ty).contains(&Ty::UNDEFINED))
                && !self.callables(source.ty, false).is_ok_and(|it| it.iter().any(Callable::is_generic));
            is_whole_argument |= bare_name(ty).is_some();
            let target = self.evaluate(ty, env)?;
            self.collect_noted(&mut matching, source, target, Mode::default())?;
        }
        is_plain &= !signature.this.as_ref().is_some_and(|ty| self.involves(&matching, ty, env));
        let found: List<_> = matching.candidates.iter().filter(|candidate| candidate.variable == variable).collect();
        let given = matching.arguments.iter().filter(|argument| argument.0 == variable).map(|argument| argument.1);
        match found.first() {
            Some(first)
                if is_plain
                    && found.iter().all(|it| it.ty == first.ty && !it.mode.is_fallback)
                    && given.into_iter().all(|ty| ty == first.ty) =>
            {
                Ok((Noted { ty: first.ty, notes: first.notes }, is_whole_argument))
            }
            _ => self.decline(format_args!("the type argument `{}` of this call", own.name)),
        }
    }

    /// Whether matching against `target` may tell something that is wanted.
    pub(super) fn may_tell(&mut self, matching: &Matching, target: Lazy<'e>) -> bool {
        match target {
            Lazy::Syntax(node, env) if matching.only.is_some() => self.involves(matching, node.0, env),
            Lazy::Ready(ty) if matches!(self.kind(ty), Kind::Variable(_)) => {
                matching.only.is_none_or(|only| only == ty)
            }
            Lazy::Derived(Ref(&Derivation::Optional(inner))) => self.may_tell(matching, inner),
            Lazy::Derived(Ref(&Derivation::Union(parts))) => parts.iter().any(|&part| self.may_tell(matching, part)),
            _ => self.may_yield_variable(target),
        }
    }

    pub(super) fn involves(&mut self, matching: &Matching, node: &'e Type, env: Env) -> bool {
        let Some(only) = matching.only else { return true };
        let holds_it = |it: &Self, ty| ty == only || it.has_variable(ty) && !matches!(it.kind(ty), Kind::Variable(_));
        let names = self.mentions(node).names;
        names.iter().any(|name| self.binding(env, name).is_some_and(|binding| holds_it(self, binding.ty)))
            && !self.is_values_of_schema(node, env)
    }

    /// Nothing is inferred from the type that a library gives to the values of a schema.
    fn is_values_of_schema(&mut self, node: &'e Type, env: Env) -> bool {
        let TypeKind::Reference(reference) = &node.kind else { return false };
        reference.arguments.len() == 1
            && (self.written_side(&reference.path, env).is_some()
                || matches!(self.resolve_reference(reference, env, Meaning::Type), Ok(Named::Entity(it)) if self.inferred_side(it).is_some()))
    }
}

/// Whether a type holds its parts unevaluated, so that a type argument in them can wait too.
pub(in crate::eval) fn defers_parts(node: &Type) -> bool {
    match &node.kind {
        TypeKind::Function(_) | TypeKind::Object(_) => true,
        TypeKind::Intersection(parts) => parts.iter().all(defers_parts),
        _ => false,
    }
}

/// Whether a type can be evaluated before the type arguments in it are worked out.
pub(in crate::eval) fn can_wait(node: &Type) -> bool {
    match &node.kind {
        TypeKind::Reference(reference) => !reference.arguments.is_empty(),
        TypeKind::Intersection(parts) => parts.iter().any(defers_parts) && parts.iter().all(can_wait),
        _ => defers_parts(node),
    }
}
