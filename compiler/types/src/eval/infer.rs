//! `infer`: matches a type against a pattern, and collects candidates for the pattern's variables.
//!
//! Inference only proposes types. Whether the condition holds is decided afterwards, by assignability.

use rustc_hash::FxHashSet;
use toolc_syntax::Type;

use super::build::{fixed_length, least_length, numeric_name};
use super::env::{Binding, Env};
use super::lazy::Lazy;
use super::mapped::MappedType;
use super::mentions::{Infer, Position};
use super::model::{Element, Kind, Object, Ref, Slot, Ty};
use super::signature::{Callable, Role, parameter_at};
use super::stop::Outcome;
use super::{Evaluator, List};

const MAX_PATTERN_DEPTH: u32 = 50;

pub(super) struct Inference {
    /// Binds the variables.
    pub env: Env,
    /// TypeScript may infer other types, because it remembers which alias a type came from.
    pub is_doubtful: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    variable: Ty,
    ty: Ty,
    mode: Mode,
}

#[derive(Clone, Copy, Default)]
struct Mode {
    is_contravariant: bool,
    is_bivariant: bool,
    /// Counts only if there is no other candidate.
    is_fallback: bool,
    depth: u32,
}

struct Matching {
    env: Env,
    candidates: List<Candidate>,
    /// Type arguments of one alias, as (variable, argument).
    arguments: List<(Ty, Ty)>,
    visited: FxHashSet<(Ty, Ty)>,
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn infer(&mut self, source: Ty, pattern: &'e Type, outer: Env) -> Outcome<'e, Inference> {
        let mentions = self.mentions(pattern);
        let mut inference = Inference { env: outer, is_doubtful: false };
        if mentions.infers.is_empty() {
            return Ok(inference);
        }
        let mut variables: List<(Infer, Ty)> = List::new();
        for &infer in mentions.infers {
            match variables.iter().find(|(earlier, _)| earlier.parameter.name == infer.parameter.name) {
                Some(_) if infer.parameter.constraint.is_some() => {
                    return self.decline("a second constraint on `infer`");
                }
                Some(_) => {}
                None => variables.push((infer, self.intern(Kind::Variable(Ref(infer.parameter))))),
            }
        }
        let env = variables.iter().fold(outer, |env, (it, ty)| self.bind(env, Binding::new(&it.parameter.name, *ty)));
        let target = self.evaluate(pattern, env)?;
        let mut matching =
            Matching { env, candidates: List::new(), arguments: List::new(), visited: FxHashSet::default() };
        self.collect(&mut matching, source, target, Mode::default())?;

        for (infer, variable) in variables {
            let inferred = self.settle(&matching.candidates, variable)?;
            let constraint = match (&infer.parameter.constraint, infer.position) {
                (Some(constraint), _) => self.evaluate(constraint, env)?,
                (None, Position::Rest) => {
                    self.intern(Kind::Array { element: Lazy::Ready(Ty::UNKNOWN), readonly: false })
                }
                (None, Position::TemplateHole) => Ty::STRING,
                (None, Position::Other) => Ty::UNKNOWN,
            };
            let ty = match inferred {
                Some(ty) if self.is_assignable(ty, constraint)? => ty,
                _ => constraint,
            };
            inference.is_doubtful |= inferred.is_none() && mentions.has_instantiation
                || matching.arguments.iter().any(|&(other, argument)| other == variable && argument != ty);
            let is_constrained = infer.parameter.constraint.is_some() || infer.position != Position::Other;
            inference.env =
                self.bind(inference.env, Binding { is_constrained, ..Binding::new(&infer.parameter.name, ty) });
        }
        Ok(inference)
    }

    fn settle(&mut self, candidates: &[Candidate], variable: Ty) -> Outcome<'e, Option<Ty>> {
        let own = candidates.iter().filter(|candidate| candidate.variable == variable);
        let is_fallback = own.clone().all(|candidate| candidate.mode.is_fallback);
        let (contravariant, covariant): (List<&Candidate>, List<&Candidate>) = own
            .filter(|candidate| candidate.mode.is_fallback == is_fallback)
            .partition(|candidate| candidate.mode.is_contravariant && !candidate.mode.is_bivariant);
        let types = |candidates: List<&Candidate>| candidates.iter().map(|it| it.ty).collect::<List<_>>();
        let (contravariant, covariant) = (types(contravariant), types(covariant));
        let Some(&first) = covariant.first() else {
            return (!contravariant.is_empty()).then(|| self.intersection(&contravariant)).transpose();
        };
        let union = self.union(&covariant)?;
        if covariant.iter().any(|&ty| ty != first) {
            self.expect_no_subtypes(union)?;
        }
        Ok(Some(union))
    }

