//! The top-level `var`s that never change. Bundlers write `var` in place of `const`.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use crate::Name;
use crate::changes::{bare, visit_chain};

pub(crate) fn fixed_vars(module: &ast::Module) -> FxHashSet<Name> {
    let declarations = module.body.iter().filter_map(|item| match item {
        ast::ModuleItem::Stmt(statement) => statement.as_decl()?.as_var(),
        ast::ModuleItem::ModuleDecl(statement) => statement.as_export_decl()?.decl.as_var(),
    });
    let vars = declarations.filter(|it| it.kind == ast::VarDeclKind::Var).flat_map(|it| &it.decls);
    let mut names: FxHashSet<_> = vars.filter_map(|it| plain_name(&it.name)).collect();
    if !names.is_empty() {
        let mut writes = Writes::default();
        module.visit_with(&mut writes);
        names.retain(|name| writes.counts.get(name) == Some(&1));
    }
    names
}

fn plain_name(pattern: &ast::Pat) -> Option<Name> {
    Some(pattern.as_ident()?.sym.as_str().into())
}

/// Counts the writes that may reach a top-level name, its declaration included.
#[derive(Default)]
struct Writes {
    counts: FxHashMap<Name, usize>,
    /// For each function and block around the code, names that it surely hides. To miss one only leaves a `var` unknown.
    hidden: Vec<FxHashSet<Name>>,
    is_in_function: bool,
}

impl Writes {
    fn add(&mut self, name: &str) {
        if !self.hidden.iter().any(|names| names.contains(name)) {
            *self.counts.entry(name.into()).or_default() += 1;
        }
    }

    fn add_if_name(&mut self, target: &ast::Expr) {
        if let Some(name) = bare(target).as_ident() {
            self.add(&name.sym);
        }
    }

    fn hiding<'a>(&mut self, patterns: impl Iterator<Item = &'a ast::Pat>, visit: impl FnOnce(&mut Self)) {
        self.hidden.push(patterns.filter_map(plain_name).collect());
        visit(self);
        self.hidden.pop();
    }

    fn in_function<'a>(&mut self, parameters: impl Iterator<Item = &'a ast::Pat>, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_in_function, true);
        self.hiding(parameters, visit);
        self.is_in_function = outer;
    }
}

impl Visit for Writes {
    /// Patterns end in these, whether they declare or assign.
    fn visit_binding_ident(&mut self, node: &ast::BindingIdent) {
        self.add(&node.sym);
    }

    fn visit_pat(&mut self, node: &ast::Pat) {
        if let Some(target) = node.as_expr() {
            self.add_if_name(target);
        }
        node.visit_children_with(self);
    }

    fn visit_simple_assign_target(&mut self, node: &ast::SimpleAssignTarget) {
        if !node.is_member() {
            self.add_if_name(&Box::<ast::Expr>::from(node.clone()));
        }
        node.visit_children_with(self);
    }

    fn visit_update_expr(&mut self, node: &ast::UpdateExpr) {
        self.add_if_name(&node.arg);
        node.visit_children_with(self);
    }

    /// Outside any function, a `var` in a block is the top-level one again.
    fn visit_stmts(&mut self, statements: &[ast::Stmt]) {
        let is_in_function = self.is_in_function;
        let declarations = statements.iter().filter_map(|it| it.as_decl()?.as_var());
        let own = declarations.filter(|it| is_in_function || it.kind != ast::VarDeclKind::Var);
        self.hiding(own.flat_map(|it| &it.decls).map(|it| &it.name), |writes| statements.visit_children_with(writes));
    }

    fn visit_function(&mut self, node: &ast::Function) {
        self.in_function(node.params.iter().map(|it| &it.pat), |writes| node.visit_children_with(writes));
    }

    fn visit_arrow_expr(&mut self, node: &ast::ArrowExpr) {
        self.in_function(node.params.iter(), |writes| node.visit_children_with(writes));
    }

    fn visit_bin_expr(&mut self, node: &ast::BinExpr) {
        visit_chain(self, node);
    }
}
