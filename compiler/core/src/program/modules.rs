//! What a file declares and exports.
//!
//! Readers go through one query a name, so that editing a declaration reruns only those who read it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_macros::query;
use toolc_syntax::{
    Alias, Bodies, Body, Changes, Dialect, EXPORT_ASSIGNMENT, Name, NodeId, Outline, Spans, Symbol, SyntaxError,
};
use toolc_types::{Export, FileId, FileKind};

use crate::disk::File;
use crate::disk::db::Db;
use crate::program::project::Project;
use crate::program::resolve::resolve;
use crate::record::{Fact, digest, through};

/// An unreadable file has a broken outline, like one with a syntax error.
#[query]
pub(crate) fn outline(db: &dyn Db, file: File) -> Outline {
    parse(db, file)
}

pub(crate) fn parse(db: &dyn Db, file: File) -> Outline {
    match file.text(db) {
        Ok(text) => toolc_syntax::parse(text, Dialect::of(file.path(db).as_str())),
        Err(_) => Outline::broken(),
    }
}

/// The first one in a file that can be read, in a body or not.
#[query]
pub(crate) fn syntax_error(db: &dyn Db, file: File) -> Option<SyntaxError> {
    toolc_syntax::syntax_error(file.text(db).as_ref().ok()?, Dialect::of(file.path(db).as_str()))
}

#[query]
fn bodies(db: &dyn Db, file: File, item: u32) -> Option<Bodies> {
    toolc_syntax::bodies(file.text(db).as_ref().ok()?, Dialect::of(file.path(db).as_str()), outline(db, file), item)
}

/// The outer `None` is for a syntax error in the statement that has the body.
#[query(fact = Fact::Body(file.key(db), id.item, id.index))]
pub(crate) fn body(db: &dyn Db, file: File, id: NodeId) -> Option<Option<Arc<Body>>> {
    Some(bodies(db, file, id.item).as_ref()?.get(&id).cloned())
}

/// Positions change with every edit, so no query about a native tool may read this.
#[query]
pub(crate) fn spans(db: &dyn Db, file: File) -> Spans {
    toolc_syntax::locate(file.text(db).as_deref().unwrap_or_default(), Dialect::of(file.path(db).as_str()))
}

/// The outermost node that starts at each byte, with the top-level name that it is declared under. It is how the
/// checker's places lead back to the outline.
#[query]
pub(crate) fn nodes_by_offset(db: &dyn Db, file: File) -> BTreeMap<u32, (NodeId, Name)> {
    let locals = outline(db, file).scope.locals.iter();
    let names: FxHashMap<u32, &Name> =
        locals.flat_map(|(name, symbol)| symbol.declarations.iter().map(move |it| (it.id.item, name))).collect();
    let mut nodes: Vec<_> = spans(db, file).iter().collect();
    nodes.sort_unstable_by_key(|(node, _)| Reverse(node.index));
    let named = nodes
        .into_iter()
        .filter_map(|(node, range)| Some((range.start as u32, (*node, names.get(&node.item).copied()?.clone()))));
    named.collect()
}

/// Parses the file again, since an outline has no statements.
#[query]
pub(crate) fn changes(db: &dyn Db, file: File) -> Changes {
    toolc_syntax::changes(file.text(db).as_deref().unwrap_or_default(), Dialect::of(file.path(db).as_str()))
}

#[query(copy, fact = Fact::HasStatements(file.key(db)))]
pub(crate) fn has_statements(db: &dyn Db, file: File) -> bool {
    outline(db, file).has_statements
}

#[query(copy, fact = Fact::FileKind(file.key(db)))]
pub(crate) fn file_kind(db: &dyn Db, file: File) -> FileKind {
    kind_of(outline(db, file))
}

pub(crate) fn kind_of(outline: &Outline) -> FileKind {
    match outline {
        Outline { is_broken: true, .. } => FileKind::Broken,
        Outline { is_module: true, .. } => FileKind::Module,
        _ => FileKind::Script,
    }
}

