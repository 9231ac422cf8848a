//! Answers the evaluators' questions from queries.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_macros::query;
use toolc_syntax::{Body, Code, Name, NodeId, Outline, PlainUses, Scope, Symbol};
use toolc_types::constants::Changes;
use toolc_types::{Block, Export, FileId, FileKind, Host, Package, Resolution, Shape, Site};

use crate::disk::File;
use crate::disk::db::Db;
use crate::program::ambient::{Ambient, Ambients, BlockIndex, ambients};
use crate::program::barrels::{Surface, surface};
use crate::program::changes::{changes, plain_uses};
use crate::program::installed::package;
use crate::program::meaning::{imported, meaning};
use crate::program::modules::{
    body, code, declaration, export, file_kind, has_statements, kind_of, nodes_by_offset, outline, parsed, precedes,
    precedes_in,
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
    outline: Option<&'db Outline>,
    /// The file that the last import led to, which is therefore known to be a module.
    last_module: Cell<Option<FileId>>,
    /// Whether to search importers for changes to a constant. False for the settings that decide which files there are.
    pub(crate) minds_importers: bool,
    /// Each name of an import asks where it leads.
    imports: RefCell<FxHashMap<(FileId, Name), Resolution>>,
    ambients: OnceCell<Ambients>,
    tsconfig: OnceCell<&'db TsConfig>,
    /// A broken file that may declare a name which was looked up, or say where an import leads.
    pub(crate) doubt: Cell<Option<FileId>>,
}

impl<'db> FileHost<'db> {
    pub(crate) fn new(db: &'db dyn Db, project: Project, home: File) -> Self {
        Self::with_outline(db, project, home, Some(outline(db, home)))
    }

    /// It reads no file as a whole.
    pub(super) fn without_home(db: &'db dyn Db, project: Project) -> Self {
        Self::with_outline(db, project, File(project.0), None)
    }

    /// Without an `outline`, it reads `home` one declaration at a time, as it does any other file.
    pub(crate) fn with_outline(db: &'db dyn Db, project: Project, home: File, outline: Option<&'db Outline>) -> Self {
        let (home, (ambients, tsconfig, doubt)) = (home.id(), Default::default());
        Self {
            db,
            project,
            home,
            outline,
            last_module: Cell::default(),
            minds_importers: true,
            imports: RefCell::default(),
            ambients,
            tsconfig,
            doubt,
        }
    }

