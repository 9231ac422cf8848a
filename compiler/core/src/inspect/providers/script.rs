//! The exchange with `compiler/node/providers`, which holds the rules.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use toolc_types::Step;

use crate::build::node::{Node, NodeError};
use crate::diagnostics::Severity;

const SCRIPT: &str = include_str!("../../../embedded/providers.mjs");
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    pub format: &'a str,
    pub tools: Vec<ToolSchema<'a>>,
    pub lists: &'a [Vec<usize>],
    pub wants_export: bool,
}

#[derive(Serialize)]
pub struct ToolSchema<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// On one line.
    pub parameters: Box<RawValue>,
    pub deferred: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub of_tools: Vec<Vec<Finding>>,
    pub of_lists: Vec<Vec<Finding>>,
    pub exported: String,
}

#[derive(Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    pub path: Vec<Step>,
    pub message: String,
    pub help: String,
}

/// Node takes a while to start, so this is made before the build whose tools it is for.
pub struct Rules(Option<Node>);

impl Rules {
    /// A failure shows when they are applied.
    pub fn start() -> Rules {
        Rules(Node::start(SCRIPT).ok())
    }

    pub fn ask(&mut self, request: &Request) -> Result<Reply, NodeError> {
        let mut node = self.0.take().map_or_else(|| Node::start(SCRIPT), Ok)?;
        node.ask(request, PATIENCE).inspect(|_| self.0 = Some(node))
    }
}
