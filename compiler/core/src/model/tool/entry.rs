//! A tool's member of `tools.json`. It is rendered once, because a shared tool is in every manifest.

use std::ops::Range;

use serde_json::Value as Json;
use toolc_types::{Fault, Parameters, Shape, Written, push_quoted};

/// How far a member's value is indented in a manifest.
const INDENT: usize = 4;

/// What an entry may have after its description, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase", const_into_str)]
pub(crate) enum Member {
    Title,
    Annotations,
    Parameters,
    OutputSchema,
}

impl Member {
    pub(crate) const ALL: [Member; 4] = [Member::Title, Member::Annotations, Member::Parameters, Member::OutputSchema];
}

/// Where each member's value stands in the text. It is empty for one that is absent.
pub(super) type Places = [Range<u32>; 4];

/// `values` are in the order of [`Member::ALL`].
pub(super) fn render(name: &str, description: &str, values: [Option<String>; 4]) -> (Box<str>, Places) {
    let members = || Member::ALL.into_iter().zip(&values).filter_map(|(member, value)| Some((member, value.as_ref()?)));
    let size: usize = members().map(|(member, value)| member.into_str().len() + value.len() + 10).sum();
    let mut text = String::with_capacity(name.len() + description.len() + size + 33);
    let mut places = Places::default();
    for (before, value) in [("  ", name), (": {\n    \"description\": ", description)] {
        text.push_str(before);
        push_quoted(&mut text, value);
    }
    for (member, value) in members() {
        text.extend([",\n    \"", member.into_str(), "\": ", value]);
        places[member as usize] = (text.len() - value.len()) as u32..text.len() as u32;
    }
    text.push_str("\n  }");
    (text.into(), places)
}

pub(super) fn indented(json: &Json) -> String {
    format!("{json:#}").replace('\n', &format!("\n{:INDENT$}", ""))
}

pub(super) fn unindented(json: &str) -> String {
    json.replace(&format!("\n{:INDENT$}", ""), "\n")
}

type Writer = fn(&Shape, Option<usize>) -> Result<Written, Vec<Fault>>;

/// `None` for a schema that is known only at run time.
pub(super) fn written(
    schema: Parameters,
    write: Writer,
    warnings: &mut Vec<Fault>,
) -> Result<Option<String>, Vec<Fault>> {
    Ok(match schema {
        Parameters::Shape(shape) => {
            let written = write(&shape, Some(INDENT))?;
            warnings.extend(written.warnings);
            Some(written.text)
        }
        Parameters::Written(json) => Some(indented(&json)),
        Parameters::Unseen => None,
    })
}
