//! The system's watches: one for each folder that matters, and none recursive, so `node_modules` costs only what a
//! build read of it. Folders are watched rather than files, whose watches an atomic save would end.

use std::collections::BTreeMap;
use std::env;

use camino::{Utf8Path, Utf8PathBuf};
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Watches {
    watcher: RecommendedWatcher,
    wanted: FxHashSet<Utf8PathBuf>,
    /// From each watched folder, as the driver names it, to its real path.
    real_paths: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
    /// The reverse. The system reports a folder under one name, however many lead to it.
    names: FxHashMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
    /// A wanted folder came or went.
    is_outdated: bool,
}

impl Watches {
    pub(super) fn new(on_event: impl Fn(notify::Result<Event>) + Send + 'static) -> notify::Result<Watches> {
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let (wanted, real_paths, names) = Default::default();
        Ok(Watches {
            watcher: RecommendedWatcher::new(on_event, config)?,
            wanted,
            real_paths,
            names,
            is_outdated: false,
        })
    }

    /// Returns whether a watch was added.
    pub(super) fn update(&mut self, wanted: Option<Vec<Utf8PathBuf>>, cwd: &Utf8Path) -> notify::Result<bool> {
        if let Some(wanted) = wanted {
            // The home folder and those above it are busy, and a build only ever fails to find things there.
            let home = env::home_dir().unwrap_or_default();
            let is_far =
                |folder: &Utf8PathBuf| folder != cwd && (folder.parent().is_none() || home.starts_with(folder));
            self.wanted = wanted.into_iter().filter(|folder| !is_far(folder)).collect();
        } else if !self.is_outdated {
            return Ok(false);
        }
        let unwanted: Vec<_> =
            self.real_paths.keys().filter(|folder| !self.wanted.contains(*folder)).cloned().collect();
        unwanted.iter().for_each(|folder| self.forget(folder));
        self.is_outdated = false;

        let (mut added, mut has_added) = (Vec::new(), false);
        for folder in &self.wanted {
            if !self.real_paths.contains_key(folder)
                && let Some(real) = dunce::canonicalize(folder).ok().and_then(|real| Utf8PathBuf::try_from(real).ok())
            {
                let names = self.names.entry(real.clone()).or_default();
                added.extend(names.is_empty().then(|| PathOp::watch_non_recursive(&real)));
                names.push(folder.clone());
                self.real_paths.insert(folder.clone(), real);
                has_added = true;
            }
        }
        while let Err(error) = self.watcher.update_paths(added) {
            if matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                return Err(error.source);
            }
            // The folder has just gone or can't be read. Its parent reports when that changes.
            added = error.remaining;
        }
        Ok(has_added)
    }

    /// The paths of `event`, under every name by which the driver may know them.
    pub(super) fn paths_of(&mut self, event: &Event) -> Vec<Utf8PathBuf> {
        let mut paths = Vec::new();
        for path in &event.paths {
            let path = Utf8PathBuf::from(path.to_string_lossy().as_ref());
            let folders = path.parent().and_then(|parent| self.names.get(parent)).into_iter().flatten();
            paths.extend(folders.filter_map(|folder| Some(folder.join(path.file_name()?))));
            paths.extend(self.names.get(&path).into_iter().flatten().cloned());
        }
        // A new folder under an old name has no watch, and a moved one has taken its watch along.
        if matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            for path in &paths {
                if self.wanted.contains(path) {
                    let below = self
                        .real_paths
                        .range(path.clone()..)
                        .map(|(folder, _)| folder)
                        .take_while(|it| it.starts_with(path));
                    below.cloned().collect::<Vec<_>>().iter().for_each(|folder| self.forget(folder));
                    self.is_outdated = true;
                }
            }
        }
        paths
    }

    pub(super) fn forget_all(&mut self) {
        self.real_paths.keys().cloned().collect::<Vec<_>>().iter().for_each(|folder| self.forget(folder));
        self.is_outdated = true;
    }

    fn forget(&mut self, folder: &Utf8Path) {
        let Some(real) = self.real_paths.remove(folder) else { return };
        let names = self.names.entry(real.clone()).or_default();
        names.retain(|name| name != folder);
        if names.is_empty() {
            self.names.remove(&real);
            // The system has already dropped the watch of a deleted folder.
            _ = self.watcher.unwatch(real.as_std_path());
        }
    }
}
