//! The paths of a stored record, with what was seen at each.

use std::sync::Arc;

use camino::Utf8Path;
use rayon::prelude::*;

use super::read::look_again;
use super::{Disk, Looks, OpenFolders, Seen, Slot, System};
use crate::record::{Input, Keys, Look, PathId, Pieces, Table, lock};

pub(crate) struct StoredPaths {
    paths: Table<Slot>,
    /// The looks that now see something else, or at least other stat data, each with whether it is a change.
    news: Vec<(Input, Seen, bool)>,
}

impl StoredPaths {
    /// Takes each look again.
    pub(crate) fn compare(system: &dyn System, pieces: &mut Pieces) -> StoredPaths {
        let paths = Table::restore(pieces);
        let news = paths.stored::<(&Utf8Path, Looks)>().flat_map_iter(|run| {
            let (mut folders, mut news) = (OpenFolders::default(), Vec::new());
            for (number, (path, looks)) in run {
                for (look, old) in looks {
                    if look == Look::Text && old.stat.is_some() && old.stat == system.stat_among(&mut folders, path) {
                        continue;
                    }
                    let new = look_again(system, look, path, old);
                    news.extend((new != old).then_some((Input(look, PathId(number)), new, new.found != old.found)));
                }
            }
            news
        });
        StoredPaths { news: news.collect(), paths }
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = Input> {
        self.news.iter().filter(|(.., is_change)| *is_change).map(|(input, ..)| *input)
    }

    pub(crate) fn into_disk(self, system: Arc<dyn System>, keys: Arc<Keys>) -> Disk {
        let disk = Disk { system, keys, paths: self.paths };
        self.news.into_iter().for_each(|(input, seen, _)| disk.set_seen(input, seen));
        disk
    }
}

impl Disk {
    /// A look that is no longer `is_wanted` goes once its piece is written anew, which at the latest a change causes.
    pub(crate) fn store(&self, pieces: &mut Pieces, is_wanted: impl Fn(Input) -> bool + Sync) {
        self.paths.store(pieces, |number, slot| {
            let mut looks = Looks::from_slice(&lock(&slot.looks));
            looks.retain(|(look, _)| is_wanted(Input(*look, PathId(number))));
            (&slot.path, looks)
        });
    }
}
