//! Object and array literals.

use toolc_syntax as syntax;

use super::ExprPosition;
use crate::eval::env::Env;
use crate::eval::faults::EvalResult;
use crate::eval::lazy::{Derivation, Lazy};
use crate::eval::members::{Collector, Members, Property};
use crate::eval::model::{Element, Kind, Object, Ref, TupleSlot, Ty};
use crate::eval::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn object_literal(
        &mut self,
        properties: &'e [syntax::Property],
        env: Env,
        place: ExprPosition<'e>,
    ) -> Ty {
        if properties.is_empty() { Ty::EMPTY_OBJECT } else { self.object(Object::Value(Ref(properties), env, place)) }
    }

    /// The place of the property called `name`, or of an element, in a literal that stands at `place`.
    fn inside(&mut self, place: ExprPosition<'e>, name: Option<&'e str>) -> ExprPosition<'e> {
        let expected = place.expected().map(|expected| self.shared(Derivation::Expected(expected, name)));
        match (place, expected) {
            (ExprPosition::Frozen, _) if name.is_some() => ExprPosition::Declared,
            (ExprPosition::Argument, _) => ExprPosition::Argument,
            (ExprPosition::Const(_), _) => ExprPosition::Const(expected),
            (_, Some(expected)) => ExprPosition::Expected(expected),
            _ => ExprPosition::Mutable,
        }
    }

    pub(in crate::eval) fn expected_part(&mut self, whole: Lazy<'e>, name: Option<&'e str>) -> EvalResult<'e, Ty> {
        let whole = self.force(whole)?;
        let whole = self.filter_union(whole, |member| !member.is_nullish())?;
        let objects = self.alternatives(whole).iter().filter(|&&member| self.primitive(member).is_none());
        let whole = match objects.copied().collect::<List<_>>()[..] {
            [] | [Ty::ANY | Ty::UNKNOWN] => return Ok(Ty::UNKNOWN),
            [only] if !matches!(self.kind(only), Kind::Tuple { .. }) => only,
            _ => return self.decline("a literal that `satisfies` a union or a tuple"),
        };
        let key = name.map_or(Ty::NUMBER, |name| self.string(name));
        match name.map(|name| self.property(whole, name)).transpose()?.flatten() {
            Some(property) => self.property_type(property),
            None => Ok(self.index_value(whole, key)?.unwrap_or(Ty::UNKNOWN)),
        }
    }

    pub(in crate::eval) fn value_members(
        &mut self,
        properties: &'e [syntax::Property],
        env: Env,
        place: ExprPosition<'e>,
    ) -> EvalResult<'e, Members<'e>> {
        let readonly = matches!(place, ExprPosition::Const(_));
        let mut collector = Collector::default();
        for property in properties {
            match property {
                syntax::Property::Field { id, doc, key, value } => {
                    let name = self.property_name(key, env);
                    let (name, key) = self.at(env, *id, name)?;
                    let place = self.inside(place, Some(name));
                    let ty = self.derived(Derivation::Value(Ref(value), env, place));
                    let sources = self.source(env, *id, doc.as_ref(), ty);
                    collector.properties.push(Property { key, readonly, sources, ..Property::new(name, ty) });
                }
                syntax::Property::Spread(value) => {
                    let spread = self.spread_properties(value, env, place);
                    let spread = self.at(env, value.id, spread)?;
                    collector.properties.extend(spread.iter().map(|&property| Property { readonly, ..property }));
                }
            }
        }
        self.finish(&collector, |_, group| Ok(group[group.len() - 1]))
    }

    fn spread_properties(
        &mut self,
        value: &'e syntax::Expr,
        env: Env,
        place: ExprPosition<'e>,
    ) -> EvalResult<'e, &'e [Property<'e>]> {
        self.expect_spelled_out(value, env)?;
        let ty = self.value(value, env, place)?.ty;
        let members = self.listed_members(ty)?;
        let is_plain = |property: &Property| !property.optional && !property.is_method && !property.is_hidden;
        if matches!(self.kind(ty), Kind::Object(Object::Instance(..) | Object::Class(_)))
            || !members.indexes.is_empty()
            || !members.properties.iter().all(is_plain)
        {
            return self.decline(format_args!("a spread of `{}`", self.display(ty)));
        }
        Ok(members.properties)
    }

    pub(super) fn array_literal(
        &mut self,
        written: &'e [syntax::Element],
        env: Env,
        place: ExprPosition<'e>,
    ) -> EvalResult<'e, Ty> {
        let inside = self.inside(place, None);
        self.spend(written.len())?;
        let elements = self.each(written, |it, syntax::Element { is_spread, value }| {
            Ok(match is_spread {
                true => {
                    it.expect_spelled_out(value, env)?;
                    Element { ty: Lazy::Ready(it.value(value, env, place)?.ty), slot: TupleSlot::Spread }
                }
                false => {
                    Element { ty: it.shared(Derivation::Value(Ref(value), env, inside)), slot: TupleSlot::Required }
                }
            })
        })?;
        let expected = place.expected().map_or(Ok(Ty::UNKNOWN), |expected| self.force(expected))?;
        let expected = self.alternatives(expected);
        if let ExprPosition::Const(_) = place {
            let is_mutable = expected.iter().any(|&member| matches!(self.elements(member), Some((_, false))));
            return self.tuple(&elements, !is_mutable);
        }
        if written.is_empty() || expected.iter().any(|&member| matches!(self.kind(member), Kind::Tuple { .. })) {
            return self.decline("the type of this array");
        }
        let tuple = self.tuple(&elements, false)?;
        let Some((elements, _)) = self.elements(tuple) else { return self.decline("a spread of a union") };
        let element = self.element_union(elements)?;
        let element = self.common_element(element)?;
        Ok(self.intern(Kind::Array { element: Lazy::Ready(element), readonly: false }))
    }

    /// TypeScript merges the object literals in an array. Only where all are alike is the result plain.
    fn common_element(&mut self, union: Ty) -> EvalResult<'e, Ty> {
        let (primitives, objects): (List<Ty>, List<Ty>) =
            self.alternatives(union).iter().copied().partition(|&member| self.primitive(member).is_some());
        let Some((&first, others)) = objects.split_first() else { return Ok(union) };
        if first != Ty::EMPTY_OBJECT && self.all(others, |it, &other| it.is_identical(first, other))? {
            return self.union(&[&primitives[..], &[first]].concat());
        }
        self.decline("an array of differing objects")
    }
}
