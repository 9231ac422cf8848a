//! Expressions. Parentheses are dropped.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::{Class, Doc, Key, Name, Named, NamedList, NodeId, Pattern, Signature, Type};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub id: NodeId,
    pub kind: ExprKind,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    String(Name),
    /// Includes a negated literal.
    Number(Number),
    Boolean(bool),
    Null,
    Regex {
        source: Name,
        flags: Name,
    },
    /// `texts` has one more element than `holes`.
    Template {
        texts: Box<[Name]>,
        holes: Box<[Expr]>,
    },
    Tagged(Box<Tagged>),
    This,
    /// Includes `undefined`.
    Identifier(Name),
    /// `object.name`, where `index` is a string, or `object[index]`.
    Member {
        object: Box<Expr>,
        index: Box<Expr>,
    },
    Array(Box<[Element]>),
    Object(NamedList<Property>),
    /// An arrow, a function expression or a method.
    Function(Box<Signature>),
    /// The value of `get name() { … }`, which is what this function returns.
    Getter(Box<Signature>),
    Setter(Box<Signature>),
    Class(Box<Class>),
    /// `import("specifier")` or `require("specifier")`, as [`crate::Code::loading`] names it.
    Import(Name),
    Call {
        callee: Box<Expr>,
        arguments: Box<[Element]>,
        type_arguments: Box<[Type]>,
        /// It is part of a chain that has a `?.`.
        is_optional: bool,
    },
    New {
        callee: Box<Expr>,
        arguments: Box<[Element]>,
    },
    As {
        value: Box<Expr>,
        ty: Box<Type>,
    },
    AsConst(Box<Expr>),
    Satisfies {
        value: Box<Expr>,
        ty: Box<Type>,
    },
    NonNull(Box<Expr>),
    /// Includes `await` and `delete`.
    Unary {
        operator: &'static str,
        operand: Box<Expr>,
    },
    /// Operands joined from the left by one operator, so that a long chain is not a deep tree. `,` is one.
    Binary {
        operator: &'static str,
        operands: Box<[Expr]>,
    },
    Conditional {
        test: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Assign {
        /// For `+=` and its kind, the binary operator.
        operator: Option<&'static str>,
        target: Box<Pattern>,
        value: Box<Expr>,
    },
    /// `++` or `--`
    Update {
        step: i8,
        is_prefix: bool,
        target: Box<Expr>,
    },
    /// Anything else, with the expressions that are written in it. `super` is one that has only `this`.
    Other(Box<[Expr]>),
    /// Code that may do anything to any name: `eval`, `with`, or what nests too deeply to copy.
    Opaque,
}

/// ``tag`text${hole}` ``
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Tagged {
    pub tag: Expr,
    /// Each as it reads, unless it has a bad escape, and as it is written. Empty if UTF-8 can't hold them.
    pub texts: Box<[(Option<Name>, Name)]>,
    pub holes: Box<[Expr]>,
}

impl Expr {
    /// Without the assertions around it, which say nothing of its value.
    pub fn uncast(&self) -> &Expr {
        match &self.kind {
            ExprKind::As { value, .. }
            | ExprKind::Satisfies { value, .. }
            | ExprKind::AsConst(value)
            | ExprKind::NonNull(value) => value.uncast(),
            _ => self,
        }
    }

    /// The two sides of `object.name`, `object[index]` or `object?.name`.
    pub fn as_member(&self) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            ExprKind::Member { object, index } => Some((object, index)),
            ExprKind::Binary { operator: OPTIONAL_MEMBER, operands } => Some((&operands[0], &operands[1])),
            _ => None,
        }
    }

    /// The name of the variable that it is. `this` counts as one.
    pub fn as_variable(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Identifier(name) => Some(name),
            ExprKind::This => Some("this"),
            _ => None,
        }
    }
}

/// The operator of `object?.key`, whose operands are the object and the key.
pub const OPTIONAL_MEMBER: &str = "?.";

/// An array element or an argument.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub is_spread: bool,
    pub value: Expr,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// `id` points at the key.
    Field {
        id: NodeId,
        doc: Option<Arc<Doc>>,
        key: Key,
        value: Expr,
    },
    Spread(Expr),
}

impl Named for Property {
    fn name(&self) -> Option<&str> {
        if let Property::Field { key: Key::Name(name), .. } = self { Some(name) } else { None }
    }
}

/// A JavaScript number that compares by its bits, with `-0` read as `0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number(u64);

impl Number {
    pub fn new(value: f64) -> Self {
        Self((value + 0.0).to_bits())
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.get().total_cmp(&other.get())
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Prints as JavaScript's `String(number)` does.
impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // ryu takes long to drop the zeros of a small whole number, which is what most bounds are.
        match self.get() as i32 {
            whole if f64::from(whole) == self.get() => write!(formatter, "{whole}"),
            _ => formatter.write_str(ryu_js::Buffer::new().format(self.get())),
        }
    }
}
