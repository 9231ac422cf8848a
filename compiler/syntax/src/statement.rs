//! Statements, which only function bodies and a file's [`Code`] hold.

use rustc_hash::FxHashMap;

use crate::{AliasTarget, Bodies, Expr, Key, Name, NameFilter, NodeId, Spans};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Body {
    /// It takes the list of arguments apart.
    pub parameters: Pattern,
    /// What the parameters declare.
    pub names: Box<[Name]>,
    /// The name of a function expression, which is in scope only inside it.
    pub own_name: Option<Name>,
    /// Its names include those of every `var`.
    pub block: Block,
    /// The names in it and in its inner functions, `this` among them.
    pub mentions: NameFilter,
    pub is_arrow: bool,
    pub is_async: bool,
    pub is_generator: bool,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    pub names: Box<[Name]>,
    /// The declarations of functions come first.
    pub statements: Box<[Stmt]>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    Expr(Expr),
    /// Gives a variable, a function or a class its first value. The name is among those of a block around it.
    Declare {
        binder: Binder,
        target: Pattern,
        value: Expr,
    },
    /// A local type or interface.
    Type,
    Return(Option<Expr>),
    Throw(Expr),
    Block(Block),
    If {
        test: Expr,
        then: Block,
        otherwise: Block,
    },
    Loop(Box<Loop>),
    Each(Box<Each>),
    /// The cases share one block.
    Switch {
        value: Expr,
        /// Each test, or `None` for `default`, with the position of its first statement.
        cases: Box<[(Option<Expr>, usize)]>,
        block: Block,
    },
    /// The handler starts by declaring its parameter.
    Try {
        id: NodeId,
        block: Block,
        handler: Option<Block>,
        finalizer: Block,
    },
    Labeled(Name, Block),
    Break(Option<Name>),
    Continue(Option<Name>),
}

/// Functions and classes count as constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    Const,
    Let,
    Var,
}

/// `for (…; …; …)`, `while` or `do`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub id: NodeId,
    pub start: Block,
    pub test: Option<Expr>,
    pub update: Option<Expr>,
    pub body: Block,
    pub tests_first: bool,
}

/// `for…of` or `for…in`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Each {
    pub names: Box<[Name]>,
    pub target: Pattern,
    pub source: Expr,
    pub body: Block,
    pub takes_keys: bool,
}

/// What a declaration, an assignment or a call writes to.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// A name or a member.
    Target(Expr),
    Array {
        id: NodeId,
        elements: Box<[Option<Pattern>]>,
        rest: Option<Box<Pattern>>,
    },
    Object {
        id: NodeId,
        fields: Box<[(Key, Pattern)]>,
        rest: Option<Box<Pattern>>,
    },
    Default {
        pattern: Box<Pattern>,
        value: Expr,
    },
}

/// All that a file runs. Its nodes have ids of their own, which edits to other top-level statements leave unchanged.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// One for each top-level statement. They have no names, since the outline has those. The value of
    /// `export default` is declared as `default`.
    pub statements: Vec<Block>,
    pub bodies: Bodies,
    /// The positions of the statements that mention each name.
    pub mentions: FxHashMap<Name, Vec<u32>>,
    /// How often a variable of each name is given a value, in any scope.
    pub writes: FxHashMap<Name, u32>,
    /// Each local name that an import declares.
    pub imports: Vec<(Name, AliasTarget)>,
    /// Each exported name.
    pub exports: Vec<(Name, AliasTarget)>,
    /// The specifiers of `export * from`.
    pub stars: Vec<Name>,
    pub spans: Spans,
    /// The file passes a limit, so it may do anything.
    pub is_opaque: bool,
}

impl Code {
    /// Stands among the mentions for [`crate::ExprKind::Opaque`].
    pub const ANY_NAME: &str = "*";
    pub(crate) const FIRST_INDEX: u32 = 3 << 30;

    pub fn has(id: NodeId) -> bool {
        id.index >= Self::FIRST_INDEX
    }

    /// What stands among the mentions for `import(specifier)` and `require(specifier)`.
    pub fn loading(specifier: &str) -> Name {
        Name::from_iter(["\"", specifier])
    }

    pub fn mentioning(&self, name: &str) -> &[u32] {
        self.mentions.get(name).map_or(&[], Vec::as_slice)
    }
}
