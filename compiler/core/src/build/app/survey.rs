//! Visits a whole app: its settings, its routes and their tools.

use camino::Utf8Path;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::{App, CompiledRoute};
use crate::build::checker::Checker;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, EntryKind, Failure, File, Look};
use crate::model::config::{AppConfig, config};
use crate::model::discover::source_dir;
use crate::model::route::{Route, RouteKind, is_passed_over, name_is_not_text, route, route_kind, shared_tools};
use crate::model::scope::compose;
use crate::model::skipped::skipped_tools;
use crate::model::tool::tools;
use crate::program::broken::unreadable_file;
use crate::program::reach::reach;
use crate::program::resolve::included_types;
use crate::program::tsconfig;
use crate::text::{locale_order, relative};

/// What the apps of one build share.
pub(crate) struct Session<'a> {
    /// `None` if it is turned off.
    pub(crate) checker: Option<&'a mut Checker>,
    pub(crate) is_last_build: bool,
    pub(crate) reads_cache: bool,
    pub(crate) writes_cache: bool,
}

const FIRST_TOOLS: usize = 16;
const LOCK_FILES: [&str; 5] = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];

impl App {
    pub(crate) fn survey(&mut self, db: &mut Database, session: &mut Session) {
        (self.shared, self.routes, self.diagnostics, self.readers) = Default::default();
        let configured = self.configure(db);
        (self.is_configured, self.may_miss_routes) = (configured.is_ok(), configured.is_err());
        let config = match configured {
            Ok(config) => config,
            Err(diagnostic) => return (self.diagnostics, self.structure_errors) = (vec![diagnostic], 1),
        };
        let project = self.project;
        let root = Dir::at(db, &self.root.path);
        let shared = shared_tools(db, project).clone();
        self.is_shared_listed = shared.diagnostics.is_empty();
        self.diagnostics.extend(shared.diagnostics);

        let routes = self.find_routes(db, &config);
        let route_dirs: Vec<_> = routes.iter().map(|route| route.dir).collect();
        if *project.route_dirs(db) != route_dirs {
            project.set_route_dirs(db).to(route_dirs);
        }
        let tool_files = shared.files.iter().chain(routes.iter().flat_map(|route| &route.tools.files));
        let tool_files: Vec<_> = tool_files.copied().collect();
        self.find_ambient_files(db, &tool_files);
        let is_last = session.is_last_build;
        // What many tools share, such as a barrel or a huge `.d.ts`, is computed by the first thread to need it, and
        // any other has to wait. So one thread compiles the first tools while the rest read the routes.
        let (first, rest) = tool_files.split_at(tool_files.len().min(FIRST_TOOLS));
        let (one, others, app, routes) = (db.clone(), db.clone(), &*self, &routes);
        let (first, read) = rayon::join(
            move || tools(&one, project, first, is_last),
            move || others.map(routes, |db, route| app.read_route(db, route)),
        );
        let mut compiled = first.into_iter().chain(tools(db, project, rest, is_last));
        self.shared = compiled.by_ref().take(shared.files.len()).collect();
        for (route, read) in routes.iter().zip(read) {
            let local = compiled.by_ref().take(route.tools.files.len()).collect();
            let Some(route) = read.map(|route| CompiledRoute { local, ..route }) else { continue };
            self.diagnostics.extend(route.errors.iter().cloned());
            self.routes.push(route);
        }
        if self.routes.is_empty() && !self.shared.is_empty() && !self.may_miss_routes {
            let route = route(db, project, root).clone();
            self.routes.push(CompiledRoute {
                route,
                kind: Some(RouteKind::Agent),
                local: Vec::new(),
                composition: compose(db, project, root).clone(),
                errors: Vec::new(),
            });
        }
        self.report_collisions(db);
        self.structure_errors = self.diagnostics.len();
        let folders =
            self.routes.iter().filter(|it| it.route.entry.is_some()).filter_map(|it| it.route.dir.subdir(db, "tools"));
        let folders: Vec<_> =
            folders.map(|dir| (dir, true)).chain(source_dir(db, root, "tools").map(|dir| (dir, false))).collect();
        let skipped = db.map_short(&folders, |db, &(dir, is_local)| skipped_tools(db, project, dir, is_local));
        self.diagnostics.extend(skipped.into_iter().flatten());
        self.ask_checker(db, session);
        let of_tools: Vec<_> =
            self.tools().flat_map(|tool| tool.diagnostics.iter().chain(&tool.warnings)).cloned().collect();
        self.diagnostics.extend(of_tools);
    }

