//! Inputs that are not on the disk: signals, and the lists of the inventory. salsa holds only a stamp for each.

use std::sync::{PoisonError, RwLockReadGuard, RwLockWriteGuard};

use salsa::{Durability, Setter};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::db::{Database, Db, handle};
use crate::record::{self, Id, Inventory, Key, List, Signal};

#[salsa::input]
struct Stamp {
    changed: (),
}

/// Makes the running query or unit depend on `key`.
pub(crate) fn depend_on(db: &dyn Db, key: impl Into<Key>) -> Id {
    let key = key.into();
    let durability = if key == Key::Signal(Signal::Packages) { Durability::HIGH } else { Durability::MEDIUM };
    let id = db.keys().id(key);
    record::note(&[id]);
    if record::is_in_query() {
        handle(db, id, || Stamp::builder(()).durability(durability).new(db)).changed(db);
    }
    id
}

impl Database {
    /// Tells salsa that the signal or the list `id` has changed.
    pub(crate) fn restamp(&mut self, id: Id) {
        if let Some(stamp) = self.known_handle::<Stamp>(id) {
            stamp.set_changed(self).to(());
        }
    }

    pub(crate) fn inventory_mut(&self) -> RwLockWriteGuard<'_, Inventory> {
        self.state().inventory.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl dyn Db + '_ {
    pub(crate) fn inventory(&self) -> RwLockReadGuard<'_, Inventory> {
        self.state().inventory.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Serialize + DeserializeOwned> List<T> {
    /// Their order is arbitrary, so no result may depend on it.
    pub(crate) fn entries(&self, db: &dyn Db) -> Vec<T> {
        db.inventory().entries(depend_on(db, self.key()))
    }

    pub(crate) fn len(&self, db: &dyn Db) -> usize {
        db.inventory().len(depend_on(db, self.key()))
    }

    pub(crate) fn contains(&self, db: &dyn Db, entry: &T) -> bool {
        depend_on(db, self.key());
        db.inventory().givers(&self.gift(db.keys(), entry)) > 0
    }
}
