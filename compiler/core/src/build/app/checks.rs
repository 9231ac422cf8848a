//! What `check` reports beyond `typegen`, and which errors touch which route.

use jsonc_parser::common::Ranged;
use jsonc_parser::parse_to_ast;
use toolc_types::FileKind;

use super::{App, CompiledRoute};
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, File};
use crate::model::left_out::left_out;
use crate::model::next;
use crate::model::permissions::{config_faults, stored_faults};
use crate::model::route::shared_tools;
use crate::model::scope::{may_export, warnings};
use crate::model::tool::Tool;
use crate::program::broken::broken_file;
use crate::program::modules::file_kind;
use crate::text::relative;

impl App {
    pub(crate) fn add_checks(&mut self, db: &Database) {
        let project = self.project;
        let of_routes = db.map_short(&self.routes, |db, it| warnings(db, project, &it.route, &it.composition));
        let of_scopes = self.routes.iter().flat_map(|route| &route.composition.errors);
        let of_tools = self.tools().flat_map(|tool| &tool.extras.checks);
        let checks: Vec<_> = of_scopes.chain(of_tools).cloned().chain(of_routes.into_iter().flatten()).collect();
        self.diagnostics.extend(checks);
        let of_rules = config_faults(db, project, || self.tools().map(|tool| tool.name.as_str()).collect());
        self.diagnostics.extend(of_rules);
    }

    /// What would keep the app from loading in Node. A bundler's user need not care.
    pub(crate) fn add_load_checks(&mut self, db: &dyn Db) {
        self.diagnostics.extend(self.module_type_error(db));
        self.diagnostics.extend(self.middleware(db).err());
        self.diagnostics.extend(self.auth(db).err());
        self.diagnostics.extend(stored_faults(db, self.project));
    }

    /// What only matters to an app that will run on toolc's runtime.
    pub(crate) fn deployment_checks(&self, db: &dyn Db) -> Vec<Diagnostic> {
        let routes: Vec<_> = self.routes.iter().map(|it| &*it.route).collect();
        let guards = [self.middleware(db), self.auth(db)].into_iter().flatten().flatten();
        let sources: Vec<_> = self.tools().map(|tool| tool.file).chain(guards).collect();
        let mut diagnostics = left_out(db, self.project, &routes, &sources);
        if let (Some(file), Ok(None)) = (self.auth_file(db), self.auth(db)) {
            let message = "`src/auth.ts` has no default export, so the server authenticates nobody";
            let diagnostic = Diagnostic::new(Code::LeftOut, message).at(Place::path(file.path(db)));
            diagnostics.push(diagnostic.help("default-export `defineAuth({ authenticate })`, or rename the file"));
        }
        diagnostics
    }

    fn module_type_error(&self, db: &dyn Db) -> Option<Diagnostic> {
        let needs_esm = self.root.flavour.needs_esm && !next::uses_next(db, self.project);
        let file = Dir::at(db, &self.root.path).file(db, "package.json").filter(|_| needs_esm)?;
        let manifest = file
            .text(db)
            .as_ref()
            .ok()
            .and_then(|text| parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value);
        let written = manifest.as_ref().and_then(|it| it.as_object()?.get("type")).map(|it| &it.value);
        let place = match written {
            Some(value) if value.as_string_lit().is_some_and(|it| it.value == "module") => return None,
            Some(value) => Place::range(file.id(db), value.start()..value.end()),
            None => Place::path(file.path(db)),
        };
        let diagnostic = Diagnostic::new(Code::NotEsm, "the app is not an ES module package").at(place);
        Some(diagnostic.help("set `\"type\": \"module\"` in `package.json`"))
    }

    pub(crate) fn middleware(&self, db: &dyn Db) -> Result<Option<File>, Diagnostic> {
        let root = Dir::at(db, &self.root.path);
        let folders = root.subdir(db, "src").into_iter().chain([root]);
        let mut files =
            folders.filter_map(|dir| dir.file(db, "middleware.ts").or_else(|| dir.file(db, "middleware.js")));
        let file = files.find(|&file| !next::owns_middleware(db, self.project, file));
        file.map(|file| self.guard(db, file, &["default", "middleware"], "`defineMiddleware(…)`")).transpose()
    }

    /// In a Dawn app, a file without a default export is a module like any other.
    pub(crate) fn auth(&self, db: &dyn Db) -> Result<Option<File>, Diagnostic> {
        let is_reserved = self.root.flavour.augments_sdk;
        let file = self.auth_file(db).filter(|&file| is_reserved || may_export(db, self.project, file, "default"));
        file.map(|file| self.guard(db, file, &["default"], "`defineAuth({ authenticate })`")).transpose()
    }

    pub(crate) fn auth_file(&self, db: &dyn Db) -> Option<File> {
        let file = Dir::at(db, &self.root.path).subdir(db, "src")?.file(db, "auth.ts");
        file.filter(|&file| !next::owns_auth(db, self.project, file))
    }

    /// To pass over a file that guards the app would let every request through.
    fn guard(&self, db: &dyn Db, file: File, exports: &[&str], expected: &str) -> Result<File, Diagnostic> {
        if !exports.iter().any(|name| may_export(db, self.project, file, name)) {
            let message = format!("`{}` has no default export", relative(file.path(db), &self.root.path));
            let diagnostic = Diagnostic::new(Code::MissingExport, message).at(Place::path(file.path(db)));
            return Err(diagnostic.help(format!("default-export {expected}, or rename the file")));
        }
        if file_kind(db, file) == FileKind::Broken { Err(broken_file(db, file)) } else { Ok(file) }
    }

    /// The route's authored tools that its scope lets through, by name.
    pub(crate) fn offered_tools<'a>(&'a self, route: &'a CompiledRoute) -> Vec<&'a Tool> {
        let mut tools = self.tools_of(route);
        tools.retain(|tool| route.composition.withholding(&tool.name).is_none());
        tools
    }

    /// The errors that leave the route without a module. Those of other routes and of withheld tools do not.
    pub(crate) fn errors_of<'a>(&'a self, db: &'a dyn Db, route: &'a CompiledRoute) -> Vec<&'a Diagnostic> {
        let of_tools =
            self.offered_tools(route).into_iter().flat_map(|it| it.diagnostics.iter().chain(&it.extras.checks));
        let own = route.errors.iter().chain(&route.composition.errors);
        own.chain(&shared_tools(db, self.project).diagnostics).chain(of_tools).filter(|it| it.is_error()).collect()
    }
}
