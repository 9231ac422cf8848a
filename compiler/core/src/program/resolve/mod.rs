//! Module resolution, as tsc does it.
//!
//! Relative imports and `paths` are answered from tracked listings, so salsa knows what they depend on. Packages go to
//! oxc_resolver.

mod own_package;

use std::cell::Cell;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use toolc_macros::query;
use toolc_types::{FileId, Resolution};

use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, File, packages};
use crate::program::installed::is_module_scope;
use crate::program::project::Project;
use crate::program::tsconfig::{TsConfig, strings};
use crate::text::{child, is_within, join, star_match};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resolved {
    pub(crate) target: Resolution,
    /// The target is not among the tsconfig's files.
    pub(crate) is_unscanned: bool,
    /// A malformed `package.json` that kept the module from being found.
    pub(crate) bad_manifest: Option<FileId>,
}

impl Resolved {
    pub(crate) fn file(self) -> Option<File> {
        match self.target {
            Resolution::File(id) => Some(id.into()),
            Resolution::Untyped | Resolution::Missing => None,
        }
    }
}

pub(crate) fn resolve(db: &dyn Db, project: Project, from: File, mut specifier: &str) -> Resolved {
    let (mut dir, is_in_package) = from.location(db);
    // All folders that climb to one module share the lookup.
    while specifier.starts_with("../../") {
        (dir, specifier) = (File(dir.0).dir(db), &specifier[3..]);
    }
    let dir = if is_relative(specifier) || is_in_package { dir } else { lookup_folder(db, project, dir) };
    resolve_in(db, project, dir, from.is_module_by_name(db), specifier)
}

/// The highest folder of the app from which a package's name means what it does from `dir`.
#[query(copy, fact)]
fn lookup_folder(db: &dyn Db, project: Project, dir: Dir) -> Dir {
    let parent = Some(File(dir.0).dir(db)).filter(|&it| it != dir && is_within(it.path(db), project.root(db)));
    let is_plain = ["node_modules", "package.json"].iter().all(|name| dir.kind_of(db, name).is_none());
    match parent {
        Some(parent) if is_plain => lookup_folder(db, project, parent),
        _ => dir,
    }
}

/// Where a relative import leads in any app, unless that has `moduleSuffixes`. `None` if only the settings can tell.
pub(crate) fn resolve_without_settings(db: &dyn Db, from: File, specifier: &str) -> Option<File> {
    if !is_relative(specifier) {
        return None;
    }
    let tsconfig = TsConfig::default();
    let path = Lookup { finds_packages: false, ..Lookup::new(db, &tsconfig, from.folder(db)) }
        .module_at(&join(from.folder(db), specifier), names_folder(specifier))?;
    is_typed(&path).then(|| File::at(db, &path))
}

fn names_folder(specifier: &str) -> bool {
    matches!(specifier.rsplit('/').next(), Some("" | "." | ".."))
}

fn is_typed(path: &Utf8Path) -> bool {
    matches!(path.extension(), Some("ts" | "tsx" | "mts" | "cts"))
}

pub(crate) fn is_relative(specifier: &str) -> bool {
    matches!(specifier, "." | "..") || specifier.starts_with("./") || specifier.starts_with("../")
}

/// Keyed by folder, so that neighbours share their lookups.
#[query(copy, fact)]
fn resolve_in(db: &dyn Db, project: Project, dir: Dir, is_module: Option<bool>, specifier: &str) -> Resolved {
    let tsconfig = project.tsconfig(db);
    let lookup = Lookup { is_module, ..Lookup::new(db, tsconfig, dir.path(db)) };
    let is_path = is_relative(specifier) || Utf8Path::new(specifier).is_absolute();
    let candidates = if is_path { lookup.relative_candidates(specifier) } else { lookup.aliased_candidates(specifier) };
    let among_candidates =
        |lookup: &Lookup| candidates.iter().find_map(|path| lookup.module_at(path, names_folder(specifier)));
    let path = among_candidates(&lookup)
        .or_else(|| if is_path { None } else { lookup.package(specifier) })
        .or_else(|| among_candidates(&Lookup { is_lenient: true, ..Lookup::new(db, tsconfig, dir.path(db)) }));
    let target = match &path {
        Some(path) if is_typed(path) => Resolution::File(File::at(db, path).id()),
        Some(_) => Resolution::Untyped,
        None => Resolution::Missing,
    };
    let bad_manifest = lookup.bad_manifest.take().filter(|_| path.is_none()).map(|path| File::at(db, &path).id());
    Resolved { target, is_unscanned: path.is_some_and(|path| !tsconfig.files.includes(&path)), bad_manifest }
}

