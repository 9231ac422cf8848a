//! A one-shot run starts with an empty database. One import through a barrel then has all of the barrel's files parsed,
//! inside a query, and so on one thread. The stored record says which files those are, so all threads can parse them.

use rustc_hash::FxHashSet;

use crate::disk::File;
use crate::disk::db::{Database, Db};
use crate::program::modules::surface;
use crate::record::{Dirty, Fact, Graph, Id, Key};

#[derive(Default)]
pub(super) struct WarmUp {
    visited: FxHashSet<Id>,
}

impl WarmUp {
    /// Parses the files whose exports `wave` listed, directly or not, when it last ran.
    pub(super) fn before(&mut self, db: &Database, graph: &Graph, wave: &[Dirty]) {
        let mut pending: Vec<Id> = wave.iter().flat_map(|dirty| graph.reads(dirty.id)).copied().collect();
        let mut files = Vec::new();
        while let Some(id) = pending.pop() {
            if !self.visited.insert(id) {
                continue;
            }
            match db.keys().get(id) {
                Key::Fact(Fact::Surface(file)) => files.push(*file),
                _ => pending.extend(graph.reads(id)),
            }
        }
        db.map_short(&files, |db, &file| _ = surface(db, File::with_id(db, file)));
    }
}
