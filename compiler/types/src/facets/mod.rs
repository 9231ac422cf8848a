//! What a schema says beyond a type: bounds, which narrow its values, and a label, which tells of them.
//!
//! The JSDoc reader and the readers of libraries all produce facets. Assignability never looks at them.

mod keywords;

use serde_json::Value as Json;
use toolc_syntax::{Name, Number};

pub(crate) use self::keywords::Keyword;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facets {
    pub(crate) bounds: Bounds,
    pub(crate) description: Option<Name>,
    /// Such as `default`, `title` and `examples`.
    pub(crate) annotations: Annotations,
    /// The author listed this member of a union, so it stays though a wider member covers it.
    pub(crate) is_listed: bool,
    /// The texts of an enum's values, in the order in which they are to be written.
    pub(crate) order: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Annotations(Vec<(Name, Json)>);

impl Annotations {
    pub fn set(&mut self, keyword: &str, value: Json) {
        match self.0.iter_mut().find(|(known, _)| known == keyword) {
            Some((_, earlier)) => *earlier = value,
            None => self.0.push((keyword.into(), value)),
        }
    }

    pub fn remove(&mut self, keyword: &str) {
        self.0.retain(|(known, _)| known != keyword);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Json)> {
        self.0.iter().map(|(keyword, value)| (keyword, value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Each part concerns one kind of value, and passes the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bounds {
    pub number: NumberBounds,
    pub string: StringBounds,
    pub array: ArrayBounds,
    pub object: ObjectBounds,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NumberBounds {
    pub is_integer: bool,
    pub inclusive: Range,
    pub exclusive: Range,
    pub multiples: Vec<Number>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StringBounds {
    pub length: Range,
    /// Read with JavaScript's `u` flag.
    pub patterns: Vec<Name>,
    pub formats: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArrayBounds {
    pub length: Range,
    pub is_unique: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ObjectBounds {
    pub size: Range,
    /// Of a record.
    pub keys: Option<Box<Keys>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keys {
    Bounded(StringBounds),
    /// Only the keys that match this pattern are held to the record's value.
    Matching(Name),
    Listed {
        names: Vec<Name>,
        are_required: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Range {
    pub least: Option<Number>,
    pub most: Option<Number>,
}

impl Range {
    /// An infinite bound is none.
    pub fn at_least(&mut self, least: f64) {
        self.least = self.least.max(least.is_finite().then(|| Number::new(least)));
    }

    pub fn at_most(&mut self, most: f64) {
        self.most = self.most.into_iter().chain(most.is_finite().then(|| Number::new(most))).min();
    }

    pub fn contains(self, value: f64) -> bool {
        self.least.is_none_or(|least| value >= least.get()) && self.most.is_none_or(|most| value <= most.get())
    }

    fn narrow(&mut self, other: Range) {
        self.least = self.least.max(other.least);
        self.most = self.most.into_iter().chain(other.most).min();
    }
}

pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl NumberBounds {
    pub fn narrow(&mut self, other: &Self) {
        self.is_integer |= other.is_integer;
        self.inclusive.narrow(other.inclusive);
        self.exclusive.narrow(other.exclusive);
        other.multiples.iter().for_each(|&it| add_new(&mut self.multiples, it));
    }

    /// Leaves one bound on each side.
    pub fn drop_looser(&mut self) {
        if let (Some(least), Some(above)) = (self.inclusive.least, self.exclusive.least) {
            *(if above >= least { &mut self.inclusive.least } else { &mut self.exclusive.least }) = None;
        }
        if let (Some(most), Some(below)) = (self.inclusive.most, self.exclusive.most) {
            *(if below <= most { &mut self.inclusive.most } else { &mut self.exclusive.most }) = None;
        }
    }
}

impl StringBounds {
    pub fn narrow(&mut self, other: &Self) {
        self.length.narrow(other.length);
        other.patterns.iter().for_each(|it| add_new(&mut self.patterns, it.clone()));
        other.formats.iter().for_each(|it| add_new(&mut self.formats, it.clone()));
    }
}

impl ArrayBounds {
    pub fn narrow(&mut self, other: &Self) {
        self.length.narrow(other.length);
        self.is_unique |= other.is_unique;
    }
}

impl ObjectBounds {
    pub fn narrow(&mut self, other: &Self) {
        self.size.narrow(other.size);
        match (self.keys.as_deref_mut(), other.keys.as_deref()) {
            (Some(Keys::Bounded(ours)), Some(Keys::Bounded(theirs))) => ours.narrow(theirs),
            (None | Some(Keys::Bounded(_)), Some(_)) => self.keys.clone_from(&other.keys),
            _ => {}
        }
    }
}

impl Bounds {
    pub fn is_empty(&self) -> bool {
        *self == Bounds::default()
    }

    /// Takes the tighter of each bound.
    pub fn narrow(&mut self, other: &Self) {
        self.number.narrow(&other.number);
        self.string.narrow(&other.string);
        self.array.narrow(&other.array);
        self.object.narrow(&other.object);
    }
}
