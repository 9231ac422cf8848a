//! The paths that builds have looked at, as a tree with its links: which inputs a changed path can affect, and which
//! folders to watch. Only a process that follows changes makes one.

use std::collections::hash_map::Entry;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::VariantArray;

use super::{Disk, Found};
use crate::record::{Cursor, Input, Look, PathId};
use crate::text::join;

#[derive(Default)]
pub(crate) struct Folders {
    /// Which of the record's keys are taken in.
    keys_taken: Cursor,
    /// Every path that was looked at or is a link's target, and all above them: moving one of those moves what was read.
    children: FxHashMap<PathId, Vec<PathId>>,
    /// From a link to where it points, which need not exist, and back.
    targets: FxHashMap<PathId, PathId>,
    links: FxHashMap<PathId, Vec<PathId>>,
    /// The folders to watch, each with whether it holds an input.
    announced: FxHashMap<PathId, bool>,
    unreported: FxHashSet<PathId>,
}

/// A folder in which a change can matter. It may not exist.
#[derive(Debug)]
pub struct WatchedFolder {
    pub path: Utf8PathBuf,
    /// False if builds only passed through it on the way to another, or found nothing that they looked for in it.
    pub holds_input: bool,
}

/// As in Linux.
const MOST_LINKS_FOLLOWED: usize = 40;

impl Folders {
    fn catch_up(&mut self, disk: &Disk) {
        for input @ Input(look, id) in disk.keys.inputs(&mut self.keys_taken) {
            let parent = self.insert(disk, id);
            let is_found = look != Look::Presence && disk.seen(input).is_some_and(|it| it.found != Found::Nothing);
            if let Some(folder) = if look == Look::Listing { Some(id) } else { parent } {
                self.announce(folder, is_found);
            }
        }
    }

    /// Returns its parent.
    fn insert(&mut self, disk: &Disk, id: PathId) -> Option<PathId> {
        let parent = disk.path(id).parent().map(|parent| disk.id(parent));
        if let Entry::Vacant(children) = self.children.entry(id) {
            children.insert(Vec::new());
            if let Some(parent) = parent {
                self.insert(disk, parent);
                self.children.entry(parent).or_default().push(id);
                self.announce(parent, false);
            }
            self.relink(disk, id);
        }
        parent
    }

    fn announce(&mut self, folder: PathId, holds_input: bool) {
        if self.announced.get(&folder).is_none_or(|&held| holds_input && !held) {
            self.announced.insert(folder, holds_input);
            self.unreported.insert(folder);
        }
    }

    /// After a change at `id`, a link there may lead elsewhere, and a folder may have come that could not be watched.
    fn revisit(&mut self, disk: &Disk, id: PathId) {
        self.relink(disk, id);
        if self.announced.contains_key(&id) {
            self.unreported.insert(id);
        }
    }

    fn relink(&mut self, disk: &Disk, id: PathId) {
        let path = disk.path(id);
        let target = disk
            .system
            .read_link(path)
            .ok()
            .and_then(|target| Some(disk.id(&join(&disk.system.real_path(path.parent()?).ok()?, target.as_str()))));
        if let Some(old) = self.targets.remove(&id) {
            self.links.entry(old).or_default().retain(|&link| link != id);
        }
        if let Some(target) = target {
            self.targets.insert(id, target);
            self.links.entry(target).or_default().push(id);
            if let Some(parent) = self.insert(disk, target) {
                self.announce(parent, true);
            }
        }
    }

    /// For when anything may have changed unseen.
    pub(crate) fn revisit_all(&mut self, disk: &Disk) {
        Vec::from_iter(self.children.keys().copied()).into_iter().for_each(|id| self.revisit(disk, id));
    }

    /// The folders that have not been reported since they were first used, or since something changed at or above them.
    pub(crate) fn take_new(&mut self, disk: &Disk) -> Vec<WatchedFolder> {
        self.catch_up(disk);
        let folder = |id| WatchedFolder { path: disk.path(id).to_owned(), holds_input: self.announced[&id] };
        std::mem::take(&mut self.unreported).into_iter().map(folder).collect()
    }

    /// The inputs that can differ after a change at one of `paths`: those at or below it, under any name that leads
    /// there, and the listing that it is in.
    pub(crate) fn inputs_near(&mut self, disk: &Disk, paths: &[Utf8PathBuf]) -> Vec<Input> {
        self.catch_up(disk);
        let (mut inputs, mut visited) = (FxHashSet::default(), FxHashSet::default());
        let mut pending: Vec<_> = paths.iter().flat_map(|path| self.names_of(disk, path)).collect();
        while let Some(path) = pending.pop() {
            let mut known = path.ancestors().map(|it| disk.known_id(it).filter(|id| self.children.contains_key(id)));
            let id = known.next().flatten();
            if let Some(folder) = known.flatten().next() {
                inputs.extend([Input(Look::Listing, folder), Input(Look::Stat, folder)]);
            }
            let mut below = Vec::from_iter(id);
            while let Some(id) = below.pop() {
                if !visited.insert(id) {
                    continue;
                }
                self.revisit(disk, id);
                inputs.extend(Look::VARIANTS.iter().map(|&look| Input(look, id)));
                below.extend(&self.children[&id]);
                pending.extend(self.links.get(&id).into_iter().flatten().map(|&link| disk.path(link).to_owned()));
            }
        }
        inputs.into_iter().collect()
    }

    /// `path`, and its names through links to the folders above it.
    fn names_of(&self, disk: &Disk, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        let (mut names, mut next) = (vec![path.to_owned()], 0);
        while !self.links.is_empty() && next < names.len().min(MOST_LINKS_FOLLOWED) {
            let name = names[next].clone();
            next += 1;
            for folder in name.ancestors().skip(1) {
                let links = disk.known_id(folder).and_then(|id| self.links.get(&id)).into_iter().flatten();
                names.extend(links.filter_map(|&link| Some(disk.path(link).join(name.strip_prefix(folder).ok()?))));
            }
        }
        names
    }
}
