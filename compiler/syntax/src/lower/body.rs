//! The bodies of small functions, which is how people make one schema from another.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, Stmt};
use swc_ecma_visit::{Visit, VisitWith};

use super::{Lowering, name};
use crate::{Body, Expr, ExprKind, Name, NodeId, OR_DEFAULT};

/// More than any function has that only builds a value.
const MAX_STATEMENTS: usize = 64;

impl Lowering<'_> {
    pub(super) fn function_body(&mut self, function: &ast::Function) -> Option<NodeId> {
        let block = function.body.as_ref()?;
        Some(self.body(block.span, |lowering| {
            let parameters: Vec<_> = function.params.iter().map(|parameter| &parameter.pat).collect();
            (!function.is_async && !function.is_generator).then(|| lowering.block_body(&parameters, &block.stmts))?
        }))
    }

    pub(super) fn arrow_body(&mut self, arrow: &ast::ArrowExpr) -> Option<NodeId> {
        Some(self.body(arrow.body.span(), |lowering| {
            let parameters: Vec<_> = arrow.params.iter().collect();
            match &*arrow.body {
                _ if arrow.is_async => None,
                ast::ArrowFunctionBody::FunctionBody(block) => lowering.block_body(&parameters, &block.stmts),
                ast::ArrowFunctionBody::Expr(result) => {
                    let constants = lowering.destructured(&parameters)?.into();
                    Some(Body::Builds { constants, result: lowering.expr(result) })
                }
            }
        }))
    }

    fn block_body(&mut self, parameters: &[&ast::Pat], statements: &[Stmt]) -> Option<Body> {
        let (last, earlier) = statements.split_last().filter(|_| statements.len() <= MAX_STATEMENTS)?;
        let result = returned(last)?;
        if !earlier.iter().all(only_builds) {
            return passed_on(parameters, earlier, result).map(Body::PassesOn);
        }
        let mut constants = self.destructured(parameters)?;
        let mut exits = Vec::new();
        for statement in earlier {
            match statement {
                Stmt::Decl(ast::Decl::Var(declaration)) => {
                    for declarator in &declaration.decls {
                        let value = self.expr(declarator.init.as_deref()?);
                        self.bind(&declarator.name, value, &mut constants)?;
                    }
                }
                Stmt::If(exit) if let Some(early) = returned(&exit.cons) => {
                    exits.push((self.id(exit.span), self.boxed(&exit.test), self.boxed(early)));
                }
                _ => {}
            }
        }
        let result = exits.into_iter().rev().fold(self.expr(result), |otherwise, (id, test, then)| Expr {
            id,
            kind: ExprKind::Conditional { test, then, otherwise: Box::new(otherwise) },
        });
        Some(Body::Builds { constants: constants.into(), result })
    }

    /// The names that patterns among `parameters` declare.
    fn destructured(&mut self, parameters: &[&ast::Pat]) -> Option<Vec<(Name, Expr)>> {
        let mut constants = Vec::new();
        for (position, parameter) in parameters.iter().enumerate() {
            let pattern = match parameter {
                ast::Pat::Assign(defaulted) => &*defaulted.left,
                ast::Pat::Rest(rest) if rest.arg.is_ident() => continue,
                other => other,
            };
            if !pattern.is_ident() {
                let argument = self.leaf(pattern.span(), ExprKind::Identifier(Body::unnamed(position)));
                self.bind(pattern, argument, &mut constants)?;
            }
        }
        Some(constants)
    }

    fn bind(&mut self, pattern: &ast::Pat, value: Expr, constants: &mut Vec<(Name, Expr)>) -> Option<()> {
        let parts: Vec<(Name, &ast::Pat)> = match pattern {
            ast::Pat::Ident(binding) => {
                constants.push((name(&binding.sym), value));
                return Some(());
            }
            ast::Pat::Assign(defaulted) => {
                let value = self.or_default(value, &defaulted.right);
                return self.bind(&defaulted.left, value, constants);
            }
            ast::Pat::Object(object) => return self.bind_fields(object, value, constants),
            ast::Pat::Array(array) => {
                let present = array.elems.iter().enumerate().filter_map(|(at, part)| Some((at, part.as_ref()?)));
                present.map(|(at, part)| (at.to_string().into(), part)).collect()
            }
            _ => return None,
        };
        let whole = hold(value, constants);
        for (key, part) in parts {
            let value = self.part_of(&whole, key, part.span());
            self.nested(|lowering| lowering.bind(part, value, constants))??;
        }
        Some(())
    }

    fn bind_fields(&mut self, object: &ast::ObjectPat, value: Expr, constants: &mut Vec<(Name, Expr)>) -> Option<()> {
        let whole = hold(value, constants);
        for property in &object.props {
            match property {
                ast::ObjectPatProp::KeyValue(field) => {
                    let value = self.part_of(&whole, name(&field.key.as_ident()?.sym), field.key.span());
                    self.nested(|lowering| lowering.bind(&field.value, value, constants))??;
                }
                ast::ObjectPatProp::Assign(field) => {
                    let mut value = self.part_of(&whole, name(&field.key.sym), field.span);
                    if let Some(default) = &field.value {
                        value = self.or_default(value, default);
                    }
                    constants.push((name(&field.key.sym), value));
                }
                ast::ObjectPatProp::Rest(rest) => {
                    constants.push((name(&rest.arg.as_ident()?.sym), self.leaf(rest.span, ExprKind::Opaque)));
                }
            }
        }
        Some(())
    }

    fn part_of(&mut self, whole: &Name, key: Name, span: Span) -> Expr {
        let object = Box::new(self.leaf(span, ExprKind::Identifier(whole.clone())));
        let index = Box::new(self.leaf(span, ExprKind::String(key)));
        self.leaf(span, ExprKind::Member { object, index })
    }

    fn or_default(&mut self, value: Expr, default: &ast::Expr) -> Expr {
        let operands = Box::new([value, self.expr(default)]);
        self.leaf(default.span(), ExprKind::Binary { operator: OR_DEFAULT, operands })
    }
}

