//! The places where a file changes an array or an object that it holds under a top-level name.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::Span;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use crate::fixed_vars::fixed_vars;
use crate::parse::{module, range};
use crate::{Dialect, Name};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub list: Vec<Change>,
    /// Some function changes what it is given.
    pub changes_a_parameter: bool,
    /// The top-level `var`s that nothing assigns again.
    pub fixed_vars: FxHashSet<Name>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Change {
    /// A top-level name and its members, such as `scope.deny`.
    pub path: Vec<Name>,
    pub kind: ChangeKind,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Field(Name),
    Whole,
    /// Something inside, reached by a computed key.
    Within,
    /// It is an argument of the function at this path, which may or may not change it.
    PassedTo(Vec<Name>),
}

const ARRAY_METHODS: [&str; 9] = ["push", "pop", "shift", "unshift", "splice", "fill", "copyWithin", "sort", "reverse"];
/// Of `Object` and `Reflect`. Each changes its first argument.
const STATIC_METHODS: [&str; 6] =
    ["assign", "defineProperty", "defineProperties", "setPrototypeOf", "set", "deleteProperty"];
/// A longer chain of members is followed no further.
const MAX_PATH: usize = 32;
/// Assignments can double what a name may refer to, again and again.
const MAX_REFERENTS: usize = 64;

/// Finds none in a file that does not parse.
pub fn changes(text: &str, dialect: Dialect) -> Changes {
    let mut finder = Finder { scopes: vec![Scope::default()], ..Finder::default() };
    if let Ok(module) = module(text, dialect) {
        module.visit_with(&mut finder);
        finder.changes.fixed_vars = fixed_vars(&module);
    }
    finder.changes
}

/// What an expression may refer to.
#[derive(Clone, PartialEq)]
enum Referent {
    Parameter,
    Path { names: Vec<Name>, is_exact: bool },
}

/// The names that hide top-level ones, or that a declaration or an assignment has made aliases.
type Scope = FxHashMap<Name, Vec<Referent>>;

#[derive(Default)]
struct Finder {
    scopes: Vec<Scope>,
    changes: Changes,
}

fn key_of(member: &ast::MemberProp) -> Option<Name> {
    match member {
        ast::MemberProp::Ident(key) => Some(key.sym.as_str().into()),
        ast::MemberProp::Computed(key) => Some(key.expr.as_lit()?.as_str()?.value.as_str()?.into()),
        ast::MemberProp::PrivateName(_) => None,
    }
}

