//! Compares two sets of tool manifests.
//!
//! A change is compatible only where it is proved that every input of the old schema is an input of the new one.

mod explain;
mod schema;
mod subset;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::{fs, io};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Each route's `tools.json`, by slug.
pub type Manifests = BTreeMap<String, Manifest>;
pub type Manifest = BTreeMap<String, Entry>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Entry {
    #[serde(default)]
    description: String,
    parameters: Option<Value>,
}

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

/// Reads the `tools.json` files under an artifact folder's `routes/`.
pub fn read_manifests(routes: &Utf8Path) -> Result<Manifests, String> {
    // B4 writes the root route's manifest into `routes/` itself.
    let mut files = vec![("index".to_owned(), routes.join("tools.json"))];
    let entries = routes.read_dir_utf8().and_then(Iterator::collect::<io::Result<Vec<_>>>);
    for entry in entries.map_err(|error| format!("cannot read {routes}: {error}"))? {
        if entry.path().is_dir() {
            files.push((entry.file_name().to_owned(), entry.path().join("tools.json")));
        }
    }
    let mut manifests = Manifests::new();
    for (slug, file) in files {
        let text = match fs::read_to_string(&file) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            Err(error) => return Err(format!("cannot read {file}: {error}")),
        };
        let manifest = parse_manifest(&text).map_err(|error| format!("{file} is not a tool manifest: {error}"))?;
        manifests.insert(slug, manifest);
    }
    Ok(manifests)
}

pub fn parse_manifest(text: &str) -> serde_json::Result<Manifest> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
}

/// The changes from `old` to `new`, by tool. A shared tool's change comes once, with all its routes.
pub fn changes(old: &Manifests, new: &Manifests) -> Vec<Change> {
    type Versions<'a> = (Option<&'a Entry>, Option<&'a Entry>);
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

fn tool_changes(tool: &str, routes: &[String], old: Option<&Entry>, new: Option<&Entry>) -> Vec<Change> {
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
    match (&old.parameters, &new.parameters) {
        (Some(old), Some(new)) => changes.extend(
            explain::differences(old, new)
                .into_iter()
                .map(|it| change(ChangeKind::Changed, it.is_breaking, Some(it.path), &it.message)),
        ),
        (None, None) => {}
        _ => changes.push(change(ChangeKind::Changed, true, None, "only one version has a compiled schema to compare")),
    }
    changes
}
