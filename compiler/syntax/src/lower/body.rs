//! Function bodies and their statements.

use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;

use super::pattern::declared_names;
use super::{Lowering, name};
use crate::{Binder, Block, Body, Each, Expr, ExprKind, Loop, Name, NodeId, Pattern, Stmt};

/// A block under construction.
#[derive(Default)]
pub(super) struct Builder {
    names: Vec<Name>,
    statements: Vec<Stmt>,
}

impl Builder {
    pub(super) fn push(&mut self, statement: Stmt) {
        self.statements.push(statement);
    }

    pub(super) fn finish(self) -> Block {
        Block { names: self.names.into(), statements: self.statements.into() }
    }
}

impl Lowering<'_> {
    pub(super) fn function_body(&mut self, function: &ast::Function, own_name: Option<&ast::Ident>) -> Option<NodeId> {
        let block = function.body.as_ref()?;
        Some(self.body(block.span, |lowering| Body {
            own_name: own_name.map(|it| name(&it.sym)),
            is_async: function.is_async,
            is_generator: function.is_generator,
            ..lowering.function_of(block.span, function.params.iter().map(|it| &it.pat), |it| it.block(&block.stmts))
        }))
    }

    pub(super) fn constructor_body(&mut self, constructor: &ast::Constructor) -> Option<NodeId> {
        let block = constructor.body.as_ref()?;
        Some(self.body(block.span, |lowering| {
            let parameters = constructor.params.iter().map(|parameter| match parameter {
                ast::ParamOrTsParamProp::Param(it) => it.pat.clone(),
                ast::ParamOrTsParamProp::TsParamProp(it) => match &it.param {
                    ast::TsParamPropParam::Ident(binding) => binding.clone().into(),
                    ast::TsParamPropParam::Assign(pattern) => pattern.clone().into(),
                },
            });
            lowering.function_of(block.span, Vec::from_iter(parameters).iter(), |it| it.block(&block.stmts))
        }))
    }

    pub(super) fn arrow_body(&mut self, arrow: &ast::ArrowExpr) -> NodeId {
        self.body(arrow.body.span(), |lowering| Body {
            is_arrow: true,
            is_async: arrow.is_async,
            ..lowering.function_of(arrow.span, arrow.params.iter(), |it| match &*arrow.body {
                ast::ArrowFunctionBody::FunctionBody(block) => it.block(&block.stmts),
                ast::ArrowFunctionBody::Expr(result) => only(Stmt::Return(Some(it.expr(result)))),
            })
        })
    }

    fn function_of<'p>(
        &mut self,
        span: Span,
        parameters: impl Iterator<Item = &'p ast::Pat> + Clone,
        block: impl FnOnce(&mut Self) -> Block,
    ) -> Body {
        let mut names = Vec::new();
        parameters.clone().for_each(|parameter| declared_names(parameter, &mut names));
        let outer = std::mem::take(&mut self.mentioned);
        let parameters = self.array_pattern(span, parameters.map(Some));
        let outer_vars = std::mem::take(&mut self.vars);
        let Block { names: own, statements } = block(self);
        let vars = std::mem::replace(&mut self.vars, outer_vars).into_iter().filter(|it| !names.contains(it));
        let block = Block { names: own.into_iter().chain(vars).collect(), statements };
        let (is_arrow, is_async, is_generator, own_name) = Default::default();
        let mentions = self.mentioned;
        self.mentioned.add_all(&outer);
        Body { parameters, names: names.into(), own_name, block, mentions, is_arrow, is_async, is_generator }
    }

    fn block(&mut self, statements: &[ast::Stmt]) -> Block {
        let mut builder = Builder::default();
        statements.iter().filter(|it| is_hoisted(it)).for_each(|it| self.stmt(it, &mut builder));
        statements.iter().filter(|it| !is_hoisted(it)).for_each(|it| self.stmt(it, &mut builder));
        builder.finish()
    }

    fn branch(&mut self, statement: &ast::Stmt) -> Block {
        self.block(statement.as_block().map_or(std::slice::from_ref(statement), |block| &block.stmts))
    }

    pub(super) fn stmt(&mut self, statement: &ast::Stmt, builder: &mut Builder) {
        match self.nested(|lowering| lowering.stmt_kind(statement, builder)) {
            Some(lowered) => builder.statements.extend(lowered),
            None => builder.push(Stmt::Expr(self.opaque(statement.span()))),
        }
    }

    fn stmt_kind(&mut self, statement: &ast::Stmt, builder: &mut Builder) -> Option<Stmt> {
        let label = |label: &Option<ast::Ident>| label.as_ref().map(|it| name(&it.sym));
        Some(match statement {
            ast::Stmt::Empty(_) | ast::Stmt::Debugger(_) => return None,
            ast::Stmt::Decl(declaration) => return self.local_declaration(declaration, builder),
            ast::Stmt::Expr(it) => Stmt::Expr(self.expr(&it.expr)),
            ast::Stmt::Block(it) => Stmt::Block(self.block(&it.stmts)),
            ast::Stmt::With(it) => Stmt::Expr(self.opaque(it.span)),
            ast::Stmt::Return(it) => Stmt::Return(it.arg.as_deref().map(|it| self.expr(it))),
            ast::Stmt::Throw(it) => Stmt::Throw(self.expr(&it.arg)),
            ast::Stmt::Labeled(it) => Stmt::Labeled(name(&it.label.sym), self.block(std::slice::from_ref(&it.body))),
            ast::Stmt::Break(it) => Stmt::Break(label(&it.label)),
            ast::Stmt::Continue(it) => Stmt::Continue(label(&it.label)),
            ast::Stmt::If(it) => Stmt::If {
                test: self.expr(&it.test),
                then: self.branch(&it.cons),
                otherwise: it.alt.as_deref().map(|it| self.branch(it)).unwrap_or_default(),
            },
            ast::Stmt::Switch(it) => self.switch(it),
            ast::Stmt::Try(it) => Stmt::Try {
                id: self.id(it.span),
                block: self.block(&it.block.stmts),
                handler: it.handler.as_ref().map(|it| self.handler(it)),
                finalizer: it.finalizer.as_ref().map(|it| self.block(&it.stmts)).unwrap_or_default(),
            },
            ast::Stmt::While(it) => Stmt::Loop(Box::new(self.repetition(it.span, Some(&it.test), &it.body))),
            ast::Stmt::DoWhile(it) => {
                Stmt::Loop(Box::new(Loop { tests_first: false, ..self.repetition(it.span, Some(&it.test), &it.body) }))
            }
            ast::Stmt::For(it) => {
                let mut start = Builder::default();
                match &it.init {
                    Some(ast::VarDeclOrExpr::VarDecl(it)) => self.variables(&it.decls, it.kind, &mut start),
                    Some(ast::VarDeclOrExpr::Expr(it)) => start.push(Stmt::Expr(self.expr(it))),
                    None => {}
                }
                let (start, update) = (start.finish(), it.update.as_deref().map(|it| self.expr(it)));
                Stmt::Loop(Box::new(Loop { start, update, ..self.repetition(it.span, it.test.as_deref(), &it.body) }))
            }
            ast::Stmt::ForIn(it) => self.each(&it.left, &it.right, &it.body, true),
            ast::Stmt::ForOf(it) => self.each(&it.left, &it.right, &it.body, false),
        })
    }

    pub(super) fn local_declaration(&mut self, declaration: &ast::Decl, builder: &mut Builder) -> Option<Stmt> {
        let (declared, kind) = match declaration {
            ast::Decl::Var(it) => {
                self.variables(&it.decls, it.kind, builder);
                return None;
            }
            ast::Decl::Using(it) => {
                self.variables(&it.decls, ast::VarDeclKind::Const, builder);
                return None;
            }
            ast::Decl::TsInterface(_) | ast::Decl::TsTypeAlias(_) => return Some(Stmt::Type),
            ast::Decl::Fn(it) if it.function.body.is_none() => return None,
            ast::Decl::Fn(it) => (&it.ident, ExprKind::Function(self.function_signature(&it.function))),
            ast::Decl::Class(it) => (&it.ident, ExprKind::Class(self.class(&it.class))),
            ast::Decl::TsEnum(it) => (&it.id, self.other(&**it)),
            ast::Decl::TsModule(it) => (it.id.as_ident()?, self.other(&**it)),
        };
        builder.names.push(name(&declared.sym));
        let value = self.leaf(declared.span, kind);
        Some(self.declaration_of(name(&declared.sym), declared.span, value))
    }

    pub(super) fn declaration_of(&mut self, name: Name, span: Span, value: Expr) -> Stmt {
        Stmt::Declare {
            binder: Binder::Const,
            target: Pattern::Target(self.leaf(span, ExprKind::Identifier(name))),
            value,
        }
    }

    fn variables(&mut self, declarators: &[ast::VarDeclarator], kind: ast::VarDeclKind, builder: &mut Builder) {
        let binder = match kind {
            ast::VarDeclKind::Const => Binder::Const,
            ast::VarDeclKind::Let => Binder::Let,
            ast::VarDeclKind::Var => Binder::Var,
        };
        for declarator in declarators {
            let names = if binder == Binder::Var { &mut self.vars } else { &mut builder.names };
            declared_names(&declarator.name, names);
            if let Some(value) = &declarator.init {
                builder.push(Stmt::Declare { binder, target: self.pattern(&declarator.name), value: self.expr(value) });
            }
        }
    }

    fn switch(&mut self, switch: &ast::SwitchStmt) -> Stmt {
        let (value, mut builder) = (self.expr(&switch.discriminant), Builder::default());
        let cases = switch.cases.iter().map(|case| {
            let start = (case.test.as_deref().map(|test| self.expr(test)), builder.statements.len());
            for statement in &case.cons {
                match is_hoisted(statement) {
                    // It would belong to every case.
                    true => builder.push(Stmt::Expr(self.opaque(statement.span()))),
                    false => self.stmt(statement, &mut builder),
                }
            }
            start
        });
        Stmt::Switch { value, cases: cases.collect(), block: builder.finish() }
    }

    fn handler(&mut self, clause: &ast::CatchClause) -> Block {
        let mut builder = Builder::default();
        if let Some(parameter) = &clause.param {
            declared_names(parameter, &mut builder.names);
            let value = self.leaf(parameter.span(), ExprKind::Other(Box::default()));
            builder.push(Stmt::Declare { binder: Binder::Let, target: self.pattern(parameter), value });
        }
        builder.push(Stmt::Block(self.block(&clause.body.stmts)));
        builder.finish()
    }

    fn repetition(&mut self, span: Span, test: Option<&ast::Expr>, body: &ast::Stmt) -> Loop {
        let (id, test) = (self.id(span), test.map(|test| self.expr(test)));
        Loop { id, start: Block::default(), test, update: None, body: self.branch(body), tests_first: true }
    }

    fn each(&mut self, head: &ast::ForHead, source: &ast::Expr, body: &ast::Stmt, takes_keys: bool) -> Stmt {
        let mut names = Vec::new();
        let (declarators, declared) = match head {
            ast::ForHead::VarDecl(it) if it.kind == ast::VarDeclKind::Var => (&it.decls[..], &mut self.vars),
            ast::ForHead::VarDecl(it) => (&it.decls[..], &mut names),
            ast::ForHead::UsingDecl(it) => (&it.decls[..], &mut names),
            ast::ForHead::Pat(_) => (&[][..], &mut names),
        };
        declarators.iter().for_each(|it| declared_names(&it.name, declared));
        let Some(target) = declarators.first().map(|it| &it.name).or(head.as_pat().map(|it| &**it)) else {
            return Stmt::Expr(self.opaque(head.span()));
        };
        let (target, source) = (self.pattern(target), self.expr(source));
        Stmt::Each(Box::new(Each { names: names.into(), target, source, body: self.branch(body), takes_keys }))
    }
}

fn only(statement: Stmt) -> Block {
    Block { names: Box::default(), statements: Box::new([statement]) }
}

fn is_hoisted(statement: &ast::Stmt) -> bool {
    matches!(statement, ast::Stmt::Decl(ast::Decl::Fn(_)))
}
