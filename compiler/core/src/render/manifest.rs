//! A route's `tools.json`.

use crate::model::tool::Tool;

/// Each tool's member is rendered when the tool is compiled, because a shared tool is in every manifest.
pub(crate) fn manifest(tools: &[&Tool]) -> String {
    let mut text = String::with_capacity(tools.iter().map(|tool| tool.entry.len() + 2).sum::<usize>() + 3);
    for (index, tool) in tools.iter().enumerate() {
        text.extend([if index == 0 { "{\n" } else { ",\n" }, &tool.entry]);
    }
    text + "\n}\n"
}
