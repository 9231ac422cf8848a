//! Tools, from the native evaluator or, where that declines, from TypeScript's checker.

use std::sync::{Arc, PoisonError};

use super::Work;
use crate::build::checker::{Checker, CheckerError, Request};
use crate::build::lists::Tally;
use crate::disk::db::Database;
use crate::disk::{File, depend_on, packages};
use crate::model::config::wants_output_schemas;
use crate::model::tool::{Engine, Tool, native_tool};
use crate::program::project::Project;
use crate::record::{Job, Signal, Stage};

impl Work<'_> {
    pub(super) fn tool(&mut self, file: File) {
        let tool = native_tool(self.db, self.project, file);
        if tool.is_declined {
            self.give(self.project.declined(), &file);
            self.need([Job::Checked(file)]);
            self.expect_checker();
        } else {
            self.finish_tool(tool);
        }
    }

    /// Says that the checker will probably be needed.
    pub(super) fn expect_checker(&self) {
        if self.session.options.checker && self.session.goal.is_some_and(|goal| goal.wants(Stage::Checker)) {
            let output_dir = self.project.output_dir(self.db);
            self.session.checker.lock().unwrap_or_else(PoisonError::into_inner).start_early(self.db, &output_dir);
        }
    }

    /// Asks the checker about all declined tools at once. The files that the checker reads become this unit's inputs.
    pub(super) fn checker(&mut self) {
        let (db, project, options) = (self.db, self.project, &self.session.options);
        let mut tools = project.declined().entries(db);
        if tools.is_empty() || !options.checker {
            return;
        }
        tools.sort_by_key(|file| file.path(db).as_str());
        let mut checker = self.session.checker.lock().unwrap_or_else(PoisonError::into_inner);
        match ask_checker(db, project, &mut checker, &tools, options.cache) {
            Ok(answers) => {
                tools.iter().zip(answers).for_each(|(&file, it)| self.give(project.answer(file), &Ok(it.into())))
            }
            Err(error) => {
                // Depending on the packages starts a build after an install, which may bring the missing TypeScript.
                packages(db);
                depend_on(db, Signal::NextBuild);
                tools.iter().for_each(|&file| self.give(project.answer(file), &Err(error.clone())));
            }
        }
    }

    /// Counts the re-exported tools. They are counted here, after duplicates have been dropped.
    pub(super) fn count_passed_on(&mut self, tools: &[Arc<Tool>]) {
        tools.iter().for_each(|tool| self.count(Tally::Tool, tool.is_passed_on() && tool.diagnostics.is_empty()));
    }

    pub(super) fn finish_tool(&mut self, whole: &Arc<Tool>) {
        self.report(&whole.warnings);
        for tool in whole.with_parts(self.db, self.project) {
            self.report(tool.diagnostics.iter().chain(tool.warnings.iter().filter(|_| !tool.path.is_empty())));
            if !tool.extras.checks.is_empty() {
                self.need([Job::ToolChecks(tool.file)]);
            }
            self.count(Tally::Tool, tool.diagnostics.is_empty() && !tool.is_passed_on());
            self.count(Tally::CheckerTool, tool.diagnostics.is_empty() && tool.engine == Engine::Checker);
        }
    }
}

/// The checker's answers for `tools`, encoded.
pub(crate) fn ask_checker(
    db: &Database,
    project: Project,
    checker: &mut Checker,
    tools: &[File],
    uses_cache: bool,
) -> Result<Vec<Vec<u8>>, CheckerError> {
    let paths = |files: &[File]| Vec::from_iter(files.iter().map(|file| file.path(db).to_owned()));
    let mut ambient = project.ambient_files(db);
    ambient.retain(|file| !tools.contains(file));
    let output_dir = project.output_dir(db);
    let request = Request {
        root: project.root(db),
        compiler_options: &project.tsconfig(db).options,
        ambient_files: &paths(&ambient),
        tools: &paths(tools),
        wants_outputs: wants_output_schemas(db, project),
        output_dir: uses_cache.then_some(&output_dir),
    };
    checker.derive(db, &request)
}
