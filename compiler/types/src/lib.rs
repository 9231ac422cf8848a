//! Outline in, [`Shape`] and JSON Schema out. Files are reached through [`Host`]: there is no I/O and no caching here.
//!
//! `constants` evaluates values and `libraries` the schemas among them, `eval` evaluates types, `refine` settles what both
//! engines leave open in a shape, and `schema` writes it.

mod comment;
pub mod constants;
mod definition;
mod derived;
mod eval;
mod facets;
mod fault;
mod host;
mod libraries;
mod locate;
mod refine;
mod schema;
mod shape;

use comment::export_comment;
pub use constants::{Amendment, SchemaGap, SurveyNotes, makes_other_thing, written_name};
pub use definition::*;
pub use derived::*;
pub use eval::{Naming, Sighting, Survey, Surveyor};
pub use eval::{derive, shareable_shape};
pub use facets::Facets;
pub use fault::*;
pub use host::*;
pub use locate::locate;
pub use schema::{Written, push_quoted, write_output_schema, write_schema};
pub use shape::*;
