//! Declarations that change a type without being imported: scripts, `declare global` and `declare module`.
//!
//! A package such as `@types/node` has thousands, of which a tool needs a few at most. So declaration files are indexed
//! by the names in their sketches, and one is parsed when one of its names is asked for.

use rustc_hash::FxHashMap;
use toolc_macros::query;
use toolc_syntax::{Dialect, Name, Scope};

use super::modules::outline;
use super::project::Project;
use super::reach::sketch_of;
use crate::disk::File;
use crate::disk::db::Db;
use crate::text::star_match;

/// Where in a file an ambient declaration is: in the block with this index, or else at the top of a script.
pub(crate) type BlockIndex = Option<usize>;

/// All that some ambient declarations have under one name or specifier.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ambient {
    pub(crate) globals: Vec<(File, BlockIndex)>,
    pub(crate) augmentations: Vec<(File, BlockIndex)>,
    pub(crate) modules: Vec<(File, BlockIndex)>,
    /// A broken file that may hold more.
    pub(crate) doubt: Option<File>,
}

/// Which kinds a program has at all. Most have no augmentation, and then no name needs a look for one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ambients {
    project: Option<Project>,
    has_augmentations: bool,
    has_modules: bool,
}

impl Ambients {
    /// These three give `None` if there is surely nothing of their kind.
    pub(crate) fn declaring_global<'db>(self, db: &'db dyn Db, name: &str) -> Option<&'db Ambient> {
        Some(ambient(db, self.project?, name)).filter(|it| !it.globals.is_empty() || it.doubt.is_some())
    }

    pub(crate) fn augmenting<'db>(self, db: &'db dyn Db, name: &str) -> Option<&'db Ambient> {
        let project = self.project.filter(|_| self.has_augmentations)?;
        Some(ambient(db, project, name)).filter(|it| !it.augmentations.is_empty() || it.doubt.is_some())
    }

    pub(crate) fn declaring_module<'db>(self, db: &'db dyn Db, specifier: &str) -> Option<&'db Ambient> {
        let project = self.project.filter(|_| self.has_modules)?;
        Some(ambient(db, project, specifier)).filter(|it| !it.modules.is_empty() || it.doubt.is_some())
    }
}

#[query(copy, fact)]
pub(crate) fn ambients(db: &dyn Db, project: Project) -> Ambients {
    Ambients { project: Some(project), ..index(db, project).kinds }
}

