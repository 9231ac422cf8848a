//! From the model to text. Nothing here writes a file.

pub(crate) mod declarations;
pub(crate) mod deployment;
pub(crate) mod emit;
pub(crate) mod ignores;
pub(crate) mod located;
pub(crate) mod manifest;
mod members;
pub(crate) mod rendered;
pub(crate) mod route_members;
