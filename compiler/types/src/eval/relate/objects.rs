//! Assignability to object types and intersections.

use super::Relation;
use crate::eval::faults::EvalResult;
use crate::eval::members::{IndexSignature, Property};
use crate::eval::model::{Kind, Object, Ty};
use crate::eval::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn fits_intersection(&mut self, source: Ty, target: Ty, parts: &'e [Ty]) -> EvalResult<'e, bool> {
        if !self.all(parts, |it, &part| it.relate(Relation::AssignableToPart, source, part))? {
            return Ok(false);
        }
        if !parts.iter().all(|&part| matches!(self.kind(part), Kind::Object(_))) {
            return Ok(true);
        }
        if self.misses_weak_type(source, target)? {
            return Ok(false);
        }
        if self.primitive(source).is_some() || source == Ty::NON_PRIMITIVE {
            return Ok(true);
        }
        let properties = self.members(target)?.properties;
        let comparison = (Relation::Assignable, source, target);
        self.remembered(comparison, |it| it.all(properties, |it, &wanted| it.has_property(source, wanted)))
    }

    pub(super) fn intersection_fits(
        &mut self,
        relation: Relation,
        source: Ty,
        parts: &'e [Ty],
        target: Ty,
    ) -> EvalResult<'e, bool> {
        let by_part = self.any(parts, |it, &part| it.relate(Relation::AssignableFromPart, part, target));
        match self.kind(target) {
            Kind::Object(_) => self.remembered((relation, source, target), |it| {
                if relation != Relation::AssignableToPart && it.misses_weak_type(source, target)? {
                    return Ok(false);
                }
                if !by_part? {
                    return it.fits_members(relation, source, target);
                }
                // Another part may have a property that the fitting one lacks.
                let optional = it.members(target)?.properties.iter().filter(|wanted| wanted.optional);
                it.all(optional, |it, &wanted| it.has_property(source, wanted))
            }),
            Kind::Array { .. } | Kind::Tuple { .. } | Kind::Builtin(..) if by_part == Ok(false) => {
                self.fits_structure(relation, source, target)
            }
            _ => by_part,
        }
    }

    pub(super) fn fits_object(&mut self, relation: Relation, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        if relation != Relation::AssignableToPart && self.misses_weak_type(source, target)? {
            return Ok(false);
        }
        let Some(pairs) = self.paired_arguments(source, target)? else {
            return self.fits_members(relation, source, target);
        };
        if pairs.iter().all(|(found, wanted)| found == wanted) {
            return Ok(true);
        }
        // For two uses of one generic type TypeScript compares the arguments, by a variance that it measures. The
        // members give the answer wherever that shortcut can't give another.
        let verdict = self.fits_members(relation, source, target)?;
        let mapped = if let Kind::Object(Object::Mapped(mapped)) = self.kind(target) { Some(mapped) } else { None };
        // With generic keys, TypeScript compares the members too when the variance says no.
        let has_second_look =
            mapped.is_some_and(|it| it.syntax.name.is_none() && self.is_generic(&it.syntax.0.keys, it.env));
        let forward = |it: &mut Self, &(found, wanted): &(Ty, Ty)| it.is_assignable(found, wanted);
        let either = |it: &mut Self, &(found, wanted): &(Ty, Ty)| {
            it.any([(found, wanted), (wanted, found)], |it, pair| forward(it, &pair))
        };
        let agrees = match verdict {
            true => has_second_look || self.all(&pairs, forward)?,
            false if mapped.is_some() => !self.all(&pairs, either)?,
            false => !self.all(&pairs, forward)?,
        };
        if agrees {
            Ok(verdict)
        } else {
            self.decline(format_args!("comparing two uses of `{}`", self.display(target)))
        }
    }

    /// The type arguments of two uses of one generic type.
    pub(in crate::eval) fn paired_arguments(&mut self, left: Ty, right: Ty) -> EvalResult<'e, Option<List<(Ty, Ty)>>> {
        let (left, right) = match (self.kind(left), self.kind(right)) {
            (Kind::Builtin(one, left), Kind::Builtin(other, right)) => {
                let widens = other.name.strip_prefix("Readonly").or(other.name.strip_suffix("Like")) == Some(one.name);
                if !(one == other || widens) || left.len() != right.len() {
                    return Ok(None);
                }
                (left, right)
            }
            (Kind::Object(Object::Instance(one, left)), Kind::Object(Object::Instance(other, right)))
                if one == other =>
            {
                (left, right)
            }
            (Kind::Object(left), Kind::Object(right)) => {
                let (left, right) = match (left, right) {
                    (Object::Literal(one, left), Object::Literal(other, right)) if one == other => (left, right),
                    (Object::Mapped(left), Object::Mapped(right)) if left.syntax == right.syntax => {
                        (left.env, right.env)
                    }
                    (Object::Function { callables: [left], .. }, Object::Function { callables: [right], .. })
                        if left.signature == right.signature =>
                    {
                        (left.env, right.env)
                    }
                    _ => return Ok(None),
                };
                let pairs: List<_> =
                    self.bindings(left).zip(self.bindings(right)).map(|(left, right)| (left.ty, right.ty)).collect();
                let is_pending = self.binds_pending(left) || self.binds_pending(right);
                return Ok(Some(pairs).filter(|pairs| !is_pending && pairs.iter().any(|(left, right)| left != right)));
            }
            _ => return Ok(None),
        };
        self.each(left.iter().zip(right), |it, (&left, &right)| Ok((it.force(left)?, it.force(right)?))).map(Some)
    }

    fn fits_members(&mut self, relation: Relation, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        // TypeScript lets an empty type fit any mapped type with `?`, without a look at its index signatures.
        if matches!(self.kind(target), Kind::Object(Object::Mapped(it)) if it.syntax.optional == Some(true))
            && self.is_empty_object(source)?
        {
            return Ok(true);
        }
        let members = self.members(target)?;
        let has_string_index = members.indexes.iter().any(|index| index.key == Ty::STRING);
        self.all(0..4, |it, stage| match stage {
            0 => it.has_required_properties(source, target),
            1 => it.all(members.properties, |it, &wanted| it.has_property(source, wanted)),
            2 => it.all(members.callables, |it, &wanted| it.has_signature(source, wanted)),
            _ => it.all(members.indexes, |it, &wanted| it.has_index(relation, source, wanted, has_string_index)),
        })
    }

    /// Looks at names alone, which is cheap and evaluates nothing.
    pub(super) fn has_required_properties(&mut self, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        if self.elements(target).is_some() {
            return Ok(self.elements(source).is_some());
        }
        let required = self.members(target)?.properties.iter().filter(|wanted| !wanted.optional);
        self.all(required, |it, wanted| Ok(it.property(source, wanted.name)?.is_some()))
    }

    /// A type whose properties are all optional refuses a source that has properties, but none of those.
    fn misses_weak_type(&mut self, source: Ty, target: Ty) -> EvalResult<'e, bool> {
        let parts = if let Kind::Intersection(parts) = self.kind(target) { parts } else { self.alternatives(target) };
        for &part in parts {
            let members = self.members(part)?;
            let is_weak = members.properties.iter().all(|property| property.optional);
            if !is_weak || members.properties.is_empty() || !members.indexes.is_empty() || !members.callables.is_empty()
            {
                return Ok(false);
            }
        }
        let wanted = self.members(target)?.properties;
        Ok(self.has_members(source)?
            && !self.any(wanted, |it, wanted| Ok(it.own_property(source, wanted.name)?.is_some()))?)
    }

    fn has_members(&mut self, ty: Ty) -> EvalResult<'e, bool> {
        match self.kind(ty) {
            Kind::Object(_) => self.members(ty).map(|it| !it.properties.is_empty() || !it.callables.is_empty()),
            Kind::Intersection(parts) => self.any(parts, |it, &part| it.has_members(part)),
            Kind::Builtin(builtin, _) => Ok(builtin.name != "Object"),
            _ => Ok(ty != Ty::NON_PRIMITIVE),
        }
    }

    fn is_empty_object(&mut self, ty: Ty) -> EvalResult<'e, bool> {
        match self.kind(ty) {
            Kind::Object(_) => Ok(!self.has_members(ty)? && self.members(ty)?.indexes.is_empty()),
            _ => Ok(ty == Ty::NON_PRIMITIVE),
        }
    }

    fn has_property(&mut self, source: Ty, wanted: Property<'e>) -> EvalResult<'e, bool> {
        let Some(found) = self.property(source, wanted.name)? else { return Ok(wanted.optional) };
        if found.is_hidden || wanted.is_hidden {
            return self.decline(format_args!("comparing the private member `{}`", wanted.name));
        }
        if found.optional && !wanted.optional {
            return Ok(false);
        }
        if found.ty == wanted.ty {
            return Ok(true);
        }
        let wanted = self.present_type(wanted)?;
        if wanted.is_top() {
            return Ok(true);
        }
        let found = self.present_type(found)?;
        match self.is_assignable(found, wanted)? {
            false if self.alternatives(found).contains(&Ty::MISSING) => {
                self.decline("comparing a required property whose type comes from an optional one")
            }
            verdict => Ok(verdict),
        }
    }

    pub(in crate::eval) fn present_type(&mut self, property: Property<'e>) -> EvalResult<'e, Ty> {
        let ty = self.property_type(property)?;
        if property.optional { self.present(ty) } else { Ok(ty) }
    }

    fn has_index(
        &mut self,
        relation: Relation,
        source: Ty,
        index: IndexSignature<'e>,
        has_string_index: bool,
    ) -> EvalResult<'e, bool> {
        let wanted = self.force(index.value)?;
        if wanted == Ty::ANY && has_string_index && self.primitive(source).is_none() {
            return Ok(true);
        }
        if let Some(found) = self.index_value(source, index.key)? {
            return self.is_assignable(found, wanted);
        }
        if relation == Relation::AssignableFromPart || !self.has_implicit_index(source)? {
            return Ok(false);
        }
        if wanted.is_top() {
            return Ok(true);
        }
        let mut values = self.values_under(source, index.key)?;
        // Only an index for strings overlooks that a property may be absent.
        for &property in self.members(source)?.properties {
            let key = self.property_key(property);
            if property.optional && self.index_applies(key, index.key)? {
                let ty = self.present_type(property)?;
                if index.key == Ty::NUMBER || ty == Ty::UNDEFINED {
                    values.push(ty);
                }
            }
        }
        self.all(values, |it, found| it.is_assignable(found, wanted))
    }

    /// Whether the properties that `ty` lists count as all that it has. Those of an interface or a class don't.
    pub(in crate::eval) fn has_implicit_index(&mut self, ty: Ty) -> EvalResult<'e, bool> {
        match self.kind(ty) {
            Kind::Object(Object::Instance(..)) => Ok(false),
            Kind::Object(_) => Ok(self.members(ty)?.callables.is_empty()),
            Kind::Intersection(parts) => self.all(parts, |it, &part| it.has_implicit_index(part)),
            _ => Ok(false),
        }
    }

    /// The types of the members of `source` that an index signature for `key` would cover.
    pub(in crate::eval) fn values_under(&mut self, source: Ty, key: Ty) -> EvalResult<'e, List<Ty>> {
        let (members, mut values) = (self.members(source)?, List::new());
        for &property in members.properties {
            let name = self.property_key(property);
            if self.index_applies(name, key)? {
                let ty = self.property_type(property)?;
                values.push(if property.optional { self.required(ty)? } else { ty });
            }
        }
        for index in members.indexes {
            if self.index_applies(index.key, key)? {
                values.push(self.force(index.value)?);
            }
        }
        Ok(values)
    }
}
