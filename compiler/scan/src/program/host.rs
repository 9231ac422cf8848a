//! Answers the evaluator's questions. A scan reads values, so it knows of no global types.

use std::cmp::Ordering;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use toolc_syntax::{Alias, AliasTarget, Body, Code, Name, NodeId, PlainUses, Symbol};
use toolc_types::constants::{Changes, changes_to, trace};
use toolc_types::{Block, Export, FileId, FileKind, Host, Package, Resolution, Site};

use super::{Program, Source};

impl<'a> Program<'a> {
    /// `file`, and the modules that its `export *` lead to. `None` stands for one that is missing.
    fn with_stars(&'a self, file: FileId) -> Vec<Option<FileId>> {
        let (mut found, mut seen, mut next) = (vec![Some(file)], FxHashSet::from_iter([file]), 0);
        while let Some(&module) = found.get(next) {
            let stars = module.and_then(|it| Some((it, &self.source(it).outline()?.scope.stars)));
            for (from, specifier) in stars.into_iter().flat_map(|(from, stars)| stars.iter().map(move |it| (from, it)))
            {
                match self.resolve(from, specifier) {
                    Resolution::File(module) => found.extend(seen.insert(module).then_some(Some(module))),
                    Resolution::Untyped | Resolution::Missing => found.push(None),
                }
            }
            next += 1;
        }
        found
    }
}

impl<'a> Host<'a> for &'a Program<'a> {
    fn kind(&self, file: FileId) -> FileKind {
        if self.source(file).outline().is_some() { FileKind::Module } else { FileKind::Broken }
    }

    fn local(&self, file: FileId, name: &str) -> Option<&'a Symbol> {
        self.source(file).outline()?.scope.locals.get(name).map(|symbol| &**symbol)
    }

    fn export(&self, file: FileId, name: &str) -> Export<'a> {
        /// Of any export of a library, which is known by name.
        static ANY: LazyLock<Alias> =
            LazyLock::new(|| Alias { id: NodeId::default(), doc: None, target: AliasTarget::Local(Name::default()) });
        let own = |file| Some(Export::Found(file, self.source(file).outline()?.scope.exports.get(name)?));
        if let Some(found) = own(file) {
            return found;
        }
        let modules = if name == "default" { vec![Some(file)] } else { self.with_stars(file) };
        let mut files = modules.iter().flatten().copied();
        let library = || files.clone().find(|&it| self.package(it).is_some()).map(|it| Export::Found(it, &ANY));
        let found = files.clone().find_map(own).or_else(library);
        let broken = files.find(|&it| self.kind(it) == FileKind::Broken).map(Export::Broken);
        found.or(broken).unwrap_or(if modules.contains(&None) { Export::Unsure } else { Export::Missing })
    }

    fn export_names(&self, file: FileId) -> Option<Vec<Name>> {
        let mut names = Vec::new();
        for module in self.with_stars(file) {
            let source = Some(self.source(module?)).filter(|it| it.installed.is_none())?;
            let exports = source.outline()?.scope.exports.iter().map(|it| it.0.clone());
            names.extend(exports.filter(|name| module == Some(file) || name != "default"));
        }
        Some(names)
    }

    fn trusts_unseen_code(&self) -> bool {
        true
    }

    fn member_changers(&self, file: FileId, member: &str) -> Vec<FileId> {
        self.dependents(file, Source::may_reexport)
            .into_iter()
            .filter(|&it| self.source(it).may_change(member))
            .collect()
    }

    fn body(&self, file: FileId, id: NodeId) -> Option<&'a Body> {
        self.source(file).body(id)
    }

    fn resolve(&self, from: FileId, specifier: &str) -> Resolution {
        self.resolve_from(&self.source(from).path, specifier)
    }

    fn is_sdk(&self, _: &str) -> bool {
        false
    }

    fn package(&self, file: FileId) -> Option<Package<'a>> {
        let it = self.source(file).installed.as_ref()?;
        Some(Package { name: &it.name, version: &it.version, path: &it.path })
    }

    fn has_statements(&self, file: FileId) -> bool {
        self.source(file).outline().is_some_and(|outline| outline.has_statements)
    }

    fn code(&self, file: FileId) -> &'a Code {
        self.source(file).code()
    }

    fn plain_uses(&self, file: FileId, name: &str) -> Option<PlainUses> {
        toolc_syntax::plain_uses(&self.source(file).text, name)
    }

    fn changes(&self, file: FileId, name: &str) -> &'a Changes {
        let (program, key): (&'a Program, _) = (self, (file, Name::from(name)));
        let known = program.change_positions.borrow().get(&key).copied();
        let position = known.unwrap_or_else(|| {
            let importers = |module, export: &str| program.importers(module, export);
            let traced = |importer, entrance: &str| trace(self, file, importer, entrance);
            let position = program.changes.push(changes_to(self, file, name, importers, traced));
            program.change_positions.borrow_mut().insert(key, position);
            position
        });
        &program.changes[position]
    }

    fn node_at(&self, _: FileId, _: u32) -> Option<(NodeId, &'a Symbol)> {
        None
    }

    fn globals(&self, _: &str) -> Vec<Block<'a>> {
        Vec::new()
    }

    fn augmentations(&self, _: &str) -> Vec<(&'a str, Block<'a>)> {
        Vec::new()
    }

    fn ambient_modules(&self, _: &str) -> Vec<Block<'a>> {
        Vec::new()
    }

    fn source_order(&self, left: Site, right: Site) -> Ordering {
        let key = |site: Site| (&self.source(site.file).path, self.position(site).1);
        key(left).cmp(&key(right))
    }

    fn exact_optional_property_types(&self) -> bool {
        false
    }

    fn strict_function_types(&self) -> bool {
        true
    }
}