pub(crate) fn bare(mut expr: &ast::Expr) -> &ast::Expr {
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

fn as_member(expr: &ast::Expr) -> Option<&ast::MemberExpr> {
    let expr = bare(expr);
    expr.as_member().or_else(|| expr.as_opt_chain()?.base.as_member())
}

fn step(mut referents: Vec<Referent>, key: Option<Name>) -> Vec<Referent> {
    for referent in &mut referents {
        if let Referent::Path { names, is_exact } = referent {
            *is_exact &= key.is_some() && names.len() < MAX_PATH;
            if *is_exact {
                names.extend(key.clone());
            }
        }
    }
    referents
}

fn add_new(known: &mut Vec<Referent>, more: Vec<Referent>) {
    for referent in more {
        if known.len() < MAX_REFERENTS && !known.contains(&referent) {
            known.push(referent);
        }
    }
}

impl Finder {
    fn referents(&self, expr: &ast::Expr, depth: usize) -> Vec<Referent> {
        let inner = |expr| if depth < MAX_PATH { self.referents(expr, depth + 1) } else { Vec::new() };
        if let Some(member) = as_member(expr) {
            return step(inner(&member.obj), key_of(&member.prop));
        }
        let mut referents = match bare(expr) {
            ast::Expr::Ident(ident) => self.named(&ident.sym),
            ast::Expr::Cond(it) => [inner(&it.cons), inner(&it.alt)].concat(),
            ast::Expr::Bin(it) if it.op.may_short_circuit() => [inner(&it.left), inner(&it.right)].concat(),
            _ => Vec::new(),
        };
        referents.truncate(MAX_REFERENTS);
        referents
    }

    fn named(&self, name: &str) -> Vec<Referent> {
        let hidden = self.scopes.iter().rev().find_map(|scope| scope.get(name).cloned());
        hidden.unwrap_or_else(|| vec![Referent::Path { names: vec![name.into()], is_exact: true }])
    }

    fn record(&mut self, target: &ast::Expr, kind: ChangeKind, span: Span) {
        let is_sure = !matches!(kind, ChangeKind::PassedTo(_));
        for referent in self.referents(target, 0) {
            match referent {
                Referent::Parameter => self.changes.changes_a_parameter |= is_sure,
                Referent::Path { names, is_exact } => {
                    let kind = if is_sure && !is_exact { ChangeKind::Within } else { kind.clone() };
                    self.changes.list.push(Change { path: names, kind, range: range(span) });
                }
            }
        }
    }

    fn write_to(&mut self, member: Option<&ast::MemberExpr>, span: Span) {
        if let Some(member) = member {
            self.record(&member.obj, key_of(&member.prop).map_or(ChangeKind::Whole, ChangeKind::Field), span);
        }
    }

    fn call(&mut self, callee: &ast::Expr, arguments: &[ast::ExprOrSpread], span: Span) {
        let method = |expr| as_member(expr).and_then(|it| Some((&*it.obj, key_of(&it.prop)?)));
        let changed = method(callee).and_then(|(object, name)| {
            let is_built_in = object.as_ident().is_some_and(|it| it.sym == "Object" || it.sym == "Reflect");
            let is_borrowed = ["call", "apply"].contains(&name.as_str())
                && method(object).is_some_and(|(_, name)| ARRAY_METHODS.contains(&name.as_str()));
            if is_borrowed || (is_built_in && STATIC_METHODS.contains(&name.as_str())) {
                return arguments.first().map(|first| &*first.expr);
            }
            ARRAY_METHODS.contains(&name.as_str()).then_some(object)
        });
        if let Some(target) = changed {
            self.record(target, ChangeKind::Whole, span);
        } else if let Some(Referent::Path { names, is_exact: true }) = self.referents(callee, 0).pop() {
            for argument in arguments.iter().filter(|argument| argument.spread.is_none()) {
                self.record(&argument.expr, ChangeKind::PassedTo(names.clone()), span);
            }
        }
    }

    /// Declares the names of `pattern`, which takes apart a value that may be any of `source`.
    fn bind(&mut self, pattern: &ast::Pat, source: Vec<Referent>) {
        match pattern {
            ast::Pat::Ident(binding) => self.declare(&binding.sym, source),
            ast::Pat::Assign(it) => self.bind(&it.left, source),
            ast::Pat::Rest(it) => self.bind(&it.arg, Vec::new()),
            ast::Pat::Array(it) => it.elems.iter().flatten().for_each(|it| self.bind(it, step(source.clone(), None))),
            ast::Pat::Object(object) => object.props.iter().for_each(|property| match property {
                ast::ObjectPatProp::KeyValue(it) => {
                    self.bind(&it.value, step(source.clone(), it.key.as_ident().map(|key| key.sym.as_str().into())));
                }
                ast::ObjectPatProp::Assign(it) => {
                    self.declare(&it.key.sym, step(source.clone(), Some(it.key.sym.as_str().into())));
                }
                ast::ObjectPatProp::Rest(it) => self.bind(&it.arg, Vec::new()),
            }),
            ast::Pat::Invalid(_) | ast::Pat::Expr(_) => {}
        }
    }

    fn declare(&mut self, name: &str, mut referents: Vec<Referent>) {
        if self.scopes.len() == 1 {
            add_new(&mut referents, self.named(name));
        }
        self.scopes.last_mut().map(|scope| scope.insert(name.into(), referents));
    }

    fn within<'a>(&mut self, parameters: impl IntoIterator<Item = &'a ast::Pat>, visit: impl FnOnce(&mut Self)) {
        self.scopes.push(Scope::default());
        parameters.into_iter().for_each(|pattern| self.bind(pattern, vec![Referent::Parameter]));
        visit(self);
        self.scopes.pop();
    }
}

