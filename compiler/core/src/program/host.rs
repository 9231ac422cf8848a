//! Answers the evaluators' questions from queries.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use toolc_syntax::{Body, Changes, Name, NodeId, Outline, Symbol};
use toolc_types::{Block, Export, FileId, FileKind, Host, Package, Resolution, Site};

use crate::disk::File;
use crate::disk::db::Db;
use crate::program::ambient::{Ambient, Ambients, BlockIndex};
use crate::program::installed::package;
use crate::program::modules::{
    body, changes, declaration, declaration_without_memo, export, file_kind, has_statements, kind_of, nodes_by_offset,
    outline, precedes, precedes_in,
};
use crate::program::project::Project;
use crate::program::resolve::resolve;
use crate::program::tsconfig::TsConfig;
use crate::text::relative;

/// Serves the evaluation of one file: a tool, a route's entry or the config.
pub(crate) struct FileHost<'db> {
    pub(crate) db: &'db dyn Db,
    project: Project,
    pub(crate) home: FileId,
    /// Read directly. An edit to it nearly always matters, so a query for each name would only cost time.
    outline: &'db Outline,
    is_in_query: bool,
    reads: RefCell<SmallVec<[FileId; 16]>>,
    /// Each name of an import asks where it leads.
    imports: RefCell<FxHashMap<(FileId, Name), Resolution>>,
    ambients: OnceCell<Ambients<'db>>,
    tsconfig: OnceCell<&'db TsConfig>,
    /// A broken file that may declare a name which was looked up, or say where an import leads.
    pub(crate) doubt: Cell<Option<FileId>>,
}

impl<'db> FileHost<'db> {
    pub(crate) fn new(db: &'db dyn Db, project: Project, home: File) -> Self {
        Self { is_in_query: true, ..Self::outside_queries(db, project, home, outline(db, home)) }
    }

    /// For a result that salsa won't keep.
    pub(crate) fn outside_queries(db: &'db dyn Db, project: Project, home: File, outline: &'db Outline) -> Self {
        let (home, (ambients, tsconfig, doubt)) = (home.id(db), Default::default());
        Self {
            db,
            project,
            home,
            outline,
            is_in_query: false,
            reads: RefCell::new(smallvec![home]),
            imports: RefCell::default(),
            ambients,
            tsconfig,
            doubt,
        }
    }

    /// The files read so far, each once, in the order of reading.
    pub(crate) fn reads(&self) -> Vec<FileId> {
        let mut seen = FxHashSet::default();
        self.reads.borrow().iter().copied().filter(|&id| seen.insert(id)).collect()
    }

    pub(crate) fn read(&self, id: FileId) -> File {
        let mut reads = self.reads.borrow_mut();
        if reads.last() != Some(&id) {
            reads.push(id);
        }
        File::with_id(self.db, id)
    }

    /// `None` if reading all of it would make the evaluation depend on too much.
    fn whole_outline(&self, file: FileId) -> Option<&'db Outline> {
        (file == self.home).then_some(self.outline)
    }

    fn ambient_blocks(
        &self,
        name: &str,
        pick: fn(Ambient<'db>) -> &'db [(FileId, BlockIndex)],
    ) -> impl Iterator<Item = (&'db str, Block<'db>)> {
        let ambient = self.ambients.get_or_init(|| Ambients::of(self.db, self.project)).get(name);
        self.doubt_from(ambient.doubt);
        pick(ambient).iter().map(|&(file, index)| self.block(file, index))
    }

    fn tsconfig(&self) -> &'db TsConfig {
        self.tsconfig.get_or_init(|| self.project.tsconfig(self.db))
    }

    fn doubt_from(&self, file: Option<FileId>) {
        if let Some(file) = file.filter(|&file| file != self.home) {
            self.doubt.set(Some(file));
        }
    }

    fn block(&self, file: FileId, index: BlockIndex) -> (&'db str, Block<'db>) {
        let outline = outline(self.db, self.read(file));
        let Some(index) = index else {
            return ("", Block { file, scope: Some(&outline.scope), parent: None });
        };
        let block = &outline.ambient_blocks[index];
        // A block is listed after those inside it, and shares its top-level item with them.
        let item = |block: &'db toolc_syntax::AmbientBlock| {
            Some(block.scope.as_ref()?.locals.iter().next()?.1.declarations[0].id.item)
        };
        let parent = outline.ambient_blocks[index + 1..].iter().find(|outer| outer.specifier.is_some());
        let parent = parent.filter(|&outer| block.specifier.is_none() && item(outer) == item(block));
        let parent = parent.and_then(|outer| outer.scope.as_ref());
        (block.specifier.as_deref().unwrap_or_default(), Block { file, scope: block.scope.as_ref(), parent })
    }
}

