//! Outline in, [`Shape`] and JSON Schema out. Files are reached through [`Host`]: there is no I/O and no caching here.

mod fault;
mod host;
mod locate;
mod schema;
mod shape;

pub use fault::*;
pub use host::*;
pub use locate::locate;
pub use schema::write_schema;
pub use shape::*;

/// Evaluates the input type of the tool that `file` default-exports.
pub fn derive<'a>(_host: &dyn Host<'a>, _file: FileId) -> Derived {
    Derived { call: None, shape: Err(Vec::new()) }
}
