//! Intersections. They distribute over unions, so no part of one is a union.

use crate::eval::faults::{EvalResult, TypeLimit};
use crate::eval::lazy::{Derivation, Lazy, Task};
use crate::eval::model::{Kind, Ty};
use crate::eval::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn intersection(&mut self, types: &[Ty]) -> EvalResult<'e, Ty> {
        let mut distinct = List::new();
        for &ty in types {
            match self.kind(ty) {
                Kind::Never => return Ok(Ty::NEVER),
                Kind::Unknown => {}
                _ if distinct.contains(&ty) => {}
                _ => distinct.push(ty),
            }
        }
        self.spend(distinct.len() * distinct.len() / 64)?;
        let has_primitive = |&ty: &Ty| self.alternatives(ty).iter().any(|&member| self.primitive(member).is_some());
        if distinct.len() > 2 && distinct.contains(&Ty::ANY) && distinct.iter().any(has_primitive) {
            return self.decline("an intersection of `any` with types that may rule each other out");
        }
        let (unions, plain): (List<Ty>, List<Ty>) = distinct.iter().copied().partition(|&ty| self.is_union(ty));
        match (unions.is_empty(), self.combine(&plain)?) {
            (true, plain) | (_, plain @ (Ty::NEVER | Ty::ANY)) => Ok(plain),
            _ => distinct[1..].iter().try_fold(distinct[0], |left, &right| self.cross(left, right)),
        }
    }

    pub(in crate::eval) fn is_union(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Union(_))
    }

    fn cross(&mut self, left: Ty, right: Ty) -> EvalResult<'e, Ty> {
        let (lefts, rights) = (self.alternatives(left), self.alternatives(right));
        let is_literal = |&ty: &Ty| matches!(self.kind(ty), Kind::StringLiteral(_) | Kind::NumberLiteral(_));
        // Two different literals have nothing in common, so sets of keys need no product.
        let (literals, others): (List<Ty>, List<Ty>) = rights.iter().copied().partition(is_literal);
        let (left_literals, left_others): (List<Ty>, List<Ty>) = lefts.iter().copied().partition(is_literal);
        let pairs = left_literals.len() * others.len() + left_others.len() * rights.len();
        self.within(TypeLimit::UnionMembers, pairs)?;
        self.spend(pairs + (lefts.len() + rights.len()) / 16)?;
        let mut members: List<Ty> =
            left_literals.iter().copied().filter(|ty| literals.binary_search(ty).is_ok()).collect();
        for (lefts, rights) in [(&left_literals[..], &others[..]), (&left_others[..], rights)] {
            for &left in lefts {
                members.extend(self.each(rights, |it, &right| it.combine(&[left, right]))?);
            }
        }
        self.union(&members)
    }

    /// The intersection of types that are not unions.
    fn combine(&mut self, types: &[Ty]) -> EvalResult<'e, Ty> {
        if let [only] = *types {
            return Ok(only);
        }
        let mut parts = List::new();
        for ty in types {
            let inner = if let Kind::Intersection(inner) = self.kind(*ty) { inner } else { std::slice::from_ref(ty) };
            let earlier = parts.len();
            self.spend(inner.len() * (8 + earlier) / 64)?;
            for &part in inner {
                if !parts[..earlier].contains(&part) {
                    parts.push(part);
                }
            }
        }
        if let Some(unlisted) = self.unlisted_intersection(&parts)? {
            return Ok(unlisted);
        }
        if parts.iter().any(|&part| matches!(self.kind(part), Kind::Variable(_))) {
            return match parts.iter().any(|&part| part == Ty::ANY || self.primitive(part).is_some()) {
                true => self.decline("`infer` in an intersection with a primitive"),
                false => Ok(self.intern(Kind::Intersection(self.slice(&parts)))),
            };
        }
        for &part in &parts {
            if let Kind::MethodNames(builtin) = self.kind(part) {
                let is_empty = parts.iter().any(|&other| self.excludes_methods(other, builtin.0));
                return if is_empty { Ok(Ty::NEVER) } else { self.decline(format_args!("`keyof {}`", builtin.name)) };
            }
        }
        if parts.contains(&Ty::MISSING) {
            parts.retain(|part| *part != Ty::UNDEFINED);
        }
        if self.are_disjoint(&parts)? {
            return Ok(Ty::NEVER);
        }
        if parts.contains(&Ty::ANY) {
            return Ok(Ty::ANY);
        }
        let all = parts.clone();
        let has_unit = all.iter().any(|&part| self.is_unit(part));
        parts.retain(|&mut part| match self.kind(part) {
            _ if part == Ty::EMPTY_OBJECT => all.iter().all(|&other| other == part || other == Ty::VOID),
            Kind::Template { .. } => !has_unit,
            Kind::String | Kind::Number | Kind::BigInt | Kind::Symbol | Kind::Void => {
                !all.iter().any(|&other| other != part && self.primitive(other) == Some(part))
            }
            _ => true,
        });
        Ok(match parts[..] {
            [] => Ty::UNKNOWN,
            [only] => only,
            _ => self.intern(Kind::Intersection(self.slice(&parts))),
        })
    }

    fn are_disjoint(&mut self, parts: &[Ty]) -> EvalResult<'e, bool> {
        let Some(primitive) = parts.iter().find_map(|&part| self.primitive(part)) else { return Ok(false) };
        let mut units = parts.iter().copied().filter(|&part| self.is_unit(part));
        let (unit, second_unit) = (units.next(), units.next());
        if let (Some(unit), Some(other)) = (unit, second_unit)
            && self.value_kind(unit) == self.value_kind(other)
        {
            return self.decline("an intersection of an enum with a literal of the same value");
        }
        let is_nullish = unit.is_some_and(Ty::is_nullish);
        let conflicts = |&part: &Ty| match self.primitive(part) {
            Some(other) => other != primitive,
            None => part == Ty::NON_PRIMITIVE || is_nullish && part != Ty::ANY,
        };
        if second_unit.is_some() || parts.iter().any(conflicts) {
            return Ok(true);
        }
        for &part in parts {
            if let (Some(unit), Kind::Template { .. }) = (unit, self.kind(part))
                && !self.matches_template(unit, part)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `ty` without the intersections whose parts disagree on a discriminant. Finding them evaluates properties, so it
    /// is put off until the type is used.
    pub(in crate::eval) fn reduced(&mut self, ty: Ty) -> EvalResult<'e, Ty> {
        let is_intersection = |&ty: &Ty| matches!(self.kind(ty), Kind::Intersection(_));
        match self.kind(ty) {
            Kind::Union(members) if members.iter().any(is_intersection) => {
                self.once(Task::Reduce(ty), |it| it.map_union(ty, Self::reduced))
            }
            Kind::Intersection(parts) if !self.has_variable(ty) => {
                self.once(Task::Reduce(ty), |it| Ok(if it.has_conflict(ty, parts)? { Ty::NEVER } else { ty }))
            }
            _ => Ok(ty),
        }
    }

    fn has_conflict(&mut self, ty: Ty, parts: &[Ty]) -> EvalResult<'e, bool> {
        let (objects, others): (List<Ty>, List<Ty>) =
            parts.iter().copied().partition(|&it| matches!(self.kind(it), Kind::Object(_)));
        if others.iter().filter(|&&other| matches!(self.kind(other), Kind::Tuple { .. })).count() > 1 {
            return self.decline("an intersection of tuples");
        }
        for &object in &objects {
            for property in self.members(object)?.properties {
                for &other in &others {
                    if self.property(other, property.name)?.is_some() {
                        return self.decline(format_args!("an intersection that redeclares `{}`", property.name));
                    }
                }
            }
        }
        if objects.len() < 2 {
            return Ok(false);
        }
        // The members of `ty` itself go through the cache, since the caller is about to read them.
        let members = if others.is_empty() { *self.members(ty)? } else { self.intersect_members(&objects)? };
        for property in members.properties {
            let Lazy::Derived(derivation) = property.ty else { continue };
            let (Derivation::Intersection(sides), false) = (*derivation, property.optional) else { continue };
            if property.is_hidden {
                return self.decline("an intersection of classes with private members");
            }
            let sides = self.each(sides, |it, &side| it.force(side))?;
            let is_discriminant = !sides.contains(&Ty::NEVER) && sides.iter().any(|&side| self.is_literal(side));
            if is_discriminant && self.intersection(&sides)? == Ty::NEVER {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a property of this type can tell the members of a union apart.
    pub(in crate::eval) fn is_literal(&self, ty: Ty) -> bool {
        match self.kind(ty) {
            Kind::Union(members) => members.iter().all(|&member| self.is_unit(member)),
            Kind::Template { .. } => true,
            _ => self.is_unit(ty),
        }
    }
}
