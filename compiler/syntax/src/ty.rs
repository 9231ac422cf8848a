//! Type syntax, as written. Parentheses are dropped.

use std::sync::Arc;

use crate::{Doc, Expr, Name, Named, NamedList, NodeId, Number};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub id: NodeId,
    /// The comment before a tuple's element, a type argument, a union's member or a type in parentheses.
    pub doc: Option<Arc<Doc>>,
    pub kind: TypeKind,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Keyword(Keyword),
    String(Name),
    Number(Number),
    Boolean(bool),
    BigInt(Name),
    /// `texts` has one more element than `holes`.
    Template {
        texts: Box<[Name]>,
        holes: Box<[Type]>,
    },
    /// `A.B<C>`, or `import("specifier").A.B<C>`.
    Reference(Box<Reference>),
    /// `typeof a.b<C>`, or `typeof import("specifier").a`.
    TypeOf(Box<Reference>),
    Array(Box<Type>),
    Tuple(Box<[TupleElement]>),
    Object(MemberList),
    Union(Box<[Type]>),
    Intersection(Box<[Type]>),
    Function(Box<Signature>),
    Constructor {
        signature: Box<Signature>,
        is_abstract: bool,
    },
    KeyOf(Box<Type>),
    /// `readonly T[]` or `readonly [A, B]`.
    Readonly(Box<Type>),
    UniqueSymbol,
    Index {
        object: Box<Type>,
        index: Box<Type>,
    },
    Mapped(Box<Mapped>),
    Conditional(Box<Conditional>),
    Infer(Box<TypeParameter>),
    This,
    /// `x is T` or `asserts x`, as the result of a function.
    Predicate {
        asserts: bool,
    },
    /// Syntax that has no meaning as a type here.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Keyword {
    Any,
    Unknown,
    Never,
    Void,
    Undefined,
    Null,
    String,
    Number,
    Boolean,
    BigInt,
    Symbol,
    Object,
    Intrinsic,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub import: Option<Name>,
    /// Empty only for a bare `import("specifier")`.
    pub path: Box<[Name]>,
    pub arguments: Box<[Type]>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TupleElement {
    /// For a rest element, the type after the dots.
    pub ty: Type,
    pub arity: Arity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arity {
    Required,
    Optional,
    Rest,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TypeParameter {
    pub name: Name,
    pub constraint: Option<Type>,
    pub default: Option<Type>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Mapped {
    pub parameter: Name,
    pub keys: Type,
    /// The type after `as`.
    pub name: Option<Type>,
    pub value: Option<Type>,
    /// `Some(true)` adds the modifier and `Some(false)` removes it.
    pub readonly: Option<bool>,
    pub optional: Option<bool>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Conditional {
    pub check: Type,
    pub extends: Type,
    pub then: Type,
    pub otherwise: Type,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub type_parameters: Box<[TypeParameter]>,
    /// Without a `this` parameter.
    pub parameters: Box<[Parameter]>,
    pub this: Option<Type>,
    /// `None` where TypeScript would infer it.
    pub result: Option<Type>,
    /// Names the body, which is parsed only for one who asks. See [`crate::bodies`].
    pub body: Option<NodeId>,
    pub is_async: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub id: NodeId,
    /// `None` for a destructuring pattern.
    pub name: Option<Name>,
    pub ty: Option<Type>,
    /// `Optional` with `?` or a default value.
    pub arity: Arity,
    pub default: Option<Expr>,
}

/// The members of an object type or an interface, in source order.
pub type MemberList = NamedList<Member>;

/// A member of an object type, an interface or a class.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Points at the key, where there is one.
    pub id: NodeId,
    pub doc: Option<Arc<Doc>>,
    pub optional: bool,
    pub readonly: bool,
    /// `private`, `protected` or `#name`.
    pub hidden: bool,
    pub kind: MemberKind,
}

impl Member {
    pub fn key(&self) -> Option<&Key> {
        match &self.kind {
            MemberKind::Property { key, .. }
            | MemberKind::Method { key, .. }
            | MemberKind::Getter { key, .. }
            | MemberKind::Setter { key, .. } => Some(key),
            MemberKind::Index { .. } | MemberKind::Call(_) | MemberKind::Construct { .. } => None,
        }
    }
}

impl Named for Member {
    fn name(&self) -> Option<&str> {
        if let Key::Name(name) = self.key()? { Some(name) } else { None }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum MemberKind {
    /// Only a class has initializers.
    Property {
        key: Key,
        ty: Option<Type>,
        initializer: Option<Box<Expr>>,
    },
    Method {
        key: Key,
        signature: Box<Signature>,
        has_body: bool,
    },
    Getter {
        key: Key,
        ty: Option<Type>,
    },
    Setter {
        key: Key,
        ty: Option<Type>,
    },
    Index {
        key: Box<Type>,
        ty: Option<Type>,
    },
    Call(Box<Signature>),
    Construct {
        signature: Box<Signature>,
        has_body: bool,
    },
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// An identifier or a string.
    Name(Name),
    Number(Number),
    Computed(Box<Expr>),
}
