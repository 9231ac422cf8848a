//! The record of what read what. It alone decides what a build runs.
//!
//! salsa can say whether a result still holds, but only by checking all that lies below it, and only in the process
//! that computed it. The record has the reverse edges, and can be stored. It has three kinds of node:
//!
//! - An *input* is one look at one path, found or not.
//! - A *fact* is a query's result that many depend on, such as one declaration. It is kept as a digest.
//! - A *unit* is a piece of a build's work. It runs while another unit needs it.
//!
//! A changed input makes its readers dirty. They run again, and an equal digest stops there. Values are not recorded:
//! whoever needs one asks salsa, which always has the current one.

mod graph;
mod key;
mod reads;
mod table;

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

pub(crate) use self::graph::{Dirty, Edges, Graph};
pub(crate) use self::key::{Fact, Format, Id, Input, Job, Key, Keys, Look, PathId, Stage, Unit};
pub(crate) use self::reads::{Traced, is_recording, note, through, trace};
pub(crate) use self::table::Table;

/// The same in every run of one executable, as long as `value` holds no `File` or `Dir`, which salsa numbers.
pub(crate) fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}
