//! Inference from the members, elements and signatures of a type.

use super::{Matching, Mode};
use crate::eval::build::{fixed_length, least_length};
use crate::eval::faults::EvalResult;
use crate::eval::lazy::Lazy;
use crate::eval::mapped::MappedType;
use crate::eval::model::{Element, Kind, Object, TupleSlot, Ty};
use crate::eval::signature::{Callable, Role, parameter_at};
use crate::eval::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn collect_object(
        &mut self,
        matching: &mut Matching,
        source: Ty,
        target: Ty,
        mode: Mode,
    ) -> EvalResult<'e, ()> {
        if let Some((targets, _)) = self.elements(target) {
            return match (self.elements(source), self.kind(target)) {
                (Some((sources, _)), Kind::Tuple { .. }) => self.collect_elements(matching, sources, targets, mode),
                (None, Kind::Tuple { .. }) if matches!(self.kind(source), Kind::Intersection(_)) => {
                    self.decline("`infer` from an intersection into a tuple")
                }
                (_, Kind::Array { element, .. }) => match self.index_entry(source, Ty::NUMBER)? {
                    Some(value) => self.collect_lazy(matching, value.into(), element, mode),
                    None => Ok(()),
                },
                _ => Ok(()),
            };
        }
        if let Some(pairs) = self.paired_arguments(source, target)? {
            let is_alias = matches!(
                self.kind(target),
                Kind::Object(Object::Literal(..) | Object::Mapped(_) | Object::Function { .. })
            );
            if is_alias {
                matching.arguments.extend(pairs.into_iter().map(|(source, target)| (target, source)));
            } else if pairs.iter().all(|&(_, it)| !self.has_variable(it) || matches!(self.kind(it), Kind::Variable(_)))
                || matches!(self.kind(target), Kind::Builtin(..))
            {
                let (Kind::Builtin(_, written) | Kind::Object(Object::Instance(_, written))) = self.kind(source) else {
                    return Ok(());
                };
                return written.iter().zip(pairs).try_for_each(|(&source, (_, target))| {
                    self.collect_lazy(matching, source, Lazy::Ready(target), mode)
                });
            }
        }
        match self.kind(target) {
            // The condition then fails or is declined.
            Kind::Builtin(..) => return Ok(()),
            Kind::Object(Object::Mapped(mapped)) if self.collect_record(matching, source, mapped, mode)? => {
                return Ok(());
            }
            _ => {}
        }
        let members = self.members(target)?;
        for &wanted in members.properties {
            if self.may_tell(matching, wanted.ty)
                && let Some(found) = self.property(source, wanted.name)?
            {
                let found = self.force_noted(found.ty)?.on(self.present_type(found)?);
                let wanted = self.present_type(wanted)?;
                self.collect_noted(matching, found, wanted, mode)?;
            }
        }
        for &wanted in members.callables {
            let found = self.callables(source, wanted.is_constructor())?;
            let may_be_shuffled =
                matches!(self.kind(source), Kind::Intersection(_)) && !self.ordered_overloads.contains(&source);
            if members.callables.len() > 1 || found.len() > 1 && may_be_shuffled {
                return self.decline("`infer` among overloads");
            }
            found.last().map_or(Ok(()), |&found| self.collect_signature(matching, found, wanted, mode))?;
        }
        let is_mapped = |ty| matches!(self.kind(ty), Kind::Object(Object::Mapped(_)));
        let mode = Mode { is_fallback: mode.is_fallback || is_mapped(source) && is_mapped(target), ..mode };
        for wanted in members.indexes {
            let mut values = List::new();
            if self.has_implicit_index(source)? {
                values = self.values_under(source, wanted.key)?;
            }
            let implicit = (!values.is_empty()).then(|| self.union(&values)).transpose()?;
            for value in implicit.into_iter().chain(self.index_value(source, wanted.key)?) {
                self.collect_lazy(matching, Lazy::Ready(value), wanted.value, mode)?;
            }
        }
        Ok(())
    }

    /// Matches `Record<infer K, V>`, and returns whether the pattern was one.
    fn collect_record(
        &mut self,
        matching: &mut Matching,
        source: Ty,
        mapped: &'e MappedType<'e>,
        mode: Mode,
    ) -> EvalResult<'e, bool> {
        let Some(keys) = self.parameter(&mapped.syntax.0.keys, mapped.env).filter(|it| self.has_variable(it.ty)) else {
            return Ok(false);
        };
        if self.file_of(mapped.env).is_some()
            || keys.key_of.is_some()
            || !matches!(self.kind(keys.ty), Kind::Variable(_))
        {
            return self.decline("`infer` in the keys of a mapped type");
        }
        let members = self.listed_members(source)?;
        let mut values = self.each(members.properties, |it, &property| it.property_type(property))?;
        values.extend(self.each(members.indexes, |it, index| it.force(index.value))?);
        let (source_keys, values) = (self.key_of(source)?, self.union(&values)?);
        self.collect(matching, source_keys, keys.ty, mode)?;
        let value = self.mapped_value(mapped, keys.ty)?.ty;
        self.collect(matching, values, value, mode).map(|()| true)
    }

    fn collect_elements(
        &mut self,
        matching: &mut Matching,
        sources: &[Element<'e>],
        targets: &[Element<'e>],
        mode: Mode,
    ) -> EvalResult<'e, ()> {
        let is_open = |elements: &[Element]| fixed_length(elements) < elements.len();
        let trailing = |elements: &[Element]| elements.iter().rev().take_while(|it| it.slot.is_fixed()).count();
        let is_array = matches!(sources, [Element { slot: TupleSlot::Rest, .. }]);
        let is_too_short =
            least_length(targets) > least_length(sources) && targets.iter().all(|it| it.slot != TupleSlot::Spread);
        if !is_array && (is_too_short || !is_open(targets) && (is_open(sources) || targets.len() < sources.len())) {
            return Ok(());
        }
        let start = fixed_length(sources).min(fixed_length(targets));
        let end = if is_open(targets) { trailing(sources).min(trailing(targets)) } else { 0 };
        if start + end > sources.len() {
            return Ok(());
        }
        let ends = sources.iter().rev().zip(targets.iter().rev()).take(end);
        for (source, target) in sources.iter().zip(targets).take(start).chain(ends) {
            self.collect_lazy(matching, source.ty, target.ty, mode)?;
        }
        let (sources, targets) = (&sources[start..sources.len() - end], &targets[start..targets.len() - end]);
        match (sources, targets) {
            (&[Element { ty: element, slot: TupleSlot::Rest }], _) => targets.iter().try_for_each(|target| {
                let array = Lazy::Ready(self.intern(Kind::Array { element, readonly: false }));
                self.collect_lazy(
                    matching,
                    if target.slot == TupleSlot::Spread { array } else { element },
                    target.ty,
                    mode,
                )
            }),
            (_, &[Element { ty, slot: TupleSlot::Spread }]) => {
                let slice = self.tuple(sources, false)?;
                self.collect_lazy(matching, Lazy::Ready(slice), ty, mode)
            }
            ([_, ..], &[Element { ty, slot: TupleSlot::Rest }]) => {
                let union = self.element_union(sources)?;
                self.collect_lazy(matching, Lazy::Ready(union), ty, mode)
            }
            _ if targets.iter().filter(|target| !target.slot.is_fixed()).count() > 1 => {
                self.decline("`infer` among several rest elements")
            }
            _ => Ok(()),
        }
    }

    fn collect_signature(
        &mut self,
        matching: &mut Matching,
        source: Callable<'e>,
        target: Callable<'e>,
        mode: Mode,
    ) -> EvalResult<'e, ()> {
        if source.is_generic() || target.is_generic() {
            return self.decline("`infer` from a generic function");
        }
        let parameter_mode = Mode {
            is_contravariant: mode.is_contravariant ^ self.host.strict_function_types(),
            is_bivariant: mode.is_bivariant || target.role == Role::Method,
            ..mode
        };
        if let Some((found, wanted)) = source.receiver().zip(target.receiver()) {
            self.collect_lazy(matching, found, wanted, parameter_mode)?;
        }
        let targets = self.parameters(target)?;
        if targets.iter().any(|target| self.may_tell(matching, target.ty)) {
            let mode = parameter_mode;
            let (sources, fixed) = (self.parameters(source)?, fixed_length(targets));
            if fixed_length(sources) + 1 < sources.len() || fixed + 1 < targets.len() {
                return self.decline("`infer` among parameters after a rest element");
            }
            for (position, target) in targets[..fixed].iter().enumerate() {
                parameter_at(sources, position)
                    .map_or(Ok(()), |it| self.collect_lazy(matching, it.ty, target.ty, mode))?;
            }
            if let Some(&rest) = targets.get(fixed) {
                if let Some(last) = sources.iter().rfind(|source| source.slot == TupleSlot::Required) {
                    self.expect_no_void(last.ty)?;
                }
                let found = self.tuple(&sources[fixed.min(fixed_length(sources))..], false)?;
                let wanted =
                    if rest.slot == TupleSlot::Spread { self.force(rest.ty)? } else { self.tuple(&[rest], false)? };
                self.collect(matching, found, wanted, mode)?;
            }
        }
        if !target.signature.0.result.as_ref().is_none_or(|result| self.involves(matching, result, target.env)) {
            return Ok(());
        }
        let wanted = self.result(target)?;
        if self.has_variable(wanted) {
            let found = self.result(source)?;
            self.collect(matching, found, wanted, mode)?;
        }
        Ok(())
    }
}
