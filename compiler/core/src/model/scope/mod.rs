//! Which tools a route offers, decided without running it.
//!
//! A composition depends on the route's descriptor, on folder listings, on the identity of its children, and on no more
//! of its tools than their names.

mod capabilities;
mod delegation;
mod descriptor;
mod misplaced;
mod names;
mod reader;
mod subagents;
mod warnings;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use toolc_macros::query;
use toolc_syntax::Name;
use toolc_types::{Export, Site};

pub(crate) use self::capabilities::{Capability, capability_names};
pub use self::delegation::Dispatch;
use self::descriptor::{Descriptor, Scope, descriptor_of};
pub(crate) use self::misplaced::{GUARDS, has_field};
pub(crate) use self::names::tool_names;
use self::names::{Authored, matches};
use self::reader::Named;
pub(crate) use self::subagents::{Child, exported_target};
pub(crate) use self::warnings::warnings;
use crate::diagnostics::Diagnostic;
use crate::disk::db::Db;
use crate::disk::{Dir, File};
use crate::model::route::{RouteKind, route, route_kind};
use crate::model::tool_files::ToolFiles;
use crate::program::modules::export;
use crate::program::project::Project;

/// The same route gets fewer capability tools when a parent dispatches to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Direct,
    Dispatched,
}

/// What stands between a model's call and the tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    None,
    Approve,
    /// With `allowAlways: false`.
    ApproveEveryCall,
    Constrain,
    /// A workspace tool asks for commands, and for paths outside the workspace.
    Permissions,
    Delegation,
}

