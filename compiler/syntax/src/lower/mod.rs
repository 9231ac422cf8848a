//! Copies what an [`Outline`] keeps out of swc's tree.

mod body;
mod class;
mod code;
mod expr;
mod pattern;
mod scope;
mod signature;
mod ty;

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use swc_common::{BytePos, Span};
use swc_ecma_ast as ast;

pub use self::code::code;
pub(crate) use self::expr::visit_chain;
use crate::outline::{Statement, Statements};
use crate::parse::range;
use crate::{AmbientBlock, Bodies, Body, Dialect, Doc, Expr, ExprKind, Name, NameFilter, NodeId, Outline, Spans};

pub(crate) const MAX_DEPTH: u32 = 1_000;

pub(crate) struct Lowering<'a> {
    text: &'a str,
    spans: Option<&'a mut Spans>,
    next: NodeId,
    items: Vec<u32>,
    /// How often each item number was asked for. It is empty while `items` is short enough to search.
    item_counts: FxHashMap<u32, u32>,
    depth: u32,
    statements: Vec<Statement>,
    /// Of the statement that is being lowered.
    has_body: bool,
    /// `None` for an outline.
    in_bodies: Option<InBodies<'a>>,
    /// The names that `var` has declared in the function that is being lowered.
    vars: Vec<Name>,
    /// The names that the statement mentions. `None` unless the file is lowered as [`crate::Code`].
    mentions: Option<Vec<Name>>,
    /// The same for the function that is being lowered.
    mentioned: NameFilter,
    /// See [`crate::Code::writes`].
    writes: FxHashMap<Name, u32>,
    too_deep: Option<Span>,
    ambient_blocks: Vec<AmbientBlock>,
}

/// The nodes in bodies are counted apart, so that the others have the same ids whether or not bodies are lowered.
const FIRST_INDEX_IN_BODIES: u32 = 1 << 31;

struct InBodies<'a> {
    items: std::slice::Iter<'a, u32>,
    next_index: u32,
    found: Bodies,
}

impl<'a> Lowering<'a> {
    pub(crate) fn new(text: &'a str, spans: Option<&'a mut Spans>) -> Self {
        Self {
            text,
            spans,
            next: NodeId::default(),
            items: Vec::with_capacity(8),
            item_counts: FxHashMap::default(),
            depth: 0,
            statements: Vec::new(),
            has_body: false,
            in_bodies: None,
            vars: Vec::new(),
            mentions: None,
            mentioned: NameFilter::default(),
            writes: FxHashMap::default(),
            too_deep: None,
            ambient_blocks: Vec::new(),
        }
    }

    /// Fails with the place where the nesting passes [`MAX_DEPTH`].
    pub(crate) fn outline(mut self, module: &ast::Module, dialect: Dialect) -> Result<Outline, Span> {
        let scope = self.scope(&module.body, BytePos(1), dialect == Dialect::Declaration);
        let outline = Outline {
            scope,
            is_module: module.body.iter().any(makes_a_module),
            has_statements: module.body.iter().any(is_statement),
            ambient_blocks: self.ambient_blocks,
            items: self.items,
            is_broken: false,
            helpers: Vec::new(),
            statements: Statements(self.statements),
        };
        self.too_deep.map_or(Ok(outline), Err)
    }

    /// The bodies in `module`, which is one statement of a file. `items` are those that its outline gave the statement.
    pub(crate) fn bodies(mut self, module: &ast::Module, items: &'a [u32]) -> Option<Bodies> {
        self.in_bodies =
            Some(InBodies { items: items.iter(), next_index: FIRST_INDEX_IN_BODIES, found: Bodies::default() });
        self.scope(&module.body, module.span.lo, false);
        self.in_bodies.filter(|_| self.too_deep.is_none()).map(|it| it.found)
    }

    /// Names the body at `span`, and lowers it if bodies are wanted.
    fn body(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Body) -> NodeId {
        self.has_body = true;
        let id = self.id(span);
        let Some(in_bodies) = &self.in_bodies else { return id };
        let outer = self.next.index;
        let is_outermost = outer < FIRST_INDEX_IN_BODIES;
        if is_outermost {
            self.next.index = in_bodies.next_index;
        }
        let body = lower(self);
        if let Some(in_bodies) = &mut self.in_bodies {
            in_bodies.found.insert(id, Arc::new(body));
            if is_outermost {
                in_bodies.next_index = std::mem::replace(&mut self.next.index, outer);
            }
        }
        id
    }

    /// Notes where a top-level statement is, if `lower` finds a body in it.
    fn statement(&mut self, span: Span, lower: impl FnOnce(&mut Self)) {
        let first_item = self.items.len();
        lower(self);
        if self.depth == 0 && std::mem::take(&mut self.has_body) {
            self.statements.push(Statement { bytes: range(span), items: first_item..self.items.len() });
        }
    }

