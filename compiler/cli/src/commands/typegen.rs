use std::process::ExitCode;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use toolc_core::{AppSummary, Goal, printable, relative};

use crate::options::{CompileFlags, WorkspaceFlag};
use crate::output::{self, count};
use crate::progress::Progress;

/// Write each route's tool schemas, and the declarations of `b4:routes`
#[derive(Args)]
#[command(after_help = "Examples:
  toolc typegen --cwd apps/desk    One app
  toolc typegen --workspace        Every app below this folder
  toolc typegen --check            In CI: fail if the artifacts are stale")]
pub struct Typegen {
    /// Write nothing, and exit 1 if the artifacts on disk are stale
    #[arg(long)]
    check: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    apps: WorkspaceFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Typegen {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let started = Instant::now();
        let driver = self.compile.driver(cwd, self.apps.workspace);
        let goal = if self.check { Goal::COMPARE } else { Goal::TYPEGEN };
        let build = Progress::unless(self.json).build_once(driver, goal);
        output::diagnostics(&build.diagnostics);
        if self.json {
            output::json(&build);
        } else if !build.apps.is_empty() {
            build.apps.iter().for_each(|app| output::line(summary(app, driver.cwd())));
            output::line(format_args!("{} in {}", output::outcome(&build), output::duration(started.elapsed())));
        }
        output::status(build.has_errors())
    }
}

fn summary(app: &AppSummary, cwd: &Utf8Path) -> String {
    let AppSummary { routes, tools, checker_tools, stateful_routes, .. } = *app;
    format!(
        "{}: {}, {} ({checker_tools} needed the checker), {}",
        printable(&relative(&app.output_dir, cwd)),
        count(routes, "route"),
        count(tools, "tool schema"),
        count(stateful_routes, "stateful route"),
    )
}
