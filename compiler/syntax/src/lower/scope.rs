//! Statements: declarations, imports and exports.

use std::sync::Arc;

use smallvec::smallvec;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{self as ast, ModuleDecl, ModuleItem};

use super::{Lowering, entity_path, expression_path, lossy, name};
use crate::{
    Alias, AliasTarget, AmbientBlock, Declaration, DeclarationKind, Doc, EXPORT_ASSIGNMENT, EnumMember, Expr, ExprKind,
    Name, NameMap, NamedList, Scope, Symbol,
};

/// A scope under construction, with the state of the statement being read.
#[derive(Default)]
struct Builder {
    locals: Vec<(Name, Arc<Symbol>)>,
    exports: Vec<(Name, Alias)>,
    stars: Vec<Name>,
    is_ambient: bool,
    doc: Option<Arc<Doc>>,
    export: Export,
}

#[derive(Clone, Copy, Default)]
enum Export {
    #[default]
    No,
    Named,
    Default,
}

impl Builder {
    fn finish(self) -> Scope {
        let merge = |later: &mut Arc<Symbol>, first: &mut Arc<Symbol>| {
            if let (Some(later), Some(first)) = (Arc::get_mut(later), Arc::get_mut(first)) {
                first.declarations.append(&mut later.declarations);
            }
        };
        Scope {
            locals: NameMap::new(self.locals, merge),
            exports: NameMap::new(self.exports, |_, _| {}),
            stars: self.stars,
        }
    }
}

