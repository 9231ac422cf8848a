//! Where TypeScript's answer rests on what it knew when a type was declared, which the evaluator never models.

use toolc_syntax::{Type, TypeKind};

use super::Evaluator;
use super::env::Env;
use super::faults::EvalResult;
use super::mentions::descendants;
use super::model::{Kind, Object, Ref, Ty};

impl<'e> Evaluator<'e, '_> {
    /// In a true branch, TypeScript puts a placeholder for each type that equals the checked one. Only instantiation
    /// takes it out again, so under a condition that is not generic it stays, and changes what is built on it.
    pub(super) fn note_checked_type(
        &mut self,
        (check, extends): (&'e Type, &'e Type),
        then: &'e Type,
        env: Env,
    ) -> EvalResult<'e, ()> {
        if matches!(extends.kind, TypeKind::Infer(_)) || self.is_generic(check, env) || self.is_generic(extends, env) {
            return Ok(());
        }
        let checked = self.evaluate(check, env)?;
        if checked == Ty::ANY || self.checked_types.get(&Ref(then)).is_some_and(|known| known.contains(&checked)) {
            return Ok(());
        }
        if self.mentions(extends).infers.is_empty() {
            let wanted = self.evaluate(extends, env)?;
            if wanted.is_top() || wanted == checked && self.primitive(checked).is_some() {
                return Ok(());
            }
        }
        let nodes = descendants(then);
        self.spend(nodes.len())?;
        nodes.into_iter().for_each(|node| self.checked_types.entry(Ref(node)).or_default().push(checked));
        Ok(())
    }

    /// `ty` is what `node` evaluates to.
    pub(super) fn expect_no_placeholder(&mut self, node: &'e Type, env: Env, ty: Ty) -> EvalResult<'e, ()> {
        let Some(checked) = self.checked_types.get(&Ref(node)).cloned() else { return Ok(()) };
        let is_same = |it: &mut Self, checked| match it.kind(checked) {
            Kind::Object(Object::Literal(..)) => Ok(ty == checked),
            _ => it.is_identical(ty, checked),
        };
        match !self.is_generic(node, env) && self.any(checked, is_same)? {
            true => self.decline("a checked type that is not generic and recurs in the true branch"),
            false => Ok(()),
        }
    }

    /// Whether `node` mentions a constrained parameter that stands for an object type which passes `test`. Beside a
    /// primitive, TypeScript makes `never` of `T extends object` before it learns what `T` is.
    pub(super) fn has_constrained_object(&mut self, node: &'e Type, env: Env, test: impl Fn(Ty) -> bool) -> bool {
        let bindings = self.mentions(node).names.iter().filter_map(|name| self.binding(env, name));
        let mut members = bindings.filter(|it| it.is_constrained).flat_map(|it| self.alternatives(it.ty));
        members.any(|&member| self.primitive(member).is_none() && !member.is_top() && test(member))
    }

    /// Whether such an object is among the members of `ty`, which `node` evaluates to.
    pub(super) fn yields_constrained_object(&mut self, node: &'e Type, env: Env, ty: Ty) -> bool {
        let members = self.alternatives(ty);
        self.has_constrained_object(node, env, |object| members.binary_search(&object).is_ok())
    }

    /// Whether `ty` is a primitive that an object type can brand, or one that it has branded.
    pub(super) fn is_brandable(&self, ty: Ty) -> bool {
        !ty.is_nullish() && self.primitive(self.unbranded(ty)).is_some()
    }

    pub(super) fn decline_constrained_object<T>(&self) -> EvalResult<'e, T> {
        self.decline("a constrained object type that is intersected with a primitive")
    }
}
