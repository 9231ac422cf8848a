//! From a type to its [`Shape`]. The walk is breadth first, so a fault is reported with the shortest path to it.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::faults::{ArenaFault, EvalResult, TypeLimit};
use super::model::Ty;
use super::names::Entity;
use super::notes::{Noted, Remark, Said, Trail};
use super::{Evaluator, Map, Sequence, map};
use crate::refine::{Overlay, settle_named_brands};
use crate::{Comment, Fault, FaultKind, Node, Note, Origin, Shape, ShapeId, Site, Step};

/// How the walk first reached a type.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'e> {
    /// A position in the queue.
    parent: Option<usize>,
    via: Via<'e>,
    depth: usize,
    /// The nearest field on the way that is written somewhere.
    field: Option<Site>,
    purpose: Purpose,
}

#[derive(Clone, Copy)]
pub(super) enum Via<'e> {
    Member,
    Field(&'e str),
    Element,
    Entry,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Exact,
    /// Only its notes are wanted, to be laid over another shape. What can't be evaluated is any value, and no fault.
    Guide,
}

pub(super) struct Walk<'e> {
    pub shape: Shape,
    queue: Sequence<'e, (ShapeId, Noted, Arrival<'e>)>,
    ids: Map<'e, (Noted, Purpose), ShapeId>,
    current: usize,
    composites: usize,
    /// Nodes that wait for the notes of a guide, each with its shape and that guide.
    guided: Vec<[ShapeId; 3]>,
    /// Some were added since brands were last settled.
    pub has_decorations: bool,
    /// The shared types that it has copied.
    pub copies: Vec<(Entity<'e>, ShapeId)>,
    /// With more nodes than this, the walk stops and leaves the shape unfinished.
    pub most_nodes: usize,
    pub faults: Vec<Fault>,
    reported: FxHashSet<ArenaFault<'e>>,
}

impl<'e> Walk<'e> {
    /// Adds to the nodes of `shape`.
    pub fn new(arena: &'e Bump, mut shape: Shape) -> Self {
        shape.nodes.reserve_exact(32);
        Walk {
            shape,
            queue: Sequence::with_capacity_in(28, arena),
            ids: map(arena, 28),
            current: 0,
            composites: 0,
            guided: Vec::new(),
            has_decorations: false,
            copies: Vec::new(),
            most_nodes: usize::MAX,
            faults: Vec::new(),
            reported: FxHashSet::default(),
        }
    }