    /// `None` if reading all of it would make the evaluation depend on too much.
    fn whole_outline(&self, file: FileId) -> Option<&'db Outline> {
        self.outline.filter(|_| file == self.home)
    }

    fn ambients(&self) -> Ambients {
        *self.ambients.get_or_init(|| ambients(self.db, self.project))
    }

    fn ambient_blocks(
        &self,
        ambient: Option<&'db Ambient>,
        pick: fn(&Ambient) -> &Vec<(File, BlockIndex)>,
    ) -> impl Iterator<Item = (&'db str, Block<'db>)> {
        self.doubt_from(ambient.and_then(|it| it.doubt).map(File::id));
        ambient.into_iter().flat_map(pick).map(|&(file, index)| self.block(file.id(), index))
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
        let outline = outline(self.db, file.into());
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

#[query]
fn shared_shape(db: &dyn Db, project: Project, file: File, name: &str) -> Option<Shape> {
    let host = FileHost::without_home(db, project);
    toolc_types::shareable_shape(&host, file.id(), name).filter(|_| host.doubt.get().is_none())
}

/// Such as `tool`, `createTool` or `defineTool`.
fn has_a_maker(outline: &Outline) -> bool {
    outline.scope.locals.iter().map(|it| it.0).chain(&outline.helpers).any(|name| name.ends_with("ool"))
}

#[query(copy, fact)]
fn names_a_maker(db: &dyn Db, file: File) -> bool {
    has_a_maker(outline(db, file))
}

#[query(copy, fact)]
fn may_spell_a_tool(db: &dyn Db, file: File) -> bool {
    parsed(db, file, |text, _| ["description:", "description,", "Schema:", "ool("].iter().any(|it| text.contains(it)))
        == Some(true)
}

impl<'db> Host<'db> for FileHost<'db> {
    fn kind(&self, file: FileId) -> FileKind {
        match self.whole_outline(file) {
            Some(outline) => kind_of(outline),
            None if self.last_module.get() == Some(file) => FileKind::Module,
            None => file_kind(self.db, file.into()),
        }
    }

    fn local(&self, file: FileId, name: &str) -> Option<&'db Symbol> {
        match self.whole_outline(file) {
            Some(outline) if outline.helpers.iter().any(|helper| helper == name) => {
                let symbol = declaration(self.db, file.into(), name).as_deref();
                self.doubt.set(self.doubt.get().or(symbol.is_none().then_some(file)));
                symbol
            }
            Some(outline) => outline.scope.locals.get(name).map(|symbol| &**symbol),
            None => declaration(self.db, file.into(), name).as_deref(),
        }
    }

    fn meaning(&self, file: FileId, name: &str) -> Option<(FileId, &'db Symbol)> {
        let (found, symbol) = match self.whole_outline(file).map(|_| self.local(file, name)) {
            None => meaning(self.db, self.project, file.into(), name).as_ref()?,
            Some(own) => match imported(self.db, self.project, self.ambients(), file.into(), own?) {
                Some(declared) => declared,
                None => return Some((file, own?)),
            },
        };
        if found.id() != file {
            self.last_module.set(Some(found.id()));
        }
        Some((found.id(), symbol))
    }

    fn export(&self, file: FileId, name: &str) -> Export<'db> {
        if let Some(outline) = self.whole_outline(file).filter(|it| !it.is_broken && it.scope.stars.is_empty()) {
            return outline.scope.exports.get(name).map_or(Export::Missing, |alias| Export::Found(file, alias));
        }
        let found = export(self.db, self.project, file.into(), name).as_ref();
        found.map_or_else(|absent| *absent, |(file, alias)| Export::Found(*file, alias))
    }

    fn body(&self, file: FileId, id: NodeId) -> Option<&'db Body> {
        let found = body(self.db, file.into(), id).as_ref();
        self.doubt.set(self.doubt.get().or(found.is_none().then_some(file)));
        found?.as_deref()
    }

    fn shared_shape(&self, file: FileId, name: &str) -> Option<&'db Shape> {
        // A host without a home is itself computing a shared shape, so asking it for another could form a cycle.
        let is_shared = file != self.home && self.home != File(self.project.0).id() && self.package(file).is_none();
        is_shared.then(|| shared_shape(self.db, self.project, file.into(), name).as_ref())?
    }

    fn may_make_tools(&self, file: FileId, is_async: bool) -> bool {
        self.whole_outline(file).map_or_else(|| names_a_maker(self.db, file.into()), has_a_maker)
            || !is_async && may_spell_a_tool(self.db, file.into())
    }

    fn export_names(&self, file: FileId) -> Option<Vec<Name>> {
        let own = self.whole_outline(file)?;
        let (mut names, mut visited) =
            (Vec::from_iter(own.scope.exports.iter().map(|it| it.0.clone())), FxHashSet::default());
        let mut pending = Vec::from_iter(own.scope.stars.iter().map(|star| (File::from(file), star)));
        while let Some((from, star)) = pending.pop() {
            let module = resolve(self.db, self.project, from, star).file().filter(|it| !it.is_in_package(self.db));
            let Some(module) = module.filter(|&it| visited.insert(it)) else { continue };
            let Surface { names: more, stars, .. } = surface(self.db, module);
            names.extend(more.iter().filter(|name| *name != "default").cloned());
            pending.extend(stars.iter().map(|(star, _)| (module, star)));
        }
        names.sort_unstable();
        names.dedup();
        Some(names)
    }

    fn exports_only_default(&self, file: FileId) -> bool {
        let is_alone =
            |scope: &Scope| scope.stars.is_empty() && scope.exports.iter().all(|(name, _)| name == "default");
        self.whole_outline(file).is_some_and(|outline| is_alone(&outline.scope))
    }

    fn is_home(&self, file: FileId) -> bool {
        file == self.home
    }

    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        *self.imports.borrow_mut().entry((from, specifier.into())).or_insert_with(|| {
            let resolved = resolve(self.db, self.project, File::from(from), specifier);
            self.doubt_from(resolved.bad_manifest);
            resolved.target
        })
    }

    fn is_sdk(&self, specifier: &str) -> bool {
        crate::flavour::is_sdk(specifier)
    }

    fn package(&self, file: FileId) -> Option<Package<'db>> {
        package(self.db, self.project.root(self.db), File::from(file))
    }

    fn has_statements(&self, file: FileId) -> bool {
        self.whole_outline(file).map_or_else(|| has_statements(self.db, file.into()), |outline| outline.has_statements)
    }

    fn code(&self, file: FileId) -> &'db Code {
        code(self.db, file.into())
    }

    fn plain_uses(&self, file: FileId, name: &str) -> Option<PlainUses> {
        plain_uses(self.db, file.into(), name).clone()
    }

    fn changes(&self, file: FileId, name: &str) -> &'db Changes {
        changes(self.db, self.project, file.into(), self.minds_importers, name)
    }

    fn node_at(&self, file: FileId, offset: u32) -> Option<(NodeId, &'db Symbol)> {
        let (node, name) = nodes_by_offset(self.db, file.into()).get(&offset)?;
        Some((*node, self.local(file, name)?))
    }

    fn globals(&self, name: &str) -> Vec<Block<'db>> {
        self.ambient_blocks(self.ambients().declaring_global(self.db, name), |it| &it.globals)
            .map(|(_, block)| block)
            .collect()
    }

    fn augmentations(&self, name: &str) -> Vec<(&'db str, Block<'db>)> {
        self.ambient_blocks(self.ambients().augmenting(self.db, name), |it| &it.augmentations).collect()
    }

    fn ambient_modules(&self, specifier: &str) -> Vec<Block<'db>> {
        self.ambient_blocks(self.ambients().declaring_module(self.db, specifier), |it| &it.modules)
            .map(|(_, block)| block)
            .collect()
    }

    fn source_order(&self, left: Site, right: Site) -> Ordering {
        if left.file != right.file {
            let path = |file| relative(File::from(file).path(self.db), self.project.root(self.db));
            let is_home = |site: Site| site.file == self.home;
            return is_home(left).cmp(&is_home(right)).then_with(|| path(left.file).cmp(&path(right.file)));
        }
        if left.node.item == right.node.item {
            return left.node.index.cmp(&right.node.index);
        }
        let (first, second) = (left.node.item, right.node.item);
        let is_first = match self.whole_outline(left.file) {
            Some(outline)
                if [first, second].iter().all(|it| outline.helpers.is_empty() || outline.items.contains(it)) =>
            {
                precedes_in(outline, first, second)
            }
            _ => precedes(self.db, left.file.into(), first, second),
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
