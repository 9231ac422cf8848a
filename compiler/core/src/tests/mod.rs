//! Tests of the whole compiler, through a driver on a real temp folder.

mod artifacts;
mod diagnostics;
mod discovery;
mod fixture;
mod incremental;
mod random_edits;
mod resolution;
mod tools;

pub(crate) use self::fixture::Fixture;
