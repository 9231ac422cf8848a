//! Numbers values on all threads, in the order in which they first come.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

pub(crate) struct Table<T> {
    values: boxcar::Vec<T>,
    numbers: DashMap<T, u32, FxBuildHasher>,
    /// The last number found under each hash. Threads keep asking for the same few values, and would otherwise spend
    /// their time passing the map's locks back and forth.
    guesses: Box<[AtomicU32]>,
}

const GUESSES: usize = 1 << 13;

impl<T: Clone + Eq + Hash> Default for Table<T> {
    fn default() -> Self {
        let guesses = (0..GUESSES).map(|_| AtomicU32::new(0)).collect();
        Table { values: boxcar::Vec::new(), numbers: DashMap::default(), guesses }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub(crate) fn find<Q: Eq + Hash + ?Sized>(&self, value: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
    {
        let guess = &self.guesses[FxBuildHasher.hash_one(value) as usize % GUESSES];
        let number = guess.load(Relaxed);
        if self.values.get(number as usize).is_some_and(|known| known.borrow() == value) {
            return Some(number);
        }
        self.numbers.get(value).map(|number| *number).inspect(|&number| guess.store(number, Relaxed))
    }

    /// Returns its number, which it may have had before.
    pub(crate) fn insert(&self, value: T) -> u32 {
        *self.numbers.entry(value.clone()).or_insert_with(|| self.values.push(value) as u32)
    }

    pub(crate) fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }

    pub(crate) fn len(&self) -> usize {
        self.values.count()
    }
}
