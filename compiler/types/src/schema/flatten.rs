//! From unions and notes to alternatives with facets.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use toolc_syntax::Name;

use super::normal::{Alternative, Alternatives, BOOLEAN, Flat, Label, Normal};
use crate::facets::Bounds;
use crate::{Facets, Node, Note, ShapeId};

/// The kinds of value that bounds concern.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Number,
    String,
    Array,
    Object,
}

impl Measure {
    pub fn applies_to(self, node: &Node) -> bool {
        match node {
            Node::Any | Node::NotJson { .. } => true,
            Node::Number | Node::NumberLiteral(_) => self == Measure::Number,
            Node::String | Node::StringLiteral(_) | Node::Template { .. } => self == Measure::String,
            Node::Array(_) | Node::Tuple { .. } => self == Measure::Array,
            Node::Object { .. } => self == Measure::Object,
            Node::NonPrimitive => matches!(self, Measure::Array | Measure::Object),
            _ => false,
        }
    }
}

impl<'s> Normal<'s> {
    pub(super) fn flatten(&mut self, id: ShapeId) -> Flat {
        if let Some(flat) = self.entries[id.0 as usize].flat {
            return flat;
        }
        let flat = match self.node(id) {
            Node::Union(members) => self.union(members),
            Node::Noted { shape, note } => {
                let inner = self.flatten(*shape);
                match note {
                    Note::Comment(comment) => self.commented(inner, comment),
                    Note::Facets(facets) => self.faceted(inner, facets),
                    Note::FromPackage => inner,
                }
            }
            Node::Undefined => Flat { admits_undefined: true, ..self.unlabelled(&[]) },
            Node::Never => self.unlabelled(&[]),
            // JSON has no infinities.
            Node::NumberLiteral(number) if !number.get().is_finite() => self.unlabelled(&[]),
            _ => self.unlabelled(&[Alternative::plain(id)]),
        };
        self.entries[id.0 as usize].flat = Some(flat);
        flat
    }

    fn unlabelled(&mut self, alternatives: &[Alternative]) -> Flat {
        Flat { set: self.add_set(alternatives), label: 0, admits_undefined: false }
    }

    /// Each member keeps its own label, but `T | null` takes that of `T`.
    fn union(&mut self, members: &[ShapeId]) -> Flat {
        let mut members: SmallVec<[Flat; 8]> = members.iter().map(|&member| self.flatten(member)).collect();
        let admits_undefined = members.iter().any(|member| member.admits_undefined);
        members.retain(|member| !self.set(member.set).is_empty());
        if let [only] = members[..] {
            return Flat { admits_undefined, ..only };
        }
        let is_null = |member: &Flat| self.set(member.set).iter().all(|it| matches!(self.node(it.node), Node::Null));
        let mut valued = members.iter_mut().filter(|member| !is_null(member));
        let label =
            if let (Some(only), None) = (valued.next(), valued.next()) { std::mem::take(&mut only.label) } else { 0 };
        let mut alternatives = Alternatives::new();
        for member in members {
            alternatives.extend(self.handed_down(member));
        }
        self.drop_covered(&mut alternatives);
        Flat { set: self.add_set(&alternatives), label, admits_undefined }
    }

    /// The alternatives of `flat`, with its label on those that lack their own.
    fn handed_down(&self, flat: Flat) -> Alternatives {
        let is_nullable = self.set(flat.set).len() > 1;
        let labelled =
            |&it: &Alternative| match it.has_label() || is_nullable && matches!(self.node(it.node), Node::Null) {
                true => it,
                false => Alternative { label: flat.label, ..it },
            };
        self.set(flat.set).iter().map(labelled).collect()
    }

    fn faceted(&mut self, mut flat: Flat, facets: &'s Facets) -> Flat {
        let description = facets.description.as_deref().unwrap_or_default();
        let inner = self.labels[flat.label as usize].description;
        // Both texts show in `a.describe("…").nullable().describe("…")`.
        if !description.is_empty() && !inner.is_empty() && inner != description && self.set(flat.set).len() > 1 {
            let label = self.add_label(Label { description: inner, ..Label::default() });
            flat.set = self.add_set(&self.handed_down(Flat { label, ..flat }));
        }
        if facets.is_listed {
            let listed: Alternatives =
                self.set(flat.set).iter().map(|&it| Alternative { is_listed: true, ..it }).collect();
            flat.set = self.add_set(&listed);
        }
        if !facets.order.is_empty() {
            flat.set = self.ranked(flat.set, &facets.order);
        }
        flat.set = self.bounded(flat.set, &facets.bounds);
        self.labelled(flat, Label { description, annotations: facets.annotations.clone() })
    }

