//! Lists in which a name is quick to find. Generated types, enums and objects hold thousands, of which a tool needs one.

use std::ops::Deref;

pub trait Named {
    /// `None` for an item that has no plain name.
    fn name(&self) -> Option<&str>;
}

/// Items in source order.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NamedList<T> {
    items: Box<[T]>,
    /// Positions, sorted by name. Empty unless the list is long and every item has a plain name.
    by_name: Box<[u32]>,
}

impl<T: Named> NamedList<T> {
    const LONG: usize = 24;

    pub fn is_indexed(&self) -> bool {
        !self.by_name.is_empty()
    }

    /// The positions of the items that may be called `name`, in order.
    pub fn positions(&self, name: &str) -> impl DoubleEndedIterator<Item = usize> + use<'_, T> {
        let name_at = |&position: &u32| self.items[position as usize].name();
        let start = self.by_name.partition_point(|position| name_at(position) < Some(name));
        let end = self.by_name.partition_point(|position| name_at(position) <= Some(name));
        let unindexed = if self.is_indexed() { 0 } else { self.items.len() };
        self.by_name[start..end].iter().map(|&position| position as usize).chain(0..unindexed)
    }

    /// The items that may be called `name`, in order.
    pub fn candidates(&self, name: &str) -> impl DoubleEndedIterator<Item = &T> + use<'_, T> {
        self.positions(name).map(|position| &self.items[position])
    }
}

impl<T: Named> FromIterator<T> for NamedList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Box<[T]> = items.into_iter().collect();
        let mut by_name = Box::<[u32]>::default();
        if items.len() >= Self::LONG && items.iter().all(|item| item.name().is_some()) {
            by_name = (0..items.len() as u32).collect();
            by_name.sort_by_key(|&position| items[position as usize].name());
        }
        Self { items, by_name }
    }
}

impl<T> Deref for NamedList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}
