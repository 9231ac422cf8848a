//! The normal form of a shape: every node stands for a label and a sorted set of alternatives, none of which is a union.
//!
//! A bound belongs to the alternatives that it concerns, and a label to the place where it was written. The order
//! depends on structure alone, so that two graphs of one type read alike.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::definitions::MAX_INLINE_TYPES;
use crate::facets::{Annotations, Bounds};
use crate::{Fault, Field, Node, Shape, ShapeId, Step};

/// Stands for `true | false`, since a shape need not hold a [`Node::Boolean`].
pub(super) const BOOLEAN: ShapeId = ShapeId(u32::MAX);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Alternative {
    pub node: ShapeId,
    /// A position in [`Normal::bounds`]. The first there is empty.
    pub bounds: u32,
    /// A position in [`Normal::labels`]. The first there is empty.
    pub label: u32,
    /// See [`crate::Facets::is_listed`].
    pub is_listed: bool,
    /// Orders the literals of one `enum`, and counts in no comparison. See [`crate::Facets::order`].
    pub rank: u32,
}

pub(super) type Alternatives = SmallVec<[Alternative; 8]>;

/// What is said of a value without narrowing it.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Label<'s> {
    pub description: &'s str,
    pub annotations: Annotations,
}

pub(super) type Path<'s> = SmallVec<[Via<'s>; 8]>;

#[derive(Clone, Copy)]
pub(super) enum Via<'s> {
    Field(&'s Field),
    Element,
    Entry,
}

pub(super) struct Normal<'s> {
    shape: &'s Shape,
    /// By node.
    pub(super) entries: Vec<NodeState>,
    /// A note that only adds a label shares the set of the node inside it.
    sets: Vec<Set>,
    pool: Vec<Alternative>,
    pub(super) bounds: Vec<Bounds>,
    pub(super) labels: Vec<Label<'s>>,
    /// The sets that have several alternatives, children first.
    unions: Vec<u32>,
    /// To the node that is being read.
    pub(super) path: Path<'s>,
    /// What is wrong with the tags of comments.
    pub problems: Vec<Fault>,
    /// Every array, tuple and object that the root reaches.
    pub containers: Vec<ShapeId>,
    /// Equal containers have one class, and classes give their order. Only a shape that may need `$defs` is made so.
    pub is_minimal: bool,
}

#[derive(Clone, Default)]
pub(super) struct NodeState {
    /// `None` until the node is flattened.
    pub flat: Option<Flat>,
    visit: Visit,
    /// Containers of one class are equal.
    pub class: Cell<u32>,
    /// Zero until it is known.
    inline_size: Cell<u32>,
    most_containers: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flat {
    pub set: u32,
    pub label: u32,
    pub admits_undefined: bool,
}

struct Set {
    range: Range<u32>,
    visit: Visit,
    inline_size: Cell<Option<u32>>,
    most_containers: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    New,
    Open,
    Done,
}

impl Alternative {
    pub fn plain(node: ShapeId) -> Self {
        Alternative { node, bounds: 0, label: 0, is_listed: false, rank: 0 }
    }

    /// Literals without a rank come last.
    pub fn place(self) -> u32 {
        self.rank.wrapping_sub(1)
    }

    pub fn has_label(self) -> bool {
        self.label != 0
    }
}

impl<'s> Label<'s> {
    pub fn is_empty(&self) -> bool {
        self.description.is_empty() && self.annotations.is_empty()
    }

