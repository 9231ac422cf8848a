//! The nodes with their edges, both ways, and which of them are dirty. Every step costs only the edges that it touches.
//!
//! An edge to a unit says that the unit is needed. An edge to any other node says that it was read.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::packed::{Packed, Pieces};
use super::{Id, Job, Key, Keys, Stage};

pub(crate) struct Graph {
    keys: Arc<Keys>,
    /// By id.
    blocks: Vec<Packed<Block>>,
    dirty: BTreeMap<Stage, Vec<Dirty>>,
    /// Facts that have just got their first reader, and have no edges yet.
    newborn: Vec<Id>,
    /// The nodes that have lost an incoming edge, and so may now be unused.
    suspects: Vec<Id>,
    live: usize,
}

const BLOCK: usize = 256;

type Block = Box<[Node; BLOCK]>;

/// Nodes are stored as plain words, which are several times quicker to write and read than any encoding of them.
fn pack(block: &Block) -> Bytes {
    let size = block.iter().map(|node| 6 + node.edges.len() + node.sources.len()).sum();
    let mut words = Vec::with_capacity(size);
    for Node { edges, sources, source_count, state, digest } in block.iter() {
        let state = [state.stage.map_or(0, |stage| stage as u8 + 1), state.is_live.into(), state.is_dirty.into(), 0];
        words.push(state);
        words.extend([edges.len() as u32, sources.len() as u32, *source_count].map(u32::to_le_bytes));
        words.extend([*digest as u32, (digest >> 32) as u32].map(u32::to_le_bytes));
        [&edges[..], sources].into_iter().for_each(|ids| words.extend(ids.iter().map(|id| id.0.to_le_bytes())));
    }
    words.into_flattened().into()
}

