//! Collects what the running unit or query reads. The disk notes every read here, so none can go unrecorded.

use std::cell::RefCell;

use super::Id;

struct Frame {
    /// The node whose own reads these are.
    subject: Option<Id>,
    /// Where its reads start in the thread's list.
    start: usize,
    /// Inside another node, whose reads are its own affair.
    is_muted: bool,
}

#[derive(Default)]
struct Recorder {
    frames: Vec<Frame>,
    reads: Vec<Id>,
}

thread_local! {
    static RECORDER: RefCell<Recorder> = RefCell::default();
}

/// A result with what was read for it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Traced<T> {
    pub(crate) value: T,
    /// Sorted, and each once.
    pub(crate) reads: Box<[Id]>,
}

impl<T> Traced<T> {
    /// The result, for a caller who thereby reads what it did.
    pub(crate) fn replay(&self) -> &T {
        note(&self.reads);
        &self.value
    }
}

pub(crate) fn trace<T>(subject: Option<Id>, work: impl FnOnce() -> T) -> Traced<T> {
    RECORDER.with_borrow_mut(|it| it.frames.push(Frame { subject, start: it.reads.len(), is_muted: false }));
    let value = work();
    let mut reads = RECORDER.with_borrow_mut(|it| it.reads.split_off(it.frames.pop().expect("pushed above").start));
    reads.sort_unstable();
    reads.dedup();
    Traced { value, reads: reads.into() }
}

pub(crate) fn note(reads: &[Id]) {
    RECORDER.with_borrow_mut(|it| {
        if it.frames.last().is_some_and(|frame| !frame.is_muted) {
            it.reads.extend_from_slice(reads);
        }
    });
}

pub(crate) fn is_recording() -> bool {
    RECORDER.with_borrow(|it| !it.frames.is_empty())
}

/// Notes a read of `node`, in place of what `get` reads to find its value. Only `node` itself records that.
pub(crate) fn through<T>(node: Id, get: impl FnOnce() -> T) -> T {
    let has_muted = RECORDER.with_borrow_mut(|it| match it.frames.last_mut() {
        Some(frame) if !frame.is_muted && frame.subject != Some(node) => {
            frame.is_muted = true;
            it.reads.push(node);
            true
        }
        _ => false,
    });
    let value = get();
    if has_muted {
        RECORDER.with_borrow_mut(|it| it.frames.last_mut().expect("muted above").is_muted = false);
    }
    value
}
