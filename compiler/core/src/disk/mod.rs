//! Reads, fingerprints, and says what has changed. It knows nothing of TypeScript or of apps.
//!
//! Everything that a build looks at passes through here, found or not, and is noted in the record as an input.

mod archives;
pub(crate) mod db;
mod files;
mod folders;
mod open_folders;
mod packages;
mod read;
mod refresh;
mod signals;
mod stored;
mod system;
mod writes;
mod yarn;

use std::borrow::{Borrow, Cow};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use camino::Utf8Path;
use serde::Deserialize;
use smallvec::SmallVec;

pub(crate) use self::archives::WithArchives;
pub(crate) use self::files::{entry_kind, existing_file};
pub(crate) use self::folders::Folders;
pub use self::folders::WatchedFolder;
use self::open_folders::OpenFolders;
pub(crate) use self::packages::{Packages, packages};
pub(crate) use self::read::look_again;
pub(crate) use self::read::{EntryKind, Failure, Found, MAX_FILE_BYTES, Seen};
pub(crate) use self::refresh::refresh;
pub(crate) use self::signals::depend_on;
pub(crate) use self::stored::StoredPaths;
pub use self::system::{Listed, Lock, Os, Removal, Stat, System};
pub(crate) use self::writes::Writes;
use crate::record::{self, Id, Input, Keys, Look, PathId, Table};
pub(crate) use crate::record::{Dir, File};

pub(crate) struct Disk {
    system: Arc<dyn System>,
    pub(crate) keys: Arc<Keys>,
    paths: Table<Slot>,
}

/// It compares as text, which is several times faster than as a path.
#[derive(Deserialize)]
struct Slot {
    path: Box<str>,
    /// Each import of a file asks for its folder, and whether it is in a package.
    #[serde(skip)]
    location: OnceLock<(Dir, bool)>,
    /// The key of its text, which is read in several stages.
    #[serde(skip)]
    text_id: OnceLock<Id>,
    /// What each look at it last showed.
    looks: Mutex<Looks>,
}

type Looks = SmallVec<[(Look, Seen); 1]>;

impl Slot {
    fn new(path: &str) -> Slot {
        Slot { path: path.into(), location: OnceLock::new(), text_id: OnceLock::new(), looks: Mutex::default() }
    }
}

impl Borrow<str> for Slot {
    fn borrow(&self) -> &str {
        &self.path
    }
}

impl Disk {
    pub(crate) fn new(system: Arc<dyn System>) -> Disk {
        Disk { system, keys: Arc::default(), paths: Table::default() }
    }

    pub(crate) fn id(&self, path: &Utf8Path) -> PathId {
        let path = &*spelling(path);
        PathId(self.paths.number(path, || place(path), || Slot::new(path)))
    }

    fn known_id(&self, path: &Utf8Path) -> Option<PathId> {
        let path = &*spelling(path);
        self.paths.find(path, place(path)).map(PathId)
    }

    #[inline]
    fn slot(&self, id: PathId) -> &Slot {
        self.paths.get(id.0)
    }

    pub(crate) fn path(&self, id: PathId) -> &Utf8Path {
        Utf8Path::new(&*self.slot(id).path)
    }

    pub(crate) fn path_count(&self) -> usize {
        self.paths.len()
    }

    fn looks(&self, id: PathId) -> MutexGuard<'_, Looks> {
        record::lock(&self.slot(id).looks)
    }

    pub(crate) fn seen(&self, Input(look, id): Input) -> Option<Seen> {
        self.looks(id).iter().find(|it| it.0 == look).map(|it| it.1)
    }

    /// Records `seen` as the current state of `input`, without making its readers dirty.
    pub(crate) fn set_seen(&self, input: Input, seen: Seen) {
        self.update(input, seen, |_| seen);
    }

    /// Records what a build has just seen at `input`.
    fn saw(&self, input: Input, seen: Seen) {
        self.update(input, seen, |known| if known.found == seen.found { seen } else { Seen::IN_FLUX });
    }

    fn update(&self, Input(look, id): Input, if_first: Seen, otherwise: impl FnOnce(Seen) -> Seen) {
        let mut looks = self.looks(id);
        match looks.iter_mut().find(|it| it.0 == look) {
            Some((_, known)) => *known = otherwise(*known),
            None => looks.push((look, if_first)),
        }
    }

    /// Marks a path as changing, because another program has read other contents there than this build did.
    pub(crate) fn doubt(&self, look: Look, path: &Utf8Path) {
        self.set_seen(Input(look, self.id(path)), Seen::IN_FLUX);
    }

    /// What is at `path`, as far as this build knows.
    pub(crate) fn look(&self, look: Look, path: &Utf8Path) -> Found {
        let input = Input(look, self.id(path));
        self.note(input);
        let seen = self.seen(input).unwrap_or_else(|| {
            let seen = read::read(&*self.system, look, path).1;
            self.saw(input, seen);
            seen
        });
        seen.found
    }

    /// What is at `path` now, ignoring what was recorded. It is for toolc's own output, where its writes are no change.
    pub(crate) fn look_afresh(&self, look: Look, path: &Utf8Path) -> Found {
        let input = Input(look, self.id(path));
        self.note(input);
        let seen = look_again(&*self.system, look, path, self.seen(input).unwrap_or(Seen::NOTHING));
        self.set_seen(input, seen);
        seen.found
    }

    /// For a path in a folder that is known to be missing.
    pub(crate) fn note_absence(&self, look: Look, path: &Utf8Path) -> Found {
        let input = Input(look, self.id(path));
        self.note(input);
        self.set_seen(input, Seen::NOTHING);
        Found::Nothing
    }

    pub(crate) fn exists(&self, path: &Utf8Path) -> bool {
        self.look(Look::Presence, path) != Found::Nothing
    }

    fn note(&self, input: Input) -> Id {
        let id = match input {
            Input(Look::Text, path) => *self.slot(path).text_id.get_or_init(|| self.keys.id(input)),
            _ => self.keys.id(input),
        };
        record::note(&[id]);
        id
    }
}

/// One thread numbers the files of a folder.
fn place(path: &str) -> u32 {
    let folder = memchr::memrchr(std::path::MAIN_SEPARATOR as u8, path.as_bytes()).unwrap_or_default();
    record::digest(&path[..folder]) as u32 % 2048
}

/// Node and TypeScript write `C:/a` where the system writes `C:\a`. One file must have one id.
fn spelling(path: &Utf8Path) -> Cow<'_, str> {
    if cfg!(windows) { path.as_str().replace('/', "\\").into() } else { path.as_str().into() }
}
