use std::process::ExitCode;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, output};

/// Print a script that completes commands and flags in your shell
#[derive(Args)]
#[command(after_help = "Examples:
  source <(toolc completions bash)
  toolc completions zsh > ~/.zfunc/_toolc
  toolc completions fish > ~/.config/fish/completions/toolc.fish")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> ExitCode {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "toolc", &mut script);
        output::line(String::from_utf8_lossy(&script).trim_end());
        ExitCode::SUCCESS
    }
}
