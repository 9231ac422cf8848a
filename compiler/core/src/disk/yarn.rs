//! Yarn's Plug'n'Play has no `node_modules`. Its manifest says where each package's dependencies are.
//!
//! oxc_resolver reads that manifest only for JavaScript. So its library finds the package here, and the lookup of
//! declarations is then restated as one that oxc_resolver can make.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use pnp::fs::{VPath, VPathInfo};
use pnp::{Manifest, Resolution};

use super::Packages;
use crate::text::join;

/// By the folder from which each was sought.
#[derive(Default)]
pub(super) struct Manifests(DashMap<Utf8PathBuf, Option<Arc<Manifest>>>);

/// An ordinary lookup.
pub(super) struct Restated {
    pub(super) folder: Utf8PathBuf,
    pub(super) specifier: String,
}

impl Manifests {
    /// Where the package `name` is to be sought. If the manifest of the project at `root` knows it, that is in its package and
    /// then in `@types`.
    pub(super) fn lookups(&self, packages: &Packages, root: &Utf8Path, from: &Utf8Path, name: &str) -> Vec<Restated> {
        let plain = || vec![Restated { folder: from.into(), specifier: name.into() }];
        let Some(manifest) = self.governing(packages, root) else { return plain() };
        let scoped = name.strip_prefix('@').map(|name| name.replacen('/', "__", 1));
        let types = format!("@types/{}", scoped.as_deref().unwrap_or(name));
        let found = Vec::from_iter([name, &types].into_iter().filter_map(|it| restate(packages, &manifest, from, it)));
        if found.is_empty() { plain() } else { found }
    }

    pub(super) fn forget(&self) {
        self.0.clear();
    }

    fn governing(&self, packages: &Packages, root: &Utf8Path) -> Option<Arc<Manifest>> {
        let find = || {
            let mut paths = root.ancestors().map(|folder| folder.join(".pnp.cjs"));
            let path = paths.find(|path| packages.exists(path) && packages.follow_lock_file(path))?;
            pnp::load_pnp_manifest(path.as_std_path()).ok().map(Arc::new)
        };
        self.0.entry(root.to_owned()).or_insert_with(find).clone()
    }
}

fn restate(packages: &Packages, manifest: &Manifest, folder: &Utf8Path, specifier: &str) -> Option<Restated> {
    let found = pnp::resolve_to_unqualified_via_manifest(manifest, specifier, &folder.as_std_path().join(""));
    let Resolution::Resolved(package, subpath) = found.ok()? else { return None };
    // A package with peers has a made-up path for each set of them. Outside an archive, the real one serves.
    let package = match VPath::from(&package).ok()? {
        VPath::Virtual(place) => place.physical_base_path(),
        _ => package,
    };
    let package = join(folder, package.to_str()?);
    let with_subpath = |name: &str| subpath.as_ref().map_or(name.to_owned(), |subpath| format!("{name}/{subpath}"));

    // An installed package still has a `node_modules` of its own around it. A workspace can import itself by name.
    if let Some(holder) = package.ancestors().take(3).find(|it| it.ends_with("node_modules")) {
        let name = package.strip_prefix(holder).ok()?.as_str().replace('\\', "/");
        return Some(Restated { folder: holder.parent()?.to_owned(), specifier: with_subpath(&name) });
    }
    let settings: serde_json::Value = serde_json::from_str(&packages.text(&package.join("package.json"))?).ok()?;
    let name = settings["name"].as_str().filter(|_| !settings["exports"].is_null());
    Some(Restated { specifier: with_subpath(name.unwrap_or(".")), folder: package })
}
