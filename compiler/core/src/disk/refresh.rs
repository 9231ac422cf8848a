//! Brings inputs up to date with the disk.

use camino::Utf8PathBuf;
use rayon::prelude::*;
use salsa::Setter;

use super::db::{Database, Db};
use super::files::{Listing, Text};
use super::read::{Content, read};
use crate::record::{Id, Input, Look, Signal};

#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub(crate) ids: Vec<Id>,
    /// The sources that were edited, that came or that went.
    pub(crate) paths: Vec<Utf8PathBuf>,
}

/// Looks at `inputs` again, and tells salsa of those that differ.
pub(crate) fn refresh(db: &mut Database, inputs: &[Input]) -> Changes {
    let disk = db.state().disk.clone();
    let fresh = inputs.par_iter().with_min_len(32).filter_map(|&input| {
        let (old, path) = (disk.seen(input)?, disk.path(input.1));
        let (content, seen) = (!old.has_same_stat(&*disk.system, path)).then(|| read(&*disk.system, input.0, path))?;
        disk.set_seen(input, seen);
        (seen.found != old.found).then_some((input, content))
    });
    let mut changes = Changes::default();
    for (input, content) in fresh.collect::<Vec<_>>() {
        let (id, path) = (disk.keys.id(input), disk.path(input.1));
        match content {
            Content::Listing(listing) if let Some(dir) = db.known_handle::<Listing>(id) => {
                let (old, new) =
                    (dir.content(db).as_deref().unwrap_or_default(), listing.as_deref().unwrap_or_default());
                let came = new.iter().filter(|entry| old.binary_search(entry).is_err());
                let went = old.iter().filter(|entry| new.binary_search(entry).is_err());
                changes.paths.extend(came.chain(went).map(|entry| path.join(&*entry.name)));
                _ = dir.set_content(db).to(listing);
            }
            Content::Text(text) if let Some(file) = db.known_handle::<Text>(id) => {
                changes.paths.push(path.to_owned());
                _ = file.set_content(db).to(text);
            }
            _ if input.0 == Look::Written || path.iter().any(crate::flavour::is_output_dir) => {}
            _ => changes.paths.push(path.to_owned()),
        }
        changes.ids.push(id);
        if db.packages().is_probe(input) {
            db.packages().forget();
            let signal = disk.keys.id(Signal::Packages);
            db.restamp(signal);
            changes.ids.push(signal);
        }
    }
    changes
}
