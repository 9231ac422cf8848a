//! What each unit does. A unit asks queries, needs other units, and leaves an [`UnitOutput`].

mod apps;
mod artifacts;
mod checks;
mod deployment;
mod routes;
mod sources;
mod tools;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::tools::ask_checker;
use super::lists::Tally;
use super::session::Session;
use super::writer::{Turn, WriterLog};
use super::{Goal, Options, compiled};
use crate::diagnostics::{Code, Diagnostic};
use crate::disk::db::Database;
use crate::disk::{File, depend_on};
use crate::flavour::B4;
use crate::model::discover::app_around;
use crate::program::project::Project;
use crate::record::{self, Gift, Job, List, Signal, Unit};
use crate::render::ignores::ignore_diagnostics;
use crate::render::located::LocatedDiagnostic;

#[derive(Default)]
pub(super) struct UnitOutput {
    pub(super) gifts: Vec<Gift>,
    pub(super) diagnostics: Vec<LocatedDiagnostic>,
    pub(super) written: WriterLog,
}

/// There is a `turn` if the unit may write.
pub(super) fn run(db: &Database, session: &Session, Unit { app, job }: Unit, turn: Option<&Turn>) -> UnitOutput {
    let mut work = Work { db, session, turn, project: app, output: UnitOutput::default() };
    match job {
        Job::Workspace => work.workspace(),
        Job::Search => work.search(app.dir()),
        Job::App => work.app(),
        Job::SourceFolder(dir) => work.source_folder(dir),
        Job::Source(file) => work.source(file),
        Job::Foreign => work.foreign(File(app.0)),
        Job::Ambients => work.ambients(),
        Job::RouteFolder(dir) => work.route_folder(dir),
        Job::SharedFolder => work.shared_folder(),
        Job::Layout => work.layout(),
        Job::ImpliedRoute => work.add_route(app.dir()),
        Job::Slug(key) => work.slug(key),
        Job::Tool(file) => work.tool(file),
        Job::Checker => work.checker(),
        Job::Checked(file) => work.finish_tool(compiled::tool(db, app, file)),
        Job::Skipped => work.skipped(),
        Job::Route(dir) => work.route(dir),
        Job::AppChecks => work.app_checks(),
        Job::LoadChecks => work.load_checks(),
        Job::RouteChecks(dir) => work.route_checks(dir),
        Job::ToolChecks(file) => work.tool_checks(file),
        Job::Syntax(file) => work.syntax(file),
        Job::DeployChecks(dir) => work.deploy_checks(dir),
        Job::Sweep => work.sweep(),
        Job::Declarations(shard) => work.declarations(shard),
        Job::Manifest(dir) => work.manifest(dir),
        Job::Deployment => work.deployment(),
        Job::Entry(dir) => work.entry(dir),
    }
    work.output
}

/// One run of one unit.
struct Work<'a> {
    db: &'a Database,
    session: &'a Session,
    turn: Option<&'a Turn>,
    project: Project,
    output: UnitOutput,
}

impl Work<'_> {
    /// The goal of this build. Calling this makes the unit run again when the goal changes.
    fn goal(&self) -> Goal {
        depend_on(self.db, Signal::Goal);
        self.session.goal.expect("a build is running")
    }

    /// Keeps these jobs of this app alive.
    fn need(&self, jobs: impl IntoIterator<Item = Job>) {
        jobs.into_iter().for_each(|job| self.need_unit(job.of(self.project)));
    }

    fn need_unit(&self, unit: Unit) {
        record::note(&[self.db.keys().id(unit)]);
    }

    fn give<T: Serialize + DeserializeOwned>(&mut self, list: List<T>, entry: &T) {
        self.output.gifts.reserve_exact(usize::from(self.output.gifts.is_empty()));
        self.output.gifts.push(list.gift(self.db.keys(), entry));
    }

    fn count(&mut self, tally: Tally, applies: bool) {
        if applies {
            self.give(self.project.tallies(), &tally);
        }
    }

    /// Only a build of the app that has `file`, or of the whole workspace, can tell that a comment there is idle.
    fn report_ignores(&mut self, file: File) {
        let (db, Options { cwd, workspace, .. }) = (self.db, &self.session.options);
        let is_built = || match app_around(db, file.folder(db)) {
            Ok(app) => self.session.cwd(db).apps().contains(db, &app),
            Err(_) => *workspace && file.path(db).starts_with(cwd),
        };
        let found = ignore_diagnostics(db, file).filter(|it| it.code != Code::IdleIgnore || is_built());
        self.output.diagnostics.extend(found.map(|it| LocatedDiagnostic::new(db, cwd, B4, &it)));
    }

    /// Finding their places reads the files that they are in, so this unit runs again when code there moves.
    fn report<'d>(&mut self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) {
        let (db, cwd) = (self.db, &self.session.options.cwd);
        let diagnostics =
            diagnostics.into_iter().map(|it| LocatedDiagnostic::new(db, cwd, self.project.flavour(db), it));
        self.output.diagnostics.extend(diagnostics);
    }
}
