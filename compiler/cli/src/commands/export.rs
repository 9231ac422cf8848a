use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;
use toolc_core::providers::Rules;
use toolc_core::{Goal, RenderedDiagnostic};

use crate::options::{CompileFlags, FORMATS};
use crate::output;
use crate::progress::Progress;
use crate::route_argument::RouteArgument;

/// Print a route's tools as the JSON that a model API takes
#[derive(Args)]
#[command(after_help = "Examples:
  toolc export /support --format openai-strict > tools.json

It prints nothing, and exits 1, if the API would refuse a tool.")]
pub struct Export {
    #[command(flatten)]
    route: RouteArgument,
    /// The API
    #[arg(long, value_parser = FORMATS)]
    format: String,
    /// Print `{ tools, diagnostics }`, where `tools` is null after an error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct ExportJson<'a> {
    tools: Option<&'a RawValue>,
    diagnostics: &'a [RenderedDiagnostic],
}

impl Export {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let rules = Box::leak(Box::new(Rules::start()));
        let driver = self.compile.driver(cwd, false);
        let build = Progress::unless(self.json).build_once(driver, Goal::INSPECT);
        let export = match self.route.find(driver, &build) {
            Ok(route) => route.export(rules, &self.format),
            Err(status) => return status,
        };
        output::diagnostics(&export.diagnostics);
        if self.json {
            let tools = export.tools.as_deref().and_then(|text| serde_json::from_str(text).ok());
            output::json(&ExportJson { tools, diagnostics: &export.diagnostics });
        } else if let Some(tools) = &export.tools {
            output::line(tools);
        }
        output::status(export.tools.is_none())
    }
}
