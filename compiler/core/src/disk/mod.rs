//! Files and folders as salsa inputs, loaded on first use.
//!
//! Everything that a build looks at passes through here, found or not. That one record is what the stamp file stores,
//! what the watcher follows, and what a rescan compares with the disk.

pub(crate) mod db;
mod folders;
mod read;
mod refresh;

use std::path::MAIN_SEPARATOR;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use salsa::Durability;
use serde::{Deserialize, Serialize};
use toolc_types::FileId;

pub(crate) use self::folders::Folders;
pub(crate) use self::read::{Entry, EntryKind, Failure, MAX_FILE_BYTES, Seen, Stat, read_text, real_path};
pub(crate) use self::refresh::{Changes, refresh, rescan};
use crate::disk::db::{Database, Db};

#[salsa::input(debug)]
pub(crate) struct File {
    #[returns(copy)]
    pub(crate) id: FileId,
    #[returns(deref)]
    pub(crate) path: Utf8PathBuf,
    /// Without a byte order mark.
    pub(crate) text: Result<String, Failure>,
}

#[salsa::input(debug)]
pub(crate) struct Dir {
    #[returns(deref)]
    pub(crate) path: Utf8PathBuf,
    pub(crate) listing: Result<Vec<Entry>, Failure>,
}

/// A way of looking at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Look {
    Text,
    Listing,
    Presence,
    Stat,
}

impl Look {
    fn at(self, path: &Utf8Path) -> Seen {
        match self {
            Look::Text => read::read_text(path).1,
            Look::Listing => read::read_listing(path).1,
            Look::Presence => read::read_presence(path),
            Look::Stat => read::read_stat(path),
        }
    }

    pub(crate) fn is_unchanged(self, path: &Utf8Path, seen: &Seen) -> bool {
        seen.has_same_stat(path) || self.at(path).sha256 == seen.sha256
    }
}

/// Keyed by text, which hashes several times faster than a path.
type PathMap<T> = DashMap<Box<str>, T, FxBuildHasher>;

/// What was looked at outside salsa, by the package resolver and the checker.
#[derive(Default)]
pub(crate) struct Probes(DashMap<(Look, Utf8PathBuf), Seen, FxBuildHasher>);

impl Probes {
    /// Call this before using the path, so that a change in between is noticed later.
    pub(crate) fn record(&self, look: Look, path: &Utf8Path) {
        self.0.entry((look, path.to_owned())).or_insert_with(|| look.at(path));
    }
}

#[derive(Default)]
pub(crate) struct Disk {
    files: PathMap<(File, Seen)>,
    files_by_id: boxcar::Vec<File>,
    dirs: PathMap<(Dir, Seen)>,
    pub(crate) probes: Arc<Probes>,
}

impl Disk {
    pub(crate) fn for_each_seen(&self, mut visit: impl FnMut(Look, &str, &Seen)) {
        self.files.iter().for_each(|file| visit(Look::Text, file.key(), &file.1));
        self.dirs.iter().for_each(|dir| visit(Look::Listing, dir.key(), &dir.1));
        self.probes.0.iter().for_each(|probe| visit(probe.key().0, probe.key().1.as_str(), probe.value()));
    }

    /// Grows whenever a build looks at a new path.
    pub(crate) fn len(&self) -> usize {
        self.files.len() + self.dirs.len() + self.probes.0.len()
    }
}

impl File {
    pub(crate) fn at(db: &dyn Db, path: &Utf8Path) -> File {
        let disk = db.disk();
        if let Some(known) = disk.files.get(path.as_str()) {
            return known.0;
        }
        let (text, seen) = read::read_text(path);
        let entry = disk.files.entry(path.as_str().into()).or_insert_with(|| {
            let index = disk.files_by_id.push_with(|index| {
                let builder = File::builder(FileId(index as u32), path.to_owned(), text);
                builder.durability(Durability::NEVER_CHANGE).text_durability(text_durability(path)).new(db)
            });
            (disk.files_by_id[index], seen)
        });
        entry.0
    }

