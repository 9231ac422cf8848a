//! The salsa database, and the threads that may query it.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::{Disk, File, Packages, System};
use crate::record::{self, Keys};

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn disk(&self) -> &Disk;
    fn keys(&self) -> &Keys;
    /// Use [`super::packages`].
    fn untracked_packages(&self) -> &Packages;
    /// Records that `query` really ran for `file`, rather than being reused.
    fn note_run(&self, query: &'static str, file: File);
}

/// The queries that have run since the build began.
#[derive(Default)]
pub(crate) struct Runs(Mutex<Vec<(&'static str, File)>>);

impl Runs {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Vec<(&'static str, File)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn count(&self, query: &str) -> usize {
        self.lock().iter().filter(|run| run.0 == query).count()
    }
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    pub(crate) disk: Arc<Disk>,
    pub(crate) packages: Arc<Packages>,
    pub(crate) runs: Arc<Runs>,
}

const PIECES: usize = 128;

impl Database {
    pub(crate) fn new(system: Arc<dyn System>) -> Self {
        let disk = Arc::new(Disk::new(system));
        let packages = Arc::new(Packages::new(disk.clone()));
        Self { storage: salsa::Storage::default(), packages, disk, runs: Arc::default() }
    }

    /// Maps `items` on all threads. Never call this in a query or a unit, which would lose what the others read.
    pub(crate) fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&Self, &T) -> R + Send + Sync) -> Vec<R> {
        debug_assert!(!record::is_recording());
        match items {
            [] | [_] => items.iter().map(|item| job(self, item)).collect(),
            _ => {
                // rayon's own pieces are so large that one thread is left with a long tail.
                let pieces = items.par_iter().with_max_len(items.len() / PIECES + 1);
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

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn disk(&self) -> &Disk {
        &self.disk
    }

    fn keys(&self) -> &Keys {
        &self.disk.keys
    }

    fn untracked_packages(&self) -> &Packages {
        &self.packages
    }

    fn note_run(&self, query: &'static str, file: File) {
        self.runs.lock().push((query, file));
    }
}

/// Runs `work` on the pool, whose stacks are deep enough for the parser. `RAYON_NUM_THREADS` sets its size.
pub(crate) fn on_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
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