    /// `inner` fills in what this label leaves open.
    pub fn over(&self, inner: &Label<'s>) -> Label<'s> {
        let mut annotations = inner.annotations.clone();
        self.annotations.iter().for_each(|(keyword, value)| annotations.set(keyword, value.clone()));
        Label {
            description: if self.description.is_empty() { inner.description } else { self.description },
            annotations,
        }
    }
}

impl<'s> Normal<'s> {
    pub fn new(shape: &'s Shape) -> Self {
        let count = shape.nodes.len();
        let mut normal = Normal {
            shape,
            entries: (0..count as u32)
                .map(|class| NodeState { class: Cell::new(class), ..NodeState::default() })
                .collect(),
            sets: Vec::with_capacity(count),
            pool: Vec::with_capacity(count * 2),
            bounds: vec![Bounds::default()],
            labels: Vec::with_capacity(count / 2 + 1),
            unions: Vec::new(),
            path: Path::new(),
            problems: Vec::new(),
            containers: Vec::with_capacity(count / 2),
            is_minimal: false,
        };
        normal.labels.push(Label::default());
        let most_containers = normal.visit(shape.root);
        if !normal.is_minimal {
            normal.sort_unions(true);
            normal.is_minimal = most_containers > MAX_INLINE_TYPES && normal.inline_size(shape.root) > MAX_INLINE_TYPES;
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

    /// For a node that may not be flattened yet.
    pub fn leaves(&self, id: ShapeId) -> Vec<ShapeId> {
        self.shape.leaves(id)
    }

    pub fn flat(&self, id: ShapeId) -> Flat {
        self.entries[id.0 as usize].flat.unwrap_or_default()
    }

    pub fn set(&self, set: u32) -> &[Alternative] {
        let Range { start, end } = self.sets[set as usize].range;
        &self.pool[start as usize..end as usize]
    }

    pub fn add_set(&mut self, alternatives: &[Alternative]) -> u32 {
        let start = self.pool.len() as u32;
        self.pool.extend_from_slice(alternatives);
        self.sets.push(Set {
            range: start..self.pool.len() as u32,
            visit: Visit::New,
            inline_size: Cell::new(None),
            most_containers: 0,
        });
        self.sets.len() as u32 - 1
    }

    pub fn alternatives(&self, id: ShapeId) -> &[Alternative] {
        self.set(self.flat(id).set)
    }

    pub fn label(&self, id: ShapeId) -> &Label<'s> {
        &self.labels[self.flat(id).label as usize]
    }

    pub fn label_of(&self, alternative: Alternative) -> &Label<'s> {
        &self.labels[alternative.label as usize]
    }

    pub fn bounds_of(&self, alternative: Alternative) -> &Bounds {
        &self.bounds[alternative.bounds as usize]
    }

    pub fn admits_undefined(&self, id: ShapeId) -> bool {
        self.flat(id).admits_undefined
    }

    pub fn is_optional(&self, field: &Field) -> bool {
        field.optional || self.admits_undefined(field.shape)
    }

    pub fn is_container(&self, id: ShapeId) -> bool {
        matches!(self.node(id), Node::Array(_) | Node::Tuple { .. } | Node::Object { .. })
    }

    pub fn class(&self, container: ShapeId) -> u32 {
        self.entries[container.0 as usize].class.get()
    }

    /// The alternatives of the union of `ids`.
    pub fn merge(&self, ids: impl IntoIterator<Item = ShapeId>) -> Cow<'_, [Alternative]> {
        let mut seen = FxHashSet::default();
        let sets: Vec<u32> = ids.into_iter().map(|id| self.flat(id).set).filter(|&set| seen.insert(set)).collect();
        if let [only] = sets[..] {
            return self.set(only).into();
        }
        let mut merged: Alternatives = sets.into_iter().flat_map(|set| self.set(set)).copied().collect();
        self.drop_covered(&mut merged);
        self.sort(&mut merged, true);
        merged.into_vec().into()
    }

    /// How many containers are written for `id`, in a shape without cycles.
    fn inline_size(&self, id: ShapeId) -> u32 {
        let known = &self.sets[self.flat(id).set as usize].inline_size;
        let size = known.get().unwrap_or_else(|| {
            let containers = self.alternatives(id).iter().filter(|it| self.is_container(it.node));
            containers.fold(0u32, |sum, container| sum.saturating_add(self.container_size(container.node)))
        });
        known.set(Some(size));
        size
    }

    fn container_size(&self, container: ShapeId) -> u32 {
        let known = &self.entries[container.0 as usize].inline_size;
        if known.get() == 0 {
            let mut size = 1u32;
            for_each_child(self.node(container), |_, child| size = size.saturating_add(self.inline_size(child)));
            known.set(size);
        }
        known.get()
    }

