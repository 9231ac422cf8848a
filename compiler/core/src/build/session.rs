//! The loop of a build: run what is dirty, a stage at a time, until nothing is.

use std::any::Any;
use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use camino::Utf8PathBuf;
use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use toolc_syntax::Outline;

use super::board::Board;
use super::checker::Checker;
use super::inventory::{Inventory, Kept};
use super::units::{self, Context, Outcome, Retry};
use super::warm_up::WarmUp;
use super::writer::{Restores, Turn, WriterLog, settle_manifests_folder};
use super::{Goal, Options, Output, facts, log};
use crate::disk::db::{Database, Db};
use crate::program::project::Project;
use crate::record::{Dirty, Edges, Graph, Id, Job, Key, PathId, Stage, Traced, trace};

/// All that lasts from one build to the next, besides the database.
pub(crate) struct Session {
    pub(crate) options: Options,
    /// The roots of apps to build besides those that the options name.
    pub(super) included: Vec<Utf8PathBuf>,
    pub(super) goal: Option<Goal>,
    /// No build will follow, so salsa need keep no tool.
    pub(super) is_one_shot: bool,
    pub(super) must_clean: bool,

    // These three are what the store holds.
    pub(super) graph: Graph,
    pub(crate) inventory: Inventory,
    pub(crate) board: Board,

    /// The results of units, for as long as they hold. One that is absent is computed again when it is asked for.
    pub(super) values: DashMap<Id, Arc<dyn Any + Send + Sync>, FxBuildHasher>,
    /// The apps of whose inventory salsa has an older view.
    pub(super) unpublished: FxHashSet<PathId>,
    pub(super) retries: FxHashMap<Id, Retry>,
    pub(crate) checker: Mutex<Checker>,
    pub(super) restores: Restores,
    /// What ran in the last build.
    pub(crate) ran: Vec<Id>,
}

impl Session {
    pub(super) fn new(db: &Database, options: Options) -> Session {
        Session {
            options,
            included: Vec::new(),
            goal: None,
            is_one_shot: false,
            must_clean: false,
            graph: Graph::new(db.disk.keys.clone()),
            inventory: Inventory::default(),
            board: Board::default(),
            values: DashMap::default(),
            unpublished: FxHashSet::default(),
            retries: FxHashMap::default(),
            checker: Mutex::default(),
            restores: Restores::default(),
            ran: Vec::new(),
        }
    }

    pub(super) fn workspace(&self, db: &Database) -> Id {
        db.keys().id(Job::Workspace.of(db.disk.id(&self.options.cwd)))
    }

    pub(super) fn run(&mut self, db: &mut Database, goal: Goal) -> WriterLog {
        self.begin(db, goal);
        let (mut written, mut warm_up) = (WriterLog::default(), WarmUp::default());
        loop {
            self.publish(db);
            // `toolc build` writes all or nothing.
            let is_blocked = goal.output == Output::Deploy && self.board.has_errors_in_sources();
            let is_wanted = |stage| goal.wants(stage) && !(is_blocked && stage >= Stage::Members);
            let Some((stage, mut wave)) = self.graph.next_wave(is_wanted) else { return written };
            let (started, size) = (Instant::now(), wave.len());
            if self.is_one_shot {
                warm_up.before(Context { db, session: self }, &wave);
            }
            let runs = if stage >= Stage::Removal && goal.output.writes() {
                self.run_under_locks(db, &mut wave)
            } else {
                self.run_wave(db, stage, &wave, None)
            };
            self.take_in(db, wave, runs, &mut written);
            tracing::info!("{stage:?}: {size} ran in {:.1?}", started.elapsed());
        }
    }

    fn take_in(&mut self, db: &Database, wave: Vec<Dirty>, runs: Vec<Traced<Outcome>>, written: &mut WriterLog) {
        for (Dirty { id, cause }, mut run) in wave.into_iter().zip(runs) {
            let has_written = !run.value.written.is_empty();
            written.append(mem::take(&mut run.value.written));
            let has_changed = self.commit(db, id, run);
            log::run(db, &self.options.cwd, id, cause, has_changed || has_written);
        }
        for id in self.graph.retire_unused() {
            self.values.remove(&id);
            self.file(db, id, Outcome::default());
        }
    }

    fn begin(&mut self, db: &Database, goal: Goal) {
        self.ran.clear();
        self.graph.bring_to_life(self.workspace(db), None);
        let is_new_goal = self.goal.replace(goal) != Some(goal);
        let due = self.retries.iter().filter(|(_, retry)| is_new_goal || **retry == Retry::Soon);
        for id in Vec::from_iter(due.map(|(id, _)| *id)) {
            self.graph.mark(id, None);
            self.board.post(id, db.keys().unit(id).expect("only units are retried"), Vec::new());
        }
        if is_new_goal {
            self.board.show(goal);
        }
    }

