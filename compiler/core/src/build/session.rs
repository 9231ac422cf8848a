//! The loop of a build: run what is dirty, a stage at a time, until nothing is.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use camino::Utf8PathBuf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::board::Board;
use super::checker::Checker;
use super::units::{self, UnitOutput};
use super::writer::{Restores, Turn, WriterLog, settle_manifests_folder};
use super::{Goal, Options, Output, log};
use crate::disk::Dir;
use crate::disk::db::{Database, Fact};
use crate::record::{Dirty, Graph, Id, Job, Key, Project, Signal, Stage, Traced, lock};

/// All that lasts from one build to the next, besides the database.
pub(crate) struct Session {
    pub(crate) options: Options,
    /// The roots of apps to build besides those that the options name.
    pub(super) included: Vec<Utf8PathBuf>,
    pub(super) must_clean: bool,

    // These three fields and the database's inventory are what `Store` saves.
    pub(super) goal: Option<Goal>,
    pub(crate) graph: Graph,
    pub(crate) board: Board,

    pub(crate) checker: Mutex<Checker>,
    pub(super) restores: Restores,
    /// The stage that is running, for whoever shows progress.
    pub(super) stage: Arc<Mutex<Option<Stage>>>,
    /// What ran in the last build.
    pub(crate) ran: Vec<Id>,
    /// How often the unit of each route has run.
    pub(crate) route_runs: FxHashMap<Id, u64>,
    /// How many nodes were retired since salsa last dropped its values.
    retired: usize,
}

const MANY_ARTIFACTS: usize = 32;

enum Run {
    Fact(Traced<u64>),
    Unit(Traced<UnitOutput>),
}

impl Session {
    pub(super) fn new(db: &Database, options: Options) -> Session {
        Session {
            options,
            included: Vec::new(),
            must_clean: false,
            goal: None,
            graph: Graph::new(db.disk().keys.clone()),
            board: Board::default(),
            checker: Mutex::default(),
            restores: Restores::default(),
            stage: Arc::default(),
            ran: Vec::new(),
            route_runs: FxHashMap::default(),
            retired: 0,
        }
    }

    pub(super) fn cwd(&self, db: &Database) -> Dir {
        Dir::at(db, &self.options.cwd)
    }

    /// Says that a signal or a list has changed. Returns whether anything reads it.
    pub(super) fn touch(&mut self, db: &mut Database, key: impl Into<Key>) -> bool {
        let id = db.keys().id(key);
        db.restamp(id);
        self.graph.mark_readers(id)
    }

    pub(super) fn run(&mut self, db: &mut Database, goal: Goal) -> WriterLog {
        self.begin(db, goal);
        let mut written = WriterLog::default();
        loop {
            // `toolc build` writes all or nothing.
            let is_blocked = goal.output == Output::Deploy && self.board.has_errors_in_sources();
            let is_wanted = |stage| goal.wants(stage) && !(is_blocked && stage >= Stage::Members);
            let Some((stage, mut wave)) = self.graph.next_wave(is_wanted) else {
                if is_blocked {
                    self.board.withdraw(|id| self.graph.is_dirty(id));
                }
                return written;
            };
            *lock(&self.stage) = Some(stage);
            let (started, size) = (Instant::now(), wave.len());
            let runs = if stage >= Stage::Removal && goal.output.writes() {
                self.run_under_locks(db, &mut wave)
            } else {
                self.run_wave(db, stage, &wave, None)
            };
            let ran_for = started.elapsed();
            self.take_in(db, wave, runs, &mut written);
            tracing::info!("{stage:?}: {size} ran in {ran_for:.1?}, and {:.1?} in all", started.elapsed());
        }
    }

    fn begin(&mut self, db: &mut Database, goal: Goal) {
        // Dropped values must be computed again, so this waits until more nodes have been retired than are live.
        if self.retired > self.graph.live_count() + 500 {
            self.retired = 0;
            db.forget_values();
        }
        self.ran.clear();
        self.graph.bring_to_life(db.keys().id(Job::Workspace.of(Project(self.cwd(db).0))), None);
        self.touch(db, Signal::NextBuild);
        if self.goal.replace(goal) != Some(goal) {
            self.touch(db, Signal::Goal);
        }
        self.board.show(goal);
    }

