//! What the evaluator may ask of the files around it.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use toolc_syntax::{Alias, AliasTarget, Body, Code, Declaration, DeclarationKind, NodeId, PlainUses, Scope, Symbol};

use crate::Shape;
use crate::constants::Changes;

/// A file, as its host numbers it. Numbers differ from run to run, so no output may depend on their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

/// A piece of syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: FileId,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resolution {
    File(FileId),
    /// There is such a module, but it is JSON or JavaScript without declarations.
    Untyped,
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Module,
    Script,
    /// Unreadable, or with a syntax error.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// The installed package that holds a file.
#[derive(Clone, Copy, Debug)]
pub struct Package<'a> {
    /// From its `package.json`, whatever it is installed as.
    pub name: &'a str,
    pub version: &'a str,
    /// The file's path inside it, with `/`.
    pub path: &'a str,
}

pub trait Host<'a> {
    fn kind(&self, file: FileId) -> FileKind;

    /// What the top level of `file` declares or imports under `name`.
    fn local(&self, file: FileId, name: &str) -> Option<&'a Symbol>;

    /// As [`Self::local`], but for a plain import it may give the declaration that this leads to, with its module.
    fn meaning(&self, file: FileId, name: &str) -> Option<(FileId, &'a Symbol)> {
        Some((file, self.local(file, name)?))
    }

    /// What the module `file` exports under `name`, itself or through `export *`. Augmentations are not included.
    fn export(&self, file: FileId, name: &str) -> Export<'a>;

    /// Where `file` exports `name`, unless it is plainly a type and no more.
    fn value_export(&self, file: FileId, name: &str) -> Option<Site> {
        let Export::Found(file, alias) = self.export(file, name) else { return None };
        let is_type =
            |it: &Declaration| matches!(it.kind, DeclarationKind::TypeAlias { .. } | DeclarationKind::Interface { .. });
        let symbol = if let AliasTarget::Local(local) = &alias.target { self.local(file, local) } else { None };
        symbol.is_none_or(|symbol| !symbol.declarations.iter().all(is_type)).then_some(Site { file, node: alias.id })
    }

    /// The body that a signature in `file` names. It is parsed now, if nobody has asked before.
    fn body(&self, file: FileId, id: NodeId) -> Option<&'a Body>;

    /// What [`crate::shareable_shape`] gives, if the host keeps that. It is no use for a type in the tool's own file.
    fn shared_shape(&self, _file: FileId, _name: &str) -> Option<&'a Shape> {
        None
    }

    /// Whether `file` is the one that is being compiled.
    fn is_home(&self, _file: FileId) -> bool {
        false
    }

    /// True spares a search for each setting that a tool may export.
    fn exports_only_default(&self, _file: FileId) -> bool {
        false
    }

    /// Whether a function of `file` is worth a look for a tool that it returns.
    fn may_make_tools(&self, _file: FileId, _is_async: bool) -> bool {
        true
    }

    /// Every name that the module `file` exports.
    fn export_names(&self, _file: FileId) -> Option<Vec<toolc_syntax::Name>> {
        None
    }

    /// Whether code that is not followed, such as a package's, is taken to leave a top-level value as it is.
    fn trusts_unseen_code(&self) -> bool {
        false
    }

    /// Those of `file` and its importers whose text may change a member of this name. Only a survey asks.
    fn member_changers(&self, _file: FileId, _member: &str) -> Vec<FileId> {
        Vec::new()
    }

    fn resolve(&self, from: FileId, specifier: &str) -> Resolution;

    /// Whether `specifier` names toolc or the SDK that it stands in for.
    fn is_sdk(&self, specifier: &str) -> bool;

    /// `None` for the app's own source, which includes the linked packages of its workspace.
    fn package(&self, file: FileId) -> Option<Package<'a>>;

    /// See [`toolc_syntax::Outline::has_statements`].
    fn has_statements(&self, file: FileId) -> bool;

    /// All of `file`, which any edit changes. Only the search for changes should ask for it.
    fn code(&self, file: FileId) -> &'a Code;

    /// What [`toolc_syntax::plain_uses`] says of `file`.
    fn plain_uses(&self, file: FileId, name: &str) -> Option<PlainUses>;

    /// What [`crate::constants::changes_to`] finds for a top-level variable of `file`.
    fn changes(&self, file: FileId, name: &str) -> &'a Changes;

    /// The syntax that starts at a byte of `file`, with the top-level name that it is declared under.
    fn node_at(&self, file: FileId, offset: u32) -> Option<(NodeId, &'a Symbol)>;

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
