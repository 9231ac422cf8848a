//! What each statement and expression does with a value that is being traced.
//!
//! Only the uses that are listed here and in `calls` are reads. Any other hands the value to code that is not seen.

use toolc_syntax::{Block, Class, DeclarationKind, Expr, ExprKind, Key, MemberKind, Name, Pattern, Property, Stmt};

use super::context::{Context, Function, Variable};
use super::held::{Held, Set, Step, wrapped};
use super::tracer::Tracer;
use crate::Site;
use crate::constants::Closure;
use crate::constants::members::as_index;

impl<'h: 'v, 'v> Tracer<'_, '_, 'h, 'v> {
    /// Gives what it returns.
    pub fn function(&mut self, Function { signature, context }: &Function<'v>) -> Set {
        let body = self.evaluator.body(Closure { signature, scope: context.scope });
        let Some(body) = body.filter(|body| self.concerns(body)) else { return Set::new() };
        let (inner, site) = (
            context.with(&body.names, &[], Some((signature, body))),
            context.scope.site(signature.body.unwrap_or_default()),
        );
        let arguments = self.held_by(Variable::Implicit(body, "arguments"));
        self.bind(&body.parameters, arguments, &inner, site, true);
        self.block(&body.block, &inner);
        let results = self.held_by(Variable::Implicit(body, "return"));
        if let Some(name) = &body.own_name {
            self.add(Variable::Implicit(body, name), wrapped(results.clone(), Step::Result), site);
        }
        if body.is_generator {
            self.hand(&results, site);
        }
        results
    }

    fn block(&mut self, block: &'v Block, context: &Context<'v>) {
        self.statements_of(&block.statements, &context.with(&block.names, &block.statements, None));
    }

    pub fn statements_of(&mut self, statements: &'v [Stmt], context: &Context<'v>) {
        statements.iter().for_each(|statement| self.statement(statement, context));
    }

    fn statement(&mut self, statement: &'v Stmt, context: &Context<'v>) {
        let site = |expr: &Expr| context.scope.site(expr.id);
        match statement {
            Stmt::Expr(expr) => drop(self.expr(expr, context)),
            Stmt::Declare { target, value, .. } => {
                let set = self.expr(value, context);
                self.bind(target, set, context, site(value), context.is_top_level());
            }
            Stmt::Return(Some(value)) => {
                let set = self.expr(value, context);
                self.add(self.variable("return", context), set, site(value));
            }
            Stmt::Throw(error) => self.hand_on(error, context, site(error)),
            Stmt::Block(block) | Stmt::Labeled(_, block) => self.block(block, context),
            Stmt::If { test, then, otherwise } => {
                self.expr(test, context);
                [then, otherwise].into_iter().for_each(|block| self.block(block, context));
            }
            Stmt::Loop(it) => {
                let inner = context.with(&it.start.names, &[], None);
                self.statements_of(&it.start.statements, &inner);
                it.test.iter().chain(&it.update).for_each(|expr| drop(self.expr(expr, &inner)));
                self.block(&it.body, &inner);
            }
            Stmt::Each(it) => {
                let (source, inner) = (self.expr(&it.source, context), context.with(&it.names, &[], None));
                let elements = if it.takes_keys { Set::new() } else { self.elements(&source, site(&it.source)) };
                self.bind(&it.target, elements, &inner, site(&it.source), false);
                self.block(&it.body, &inner);
            }
            Stmt::Switch { value, cases, block } => {
                let inner = context.with(&block.names, &[], None);
                self.expr(value, context);
                cases.iter().flat_map(|case| &case.0).for_each(|test| drop(self.expr(test, &inner)));
                self.statements_of(&block.statements, &inner);
            }
            Stmt::Try { block, handler, finalizer, .. } => {
                [block, finalizer].into_iter().chain(handler).for_each(|block| self.block(block, context));
            }
            Stmt::Type | Stmt::Return(None) | Stmt::Break(_) | Stmt::Continue(_) => {}
        }
    }

    /// What iterating `set` gives. An object does that with code of its own.
    pub fn elements(&mut self, set: &[Held], site: Site) -> Set {
        let objects = Set::from_iter(set.iter().filter(|held| !self.is_list(held)).cloned());
        self.hand(&objects, site);
        self.read(set, None)
    }

    pub fn is_list(&self, held: &Held) -> bool {
        match held.wrap.last() {
            Some(Step::Key(key)) => as_index(key).is_some(),
            Some(step) => *step == Step::Element,
            None => self.evaluator.is_array(held.cell) || self.evaluator.is_set(held.cell),
        }
    }

    fn bind(&mut self, pattern: &'v Pattern, set: Set, context: &Context<'v>, site: Site, is_declaration: bool) {
        match pattern {
            Pattern::Target(target) => drop(self.assign(target, set, context, site, is_declaration)),
            Pattern::Default { pattern, value } => {
                let set = [set, self.expr(value, context)].concat();
                self.bind(pattern, set, context, site, is_declaration);
            }
            Pattern::Array { elements, rest, .. } => {
                let is_set = |held: &Held| held.wrap.is_empty() && !self.evaluator.is_array(held.cell);
                let has_order = !set.iter().any(is_set);
                for (position, element) in elements.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
                    let part = match () {
                        _ if set.is_empty() => Set::new(),
                        _ if has_order => self.read(&set, Some(&position.to_string())),
                        _ => self.elements(&set, site),
                    };
                    self.bind(element, part, context, site, is_declaration);
                }
                if let Some(rest) = rest {
                    let copy = self.copy(&set, Step::Element);
                    self.bind(rest, copy, context, site, is_declaration);
                }
            }
            Pattern::Object { fields, rest, .. } => {
                for (key, field) in fields {
                    let key = self.key(key, context);
                    let part = self.read(&set, key.as_deref());
                    self.bind(field, part, context, site, is_declaration);
                }
                if let Some(rest) = rest {
                    let copy = self.copy(&set, Step::Field);
                    self.bind(rest, copy, context, site, is_declaration);
                }
            }
        }
    }

    /// Gives what the target held before.
    fn assign(&mut self, target: &'v Expr, set: Set, context: &Context<'v>, site: Site, is_declaration: bool) -> Set {
        if let Some((object, index)) = target.uncast().as_member() {
            let (objects, key) = (self.expr(object, context), self.index(index, context));
            self.write(&objects, key.as_ref(), site);
            self.store(object, wrapped(set, Step::of(key.as_ref())), context, site);
            return self.read(&objects, key.as_deref());
        }
        let Some(variable) = target.as_variable().map(|name| self.variable(name, context)) else {
            self.hand(&set, site);
            self.hand_on(target, context, site);
            return Set::new();
        };
        if let Variable::Captured(_) | Variable::TopLevel(..) = variable {
            self.assigned.push((variable, site, is_declaration));
        }
        self.add(variable, set, site);
        self.held_by(variable)
    }

    /// Records that `container` now holds `set` too. Its aliases can be known only if it is a constant with a fresh
    /// value.
    pub fn store(&mut self, container: &'v Expr, set: Set, context: &Context<'v>, site: Site) {
        let is_new = |value: &Expr| match &value.uncast().kind {
            ExprKind::Array(_) => true,
            ExprKind::Object(fields) => !fields.iter().any(|it| accessor(it).is_some()),
            ExprKind::New { callee, .. } => matches!(callee.as_variable(), Some("Map" | "Set")),
            _ => false,
        };
        let name = container.uncast().as_variable().filter(|_| !set.is_empty());
        let variable = name.map(|name| self.variable(name, context)).filter(|variable| match *variable {
            Variable::Local(_, name) => context.constant(name).is_some_and(|(value, _)| is_new(value)),
            Variable::TopLevel(file, name) => self.evaluator.host.local(file, name).is_some_and(|symbol| {
                symbol.declarations.iter().any(|declaration| {
                    matches!(&declaration.kind, DeclarationKind::Variable { is_const: true, initializer: Some(it), .. } if is_new(it))
                })
            }),
            _ => false,
        });
        match variable {
            Some(variable) => self.add(variable, set, site),
            None if is_new(container) => {}
            None => self.hand(&set, site),
        }
    }

    fn key(&mut self, key: &'v Key, context: &Context<'v>) -> Option<Name> {
        match key {
            Key::Name(name) => Some(name.clone()),
            Key::Number(number) => Some(number.to_string().into()),
            Key::Computed(index) => self.index(index, context),
        }
    }

    pub fn index(&mut self, index: &'v Expr, context: &Context<'v>) -> Option<Name> {
        self.expr(index, context);
        match &index.kind {
            ExprKind::String(name) => Some(name.clone()),
            ExprKind::Number(number) => Some(number.to_string().into()),
            _ => None,
        }
    }

    fn hand_on(&mut self, expr: &'v Expr, context: &Context<'v>, site: Site) {
        let set = self.expr(expr, context);
        self.hand(&set, site);
    }

    /// The parser's limit on nesting bounds the recursion.
    pub fn expr(&mut self, expr: &'v Expr, context: &Context<'v>) -> Set {
        let site = context.scope.site(expr.id);
        let set = if self.evaluator.spend(1, site).is_ok() {
            self.expression(expr.uncast(), context, site)
        } else {
            Set::new()
        };
        self.evaluator.spend(set.len(), site).map_or(Set::new(), |()| set)
    }

    fn expression(&mut self, expr: &'v Expr, context: &Context<'v>, site: Site) -> Set {
        if let Some(name) = expr.as_variable() {
            let variable = self.variable(name, context);
            // The arguments of a function around the one that is released have no variable.
            self.is_opaque |= self.is_releasing && matches!(variable, Variable::TopLevel(_, "arguments"));
            return self.held_by(variable);
        } else if let Some((object, index)) = expr.as_member() {
            let (objects, key) = (self.expr(object, context), self.index(index, context));
            return self.member(&objects, key.as_deref(), site);
        }
        let mut all =
            |parts: &mut dyn Iterator<Item = &'v Expr>| Set::from_iter(parts.flat_map(|it| self.expr(it, context)));
        match &expr.kind {
            ExprKind::Template { holes, .. } => drop(all(&mut holes.iter())),
            ExprKind::Binary { operator: "&&" | "||" | "??" | ",", operands } => return all(&mut operands.iter()),
            ExprKind::Binary { operands, .. } => drop(all(&mut operands.iter())),
            ExprKind::Conditional { test, then, otherwise } => {
                all(&mut [&**test].into_iter());
                return all(&mut [&**then, otherwise].into_iter());
            }
            ExprKind::Unary { operator: "await", operand } => return self.expr(operand, context),
            ExprKind::Unary { operator: "delete", operand: target } | ExprKind::Update { target, .. } => {
                self.assign(target, Set::new(), context, site, false);
            }
            ExprKind::Unary { operand, .. } => drop(self.expr(operand, context)),
            ExprKind::Assign { operator, target, value } => {
                let set = self.expr(value, context);
                let Pattern::Target(target) = &**target else {
                    self.bind(target, set.clone(), context, site, false);
                    return set;
                };
                let old = self.assign(target, set.clone(), context, site, false);
                return if operator.is_some() { [set, old].concat() } else { set };
            }
            ExprKind::Array(elements) => {
                return wrapped(self.operands(elements, context, site).concat(), Step::Element);
            }
            ExprKind::Object(properties) => return self.object(properties, context),
            ExprKind::Function(signature) | ExprKind::Setter(signature) => {
                return wrapped(self.function(&Function { signature, context: context.clone() }), Step::Result);
            }
            ExprKind::Getter(signature) => return self.function(&Function { signature, context: context.clone() }),
            ExprKind::Call { .. } | ExprKind::New { .. } | ExprKind::Tagged(_) => {
                return self.call(expr, context, site);
            }
            ExprKind::Import(loading) => return self.held_by(Variable::TopLevel(context.scope.file, loading)),
            ExprKind::Class(class) => self.class(class, context, site),
            ExprKind::Other(parts) => parts.iter().for_each(|part| self.hand_on(part, context, site)),
            ExprKind::Opaque => self.is_opaque = true,
            _ => {}
        }
        Set::new()
    }

    /// `objects.key`, where it is not called. A function's `call` or `bind` is another way to its results.
    fn member(&mut self, objects: &[Held], key: Option<&str>, site: Site) -> Set {
        let functions = Set::from_iter(objects.iter().filter(|it| it.wrap.last() == Some(&Step::Result)).cloned());
        self.hand(&functions, site);
        self.read(objects, key)
    }

    fn object(&mut self, properties: &'v [Property], context: &Context<'v>) -> Set {
        let mut set = Set::new();
        for property in properties {
            match property {
                Property::Field { key, value, .. } => {
                    let key = self.key(key, context).filter(|key| key != "__proto__");
                    set.extend(wrapped(self.expr(value, context), Step::of(key.as_ref())));
                }
                Property::Spread(value) => {
                    let source = self.expr(value, context);
                    set.extend(self.copy(&source, Step::Field));
                }
            }
        }
        for property in properties.iter().filter(|_| !set.is_empty()) {
            if let Property::Field { value, .. } = property
                && let ExprKind::Function(signature) | ExprKind::Getter(signature) | ExprKind::Setter(signature) =
                    &value.kind
            {
                self.invoke(&Function { signature, context: context.clone() }, set.clone(), Set::new());
            }
        }
        set
    }

    /// Instances are not followed, so whatever a class keeps or returns is handed on.
    fn class(&mut self, class: &'v Class, context: &Context<'v>, site: Site) {
        for member in class.members.iter().chain(&class.statics) {
            if let Some(key) = member.key() {
                self.key(key, context);
            }
            let site = context.scope.site(member.id);
            match &member.kind {
                MemberKind::Property { initializer: Some(value), .. } => self.hand_on(value, context, site),
                MemberKind::Method { signature, .. } | MemberKind::Construct { signature, .. } => {
                    let results = self.function(&Function { signature, context: context.clone() });
                    self.hand(&results, site);
                }
                _ => {}
            }
        }
        let accessors = class.accessors.iter().filter_map(accessor);
        let parts = class.extends.iter().map(|base| &base.0).chain(&class.effects).chain(accessors);
        parts.for_each(|part| self.hand_on(part, context, site));
    }
}

fn accessor(property: &Property) -> Option<&Expr> {
    match property {
        Property::Field { value, .. } if matches!(value.kind, ExprKind::Getter(_) | ExprKind::Setter(_)) => Some(value),
        _ => None,
    }
}
