//! Each way of looking at a path, and the fingerprint that it leaves.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use toolc_syntax::Name;
use twox_hash::XxHash3_64;

use super::system::{Listed, Stat, System};
use crate::flavour::is_output_dir;
use crate::record::{Look, digest};

pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;

/// What one look at a path saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seen {
    /// `None` if equal stat data would prove nothing, as for a file that was too fresh.
    pub(super) stat: Option<Stat>,
    pub(crate) found: Found,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Found {
    Nothing,
    /// A digest of why it can't be read.
    Unreadable(u64),
    /// A digest of what is there.
    Something(#[serde(with = "postcard::fixint::le")] u64),
    /// Two looks in one build disagreed, so whatever the next one finds is a change.
    InFlux,
}

impl Seen {
    pub(crate) const NOTHING: Seen = Seen { stat: None, found: Found::Nothing };
    pub(super) const IN_FLUX: Seen = Seen { stat: None, found: Found::InFlux };

    /// The fingerprint of an artifact that was just written. The rename gave it a new inode, so its stat data can be
    /// trusted.
    pub(crate) fn written(found: Found, stat: Stat) -> Seen {
        Seen { stat: Some(stat), found }
    }

    fn failure(error: &io::Error) -> Seen {
        let is_missing = matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
        Seen { stat: None, found: if is_missing { Found::Nothing } else { Found::Unreadable(digest(&error.kind())) } }
    }

    /// True proves that nothing changed. False means that the path has to be read again.
    pub(crate) fn has_same_stat(&self, system: &dyn System, path: &Utf8Path) -> bool {
        self.stat.is_some() && self.stat == system.stat(path).ok()
    }
}

impl Found {
    pub(crate) fn bytes(bytes: &[u8]) -> Found {
        Found::Something(XxHash3_64::oneshot(bytes))
    }
}

/// What a look brings back besides its fingerprint.
pub(super) enum Content {
    Text(Result<String, Failure>),
    Listing(Result<Vec<DirEntry>, Failure>),
    None,
}

pub(super) fn read(system: &dyn System, look: Look, path: &Utf8Path) -> (Content, Seen) {
    let seen = match look {
        Look::Text => {
            let (text, seen) = read_text(system, path);
            return (Content::Text(text), seen);
        }
        Look::Listing => {
            let (listing, seen) = read_listing(system, path);
            return (Content::Listing(listing), seen);
        }
        Look::Presence => Ok(Presence::of(system, path).seen()),
        Look::Stat => system.stat(path).map(|stat| Seen { stat: Some(stat), found: Found::Something(digest(&stat)) }),
        Look::Written => system.read(path, u64::MAX).map(|(bytes, stat)| Seen::written(Found::bytes(&bytes), stat)),
    };
    (Content::None, seen.unwrap_or_else(|error| Seen::failure(&error)))
}

/// What a look at `path` sees now, given what the last one saw.
pub(crate) fn look_again(system: &dyn System, look: Look, path: &Utf8Path, old: Seen) -> Seen {
    if old.has_same_stat(system, path) { old } else { read(system, look, path).1 }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Missing,
    TooLarge,
    /// With as much of it as can be decoded.
    NotText(String),
    Unreadable(String),
}

impl From<&io::Error> for Failure {
    fn from(error: &io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Failure::Missing,
            io::ErrorKind::FileTooLarge => Failure::TooLarge,
            _ => Failure::Unreadable(error.to_string()),
        }
    }
}

pub(super) fn read_text(system: &dyn System, path: &Utf8Path) -> (Result<String, Failure>, Seen) {
    let started = SystemTime::now();
    let (bytes, stat) = match system.read(path, MAX_FILE_BYTES) {
        Ok(read) => read,
        Err(error) => return (Err((&error).into()), Seen::failure(&error)),
    };
    let found = Found::bytes(&bytes);
    (decode(&bytes), Seen { stat: stat.is_settled(started).then_some(stat), found })
}

