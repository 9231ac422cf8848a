//! What to run, the store, writing, and the checker's child. [`driver::Driver`] is the way in.

mod board;
pub(crate) mod checker;
pub(crate) mod compiled;
pub(crate) mod driver;
mod lists;
mod log;
pub(crate) mod node;
mod session;
mod store;
pub(crate) mod units;
mod writer;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::diagnostics::{Code, Severity};
use crate::record::Stage;
use crate::render::rendered::RenderedDiagnostic;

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

/// What a build is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub output: Output,
    pub checks: Checks,
}

/// What a build does with the artifacts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Output {
    /// It stops once the routes are listed.
    Routes,
    Skip,
    /// Reports those that differ from the disk as errors.
    Compare,
    Write,
    /// Writes the entries of `toolc build` too, and with any error writes nothing.
    Deploy,
}

/// Whether to add the diagnostics of `toolc check`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Checks {
    None,
    /// All of them, but what only keeps Node from loading the app is a warning, since a bundler does not mind.
    Bundled,
    All,
}

impl Goal {
    pub const TYPEGEN: Goal = Goal { output: Output::Write, checks: Checks::None };
    pub const COMPARE: Goal = Goal { output: Output::Compare, checks: Checks::None };
    pub const CHECK: Goal = Goal { output: Output::Skip, checks: Checks::All };
    pub const BUILD: Goal = Goal { output: Output::Deploy, checks: Checks::All };
    pub const WATCH: Goal = Goal { output: Output::Write, checks: Checks::All };
    /// Only compiles, for [`crate::Driver::app_views`].
    pub const INSPECT: Goal = Goal { output: Output::Skip, checks: Checks::None };
    pub const ROUTES: Goal = Goal { output: Output::Routes, checks: Checks::None };

    /// The units of any other stage stay dirty, until a build has a goal that wants them.
    fn wants(self, stage: Stage) -> bool {
        match stage {
            _ if self.output == Output::Routes => {
                matches!(stage, Stage::Facts | Stage::Apps | Stage::Folders | Stage::Layout)
            }
            Stage::Checks => self.checks != Checks::None,
            // Where code is being edited, tsc and the bundler report what is wrong inside a function.
            Stage::Syntax => self == Goal::CHECK || self.output == Output::Deploy,
            Stage::DeployChecks => self.output == Output::Deploy,
            Stage::Members | Stage::Removal | Stage::Artifacts => self.output != Output::Skip,
            _ => true,
        }
    }

    /// Whether a build finds the warnings with this code, and so can tell that a comment for one is idle.
    fn seeks(self, code: Code) -> bool {
        match code {
            Code::ProviderCaveat | Code::IncompleteTool | Code::UnknownTool | Code::SkippedFile => false,
            Code::LeftOut => self.wants(Stage::DeployChecks),
            Code::NoDescription | Code::IgnoredExport | Code::IdleSetting => self.wants(Stage::Checks),
            _ => self.wants(Stage::Tools),
        }
    }

    fn saves_caches(self) -> bool {
        self.output.writes() || self == Goal::CHECK
    }
}

impl Output {
    fn writes(self) -> bool {
        matches!(self, Output::Write | Output::Deploy)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Build {
    pub apps: Vec<AppSummary>,
    pub diagnostics: Vec<RenderedDiagnostic>,
    /// The `toolc-ignore` comments for warnings that this goal does not look for.
    #[serde(skip)]
    pub unjudged_ignores: Vec<RenderedDiagnostic>,
    /// These three are paths from the working directory. `changed` holds the sources that changed since the last build.
    pub changed: Vec<String>,
    pub written: Vec<String>,
    pub removed: Vec<String>,
    /// How many tools the native evaluator had to look at again.
    pub recompiled: usize,
    /// The stored record showed that nothing had changed.
    pub cached: bool,
}

impl Build {
    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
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
