//! From the model to text. Nothing here writes a file.

pub(crate) mod declarations;
pub(crate) mod deployment;
pub(crate) mod emit;
mod members;
pub(crate) mod report;
