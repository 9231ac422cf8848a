//! Which routes an app has, and each route with its tools and its scope.

use std::sync::Arc;

use super::{Context, Work};
use crate::build::inventory::Kept;
use crate::disk::{Dir, File};
use crate::model::app::{App, CompiledRoute, WholeApp};
use crate::model::discover::source_dir;
use crate::model::guards::app_guards;
use crate::model::layout::{RouteFolder, collisions};
use crate::model::route::{RouteSummary, route, shared_tools, slug_key};
use crate::model::scope::{compose, exported_target};
use crate::model::skipped::skipped_tools;
use crate::program::project::Project;
use crate::record::Job;
use crate::render::declarations::{has_shard, shard_count};

/// What the artifacts take from the list of routes as a whole. Few changes of that list change it.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Layout {
    /// An error hides part of the routes' folders, so what was not seen is not stale.
    pub(crate) may_miss_routes: bool,
    pub(super) shards: u32,
}

impl Work<'_> {
    /// One folder below `appDir`, which may be a route.
    pub(super) fn route_folder(&mut self, dir: Dir) {
        let db = self.db;
        let RouteFolder { subfolders, gaps, is_route } = RouteFolder::read(db, self.project, dir);
        self.need(subfolders.iter().map(|path| Job::RouteFolder(db.disk.id(path))));
        self.report(&gaps);
        if is_route || !gaps.is_empty() {
            self.need([Job::Layout]);
            let route = is_route.then(|| self.add_route(dir));
            self.set_digest(&(&route, gaps.is_empty()));
            let entry = dir.file(db, "index.ts").filter(|_| is_route);
            let export = entry.and_then(|entry| Some((exported_target(db, self.project, entry)?, dir.key(db))));
            self.outcome.kept = Some(Kept::Folder { route: route.map(Box::new), export, has_gap: !gaps.is_empty() });
        }
    }

    /// An app with shared tools and no routes has this one.
    pub(super) fn implied_route(&mut self) {
        let route = self.add_route(Dir::with_id(self.db, self.unit.app));
        self.set_digest(&route);
        self.outcome.kept = Some(Kept::Folder { route: Some(route.into()), export: None, has_gap: false });
    }

    fn add_route(&mut self, dir: Dir) -> RouteSummary {
        let (db, project, id) = (self.db, self.project, dir.key(self.db));
        let route = route(db, project, dir);
        let summary = RouteSummary::of(db, project, route);
        self.report(route.errors(db, project));
        self.need_tools(&route.tools.files);
        self.need([Job::RouteList, Job::Slug(slug_key(&route.slug)), Job::Route(id)]);
        self.need([Job::RouteChecks(id), Job::DeployChecks(Some(id)), Job::Members(id), Job::Manifest(id)]);
        summary
    }

    pub(super) fn shared_folder(&mut self) {
        let tools = shared_tools(self.db, self.project);
        self.report(&tools.diagnostics);
        self.need_tools(&tools.files);
    }

    fn need_tools(&mut self, files: &[File]) {
        let (db, listed) = (self.db, &self.project.tsconfig(self.db).files);
        self.need(files.iter().map(|file| Job::Tool(file.key(db))));
        self.need(files.iter().filter(|file| !listed.includes(file.path(db))).map(|file| Job::Source(file.key(db))));
    }

    pub(super) fn layout(&mut self) {
        let totals = self.cx.session.inventory.totals(self.unit.app);
        let is_empty = totals.routes == totals.implied_routes && totals.gaps == 0;
        if is_empty && !shared_tools(self.db, self.project).files.is_empty() {
            self.need([Job::ImpliedRoute]);
        }
        let layout = self.cx.layout(self.project);
        // The main files refer to every shard, even to one without routes.
        self.need((0..layout.shards).filter(|&index| has_shard(layout.shards, index)).map(Job::Shard));
        self.set_digest(&layout);
    }

    pub(super) fn route_list(&mut self) {
        self.outcome.digest = Some(self.cx.session.inventory.totals(self.unit.app).routes_digest);
    }

    pub(super) fn slug(&mut self, key: u64) {
        let routes = self.cx.routes_with_slug(self.project, key);
        self.report(&collisions(self.db, &routes));
        self.set_digest(&routes);
    }

    pub(super) fn shared(&mut self) {
        let (db, app) = (self.db, self.cx.compute_app(self.project));
        let tools: Vec<_> = app.shared.iter().map(|tool| tool.fingerprint(db)).collect();
        self.set_digest(&(app.root.flavour.name, tools, &app.shared_errors, app_guards(db, self.project)));
        self.set_value(app);
        let folder = source_dir(db, Dir::with_id(db, self.unit.app), "tools");
        self.report(&folder.map(|dir| skipped_tools(db, self.project, dir, false)).unwrap_or_default());
    }

    /// It has no digest. What reads it costs no more than it does, and stops at equal text.
    pub(super) fn route(&mut self, dir: Dir) {
        let compiled = self.cx.compute_route(self.project, dir);
        let folder = compiled.route.entry.and_then(|_| dir.subdir(self.db, "tools"));
        self.report(&folder.map(|dir| skipped_tools(self.db, self.project, dir, true)).unwrap_or_default());
        self.set_value(compiled);
    }
}

