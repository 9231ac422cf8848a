//! The contents of files and folders, as salsa inputs that are loaded on first use. Reading one notes it in the record.

use std::sync::LazyLock;

use camino::Utf8Path;
use memchr::memmem::Finder;
use salsa::Durability;
use toolc_macros::query;
use toolc_types::FileId;

use super::db::{Db, handle};
use super::read::{DirEntry, EntryKind, Failure, read_listing, read_text};
use crate::record::{Dir, File, Input, Look};
use crate::text::{child, folded};

#[salsa::input]
pub(super) struct Text {
    pub(super) content: Result<String, Failure>,
}

#[salsa::input]
pub(super) struct Listing {
    pub(super) content: Result<Vec<DirEntry>, Failure>,
}

impl File {
    pub(crate) fn at(db: &dyn Db, path: &Utf8Path) -> File {
        File(db.disk().id(path))
    }

    pub(crate) fn id(self) -> FileId {
        FileId(self.0.0)
    }

    pub(crate) fn path(self, db: &dyn Db) -> &Utf8Path {
        db.disk().path(self.0)
    }

    /// Without a byte order mark.
    pub(crate) fn text(self, db: &dyn Db) -> &Result<String, Failure> {
        let (disk, input) = (db.disk(), Input(Look::Text, self.0));
        let load = || {
            let (text, seen) = read_text(&*disk.system, self.path(db));
            disk.saw(input, seen);
            let is_steady = self.is_in_package(db) || self.path(db).as_str().ends_with(".json");
            Text::builder(text).durability(if is_steady { Durability::HIGH } else { Durability::LOW }).new(db)
        };
        handle(db, disk.note(input), load).content(db)
    }

    /// Its folder, and whether it is in a package.
    pub(crate) fn location(self, db: &dyn Db) -> (Dir, bool) {
        *db.disk().slot(self.0).location.get_or_init(|| {
            let path = self.path(db);
            (Dir::at(db, path.parent().unwrap_or(path)), is_in_package(path))
        })
    }

    pub(crate) fn dir(self, db: &dyn Db) -> Dir {
        self.location(db).0
    }

    pub(crate) fn folder(self, db: &dyn Db) -> &Utf8Path {
        self.dir(db).path(db)
    }

    pub(crate) fn is_in_package(self, db: &dyn Db) -> bool {
        self.location(db).1
    }

    /// `Some(false)` for CommonJS, and `None` if its extension leaves that open.
    pub(crate) fn is_module_by_name(self, db: &dyn Db) -> Option<bool> {
        let path = self.path(db).as_str();
        (path.ends_with(".mts") || path.ends_with(".cts")).then(|| path.ends_with(".mts"))
    }
}

fn is_in_package(path: &Utf8Path) -> bool {
    static NAME: LazyLock<Finder> = LazyLock::new(|| Finder::new("node_modules"));
    NAME.find(path.as_str().as_bytes()).is_some() && path.iter().any(|part| part == "node_modules")
}

impl Dir {
    pub(crate) fn at(db: &dyn Db, path: &Utf8Path) -> Dir {
        Dir(db.disk().id(path))
    }

    pub(crate) fn path(self, db: &dyn Db) -> &Utf8Path {
        db.disk().path(self.0)
    }

    pub(crate) fn listing(self, db: &dyn Db) -> &Result<Vec<DirEntry>, Failure> {
        let (disk, input) = (db.disk(), Input(Look::Listing, self.0));
        let load = || {
            let (listing, seen) = read_listing(&*disk.system, self.path(db));
            disk.saw(input, seen);
            let durability = if is_in_package(self.path(db)) { Durability::HIGH } else { Durability::MEDIUM };
            Listing::builder(listing).durability(durability).new(db)
        };
        handle(db, disk.note(input), load).content(db)
    }

    /// Empty if the folder is missing or unreadable.
    pub(crate) fn entries(self, db: &dyn Db) -> &[DirEntry] {
        self.listing(db).as_deref().unwrap_or_default()
    }

    pub(crate) fn entry<'db>(self, db: &'db dyn Db, name: &str) -> Option<&'db DirEntry> {
        let entries = self.entries(db);
        entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|index| &entries[index])
    }

    /// The entry that the system opens for `name`, which on some disks may differ in case or Unicode form.
    pub(crate) fn entry_opened_as<'db>(self, db: &'db dyn Db, name: &str) -> Option<&'db DirEntry> {
        self.entry(db, name).or_else(|| {
            let wanted = folded(name);
            let similar = self.entries(db).iter().find(|entry| folded(&entry.name) == wanted)?;
            super::packages(db).exists(&child(self.path(db), name)).then_some(similar)
        })
    }

    pub(crate) fn kind_of(self, db: &dyn Db, name: &str) -> Option<EntryKind> {
        self.entry(db, name).map(|entry| entry.kind)
    }

    pub(crate) fn file(self, db: &dyn Db, name: &str) -> Option<File> {
        (self.kind_of(db, name)? == EntryKind::File).then(|| File::at(db, &child(self.path(db), name)))
    }

    pub(crate) fn subdir(self, db: &dyn Db, name: &str) -> Option<Dir> {
        (self.kind_of(db, name)? == EntryKind::Dir).then(|| Dir::at(db, &child(self.path(db), name)))
    }

    /// The names of the folders in this one. Symlinks are left out, so that no walk goes in a circle.
    pub(crate) fn folders(self, db: &dyn Db) -> impl Iterator<Item = &str> {
        let folders = self.entries(db).iter().filter(|it| it.kind == EntryKind::Dir && !it.is_symlink && it.is_utf8);
        folders.map(|entry| entry.name.as_str())
    }
}

/// Like [`Dir::kind_of`], but as a fact, so that its readers don't run again when other entries of the folder change.
#[query(copy, fact)]
pub(crate) fn entry_kind(db: &dyn Db, dir: Dir, name: &str) -> Option<EntryKind> {
    dir.kind_of(db, name)
}

/// The file at `path`, if its folder lists it.
pub(crate) fn existing_file(db: &dyn Db, path: &Utf8Path) -> Option<File> {
    Dir::at(db, path.parent()?).file(db, path.file_name()?)
}
