//! The folders in which a change can matter.

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{EntryKind, Look, real_path};
use crate::disk::db::Database;

/// Every folder that was listed or looked into, with its ancestors: moving one of those moves what was read.
#[derive(Default)]
pub(crate) struct Folders {
    all: FxHashSet<Box<str>>,
    /// From the real path of a symlinked file to the links through which it was found.
    links: FxHashMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
}

impl Folders {
    pub(crate) fn of(db: &Database) -> Folders {
        let mut folders = Folders::default();
        db.disk.for_each_seen(|look, path, _| {
            let path = Utf8Path::new(path);
            folders.insert(if look == Look::Listing { Some(path) } else { path.parent() });
        });
        for dir in db.disk.dirs.iter().map(|known| known.0) {
            for entry in dir.entries(db).iter().filter(|entry| entry.is_symlink && entry.kind == EntryKind::File) {
                let link = dir.path(db).join(&*entry.name);
                if let Ok(target) = real_path(&link) {
                    folders.insert(target.parent());
                    folders.links.entry(target).or_default().push(link);
                }
            }
        }
        folders
    }

    fn insert(&mut self, folder: Option<&Utf8Path>) {
        for folder in folder.iter().flat_map(|folder| folder.ancestors()) {
            if self.contains(folder) {
                break;
            }
            self.all.insert(folder.as_str().into());
        }
    }

    pub(crate) fn contains(&self, path: &Utf8Path) -> bool {
        self.all.contains(path.as_str())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Utf8Path> {
        self.all.iter().map(|folder| Utf8Path::new(&**folder))
    }

    pub(crate) fn links_to(&self, path: &Utf8Path) -> &[Utf8PathBuf] {
        self.links.get(path).map_or(&[], Vec::as_slice)
    }
}
