//! One module for each command.

mod build;
mod call;
mod check;
mod completions;
mod diff;
mod explain;
mod export;
mod init;
mod mcp;
mod routes;
mod scan;
mod serve;
mod typegen;
mod watch;

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    Scan(scan::Scan),
    Typegen(typegen::Typegen),
    Check(check::Check),
    Routes(routes::Routes),
    Explain(explain::Explain),
    Build(build::Build),
    Watch(watch::Watch),
    Serve(serve::Serve),
    Mcp(mcp::Mcp),
    Call(call::Call),
    Export(export::Export),
    Diff(diff::Diff),
    Init(init::Init),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        match self {
            Command::Scan(command) => command.run(cwd),
            Command::Typegen(command) => command.run(cwd),
            Command::Check(command) => command.run(cwd),
            Command::Routes(command) => command.run(cwd),
            Command::Explain(command) => command.run(cwd),
            Command::Build(command) => command.run(cwd),
            Command::Completions(command) => command.run(),
            Command::Watch(command) => command.run(cwd),
            Command::Serve(command) => command.run(cwd),
            Command::Mcp(command) => command.run(cwd),
            Command::Call(command) => command.run(cwd),
            Command::Export(command) => command.run(cwd),
            Command::Diff(command) => command.run(cwd),
            Command::Init(command) => command.run(cwd),
        }
    }
}
