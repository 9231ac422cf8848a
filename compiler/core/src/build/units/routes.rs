//! Which routes an app has, and each route with its tools and its scope.

use super::Work;
use crate::build::compiled::{app, compiled_route, layout, routes_with_slug};
use crate::build::lists::{Tally, Trait};
use crate::diagnostics::Code;
use crate::disk::{Dir, File};
use crate::model::discover::source_dir;
use crate::model::guards::app_guards;
use crate::model::layout::{RouteFolder, collisions};
use crate::model::route::{RouteSummary, route, slug_key};
use crate::model::scope::exported_target;
use crate::model::skipped::{skipped_tools, warning};
use crate::model::tool_files::shared_tools;
use crate::record::Job;
use crate::render::declarations::shard_of;

impl Work<'_> {
    /// One folder below `appDir`, which may be a route.
    pub(super) fn route_folder(&mut self, dir: Dir) {
        let (db, project) = (self.db, self.project);
        let RouteFolder { subfolders, gaps, is_route } = RouteFolder::read(db, project, dir);
        self.need(subfolders.iter().map(|path| Job::RouteFolder(Dir::at(db, path))));
        self.report(&gaps);
        if !gaps.is_empty() {
            self.give(project.traits(), &Trait::Gap);
        }
        if is_route {
            self.give(project.traits(), &Trait::RouteFolder);
            self.add_route(dir);
            if let Some(target) = dir.file(db, "index.ts").and_then(|entry| exported_target(db, project, entry)) {
                self.give(project.exporters(target), &dir);
            }
        }
    }

    pub(super) fn add_route(&mut self, dir: Dir) {
        let (db, project) = (self.db, self.project);
        let route = route(db, project, dir);
        let (summary, key) = (RouteSummary::of(db, project, route), slug_key(&route.slug));
        self.report(route.errors(db, project));
        self.need_tools(&route.tools.files);
        self.need_sources(dir.file(db, "index.ts").as_slice());
        self.need([Job::Slug(key), Job::Route(dir), Job::RouteChecks(dir), Job::DeployChecks(Some(dir))]);
        self.need([Job::Manifest(dir)]);
        self.give(project.route_list(), &summary);
        self.give(project.namesakes(key), &summary);
        self.give(project.slugs(), &summary.slug);
        self.count(Tally::StatefulRoute, summary.has_state);
    }

    pub(super) fn shared_folder(&mut self) {
        let tools = shared_tools(self.db, self.project);
        self.report(&tools.diagnostics);
        self.need_tools(&tools.files);
        self.need([Job::Skipped]);
    }

    fn need_tools(&mut self, files: &[File]) {
        self.need(files.iter().copied().map(Job::Tool));
        self.need_sources(files);
    }

    /// Adds `files` to the program, even if the tsconfig leaves them out.
    fn need_sources(&mut self, files: &[File]) {
        let (db, listed) = (self.db, &self.project.tsconfig(self.db).files);
        self.need(files.iter().copied().filter(|file| !listed.includes(file.path(db))).map(Job::Source));
    }

    pub(super) fn layout(&mut self) {
        let (db, project) = (self.db, self.project);
        let has_routes = [Trait::RouteFolder, Trait::Gap].iter().any(|it| project.traits().contains(db, it));
        // Tools that can't be read count too, so that the route keeps its artifacts.
        if !has_routes && *shared_tools(db, project) != Default::default() {
            self.need([Job::ImpliedRoute]);
        }
        // The main files refer to every shard, even to one without routes.
        let shards = layout(db, project).shards;
        self.need((0..shards).filter(|_| shards > 1).map(|shard| Job::Declarations(Some(shard))));
    }

    pub(super) fn slug(&mut self, key: u64) {
        self.report(&collisions(self.db, &Vec::from_iter(routes_with_slug(self.db, self.project, key))));
    }

    /// The names of the shared tools, and the files among them that are no tools.
    pub(super) fn skipped(&mut self) {
        let (db, project) = (self.db, self.project);
        let files = shared_tools(db, project);
        let folder = source_dir(db, project.dir(), "tools").filter(|_| !files.are_matches);
        self.report(&folder.map(|dir| skipped_tools(db, project, dir, false)).unwrap_or_default());
        let other = |&file: &File| warning(db, project, file.dir(db), file, file.path(db).file_stem()?);
        self.report(&Vec::from_iter(files.others.iter().filter_map(other)));
        self.report(&app(db, project).shared_errors[files.diagnostics.len()..]);
        self.count_passed_on(&app(db, project).shared);
    }

    /// This reads everything that goes into the route's module, so the module can only change when this unit runs.
    pub(super) fn route(&mut self, dir: Dir) {
        let (db, project) = (self.db, self.project);
        let (_, _, compiled) = (app(db, project), app_guards(db, project), compiled_route(db, project, dir));
        let pathname = &compiled.route.pathname;
        self.count_passed_on(&compiled.local);
        self.report(compiled.errors.iter().filter(|it| matches!(it.code, Code::ToolClash | Code::BadRule)));
        compiled.composition.dispatchable().for_each(|child| self.give(project.parents(child.dir), pathname));
        let shards = layout(db, project).shards;
        self.give(project.declared_routes((shards > 1).then(|| shard_of(pathname, shards))), &dir);
        let folder = compiled.route.entry.and_then(|_| dir.subdir(db, "tools"));
        self.report(&folder.map(|dir| skipped_tools(db, project, dir, true)).unwrap_or_default());
    }
}