    /// Starts a top-level item, numbered from its name so that its neighbours don't affect the ids within it.
    fn begin_item(&mut self, name: &str) {
        if self.depth > 0 {
            return;
        }
        if let Some(InBodies { items, next_index, .. }) = &mut self.in_bodies {
            (self.next, *next_index) =
                (NodeId { item: items.next().copied().unwrap_or_default(), index: 0 }, FIRST_INDEX_IN_BODIES);
            return;
        }
        let mut item = FxBuildHasher.hash_one(name) as u32;
        while self.items.len() >= 16 || !self.item_counts.is_empty() || self.items.contains(&item) {
            if self.item_counts.is_empty() {
                self.item_counts.extend(self.items.iter().map(|&item| (item, 1)));
            }
            let count = self.item_counts.entry(item).or_default();
            *count += 1;
            if *count == 1 {
                break;
            }
            item = FxBuildHasher.hash_one((item, *count)) as u32;
        }
        self.items.push(item);
        self.next = NodeId { item, index: 0 };
    }

    #[inline]
    fn id(&mut self, span: Span) -> NodeId {
        let id = self.next;
        self.next.index += 1;
        if let Some(spans) = &mut self.spans {
            spans.insert(id, range(span));
        }
        id
    }

    fn mention(&mut self, name: &str) -> Name {
        if self.in_bodies.is_some() {
            self.mentioned.add(name);
            self.mentions.iter_mut().for_each(|mentions| mentions.push(name.into()));
        }
        name.into()
    }

    fn this(&mut self) -> ExprKind {
        self.mentioned.add("this");
        ExprKind::This
    }

    /// Notes that `target` is given a value.
    fn written(&mut self, target: Expr) -> Expr {
        if let (ExprKind::Identifier(name), Some(_)) = (&target.uncast().kind, &self.mentions) {
            *self.writes.entry(name.clone()).or_default() += 1;
        }
        target
    }

    fn target(&mut self, target: &ast::Expr) -> Expr {
        let target = self.expr(target);
        self.written(target)
    }

    /// Runs `lower` one level down, or gives `None` at the limit.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        Some(result)
    }

    /// The doc comment of the node at `span`. `cursor` is the end of what came before, and moves past the node.
    fn doc(&self, cursor: &mut BytePos, span: Span) -> Option<Arc<Doc>> {
        let before = range(Span { lo: std::mem::replace(cursor, span.hi), hi: span.lo });
        let gap = self.text.get(self.text.floor_char_boundary(before.start.saturating_sub(1))..before.end)?;
        // Most gaps are a few bytes, too few to pay for a call of memchr.
        gap.bytes().any(|byte| byte == b'*').then(|| Doc::in_gap(gap).map(Arc::new))?
    }
}

fn makes_a_module(item: &ast::ModuleItem) -> bool {
    match item {
        ast::ModuleItem::ModuleDecl(ast::ModuleDecl::TsImportEquals(import)) => {
            import.is_export || import.module_ref.is_ts_external_module_ref()
        }
        item => item.is_module_decl(),
    }
}

fn is_statement(item: &ast::ModuleItem) -> bool {
    match item.as_stmt() {
        None | Some(ast::Stmt::Decl(_) | ast::Stmt::Empty(_)) => false,
        // A directive, such as "use server".
        Some(ast::Stmt::Expr(statement)) => !statement.expr.is_lit(),
        Some(_) => true,
    }
}

fn name(atom: &swc_atoms::Atom) -> Name {
    Name::new(atom.as_str())
}

/// For module specifiers and export names, where half a surrogate pair can match nothing anyway.
fn lossy(string: &ast::Str) -> Name {
    Name::new(string.value.to_string_lossy())
}

/// `None` if a part has half a surrogate pair, which UTF-8 can't hold.
fn template_texts(quasis: &[ast::TplElement]) -> Option<Box<[Name]>> {
    quasis.iter().map(|quasi| Some(Name::new(quasi.cooked.as_ref()?.as_str()?))).collect()
}

fn entity_path(mut entity: &ast::TsEntityName) -> Box<[Name]> {
    let mut path = Vec::with_capacity(1);
    loop {
        match entity {
            ast::TsEntityName::TsQualifiedName(qualified) => {
                path.push(name(&qualified.right.sym));
                entity = &qualified.left;
            }
            ast::TsEntityName::Ident(ident) => {
                path.push(name(&ident.sym));
                path.reverse();
                return path.into();
            }
        }
    }
}

/// `a.b.c` as names, or `None` for any other expression.
fn expression_path(mut expr: &ast::Expr) -> Option<Box<[Name]>> {
    let mut path = Vec::new();
    while let ast::Expr::Member(member) = expr {
        path.push(name(&member.prop.as_ident()?.sym));
        expr = &member.obj;
    }
    path.push(name(&expr.as_ident()?.sym));
    path.reverse();
    Some(path.into())
}
