//! Takes the stat data of many files. Most of that time goes to walking their paths, which an open folder spares.

use camino::Utf8Path;

use super::system::Stat;

/// It must not outlive one pass over the files, since a folder may be replaced.
#[derive(Default)]
pub struct OpenFolders<'a> {
    /// The latest last. Threads number the files as they read them, so those of a few folders alternate.
    #[cfg(target_os = "linux")]
    recent: Vec<(&'a str, std::os::fd::OwnedFd)>,
    paths: std::marker::PhantomData<&'a str>,
}

impl<'a> OpenFolders<'a> {
    #[cfg(target_os = "linux")]
    #[allow(clippy::unnecessary_cast, reason = "the widths differ among processors")]
    pub(super) fn stat(&mut self, path: &'a Utf8Path) -> Option<Stat> {
        use rustix::fs::{AtFlags, FileType, Mode, OFlags, open, statat};
        let (folder, name) = path.as_str().rsplit_once('/')?;
        if !self.recent.iter().any(|(known, _)| *known == folder) {
            self.recent.drain(..self.recent.len().saturating_sub(3));
            self.recent.push((folder, open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?));
        }
        let stat = statat(&self.recent.iter().rfind(|(known, _)| *known == folder)?.1, name, AtFlags::empty()).ok()?;
        let time = |seconds, nanoseconds| (seconds as u64).wrapping_mul(1_000_000_000).wrapping_add(nanoseconds as u64);
        Some(Stat {
            is_file: FileType::from_raw_mode(stat.st_mode).is_file(),
            is_dir: false,
            size: stat.st_size as u64,
            inode: stat.st_ino as u64,
            modified: time(stat.st_mtime, stat.st_mtime_nsec),
            changed: time(stat.st_ctime, stat.st_ctime_nsec),
        })
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn stat(&mut self, _: &'a Utf8Path) -> Option<Stat> {
        None
    }
}
