//! Follows a value through code, in no order, until nothing more can hold it.
//!
//! Only the uses that are listed here and in `calls` are reads. Any other hands the value to code that is not seen.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{
    AliasTarget, Binder, Block, Body, Class, Code, Expr, ExprKind, Key, MemberKind, Name, Pattern, Property, Signature,
    Stmt,
};

use super::held::{Held, Set, Step, wrapped};
use crate::constants::frames::{Local, Slot};
use crate::constants::heap::CellId;
use crate::constants::{Closure, Evaluator, Kind, Scope};
use crate::{FileId, Site};

/// A value that is wrapped more often is taken to be handed on.
const MOST_STEPS: usize = 8;

/// What a function may do to the variables around it.
pub(in crate::constants) struct Effects {
    pub captured: Vec<Slot>,
    pub assigned: Vec<(Slot, Site)>,
    pub changed: Vec<Found>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::constants) struct Found {
    pub cell: CellId,
    pub key: Option<Name>,
    pub is_deep: bool,
    /// The change is written there. Otherwise the value is only handed to code that may make one.
    pub is_seen: bool,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable<'v> {
    /// With the address of the names that declare it.
    Local(*const Name, &'v str),
    /// One of the evaluator's, around the function that is traced.
    Captured(Slot),
    TopLevel(FileId, &'v str),
    /// `this`, `arguments` or `return` of a function.
    Implicit(*const Body, &'v str),
}

/// Where code stands.
#[derive(Clone)]
pub(super) struct Context<'v> {
    /// Has the names that no level has.
    pub scope: Scope,
    level: Option<Rc<Level<'v>>>,
}

struct Level<'v> {
    names: &'v [Name],
    statements: &'v [Stmt],
    /// The function whose parameters the names are.
    function: Option<(&'v Signature, &'v Body)>,
    outer: Context<'v>,
}

#[derive(Clone)]
pub(super) struct Function<'v> {
    pub signature: &'v Signature,
    pub context: Context<'v>,
}

impl<'v> Context<'v> {
    pub fn of(scope: Scope) -> Self {
        Context { scope, level: None }
    }

    fn with(&self, names: &'v [Name], statements: &'v [Stmt], function: Option<(&'v Signature, &'v Body)>) -> Self {
        Context { scope: self.scope, level: Some(Rc::new(Level { names, statements, function, outer: self.clone() })) }
    }

    fn levels(&self) -> impl Iterator<Item = &Rc<Level<'v>>> {
        std::iter::successors(self.level.as_ref(), |level| level.outer.level.as_ref())
    }

    /// The value that a local `const` or function is declared with, and where that stands.
    pub fn constant(&self, name: &str) -> Option<(&'v Expr, Context<'v>)> {
        let level = self.levels().find(|level| level.names.iter().any(|own| own == name))?;
        let value = level.statements.iter().find_map(|statement| match statement {
            Stmt::Declare { binder: Binder::Const, target: Pattern::Target(target), value } => {
                (target.as_variable() == Some(name)).then_some(value.uncast())
            }
            _ => None,
        });
        Some((value?, Context { scope: self.scope, level: Some(level.clone()) }))
    }
}

impl<'v> From<Closure<'v>> for Function<'v> {
    fn from(closure: Closure<'v>) -> Self {
        Function { signature: closure.signature, context: Context::of(closure.scope) }
    }
}

