//! Source text in, an owned [`Outline`] out. This is the only crate that knows swc.

mod ambient_names;
mod block_end;
mod doc;
mod expr;
mod guard;
mod helpers;
mod ignore;
mod lower;
mod mentions;
mod name_filter;
mod named_list;
mod outline;
mod parse;
mod sketch;
mod skip;
mod spans;
mod statement;
mod ty;
mod visit;

pub use ambient_names::AmbientNames;
pub use doc::*;
pub use expr::*;
pub use ignore::*;
pub use lower::code;
pub use mentions::*;
pub use name_filter::NameFilter;
pub use named_list::*;
pub use outline::*;
pub use parse::*;
pub use sketch::*;
pub use spans::Spans;
pub use statement::*;
pub use ty::*;
pub use visit::*;
