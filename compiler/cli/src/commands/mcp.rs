use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, io};

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use serde_json::json;
use toolc_core::{Driver, Goal, Options};

use crate::options::CompileFlags;
use crate::output;
use crate::route_argument::RouteArgument;

/// Serve a route's tools to an MCP client, over stdio
#[derive(Args)]
#[command(after_help = "Examples:
  toolc mcp --cwd /path/to/app    The command to give a client
  toolc mcp /support --watch      Edits take effect while the client stays connected")]
pub struct Mcp {
    #[command(flatten)]
    route: RouteArgument,
    /// Reload after each edit, and tell the client
    #[arg(long)]
    watch: bool,
    /// With --watch: look at the files at intervals, rather than wait for the system's events
    #[arg(long, requires = "watch")]
    poll: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

/// The server, in the npm package. It compiles through `toolc serve`.
const SERVER: &str = "dist/runtime/mcp/command/main.js";

impl Mcp {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        // This build only finds the route, so it can do without the checker.
        let mut driver = Driver::new(Options { cwd, workspace: false, checker: false, cache: false });
        let build = driver.build_once(Goal::INSPECT);
        let pathname = match self.route.find(&driver, &build) {
            Ok(route) => route.pathname(),
            Err(status) => return status,
        };
        let root = &build.apps[0].root;
        let executable = env::current_exe().ok();
        let Some(server) = find_server(executable.as_deref(), root) else {
            output::remark("error: `toolc mcp` needs the npm package `toolc`. Install it in the app");
            return ExitCode::FAILURE;
        };
        let watch = if self.poll { json!("poll") } else { json!(self.watch) };
        let (checker, cache) = (!self.compile.no_checker, !self.compile.no_cache);
        let settings = json!({ "pathname": pathname, "cwd": root, "watch": watch, "checker": checker, "cache": cache });
        let mut node = Command::new("node");
        node.arg(server).arg(settings.to_string()).envs(executable.map(|path| ("TOOLC_BINARY", path)));
        hand_over(node).unwrap_or_else(|error| {
            output::remark(format_args!("error: `toolc mcp` needs `node` on the PATH: {error}"));
            ExitCode::FAILURE
        })
    }
}

/// In the package that holds this executable, or else in the one that the app has installed.
fn find_server(executable: Option<&Path>, root: &Utf8Path) -> Option<PathBuf> {
    let own = executable.into_iter().flat_map(|path| path.ancestors().take(4)).map(Path::to_owned);
    let installed = root.ancestors().map(|folder| folder.join("node_modules/toolc").into());
    own.chain(installed).map(|package| package.join(SERVER)).find(|path| path.is_file())
}

#[cfg(unix)]
fn hand_over(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> io::Result<ExitCode> {
    command.status().map(|status| output::status(!status.success()))
}
