//! The tools that the runtime supplies, and the files that turn them on.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::config::config;
use crate::db::Db;
use crate::disk::{Dir, EntryKind};
use crate::project::Project;

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct Capability {
    pub(crate) name: String,
    marker: Marker,
    pub(crate) parameters: Value,
    pub(crate) returns: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Marker {
    Plan,
    Skills,
    Subagents,
    Workspace,
    Memory,
}

/// The runtime reads the same file.
static CATALOG: LazyLock<Vec<Capability>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../runtime/capabilities/catalog.json")).expect("the catalog is valid")
});

/// The capability tools whose markers the route in `dir` has.
pub(super) fn active(db: &dyn Db, project: Project, dir: Dir) -> Vec<&'static Capability> {
    let config = config(db, project).as_ref().ok();
    let has_file = |dir: Dir, name| dir.kind_of(db, name) == Some(EntryKind::File);
    let has_children = |folder, file| {
        dir.subdir(db, folder)
            .is_some_and(|it| it.folders(db).filter_map(|name| it.subdir(db, name)).any(|it| has_file(it, file)))
    };
    let has_workspace = Dir::at(db, project.root(db)).kind_of(db, "workspace") == Some(EntryKind::Dir);
    let is_active = |capability: &&Capability| match capability.marker {
        Marker::Plan => has_file(dir, "plan.md"),
        Marker::Skills => has_children("skills", "SKILL.md"),
        Marker::Subagents => has_children("subagents", "index.ts"),
        Marker::Workspace => has_workspace || config.is_some_and(|config| config.has_sandbox),
        Marker::Memory => {
            let is_read_only = config.is_some_and(|config| config.memory_writes.as_deref() == Ok("off"));
            has_file(dir, "memory.ts") && !(capability.name == "remember" && is_read_only)
        }
    };
    CATALOG.iter().filter(is_active).collect()
}
