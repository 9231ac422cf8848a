//! The real disk, with its calls counted, and if asked with names compared as macOS compares them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};

use super::Fixture;
use crate::Driver;
use crate::disk::{Listed, Lock, Os, Removal, Stat, System};
use crate::text::folded;

#[derive(Default)]
pub(super) struct TestDisk {
    pub(super) ignores_case: bool,
    pub(super) is_full: AtomicBool,
    /// No folder can be renamed, as on Windows while a virus scanner is in it.
    pub(super) holds_folders: bool,
    /// The paths of all calls but writes. How often each was looked at depends on how fresh it was.
    pub(super) looked_at: Mutex<BTreeSet<Utf8PathBuf>>,
    pub(super) writes: AtomicUsize,
    pub(super) bytes_written: AtomicUsize,
}

impl TestDisk {
    pub(super) fn put_under(self, project: &mut Fixture) -> Arc<TestDisk> {
        let disk = Arc::new(self);
        project.driver = Driver::on(disk.clone(), project.driver.session.options.clone());
        disk
    }

    fn count_write(&self, parts: &[&[u8]]) -> io::Result<()> {
        if self.is_full.load(Relaxed) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.writes.fetch_add(1, Relaxed);
        self.bytes_written.fetch_add(parts.concat().len(), Relaxed);
        Ok(())
    }

    fn look(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.looked_at.lock().unwrap().insert(path.into());
        self.opened(path)
    }

    /// The path as it is spelled on the disk, as far as it exists.
    fn opened(&self, path: &Utf8Path) -> Utf8PathBuf {
        let Some((parent, name)) = path.parent().zip(path.file_name()).filter(|_| self.ignores_case && !path.exists())
        else {
            return path.into();
        };
        let parent = self.opened(parent);
        let mut entries = parent.read_dir_utf8().into_iter().flatten().flatten();
        entries.find(|entry| folded(entry.file_name()) == folded(name)).map_or(parent.join(name), |it| it.into_path())
    }
}

impl System for TestDisk {
    fn stat(&self, path: &Utf8Path) -> io::Result<Stat> {
        Os.stat(&self.look(path))
    }

    fn read_link(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        Os.read_link(&self.look(path))
    }

    fn real_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        Os.real_path(&self.look(path))
    }

    fn read(&self, path: &Utf8Path, most_bytes: u64) -> io::Result<(Vec<u8>, Stat)> {
        Os.read(&self.look(path), most_bytes)
    }

    fn list(&self, path: &Utf8Path) -> io::Result<Vec<(OsString, Listed)>> {
        Os.list(&self.look(path))
    }

    fn replace(&self, path: &Utf8Path, temp: &Utf8Path, parts: &[&[u8]]) -> io::Result<Stat> {
        self.count_write(parts)?;
        Os.replace(&self.opened(path), &self.opened(temp), parts)
    }

    fn create(&self, path: &Utf8Path, parts: &[&[u8]]) -> io::Result<Stat> {
        self.count_write(parts)?;
        Os.create(&self.opened(path), parts)
    }

    fn rename(&self, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        if self.holds_folders { Err(io::ErrorKind::PermissionDenied.into()) } else { Os.rename(from, to) }
    }

    fn remove(&self, path: &Utf8Path, what: Removal) -> io::Result<()> {
        Os.remove(&self.opened(path), what)
    }

    fn lock(&self, path: &Utf8Path) -> io::Result<Lock> {
        Os.lock(&self.opened(path))
    }
}
