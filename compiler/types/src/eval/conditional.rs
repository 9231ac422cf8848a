//! Conditional types.

use toolc_syntax::{Arity, Conditional, Type, TypeKind};

use super::Evaluator;
use super::env::{Binding, Env};
use super::faults::EvalResult;
use super::model::Ty;
use super::named::Unfolded;
use super::notes::Noted;

impl<'e> Evaluator<'e, '_> {
    pub(super) fn conditional(&mut self, conditional: &'e Conditional, env: Env) -> EvalResult<'e, Noted> {
        let Some(parameter) = self.parameter(&conditional.check, env).filter(|it| !it.is_narrowed) else {
            if let Some(global) = self.optional_global(conditional, env)? {
                return Ok(global.into());
            }
            let check = self.evaluate_noted(&conditional.check, env)?;
            if (check.ty == Ty::NEVER || self.is_union(check.ty)) && self.may_be_parameter(&conditional.check, env)? {
                return self.decline("a conditional type that may or may not distribute");
            }
            return self.branch(conditional, check, env);
        };
        let check = self.operand(parameter.ty)?;
        self.map_noted(check, |it, ty| {
            let member = it.member_of(parameter.noted(), ty)?;
            let env = if ty == parameter.ty { env } else { it.bind(env, parameter.to(member)) };
            it.branch(conditional, member, env)
        })
    }

    /// Whether TypeScript may simplify `node` to a bare type parameter, as it does `T & unknown`.
    pub(super) fn may_be_parameter(&mut self, node: &'e Type, env: Env) -> EvalResult<'e, bool> {
        let (TypeKind::Union(parts) | TypeKind::Intersection(parts)) = &node.kind else {
            return Ok(matches!(self.unfolded(node, env)?, Unfolded::Parameter));
        };
        let neutral = if let TypeKind::Union(_) = node.kind { Ty::NEVER } else { Ty::UNKNOWN };
        let Some(parameter) = parts.iter().find_map(|part| self.parameter(part, env)) else { return Ok(false) };
        self.all(parts, |it, part| match it.parameter(part, env) {
            Some(other) => Ok(other.name == parameter.name),
            // `T & string` is `T` if the constraint of `T` says as much.
            None if parameter.is_constrained && neutral == Ty::UNKNOWN => Ok(true),
            None => Ok(it.evaluate(part, env)? == neutral),
        })
    }

    fn branch(&mut self, conditional: &'e Conditional, checked: Noted, outer: Env) -> EvalResult<'e, Noted> {
        let check = checked.ty;
        // In a guide, `unknown` may stand for a type that could not be evaluated, and that takes the other branch.
        if self.is_guide && check == Ty::UNKNOWN {
            return Ok(check.into());
        }
        self.indirectly(|it| {
            let inference = it.infer(checked, &conditional.extends, outer)?;
            let extends = it.evaluate(&conditional.extends, inference.env)?;
            if it.has_variable(check) || it.has_variable(extends) {
                return it.decline("`infer` inside another conditional type");
            }
            if !it.is_assignable(check, extends)? && check != Ty::ANY {
                return it.evaluate_noted(&conditional.otherwise, outer);
            }
            if (check, extends) == (Ty::ANY, Ty::NEVER) {
                return it.decline("`any extends never`");
            }
            if inference.is_doubtful {
                return it.decline("`infer` through this generic type");
            }
            it.note_checked_type(compared(conditional), &conditional.then, outer)?;
            let env = it.narrowed(conditional, inference.env)?;
            let then = it.evaluate_noted(&conditional.then, env)?;
            if check != Ty::ANY || extends.is_top() {
                return Ok(then);
            }
            let otherwise = it.evaluate_noted(&conditional.otherwise, outer)?;
            it.noted_union(&[then, otherwise])
        })
    }

    /// The environment of the true branch.
    fn narrowed(&mut self, conditional: &'e Conditional, env: Env) -> EvalResult<'e, Env> {
        let (check, extends) = compared(conditional);
        let Some(parameter) = self.parameter(check, env).filter(|it| !it.is_narrowed) else { return Ok(env) };
        let says_nothing = self.parameter(extends, env).is_some_and(|other| other.name == parameter.name)
            || !self.is_generic(extends, env) && self.evaluate(extends, env)?.is_top();
        Ok(if says_nothing { env } else { self.bind(env, Binding { is_narrowed: true, ..parameter }) })
    }
}

/// The two sides of the condition. Those of `[A] extends [B]` are `A` and `B`.
fn compared(conditional: &Conditional) -> (&Type, &Type) {
    let (mut check, mut extends) = (&conditional.check, &conditional.extends);
    while let (Some(left), Some(right)) = (only_element(check), only_element(extends)) {
        (check, extends) = (left, right);
    }
    (check, extends)
}

fn only_element(node: &Type) -> Option<&Type> {
    let TypeKind::Tuple(elements) = &node.kind else { return None };
    if let [only] = &**elements { Some(&only.ty).filter(|_| only.arity == Arity::Required) } else { None }
}
