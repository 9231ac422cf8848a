//! What each unit does. A unit reads through its [`Context`], and leaves an [`Outcome`].

mod apps;
mod artifacts;
mod checks;
mod deployment;
mod routes;
mod sources;
mod tools;

use std::any::Any;
use std::sync::Arc;

use toolc_syntax::Outline;

use super::Goal;
use super::inventory::Kept;
use super::session::Session;
use super::writer::{Turn, WriterLog};
use crate::diagnostics::Diagnostic;
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, File};
use crate::program::project::Project;
use crate::record::{self, Id, Job, Unit};
use crate::render::finding::Finding;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) db: &'a Database,
    pub(crate) session: &'a Session,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// Of all that other units can learn from this one. With `None`, they always run again.
    pub(super) digest: Option<u64>,
    pub(super) needs: Vec<Id>,
    pub(super) kept: Option<Kept>,
    pub(super) findings: Vec<Finding>,
    pub(super) written: WriterLog,
    pub(super) retry: Option<Retry>,
}

/// When a unit has to run again, though nothing that it read has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Retry {
    /// In the next process, or for another goal.
    NextRun,
    /// In the next build: a write has failed.
    Soon,
}

/// `outline` is what [`Context::parse_ahead`] gave for a tool. There is a `turn` if the unit may write.
pub(super) fn run(cx: Context, id: Id, unit: Unit, outline: Option<&Outline>, turn: Option<&Turn>) -> Outcome {
    let db = cx.db;
    let (file, dir) = (|id| File::with_id(db, id), |id| Dir::with_id(db, id));
    let mut work =
        Work { cx, db, turn, id, unit, project: Project::with_id(db, unit.app), outcome: Outcome::default() };
    match unit.job {
        Job::Workspace => work.workspace(),
        Job::Search => work.search(),
        Job::App => work.app(),
        Job::SourceFolder(path) => work.source_folder(path),
        Job::Source(id) => work.source(file(id)),
        Job::Ambients => work.ambients(),
        Job::RouteFolder(id) => work.route_folder(dir(id)),
        Job::SharedFolder => work.shared_folder(),
        Job::Layout => work.layout(),
        Job::ImpliedRoute => work.implied_route(),
        Job::RouteList => work.route_list(),
        Job::Slug(key) => work.slug(key),
        Job::Tool(id) => work.tool(file(id), outline),
        Job::Checker => work.checker(),
        Job::Checked(id) => work.checked(file(id)),
        Job::Shared => work.shared(),
        Job::Route(id) => work.route(dir(id)),
        Job::AppChecks => work.app_checks(),
        Job::LoadChecks => work.load_checks(),
        Job::RouteChecks(id) => work.route_checks(dir(id)),
        Job::ToolChecks(id) => work.tool_checks(file(id)),
        Job::Syntax(id) => work.syntax(file(id)),
        Job::DeployChecks(id) => work.deploy_checks(id.map(dir)),
        Job::Members(id) => work.members(dir(id)),
        Job::Sweep => work.sweep(),
        Job::Declarations => work.declarations(),
        Job::Shard(index) => work.shard(index),
        Job::Manifest(id) => work.manifest(dir(id)),
        Job::Plan => work.plan(),
        Job::Deployment => work.deployment(),
        Job::Entry(id) => work.entry(dir(id)),
    }
    work.outcome
}

/// One run of one unit.
struct Work<'a> {
    cx: Context<'a>,
    db: &'a Database,
    turn: Option<&'a Turn>,
    id: Id,
    unit: Unit,
    project: Project,
    outcome: Outcome,
}

impl Work<'_> {
    fn goal(&self) -> Goal {
        self.cx.session.goal.expect("a build is running")
    }

    /// Keeps these jobs of this app alive.
    fn need(&mut self, jobs: impl IntoIterator<Item = Job>) {
        jobs.into_iter().for_each(|job| self.need_unit(job.of(self.unit.app)));
    }

    fn need_unit(&mut self, unit: Unit) {
        self.outcome.needs.push(self.db.keys().id(unit));
    }

    /// The jobs that need this one, for a job that gathers.
    fn owners(&self) -> Vec<(Id, Job)> {
        let keys = self.db.keys();
        let mut owners: Vec<_> = self.cx.session.graph.owners(self.id).collect();
        owners.sort_unstable();
        owners.dedup();
        owners.into_iter().filter_map(|id| Some((id, keys.unit(id)?.job))).collect()
    }

    /// Finding their places reads the files that they are in, so this unit runs again when code there moves.
    fn report<'d>(&mut self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) {
        let (db, cwd) = (self.db, &self.cx.session.options.cwd);
        let findings = diagnostics.into_iter().map(|it| Finding::new(db, cwd, self.project.flavour(db), it));
        self.outcome.findings.extend(findings);
    }

    fn set_digest(&mut self, value: &impl std::hash::Hash) {
        self.outcome.digest = Some(record::digest(value));
    }

    fn set_value<T: Any + Send + Sync>(&self, value: Arc<T>) {
        self.cx.session.values.insert(self.id, value);
    }
}

impl Context<'_> {
    /// The result of `unit`, for one who thereby reads it. After a store was loaded, it has to be computed first.
    fn value<T: Any + Send + Sync>(self, unit: Unit, compute: impl FnOnce() -> Arc<T>) -> Arc<T> {
        let id = self.db.keys().id(unit);
        if !self.session.graph.is_live(id) {
            return compute();
        }
        record::through(id, || {
            let known = self.session.values.get(&id).map(|value| value.clone());
            known.and_then(|value| value.downcast().ok()).unwrap_or_else(|| {
                let value = compute();
                self.session.values.insert(id, value.clone());
                value
            })
        })
    }

    /// Notes a read of `unit`, unless that is the one running.
    fn note(self, unit: Unit) {
        record::through(self.db.keys().id(unit), || ());
    }
}
