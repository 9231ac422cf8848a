//! Lookups in `node_modules`, through one shared oxc_resolver whose every probe is recorded.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric};

use crate::disk::db::{Database, Db};
use crate::disk::{Look, Probes, read_text};

pub(crate) struct Packages {
    resolver: ResolverGeneric<RecordingFileSystem>,
    probes: Arc<Probes>,
    epoch: AtomicU64,
}

impl Packages {
    pub(crate) fn new(probes: Arc<Probes>) -> Packages {
        let file_system = RecordingFileSystem(probes.clone());
        let resolver = ResolverGeneric::new_with_file_system(file_system, ResolveOptions::default());
        Packages { resolver, probes, epoch: AtomicU64::new(0) }
    }

    pub(crate) fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::Relaxed)
    }

    /// Fails with the path of a malformed `package.json`.
    pub(super) fn declarations(
        &self,
        folder: &Utf8Path,
        specifier: &str,
        condition_names: Vec<String>,
        reads_exports: bool,
    ) -> Result<Option<Utf8PathBuf>, Utf8PathBuf> {
        let mut options = ResolveOptions { condition_names, node_path: false, ..ResolveOptions::default() };
        if !reads_exports {
            options.exports_fields.clear();
        }
        let resolution = self.resolver.clone_with_options(options).resolve_dts(folder.join("index.ts"), specifier);
        match resolution {
            Ok(resolution) => Ok(resolution.into_path_buf().try_into().ok()),
            Err(ResolveError::Json(error)) => error.path.try_into().map_or(Ok(None), Err),
            Err(_) => Ok(None),
        }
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
        [specifier.to_owned(), format!("{specifier}/tsconfig.json")].iter().find_map(|specifier| {
            let path = Utf8PathBuf::try_from(resolver.resolve(folder, specifier).ok()?.into_path_buf()).ok()?;
            (path.extension() == Some("json")).then_some(path)
        })
    }

    /// Whether the nearest `package.json` has `"type": "module"`.
    pub(super) fn is_module_scope(&self, folder: &Utf8Path) -> bool {
        let manifest = folder.ancestors().find_map(|folder| {
            let path = folder.join("package.json");
            self.probes.record(Look::Text, &path);
            read_text(&path).0.ok()
        });
        manifest
            .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok())
            .is_some_and(|it| it["type"] == "module")
    }
}

/// Drops what the resolver has cached. Each project then takes up the new epoch, which reruns its lookups.
pub(crate) fn forget_packages(db: &Database) {
    db.packages().resolver.clear_cache();
    db.packages().epoch.fetch_add(1, Ordering::Relaxed);
}

struct RecordingFileSystem(Arc<Probes>);

impl RecordingFileSystem {
    fn record(&self, look: Look, path: &Path) -> FileSystemOs {
        if let Some(path) = Utf8Path::from_path(path) {
            self.0.record(look, path);
        }
        FileSystemOs::new()
    }
}

impl FileSystem for RecordingFileSystem {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.record(Look::Text, path).read(path)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.record(Look::Text, path).read_to_string(path)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.record(Look::Presence, path).metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.record(Look::Presence, path).symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.record(Look::Presence, path).read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.record(Look::Presence, path).canonicalize(path)
    }
}
