//! Collects what the running unit or query reads. The disk notes every read here, so none can go unrecorded.

use std::cell::RefCell;
use std::hash::Hash;

use super::{Id, digest};

struct Recorder {
    /// Of all the work that is under way on this thread, the innermost last.
    reads: Vec<Id>,
    units: usize,
    queries: usize,
}

thread_local! {
    static RECORDER: RefCell<Recorder> = const { RefCell::new(Recorder { reads: Vec::new(), units: 0, queries: 0 }) };
}

/// A result with what was read for it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Traced<T> {
    pub(crate) value: T,
    /// Sorted, and each once.
    pub(crate) reads: Box<[Id]>,
}

impl<T> Traced<T> {
    pub(crate) fn unit(work: impl FnOnce() -> T) -> Self {
        Self::counted(|recorder| &mut recorder.units, work)
    }

    pub(crate) fn query(work: impl FnOnce() -> T) -> Self {
        Self::counted(|recorder| &mut recorder.queries, work)
    }

    fn counted(count: fn(&mut Recorder) -> &mut usize, work: impl FnOnce() -> T) -> Self {
        let start = RECORDER.with_borrow_mut(|recorder| {
            *count(recorder) += 1;
            recorder.reads.len()
        });
        let value = work();
        Traced { value, reads: RECORDER.with_borrow_mut(|recorder| recorder.finish(count, start)) }
    }

    /// Returns the result, and records all that it read as read by the caller too.
    pub(crate) fn read(&self, _: Id) -> &T {
        note(&self.reads);
        &self.value
    }
}

impl Recorder {
    fn finish(&mut self, count: fn(&mut Recorder) -> &mut usize, start: usize) -> Box<[Id]> {
        *count(self) -= 1;
        let own = &mut self.reads[start..];
        own.sort_unstable();
        let mut count = usize::from(!own.is_empty());
        for position in 1..own.len() {
            own[count] = own[position];
            count += usize::from(own[count] != own[count - 1]);
        }
        let reads = own[..count].into();
        self.reads.truncate(start);
        reads
    }
}

/// The result of a fact. salsa compares the digests, as the record does.
pub(crate) struct Digested<T> {
    traced: Traced<T>,
    digest: u64,
}

impl<T: Hash> Digested<T> {
    pub(crate) fn query(work: impl FnOnce() -> T) -> Self {
        let traced = Traced::query(work);
        Digested { digest: digest(&traced.value), traced }
    }

    /// Returns the result, and records that the caller has read the fact `id`.
    pub(crate) fn read(&self, id: Id) -> &T {
        note(&[id]);
        &self.traced.value
    }

    pub(crate) fn edges(&self) -> Traced<u64> {
        Traced { value: self.digest, reads: self.traced.reads.clone() }
    }
}

impl<T> PartialEq for Digested<T> {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

#[inline(always)]
pub(crate) fn note(reads: &[Id]) {
    RECORDER.with_borrow_mut(|recorder| match reads {
        _ if recorder.units + recorder.queries == 0 => {}
        &[only] => recorder.reads.push(only),
        _ => recorder.reads.extend_from_slice(reads),
    });
}

pub(crate) fn is_recording() -> bool {
    RECORDER.with_borrow(|recorder| recorder.units + recorder.queries > 0)
}

pub(crate) fn is_in_query() -> bool {
    RECORDER.with_borrow(|recorder| recorder.queries > 0)
}
