//! A route's `tools.json`.

use crate::model::tool::Tool;

/// Each tool's member is rendered when the tool is compiled, because a shared tool is in every manifest.
pub(crate) fn manifest(tools: &[&Tool]) -> String {
    let separators = ["{\n"].into_iter().chain(std::iter::repeat(",\n"));
    let members = separators.zip(tools).flat_map(|(separator, tool)| [separator, &tool.entry]);
    Vec::from_iter(members.chain(["\n}\n"])).concat()
}
