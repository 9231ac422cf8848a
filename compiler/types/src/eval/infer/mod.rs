//! `infer`: matches a type against a pattern, and collects candidates for the pattern's variables.
//!
//! Inference only proposes types. Whether the condition holds is decided afterwards, by assignability.

mod calls;
mod structures;

use rustc_hash::FxHashSet;
use toolc_syntax::Type;

pub(super) use self::calls::{GenericCall, can_wait, defers_parts};
use super::build::numeric_name;
use super::env::{Binding, Env};
use super::faults::EvalResult;
use super::lazy::Lazy;
use super::mentions::{Infer, Position};
use super::model::{Kind, Object, Ref, Ty};
use super::named::key_constraint;
use super::notes::{Noted, Notes};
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
    notes: Notes,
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
    /// The candidates are in the order in which TypeScript would find them.
    is_ordered: bool,
    /// For a call, the one variable that is wanted.
    only: Option<Ty>,
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn infer(&mut self, source: Noted, pattern: &'e Type, outer: Env) -> EvalResult<'e, Inference> {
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
        let mut matching = Matching {
            env,
            candidates: List::new(),
            arguments: List::new(),
            visited: FxHashSet::default(),
            is_ordered: self.is_union(source.ty) && matches!(self.kind(target), Kind::Object(Object::Function { .. })),
            only: None,
        };
        self.collect_noted(&mut matching, source, target, Mode::default())?;

        for (infer, variable) in variables {
            let inferred = self.settle(&matching.candidates, variable)?;
            if let Some(ty) = inferred.filter(|_| matching.is_ordered) {
                self.ordered_overloads.insert(ty);
            }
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
            let key_of = key_constraint(infer.parameter).map(|operand| (operand, outer));
            let own = matching.candidates.iter().find(|candidate| (candidate.variable, candidate.ty) == (variable, ty));
            let noted = Noted { ty, notes: own.map(|candidate| candidate.notes).unwrap_or_default() };
            inference.env = self
                .bind(inference.env, Binding { is_constrained, key_of, ..Binding::new(&infer.parameter.name, noted) });
        }
        Ok(inference)
    }

    fn settle(&mut self, candidates: &[Candidate], variable: Ty) -> EvalResult<'e, Option<Ty>> {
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
    fn expect_no_subtypes(&mut self, union: Ty) -> EvalResult<'e, ()> {
        // Keys are primitives, and a union of those has already dropped what it can.
        let mut members: List<Ty> = self.alternatives(union).into();
        members.retain(|member| !matches!(self.kind(*member), Kind::MethodNames(_)));
        for &wide in &members {
            if self.is_unit(wide) {
                continue;
            }
            for &narrow in &members {
                if narrow != wide && self.is_assignable(narrow, wide)? {
                    return self.decline("a union of inferred types that overlap");
                }
            }
        }
        Ok(())
    }

    fn collect(&mut self, matching: &mut Matching, source: Ty, target: Ty, mode: Mode) -> EvalResult<'e, ()> {
        if !self.has_variable(target) {
            return Ok(());
        }
        if mode.depth > MAX_PATTERN_DEPTH {
            return self.decline("`infer` in a type that expands without end");
        }
        let mode = Mode { depth: mode.depth + 1, ..mode };
        self.nested(|it| match (it.kind(source), it.kind(target)) {
            (_, Kind::Variable(_)) => {
                matching.candidates.push(Candidate { variable: target, ty: source, notes: Notes::default(), mode });
                Ok(())
            }
            (_, Kind::Union(targets)) => it.collect_union(matching, source, targets, mode),
            (_, Kind::Intersection(parts)) => it.collect_intersection(matching, source, parts, mode),
            (Kind::Union(sources), _) => {
                let sorted = it.in_checker_order(sources);
                matching.is_ordered &= sorted.is_some();
                sorted.as_deref().unwrap_or(sources).iter().try_for_each(|&one| it.collect(matching, one, target, mode))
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

    /// TypeScript 7 sorts a union. That order is known here only for one function type, applied to string literals.
    /// It decides which member `UnionToTuple` and its kind take for the last.
    fn in_checker_order(&self, members: &[Ty]) -> Option<List<Ty>> {
        let keyed = members.iter().map(|&member| {
            let Kind::Object(Object::Function { callables: [callable], .. }) = self.kind(member) else { return None };
            let arguments: List<_> = self.bindings(callable.env).map(|binding| self.kind(binding.ty)).collect();
            let [Kind::StringLiteral(text)] = arguments[..] else { return None };
            Some((text, callable.signature, member))
        });
        let mut keyed: List<_> = keyed.collect::<Option<_>>()?;
        keyed.sort_by_key(|&(text, ..)| text);
        keyed.iter().all(|it| it.1 == keyed[0].1).then(|| keyed.iter().map(|&(.., member)| member).collect())
    }

    fn collect_lazy(
        &mut self,
        matching: &mut Matching,
        source: Lazy<'e>,
        target: Lazy<'e>,
        mode: Mode,
    ) -> EvalResult<'e, ()> {
        if !self.may_tell(matching, target) {
            return Ok(());
        }
        let (source, target) = (self.force_noted(source)?, self.force(target)?);
        self.collect_noted(matching, source, target, mode)
    }

    /// A variable that stands for all of `source` takes its notes.
    fn collect_noted(&mut self, matching: &mut Matching, source: Noted, target: Ty, mode: Mode) -> EvalResult<'e, ()> {
        self.collect(matching, source.ty, target, mode)?;
        if let Some(last) = matching.candidates.last_mut().filter(|last| last.variable == target) {
            last.notes = source.notes;
        }
        Ok(())
    }

    fn collect_union(&mut self, matching: &mut Matching, source: Ty, targets: &[Ty], mode: Mode) -> EvalResult<'e, ()> {
        let (open, closed): (List<Ty>, List<Ty>) =
            targets.iter().copied().partition(|&target| self.has_variable(target));
        let (variables, patterns): (List<Ty>, List<Ty>) =
            open.iter().copied().partition(|&it| matches!(self.kind(it), Kind::Variable(_)));
        let mut unmatched = List::new();
        for &member in self.alternatives(source) {
            let is_plain_literal = matches!(self.kind(member), Kind::StringLiteral(_) | Kind::NumberLiteral(_));
            let is_accounted_for = self.any(&closed, |it, &target| {
                let is_base = is_plain_literal && it.primitive(member) == Some(target);
                // The `undefined` that `?` adds does not stand for one that is written.
                Ok(member == target || target != Ty::MISSING && (is_base || it.is_identical(member, target)?))
            })?;
            if !is_accounted_for {
                let before = matching.candidates.len();
                patterns.iter().try_for_each(|&pattern| self.collect(matching, member, pattern, mode))?;
                if matching.candidates.len() == before {
                    unmatched.push(member);
                }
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
    ) -> EvalResult<'e, ()> {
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
            if !self.any(&closed, |it, &target| it.is_identical(part, target))? {
                rest.push(part);
            }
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
    ) -> EvalResult<'e, ()> {
        let own_holes = match self.kind(source) {
            Kind::Template { texts: own, holes } if own == texts => holes,
            _ => &[],
        };
        let pieces = match self.split(source, texts)? {
            Some(pieces) => pieces,
            None if texts.iter().all(|text| text.is_empty()) => holes.iter().map(|_| Ty::NEVER).collect(),
            None => return Ok(()),
        };
        for (position, (mut piece, &hole)) in pieces.into_iter().zip(holes).enumerate() {
            if let Kind::Variable(variable) = self.kind(hole)
                && let Some(constraint) = &variable.0.constraint
            {
                let constraint = self.evaluate(constraint, matching.env)?;
                piece = match (self.kind(piece), own_holes.get(position)) {
                    (Kind::StringLiteral(text), _) => self.parsed(piece, text, constraint)?,
                    // Between templates with the same texts, a hole that fits is inferred as it is.
                    (_, Some(&own)) if self.is_assignable(own, constraint)? => own,
                    _ => piece,
                };
            }
            self.collect(matching, piece, hole, mode)?;
        }
        Ok(())
    }

    /// Under `infer N extends number` and the like, a piece of text is read as the literal that it spells.
    fn parsed(&mut self, piece: Ty, text: &str, constraint: Ty) -> EvalResult<'e, Ty> {
        if self.is_assignable(piece, constraint)? {
            return Ok(piece);
        }
        let mut readings = List::new();
        for &member in self.alternatives(constraint) {
            match (member, numeric_name(text)) {
                (Ty::NUMBER, Some(value)) if value.is_finite() => readings.push(self.number(value)),
                (Ty::BIGINT, _) if readings.is_empty() => return self.decline("`infer` of a `bigint` from a string"),
                _ if self.spelling(member) == Some(text) => readings.push(member),
                _ => {}
            }
        }
        match readings[..] {
            [] => Ok(piece),
            [only] => Ok(only),
            _ => self.decline("`infer` of a literal that has several readings"),
        }
    }
}