/// Why a route does not offer a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Withholding {
    Denied(#[serde(skip)] Site),
    /// The list `only`, at this place, leaves it out.
    NotInOnly(#[serde(skip)] Site),
    /// `editFile`, because `writeFile` is denied at this place.
    WriteFileDenied(#[serde(skip)] Site),
    /// A capability tool that a subagent does not name in `allow` or `only`.
    NotAllowed,
}

/// Only an agent route has anything here. Any other gets all of its authored tools.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Composition {
    scope: Scope,
    stray_settings: Vec<Named>,
    is_in_subagents_folder: bool,
    /// The active ones, before the scope is applied, less those that an authored tool replaces.
    pub(crate) capabilities: Vec<&'static Capability>,
    pub(crate) replaced: Vec<&'static Capability>,
    /// By name. Includes those that delegation denies.
    pub(crate) children: Vec<Child>,
    pub(crate) skills: Vec<Name>,
    pub(crate) memory: Option<File>,
    pub(crate) state: Option<File>,
    pub(crate) reducers: Vec<File>,
    /// If there are any, the other fields are a guess, which only the declarations may use.
    pub(crate) errors: Vec<Diagnostic>,
}

#[query]
pub(crate) fn compose(db: &dyn Db, project: Project, dir: Dir) -> Arc<Composition> {
    let route = route(db, project, dir);
    let mut descriptor = Descriptor::default();
    if let Some(entry) = route.entry {
        db.note_run("compose", entry);
        if *route_kind(db, project, entry) != Ok(RouteKind::Agent) {
            return Arc::default();
        }
        descriptor = descriptor_of(db, project, entry).clone();
    }
    let mut errors = std::mem::take(&mut descriptor.errors);
    let folder = route.entry.map(|_| dir);
    let children =
        folder.map(|dir| subagents::children(db, project, dir, &descriptor, &mut errors)).unwrap_or_default();
    let skills = folder.map(|dir| capabilities::skills(db, dir)).unwrap_or_default();
    let can_dispatch = children.iter().any(Child::is_dispatchable);
    let active = capabilities::active(db, project, folder, !skills.is_empty(), can_dispatch);

    let authored = Authored::of(db, project, route);
    errors.extend(authored.clashes(&active));
    errors.extend(authored.unknown_names(&descriptor.scope, &active));
    let (replaced, capabilities) = active.into_iter().partition(|it| authored.file(&it.name).is_some());

    let with_default = |file: &File| may_export(db, project, *file, "default");
    let beside_entry = |name| folder?.file(db, name).filter(with_default);
    let state = beside_entry("state.ts");
    let reducers = state.and_then(|_| dir.subdir(db, "reducers")).map(|dir| ToolFiles::listed(db, dir, |_| true).files);
    Arc::new(Composition {
        scope: descriptor.scope,
        stray_settings: descriptor.strays,
        is_in_subagents_folder: dir.path(db).parent().and_then(|it| it.file_name()) == Some("subagents")
            && route.segments.len() > 1,
        capabilities,
        replaced,
        children,
        skills,
        memory: beside_entry("memory.ts"),
        state,
        reducers: reducers.into_iter().flatten().filter(with_default).collect(),
        errors,
    })
}

/// False only if importing `name` is sure to fail.
pub(crate) fn may_export(db: &dyn Db, project: Project, file: File, name: &str) -> bool {
    *export(db, project, file, name) != Err(Export::Missing)
}

impl Composition {
    /// How the route's path suggests that it runs.
    pub(crate) fn role(&self) -> Role {
        if self.is_in_subagents_folder { Role::Dispatched } else { Role::Direct }
    }

    /// Why the scope keeps an authored tool from the route, if it does.
    pub(crate) fn withholding(&self, name: &str) -> Option<Withholding> {
        self.scope.withholding(name)
    }

    pub(crate) fn defers(&self, name: &str) -> bool {
        self.scope.defer.iter().any(|pattern| matches(&pattern.name, name))
    }

    pub(crate) fn capability_withholding(&self, capability: &Capability, role: Role) -> Option<Withholding> {
        if capability.is_task() {
            return None;
        }
        let needs_allow = role == Role::Dispatched && !self.scope.allows(&capability.name);
        self.withholding(&capability.name).or(needs_allow.then_some(Withholding::NotAllowed))
    }

    pub(crate) fn offered_capabilities(&self, role: Role) -> impl Iterator<Item = &'static Capability> {
        self.capabilities.iter().copied().filter(move |it| self.capability_withholding(it, role).is_none())
    }

    /// Its input's schema. That of `task` names the route's subagents.
    pub(crate) fn parameters_of(&self, capability: &Capability) -> serde_json::Value {
        let mut parameters = capability.parameters.clone();
        if capability.is_task() {
            parameters["properties"]["subagent"]["enum"] = self.dispatchable().map(|it| it.name.as_str()).collect();
        }
        parameters
    }

    pub(crate) fn dispatchable(&self) -> impl Iterator<Item = &Child> {
        self.children.iter().filter(|child| child.is_dispatchable())
    }

    pub(crate) fn constrained(&self) -> impl Iterator<Item = &str> {
        self.scope.constrain.iter().map(|it| it.name.as_str())
    }

    /// Each tool or pattern that `approve` or `constrain` stands before, unless it is withheld.
    pub(crate) fn gated_tools(&self) -> BTreeMap<&str, Gate> {
        let names = self.scope.approve.iter().map(|it| &it.tool).chain(&self.scope.constrain);
        names
            .map(|it| it.name.as_str())
            .filter(|name| name.contains('*') || self.withholding(name).is_none())
            .map(|name| (name, self.gate(name)))
            .collect()
    }

    pub(crate) fn gate(&self, name: &str) -> Gate {
        let mut approvals = self.scope.approve.iter().filter(|it| matches(&it.tool.name, name)).peekable();
        if self.constrained().any(|it| it == name) {
            Gate::Constrain
        } else if approvals.peek().is_some() {
            if approvals.all(|it| it.allows_always) { Gate::Approve } else { Gate::ApproveEveryCall }
        } else {
            match self.capabilities.iter().find(|it| it.name == name) {
                Some(capability) if capability.is_task() => Gate::Delegation,
                Some(capability) if capability.is_workspace() => Gate::Permissions,
                _ => Gate::None,
            }
        }
    }
}
