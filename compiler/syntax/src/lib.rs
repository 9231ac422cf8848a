//! Source text in, an owned [`Outline`] out. This is the only crate that knows swc.

mod ambient_names;
mod block_end;
mod changes;
mod doc;
mod expr;
mod fixed_vars;
mod guard;
mod lower;
mod outline;
mod parse;
mod sketch;
mod skip;
mod ty;

pub use ambient_names::AmbientNames;
pub use changes::*;
pub use doc::*;
pub use expr::*;
pub use outline::*;
pub use parse::*;
pub use sketch::*;
pub use ty::*;
