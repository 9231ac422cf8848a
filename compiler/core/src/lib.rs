//! Files in, artifacts and diagnostics out, incrementally. [`Driver`] is the way in.
//!
//! This crate serves the `toolc` binary, and its API is not stable. Programs use the CLI or the npm package.

mod ambient;
mod app;
mod artifacts;
mod build;
mod checker;
mod config;
mod db;
mod description;
mod diagnostics;
pub mod diff;
mod discover;
mod disk;
mod driver;
mod flavour;
mod host;
pub mod init;
mod linkage;
mod modules;
mod node;
mod project;
mod resolve;
mod route;
mod scope;
mod stamp;
#[cfg(test)]
mod tests;
mod text;
mod tool;
mod tsconfig;
mod values;
mod verify;

pub use artifacts::Output;
pub use build::{AppSummary, Build, Goal, Options};
pub use diagnostics::{AffectedTool, Location, Note, Report, Severity};
pub use driver::{Driver, Progress};
pub use flavour::is_output_dir;
pub use text::{printable, relative};
pub use verify::Verification;
