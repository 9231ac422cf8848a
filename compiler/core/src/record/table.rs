//! Numbers values on all threads.
//!
//! Memory that two threads write is slow for both, and so is memory that is read in no order. So each thread takes its
//! numbers in runs, and the caller gives each value a *place*. Values with neighbouring places lie together in the index.

use std::borrow::Borrow;
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock};

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::FxHasher;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::columns::{Column, PerThread, lock};
use super::packed::{Packed, Pieces, decode, encode};

/// Each value is held once. The index has only numbers, so it is small and grows without a look at any value.
pub(crate) struct Table<T> {
    runs: Column<Packed<Run<T>>>,
    shards: Column<Packed<Mutex<HashTable<Bucket>>>>,
    /// The numbers below this are in runs that threads have taken.
    end: AtomicU32,
    /// What is left of each thread's run.
    unused: PerThread<Range<u32>>,
}

type Run<T> = Box<[OnceLock<T>; RUN as usize]>;

const RUN: u32 = 64;
const SHARDS: u32 = 1024;
const PLACES_IN_A_SHARD: u32 = 32;
const GUESSES: usize = 2048;

thread_local! {
    /// What this thread found last, in any table. All threads ask for the same few values, and need no lock for those.
    static RECENT: [Cell<Bucket>; GUESSES] = const { [const { Cell::new(Bucket(0)) }; GUESSES] };
}

/// The upper half of a value's hash, above its number.
#[derive(Clone, Copy)]
struct Bucket(u64);

impl Bucket {
    const HASH: u64 = !0 << 32;

    /// The index starts its search by these bits, so they are the place's.
    const PLACE: u64 = (PLACES_IN_A_SHARD as u64 - 1) << 35;

    fn new(hash: u64, place: u32) -> Bucket {
        Bucket(hash & Bucket::HASH & !Bucket::PLACE | u64::from(place) << 35 & Bucket::PLACE)
    }

    /// The index takes bits from both ends.
    fn index_hash(&self) -> u64 {
        self.0 & Bucket::HASH | self.0 >> 32
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { runs: Column::default(), shards: Column::default(), end: 0.into(), unused: PerThread::default() }
    }
}

/// How far a reader of [`Table::added`] has come.
#[derive(Default)]
pub(crate) struct Cursor {
    end: u32,
    unused: Vec<u32>,
}

impl<T: DeserializeOwned + Send + Sync> Table<T> {
    pub(crate) fn find<Q: Eq + Hash + ?Sized>(&self, key: &Q, place: u32) -> Option<u32>
    where
        T: Borrow<Q>,
    {
        let wanted = Bucket::new(hash(key), place);
        self.shard(place).find(wanted.index_hash(), |&it| self.is_match(it, wanted.0, key)).map(|it| it.0 as u32)
    }

    /// The number of the value that `key` stands for, which is made if there is none. A key has only one `place`.
    #[inline(always)]
    pub(crate) fn number<Q>(&self, key: &Q, place: impl FnOnce() -> u32, make: impl FnOnce() -> T) -> u32
    where
        T: Borrow<Q>,
        Q: Eq + Hash + ?Sized,
    {
        let hash = hash(key);
        let guess = RECENT.with(|recent| recent[hash as usize % GUESSES].get());
        if self.is_match(guess, hash, key) { guess.0 as u32 } else { self.search_or_add(hash, key, place(), make) }
    }

    #[inline(never)]
    fn search_or_add<Q: Eq + ?Sized>(&self, hash: u64, key: &Q, place: u32, make: impl FnOnce() -> T) -> u32
    where
        T: Borrow<Q>,
    {
        let (wanted, mut shard) = (Bucket::new(hash, place), self.shard(place));
        let found = shard.entry(wanted.index_hash(), |&it| self.is_match(it, wanted.0, key), Bucket::index_hash);
        let bucket = *found.or_insert_with(|| Bucket(wanted.0 | u64::from(self.add(make())))).get();
        RECENT.with(|recent| recent[hash as usize % GUESSES].set(bucket));
        bucket.0 as u32
    }

