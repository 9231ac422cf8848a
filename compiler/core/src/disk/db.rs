//! The salsa database, and the threads that may query it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock, RwLock};
use std::thread;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use salsa::plumbing::{AsId, FromId};

use super::{Disk, File, Packages, System};
use crate::record::{self, Calls, Column, Id, Inventory, Key, Keys, PerThread, Shown, Stage, Traced};

/// What a query may use. Nothing here reads the disk without recording it.
#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn state(&self) -> &State;
    fn fork(&self) -> Database;
}

/// The database's state outside salsa.
pub(crate) struct State {
    pub(super) disk: Arc<Disk>,
    pub(super) packages: Arc<Packages>,
    pub(super) inventory: Arc<RwLock<Inventory>>,
    /// salsa's input for each key that it knows.
    handles: Column<OnceLock<salsa::Id>>,
    /// The same for the queries that are no facts.
    calls: (Calls, Column<OnceLock<salsa::Id>>),
    runs: Arc<Runs>,
}

impl dyn Db + '_ {
    pub(crate) fn disk(&self) -> &Disk {
        &self.state().disk
    }

    pub(crate) fn keys(&self) -> &Keys {
        &self.disk().keys
    }

    pub(crate) fn calls(&self) -> &Calls {
        &self.state().calls.0
    }

    /// Records that `query` really ran for `file`, rather than being reused.
    pub(crate) fn note_run(&self, query: &'static str, file: File) {
        self.state().runs.0.own().push((query, file));
    }

    /// Starts `ask` for `items` on other threads, because the running query is about to need the results. Those queries
    /// must not depend on the running one.
    ///
    /// rayon can't be used: a thread that waits for it takes up other jobs, which may wait for the running query.
    pub(crate) fn prefetch<T: Sync>(&self, items: &[T], ask: impl Fn(&dyn Db, &T) + Sync) {
        const ALONE: Duration = Duration::from_micros(500);
        let next = AtomicUsize::new(0);
        let work =
            |db: &dyn Db| std::iter::from_fn(|| items.get(next.fetch_add(1, Relaxed))).for_each(|it| ask(db, it));
        // After an edit nearly all results are cached, and asking for them is quicker than starting a thread.
        let started = Instant::now();
        while started.elapsed() < ALONE
            && let Some(item) = items.get(next.fetch_add(1, Relaxed))
        {
            ask(self, item);
        }
        let left = items.len().saturating_sub(next.load(Relaxed));
        thread::scope(|scope| {
            for db in (1..rayon::current_num_threads().min(left / 16)).map(|_| self.fork()) {
                // If the thread can't start, the caller does the work itself.
                _ = thread::Builder::new().stack_size(toolc_syntax::STACK_BYTES).spawn_scoped(scope, || work(&{ db }));
            }
            work(self);
        });
    }
}

/// The input that stands for `id` in salsa. Each kind of key has one type of input.
#[inline]
pub(crate) fn handle<T: AsId + FromId>(db: &dyn Db, id: Id, new: impl FnOnce() -> T) -> T {
    T::from_id(*db.state().handles.get(id.0).get_or_init(|| new().as_id()))
}

#[inline]
pub(crate) fn call_handle<T: AsId + FromId>(db: &dyn Db, id: Id, new: impl FnOnce() -> T) -> T {
    T::from_id(*db.state().calls.1.get(id.0).get_or_init(|| new().as_id()))
}

/// What `#[query(fact)]` registers, so that the record can run a fact from its key.
pub(crate) struct Fact {
    pub(crate) query: u32,
    pub(crate) name: &'static str,
    pub(crate) stage: Stage,
    /// Gives its digest.
    pub(crate) run: fn(&dyn Db, Id) -> Traced<u64>,
    pub(crate) describe: fn(&dyn Db, Id) -> Vec<Shown>,
}

inventory::collect!(Fact);

impl Fact {
    pub(crate) fn of(key: &Key) -> Option<&'static Fact> {
        static ALL: LazyLock<FxHashMap<u32, &Fact>> =
            LazyLock::new(|| inventory::iter::<Fact>().map(|fact| (fact.query, fact)).collect());
        if let Key::Query(call) = key { ALL.get(&call.query).copied() } else { None }
    }
}

