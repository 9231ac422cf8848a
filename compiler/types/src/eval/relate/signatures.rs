//! Assignability of functions.

use toolc_syntax::{Conditional, Type, TypeKind};

use crate::eval::Evaluator;
use crate::eval::build::{fixed_length, least_length};
use crate::eval::faults::EvalResult;
use crate::eval::mentions::bare_name;
use crate::eval::model::{Element, Kind, TupleSlot, Ty};
use crate::eval::signature::{Callable, Role, parameter_at};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn has_signature(&mut self, source: Ty, wanted: Callable<'e>) -> EvalResult<'e, bool> {
        let found = self.callables(source, wanted.is_constructor())?;
        self.any(found, |it, found| it.fits_signature(found, wanted))
    }

    fn fits_signature(&mut self, source: Callable<'e>, target: Callable<'e>) -> EvalResult<'e, bool> {
        if (source.role, target.role)
            == (Role::Constructor { is_abstract: true }, Role::Constructor { is_abstract: false })
        {
            return Ok(false);
        }
        if let Some(verdict) = self.equality_test(source, target)? {
            return Ok(verdict);
        }
        let is_predicate = matches!(target.signature.result, Some(Type { kind: TypeKind::Predicate { .. }, .. }));
        if target.is_generic() || is_predicate || !self.has_same_receiver(source, target)? {
            return self.decline("comparing these functions");
        }
        let (targets, result) = (self.parameters(target)?, self.result(target)?);
        let takes_anything = match *targets {
            [Element { ty, slot: TupleSlot::Rest }] => matches!(self.force(ty)?, Ty::ANY | Ty::NEVER),
            _ => false,
        };
        let gives_anything = result.is_top() || result == Ty::VOID;
        if takes_anything && result.is_top() {
            return Ok(true);
        }
        if source.is_generic() {
            return self.decline("comparing a generic function");
        }
        self.all([true, false], |it, is_first| match is_first {
            true => it.takes(source, targets, target.role),
            false => Ok(gives_anything || it.result(source).and_then(|found| it.is_assignable(found, result))?),
        })
    }

    /// A function without a `this` parameter takes any.
    fn has_same_receiver(&mut self, source: Callable<'e>, target: Callable<'e>) -> EvalResult<'e, bool> {
        let Some((found, given)) = source.receiver().zip(target.receiver()) else { return Ok(true) };
        Ok(self.force(found)? == self.force(given)?)
    }

    fn takes(&mut self, source: Callable<'e>, targets: &[Element<'e>], role: Role) -> EvalResult<'e, bool> {
        let sources = self.parameters(source)?;
        if [sources, targets].iter().any(|list| fixed_length(list) + 1 < list.len()) {
            return self.decline("comparing parameters after a rest element");
        }
        if fixed_length(targets) == targets.len() && least_length(sources) > targets.len() {
            return self.expect_no_void(sources[least_length(sources) - 1].ty).map(|()| false);
        }
        let is_bivariant = role == Role::Method || !self.host.strict_function_types();
        self.all(0..sources.len().max(targets.len()), |it, position| {
            let Some((found, given)) = parameter_at(sources, position).zip(parameter_at(targets, position)) else {
                return Ok(true);
            };
            if found.ty == given.ty {
                return Ok(true);
            }
            let given = it.force(given.ty)?;
            if given == Ty::ANY || given == Ty::NEVER {
                return Ok(true);
            }
            let found = it.force(found.ty)?;
            let is_callback = |it: &mut Self, &ty: &Ty| {
                Ok(matches!(it.kind(ty), Kind::Object(_)) && !it.callables(ty, false)?.is_empty())
            };
            if found != given
                && it.any(it.alternatives(found), is_callback)?
                && it.any(it.alternatives(given), is_callback)?
            {
                return it.decline("comparing callbacks");
            }
            Ok(it.is_assignable(given, found)? || is_bivariant && it.is_assignable(found, given)?)
        })
    }

    /// Answers the idiom `(<G>() => G extends A ? 1 : 2) extends <G>() => G extends B ? 1 : 2`, which holds if `A` and
    /// `B` are identical.
    fn equality_test(&mut self, source: Callable<'e>, target: Callable<'e>) -> EvalResult<'e, Option<bool>> {
        let (Some(left), Some(right)) = (Probe::of(source), Probe::of(target)) else { return Ok(None) };
        let branches = |probe: &Probe<'e>| (&probe.conditional.then.kind, &probe.conditional.otherwise.kind);
        let mentions_itself =
            |it: &mut Self, probe: &Probe<'e>| it.mentions(probe.operand).names.contains(&probe.parameter);
        if branches(&left) != branches(&right)
            || left.is_wrapped != right.is_wrapped
            || mentions_itself(self, &left)
            || mentions_itself(self, &right)
        {
            return Ok(None);
        }
        let (found, wanted) = (self.evaluate(left.operand, source.env)?, self.evaluate(right.operand, target.env)?);
        let vanishes = |ty| left.is_wrapped && matches!(ty, Ty::NEVER | Ty::UNKNOWN);
        Ok(Some(vanishes(found) && vanishes(wanted) || self.is_identical(found, wanted)?))
    }
}

/// `<G>() => G extends Operand ? 1 : 2`
struct Probe<'e> {
    parameter: &'e str,
    conditional: &'e Conditional,
    operand: &'e Type,
    /// The operand is written `(Operand & G) | G`.
    is_wrapped: bool,
}

impl<'e> Probe<'e> {
    fn of(callable: Callable<'e>) -> Option<Self> {
        let signature = callable.signature.0;
        let ([parameter], [], TypeKind::Conditional(conditional)) =
            (&*signature.type_parameters, &*signature.parameters, &signature.result.as_ref()?.kind)
        else {
            return None;
        };
        let is_parameter = |node: &Type| bare_name(node) == Some(&parameter.name);
        let is_literal =
            |node: &Type| matches!(node.kind, TypeKind::Number(_) | TypeKind::String(_) | TypeKind::Boolean(_));
        let Conditional { check, extends, then, otherwise } = &**conditional;
        if parameter.constraint.is_some()
            || !is_parameter(check)
            || !is_literal(then)
            || !is_literal(otherwise)
            || then.kind == otherwise.kind
        {
            return None;
        }
        let probe = |operand, is_wrapped| Some(Probe { parameter: &parameter.name, conditional, operand, is_wrapped });
        if let TypeKind::Union(members) = &extends.kind
            && let [Type { kind: TypeKind::Intersection(parts), .. }, last] = &**members
            && let [operand, middle] = &**parts
            && is_parameter(middle)
            && is_parameter(last)
        {
            return probe(operand, true);
        }
        probe(extends, false)
    }
}
