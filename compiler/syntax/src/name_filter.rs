//! A set of names that may answer "yes" for one that it lacks.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameFilter([u64; 8]);

impl NameFilter {
    pub fn add(&mut self, name: &str) {
        let bit = FxBuildHasher.hash_one(name) as usize % 512;
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    pub(crate) fn add_all(&mut self, other: &NameFilter) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    /// False proves that no name is in both.
    pub fn may_overlap(&self, other: &NameFilter) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }
}
