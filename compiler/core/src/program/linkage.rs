//! Tells an edit that affects only the file's readers from one that can affect anybody.
//!
//! The driver revisits only the routes that read an edited file. That is sound as long as the indexes built over many
//! files, of barrels and of ambient declarations, stay as they were.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::ambient::ambient_names;
use super::modules::surface;
use super::reach::sketch_of;
use crate::disk::File;
use crate::disk::db::Db;

/// A digest of what those indexes take from `file`.
pub(crate) fn linkage(db: &dyn Db, file: File) -> u64 {
    let mut hasher = DefaultHasher::new();
    db.linked().contains(&file).then(|| surface(db, file)).hash(&mut hasher);
    let sketch = sketch_of(db, file);
    (sketch, (sketch.may_be_script || sketch.may_have_blocks).then(|| ambient_names(db, file, false)))
        .hash(&mut hasher);
    hasher.finish()
}