impl<'a> Context<'a> {
    pub(crate) fn layout(self, project: Project) -> Layout {
        let app = project.id(self.db);
        let totals = self.session.inventory.totals(app);
        self.note(Job::Layout.of(app));
        Layout { may_miss_routes: totals.gaps > 0, shards: shard_count(totals.routes) }
    }

    /// By pathname.
    pub(crate) fn routes(self, project: Project) -> Vec<&'a RouteSummary> {
        self.note(Job::RouteList.of(project.id(self.db)));
        self.sorted(self.session.inventory.routes(project.id(self.db)).collect())
    }

    /// By pathname.
    pub(crate) fn routes_with_slug(self, project: Project, key: u64) -> Vec<&'a RouteSummary> {
        self.note(Job::Slug(key).of(project.id(self.db)));
        self.sorted(self.session.inventory.routes_with_slug(project.id(self.db), key).collect())
    }

    fn sorted(self, mut routes: Vec<&'a RouteSummary>) -> Vec<&'a RouteSummary> {
        routes.sort_by(|left, right| left.order(right, self.db));
        routes
    }

    pub(crate) fn app(self, project: Project) -> Arc<App> {
        self.value(Job::Shared.of(project.id(self.db)), || self.compute_app(project))
    }

    fn compute_app(self, project: Project) -> Arc<App> {
        let files = shared_tools(self.db, project);
        let shared = files.files.iter().map(|&file| self.tool(project, file)).collect();
        Arc::new(App::new(self.db, project, shared, files.diagnostics.clone()))
    }

    pub(crate) fn route(self, project: Project, dir: Dir) -> Arc<CompiledRoute> {
        self.value(Job::Route(dir.key(self.db)).of(project.id(self.db)), || self.compute_route(project, dir))
    }

    fn compute_route(self, project: Project, dir: Dir) -> Arc<CompiledRoute> {
        let (db, route) = (self.db, route(self.db, project, dir));
        // Whoever holds this route can then tell by its identity that the shared tools are the same too.
        self.note(Job::Shared.of(project.id(db)));
        let rivals = self.routes_with_slug(project, slug_key(&route.slug));
        Arc::new(CompiledRoute {
            route: route.clone(),
            kind: route.kind(db, project),
            local: route.tools.files.iter().map(|&file| self.tool(project, file)).collect(),
            composition: compose(db, project, dir).clone(),
            errors: route.errors(db, project).cloned().chain(collisions(db, &rivals)).collect(),
        })
    }

    /// For questions that are asked after a build.
    pub(crate) fn whole_app(self, project: Project) -> WholeApp {
        let (session, routes) = (self.session, self.routes(project));
        let routes = self.db.map(&routes, |db, it| Context { db, session }.route(project, Dir::with_id(db, it.dir)));
        let app = match session.inventory.is_configured(project.id(self.db)) {
            true => self.app(project),
            false => Arc::new(App::new(self.db, project, Vec::new(), Vec::new())),
        };
        WholeApp { app, routes: routes.into_iter().map(Arc::unwrap_or_clone).collect() }
    }
}
