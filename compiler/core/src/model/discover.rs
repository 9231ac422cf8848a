//! Finds apps: the one around a folder, or all of those below it.

use camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use strum::VariantArray;
use toolc_macros::query;

use super::route::RouteKind;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Dir, Failure, File, entry_kind};
use crate::program::barrels::surface;
use crate::program::project::{Project, configured_flavour};

/// The nearest package that has a config, routes or tools.
pub(crate) fn app_around(db: &dyn Db, start: &Utf8Path) -> Result<Project, Diagnostic> {
    // Listing the folders above the app would make every build depend on their other contents.
    let is_package = |folder: &&Utf8Path| *File::at(db, &folder.join("package.json")).text(db) != Err(Failure::Missing);
    let is_app = |&dir: &Dir| {
        configured_flavour(db, dir).is_some() || ["tools", "app"].iter().any(|it| source_dir(db, dir, it).is_some())
    };
    let root = start.ancestors().filter(is_package).map(|folder| Dir::at(db, folder)).find(is_app);
    root.map(|dir| Project(dir.0)).ok_or_else(|| {
        Diagnostic::new(Code::NoApp, format!("there is no app at or above `{start}`")).help(
            "an app is a folder with a `package.json`, and `b4.config.ts`, `src/tools` or `src/app`\n\
             run `toolc init` to start one, or pass `--cwd` or `--workspace` to find yours",
        )
    })
}

pub(crate) fn source_dir(db: &dyn Db, root: Dir, name: &str) -> Option<Dir> {
    root.subdir(db, "src")?.subdir(db, name)
}

pub(crate) fn no_app_below(start: &Utf8Path) -> Diagnostic {
    Diagnostic::new(Code::NoApp, format!("there is no app below `{start}`"))
        .at(Place::path(start))
        .help("an app is a folder with a `package.json`, and `b4.config.ts`, `src/tools` or routes in `src/app`")
}

/// The first by path, at or below `folder`, in the workspace at `start`.
pub(crate) fn first_app_below(db: &dyn Db, start: &Utf8Path, folder: &Utf8Path) -> Option<Project> {
    let dir = Dir::at(db, folder);
    if is_app(db, dir) {
        return Some(Project::at(db, folder));
    }
    folders_to_search(db, start, dir).iter().find_map(|folder| first_app_below(db, start, folder))
}

/// Whether a folder of a workspace is an app.
pub(crate) fn is_app(db: &dyn Db, dir: Dir) -> bool {
    dir.kind_of(db, "package.json").is_some()
        && (configured_flavour(db, dir).is_some()
            || source_dir(db, dir, "tools").is_some()
            || source_dir(db, dir, "app").is_some_and(|app| has_routes(db, app)))
}

/// Next.js and Angular packages have `src/app` too, so that folder counts only if it holds something like a route.
fn has_routes(db: &dyn Db, dir: Dir) -> bool {
    let is_route = dir.file(db, "index.ts").is_some_and(|entry| {
        let exports = |name: &str| surface(db, entry).names.iter().any(|it| it == name);
        dir.subdir(db, "tools").is_some()
            || RouteKind::VARIANTS.iter().any(|kind| exports(kind.into_str()))
            || (exports("default") && entry.text(db).as_ref().is_ok_and(|text| text.contains("agent(")))
    });
    is_route || dir.folders(db).filter_map(|name| dir.subdir(db, name)).any(|dir| has_routes(db, dir))
}

/// The folders in `dir` that no `.gitignore` hides from the workspace at `start`.
pub(crate) fn folders_to_search(db: &dyn Db, start: &Utf8Path, dir: Dir) -> Vec<Utf8PathBuf> {
    let names = dir.folders(db).filter(|name| !name.starts_with('.') && *name != "node_modules");
    let mut folders: Vec<_> = names.map(|name| dir.path(db).join(name)).collect();
    if folders.is_empty() {
        return folders;
    }
    let top = start.ancestors().find(|folder| db.disk().exists(&folder.join(".git"))).unwrap_or(start);
    let may_have_rules =
        |folder: &&Utf8Path| !folder.starts_with(start) || entry_kind(db, Dir::at(db, folder), ".gitignore").is_some();
    let above = dir.path(db).ancestors().take_while(|folder| folder.starts_with(top)).filter(may_have_rules);
    let rules: Vec<_> = above.map(|folder| &ignore_rules(db, File::at(db, &folder.join(".gitignore"))).0).collect();
    folders.retain(|path| {
        !rules.iter().map(|it| it.matched(path, true)).find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    });
    folders
}

struct IgnoreRules(Gitignore);

/// They can't be compared, so any edit counts as a change.
impl PartialEq for IgnoreRules {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[query]
fn ignore_rules(db: &dyn Db, file: File) -> IgnoreRules {
    let mut builder = GitignoreBuilder::new(file.folder(db));
    for line in file.text(db).as_deref().unwrap_or_default().lines() {
        // Git passes over a malformed pattern too.
        _ = builder.add_line(None, line);
    }
    IgnoreRules(builder.build().unwrap_or_else(|_| Gitignore::empty()))
}
