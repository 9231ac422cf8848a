//! Files in, artifacts and diagnostics out, incrementally. [`Driver`] is the way in.
//!
//! This crate serves the `toolc` binary, and its API is not stable. Programs use the CLI or the npm package.

mod build;
mod diagnostics;
mod disk;
mod flavour;
mod inspect;
mod model;
mod program;
mod record;
mod render;
#[cfg(test)]
mod tests;
mod text;
mod values;

pub use build::driver::{Driver, Progress};
pub use build::{AppSummary, Build, Checks, Goal, Options, Output};
pub use diagnostics::Severity;
pub use disk::WatchedFolder;
pub use flavour::{B4, FLAVOURS, Flavour, is_output_dir};
pub use inspect::verify::Verification;
pub use inspect::view::{
    AppView, Explanation, HostedRoute, NoRoute, OfferedTool, Origin, RouteInfo, RouteRevision, RouteView, Subagent,
    WithheldTool,
};
pub use inspect::{diff, providers, scanning};
pub use model::route::{RouteKind, Segment, SegmentKind};
pub use model::scope::{Dispatch, Gate, Role, Withholding};
pub use model::tool::Engine;
pub use record::Stage;
pub use render::emit::{Ending, ModuleHome};
pub use render::ignores::apply_ignores;
pub use render::located::{AffectedTool, Location};
pub use render::rendered::{Note, RenderedDiagnostic, RenderedFields};
pub use text::{join, printable, relative};