    fn ranked(&mut self, set: u32, order: &[Name]) -> u32 {
        const FEW: usize = 16;
        let many = order.iter().map(Name::as_str).zip(0..order.len()).rev().filter(|_| order.len() > FEW);
        let many: FxHashMap<&str, usize> = many.collect();
        let position = |text: &str| match order.len() {
            ..=FEW => order.iter().position(|it| it == text),
            _ => many.get(text).copied(),
        };
        let rank = |it: &Alternative| match self.node(it.node) {
            Node::StringLiteral(text) => position(text),
            Node::NumberLiteral(number) => position(&number.to_string()),
            _ => None,
        };
        let ranked: Alternatives = self
            .set(set)
            .iter()
            .map(|it| Alternative { rank: rank(it).map_or(0, |position| position as u32 + 1), ..*it })
            .collect();
        self.add_set(&ranked)
    }

    pub(super) fn labelled(&mut self, flat: Flat, label: Label<'s>) -> Flat {
        let label = match flat.label {
            _ if label.is_empty() => return flat,
            0 => label,
            inner => label.over(&self.labels[inner as usize]),
        };
        Flat { label: self.add_label(label), ..flat }
    }

    fn add_label(&mut self, label: Label<'s>) -> u32 {
        self.labels.push(label);
        self.labels.len() as u32 - 1
    }

    /// `set`, in which each alternative has the part of `bounds` that concerns it.
    pub(super) fn bounded(&mut self, set: u32, bounds: &Bounds) -> u32 {
        if bounds.is_empty() {
            return set;
        }
        let mut alternatives = Alternatives::from_slice(self.set(set));
        for alternative in &mut alternatives {
            let (node, mut narrowed) = (self.node(alternative.node), self.bounds_of(*alternative).clone());
            if Measure::Number.applies_to(node) {
                narrowed.number.narrow(&bounds.number);
            }
            if Measure::String.applies_to(node) {
                narrowed.string.narrow(&bounds.string);
            }
            if Measure::Array.applies_to(node) {
                narrowed.array.narrow(&bounds.array);
            }
            if Measure::Object.applies_to(node) {
                narrowed.object.narrow(&bounds.object);
            }
            if narrowed != *self.bounds_of(*alternative) {
                if self.bounds.last() != Some(&narrowed) {
                    self.bounds.push(narrowed);
                }
                alternative.bounds = self.bounds.len() as u32 - 1;
            }
        }
        self.add_set(&alternatives)
    }

    /// Drops the alternatives that a wider one covers, and joins `true` and `false`. One with bounds covers nothing,
    /// and one with a label of its own is never dropped.
    pub(super) fn drop_covered(&self, alternatives: &mut Alternatives) {
        alternatives.sort_unstable();
        alternatives.dedup();
        let [mut any, mut has_bare_any, mut string, mut number, mut boolean] = [false; 5];
        let mut mute_booleans = [false; 2];
        for it in alternatives.iter() {
            let is_mute = !it.has_label() && !it.is_listed;
            match self.node(it.node) {
                &Node::BooleanLiteral(value) => mute_booleans[usize::from(value)] |= is_mute,
                _ if it.bounds != 0 => {}
                Node::Any => (any, has_bare_any) = (true, has_bare_any || is_mute),
                Node::String => string = true,
                Node::Number => number = true,
                Node::Boolean => boolean = true,
                _ => {}
            }
        }
        let joins = !boolean && mute_booleans == [true; 2];
        alternatives.retain(|it| match self.node(it.node) {
            _ if it.is_listed => true,
            Node::Any if it.bounds == 0 => !it.has_label() || !has_bare_any,
            _ if any => false,
            _ if it.has_label() => true,
            Node::String | Node::Number if it.bounds == 0 => true,
            Node::String | Node::StringLiteral(_) | Node::Template { .. } => !string,
            Node::Number | Node::NumberLiteral(_) => !number,
            Node::BooleanLiteral(_) => !boolean && !joins,
            _ => true,
        });
        if joins && !any {
            alternatives.push(Alternative::plain(BOOLEAN));
        }
    }
}