/// Keeps a value that is taken apart under a name that no code can spell.
fn hold(value: Expr, constants: &mut Vec<(Name, Expr)>) -> Name {
    let whole = Name::from(format!("%{}", constants.len()));
    constants.push((whole.clone(), value));
    whole
}

fn only_statement(statement: &Stmt) -> &Stmt {
    match statement {
        Stmt::Block(block) if let [only] = &block.stmts[..] => only,
        other => other,
    }
}

fn returned(statement: &Stmt) -> Option<&ast::Expr> {
    only_statement(statement).as_return_stmt()?.arg.as_deref()
}

/// A constant, a type, an early `return`, or a `throw` that guards the arguments.
fn only_builds(statement: &Stmt) -> bool {
    match statement {
        Stmt::Decl(ast::Decl::Var(declaration)) => declaration.kind == ast::VarDeclKind::Const,
        Stmt::Decl(ast::Decl::TsTypeAlias(_) | ast::Decl::TsInterface(_)) | Stmt::Empty(_) => true,
        Stmt::If(exit) => {
            exit.alt.is_none() && (returned(&exit.cons).is_some() || only_statement(&exit.cons).is_throw())
        }
        _ => false,
    }
}

/// The position of the parameter that the function always returns, whatever `earlier` does.
fn passed_on(parameters: &[&ast::Pat], earlier: &[Stmt], result: &ast::Expr) -> Option<usize> {
    let result = &result.as_ident()?.sym;
    let position = parameters.iter().position(|pattern| pattern.as_ident().is_some_and(|it| it.sym == *result))?;
    let mut finder = OtherResults { parameter: result, is_nested: false, is_found: false };
    earlier.iter().for_each(|statement| statement.visit_with(&mut finder));
    (!finder.is_found).then_some(position)
}

/// Looks for another `return`, and for anything that gives the parameter's name another value.
struct OtherResults<'a> {
    parameter: &'a swc_atoms::Atom,
    is_nested: bool,
    is_found: bool,
}

impl OtherResults<'_> {
    fn within(&mut self, function: &impl VisitWith<Self>) {
        let was_nested = std::mem::replace(&mut self.is_nested, true);
        function.visit_children_with(self);
        self.is_nested = was_nested;
    }
}

impl Visit for OtherResults<'_> {
    fn visit_function(&mut self, node: &ast::Function) {
        self.within(node);
    }

    fn visit_arrow_expr(&mut self, node: &ast::ArrowExpr) {
        self.within(node);
    }

    fn visit_return_stmt(&mut self, node: &ast::ReturnStmt) {
        self.is_found |= !self.is_nested;
        node.visit_children_with(self);
    }

    fn visit_binding_ident(&mut self, node: &ast::BindingIdent) {
        self.is_found |= node.sym == *self.parameter;
    }

    fn visit_bin_expr(&mut self, node: &ast::BinExpr) {
        crate::changes::visit_chain(self, node);
    }
}
