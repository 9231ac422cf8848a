//! Which package a file belongs to, and what that package's manifest says.

use camino::Utf8Path;
use serde::Deserialize;
use serde_json::Value;
use toolc_macros::query;
use toolc_types::Package;

use crate::disk::File;
use crate::disk::db::Db;
use crate::text::child;

#[derive(Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    name: String,
    version: String,
    r#type: String,
}

/// A package whose manifest is missing or malformed has no name.
#[query(fact)]
fn manifest(db: &dyn Db, file: File) -> Manifest {
    file.text(db).as_ref().ok().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// The `package.json` in `folder`, or `null` if it is missing or malformed.
pub(crate) fn package_json(db: &dyn Db, folder: &Utf8Path) -> Value {
    let text = File::at(db, &child(folder, "package.json")).text(db).as_deref();
    serde_json::from_str(text.unwrap_or_default()).unwrap_or_default()
}

/// The versions of `name` that a `package.json` asks for.
pub(crate) fn dependency<'a>(manifest: &'a Value, name: &str) -> Option<&'a str> {
    manifest["dependencies"][name].as_str().or(manifest["devDependencies"][name].as_str())
}

/// Whether the nearest `package.json` has `"type": "module"`.
pub(super) fn is_module_scope(db: &dyn Db, folder: &Utf8Path) -> bool {
    let mut manifests = folder.ancestors().map(|folder| File::at(db, &child(folder, "package.json")));
    manifests.find(|file| file.text(db).is_ok()).is_some_and(|file| manifest(db, file).r#type == "module")
}

/// The manifest of the package that holds `file`, and the path of `file` inside that.
#[query]
fn place(db: &dyn Db, file: File) -> Option<(File, String)> {
    let path = file.path(db);
    let is_root = |folder: &&Utf8Path| {
        let parent = folder.parent().filter(|_| folder.file_name().is_some_and(|name| !name.starts_with('@')));
        let is_scope = |parent: &Utf8Path| parent.file_name().is_some_and(|name| name.starts_with('@'));
        let holder = parent.and_then(|parent| if is_scope(parent) { parent.parent() } else { Some(parent) });
        holder.is_some_and(|holder| holder.ends_with("node_modules"))
    };
    let root = path.ancestors().skip(1).find(is_root)?;
    let inside: Vec<_> = path.strip_prefix(root).ok()?.iter().collect();
    Some((File::at(db, &root.join("package.json")), inside.join("/")))
}

/// `None` for the source of the app at `root`, even if the app is itself installed somewhere.
pub(crate) fn package<'db>(db: &'db dyn Db, root: &Utf8Path, file: File) -> Option<Package<'db>> {
    let is_apps_own = |path: &str| path.strip_prefix(root.as_str()).is_some_and(|it| !it.contains("node_modules"));
    if !file.is_in_package(db) || is_apps_own(file.path(db).as_str()) {
        return None;
    }
    let (manifest_file, path) = place(db, file).as_ref()?;
    let Manifest { name, version, .. } = manifest(db, *manifest_file);
    Some(Package { name, version, path })
}
