//! Outline in, [`Shape`] and JSON Schema out. Files are reached through [`Host`]: there is no I/O and no caching here.

mod eval;
mod fault;
mod host;
mod locate;
mod schema;
mod shape;

pub use eval::derive;
pub use fault::*;
pub use host::*;
pub use locate::locate;
pub use schema::write_schema;
pub use shape::*;
