//! Commands that run or bundle the app's code are finished by the npm package. The binary only reads their flags.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, io};

use camino::Utf8Path;
use serde_json::{Value, json};

use crate::options::CompileFlags;
use crate::output;

/// In the npm package. It compiles through `toolc serve`.
const SCRIPT: &str = "dist/commands/start.js";

/// The npm launcher sets this. It is a Node process already, so it takes the settings and saves starting another.
const ASKS_FOR_SETTINGS: &str = "TOOLC_PRINT_SETTINGS";

/// `settings` are the command's own, in the shape of `commands/settings.ts`.
pub fn to_node(command: &str, mut settings: Value, cwd: &Utf8Path, flags: &CompileFlags) -> ExitCode {
    settings["command"] = command.into();
    settings["compiler"] = json!({ "cwd": cwd, "checker": !flags.no_checker, "cache": !flags.no_cache });
    if env::var_os(ASKS_FOR_SETTINGS).is_some() {
        output::json_line(&settings);
        return ExitCode::SUCCESS;
    }
    let executable = env::current_exe().ok();
    let Some(script) = find_script(executable.as_deref(), cwd) else {
        output::remark(format_args!("error: `toolc {command}` needs the npm package `toolc`. Install it in the app"));
        return ExitCode::FAILURE;
    };
    let mut node = Command::new("node");
    node.arg(script).arg(settings.to_string()).envs(executable.map(|path| ("TOOLC_BINARY", path)));
    become_process(node).unwrap_or_else(|error| {
        output::remark(format_args!("error: `toolc {command}` needs `node` on the PATH: {error}"));
        ExitCode::FAILURE
    })
}

/// In the package that holds this executable, or else in the one that the app has installed.
fn find_script(executable: Option<&Path>, cwd: &Utf8Path) -> Option<PathBuf> {
    let own = executable.into_iter().flat_map(|path| path.ancestors().take(4)).map(Path::to_owned);
    let cwd = std::path::absolute(cwd).unwrap_or_default();
    let installed = cwd.ancestors().map(|folder| folder.join("node_modules/toolc"));
    own.chain(installed).map(|package| package.join(SCRIPT)).find(|path| path.is_file())
}

#[cfg(unix)]
fn become_process(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_process(mut command: Command) -> io::Result<ExitCode> {
    let code = command.status()?.code();
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
