//! Lookups in `node_modules`, through one shared oxc_resolver.
//!
//! Its cache hides which lookup needed which path. So its probes are recorded together: a change in any of them drops
//! the cache, and every lookup is made again.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashSet;
use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric};
use rustc_hash::FxBuildHasher;

use super::db::Db;
use super::read::{Presence, read, read_text};
use super::yarn::{Manifests, Restated};
use super::{Disk, Os, Seen, depend_on};
use crate::record::{Input, Look, Signal};

pub(crate) struct Packages {
    resolver: ResolverGeneric<Prober>,
    prober: Prober,
    yarn: Manifests,
}

/// The package resolver. Calling this makes the running query or unit depend on every path that the resolver probes.
pub(crate) fn packages(db: &dyn Db) -> &Packages {
    depend_on(db, Signal::Packages);
    &db.state().packages
}

impl Packages {
    pub(super) fn new(disk: Arc<Disk>) -> Packages {
        let prober = Prober { disk, probes: Arc::default() };
        let resolver = ResolverGeneric::new_with_file_system(prober.clone(), ResolveOptions::default());
        Packages { resolver, prober, yarn: Manifests::default() }
    }

    pub(crate) fn probes(&self) -> Vec<Input> {
        self.prober.probes.iter().map(|input| *input).collect()
    }

    pub(crate) fn is_probe(&self, input: Input) -> bool {
        self.prober.probes.contains(&input)
    }

    pub(crate) fn add_probe(&self, input: Input) {
        self.prober.add(input);
    }

    pub(crate) fn forget(&self) {
        self.resolver.clear_cache();
        self.prober.probes.clear();
        self.yarn.forget();
    }

    /// Has every lookup made again when the file at `path` is touched. Returns whether there is one.
    pub(crate) fn follow_lock_file(&self, path: &Utf8Path) -> bool {
        let system = &*self.prober.disk.system;
        let is_there = system.stat(path).is_ok();
        if is_there {
            self.prober.record(Look::Stat, path, read(system, Look::Stat, path).1);
        }
        is_there
    }

    pub(super) fn exists(&self, path: &Utf8Path) -> bool {
        self.prober.presence(path.as_std_path()).is_ok()
    }

    pub(super) fn text(&self, path: &Utf8Path) -> Option<String> {
        self.prober.read_to_string(path.as_std_path()).ok()
    }

    /// `root` is a folder of the project, which `folder` need not be. Fails with the path of a malformed `package.json`.
    pub(crate) fn declarations(
        &self,
        root: &Utf8Path,
        folder: &Utf8Path,
        specifier: &str,
        condition_names: Vec<String>,
        reads_exports: bool,
    ) -> Result<Option<Utf8PathBuf>, Utf8PathBuf> {
        let mut options = ResolveOptions { condition_names, node_path: false, ..ResolveOptions::default() };
        if !reads_exports {
            options.exports_fields.clear();
        }
        let resolver = self.resolver.clone_with_options(options);
        let mut untyped = None;
        for Restated { folder, specifier } in self.yarn.lookups(self, root, folder, specifier) {
            let found: Option<Utf8PathBuf> = match resolver.resolve_dts(folder.join("index.ts"), &specifier) {
                Ok(resolution) => resolution.into_path_buf().try_into().ok(),
                Err(ResolveError::Json(error)) => return error.path.try_into().map_or(Ok(None), Err),
                Err(_) => None,
            };
            if found.as_ref().is_some_and(|path| path.extension().is_some_and(|it| it.contains("ts"))) {
                return Ok(found);
            }
            untyped = untyped.or(found);
        }
        Ok(untyped)
    }

    /// The file that a tsconfig's `extends` names in a package.
    pub(crate) fn tsconfig(&self, folder: &Utf8Path, specifier: &str) -> Option<Utf8PathBuf> {
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let resolver = self.resolver.clone_with_options(ResolveOptions {
            condition_names: names(&["node", "require", "types"]),
            extensions: names(&[".json"]),
            main_fields: names(&["tsconfig"]),
            main_files: names(&["tsconfig"]),
            node_path: false,
            ..ResolveOptions::default()
        });
        let specifiers = [specifier.to_owned(), format!("{specifier}/tsconfig.json")];
        let mut lookups = specifiers.iter().flat_map(|specifier| self.yarn.lookups(self, folder, folder, specifier));
        lookups.find_map(|Restated { folder, specifier }| {
            let path = Utf8PathBuf::try_from(resolver.resolve(folder, &specifier).ok()?.into_path_buf()).ok()?;
            (path.extension() == Some("json")).then_some(path)
        })
    }
}

#[derive(Clone)]
struct Prober {
    disk: Arc<Disk>,
    probes: Arc<DashSet<Input, FxBuildHasher>>,
}

impl Prober {
    fn record(&self, look: Look, path: &Utf8Path, seen: Seen) {
        let input = Input(look, self.disk.id(path));
        self.disk.saw(input, seen);
        self.add(input);
    }

    fn add(&self, input: Input) {
        // A watcher learns of inputs from their keys.
        self.disk.keys.id(input);
        self.probes.insert(input);
    }

    /// Fails if nothing is there.
    fn presence(&self, path: &Path) -> io::Result<(FileMetadata, Option<Utf8PathBuf>)> {
        let path = utf8(path)?;
        let presence = Presence::of(&*self.disk.system, path);
        self.record(Look::Presence, path, presence.seen());
        let stat = presence.stat.ok_or(io::ErrorKind::NotFound)?;
        Ok((FileMetadata::new(stat.is_file, stat.is_dir, false), presence.link))
    }
}

fn utf8(path: &Path) -> io::Result<&Utf8Path> {
    Ok(Utf8Path::from_path(path).ok_or(io::ErrorKind::InvalidFilename)?)
}

impl FileSystem for Prober {
    fn new() -> Self {
        Prober { disk: Arc::new(Disk::new(Arc::new(Os))), probes: Arc::default() }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let path = utf8(path)?;
        let (text, seen) = read_text(&*self.disk.system, path);
        self.record(Look::Text, path, seen);
        match text {
            Ok(text) | Err(super::Failure::NotText(text)) => Ok(text),
            Err(_) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        Ok(self.presence(path)?.0)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let (metadata, link) = self.presence(path)?;
        Ok(if link.is_some() { FileMetadata::new(false, false, true) } else { metadata })
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        let link = self.presence(path)?.1.ok_or(io::Error::from(io::ErrorKind::InvalidInput))?;
        Ok(dunce::simplified(link.as_std_path()).to_owned())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.presence(path)?;
        Ok(self.disk.system.real_path(utf8(path)?)?.into())
    }
}
