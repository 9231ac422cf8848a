//! Every system call of a build, behind one trait, so that tests can count them or play another kind of disk.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::OpenFolders;

pub trait System: Send + Sync {
    /// Of the target, for a link.
    fn stat(&self, path: &Utf8Path) -> io::Result<Stat>;
    /// As [`Self::stat`], for one file of many, if there is a quicker way to that.
    fn stat_among<'a>(&self, _: &mut OpenFolders<'a>, _: &'a Utf8Path) -> Option<Stat> {
        None
    }
    /// Fails for what is no link.
    fn read_link(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf>;
    fn real_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf>;
    /// The stat data is from before the read, so that an edit during it shows as a change.
    fn read(&self, path: &Utf8Path, most_bytes: u64) -> io::Result<(Vec<u8>, Stat)>;
    fn list(&self, path: &Utf8Path) -> io::Result<Vec<(OsString, Listed)>>;
    /// Writes `temp`, in a folder that is made if need be, and renames it to `path`.
    fn replace(&self, path: &Utf8Path, temp: &Utf8Path, parts: &[&[u8]]) -> io::Result<Stat>;
    /// Makes the folder of `path`, and writes the file where it is.
    fn create(&self, _path: &Utf8Path, _parts: &[&[u8]]) -> io::Result<Stat> {
        Err(ErrorKind::Unsupported.into())
    }
    fn rename(&self, _from: &Utf8Path, _to: &Utf8Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
    fn remove(&self, path: &Utf8Path, what: Removal) -> io::Result<()>;
    /// Waits until no other process has `path` locked.
    fn lock(&self, path: &Utf8Path) -> io::Result<Lock>;
}

/// What a folder says of an entry. Sockets, pipes and devices are left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    File,
    Folder,
    Link,
}

#[derive(Clone, Copy)]
pub enum Removal {
    File,
    EmptyFolder,
    WholeFolder,
}

/// Held until it is dropped.
pub type Lock = Box<dyn Send + Sync>;

/// Enough of a file's metadata to tell that it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stat {
    pub is_file: bool,
    pub is_dir: bool,
    pub(super) size: u64,
    pub(super) inode: u64,
    #[serde(with = "postcard::fixint::le")]
    pub(super) modified: u64,
    /// Unlike `modified`, no program can set this back.
    #[serde(with = "postcard::fixint::le")]
    pub(super) changed: u64,
}

impl Stat {
    pub fn unchanging(is_dir: bool) -> Stat {
        Stat { is_file: !is_dir, is_dir, size: 0, inode: 0, modified: 0, changed: 0 }
    }

    pub(crate) fn changed_during(&self, time: &std::ops::Range<SystemTime>) -> bool {
        (nanoseconds(time.start)..nanoseconds(time.end)).contains(&self.changed)
    }

    /// Whether a later edit is sure to give other timestamps. Two edits within one tick of the file system's clock
    /// look the same, so what was read that early must be read again to be trusted.
    pub(super) fn is_settled(&self, when: SystemTime) -> bool {
        let has_whole_seconds = self.changed.is_multiple_of(1_000_000_000);
        let tick = if has_whole_seconds { Duration::from_secs(2) } else { Duration::from_millis(20) };
        nanoseconds(when - tick) > self.changed
    }
}

impl From<fs::Metadata> for Stat {
    fn from(metadata: fs::Metadata) -> Stat {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            let changed = metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec());
            (metadata.ino(), changed as u64)
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, modified);
        Stat { is_file: metadata.is_file(), is_dir: metadata.is_dir(), size: metadata.len(), inode, modified, changed }
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

/// The real disk.
pub struct Os;

/// A wait for the lock is logged only after this long, since builds often overlap briefly.
const QUIET_WAIT: Duration = Duration::from_secs(1);

impl System for Os {
    fn stat(&self, path: &Utf8Path) -> io::Result<Stat> {
        fs::metadata(path).map(Stat::from)
    }

