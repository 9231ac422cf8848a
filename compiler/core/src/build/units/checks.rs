//! What `check` and `build` report beyond `typegen`.

use toolc_syntax::Inclusion;

use super::Work;
use crate::build::Checks;
use crate::build::compiled::{routes, tool};
use crate::diagnostics::Severity;
use crate::disk::{Dir, File};
use crate::model::config::config_file;
use crate::model::entry_points::{deployment_faults, load_errors};
use crate::model::left_out::left_out_of_route;
use crate::model::passed_over::{guard_folders, passed_over_config, passed_over_guards};
use crate::model::permissions::{config_faults, stored_faults};
use crate::model::route::route;
use crate::model::scope::{compose, tool_names, warnings};
use crate::model::tool_files::shared_tools;
use crate::program::broken::broken_file;
use crate::program::modules::syntax_error;
use crate::program::reach::{is_in_output, sketch};
use crate::program::resolve::resolve;
use crate::record::Job;
use crate::render::deployment::Deployment;

impl Work<'_> {
    pub(super) fn app_checks(&mut self) {
        let (db, project) = (self.db, self.project);
        let tool_names = || tool_names(db, project, routes(db, project).iter().map(|it| it.dir));
        self.need(shared_tools(db, project).files.iter().copied().chain(config_file(db, project)).map(Job::Syntax));
        self.report(&config_faults(db, project, tool_names));
        self.report(&stored_faults(db, project, tool_names));
        self.report(&passed_over_config(db, project));
        guard_folders(db, project).into_iter().for_each(|dir| self.report(&passed_over_guards(db, project, dir)));
    }

    pub(super) fn load_checks(&mut self) {
        self.report(&load_errors(self.db, self.project));
        if !self.output.diagnostics.is_empty() && self.goal().checks == Checks::Bundled {
            self.output.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Warning);
        }
    }

    pub(super) fn route_checks(&mut self, dir: Dir) {
        let (db, project) = (self.db, self.project);
        let composition = compose(db, project, dir);
        self.report(&composition.errors);
        self.report(&passed_over_guards(db, project, dir));
        let route = route(db, project, dir);
        self.report(&warnings(db, project, route, composition));
        self.need(route.tools.files.iter().copied().chain(route.entry).map(Job::Syntax));
    }

    pub(super) fn tool_checks(&mut self, file: File) {
        let (db, project) = (self.db, self.project);
        self.report(tool(db, project, file).with_parts(db, project).flat_map(|tool| &tool.extras.checks));
    }

    /// Reports the syntax errors of a file and of the app's own files that it imports. A file that passes one of the
    /// parser's limits is reported only where a type is needed from it.
    pub(super) fn syntax(&mut self, file: File) {
        let (db, project) = (self.db, self.project);
        if syntax_error(db, file).as_ref().is_some_and(|error| !error.is_limit) {
            self.report([&broken_file(db, file)]);
        }
        let imports = sketch(db, file).inclusions.into_iter().filter_map(|inclusion| match inclusion {
            Inclusion::Import(specifier) => resolve(db, project, file, &specifier).file(),
            Inclusion::Path(_) | Inclusion::Types(_) => None,
        });
        let is_own = |file: &File| !file.is_in_package(db) && !is_in_output(file.path(db), project.root(db));
        self.need(imports.filter(is_own).map(Job::Syntax));
    }

    pub(super) fn deploy_checks(&mut self, dir: Option<Dir>) {
        let (db, project) = (self.db, self.project);
        match dir {
            Some(dir) => self.report(&left_out_of_route(db, project, route(db, project, dir))),
            None => self.report(deployment_faults(db, project).iter().chain(&Deployment::plan(db, project).err())),
        }
    }
}
