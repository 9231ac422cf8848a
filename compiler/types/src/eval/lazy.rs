//! Types that are evaluated only when they are read, and only once.

use std::cell::Cell;

use toolc_syntax::{EnumMember, Expr, ExprKind, Signature, Type, TypeKind};

use super::Evaluator;
use super::env::{Binding, Env};
use super::faults::EvalResult;
use super::infer::GenericCall;
use super::mapped::MappedType;
use super::model::{Kind, Ref, Ty};
use super::names::Entity;
use super::notes::{Noted, Remark};
use super::values::ExprPosition;
use crate::libraries::{SchemaId, Side};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lazy<'e> {
    Ready(Ty),
    /// Never without notes, so that one type is one value.
    Noted(Noted),
    Syntax(Ref<'e, Type>, Env),
    Derived(Ref<'e, Derivation<'e>>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Derivation<'e> {
    Union(&'e [Lazy<'e>]),
    Intersection(&'e [Lazy<'e>]),
    /// With the `undefined` that `?` adds.
    Optional(Lazy<'e>),
    /// Without it.
    Required(Lazy<'e>),
    /// With the comment of an index signature.
    Remarked(Lazy<'e>, Remark<'e>),
    Schema(SchemaId, Side),
    MappedValue(&'e MappedType<'e>, Ty),
    Value(Ref<'e, Expr>, Env, ExprPosition<'e>),
    /// What an expression's context expects of one property, or of an element if there is no name.
    Expected(Lazy<'e>, Option<&'e str>),
    /// By its position.
    TypeArgument(&'e GenericCall<'e>, usize),
    /// Names a construct that is declined if it is ever read.
    Declined(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Task<'e> {
    Force(Lazy<'e>),
    Alias(Entity<'e>, &'e [Noted]),
    Schema(SchemaId, Side),
    Reduce(Ty),
    KeyOf(Ty),
    TypeOf(Entity<'e>),
    Enum(Entity<'e>),
    CommentedEnum(Entity<'e>),
    EnumMember(Ref<'e, EnumMember>),
    Constant(Entity<'e>),
    /// Of a function that returns this.
    Result(Ref<'e, Expr>, Env),
    /// What a function at the top level returns, or `never` if that is no schema.
    MadeSchema(Ref<'e, Signature>),
}

#[derive(Clone, Copy)]
pub(super) enum Memo<'e> {
    Running { indirections: u32 },
    Done(EvalResult<'e, Noted>),
}

impl From<Noted> for Lazy<'_> {
    fn from(noted: Noted) -> Self {
        if noted.is_plain() { Lazy::Ready(noted.ty) } else { Lazy::Noted(noted) }
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn once(
        &mut self,
        task: Task<'e>,
        run: impl FnOnce(&mut Self) -> EvalResult<'e, Ty>,
    ) -> EvalResult<'e, Ty> {
        Ok(self.once_noted(task, |it| run(it).map(Noted::from))?.ty)
    }

    pub(super) fn once_noted(
        &mut self,
        task: Task<'e>,
        run: impl FnOnce(&mut Self) -> EvalResult<'e, Noted>,
    ) -> EvalResult<'e, Noted> {
        let memo = *self.tasks.entry(task).or_insert_with(|| self.arena.alloc(Cell::new(None)));
        match (memo.get(), task) {
            (Some(Memo::Done(result)), _) => return result,
            (Some(Memo::Running { indirections }), Task::Alias(alias, _)) if indirections == self.indirections => {
                let help = "a type can refer to itself only inside an object, an array or a tuple";
                return self.invalid(format_args!("the type `{}` is defined as itself", alias.name), help);
            }
            (Some(_), Task::Alias(entity, _) | Task::TypeOf(entity) | Task::Enum(entity) | Task::Constant(entity)) => {
                return self.decline(format_args!("the circular definition of `{}`", entity.name));
            }
            (Some(_), _) => return self.decline("a type that depends on itself"),
            (None, _) => {}
        }
        memo.set(Some(Memo::Running { indirections: self.indirections }));
        let result = run(self);
        memo.set(Some(Memo::Done(result)));
        result
    }

    /// Puts `node` off, unless its type is at hand.
    pub(super) fn defer(&mut self, node: &'e Type, env: Env) -> Lazy<'e> {
        match self.at_hand(node, env) {
            Some(noted) => noted.into(),
            None => Lazy::Syntax(Ref(node), env),
        }
    }

    /// Like [`Self::defer`], for a part by which a type is interned.
    pub(super) fn defer_part(&mut self, node: &'e Type, env: Env) -> Lazy<'e> {
        match self.defer(node, env) {
            Lazy::Syntax(..) => Lazy::Syntax(Ref(node), self.trimmed(node, env)),
            ready => ready,
        }
    }

    fn at_hand(&mut self, node: &'e Type, env: Env) -> Option<Noted> {
        match &node.kind {
            _ if node.doc.is_some() => None,
            TypeKind::Keyword(_) if self.checked_types.contains_key(&Ref(node)) => None,
            TypeKind::Keyword(keyword) => super::evaluate::keyword(*keyword).map(Noted::from),
            _ => {
                self.parameter(node, env).filter(|it| !matches!(self.kind(it.ty), Kind::Pending(_))).map(Binding::noted)
            }
        }
    }

    pub(super) fn derived(&self, derivation: Derivation<'e>) -> Lazy<'e> {
        Lazy::Derived(Ref(self.arena.alloc(derivation)))
    }

    /// Like [`Self::derived`], for a part by which a type is interned.
    pub(super) fn shared(&mut self, derivation: Derivation<'e>) -> Lazy<'e> {
        if self.derivations.is_empty() {
            self.derivations.reserve(28);
        }
        *self.derivations.entry(derivation).or_insert_with(|| Lazy::Derived(Ref(self.arena.alloc(derivation))))
    }

    pub(super) fn optional_part(&mut self, inner: Lazy<'e>) -> Lazy<'e> {
        self.shared(Derivation::Optional(inner))
    }

    pub(super) fn force(&mut self, lazy: Lazy<'e>) -> EvalResult<'e, Ty> {
        Ok(self.force_noted(lazy)?.ty)
    }

    pub(super) fn force_noted(&mut self, lazy: Lazy<'e>) -> EvalResult<'e, Noted> {
        let task = Task::Force(lazy);
        match lazy {
            Lazy::Ready(ty) => Ok(ty.into()),
            Lazy::Noted(noted) => Ok(noted),
            Lazy::Syntax(node, env) => self.once_noted(task, |it| it.indirectly(|it| it.evaluate_noted(node.0, env))),
            Lazy::Derived(Ref(&Derivation::Schema(id, side))) => self.indirectly(|it| it.schema_type(id, side)),
            Lazy::Derived(derivation) => self.once_noted(task, |it| it.indirectly(|it| it.compute(*derivation))),
        }
    }

    fn compute(&mut self, derivation: Derivation<'e>) -> EvalResult<'e, Noted> {
        match derivation {
            Derivation::Union(parts) => {
                let parts = self.each(parts, |it, &part| it.force_noted(part))?;
                self.noted_union(&parts)
            }
            Derivation::Intersection(parts) => {
                let parts = self.each(parts, |it, &part| it.force_noted(part))?;
                self.noted_intersection(&parts)
            }
            Derivation::Optional(inner) => {
                let inner = self.force_noted(inner)?;
                Ok(inner.on(self.optional(inner.ty)?))
            }
            Derivation::Required(inner) => {
                let inner = self.force_noted(inner)?;
                Ok(inner.on(self.required(inner.ty)?))
            }
            Derivation::Remarked(inner, remark) => {
                let inner = self.force_noted(inner)?;
                Ok(self.remarked(remark, inner))
            }
            Derivation::Schema(id, side) => self.schema_type(id, side),
            Derivation::MappedValue(mapped, key) => self.mapped_value(mapped, key),
            Derivation::Value(expr, env, place) => match &expr.0.kind {
                ExprKind::As { ty, .. } if ty.kind != TypeKind::UniqueSymbol => self.evaluate_noted(ty, env),
                _ => self.placed_type(expr.0, env, place).map(Noted::from),
            },
            Derivation::Expected(context, name) => self.expected_part(context, name).map(Noted::from),
            Derivation::TypeArgument(call, position) => self.type_argument(call, position),
            Derivation::Declined(construct) => self.decline(construct),
        }
    }

    pub(super) fn may_yield_variable(&self, lazy: Lazy<'e>) -> bool {
        match lazy {
            Lazy::Ready(ty) | Lazy::Noted(Noted { ty, .. }) => self.has_variable(ty),
            Lazy::Syntax(_, env) => self.binds_variable(env),
            Lazy::Derived(derivation) => match *derivation {
                Derivation::Union(parts) | Derivation::Intersection(parts) => {
                    parts.iter().any(|&part| self.may_yield_variable(part))
                }
                Derivation::Optional(inner) | Derivation::Required(inner) | Derivation::Remarked(inner, _) => {
                    self.may_yield_variable(inner)
                }
                Derivation::MappedValue(mapped, _) => self.binds_variable(mapped.env),
                Derivation::Value(..)
                | Derivation::TypeArgument(..)
                | Derivation::Expected(..)
                | Derivation::Schema(..)
                | Derivation::Declined(_) => false,
            },
        }
    }
}
