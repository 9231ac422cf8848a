//! Source text in, an owned [`Outline`] out. This is the only crate that knows swc.

mod doc;
mod expr;
mod outline;
mod ty;

pub use doc::*;
pub use expr::*;
pub use outline::*;
pub use ty::*;