pub(super) struct Tracer<'e, 'host, 'h, 'v> {
    pub evaluator: &'e Evaluator<'host, 'h, 'v>,
    variables: FxHashMap<Variable<'v>, Set>,
    facts: FxHashSet<(Variable<'v>, Held)>,
    /// What is walked in each pass.
    statements: Vec<(FileId, u32)>,
    functions: Vec<Function<'v>>,
    known_statements: FxHashSet<(FileId, u32)>,
    known_functions: FxHashSet<(*const Signature, Scope)>,
    /// One function is traced, and not a file.
    is_releasing: bool,
    is_opaque: bool,
    captured: Vec<Slot>,
    /// Each write to a variable that is not local, and whether it is a declaration.
    assigned: Vec<(Variable<'v>, Site, bool)>,
    known_changes: FxHashSet<Found>,
    pub changed: Vec<Found>,
    pub exits: Vec<(FileId, Name, Held)>,
    /// How each cell was reached.
    pub paths: FxHashMap<CellId, Vec<Name>>,
}

impl<'e, 'host, 'h: 'v, 'v> Tracer<'e, 'host, 'h, 'v> {
    pub fn new(evaluator: &'e Evaluator<'host, 'h, 'v>) -> Self {
        let (variables, facts, statements, functions, known_statements, known_functions) = Default::default();
        let (is_releasing, is_opaque, captured, assigned, known_changes, changed, exits, paths) = Default::default();
        Tracer {
            evaluator,
            variables,
            facts,
            statements,
            functions,
            known_statements,
            known_functions,
            is_releasing,
            is_opaque,
            captured,
            assigned,
            known_changes,
            changed,
            exits,
            paths,
        }
    }

    /// Whether anything but its one declaration gives a top-level variable a value.
    pub fn assigns(mut self, file: FileId, name: &'v str) -> bool {
        self.schedule(file, name);
        let is_whole = self.finish();
        let mut writes = self.assigned.iter().filter(|write| write.0 == Variable::TopLevel(file, name));
        !is_whole || !matches!((writes.next(), writes.next()), (None | Some((.., true)), None))
    }

    /// For a function that anyone may call, and whose result goes anywhere.
    pub fn release(mut self, closure: Closure<'v>) -> Option<Effects> {
        self.is_releasing = true;
        let (function, site) = (Function::from(closure), closure.scope.site(closure.signature.body?));
        self.enqueue(&function);
        let is_whole = self.finish();
        let results = self.invoke(&function, Set::new(), Set::new());
        self.hand(&results, site);
        let assigned = self.assigned.iter().filter_map(|write| match *write {
            (Variable::Captured(slot), site, _) => Some((slot, site)),
            _ => None,
        });
        is_whole.then(|| Effects { assigned: assigned.collect(), captured: self.captured, changed: self.changed })
    }

    /// Returns whether all the code could be followed.
    pub fn finish(&mut self) -> bool {
        loop {
            let progress = |tracer: &Self| (tracer.facts.len(), tracer.statements.len(), tracer.functions.len());
            let before = progress(self);
            self.assigned.clear();
            for (file, position) in self.statements.clone() {
                let statements = &self.evaluator.host.code(file).statements[position as usize].statements;
                self.statements_of(statements, &Context::of(Scope::of(file)));
            }
            for function in self.functions.clone() {
                self.function(&function);
            }
            if self.is_opaque || self.evaluator.limit().is_some() {
                return false;
            } else if progress(self) == before {
                return true;
            }
        }
    }

    fn schedule(&mut self, file: FileId, name: &str) {
        let code = self.evaluator.host.code(file);
        self.is_opaque |= code.is_opaque || !code.mentioning(Code::ANY_NAME).is_empty();
        let positions = code.mentioning(name).iter().map(|&position| (file, position));
        self.statements.extend(positions.filter(|&statement| self.known_statements.insert(statement)));
    }

    pub fn enqueue(&mut self, function: &Function<'v>) {
        if self.known_functions.insert((function.signature, function.context.scope)) {
            self.functions.push(function.clone());
        }
    }

    /// `file` imports `specifier`, whose export `name` is `held`.
    pub fn import(&mut self, file: FileId, specifier: &str, name: &Name, held: Held) {
        let (code, site) = (self.evaluator.host.code(file), Scope::of(file).site(Default::default()));
        self.is_opaque |= code.is_opaque;
        let module = wrapped(vec![held.clone()], Step::Key(name.clone()));
        let taken = |target: &AliasTarget| match target {
            AliasTarget::Export { specifier: own, name: wanted } if own == specifier && wanted == name => {
                vec![held.clone()]
            }
            AliasTarget::Namespace { specifier: own } if own == specifier => module.clone(),
            AliasTarget::Require { specifier: own } if own == specifier => {
                [module.clone(), vec![held.clone()]].concat()
            }
            _ => Set::new(),
        };
        for (local, target) in &code.imports {
            self.add(Variable::TopLevel(file, local), taken(target), site);
        }
        for (exported, target) in &code.exports {
            self.exits.extend(taken(target).into_iter().map(|held| (file, exported.clone(), held)));
        }
        if name != "default" && code.stars.iter().any(|star| star == specifier) {
            self.exits.push((file, name.clone(), held.clone()));
        }
        if let Some((loading, _)) = code.mentions.get_key_value(&Code::loading(specifier)) {
            self.declare(file, loading, module, site);
        }
    }

    pub fn declare(&mut self, file: FileId, name: &'v str, set: Set, site: Site) {
        self.add(Variable::TopLevel(file, name), set, site);
    }

    pub fn add(&mut self, variable: Variable<'v>, set: Set, site: Site) {
        for held in set {
            let is_outside = matches!(variable, Variable::TopLevel(..)) && self.is_releasing;
            if held.wrap.len() > MOST_STEPS || is_outside || matches!(variable, Variable::Captured(_)) {
                self.hand(&[held], site);
            } else if self.evaluator.spend(1, site).is_ok() && self.facts.insert((variable, held.clone())) {
                if let Variable::TopLevel(file, name) = variable {
                    self.spread_through_file(file, name, &held, site);
                }
                self.variables.entry(variable).or_default().push(held);
            }
        }
    }

    fn spread_through_file(&mut self, file: FileId, name: &str, held: &Held, site: Site) {
        self.schedule(file, name);
        let code = self.evaluator.host.code(file);
        let exports = code.exports.iter().filter(|it| matches!(&it.1, AliasTarget::Local(local) if local == name));
        self.exits.extend(exports.map(|(exported, _)| (file, exported.clone(), held.clone())));
        if code.imports.iter().any(|it| matches!(&it.1, AliasTarget::Path(path) if path[0] == name)) {
            self.hand(std::slice::from_ref(held), site);
        }
    }

    pub fn variable(&self, name: &'v str, context: &Context<'v>) -> Variable<'v> {
        let in_levels = context.levels().find_map(|level| match level.function {
            _ if level.names.iter().any(|own| own == name) => Some(Variable::Local(level.names.as_ptr(), name)),
            Some((_, body)) if body.own_name.as_deref() == Some(name) => Some(Variable::Implicit(body, name)),
            Some((_, body)) if name == "return" || !body.is_arrow && matches!(name, "this" | "arguments") => {
                Some(Variable::Implicit(body, name))
            }
            _ => None,
        });
        in_levels.unwrap_or_else(|| match self.evaluator.local(context.scope, name) {
            Some(Local::Variable(slot)) => Variable::Captured(slot),
            _ => Variable::TopLevel(context.scope.file, name),
        })
    }