/// The file behind `/// <reference types>` or an entry of the `types` option.
pub(crate) fn resolve_types(db: &dyn Db, project: Project, folder: &Utf8Path, name: &str) -> Option<File> {
    let tsconfig = project.tsconfig(db);
    let lookup = Lookup::new(db, tsconfig, folder);
    let roots = tsconfig.strings("typeRoots").map(Utf8Path::new).chain(is_relative(name).then_some(folder));
    let path = roots.filter_map(|root| lookup.module_at(&join(root, name), false)).next();
    let in_packages = || lookup.package(&format!("@types/{name}")).or_else(|| lookup.package(name));
    let path = path.or_else(in_packages).filter(|path| path.as_str().ends_with("ts"))?;
    Some(File::at(db, &path))
}

/// The files behind the `types` option. Without it, as before TypeScript 6, every package of the type roots applies.
pub(crate) fn included_types(db: &dyn Db, project: Project) -> Vec<File> {
    let tsconfig = project.tsconfig(db);
    let is_set = |option| tsconfig.options.get(option).is_some_and(Value::is_array);
    let mut names: Vec<_> = tsconfig.strings("types").filter(|name| *name != "*").collect();
    if !is_set("types") || tsconfig.strings("types").any(|name| name == "*") {
        let roots: Vec<Utf8PathBuf> = if is_set("typeRoots") {
            tsconfig.strings("typeRoots").map(Into::into).collect()
        } else {
            project.root(db).ancestors().map(|folder| folder.join("node_modules/@types")).collect()
        };
        let entries = roots.iter().flat_map(|root| Dir::at(db, root).entries(db));
        let packages = entries.filter(|entry| entry.kind == EntryKind::Dir && !entry.name.starts_with('.'));
        names.extend(packages.map(|entry| entry.name.as_str()));
    }
    let folder = |name| if is_relative(name) { &tsconfig.folder } else { project.root(db) };
    names.into_iter().filter_map(|name| resolve_types(db, project, folder(name), name)).collect()
}

struct Lookup<'db> {
    db: &'db dyn Db,
    finds_packages: bool,
    /// Takes a name that differs in case or Unicode form, where the disk does.
    is_lenient: bool,
    tsconfig: &'db TsConfig,
    folder: &'db Utf8Path,
    /// Of the importing file, if its extension tells.
    is_module: Option<bool>,
    bad_manifest: Cell<Option<Utf8PathBuf>>,
}

impl<'db> Lookup<'db> {
    fn new(db: &'db dyn Db, tsconfig: &'db TsConfig, folder: &'db Utf8Path) -> Self {
        Lookup {
            db,
            finds_packages: true,
            is_lenient: false,
            tsconfig,
            folder,
            is_module: None,
            bad_manifest: Cell::new(None),
        }
    }

    fn relative_candidates(&self, specifier: &str) -> Vec<Utf8PathBuf> {
        let path = join(self.folder, specifier);
        let roots = || self.tsconfig.strings("rootDirs").map(Utf8Path::new);
        let rest = roots().filter_map(|root| path.strip_prefix(root).ok()).min_by_key(|rest| rest.as_str().len());
        let elsewhere: Vec<_> = rest.into_iter().flat_map(|rest| roots().map(move |root| root.join(rest))).collect();
        [path].into_iter().chain(elsewhere).collect()
    }

    /// From `paths`, where an exact key or else the longest prefix wins, and then from `baseUrl`.
    fn aliased_candidates(&self, specifier: &str) -> Vec<Utf8PathBuf> {
        let paths = self.tsconfig.options.get("paths").and_then(Value::as_object);
        let matches = paths.into_iter().flatten().filter_map(|(key, value)| Some((star_match(key, specifier)?, value)));
        let best = matches.min_by_key(|((rank, _), _)| std::cmp::Reverse(*rank));
        let targets = best.into_iter().flat_map(|((_, star), targets)| {
            strings(Some(targets)).map(move |target| join(self.folder, &target.replacen('*', star, 1)))
        });
        targets.chain(self.tsconfig.string("baseUrl").map(|base| join(base.into(), specifier))).collect()
    }