    pub(crate) fn with_id(db: &dyn Db, id: FileId) -> File {
        db.disk().files_by_id[id.0 as usize]
    }

    pub(crate) fn folder(self, db: &dyn Db) -> &Utf8Path {
        let path = self.path(db);
        // `parent` parses the whole path, which is several times slower.
        let folder = path.as_str().rsplit_once(MAIN_SEPARATOR).map(|(folder, _)| folder);
        folder
            .filter(|folder| folder.contains(MAIN_SEPARATOR))
            .map(Utf8Path::new)
            .or_else(|| path.parent())
            .unwrap_or(path)
    }

    pub(crate) fn is_in_package(self, db: &dyn Db) -> bool {
        is_in_package(self.path(db))
    }
}

fn is_in_package(path: &Utf8Path) -> bool {
    path.as_str().contains("node_modules") && path.iter().any(|part| part == "node_modules")
}

fn text_durability(path: &Utf8Path) -> Durability {
    if is_in_package(path) { Durability::HIGH } else { Durability::LOW }
}

impl Dir {
    pub(crate) fn at(db: &dyn Db, path: &Utf8Path) -> Dir {
        let disk = db.disk();
        if let Some(known) = disk.dirs.get(path.as_str()) {
            return known.0;
        }
        let (listing, seen) = read::read_listing(path);
        let entry = disk.dirs.entry(path.as_str().into()).or_insert_with(|| {
            let builder = Dir::builder(path.to_owned(), listing);
            (builder.path_durability(Durability::NEVER_CHANGE).listing_durability(Durability::HIGH).new(db), seen)
        });
        entry.0
    }

    /// Empty if the folder is missing or unreadable.
    pub(crate) fn entries(self, db: &dyn Db) -> &[Entry] {
        self.listing(db).as_deref().unwrap_or_default()
    }

    pub(crate) fn entry<'db>(self, db: &'db dyn Db, name: &str) -> Option<&'db Entry> {
        let entries = self.entries(db);
        entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|index| &entries[index])
    }

    pub(crate) fn kind_of(self, db: &dyn Db, name: &str) -> Option<EntryKind> {
        self.entry(db, name).map(|entry| entry.kind)
    }

    pub(crate) fn file(self, db: &dyn Db, name: &str) -> Option<File> {
        (self.kind_of(db, name)? == EntryKind::File).then(|| File::at(db, &self.path(db).join(name)))
    }

    pub(crate) fn subdir(self, db: &dyn Db, name: &str) -> Option<Dir> {
        (self.kind_of(db, name)? == EntryKind::Dir).then(|| Dir::at(db, &self.path(db).join(name)))
    }

    /// The names of the folders in this one. Symlinks are left out, so that no walk goes in a circle.
    pub(crate) fn folders(self, db: &dyn Db) -> impl Iterator<Item = &str> {
        let folders = self.entries(db).iter().filter(|it| it.kind == EntryKind::Dir && !it.is_symlink && it.is_utf8);
        folders.map(|entry| entry.name.as_str())
    }

    /// Visits this folder and, on all threads, those below it that `enters` admits. Symlinks are not followed.
    pub(crate) fn walk<T: Send>(
        self,
        db: &Database,
        enters: &(impl Fn(&Utf8Path, &str) -> bool + Sync),
        visit: &(impl Fn(&Database, Dir) -> Vec<T> + Sync),
    ) -> Vec<T> {
        let children = self.folders(db).map(|name| (self.path(db).join(name), name));
        let children: Vec<_> = children.filter(|(path, name)| enters(path, name)).map(|it| it.0).collect();
        let mut found = visit(db, self);
        found.extend(db.map(&children, |db, path| Dir::at(db, path).walk(db, enters, visit)).into_iter().flatten());
        found
    }
}

/// The file at `path`, if its folder lists it.
pub(crate) fn existing_file(db: &dyn Db, path: &Utf8Path) -> Option<File> {
    Dir::at(db, path.parent()?).file(db, path.file_name()?)
}