    fn held_by(&mut self, variable: Variable<'v>) -> Set {
        match variable {
            Variable::Captured(slot) if self.is_releasing => {
                self.capture(slot);
                let value = self.evaluator.with_variable(slot, |variable| variable.value.clone());
                Set::from_iter(value.and_then(|value| self.evaluator.cell_of(&value)).map(Held::plain))
            }
            _ => self.variables.get(&variable).cloned().unwrap_or_default(),
        }
    }

    fn capture(&mut self, slot: Slot) {
        if !self.captured.contains(&slot) {
            self.captured.push(slot);
        }
    }

    fn record(&mut self, found: Found) {
        let is_immutable = !found.is_deep && self.evaluator.with_cell(found.cell, |cell| cell.is_frozen);
        if !is_immutable && self.known_changes.insert(found.clone()) {
            self.changed.push(found);
        }
    }

    /// Code that is not seen gets hold of `set`.
    pub fn hand(&mut self, set: &[Held], site: Site) {
        set.iter().for_each(|it| self.record(Found { cell: it.cell, key: None, is_deep: true, is_seen: false, site }));
    }

    /// Anything in `set` may be changed here.
    pub fn overwrite(&mut self, set: &[Held], site: Site) {
        set.iter().for_each(|it| self.record(Found { cell: it.cell, key: None, is_deep: true, is_seen: true, site }));
    }

    /// A member of `objects` is written.
    pub fn write(&mut self, objects: &[Held], key: Option<&Name>, site: Site) {
        for &Held { cell, .. } in objects.iter().filter(|held| held.wrap.is_empty()) {
            let is_deep =
                self.evaluator.with_cell(cell, |cell| cell.has_accessors) || key.is_some_and(|it| it == "__proto__");
            self.record(Found { cell, key: key.filter(|_| !is_deep).cloned(), is_deep, is_seen: true, site });
        }
    }

