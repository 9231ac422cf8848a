//! The `toolc` binary.

mod commands;
mod cost;
mod github;
mod handover;
mod init;
mod log;
mod options;
mod output;
mod progress;
mod providers;
mod route_argument;
mod serve;
mod verify;
mod watcher;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Compiles plain TypeScript functions into tools that a model can call.
#[derive(Parser)]
#[command(name = "toolc", version, propagate_version = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Start from this folder
    #[arg(long, global = true, value_name = "DIR", default_value = ".", hide_default_value = true)]
    cwd: camino::Utf8PathBuf,
}

const AFTER_HELP: &str = "Examples:
  toolc scan                   List the tools of any repository, with their tokens
  toolc typegen                Write the schemas and declarations
  toolc check                  Report every error and warning, and write nothing
  toolc explain /support       Show what a route's model sees, and why
  toolc build                  Write the LangGraph entries
  toolc watch --workspace      Keep the schemas of every app below this folder current

TOOLC_LOG=debug says what each build ran, and why.

Exit status: 0, or 1 for a fault in the app, or 2 for bad usage.";

fn main() -> ExitCode {
    let Cli { command, cwd } = Cli::parse();
    if let Err(message) = log::start() {
        return output::bad_usage(&message);
    }
    output::unless_lost(command.run(cwd))
}
