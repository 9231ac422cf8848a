//! Assignability, as `extends` tests it.
//!
//! A test has three outcomes, since it may decline. A part that declines spoils the whole only if no other part decides.

mod identity;
mod objects;
mod signatures;

use rustc_hash::FxHashMap;

use super::build::{fixed_length, least_length};
use super::builtins::{ARRAY, Builtin, OBJECT_MEMBERS};
use super::faults::EvalResult;
use super::model::{Element, Kind, TupleSlot, Ty};
use super::{Evaluator, List};
use crate::FaultKind;

const MAX_COMPARISONS_UNDER_WAY: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    Assignable,
    /// To one part of an intersection, which need share no property with the source.
    AssignableToPart,
    /// From one part of an intersection, whose properties imply no index signature.
    AssignableFromPart,
    Identical,
}

type Comparison = (Relation, Ty, Ty);

#[derive(Default)]
pub(super) struct Relations {
    verdicts: FxHashMap<Comparison, bool>,
    under_way: usize,
    /// A comparison in progress is assumed to hold. These succeeded under such assumptions, and are dropped if one
    /// fails.
    assumed: Vec<Comparison>,
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn any<I>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut test: impl FnMut(&mut Self, I) -> EvalResult<'e, bool>,
    ) -> EvalResult<'e, bool> {
        let mut verdict = Ok(false);
        for item in items {
            match test(self, item) {
                Ok(false) => {}
                Err(fault) if fault.kind == FaultKind::Declined => verdict = verdict.and(Err(fault)),
                decided => return decided,
            }
        }
        verdict
    }

    pub(super) fn all<I>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut test: impl FnMut(&mut Self, I) -> EvalResult<'e, bool>,
    ) -> EvalResult<'e, bool> {
        self.any(items, |it, item| test(it, item).map(|holds| !holds)).map(|fails| !fails)
    }

    fn remembered(
        &mut self,
        comparison: Comparison,
        test: impl FnOnce(&mut Self) -> EvalResult<'e, bool>,
    ) -> EvalResult<'e, bool> {
        if let Some(&verdict) = self.relations.verdicts.get(&comparison) {
            return Ok(verdict);
        }
        if self.relations.under_way >= MAX_COMPARISONS_UNDER_WAY {
            return self.decline("comparing types that expand without end");
        }
        let start = self.relations.assumed.len();
        self.relations.verdicts.insert(comparison, true);
        self.relations.assumed.push(comparison);
        self.relations.under_way += 1;
        let verdict = self.indirectly(test);
        self.relations.under_way -= 1;
        if verdict != Ok(true) {
            self.relations.assumed.drain(start..).for_each(|assumed| _ = self.relations.verdicts.remove(&assumed));
        }
        if verdict == Ok(false) {
            self.relations.verdicts.insert(comparison, false);
        }
        verdict
    }

    pub(super) fn is_assignable(&mut self, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        self.relate(Relation::Assignable, source, target)
    }

    fn relate(&mut self, relation: Relation, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        if source == target || target.is_top() || source == Ty::NEVER {
            return Ok(true);
        }
        self.spend(1)?;
        let (source, target) = (self.reduced(source)?, self.reduced(target)?);
        match (self.kind(source), self.kind(target)) {
            (Kind::Variable(_), _) | (_, Kind::Variable(_)) => self.decline("`infer` in this position"),
            (Kind::Never, _) => Ok(true),
            (Kind::Unlisted(unlisted), _) | (Kind::Any, Kind::Unlisted(unlisted)) => self.decline_unlisted(unlisted),
            (_, Kind::Never) => Ok(false),
            (Kind::Any, _) => Ok(true),
            (Kind::Unknown, _) => {
                let members = self.alternatives(target);
                Ok([Ty::UNDEFINED, Ty::NULL, Ty::EMPTY_OBJECT].iter().all(|member| members.contains(member)))
            }
            (Kind::Union(members), _) => self.all(members, |it, &member| it.relate(relation, member, target)),
            (Kind::MethodNames(builtin), _) => {
                let members = self.alternatives(target);
                let fits = members.contains(&source) || members.contains(&Ty::STRING) && members.contains(&Ty::SYMBOL);
                match fits || members.iter().all(|&member| self.excludes_methods(member, builtin.0)) {
                    true => Ok(fits),
                    false => self.decline(format_args!("`keyof {}`", builtin.name)),
                }
            }
            (_, Kind::MethodNames(builtin)) => match source == Ty::STRING || self.excludes_methods(source, builtin.0) {
                true => Ok(false),
                false => self.decline(format_args!("`keyof {}`", builtin.name)),
            },
            (_, Kind::Union(members)) => self.fits_union(source, members),
            (_, Kind::Unlisted(unlisted)) => self.fits_unlisted(source, unlisted),
            (_, Kind::Intersection(parts)) => self.fits_intersection(source, target, parts),
            (Kind::Intersection(parts), _) => self.intersection_fits(relation, source, parts, target),
            (_, Kind::NonPrimitive) => Ok(self.primitive(source).is_none()),
            _ if self.primitive(target).is_some() => self.fits_primitive(source, target),
            _ if source.is_nullish() => Ok(false),
            _ if target == Ty::EMPTY_OBJECT => Ok(true),
            _ => self.remembered((relation, source, target), |it| it.fits_structure(relation, source, target)),
        }
    }

    fn fits_primitive(&mut self, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        if self.primitive(source) != self.primitive(target) {
            return Ok(false);
        }
        Ok(match (self.kind(source), self.kind(target)) {
            (_, Kind::String | Kind::Number | Kind::BigInt | Kind::Symbol | Kind::Void) => true,
            (_, Kind::Undefined | Kind::Missing) => source != Ty::VOID,
            (_, Kind::Template { .. }) => self.matches_template(source, target)?,
            (Kind::EnumMember { owner, .. }, Kind::EnumMember { owner: other, .. }) => {
                if owner != other && owner.name == other.name {
                    return self.decline(format_args!("comparing two enums called `{}`", owner.name));
                }
                false
            }
            (Kind::EnumMember { value, .. }, _) => value == target,
            (Kind::Number, Kind::EnumMember { .. }) => true,
            (Kind::NumberLiteral(_), Kind::EnumMember { value, .. }) => value == source,
            _ => false,
        })
    }

    fn fits_union(&mut self, source: Ty, members: &'e [Ty]) -> EvalResult<'e, bool> {
        if members.binary_search(&source).is_ok() {
            return Ok(true);
        }
        self.spend(members.len() / 32)?;
        // Two different literals are unrelated, unless an enum is involved.
        let is_literal = |it: &Self, ty| matches!(it.kind(ty), Kind::StringLiteral(_) | Kind::NumberLiteral(_));
        let skips_literals = is_literal(self, source);
        let fits = |it: &mut Self, &member: &Ty| {
            Ok(!(skips_literals && is_literal(it, member)) && it.is_assignable(source, member)?)
        };
        if self.any(members, fits)? {
            return Ok(true);
        }
        match self.may_fit_by_cases(source, members)? {
            true => self.decline("comparing an object with a union, case by case,"),
            false => Ok(false),
        }
    }

    /// `{ kind: "a" | "b" }` fits `{ kind: "a" } | { kind: "b" }`, though it fits neither member.
    fn may_fit_by_cases(&mut self, source: Ty, members: &[Ty]) -> EvalResult<'e, bool> {
        let is_structured =
            |it: &Self, ty| matches!(it.kind(ty), Kind::Object(_) | Kind::Intersection(_) | Kind::Tuple { .. });
        let targets: List<Ty> = members.iter().copied().filter(|&member| is_structured(self, member)).collect();
        if targets.len() < 2 || !is_structured(self, source) || self.unbranded(source) != source {
            return Ok(false);
        }
        let names: List<&str> = match self.elements(source) {
            Some((elements, _)) => (0..fixed_length(elements)).map(|it| self.text(it)).chain(["length"]).collect(),
            None => self.members(source)?.properties.iter().map(|property| property.name).collect(),
        };
        let mut has_cases = false;
        for name in names {
            let Some(property) = self.own_property(source, name)? else { continue };
            let declared = self.each(&targets, |it, &target| it.own_property(target, name))?;
            let wanted = self.each(declared.iter().flatten(), |it, &property| it.property_type(property))?;
            if !wanted.iter().any(|&ty| self.is_literal(ty)) || wanted.iter().all(|&ty| ty == wanted[0]) {
                continue;
            }
            let (found, wanted) = (self.present_type(property)?, self.union(&wanted)?);
            if !self.is_assignable(found, wanted)? {
                return Ok(false);
            }
            has_cases |= property.optional || self.is_union(found);
        }
        Ok(has_cases && self.any(&targets, |it, &target| it.has_required_properties(source, target))?)
    }

    fn fits_structure(&mut self, relation: Relation, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        match (self.kind(target), self.elements(source), self.elements(target)) {
            (_, Some((_, true)), Some((_, false))) => Ok(false),
            (Kind::Array { element, .. }, Some((sources, _)), _) => {
                let wanted = self.force(element)?;
                Ok(wanted.is_top()
                    || self.element_union(sources).and_then(|found| self.is_assignable(found, wanted))?)
            }
            (_, Some((sources, _)), Some((targets, _))) => self.fits_tuple(sources, targets),
            (_, None, Some(_)) => self.fits_library(source, &ARRAY),
            (Kind::Builtin(builtin, _), ..) => self.fits_builtin(source, target, builtin.0),
            _ => self.fits_object(relation, source, target),
        }
    }

    fn fits_tuple(&mut self, sources: &[Element<'e>], targets: &[Element<'e>]) -> EvalResult<'e, bool> {
        let start = fixed_length(targets);
        let (is_source_open, is_target_open) = (fixed_length(sources) < sources.len(), start < targets.len());
        if !is_source_open && sources.len() < least_length(targets)
            || !is_target_open && (is_source_open || targets.len() < sources.len())
        {
            return Ok(false);
        }
        let end = targets.len().saturating_sub(start + 1);
        self.all(sources.iter().enumerate(), |it, (position, source)| {
            let from_end = (sources.len() - 1 - position).min(end);
            let target = targets[if position < start { position } else { targets.len() - 1 - from_end }];
            if target.slot == TupleSlot::Required && source.slot != TupleSlot::Required {
                return Ok(false);
            }
            let (mut found, mut wanted) = (it.force(source.ty)?, it.force(target.ty)?);
            if target.slot == TupleSlot::Optional {
                (found, wanted) = (it.present(found)?, it.present(wanted)?);
            }
            it.is_assignable(found, wanted)
        })
    }

    fn fits_builtin(&mut self, source: Ty, target: Ty, builtin: &'e Builtin) -> EvalResult<'e, bool> {
        if let Some(pairs) = self.paired_arguments(source, target)? {
            return match self.all(pairs, |it, (found, wanted)| it.is_assignable(found, wanted))? {
                false if builtin.name.starts_with("Weak") => self.decline("comparing weak collections"),
                verdict => Ok(verdict),
            };
        }
        let is_callable = |it: &mut Self, constructs| Ok(!it.callables(source, constructs)?.is_empty());
        match builtin.name {
            name if self.wrapper(source).is_some_and(|wrapper| wrapper.name == name) => Ok(true),
            "Function" if self.any([false, true], is_callable)? => Ok(true),
            // These declare no more than `valueOf` and `toString`, with results that other types don't give.
            "Boolean" | "Symbol" if !matches!(self.kind(source), Kind::Object(_) | Kind::Intersection(_)) => Ok(false),
            "Boolean" | "Symbol" if self.own_property(source, "valueOf")?.is_none() => Ok(false),
            "Object"
                if self.all(OBJECT_MEMBERS.split(' '), |it, name| Ok(it.own_property(source, name)?.is_none()))? =>
            {
                Ok(true)
            }
            _ => self.fits_library(source, builtin),
        }
    }

    /// Can only rule `source` out, by a member that it lacks.
    fn fits_library(&mut self, source: Ty, library: &'e Builtin) -> EvalResult<'e, bool> {
        if self.any(library.sure.split_whitespace(), |it, name| it.lacks(source, name))? {
            return Ok(false);
        }
        self.decline(format_args!("comparing `{}` with `{}`", self.display(source), library.name))
    }

    pub(super) fn lacks(&mut self, source: Ty, name: &'e str) -> EvalResult<'e, bool> {
        Ok(self.property(source, name)?.is_none_or(|property| property.optional))
    }
}
