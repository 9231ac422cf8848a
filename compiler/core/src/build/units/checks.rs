//! What `check` and `build` report beyond `typegen`.

use super::{Retry, Work};
use crate::build::Checks;
use crate::diagnostics::Severity;
use crate::disk::{Dir, File};
use crate::model::entry_points::{deployment_faults, load_errors};
use crate::model::left_out::left_out_of_route;
use crate::model::passed_over::{guard_folders, passed_over_config, passed_over_guards};
use crate::model::permissions::{config_faults, stored_faults};
use crate::model::route::{route, shared_tools, tool_name};
use crate::model::scope::{compose, warnings};
use crate::program::broken::broken_file;
use crate::program::modules::syntax_error;
use crate::render::deployment::Deployment;

impl Work<'_> {
    pub(super) fn app_checks(&mut self) {
        let (cx, db, project) = (self.cx, self.db, self.project);
        let tool_names = || {
            let routes = cx.routes(project).into_iter().map(|it| route(db, project, Dir::with_id(db, it.dir)));
            let files = shared_tools(db, project).files.iter().chain(routes.flat_map(|route| &route.tools.files));
            files.map(|&file| tool_name(db, file)).collect()
        };
        self.report(&config_faults(db, project, tool_names));
        self.report(&stored_faults(db, project, tool_names));
        self.report(&passed_over_config(db, project));
        guard_folders(db, project).into_iter().for_each(|dir| self.report(&passed_over_guards(db, project, dir)));
    }

    pub(super) fn load_checks(&mut self) {
        self.report(&load_errors(self.db, self.project));
        if self.goal().checks == Checks::Bundled {
            self.outcome.findings.iter_mut().for_each(|finding| finding.cause.severity = Severity::Warning);
        }
        self.outcome.retry = (!self.outcome.findings.is_empty()).then_some(Retry::NextRun);
    }

    pub(super) fn route_checks(&mut self, dir: Dir) {
        let (db, project) = (self.db, self.project);
        let composition = compose(db, project, dir);
        self.report(&composition.errors);
        self.report(&passed_over_guards(db, project, dir));
        self.report(&warnings(db, project, route(db, project, dir), composition));
    }

    pub(super) fn tool_checks(&mut self, file: File) {
        self.report(&self.cx.tool(self.project, file).extras.checks);
    }

    pub(super) fn syntax(&mut self, file: File) {
        if syntax_error(self.db, file).is_some() {
            self.report([&broken_file(self.db, file)]);
        }
    }

    pub(super) fn deploy_checks(&mut self, dir: Option<Dir>) {
        let (db, project) = (self.db, self.project);
        match dir {
            Some(dir) => self.report(&left_out_of_route(db, project, route(db, project, dir))),
            None => self.report(deployment_faults(db, project).iter().chain(&Deployment::plan(db, project).err())),
        }
    }
}
