//! The order of alternatives, which also tells equal ones.

use std::cmp::Ordering;

use smallvec::SmallVec;
use toolc_syntax::name_order;

use super::normal::{Alternative, Normal};
use crate::{Field, Index, Node, ShapeId};

impl Normal<'_> {
    pub fn sorted_indexes(&self, indexes: &[Index]) -> SmallVec<[Index; 2]> {
        let mut sorted = SmallVec::from_slice(indexes);
        sorted.sort_by(|left: &Index, right| self.compare_nodes(left.key, right.key));
        sorted
    }

    /// Duplicates count once, since a set keeps them until the classes are final.
    pub fn compare_sets(&self, left: &[Alternative], right: &[Alternative]) -> Ordering {
        if std::ptr::eq(left, right) {
            return Ordering::Equal;
        }
        let is_repeat =
            |&left: &Alternative, &right: &Alternative| self.is_minimal && self.compare(left, right).is_eq();
        let distinct = |set| <[Alternative]>::chunk_by(set, is_repeat).map(|repeats| repeats[0]);
        lexicographic(distinct(left), distinct(right), |left, right| self.compare(left, right))
    }

    /// Two fields, elements or entries, each with its label.
    pub fn compare_places(&self, left: ShapeId, right: ShapeId) -> Ordering {
        self.compare_sets(self.alternatives(left), self.alternatives(right))
            .then_with(|| self.compare_labels(self.flat(left).label, self.flat(right).label))
    }

    pub fn compare(&self, left: Alternative, right: Alternative) -> Ordering {
        // Most comparisons are among the values of an enum.
        if let (Node::StringLiteral(own), Node::StringLiteral(other)) = (self.node(left.node), self.node(right.node))
            && (left.bounds, left.label) == (right.bounds, right.label)
        {
            return name_order(own, other);
        }
        let nodes = || self.compare_nodes(left.node, right.node);
        // Literals with equal facets must stand together, to share an `enum`.
        if self.are_like_literals(left, right) {
            return self.compare_facets(left, right).then_with(nodes);
        }
        nodes().then_with(|| self.compare_facets(left, right))
    }

    pub fn are_like_literals(&self, left: Alternative, right: Alternative) -> bool {
        matches!(
            (self.node(left.node), self.node(right.node)),
            (Node::StringLiteral(_), Node::StringLiteral(_)) | (Node::NumberLiteral(_), Node::NumberLiteral(_))
        )
    }

    /// The order in which literals are written.
    pub fn compare_literals(&self, left: Alternative, right: Alternative) -> Ordering {
        left.place().cmp(&right.place()).then_with(|| self.compare_nodes(left.node, right.node))
    }

    pub fn compare_facets(&self, left: Alternative, right: Alternative) -> Ordering {
        let bounds =
            if left.bounds == right.bounds { Ordering::Equal } else { self.bounds_of(left).cmp(self.bounds_of(right)) };
        bounds.then_with(|| self.compare_labels(left.label, right.label))
    }

    fn compare_labels(&self, left: u32, right: u32) -> Ordering {
        if left == right {
            return Ordering::Equal;
        }
        let (left, right) = (&self.labels[left as usize], &self.labels[right as usize]);
        left.description.cmp(right.description).then_with(|| {
            lexicographic(left.annotations.iter(), right.annotations.iter(), |left, right| {
                left.0.cmp(right.0).then_with(|| left.1.to_string().cmp(&right.1.to_string()))
            })
        })
    }

    fn compare_nodes(&self, left: ShapeId, right: ShapeId) -> Ordering {
        match (self.node(left), self.node(right)) {
            (Node::StringLiteral(left), Node::StringLiteral(right)) => left.cmp(right),
            (Node::NumberLiteral(left), Node::NumberLiteral(right)) => left.cmp(right),
            (Node::BooleanLiteral(left), Node::BooleanLiteral(right)) => left.cmp(right),
            (Node::Template { texts, holes }, Node::Template { texts: other_texts, holes: other_holes }) => {
                (texts, holes).cmp(&(other_texts, other_holes))
            }
            (Node::NotJson { name, .. }, Node::NotJson { name: other, .. }) => name.cmp(other),
            _ if self.is_container(left) && self.is_container(right) => {
                let known = self.class(left).cmp(&self.class(right));
                if self.is_minimal || known.is_eq() {
                    return known;
                }
                // Remembering equal pairs keeps this from walking shared parts again and again.
                let order = self.compare_children(left, right);
                if order.is_eq() {
                    let class = self.class(left).min(self.class(right));
                    [left, right].into_iter().for_each(|id| self.entries[id.0 as usize].class.set(class));
                }
                order
            }
            (left, right) => precedence(left).cmp(&precedence(right)),
        }
    }

    pub fn compare_children(&self, left: ShapeId, right: ShapeId) -> Ordering {
        let child = |&left: &ShapeId, &right: &ShapeId| self.compare_places(left, right);
        match (self.node(left), self.node(right)) {
            (Node::Array(left), Node::Array(right)) => child(left, right),
            (
                Node::Tuple { elements, required, rest },
                Node::Tuple { elements: others, required: least, rest: tail },
            ) => lexicographic(elements, others, child)
                .then(required.cmp(least))
                .then_with(|| lexicographic(rest, tail, child)),
            (Node::Object { fields, indexes }, Node::Object { fields: others, indexes: other_indexes }) => {
                let field = |left: &Field, right: &Field| {
                    (left.name.cmp(&right.name))
                        .then_with(|| child(&left.shape, &right.shape))
                        .then_with(|| self.is_optional(left).cmp(&self.is_optional(right)))
                };
                lexicographic(fields, others, field).then_with(|| {
                    lexicographic(self.sorted_indexes(indexes), self.sorted_indexes(other_indexes), |left, right| {
                        self.compare_nodes(left.key, right.key).then_with(|| child(&left.value, &right.value))
                    })
                })
            }
            (left, right) => precedence(left).cmp(&precedence(right)),
        }
    }
}

fn lexicographic<T>(
    left: impl IntoIterator<Item = T>,
    right: impl IntoIterator<Item = T>,
    compare: impl Fn(T, T) -> Ordering,
) -> Ordering {
    let (mut left, mut right) = (left.into_iter(), right.into_iter());
    loop {
        match (left.next(), right.next()) {
            (Some(left), Some(right)) => match compare(left, right) {
                Ordering::Equal => {}
                order => return order,
            },
            (left, right) => return left.is_some().cmp(&right.is_some()),
        }
    }
}

/// The order of the kinds of alternative in `anyOf`.
fn precedence(node: &Node) -> u8 {
    match node {
        Node::Any | Node::Never | Node::Undefined | Node::Union(_) | Node::Noted { .. } | Node::Decorated { .. } => 0,
        Node::String => 1,
        Node::StringLiteral(_) => 2,
        Node::Template { .. } => 3,
        Node::Number => 4,
        Node::NumberLiteral(_) => 5,
        Node::Boolean => 6,
        Node::BooleanLiteral(_) => 7,
        Node::Array(_) => 8,
        Node::Tuple { .. } => 9,
        Node::Object { .. } => 10,
        Node::NonPrimitive => 11,
        Node::NotJson { .. } => 12,
        Node::Null => 13,
    }
}
