//! The types of literals and enums.

use std::sync::Arc;

use toolc_syntax::ExprKind;

use crate::eval::faults::EvalResult;
use crate::eval::model::{Kind, Ref, Ty};
use crate::eval::names::Named;
use crate::eval::notes::{Noted, Remark, Said};
use crate::eval::{Evaluator, List};
use crate::libraries::{Literals, Schema, Side};
use crate::{Facets, Subject, constants};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn literals_type(
        &mut self,
        schema: &Schema<'e>,
        literals: &Literals<'e>,
        side: Side,
    ) -> EvalResult<'e, Noted> {
        if side != Side::Sent
            && let Some(Named::Entity(entity)) = literals.source.and_then(|source| self.named_constant(source))
            && entity.is_enum()
        {
            let members = self.commented_enum(entity)?;
            return Ok(self.in_written_order(schema, members));
        }
        self.spend(literals.values.len())?;
        let mut members = List::new();
        for (key, literal) in &literals.values {
            let value = self.constants.force(*literal);
            let member = Noted::from(match &value.kind {
                _ if side != Side::Sent
                    && let Some(Named::EnumMember(member)) = self.named_constant(*literal) =>
                {
                    member
                }
                constants::Kind::String(text) => self.string(self.arena.alloc_str(text)),
                &constants::Kind::Number(number) => self.number(number),
                &constants::Kind::Boolean(flag) => Ty::boolean(flag),
                constants::Kind::Null => Ty::NULL,
                constants::Kind::Undefined if side == Side::Sent => Ty::NEVER,
                constants::Kind::Undefined => Ty::UNDEFINED,
                _ => return self.unread(&value, "this value", side),
            });
            let said = |&(site, doc)| Said { doc: Ref(doc), site, subject: Subject::Type, is_moved: false };
            members.push(literals.docs.get(key).map_or(member, |it| self.remarked(Remark::Comment(said(it)), member)));
        }
        let union = self.noted_union(&members)?;
        Ok(self.in_written_order(schema, union))
    }

    /// A union has no order, but that of an enum may tell a model something, such as which step comes next.
    pub(super) fn in_written_order(&mut self, schema: &Schema<'e>, union: Noted) -> Noted {
        let is_ranked = |&&ty: &&Ty| matches!(self.value_kind(ty), Kind::StringLiteral(_) | Kind::NumberLiteral(_));
        if self.alternatives(union.ty).iter().filter(is_ranked).nth(1).is_none() {
            return union;
        }
        let mut order = Vec::new();
        self.constants.listed_texts(schema, &mut order);
        // The writer sorts texts so by itself.
        if order.is_sorted() && order.iter().all(|text| text.starts_with(char::is_alphabetic)) {
            return union;
        }
        self.faceted(union, Arc::new(Facets { order, ..Facets::default() }))
    }

    /// What a constant is to the type level, where an enum's member is more than its value.
    fn named_constant(&mut self, constant: constants::Lazy<'e>) -> Option<Named<'e>> {
        let expr = constant.expr().filter(|it| matches!(it.kind, ExprKind::Identifier(_) | ExprKind::Member { .. }))?;
        let env = self.file_env(constant.site().file).ok()?;
        self.named_value(expr, env).ok()?
    }
}
