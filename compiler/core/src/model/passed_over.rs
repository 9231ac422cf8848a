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
    let mut diagnostics = Vec::new();
    let mut report = |code, loaded: &str, marker: &str| {
        let name = loaded.trim_start_matches("src/").trim_end_matches(".ts");
        for file in namesakes(db, project, name) {
            if file.text(db).as_ref().is_ok_and(|text| text.contains(marker)) {
                let path = relative(file.path(db), project.root(db));
                let diagnostic = Diagnostic::new(code, format!("toolc does not load `{path}`, so it guards nothing"));
                let help = format!("move it to `{loaded}`, or export it again from there");
                diagnostics.push(diagnostic.at(Place::path(file.path(db))).help(help));
            }
        }
    };
    if config_file(db, project).is_none() {
        report(Code::BadRule, project.flavour(db).config_file, "permissions");
    }
    // These two are only warnings, since the app's own server may be handing them to an adapter.
    if auth_file(db, project).is_none() {
        report(Code::IdleSetting, "src/auth.ts", "defineAuth");
    }
    if middleware(db, project) == Ok(None) {
        report(Code::IdleSetting, "src/middleware.ts", "defineMiddleware");
    }
    diagnostics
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