    fn add(&self, value: T) -> u32 {
        let mut unused = self.unused.own();
        let number = unused.next().unwrap_or_else(|| {
            let start = self.end.fetch_add(RUN, Relaxed);
            *unused = start + 1..start + RUN;
            start
        });
        _ = self.cell(number).set(value);
        number
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> &T {
        self.cell(number).get().expect("this table gave the number")
    }

    pub(crate) fn len(&self) -> usize {
        self.end.load(Relaxed) as usize - self.unused.all().map(|unused| unused.len()).sum::<usize>()
    }

    /// The values that `cursor` has not seen yet.
    pub(crate) fn added(&self, cursor: &mut Cursor) -> Vec<&T> {
        let numbers = std::mem::take(&mut cursor.unused).into_iter().chain(cursor.end..self.end.load(Relaxed));
        cursor.end = self.end.load(Relaxed);
        let values = numbers.map(|number| self.cell(number).get().ok_or(number));
        values.filter_map(|value| value.map_err(|number| cursor.unused.push(number)).ok()).collect()
    }

    /// `form` gives what is stored of a value. It must decode as a `T`.
    pub(crate) fn store<'a, S: Serialize>(&'a self, pieces: &mut Pieces, form: impl Fn(u32, &'a T) -> S + Sync) {
        pieces.put(&(self.end.load(Relaxed), Vec::from_iter(self.unused.all().map(|unused| unused.clone()))));
        pieces.put_all((self.end.load(Relaxed) / RUN) as usize, |run| {
            self.runs.get(run as u32).pack(|values| {
                let numbered = values.iter().zip(run as u32 * RUN..);
                encode(&Vec::from_iter(numbered.map(|(value, number)| value.get().map(|it| form(number, it)))))
            })
        });
        let bytes = |shard: &Mutex<HashTable<Bucket>>| {
            Vec::from_iter(lock(shard).iter().map(|bucket| bucket.0.to_le_bytes())).into_flattened().into()
        };
        pieces.put_all(self.shards.len(), |shard| self.shards.get(shard as u32).pack(bytes));
    }

    pub(crate) fn restore(pieces: &mut Pieces) -> Self {
        let ((end, left), unused): ((u32, Vec<_>), PerThread<_>) = (pieces.take(), PerThread::default());
        unused.all().zip(left).for_each(|(mut unused, left)| *unused = left);
        Table { runs: Column::of(pieces.take_all()), shards: Column::of(pieces.take_all()), end: end.into(), unused }
    }

    /// Each run as it was restored, in a form that may borrow. It leaves them packed.
    pub(crate) fn stored<'a, S: Deserialize<'a> + Send>(&'a self) -> impl ParallelIterator<Item = Vec<(u32, S)>> {
        (0..self.end.load(Relaxed) / RUN).into_par_iter().map(|run| {
            let values = decode::<Vec<Option<S>>>(&self.runs.get(run).bytes).into_iter().zip(run * RUN..);
            values.filter_map(|(value, number)| Some((number, value?))).collect()
        })
    }

    #[inline(always)]
    fn cell(&self, number: u32) -> &OnceLock<T> {
        let run = self.runs.peek(number / RUN).and_then(|run| run.value.get());
        &run.unwrap_or_else(|| self.unpack(number / RUN))[(number % RUN) as usize]
    }

    #[cold]
    #[inline(never)]
    fn unpack(&self, run: u32) -> &Run<T> {
        self.runs.get(run).get(|bytes| {
            let mut values = decode::<Vec<Option<T>>>(bytes).into_iter();
            Box::new(std::array::from_fn(|_| values.next().flatten().map(OnceLock::from).unwrap_or_default()))
        })
    }

    #[inline(always)]
    fn is_match<Q: Eq + ?Sized>(&self, bucket: Bucket, hash: u64, key: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        (bucket.0 ^ hash) & Bucket::HASH & !Bucket::PLACE == 0
            && self.cell(bucket.0 as u32).get().is_some_and(|it| it.borrow() == key)
    }

    fn shard(&self, place: u32) -> MutexGuard<'_, HashTable<Bucket>> {
        lock(self.shards.get(place / PLACES_IN_A_SHARD % SHARDS).get(|bytes| {
            let mut index = HashTable::with_capacity(200.max(bytes.len() / 8));
            for bucket in bytes.as_chunks().0.iter().map(|&bytes| Bucket(u64::from_le_bytes(bytes))) {
                index.insert_unique(bucket.index_hash(), bucket, Bucket::index_hash);
            }
            index.into()
        }))
    }
}

/// Spelled out, so that it is inlined where the kind of key is known.
#[inline(always)]
fn hash(key: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = FxHasher::default();
    key.hash(&mut hasher);
    hasher.finish()
}
