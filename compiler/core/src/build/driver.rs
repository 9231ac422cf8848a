//! The one way into the compiler, for the CLI, the watcher and the plugins: take up changes, then build.

use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::lists::Tally;
use super::session::Session;
use super::store::Store;
use super::writer::WriterLog;
use super::{AppSummary, Build, Goal, Options};
use crate::disk::db::{Database, Runs, on_pool};
use crate::disk::{Folders, Found, Os, System, WatchedFolder, WithArchives, refresh};
use crate::model::discover::app_around;
use crate::program::project::Project;
use crate::record::{Cursor, Input, Look, Signal, Stage, lock};
use crate::render::ignores::apply_ignores;
use crate::text::relative;

pub struct Driver {
    pub(crate) db: Database,
    pub(crate) session: Session,
    /// As the last build found them.
    pub(crate) apps: Vec<Project>,
    /// Made when changes are first followed by their paths.
    folders: Option<Folders>,
    /// The sources that have changed since the last build.
    changed: Vec<Utf8PathBuf>,
    /// How many changes since the last build have made something dirty.
    pending: usize,
}

impl Driver {
    pub fn new(options: Options) -> Driver {
        Driver::on(Arc::new(WithArchives::new(Os)), options)
    }

    pub fn on(system: Arc<dyn System>, mut options: Options) -> Driver {
        options.cwd = system.real_path(&options.cwd).unwrap_or(options.cwd);
        let db = Database::new(system);
        let session = Session::new(&db, options);
        Driver { db, session, apps: Vec::new(), folders: None, changed: Vec::new(), pending: 0 }
    }

    /// The working directory, as a real path.
    pub fn cwd(&self) -> &Utf8Path {
        &self.session.options.cwd
    }

    /// The root of the app at or above `folder`, whether or not it is one that is built.
    pub fn app_root_around(&self, folder: &Utf8Path) -> Option<Utf8PathBuf> {
        app_around(&self.db, folder).ok().map(|project| project.root(&self.db).to_owned())
    }

    /// From the next build on, builds the app at `root` too, for as long as there is one. Returns whether it is new.
    pub fn include_app(&mut self, root: &Utf8Path) -> bool {
        let is_new = self.session.included.iter().all(|known| known != root);
        if is_new {
            self.session.included.push(root.to_owned());
            self.session.touch(&mut self.db, Signal::Included);
        }
        is_new
    }

    /// Runs what the changes since the last build have made dirty.
    pub fn build(&mut self, goal: Goal) -> Build {
        on_pool(move || {
            self.db.runs().0.all().for_each(|mut runs| runs.clear());
            self.pending = 0;
            let log = self.session.run(&mut self.db, goal);
            self.session.must_clean = false;
            let checker = self.session.checker.get_mut().unwrap_or_else(PoisonError::into_inner);
            checker.stop_if_unused();
            if goal.saves_caches() {
                checker.save(&self.db);
            }
            self.summarize(goal, &log)
        })
    }

    /// For a process that builds once. It goes on from the record that the last such run stored, and stores its own.
    pub fn build_once(&mut self, goal: Goal) -> Build {
        on_pool(move || {
            let store = Store::find(&self.db, &self.session.options);
            if let Some(unchanged) = self.load(store.as_ref(), Some(goal)) {
                tracing::debug!("nothing has changed since the stored record");
                return unchanged;
            }
            let has_stale_answer = goal.wants(Stage::Checker) && self.session.graph.has_changed_input(Stage::Checker);
            self.session.checker.get_mut().unwrap_or_else(PoisonError::into_inner).begin_one_shot(has_stale_answer);
            let build = self.build(goal);
            if goal.saves_caches()
                && let Some(store) = store
            {
                store.save(&self.db, &self.session, goal, &build);
            }
            build
        })
    }

    /// Has the first build go on from the record that [`Self::build_once`] stored, if there is one.
    pub fn resume(&mut self) {
        on_pool(|| _ = self.load(Store::find(&self.db, &self.session.options).as_ref(), None));
    }

    fn load(&mut self, store: Option<&Store>, only_goal: Option<Goal>) -> Option<Build> {
        let store = store.filter(|_| self.session.goal.is_none() && !self.session.must_clean)?;
        let unchanged = store.load(&mut self.db, &mut self.session, only_goal);
        self.folders = None;
        if !self.session.included.is_empty() {
            self.session.touch(&mut self.db, Signal::Included);
        }
        unchanged
    }

    /// Has the next [`Goal::BUILD`] empty the build folder before it writes.
    pub fn clean_build_folder(&mut self) {
        self.session.must_clean = true;
        self.session.touch(&mut self.db, Signal::Clean);
    }