impl<'db> Host<'db> for FileHost<'db> {
    fn kind(&self, file: FileId) -> FileKind {
        self.whole_outline(file).map_or_else(|| file_kind(self.db, self.read(file)), kind_of)
    }

    fn local(&self, file: FileId, name: &str) -> Option<&'db Symbol> {
        match self.whole_outline(file) {
            Some(outline) => outline.scope.locals.get(name).map(|symbol| &**symbol),
            None if self.is_in_query => declaration(self.db, self.read(file), name.into()).as_deref(),
            None => declaration_without_memo(self.db, self.read(file), name),
        }
    }

    fn export(&self, file: FileId, name: &str) -> Export<'db> {
        if file == self.home && !self.outline.is_broken && self.outline.scope.stars.is_empty() {
            return self.outline.scope.exports.get(name).map_or(Export::Missing, |alias| Export::Found(file, alias));
        }
        let found = export(self.db, self.project, self.read(file), name.into()).borrowed();
        if let Export::Found(file, _) = found {
            self.read(file);
        }
        found
    }

    fn body(&self, file: FileId, id: NodeId) -> Option<&'db Body> {
        let found = body(self.db, self.read(file), id).as_ref();
        self.doubt.set(self.doubt.get().or(found.is_none().then_some(file)));
        found?.as_deref()
    }

    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        *self.imports.borrow_mut().entry((from, specifier.into())).or_insert_with(|| {
            let resolved = resolve(self.db, self.project, File::with_id(self.db, from), specifier);
            self.doubt_from(resolved.bad_manifest);
            resolved.target
        })
    }

    fn is_sdk(&self, specifier: &str) -> bool {
        crate::flavour::is_sdk(specifier)
    }

    fn package(&self, file: FileId) -> Option<Package<'db>> {
        package(self.db, self.project.root(self.db), File::with_id(self.db, file))
    }

    fn has_statements(&self, file: FileId) -> bool {
        self.whole_outline(file)
            .map_or_else(|| has_statements(self.db, self.read(file)), |outline| outline.has_statements)
    }

    fn changes(&self, file: FileId) -> &'db Changes {
        changes(self.db, self.read(file))
    }

    fn node_at(&self, file: FileId, offset: u32) -> Option<(NodeId, &'db Symbol)> {
        let (node, name) = nodes_by_offset(self.db, self.read(file)).get(&offset)?;
        Some((*node, self.local(file, name)?))
    }

    fn globals(&self, name: &str) -> Vec<Block<'db>> {
        self.ambient_blocks(name, |it| it.globals).map(|(_, block)| block).collect()
    }

    fn augmentations(&self, name: &str) -> Vec<(&'db str, Block<'db>)> {
        self.ambient_blocks(name, |it| it.augmentations).collect()
    }

    fn ambient_modules(&self, specifier: &str) -> Vec<Block<'db>> {
        self.ambient_blocks(specifier, |it| it.modules).map(|(_, block)| block).collect()
    }

    fn source_order(&self, left: Site, right: Site) -> Ordering {
        if left.file != right.file {
            let path = |file| relative(File::with_id(self.db, file).path(self.db), self.project.root(self.db));
            let is_home = |site: Site| site.file == self.home;
            return is_home(left).cmp(&is_home(right)).then_with(|| path(left.file).cmp(&path(right.file)));
        }
        if left.node.item == right.node.item {
            return left.node.index.cmp(&right.node.index);
        }
        let (first, second) = (left.node.item, right.node.item);
        let is_first = match self.whole_outline(left.file) {
            Some(outline) => precedes_in(outline, first, second),
            None => precedes(self.db, self.read(left.file), first, second),
        };
        if is_first { Ordering::Less } else { Ordering::Greater }
    }

    fn strict_function_types(&self) -> bool {
        self.tsconfig().strict_function_types
    }

    fn exact_optional_property_types(&self) -> bool {
        self.tsconfig().exact_optional_property_types
    }
}
