//! The limits of time and memory. Whatever is evaluated after one is met is unknown.

use std::cell::Cell;
use std::fmt;

use super::{Evaluator, Kind, Known, Value};
use crate::Site;

const STEPS: usize = 4_000_000;
const DEPTH: usize = 10_000;
const MEGABYTES: usize = 64;
/// How much text can be copied in the time of one step.
pub(super) const BYTES_A_STEP: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Steps,
    Depth,
    Memory,
}

/// Completes "this value …".
impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Steps => write!(formatter, "takes more than {STEPS} steps to evaluate"),
            Limit::Depth => write!(formatter, "leads through more than {DEPTH} levels of names, calls and expressions"),
            Limit::Memory => write!(formatter, "takes more than {MEGABYTES} MB to evaluate"),
        }
    }
}

impl Limit {
    pub const HELP: &str = "make sure that its loops and recursion end, or write the value out";
}

#[derive(Default)]
pub(super) struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
    bytes: Cell<usize>,
    /// What matching regular expressions may have cost, in comparisons.
    pub(super) matching: Cell<f64>,
    met: Cell<Option<(Limit, Site)>>,
}

impl Budget {
    pub(super) fn renew(&self) {
        self.steps.set(0);
        self.bytes.set(0);
        self.met.set(None);
    }

    /// Leaves only a share of the steps.
    pub(super) fn cut_to_one_in(&self, shares: usize) {
        self.steps.set(STEPS - STEPS / shares);
    }

    fn add(&self, used: &Cell<usize>, more: usize, most: usize, limit: Limit, site: Site) {
        used.set(used.get().saturating_add(more));
        if used.get() > most && self.met.get().is_none() {
            self.met.set(Some((limit, site)));
        }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The limit that the last export has met, and where.
    pub fn limit(&self) -> Option<(Limit, Site)> {
        self.budget.met.get()
    }

    pub(crate) fn nested(&self, site: Site, evaluate: impl FnOnce() -> Known<'v, Value<'v>>) -> Value<'v> {
        self.deeper(site, evaluate).unwrap_or_else(|unknown| unknown)
    }

    /// Every recursion passes through here.
    pub(super) fn deeper<T>(&self, site: Site, evaluate: impl FnOnce() -> Known<'v, T>) -> Known<'v, T> {
        self.budget.add(&self.budget.depth, 1, DEPTH, Limit::Depth, site);
        let outcome = self.spend(1, site).and_then(|()| evaluate());
        self.budget.depth.set(self.budget.depth.get() - 1);
        outcome
    }

    pub(crate) fn spend(&self, steps: usize, site: Site) -> Known<'v, ()> {
        self.budget.add(&self.budget.steps, steps, STEPS, Limit::Steps, site);
        if self.limit().is_some() { Err(Value::unknown(site)) } else { Ok(()) }
    }

    /// Counts memory that has been taken. Nothing is given back before the evaluator ends.
    pub(super) fn hold(&self, bytes: usize, site: Site) {
        self.budget.add(&self.budget.bytes, bytes, MEGABYTES << 20, Limit::Memory, site);
    }

    pub(super) fn hold_value(&self, value: &Value<'v>) {
        let text = if let Kind::String(text) = &value.kind { text.len() } else { 0 };
        self.hold(size_of::<Value>() + text, value.site);
    }

    /// Asks for memory that is about to be taken.
    pub(super) fn reserve(&self, bytes: usize, site: Site) -> Known<'v, ()> {
        self.hold(bytes, site);
        self.spend(bytes / BYTES_A_STEP, site)
    }
}
