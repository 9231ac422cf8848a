//! The system's watches. Folders are watched rather than files, whose watches an atomic save would end.
//!
//! On Linux each folder that matters has its own, so `node_modules` costs only what a build read of it. macOS allows
//! few watches, and on Windows each keeps its parent from being renamed. There a few trees are watched whole.

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use camino::{Utf8Path, Utf8PathBuf};
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use rustc_hash::FxHashSet;
use toolc_core::WatchedFolder;

pub(super) struct Watches {
    watcher: RecommendedWatcher,
    is_recursive: bool,
    /// The watched folders, as the driver names them.
    real_paths: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
    /// Those to be watched after the next update.
    pending: BTreeSet<Utf8PathBuf>,
    /// The reverse of `real_paths`. The system reports a folder under one name, however many lead to it.
    names: BTreeMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
    /// The real paths that the system was asked to watch.
    watched: FxHashSet<Utf8PathBuf>,
}

impl Watches {
    pub(super) fn new(on_event: impl Fn(notify::Result<Event>) + Send + 'static) -> notify::Result<Watches> {
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let (real_paths, pending, names, watched) = Default::default();
        let (watcher, is_recursive) = (RecommendedWatcher::new(on_event, config)?, !cfg!(target_os = "linux"));
        Ok(Watches { watcher, is_recursive, real_paths, pending, names, watched })
    }

    /// Takes in more folders, and returns those that are watched from now on.
    pub(super) fn update(&mut self, more: Vec<WatchedFolder>) -> notify::Result<Vec<Utf8PathBuf>> {
        // The home folder and those above it are busy, and a build mostly fails to find things there.
        let home = env::home_dir().unwrap_or_default();
        let is_far = |folder: &Utf8Path| self.is_recursive || folder.parent().is_none() || home.starts_with(folder);
        let wanted = more.into_iter().filter(|folder| folder.holds_input || !is_far(&folder.path));
        self.pending.extend(wanted.map(|folder| folder.path).filter(|path| !self.real_paths.contains_key(path)));

        let (mut added, mut operations) = (Vec::new(), Vec::new());
        for folder in std::mem::take(&mut self.pending) {
            let Some(real) = dunce::canonicalize(&folder).ok().and_then(|real| Utf8PathBuf::try_from(real).ok()) else {
                // The folder is missing. The driver reports it again when it may have been created.
                continue;
            };
            let is_covered = self.is_recursive && real.ancestors().any(|above| self.watched.contains(above));
            if !is_covered && self.watched.insert(real.clone()) {
                operations.push(match self.is_recursive {
                    true => PathOp::watch_recursive(&real),
                    false => PathOp::watch_non_recursive(&real),
                });
            }
            self.names.entry(real.clone()).or_default().push(folder.clone());
            self.real_paths.insert(folder.clone(), real);
            added.push(folder);
        }
        // On macOS any update drops the events that are queued, even one that adds nothing.
        while !operations.is_empty() {
            let Err(error) = self.watcher.update_paths(operations) else { break };
            if matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                return Err(error.source);
            }
            // The folder has just gone or can't be read. Its parent reports when that changes.
            operations = error.remaining;
        }
        Ok(added)
    }

    /// The paths of `event`, under every name by which the driver may know them.
    pub(super) fn paths_of(&mut self, event: &Event) -> Vec<Utf8PathBuf> {
        let real: Vec<_> = event.paths.iter().map(|path| Utf8PathBuf::from(path.to_string_lossy().as_ref())).collect();
        let mut paths = Vec::new();
        for path in &real {
            let mut above = path.ancestors().skip(1).take(if self.is_recursive { usize::MAX } else { 1 });
            if let Some((folder, names)) = above.find_map(|folder| self.names.get_key_value(folder)) {
                paths.extend(names.iter().filter_map(|name| Some(name.join(path.strip_prefix(folder).ok()?))));
            }
            paths.extend(self.names.get(path).into_iter().flatten().cloned());
        }
        // A new folder under an old name has no watch, and a moved one has taken its watch along.
        if matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            let named = paths.iter().flat_map(|path| below(&self.real_paths, path)).map(|(name, _)| name);
            let linked = real.iter().flat_map(|path| below(&self.names, path)).flat_map(|(_, names)| names);
            let moved: Vec<_> = named.chain(linked).cloned().collect();
            moved.iter().for_each(|folder| self.forget(folder));
        }
        paths
    }

    pub(super) fn forget_all(&mut self) {
        self.real_paths.keys().cloned().collect::<Vec<_>>().iter().for_each(|folder| self.forget(folder));
    }

    /// Has the next update watch whatever is then under that name.
    fn forget(&mut self, folder: &Utf8Path) {
        let Some(real) = self.real_paths.remove(folder) else { return };
        self.pending.insert(folder.to_owned());
        let names = self.names.entry(real.clone()).or_default();
        names.retain(|name| name != folder);
        if names.is_empty() {
            self.names.remove(&real);
            if self.watched.remove(&real) {
                // The system has already dropped the watch of a deleted folder.
                _ = self.watcher.unwatch(real.as_std_path());
            }
        }
    }
}

/// The entries at or below `path`.
fn below<'a, T>(
    map: &'a BTreeMap<Utf8PathBuf, T>,
    path: &'a Utf8PathBuf,
) -> impl Iterator<Item = (&'a Utf8PathBuf, &'a T)> {
    map.range::<Utf8PathBuf, _>(path..).take_while(move |(key, _)| key.starts_with(path))
}