    /// `set[key]`, or with `None` any member.
    pub fn read(&mut self, set: &[Held], key: Option<&str>) -> Set {
        let mut found = Set::new();
        for held in set {
            let parts = match (held.wrap.last(), key) {
                (Some(step), _) => {
                    found.extend(step.is_taken_by(key).then(|| held.unwrapped()));
                    continue;
                }
                (None, Some(key)) => {
                    Vec::from_iter(self.evaluator.part_named(held.cell, key).map(|it| (key.into(), it)))
                }
                (None, None) => self.evaluator.parts(held.cell),
            };
            for (name, part) in parts {
                if let Some(getter) = part.getter() {
                    found.extend(self.call_elsewhere(&getter.into(), vec![held.clone()], Set::new()));
                }
                let value = part.getter().is_none_or(|_| !self.is_releasing).then(|| self.evaluator.load(part));
                if let Some(cell) = value.and_then(|value| self.evaluator.cell_of(&value)) {
                    let path = [self.paths.get(&held.cell).cloned().unwrap_or_default(), vec![name]].concat();
                    self.paths.entry(cell).or_insert(path);
                    found.push(Held::plain(cell));
                }
            }
        }
        let mut seen = FxHashSet::default();
        found.retain(|held| seen.insert(held.clone()));
        found
    }

    /// A new array or object with the members of `set`.
    pub fn copy(&mut self, set: &[Held], step: Step) -> Set {
        wrapped(self.read(set, None), step)
    }

    /// Binds the parameters of `function`, and gives what it is known to return so far.
    pub fn invoke(&mut self, function: &Function<'v>, this: Set, arguments: Set) -> Set {
        let scope = function.context.scope;
        let site = scope.site(function.signature.body.unwrap_or_default());
        let Some(body) = self.evaluator.body(Closure { signature: function.signature, scope }) else {
            self.hand(&[this, arguments].concat(), site);
            return Set::new();
        };
        self.add(Variable::Implicit(body, "this"), this, site);
        self.add(Variable::Implicit(body, "arguments"), arguments, site);
        self.held_by(Variable::Implicit(body, "return"))
    }

    /// The same, for a function that is not walked where it stands.
    pub fn call_elsewhere(&mut self, function: &Function<'v>, this: Set, arguments: Set) -> Set {
        self.enqueue(function);
        self.invoke(function, this, arguments)
    }

    /// Gives what it returns.
    fn function(&mut self, Function { signature, context }: &Function<'v>) -> Set {
        let Some(body) = self.evaluator.body(Closure { signature, scope: context.scope }) else { return Set::new() };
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

    fn statements_of(&mut self, statements: &'v [Stmt], context: &Context<'v>) {
        statements.iter().for_each(|statement| self.statement(statement, context));
    }

    fn statement(&mut self, statement: &'v Stmt, context: &Context<'v>) {
        let site = |expr: &Expr| context.scope.site(expr.id);
        match statement {
            Stmt::Expr(expr) => drop(self.expr(expr, context)),
            Stmt::Declare { target, value, .. } => {
                let set = self.expr(value, context);
                self.bind(target, set, context, site(value), context.level.is_none());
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
            Some(Step::Key(key)) => crate::constants::members::as_index(key).is_some(),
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

    /// `container` now is `set` too. Its other names are known only if it is a constant that was made on the spot.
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
                    matches!(&declaration.kind, toolc_syntax::DeclarationKind::Variable { is_const: true, initializer: Some(it), .. } if is_new(it))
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

    /// Whether `value` is a function that this tracer can look into.
    pub fn as_function(kind: &Kind<'v>) -> Option<Function<'v>> {
        if let &Kind::Function(Some(closure)) = kind { Some(closure.into()) } else { None }
    }
}

fn accessor(property: &Property) -> Option<&Expr> {
    match property {
        Property::Field { value, .. } if matches!(value.kind, ExprKind::Getter(_) | ExprKind::Setter(_)) => Some(value),
        _ => None,
    }
}
