//! Tools, from the native evaluator or, where that declines, from TypeScript's checker.

use std::sync::{Arc, PoisonError};

use rustc_hash::FxHashMap;
use toolc_syntax::Outline;
use toolc_types::Checked;

use super::{Context, Retry, Work};
use crate::build::checker::{Checker, CheckerError, Request};
use crate::build::inventory::Kept;
use crate::diagnostics::Code;
use crate::disk::db::Db;
use crate::disk::{File, packages};
use crate::model::config::wants_output_schemas;
use crate::model::tool::{Engine, Tool, tool, tool_without_memo};
use crate::program::modules::{outline, parse};
use crate::program::project::Project;
use crate::record::{Fact, Id, Job, PathId, through};

/// The checker's answer for each declined tool of an app, with its digest.
type Answers = Result<FxHashMap<PathId, (Checked, u64)>, CheckerError>;

impl Work<'_> {
    pub(super) fn tool(&mut self, file: File, outline: Option<&Outline>) {
        let tool = match outline {
            Some(outline) => tool_without_memo(self.db, self.project, file, outline),
            None => tool(self.db, self.project, file).clone(),
        };
        self.need([Job::Syntax(file.key(self.db))]);
        if tool.is_declined {
            self.need([Job::Checked(file.key(self.db))]);
            if self.cx.session.options.checker {
                self.need([Job::Checker]);
            }
            self.outcome.digest = Some(tool.fingerprint(self.db));
            self.set_value(tool);
        } else {
            self.finish_tool(tool);
        }
    }

    /// It gathers the declined tools, and what the checker reads for them become its inputs.
    pub(super) fn checker(&mut self) {
        let (db, session) = (self.db, self.cx.session);
        let ids =
            self.owners().into_iter().filter_map(|(_, job)| if let Job::Tool(id) = job { Some(id) } else { None });
        let mut ids: Vec<_> = ids.collect();
        ids.sort_by_key(|&id| db.disk.path(id).as_str());
        let mut checker = session.checker.lock().unwrap_or_else(PoisonError::into_inner);
        let answers = self.cx.ask_checker(self.project, &mut checker, &ids, session.options.cache);
        if answers.is_err() {
            // An install may bring what was missing.
            packages(db);
        }
        let answers: Answers = answers.map(|answers| ids.iter().copied().zip(answers).collect());
        self.set_digest(&answers.as_ref().map(|answers| Vec::from_iter(ids.iter().map(|id| (id, answers[id].1)))));
        self.set_value(Arc::new(answers));
        // The answers are in the checker's own cache, from which each process has to fetch them.
        self.outcome.retry = Some(Retry::NextRun);
    }

    pub(super) fn checked(&mut self, file: File) {
        self.finish_tool(self.cx.compute_checked_tool(self.project, file));
    }

    fn finish_tool(&mut self, tool: Arc<Tool>) {
        self.report(tool.diagnostics.iter().chain(&tool.warnings));
        if !tool.extras.checks.is_empty() {
            self.need([Job::ToolChecks(tool.file.key(self.db))]);
        }
        let kept = Kept::Tool { by_checker: tool.engine == Engine::Checker };
        self.outcome.kept = tool.diagnostics.is_empty().then_some(kept);
        self.outcome.digest = Some(tool.fingerprint(self.db));
        self.set_value(tool);
    }
}

impl Context<'_> {
    /// Parses the file of a tool's unit. It returns the outline if salsa is not to keep it.
    pub(in crate::build) fn parse_ahead(self, unit: Id) -> Option<Outline> {
        let Job::Tool(id) = self.db.keys().unit(unit)?.job else { return None };
        let file = File::with_id(self.db, id);
        if self.session.is_one_shot {
            return Some(parse(self.db, file));
        }
        outline(self.db, file);
        None
    }

    pub(super) fn tool(self, project: Project, file: File) -> Arc<Tool> {
        let (app, id) = (project.id(self.db), file.key(self.db));
        let native = self.native_tool(project, file);
        if !native.is_declined {
            return native;
        }
        self.value(Job::Checked(id).of(app), || self.compute_checked_tool(project, file))
    }

    fn native_tool(self, project: Project, file: File) -> Arc<Tool> {
        self.value(Job::Tool(file.key(self.db)).of(project.id(self.db)), || tool(self.db, project, file).clone())
    }

    fn compute_checked_tool(self, project: Project, file: File) -> Arc<Tool> {
        let (app, id) = (project.id(self.db), file.key(self.db));
        let native = self.native_tool(project, file);
        Arc::new(match self.answer(app, id) {
            Some(Ok((answer, _))) => Tool::from_checker(self.db, project, file, &answer),
            failure => unanswered(&native, failure.and_then(Result::err)),
        })
    }

    /// The checker's answer, if it gave one for this tool.
    pub(crate) fn checked(self, project: Project, file: File) -> Option<Checked> {
        Some(self.answer(project.id(self.db), file.key(self.db))?.ok()?.0)
    }

    /// `None` if the checker is turned off.
    pub(in crate::build) fn answer(self, app: PathId, tool: PathId) -> Option<Result<(Checked, u64), CheckerError>> {
        through(self.db.keys().id(Fact::Answer(app, tool)), || {
            self.note(Job::Checker.of(app));
            let answers = self.session.values.get(&self.db.keys().id(Job::Checker.of(app)))?.clone();
            match &*answers.downcast::<Answers>().ok()? {
                Ok(answers) => answers.get(&tool).cloned().map(Ok),
                Err(error) => Some(Err(error.clone())),
            }
        })
    }

    /// The checker's answers for `tools`, each with its digest.
    pub(crate) fn ask_checker(
        self,
        project: Project,
        checker: &mut Checker,
        tools: &[PathId],
        uses_cache: bool,
    ) -> Result<Vec<(Checked, u64)>, CheckerError> {
        let (db, disk) = (self.db, self.db.disk());
        let paths = |ids: &[PathId]| ids.iter().map(|&id| disk.path(id).to_owned()).collect::<Vec<_>>();
        let ambient: Vec<_> = project.ambient_files(db).iter().copied().filter(|id| !tools.contains(id)).collect();
        let output_dir = project.output_dir(db);
        let request = Request {
            root: project.root(db),
            compiler_options: &project.tsconfig(db).options,
            ambient_files: &paths(&ambient),
            tools: &paths(tools),
            wants_outputs: wants_output_schemas(db, project),
            output_dir: uses_cache.then_some(&output_dir),
        };
        checker.derive(disk, &request)
    }
}

/// Says, at each construct that was declined, why the checker gave no answer.
fn unanswered(tool: &Tool, failure: Option<CheckerError>) -> Tool {
    let way_out = match failure {
        Some(CheckerError { cause, help }) => format!("{cause}\n{help}"),
        None => "leave out `--no-checker`, so that TypeScript's checker answers".into(),
    };
    let mut tool = tool.clone();
    for diagnostic in tool.diagnostics.iter_mut().filter(|it| it.code == Code::NeedsChecker) {
        diagnostic.help =
            if diagnostic.help.is_empty() { way_out.clone() } else { format!("{way_out}\nor {}", diagnostic.help) };
    }
    tool
}
