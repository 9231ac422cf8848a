//! A walk over every expression of some statements. It does not enter the bodies of functions.

use crate::{Class, Code, Expr, ExprKind, Key, MemberKind, Pattern, Property, Signature, Stmt};

/// How an expression stands in the code around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stance<'a> {
    /// It is the value of a variable or a field of this name.
    Named(&'a str),
    /// It is the test of a `case`.
    Case,
    Other,
}

type Visit<'v, 'a> = &'v mut dyn FnMut(&'a Expr, Stance<'a>);

/// Visits each expression before its parts.
pub fn visit_statements<'a>(statements: &'a [Stmt], visit: Visit<'_, 'a>) {
    for statement in statements {
        match statement {
            Stmt::Expr(expr) | Stmt::Throw(expr) | Stmt::Return(Some(expr)) => visit_expr(expr, Stance::Other, visit),
            Stmt::Declare { target, value, .. } => {
                let name = if let Pattern::Target(target) = target { target.as_variable() } else { None };
                if name.is_none() {
                    visit_pattern(target, visit);
                }
                visit_expr(value, name.map_or(Stance::Other, Stance::Named), visit);
            }
            Stmt::Block(block) | Stmt::Labeled(_, block) => visit_statements(&block.statements, visit),
            Stmt::If { test, then, otherwise } => {
                visit_expr(test, Stance::Other, visit);
                [then, otherwise].into_iter().for_each(|block| visit_statements(&block.statements, visit));
            }
            Stmt::Loop(it) => {
                it.test.iter().chain(&it.update).for_each(|expr| visit_expr(expr, Stance::Other, visit));
                [&it.start, &it.body].into_iter().for_each(|block| visit_statements(&block.statements, visit));
            }
            Stmt::Each(it) => {
                visit_expr(&it.source, Stance::Other, visit);
                visit_statements(&it.body.statements, visit);
            }
            Stmt::Switch { value, cases, block } => {
                visit_expr(value, Stance::Other, visit);
                cases.iter().flat_map(|case| &case.0).for_each(|test| visit_expr(test, Stance::Case, visit));
                visit_statements(&block.statements, visit);
            }
            Stmt::Try { block, handler, finalizer, .. } => {
                [block, finalizer].into_iter().chain(handler).for_each(|it| visit_statements(&it.statements, visit));
            }
            Stmt::Type | Stmt::Return(None) | Stmt::Break(_) | Stmt::Continue(_) => {}
        }
    }
}

pub fn visit_pattern<'a>(pattern: &'a Pattern, visit: Visit<'_, 'a>) {
    match pattern {
        Pattern::Target(target) if target.as_variable().is_some() => {}
        Pattern::Target(target) => visit_expr(target, Stance::Other, visit),
        Pattern::Array { elements, .. } => elements.iter().flatten().for_each(|it| visit_pattern(it, visit)),
        Pattern::Object { fields, .. } => fields.iter().for_each(|it| visit_pattern(&it.1, visit)),
        Pattern::Default { pattern, value } => {
            visit_pattern(pattern, visit);
            visit_expr(value, Stance::Other, visit);
        }
    }
}

pub fn visit_expr<'a>(expr: &'a Expr, stance: Stance<'a>, visit: Visit<'_, 'a>) {
    let expr = expr.uncast();
    visit(expr, stance);
    let mut part = |part| visit_expr(part, Stance::Other, visit);
    match &expr.kind {
        ExprKind::Template { holes: parts, .. } | ExprKind::Binary { operands: parts, .. } | ExprKind::Other(parts) => {
            parts.iter().for_each(part);
        }
        ExprKind::Tagged(it) => [&it.tag].into_iter().chain(&it.holes).for_each(part),
        ExprKind::Member { object, index } => [&**object, index].into_iter().for_each(part),
        ExprKind::Array(elements) => elements.iter().for_each(|it| part(&it.value)),
        ExprKind::Call { callee, arguments, .. } | ExprKind::New { callee, arguments } => {
            [&**callee].into_iter().chain(arguments.iter().map(|it| &it.value)).for_each(part);
        }
        ExprKind::Unary { operand, .. } | ExprKind::Update { target: operand, .. } => part(operand),
        ExprKind::Conditional { test, then, otherwise } => [&**test, then, otherwise].into_iter().for_each(part),
        ExprKind::Assign { target, value, .. } => {
            part(value);
            visit_pattern(target, visit);
        }
        ExprKind::Object(properties) => visit_properties(properties, visit),
        ExprKind::Class(class) => {
            class.extends.iter().map(|base| &base.0).chain(&class.effects).for_each(part);
            for member in class.members.iter().chain(&class.statics) {
                if let MemberKind::Property { key, initializer: Some(value), .. } = &member.kind {
                    visit_expr(value, key.stance(), visit);
                }
            }
            visit_properties(&class.accessors, visit);
        }
        _ => {}
    }
}

fn visit_properties<'a>(properties: &'a [Property], visit: Visit<'_, 'a>) {
    for property in properties {
        match property {
            Property::Field { key, value, .. } => visit_expr(value, key.stance(), visit),
            Property::Spread(value) => visit_expr(value, Stance::Other, visit),
        }
    }
}

impl Code {
    /// Visits the top-level statement at `position`, and the bodies of all its functions.
    pub fn visit_deeply<'a>(&'a self, position: usize, visit: Visit<'_, 'a>) {
        let mut pending = vec![&self.statements[position]];
        while let Some(block) = pending.pop() {
            visit_statements(&block.statements, &mut |expr, stance| {
                visit(expr, stance);
                let bodies = expr.functions(stance).into_iter().filter_map(|it| self.bodies.get(&it.0.body?));
                pending.extend(bodies.map(|body| &body.block));
            });
        }
    }
}

impl Key {
    fn stance(&self) -> Stance<'_> {
        if let Key::Name(name) = self { Stance::Named(name) } else { Stance::Other }
    }
}

impl Expr {
    /// The functions that it is or, as a class, has as methods. The walk leaves their bodies to its caller.
    pub fn functions<'a>(&'a self, stance: Stance<'a>) -> Vec<(&'a Signature, Stance<'a>)> {
        match &self.kind {
            ExprKind::Function(it) | ExprKind::Getter(it) | ExprKind::Setter(it) => vec![(it, stance)],
            ExprKind::Class(class) => class.methods().collect(),
            _ => Vec::new(),
        }
    }
}

impl Class {
    /// With its constructor, which has no name, and its static methods.
    pub fn methods(&self) -> impl Iterator<Item = (&Signature, Stance<'_>)> {
        self.members.iter().chain(&self.statics).filter_map(|member| match &member.kind {
            MemberKind::Method { key, signature, has_body: true } => Some((&**signature, key.stance())),
            MemberKind::Construct { signature, has_body: true } => Some((&**signature, Stance::Other)),
            _ => None,
        })
    }
}
