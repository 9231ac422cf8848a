//! The files that a tsconfig names through `files`, `include` and `exclude`.

use std::hash::{Hash, Hasher};
use std::path::is_separator;

use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet};
use serde_json::{Map, Value};

use super::strings;
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, existing_file};
use crate::program::reach::is_in_output;
use crate::text::{below, child, is_within};

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(crate) struct FileSet {
    files: Vec<Utf8PathBuf>,
    include: Globs,
    exclude: Globs,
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
        FileSet { files: list("files"), include: Globs::new(include), exclude: Globs::new(exclude) }
    }

    pub(crate) fn of(pattern: Utf8PathBuf, excluded: Vec<Utf8PathBuf>) -> FileSet {
        FileSet { files: Vec::new(), include: Globs::new(vec![pattern]), exclude: Globs::new(excluded) }
    }

    pub(crate) fn includes(&self, path: &Utf8Path) -> bool {
        let is_walked = |base: &Utf8PathBuf| {
            // A name that wildcards don't match starts with a dot or has an underscore, and few paths have either.
            let is_plain = |rest: &str| {
                let mut marks = memchr::memchr2_iter(b'.', b'_', rest.as_bytes());
                marks.all(|at| rest.as_bytes()[at] == b'.' && !rest[..at].ends_with(is_separator))
            };
            below(base, path).is_some_and(|it| is_plain(it) || it.split(is_separator).all(is_matched_by_wildcards))
        };
        self.files.iter().any(|file| file == path) || (self.matches(path) && self.include.bases.iter().any(is_walked))
    }

    fn matches(&self, path: &Utf8Path) -> bool {
        self.include.matches(path) && !self.exclude.matches(path)
    }

    /// The files and folders where the search for the set starts. `root` is the app's.
    pub(crate) fn bases(&self, root: &Utf8Path) -> Vec<&Utf8Path> {
        let mut bases: Vec<_> = self.files.iter().chain(&self.include.bases).map(Utf8PathBuf::as_path).collect();
        bases.retain(|base| !is_in_output(base, root) && (!is_source(base.as_str()) || self.includes(base)));
        bases
    }

    /// The set's files at `path`, which is a base or a folder below one, and the folders in which to go on.
    pub(crate) fn visit(&self, db: &dyn Db, path: &Utf8Path) -> (Vec<Utf8PathBuf>, Vec<Utf8PathBuf>) {
        if is_source(path.as_str()) && existing_file(db, path).is_some() {
            return (vec![path.to_owned()], Vec::new());
        }
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in Dir::at(db, path).entries(db).iter().filter(|entry| entry.is_utf8) {
            let child = child(path, &entry.name);
            match entry.kind {
                EntryKind::File if is_source(&entry.name) && self.matches(&child) && !self.is_outranked(db, &child) => {
                    files.push(child)
                }
                EntryKind::Dir if is_matched_by_wildcards(&entry.name) && !self.exclude.matches(&child) => {
                    let is_new = entry.real_folder.as_ref().is_none_or(|real| self.is_new(db, path, real));
                    if is_new {
                        folders.push(child);
                    }
                }
                _ => {}
            }
        }
        (files, folders)
    }

    /// TypeScript takes `x.d.ts` for the output of an `x.ts` beside it.
    fn is_outranked(&self, db: &dyn Db, path: &Utf8Path) -> bool {
        let Some(stem) = path.as_str().strip_suffix(".d.ts") else { return false };
        let mut sources = ["ts", "tsx"].into_iter().map(|extension| Utf8PathBuf::from(format!("{stem}.{extension}")));
        sources.any(|source| self.matches(&source) && existing_file(db, &source).is_some())
    }

    /// Whether a link in `folder` that leads to `real` shows files that the search does not find another way.
    fn is_new(&self, db: &dyn Db, folder: &Utf8Path, real: &Utf8Path) -> bool {
        let is_same_link = |path: &Utf8Path| {
            let entry =
                path.parent().zip(path.file_name()).and_then(|(parent, name)| Dir::at(db, parent).entry(db, name));
            entry.is_some_and(|entry| entry.real_folder.as_deref() == Some(real))
        };
        let is_searched =
            |path: &&Utf8Path| self.include.bases.iter().any(|base| path.starts_with(base) && *path != base);
        !self.includes(&real.join("any.ts")) && !folder.ancestors().take_while(is_searched).any(is_same_link)
    }
}

fn is_matched_by_wildcards(name: &str) -> bool {
    !name.starts_with('.') && !matches!(name, "node_modules" | "bower_components" | "jspm_packages")
}

fn is_source(name: &str) -> bool {
    !name.starts_with('.') && [".ts", ".tsx", ".mts", ".cts"].iter().any(|extension| name.ends_with(extension))
}

#[derive(Clone, Debug, Default)]
struct Globs {
    written: Vec<Utf8PathBuf>,
    /// Those without wildcards: most of them, and much quicker to test.
    plain: Vec<Utf8PathBuf>,
    globs: GlobSet,
    /// The part of each pattern before its first wildcard.
    bases: Vec<Utf8PathBuf>,
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Hash for Globs {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.written.hash(state);
    }
}

impl Globs {
    fn new(written: Vec<Utf8PathBuf>) -> Globs {
        let (mut plain, mut globs) = (Vec::new(), GlobSet::builder());
        for pattern in &written {
            let pattern = Utf8Path::new(pattern.as_str().strip_suffix("/**/*").unwrap_or(pattern.as_str()));
            if !has_wildcard(pattern.as_str()) {
                plain.push(pattern.to_owned());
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
        Globs {
            bases: bases.map(Utf8Path::to_owned).collect(),
            written,
            plain,
            globs: globs.build().unwrap_or_default(),
        }
    }

    fn matches(&self, path: &Utf8Path) -> bool {
        self.plain.iter().any(|base| is_within(path, base)) || (!self.globs.is_empty() && self.globs.is_match(path))
    }
}

fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}
