//! Tells from timestamps what was written while another program was reading the real disk. Unlike a fingerprint, they
//! show a change that was undone again, and one that no look preceded.

use std::fs::Metadata;
use std::ops::Range;
use std::time::SystemTime;

use camino::Utf8Path;
use rustc_hash::FxHashMap;

use super::Stat;
use crate::record::Look;

pub(crate) struct Writes {
    during: Range<SystemTime>,
    is_behind_moved_link: FxHashMap<String, bool>,
}

impl Writes {
    pub(crate) fn since(start: SystemTime) -> Writes {
        Writes { during: start..SystemTime::now(), is_behind_moved_link: FxHashMap::default() }
    }

    /// Whether `path` was written, or a link on the way to it was pointed elsewhere.
    pub(crate) fn touched(&mut self, path: &Utf8Path, look: Look) -> bool {
        let is_own_change = match path.symlink_metadata() {
            Ok(link) if link.is_symlink() => {
                self.is_new(link) || path.metadata().is_ok_and(|it| look != Look::Presence && self.is_new(it))
            }
            // A folder is still there, whatever has happened in it.
            found => look != Look::Presence && found.is_ok_and(|it| self.is_new(it)),
        };
        is_own_change || path.parent().is_some_and(|folder| self.is_behind_moved_link(folder))
    }

    fn is_behind_moved_link(&mut self, folder: &Utf8Path) -> bool {
        if let Some(&known) = self.is_behind_moved_link.get(folder.as_str()) {
            return known;
        }
        let is_behind = self.touched(folder, Look::Presence);
        *self.is_behind_moved_link.entry(folder.to_string()).or_insert(is_behind)
    }

    fn is_new(&self, metadata: Metadata) -> bool {
        Stat::from(metadata).changed_during(&self.during)
    }
}
