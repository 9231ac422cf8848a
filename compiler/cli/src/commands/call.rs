use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Args;
use serde_json::json;

use crate::handover;
use crate::options::CompileFlags;

/// Run one tool, through validation and the route's gates, and print its result as JSON
#[derive(Args)]
#[command(after_help = r#"Examples:
  toolc call greet '{"name":"Ada"}'
  toolc call refund - --route /support < arguments.json

It exits 1, with the reason on stderr, if the call is invalid, denied or fails."#)]
pub struct Call {
    /// The tool's name
    tool: String,
    /// Its arguments, or - to read them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// A pathname such as /support. The default is the only route, or the only top-level agent
    #[arg(long, value_name = "PATH")]
    route: Option<String>,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Call {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let settings = json!({ "route": self.route, "tool": self.tool, "json": self.arguments });
        handover::to_node("call", settings, &cwd, &self.compile)
    }
}
