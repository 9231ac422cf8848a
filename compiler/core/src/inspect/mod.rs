//! Questions about a finished build. They change nothing.

pub mod diff;
pub mod providers;
pub mod scanning;
pub(crate) mod verify;
pub(crate) mod view;
