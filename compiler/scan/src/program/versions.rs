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

/// What a YAML mapping has under `key`: the rest of its line, and the lines that are indented further.
fn under<'t>(yaml: &'t str, key: &str) -> Option<&'t str> {
    yaml.match_indices(key).find_map(|(at, _)| {
        let line = yaml[..at].rsplit('\n').next()?.trim_end_matches(['"', '\'']);
        let value = yaml[at + key.len()..].trim_start_matches(['"', '\'']).strip_prefix(':')?;
        let is_inside = |it: &&str| it.trim().is_empty() || it.len() - it.trim_start().len() > line.len();
        let mut lines = value.split_inclusive('\n');
        let length = lines.next().into_iter().chain(lines.take_while(is_inside)).map(str::len).sum();
        (line.trim().is_empty() || line.trim_end().ends_with(['{', ','])).then(|| &value[..length])
    })
}

/// The package, the version and the inner path of Deno's `npm:zod@3/v4` or `https://esm.sh/zod@3`.
fn pinned(specifier: &str) -> Option<(&str, Option<&str>, &str)> {
    const SOURCES: [&str; 5] = ["npm:", "jsr:", "https://esm.sh/", "https://deno.land/x/", "https://unpkg.com/"];
    let (package, inside) = split_package(SOURCES.iter().find_map(|it| specifier.strip_prefix(it))?);
    let (name, version) = package.rsplit_once('@').filter(|it| !it.0.is_empty()).unzip();
    let name = name.unwrap_or(package);
    Some((if name == "@zod/zod" { "zod" } else { name }, version, inside))
}

fn current(name: &str) -> String {
    CURRENT.iter().find(|it| it.0 == name).map_or("0.0", |it| it.1).into()
}

impl Packages<'_> {
    /// `None` unless `specifier` names a library that the evaluator knows.
    pub(super) fn library(&self, from: &Utf8Path, specifier: &str) -> Option<Installed> {
        if let Some((name, version, inside)) = pinned(specifier) {
            let (version, path) = (version.and_then(version_in), format!("{inside}/index.d.ts"));
            Library::of(toolc_types::Package { name, version: "0.0", path: &path })?;
            return Some(Installed { name: name.into(), version: version.unwrap_or_else(|| current(name)), path });
        }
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
            .or_else(|| self.in_catalog(from, range?.strip_prefix("catalog:")?, alias))
            .unwrap_or_else(|| current(name));
        Some(Installed { name: name.into(), version, path })
    }

    /// From a workspace's catalog of versions, as pnpm, Yarn and Bun keep it.
    fn in_catalog(&self, from: &Utf8Path, catalog: &str, name: &str) -> Option<String> {
        let root = self.workspace_around(from)?;
        let default = matches!(catalog, "" | "default").then(|| vec!["catalog", name]);
        let named = vec!["catalogs", if catalog.is_empty() { "default" } else { catalog }, name];
        default.into_iter().chain([named]).find_map(|keys| {
            let in_yaml = |file| {
                let text = self.text(&root.join(file))?;
                version_in(keys.iter().try_fold(&*text, |text, key| under(text, key))?.split(',').next()?)
            };
            ["pnpm-workspace.yaml", ".yarnrc.yml"].into_iter().find_map(in_yaml).or_else(|| {
                let manifest = &self.at(root)?.manifest;
                let mut holders = [manifest, &manifest["workspaces"]].into_iter();
                version_in(holders.find_map(|holder| keys.iter().fold(holder, |it, key| &it[key]).as_str())?)
            })
        })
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