#[query(fact = Fact::Declaration(file.key(db), name.clone()))]
pub(crate) fn declaration(db: &dyn Db, file: File, name: Name) -> Option<Arc<Symbol>> {
    outline(db, file).scope.locals.get(&name).cloned()
}

/// The same, and quicker, for a reader that is no query and so gains nothing from salsa's cut-off.
pub(crate) fn declaration_without_memo<'db>(db: &'db dyn Db, file: File, name: &str) -> Option<&'db Symbol> {
    let fact = db.keys().id(Fact::Declaration(file.key(db), name.into()));
    through(fact, || outline(db, file).scope.locals.get(name).map(|symbol| &**symbol))
}

/// Whether the first top-level item comes before the second.
#[query(copy, fact = Fact::Precedes(file.key(db), first, second))]
pub(crate) fn precedes(db: &dyn Db, file: File, first: u32, second: u32) -> bool {
    precedes_in(outline(db, file), first, second)
}

pub(crate) fn precedes_in(outline: &Outline, first: u32, second: u32) -> bool {
    outline.items.iter().find(|&&item| item == first || item == second) == Some(&first)
}

/// An [`Export`] that a query can hold and compare.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum OwnedExport {
    Found(FileId, Alias),
    Missing,
    Unsure,
    Broken(FileId),
}

impl OwnedExport {
    pub(crate) fn borrowed(&self) -> Export<'_> {
        match self {
            OwnedExport::Found(file, alias) => Export::Found(*file, alias),
            OwnedExport::Missing => Export::Missing,
            OwnedExport::Unsure => Export::Unsure,
            OwnedExport::Broken(file) => Export::Broken(*file),
        }
    }
}

#[query(fact = Fact::Export(project.id(db), file.key(db), name.clone()))]
pub(crate) fn export(db: &dyn Db, project: Project, file: File, name: Name) -> OwnedExport {
    match find_export(db, project, file, &name) {
        Export::Found(file, alias) => OwnedExport::Found(file, alias.clone()),
        Export::Missing => OwnedExport::Missing,
        Export::Unsure => OwnedExport::Unsure,
        Export::Broken(file) => OwnedExport::Broken(file),
    }
}

fn find_export<'db>(db: &'db dyn Db, project: Project, file: File, name: &str) -> Export<'db> {
    let stated_in = |file: File, outline: &'db Outline| {
        outline.scope.exports.get(name).map(|alias| Export::Found(file.id(db), alias))
    };
    let own = outline(db, file);
    if own.is_broken {
        return Export::Broken(file.id(db));
    }
    stated_in(file, own).unwrap_or_else(|| {
        if own.scope.stars.is_empty() || name == "default" || name == EXPORT_ASSIGNMENT {
            return Export::Missing;
        }
        match behind_stars(db, project, file, name) {
            Ok(file) => stated_in(file, outline(db, file)).unwrap_or(Export::Missing),
            Err(Gaps { broken: Some(file), .. }) => Export::Broken(file),
            Err(Gaps { is_partial: true, .. }) => Export::Unsure,
            Err(_) => Export::Missing,
        }
    })
}

/// An index pays only for a barrel of many files. One for each small barrel would copy the names of what it re-exports.
const MOST_FILES_UNINDEXED: usize = 16;

/// The first file that states `name`, among those that `export *` leads to from `barrel`.
fn behind_stars(db: &dyn Db, project: Project, barrel: File, name: &str) -> Result<File, Gaps> {
    let in_index = |file| {
        let found = barrel_files(db, project, file).names.get(name).copied();
        found.ok_or_else(|| barrel_names(db, project, file).gaps)
    };
    let (mut gaps, mut visited, mut pending) = (Gaps::default(), Vec::new(), vec![barrel]);
    while let Some(file) = pending.pop() {
        if visited.contains(&file) {
            continue;
        } else if visited.len() > MOST_FILES_UNINDEXED {
            return in_index(barrel);
        }
        visited.push(file);
        let surface = surface(db, file);
        if surface.stars.len() > MOST_FILES_UNINDEXED {
            match in_index(file) {
                Ok(file) => return Ok(file),
                Err(more) => gaps.add(more),
            }
        } else if surface.names.binary_search_by(|it| it.as_str().cmp(name)).is_ok() {
            return Ok(file);
        } else {
            gaps.add(push_stars(db, project, file, &mut pending));
        }
    }
    Err(gaps)
}

