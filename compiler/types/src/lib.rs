//! Outline in, [`Shape`] and JSON Schema out. Files are reached through [`Host`]: there is no I/O and no caching here.

mod fault;
mod host;
mod shape;

pub use fault::*;
pub use host::*;
pub use shape::*;

/// Evaluates the input type of the tool that `file` default-exports.
pub fn derive<'a>(_host: &dyn Host<'a>, _file: FileId) -> Derived {
    Derived { call: None, shape: Err(Vec::new()) }
}

/// Writes the JSON Schema of a tool's input, as pretty JSON whose lines after the first start with `indent` spaces.
pub fn write_schema(_shape: &Shape, _indent: usize) -> Result<String, Vec<Fault>> {
    Err(Vec::new())
}
