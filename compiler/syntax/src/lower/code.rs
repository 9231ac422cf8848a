//! A whole file, as statements.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, ModuleDecl, ModuleItem};

use super::body::Builder;
use super::{InBodies, Lowering, name};
use crate::parse::{module, range};
use crate::{
    AliasTarget, Block, Bodies, Code, DeclarationKind, Dialect, EXPORT_ASSIGNMENT, ExprKind, Name, NodeId, Spans, Stmt,
};

/// Parses all of `text`. A file with a syntax error runs nothing.
pub fn code(text: &str, dialect: Dialect) -> Code {
    let module = match module(text, dialect) {
        Ok(module) => module,
        Err(error) => return Code { is_opaque: error.is_limit, ..Code::default() },
    };
    let Ok(outline) = Lowering::new(text, None).outline(&module, dialect) else {
        return Code { is_opaque: true, ..Code::default() };
    };
    let declarations =
        outline.scope.locals.iter().flat_map(|(name, it)| it.declarations.iter().map(move |it| (name, it)));
    let imports = declarations.filter_map(|(name, declaration)| match &declaration.kind {
        DeclarationKind::Import(target) => Some((name.clone(), target.clone())),
        _ => None,
    });
    let exports = outline.scope.exports.iter().map(|(name, alias)| match alias.target {
        AliasTarget::Path(_) => (name.clone(), AliasTarget::Local(name.clone())),
        _ => (name.clone(), alias.target.clone()),
    });
    let mut code = Code { imports: imports.collect(), exports: exports.collect(), ..Code::default() };
    let mut spans = Spans::default();
    let mut lowering = Lowering::new(text, Some(&mut spans));
    lowering.in_bodies = Some(InBodies { items: [].iter(), next_index: 0, found: Bodies::default() });
    for (position, item) in (0..).zip(&module.body) {
        let hash = FxBuildHasher.hash_one(text.get(range(item.span())));
        (lowering.next, lowering.mentions) = (NodeId { item: hash as u32, index: Code::FIRST_INDEX }, Some(Vec::new()));
        code.statements.push(lowering.top_level(item));
        for name in lowering.mentions.take().into_iter().flatten() {
            let positions = code.mentions.entry(name).or_default();
            positions.extend(Some(position).filter(|it| positions.last() != Some(it)));
        }
    }
    code.writes = lowering.writes;
    code.bodies = lowering.in_bodies.map(|it| it.found).unwrap_or_default();
    Code { stars: outline.scope.stars, spans, ..code }
}

impl Lowering<'_> {
    fn top_level(&mut self, item: &ModuleItem) -> Block {
        let mut builder = Builder::default();
        let statement = match item {
            ModuleItem::Stmt(statement) => {
                self.stmt(statement, &mut builder);
                None
            }
            ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(it)) => self.local_declaration(&it.decl, &mut builder),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(it)) => self.default_declaration(&it.decl, it.span),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(it)) => self.exported("default", &it.expr),
            ModuleItem::ModuleDecl(ModuleDecl::TsExportAssignment(it)) => self.exported(EXPORT_ASSIGNMENT, &it.expr),
            ModuleItem::ModuleDecl(_) => None,
        };
        statement.into_iter().for_each(|statement| builder.push(statement));
        Block { names: Box::default(), ..builder.finish() }
    }

    fn default_declaration(&mut self, declaration: &ast::DefaultDecl, span: Span) -> Option<Stmt> {
        let (declared, kind) = match declaration {
            ast::DefaultDecl::Class(it) => (&it.ident, ExprKind::Class(self.class(&it.class))),
            ast::DefaultDecl::Fn(it) => (&it.ident, ExprKind::Function(self.function_signature(&it.function))),
            ast::DefaultDecl::TsInterfaceDecl(_) => return None,
        };
        let value = self.leaf(span, kind);
        Some(self.declaration_of(declared.as_ref().map_or(Name::const_new("default"), |it| name(&it.sym)), span, value))
    }

    fn exported(&mut self, name: &str, value: &ast::Expr) -> Option<Stmt> {
        let lowered = self.expr(value);
        Some(self.declaration_of(name.into(), value.span(), lowered))
    }
}
