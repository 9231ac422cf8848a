//! Reads, fingerprints, and says what has changed. It knows nothing of TypeScript or of apps.
//!
//! Everything that a build looks at passes through here, found or not, and is noted in the record as an input.

mod archives;
pub(crate) mod db;
mod files;
mod folders;
mod packages;
mod read;
mod refresh;
mod system;
mod yarn;

use std::borrow::{Borrow, Cow};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use camino::Utf8Path;

pub(crate) use self::archives::WithArchives;
pub(crate) use self::files::{Dir, File, entry_kind, existing_file};
pub(crate) use self::folders::Folders;
pub use self::folders::WatchedFolder;
pub(crate) use self::packages::{Packages, packages};
pub(crate) use self::read::{EntryKind, Failure, Found, MAX_FILE_BYTES, Seen, look_again};
pub(crate) use self::refresh::refresh;
#[cfg(test)]
pub(crate) use self::system::Stat;
pub(crate) use self::system::{Listed, Lock, Os, Removal, System};
use crate::record::{self, Input, Keys, Look, PathId, Table};

pub(crate) struct Disk {
    pub(crate) system: Arc<dyn System>,
    pub(crate) keys: Arc<Keys>,
    paths: Table<Slot>,
    looks: Table<Looked>,
}

/// A path, with its contents once a query has asked for them. It compares as text, which is several times faster.
struct Slot {
    path: Box<str>,
    file: OnceLock<File>,
    dir: OnceLock<Dir>,
}

impl Borrow<str> for Slot {
    fn borrow(&self) -> &str {
        &self.path
    }
}

/// An input, with what it last showed.
struct Looked(Input, Mutex<Seen>);

impl Borrow<Input> for Looked {
    fn borrow(&self) -> &Input {
        &self.0
    }
}

impl Disk {
    pub(crate) fn new(system: Arc<dyn System>) -> Disk {
        Disk { system, keys: Arc::default(), paths: Table::default(), looks: Table::default() }
    }

    pub(crate) fn id(&self, path: &Utf8Path) -> PathId {
        let path = &*spelling(path);
        PathId(self.paths.number(path, || Slot { path: path.into(), file: OnceLock::new(), dir: OnceLock::new() }))
    }

    fn known_id(&self, path: &Utf8Path) -> Option<PathId> {
        self.paths.find(&*spelling(path)).map(PathId)
    }

    fn slot(&self, id: PathId) -> &Slot {
        self.paths.get(id.0)
    }

    pub(crate) fn path(&self, id: PathId) -> &Utf8Path {
        Utf8Path::new(&*self.slot(id).path)
    }

    /// In the order of their ids.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.values().map(|slot| &*slot.path)
    }

    /// Every look that was ever taken, in the order in which they first came.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Input> {
        self.looks.values().map(|looked| looked.0)
    }

    pub(crate) fn seen(&self, input: Input) -> Option<Seen> {
        self.looks.find(&input).map(|number| *self.lock_look(number))
    }

    /// Takes `seen` for the truth, without making its readers dirty.
    pub(crate) fn set_seen(&self, input: Input, seen: Seen) {
        *self.last_look(input, seen) = seen;
    }

    /// Takes in a look that was taken in a build.
    fn saw(&self, input: Input, seen: Seen) {
        let mut known = self.last_look(input, seen);
        *known = if known.found == seen.found { seen } else { Seen::IN_FLUX };
    }

    fn last_look(&self, input: Input, if_first: Seen) -> MutexGuard<'_, Seen> {
        self.lock_look(self.looks.number(&input, || Looked(input, Mutex::new(if_first))))
    }

    fn lock_look(&self, number: u32) -> MutexGuard<'_, Seen> {
        self.looks.get(number).1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says that another program has seen something else there than this build has.
    pub(crate) fn doubt(&self, look: Look, path: &Utf8Path) {
        self.set_seen(Input(look, self.id(path)), Seen::IN_FLUX);
    }

    /// What is at `path`, as far as this build knows.
    pub(crate) fn look(&self, look: Look, path: &Utf8Path) -> Found {
        let input = self.note(look, path);
        let seen = self.seen(input).unwrap_or_else(|| {
            let seen = read::read(&*self.system, look, path).1;
            self.saw(input, seen);
            seen
        });
        seen.found
    }

    /// What is at `path` now. It is for toolc's own output, whose changes by toolc make nothing dirty.
    pub(crate) fn look_afresh(&self, look: Look, path: &Utf8Path) -> Found {
        let input = self.note(look, path);
        let seen = look_again(&*self.system, look, path, self.seen(input).unwrap_or(Seen::NOTHING));
        self.set_seen(input, seen);
        seen.found
    }

    pub(crate) fn exists(&self, path: &Utf8Path) -> bool {
        self.look(Look::Presence, path) != Found::Nothing
    }

    fn note(&self, look: Look, path: &Utf8Path) -> Input {
        let input = Input(look, self.id(path));
        record::note(&[self.keys.id(input)]);
        input
    }
}

/// Node and TypeScript write `C:/a` where the system writes `C:\a`. One file must have one id.
fn spelling(path: &Utf8Path) -> Cow<'_, str> {
    if cfg!(windows) { path.as_str().replace('/', "\\").into() } else { path.as_str().into() }
}
