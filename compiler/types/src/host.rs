//! What the evaluator may ask of the files around it.

use std::cmp::Ordering;

use toolc_syntax::{Alias, NodeId, Scope, Symbol};

/// A file, as its host numbers it. Numbers differ from run to run, so no output may depend on their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// A piece of syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: FileId,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    File(FileId),
    /// There is such a module, but it is JSON or JavaScript without declarations.
    Untyped,
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Module,
    Script,
    /// Unreadable, or with a syntax error.
    Broken,
}

#[derive(Clone, Copy, Debug)]
pub enum Export<'a> {
    /// The file that states the export, which `export *` may have led to.
    Found(FileId, &'a Alias),
    Missing,
    /// Not found, but an `export *` leads to a module that is missing, untyped, ambient or has `export =`.
    Unsure,
    /// Not found, but an `export *` leads to this broken file.
    Broken(FileId),
}

/// Declarations that apply without being imported: a script, `declare global` or `declare module`.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub file: FileId,
    /// `None` for the shorthand `declare module "x";`.
    pub scope: Option<&'a Scope>,
    /// The `declare module` that holds this `global` block, whose names are in scope here.
    pub parent: Option<&'a Scope>,
}

pub trait Host<'a> {
    fn kind(&self, file: FileId) -> FileKind;

    /// What the top level of `file` declares or imports under `name`.
    fn local(&self, file: FileId, name: &str) -> Option<&'a Symbol>;

    /// What the module `file` exports under `name`, itself or through `export *`. Augmentations are not included.
    fn export(&self, file: FileId, name: &str) -> Export<'a>;

    fn resolve(&self, from: FileId, specifier: &str) -> Resolution;

    /// The scripts and `declare global` blocks that declare `name`. TypeScript's own libraries are not among them.
    fn globals(&self, name: &str) -> Vec<Block<'a>>;

    /// The `declare module` blocks in modules that declare `name`, each with the specifier that it augments.
    fn augmentations(&self, name: &str) -> Vec<(&'a str, Block<'a>)>;

    /// The `declare module` blocks in scripts that match `specifier`.
    fn ambient_modules(&self, specifier: &str) -> Vec<Block<'a>>;

    /// The order in which fields are listed: by file, with the tool's own last, and then by place in the file.
    fn source_order(&self, left: Site, right: Site) -> Ordering;

    fn exact_optional_property_types(&self) -> bool;

    fn strict_function_types(&self) -> bool;
}