    fn summarize(&mut self, goal: Goal, log: &WriterLog) -> Build {
        let (db, session) = (&self.db, &mut self.session);
        let main = session.cwd(db).app_around().entries(db).pop();
        self.apps = session.cwd(db).apps().entries(db);
        self.apps.sort_by_key(|&app| (Some(app) != main, app.root(db)));
        let mut diagnostics = session.board.render_all(db);
        let unjudged_ignores = apply_ignores(&mut diagnostics, |code| goal.seeks(code));
        let failed: FxHashSet<_> = session.board.failed_units().map(|unit| unit.app).collect();
        let summaries = self.apps.iter().map(|&project| {
            let count = |tally| db.inventory().givers(&project.tallies().gift(db.keys(), &tally));
            AppSummary {
                root: project.root(db).to_owned(),
                flavour: project.flavour(db).name.into(),
                output_dir: project.output_dir(db),
                routes: project.route_list().len(db),
                stateful_routes: count(Tally::StatefulRoute),
                tools: count(Tally::Tool),
                checker_tools: count(Tally::CheckerTool),
                errors: failed.contains(&project),
            }
        });
        let names = |paths: &[Utf8PathBuf]| {
            let mut names: Vec<_> = paths.iter().map(|path| relative(path, &session.options.cwd)).collect();
            names.sort_unstable();
            names.dedup();
            names
        };
        Build {
            apps: summaries.collect(),
            diagnostics,
            unjudged_ignores,
            changed: names(&mem::take(&mut self.changed)),
            written: names(&log.written),
            removed: names(&log.removed),
            recompiled: db.runs().count("tool"),
            cached: false,
        }
    }

    /// Takes up whatever has changed at or below these absolute paths. Returns whether a build is due.
    pub fn apply(&mut self, paths: &[Utf8PathBuf]) -> bool {
        on_pool(move || {
            let mut paths = paths.to_vec();
            // Reading a folder again can reveal entries that raised no event, so those are applied in turn.
            while !paths.is_empty() {
                let inputs = self.folders.get_or_insert_default().inputs_near(self.db.disk(), &paths);
                let known = self.changed.len();
                self.take_up(&inputs);
                let taken: FxHashSet<_> = paths.iter().collect();
                paths = self.changed[known..].iter().filter(|path| !taken.contains(path)).cloned().collect();
            }
            self.pending > 0
        })
    }

    /// Compares all that was read or written with the disk. Returns whether a build is due.
    pub fn rescan(&mut self) -> bool {
        on_pool(move || {
            self.take_up(&Vec::from_iter(self.db.keys().inputs(&mut Cursor::default())));
            if let Some(folders) = &mut self.folders {
                folders.revisit_all(self.db.disk());
            }
            self.pending > 0
        })
    }

    fn take_up(&mut self, inputs: &[Input]) {
        let changes = refresh(&mut self.db, inputs);
        self.changed.extend(changes.paths);
        self.pending += changes.ids.into_iter().filter(|&id| self.session.graph.mark_readers(id)).count();
    }

    /// It grows for as long as [`Self::apply`] and [`Self::rescan`] find more to build.
    pub fn pending_changes(&self) -> usize {
        self.pending
    }

    /// Whether a write has failed, which the next build tries again.
    pub fn has_failed_writes(&self) -> bool {
        self.apps.iter().any(|app| app.tallies().contains(&self.db, &Tally::FailedWrite))
    }

    /// The folders not yet reported in which a change can matter. A folder is reported again if it may have been
    /// recreated.
    pub fn new_folders_to_watch(&mut self) -> Vec<WatchedFolder> {
        self.folders.get_or_insert_default().take_new(self.db.disk())
    }

    /// Every file that was read and every folder that was listed, with those that were looked for in vain.
    pub fn files_and_folders_read(&self) -> (Vec<Utf8PathBuf>, Vec<Utf8PathBuf>) {
        let (disk, mut files, mut folders) = (self.db.disk(), Vec::new(), Vec::new());
        let outputs: Vec<_> = self.apps.iter().map(|project| project.output_dir(&self.db)).collect();
        for input @ Input(look, id) in disk.keys.inputs(&mut Cursor::default()) {
            let path = disk.path(id);
            let is_file = match look {
                _ if outputs.iter().any(|folder| path.starts_with(folder)) => continue,
                Look::Text | Look::Stat | Look::Written => true,
                Look::Listing => false,
                Look::Presence if disk.seen(input).is_some_and(|seen| seen.found != Found::Nothing) => continue,
                Look::Presence => {
                    matches!(path.extension(), Some("ts" | "tsx" | "mts" | "cts" | "js" | "mjs" | "cjs" | "json"))
                }
            };
            if is_file { &mut files } else { &mut folders }.push(path.into());
        }
        (files, folders)
    }

    /// Ends the checker's process, and waits for it. The next build that needs one starts another.
    pub fn stop_checker(&mut self) {
        self.session.checker = Checker::default().into();
    }

    /// A handle with which another thread can follow a build.
    pub fn progress(&self) -> Progress {
        Progress(self.db.runs().clone(), self.session.stage.clone())
    }

    /// For a question about the last build. It may parse, which needs the pool's stacks.
    pub(crate) fn query<R: Send>(&self, work: impl FnOnce(&Database) -> R + Send) -> R {
        let db = self.db.clone();
        on_pool(move || work(&{ db }))
    }
}

pub struct Progress(Arc<Runs>, Arc<Mutex<Option<Stage>>>);

impl Progress {
    pub fn stage(&self) -> Option<Stage> {
        *lock(&self.1)
    }

    pub fn tools_compiled(&self) -> usize {
        self.0.count("tool")
    }
}
