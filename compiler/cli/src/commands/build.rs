use std::process::ExitCode;
use std::time::Instant;

use camino::Utf8PathBuf;
use clap::Args;
use serde_json::json;
use toolc_core::{Goal, printable, relative};

use super::watch::Watching;
use crate::handover;
use crate::options::{CompileFlags, WorkspaceFlag};
use crate::output::{self, count};
use crate::progress::Progress;

/// Check the app, then write a LangGraph entry for each route, and `langgraph.json`, or an MCP server in one file
#[derive(Args)]
#[command(after_help = "Examples:
  toolc build                 Write .b4/build, and the files of typegen. With any error, write nothing
  toolc build --watch         Keep them current
  toolc build --clean         Also remove what other programs left in .b4/build
  toolc build --target mcp    Write .b4/mcp/server.mjs, which runs with plain `node`")]
pub struct Build {
    /// With --target: a pathname such as /support. The default is the only route, or the only top-level agent
    #[arg(requires = "target")]
    route: Option<String>,
    /// Bundle one route into a server for that protocol
    #[arg(long, value_parser = ["mcp"], conflicts_with_all = ["clean", "watch", "json", "workspace"])]
    target: Option<String>,
    /// Empty the build folder before writing
    #[arg(long)]
    clean: bool,
    /// Build again after each change
    #[arg(long)]
    watch: bool,
    /// With --watch, look at the files at intervals, rather than wait for the system's events
    #[arg(long, requires = "watch")]
    poll: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    apps: WorkspaceFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Build {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        if self.target.is_some() {
            return handover::to_node("build", json!({ "route": self.route }), &cwd, &self.compile);
        }
        let started = Instant::now();
        let driver = self.compile.driver(cwd, self.apps.workspace);
        if self.clean {
            driver.clean_build_folder();
        }
        if self.watch {
            return Watching { goal: Goal::BUILD, poll: self.poll, json: self.json, workspace: self.apps.workspace }
                .run(driver);
        }
        let build = Progress::unless(self.json).build_once(driver, Goal::BUILD);
        output::diagnostics(&build.diagnostics);
        if self.json {
            output::json(&build);
        } else if !build.apps.is_empty() {
            if !build.has_errors() {
                for app in &build.apps {
                    let folder = relative(&app.output_dir.join("build"), driver.cwd());
                    output::line(format_args!("{}: {}", printable(&folder), count(app.routes, "route")));
                }
            }
            let untouched = if build.has_errors() && build.written.is_empty() { ", wrote nothing" } else { "" };
            let (outcome, time) = (output::outcome(&build), output::duration(started.elapsed()));
            output::line(format_args!("{outcome}{untouched} in {time}"));
        }
        output::status(build.has_errors())
    }
}
