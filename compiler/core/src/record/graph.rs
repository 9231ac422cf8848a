//! The nodes with their edges, both ways, and which of them are dirty. Every step costs only the edges that it touches.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Id, Job, Key, Keys, Stage};

pub(crate) struct Graph {
    keys: Arc<Keys>,
    nodes: Nodes,
    dirty: BTreeMap<Stage, Vec<Dirty>>,
    /// They have lost a reader or an owner.
    suspects: Vec<Id>,
}

pub(crate) struct Dirty {
    pub(crate) id: Id,
    /// The node that made it so, for the log.
    pub(crate) cause: Option<Id>,
}

/// What a fact or a unit left when it last ran.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Edges {
    /// `None` never counts as equal.
    pub(crate) digest: Option<u64>,
    /// These two are sorted.
    pub(crate) reads: Box<[Id]>,
    pub(crate) needs: Box<[Id]>,
}

#[derive(Default)]
struct Node {
    edges: Edges,
    readers: Backward,
    /// The units that need it.
    owners: Backward,
    /// A fact is live while it has a reader, and a unit while the workspace needs it, directly or not.
    is_live: bool,
    is_dirty: bool,
}

/// By id. They lie in blocks, since one list that grows would be copied again and again.
#[derive(Default)]
struct Nodes(Vec<Box<[Node]>>);

const BLOCK: usize = 512;

impl Nodes {
    fn get(&self, Id(id): Id) -> Option<&Node> {
        Some(&self.0.get(id as usize / BLOCK)?[id as usize % BLOCK])
    }

    fn get_mut(&mut self, Id(id): Id) -> &mut Node {
        while self.0.len() <= id as usize / BLOCK {
            self.0.push((0..BLOCK).map(|_| Node::default()).collect());
        }
        &mut self.0[id as usize / BLOCK][id as usize % BLOCK]
    }
}

/// A list from which nothing is removed at once, since a node can have a reader for every file of the app.
#[derive(Default)]
struct Backward {
    /// May hold a node twice, or one whose edge is gone.
    ids: SmallVec<[Id; 4]>,
    count: usize,
}

#[derive(Clone, Copy)]
enum Edge {
    Read,
    Need,
}

impl Node {
    fn forward(&self, edge: Edge) -> &[Id] {
        match edge {
            Edge::Read => &self.edges.reads,
            Edge::Need => &self.edges.needs,
        }
    }

    fn backward(&mut self, edge: Edge) -> &mut Backward {
        match edge {
            Edge::Read => &mut self.readers,
            Edge::Need => &mut self.owners,
        }
    }
}

impl Graph {
    pub(crate) fn new(keys: Arc<Keys>) -> Graph {
        Graph { keys, nodes: Nodes::default(), dirty: BTreeMap::new(), suspects: Vec::new() }
    }

    fn node(&mut self, id: Id) -> &mut Node {
        self.nodes.get_mut(id)
    }

    /// Makes `id` run in the next build that reaches its stage, unless it is no longer live by then.
    pub(crate) fn mark(&mut self, id: Id, cause: Option<Id>) {
        if !mem::replace(&mut self.node(id).is_dirty, true) {
            let stage = self.keys.unit(id).map_or(Stage::Facts, |unit| unit.job.stage());
            self.dirty.entry(stage).or_default().push(Dirty { id, cause });
        }
    }

    /// Marks the readers of `id`, which has changed. Returns whether it has any.
    pub(crate) fn mark_readers(&mut self, id: Id) -> bool {
        self.tidy(id, Edge::Read);
        let readers = SmallVec::<[Id; 4]>::from_slice(&self.node(id).readers.ids);
        readers.iter().for_each(|&reader| self.mark(reader, Some(id)));
        !readers.is_empty()
    }

    pub(crate) fn bring_to_life(&mut self, id: Id, cause: Option<Id>) {
        if !mem::replace(&mut self.node(id).is_live, true) && matches!(self.keys.get(id), Key::Fact(_) | Key::Unit(_)) {
            self.mark(id, cause);
        }
    }

    /// Takes the dirty nodes of the earliest stage that `is_wanted` admits.
    pub(crate) fn next_wave(&mut self, is_wanted: impl Fn(Stage) -> bool) -> Option<(Stage, Vec<Dirty>)> {
        let stage = self.dirty.keys().copied().find(|&stage| is_wanted(stage))?;
        let mut wave = self.dirty.remove(&stage)?;
        wave.retain(|&Dirty { id, .. }| {
            let node = self.node(id);
            node.is_dirty = false;
            node.is_live
        });
        Some((stage, wave))
    }

    /// Takes in a run of `id`. Returns whether its result has changed.
    pub(crate) fn commit(&mut self, id: Id, edges: Edges) -> bool {
        let digest = edges.digest;
        let old = self.replace_edges(id, edges);
        // Whoever brought a fact to life has read the very value that it now has.
        let is_new_fact = old.is_none() && self.keys.unit(id).is_none();
        let has_changed = !is_new_fact && (digest.is_none() || digest != old);
        if has_changed {
            self.mark_readers(id);
            let needs = mem::take(&mut self.node(id).edges.needs);
            needs.iter().for_each(|&needed| self.mark_if_gathering(needed, id));
            self.node(id).edges.needs = needs;
        }
        has_changed
    }

