//! The tools that the runtime supplies, and the files that turn them on.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;
use toolc_syntax::Name;

use super::names::is_child_name;
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, entry_kind};
use crate::model::config::config;
use crate::program::project::Project;

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct Capability {
    pub(crate) name: String,
    marker: Marker,
    pub(crate) description: String,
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
pub(super) static CATALOG: LazyLock<Vec<Capability>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../../runtime/capabilities/catalog.json"))
        .expect("the catalog is valid")
});

pub(crate) fn capability_names() -> impl Iterator<Item = &'static str> {
    CATALOG.iter().map(|it| it.name.as_str())
}

impl Capability {
    pub(crate) fn is_task(&self) -> bool {
        self.marker == Marker::Subagents
    }

    pub(super) fn is_workspace(&self) -> bool {
        self.marker == Marker::Workspace
    }

    /// What turns it on, in the user's words.
    pub(super) fn requirement(&self) -> &'static str {
        match self.marker {
            Marker::Plan => "a `plan.md` in the route's folder",
            Marker::Skills => "a `skills/<name>/SKILL.md` in the route's folder",
            Marker::Subagents => "a subagent",
            Marker::Workspace => "a `workspace/` folder in the app's root",
            Marker::Memory if self.name == "remember" => {
                "a `memory.ts` in the route's folder, and `memory.writes` other than `off`"
            }
            Marker::Memory => "a `memory.ts` in the route's folder",
        }
    }
}

pub(super) fn skills(db: &dyn Db, dir: Dir) -> Vec<Name> {
    let Some(skills) = dir.subdir(db, "skills") else { return Vec::new() };
    let is_skill =
        |name: &str| is_child_name(name) && skills.subdir(db, name).and_then(|it| it.file(db, "SKILL.md")).is_some();
    skills.folders(db).filter(|name| is_skill(name)).map(Name::from).collect()
}

/// The capability tools whose markers a route has. An implied route has no `folder`.
pub(super) fn active(
    db: &dyn Db,
    project: Project,
    folder: Option<Dir>,
    has_skills: bool,
    can_dispatch: bool,
) -> Vec<&'static Capability> {
    let config = config(db, project).as_ref().ok();
    let has_file = |name| folder.and_then(|dir| dir.file(db, name)).is_some();
    let has_workspace =
        entry_kind(db, project.dir(), "workspace") == Some(EntryKind::Dir) || config.is_some_and(|it| it.has_sandbox);
    let is_active = |capability: &&Capability| match capability.marker {
        Marker::Plan => has_file("plan.md"),
        Marker::Skills => has_skills,
        Marker::Subagents => can_dispatch,
        Marker::Workspace => has_workspace,
        Marker::Memory => {
            let is_read_only = config.is_some_and(|config| config.memory_writes.as_deref() == Some("off"));
            has_file("memory.ts") && !(capability.name == "remember" && is_read_only)
        }
    };
    CATALOG.iter().filter(is_active).collect()
}
