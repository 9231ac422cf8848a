//! Lists that many units add to, such as an app's routes. They are how work on all threads comes together.
//!
//! A unit *gives* entries, which stay until it runs again or is retired. A list is a set: it changes when an entry gets
//! its first giver or loses its last. Entries are held encoded, so they are stored as they are.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::packed::{Packed, Pieces, decode, encode};
use super::{Id, Key, Keys, PathId};

/// The function that makes each [`List`] says what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Subject {
    Apps,
    FoundApps,
    MainApp,
    Sources,
    Links,
    Importers,
    Barrels,
    AmbientFiles,
    Routes,
    Slugs,
    Namesakes,
    Exporters,
    Parents,
    Shard,
    Declined,
    Answer,
    Tallies,
    Traits,
}

/// With the path that the list belongs to, and a number that tells it from others of that path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Topic(pub(crate) Subject, pub(crate) PathId, pub(super) u64);

pub(crate) struct List<T>(Topic, PhantomData<T>);

impl<T: Serialize + DeserializeOwned> List<T> {
    pub(crate) fn new(subject: Subject, path: PathId, part: u64) -> Self {
        List(Topic(subject, path, part), PhantomData)
    }

    pub(crate) fn key(&self) -> Key {
        Key::List(self.0)
    }

    pub(crate) fn losses(&self) -> Key {
        Key::Loss(self.0)
    }

    pub(crate) fn gift(&self, keys: &Keys, entry: &T) -> Gift {
        Gift(keys.id(self.key()), postcard::to_extend(entry, Bytes::new()).expect("entries encode"))
    }
}

type Bytes = SmallVec<[u8; 16]>;

/// An entry for the list with this id.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Gift(pub(crate) Id, pub(crate) Bytes);

#[derive(Default)]
pub(crate) struct Inventory(Vec<Packed<Block>>);

/// How many ids a block covers.
const BLOCK: usize = 1024;

#[derive(Default, Serialize, Deserialize)]
struct Block {
    gifts: FxHashMap<Id, Box<[Gift]>>,
    lists: FxHashMap<Id, Entries>,
}

#[derive(Default, Serialize, Deserialize)]
struct Entries {
    /// How often each was given.
    counts: BTreeMap<Box<[u8]>, usize>,
    changes: u64,
}

impl Inventory {
    fn block(&mut self, Id(id): Id) -> &mut Block {
        self.0.resize_with(self.0.len().max(id as usize / BLOCK + 1), Packed::default);
        self.0[id as usize / BLOCK].get_mut(|bytes| decode(bytes))
    }

    fn list(&self, list: Id) -> Option<&Entries> {
        self.0.get(list.0 as usize / BLOCK)?.get(|bytes| decode(bytes)).lists.get(&list)
    }

    pub(crate) fn store(&self, pieces: &mut Pieces) {
        pieces.put_all(self.0.len(), |block| self.0[block].pack(encode));
    }

    pub(crate) fn restore(pieces: &mut Pieces) -> Inventory {
        Inventory(pieces.take_all().collect())
    }

    /// Replaces what `unit` has given. `changed` is told of each list that gains an entry (`true`) or loses one.
    pub(crate) fn replace(&mut self, unit: Id, gifts: Vec<Gift>, mut changed: impl FnMut(Id, bool)) {
        let old = self.block(unit).gifts.remove(&unit).unwrap_or_default();
        for (Gift(list, bytes), is_added) in gifts.iter().map(|it| (it, true)).chain(old.iter().map(|it| (it, false))) {
            let entries = self.block(*list).lists.entry(*list).or_default();
            match entries.counts.get_mut(&**bytes) {
                None => _ = entries.counts.insert(bytes[..].into(), 1),
                Some(1) if !is_added => _ = entries.counts.remove(&**bytes),
                Some(count) => {
                    *count = if is_added { *count + 1 } else { *count - 1 };
                    continue;
                }
            }
            entries.changes += 1;
            changed(*list, is_added);
        }
        if !gifts.is_empty() {
            self.block(unit).gifts.insert(unit, gifts.into());
        }
    }

    /// Their order is arbitrary, so no result may depend on it.
    pub(crate) fn entries<T: DeserializeOwned>(&self, list: Id) -> Vec<T> {
        let entries = self.list(list).into_iter().flat_map(|it| it.counts.keys());
        entries.map(|bytes| postcard::from_bytes(bytes).expect("a list has one type")).collect()
    }

    pub(crate) fn len(&self, list: Id) -> usize {
        self.list(list).map_or(0, |it| it.counts.len())
    }

    /// How many units give this. Only whether there is any counts as a change of the list.
    pub(crate) fn givers(&self, Gift(list, bytes): &Gift) -> usize {
        self.list(*list).and_then(|it| it.counts.get(&**bytes)).copied().unwrap_or_default()
    }

    /// It grows with each change of the list.
    pub(crate) fn revision(&self, list: Id) -> u64 {
        self.list(list).map_or(0, |it| it.changes)
    }
}