    /// Returns the old digest.
    fn replace_edges(&mut self, id: Id, edges: Edges) -> Option<u64> {
        let old = mem::take(&mut self.node(id).edges);
        for (edge, old, new) in [(Edge::Read, &old.reads, &edges.reads), (Edge::Need, &old.needs, &edges.needs)] {
            if old == new {
                continue;
            }
            for &added in new.iter().filter(|it| old.binary_search(it).is_err()) {
                self.link(id, edge, added);
                if !self.is_live(added) && (matches!(edge, Edge::Need) || self.keys.unit(added).is_none()) {
                    self.bring_to_life(added, Some(id));
                }
                if matches!(edge, Edge::Need) {
                    self.mark_if_gathering(added, id);
                }
            }
            for &removed in old.iter().filter(|it| new.binary_search(it).is_err()) {
                self.node(removed).backward(edge).count -= 1;
                self.suspects.push(removed);
                if matches!(edge, Edge::Need) {
                    self.mark_if_gathering(removed, id);
                }
            }
        }
        self.node(id).edges = edges;
        old.digest
    }

    fn link(&mut self, from: Id, edge: Edge, to: Id) {
        let backward = self.node(to).backward(edge);
        backward.ids.push(from);
        backward.count += 1;
    }

    fn mark_if_gathering(&mut self, id: Id, owner: Id) {
        if self.keys.unit(id).is_some_and(|unit| unit.job.gathers()) {
            self.mark(id, Some(owner));
        }
    }

    fn has_edge(&self, from: Id, edge: Edge, to: Id) -> bool {
        self.nodes.get(from).is_some_and(|node| node.forward(edge).binary_search(&to).is_ok())
    }

    /// Drops the stale entries of a backward list.
    fn tidy(&mut self, id: Id, edge: Edge) {
        let Backward { mut ids, count } = mem::take(self.node(id).backward(edge));
        if ids.len() != count {
            ids.sort_unstable();
            ids.dedup();
            ids.retain(|&mut from| self.has_edge(from, edge, id));
        }
        *self.node(id).backward(edge) = Backward { ids, count };
    }

    pub(crate) fn is_live(&self, id: Id) -> bool {
        self.nodes.get(id).is_some_and(|node| node.is_live)
    }

    pub(crate) fn reads(&self, id: Id) -> &[Id] {
        self.nodes.get(id).map_or(&[], |node| &node.edges.reads)
    }

    /// The units that need `id`. Some may come twice.
    pub(crate) fn owners(&self, id: Id) -> impl Iterator<Item = Id> {
        let owners = self.nodes.get(id).into_iter().flat_map(|node| &node.owners.ids);
        owners.copied().filter(move |&owner| self.has_edge(owner, Edge::Need, id))
    }

    /// Ends the nodes that nothing reads or needs any more, and returns them.
    pub(crate) fn retire_unused(&mut self) -> Vec<Id> {
        let mut retired = Vec::new();
        while let Some(id) = self.suspects.pop() {
            for edge in [Edge::Read, Edge::Need] {
                let backward = self.node(id).backward(edge);
                if backward.ids.len() > backward.count * 2 {
                    self.tidy(id, edge);
                }
            }
            for id in self.unused_with(id) {
                if mem::take(&mut self.node(id).is_live) {
                    self.replace_edges(id, Edges::default());
                    retired.push(id);
                }
            }
        }
        retired
    }

    /// Nothing if `id` is in use. Otherwise `id`, and for a unit those that need it but are not needed themselves.
    fn unused_with(&self, id: Id) -> FxHashSet<Id> {
        let mut unused = FxHashSet::default();
        if self.keys.unit(id).is_some() {
            if self.is_needed(id, &mut unused) {
                unused.clear();
            }
        } else if self.nodes.get(id).is_none_or(|node| node.readers.count == 0) {
            unused.insert(id);
        }
        unused
    }

    /// Imports can form circles, so having an owner is not enough. If this fails, none of `visited` is needed.
    fn is_needed(&self, id: Id, visited: &mut FxHashSet<Id>) -> bool {
        self.keys.unit(id).is_some_and(|unit| unit.job == Job::Workspace)
            || (visited.insert(id) && self.owners(id).any(|owner| self.is_needed(owner, visited)))
    }

    /// Every node that is live or read, with its edges, and whether it is live and whether dirty.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (Id, &Edges, bool, bool)> {
        let nodes = self
            .nodes
            .0
            .iter()
            .flat_map(|block| &**block)
            .zip(0..)
            .filter(|(node, _)| node.is_live || node.readers.count > 0);
        nodes.map(|(node, id)| (Id(id), &node.edges, node.is_live, node.is_dirty))
    }

    /// The reverse of [`Self::nodes`], but for the marks. It needs no keys, so those can be restored beside it.
    pub(crate) fn restore(&mut self, id: Id, edges: Edges, is_live: bool) {
        edges.reads.iter().for_each(|&read| self.link(id, Edge::Read, read));
        edges.needs.iter().for_each(|&needed| self.link(id, Edge::Need, needed));
        let node = self.node(id);
        (node.edges, node.is_live) = (edges, is_live);
    }
}
