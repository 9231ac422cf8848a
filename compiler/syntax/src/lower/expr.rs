//! Expressions. What is too deep to copy becomes opaque, which no reader mistakes for a known value.

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast as ast;

use super::{Lowering, name, template_texts};
use crate::{Element, Expr, ExprKind, Key, Number, OPTIONAL_MEMBER, Property};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let expr = expr.unwrap_parens();
        let id = self.id(expr.span());
        Expr { id, kind: self.nested(|lowering| lowering.expr_kind(expr)).flatten().unwrap_or(ExprKind::Opaque) }
    }

    pub(super) fn boxed(&mut self, expr: &ast::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub(super) fn leaf(&mut self, span: Span, kind: ExprKind) -> Expr {
        Expr { id: self.id(span), kind }
    }

    fn expr_kind(&mut self, expr: &ast::Expr) -> Option<ExprKind> {
        Some(match expr {
            ast::Expr::Lit(ast::Lit::Str(it)) => ExprKind::String(it.value.as_str()?.into()),
            ast::Expr::Lit(ast::Lit::Num(it)) => ExprKind::Number(Number::new(it.value)),
            ast::Expr::Lit(ast::Lit::Bool(it)) => ExprKind::Boolean(it.value),
            ast::Expr::Lit(ast::Lit::Null(_)) => ExprKind::Null,
            ast::Expr::Lit(ast::Lit::Regex(it)) => ExprKind::Regex { source: name(&it.exp), flags: name(&it.flags) },
            ast::Expr::Tpl(it) => ExprKind::Template {
                texts: template_texts(&it.quasis)?,
                holes: it.exprs.iter().map(|hole| self.expr(hole)).collect(),
            },
            ast::Expr::Ident(it) => ExprKind::Identifier(name(&it.sym)),
            ast::Expr::Member(it) => {
                ExprKind::Member { object: self.boxed(&it.obj), index: Box::new(self.member_key(&it.prop)?) }
            }
            ast::Expr::OptChain(it) => {
                let member = it.base.as_member()?;
                let operands = Box::new([self.expr(&member.obj), self.member_key(&member.prop)?]);
                ExprKind::Binary { operator: OPTIONAL_MEMBER, operands }
            }
            ast::Expr::Array(it) => ExprKind::Array(
                it.elems.iter().map(|element| Some(self.element(element.as_ref()?))).collect::<Option<_>>()?,
            ),
            ast::Expr::Object(it) => {
                let mut cursor = it.span.lo + BytePos(1);
                ExprKind::Object(it.props.iter().map(|property| self.property(property, &mut cursor)).collect())
            }
            ast::Expr::Fn(it) => ExprKind::Function(self.function_signature(&it.function)),
            ast::Expr::Arrow(it) => ExprKind::Function(self.arrow_signature(it)),
            ast::Expr::Call(it) => ExprKind::Call {
                callee: self.boxed(it.callee.as_expr()?),
                arguments: self.arguments(&it.args),
                type_argument: it.type_args.as_ref().and_then(|list| Some(Box::new(self.ty(list.params.first()?)))),
            },
            ast::Expr::New(it) => ExprKind::New {
                callee: self.boxed(&it.callee),
                arguments: self.arguments(it.args.as_deref().unwrap_or_default()),
            },
            ast::Expr::TsAs(ast::TsAsExpr { expr, type_ann, .. })
            | ast::Expr::TsTypeAssertion(ast::TsTypeAssertion { expr, type_ann, .. }) => {
                ExprKind::As { value: self.boxed(expr), ty: Box::new(self.ty(type_ann)) }
            }
            ast::Expr::TsConstAssertion(it) => ExprKind::AsConst(self.boxed(&it.expr)),
            ast::Expr::TsSatisfies(it) => {
                ExprKind::Satisfies { value: self.boxed(&it.expr), ty: Box::new(self.ty(&it.type_ann)) }
            }
            ast::Expr::TsNonNull(it) => ExprKind::NonNull(self.boxed(&it.expr)),
            ast::Expr::Unary(it) => match (it.op, &*it.arg) {
                (ast::UnaryOp::Minus, ast::Expr::Lit(ast::Lit::Num(number))) => {
                    ExprKind::Number(Number::new(-number.value))
                }
                _ => ExprKind::Unary { operator: it.op.as_str(), operand: self.boxed(&it.arg) },
            },
            ast::Expr::Bin(it) => {
                let mut operands = vec![&it.right];
                let mut first = it;
                while let ast::Expr::Bin(left) = &*first.left
                    && left.op == it.op
                {
                    operands.push(&left.right);
                    first = left;
                }
                operands.push(&first.left);
                let operands = operands.into_iter().rev().map(|operand| self.expr(operand)).collect();
                ExprKind::Binary { operator: it.op.as_str(), operands }
            }
            ast::Expr::Cond(it) => ExprKind::Conditional {
                test: self.boxed(&it.test),
                then: self.boxed(&it.cons),
                otherwise: self.boxed(&it.alt),
            },
            _ => return None,
        })
    }

    fn member_key(&mut self, key: &ast::MemberProp) -> Option<Expr> {
        match key {
            ast::MemberProp::Ident(key) => Some(self.leaf(key.span, ExprKind::String(name(&key.sym)))),
            ast::MemberProp::Computed(key) => Some(self.expr(&key.expr)),
            ast::MemberProp::PrivateName(_) => None,
        }
    }

    fn arguments(&mut self, arguments: &[ast::ExprOrSpread]) -> Box<[Element]> {
        arguments.iter().map(|argument| self.element(argument)).collect()
    }

    fn element(&mut self, element: &ast::ExprOrSpread) -> Element {
        Element { is_spread: element.spread.is_some(), value: self.expr(&element.expr) }
    }

    fn property(&mut self, property: &ast::PropOrSpread, cursor: &mut BytePos) -> Property {
        let span = property.span();
        let doc = self.doc(cursor, span);
        let property = match property {
            ast::PropOrSpread::Spread(spread) => return Property::Spread(self.expr(&spread.expr)),
            ast::PropOrSpread::Prop(property) => &**property,
        };
        let (id, key) = match property {
            ast::Prop::Shorthand(key) | ast::Prop::Assign(ast::AssignProp { key, .. }) => {
                (self.id(key.span), Key::Name(name(&key.sym)))
            }
            ast::Prop::KeyValue(ast::KeyValueProp { key, .. })
            | ast::Prop::Getter(ast::GetterProp { key, .. })
            | ast::Prop::Setter(ast::SetterProp { key, .. })
            | ast::Prop::Method(ast::MethodProp { key, .. }) => (self.id(key.span()), self.property_key(key)),
        };
        Property::Field { id, doc, key, value: self.property_value(property, span) }
    }

    fn property_value(&mut self, property: &ast::Prop, span: Span) -> Expr {
        let (function, kind): (_, fn(_) -> _) = match property {
            ast::Prop::Shorthand(it) => return self.leaf(span, ExprKind::Identifier(name(&it.sym))),
            ast::Prop::KeyValue(it) => return self.expr(&it.value),
            ast::Prop::Assign(_) | ast::Prop::Setter(_) => return self.leaf(span, ExprKind::Opaque),
            ast::Prop::Method(it) => (&it.function, ExprKind::Function),
            ast::Prop::Getter(it) => (&it.function, ExprKind::Getter),
        };
        Expr { id: self.id(span), kind: kind(self.function_signature(function)) }
    }

    pub(super) fn property_key(&mut self, key: &ast::PropName) -> Key {
        match key {
            ast::PropName::Ident(it) => Key::Name(name(&it.sym)),
            ast::PropName::Num(it) => Key::Number(Number::new(it.value)),
            ast::PropName::Computed(it) => Key::Computed(self.boxed(&it.expr)),
            ast::PropName::Str(it) if let Some(text) = it.value.as_str() => Key::Name(text.into()),
            other => Key::Computed(Box::new(self.leaf(other.span(), ExprKind::Opaque))),
        }
    }

    pub(super) fn signature_key(&mut self, key: &ast::Expr, is_computed: bool) -> Key {
        match key {
            ast::Expr::Ident(it) if !is_computed => Key::Name(name(&it.sym)),
            ast::Expr::Lit(ast::Lit::Num(it)) => Key::Number(Number::new(it.value)),
            ast::Expr::Lit(ast::Lit::Str(it)) if let Some(text) = it.value.as_str() => Key::Name(text.into()),
            other => Key::Computed(self.boxed(other)),
        }
    }
}
