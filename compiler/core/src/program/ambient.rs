//! Declarations that change a type without being imported: scripts, `declare global` and `declare module`.

use rustc_hash::FxHashMap;
use toolc_macros::query;
use toolc_syntax::{Dialect, Name, Scope};
use toolc_types::FileId;

use super::modules::outline;
use super::project::Project;
use super::reach::sketch_of;
use crate::disk::File;
use crate::disk::db::Db;
use crate::record::{Fact, PathId, Traced, through, trace};

/// Where in a file an ambient declaration is: in the block with this index, or else at the top of a script.
pub(crate) type BlockIndex = Option<usize>;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
struct AmbientNames {
    globals: Vec<(Name, BlockIndex)>,
    augmented: Vec<(Name, BlockIndex)>,
    modules: Vec<(Name, BlockIndex)>,
    doubt: Option<Doubt>,
}

/// What a file without an outline may declare.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Doubt {
    Anything,
    Names(Vec<Name>),
}

#[query]
fn ambient_names(db: &dyn Db, file: File, is_forced_module: bool) -> AmbientNames {
    let outline = outline(db, file);
    if outline.is_broken {
        return AmbientNames { doubt: doubt(db, file, is_forced_module), ..AmbientNames::default() };
    }
    let is_module = outline.is_module || is_forced_module;
    let names = |scope: &Scope, block| scope.locals.iter().map(|(name, _)| (name.clone(), block)).collect::<Vec<_>>();
    let mut found = AmbientNames::default();
    if !is_module {
        found.globals = names(&outline.scope, None);
    }
    for (index, block) in outline.ambient_blocks.iter().enumerate() {
        match (&block.specifier, &block.scope) {
            (Some(specifier), _) if !is_module => found.modules.push((specifier.clone(), Some(index))),
            (Some(_), Some(scope)) => found.augmented.extend(names(scope, Some(index))),
            (None, Some(scope)) => found.globals.extend(names(scope, Some(index))),
            (_, None) => {}
        }
    }
    found
}

fn doubt(db: &dyn Db, file: File, is_forced_module: bool) -> Option<Doubt> {
    let Ok(text) = file.text(db) else { return Some(Doubt::Anything) };
    // In a source that is being edited, one open brace hides every `export` after it.
    let is_source = Dialect::of(file.path(db).as_str()) != Dialect::Declaration;
    let is_module = is_forced_module || (is_source && text.lines().any(|line| line.starts_with("export ")));
    let text = if is_module || !sketch_of(db, file).may_be_script {
        let is_block = |rest: &&str| ["global", "module", "/"].iter().any(|it| rest.trim_start().starts_with(it));
        text.match_indices("declare").map(|(at, word)| &text[at + word.len()..]).find(is_block)?
    } else {
        text
    };
    let words = || text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|it| !it.is_empty());
    let kinds = ["interface", "type", "namespace", "enum", "class"];
    let declared = words().zip(words().skip(1)).filter(|(kind, _)| kinds.contains(kind));
    Some(Doubt::Names(declared.map(|(_, name)| name.into()).collect()))
}

type Places = FxHashMap<Name, Vec<(FileId, BlockIndex)>>;

#[derive(Debug, Default, PartialEq, Eq)]
struct AmbientIndex {
    globals: Places,
    augmented: Places,
    /// By specifier.
    modules: Places,
    /// The specifiers with a `*`, the most specific first.
    patterns: Vec<Name>,
    /// The first broken file that seems to declare each name.
    doubts: FxHashMap<Name, FileId>,
    unreadable: Option<FileId>,
}

/// All that the program's ambient declarations have under one name or specifier.
#[derive(Hash)]
pub(crate) struct Ambient<'db> {
    pub(crate) globals: &'db [(FileId, BlockIndex)],
    pub(crate) augmentations: &'db [(FileId, BlockIndex)],
    pub(crate) modules: &'db [(FileId, BlockIndex)],
    /// A broken file that may hold more.
    pub(crate) doubt: Option<FileId>,
}

/// A program's ambient declarations. Whoever asks depends only on the names that they ask for.
pub(crate) struct Ambients<'db> {
    db: &'db dyn Db,
    app: PathId,
    index: &'db Traced<AmbientIndex>,
}

impl<'db> Ambients<'db> {
    pub(crate) fn of(db: &'db dyn Db, project: Project) -> Self {
        Ambients { db, app: project.id(db), index: project_ambients(db, project) }
    }

    pub(crate) fn get(&self, name: &str) -> Ambient<'db> {
        through(self.db.keys().id(Fact::Ambient(self.app, name.into())), || self.index.replay().get(name))
    }
}

impl AmbientIndex {
    fn get<'db>(&'db self, name: &str) -> Ambient<'db> {
        let places = |map: &'db Places, name: &str| map.get(name).map_or(&[][..], Vec::as_slice);
        let is_match = |pattern: &&Name| {
            let ends = pattern.split_once('*');
            ends.is_some_and(|(prefix, suffix)| name.strip_prefix(prefix).is_some_and(|rest| rest.ends_with(suffix)))
        };
        let pattern = if self.modules.contains_key(name) { None } else { self.patterns.iter().find(is_match) };
        Ambient {
            globals: places(&self.globals, name),
            augmentations: places(&self.augmented, name),
            modules: places(&self.modules, pattern.map_or(name, Name::as_str)),
            doubt: self.doubts.get(name).copied().or(self.unreadable),
        }
    }
}

#[query]
fn project_ambients(db: &dyn Db, project: Project) -> Traced<AmbientIndex> {
    // Its reads are held back until a name is asked for.
    trace(None, || index_ambients(db, project))
}

fn index_ambients(db: &dyn Db, project: Project) -> AmbientIndex {
    let mut index = AmbientIndex::default();
    for source in project.ambient_files(db).iter().map(|&id| File::with_id(db, id)) {
        let names = ambient_names(db, source, project.tsconfig(db).forces_module(source.path(db)));
        let file = source.id(db);
        let lists = [
            (&mut index.globals, &names.globals),
            (&mut index.augmented, &names.augmented),
            (&mut index.modules, &names.modules),
        ];
        for (places, names) in lists {
            names.iter().for_each(|(name, block)| places.entry(name.clone()).or_default().push((file, *block)));
        }
        match &names.doubt {
            Some(Doubt::Anything) => _ = index.unreadable.get_or_insert(file),
            Some(Doubt::Names(names)) => names.iter().for_each(|it| _ = index.doubts.entry(it.clone()).or_insert(file)),
            None => {}
        }
    }
    index.patterns = index.modules.keys().filter(|specifier| specifier.contains('*')).cloned().collect();
    index.patterns.sort_by(|left, right| (right.find('*'), right).cmp(&(left.find('*'), left)));
    index
}
