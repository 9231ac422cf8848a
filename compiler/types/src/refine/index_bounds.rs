//! Carries the bounds of an index signature to the other values that it applies to.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolc_syntax::{Doc, Tag};

use super::indexes::{applies, fits, is_primitive, may_overlap};
use crate::schema::is_bound_tag;
use crate::{Comment, Facets, Node, Note, Shape, ShapeId, Subject};

/// `value`, which fits the type `wide`, with that type's bounds too. `None` if they lie too deep to be added.
pub(super) fn with_bounds_of(shape: &mut Shape, value: ShapeId, wide: ShapeId) -> Option<ShapeId> {
    Carrier { shape, assumed: FxHashSet::default() }.carry(value, wide)
}

struct Carrier<'s> {
    shape: &'s mut Shape,
    /// The pairs of containers that are being compared or lack nothing, which ends a recursion.
    assumed: FxHashSet<(ShapeId, ShapeId)>,
}

/// One member of a union, with the notes that bound it.
type Branch = (ShapeId, Vec<Note>);

impl Carrier<'_> {
    /// Gives `value` itself if it has all the bounds already.
    fn carry(&mut self, value: ShapeId, wide: ShapeId) -> Option<ShapeId> {
        let branches = branches(self.shape, wide, &[]);
        let is_plain = |(leaf, notes): &Branch| notes.is_empty() && !is_container(self.shape.node(*leaf));
        if value == wide || branches.iter().all(is_plain) { Some(value) } else { self.bound(value, &[], &branches) }
    }

    /// `own` has the bounds that are written around `value`.
    fn bound(&mut self, value: ShapeId, own: &[Note], branches: &[Branch]) -> Option<ShapeId> {
        let node = match self.shape.node(value).clone() {
            Node::Noted { shape: inner, note } => {
                let own = Vec::from_iter(own.iter().cloned().chain(bounds_in(&note)));
                Node::Noted { shape: self.bound(inner, &own, branches)?, note }
            }
            Node::Union(members) => {
                Node::Union(members.into_iter().map(|it| self.bound(it, own, branches)).collect::<Option<_>>()?)
            }
            Node::Never
            | Node::Undefined
            | Node::Null
            | Node::Boolean
            | Node::BooleanLiteral(_)
            | Node::NotJson { .. } => return Some(value),
            _ => return self.bound_leaf(value, own, branches),
        };
        Some(if *self.shape.node(value) == node { value } else { self.shape.add(node) })
    }

    /// A value has to meet the bounds of only one of the branches that take it.
    fn bound_leaf(&mut self, leaf: ShapeId, own: &[Note], branches: &[Branch]) -> Option<ShapeId> {
        if !branches.iter().any(|&(wide, _)| fits(self.shape, leaf, wide)) {
            return Some(leaf);
        }
        let mut ways = Vec::new();
        for &(wide, ref notes) in branches {
            let way = match self.shape.node(wide) {
                _ if fits(self.shape, leaf, wide) => self.bound_parts(leaf, wide),
                node if is_primitive(node) && fits(self.shape, wide, leaf) => Some(wide),
                node if may_overlap(node, self.shape.node(leaf)) => None,
                _ => continue,
            };
            let missing = notes.iter().filter(|note| !own.iter().any(|it| is_same(it, note)));
            ways.push(way.map(|way| missing.fold(way, |way, note| self.shape.noted(way, note.clone()))));
        }
        if ways.contains(&Some(leaf)) {
            return Some(leaf);
        }
        let ways = ways.into_iter().collect::<Option<_>>()?;
        Some(self.shape.add(Node::Union(ways)))
    }

    fn bound_parts(&mut self, leaf: ShapeId, wide: ShapeId) -> Option<ShapeId> {
        if !is_container(self.shape.node(wide)) || !self.assumed.insert((leaf, wide)) {
            return Some(leaf);
        }
        let pairs = paired_parts(self.shape, self.shape.node(leaf), self.shape.node(wide));
        let parts: Option<Vec<_>> = pairs.iter().map(|&(part, wide)| self.carry(part, wide)).collect();
        let is_flat = |part| !self.shape.leaves(part).into_iter().any(|it| is_container(self.shape.node(it)));
        let result = parts.and_then(|parts| match self.shape.node(leaf) {
            _ if parts.iter().eq(pairs.iter().map(|it| &it.0)) => Some(None),
            // A copy of anything deeper could be in a cycle, which would lead back to the original.
            Node::Array(element) if is_flat(*element) => Some(Some(Node::Array(parts[0]))),
            _ => None,
        });
        let result = result.map(|copy| copy.map_or(leaf, |copy| self.shape.add(copy)));
        if result != Some(leaf) {
            self.assumed.remove(&(leaf, wide));
        }
        result
    }
}

