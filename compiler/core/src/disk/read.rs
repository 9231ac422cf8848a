//! The system calls: stat, read and list, each with a record of what it saw.

use std::fs;
use std::io::{self, Read};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toolc_syntax::Name;

use crate::flavour::is_output_dir;

pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;

/// Enough of a file's metadata to tell that it has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stat {
    size: u64,
    inode: u64,
    #[serde(with = "postcard::fixint::le")]
    modified: u64,
    /// Unlike `modified`, no program can set this back.
    #[serde(with = "postcard::fixint::le")]
    changed: u64,
}

impl Stat {
    pub(crate) fn of(path: &Utf8Path) -> Option<Stat> {
        fs::metadata(path).ok().as_ref().map(Stat::from)
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    /// Whether a later edit is sure to give other timestamps. Two edits within one tick of the file system's clock
    /// look the same, so what was read that early must be read again to be trusted.
    fn is_settled(&self) -> bool {
        let has_whole_seconds = self.changed.is_multiple_of(1_000_000_000);
        let tick = if has_whole_seconds { Duration::from_secs(2) } else { Duration::from_millis(20) };
        nanoseconds(SystemTime::now() - tick) > self.changed
    }
}

impl From<&fs::Metadata> for Stat {
    fn from(metadata: &fs::Metadata) -> Stat {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (
                metadata.ino(),
                metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()) as u64,
            )
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, modified);
        Stat { size: metadata.len(), inode, modified, changed }
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

/// What one read of a path saw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seen {
    /// `None` if the path was missing, or too fresh for its timestamps to be trusted.
    stat: Option<Stat>,
    pub(crate) sha256: [u8; 32],
}

impl Seen {
    /// Call this before reading, so that an edit during the read shows as a change.
    fn before_reading(metadata: &fs::Metadata) -> Seen {
        Seen { stat: Some(Stat::from(metadata)).filter(Stat::is_settled), sha256: [0; 32] }
    }

    fn failure(error: &io::Error) -> Seen {
        Seen { stat: None, sha256: Sha256::digest(format!("\0{}", error.kind())).into() }
    }

    /// True proves that nothing changed. False means that the path has to be read again.
    pub(crate) fn has_same_stat(&self, path: &Utf8Path) -> bool {
        self.stat.is_some() && self.stat == Stat::of(path)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Missing,
    TooLarge,
    /// With as much of it as can be decoded.
    NotText(String),
    Unreadable(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Failure::Missing,
            io::ErrorKind::FileTooLarge => Failure::TooLarge,
            _ => Failure::Unreadable(error.to_string()),
        }
    }
}

pub(crate) fn read_text(path: &Utf8Path) -> (Result<String, Failure>, Seen) {
    match read_bytes(path) {
        Ok((bytes, seen)) => {
            let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
            (if is_malformed { Err(Failure::NotText(text.into_owned())) } else { Ok(text.into_owned()) }, seen)
        }
        Err(error) => {
            let seen = Seen::failure(&error);
            (Err(error.into()), seen)
        }
    }
}

fn read_bytes(path: &Utf8Path) -> io::Result<(Vec<u8>, Seen)> {
    let file = fs::File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let seen = Seen::before_reading(&metadata);
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    // Stopping at the known length saves the call that would find the end.
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    let sha256 = Sha256::digest(&bytes).into();
    Ok((bytes, Seen { sha256, ..seen }))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) name: Name,
    /// Of the target, for a symlink.
    pub(crate) kind: EntryKind,
    pub(crate) is_symlink: bool,
    /// Where a symlink to a folder leads.
    pub(crate) real_folder: Option<Box<Utf8Path>>,
    /// False if the name isn't UTF-8, so that `name` only resembles it.
    pub(crate) is_utf8: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EntryKind {
    File,
    Dir,
    /// A symlink that leads nowhere or in a circle.
    Dangling,
}

/// The entries that can matter to a build, by name. Editors' scratch files and toolc's own output never change it.
pub(crate) fn read_listing(path: &Utf8Path) -> (Result<Vec<Entry>, Failure>, Seen) {
    let listed = fs::metadata(path).and_then(|metadata| {
        let seen = Seen::before_reading(&metadata);
        let mut entries = Vec::new();
        for found in fs::read_dir(path)? {
            entries.extend(entry(&found?));
        }
        entries.sort_unstable();
        let mut hasher = Sha256::new();
        for entry in &entries {
            hasher.update(&entry.name);
            hasher.update([0, entry.kind as u8, u8::from(entry.is_symlink)]);
            hasher.update(entry.real_folder.as_deref().map_or("", Utf8Path::as_str));
        }
        // A link's target can come or go without touching this folder.
        let stat = seen.stat.filter(|_| !entries.iter().any(|entry| entry.is_symlink));
        Ok((entries, Seen { stat, sha256: hasher.finalize().into() }))
    });
    match listed {
        Ok((entries, seen)) => (Ok(entries), seen),
        Err(error) => {
            let seen = Seen::failure(&error);
            (Err(error.into()), seen)
        }
    }
}

fn entry(found: &fs::DirEntry) -> Option<Entry> {
    const EXTENSIONS: [&str; 11] = ["gitignore", "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "json", "md"];
    let own_type = found.file_type().ok()?;
    let is_symlink = own_type.is_symlink();
    let kind = match if is_symlink { fs::metadata(found.path()).map(|target| target.file_type()) } else { Ok(own_type) }
    {
        Ok(target) if target.is_dir() => EntryKind::Dir,
        Ok(target) if target.is_file() => EntryKind::File,
        Ok(_) => return None,
        Err(_) => EntryKind::Dangling,
    };
    let raw_name = found.file_name();
    let name = raw_name.to_string_lossy();
    let matters = match kind {
        EntryKind::Dir => !is_output_dir(&name),
        // Emacs marks an open file with a dangling `.#name`, and macOS archives leave `._name` beside it.
        _ if name.starts_with(".#") || name.starts_with("._") => false,
        _ => name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension)),
    };
    let is_linked_folder = is_symlink && kind == EntryKind::Dir;
    let real_folder = is_linked_folder.then(|| real_path(Utf8Path::from_path(&found.path())?).ok()).flatten();
    matters.then(|| Entry {
        name: Name::new(&name),
        kind,
        is_symlink,
        real_folder: real_folder.map(Into::into),
        is_utf8: raw_name.to_str().is_some(),
    })
}

/// Whether something is at `path`, what kind of thing, and where it leads if it is a symlink.
pub(crate) fn read_presence(path: &Utf8Path) -> Seen {
    let kind = |metadata: io::Result<fs::Metadata>| metadata.ok().map(|it| (it.is_dir(), it.is_symlink()));
    let presence = match kind(fs::symlink_metadata(path)) {
        Some((_, true)) => format!("{:?}", (fs::read_link(path).ok(), kind(fs::metadata(path)))),
        other => format!("{other:?}"),
    };
    Seen { stat: None, sha256: Sha256::digest(presence).into() }
}

/// For a file such as a lock file, which is never read: any change of its stat data counts.
pub(crate) fn read_stat(path: &Utf8Path) -> Seen {
    Seen { stat: None, sha256: Sha256::digest(format!("{:?}", Stat::of(path))).into() }
}

pub(crate) fn real_path(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    Utf8PathBuf::try_from(dunce::canonicalize(path)?).map_err(camino::FromPathBufError::into_io_error)
}
