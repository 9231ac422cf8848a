//! What a build is asked for, and what it reports.

pub(crate) mod app;
pub(crate) mod artifacts;
pub(crate) mod checker;
pub(crate) mod driver;
pub(crate) mod node;
pub(crate) mod outputs;
pub(crate) mod stamp;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::build::outputs::Output;
use crate::diagnostics::Severity;
use crate::render::report::Report;

/// What stays the same for the life of a driver.
#[derive(Clone, Debug)]
pub struct Options {
    /// Where the search for apps starts, and from where diagnostics name files.
    pub cwd: Utf8PathBuf,
    /// Takes every app below `cwd`, rather than the one around it.
    pub workspace: bool,
    pub checker: bool,
    pub cache: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    pub output: Output,
    /// Adds the diagnostics of `toolc check`, which keep no artifact from being written.
    pub checks: bool,
}

impl Goal {
    pub const TYPEGEN: Goal = Goal { output: Output::Write, checks: false };
    pub const CHECK: Goal = Goal { output: Output::Skip, checks: true };
    /// Only compiles, for [`crate::Driver::app_views`].
    pub const INSPECT: Goal = Goal { output: Output::Skip, checks: false };
    pub const WATCH: Goal = Goal { output: Output::Write, checks: true };
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Build {
    pub apps: Vec<AppSummary>,
    pub diagnostics: Vec<Report>,
    /// These three are paths from the working directory. `changed` holds the sources that changed since the last build.
    pub changed: Vec<String>,
    pub written: Vec<String>,
    pub removed: Vec<String>,
    /// How many tools the native evaluator had to look at again.
    pub recompiled: usize,
    /// The stamp file showed that nothing had changed.
    pub cached: bool,
}

impl Build {
    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|report| report.severity == severity).count()
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AppSummary {
    pub root: Utf8PathBuf,
    /// `b4` or `dawn`.
    pub flavour: String,
    pub output_dir: Utf8PathBuf,
    pub routes: usize,
    pub stateful_routes: usize,
    /// Tool files that compiled.
    pub tools: usize,
    /// How many of those needed TypeScript's checker.
    pub checker_tools: usize,
    pub errors: bool,
}
