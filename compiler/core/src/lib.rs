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
mod emit;
mod flavour;
mod host;
pub mod init;
mod linkage;
mod modules;
mod node;
mod project;
pub mod providers;
mod resolve;
mod route;
mod scope;
mod stamp;
#[cfg(test)]
mod tests;
mod text;
mod tool;
mod tool_exports;
mod tsconfig;
mod values;
mod verify;
mod view;

pub use artifacts::Output;
pub use build::{AppSummary, Build, Goal, Options};
pub use diagnostics::{AffectedTool, Location, Note, Report, Severity};
pub use driver::{Driver, Progress};
pub use emit::ModuleHome;
pub use flavour::is_output_dir;
pub use route::{RouteKind, Segment, SegmentKind};
pub use scope::{Dispatch, Gate, Role};
pub use text::{printable, relative};
pub use tool::Engine;
pub use verify::Verification;
pub use view::{
    AppView, Explanation, OfferedTool, Origin, RouteInfo, RouteView, Subagent, WithheldReason, WithheldTool,
};
