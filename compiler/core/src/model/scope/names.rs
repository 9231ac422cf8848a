//! Errors about names: tools with a reserved name, and entries of a scope that match no tool.

use std::collections::BTreeMap;

use toolc_macros::query;
use toolc_syntax::Name;

use super::capabilities::{CATALOG, Capability};
use super::descriptor::Scope;
use super::reader::Named;
use crate::diagnostics::{Code, Diagnostic, Place, did_you_mean, listed};
use crate::disk::db::Db;
use crate::disk::{Dir, File};
use crate::model::route::{Route, route};
use crate::model::tool::native_tool;
use crate::model::tool_files::shared_tools;
use crate::program::project::Project;
use crate::text::locale_order;

pub(super) const TASK: &str = "task";
/// Advice compares a name with every tool's, so for all of a long list it would take quadratic time.
const MOST_ADVISED: usize = 20;
const REMOVE_IT: &str = "remove it, or add a tool file of that name";
const CLIENT_PREFIX: &str = "client_";

/// For skills and subagents.
pub(super) fn is_child_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
}

/// Whether a scope's `pattern`, in which `*` stands for any text, matches the tool `name`. No pattern matches `task`.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|first| name.strip_prefix(first)).filter(|_| name != TASK) else {
        return false;
    };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(last))
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
struct NameIndex {
    files: BTreeMap<Name, File>,
    reserved: Vec<(Name, File)>,
}

impl NameIndex {
    fn of(db: &dyn Db, project: Project, files: &[File]) -> NameIndex {
        let reserves_prefix = project.flavour(db).has_client_tools;
        let is_reserved = |name: &str| name == TASK || (reserves_prefix && name.starts_with(CLIENT_PREFIX));
        let tools = files.iter().flat_map(|&file| native_tool(db, project, file).with_parts(db, project));
        let files: BTreeMap<_, _> = tools.map(|tool| (tool.name.clone(), tool.file)).collect();
        let reserved = files.iter().filter(|(name, _)| is_reserved(name)).map(|(name, file)| (name.clone(), *file));
        NameIndex { reserved: reserved.collect(), files }
    }
}

/// Built once, so that a route's cost does not grow with the shared tools.
#[query(fact = Shared)]
fn shared_names(db: &dyn Db, project: Project) -> NameIndex {
    NameIndex::of(db, project, &shared_tools(db, project).files)
}

#[query(fact = Shared)]
fn local_names(db: &dyn Db, project: Project, dir: Dir) -> NameIndex {
    NameIndex::of(db, project, &route(db, project, dir).tools.files)
}

/// Of the shared tools, and of those of `routes`.
pub(crate) fn tool_names(db: &dyn Db, project: Project, routes: impl Iterator<Item = Dir>) -> Vec<&str> {
    let indexes = routes.map(|dir| local_names(db, project, dir)).chain([shared_names(db, project)]);
    indexes.flat_map(|index| index.files.keys().map(Name::as_str)).collect()
}

/// A route's tool files by name.
pub(super) struct Authored<'db> {
    db: &'db dyn Db,
    route: &'db Route,
    shared: &'db NameIndex,
    local: &'db NameIndex,
}

impl<'db> Authored<'db> {
    pub(super) fn of(db: &'db dyn Db, project: Project, route: &'db Route) -> Self {
        Authored { db, route, shared: shared_names(db, project), local: local_names(db, project, route.dir) }
    }

    pub(super) fn file(&self, name: &str) -> Option<File> {
        self.local.files.get(name).or_else(|| self.shared.files.get(name)).copied()
    }

    /// The shared tools that `pattern` means here.
    pub(super) fn shared_matches<'a>(&'a self, pattern: &'a str) -> Vec<&'a str> {
        let shared = &self.shared.files;
        let mut names: Vec<_> = if pattern.contains('*') {
            shared.keys().map(Name::as_str).filter(|name| matches(pattern, name)).collect()
        } else {
            Vec::from_iter(shared.contains_key(pattern).then_some(pattern))
        };
        names.retain(|name| !self.local.files.contains_key(*name));
        names
    }

