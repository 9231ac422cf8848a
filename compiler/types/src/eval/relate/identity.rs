//! Whether two types are the same, however they were written.

use super::Relation;
use crate::eval::Evaluator;
use crate::eval::faults::EvalResult;
use crate::eval::lazy::Lazy;
use crate::eval::model::{Kind, Object, Ty};

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn is_identical(&mut self, left: Ty, right: Ty) -> EvalResult<'e, bool> {
        if left == right || [left, right].iter().all(|&ty| matches!(ty, Ty::UNDEFINED | Ty::MISSING)) {
            return Ok(true);
        }
        self.spend(1)?;
        let members = [left, right].into_iter().flat_map(|ty| self.alternatives(ty));
        if members.into_iter().any(|&member| matches!(self.kind(member), Kind::MethodNames(_))) {
            return self.decline("comparing the keys of a built-in type");
        }
        self.expect_listed(left)?;
        self.expect_listed(right)?;
        if self.primitive(left).is_some() || self.primitive(right).is_some() {
            return Ok(false);
        }
        if self.reduced(left)? != left || self.reduced(right)? != right {
            return self.decline("comparing intersections that rule themselves out");
        }
        self.remembered((Relation::Identical, left, right), |it| match (it.kind(left), it.kind(right)) {
            (Kind::Union(lefts), Kind::Union(rights)) | (Kind::Intersection(lefts), Kind::Intersection(rights)) => it
                .all([(lefts, rights), (rights, lefts)], |it, (these, those)| {
                    it.all(these, |it, &this| it.any(those, |it, &that| it.is_identical(this, that)))
                }),
            (Kind::Object(_), Kind::Object(_)) => {
                if !it.have_identical_members(left, right)? {
                    return Ok(false);
                }
                let pairs = it.paired_arguments(left, right)?.unwrap_or_default();
                let is_mapped = matches!(it.kind(left), Kind::Object(Object::Mapped(_)));
                match is_mapped || it.all(pairs, |it, (left, right)| it.is_identical(left, right))? {
                    true => Ok(true),
                    false => it.decline(format_args!("comparing two uses of `{}`", it.display(left))),
                }
            }
            (Kind::Builtin(..), Kind::Builtin(..) | Kind::Object(_)) | (Kind::Object(_), Kind::Builtin(..)) => {
                it.is_identical_to_builtin(left, right)
            }
            _ => match (it.elements(left), it.elements(right)) {
                (Some((lefts, is_readonly)), Some((rights, other)))
                    if is_readonly == other && lefts.len() == rights.len() =>
                {
                    it.all(lefts.iter().zip(rights), |it, (left, right)| {
                        Ok(left.slot == right.slot && it.are_identical(left.ty, right.ty)?)
                    })
                }
                _ => Ok(false),
            },
        })
    }

    pub(in crate::eval) fn are_identical(&mut self, left: Lazy<'e>, right: Lazy<'e>) -> EvalResult<'e, bool> {
        let (left, right) = (self.force(left)?, self.force(right)?);
        self.is_identical(left, right)
    }

    fn is_identical_to_builtin(&mut self, left: Ty, right: Ty) -> EvalResult<'e, bool> {
        match (self.kind(left), self.kind(right)) {
            (Kind::Builtin(one, lefts), Kind::Builtin(other, rights))
                if one != other || lefts.len() == rights.len() =>
            {
                Ok(one == other
                    && self.all(lefts.iter().zip(rights), |it, (&left, &right)| it.are_identical(left, right))?)
            }
            _ if !self.all([(left, right), (right, left)], |it, (from, to)| it.is_assignable(from, to))? => Ok(false),
            _ => self.decline("comparing with a built-in type"),
        }
    }

    fn have_identical_members(&mut self, left: Ty, right: Ty) -> EvalResult<'e, bool> {
        let (ours, theirs) = (self.members(left)?, self.members(right)?);
        let counts = |it: &crate::eval::members::Members| (it.properties.len(), it.indexes.len(), it.callables.len());
        let are_alike = counts(ours) == counts(theirs)
            && self.all(ours.properties.iter().zip(theirs.properties), |it, (&our, &their)| {
                if (our.name, our.optional, our.readonly) != (their.name, their.optional, their.readonly) {
                    return Ok(false);
                }
                if our.is_hidden || their.is_hidden {
                    return it.decline(format_args!("comparing the private member `{}`", our.name));
                }
                let (our, their) = (it.present_type(our)?, it.present_type(their)?);
                it.is_identical(our, their)
            })?
            && self.all(ours.indexes, |it, our| {
                let their = theirs.indexes.iter().find(|their| (their.key, their.readonly) == (our.key, our.readonly));
                their.map_or(Ok(false), |their| it.are_identical(our.value, their.value))
            })?;
        if are_alike && ours.callables != theirs.callables {
            return self.decline("telling whether two functions are the same");
        }
        Ok(are_alike)
    }
}
