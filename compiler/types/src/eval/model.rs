//! Types as the evaluator holds them. They are interned: equal ids mean equal types, though not the reverse.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use bumpalo::Bump;
use toolc_syntax::{self as syntax, MemberList, Number, TypeParameter};

use super::builtins::Builtin;
use super::env::Env;
use super::lazy::Lazy;
use super::mapped::MappedType;
use super::members::Collection;
use super::names::Entity;
use super::signature::Callable;
use super::unlisted::Unlisted;
use super::values::ExprPosition;
use super::{Evaluator, Map, Sequence, map};
use crate::libraries::{SchemaId, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Ty(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind<'e> {
    Any,
    Unknown,
    Never,
    Void,
    Undefined,
    /// The `undefined` that `?` adds under `exactOptionalPropertyTypes`.
    Missing,
    Null,
    String,
    Number,
    BigInt,
    Symbol,
    NonPrimitive,
    BooleanLiteral(bool),
    StringLiteral(&'e str),
    NumberLiteral(Number),
    BigIntLiteral(&'e str),
    /// Holds the name of the property that it is the key of.
    UniqueSymbol(&'e str),
    EnumMember {
        owner: Entity<'e>,
        value: Ty,
    },
    Template {
        texts: &'e [&'e str],
        holes: &'e [Ty],
    },
    /// Sorted by id.
    Union(&'e [Ty]),
    Intersection(&'e [Ty]),
    Array {
        element: Lazy<'e>,
        readonly: bool,
    },
    Tuple {
        elements: &'e [Element<'e>],
        readonly: bool,
    },
    Object(Object<'e>),
    Builtin(Ref<'e, Builtin>, &'e [Lazy<'e>]),
    /// The names of the methods of a built-in type, which depend on the program's libraries.
    MethodNames(Ref<'e, Builtin>),
    Unlisted(Unlisted<'e>),
    /// Stands for `infer X` while the pattern around it is matched.
    Variable(Ref<'e, TypeParameter>),
    /// A type argument of a call that has not been worked out. Only a binding has it.
    Pending(Lazy<'e>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Object<'e> {
    Empty,
    Literal(Ref<'e, MemberList>, Env),
    Mapped(&'e MappedType<'e>),
    /// Of an interface or a class.
    Instance(Entity<'e>, &'e [Lazy<'e>]),
    /// A value can have properties that only assignments declare.
    Function {
        callables: &'e [Callable<'e>],
        is_value: bool,
    },
    Value(Ref<'e, [syntax::Property]>, Env, ExprPosition<'e>),
    Enum(Entity<'e>),
    /// The constructor of a class, with its static members.
    Class(Entity<'e>),
    /// The values of a schema of an object or a record.
    Validated(SchemaId, Side),
    /// A library's schema itself, with the annotation of its constant. Only the types that infer its values can look inside.
    Schema(SchemaId, Option<Ty>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Element<'e> {
    /// Includes `undefined` if the element is optional.
    pub ty: Lazy<'e>,
    pub slot: TupleSlot,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TupleSlot {
    Required,
    Optional,
    /// Any number of elements of this type.
    Rest,
    /// The type is itself an array or a tuple. In a finished tuple it can only be a [`Kind::Variable`].
    Spread,
}

impl TupleSlot {
    pub fn is_fixed(self) -> bool {
        matches!(self, TupleSlot::Required | TupleSlot::Optional)
    }
}

macro_rules! constants {
    ($($position:literal $name:ident = $kind:expr,)*) => {
        impl Ty {
            $(pub const $name: Ty = Ty($position);)*
        }
        fn constants<'e>() -> impl Iterator<Item = Kind<'e>> {
            [$($kind),*].into_iter()
        }
    };
}

constants! {
    0 ANY = Kind::Any,
    1 UNKNOWN = Kind::Unknown,
    2 NEVER = Kind::Never,
    3 VOID = Kind::Void,
    4 UNDEFINED = Kind::Undefined,
    5 MISSING = Kind::Missing,
    6 NULL = Kind::Null,
    7 STRING = Kind::String,
    8 NUMBER = Kind::Number,
    9 BIGINT = Kind::BigInt,
    10 SYMBOL = Kind::Symbol,
    11 NON_PRIMITIVE = Kind::NonPrimitive,
    12 FALSE = Kind::BooleanLiteral(false),
    13 TRUE = Kind::BooleanLiteral(true),
    14 BOOLEAN = Kind::Union(&[Ty::FALSE, Ty::TRUE]),
    15 EMPTY_OBJECT = Kind::Object(Object::Empty),
}

impl Ty {
    pub fn boolean(value: bool) -> Ty {
        if value { Ty::TRUE } else { Ty::FALSE }
    }

    pub fn is_top(self) -> bool {
        matches!(self, Ty::ANY | Ty::UNKNOWN)
    }

    pub fn is_void_like(self) -> bool {
        matches!(self, Ty::VOID | Ty::UNDEFINED | Ty::MISSING)
    }

    pub fn is_nullish(self) -> bool {
        self == Ty::NULL || self.is_void_like()
    }
}

pub(super) struct Types<'e> {
    /// Each with whether a [`Kind::Variable`] may occur in it, and its members once they are asked for.
    kinds: Sequence<'e, (Kind<'e>, bool, Option<Collection<'e>>)>,
    /// Leaves out the constants, which nothing interns.
    ids: Map<'e, Kind<'e>, Ty>,
}

impl<'e> Types<'e> {
    pub fn new(arena: &'e Bump) -> Self {
        let mut kinds = Sequence::with_capacity_in(40, arena);
        kinds.extend(constants().map(|kind| (kind, false, None)));
        Self { kinds, ids: map(arena, 28) }
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn kind(&self, ty: Ty) -> Kind<'e> {
        self.types.kinds[ty.0 as usize].0
    }

    pub(super) fn has_variable(&self, ty: Ty) -> bool {
        self.types.kinds[ty.0 as usize].1
    }

    pub(super) fn collection(&self, ty: Ty) -> Option<Collection<'e>> {
        self.types.kinds[ty.0 as usize].2
    }

    pub(super) fn set_collection(&mut self, ty: Ty, collection: Collection<'e>) {
        self.types.kinds[ty.0 as usize].2 = Some(collection);
    }

    pub(super) fn intern(&mut self, kind: Kind<'e>) -> Ty {
        let next = Ty(self.types.kinds.len() as u32);
        let ty = *self.types.ids.entry(kind).or_insert(next);
        if ty == next {
            self.types.kinds.push((kind, self.holds_variable(kind), None));
        }
        ty
    }

    fn holds_variable(&self, kind: Kind<'e>) -> bool {
        match kind {
            Kind::Variable(_) => true,
            Kind::Union(parts) | Kind::Intersection(parts) | Kind::Template { holes: parts, .. } => {
                parts.iter().any(|&part| self.has_variable(part))
            }
            Kind::Array { element, .. } => self.may_yield_variable(element),
            Kind::Tuple { elements, .. } => elements.iter().any(|element| self.may_yield_variable(element.ty)),
            Kind::Builtin(_, arguments) | Kind::Object(Object::Instance(_, arguments)) => {
                arguments.iter().any(|&argument| self.may_yield_variable(argument))
            }
            Kind::Object(Object::Literal(_, env) | Object::Mapped(&MappedType { env, .. })) => self.binds_variable(env),
            Kind::Object(Object::Function { callables, .. }) => callables.iter().any(|it| self.binds_variable(it.env)),
            _ => false,
        }
    }

    pub(super) fn string(&mut self, text: &'e str) -> Ty {
        self.intern(Kind::StringLiteral(text))
    }

    pub(super) fn number(&mut self, value: f64) -> Ty {
        self.intern(Kind::NumberLiteral(Number::new(value)))
    }

    pub(super) fn object(&mut self, object: Object<'e>) -> Ty {
        self.intern(Kind::Object(object))
    }

    pub(super) fn text(&self, text: impl ToString) -> &'e str {
        self.arena.alloc_str(&text.to_string())
    }

    /// The members of a union. `never` has none, and any other type is its own.
    pub(super) fn alternatives(&self, ty: Ty) -> &'e [Ty] {
        match self.kind(ty) {
            Kind::Union(members) => members,
            Kind::Never => &[],
            _ => self.slice(&[ty]),
        }
    }

    /// The kind of `ty`, or that of its value if it is a member of an enum.
    pub(super) fn value_kind(&self, ty: Ty) -> Kind<'e> {
        match self.kind(ty) {
            Kind::EnumMember { value, .. } => self.kind(value),
            kind => kind,
        }
    }

    /// The primitive type that `ty` is, or is a literal of.
    pub(super) fn primitive(&self, ty: Ty) -> Option<Ty> {
        Some(match self.value_kind(ty) {
            Kind::String | Kind::StringLiteral(_) | Kind::Template { .. } => Ty::STRING,
            Kind::Number | Kind::NumberLiteral(_) => Ty::NUMBER,
            Kind::BigInt | Kind::BigIntLiteral(_) => Ty::BIGINT,
            Kind::Symbol | Kind::UniqueSymbol(_) => Ty::SYMBOL,
            Kind::BooleanLiteral(_) => Ty::BOOLEAN,
            Kind::Void | Kind::Undefined | Kind::Missing => Ty::VOID,
            Kind::Null => Ty::NULL,
            _ => return None,
        })
    }

    /// Whether `ty` has exactly one value.
    pub(super) fn is_unit(&self, ty: Ty) -> bool {
        let is_wide = matches!(ty, Ty::STRING | Ty::NUMBER | Ty::BIGINT | Ty::SYMBOL | Ty::VOID);
        !is_wide && self.primitive(ty).is_some() && !matches!(self.kind(ty), Kind::Template { .. })
    }

    /// The primitive in a branded type such as `string & { brand: "id" }`, and otherwise `ty` itself.
    pub(super) fn unbranded(&self, ty: Ty) -> Ty {
        let Kind::Intersection(parts) = self.kind(ty) else { return ty };
        let mut primitives = parts.iter().filter(|&&part| self.primitive(part).is_some());
        if let (Some(&only), None) = (primitives.next(), primitives.next()) { only } else { ty }
    }
}

/// A reference that compares by address.
pub(super) struct Ref<'e, T: ?Sized>(pub &'e T);

impl<T: ?Sized> Clone for Ref<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Ref<'_, T> {}

impl<T: ?Sized> PartialEq for Ref<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T: ?Sized> Eq for Ref<'_, T> {}

impl<T: ?Sized> Hash for Ref<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T: ?Sized> Deref for Ref<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}
