//! A route's children: those in its `subagents/` folder, and those that its descriptor names.
//!
//! A child with an error of its own stays a child, so that the parent keeps working.

use toolc_syntax::Name;
use toolc_types::{FileKind, Site};

use super::delegation::Dispatch;
use super::descriptor::{Descriptor, Target, identity};
use super::names::is_child_name;
use super::reader::Named;
use crate::diagnostics::{Code, Diagnostic, Place, or_choices};
use crate::disk::db::Db;
use crate::disk::{Dir, File};
use crate::model::route::{RouteKind, is_passed_over, route, route_kind};
use crate::program::broken::broken_file;
use crate::program::modules::file_kind;
use crate::program::project::Project;
use crate::record::digest;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Child {
    pub(crate) name: Name,
    pub(crate) dir: Dir,
    pub(crate) pathname: String,
    pub(crate) description: Option<Name>,
    pub(crate) dispatch: Dispatch,
    /// The key in `subagents`, for a child by descriptor.
    pub(crate) alias: Option<Site>,
}

impl Child {
    pub(crate) fn is_dispatchable(&self) -> bool {
        self.dispatch != Dispatch::Deny
    }
}

fn error(message: String, place: impl Into<Place>, help: &str) -> Diagnostic {
    Diagnostic::new(Code::BadDelegation, message).at(place).help(help)
}

pub(super) fn children(
    db: &dyn Db,
    project: Project,
    dir: Dir,
    descriptor: &Descriptor,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Child> {
    let mut children: Vec<Child> = Vec::new();
    let mut add = |name: &str, dir: Dir, entry: File, alias: Option<Site>| {
        let place = alias.map_or_else(|| Place::path(entry.path(db)), Place::from);
        let place_of = |it: &Child| it.alias.map_or_else(|| Place::path(it.dir.path(db).join("index.ts")), Place::from);
        let pathname = route(db, project, dir).pathname.clone();
        if let Some(other) = children.iter().find(|it| it.dir == dir) {
            // An alias replaces the folder's name.
            return alias.map(|_| {
                let message = format!("the route `{pathname}` is a subagent twice, as `{}` and `{name}`", other.name);
                error(message, place, "keep one alias").note(place_of(other), "the first alias")
            });
        }
        if !is_child_name(name) {
            let help = "start it with a letter or a digit, and use only those, `_` and `-`";
            return Some(error(format!("`{name}` can't be the name of a subagent"), place, help));
        }
        if let Some(other) = children.iter().find(|it| it.name == name) {
            let message = format!("two subagents are called `{name}`: `{}` and `{pathname}`", other.pathname);
            return Some(error(message, place_of(other), "choose another alias").note(place, "the other subagent"));
        }
        let identity = identity(db, project, entry).as_ref();
        if route_kind(db, project, entry).as_ref().is_ok_and(|kind| *kind != RouteKind::Agent || identity.is_none()) {
            let help = "default-export `agent({ … })` from it, or move it out of `subagents/`";
            return Some(error(format!("the subagent `{name}` is not an `agent()` descriptor"), place, help));
        }
        let (description, dispatch) = (identity.and_then(|it| it.description.clone()), descriptor.delegation.of(name));
        children.push(Child { name: name.into(), dir, pathname, description, dispatch, alias });
        None
    };
    for alias in &descriptor.aliases {
        match alias.target.map(|target| route_of(db, project, &alias.key, target)) {
            Some(Ok((dir, entry))) => errors.extend(add(&alias.key.name, dir, entry, Some(alias.key.site))),
            Some(Err(diagnostic)) => errors.push(diagnostic),
            None => {}
        }
    }
    for (name, dir, entry) in in_folder(db, project, dir) {
        errors.extend(add(name, dir, entry, None));
    }
    // The alias may be in the part that is unknown.
    if !errors.iter().any(|it| it.code == Code::UnknownScope) {
        errors.extend(stray_rules(descriptor, &children));
    }
    children.sort_by(|left, right| left.name.cmp(&right.name));
    children
}

fn in_folder(db: &dyn Db, project: Project, parent: Dir) -> Vec<(&str, Dir, File)> {
    let folder = parent.folders(db).find(|name| *name == "subagents").and_then(|name| parent.subdir(db, name));
    let Some(folder) = folder else { return Vec::new() };
    let routes =
        folder.folders(db).filter(|name| !name.starts_with('_') && *name != "node_modules").filter_map(|name| {
            let dir = folder.subdir(db, name)?;
            Some((name, dir, dir.file(db, "index.ts")?))
        });
    routes.filter(|&(.., entry)| !is_passed_over(db, project, entry)).collect()
}

/// A digest of what another route gets when it imports this one as a subagent.
pub(crate) fn exported_target(db: &dyn Db, project: Project, entry: File) -> Option<u64> {
    if file_kind(db, entry) == FileKind::Broken {
        return Some(digest(&Target::Broken(entry.id())));
    }
    identity(db, project, entry).as_ref().map(|identity| digest(&Target::Made(identity.made_at)))
}

fn route_of(db: &dyn Db, project: Project, key: &Named, target: Target) -> Result<(Dir, File), Diagnostic> {
    let mut dirs = project.exporters(digest(&target)).entries(db);
    dirs.sort_by_key(|dir| dir.path(db).as_str());
    match &dirs.into_iter().filter_map(|dir| Some((dir, dir.file(db, "index.ts")?))).collect::<Vec<_>>()[..] {
        [] if let Target::Broken(file) = target => Err(broken_file(db, File::from(file))),
        [only] => Ok(*only),
        [] => {
            let help = "move it to the `index.ts` of a folder of its own, and import that file's default export";
            Err(error(format!("no route exports the subagent `{}`", key.name), key.site, help))
        }
        several => {
            let pathnames: Vec<_> =
                several.iter().map(|it| format!("`{}`", route(db, project, it.0).pathname)).collect();
            let message = format!("several routes export the subagent `{}`: {}", key.name, pathnames.join(", "));
            Err(error(message, key.site, "give each route its own call of `agent()`"))
        }
    }
}

fn stray_rules(descriptor: &Descriptor, children: &[Child]) -> Vec<Diagnostic> {
    let aliases: Vec<_> = descriptor.aliases.iter().map(|alias| alias.key.name.as_str()).collect();
    let keys = descriptor.delegation.rules.iter().map(|(key, _)| key);
    let stray = keys.filter(|key| !aliases.contains(&key.name.as_str())).map(|Named { name, site }| {
        let help = if aliases.is_empty() || children.iter().any(|child| child.name == *name) {
            "a rule needs an alias: import the child's `index.ts`, and list it in `subagents`".into()
        } else {
            or_choices(name, &aliases)
        };
        error(format!("there is a rule for `{name}`, which is not in `subagents`"), *site, &help)
    });
    stray.collect()
}
