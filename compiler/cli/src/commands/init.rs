use std::process::ExitCode;

use crate::init::{self, EXAMPLE_PATH};
use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use serde::Serialize;
use toolc_core::{printable, relative};

use crate::output;

/// Add an example tool, the tsconfig `include` and the .gitignore line to this folder
#[derive(Args)]
#[command(after_help = "It overwrites nothing and keeps comments. A second run changes nothing.")]
pub struct Init {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct InitSummary {
    created: Vec<String>,
    updated: Vec<String>,
    notes: Vec<String>,
}

impl Init {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let mut summary = InitSummary::default();
        let result = summary.set_up(&cwd);
        if self.json {
            output::json(&summary);
        } else {
            summary.created.iter().for_each(|file| output::line(format_args!("created {}", printable(file))));
            summary.updated.iter().for_each(|file| output::line(format_args!("updated {}", printable(file))));
            summary.notes.iter().for_each(|note| output::line(format_args!("left to do: {}", printable(note))));
        }
        match &result {
            Err(error) => output::remark(format_args!("error: {}", printable(error))),
            Ok(()) if self.json => {}
            Ok(()) if summary.created.is_empty() && summary.updated.is_empty() => output::line("nothing to add"),
            Ok(()) => output::line(format_args!(
                "\nEdit {EXAMPLE_PATH}, then:\n  npx toolc typegen    Write the schemas and declarations\n  \
                 npx toolc mcp        Serve the tools to an MCP client"
            )),
        }
        output::status(result.is_err())
    }
}

impl InitSummary {
    fn set_up(&mut self, cwd: &Utf8Path) -> Result<(), String> {
        let plan = init::plan(cwd)?;
        self.notes = plan.notes;
        for edit in plan.edits {
            edit.apply()?;
            (if edit.is_new { &mut self.created } else { &mut self.updated }).push(relative(&edit.path, &plan.root));
        }
        Ok(())
    }
}
