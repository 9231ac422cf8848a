//! A one-shot run starts with an empty database. One import through a barrel then has all of the barrel's files parsed,
//! inside a query, and so on one thread. The stored record says which files those are, so all threads can parse them.

use rustc_hash::FxHashSet;

use super::facts::digest_of;
use super::units::Context;
use crate::disk::db::Db;
use crate::record::{Dirty, Fact, Id, Key};

#[derive(Default)]
pub(super) struct WarmUp {
    visited: FxHashSet<Id>,
}

impl WarmUp {
    /// Finds and parses the files whose exports `wave` listed, directly or not, when it last ran.
    pub(super) fn before(&mut self, Context { db, session }: Context, wave: &[Dirty]) {
        let graph = &session.graph;
        let mut pending: Vec<Id> = wave.iter().flat_map(|dirty| graph.reads(dirty.id)).copied().collect();
        let mut facts = Vec::new();
        while let Some(id) = pending.pop() {
            if !self.visited.insert(id) {
                continue;
            }
            match db.keys().get(id) {
                Key::Fact(fact @ (Fact::Surface(_) | Fact::Resolved(..))) => facts.push(fact),
                _ => pending.extend(graph.reads(id)),
            }
        }
        db.map_short(&facts, |db, fact| digest_of(Context { db, session }, fact));
    }
}
