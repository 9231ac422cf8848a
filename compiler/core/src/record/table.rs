//! Numbers values on all threads, in the order in which they first come.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHasher};

/// Each value is held once. The index has only numbers, so it is small and grows without a look at any value.
pub(crate) struct Table<T> {
    values: boxcar::Vec<T>,
    shards: Box<[Shard]>,
    /// The entries that were found last. Threads keep asking for the same few values, and would otherwise spend their
    /// time passing the shards' locks back and forth.
    guesses: Box<[AtomicU64]>,
}

const SHARDS: usize = 32;
const GUESSES: usize = 1 << 13;

/// Aligned so that no two locks share a line of the processor's cache.
#[repr(align(64))]
struct Shard(Mutex<HashTable<Bucket>>);

/// The upper half of a value's hash, above its number.
#[derive(Clone, Copy)]
struct Bucket(u64);

impl Bucket {
    const HASH: u64 = !0 << 32;

    fn number(self) -> u32 {
        self.0 as u32
    }

    /// The index takes bits from both ends.
    fn index_hash(self) -> u64 {
        self.0 & Bucket::HASH | self.0 >> 32
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table {
            values: boxcar::Vec::new(),
            shards: (0..SHARDS).map(|_| Shard(Mutex::new(HashTable::with_capacity(100)))).collect(),
            guesses: (0..GUESSES).map(|_| AtomicU64::new(0)).collect(),
        }
    }
}

impl<T> Table<T> {
    pub(crate) fn find<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
    {
        let hash = FxBuildHasher.hash_one(key);
        self.guess(hash, key).or_else(|| self.search(&self.shard(hash), hash, key))
    }

    /// The number of the value that `key` stands for, which is made if there is none.
    #[inline(always)]
    pub(crate) fn number<Q: Eq + Hash + ?Sized>(&self, key: &Q, make: impl FnOnce() -> T) -> u32
    where
        T: Borrow<Q>,
    {
        // Spelled out, so that it is inlined where the kind of key is known.
        let mut hasher = FxHasher::default();
        key.hash(&mut hasher);
        let hash = hasher.finish();
        self.guess(hash, key).unwrap_or_else(|| self.search_or_add(hash, key, make))
    }

    #[inline(never)]
    fn search_or_add<Q: Eq + ?Sized>(&self, hash: u64, key: &Q, make: impl FnOnce() -> T) -> u32
    where
        T: Borrow<Q>,
    {
        let mut shard = self.shard(hash);
        self.search(&shard, hash, key).unwrap_or_else(|| {
            let bucket = Bucket(hash & Bucket::HASH | self.values.push(make()) as u64);
            shard.insert_unique(bucket.index_hash(), bucket, |bucket| bucket.index_hash());
            // What is new is mostly asked for again at once.
            self.guesses[hash as usize % GUESSES].store(bucket.0, Relaxed);
            bucket.number()
        })
    }

    /// Fills an empty table with values that all differ, several times faster than numbering each.
    pub(crate) fn restore<Q: Hash + ?Sized>(&self, values: impl Iterator<Item = T>)
    where
        T: Borrow<Q>,
    {
        let mut by_shard: [Vec<Bucket>; SHARDS] = Default::default();
        for value in values {
            let hash = FxBuildHasher.hash_one(value.borrow());
            by_shard[hash as usize % SHARDS].push(Bucket(hash & Bucket::HASH | self.values.push(value) as u64));
        }
        for (position, entries) in by_shard.into_iter().enumerate() {
            let mut shard = self.shard(position as u64);
            shard.reserve(entries.len(), |bucket| bucket.index_hash());
            entries
                .into_iter()
                .for_each(|it| _ = shard.insert_unique(it.index_hash(), it, |bucket| bucket.index_hash()));
        }
    }

    pub(crate) fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }

    pub(crate) fn len(&self) -> usize {
        self.values.count()
    }

    /// In the order of their numbers.
    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.values.iter().map(|(_, value)| value)
    }

    #[inline(always)]
    fn guess<Q: Eq + ?Sized>(&self, hash: u64, key: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
    {
        let bucket = Bucket(self.guesses[hash as usize % GUESSES].load(Relaxed));
        self.is_match(bucket, hash, key).then_some(bucket.number())
    }

    #[inline(always)]
    fn search<Q: Eq + ?Sized>(&self, shard: &HashTable<Bucket>, hash: u64, key: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
    {
        let bucket = shard.find(Bucket(hash).index_hash(), |&bucket| self.is_match(bucket, hash, key))?;
        self.guesses[hash as usize % GUESSES].store(bucket.0, Relaxed);
        Some(bucket.number())
    }

    #[inline(always)]
    fn is_match<Q: Eq + ?Sized>(&self, bucket: Bucket, hash: u64, key: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        (bucket.0 ^ hash) & Bucket::HASH == 0
            && self.values.get(bucket.number() as usize).is_some_and(|value| value.borrow() == key)
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, HashTable<Bucket>> {
        self.shards[hash as usize % SHARDS].0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A value for each number, which any thread may ask for first.
pub(crate) struct Column<T>([OnceLock<Box<[T]>>; 23]);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Column([const { OnceLock::new() }; _])
    }
}

impl<T: Default> Column<T> {
    /// Each block is twice as long as the one before.
    #[inline]
    pub(crate) fn get(&self, number: u32) -> &T {
        const FIRST_BLOCK: usize = 1024;
        let position = number as usize + FIRST_BLOCK;
        let length = 1 << position.ilog2();
        let block = &self.0[(position.ilog2() - FIRST_BLOCK.ilog2()) as usize];
        &block.get_or_init(|| (0..length).map(|_| T::default()).collect())[position - length]
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn threads_agree_on_one_number_for_each_value() {
        let table = Table::<String>::default();
        let names: Vec<_> = (0..60_000).map(|n| format!("name {}", n % 20_000)).collect();
        let numbers: Vec<_> = names.par_iter().map(|name| table.number(name.as_str(), || name.clone())).collect();
        assert_eq!(table.len(), 20_000);
        assert!(names.iter().zip(numbers).all(|(name, number)| table.get(number) == name));
        assert_eq!(table.find("name 7").map(|number| table.get(number).as_str()), Some("name 7"));
        assert_eq!(table.find("another"), None);
    }
}