/// Each part of `narrow`, with a part of `wide` that applies to it.
fn paired_parts(shape: &Shape, narrow: &Node, wide: &Node) -> Vec<(ShapeId, ShapeId)> {
    match (narrow, wide) {
        (&Node::Array(element), &Node::Array(wide)) => vec![(element, wide)],
        (Node::Tuple { elements, rest, .. }, &Node::Array(wide)) => {
            elements.iter().chain(rest).map(|&it| (it, wide)).collect()
        }
        (Node::Tuple { elements, rest, .. }, Node::Tuple { elements: wides, rest: tail, .. }) => {
            let count = elements.len().max(wides.len()) + 1;
            let own = elements.iter().chain(rest.iter().cycle());
            own.copied().zip(wides.iter().chain(tail.iter().cycle()).copied()).take(count).collect()
        }
        (Node::Object { fields, indexes }, Node::Object { fields: wanted, indexes: wides }) => {
            let mut pairs = Vec::new();
            for field in fields {
                let named = wanted.iter().filter(|it| it.name == field.name).map(|it| it.shape);
                // An object with signatures of its own holds its fields to those.
                let keyed = wides.iter().filter(|it| indexes.is_empty() && applies(shape.node(it.key), &field.name));
                let keyed = keyed.map(|it| it.value);
                pairs.extend(named.chain(keyed).map(|wide| (field.shape, wide)));
            }
            for index in indexes {
                let alike =
                    wides.iter().filter(|it| [shape.node(index.key), &Node::String].contains(&shape.node(it.key)));
                pairs.extend(alike.map(|wide| (index.value, wide.value)));
            }
            pairs
        }
        _ => Vec::new(),
    }
}

fn branches(shape: &Shape, id: ShapeId, notes: &[Note]) -> Vec<Branch> {
    match shape.node(id) {
        Node::Noted { shape: inner, note } => {
            branches(shape, *inner, &Vec::from_iter(notes.iter().cloned().chain(bounds_in(note))))
        }
        Node::Union(members) => members.iter().flat_map(|&member| branches(shape, member, notes)).collect(),
        _ => vec![(id, notes.to_vec())],
    }
}

fn is_container(node: &Node) -> bool {
    matches!(node, Node::Array(_) | Node::Tuple { .. } | Node::Object { .. })
}

/// A note with only the bounds of `note`, if it has any.
fn bounds_in(note: &Note) -> Option<Note> {
    match note {
        Note::Comment(comment) if comment.subject != Subject::Case => {
            let tags = comment.doc.tags.iter().filter(|tag| is_bound_tag(&tag.name));
            let tags = tags.map(|tag| Tag { name: tag.name.clone(), text: tag.text.clone() });
            let doc = Some(Doc { text: Box::default(), tags: tags.collect() }).filter(|doc| !doc.tags.is_empty())?;
            // A tag that doesn't fit the new value is no mistake, but one that contradicts its bounds is an error.
            Some(Note::Comment(Comment { doc: Arc::new(doc), subject: Subject::Field, is_checked: false, ..*comment }))
        }
        Note::Facets(facets) if !facets.bounds.is_empty() => {
            Some(Note::Facets(Arc::new(Facets { bounds: facets.bounds.clone(), ..Facets::default() })))
        }
        _ => None,
    }
}

fn is_same(left: &Note, right: &Note) -> bool {
    if let (Note::Comment(left), Note::Comment(right)) = (left, right) { left.doc == right.doc } else { left == right }
}
