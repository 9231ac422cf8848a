//! Where an import leads in a repository that may be neither installed nor built: always to source, never to types.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value as Json;
use toolc_core::join;
use toolc_types::Resolution;

use super::packages::Package;
use super::{Program, Source};

const EXTENSIONS: [&str; 7] = ["ts", "tsx", "mts", "js", "jsx", "mjs", "json"];
const OUTPUT_FOLDERS: [&str; 6] = ["dist", "build", "lib", "out", "esm", "types"];

pub(super) fn is_relative(specifier: &str) -> bool {
    matches!(specifier, "." | "..") || specifier.starts_with("./") || specifier.starts_with("../")
}

/// The name of the package, and the path inside it.
pub(super) fn split_package(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

/// The targets that a map such as `paths` or `exports` has for `key`, under any condition. An exact key or else the
/// longest prefix wins.
fn mapped(map: &Json, key: &str) -> Vec<String> {
    fn leaves<'a>(target: &'a Json, found: &mut Vec<&'a str>) {
        match target {
            Json::String(path) => found.push(path),
            Json::Array(targets) => targets.iter().for_each(|it| leaves(it, found)),
            Json::Object(targets) => targets.values().for_each(|it| leaves(it, found)),
            _ => {}
        }
    }
    let matches = map.as_object().into_iter().flatten().filter_map(|(pattern, target)| match pattern.split_once('*') {
        None => (pattern == key).then_some((usize::MAX, "", target)),
        Some((prefix, suffix)) => Some((prefix.len(), key.strip_prefix(prefix)?.strip_suffix(suffix)?, target)),
    });
    let Some((_, star, target)) = matches.min_by_key(|it| std::cmp::Reverse(it.0)) else { return Vec::new() };
    let mut found = Vec::new();
    leaves(target, &mut found);
    found.into_iter().map(|path| path.replace('*', star)).collect()
}

impl Program<'_> {
    /// A package that is declared and is no known library is `Untyped`.
    pub(super) fn resolve_from(&self, from: &Utf8Path, specifier: &str) -> Resolution {
        let key = (from.parent().unwrap_or(from).to_string(), specifier.into());
        if let Some(&known) = self.resolved.borrow().get(&key) {
            return known;
        }
        let library = (!is_relative(specifier)).then(|| self.packages.library(from, specifier)).flatten();
        let found = match library.map(Source::of_package) {
            Some(source) => Resolution::File(self.known(&source.path).unwrap_or_else(|| self.add(source))),
            None => match self.path_from(from, specifier) {
                Some(path) => Resolution::File(self.file_at(&path)),
                None if self.packages.is_dependency(from, split_package(specifier).0) => Resolution::Untyped,
                None => Resolution::Missing,
            },
        };
        self.resolved.borrow_mut().insert(key, found);
        found
    }

    /// The repository's own file that `specifier` names.
    pub(super) fn path_from(&self, from: &Utf8Path, specifier: &str) -> Option<Utf8PathBuf> {
        let folder = from.parent()?;
        if is_relative(specifier) {
            return self.module_at(&join(folder, specifier));
        }
        let aliases = self.packages.aliases(folder);
        let by_paths = aliases.paths.iter().flat_map(|(paths, home)| {
            mapped(paths, specifier).into_iter().map(|target| join(aliases.base.as_ref().unwrap_or(home), &target))
        });
        let mut aliased = by_paths.chain(aliases.base.iter().map(|base| join(base, specifier)));
        aliased.find_map(|path| self.module_at(&path)).or_else(|| {
            if specifier.starts_with('#') {
                let package = self.packages.around(from)?;
                return self.source_of(&package, &mapped(&package.manifest["imports"], specifier));
            }
            let (name, inside) = split_package(specifier);
            self.entry_of(&*self.packages.own(from, name)?, inside)
        })
    }

    fn entry_of(&self, package: &Package, inside: &str) -> Option<Utf8PathBuf> {
        let manifest = &package.manifest;
        let mut targets = match (inside, &manifest["exports"]) {
            ("", exports) if exports.get(".").is_none() => mapped(&serde_json::json!({ ".": exports }), "."),
            ("", exports) => mapped(exports, "."),
            (_, exports) => mapped(exports, &format!("./{inside}")),
        };
        let mains = ["source", "module", "main"].into_iter().filter(|_| inside.is_empty());
        targets.extend(mains.filter_map(|key| manifest[key].as_str()).chain([inside]).map(str::to_owned));
        self.source_of(package, &targets)
    }

    /// The first of `targets` that exists, where `src/a.ts` stands for `dist/a.js`.
    fn source_of(&self, package: &Package, targets: &[String]) -> Option<Utf8PathBuf> {
        let sources = targets.iter().flat_map(|target| {
            let parts = target.split('/').skip_while(|part| *part == "." || OUTPUT_FOLDERS.contains(part));
            let inside = Vec::from_iter(parts).join("/").replace(".d.ts", ".js").replace(".d.mts", ".mjs");
            [join(&package.folder.join("src"), &inside), join(&package.folder, &inside)]
        });
        let built = targets.iter().filter(|it| !it.contains(".d.")).map(|target| join(&package.folder, target));
        sources.chain(built).find_map(|path| self.module_at(&path))
    }

    fn module_at(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let sources: &[&str] = match path.extension() {
            Some("js" | "jsx") => &["ts", "tsx"],
            Some("mjs") => &["mts", "ts"],
            Some("cjs") => &["cts"],
            _ => &[],
        };
        let written = path
            .extension()
            .is_some_and(|it| EXTENSIONS.contains(&it) || matches!(it, "cts" | "cjs"))
            .then(|| path.to_owned());
        let completed = ["", "/index"].into_iter().flat_map(|stem| EXTENSIONS.map(|it| (stem, it)));
        let completed = completed
            .map(|(stem, it)| format!("{path}{}.{it}", stem.replace('/', std::path::MAIN_SEPARATOR_STR)).into());
        let paths = sources.iter().map(|it| path.with_extension(it)).chain(written).chain(completed);
        // The walk has met nearly every file that an import leads to.
        let is_walked =
            |path: &Utf8PathBuf| self.walked.binary_search_by(|it| it.path.as_str().cmp(path.as_str())).is_ok();
        let is_file = |path: &Utf8PathBuf| self.system.stat(path).is_ok_and(|it| it.is_file);
        paths.clone().find(is_walked).or_else(|| paths.clone().find(is_file))
    }
}