    fn stat_among<'a>(&self, folders: &mut OpenFolders<'a>, path: &'a Utf8Path) -> Option<Stat> {
        folders.stat(path)
    }

    fn read_link(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        path.read_link_utf8()
    }

    fn real_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        Utf8PathBuf::try_from(dunce::canonicalize(path)?).map_err(camino::FromPathBufError::into_io_error)
    }

    fn read(&self, path: &Utf8Path, most_bytes: u64) -> io::Result<(Vec<u8>, Stat)> {
        let file = File::open(path)?;
        let stat = Stat::from(file.metadata()?);
        if stat.size > most_bytes {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(stat.size as usize);
        // Stopping at the known length saves the call that would find the end.
        file.take(stat.size).read_to_end(&mut bytes)?;
        Ok((bytes, stat))
    }

    fn list(&self, path: &Utf8Path) -> io::Result<Vec<(OsString, Listed)>> {
        let mut entries = Vec::with_capacity(16);
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let listed = match entry.file_type() {
                Ok(it) if it.is_symlink() => Listed::Link,
                Ok(it) if it.is_dir() => Listed::Folder,
                Ok(it) if it.is_file() => Listed::File,
                _ => continue,
            };
            entries.push((entry.file_name(), listed));
        }
        Ok(entries)
    }

    fn replace(&self, path: &Utf8Path, temp: &Utf8Path, parts: &[&[u8]]) -> io::Result<Stat> {
        let mut file = creating_folder(temp, |temp| File::create(temp))?;
        let written = write_parts(&mut file, parts).and_then(|()| self.rename(temp, path));
        written.inspect_err(|_| _ = fs::remove_file(temp))?;
        file.metadata().map(Stat::from)
    }

    fn create(&self, path: &Utf8Path, parts: &[&[u8]]) -> io::Result<Stat> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::create(path)?;
        write_parts(&mut file, parts).inspect_err(|_| _ = fs::remove_file(path))?;
        file.metadata().map(Stat::from)
    }

    /// On Windows, a virus scanner or an indexer that has the old file open makes this fail for a moment.
    fn rename(&self, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        let pauses: &[u64] = if cfg!(windows) { &[5, 20, 80, 320] } else { &[] };
        for &pause in pauses {
            match fs::rename(from, to) {
                Ok(()) => return Ok(()),
                Err(_) => thread::sleep(Duration::from_millis(pause)),
            }
        }
        fs::rename(from, to)
    }

    fn remove(&self, path: &Utf8Path, what: Removal) -> io::Result<()> {
        match what {
            Removal::File => fs::remove_file(path),
            Removal::EmptyFolder => fs::remove_dir(path),
            Removal::WholeFolder => fs::remove_dir_all(path),
        }
    }

    fn lock(&self, path: &Utf8Path) -> io::Result<Lock> {
        // Windows locks no file that is open only for appending.
        let file = creating_folder(path, |path| File::options().write(true).create(true).truncate(false).open(path))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => thread::scope(|scope| {
                let (_waiting, done) = mpsc::channel::<()>();
                scope.spawn(move || {
                    if done.recv_timeout(QUIET_WAIT) == Err(RecvTimeoutError::Timeout) {
                        tracing::warn!("waiting for another toolc process, which holds {path:?}");
                    }
                });
                file.lock()
            })?,
        }
        Ok(Box::new(file))
    }
}

fn write_parts(file: &mut File, parts: &[&[u8]]) -> io::Result<()> {
    let mut left = &mut Vec::from_iter(parts.iter().map(|part| IoSlice::new(part)))[..];
    IoSlice::advance_slices(&mut left, 0);
    while !left.is_empty() {
        let written = Some(file.write_vectored(left)?).filter(|&written| written > 0).ok_or(ErrorKind::WriteZero)?;
        IoSlice::advance_slices(&mut left, written);
    }
    Ok(())
}

fn creating_folder(path: &Utf8Path, open: impl Fn(&Utf8Path) -> io::Result<File>) -> io::Result<File> {
    match (open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| open(path))
        }
        (result, _) => result,
    }
}
