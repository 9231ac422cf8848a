//! The record of what read what. It alone decides what a build runs.
//!
//! salsa can say whether a result still holds, but only by checking all that lies below it, and only in the process
//! that computed it. The record has the reverse edges, and can be stored.
//!
//! - An *input* is one look at one path, found or not. A *list* is what units have given, and a *signal* stands for
//!   anything else from outside, such as the goal. These three have no edges of their own.
//! - A *fact* is a query whose result is kept as a digest.
//! - A *unit* is a piece of a build's work. It runs while another unit needs it.
//!
//! A change makes its readers dirty. They run again, and an equal digest stops there. Values are not recorded: whoever
//! needs one asks salsa, which always has the current one.

mod call;
mod columns;
mod graph;
mod inventory;
mod key;
mod packed;
mod reads;
mod table;

use std::hash::{BuildHasher, Hash};

pub(crate) use self::call::{Argument, Call, Calls, Shown};
pub(crate) use self::columns::{Column, PerThread, lock};
pub(crate) use self::graph::{Dirty, Graph};
pub(crate) use self::inventory::{Gift, Inventory, List, Subject};
pub use self::key::Stage;
pub(crate) use self::key::{Dir, File, Id, Input, Job, Key, Keys, Look, PathId, Project, Signal, Unit};
pub(crate) use self::packed::Pieces;
pub(crate) use self::reads::{Digested, Traced, is_in_query, is_recording, note};
pub(crate) use self::table::{Cursor, Table};

/// The same in every run of one executable that shares a record.
pub(crate) fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