fn decode(bytes: &[u8]) -> Result<String, Failure> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed { Err(Failure::NotText(text.into_owned())) } else { Ok(text.into_owned()) }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct DirEntry {
    pub(crate) name: Name,
    /// Of the target, for a symlink.
    pub(crate) kind: EntryKind,
    pub(crate) is_symlink: bool,
    /// Where a symlink to a folder leads.
    pub(crate) real_folder: Option<Box<Utf8Path>>,
    /// False if the name isn't UTF-8, so that `name` only resembles it.
    pub(crate) is_utf8: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum EntryKind {
    File,
    Dir,
    /// A symlink that leads nowhere or in a circle.
    Dangling,
}

/// The entries that can matter to a build, by name. Editors' scratch files and toolc's own output never change it.
pub(super) fn read_listing(system: &dyn System, path: &Utf8Path) -> (Result<Vec<DirEntry>, Failure>, Seen) {
    let started = SystemTime::now();
    let (stat, listed) = match system.stat(path).and_then(|stat| Ok((stat, system.list(path)?))) {
        Ok(read) => read,
        Err(error) => return (Err((&error).into()), Seen::failure(&error)),
    };
    let mut entries = Vec::with_capacity(listed.len());
    entries.extend(listed.iter().filter_map(|(name, kind)| entry(system, path, name, *kind)));
    entries.sort_unstable();
    // A link's target can come or go without touching this folder.
    let is_telling = stat.is_settled(started) && !entries.iter().any(|entry| entry.is_symlink);
    let seen = Seen { stat: is_telling.then_some(stat), found: Found::Something(digest(&entries)) };
    (Ok(entries), seen)
}

fn entry(system: &dyn System, folder: &Utf8Path, raw_name: &OsStr, listed: Listed) -> Option<DirEntry> {
    const EXTENSIONS: [&str; 11] = ["gitignore", "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "json", "md"];
    let name = raw_name.to_str().map_or_else(|| raw_name.to_string_lossy(), Cow::from);
    let kind = match listed {
        Listed::File => EntryKind::File,
        Listed::Folder => EntryKind::Dir,
        Listed::Link => match system.stat(&folder.join(&*name)) {
            Ok(target) if target.is_dir => EntryKind::Dir,
            Ok(target) if target.is_file => EntryKind::File,
            Ok(_) => return None,
            Err(_) => EntryKind::Dangling,
        },
    };
    let is_source = || name.ends_with(".ts") || name.rsplit_once('.').is_some_and(|(_, it)| EXTENSIONS.contains(&it));
    let matters = match kind {
        EntryKind::Dir => !is_output_dir(&name),
        // Emacs marks an open file with a dangling `.#name`, and macOS archives leave `._name` beside it.
        _ if name.starts_with(".#") || name.starts_with("._") => false,
        EntryKind::File => is_source(),
        // It may become a folder.
        EntryKind::Dangling => !is_output_dir(&name),
    };
    let is_symlink = listed == Listed::Link;
    let real_folder = (is_symlink && kind == EntryKind::Dir).then(|| system.real_path(&folder.join(&*name)).ok());
    let (real_folder, is_utf8) = (real_folder.flatten().map(Into::into), matches!(name, Cow::Borrowed(_)));
    matters.then(|| DirEntry { name: Name::new(&name), kind, is_symlink, real_folder, is_utf8 })
}

pub(super) struct Presence {
    /// Of the target, for a link.
    pub(super) stat: Option<Stat>,
    pub(super) link: Option<Utf8PathBuf>,
}

impl Presence {
    pub(super) fn of(system: &dyn System, path: &Utf8Path) -> Presence {
        let stat = system.stat(path).ok();
        Presence { stat, link: stat.and_then(|_| system.read_link(path).ok()) }
    }

    pub(super) fn seen(&self) -> Seen {
        let found = self.stat.map(|stat| Found::Something(digest(&(stat.is_dir, &self.link))));
        Seen { stat: None, found: found.unwrap_or(Found::Nothing) }
    }
}
