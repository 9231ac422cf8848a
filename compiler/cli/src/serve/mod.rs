//! The compiler's end of the line protocol that `client` speaks.

mod hosted;
mod modules;
mod protocol;
mod session;

pub use protocol::{Message, read_line};
pub use session::Session;