    fn configure(&self, db: &mut Database) -> Result<AppConfig, Diagnostic> {
        let (project, root) = (self.project, &self.root.path);
        let epoch = db.packages().epoch();
        if project.packages_epoch(db) != epoch {
            project.set_packages_epoch(db).to(epoch);
        }
        // An install can swap a package behind an unchanged path. The lock file says when.
        let lock_files = root.ancestors().flat_map(|folder| LOCK_FILES.map(|name| folder.join(name)));
        if let Some(path) = lock_files.into_iter().find(|path| path.is_file()) {
            db.disk.probes.record(Look::Stat, &path);
        }
        let tsconfig = tsconfig::load(db, root)?;
        if *project.tsconfig(db) != tsconfig {
            project.set_tsconfig(db).to(tsconfig);
        }
        let config = config(db, project).clone()?;
        let is_optional = config.app_dir_site.is_none() && source_dir(db, Dir::at(db, root), "tools").is_some();
        if *Dir::at(db, &config.app_dir).listing(db) == Err(Failure::Missing) && !is_optional {
            let message = format!("the folder of the routes, `{}`, does not exist", relative(&config.app_dir, root));
            let place =
                config.app_dir_site.map_or_else(|| Place::path(root.join(self.root.flavour.config_file)), Place::from);
            return Err(Diagnostic::new(Code::BadConfig, message)
                .at(place)
                .help("create it, or point `appDir` at your routes"));
        }
        Ok(config)
    }

    fn find_routes(&mut self, db: &Database, config: &AppConfig) -> Vec<std::sync::Arc<Route>> {
        let project = self.project;
        let is_public = |name: &str| !name.starts_with('_') && name != "node_modules" && name != ".git";
        let visit = |db: &Database, dir: Dir| {
            let failure = dir.listing(db).as_ref().err().filter(|failure| **failure != Failure::Missing);
            let unnamed =
                dir.entries(db).iter().filter(|it| it.kind == EntryKind::Dir && !it.is_utf8 && is_public(&it.name));
            let unnamed = unnamed.map(|entry| name_is_not_text(&dir.path(db).join(&*entry.name)));
            let errors = failure.map(|failure| unreadable_file(dir.path(db), failure)).into_iter().chain(unnamed);
            let is_route = dir.kind_of(db, "index.ts") == Some(EntryKind::File);
            errors.map(Err).chain(is_route.then(|| Ok(route(db, project, dir).clone()))).collect()
        };
        let mut routes = Vec::new();
        for found in Dir::at(db, &config.app_dir).walk(db, &|_: &Utf8Path, name| is_public(name), &visit) {
            match found {
                Ok(route) => routes.push(route),
                Err(diagnostic) => {
                    self.may_miss_routes = true;
                    self.diagnostics.push(diagnostic);
                }
            }
        }
        routes.sort_by(|left, right| locale_order(&left.pathname, &right.pathname));
        routes
    }

    fn find_ambient_files(&self, db: &mut Database, tool_files: &[File]) {
        let project = self.project;
        let tsconfig = project.tsconfig(db);
        let mut next = tsconfig.files.find(db, &self.root.path);
        next.extend(tool_files.iter().copied().chain(included_types(db, project)));
        let (mut seen, mut files) = (FxHashSet::default(), Vec::new());
        while !next.is_empty() {
            next.retain(|&file| seen.insert(file));
            let found = db.map_short(&next, |db, &file| reach(db, project, file));
            files.extend(found.iter().flat_map(|it| &it.ambient));
            next = found.into_iter().flat_map(|it| it.beyond).collect();
        }
        files.sort_by_key(|file: &File| file.path(db).as_str());
        files.dedup();
        if *project.ambient_files(db) != files {
            project.set_ambient_files(db).to(files);
        }
    }

    /// All but its tools. `None` if the folder is no route after all.
    fn read_route(&self, db: &Database, route: &std::sync::Arc<Route>) -> Option<CompiledRoute> {
        let kind = route_kind(db, self.project, route.entry?);
        if is_passed_over(db, self.project, route.entry?) {
            return None;
        }
        let errors: Vec<_> =
            route.diagnostics.iter().chain(&route.tools.diagnostics).chain(kind.as_ref().err()).cloned().collect();
        let (project, kind) = (self.project, kind.as_ref().ok().copied());
        let composition = compose(db, project, route.dir).clone();
        Some(CompiledRoute { route: route.clone(), kind, local: Vec::new(), composition, errors })
    }

    /// Routes with one pathname have one slug too, so slugs find both kinds of collision.
    fn report_collisions(&mut self, db: &dyn Db) {
        let mut owners = FxHashMap::default();
        let clashes = self.routes.iter().enumerate().filter_map(|(index, it)| {
            Some((*owners.entry(it.route.slug.as_str()).or_insert(index), index))
                .filter(|(first, second)| first != second)
        });
        for (first, second) in clashes.collect::<Vec<_>>() {
            let (one, other) = (&self.routes[first].route, &self.routes[second].route);
            let message = if one.pathname == other.pathname {
                format!("two routes have the pathname `{}`", one.pathname)
            } else {
                format!(
                    "the routes `{}` and `{}` would both write to `routes/{}`",
                    one.pathname, other.pathname, one.slug
                )
            };
            let entry = |route: &Route| Place::path(route.dir.path(db).join("index.ts"));
            let diagnostic =
                Diagnostic::new(Code::RouteCollision, message).at(entry(other)).note(entry(one), "the other route");
            let diagnostic = diagnostic.help("rename one of the two folders");
            [first, second].into_iter().for_each(|index| self.routes[index].errors.push(diagnostic.clone()));
            self.diagnostics.push(diagnostic);
        }
    }
}
