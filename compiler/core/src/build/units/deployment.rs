//! The files of `toolc build`. A run that only writes the artifacts warns if they have gone stale beside those.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Context, Retry, Work};
use crate::build::Output;
use crate::build::writer::Mode;
use crate::disk::{Dir, Listed};
use crate::model::route::{RouteSummary, route, slug_key};
use crate::model::scope::compose;
use crate::program::project::Project;
use crate::record::Job;
use crate::render::deployment::{Deployment, FOLDER, FOLDERS, MANIFEST, route_file_names};
use crate::render::emit::NOTICE;

impl<'a> Work<'a> {
    fn deployment_mode(&self) -> Mode<'a> {
        match self.turn {
            Some(turn) if self.goal().output == Output::Deploy => Mode::Write(turn),
            _ => Mode::Mention,
        }
    }

    pub(super) fn plan(&mut self) {
        let plan = Deployment::plan(self.db, self.project).ok();
        self.set_digest(&plan.as_ref().map(|plan| plan.fingerprint(self.db)));
        self.set_value(Arc::new(plan));
    }

    /// The files that list all routes. It needs each route's own, and removes those of routes that are gone.
    pub(super) fn deployment(&mut self) {
        let (cx, db, project, output) = (self.cx, self.db, self.project, self.goal().output);
        let is_built = || db.disk.exists(&project.output_dir(db).join(FOLDER).join(MANIFEST));
        if output == Output::Deploy || (output == Output::Write && is_built()) {
            let routes = cx.routes(project);
            self.need(routes.iter().map(|route| Job::Entry(route.dir)).chain([Job::Plan]));
            self.write(self.deployment_mode(), |writer| {
                if cx.session.must_clean {
                    writer.remove_folder(FOLDER);
                }
                let Ok(plan) = Deployment::plan(db, project) else { return writer.mention_stale_build() };
                let files = plan.app_files(db, &routes);
                let of_routes = routes.iter().flat_map(|route| route_file_names(&route.slug));
                let live: FxHashSet<_> = of_routes.chain(files.iter().map(|(name, _)| name.clone())).collect();
                for folder in FOLDERS {
                    for name in writer.list(folder, Listed::File).into_iter().map(|name| format!("{folder}/{name}")) {
                        if !live.contains(&name) && writer.old_text(&name).starts_with(NOTICE.trim_end()) {
                            writer.remove(&name);
                        }
                    }
                }
                files.iter().for_each(|(name, text)| writer.put(name, text));
            });
            // Only now, since the fix is to copy what has just been written.
            if output == Output::Deploy {
                self.report(&Deployment::plan(db, project).ok().and_then(|plan| plan.stale_copy(db, &routes)));
            }
        }
        // What it does depends on the goal.
        self.outcome.retry.get_or_insert(Retry::NextRun);
    }

    pub(super) fn entry(&mut self, dir: Dir) {
        let (cx, db, project) = (self.cx, self.db, self.project);
        let plan = cx.value(Job::Plan.of(self.unit.app), || Arc::new(Deployment::plan(db, project).ok()));
        let (app, route) = (cx.app(project), cx.route(project, dir));
        self.write(self.deployment_mode(), |writer| match &*plan {
            Some(plan) if app.errors_of(&route).is_empty() => {
                let files = plan.route_files(db, &app, &route, &cx.descendants(project, dir));
                files.iter().for_each(|(name, text)| writer.put(name, text));
            }
            _ => writer.mention_stale_build(),
        });
    }
}

impl<'a> Context<'a> {
    /// The routes that the one in `dir` can dispatch to, directly or not.
    fn descendants(self, project: Project, dir: Dir) -> Vec<&'a RouteSummary> {
        let (db, mut found, mut seen, mut pending) = (self.db, Vec::new(), FxHashSet::default(), vec![dir]);
        while let Some(parent) = pending.pop() {
            for child in compose(db, project, parent).dispatchable().filter(|child| seen.insert(child.dir)) {
                let namesakes = self.routes_with_slug(project, slug_key(&route(db, project, child.dir).slug));
                if let Some(summary) = namesakes.into_iter().find(|it| it.dir == child.dir.key(db)) {
                    found.push(summary);
                    pending.push(child.dir);
                }
            }
        }
        found
    }
}