    fn run_wave(&self, db: &Database, stage: Stage, wave: &[Dirty], turn: Option<&Turn>) -> Vec<Run> {
        let run = |db: &Database, &Dirty { id, .. }: &Dirty| match db.keys().get(id) {
            Key::Unit(unit) => Run::Unit(Traced::unit(|| units::run(db, self, *unit, turn))),
            key => Run::Fact((Fact::of(key).expect("only facts and units are ever dirty").run)(db, id)),
        };
        let is_short = !matches!(stage, Stage::Sources | Stage::Tools | Stage::Removal | Stage::Artifacts);
        if is_short || wave.len() <= 4 && stage == Stage::Sources { db.map_short(wave, run) } else { db.map(wave, run) }
    }

    /// One app at a time, so that two processes never wait for each other.
    fn run_under_locks(&self, db: &Database, wave: &mut [Dirty]) -> Vec<Run> {
        let app = |dirty: &Dirty| db.keys().unit(dirty.id).expect("only units write").app;
        wave.sort_by_key(app);
        let runs = wave.chunk_by(|left, right| app(left) == app(right)).flat_map(|units| {
            let folder = app(&units[0]).output_dir(db);
            let write = |turn: &Turn| self.run_wave(db, Stage::Artifacts, units, Some(turn));
            let turn = Turn::take(db, &folder);
            let runs = if units.len() > MANY_ARTIFACTS { turn.with_draft(db, &folder, write) } else { write(&turn) };
            settle_manifests_folder(db, &folder);
            runs
        });
        runs.collect()
    }

    fn take_in(&mut self, db: &mut Database, wave: Vec<Dirty>, runs: Vec<Run>, written: &mut WriterLog) {
        let mut changed_lists = FxHashSet::default();
        for (Dirty { id, cause }, run) in wave.into_iter().zip(runs) {
            let (edges, has_changed) = match run {
                Run::Fact(Traced { value: digest, reads }) => (reads, self.graph.set_digest(id, digest)),
                Run::Unit(Traced { value: mut output, reads }) => {
                    let has_written = written.append(mem::take(&mut output.written));
                    (reads, self.file(db, id, output, &mut changed_lists) || has_written)
                }
            };
            self.graph.set_edges(id, edges);
            self.ran.push(id);
            log::run(db, &self.options.cwd, id, cause, has_changed);
        }
        // This runs before salsa learns of the changed lists, so each new fact still has the value that its readers
        // saw.
        while let newborn @ [_, ..] = &self.graph.take_newborn()[..] {
            let runs = db.map_short(newborn, |db, &id| {
                let fact = Fact::of(db.keys().get(id)).expect("of all queries, only facts are noted");
                (fact.stage, (fact.run)(db, id))
            });
            for (&id, (stage, Traced { value: digest, reads })) in newborn.iter().zip(runs) {
                self.graph.introduce(id, stage, digest);
                self.graph.set_edges(id, reads);
            }
        }
        for id in self.graph.retire_unused() {
            self.retired += 1;
            self.file(db, id, UnitOutput::default(), &mut changed_lists);
        }
        for (list, has_gained) in changed_lists {
            let Key::List(topic) = *db.keys().get(list) else { unreachable!("gifts are for lists") };
            self.touch(db, Key::List(topic));
            if !has_gained {
                self.touch(db, Key::Loss(topic));
            }
        }
    }

    /// Posts a unit's diagnostics, and adds its entries to the lists. Returns whether anything has changed.
    fn file(&mut self, db: &Database, id: Id, output: UnitOutput, changed_lists: &mut FxHashSet<(Id, bool)>) -> bool {
        let Some(unit) = db.keys().unit(id) else { return false };
        if let Job::Route(_) = unit.job {
            *self.route_runs.entry(id).or_default() += 1;
        }
        let mut has_changed = self.board.post(id, unit, output.diagnostics);
        db.inventory_mut().replace(id, output.gifts, |list, has_gained| {
            has_changed = true;
            changed_lists.insert((list, has_gained));
        });
        has_changed
    }
}
