//! The outline of a file: what other files can learn from it.
//!
//! An outline holds imports, exports, declarations and doc comments. It has no function bodies, and compares no offsets,
//! so moving code or editing a body leaves it equal, and recomputation stops here. Diagnostics hold a [`NodeId`] and look
//! up its position when they are rendered.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::{Doc, Expr, Member, MemberList, Named, NamedList, Property, Signature, Type, TypeParameter};

pub type Name = compact_str::CompactString;

/// The name under which a scope exports the operand of `export =`.
pub const EXPORT_ASSIGNMENT: &str = "export=";

/// Names a piece of syntax in one file. Edits to other top-level statements leave it unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeId {
    /// Stands for the top-level statement.
    pub item: u32,
    /// Grows in source order among the members of that statement.
    pub index: u32,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Outline {
    pub scope: Scope,
    /// False for a script, whose declarations are global.
    pub is_module: bool,
    /// Its top level does more than declare, and so may change a constant as it loads.
    pub has_statements: bool,
    pub ambient_blocks: Vec<AmbientBlock>,
    /// Every [`NodeId::item`], in source order.
    pub items: Vec<u32>,
    /// The file passes a limit, or has a syntax error that no function body confines. The rest is then empty.
    pub is_broken: bool,
    /// The functions that [`crate::parse_and_digest`] has left out.
    pub helpers: Vec<Name>,
    pub(crate) statements: Statements,
}

impl Outline {
    pub fn broken() -> Outline {
        Outline { is_broken: true, ..Outline::default() }
    }
}

/// The top-level statements that have function bodies, in source order. They are no part of what an outline says, so
/// they never make two outlines differ.
#[derive(Debug, Default, Eq)]
pub(crate) struct Statements(pub(crate) Vec<Statement>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Statement {
    pub(crate) bytes: Range<usize>,
    /// Its part of [`Outline::items`].
    pub(crate) items: Range<usize>,
}

impl PartialEq for Statements {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Statements {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// `declare global { … }` or `declare module "specifier" { … }`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AmbientBlock {
    /// `None` for `global`.
    pub specifier: Option<Name>,
    /// `None` for the shorthand `declare module "x";`, whose imports are all `any`.
    pub scope: Option<Scope>,
}

/// The body of a file, a namespace or an ambient block.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    /// What is declared or imported here. An anonymous default export is the local `default`.
    pub locals: NameMap<Arc<Symbol>>,
    /// Includes what an ambient context exports implicitly.
    pub exports: NameMap<Alias>,
    /// The specifiers of `export * from`.
    pub stars: Vec<Name>,
}

/// All the declarations of one name in one scope, in source order.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub name: Name,
    pub declarations: SmallVec<[Declaration; 1]>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// Points at the declared name.
    pub id: NodeId,
    pub doc: Option<Arc<Doc>>,
    pub kind: DeclarationKind,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum DeclarationKind {
    TypeAlias {
        parameters: Box<[TypeParameter]>,
        ty: Type,
    },
    Interface {
        parameters: Box<[TypeParameter]>,
        extends: Box<[Type]>,
        members: MemberList,
    },
    Class(Box<Class>),
    Enum {
        members: NamedList<EnumMember>,
        is_ambient: bool,
    },
    Namespace(Box<Scope>),
    /// A destructured variable has neither a type nor an initializer, unless the pattern is a plain `{ a, b: c }`.
    Variable {
        is_const: bool,
        ty: Option<Type>,
        initializer: Option<Expr>,
    },
    /// One overload, or the implementation.
    Function {
        signature: Box<Signature>,
        has_body: bool,
    },
    Import(AliasTarget),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Class {
    pub parameters: Box<[TypeParameter]>,
    /// The base class, as an expression with its type arguments.
    pub extends: Option<(Expr, Box<[Type]>)>,
    /// Includes parameter properties. Constructors are [`crate::MemberKind::Construct`], without a result.
    pub members: Box<[Member]>,
    pub statics: Box<[Member]>,
    /// The getters and setters that have bodies, static or not.
    pub accessors: Box<[Property]>,
    /// Its decorators and static blocks.
    pub effects: Box<[Expr]>,
    pub is_abstract: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct EnumMember {
    pub id: NodeId,
    pub doc: Option<Arc<Doc>>,
    pub name: Name,
    pub initializer: Option<Expr>,
    /// How far back the nearest member with an initializer is, or else the first member.
    pub distance: u32,
}

impl Named for EnumMember {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }
}

/// One exported name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alias {
    pub id: NodeId,
    /// The comment on `export default name` or `export { … }`. A declaration holds its own.
    pub doc: Option<Arc<Doc>>,
    pub target: AliasTarget,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AliasTarget {
    /// A name in scope, with every meaning that it has.
    Local(Name),
    /// `a.b.c`, as in `import x = a.b.c` or `export default a.b`.
    Path(Box<[Name]>),
    /// One export of a module, which may be `default`.
    Export { specifier: Name, name: Name },
    /// `* as x`
    Namespace { specifier: Name },
    /// `import x = require("…")`
    Require { specifier: Name },
}

impl AliasTarget {
    pub fn specifier(&self) -> Option<&Name> {
        match self {
            AliasTarget::Export { specifier, .. }
            | AliasTarget::Namespace { specifier }
            | AliasTarget::Require { specifier } => Some(specifier),
            AliasTarget::Local(_) | AliasTarget::Path(_) => None,
        }
    }
}

/// A map sorted by name. Most scopes hold a handful of entries, where a hash table costs more.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NameMap<T>(Vec<(Name, T)>);

impl<T> NameMap<T> {
    /// Of several entries with one name the first stays, and `merge` is given each later one with it.
    pub(crate) fn new(mut entries: Vec<(Name, T)>, merge: impl Fn(&mut T, &mut T)) -> Self {
        entries.sort_by(|left, right| name_order(&left.0, &right.0));
        entries.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            is_same.then(|| merge(&mut later.1, &mut first.1)).is_some()
        });
        Self(entries)
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&T> {
        // Names mostly differ in length, so telling them apart is far quicker than ordering them.
        const FEW: usize = 12;
        let index = match self.0.len() {
            ..=FEW => self.0.iter().position(|(key, _)| key.len() == name.len() && key.as_bytes() == name.as_bytes()),
            _ => self.0.binary_search_by(|(key, _)| name_order(key, name)).ok(),
        };
        Some(&self.0[index?].1)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &T)> {
        self.0.iter().map(|(name, value)| (name, value))
    }
}

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The order of `str`. Most names differ in their first byte, which spares a call.
#[inline]
pub fn name_order(left: &str, right: &str) -> std::cmp::Ordering {
    left.bytes().next().cmp(&right.bytes().next()).then_with(|| left.cmp(right))
}
