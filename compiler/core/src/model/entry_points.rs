//! The files through which a server loads an app: its `package.json`, its middleware and its `auth.ts`.

use toolc_types::FileKind;

use super::left_out::left_out_of_app;
use super::next;
use super::scope::may_export;
use super::tool_files::shared_tools;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::File;
use crate::disk::db::Db;
use crate::program::broken::broken_file;
use crate::program::modules::file_kind;
use crate::program::project::Project;
use crate::program::tsconfig::{json_of, place};
use crate::text::relative;

/// What would keep the app from loading in Node.
pub(crate) fn load_errors(db: &dyn Db, project: Project) -> Vec<Diagnostic> {
    let errors = [module_type_error(db, project), middleware(db, project).err(), auth(db, project).err()];
    errors.into_iter().flatten().collect()
}

/// What only matters to an app that will run on toolc's runtime, apart from its routes.
pub(crate) fn deployment_faults(db: &dyn Db, project: Project) -> Vec<Diagnostic> {
    let guards = [middleware(db, project), auth(db, project)].into_iter().flatten().flatten();
    let sources: Vec<_> = shared_tools(db, project).files.iter().copied().chain(guards).collect();
    let mut diagnostics = left_out_of_app(db, project, &sources);
    if let (Some(file), Ok(None)) = (auth_file(db, project), auth(db, project)) {
        let message = "`src/auth.ts` has no default export, so the server authenticates nobody";
        let diagnostic = Diagnostic::new(Code::LeftOut, message).at(Place::path(file.path(db)));
        let diagnostic = Diagnostic { concerns_guard: true, ..diagnostic };
        diagnostics.push(diagnostic.help("default-export `defineAuth({ authenticate })`, or rename the file"));
    }
    diagnostics
}

fn module_type_error(db: &dyn Db, project: Project) -> Option<Diagnostic> {
    if !project.flavour(db).needs_esm || next::uses_next(db, project) {
        return None;
    }
    let file = project.file(db, "package.json")?;
    let manifest = json_of(db, file);
    let written = manifest.as_ref().and_then(|it| it.as_object()?.get("type")).map(|it| &it.value);
    let place = match written {
        Some(value) if value.as_string_lit().is_some_and(|it| it.value == "module") => return None,
        Some(value) => place(file, value),
        None => Place::path(file.path(db)),
    };
    let diagnostic = Diagnostic::new(Code::NotEsm, "the app is not an ES module package").at(place);
    Some(diagnostic.help("set `\"type\": \"module\"` in `package.json`"))
}

pub(crate) fn middleware_file(db: &dyn Db, project: Project) -> Option<File> {
    let in_folder = |folder| ["ts", "js"].iter().find_map(|it| project.file(db, &format!("{folder}middleware.{it}")));
    ["src/", ""].into_iter().filter_map(in_folder).find(|&file| !next::owns_middleware(db, project, file))
}

pub(crate) fn middleware(db: &dyn Db, project: Project) -> Result<Option<File>, Diagnostic> {
    let exports: &[&str] = if project.flavour(db).augments_sdk { &["default"] } else { &["default", "middleware"] };
    middleware_file(db, project).map(|file| guard(db, project, file, exports, "`defineMiddleware(…)`")).transpose()
}

/// In a Dawn app, a file without a default export is a module like any other.
pub(crate) fn auth(db: &dyn Db, project: Project) -> Result<Option<File>, Diagnostic> {
    let is_reserved = project.flavour(db).augments_sdk;
    let file = auth_file(db, project).filter(|&file| is_reserved || may_export(db, project, file, "default"));
    file.map(|file| guard(db, project, file, &["default"], "`defineAuth({ authenticate })`")).transpose()
}

pub(crate) fn auth_file(db: &dyn Db, project: Project) -> Option<File> {
    project.file(db, "src/auth.ts").filter(|&file| !next::owns_auth(db, project, file))
}

/// A guard's file without the expected export is an error, since ignoring it would let every request through.
fn guard(db: &dyn Db, project: Project, file: File, exports: &[&str], expected: &str) -> Result<File, Diagnostic> {
    if !exports.iter().any(|name| may_export(db, project, file, name)) {
        let message = format!("`{}` has no default export", relative(file.path(db), project.root(db)));
        let diagnostic = Diagnostic::new(Code::MissingExport, message).at(Place::path(file.path(db)));
        return Err(diagnostic.help(format!("default-export {expected}, or rename the file")));
    }
    if file_kind(db, file) == FileKind::Broken { Err(broken_file(db, file)) } else { Ok(file) }
}
