//! Tells an edit that affects only the file's readers from one that can affect anybody.
//!
//! The driver revisits only the routes that read an edited file. That is sound as long as the indexes built over many
//! files, of barrels and of ambient declarations, stay as they were.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::disk::File;
use crate::disk::db::Db;
use crate::program::ambient::{ambient_names, may_be_ambient, relative_specifiers};
use crate::program::modules::surface;

/// A digest of what those indexes take from `file`.
pub(crate) fn linkage(db: &dyn Db, file: File) -> u64 {
    let mut hasher = DefaultHasher::new();
    let is_linked = db.linked().contains(&file);
    if is_linked {
        (surface(db, file), relative_specifiers(db, file)).hash(&mut hasher);
    }
    let may_be_ambient = may_be_ambient(db, file);
    may_be_ambient.hash(&mut hasher);
    if is_linked || may_be_ambient {
        ambient_names(db, file).hash(&mut hasher);
    }
    hasher.finish()
}
