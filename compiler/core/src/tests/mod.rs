//! Tests of the whole compiler, through a driver on a real temp folder.

mod ambient;
mod artifacts;
mod checker;
mod checks;
mod descriptors;
mod diagnostics;
mod discovery;
mod entries;
mod fixture;
mod guards;
mod ignores;
mod incremental;
mod layers;
mod left_out;
mod next;
mod other_disks;
#[cfg(unix)]
mod random_edits;
mod reference;
mod resolution;
mod scope;
mod scope_model;
mod several;
mod store;
mod table;
mod test_disk;
mod text;
mod tools;
mod type_cases;
mod verify;
mod work;

pub(crate) use self::fixture::{Fixture, agent_route, tool_files};
