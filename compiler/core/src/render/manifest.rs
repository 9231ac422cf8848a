//! A route's `tools.json`.

use crate::model::tool::Tool;

/// In parts. Each tool's member is rendered when the tool is compiled, because a shared tool is in every manifest.
pub(crate) fn manifest<'a>(tools: &[&'a Tool]) -> Vec<&'a [u8]> {
    let separators = ["{\n"].into_iter().chain(std::iter::repeat(",\n"));
    let members = separators.zip(tools).flat_map(|(separator, tool)| [separator, &tool.entry]);
    members.chain(["\n}\n"]).map(str::as_bytes).collect()
}