fn unpack(bytes: &[u8]) -> Block {
    let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let nodes = (0..BLOCK).map(|_| {
        let Some(state) = words.next() else { return Node::default() };
        let [edges, sources, source_count, low, high] = [(); 5].map(|()| words.next().unwrap_or_default());
        let [stage, is_live, is_dirty, _] = state.to_le_bytes();
        let stage = stage.checked_sub(1).and_then(|stage| postcard::from_bytes(&[stage]).ok());
        Node {
            edges: words.by_ref().take(edges as usize).map(Id).collect(),
            sources: words.by_ref().take(sources as usize).map(Id).collect(),
            source_count,
            state: State { stage, is_live: is_live == 1, is_dirty: is_dirty == 1 },
            digest: u64::from(low) | u64::from(high) << 32,
        }
    });
    Box::<[_]>::from_iter(nodes).try_into().ok().expect("it has as many")
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Dirty {
    pub(crate) id: Id,
    /// The node that made it so, for the log.
    pub(crate) cause: Option<Id>,
}

#[derive(Default)]
struct Node {
    /// Sorted.
    edges: Box<[Id]>,
    /// The nodes that have an edge to this one. There can be one for every file of the app, so removed edges are
    /// cleaned up lazily, and a node may be listed twice.
    sources: SmallVec<[Id; 4]>,
    /// How many of those still hold.
    source_count: u32,
    state: State,
    digest: u64,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// `None` for a node that never runs.
    stage: Option<Stage>,
    is_live: bool,
    is_dirty: bool,
}

impl Graph {
    pub(crate) fn new(keys: Arc<Keys>) -> Graph {
        Graph { keys, blocks: Vec::new(), dirty: BTreeMap::new(), newborn: Vec::new(), suspects: Vec::new(), live: 0 }
    }

    fn get(&self, Id(id): Id) -> Option<&Node> {
        Some(&self.blocks.get(id as usize / BLOCK)?.get(unpack)[id as usize % BLOCK])
    }

    #[inline(always)]
    fn node(&mut self, Id(id): Id) -> &mut Node {
        let block = id as usize / BLOCK;
        if block >= self.blocks.len() {
            self.blocks.resize_with(block + 1, Packed::default);
        }
        &mut self.blocks[block].get_mut(unpack)[id as usize % BLOCK]
    }

    /// Makes `id` run in the next build that reaches its stage, unless it is no longer live by then.
    fn mark(&mut self, id: Id, cause: Option<Id>) {
        let state = &mut self.node(id).state;
        if let Some(stage) = state.stage.filter(|_| !mem::replace(&mut state.is_dirty, true)) {
            self.dirty.entry(stage).or_default().push(Dirty { id, cause });
        }
    }

    /// Marks the readers of `id`, which has changed. Returns whether it has any.
    pub(crate) fn mark_readers(&mut self, id: Id) -> bool {
        self.tidy(id);
        let readers = self.node(id).sources.clone();
        readers.iter().for_each(|&reader| self.mark(reader, Some(id)));
        !readers.is_empty()
    }

    pub(crate) fn bring_to_life(&mut self, id: Id, cause: Option<Id>) {
        if mem::replace(&mut self.node(id).state.is_live, true) {
            return;
        }
        self.live += 1;
        match self.keys.get(id) {
            Key::Query(_) => self.newborn.push(id),
            Key::Unit(unit) => {
                self.node(id).state.stage = Some(unit.job.stage());
                self.mark(id, cause);
            }
            _ => {}
        }
    }

    pub(crate) fn take_newborn(&mut self) -> Vec<Id> {
        mem::take(&mut self.newborn)
    }

    /// Takes the dirty nodes of the earliest stage that `is_wanted` admits.
    pub(crate) fn next_wave(&mut self, is_wanted: impl Fn(Stage) -> bool) -> Option<(Stage, Vec<Dirty>)> {
        let stage = self.dirty.keys().copied().find(|&stage| is_wanted(stage))?;
        let mut wave = self.dirty.remove(&stage)?;
        wave.retain(|&Dirty { id, .. }| {
            let state = &mut self.node(id).state;
            state.is_dirty = false;
            state.is_live
        });
        Some((stage, wave))
    }

    /// Whether a change on the disk has directly made a node of `stage` dirty.
    pub(crate) fn has_changed_input(&self, stage: Stage) -> bool {
        let mut causes = self.dirty.get(&stage).into_iter().flatten().filter_map(|dirty| dirty.cause);
        causes.any(|id| matches!(self.keys.get(id), super::Key::Input(_)))
    }

    /// Sets the digest of a fact that has just got its first reader. That reader saw the current value, so it stays
    /// clean.
    pub(crate) fn introduce(&mut self, id: Id, stage: Stage, digest: u64) {
        let node = self.node(id);
        (node.state.stage, node.digest) = (Some(stage), digest);
    }

    /// Returns whether it differs from the last one.
    pub(crate) fn set_digest(&mut self, id: Id, digest: u64) -> bool {
        let has_changed = mem::replace(&mut self.node(id).digest, digest) != digest;
        if has_changed {
            self.mark_readers(id);
        }
        has_changed
    }

    pub(crate) fn set_edges(&mut self, id: Id, edges: Box<[Id]>) {
        let old = mem::take(&mut self.node(id).edges);
        if old != edges {
            for &added in edges.iter().filter(|it| old.is_empty() || old.binary_search(it).is_err()) {
                let node = self.node(added);
                node.sources.push(id);
                node.source_count += 1;
                if !node.state.is_live {
                    self.bring_to_life(added, Some(id));
                }
            }
            for &removed in old.iter().filter(|it| edges.binary_search(it).is_err()) {
                self.node(removed).source_count -= 1;
                self.suspects.push(removed);
            }
        }
        self.node(id).edges = edges;
    }

    fn has_edge(&self, from: Id, to: Id) -> bool {
        self.get(from).is_some_and(|node| node.edges.binary_search(&to).is_ok())
    }

    fn tidy(&mut self, id: Id) {
        let node = self.node(id);
        if node.sources.len() != node.source_count as usize {
            let mut sources = mem::take(&mut node.sources);
            sources.sort_unstable();
            sources.dedup();
            sources.retain(|&mut from| self.has_edge(from, id));
            self.node(id).sources = sources;
        }
    }

    pub(crate) fn is_live(&self, id: Id) -> bool {
        self.get(id).is_some_and(|node| node.state.is_live)
    }

    pub(crate) fn is_dirty(&self, id: Id) -> bool {
        self.get(id).is_some_and(|node| node.state.is_dirty)
    }

    pub(crate) fn live_count(&self) -> usize {
        self.live
    }

    #[cfg(test)]
    pub(crate) fn edge_count(&self) -> usize {
        self.blocks.iter().flat_map(|block| block.get(unpack).iter()).map(|node| node.edges.len()).sum()
    }

    /// Ends the nodes that nothing reads or needs any more, and returns them.
    pub(crate) fn retire_unused(&mut self) -> Vec<Id> {
        let mut retired = Vec::new();
        while let Some(id) = self.suspects.pop() {
            let node = self.node(id);
            if node.sources.len() > node.source_count as usize * 2 {
                self.tidy(id);
            }
            let mut unused = FxHashSet::default();
            if !self.is_used(id, &mut unused) {
                retired.extend(unused.into_iter().filter(|&id| self.retire(id)));
            }
        }
        retired
    }

    fn retire(&mut self, id: Id) -> bool {
        let was_live = mem::take(&mut self.node(id).state.is_live);
        self.live -= usize::from(was_live);
        self.set_edges(id, Box::default());
        was_live
    }

    /// Units can need each other in a circle, so one is used only if the workspace leads to it. If this fails, none of
    /// `visited` is used.
    fn is_used(&self, id: Id, visited: &mut FxHashSet<Id>) -> bool {
        let Some(node) = self.get(id).filter(|_| visited.insert(id)) else { return false };
        match self.keys.unit(id) {
            None => node.source_count > 0,
            Some(unit) if unit.job == Job::Workspace => true,
            Some(_) => node.sources.iter().any(|&owner| self.has_edge(owner, id) && self.is_used(owner, visited)),
        }
    }

    /// For the end of a build, when no node is newborn or suspect.
    pub(crate) fn store(&self, pieces: &mut Pieces) {
        pieces.put(&(&self.dirty, self.live));
        pieces.put_all(self.blocks.len(), |block| self.blocks[block].pack(pack));
    }

    pub(crate) fn restore(keys: Arc<Keys>, pieces: &mut Pieces) -> Graph {
        let (dirty, live) = pieces.take();
        Graph { dirty, live, blocks: pieces.take_all().collect(), ..Graph::new(keys) }
    }
}
