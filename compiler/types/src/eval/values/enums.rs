//! Enums, and the constant expressions that give their members values.

use rustc_hash::FxHashMap;
use toolc_syntax::{DeclarationKind, Expr, ExprKind};

use crate::eval::Evaluator;
use crate::eval::env::Env;
use crate::eval::lazy::{Lazy, Task};
use crate::eval::members::{Collector, IndexSignature, Members, Property};
use crate::eval::model::{Kind, Ty};
use crate::eval::names::{Entity, Named};
use crate::eval::stop::Outcome;

/// The members of each enum. While one is being read, those so far.
#[derive(Default)]
pub(in crate::eval) struct Enums<'e>(FxHashMap<Entity<'e>, FxHashMap<&'e str, (Ty, Property<'e>)>>);

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn enum_type(&mut self, owner: Entity<'e>) -> Outcome<'e, Ty> {
        self.once(Task::Enum(owner), |it| it.indirectly(|it| it.read_enum(owner)))
    }

    pub(in crate::eval) fn enum_member(&mut self, owner: Entity<'e>, name: &str) -> Outcome<'e, Option<Ty>> {
        if self.known_member(owner, name).is_none() {
            self.enum_type(owner)?;
        }
        Ok(self.known_member(owner, name))
    }

    fn known_member(&self, owner: Entity<'e>, name: &str) -> Option<Ty> {
        Some(self.enums.0.get(&owner)?.get(name)?.0)
    }

    fn read_enum(&mut self, owner: Entity<'e>) -> Outcome<'e, Ty> {
        let mut types = Vec::new();
        for part in owner.parts {
            let DeclarationKind::Enum { members, is_ambient } = &part.declaration.kind else { continue };
            let mut next = (!is_ambient).then_some(0.0);
            self.spend(members.len())?;
            for member in members {
                let value = match (&member.initializer, next) {
                    (Some(initializer), _) => self.constant(initializer, part.env, Some(owner)),
                    (None, Some(next)) => Ok(self.number(next)),
                    (None, None) => self.decline(format_args!("the value of `{}.{}`", owner.name, member.name)),
                };
                let value = self.at(part.env, member.id, value)?;
                next = self.numeric(value).filter(|_| !is_ambient).map(|value| value + 1.0);
                let ty = self.intern(Kind::EnumMember { owner, value });
                let sources = self.source(part.env, member.id, member.doc.as_ref(), Lazy::Ready(ty));
                let property = Property { readonly: true, sources, ..Property::new(&member.name, Lazy::Ready(ty)) };
                self.enums.0.entry(owner).or_default().insert(&member.name, (ty, property));
                types.push(ty);
            }
        }
        if types.is_empty() {
            self.decline(format_args!("the empty enum `{}`", owner.name))
        } else {
            self.union(&types)
        }
    }

    /// Of `typeof Enum`.
    pub(in crate::eval) fn enum_object_members(&mut self, owner: Entity<'e>) -> Outcome<'e, Members<'e>> {
        if owner.parts.iter().any(|part| matches!(part.declaration.kind, DeclarationKind::Namespace(_))) {
            return self.decline(format_args!("the enum and namespace `{}` as a value", owner.name));
        }
        let ty = self.enum_type(owner)?;
        let mut collector = Collector::default();
        collector.properties.extend(self.enums.0[&owner].values().map(|&(_, property)| property));
        if self.alternatives(ty).iter().any(|&member| self.numeric(member).is_some()) {
            collector.indexes.push(IndexSignature { key: Ty::NUMBER, value: Lazy::Ready(Ty::STRING), readonly: true });
        }
        self.finish(collector, |_, group| Ok(group[0]))
    }

    fn numeric(&self, ty: Ty) -> Option<f64> {
        if let Kind::NumberLiteral(number) = self.value_kind(ty) { Some(number.get()) } else { None }
    }

    /// The string or number that TypeScript folds `expr` to. The members of `owner` are in scope.
    pub(super) fn constant(&mut self, expr: &'e Expr, env: Env, owner: Option<Entity<'e>>) -> Outcome<'e, Ty> {
        let folded = self.nested(|it| it.fold(expr, env, owner))?;
        let folded = folded.map(|ty| if let Kind::EnumMember { value, .. } = self.kind(ty) { value } else { ty });
        folded.map_or_else(|| self.decline("a value that is not a plain constant"), Ok)
    }

    fn fold(&mut self, expr: &'e Expr, env: Env, owner: Option<Entity<'e>>) -> Outcome<'e, Option<Ty>> {
        Ok(match &expr.kind {
            ExprKind::String(text) => Some(self.string(text)),
            ExprKind::Number(number) => Some(self.number(number.get())),
            ExprKind::Template { texts, holes } => {
                let holes = self.each(holes, |it, hole| it.constant(hole, env, owner))?;
                Some(self.template(&texts.iter().map(|text| text.as_str()).collect::<Vec<_>>(), &holes)?)
            }
            ExprKind::Unary { operator, operand } => {
                let operand = self.constant(operand, env, owner)?;
                let result = self.numeric(operand).and_then(|value| match *operator {
                    "+" => Some(value),
                    "-" => Some(-value),
                    "~" => Some(f64::from(!to_int32(value))),
                    _ => None,
                });
                result.map(|result| self.number(result))
            }
            ExprKind::Binary { operator, operands } => {
                let operands = self.each(operands, |it, operand| it.constant(operand, env, owner))?;
                let mut result = Some(operands[0]);
                for &right in &operands[1..] {
                    result = result.map_or(Ok(None), |left| self.fold_binary(operator, left, right))?;
                }
                result
            }
            ExprKind::Identifier(name) if let Some(ty) = owner.and_then(|owner| self.known_member(owner, name)) => {
                Some(ty)
            }
            _ => match self.named_value(expr, env)? {
                Some(Named::EnumMember(ty)) => Some(ty),
                Some(Named::Entity(entity)) => match (&entity.parts[0].declaration.kind, entity.parts[0].env) {
                    (DeclarationKind::Variable { is_const: true, ty: None, initializer: Some(value) }, home) => {
                        Some(self.once(Task::Constant(entity), |it| it.constant(value, home, None))?)
                    }
                    _ => None,
                },
                _ => None,
            },
        })
    }

    fn fold_binary(&mut self, operator: &str, left: Ty, right: Ty) -> Outcome<'e, Option<Ty>> {
        let (Some(left), Some(right)) = (self.numeric(left), self.numeric(right)) else {
            return (operator == "+").then(|| self.template(&["", "", ""], &[left, right])).transpose();
        };
        let (bits, other) = (to_int32(left), to_int32(right));
        let result = match operator {
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            "/" => left / right,
            "%" => left % right,
            "**" if left.fract() == 0.0 && right.fract() == 0.0 && right >= 0.0 && left.powf(right).abs() < 9e15 => {
                left.powf(right)
            }
            "|" => f64::from(bits | other),
            "&" => f64::from(bits & other),
            "^" => f64::from(bits ^ other),
            "<<" => f64::from(bits.wrapping_shl(other as u32)),
            ">>" => f64::from(bits.wrapping_shr(other as u32)),
            ">>>" => f64::from((bits as u32).wrapping_shr(other as u32)),
            _ => return Ok(None),
        };
        Ok(result.is_finite().then(|| self.number(result)))
    }
}

fn to_int32(value: f64) -> i32 {
    value.trunc().rem_euclid(4_294_967_296.0) as u32 as i32
}
