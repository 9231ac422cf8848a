//! From the model to text. Nothing here writes a file.

pub(crate) mod declarations;
pub(crate) mod deployment;
pub(crate) mod emit;
pub(crate) mod finding;
pub(crate) mod manifest;
mod members;
pub(crate) mod report;
pub(crate) mod route_members;