    fn run_wave(&self, db: &Database, stage: Stage, wave: &[Dirty], turn: Option<&Turn>) -> Vec<Traced<Outcome>> {
        let run = |db: &Database, id: Id, outline: Option<&Outline>| {
            let cx = Context { db, session: self };
            trace(Some(id), || match db.keys().get(id) {
                Key::Unit(unit) => units::run(cx, id, *unit, outline, turn),
                Key::Fact(fact) => Outcome { digest: Some(facts::digest_of(cx, fact)), ..Outcome::default() },
                _ => unreachable!("only facts and units are ever dirty"),
            })
        };
        // Parsing a few files and then evaluating them keeps each phase's code in the processor's cache.
        let run_tools = |db: &Database, batch: &&[Dirty]| {
            let cx = Context { db, session: self };
            let outlines: Vec<_> = batch.iter().map(|dirty| cx.parse_ahead(dirty.id)).collect();
            Vec::from_iter(batch.iter().zip(&outlines).map(|(dirty, outline)| run(db, dirty.id, outline.as_ref())))
        };
        match stage {
            Stage::Tools => db.map(&Vec::from_iter(wave.chunks(16)), run_tools).into_iter().flatten().collect(),
            Stage::Artifacts => db.map(wave, |db, dirty| run(db, dirty.id, None)),
            _ => db.map_short(wave, |db, dirty| run(db, dirty.id, None)),
        }
    }

    /// One app at a time, so that two processes never wait for each other.
    fn run_under_locks(&self, db: &Database, wave: &mut [Dirty]) -> Vec<Traced<Outcome>> {
        let app = |dirty: &Dirty| db.keys().unit(dirty.id).expect("only units write").app;
        wave.sort_by_key(app);
        let runs = wave.chunk_by(|left, right| app(left) == app(right)).flat_map(|units| {
            let folder = Project::with_id(db, app(&units[0])).output_dir(db);
            let turn = Turn::take(&db.disk, &folder);
            let runs = self.run_wave(db, Stage::Artifacts, units, Some(&turn));
            settle_manifests_folder(&db.disk, &folder);
            runs
        });
        runs.collect()
    }

    fn commit(&mut self, db: &Database, id: Id, Traced { value: mut outcome, reads }: Traced<Outcome>) -> bool {
        self.ran.push(id);
        outcome.needs.sort_unstable();
        outcome.needs.dedup();
        let edges = Edges { digest: outcome.digest, reads, needs: mem::take(&mut outcome.needs).into() };
        let has_changed = self.graph.commit(id, edges);
        self.file(db, id, outcome);
        has_changed
    }

    /// Puts what a unit has left where others find it.
    fn file(&mut self, db: &Database, id: Id, outcome: Outcome) {
        let Some(unit) = db.keys().unit(id) else { return };
        _ = match outcome.retry {
            Some(retry) => self.retries.insert(id, retry),
            None => self.retries.remove(&id),
        };
        self.board.post(id, unit, outcome.findings);
        let old = self.inventory.set(id, unit, outcome.kept);
        let new = self.inventory.kept(id);
        if old.as_ref() == new {
            return;
        }
        let [old_slug, new_slug] = [old.as_ref(), new].map(|kept| Some(&kept?.route()?.slug));
        if old_slug.is_some() && old_slug != new_slug {
            self.graph.mark(db.keys().id(Job::Sweep.of(unit.app)), Some(id));
        }
        let targets = [old.as_ref(), new].map(|kept| kept?.exported_target());
        if targets[0] != targets[1] {
            for target in targets.into_iter().flatten() {
                self.graph.mark_readers(db.keys().id(Key::Exporters(unit.app, target)));
            }
        }
        if targets[0] != targets[1] || unit.job == Job::Ambients {
            self.unpublished.insert(unit.app);
        }
    }

    /// Tells salsa of the two parts of the inventory that queries read.
    fn publish(&mut self, db: &mut Database) {
        for app in self.unpublished.drain() {
            let project = Project::with_id(db, app);
            if let Some(Kept::Ambient(files)) = self.inventory.kept(db.keys().id(Job::Ambients.of(app))) {
                project.set_ambient_files(db, files.clone());
            }
            project.set_routes_exporting(db, self.inventory.exporters(app));
        }
    }
}