#[query(fact)]
fn ambient(db: &dyn Db, project: Project, name: &str) -> Ambient {
    let index = index(db, project);
    let declared = |name: &str| {
        let mut all = Ambient::default();
        let files = index.files.get(name).into_iter().flatten();
        for own in files.filter_map(|&file| declared_in(db, project, file).names.get(name)) {
            all.globals.extend(&own.globals);
            all.augmentations.extend(&own.augmentations);
            all.modules.extend(&own.modules);
            all.doubt = all.doubt.or(own.doubt);
        }
        all
    };
    let is_match = |pattern: &&Name| star_match(pattern, name).is_some();
    let mut all = declared(name);
    if let Some(pattern) = index.patterns.iter().find(is_match).filter(|_| all.modules.is_empty()) {
        all.modules = declared(pattern).modules;
    }
    Ambient { doubt: all.doubt.or(index.unreadable), ..all }
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Index {
    /// Those that may declare each name or specifier, by path.
    files: FxHashMap<Name, Vec<File>>,
    /// The specifiers with a `*`, the most specific first.
    patterns: Vec<Name>,
    unreadable: Option<File>,
    kinds: Ambients,
}

/// An edit of an ambient file reruns the facts of all names only if it changes this.
#[query]
fn index(db: &dyn Db, project: Project) -> Index {
    let mut index = Index::default();
    for file in project.ambient_files(db) {
        let mut add = |name: &Name| {
            let files = index.files.entry(name.clone()).or_default();
            files.extend(Some(file).filter(|_| files.last() != Some(&file)));
        };
        let is_declarations = Dialect::of(file.path(db).as_str()) == Dialect::Declaration && file.text(db).is_ok();
        let (has_augmentations, has_modules) = match is_declarations.then(|| &sketch_of(db, file).ambient) {
            Some(Some(sketched)) => {
                sketched.names.iter().for_each(add);
                (sketched.has_augmentations, sketched.has_modules)
            }
            _ => {
                let FileAmbients { names, is_unreadable } = declared_in(db, project, file);
                names.keys().for_each(&mut add);
                index.unreadable = index.unreadable.or(is_unreadable.then_some(file));
                let has = |kind: fn(&Ambient) -> bool| {
                    *is_unreadable || names.values().any(|it| kind(it) || it.doubt.is_some())
                };
                (has(|it| !it.augmentations.is_empty()), has(|it| !it.modules.is_empty()))
            }
        };
        index.kinds.has_augmentations |= has_augmentations;
        index.kinds.has_modules |= has_modules;
    }
    index.patterns = index.files.keys().filter(|specifier| specifier.contains('*')).cloned().collect();
    index.patterns.sort_by(|left, right| (right.find('*'), right).cmp(&(left.find('*'), left)));
    index
}

#[derive(Debug, Default, PartialEq, Eq)]
struct FileAmbients {
    names: FxHashMap<Name, Ambient>,
    /// It may declare anything.
    is_unreadable: bool,
}

#[query]
fn declared_in(db: &dyn Db, project: Project, file: File) -> FileAmbients {
    let (outline, is_forced_module) = (outline(db, file), project.tsconfig(db).forces_module(file.path(db)));
    let mut names = FxHashMap::<Name, Ambient>::default();
    if outline.is_broken {
        let text = file.text(db).as_deref().unwrap_or_default();
        for name in seemingly_declared(db, file, text, is_forced_module) {
            names.entry(name.into()).or_default().doubt = Some(file);
        }
        return FileAmbients { names, is_unreadable: file.text(db).is_err() };
    }
    let is_module = outline.is_module || is_forced_module;
    let mut add = |name: &Name, block, places: fn(&mut Ambient) -> &mut Vec<_>| {
        places(names.entry(name.clone()).or_default()).push((file, block));
    };
    let locals = |scope: &Scope| Vec::from_iter(scope.locals.iter().map(|(name, _)| name.clone()));
    if !is_module {
        locals(&outline.scope).iter().for_each(|name| add(name, None, |it| &mut it.globals));
    }
    for (block, index) in outline.ambient_blocks.iter().zip((0..).map(Some)) {
        match (&block.specifier, &block.scope) {
            (Some(specifier), _) if !is_module => add(specifier, index, |it| &mut it.modules),
            (Some(_), Some(scope)) => locals(scope).iter().for_each(|it| add(it, index, |it| &mut it.augmentations)),
            (None, Some(scope)) => locals(scope).iter().for_each(|name| add(name, index, |it| &mut it.globals)),
            (_, None) => {}
        }
    }
    FileAmbients { names, is_unreadable: false }
}

/// A guess, from its text, at the global types that an unparsable file declares.
fn seemingly_declared<'t>(db: &dyn Db, file: File, mut text: &'t str, is_forced_module: bool) -> Vec<&'t str> {
    // In a source that is being edited, one open brace hides every `export` after it.
    let is_source = Dialect::of(file.path(db).as_str()) != Dialect::Declaration;
    let is_module = is_forced_module || (is_source && text.lines().any(|line| line.starts_with("export ")));
    if is_module || !sketch_of(db, file).may_be_script {
        let is_block = |rest: &&str| ["global", "module", "/"].iter().any(|it| rest.trim_start().starts_with(it));
        text = text.match_indices("declare").map(|(at, word)| &text[at + word.len()..]).find(is_block).unwrap_or("");
    }
    let words = || text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|it| !it.is_empty());
    let kinds = ["interface", "type", "namespace", "enum", "class"];
    words().zip(words().skip(1)).filter(|(kind, _)| kinds.contains(kind)).map(|(_, name)| name).collect()
}
