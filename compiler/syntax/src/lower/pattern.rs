//! What declarations and assignments write to.

use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;

use super::{Lowering, name};
use crate::{ExprKind, Key, Name, Pattern};

impl Lowering<'_> {
    pub(super) fn pattern(&mut self, pattern: &ast::Pat) -> Pattern {
        let lowered = self.nested(|lowering| match pattern {
            ast::Pat::Ident(binding) => lowering.variable_target(&binding.id),
            ast::Pat::Expr(target) => Pattern::Target(lowering.target(uncast(target))),
            ast::Pat::Array(array) => lowering.array_pattern(array.span, array.elems.iter().map(Option::as_ref)),
            ast::Pat::Object(object) => lowering.object_pattern(object),
            ast::Pat::Assign(it) => {
                Pattern::Default { pattern: Box::new(lowering.pattern(&it.left)), value: lowering.expr(&it.right) }
            }
            ast::Pat::Rest(_) | ast::Pat::Invalid(_) => Pattern::Target(lowering.opaque(pattern.span())),
        });
        lowered.unwrap_or_else(|| Pattern::Target(self.opaque(pattern.span())))
    }

    pub(super) fn assignment_target(&mut self, target: &ast::AssignTarget) -> Pattern {
        match target {
            ast::AssignTarget::Simple(it) => Pattern::Target(self.target(uncast(&Box::<ast::Expr>::from(it.clone())))),
            ast::AssignTarget::Pat(it) => self.pattern(&it.clone().into()),
        }
    }

    pub(super) fn array_pattern<'p>(
        &mut self,
        span: Span,
        parts: impl Iterator<Item = Option<&'p ast::Pat>>,
    ) -> Pattern {
        let (id, mut elements, mut rest) = (self.id(span), Vec::new(), None);
        for part in parts {
            match part {
                Some(ast::Pat::Rest(it)) => rest = Some(Box::new(self.pattern(&it.arg))),
                _ => elements.push(part.map(|it| self.pattern(it))),
            }
        }
        Pattern::Array { id, elements: elements.into(), rest }
    }

    fn object_pattern(&mut self, object: &ast::ObjectPat) -> Pattern {
        let (id, mut fields, mut rest) = (self.id(object.span), Vec::new(), None);
        for property in &object.props {
            match property {
                ast::ObjectPatProp::KeyValue(it) => fields.push((self.property_key(&it.key), self.pattern(&it.value))),
                ast::ObjectPatProp::Assign(it) => {
                    let mut pattern = self.variable_target(&it.key.id);
                    if let Some(value) = &it.value {
                        pattern = Pattern::Default { pattern: Box::new(pattern), value: self.expr(value) };
                    }
                    fields.push((Key::Name(name(&it.key.sym)), pattern));
                }
                ast::ObjectPatProp::Rest(it) => rest = Some(Box::new(self.pattern(&it.arg))),
            }
        }
        Pattern::Object { id, fields: fields.into(), rest }
    }

    fn variable_target(&mut self, variable: &ast::Ident) -> Pattern {
        let kind = ExprKind::Identifier(self.mention(&variable.sym));
        let target = self.leaf(variable.span, kind);
        Pattern::Target(self.written(target))
    }
}

pub(super) fn declared_names(pattern: &ast::Pat, names: &mut Vec<Name>) {
    let mut pending = vec![pattern];
    while let Some(pattern) = pending.pop() {
        match pattern {
            ast::Pat::Ident(binding) => names.push(name(&binding.sym)),
            ast::Pat::Array(array) => pending.extend(array.elems.iter().flatten()),
            ast::Pat::Rest(rest) => pending.push(&rest.arg),
            ast::Pat::Assign(defaulted) => pending.push(&defaulted.left),
            ast::Pat::Object(object) => object.props.iter().for_each(|property| match property {
                ast::ObjectPatProp::KeyValue(it) => pending.push(&it.value),
                ast::ObjectPatProp::Assign(it) => names.push(name(&it.key.sym)),
                ast::ObjectPatProp::Rest(it) => pending.push(&it.arg),
            }),
            ast::Pat::Invalid(_) | ast::Pat::Expr(_) => {}
        }
    }
}

pub(super) fn uncast(mut expr: &ast::Expr) -> &ast::Expr {
    loop {
        expr = match expr {
            ast::Expr::Paren(it) => &it.expr,
            ast::Expr::TsAs(it) => &it.expr,
            ast::Expr::TsTypeAssertion(it) => &it.expr,
            ast::Expr::TsSatisfies(it) => &it.expr,
            ast::Expr::TsNonNull(it) => &it.expr,
            _ => return expr,
        }
    }
}
