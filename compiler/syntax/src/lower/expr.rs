//! Expressions. No mention of a name is lost, except in what becomes opaque.

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::pattern::uncast;
use super::{Lowering, lossy, name, template_texts};
use crate::{Code, Element, Expr, ExprKind, Key, Name, Number, OPTIONAL_MEMBER, Property, Tagged};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let expr = expr.unwrap_parens();
        let id = self.id(expr.span());
        match self.nested(|lowering| lowering.expr_kind(expr).unwrap_or_else(|| lowering.other(expr))) {
            Some(kind) => Expr { id, kind },
            None => self.opaque(expr.span()),
        }
    }

    pub(super) fn opaque(&mut self, span: Span) -> Expr {
        self.mention(Code::ANY_NAME);
        self.leaf(span, ExprKind::Opaque)
    }

    pub(super) fn other(&mut self, node: &impl for<'l, 'a> VisitWith<Parts<'l, 'a>>) -> ExprKind {
        let mut parts = Parts { lowering: self, found: Vec::new() };
        node.visit_children_with(&mut parts);
        ExprKind::Other(parts.found.into())
    }

    pub(super) fn boxed(&mut self, expr: &ast::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub(super) fn leaf(&mut self, span: Span, kind: ExprKind) -> Expr {
        Expr { id: self.id(span), kind }
    }

    /// `None` must come before any part is lowered, or nesting would double the work at each level.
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
            ast::Expr::TaggedTpl(it) => ExprKind::Tagged(Box::new(Tagged {
                tag: self.expr(&it.tag),
                texts: it.tpl.quasis.iter().map(tagged_text).collect::<Option<_>>().unwrap_or_default(),
                holes: it.tpl.exprs.iter().map(|hole| self.expr(hole)).collect(),
            })),
            ast::Expr::This(_) => self.this(),
            ast::Expr::Ident(it) => ExprKind::Identifier(self.mention(&it.sym)),
            ast::Expr::Member(it) => {
                ExprKind::Member { object: self.boxed(&it.obj), index: Box::new(self.member_key(&it.prop)) }
            }
            ast::Expr::SuperProp(it) if let ast::SuperProp::Ident(key) = &it.prop => {
                let this = self.this();
                let base = ExprKind::Other(Box::new([self.leaf(it.obj.span, this)]));
                let object = Box::new(self.leaf(it.obj.span, base));
                ExprKind::Member { object, index: Box::new(self.leaf(key.span, ExprKind::String(name(&key.sym)))) }
            }
            ast::Expr::OptChain(it) => match &*it.base {
                ast::OptChainBase::Member(member) => {
                    let operands = Box::new([self.expr(&member.obj), self.member_key(&member.prop)]);
                    ExprKind::Binary { operator: OPTIONAL_MEMBER, operands }
                }
                ast::OptChainBase::Call(it) => self.call(&it.callee, &it.args, it.type_args.as_deref(), true),
            },
            ast::Expr::Array(it) if it.elems.iter().all(Option::is_some) => {
                ExprKind::Array(it.elems.iter().flatten().map(|element| self.element(element)).collect())
            }
            ast::Expr::Object(it) => {
                let mut cursor = it.span.lo + BytePos(1);
                ExprKind::Object(it.props.iter().map(|property| self.property(property, &mut cursor)).collect())
            }
            ast::Expr::Fn(it) => ExprKind::Function(self.named_signature(&it.function, it.ident.as_ref())),
            ast::Expr::Class(it) => ExprKind::Class(self.class(&it.class)),
            ast::Expr::Arrow(it) => ExprKind::Function(self.arrow_signature(it)),
            ast::Expr::Call(it) if let Some(specifier) = imported(it) => {
                ExprKind::Import(self.mention(&Code::loading(&specifier)))
            }
            ast::Expr::Call(it) if it.callee.as_expr()?.is_ident_ref_to("eval") => self.opaque(it.span).kind,
            ast::Expr::Call(it) => self.call(it.callee.as_expr()?, &it.args, it.type_args.as_deref(), false),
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
                (ast::UnaryOp::Minus, ast::Expr::Lit(ast::Lit::Num(number))) if number.value != 0.0 => {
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
            ast::Expr::Seq(it) => {
                ExprKind::Binary { operator: ",", operands: it.exprs.iter().map(|it| self.expr(it)).collect() }
            }
            ast::Expr::Await(it) => ExprKind::Unary { operator: "await", operand: self.boxed(&it.arg) },
            ast::Expr::Assign(it) => ExprKind::Assign {
                operator: it.op.to_update().map(|operator| operator.as_str()),
                target: Box::new(self.assignment_target(&it.left)),
                value: self.boxed(&it.right),
            },
            ast::Expr::Update(it) => ExprKind::Update {
                step: if it.op == ast::UpdateOp::PlusPlus { 1 } else { -1 },
                is_prefix: it.prefix,
                target: Box::new(self.target(uncast(&it.arg))),
            },
            _ => return None,
        })
    }

    fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::ExprOrSpread],
        type_arguments: Option<&ast::TsTypeParamInstantiation>,
        is_optional: bool,
    ) -> ExprKind {
        let (callee, arguments) = (self.boxed(callee), self.arguments(arguments));
        ExprKind::Call { callee, arguments, type_arguments: self.type_arguments(type_arguments), is_optional }
    }

    fn member_key(&mut self, key: &ast::MemberProp) -> Expr {
        match key {
            ast::MemberProp::Ident(key) => self.leaf(key.span, ExprKind::String(name(&key.sym))),
            ast::MemberProp::Computed(key) => self.expr(&key.expr),
            ast::MemberProp::PrivateName(key) => self.leaf(key.span, ExprKind::String(private_name(key))),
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
            ast::Prop::Shorthand(it) => {
                let kind = ExprKind::Identifier(self.mention(&it.sym));
                return self.leaf(span, kind);
            }
            ast::Prop::KeyValue(it) => return self.expr(&it.value),
            ast::Prop::Assign(_) => return self.opaque(span),
            ast::Prop::Setter(it) => (&it.function, ExprKind::Setter),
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
            other => Key::Computed(Box::new(self.leaf(other.span(), ExprKind::Other(Box::default())))),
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

/// Collects the outermost expressions in syntax that has no kind of its own.
pub(super) struct Parts<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
    found: Vec<Expr>,
}

impl Visit for Parts<'_, '_> {
    fn visit_expr(&mut self, node: &ast::Expr) {
        self.found.push(self.lowering.expr(node));
    }

    fn visit_function(&mut self, node: &ast::Function) {
        let kind = ExprKind::Function(self.lowering.function_signature(node));
        self.found.push(self.lowering.leaf(node.span, kind));
    }

    fn visit_super(&mut self, node: &ast::Super) {
        let this = self.lowering.this();
        self.found.push(self.lowering.leaf(node.span, this));
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}

/// A long chain is a deep tree, which the parser builds without recursion and so lets through.
pub(crate) fn visit_chain(visitor: &mut impl Visit, mut node: &ast::BinExpr) {
    loop {
        node.right.visit_with(visitor);
        let ast::Expr::Bin(left) = &*node.left else { return node.left.visit_with(visitor) };
        node = left;
    }
}

pub(super) fn private_name(key: &ast::PrivateName) -> Name {
    format!("#{}", key.name).into()
}

pub(super) fn imported(call: &ast::CallExpr) -> Option<Name> {
    let is_import = call.callee.is_import() || call.callee.as_expr()?.is_ident_ref_to("require");
    is_import.then(|| Some(lossy(call.args.first()?.expr.as_lit()?.as_str()?)))?
}

/// `None` if it has half a surrogate pair.
fn tagged_text(text: &ast::TplElement) -> Option<(Option<Name>, Name)> {
    let cooked = text.cooked.as_ref().map_or(Some(None), |cooked| cooked.as_str().map(Some))?;
    Some((cooked.map(Name::from), text.raw.replace("\r\n", "\n").replace('\r', "\n").into()))
}