/// The queries that have run since the build began.
#[derive(Default)]
pub(crate) struct Runs(pub(crate) PerThread<Vec<(&'static str, File)>>);

impl Runs {
    pub(crate) fn count(&self, query: &str) -> usize {
        self.0.all().map(|runs| runs.iter().filter(|run| run.0 == query).count()).sum()
    }
}

/// Only the driver and its units have this, and with it the system's calls.
#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    state: Arc<State>,
}

impl Database {
    pub(crate) fn new(system: Arc<dyn System>) -> Self {
        Database::with(Disk::new(system), Inventory::default(), Arc::default())
    }

    pub(crate) fn with(disk: Disk, inventory: Inventory, runs: Arc<Runs>) -> Self {
        let disk = Arc::new(disk);
        Database::around(disk.clone(), Arc::new(Packages::new(disk)), Arc::new(inventory.into()), runs)
    }

    fn around(disk: Arc<Disk>, packages: Arc<Packages>, inventory: Arc<RwLock<Inventory>>, runs: Arc<Runs>) -> Self {
        let state = State { disk, packages, inventory, handles: Column::default(), calls: Default::default(), runs };
        Self { storage: salsa::Storage::default(), state: state.into() }
    }

    /// Drops every value, since salsa never frees those of a deleted file. The record stays and nothing becomes dirty,
    /// so the database is then as it would be after loading a stored record.
    pub(crate) fn forget_values(&mut self) {
        let State { disk, packages, inventory, runs, .. } = &*self.state;
        *self = Database::around(disk.clone(), packages.clone(), inventory.clone(), runs.clone());
    }

    pub(super) fn known_handle<T: FromId>(&self, id: Id) -> Option<T> {
        self.state.handles.get(id.0).get().copied().map(T::from_id)
    }

    pub(crate) fn system(&self) -> &Arc<dyn System> {
        &self.state.disk.system
    }

    pub(crate) fn packages(&self) -> &Packages {
        &self.state.packages
    }

    pub(crate) fn runs(&self) -> &Arc<Runs> {
        &self.state.runs
    }

    /// Maps `items` on all threads. Never call this in a query or a unit, which would lose what the others read.
    pub(crate) fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&Self, &T) -> R + Send + Sync) -> Vec<R> {
        debug_assert!(!record::is_recording());
        match items {
            [] | [_] => items.iter().map(|item| job(self, item)).collect(),
            _ => {
                // rayon's own pieces are so large that one thread is left with a long tail. But each costs a database.
                let pieces = items.par_iter().with_max_len((items.len() / 128).max(32));
                pieces.map_with(self.clone(), |db, item| job(db, item)).collect()
            }
        }
    }

    /// Like [`Self::map`], for jobs so short that a few of them aren't worth sharing out.
    pub(crate) fn map_short<T: Sync, R: Send>(
        &self,
        items: &[T],
        job: impl Fn(&Self, &T) -> R + Send + Sync,
    ) -> Vec<R> {
        if items.len() <= 32 { items.iter().map(|item| job(self, item)).collect() } else { self.map(items, job) }
    }
}

impl std::ops::Deref for Database {
    type Target = dyn Db;

    fn deref(&self) -> &Self::Target {
        self
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn state(&self) -> &State {
        &self.state
    }

    fn fork(&self) -> Database {
        self.clone()
    }
}

/// Runs `work` on the pool, whose stacks are deep enough for the parser. `RAYON_NUM_THREADS` sets its size.
pub fn on_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let builder = rayon::ThreadPoolBuilder::new().stack_size(toolc_syntax::STACK_BYTES);
        builder
            .num_threads(affordable_threads().unwrap_or_default())
            .build()
            .expect("the system refused to start toolc's threads")
    });
    POOL.install(work)
}

/// Unused stack costs no memory, but it counts against `ulimit -v`. `None` if there is room for a thread on each core.
fn affordable_threads() -> Option<usize> {
    #[cfg(target_os = "linux")]
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(target_os = "linux"))]
    let limit = None::<u64>;
    let threads = (limit? as usize / 2 / toolc_syntax::STACK_BYTES).max(1);
    (threads < std::thread::available_parallelism().map_or(1, usize::from)).then_some(threads)
}
