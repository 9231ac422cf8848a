//! Compares two sets of tool manifests.
//!
//! A change is compatible only where it is proved that every input of the old schema is an input of the new one,
//! and that every result of the new output schema is a result of the old one.

mod explain;
mod manifests;
mod schema;
mod subset;
#[cfg(test)]
mod tests;
mod unions;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use self::explain::Difference;
pub use self::manifests::{Manifest, ManifestEntry, Manifests};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    pub tool: String,
    /// The slugs of all routes that the change affects.
    pub routes: Vec<String>,
    pub kind: ChangeKind,
    pub breaking: bool,
    /// The field concerned, such as `input.items[].sku`.
    pub path: Option<String>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

/// The changes from `old` to `new`, by tool. A shared tool's change comes once, with all its routes.
pub fn changes(old: &Manifests, new: &Manifests) -> Vec<Change> {
    type Versions<'a> = (Option<&'a ManifestEntry<'a>>, Option<&'a ManifestEntry<'a>>);
    let mut by_tool: BTreeMap<&str, BTreeMap<&str, Versions>> = BTreeMap::new();
    for (manifests, is_old) in [(old, true), (new, false)] {
        for (slug, manifest) in manifests {
            for (tool, entry) in manifest {
                let versions = by_tool.entry(tool).or_default().entry(slug).or_default();
                *(if is_old { &mut versions.0 } else { &mut versions.1 }) = Some(entry);
            }
        }
    }
    let mut changes = Vec::new();
    for (tool, by_route) in by_tool {
        let mut groups: Vec<(Versions, Vec<String>)> = Vec::new();
        for (slug, versions) in by_route.into_iter().filter(|(_, (old, new))| old != new) {
            match groups.iter_mut().find(|(other, _)| *other == versions) {
                Some((_, routes)) => routes.push(slug.to_owned()),
                None => groups.push((versions, vec![slug.to_owned()])),
            }
        }
        for ((old, new), routes) in groups {
            changes.extend(tool_changes(tool, &routes, old, new));
        }
    }
    changes
}

fn tool_changes(
    tool: &str,
    routes: &[String],
    old: Option<&ManifestEntry>,
    new: Option<&ManifestEntry>,
) -> Vec<Change> {
    let change = |kind, breaking, path, message: &str| Change {
        tool: tool.to_owned(),
        routes: routes.to_vec(),
        kind,
        breaking,
        path,
        message: message.to_owned(),
    };
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (Some(_), None) => return vec![change(ChangeKind::Removed, true, None, "the tool was removed")],
        (None, _) => return vec![change(ChangeKind::Added, false, None, "the tool was added")],
    };
    let mut changes = Vec::new();
    if old.description != new.description {
        changes.push(change(ChangeKind::Changed, false, None, "its description changed"));
    }
    let parsed = |json: Option<&str>| json.and_then(|json| serde_json::from_str::<Value>(json).ok());
    for (subject, old, new) in [("title", old.title, new.title), ("annotations", old.annotations, new.annotations)] {
        if parsed(old) != parsed(new) {
            changes.push(change(ChangeKind::Changed, false, None, &format!("its {subject} changed")));
        }
    }
    let compared = |old: &str, new: &str, differences: fn(&Value, &Value) -> Vec<Difference>| match [old, new]
        .map(serde_json::from_str)
    {
        _ if old == new => Vec::new(),
        [Ok(old), Ok(new)] => {
            let described = |it: Difference| change(ChangeKind::Changed, it.is_breaking, Some(it.path), &it.message);
            differences(&old, &new).into_iter().map(described).collect()
        }
        _ => vec![change(ChangeKind::Changed, true, None, "its schema changed, and is nested too deeply to compare")],
    };
    match (old.parameters, new.parameters) {
        (Some(old), Some(new)) => changes.extend(compared(old, new, explain::differences)),
        (None, None) => {}
        _ => changes.push(change(ChangeKind::Changed, true, None, "only one version has a compiled schema to compare")),
    }
    match (old.output_schema, new.output_schema) {
        (Some(old), Some(new)) => changes.extend(compared(old, new, explain::output_differences)),
        (Some(_), None) => changes.push(change(ChangeKind::Changed, true, None, "its output schema was removed")),
        (None, Some(_)) => changes.push(change(ChangeKind::Changed, false, None, "it now has an output schema")),
        (None, None) => {}
    }
    changes
}