/// Pushes what the `export *` of `file` lead to, the first one last.
fn push_stars(db: &dyn Db, project: Project, file: File, pending: &mut Vec<File>) -> Gaps {
    let surface = surface(db, file);
    let expected = pending.len() + surface.stars.len();
    pending.extend(surface.stars.iter().rev().filter_map(|specifier| resolve(db, project, file, specifier).file(db)));
    let is_partial = !surface.can_be_starred || pending.len() < expected;
    Gaps { is_partial, broken: surface.is_broken.then(|| file.id(db)) }
}

/// The names that a file exports, apart from what they mean.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Surface {
    pub(crate) names: Vec<Name>,
    pub(crate) stars: Vec<Name>,
    is_broken: bool,
    can_be_starred: bool,
}

#[query(fact = Fact::Surface(file.key(db)))]
pub(crate) fn surface(db: &dyn Db, file: File) -> Surface {
    let Outline { scope, is_broken, is_module, .. } = outline(db, file);
    Surface {
        names: scope.exports.iter().map(|(name, _)| name.clone()).collect(),
        stars: scope.stars.clone(),
        is_broken: *is_broken,
        can_be_starred: *is_module && scope.exports.get(EXPORT_ASSIGNMENT).is_none(),
    }
}

/// Why a barrel may export more than can be seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Gaps {
    is_partial: bool,
    broken: Option<FileId>,
}

impl Gaps {
    fn add(&mut self, more: Gaps) {
        *self = Gaps { is_partial: self.is_partial || more.is_partial, broken: self.broken.or(more.broken) };
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct StarExports {
    names: FxHashMap<Name, File>,
    gaps: Gaps,
    pub(crate) files_digest: u64,
    pub(crate) names_digest: u64,
}

/// The index, for one who finds a name in it and goes on to read that file. A new name elsewhere is of no concern.
pub(crate) fn barrel_files(db: &dyn Db, project: Project, barrel: File) -> &StarExports {
    through(db.keys().id(Fact::BarrelFiles(project.id(db), barrel.key(db))), || star_exports(db, project, barrel))
}

/// The index, for one who has missed a name in it.
pub(crate) fn barrel_names(db: &dyn Db, project: Project, barrel: File) -> &StarExports {
    through(db.keys().id(Fact::BarrelNames(project.id(db), barrel.key(db))), || star_exports(db, project, barrel))
}

/// Indexes a barrel once. Searching it for each tool would cost the product of their numbers.
#[query]
fn star_exports(db: &dyn Db, project: Project, barrel: File) -> StarExports {
    let mut index = StarExports::default();
    let mut visited = FxHashSet::default();
    let (mut pending, mut files, mut contested) = (vec![barrel], Vec::new(), Vec::new());
    while let Some(file) = pending.pop() {
        if !visited.insert(file) {
            continue;
        }
        for name in surface(db, file).names.iter().filter(|name| *name != "default" && *name != EXPORT_ASSIGNMENT) {
            let winner = *index.names.entry(name.clone()).or_insert(file);
            if winner != file {
                contested.push((name, winner.key(db)));
            }
        }
        files.push((file.key(db), &surface(db, file).names));
        index.gaps.add(push_stars(db, project, file, &mut pending));
    }
    index.files_digest = digest(&(Vec::from_iter(files.iter().map(|(file, _)| file)), contested));
    index.names_digest = digest(&(files, index.gaps));
    index
}
