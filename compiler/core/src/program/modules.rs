//! What a file declares and exports.
//!
//! Readers go through one fact a name, so that editing a declaration reruns only those who read it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use toolc_macros::query;
use toolc_syntax::{Alias, Bodies, Body, Code, Dialect, Name, NodeId, Outline, Spans, Symbol, SyntaxError};
use toolc_types::{Export, FileId, FileKind};

use super::barrels::behind_stars;
use super::project::Project;
use crate::disk::File;
use crate::disk::db::Db;

/// `None` if the file can't be read.
pub(super) fn parsed<T>(db: &dyn Db, file: File, parse: impl FnOnce(&str, Dialect) -> T) -> Option<T> {
    Some(parse(file.text(db).as_ref().ok()?, Dialect::of(file.path(db).as_str())))
}

/// An unreadable file has a broken outline, like one with a syntax error.
#[query]
pub(crate) fn outline(db: &dyn Db, file: File) -> Outline {
    db.note_run("outline", file);
    parsed(db, file, toolc_syntax::parse).unwrap_or_else(Outline::broken)
}

/// The outline of a file that only one query reads, as most of an app's are. salsa keeps only its digest, which is
/// enough to tell that editing a function's body changes nothing.
pub(crate) fn outline_to_drop(db: &dyn Db, file: File) -> Outline {
    let taken = handover(db, file).outline.lock().ok().and_then(|mut outline| outline.take());
    taken.map_or_else(|| parsed(db, file, toolc_syntax::parse).unwrap_or_else(Outline::broken), |outline| *outline)
}

struct Handover {
    /// Until it is first asked for.
    outline: Mutex<Option<Box<Outline>>>,
    digest: Option<u64>,
}

impl PartialEq for Handover {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

#[query]
fn handover(db: &dyn Db, file: File) -> Handover {
    let (outline, digest) = parsed(db, file, toolc_syntax::parse_and_digest).unzip();
    Handover { outline: Mutex::new(outline.map(Box::new)), digest }
}

/// The first one in a file that can be read, in a body or not.
#[query]
pub(crate) fn syntax_error(db: &dyn Db, file: File) -> Option<SyntaxError> {
    parsed(db, file, toolc_syntax::syntax_error)?
}

#[query]
fn bodies(db: &dyn Db, file: File, item: u32) -> Option<Bodies> {
    parsed(db, file, |text, dialect| toolc_syntax::bodies(text, dialect, outline(db, file), item))?
}

/// The outer `None` is for a syntax error in the statement that has the body.
#[query(fact)]
pub(crate) fn body(db: &dyn Db, file: File, node: NodeId) -> Option<Option<Arc<Body>>> {
    Some(bodies(db, file, node.item).as_ref()?.get(&node).cloned())
}

/// Positions change with every edit, so no query about a native tool may read this.
#[query]
pub(crate) fn spans(db: &dyn Db, file: File) -> Spans {
    parsed(db, file, toolc_syntax::locate).unwrap_or_default()
}

pub(crate) fn span(db: &dyn Db, file: File, node: NodeId) -> Option<Range<usize>> {
    if Code::has(node) { &code(db, file).spans } else { spans(db, file) }.get(node)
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
        .filter_map(|(node, range)| Some((range.start as u32, (node, names.get(&node.item).copied()?.clone()))));
    named.collect()
}

/// Parses the file again, since an outline has no statements.
#[query]
pub(crate) fn code(db: &dyn Db, file: File) -> Code {
    parsed(db, file, toolc_syntax::code).unwrap_or_default()
}

#[query(copy, fact)]
pub(crate) fn has_statements(db: &dyn Db, file: File) -> bool {
    outline(db, file).has_statements
}

#[query(copy, fact)]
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

#[query(fact)]
pub(crate) fn declaration(db: &dyn Db, file: File, name: &str) -> Option<Arc<Symbol>> {
    outline(db, file).scope.locals.get(name).cloned()
}

/// Whether the first top-level item comes before the second.
#[query(copy, fact)]
pub(crate) fn precedes(db: &dyn Db, file: File, first: u32, second: u32) -> bool {
    precedes_in(outline(db, file), first, second)
}

pub(crate) fn precedes_in(outline: &Outline, first: u32, second: u32) -> bool {
    outline.items.iter().find(|&&item| item == first || item == second) == Some(&first)
}

/// The file that states the export and what it states, or else why none was found.
#[query(fact)]
pub(crate) fn export(
    db: &dyn Db,
    project: Project,
    file: File,
    name: &str,
) -> Result<(FileId, Alias), Export<'static>> {
    find_export(db, project, file, name).map(|(file, alias)| (file, alias.clone()))
}

/// It reads whole outlines, so it is for facts to call.
pub(super) fn find_export<'db>(
    db: &'db dyn Db,
    project: Project,
    file: File,
    name: &str,
) -> Result<(FileId, &'db Alias), Export<'static>> {
    let stated_in = |file: File, outline: &'db Outline| Some((file.id(), outline.scope.exports.get(name)?));
    let own = outline(db, file);
    match stated_in(file, own) {
        _ if own.is_broken => Err(Export::Broken(file.id())),
        Some(found) => Ok(found),
        None if own.scope.stars.is_empty() => Err(Export::Missing),
        None => {
            let file = behind_stars(db, project, file, name)?;
            stated_in(file, outline(db, file)).ok_or(Export::Missing)
        }
    }
}
