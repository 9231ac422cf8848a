//! How much of a model's context a route's tools take.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;
use toolc_core::{Driver, Explanation, OfferedTool, RenderedDiagnostic, RouteKind, RouteView};

use crate::output::count;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RouteCost<'a> {
    /// Of the tools that are in the context from the start.
    pub tokens: usize,
    pub deferred_tokens: usize,
    #[serde(flatten)]
    pub explanation: &'a Explanation,
    pub tools: Vec<ToolCost<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCost<'a> {
    #[serde(flatten)]
    pub tool: &'a OfferedTool,
    schema_bytes: Option<usize>,
    /// Without the schema, if that is known only at run time.
    pub tokens: usize,
}

impl<'a> RouteCost<'a> {
    pub fn of(explanation: &'a Explanation) -> Self {
        Self::counted_by(explanation, tokens_of)
    }

    fn counted_by(explanation: &'a Explanation, mut tokens_of: impl FnMut(&OfferedTool) -> usize) -> Self {
        let tools = Vec::from_iter(explanation.tools.iter().map(|tool| ToolCost {
            tool,
            schema_bytes: tool.parameters.as_ref().map(|json| json.get().len()),
            tokens: tokens_of(tool),
        }));
        let sum = |deferred| tools.iter().filter(|it| it.tool.deferred == deferred).map(|it| it.tokens).sum();
        RouteCost { tokens: sum(false), deferred_tokens: sum(true), explanation, tools }
    }

    /// Such as `2 tools, in 120 tokens`, for those that are deferred or for the others.
    pub fn summary(&self, deferred: bool) -> String {
        let tools = Vec::from_iter(self.tools.iter().filter(|it| it.tool.deferred == deferred));
        let bound = if tools.iter().any(|it| it.schema_bytes.is_none()) { "at least " } else { "" };
        let tokens = if deferred { self.deferred_tokens } else { self.tokens };
        format!("{}, in {bound}{}", count(tools.len(), "tool"), count(tokens, "token"))
    }
}

fn tokens_of(tool: &OfferedTool) -> usize {
    toolc_tokens::of_tool(&tool.name, &tool.description, tool.parameters.as_ref().map(|json| json.get()))
}

/// An error for each agent route whose tools take more than `most` tokens. One with other errors is passed over.
pub fn over_budget(driver: &Driver, most: usize) -> Vec<RenderedDiagnostic> {
    let mut by_file = FxHashMap::default();
    let mut counted_once = |tool: &OfferedTool| match &tool.file {
        Some(file) => *by_file.entry(file.clone()).or_insert_with(|| tokens_of(tool)),
        None => tokens_of(tool),
    };
    let mut errors_of = |route: RouteView| {
        let explanation = route.explain(None).ok().filter(|it| it.kind == RouteKind::Agent)?;
        let mut cost = Some(RouteCost::counted_by(&explanation, &mut counted_once)).filter(|it| it.tokens > most)?;
        let message =
            format!("`{}` sends its model {}, and the limit is {most}", route.pathname(), cost.summary(false));
        cost.tools.retain(|it| !it.tool.deferred);
        cost.tools.sort_by_key(|it| Reverse(it.tokens));
        let largest = Vec::from_iter(cost.tools.iter().take(3).map(|it| format!("{} ({})", it.tool.name, it.tokens)));
        let fix =
            "leave some for the model to search for, with `tools: { defer: [...] }`, or withhold them with `deny`";
        Some(route.too_many_tokens(message, format!("{fix}\nthe largest: {}", largest.join(", "))))
    };
    driver.app_views().flat_map(|app| app.routes()).filter_map(&mut errors_of).flatten().collect()
}
