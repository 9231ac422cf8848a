//! The `package.json` and `tsconfig.json` files of a repository, each read when it is first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use toolc_core::join;
use toolc_core::scanning::System;

use crate::walk::{packages_below, read};

/// Lock files are the largest.
const MOST_BYTES: u64 = 64 << 20;
const MOST_BASES: usize = 8;

type ByName = FxHashMap<String, Rc<Package>>;

pub struct Packages<'s> {
    pub(super) system: &'s dyn System,
    /// The folders in which the walk has met a `package.json`.
    pub folders: Vec<Utf8PathBuf>,
    nearest: RefCell<FxHashMap<String, Option<Rc<Package>>>>,
    by_name: OnceCell<ByName>,
    /// By their roots, those of which the walk has met only a part.
    workspaces: RefCell<FxHashMap<Utf8PathBuf, Rc<ByName>>>,
    aliases: RefCell<FxHashMap<String, Rc<Aliases>>>,
    texts: RefCell<FxHashMap<String, Option<Rc<str>>>>,
}

pub struct Package {
    pub folder: Utf8PathBuf,
    /// `null` if it is malformed.
    pub manifest: Json,
}

/// A tsconfig's `paths` and `baseUrl`.
#[derive(Default)]
pub(super) struct Aliases {
    /// With the folder of the file that states them.
    pub paths: Option<(Json, Utf8PathBuf)>,
    pub base: Option<Utf8PathBuf>,
}

impl Package {
    pub fn name(&self) -> Option<&str> {
        self.manifest["name"].as_str()
    }

    /// The range of versions that it asks for.
    pub fn dependency(&self, name: &str) -> Option<&str> {
        let kinds = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
        kinds.into_iter().find_map(|kind| self.manifest[kind][name].as_str())
    }
}

impl<'s> Packages<'s> {
    pub(super) fn new(system: &'s dyn System, folders: Vec<Utf8PathBuf>) -> Self {
        let (nearest, by_name, workspaces, aliases, texts) = Default::default();
        Packages { system, folders, nearest, by_name, workspaces, aliases, texts }
    }

    pub(super) fn text(&self, path: &Utf8Path) -> Option<Rc<str>> {
        let read = || read(self.system, path, MOST_BYTES).ok().map(Rc::from);
        self.texts.borrow_mut().entry(path.to_string()).or_insert_with(read).clone()
    }

    pub(super) fn json(&self, path: &Utf8Path) -> Option<Json> {
        let text = self.text(path)?;
        let lenient = |_| {
            let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
            parsed.ok().and_then(|it| it.value).map(Json::from).unwrap_or_default()
        };
        Some(serde_json::from_str(&text).unwrap_or_else(lenient))
    }

    /// The nearest package at or above `folder`. A `package.json` that only sets `type` is none.
    pub fn at(&self, folder: &Utf8Path) -> Option<Rc<Package>> {
        if let Some(known) = self.nearest.borrow().get(folder.as_str()) {
            return known.clone();
        }
        let own = self
            .json(&folder.join("package.json"))
            .map(|manifest| Rc::new(Package { folder: folder.into(), manifest }));
        let is_marker =
            |it: &Rc<Package>| it.manifest.as_object().is_some_and(|it| it.len() == 1 && it.contains_key("type"));
        let outer = || self.at(folder.parent()?).filter(|it| own.is_none() || self.folders.contains(&it.folder));
        let found = own.clone().filter(|it| !is_marker(it)).or_else(outer).or(own);
        self.nearest.borrow_mut().insert(folder.to_string(), found.clone());
        found
    }

    pub fn around(&self, file: &Utf8Path) -> Option<Rc<Package>> {
        self.at(file.parent()?)
    }

    /// The packages around `file`, from the nearest.
    pub(super) fn all_around(&self, file: &Utf8Path) -> impl Iterator<Item = Rc<Package>> {
        std::iter::successors(self.around(file), |inner| self.around(&inner.folder))
    }

    pub fn is_dependency(&self, file: &Utf8Path, name: &str) -> bool {
        self.all_around(file).any(|package| package.dependency(name).is_some())
    }

