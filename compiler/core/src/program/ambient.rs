//! Declarations that change a type without being imported: scripts, `declare global` and `declare module`.
//!
//! They are sought in the tsconfig's files, in what those include by reference or bare import, and behind each import
//! by which a tool's type leaves those files. A byte search comes first, so that few files are parsed for this.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{Inclusion, Name, Scope};

use crate::disk::db::Db;
use crate::disk::{File, existing_file};
use crate::flavour::is_output_dir;
use crate::program::modules::outline;
use crate::program::project::Project;
use crate::program::resolve::{included_types, is_relative, resolve, resolve_types};
use crate::text::join;

/// False means that the file is surely a module with no ambient block, reference or bare import.
pub(crate) fn may_be_ambient(db: &dyn Db, file: File) -> bool {
    static FINDERS: LazyLock<[Finder; 4]> =
        LazyLock::new(|| ["declare", "import", "export", "<reference"].map(Finder::new));
    let [declare, import, export, reference] = &*FINDERS;
    let Ok(text) = file.text(db) else { return false };
    let bytes = text.as_bytes();
    let after = |at: usize, word: &str| text[at + word.len()..].trim_start();
    let starts_line = |at: usize| at == 0 || matches!(bytes[at - 1], b'\n' | b'\r');
    let mut is_module = false;
    for at in import.find_iter(bytes) {
        if after(at, "import").starts_with(['"', '\'']) {
            return true;
        }
        is_module |= starts_line(at) && !after(at, "import").starts_with('(');
    }
    !(is_module || export.find_iter(bytes).any(starts_line))
        || reference.find(bytes).is_some()
        || declare.find_iter(bytes).any(|at| ["global", "module"].iter().any(|it| after(at, "declare").starts_with(it)))
}

/// Where in a file an ambient declaration is: in the block with this index, or else at the top of a script.
pub(crate) type BlockIndex = Option<usize>;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct AmbientNames {
    globals: Vec<(Name, BlockIndex)>,
    augmented: Vec<(Name, BlockIndex)>,
    modules: Vec<(Name, BlockIndex)>,
    inclusions: Vec<Inclusion>,
    is_broken: bool,
}

#[salsa::tracked]
pub(crate) fn ambient_names(db: &dyn Db, file: File) -> AmbientNames {
    let outline = outline(db, file);
    let names = |scope: &Scope, block| scope.locals.iter().map(|(name, _)| (name.clone(), block)).collect::<Vec<_>>();
    let mut found =
        AmbientNames { inclusions: outline.inclusions.clone(), is_broken: outline.is_broken, ..Default::default() };
    if !outline.is_module {
        found.globals = names(&outline.scope, None);
    }
    for (index, block) in outline.ambient_blocks.iter().enumerate() {
        match (&block.specifier, &block.scope) {
            (Some(specifier), _) if !outline.is_module => found.modules.push((specifier.clone(), Some(index))),
            (Some(_), Some(scope)) => found.augmented.extend(names(scope, Some(index))),
            (None, Some(scope)) => found.globals.extend(names(scope, Some(index))),
            (_, None) => {}
        }
    }
    found
}

type Places = FxHashMap<Name, Vec<(File, BlockIndex)>>;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct AmbientIndex {
    /// These two go by declared name.
    pub(crate) globals: Places,
    pub(crate) augmented: Places,
    /// By specifier, which may hold a `*`.
    pub(crate) modules: Places,
    /// Files that could declare anything.
    pub(crate) broken: Vec<File>,
    /// Those that declare something.
    pub(crate) files: Vec<File>,
}

impl AmbientIndex {
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.broken.is_empty()
    }

    fn build(db: &dyn Db, project: Project, mut pending: Vec<File>) -> AmbientIndex {
        let mut index = AmbientIndex::default();
        let mut visited = FxHashSet::default();
        pending.reverse();
        while let Some(file) = pending.pop() {
            if !visited.insert(file) || file.path(db).iter().any(is_output_dir) {
                continue;
            }
            db.linked().insert(file);
            let names = ambient_names(db, file);
            let lists = [
                (&mut index.globals, &names.globals),
                (&mut index.augmented, &names.augmented),
                (&mut index.modules, &names.modules),
            ];
            if lists.iter().any(|(_, names)| !names.is_empty()) {
                index.files.push(file);
            }
            for (places, names) in lists {
                names.iter().for_each(|(name, block)| places.entry(name.clone()).or_default().push((file, *block)));
            }
            if names.is_broken && !file.is_in_package(db) {
                index.broken.push(file);
            }
            pending.extend(names.inclusions.iter().rev().filter_map(|inclusion| match inclusion {
                Inclusion::Import(specifier) => resolve(db, project, file, specifier).file(db),
                Inclusion::Path(path) => {
                    let path = join(file.folder(db), path);
                    (!path.iter().any(is_output_dir)).then(|| existing_file(db, &path)).flatten()
                }
                Inclusion::Types(name) => resolve_types(db, project, file.folder(db), name),
            }));
        }
        index
    }
}

#[salsa::tracked]
pub(crate) fn project_ambients(db: &dyn Db, project: Project) -> AmbientIndex {
    let packages = included_types(db, project);
    AmbientIndex::build(db, project, project.ambient_roots(db).iter().copied().chain(packages).collect())
}

/// The ambient declarations among the files that `entry` reaches by relative imports: those of its package.
#[salsa::tracked]
pub(crate) fn ambients_behind(db: &dyn Db, project: Project, entry: File) -> AmbientIndex {
    let mut visited = FxHashSet::from_iter([entry]);
    let (mut pending, mut found) = (vec![entry], Vec::new());
    while let Some(file) = pending.pop() {
        db.linked().insert(file);
        found.extend(is_ambient_candidate(db, file).then_some(file));
        let targets = relative_specifiers(db, file).iter().filter_map(|it| resolve(db, project, file, it).file(db));
        pending.extend(targets.filter(|&target| visited.insert(target)));
    }
    AmbientIndex::build(db, project, found)
}

#[salsa::tracked(returns(copy))]
fn is_ambient_candidate(db: &dyn Db, file: File) -> bool {
    may_be_ambient(db, file)
}

/// The relative specifiers after `from` and `import(`, found without parsing. One in a comment does no harm.
#[salsa::tracked]
pub(crate) fn relative_specifiers(db: &dyn Db, file: File) -> Vec<Name> {
    let text = file.text(db).as_deref().unwrap_or_default();
    let quoted = ['"', '\''].into_iter().flat_map(|quote| {
        let opening = [quote as u8, b'.'];
        let starts: Vec<_> = memchr::memmem::find_iter(text.as_bytes(), &opening).collect();
        starts.into_iter().filter_map(move |at| {
            let before = text[..at].trim_end();
            let is_import = ["from", "import(", "require("].iter().any(|word| before.ends_with(word));
            is_import.then(|| text[at + 1..].split([quote, '\n']).next()).flatten()
        })
    });
    quoted.filter(|specifier| is_relative(specifier)).map(Name::new).collect()
}
