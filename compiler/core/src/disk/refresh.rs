//! Brings the inputs up to date with the disk. A reported path is only a hint: what counts is what a read shows.

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use salsa::Setter;

use super::read::{read_listing, read_text};
use super::{Dir, Failure, File, Folders, Look};
use crate::disk::db::{Database, Db};
use crate::program::linkage::linkage;
use crate::program::resolve::forget_packages;

#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Files whose text changed.
    pub(crate) edited: Vec<File>,
    /// Something changed that can affect a tool which never read it: a listing, a config, a barrel's names.
    pub(crate) is_structural: bool,
    pub(crate) paths: Vec<Utf8PathBuf>,
}

/// Beyond this many edits, visiting every route is quicker than working out which are affected.
const MAX_LOCAL_EDITS: usize = 200;

pub(crate) fn refresh(db: &mut Database, hints: &[Utf8PathBuf], folders: &Folders, changes: &mut Changes) {
    let disk = db.disk.clone();
    let mut needs_rescan = false;
    for path in hints {
        let known = disk.files.get(path.as_str()).map(|known| known.0);
        if let Some(file) = known {
            needs_rescan |= reload_file(db, file, changes);
        } else if folders.contains(path) {
            needs_rescan = true;
        } else if let Some(dir) = path.parent().and_then(|it| disk.dirs.get(it.as_str()).map(|known| known.0)) {
            needs_rescan |= reload_dir(db, dir, changes);
        }
        needs_rescan |= [Look::Text, Look::Presence, Look::Stat]
            .into_iter()
            .any(|look| disk.probes.0.get(&(look, path.clone())).is_some_and(|seen| !look.is_unchanged(path, &seen)));
    }
    if needs_rescan {
        rescan(db, changes);
    }
}

/// Compares everything that was ever looked at with the disk.
pub(crate) fn rescan(db: &mut Database, changes: &mut Changes) {
    let disk = db.disk.clone();
    let files: Vec<_> =
        disk.files.par_iter().filter(|it| !it.1.has_same_stat(it.key().as_ref().into())).map(|it| it.0).collect();
    let dirs: Vec<_> =
        disk.dirs.par_iter().filter(|it| !it.1.has_same_stat(it.key().as_ref().into())).map(|it| it.0).collect();
    for dir in dirs {
        reload_dir(db, dir, changes);
    }
    for file in files {
        reload_file(db, file, changes);
    }
    let changed_probe = disk.probes.0.par_iter().find_map_any(|probe| {
        let (look, path) = probe.key();
        (!look.is_unchanged(path, probe.value())).then(|| path.clone())
    });
    if let Some(path) = changed_probe {
        disk.probes.0.clear();
        forget_packages(db);
        changes.is_structural = true;
        changes.paths.push(path);
    }
}

/// Returns whether the file came or went.
fn reload_file(db: &mut Database, file: File, changes: &mut Changes) -> bool {
    let path = file.path(db).to_owned();
    let (text, seen) = read_text(&path);
    db.disk.files.insert(path.as_str().into(), (file, seen));
    if text == *file.text(db) {
        return false;
    }
    let came_or_went = text == Err(Failure::Missing) || *file.text(db) == Err(Failure::Missing);
    changes.is_structural |= came_or_went || is_config(&path) || db.structural().contains(&file);
    changes.is_structural |= changes.edited.len() >= MAX_LOCAL_EDITS;
    let before = (!changes.is_structural).then(|| linkage(db, file));
    _ = file.set_text(db).to(text);
    changes.is_structural |= before.is_some_and(|before| before != linkage(db, file));
    changes.edited.push(file);
    changes.paths.push(path);
    came_or_went
}

fn is_config(path: &Utf8Path) -> bool {
    !matches!(path.extension(), Some("ts" | "tsx" | "mts" | "cts"))
}

/// Returns whether the listing changed.
fn reload_dir(db: &mut Database, dir: Dir, changes: &mut Changes) -> bool {
    let path = dir.path(db).to_owned();
    let (listing, seen) = read_listing(&path);
    db.disk.dirs.insert(path.as_str().into(), (dir, seen));
    if listing == *dir.listing(db) {
        return false;
    }
    let (old, new) = (dir.entries(db), listing.as_deref().unwrap_or_default());
    let came = new.iter().filter(|entry| old.binary_search(entry).is_err());
    let went = old.iter().filter(|entry| new.binary_search(entry).is_err());
    changes.paths.extend(came.chain(went).map(|entry| path.join(&*entry.name)));
    changes.is_structural = true;
    _ = dir.set_listing(db).to(listing);
    true
}