    /// The repository's own package of that name, whether or not it is linked.
    pub(super) fn own(&self, from: &Utf8Path, name: &str) -> Option<Rc<Package>> {
        let installed = || {
            let mut links = self.all_around(from).map(|it| it.folder.join("node_modules").join(name));
            links.find_map(|link| self.system.real_path(&link).ok())
        };
        if let Some(walked) = self.by_name.get_or_init(|| self.named(&self.folders)).get(name) {
            return Some(walked.clone());
        } else if let Some(folder) = installed() {
            return self.at(&folder).filter(|_| folder.iter().all(|part| part != "node_modules"));
        }
        let by_path = self.all_around(from).find_map(|asker| {
            let (protocol, path) = asker.dependency(name)?.split_once(':')?;
            let folder = matches!(protocol, "file" | "link" | "portal").then(|| join(&asker.folder, path))?;
            self.at(&folder).filter(|it| it.folder == folder)
        });
        by_path.or_else(|| {
            let root = self.workspace_around(from).filter(|root| !self.folders.iter().any(|it| it == root))?;
            let list = || Rc::new(self.named(&packages_below(self.system, root)));
            let workspace = self.workspaces.borrow_mut().entry(root.into()).or_insert_with(list).clone();
            workspace.get(name).cloned()
        })
    }

    fn named(&self, folders: &[Utf8PathBuf]) -> ByName {
        let packages = folders.iter().rev().filter_map(|folder| self.at(folder));
        packages.filter_map(|package| Some((package.name()?.to_owned(), package))).collect()
    }

    /// The root of the nearest workspace.
    pub(super) fn workspace_around<'p>(&self, file: &'p Utf8Path) -> Option<&'p Utf8Path> {
        let own = self.around(file)?;
        file.ancestors().skip_while(|folder| *folder != own.folder).find(|&folder| {
            self.at(folder).is_some_and(|it| it.folder == folder && !it.manifest["workspaces"].is_null())
                || ["pnpm-workspace.yaml", "lerna.json", "rush.json"]
                    .iter()
                    .any(|it| self.text(&folder.join(it)).is_some())
        })
    }

    /// Those of the nearest tsconfig.
    pub(super) fn aliases(&self, folder: &Utf8Path) -> Rc<Aliases> {
        if let Some(known) = self.aliases.borrow().get(folder.as_str()) {
            return known.clone();
        }
        let mut configs = ["tsconfig.json", "jsconfig.json"].into_iter().map(|name| folder.join(name));
        let found = match configs.find(|path| self.text(path).is_some()) {
            Some(path) => {
                let mut aliases = Aliases::default();
                self.read_aliases(&path, &mut aliases, MOST_BASES);
                Rc::new(aliases)
            }
            None => folder.parent().map(|parent| self.aliases(parent)).unwrap_or_default(),
        };
        self.aliases.borrow_mut().insert(folder.to_string(), found.clone());
        found
    }

    /// A base that is not installed is passed over, as it is in a bare clone.
    fn read_aliases(&self, path: &Utf8Path, aliases: &mut Aliases, depth: usize) {
        let (Some(config), Some(folder), Some(depth)) = (self.json(path), path.parent(), depth.checked_sub(1)) else {
            return;
        };
        let bases = config["extends"].as_array().map_or(std::slice::from_ref(&config["extends"]), Vec::as_slice);
        for base in bases.iter().filter_map(Json::as_str) {
            let (name, inside) = super::resolve::split_package(base);
            let own = || Some(join(&self.own(path, name)?.folder, if inside.is_empty() { "tsconfig" } else { inside }));
            let Some(base) = (if base.starts_with('.') { Some(join(folder, base)) } else { own() }) else { continue };
            let base = if base.extension() == Some("json") { base } else { format!("{base}.json").into() };
            self.read_aliases(&base, aliases, depth);
        }
        let options = &config["compilerOptions"];
        aliases.paths = options.get("paths").map(|paths| (paths.clone(), folder.into())).or(aliases.paths.take());
        aliases.base = options["baseUrl"].as_str().map(|base| join(folder, base)).or(aliases.base.take());
    }
}
