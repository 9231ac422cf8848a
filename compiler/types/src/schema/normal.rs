//! The normal form of a shape: every node stands for a sorted set of alternatives, none of which is a union.
//!
//! The order depends on structure alone, so that two graphs of one type read alike.

use std::cell::Cell;
use std::cmp::Ordering;

use smallvec::SmallVec;

use super::definitions::MAX_INLINE_TYPES;
use crate::{Field, Index, Node, Shape, ShapeId};

/// Stands for `true | false`, since a shape need not hold a [`Node::Boolean`].
const BOOLEAN: ShapeId = ShapeId(u32::MAX);

pub(super) type Alternatives = SmallVec<[ShapeId; 8]>;

pub(super) struct Normal<'s> {
    shape: &'s Shape,
    entries: Vec<Entry>,
    pool: Vec<ShapeId>,
    /// The nodes that have several alternatives, children first.
    unions: Vec<ShapeId>,
    /// Every array, tuple and object that the root reaches.
    pub containers: Vec<ShapeId>,
    /// Equal containers have one class, and classes give their order. Only a shape that may need `$defs` is made so.
    pub is_minimal: bool,
}

#[derive(Clone, Default)]
struct Entry {
    start: u32,
    end: u32,
    admits_undefined: bool,
    visit: Visit,
    /// The last union whose flattening met this node.
    met_by: Option<ShapeId>,
    /// Containers of one class are equal.
    class: Cell<u32>,
    /// Zero until it is known.
    inline_size: Cell<u32>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    New,
    Open,
    Done,
}

impl<'s> Normal<'s> {
    pub fn new(shape: &'s Shape) -> Self {
        let count = shape.nodes.len();
        let mut normal = Normal {
            shape,
            entries: (0..count as u32).map(|class| Entry { class: Cell::new(class), ..Entry::default() }).collect(),
            pool: Vec::with_capacity(count * 2),
            unions: Vec::new(),
            containers: Vec::new(),
            is_minimal: false,
        };
        normal.visit(shape.root);
        if !normal.is_minimal {
            normal.sort_unions(true);
            normal.is_minimal = normal.inline_size(shape.root) > MAX_INLINE_TYPES;
        }
        if normal.is_minimal {
            normal.minimize();
            normal.sort_unions(true);
        }
        normal
    }

