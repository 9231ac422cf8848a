//! Under Plug'n'Play, Yarn keeps packages in zip archives, and names their files as if each archive were a folder.

use std::ffi::OsString;
use std::io::{self, ErrorKind};

use camino::{Utf8Path, Utf8PathBuf};
use pnp::fs::{FileType, LruZipCache, VPath, VPathInfo, ZipCache, open_zip_via_read_p};

use super::system::{Listed, Lock, Removal, Stat, System};

const MAX_OPEN: u64 = 64;

/// A disk on which paths lead into those archives.
pub(crate) struct WithArchives<S> {
    system: S,
    /// An archive's name holds its contents' hash, so one that is open is never out of date.
    open: LruZipCache<Vec<u8>>,
}

struct Member {
    archive: Utf8PathBuf,
    /// Empty for the archive itself.
    name: String,
}

impl<S: System> WithArchives<S> {
    pub(crate) fn new(system: S) -> Self {
        WithArchives { system, open: LruZipCache::new(MAX_OPEN, open_zip_via_read_p) }
    }

    /// Only an archive that holds a `node_modules` is one of Yarn's.
    fn locate(&self, path: &Utf8Path) -> Option<Member> {
        let is_archive = |folder: &&Utf8Path| folder.extension() == Some("zip");
        let root = path.as_str().contains(".zip").then(|| path.ancestors().find(is_archive))??;
        let VPath::Zip(place) = VPath::from(root.join("node_modules").as_std_path()).ok()? else { return None };
        let archive = Utf8PathBuf::try_from(place.physical_base_path()).ok()?;
        self.open.file_type(&archive, "node_modules").ok()?;
        Some(Member { archive, name: path.strip_prefix(root).ok()?.as_str().replace('\\', "/") })
    }

    /// A member changes only with its archive, so it has the archive's timestamps.
    fn stat_of(&self, Member { archive, name }: &Member) -> io::Result<Stat> {
        let is_file = !name.is_empty() && self.open.file_type(archive, name)? == FileType::File;
        let mut stat = self.system.stat(archive)?;
        (stat.is_file, stat.is_dir) = (is_file, !is_file);
        Ok(stat)
    }
}

impl<S: System> System for WithArchives<S> {
    fn stat(&self, path: &Utf8Path) -> io::Result<Stat> {
        self.locate(path).map_or_else(|| self.system.stat(path), |member| self.stat_of(&member))
    }

    fn stat_among<'a>(&self, folders: &mut super::OpenFolders<'a>, path: &'a Utf8Path) -> Option<Stat> {
        self.system.stat_among(folders, path)
    }

    fn real_path(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        self.locate(path).map_or_else(|| self.system.real_path(path), |_| Ok(path.to_owned()))
    }

    fn read(&self, path: &Utf8Path, most_bytes: u64) -> io::Result<(Vec<u8>, Stat)> {
        let Some(member) = self.locate(path) else { return self.system.read(path, most_bytes) };
        let (stat, bytes) = (self.stat_of(&member)?, self.open.read(&member.archive, &member.name)?);
        if bytes.len() as u64 > most_bytes { Err(ErrorKind::FileTooLarge.into()) } else { Ok((bytes, stat)) }
    }

    fn list(&self, path: &Utf8Path) -> io::Result<Vec<(OsString, Listed)>> {
        let Some(Member { archive, name }) = self.locate(path) else { return self.system.list(path) };
        let prefix = if name.is_empty() { name } else { name + "/" };
        self.open.act(archive, |zip| {
            let files = zip.files.keys().map(|name| (name.as_str(), Listed::File));
            let folders = zip.dirs.iter().map(|name| (name.trim_end_matches('/'), Listed::Folder));
            let below = files.chain(folders).filter_map(|(name, kind)| Some((name.strip_prefix(&prefix)?, kind)));
            below.filter(|(name, _)| !name.contains('/')).map(|(name, kind)| (name.into(), kind)).collect()
        })
    }

    fn read_link(&self, path: &Utf8Path) -> io::Result<Utf8PathBuf> {
        self.system.read_link(path)
    }

    fn replace(&self, path: &Utf8Path, temp: &Utf8Path, parts: &[&[u8]]) -> io::Result<Stat> {
        self.system.replace(path, temp, parts)
    }

    fn create(&self, path: &Utf8Path, parts: &[&[u8]]) -> io::Result<Stat> {
        self.system.create(path, parts)
    }

    fn rename(&self, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        self.system.rename(from, to)
    }

    fn remove(&self, path: &Utf8Path, what: Removal) -> io::Result<()> {
        self.system.remove(path, what)
    }

    fn lock(&self, path: &Utf8Path) -> io::Result<Lock> {
        self.system.lock(path)
    }
}
