//! The files of `toolc build`. A run that only writes the artifacts warns if they have gone stale beside those.

use rustc_hash::FxHashSet;

use super::Work;
use crate::build::Output;
use crate::build::compiled::{app, compiled_route, plan, routes, routes_with_slug};
use crate::build::writer::Mode;
use crate::disk::db::Db;
use crate::disk::{Dir, Listed, depend_on};
use crate::model::route::{RouteSummary, route, slug_key};
use crate::model::scope::compose;
use crate::program::project::Project;
use crate::record::{Job, Signal};
use crate::render::deployment::{Deployment, FOLDER, FOLDERS, MANIFEST, route_file_names};
use crate::render::emit::NOTICE;

impl<'a> Work<'a> {
    fn deployment_mode(&self) -> Mode<'a> {
        depend_on(self.db, Signal::Clean);
        match self.turn {
            Some(turn) if self.session.goal.is_some_and(|goal| goal.output == Output::Deploy) => Mode::Write(turn),
            _ => Mode::Mention,
        }
    }

    /// The files that list all routes. It needs each route's own, and removes those of routes that are gone.
    pub(super) fn deployment(&mut self) {
        let (session, db, project, output) = (self.session, self.db, self.project, self.goal().output);
        let is_built = || db.disk().exists(&project.output_dir(db).join(FOLDER).join(MANIFEST));
        if output == Output::Deploy || (output == Output::Write && is_built()) {
            let routes = Vec::from_iter(routes(db, project));
            self.need(routes.iter().map(|route| Job::Entry(route.dir)));
            self.write(self.deployment_mode(), |writer| {
                if session.must_clean {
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
            // This comes after writing, because its advice is to copy the file that was just written.
            if output == Output::Deploy {
                self.report(&Deployment::plan(db, project).ok().and_then(|plan| plan.stale_copy(db, &routes)));
            }
        }
    }

    pub(super) fn entry(&mut self, dir: Dir) {
        let (db, project) = (self.db, self.project);
        let (plan, app, route) = (plan(db, project), app(db, project), compiled_route(db, project, dir));
        self.write(self.deployment_mode(), |writer| match plan {
            Some(plan) if app.errors_of(route).is_empty() => {
                let files = plan.route_files(db, app, route, &descendants(db, project, dir));
                files.iter().for_each(|(name, text)| writer.put(name, text));
            }
            _ => writer.mention_stale_build(),
        });
    }
}

/// The routes that the one in `dir` can dispatch to, directly or not.
fn descendants(db: &dyn Db, project: Project, dir: Dir) -> Vec<&RouteSummary> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![dir]);
    while let Some(parent) = pending.pop() {
        for child in compose(db, project, parent).dispatchable().filter(|child| seen.insert(child.dir)) {
            let namesakes = routes_with_slug(db, project, slug_key(&route(db, project, child.dir).slug));
            if let Some(summary) = namesakes.iter().find(|it| it.dir == child.dir) {
                found.push(summary);
                pending.push(child.dir);
            }
        }
    }
    found
}
