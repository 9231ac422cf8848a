//! Guards in files that toolc never loads, because their names are only close to the ones that it does.

use super::config::config_file;
use super::entry_points::{auth_file, middleware};
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Dir, File};
use crate::program::project::Project;
use crate::text::relative;

const ENDINGS: [&str; 9] = [".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".json", "/index.ts"];
const FOLDERS: [&str; 3] = ["", "src/", "src/app/"];

/// Beside the file that is loaded, a namesake may be its import or its compiled form, and is not reported.
pub(crate) fn passed_over_guards(db: &dyn Db, project: Project) -> Vec<Diagnostic> {
    let mut diagnostics = passed_over_config(db, project);
    // These two are only warnings, since the app's own server may be handing them to an adapter.
    if auth_file(db, project).is_none() {
        diagnostics.extend(passed_over(db, project, Code::IdleSetting, "src/auth.ts", "defineAuth"));
    }
    if middleware(db, project) == Ok(None) {
        diagnostics.extend(passed_over(db, project, Code::IdleSetting, "src/middleware.ts", "defineMiddleware"));
    }
    diagnostics
}

/// These are errors. The runtime never sees such a file, and so can't refuse it.
pub(crate) fn passed_over_config(db: &dyn Db, project: Project) -> Vec<Diagnostic> {
    if config_file(db, project).is_some() {
        return Vec::new();
    }
    passed_over(db, project, Code::BadRule, project.flavour(db).config_file, "permissions")
}

/// One diagnostic for each namesake of `loaded` that has `marker` in its text.
fn passed_over(db: &dyn Db, project: Project, code: Code, loaded: &str, marker: &str) -> Vec<Diagnostic> {
    let mut files = namesakes(db, project, loaded.trim_start_matches("src/").trim_end_matches(".ts"));
    files.retain(|file| file.text(db).as_ref().is_ok_and(|text| text.contains(marker)));
    let diagnostics = files.iter().map(|file| {
        let path = relative(file.path(db), project.root(db));
        Diagnostic::new(code, format!("toolc does not load `{path}`, so it guards nothing"))
            .at(Place::path(file.path(db)))
            .help(format!("move it to `{loaded}`, or export it again from there"))
    });
    diagnostics.collect()
}

fn namesakes(db: &dyn Db, project: Project, name: &str) -> Vec<File> {
    let root = Dir::at(db, project.root(db));
    let paths = FOLDERS.iter().flat_map(|folder| ENDINGS.map(|ending| format!("{folder}{name}{ending}")));
    paths.filter_map(|path| file_below(db, root, &path)).collect()
}

fn file_below(db: &dyn Db, dir: Dir, path: &str) -> Option<File> {
    match path.split_once('/') {
        Some((folder, rest)) => file_below(db, dir.subdir(db, folder)?, rest),
        None => dir.file(db, path),
    }
}
