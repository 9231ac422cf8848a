//! Finds apps: the one around a folder, or all of those below it.

use camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, EntryKind, Failure, File};
use crate::flavour::{B4, FLAVOURS, Flavour};
use crate::model::route::RouteKind;
use crate::program::modules::surface;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AppRoot {
    pub(crate) path: Utf8PathBuf,
    pub(crate) flavour: &'static Flavour,
}

/// The nearest folder with a config and a `package.json`, or else the nearest package that has routes or tools.
pub(crate) fn app_around(db: &dyn Db, start: &Utf8Path) -> Result<AppRoot, Diagnostic> {
    // Listing the folders above the app would make every build depend on their other contents.
    let packages =
        || start.ancestors().filter(|it| *File::at(db, &it.join("package.json")).text(db) != Err(Failure::Missing));
    let packages = || packages().map(|folder| Dir::at(db, folder));
    let plain = |dir: Dir| {
        let has_sources = source_dir(db, dir, "tools").or_else(|| source_dir(db, dir, "app")).is_some();
        has_sources.then(|| AppRoot { path: dir.path(db).into(), flavour: B4 })
    };
    packages().find_map(|dir| configured(db, dir).or_else(|| plain(dir))).ok_or_else(|| {
        Diagnostic::new(Code::NoApp, format!("there is no app at or above `{start}`")).help(
            "an app is a folder with a `package.json`, and `b4.config.ts`, `src/tools` or `src/app`\n\
             run `toolc init` to start one, or pass `--cwd` or `--workspace` to find yours",
        )
    })
}

fn configured(db: &dyn Db, dir: Dir) -> Option<AppRoot> {
    let flavour = FLAVOURS.into_iter().find(|flavour| dir.kind_of(db, flavour.config_file) == Some(EntryKind::File))?;
    Some(AppRoot { path: dir.path(db).into(), flavour })
}

pub(crate) fn source_dir(db: &dyn Db, root: Dir, name: &str) -> Option<Dir> {
    root.subdir(db, "src")?.subdir(db, name)
}

/// Every app at or below `start` that no `.gitignore` hides, by path.
pub(crate) fn apps_below(db: &Database, start: &Utf8Path) -> Result<Vec<AppRoot>, Diagnostic> {
    let depth = start.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let mut above: Vec<_> =
        start.ancestors().skip(1).take(depth).map(|it| File::at(db, &it.join(".gitignore"))).collect();
    above.reverse();
    let above: Vec<_> = above.into_iter().filter_map(|file| gitignore(db, file)).collect();
    let apps = search(db, Dir::at(db, start), &above.iter().collect::<Vec<_>>());
    if apps.is_empty() {
        let diagnostic =
            Diagnostic::new(Code::NoApp, format!("there is no app below `{start}`")).at(Place::path(start));
        return Err(diagnostic
            .help("an app is a folder with a `package.json`, and `b4.config.ts`, `src/tools` or routes in `src/app`"));
    }
    Ok(apps)
}

fn search(db: &Database, dir: Dir, outer: &[&Gitignore]) -> Vec<AppRoot> {
    let own = dir.file(db, ".gitignore").and_then(|file| gitignore(db, file));
    let ignores: Vec<_> = outer.iter().copied().chain(&own).collect();
    let is_ignored = |path: &Utf8PathBuf| {
        ignores
            .iter()
            .rev()
            .map(|ignore| ignore.matched(path, true))
            .find(|it| !it.is_none())
            .is_some_and(|it| it.is_ignore())
    };
    let children = dir.folders(db).filter(|name| !name.starts_with('.') && *name != "node_modules");
    let children: Vec<_> = children.map(|name| dir.path(db).join(name)).filter(|path| !is_ignored(path)).collect();
    let here = dir.kind_of(db, "package.json").and_then(|_| configured(db, dir).or_else(|| unconfigured(db, dir)));
    here.into_iter()
        .chain(db.map(&children, |db, path| search(db, Dir::at(db, path), &ignores)).into_iter().flatten())
        .collect()
}

/// Next.js and Angular packages have `src/app` too, so that folder counts only if it holds something like a route.
fn unconfigured(db: &Database, dir: Dir) -> Option<AppRoot> {
    let routes = |db: &Database, dir: Dir| {
        let is_route = dir.file(db, "index.ts").is_some_and(|entry| {
            let exports = |name: &str| surface(db, entry).names.iter().any(|it| it == name);
            dir.subdir(db, "tools").is_some()
                || RouteKind::ALL.iter().any(|kind| exports(kind.name()))
                || (exports("default") && entry.text(db).as_ref().is_ok_and(|text| text.contains("agent(")))
        });
        Vec::from_iter(is_route.then_some(()))
    };
    let has_routes = || source_dir(db, dir, "app").is_some_and(|app| !app.walk(db, &|_, _| true, &routes).is_empty());
    (source_dir(db, dir, "tools").is_some() || has_routes()).then(|| AppRoot { path: dir.path(db).into(), flavour: B4 })
}

fn gitignore(db: &dyn Db, file: File) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(file.folder(db));
    for line in file.text(db).as_ref().ok()?.lines() {
        // Git passes over a malformed pattern too.
        _ = builder.add_line(None, line);
    }
    builder.build().ok()
}
