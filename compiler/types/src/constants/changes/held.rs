//! What an expression may hold of the value that is being traced.

use serde::{Deserialize, Serialize};
use toolc_syntax::Name;

use crate::constants::heap::CellId;

/// The expression leads to `cell` by the steps of `wrap`, from the last to the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Held {
    pub cell: CellId,
    pub wrap: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Step {
    Key(Name),
    /// Any field of an object.
    Field,
    /// Any element of an array, a set or a map.
    Element,
    /// What a function returns.
    Result,
}

/// Nearly always empty. A promise counts as its value.
pub(super) type Set = Vec<Held>;

impl Held {
    pub fn plain(cell: CellId) -> Held {
        Held { cell, wrap: Vec::new() }
    }

    pub fn unwrapped(&self) -> Held {
        Held { cell: self.cell, wrap: self.wrap[..self.wrap.len() - 1].to_vec() }
    }
}

impl Step {
    pub fn of(key: Option<&Name>) -> Step {
        key.cloned().map_or(Step::Field, Step::Key)
    }

    /// Whether reading `key`, or with `None` any key, may take this step.
    pub fn is_taken_by(&self, key: Option<&str>) -> bool {
        match self {
            Step::Key(own) => key.is_none_or(|key| own == key),
            Step::Field => true,
            Step::Element => key.is_none_or(|key| crate::constants::members::as_index(key).is_some()),
            Step::Result => false,
        }
    }
}

pub(super) fn wrapped(mut set: Set, step: Step) -> Set {
    set.iter_mut().for_each(|held| held.wrap.push(step.clone()));
    set
}

/// What a call of `functions` gives.
pub(super) fn results(functions: &[Held]) -> Set {
    functions.iter().filter(|held| held.wrap.last() == Some(&Step::Result)).map(Held::unwrapped).collect()
}