    pub(super) fn clashes(&self, active: &[&Capability]) -> Vec<Diagnostic> {
        let at = |file: File, code, message| Diagnostic::new(code, message).at(Place::path(file.path(self.db)));
        let reserved = self.shared.reserved.iter().chain(&self.local.reserved).map(|&(ref name, file)| {
            match name.as_str() {
                TASK => at(file, Code::ToolClash, "the name `task` is reserved for dispatching to subagents".into()),
                name => {
                    let message =
                        format!("`{name}` starts with `{CLIENT_PREFIX}`, which is reserved for a client's tools");
                    at(file, Code::BadScope, message)
                }
            }
            .help("rename the file")
        });
        let clashes = active.iter().filter(|it| !it.is_workspace() && !it.is_task()).filter_map(|capability| {
            let (name, pathname) = (&capability.name, &self.route.pathname);
            let diagnostic = at(self.file(name)?, Code::ToolClash, format!("`{pathname}` has a built-in `{name}` too"));
            Some(diagnostic.help(format!("rename the file; the built-in tool comes with {}", capability.requirement())))
        });
        reserved.chain(clashes).collect()
    }

    pub(super) fn unknown_names(&self, scope: &Scope, active: &[&Capability]) -> Vec<Diagnostic> {
        let mentions = (scope.allow.iter().map(|it| ("allow", it)))
            .chain(scope.only.iter().flat_map(|it| &it.1.entries).map(|it| ("only", it)))
            .chain(scope.deny.entries.iter().map(|it| ("deny", it)))
            .chain(scope.approve.iter().map(|it| ("approve", &it.tool)))
            .chain(scope.constrain.iter().map(|it| ("constrain", it)))
            .chain(scope.defer.iter().map(|it| ("defer", it)));
        let (mut available, mut unknown) = (None, 0);
        let errors = mentions.filter_map(|(list, Named { name, site })| {
            let is_pattern = !matches!(list, "allow" | "constrain") && name.contains('*');
            let diagnostic = if is_pattern && self.names(active).any(|tool| matches(name, tool)) {
                return None;
            } else if name == TASK {
                Diagnostic::new(Code::BadDelegation, format!("`task` can't be named in `tools.{list}`")).help(
                    "remove it, and control dispatch with `delegation`, as in `delegation: { default: \"deny\" }`",
                )
            } else if self.file(name).is_none() && !active.iter().any(|it| it.name == *name) {
                let fault = if is_pattern { "matches no" } else { "is not a" };
                let message = format!("`tools.{list}` names `{name}`, which {fault} tool of `{}`", self.route.pathname);
                let available = available.get_or_insert_with(|| self.available(active));
                unknown += 1;
                let help = if unknown > MOST_ADVISED { REMOVE_IT.into() } else { advice(name, available) };
                Diagnostic::new(Code::BadScope, message).help(help)
            } else {
                return None;
            };
            Some(diagnostic.at(*site))
        });
        errors.collect()
    }

    fn names<'a>(&'a self, active: &[&'a Capability]) -> impl Iterator<Item = &'a str> {
        let authored = self.shared.files.keys().chain(self.local.files.keys()).map(Name::as_str);
        authored.chain(active.iter().map(|it| it.name.as_str()))
    }

    fn available<'a>(&'a self, active: &[&'a Capability]) -> Vec<&'a str> {
        let mut names: Vec<_> = self.names(active).filter(|name| *name != TASK).collect();
        names.sort_by(|left, right| locale_order(left, right));
        names.dedup();
        names
    }
}

fn advice(name: &str, available: &[&str]) -> String {
    let first = match CATALOG.iter().find(|it| it.name == name) {
        Some(capability) => format!("remove it: the built-in `{name}` exists only with {}", capability.requirement()),
        None if name.contains('*') => "a pattern must match a tool, and `allow` and `constrain` take none".into(),
        None => did_you_mean(name, available).unwrap_or_else(|| REMOVE_IT.into()),
    };
    if available.is_empty() { first } else { format!("{first}\navailable: {}", listed(available)) }
}