    /// Where TypeScript drops the members of a union that are subtypes of others, there must be none to drop.
    pub(super) fn expect_no_subtypes(&mut self, union: Ty) -> Outcome<'e, ()> {
        let members = self.alternatives(union);
        for &wide in members {
            if self.is_unit(wide) {
                continue;
            }
            for &narrow in members {
                if narrow != wide && self.is_assignable(narrow, wide)? {
                    return self.decline("a union of inferred types that overlap");
                }
            }
        }
        Ok(())
    }

    fn collect(&mut self, matching: &mut Matching, source: Ty, target: Ty, mode: Mode) -> Outcome<'e, ()> {
        if !self.has_variable(target) {
            return Ok(());
        }
        if mode.depth > MAX_PATTERN_DEPTH {
            return self.decline("`infer` in a type that expands without end");
        }
        let mode = Mode { depth: mode.depth + 1, ..mode };
        self.nested(|it| match (it.kind(source), it.kind(target)) {
            (_, Kind::Variable(_)) => {
                matching.candidates.push(Candidate { variable: target, ty: source, mode });
                Ok(())
            }
            (_, Kind::Union(targets)) => it.collect_union(matching, source, targets, mode),
            (_, Kind::Intersection(parts)) => it.collect_intersection(matching, source, parts, mode),
            (Kind::Union(sources), _) => {
                sources.iter().try_for_each(|&source| it.collect(matching, source, target, mode))
            }
            (_, Kind::Template { texts, holes }) => it.collect_template(matching, source, texts, holes, mode),
            _ => match it.reduced(source)? {
                source if source.is_top() || source.is_nullish() || source == Ty::NEVER => Ok(()),
                source if matching.visited.insert((source, target)) => {
                    it.collect_object(matching, source, target, mode)
                }
                _ => Ok(()),
            },
        })
    }

    fn collect_lazy(
        &mut self,
        matching: &mut Matching,
        source: Lazy<'e>,
        target: Lazy<'e>,
        mode: Mode,
    ) -> Outcome<'e, ()> {
        if !self.may_yield_variable(target) {
            return Ok(());
        }
        let (source, target) = (self.force(source)?, self.force(target)?);
        self.collect(matching, source, target, mode)
    }

    fn collect_union(&mut self, matching: &mut Matching, source: Ty, targets: &[Ty], mode: Mode) -> Outcome<'e, ()> {
        let (open, closed): (List<Ty>, List<Ty>) =
            targets.iter().copied().partition(|&target| self.has_variable(target));
        let (variables, patterns): (List<Ty>, List<Ty>) =
            open.iter().copied().partition(|&it| matches!(self.kind(it), Kind::Variable(_)));
        let mut unmatched = List::new();
        for &member in self.alternatives(source) {
            let is_plain_literal = matches!(self.kind(member), Kind::StringLiteral(_) | Kind::NumberLiteral(_));
            let is_accounted_for = self.any(&closed, |it, &target| {
                let is_base = is_plain_literal && it.primitive(member) == Some(target);
                Ok(is_base || it.is_identical(member, target)?)
            })?;
            if !is_accounted_for {
                let before = matching.candidates.len();
                patterns.iter().try_for_each(|&pattern| self.collect(matching, member, pattern, mode))?;
                unmatched.extend((matching.candidates.len() == before).then_some(member));
            }
        }
        match (&variables[..], patterns.len()) {
            ([], 0 | 1) => Ok(()),
            (&[variable], 0 | 1) if unmatched.is_empty() => {
                self.collect(matching, source, variable, Mode { is_fallback: true, ..mode })
            }
            (&[variable], 0 | 1) => {
                let rest = self.union(&unmatched)?;
                self.collect(matching, rest, variable, mode)
            }
            _ => self.decline("`infer` in several members of a union"),
        }
    }

    fn collect_intersection(
        &mut self,
        matching: &mut Matching,
        source: Ty,
        targets: &[Ty],
        mode: Mode,
    ) -> Outcome<'e, ()> {
        let (open, closed): (List<Ty>, List<Ty>) =
            targets.iter().copied().partition(|&target| self.has_variable(target));
        if !open.iter().any(|&target| matches!(self.kind(target), Kind::Variable(_))) {
            return open.iter().try_for_each(|&target| self.collect(matching, source, target, mode));
        }
        let (&[variable], false) = (&open[..], self.is_union(source)) else {
            return self.decline("`infer` inside this intersection");
        };
        // The variable takes the parts of the source that the pattern does not spell out.
        let parts = if let Kind::Intersection(parts) = self.kind(source) { parts } else { self.slice(&[source]) };
        let mut rest = List::new();
        for &part in parts {
            rest.extend((!self.any(&closed, |it, &target| it.is_identical(part, target))?).then_some(part));
        }
        if rest.is_empty() {
            return Ok(());
        }
        let is_fallback = mode.is_fallback || parts.len() - rest.len() < closed.len();
        let rest = self.intersection(&rest)?;
        self.collect(matching, rest, variable, Mode { is_fallback, ..mode })
    }

    fn collect_template(
        &mut self,
        matching: &mut Matching,
        source: Ty,
        texts: &[&str],
        holes: &[Ty],
        mode: Mode,
    ) -> Outcome<'e, ()> {
        if let Kind::Template { .. } = self.kind(source) {
            return self.decline("`infer` from a template literal type");
        }
        let pieces = match self.split(source, texts)? {
            Some(pieces) => pieces,
            None if texts.iter().all(|text| text.is_empty()) => holes.iter().map(|_| Ty::NEVER).collect(),
            None => return Ok(()),
        };
        for (mut piece, &hole) in pieces.into_iter().zip(holes) {
            if let (Kind::Variable(variable), Kind::StringLiteral(text)) = (self.kind(hole), self.kind(piece))
                && let Some(constraint) = &variable.0.constraint
            {
                let constraint = self.evaluate(constraint, matching.env)?;
                piece = self.parsed(piece, text, constraint)?;
            }
            self.collect(matching, piece, hole, mode)?;
        }
        Ok(())
    }

    /// Under `infer N extends number` and the like, a piece of text is read as the literal that it spells.
    fn parsed(&mut self, piece: Ty, text: &str, constraint: Ty) -> Outcome<'e, Ty> {
        if self.is_assignable(piece, constraint)? {
            return Ok(piece);
        }
        let mut readings = List::new();
        for &member in self.alternatives(constraint) {
            match (member, numeric_name(text)) {
                (Ty::NUMBER, Some(value)) if value.is_finite() => readings.push(self.number(value)),
                (Ty::BIGINT, _) if readings.is_empty() => return self.decline("`infer` of a `bigint` from a string"),
                _ => readings.extend((self.spelling(member) == Some(text)).then_some(member)),
            }
        }
        match readings[..] {
            [] => Ok(piece),
            [only] => Ok(only),
            _ => self.decline("`infer` of a literal that has several readings"),
        }
    }

    fn collect_object(&mut self, matching: &mut Matching, source: Ty, target: Ty, mode: Mode) -> Outcome<'e, ()> {
        if let Some((targets, _)) = self.elements(target) {
            return match (self.elements(source), self.kind(target)) {
                (Some((sources, _)), Kind::Tuple { .. }) => self.collect_elements(matching, sources, targets, mode),
                (None, Kind::Tuple { .. }) if matches!(self.kind(source), Kind::Intersection(_)) => {
                    self.decline("`infer` from an intersection into a tuple")
                }
                (_, Kind::Array { element, .. }) => match self.index_value(source, Ty::NUMBER)? {
                    Some(value) => self.collect_lazy(matching, Lazy::Ready(value), element, mode),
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
                return pairs.into_iter().try_for_each(|(source, target)| self.collect(matching, source, target, mode));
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
            if self.may_yield_variable(wanted.ty)
                && let Some(found) = self.property(source, wanted.name)?
            {
                let (found, wanted) = (self.present_type(found)?, self.present_type(wanted)?);
                self.collect(matching, found, wanted, mode)?;
            }
        }
        for &wanted in members.callables {
            let found = self.callables(source, wanted.is_constructor())?;
            if members.callables.len() > 1 || found.len() > 1 && matches!(self.kind(source), Kind::Intersection(_)) {
                return self.decline("`infer` among overloads");
            }
            found.last().map_or(Ok(()), |&found| self.collect_signature(matching, found, wanted, mode))?;
        }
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
    ) -> Outcome<'e, bool> {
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
        let value = self.mapped_value(mapped, keys.ty)?;
        self.collect(matching, values, value, mode).map(|()| true)
    }

    fn collect_elements(
        &mut self,
        matching: &mut Matching,
        sources: &[Element<'e>],
        targets: &[Element<'e>],
        mode: Mode,
    ) -> Outcome<'e, ()> {
        let is_open = |elements: &[Element]| fixed_length(elements) < elements.len();
        let trailing = |elements: &[Element]| elements.iter().rev().take_while(|it| it.slot.is_fixed()).count();
        let is_array = matches!(sources, [Element { slot: Slot::Rest, .. }]);
        let is_too_short =
            least_length(targets) > least_length(sources) && targets.iter().all(|it| it.slot != Slot::Spread);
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
            (&[Element { ty: element, slot: Slot::Rest }], _) => targets.iter().try_for_each(|target| {
                let array = Lazy::Ready(self.intern(Kind::Array { element, readonly: false }));
                self.collect_lazy(matching, if target.slot == Slot::Spread { array } else { element }, target.ty, mode)
            }),
            (_, &[Element { ty, slot: Slot::Spread }]) => {
                let slice = self.tuple(sources, false)?;
                self.collect_lazy(matching, Lazy::Ready(slice), ty, mode)
            }
            ([_, ..], &[Element { ty, slot: Slot::Rest }]) => {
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
    ) -> Outcome<'e, ()> {
        if source.is_generic() || target.is_generic() || target.signature.this.is_some() {
            return self.decline("`infer` from a generic function");
        }
        let targets = self.parameters(target)?;
        if targets.iter().any(|target| self.may_yield_variable(target.ty)) {
            let is_contravariant = mode.is_contravariant ^ self.host.strict_function_types();
            let mode =
                Mode { is_contravariant, is_bivariant: mode.is_bivariant || target.role == Role::Method, ..mode };
            let (sources, fixed) = (self.parameters(source)?, fixed_length(targets));
            if fixed_length(sources) + 1 < sources.len() || fixed + 1 < targets.len() {
                return self.decline("`infer` among parameters after a rest element");
            }
            for (position, target) in targets[..fixed].iter().enumerate() {
                parameter_at(sources, position)
                    .map_or(Ok(()), |it| self.collect_lazy(matching, it.ty, target.ty, mode))?;
            }
            if let Some(&rest) = targets.get(fixed) {
                let found = self.tuple(&sources[fixed.min(fixed_length(sources))..], false)?;
                let wanted = if rest.slot == Slot::Spread { self.force(rest.ty)? } else { self.tuple(&[rest], false)? };
                self.collect(matching, found, wanted, mode)?;
            }
        }
        let wanted = self.result(target)?;
        if self.has_variable(wanted) {
            let found = self.result(source)?;
            self.collect(matching, found, wanted, mode)?;
        }
        Ok(())
    }
}