    pub fn node(&self, id: ShapeId) -> &'s Node {
        self.shape.nodes.get(id.0 as usize).unwrap_or(&Node::Boolean)
    }

    pub fn alternatives(&self, id: ShapeId) -> &[ShapeId] {
        let entry = self.entry(id);
        &self.pool[entry.start as usize..entry.end as usize]
    }

    pub fn admits_undefined(&self, id: ShapeId) -> bool {
        self.entry(id).admits_undefined
    }

    pub fn is_optional(&self, field: &Field) -> bool {
        field.optional || self.admits_undefined(field.shape)
    }

    pub fn is_container(&self, id: ShapeId) -> bool {
        matches!(self.node(id), Node::Array(_) | Node::Tuple { .. } | Node::Object { .. })
    }

    pub fn class(&self, container: ShapeId) -> u32 {
        self.entry(container).class.get()
    }

    /// The alternatives of the union of `ids`.
    pub fn merge(&self, ids: impl IntoIterator<Item = ShapeId>) -> Alternatives {
        let mut merged: Alternatives = ids.into_iter().flat_map(|id| self.alternatives(id)).copied().collect();
        self.drop_covered(&mut merged);
        self.sort(&mut merged);
        merged
    }

    pub fn sorted_indexes(&self, indexes: &[Index]) -> SmallVec<[Index; 2]> {
        let mut sorted = SmallVec::from_slice(indexes);
        sorted.sort_by(|left: &Index, right| self.compare(left.key, right.key));
        sorted
    }

    pub fn compare_sets(&self, left: &[ShapeId], right: &[ShapeId]) -> Ordering {
        lexicographic(left, right, |&left, &right| self.compare(left, right))
    }

    fn entry(&self, id: ShapeId) -> &Entry {
        &self.entries[id.0 as usize]
    }

    /// How many containers are written for `id`, in a shape without cycles.
    fn inline_size(&self, id: ShapeId) -> u32 {
        let containers = self.alternatives(id).iter().filter(|&&id| self.is_container(id));
        containers.fold(0, |sum, &id| {
            let size = &self.entry(id).inline_size;
            if size.get() == 0 {
                let mut own = 1u32;
                for_each_child(self.node(id), |child| own = own.saturating_add(self.inline_size(child)));
                size.set(own);
            }
            sum.saturating_add(size.get())
        })
    }

    fn visit(&mut self, id: ShapeId) {
        let entry = &mut self.entries[id.0 as usize];
        if entry.visit != Visit::New {
            self.is_minimal |= entry.visit == Visit::Open;
            return;
        }
        entry.visit = Visit::Open;
        let mut alternatives = Alternatives::new();
        let admits_undefined = self.flatten(id, id, &mut alternatives);
        if alternatives.len() > 1 {
            self.drop_covered(&mut alternatives);
        }
        let entry = &mut self.entries[id.0 as usize];
        entry.admits_undefined = admits_undefined;
        entry.start = self.pool.len() as u32;
        entry.end = entry.start + alternatives.len() as u32;
        self.pool.extend_from_slice(&alternatives);
        if self.is_container(id) {
            self.containers.push(id);
            for_each_child(self.node(id), |child| self.visit(child));
        } else {
            for &alternative in &alternatives {
                if self.is_container(alternative) {
                    self.visit(alternative);
                }
            }
        }
        if alternatives.len() > 1 {
            self.unions.push(id);
        }
        self.entries[id.0 as usize].visit = Visit::Done;
    }

    /// Returns whether `undefined` is among the members.
    fn flatten(&mut self, union: ShapeId, id: ShapeId, into: &mut Alternatives) -> bool {
        if self.entries[id.0 as usize].met_by.replace(union) == Some(union) {
            return false;
        }
        match self.node(id) {
            Node::Undefined => return true,
            Node::Never => {}
            // JSON has no infinities.
            Node::NumberLiteral(number) if !number.get().is_finite() => {}
            Node::Union(members) => return members.iter().fold(false, |any, &it| self.flatten(union, it, into) | any),
            _ => into.push(id),
        }
        false
    }

    /// Drops the alternatives that a wider one covers, and joins `true` and `false`.
    fn drop_covered(&self, alternatives: &mut Alternatives) {
        let has = |test: fn(&Node) -> bool| alternatives.iter().any(|&id| test(self.node(id)));
        let any = has(|node| matches!(node, Node::Any));
        let string = has(|node| matches!(node, Node::String));
        let number = has(|node| matches!(node, Node::Number));
        let boolean = has(|node| matches!(node, Node::Boolean))
            || has(|node| matches!(node, Node::BooleanLiteral(true)))
                && has(|node| matches!(node, Node::BooleanLiteral(false)));
        alternatives.retain(|id| match self.node(*id) {
            Node::Any => true,
            _ if any => false,
            Node::StringLiteral(_) | Node::Template { .. } => !string,
            Node::NumberLiteral(_) => !number,
            Node::Boolean | Node::BooleanLiteral(_) => !boolean,
            _ => true,
        });
        if boolean && !any {
            alternatives.push(BOOLEAN);
        }
    }

    fn sort(&self, alternatives: &mut Alternatives) {
        alternatives.sort_by(|&left, &right| self.compare(left, right));
        alternatives.dedup_by(|left, right| self.compare(*left, *right).is_eq());
    }

    /// Until classes are final, alternatives that look equal may yet part, and so none is dropped.
    fn sort_unions(&mut self, drop_repeats: bool) {
        for position in 0..self.unions.len() {
            let union = self.unions[position];
            let mut alternatives = Alternatives::from_slice(self.alternatives(union));
            alternatives.sort_by(|&left, &right| self.compare(left, right));
            if drop_repeats {
                alternatives.dedup_by(|left, right| self.compare(*left, *right).is_eq());
            }
            let entry = &mut self.entries[union.0 as usize];
            entry.end = entry.start + alternatives.len() as u32;
            self.pool[entry.start as usize..entry.end as usize].copy_from_slice(&alternatives);
        }
    }

    /// Starts with all containers in one class, and splits classes until their members have equal children.
    fn minimize(&mut self) {
        let mut containers = self.containers.clone();
        containers.iter().for_each(|&id| self.entry(id).class.set(0));
        let mut count = 1;
        loop {
            self.sort_unions(false);
            let order = |&left: &ShapeId, &right: &ShapeId| {
                self.class(left).cmp(&self.class(right)).then_with(|| self.compare_children(left, right))
            };
            containers.sort_by(order);
            let classes: Vec<&[ShapeId]> = containers.chunk_by(|left, right| order(left, right).is_eq()).collect();
            for (class, members) in classes.iter().enumerate() {
                members.iter().for_each(|&id| self.entry(id).class.set(class as u32));
            }
            if std::mem::replace(&mut count, classes.len()) == count {
                return;
            }
        }
    }

    fn compare(&self, left: ShapeId, right: ShapeId) -> Ordering {
        match (self.node(left), self.node(right)) {
            (Node::StringLiteral(left), Node::StringLiteral(right)) => left.cmp(right),
            (Node::NumberLiteral(left), Node::NumberLiteral(right)) => left.get().total_cmp(&right.get()),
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
                    [left, right].into_iter().for_each(|id| self.entry(id).class.set(class));
                }
                order
            }
            (left, right) => precedence(left).cmp(&precedence(right)),
        }
    }

    fn compare_children(&self, left: ShapeId, right: ShapeId) -> Ordering {
        let child = |&left: &ShapeId, &right: &ShapeId| {
            if left == right {
                return Ordering::Equal;
            }
            let distinct = |id| {
                let mut alternatives = Alternatives::from_slice(self.alternatives(id));
                if self.is_minimal {
                    alternatives.dedup_by(|left, right| self.compare(*left, *right).is_eq());
                }
                alternatives
            };
            self.compare_sets(&distinct(left), &distinct(right))
        };
        match (self.node(left), self.node(right)) {
            (Node::Array(left), Node::Array(right)) => child(left, right),
            (
                Node::Tuple { elements, required, rest },
                Node::Tuple { elements: others, required: least, rest: tail },
            ) => lexicographic(elements, others, child)
                .then(required.cmp(least))
                .then_with(|| lexicographic(rest.as_slice(), tail.as_slice(), child)),
            (Node::Object { fields, indexes }, Node::Object { fields: others, indexes: other_indexes }) => {
                let field = |left: &Field, right: &Field| {
                    (left.name.cmp(&right.name))
                        .then_with(|| child(&left.shape, &right.shape))
                        .then_with(|| self.is_optional(left).cmp(&self.is_optional(right)))
                        .then_with(|| left.doc.cmp(&right.doc))
                };
                lexicographic(fields, others, field).then_with(|| {
                    lexicographic(&self.sorted_indexes(indexes), &self.sorted_indexes(other_indexes), |left, right| {
                        self.compare(left.key, right.key).then_with(|| child(&left.value, &right.value))
                    })
                })
            }
            (left, right) => precedence(left).cmp(&precedence(right)),
        }
    }
}

pub(super) fn for_each_child(node: &Node, mut visit: impl FnMut(ShapeId)) {
    match node {
        Node::Array(element) => visit(*element),
        Node::Tuple { elements, rest, .. } => elements.iter().chain(rest).for_each(|&element| visit(element)),
        Node::Object { fields, indexes } => {
            fields.iter().for_each(|field| visit(field.shape));
            indexes.iter().for_each(|index| visit(index.value));
        }
        _ => {}
    }
}

fn lexicographic<T>(left: &[T], right: &[T], compare: impl Fn(&T, &T) -> Ordering) -> Ordering {
    let mut orders = left.iter().zip(right).map(|(left, right)| compare(left, right));
    orders.find(|order| order.is_ne()).unwrap_or_else(|| left.len().cmp(&right.len()))
}

/// The order of the kinds of alternative in `anyOf`.
fn precedence(node: &Node) -> u8 {
    match node {
        Node::Any | Node::Never | Node::Undefined | Node::Union(_) => 0,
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