    pub fn arrival(&self, via: Via<'e>, site: Option<Site>) -> Arrival<'e> {
        let from = self.queue[self.current].2;
        let depth = from.depth + usize::from(!matches!(via, Via::Member));
        Arrival { parent: Some(self.current), via, depth, field: site.or(from.field), ..from }
    }

    /// A type that is at fault is noted, and the walk goes on to find the other faults.
    pub fn reach(&mut self, result: EvalResult<'e, Noted>, arrival: Arrival<'e>) -> ShapeId {
        let noted = match result {
            Ok(noted) => noted,
            Err(fault) => {
                self.report(fault, arrival);
                return self.shape.add(Node::Any);
            }
        };
        *self.ids.entry((noted, arrival.purpose)).or_insert_with(|| {
            let id = self.shape.add(Node::Any);
            self.queue.push((id, noted, arrival));
            id
        })
    }

    pub fn member(&mut self, member: impl Into<Noted>) -> ShapeId {
        self.reach(Ok(member.into()), self.arrival(Via::Member, None))
    }

    pub fn is_exact(&self) -> bool {
        self.queue[self.current].2.purpose == Purpose::Exact
    }

    fn is_over(&self) -> bool {
        self.shape.nodes.len() > self.most_nodes
            || self.faults.last().is_some_and(|fault| fault.kind == FaultKind::TooLarge)
    }

    fn report(&mut self, fault: &ArenaFault<'e>, arrival: Arrival<'e>) {
        if arrival.purpose == Purpose::Guide || self.is_over() || !self.reported.insert(*fault) {
            return;
        }
        let way = std::iter::successors(Some(arrival), |arrival| Some(self.queue[arrival.parent?].2));
        let steps = way.filter_map(|arrival| match arrival.via {
            Via::Member => None,
            Via::Field(name) => Some(Step::Field(name.into())),
            Via::Element => Some(Step::Element),
            Via::Entry => Some(Step::Entry),
        });
        let mut path: Vec<Step> = steps.collect();
        path.reverse();
        if fault.kind == FaultKind::TooLarge {
            path.truncate(3);
        }
        self.faults.push(fault.to_fault(arrival.field.map(Origin::Node), path));
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn shape(&mut self, root: EvalResult<'e, Noted>) -> Result<Shape, Vec<Fault>> {
        let mut walk = Walk::new(self.arena, Shape { nodes: Vec::new(), root: ShapeId(0) });
        walk.shape.root = self.walk_from(&mut walk, root, Purpose::Exact);
        if walk.faults.is_empty() { Ok(walk.shape) } else { Err(walk.faults) }
    }

    /// Adds all that `root` reaches.
    pub(super) fn walk_from(&mut self, walk: &mut Walk<'e>, root: EvalResult<'e, Noted>, purpose: Purpose) -> ShapeId {
        let root = walk.reach(root, Arrival { parent: None, via: Via::Member, depth: 0, field: None, purpose });
        while let Some(&(id, noted, arrival)) = walk.queue.get(walk.current).filter(|_| !walk.is_over()) {
            walk.composites += usize::from(noted.is_plain() && self.primitive(noted.ty).is_none());
            let node = (self.within_depth(noted.ty, arrival.depth))
                .and_then(|()| self.within(TypeLimit::ShapeTypes, walk.composites))
                .and_then(|()| self.noted_node(walk, noted));
            match node {
                Ok(node) => walk.shape.set(id, node),
                Err(fault) => walk.report(fault, arrival),
            }
            walk.current += 1;
        }
        if std::mem::take(&mut walk.has_decorations) {
            settle_named_brands(&mut walk.shape);
        }
        let mut overlay = Overlay::default();
        while let Some([slot, shape, guide]) = walk.guided.pop() {
            let guided = overlay.lay(&mut walk.shape, shape, guide);
            walk.shape.set(slot, Node::Union(vec![guided]));
        }
        root
    }

    /// Where a mapped type is applied to its own result, TypeScript may find an end that the evaluator does not.
    fn within_depth(&self, ty: Ty, depth: usize) -> EvalResult<'e, ()> {
        self.within(TypeLimit::ShapeDepth, depth).or_else(|too_deep| {
            if self.alternatives(ty).iter().any(|&member| self.is_mapped_over_mapped(member)) {
                self.decline("a mapped type that is applied to itself")
            } else {
                Err(too_deep)
            }
        })
    }

    fn noted_node(&mut self, walk: &mut Walk<'e>, noted: Noted) -> EvalResult<'e, Node> {
        match self.trail(noted.notes) {
            // The root is not shared, since tools seldom have the same whole input.
            None if walk.queue[walk.current].2.depth > 0
                && let Some(copy) = self.shared_instance(walk, noted.ty) =>
            {
                Ok(Node::Union(vec![copy]))
            }
            None => self.node(walk, noted.ty),
            Some(Trail::Remarked(remark, notes)) => {
                let inner = walk.member(Noted { notes, ..noted });
                Ok(self.remark_node(walk, remark, inner))
            }
            Some(Trail::Members(_)) => {
                let variants = self.variants(noted)?;
                Ok(self.grouped(walk, &variants))
            }
        }
    }

    /// Members that came through one alias stand under one note, as they were written.
    fn grouped(&mut self, walk: &mut Walk<'e>, variants: &[Noted]) -> Node {
        let (mut members, mut groups) = (Vec::new(), Vec::<(Remark<'e>, Vec<Noted>)>::new());
        let mut positions = FxHashMap::default();
        for &variant in variants {
            let Some(Trail::Remarked(remark, notes)) = self.trail(variant.notes) else {
                members.push(walk.member(variant));
                continue;
            };
            let position = *positions.entry(remark).or_insert(groups.len());
            if position == groups.len() {
                groups.push((remark, Vec::new()));
            }
            groups[position].1.push(Noted { notes, ..variant });
        }
        for (remark, group) in groups {
            let inner = self.grouped(walk, &group);
            let inner = walk.shape.add(inner);
            let node = self.remark_node(walk, remark, inner);
            members.push(walk.shape.add(node));
        }
        Node::Union(members)
    }

    fn remark_node(&mut self, walk: &mut Walk<'e>, remark: Remark<'e>, shape: ShapeId) -> Node {
        let note = match remark {
            Remark::Comment(said) => self.comment(said),
            Remark::Facets(position) => Note::Facets(self.trails.facets[position as usize].clone()),
            Remark::FromPackage => Note::FromPackage,
            Remark::Guide(schema, side) => {
                let arrival = Arrival { purpose: Purpose::Guide, ..walk.arrival(Via::Member, None) };
                let guide = walk.reach(self.schema_type(schema, side), arrival);
                let slot = walk.shape.add(Node::Union(vec![shape]));
                walk.guided.push([slot, shape, guide]);
                return Node::Union(vec![slot]);
            }
        };
        Node::Noted { shape, note }
    }

    pub(super) fn comment(&self, Said { doc, site, subject, is_moved }: Said<'e>) -> Note {
        let is_checked = !is_moved && !doc.tags.is_empty() && self.host.package(site.file).is_none();
        Note::Comment(Comment { doc: doc.0.clone(), origin: Some(Origin::Node(site)), subject, is_checked })
    }
}
