//! Guards in files that toolc never loads, because their names are only close to the ones that it does.

use super::config::config_file;
use super::guards::app_guards;
use super::next::names_sdk;
use super::skipped::source_stem;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Dir, File};
use crate::program::project::Project;
use crate::text::relative;

const ENDINGS: [&str; 9] = [".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".json", "/index.ts"];
const FOLDERS: [&str; 3] = ["", "src/", "src/app/"];

/// `defineAuth` and `defineMiddleware` in the files of `dir` that are named after either, or in any file of `src/`.
///
/// In an app that has such a guard, another may be its import or its compiled form, and is not reported.
pub(crate) fn passed_over_guards(db: &dyn Db, project: Project, dir: Dir) -> Vec<Diagnostic> {
    let is_source_root = dir.path(db) == project.root(db).join("src");
    let mut diagnostics = Vec::new();
    for (name, marker) in [("auth", "defineAuth"), ("middleware", "defineMiddleware")] {
        let is_namesake = |entry: &str| entry.to_lowercase().contains(name);
        let entries = dir.entries(db).iter().filter(|it| is_source_root || is_namesake(&it.name));
        let files = entries.filter_map(|entry| match source_stem(&entry.name) {
            Some(_) => dir.file(db, &entry.name),
            None => dir.subdir(db, &entry.name).filter(|_| is_namesake(&entry.name))?.file(db, "index.ts"),
        });
        let files = files.filter(|_| app_guards(db, project).names.iter().all(|it| it != name));
        let calls = |line: &str| {
            !line.trim_start().starts_with(['/', '*'])
                && ["(", "<"].iter().any(|it| line.contains(&[marker, it].concat()))
        };
        let guards = files.filter(|&file| names_sdk(db, file) && file.text(db).iter().any(|it| it.lines().any(calls)));
        diagnostics
            .extend(guards.map(|file| not_loaded(db, project, Code::UnloadedGuard, file, &format!("src/{name}.ts"))));
    }
    diagnostics
}

/// Where to look for those, apart from the routes' own folders.
pub(crate) fn guard_folders(db: &dyn Db, project: Project) -> Vec<Dir> {
    let root = project.dir();
    let source = root.subdir(db, "src");
    let below = source.into_iter().flat_map(|dir| dir.folders(db).filter_map(move |name| dir.subdir(db, name)));
    [root].into_iter().chain(source).chain(below.filter(|dir| dir.path(db).file_name() != Some("tools"))).collect()
}

/// An error for permissions in a config file that is not loaded. The runtime never sees that file, so only this can
/// report it.
pub(crate) fn passed_over_config(db: &dyn Db, project: Project) -> Vec<Diagnostic> {
    if config_file(db, project).is_some() {
        return Vec::new();
    }
    let loaded = project.flavour(db).config_file;
    let stem = loaded.trim_end_matches(".ts");
    let paths = FOLDERS.iter().flat_map(|folder| ENDINGS.map(|ending| format!("{folder}{stem}{ending}")));
    let files = paths.filter_map(|path| project.file(db, &path));
    let configs = files.filter(|file| file.text(db).as_ref().is_ok_and(|text| text.contains("permissions")));
    configs.map(|file| not_loaded(db, project, Code::BadRule, file, loaded)).collect()
}

fn not_loaded(db: &dyn Db, project: Project, code: Code, file: File, loaded: &str) -> Diagnostic {
    let path = relative(file.path(db), project.root(db));
    Diagnostic::new(code, format!("toolc does not load `{path}`, so it guards nothing"))
        .at(Place::path(file.path(db)))
        .help(format!("make it the default export of `{loaded}`"))
}
