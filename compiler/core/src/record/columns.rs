//! Collections that all threads fill without waiting for each other.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crossbeam_utils::CachePadded;

/// A value for each number, which any thread may ask for first. Each block is twice as long as the one before.
pub(crate) struct Column<T>([OnceLock<Box<[T]>>; 27]);

const FIRST_BLOCK: usize = 64;

impl<T> Default for Column<T> {
    fn default() -> Self {
        Column([const { OnceLock::new() }; _])
    }
}

impl<T: Default> Column<T> {
    #[inline(always)]
    pub(crate) fn get(&self, number: u32) -> &T {
        self.peek(number).unwrap_or_else(|| self.grow(number))
    }

    #[inline(always)]
    pub(super) fn peek(&self, number: u32) -> Option<&T> {
        let position = number as usize + FIRST_BLOCK;
        self.0[(position.ilog2() - FIRST_BLOCK.ilog2()) as usize].get()?.get(position ^ 1 << position.ilog2())
    }

    #[cold]
    #[inline(never)]
    fn grow(&self, number: u32) -> &T {
        let block = (number as usize / FIRST_BLOCK + 1).ilog2() as usize;
        self.0[block].get_or_init(|| (0..FIRST_BLOCK << block).map(|_| T::default()).collect());
        self.get(number)
    }

    /// All values past this are still the default.
    pub(super) fn len(&self) -> usize {
        self.0
            .iter()
            .rposition(|block| block.get().is_some())
            .map_or(0, |last| (FIRST_BLOCK << (last + 1)) - FIRST_BLOCK)
    }

    pub(super) fn of(values: impl Iterator<Item = T>) -> Self {
        let mut values = values.peekable();
        Column(std::array::from_fn(|block| match values.peek() {
            Some(_) => Box::from_iter((0..FIRST_BLOCK << block).map(|_| values.next().unwrap_or_default())).into(),
            None => OnceLock::new(),
        }))
    }
}

/// A value for each of the pool's threads, or for a few of them if there are many.
#[derive(Default)]
pub(crate) struct PerThread<T>([CachePadded<Mutex<T>>; 16]);

impl<T> PerThread<T> {
    pub(crate) fn own(&self) -> MutexGuard<'_, T> {
        lock(&self.0[rayon::current_thread_index().unwrap_or_default() % self.0.len()])
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = MutexGuard<'_, T>> {
        self.0.iter().map(|value| lock(value))
    }
}

pub(crate) fn lock<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}
