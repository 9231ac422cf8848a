//! Enums. The constant evaluator gives the values of their members, where TypeScript folds those too.

use toolc_syntax::{DeclarationKind, EnumMember, Expr, ExprKind, NamedList};

use crate::constants;
use crate::eval::Evaluator;
use crate::eval::env::Env;
use crate::eval::faults::EvalResult;
use crate::eval::lazy::{Lazy, Task};
use crate::eval::members::{Collector, IndexSignature, Members, Property};
use crate::eval::model::{Kind, Ref, Ty};
use crate::eval::names::{Entity, Named};

/// Each declaration's members, with its environment.
fn lists<'e>(owner: Entity<'e>) -> impl Iterator<Item = (&'e NamedList<EnumMember>, Env)> {
    owner.parts.iter().filter_map(|part| match &part.declaration.kind {
        DeclarationKind::Enum { members, .. } => Some((members, part.env)),
        _ => None,
    })
}

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn enum_type(&mut self, owner: Entity<'e>) -> EvalResult<'e, Ty> {
        self.once(Task::Enum(owner), |it| {
            let types: Vec<_> = it.indirectly(|it| it.enum_members(owner))?.into_iter().map(|it| it.2).collect();
            if types.is_empty() {
                it.decline(format_args!("the empty enum `{}`", owner.name))
            } else {
                it.union(&types)
            }
        })
    }

    /// Each member with its environment and its type.
    pub(in crate::eval) fn enum_members(
        &mut self,
        owner: Entity<'e>,
    ) -> EvalResult<'e, Vec<(&'e EnumMember, Env, Ty)>> {
        let places = lists(owner).flat_map(|(members, env)| (0..members.len()).map(move |at| (members, at, env)));
        places.map(|(members, at, env)| Ok((&members[at], env, self.member_type(owner, members, at, env)?))).collect()
    }

    pub(in crate::eval) fn enum_member(&mut self, owner: Entity<'e>, name: &str) -> EvalResult<'e, Option<Ty>> {
        let found = lists(owner).find_map(|(members, env)| {
            Some((members, members.positions(name).find(|&position| members[position].name == name)?, env))
        });
        found.map(|(members, position, env)| self.member_type(owner, members, position, env)).transpose()
    }

    fn member_type(
        &mut self,
        owner: Entity<'e>,
        members: &'e [EnumMember],
        position: usize,
        env: Env,
    ) -> EvalResult<'e, Ty> {
        let member = &members[position];
        let value = self.once(Task::EnumMember(Ref(member)), |it| {
            it.spend(1)?;
            let given = &members[position - member.distance as usize].initializer;
            given.iter().try_for_each(|initializer| it.expect_folded(initializer, env, Some(owner)))?;
            let declarations = owner.parts.iter().map(|part| part.declaration).collect();
            let is_at_top_level = owner.parts.iter().all(|part| it.constant_scope(part.env) == it.constant_scope(env))
                && it.constant_scope(env).is_some();
            let value = it
                .file_of(env)
                .and_then(|file| it.constants.member_of_enum(file, declarations, is_at_top_level, &member.name));
            it.literal_type(value)
                .map_or_else(|| it.decline(format_args!("the value of `{}.{}`", owner.name, member.name)), Ok)
        });
        let value = self.at(env, member.id, value)?;
        Ok(self.intern(Kind::EnumMember { owner, value }))
    }

    /// Of `typeof Enum`.
    pub(in crate::eval) fn enum_object_members(&mut self, owner: Entity<'e>) -> EvalResult<'e, Members<'e>> {
        if owner.parts.iter().any(|part| matches!(part.declaration.kind, DeclarationKind::Namespace(_))) {
            return self.decline(format_args!("the enum and namespace `{}` as a value", owner.name));
        }
        let ty = self.enum_type(owner)?;
        let mut collector = Collector::default();
        for (member, env, ty) in self.enum_members(owner)? {
            let sources = self.source(env, member.id, member.doc.as_ref(), Lazy::Ready(ty));
            collector.properties.push(Property {
                readonly: true,
                sources,
                ..Property::new(&member.name, Lazy::Ready(ty))
            });
        }
        if self.alternatives(ty).iter().any(|&member| matches!(self.value_kind(member), Kind::NumberLiteral(_))) {
            collector.indexes.push(IndexSignature { key: Ty::NUMBER, value: Lazy::Ready(Ty::STRING), readonly: true });
        }
        self.finish(&collector, |_, group| Ok(group[0]))
    }

    /// The string or number that TypeScript folds `expr` to.
    pub(super) fn constant(&mut self, expr: &'e Expr, env: Env) -> EvalResult<'e, Ty> {
        self.expect_folded(expr, env, None)?;
        let value = self.constant_scope(env).map(|scope| self.constants.force(constants::Lazy::written(expr, scope)));
        self.literal_type(value).map_or_else(|| self.decline(NOT_CONSTANT), Ok)
    }

    fn literal_type(&mut self, value: Option<constants::Value<'e>>) -> Option<Ty> {
        match value?.kind {
            constants::Kind::String(text) => Some(self.string(self.arena.alloc_str(&text))),
            constants::Kind::Number(number) if number.is_finite() => Some(self.number(number)),
            _ => None,
        }
    }

    /// TypeScript folds less than the constant evaluator knows. The members of `owner` are in scope.
    fn expect_folded(&mut self, expr: &'e Expr, env: Env, owner: Option<Entity<'e>>) -> EvalResult<'e, ()> {
        const OPERATORS: [&str; 12] = ["+", "-", "*", "/", "%", "**", "|", "&", "^", "<<", ">>", ">>>"];
        let mut all =
            |parts: &'e [Expr]| parts.iter().try_for_each(|part| self.nested(|it| it.expect_folded(part, env, owner)));
        match &expr.kind {
            ExprKind::String(_) | ExprKind::Number(_) => return Ok(()),
            ExprKind::Template { holes, .. } => return all(holes),
            ExprKind::Unary { operator: "+" | "-" | "~", operand } => return all(std::slice::from_ref(operand)),
            ExprKind::Binary { operator, operands } if OPERATORS.contains(operator) => return all(operands),
            _ => {}
        }
        if let (ExprKind::Identifier(name), Some(owner)) = (&expr.kind, owner)
            && self.enum_member(owner, name)?.is_some()
        {
            return Ok(());
        }
        match self.named_value(expr, env)? {
            Some(Named::EnumMember(_)) => Ok(()),
            Some(Named::Entity(entity))
                if let DeclarationKind::Variable { is_const: true, ty: None, initializer: Some(value) } =
                    &entity.parts[0].declaration.kind =>
            {
                self.once(Task::Constant(entity), |it| it.nested(|it| it.constant(value, entity.parts[0].env)))
                    .map(drop)
            }
            _ => self.decline(NOT_CONSTANT),
        }
    }
}

const NOT_CONSTANT: &str = "a value that is not a plain constant";
