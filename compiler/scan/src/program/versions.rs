//! The version of a schema library: the one that is installed, or else locked, or else asked for.

use camino::Utf8Path;
use toolc_core::relative;
use toolc_types::constants::Library;

use super::packages::Packages;
use super::resolve::split_package;
use super::source::Installed;

/// For a library that the repository uses without saying so.
const CURRENT: [(&str, &str); 4] =
    [("zod", "4.6.0"), ("valibot", "1.6.0"), ("typebox", "1.4.0"), ("@sinclair/typebox", "0.34.0")];

/// The first version in `text`, with its minor number at least.
fn version_in(text: &str) -> Option<String> {
    let rest = &text[text.find(|it: char| it.is_ascii_digit())?..];
    let version = rest.split(|it: char| !it.is_ascii_digit() && it != '.').next()?.trim_end_matches('.');
    Some(if version.contains('.') { version.into() } else { format!("{version}.0") })
}

/// What follows the first `start` in `text`.
fn after<'t>(text: &'t str, start: &str) -> Option<&'t str> {
    text.split_once(start).map(|it| it.1)
}

impl Packages<'_> {
    /// `None` unless `specifier` names a library that the evaluator knows.
    pub(super) fn library(&self, from: &Utf8Path, specifier: &str) -> Option<Installed> {
        let (alias, inside) = split_package(specifier);
        let asker = self.all_around(from).find(|package| package.dependency(alias).is_some());
        let range = asker.as_ref().and_then(|package| package.dependency(alias));
        let renamed = range.and_then(|range| range.strip_prefix("npm:")?.rsplit_once('@'));
        let (name, path) = (renamed.map_or(alias, |it| it.0), format!("{inside}/index.d.ts"));
        Library::of(toolc_types::Package { name, version: "0.0", path: &path })?;
        let mut folders = from.ancestors().skip(1);
        let installed = folders.clone().find_map(|folder| {
            let manifest = self.text(&folder.join("node_modules").join(alias).join("package.json"))?;
            version_in(after(&manifest, "\"version\"")?)
        });
        let home = asker.as_ref().map_or(from.parent()?, |package| &package.folder);
        let version = installed
            .or_else(|| folders.find_map(|folder| self.locked(folder, &relative(home, folder), alias, range)))
            .or_else(|| version_in(renamed.map(|it| it.1).or(range).filter(|it| !it.contains(':'))?))
            .unwrap_or_else(|| CURRENT.iter().find(|it| it.0 == name).map_or("0.0", |it| it.1).into());
        Some(Installed { name: name.into(), version, path })
    }

    /// From a lock file in `folder`, for the package at `home` inside it. The files are long, so they are only searched.
    fn locked(&self, folder: &Utf8Path, home: &str, name: &str, range: Option<&str>) -> Option<String> {
        let text = |file| self.text(&folder.join(file)).map(|text| text.replace("\r\n", "\n"));
        let last_version = |line: &str| version_in(line.split('(').next()?.rsplit('@').next()?);
        let npm = || {
            let text = text("package-lock.json")?;
            let mut keys = Utf8Path::new(home).ancestors().map(|it| format!("{it}/node_modules/{name}\": {{"));
            version_in(after(
                keys.find_map(|key| after(&text, &format!("\"{}", key.trim_start_matches('/'))))?,
                "\"version\"",
            )?)
        };
        let pnpm = || {
            let text = text("pnpm-lock.yaml")?;
            let importer =
                after(&text, &format!("\n  {}:\n", if home.is_empty() { "." } else { home })).unwrap_or(&text);
            let mut lines =
                importer.lines().skip_while(|line| line.trim().trim_end_matches(':').trim_matches('\'') != name);
            last_version(lines.find_map(|line| line.trim().strip_prefix("version:"))?)
        };
        let yarn = || {
            let text = text("yarn.lock")?;
            let keys = [format!("{name}@{}", range?), format!("{name}@npm:{}", range?)];
            let is_entry = |line: &str| {
                line.trim_end_matches(':').split(", ").any(|it| keys.iter().any(|key| key == it.trim_matches('"')))
            };
            version_in(text.lines().skip_while(|line| !is_entry(line)).nth(1)?)
        };
        let bun = || {
            let text = text("bun.lock")?;
            let own =
                self.at(&folder.join(home)).and_then(|it| after(&text, &format!("\"{}/{name}\": [\"", it.name()?)));
            last_version(own.or_else(|| after(&text, &format!("\"{name}\": [\"")))?.split('"').next()?)
        };
        npm().or_else(pnpm).or_else(yarn).or_else(bun)
    }
}