/// A long chain is a deep tree, which the parser builds without recursion and so lets through.
pub(crate) fn visit_chain(visitor: &mut impl Visit, mut node: &ast::BinExpr) {
    loop {
        node.right.visit_with(visitor);
        let ast::Expr::Bin(left) = &*node.left else { return node.left.visit_with(visitor) };
        node = left;
    }
}

impl Visit for Finder {
    fn visit_function(&mut self, node: &ast::Function) {
        self.within(node.params.iter().map(|it| &it.pat), |finder| node.visit_children_with(finder));
    }

    fn visit_arrow_expr(&mut self, node: &ast::ArrowExpr) {
        self.within(&node.params, |finder| node.visit_children_with(finder));
    }

    fn visit_block_stmt(&mut self, node: &ast::BlockStmt) {
        self.within([], |finder| node.visit_children_with(finder));
    }

    fn visit_for_of_stmt(&mut self, node: &ast::ForOfStmt) {
        node.right.visit_with(self);
        let elements = match bare(&node.right) {
            ast::Expr::Array(array) => {
                array.elems.iter().flatten().flat_map(|it| self.referents(&it.expr, 0)).collect()
            }
            other => step(self.referents(other, 0), None),
        };
        self.within([], |finder| {
            match node.left.as_var_decl() {
                Some(declaration) => declaration.decls.iter().for_each(|it| finder.bind(&it.name, elements.clone())),
                None => node.left.visit_with(finder),
            }
            node.body.visit_with(finder);
        });
    }

    fn visit_var_declarator(&mut self, node: &ast::VarDeclarator) {
        self.bind(&node.name, node.init.as_ref().map(|value| self.referents(value, 0)).unwrap_or_default());
        node.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, node: &ast::AssignExpr) {
        match node.left.as_simple() {
            Some(ast::SimpleAssignTarget::Ident(name)) => {
                let more = self.referents(&node.right, 0);
                if let Some(known) = self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name.sym.as_str())) {
                    add_new(known, more);
                }
            }
            Some(ast::SimpleAssignTarget::Member(member)) => self.write_to(Some(member), node.span),
            Some(wrapped) => self.write_to(as_member(&Box::<ast::Expr>::from(wrapped.clone())), node.span),
            None => {}
        }
        node.visit_children_with(self);
    }

    /// A member as the target of destructuring.
    fn visit_pat(&mut self, node: &ast::Pat) {
        if let Some(member) = node.as_expr().and_then(|expr| as_member(expr)) {
            self.write_to(Some(member), member.span);
        }
        node.visit_children_with(self);
    }

    fn visit_update_expr(&mut self, node: &ast::UpdateExpr) {
        self.write_to(as_member(&node.arg), node.span);
        node.visit_children_with(self);
    }

    fn visit_unary_expr(&mut self, node: &ast::UnaryExpr) {
        self.write_to(as_member(&node.arg).filter(|_| node.op == ast::UnaryOp::Delete), node.span);
        node.visit_children_with(self);
    }

    fn visit_bin_expr(&mut self, node: &ast::BinExpr) {
        visit_chain(self, node);
    }

    fn visit_call_expr(&mut self, node: &ast::CallExpr) {
        if let Some(callee) = node.callee.as_expr() {
            self.call(callee, &node.args, node.span);
        }
        node.visit_children_with(self);
    }

    fn visit_opt_call(&mut self, node: &ast::OptCall) {
        self.call(&node.callee, &node.args, node.span);
        node.visit_children_with(self);
    }
}