    /// Returns a bound on [`Self::inline_size`], which counts the alternatives that turn out to be repeats too.
    fn visit(&mut self, id: ShapeId) -> u32 {
        let set = self.flatten(id).set;
        if !self.enter(|normal| &mut normal.sets[set as usize].visit) {
            return self.sets[set as usize].most_containers;
        }
        let (range, mut total) = (self.sets[set as usize].range.clone(), 0u32);
        for position in range.clone() {
            let node = self.pool[position as usize].node;
            if self.is_container(node) && self.enter(|normal| &mut normal.entries[node.0 as usize].visit) {
                self.containers.push(node);
                let mut own = 1u32;
                for_each_child(self.node(node), |via, child| {
                    self.path.push(via);
                    own = own.saturating_add(self.visit(child));
                    self.path.pop();
                });
                let entry = &mut self.entries[node.0 as usize];
                (entry.visit, entry.most_containers) = (Visit::Done, own);
            }
            total = total.saturating_add(self.entries.get(node.0 as usize).map_or(0, |it| it.most_containers));
        }
        if range.len() > 1 {
            self.unions.push(set);
        }
        let set = &mut self.sets[set as usize];
        (set.visit, set.most_containers) = (Visit::Done, total);
        total
    }

    /// Returns whether this is the first visit. Meeting an open one again shows a cycle.
    fn enter(&mut self, visit: impl Fn(&mut Self) -> &mut Visit) -> bool {
        let before = *visit(self);
        match before {
            Visit::New => *visit(self) = Visit::Open,
            Visit::Open => self.is_minimal = true,
            Visit::Done => {}
        }
        before == Visit::New
    }

    fn sort(&self, alternatives: &mut Alternatives, drops_repeats: bool) {
        alternatives.sort_by(|&left, &right| self.compare(left, right));
        if drops_repeats {
            alternatives.dedup_by(|left, right| self.compare(*left, *right).is_eq());
        }
    }

    /// Duplicates are dropped only once the classes are final, since alternatives that look equal before that may
    /// differ.
    fn sort_unions(&mut self, drops_repeats: bool) {
        for position in 0..self.unions.len() {
            let union = self.unions[position];
            let mut alternatives = Alternatives::from_slice(self.set(union));
            self.sort(&mut alternatives, drops_repeats);
            let range = &mut self.sets[union as usize].range;
            range.end = range.start + alternatives.len() as u32;
            self.pool[range.start as usize..range.end as usize].copy_from_slice(&alternatives);
        }
    }

    /// Starts with all containers in one class, and splits classes until their members have equal children.
    fn minimize(&mut self) {
        let mut containers = self.containers.clone();
        containers.iter().for_each(|&id| self.entries[id.0 as usize].class.set(0));
        let mut count = 1;
        loop {
            self.sort_unions(false);
            let order = |&left: &ShapeId, &right: &ShapeId| {
                self.class(left).cmp(&self.class(right)).then_with(|| self.compare_children(left, right))
            };
            containers.sort_by(order);
            let classes: Vec<&[ShapeId]> = containers.chunk_by(|left, right| order(left, right).is_eq()).collect();
            for (class, members) in classes.iter().enumerate() {
                members.iter().for_each(|&id| self.entries[id.0 as usize].class.set(class as u32));
            }
            if std::mem::replace(&mut count, classes.len()) == count {
                return;
            }
        }
    }
}

pub(super) fn for_each_child<'s>(node: &'s Node, mut visit: impl FnMut(Via<'s>, ShapeId)) {
    match node {
        Node::Array(element) => visit(Via::Element, *element),
        Node::Tuple { elements, rest, .. } => elements.iter().chain(rest).for_each(|&it| visit(Via::Element, it)),
        Node::Object { fields, indexes } => {
            fields.iter().for_each(|field| visit(Via::Field(field), field.shape));
            indexes.iter().for_each(|index| visit(Via::Entry, index.value));
        }
        _ => {}
    }
}

/// `fault` at the end of `path`. Without an origin of its own, it takes that of the nearest field.
pub(super) fn located(fault: Fault, path: &[Via]) -> Fault {
    let nearest = || path.iter().rev().find_map(|via| if let Via::Field(field) = via { field.origin } else { None });
    let steps = path.iter().map(|via| match via {
        Via::Field(field) => Step::Field(field.name.clone()),
        Via::Element => Step::Element,
        Via::Entry => Step::Entry,
    });
    Fault { origin: fault.origin.or_else(nearest), path: steps.collect(), ..fault }
}
