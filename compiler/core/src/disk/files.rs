//! Files and folders as salsa inputs, loaded on first use. Reading one notes it in the record.

use camino::Utf8Path;
use salsa::Durability;
use toolc_macros::query;
use toolc_syntax::Name;
use toolc_types::FileId;

use super::db::Db;
use super::read::{Entry, EntryKind, Failure, read_listing, read_text};
use crate::record::{self, Fact, Id, Input, Look, PathId};
use crate::text::folded;

#[salsa::input(debug)]
pub(crate) struct File {
    #[returns(copy)]
    pub(crate) key: PathId,
    #[returns(copy)]
    location: Location,
    pub(super) content: (Id, Result<String, Failure>),
}

/// What each import of a file asks of its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    folder: PathId,
    is_in_package: bool,
}

#[salsa::input(debug)]
pub(crate) struct Dir {
    #[returns(copy)]
    pub(crate) key: PathId,
    pub(super) content: (Id, Result<Vec<Entry>, Failure>),
}

impl File {
    pub(crate) fn at(db: &dyn Db, path: &Utf8Path) -> File {
        File::with_id(db, db.disk().id(path))
    }

    pub(crate) fn with_id(db: &dyn Db, id: impl Into<PathId>) -> File {
        let (disk, id) = (db.disk(), id.into());
        *disk.slot(id).file.get_or_init(|| {
            let (input, path) = (Input(Look::Text, id), disk.path(id));
            let (text, seen) = read_text(&*disk.system, path);
            disk.saw(input, seen);
            let location =
                Location { folder: disk.id(path.parent().unwrap_or(path)), is_in_package: is_in_package(path) };
            let is_steady = location.is_in_package || path.as_str().ends_with(".json");
            let builder = File::builder(id, location, (disk.keys.id(input), text))
                .key_durability(Durability::NEVER_CHANGE)
                .location_durability(Durability::NEVER_CHANGE);
            builder.content_durability(if is_steady { Durability::HIGH } else { Durability::LOW }).new(db)
        })
    }

    pub(crate) fn id(self, db: &dyn Db) -> FileId {
        FileId(self.key(db).0)
    }

    pub(crate) fn path(self, db: &dyn Db) -> &Utf8Path {
        db.disk().path(self.key(db))
    }

    /// Without a byte order mark.
    pub(crate) fn text(self, db: &dyn Db) -> &Result<String, Failure> {
        let (node, text) = self.content(db);
        record::note(&[*node]);
        text
    }

    pub(crate) fn folder(self, db: &dyn Db) -> &Utf8Path {
        db.disk().path(self.location(db).folder)
    }

    pub(crate) fn dir(self, db: &dyn Db) -> Dir {
        Dir::with_id(db, self.location(db).folder)
    }

    pub(crate) fn is_in_package(self, db: &dyn Db) -> bool {
        self.location(db).is_in_package
    }
}

fn is_in_package(path: &Utf8Path) -> bool {
    path.as_str().contains("node_modules") && path.iter().any(|part| part == "node_modules")
}

impl Dir {
    pub(crate) fn at(db: &dyn Db, path: &Utf8Path) -> Dir {
        Dir::with_id(db, db.disk().id(path))
    }

    pub(crate) fn with_id(db: &dyn Db, id: PathId) -> Dir {
        let disk = db.disk();
        *disk.slot(id).dir.get_or_init(|| {
            let (input, path) = (Input(Look::Listing, id), disk.path(id));
            let (listing, seen) = read_listing(&*disk.system, path);
            disk.saw(input, seen);
            let builder = Dir::builder(id, (disk.keys.id(input), listing)).key_durability(Durability::NEVER_CHANGE);
            builder.content_durability(if is_in_package(path) { Durability::HIGH } else { Durability::MEDIUM }).new(db)
        })
    }

    pub(crate) fn path(self, db: &dyn Db) -> &Utf8Path {
        db.disk().path(self.key(db))
    }

    pub(crate) fn listing(self, db: &dyn Db) -> &Result<Vec<Entry>, Failure> {
        let (node, listing) = self.content(db);
        record::note(&[*node]);
        listing
    }

    /// Empty if the folder is missing or unreadable.
    pub(crate) fn entries(self, db: &dyn Db) -> &[Entry] {
        self.listing(db).as_deref().unwrap_or_default()
    }

    pub(crate) fn entry<'db>(self, db: &'db dyn Db, name: &str) -> Option<&'db Entry> {
        let entries = self.entries(db);
        entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|index| &entries[index])
    }

    /// The entry that the system opens for `name`, which on some disks may differ in case or Unicode form.
    pub(crate) fn entry_opened_as<'db>(self, db: &'db dyn Db, name: &str) -> Option<&'db Entry> {
        self.entry(db, name).or_else(|| {
            let wanted = folded(name);
            let similar = self.entries(db).iter().find(|entry| folded(&entry.name) == wanted)?;
            super::packages(db).exists(&self.path(db).join(name)).then_some(similar)
        })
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
}

/// Like [`Dir::kind_of`], for what the whole app depends on: any other new file in the folder makes nothing dirty.
#[query(copy, fact = Fact::Entry(dir.key(db), name.clone()))]
pub(crate) fn entry_kind(db: &dyn Db, dir: Dir, name: Name) -> Option<EntryKind> {
    dir.kind_of(db, &name)
}

/// The file at `path`, if its folder lists it.
pub(crate) fn existing_file(db: &dyn Db, path: &Utf8Path) -> Option<File> {
    Dir::at(db, path.parent()?).file(db, path.file_name()?)
}
