//! The part of expression syntax that constants and `typeof` need. Parentheses are dropped.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::{Doc, Key, Name, NodeId, Signature, Type};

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
    /// Includes `undefined`.
    Identifier(Name),
    /// `object.name`, where `index` is a string, or `object[index]`.
    Member {
        object: Box<Expr>,
        index: Box<Expr>,
    },
    Array(Box<[Element]>),
    Object(Box<[Property]>),
    /// An arrow, a function expression or a method.
    Function(Box<Signature>),
    /// The value of `get name() { … }`, which is what this function returns.
    Getter(Box<Signature>),
    Call {
        callee: Box<Expr>,
        arguments: Box<[Element]>,
        /// The first one, as in `z.custom<T>()`.
        type_argument: Option<Box<Type>>,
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
    Unary {
        operator: &'static str,
        operand: Box<Expr>,
    },
    /// Operands joined from the left by one operator, so that a long chain is not a deep tree.
    Binary {
        operator: &'static str,
        operands: Box<[Expr]>,
    },
    Conditional {
        test: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// Anything else.
    Opaque,
}

/// The operator of `object?.key`, whose operands are the object and the key.
pub const OPTIONAL_MEMBER: &str = "?.";
/// The operator of a default in a pattern, which replaces only `undefined`.
pub const OR_DEFAULT: &str = "=";

/// What a function returns, where that can be said without its statements.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Body {
    /// The `constants` are its own, and the names in the patterns of its parameters.
    Builds { constants: Box<[(Name, Expr)]>, result: Expr },
    /// It returns the argument at this position, after code that may do anything else.
    PassesOn(usize),
}

impl Body {
    /// How a body refers to the argument for a parameter that is a pattern.
    pub fn unnamed(position: usize) -> Name {
        format!("#{position}").into()
    }
}

/// An array element or an argument.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub is_spread: bool,
    pub value: Expr,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// `id` points at the key. The value of a setter is opaque.
    Field {
        id: NodeId,
        doc: Option<Arc<Doc>>,
        key: Key,
        value: Expr,
    },
    Spread(Expr),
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
