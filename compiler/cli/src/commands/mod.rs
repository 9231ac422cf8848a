//! One module for each command.

mod check;
mod diff;
mod init;
mod serve;
mod typegen;
mod watch;

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    Typegen(typegen::Typegen),
    Check(check::Check),
    Watch(watch::Watch),
    Serve(serve::Serve),
    Diff(diff::Diff),
    Init(init::Init),
}

impl Command {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        match self {
            Command::Typegen(command) => command.run(cwd),
            Command::Check(command) => command.run(cwd),
            Command::Watch(command) => command.run(cwd),
            Command::Serve(command) => command.run(cwd),
            Command::Diff(command) => command.run(cwd),
            Command::Init(command) => command.run(cwd),
        }
    }
}
