//! The files that a tsconfig names through `files`, `include` and `exclude`.

use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet};
use serde_json::{Map, Value};

use super::strings;
use crate::disk::db::Database;
use crate::disk::{Dir, EntryKind, File, existing_file};
use crate::flavour::is_output_dir;

#[derive(Clone, Debug, Default)]
pub(crate) struct FileSet {
    files: Vec<Utf8PathBuf>,
    include: Patterns,
    exclude: Patterns,
}

impl PartialEq for FileSet {
    fn eq(&self, other: &Self) -> bool {
        (&self.files, &self.include.written, &self.exclude.written)
            == (&other.files, &other.include.written, &other.exclude.written)
    }
}

impl FileSet {
    pub(super) fn new(folder: &Utf8Path, lists: &Map<String, Value>, options: &Map<String, Value>) -> FileSet {
        let list = |name| strings(lists.get(name)).map(Utf8PathBuf::from).collect::<Vec<_>>();
        let include = if lists.contains_key("include") || lists.contains_key("files") {
            list("include")
        } else {
            vec![folder.to_owned()]
        };
        let outputs = ["outDir", "declarationDir"].into_iter().filter_map(|name| options.get(name)?.as_str());
        let exclude =
            if lists.contains_key("exclude") { list("exclude") } else { outputs.map(Utf8PathBuf::from).collect() };
        FileSet { files: list("files"), include: Patterns::new(include), exclude: Patterns::new(exclude) }
    }

    pub(crate) fn includes(&self, path: &Utf8Path) -> bool {
        let is_walked = |base: &Utf8Path| {
            below(base.as_str(), path)
                .is_some_and(|rest| rest.split(std::path::is_separator).all(is_matched_by_wildcards))
        };
        self.files.iter().any(|file| file == path) || (self.matches(path) && self.include.bases().any(is_walked))
    }

    fn matches(&self, path: &Utf8Path) -> bool {
        self.include.matches(path) && !self.exclude.matches(path)
    }

    /// Reads every TypeScript file of the set, on all threads, and returns those that `keeps` admits.
    pub(crate) fn find(&self, db: &Database, keeps: impl Fn(&Database, File) -> bool + Sync) -> Vec<File> {
        let mut bases: Vec<_> = self.files.iter().map(Utf8PathBuf::as_path).chain(self.include.bases()).collect();
        // Generated declarations are output. Reading them would make a build depend on the one before.
        bases.retain(|base| !base.iter().any(is_output_dir));
        bases.sort();
        bases.dedup();
        let enters = |path: &Utf8Path, name: &str| is_matched_by_wildcards(name) && !self.exclude.matches(path);
        let visit = |db: &Database, dir: Dir| {
            let names =
                dir.entries(db).iter().filter(|it| it.kind == EntryKind::File && it.is_utf8 && is_source(&it.name));
            let paths: Vec<_> =
                names.map(|entry| dir.path(db).join(&*entry.name)).filter(|path| self.matches(path)).collect();
            let found = db.map_short(&paths, |db, path| Some(File::at(db, path)).filter(|&file| keeps(db, file)));
            found.into_iter().flatten().collect()
        };
        let mut found = Vec::new();
        for base in bases {
            match Some(base).filter(|base| is_source(base.as_str())).and_then(|base| existing_file(db, base)) {
                Some(file) => found.extend(Some(file).filter(|&file| self.includes(base) && keeps(db, file))),
                None => found.extend(Dir::at(db, base).walk(db, &enters, &visit)),
            }
        }
        found
    }
}

/// What follows `base` in `path`. Comparing text is much quicker than comparing paths.
fn below<'a>(base: &str, path: &'a Utf8Path) -> Option<&'a str> {
    let rest = path.as_str().strip_prefix(base.trim_end_matches(std::path::is_separator))?;
    (rest.is_empty() || rest.starts_with(std::path::is_separator)).then_some(rest)
}

fn is_matched_by_wildcards(name: &str) -> bool {
    !name.starts_with('.') && !matches!(name, "node_modules" | "bower_components" | "jspm_packages")
}

fn is_source(name: &str) -> bool {
    !name.starts_with('.') && [".ts", ".tsx", ".mts", ".cts"].iter().any(|extension| name.ends_with(extension))
}

#[derive(Clone, Debug, Default)]
struct Patterns {
    written: Vec<Utf8PathBuf>,
    /// Those without wildcards: most of them, and much quicker to test.
    plain: Vec<String>,
    globs: GlobSet,
    /// The part of each pattern before its first wildcard.
    bases: Vec<Utf8PathBuf>,
}

impl Patterns {
    fn new(written: Vec<Utf8PathBuf>) -> Patterns {
        let (mut plain, mut globs) = (Vec::new(), GlobSet::builder());
        for pattern in &written {
            let pattern = Utf8Path::new(pattern.as_str().strip_suffix("/**/*").unwrap_or(pattern.as_str()));
            if !has_wildcard(pattern.as_str()) {
                plain.push(pattern.to_string());
                continue;
            }
            // TypeScript knows only `*` and `?`. Brackets are common in the folders of routes.
            let escaped = globset::escape(&pattern.as_str().replace('\\', "/")).replace("[*]", "*").replace("[?]", "?");
            for glob in [escaped.clone(), format!("{escaped}/**")] {
                if let Ok(glob) = GlobBuilder::new(&glob).literal_separator(true).build() {
                    globs.add(glob);
                }
            }
        }
        let bases = written.iter().filter_map(|pattern| pattern.ancestors().find(|base| !has_wildcard(base.as_str())));
        Patterns {
            bases: bases.map(Utf8Path::to_owned).collect(),
            written,
            plain,
            globs: globs.build().unwrap_or_default(),
        }
    }

    fn matches(&self, path: &Utf8Path) -> bool {
        self.plain.iter().any(|base| below(base, path).is_some())
            || (!self.globs.is_empty() && self.globs.is_match(path))
    }

    fn bases(&self) -> impl Iterator<Item = &Utf8Path> {
        self.bases.iter().map(Utf8PathBuf::as_path)
    }
}

fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}
