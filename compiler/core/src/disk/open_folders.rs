//! Gets the stat data of many files. Most of that time goes to resolving paths, so it keeps their folders open.

use camino::Utf8Path;

use super::system::Stat;

/// It must not outlive one pass over the files, since a folder may be replaced.
#[derive(Default)]
pub struct OpenFolders<'a> {
    #[cfg(target_os = "linux")]
    last: Option<(&'a str, std::os::fd::OwnedFd)>,
    paths: std::marker::PhantomData<&'a str>,
}

impl<'a> OpenFolders<'a> {
    #[cfg(target_os = "linux")]
    #[allow(clippy::unnecessary_cast, reason = "the widths differ among processors")]
    pub(super) fn stat(&mut self, path: &'a Utf8Path) -> Option<Stat> {
        use rustix::fs::{AtFlags, FileType, Mode, OFlags, open, statat};
        let (folder, name) = path.as_str().rsplit_once('/')?;
        if self.last.as_ref().is_none_or(|(known, _)| *known != folder) {
            self.last = Some((folder, open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?));
        }
        let stat = statat(&self.last.as_ref()?.1, name, AtFlags::empty()).ok()?;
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
