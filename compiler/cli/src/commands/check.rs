use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Args;
use serde::Serialize;
use toolc_core::{Build, Goal, Verification};

use crate::options::{CompileFlags, WorkspaceFlag};
use crate::output;
use crate::verify::{self, VerifyFlag};

/// Report what is wrong with the app, and write nothing
#[derive(Args)]
pub struct Check {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    verify: VerifyFlag,
    #[command(flatten)]
    apps: WorkspaceFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    build: &'a Build,
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<Verification>,
}

impl Check {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let driver = self.compile.driver(cwd, self.apps.workspace);
        let mut build = output::with_progress(driver.progress(), || driver.build(Goal::CHECK));
        let verification = self.verify.run(driver, &mut build);
        output::diagnostics(&build.diagnostics);
        if self.json {
            output::json(&Outcome { build: &build, verification });
        } else {
            verification.iter().map(verify::summary).for_each(output::line);
            output::line(output::problems(&build).unwrap_or_else(|| "no errors".into()));
        }
        output::status(build.has_errors())
    }
}