    fn module_at(&self, path: &Utf8Path, only_folders: bool) -> Option<Utf8PathBuf> {
        let db = self.db;
        let (parent, name) = (Dir::at(db, path.parent()?), path.file_name()?);
        let in_folder = |kind| {
            let dir = Dir::at(db, &self.entry(parent, name, EntryKind::Dir)?);
            if dir.kind_of(db, "package.json").is_some() {
                return self.package(path.as_str());
            }
            self.file_in(dir, "index", kind)
        };
        [Typing::Typed, Typing::Untyped].into_iter().find_map(|kind| {
            (!only_folders).then(|| self.file_in(parent, name, kind)).flatten().or_else(|| in_folder(kind))
        })
    }

    fn file_in(&self, dir: Dir, name: &str, kind: Typing) -> Option<Utf8PathBuf> {
        const PLAIN: &[&str] = &[".ts", ".tsx", ".d.ts"];
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let (stem, replacements): (&str, &[&str]) = match (kind, extension) {
            (Typing::Untyped, _) => (name, &["", ".js"]),
            (_, "ts" | "js") => (stem, PLAIN),
            (_, "tsx" | "jsx") => (stem, &[".tsx", ".ts", ".d.ts"]),
            (_, "mts" | "mjs") => (stem, &[".mts", ".d.mts"]),
            (_, "cts" | "cjs") => (stem, &[".cts", ".d.cts"]),
            (_, "json") => (stem, &[".d.json.ts"]),
            _ => (name, &[]),
        };
        let mut suffixes: Vec<_> = self.tsconfig.strings("moduleSuffixes").collect();
        if suffixes.is_empty() {
            suffixes.push("");
        }
        let added = if kind == Typing::Typed { PLAIN } else { &[] };
        let spellings = replacements.iter().map(|it| (stem, it)).chain(added.iter().map(|it| (name, it)));
        spellings
            .flat_map(|(stem, extension)| suffixes.iter().map(move |suffix| [stem, suffix, extension].concat()))
            .find_map(|name| self.entry(dir, &name, EntryKind::File))
    }

    fn entry(&self, dir: Dir, name: &str, kind: EntryKind) -> Option<Utf8PathBuf> {
        let entry = if self.is_lenient { dir.entry_opened_as(self.db, name) } else { dir.entry(self.db, name) };
        entry.filter(|entry| entry.kind == kind).map(|entry| child(dir.path(self.db), &entry.name))
    }

    fn package(&self, specifier: &str) -> Option<Utf8PathBuf> {
        let packages = self.finds_packages.then(|| packages(self.db))?;
        let strategy = self.tsconfig.string("moduleResolution").or(self.tsconfig.string("module"));
        let strategy = strategy.unwrap_or_default().to_ascii_lowercase();
        let is_legacy = matches!(strategy.as_str(), "node" | "node10" | "classic");
        let is_node = !is_legacy && strategy.starts_with("node");
        let is_module = self.is_module.unwrap_or_else(|| !is_node || is_module_scope(self.db, self.folder));
        let conditions = [if is_module { "import" } else { "require" }].into_iter().chain(is_node.then_some("node"));
        let conditions = conditions.chain(self.tsconfig.strings("customConditions")).map(str::to_owned);
        let conditions: Vec<_> = conditions.collect();
        let is_off = self.tsconfig.options.get("resolvePackageJsonExports") == Some(&Value::Bool(false));
        let find = |specifier: &str, reads_exports| {
            let found =
                packages.declarations(&self.tsconfig.folder, self.folder, specifier, conditions.clone(), reads_exports);
            found.map_err(|manifest| self.bad_manifest.set(Some(manifest))).ok()?
        };
        if !is_legacy && !is_off {
            return self.own_source(specifier, &conditions).or_else(|| find(specifier, true));
        }
        // Even when it is told to ignore `exports`, oxc_resolver looks no further in a package that has them.
        let mut paths = self.folder.ancestors().map(|folder| folder.join("node_modules").join(specifier));
        find(specifier, false)
            .or_else(|| paths.find_map(|path| find(path.as_str(), false)).filter(|path| path.as_str().ends_with("ts")))
            .or_else(|| find(specifier, true))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Typing {
    Typed,
    Untyped,
}
