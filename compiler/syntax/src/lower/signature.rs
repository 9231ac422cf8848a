//! Signatures of functions and function types.

use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::{Lowering, name};
use crate::{Arity, Parameter, Signature, TypeParameter};

impl Lowering<'_> {
    pub(super) fn type_parameters(&mut self, list: Option<&ast::TsTypeParamDecl>) -> Box<[TypeParameter]> {
        list.map(|list| list.params.iter().map(|parameter| self.type_parameter(parameter)).collect())
            .unwrap_or_default()
    }

    pub(super) fn type_parameter(&mut self, parameter: &ast::TsTypeParam) -> TypeParameter {
        TypeParameter {
            name: name(&parameter.name.sym),
            constraint: parameter.constraint.as_deref().map(|ty| self.ty(ty)),
            default: parameter.default.as_deref().map(|ty| self.ty(ty)),
        }
    }

    pub(super) fn function_signature(&mut self, function: &ast::Function) -> Box<Signature> {
        self.named_signature(function, None)
    }

    pub(super) fn named_signature(&mut self, function: &ast::Function, name: Option<&ast::Ident>) -> Box<Signature> {
        Box::new(Signature {
            type_parameters: self.type_parameters(function.type_params.as_deref()),
            this: function.this_param.as_ref().and_then(|this| self.annotation(this.type_ann.as_deref())),
            parameters: function.params.iter().map(|parameter| self.parameter(&parameter.pat)).collect(),
            result: self.annotation(function.return_type.as_deref()),
            body: self.function_body(function, name),
            is_async: function.is_async,
        })
    }

    pub(super) fn arrow_signature(&mut self, arrow: &ast::ArrowExpr) -> Box<Signature> {
        Box::new(Signature {
            type_parameters: self.type_parameters(arrow.type_params.as_deref()),
            this: None,
            parameters: arrow.params.iter().map(|parameter| self.parameter(parameter)).collect(),
            result: self.annotation(arrow.return_type.as_deref()),
            body: Some(self.arrow_body(arrow)),
            is_async: arrow.is_async,
        })
    }

    pub(super) fn type_signature(
        &mut self,
        type_parameters: Option<&ast::TsTypeParamDecl>,
        parameters: &[ast::TsFnParam],
        result: Option<&ast::TsTypeAnn>,
    ) -> Box<Signature> {
        let type_parameters = self.type_parameters(type_parameters);
        let mut parameters: Vec<_> = parameters.iter().map(|it| self.type_level_parameter(it)).collect();
        let has_this = parameters.first().is_some_and(|first| first.name.as_deref() == Some("this"));
        let this = has_this.then(|| parameters.remove(0).ty).flatten();
        let result = self.annotation(result);
        Box::new(Signature {
            type_parameters,
            this,
            parameters: parameters.into(),
            result,
            body: None,
            is_async: false,
        })
    }

    pub(super) fn type_level_parameter(&mut self, parameter: &ast::TsFnParam) -> Parameter {
        match parameter {
            ast::TsFnParam::Ident(it) => self.named_parameter(it),
            ast::TsFnParam::Array(it) => self.unnamed_parameter(it, it.type_ann.as_deref(), arity(it.optional)),
            ast::TsFnParam::Object(it) => self.unnamed_parameter(it, it.type_ann.as_deref(), arity(it.optional)),
            ast::TsFnParam::Rest(it) => self.rest_parameter(it),
        }
    }

    pub(super) fn parameter(&mut self, pattern: &ast::Pat) -> Parameter {
        match pattern {
            ast::Pat::Ident(it) => self.named_parameter(it),
            ast::Pat::Array(it) => self.unnamed_parameter(it, it.type_ann.as_deref(), arity(it.optional)),
            ast::Pat::Object(it) => self.unnamed_parameter(it, it.type_ann.as_deref(), arity(it.optional)),
            ast::Pat::Rest(it) => self.rest_parameter(it),
            ast::Pat::Assign(it) => self.defaulted_parameter(it),
            ast::Pat::Invalid(_) | ast::Pat::Expr(_) => self.unnamed_parameter(pattern, None, Arity::Required),
        }
    }

    pub(super) fn defaulted_parameter(&mut self, pattern: &ast::AssignPat) -> Parameter {
        let parameter = self.parameter(&pattern.left);
        Parameter { arity: Arity::Optional, default: Some(self.expr(&pattern.right)), ..parameter }
    }

    pub(super) fn named_parameter(&mut self, binding: &ast::BindingIdent) -> Parameter {
        let parameter = self.unnamed_parameter(&binding.id, binding.type_ann.as_deref(), arity(binding.id.optional));
        Parameter { name: Some(name(&binding.id.sym)), ..parameter }
    }

    fn rest_parameter(&mut self, rest: &ast::RestPat) -> Parameter {
        let parameter = self.unnamed_parameter(rest, rest.type_ann.as_deref(), Arity::Rest);
        Parameter { name: rest.arg.as_ident().map(|binding| name(&binding.id.sym)), ..parameter }
    }

    fn unnamed_parameter(&mut self, node: &impl Spanned, ty: Option<&ast::TsTypeAnn>, arity: Arity) -> Parameter {
        Parameter { id: self.id(node.span()), name: None, ty: self.annotation(ty), arity, default: None }
    }
}

fn arity(optional: bool) -> Arity {
    if optional { Arity::Optional } else { Arity::Required }
}