impl Lowering<'_> {
    pub(super) fn scope(&mut self, items: &[ModuleItem], mut cursor: BytePos, is_ambient: bool) -> Scope {
        let exports_everything = is_ambient && !items.iter().any(is_export_statement);
        let mut builder = Builder { is_ambient, locals: Vec::with_capacity(items.len()), ..Builder::default() };
        for item in items {
            builder.doc = self.doc(&mut cursor, item.span());
            builder.export = Export::No;
            self.statement(item.span(), |lowering| match item {
                ModuleItem::ModuleDecl(statement) => lowering.module_statement(&mut builder, statement),
                ModuleItem::Stmt(ast::Stmt::Decl(declaration)) => {
                    builder.export = if exports_everything { Export::Named } else { Export::No };
                    lowering.declaration(&mut builder, declaration);
                }
                ModuleItem::Stmt(_) => {}
            });
        }
        builder.finish()
    }

    fn module_statement(&mut self, builder: &mut Builder, statement: &ModuleDecl) {
        match statement {
            ModuleDecl::Import(import) => self.import(builder, import),
            ModuleDecl::ExportDecl(export) => {
                builder.export = Export::Named;
                self.declaration(builder, &export.decl);
            }
            ModuleDecl::ExportNamed(export) => self.export_list(builder, export),
            ModuleDecl::ExportAll(export) => builder.stars.push(lossy(&export.src)),
            ModuleDecl::ExportDefaultDecl(export) => {
                builder.export = Export::Default;
                let named = |ident: &Option<ast::Ident>| {
                    ident.as_ref().map_or((Name::const_new("default"), export.span), |it| (name(&it.sym), it.span))
                };
                match &export.decl {
                    ast::DefaultDecl::Class(it) => {
                        self.declare(builder, named(&it.ident), |l| DeclarationKind::Class(l.class(&it.class)))
                    }
                    ast::DefaultDecl::Fn(it) => self.declare(builder, named(&it.ident), |l| l.function(&it.function)),
                    ast::DefaultDecl::TsInterfaceDecl(it) => self.declare(builder, ident(&it.id), |l| l.interface(it)),
                }
            }
            ModuleDecl::ExportDefaultExpr(export) => self.export_value(builder, "default", &export.expr),
            ModuleDecl::TsExportAssignment(export) => self.export_value(builder, EXPORT_ASSIGNMENT, &export.expr),
            ModuleDecl::TsImportEquals(import) => {
                builder.export = if import.is_export { Export::Named } else { Export::No };
                let target = match &import.module_ref {
                    ast::TsModuleRef::TsEntityName(entity) => AliasTarget::Path(entity_path(entity)),
                    ast::TsModuleRef::TsExternalModuleRef(it) => AliasTarget::Require { specifier: lossy(&it.expr) },
                };
                self.declare(builder, ident(&import.id), |_| DeclarationKind::Import(target));
            }
            ModuleDecl::TsNamespaceExport(_) => {}
        }
    }

    fn import(&mut self, builder: &mut Builder, import: &ast::ImportDecl) {
        let source = lossy(&import.src);
        builder.doc = None;
        for binding in &import.specifiers {
            let specifier = source.clone();
            let target = match binding {
                ast::ImportSpecifier::Named(it) => {
                    let name = it.imported.as_ref().map_or_else(|| name(&it.local.sym), export_name);
                    AliasTarget::Export { specifier, name }
                }
                ast::ImportSpecifier::Default(_) => AliasTarget::Export { specifier, name: "default".into() },
                ast::ImportSpecifier::Namespace(_) => AliasTarget::Namespace { specifier },
            };
            self.declare(builder, ident(binding.local()), |_| DeclarationKind::Import(target));
        }
    }

    fn export_list(&mut self, builder: &mut Builder, export: &ast::NamedExport) {
        for binding in &export.specifiers {
            let (exported, target) = match (binding, export.src.as_deref().map(lossy)) {
                (ast::ExportSpecifier::Named(it), source) => {
                    let name = export_name(&it.orig);
                    let target = match source {
                        Some(specifier) => AliasTarget::Export { specifier, name },
                        None => AliasTarget::Local(name),
                    };
                    (it.exported.as_ref().unwrap_or(&it.orig), target)
                }
                (ast::ExportSpecifier::Namespace(it), Some(specifier)) => {
                    (&it.name, AliasTarget::Namespace { specifier })
                }
                _ => continue,
            };
            self.export(builder, export_name(exported), binding.span(), target);
        }
    }

    fn export_value(&mut self, builder: &mut Builder, exported: &str, value: &ast::Expr) {
        match expression_path(value) {
            Some(path) if path.len() == 1 => {
                self.export(builder, exported.into(), value.span(), AliasTarget::Local(path[0].clone()));
            }
            Some(path) => self.export(builder, exported.into(), value.span(), AliasTarget::Path(path)),
            None => {
                builder.export = Export::Named;
                self.declare(builder, (exported.into(), value.span()), |lowering| DeclarationKind::Variable {
                    is_const: true,
                    ty: None,
                    initializer: Some(lowering.expr(value)),
                });
            }
        }
    }

    fn export(&mut self, builder: &mut Builder, exported: Name, span: Span, target: AliasTarget) {
        self.begin_item(&exported);
        builder.exports.push((exported, Alias { id: self.id(span), doc: builder.doc.clone(), target }));
    }

    fn declare(
        &mut self,
        builder: &mut Builder,
        (name, span): (Name, Span),
        kind: impl FnOnce(&mut Self) -> DeclarationKind,
    ) {
        self.begin_item(&name);
        let id = self.id(span);
        let alias = || Alias { id, doc: None, target: AliasTarget::Local(name.clone()) };
        match builder.export {
            Export::No => {}
            Export::Named => builder.exports.push((name.clone(), alias())),
            Export::Default => builder.exports.push(("default".into(), alias())),
        }
        let kind = kind(self);
        let declarations = smallvec![Declaration { id, doc: builder.doc.clone(), kind }];
        builder.locals.push((name.clone(), Arc::new(Symbol { name, declarations })));
    }

    fn declaration(&mut self, builder: &mut Builder, declaration: &ast::Decl) {
        let is_ambient = builder.is_ambient;
        match declaration {
            ast::Decl::Class(it) => {
                self.declare(builder, ident(&it.ident), |l| DeclarationKind::Class(l.class(&it.class)))
            }
            ast::Decl::Fn(it) => self.declare(builder, ident(&it.ident), |l| l.function(&it.function)),
            ast::Decl::Var(it) => {
                it.decls.iter().for_each(|one| self.variable(builder, one, it.kind == ast::VarDeclKind::Const));
            }
            ast::Decl::Using(it) => it.decls.iter().for_each(|one| self.variable(builder, one, false)),
            ast::Decl::TsInterface(it) => self.declare(builder, ident(&it.id), |l| l.interface(it)),
            ast::Decl::TsTypeAlias(it) => self.declare(builder, ident(&it.id), |l| DeclarationKind::TypeAlias {
                parameters: l.type_parameters(it.type_params.as_deref()),
                ty: l.ty(&it.type_ann),
            }),
            ast::Decl::TsEnum(it) => self.declare(builder, ident(&it.id), |l| DeclarationKind::Enum {
                members: l.enum_members(it),
                is_ambient: (is_ambient || it.declare) && !it.is_const,
            }),
            ast::Decl::TsModule(it) => match &it.id {
                ast::TsModuleName::Ident(id) if !it.global => self.declare(builder, ident(id), |l| {
                    let scope = it.body.as_ref().map(|body| l.namespace(body, is_ambient || it.declare));
                    DeclarationKind::Namespace(Box::new(scope.unwrap_or_default()))
                }),
                id => {
                    let specifier = id.as_str().map(lossy);
                    self.begin_item(specifier.as_deref().unwrap_or("global"));
                    let scope = it.body.as_ref().map(|body| self.namespace(body, true));
                    self.ambient_blocks.push(AmbientBlock { specifier, scope });
                }
            },
        }
    }

    fn namespace(&mut self, body: &ast::TsNamespaceBody, is_ambient: bool) -> Scope {
        let scope = self.nested(|lowering| match body {
            ast::TsNamespaceBody::TsModuleBlock(block) => {
                lowering.scope(&block.body, block.span.lo + BytePos(1), is_ambient)
            }
            ast::TsNamespaceBody::TsNamespaceDecl(inner) => {
                let mut builder = Builder { export: Export::Named, ..Builder::default() };
                lowering.declare(&mut builder, ident(&inner.id), |lowering| {
                    DeclarationKind::Namespace(Box::new(lowering.namespace(&inner.body, is_ambient)))
                });
                builder.finish()
            }
        });
        scope.unwrap_or_else(|| {
            self.too_deep = Some(body.span());
            Scope::default()
        })
    }

    fn variable(&mut self, builder: &mut Builder, declarator: &ast::VarDeclarator, is_const: bool) {
        if let ast::Pat::Ident(binding) = &declarator.name {
            return self.declare(builder, ident(&binding.id), |lowering| DeclarationKind::Variable {
                is_const,
                ty: lowering.annotation(binding.type_ann.as_deref()),
                initializer: declarator.init.as_deref().map(|value| lowering.expr(value)),
            });
        }
        // Each binding copies the source, so only a short one is worth it.
        let source = declarator.init.as_deref().filter(|value| {
            expression_path(value).is_some_and(|it| it.len() < 16)
                || value.as_call().and_then(super::expr::imported).is_some()
        });
        let source = source.filter(|_| declarator.name.as_object().is_some_and(|it| it.type_ann.is_none()));
        let mut pending = vec![(&declarator.name, None)];
        let mut bindings = Vec::new();
        while let Some((pattern, key)) = pending.pop() {
            let is_outermost = std::ptr::eq(pattern, &declarator.name);
            match pattern {
                ast::Pat::Ident(binding) => bindings.push((&binding.id, key)),
                ast::Pat::Array(array) => pending.extend(array.elems.iter().flatten().map(|inner| (inner, None))),
                ast::Pat::Rest(rest) => pending.push((&rest.arg, None)),
                ast::Pat::Assign(assign) => pending.push((&assign.left, None)),
                ast::Pat::Object(object) => object.props.iter().for_each(|property| match property {
                    ast::ObjectPatProp::KeyValue(it) => {
                        pending.push((&it.value, it.key.as_ident().filter(|_| is_outermost).map(|key| &key.sym)));
                    }
                    ast::ObjectPatProp::Assign(it) => {
                        bindings.push((&it.key.id, (is_outermost && it.value.is_none()).then_some(&it.key.id.sym)));
                    }
                    ast::ObjectPatProp::Rest(rest) => pending.push((&rest.arg, None)),
                }),
                ast::Pat::Invalid(_) | ast::Pat::Expr(_) => {}
            }
        }
        for (binding, key) in bindings {
            self.declare(builder, ident(binding), |lowering| {
                let initializer = source.zip(key).map(|(source, key)| {
                    let id = lowering.id(binding.span);
                    let index = Box::new(Expr { id, kind: ExprKind::String(name(key)) });
                    Expr { id, kind: ExprKind::Member { object: Box::new(lowering.expr(source)), index } }
                });
                DeclarationKind::Variable { is_const, ty: None, initializer }
            });
        }
    }

    fn function(&mut self, function: &ast::Function) -> DeclarationKind {
        DeclarationKind::Function { signature: self.function_signature(function), has_body: function.body.is_some() }
    }

    fn enum_members(&mut self, declaration: &ast::TsEnumDecl) -> NamedList<EnumMember> {
        let (mut cursor, mut last_given) = (declaration.id.span.hi, 0);
        let members = (0..).zip(&declaration.members).map(|(position, member)| EnumMember {
            id: self.id(member.id.span()),
            doc: self.doc(&mut cursor, member.span),
            name: match &member.id {
                ast::TsEnumMemberId::Ident(ident) => name(&ident.sym),
                ast::TsEnumMemberId::Str(string) => lossy(string),
            },
            initializer: member.init.as_deref().map(|it| self.expr(it)),
            distance: {
                last_given = if member.init.is_some() { position } else { last_given };
                position - last_given
            },
        });
        members.collect()
    }
}

/// Whether `item` is an explicit export, after which an ambient context no longer exports every declaration.
fn is_export_statement(item: &ModuleItem) -> bool {
    use ModuleDecl::{ExportAll, ExportDefaultExpr, ExportNamed, TsExportAssignment};
    matches!(item, ModuleItem::ModuleDecl(ExportNamed(_) | ExportAll(_) | ExportDefaultExpr(_) | TsExportAssignment(_)))
}

fn ident(ident: &ast::Ident) -> (Name, Span) {
    let span = Span { lo: ident.span.lo, hi: ident.span.hi.min(ident.span.lo + BytePos(ident.sym.len() as u32)) };
    (name(&ident.sym), span)
}

fn export_name(export: &ast::ModuleExportName) -> Name {
    match export {
        ast::ModuleExportName::Ident(ident) => name(&ident.sym),
        ast::ModuleExportName::Str(string) => lossy(string),
    }
}
