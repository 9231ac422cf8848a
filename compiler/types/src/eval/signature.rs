//! Call and construct signatures.

use toolc_syntax::{Arity, Parameter, Signature};

use super::env::Env;
use super::faults::EvalResult;
use super::lazy::{Derivation, Lazy};
use super::model::{Element, Kind, Object, Ref, TupleSlot, Ty};
use super::values::ExprPosition;
use super::{Evaluator, List};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Callable<'e> {
    pub signature: Ref<'e, Signature>,
    pub env: Env,
    pub role: Role,
    /// An implementation, which its overloads hide.
    pub has_body: bool,
    /// The type that a function expression is expected to have. Parameters without a type take theirs from it.
    pub context: Option<Lazy<'e>>,
    /// What the constructor of a class gives.
    pub instance: Option<Ty>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Function,
    /// Its parameters are compared in both directions.
    Method,
    Constructor {
        is_abstract: bool,
    },
}

impl<'e> Callable<'e> {
    pub fn new(signature: &'e Signature, env: Env, role: Role) -> Self {
        Self { signature: Ref(signature), env, role, has_body: false, context: None, instance: None }
    }

    pub fn is_constructor(&self) -> bool {
        matches!(self.role, Role::Constructor { .. })
    }

    pub fn is_generic(&self) -> bool {
        !self.signature.type_parameters.is_empty()
    }

    /// The type of `this`, if one is written.
    pub fn receiver(&self) -> Option<Lazy<'e>> {
        self.signature.0.this.as_ref().map(|ty| Lazy::Syntax(Ref(ty), self.env))
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn overloaded(&mut self, all: &[Callable<'e>], is_value: bool) -> Ty {
        let overloads: List<_> = all.iter().copied().filter(|callable| !callable.has_body).collect();
        let callables = self.slice(if overloads.is_empty() { all } else { &overloads });
        self.object(Object::Function { callables, is_value })
    }

    /// Of a type that is no union.
    pub(super) fn callables(&mut self, ty: Ty, constructs: bool) -> EvalResult<'e, List<Callable<'e>>> {
        match self.kind(ty) {
            Kind::Object(_) => {
                Ok(self.members(ty)?.callables.iter().copied().filter(|it| it.is_constructor() == constructs).collect())
            }
            Kind::Intersection(parts) => {
                Ok(self.each(parts, |it, &part| it.callables(part, constructs))?.concat().into())
            }
            _ => Ok(List::new()),
        }
    }

    /// The parameters, as the elements of a tuple.
    pub(super) fn parameters(&mut self, callable: Callable<'e>) -> EvalResult<'e, &'e [Element<'e>]> {
        let parameters = &callable.signature.0.parameters;
        let elements = self.each(parameters.iter().enumerate(), |it, (position, parameter)| {
            let ty = it.parameter_type(callable, position, parameter)?;
            Ok(match parameter.arity {
                Arity::Required => Element { ty, slot: TupleSlot::Required },
                Arity::Optional => {
                    let members = it.slice(&[ty, Lazy::Ready(Ty::UNDEFINED)]);
                    Element { ty: it.shared(Derivation::Union(members)), slot: TupleSlot::Optional }
                }
                Arity::Rest => match it.force(ty)? {
                    Ty::NEVER => Element { ty, slot: TupleSlot::Rest },
                    _ => Element { ty, slot: TupleSlot::Spread },
                },
            })
        })?;
        let tuple = self.tuple(&elements, false)?;
        match self.elements(tuple) {
            Some((elements, _)) => Ok(elements),
            None => self.decline("a rest parameter whose type is a union"),
        }
    }

    pub(super) fn parameter_type(
        &mut self,
        callable: Callable<'e>,
        position: usize,
        parameter: &'e Parameter,
    ) -> EvalResult<'e, Lazy<'e>> {
        if let Some(ty) = &parameter.ty {
            return Ok(self.defer_part(ty, callable.env));
        }
        Ok(match (callable.context, &parameter.default) {
            (Some(declined @ Lazy::Derived(Ref(Derivation::Declined(_)))), _) => declined,
            (Some(context), None) if parameter.arity != Arity::Rest => self.expected_parameter(context, position)?,
            (None, None) if parameter.name.is_some() => Lazy::Ready(Ty::ANY),
            (None, Some(default)) if parameter.name.is_some() => {
                self.shared(Derivation::Value(Ref(default), callable.env, ExprPosition::Mutable))
            }
            _ => self.shared(Derivation::Declined("a parameter without a type")),
        })
    }

    fn expected_parameter(&mut self, context: Lazy<'e>, position: usize) -> EvalResult<'e, Lazy<'e>> {
        let context = self.force(context)?;
        let context = self.filter_union(context, |member| !member.is_nullish())?;
        if let [expected] = self.callables(context, false)?[..]
            && !expected.is_generic()
            && let Some(element) = self.nested(|it| it.parameters(expected))?.get(position)
            && element.slot.is_fixed()
        {
            return Ok(element.ty);
        }
        Ok(self.shared(Derivation::Declined("a parameter without a type")))
    }

    /// A last parameter that admits `void` may be left out.
    pub(super) fn expect_no_void(&mut self, parameter: Lazy<'e>) -> EvalResult<'e, ()> {
        let ty = self.force(parameter)?;
        if self.alternatives(ty).contains(&Ty::VOID) { self.decline("a parameter of type `void`") } else { Ok(()) }
    }

    pub(super) fn result(&mut self, callable: Callable<'e>) -> EvalResult<'e, Ty> {
        match &callable.signature.0.result {
            Some(result) => self.force(Lazy::Syntax(Ref(result), callable.env)),
            None => {
                let known = callable.instance.or_else(|| self.schema_result(callable));
                known.map_or_else(|| self.inferred_result(callable), Ok)
            }
        }
    }
}

/// The parameter that receives the argument at `position`.
pub(super) fn parameter_at<'e>(parameters: &[Element<'e>], position: usize) -> Option<Element<'e>> {
    let fixed = super::build::fixed_length(parameters);
    parameters.get(position.min(fixed)).copied()
}
