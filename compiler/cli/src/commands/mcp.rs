use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Args;
use serde_json::json;

use crate::handover;
use crate::options::{CompileFlags, FORMATS};
use crate::route_argument::RouteArgument;

/// Serve a route's tools to MCP clients, over stdio or HTTP
#[derive(Args)]
#[command(after_help = "Examples:
  toolc mcp --cwd /path/to/app    The command to give a client
  toolc mcp /support --watch      Edits take effect while the client stays connected
  toolc mcp --http 3000           Serve at http://127.0.0.1:3000/mcp")]
pub struct Mcp {
    #[command(flatten)]
    route: RouteArgument,
    /// Serve Streamable HTTP at /mcp, behind the app's auth and middleware. Port 0 picks a free one
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// With --http: the address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", requires = "http", value_parser = not_blank)]
    host: String,
    /// With --http: also take requests whose Host or Origin has this name. It can be repeated
    #[arg(long, value_name = "NAME", requires = "http", value_parser = not_blank)]
    allow_host: Vec<String>,
    /// With --http: serve other machines though the app has no auth and no middleware
    #[arg(long, requires = "http")]
    no_auth: bool,
    /// List the schemas as this model API takes them, for a client that passes them on unchanged
    #[arg(long, value_name = "NAME", value_parser = FORMATS, default_value = "mcp")]
    provider: String,
    /// Reload after each edit, and tell the clients
    #[arg(long)]
    watch: bool,
    /// With --watch: look at the files at intervals, rather than wait for the system's events
    #[arg(long, requires = "watch")]
    poll: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Mcp {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let watch = if self.poll { json!("poll") } else { json!(self.watch) };
        let http = self.http.map(
            |port| json!({ "port": port, "host": self.host, "allowedHosts": self.allow_host, "noAuth": self.no_auth }),
        );
        handover::to_node(
            "mcp",
            json!({ "route": self.route.route, "watch": watch, "http": http, "provider": self.provider }),
            &cwd,
            &self.compile,
        )
    }
}

/// An unset shell variable must not come to mean every address.
fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.into()) }
}
