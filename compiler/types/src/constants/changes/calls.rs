//! What calls do with a value that is being traced.

use toolc_syntax::{DeclarationKind, Element, Expr, ExprKind, Name};

use super::context::{Context, Function, Variable};
use super::held::{Held, Set, Step, results, wrapped};
use super::tracer::Tracer;
use crate::constants::builtins::only_reads;
use crate::constants::members::returns_argument;
use crate::constants::{Kind, Scope, Value};
use crate::{FileId, Resolution, Site};

enum Callee<'v> {
    Function(Function<'v>),
    BuiltIn(Name),
    /// A function of a known library or of toolc's runtime, or the method of a schema.
    Reader,
    /// Such as `agent` or `tool`.
    ReturnsArgument,
    /// It comes from a package.
    Foreign,
    Unknown,
}

/// A call, with what each of its parts holds.
struct Traced<'c, 'v> {
    written: &'v [Element],
    arguments: Vec<Set>,
    context: &'c Context<'v>,
    site: Site,
}

impl<'v> Traced<'_, 'v> {
    fn has_spread(&self) -> bool {
        self.written.iter().any(|argument| argument.is_spread)
    }

    fn from(&self, position: usize) -> Set {
        self.arguments.get(if self.has_spread() { 0 } else { position }..).unwrap_or_default().concat()
    }

    fn at(&self, position: usize) -> Set {
        if self.has_spread() { self.from(0) } else { self.arguments.get(position).cloned().unwrap_or_default() }
    }

    fn expr(&self, position: usize) -> Option<&'v Expr> {
        self.written.get(position).filter(|_| !self.has_spread()).map(|argument| &argument.value)
    }
}

fn listed(arguments: &[Set]) -> Set {
    let numbered = arguments.iter().enumerate().filter(|(_, set)| !set.is_empty());
    numbered.flat_map(|(position, set)| wrapped(set.clone(), Step::Key(position.to_string().into()))).collect()
}

impl<'h: 'v, 'v> Tracer<'_, '_, 'h, 'v> {
    pub fn operands(&mut self, elements: &'v [Element], context: &Context<'v>, site: Site) -> Vec<Set> {
        let operand = |Element { is_spread, value }: &'v Element| {
            let set = self.expr(value, context);
            if *is_spread { self.elements(&set, site) } else { set }
        };
        elements.iter().map(operand).collect()
    }

    pub fn call(&mut self, expr: &'v Expr, context: &Context<'v>, site: Site) -> Set {
        let (callee, written, arguments) = match &expr.kind {
            ExprKind::Call { callee, arguments, .. } | ExprKind::New { callee, arguments } => {
                (callee.uncast(), &**arguments, self.operands(arguments, context, site))
            }
            ExprKind::Tagged(it) => {
                let holes = it.holes.iter().map(|hole| self.expr(hole, context));
                (it.tag.uncast(), &[][..], [Set::new()].into_iter().chain(holes).collect())
            }
            _ => return Set::new(),
        };
        let method =
            callee.as_member().map(|(object, index)| (object, self.expr(object, context), self.index(index, context)));
        let functions = match &method {
            Some((_, receivers, name)) => self.read(receivers, name.as_deref()),
            None => self.expr(callee, context),
        };
        let (receivers, mut result) = (method.as_ref().map(|it| it.1.clone()).unwrap_or_default(), results(&functions));
        if receivers.is_empty() && arguments.iter().all(Set::is_empty) {
            return result;
        }
        let call = Traced { written, arguments, context, site };
        result.extend(match (self.callee(callee, context), method) {
            (Callee::Function(function), _) if !matches!(expr.kind, ExprKind::New { .. }) => {
                let list =
                    if call.has_spread() { wrapped(call.from(0), Step::Element) } else { listed(&call.arguments) };
                self.call_elsewhere(&function, receivers, list)
            }
            (Callee::BuiltIn(path), _) => self.built_in(&path, &call),
            (Callee::Reader, _) => Set::new(),
            (Callee::ReturnsArgument, _) => call.from(0),
            (Callee::Unknown, Some((object, _, Some(name)))) => self.method(object, receivers, &name, &call),
            _ => self.unseen(&receivers, &call),
        });
        result
    }

    fn unseen(&mut self, receivers: &[Held], call: &Traced<'_, 'v>) -> Set {
        self.hand(&[receivers, &call.from(0)].concat(), call.site);
        Set::new()
    }

    fn callee(&mut self, callee: &'v Expr, context: &Context<'v>) -> Callee<'v> {
        let callee = callee.uncast();
        let constant = callee.as_variable().and_then(|name| context.constant(name));
        if let (Expr { kind: ExprKind::Function(signature), .. }, context) =
            constant.unwrap_or((callee, context.clone()))
        {
            return Callee::Function(Function { signature, context });
        }
        let package = self.import_of(callee, context).and_then(|(_, specifier)| specifier.rsplit_once('/'));
        if package.is_some_and(|(package, _)| self.evaluator.host.is_sdk(package)) {
            return Callee::Reader;
        }
        let receiver = callee.as_member().map(|(object, _)| object.uncast());
        if let Some(Expr { kind: ExprKind::Call { callee: earlier, .. }, .. }) = receiver {
            // The result of `parse` is data, with methods of its own.
            let is_data = earlier
                .as_member()
                .is_some_and(|it| matches!(&it.1.kind, ExprKind::String(name) if name.contains("arse")));
            let is_schema = !is_data && matches!(self.callee(earlier, context), Callee::Reader);
            return if is_schema { Callee::Reader } else { Callee::Unknown };
        }
        match receiver.and_then(|receiver| self.value(receiver, context)) {
            Some(Value { kind: Kind::Schema(_), .. }) => return Callee::Reader,
            Some(Value { kind: Kind::Unknown, .. }) if receiver.is_some_and(|it| self.is_from_package(it, context)) => {
                return Callee::Foreign;
            }
            _ => {}
        }
        match self.value(callee, context) {
            Some(function) if returns_argument(&function) => Callee::ReturnsArgument,
            Some(Value { kind: Kind::Library(..), .. }) => Callee::Reader,
            Some(Value { kind: Kind::Global(path), .. }) => Callee::BuiltIn(path),
            other => other.and_then(|it| Function::of(&it)).map_or(Callee::Unknown, Callee::Function),
        }
    }

    /// The file and the specifier, if `expr` is a name that is imported.
    fn import_of(&self, expr: &'v Expr, context: &Context<'v>) -> Option<(FileId, &'v Name)> {
        let Variable::TopLevel(file, name) = self.variable(expr.as_variable()?, context) else { return None };
        let DeclarationKind::Import(target) = &self.evaluator.host.local(file, name)?.declarations[0].kind else {
            return None;
        };
        Some((file, target.specifier()?))
    }

    fn is_from_package(&self, expr: &'v Expr, context: &Context<'v>) -> bool {
        self.import_of(expr, context).is_some_and(|(file, specifier)| {
            match self.evaluator.host.resolve(file, specifier) {
                Resolution::File(file) => self.evaluator.host.package(file).is_some(),
                Resolution::Untyped | Resolution::Missing => true,
            }
        })
    }

    /// The value of `a.b.c`, if `a` is declared at the top level.
    fn value(&self, path: &'v Expr, context: &Context<'v>) -> Option<Value<'v>> {
        let (path, site) = (path.uncast(), context.scope.site(path.id));
        if let Some((object, index)) = path.as_member() {
            let ExprKind::String(name) = &index.kind else { return None };
            let object = self.value(object, context)?;
            return Some(self.evaluator.outside_runs(|| self.evaluator.read(object, name, site)));
        }
        let Variable::TopLevel(file, name) = self.variable(path.as_variable()?, context) else { return None };
        Some(self.evaluator.outside_runs(|| self.evaluator.name(Scope::of(file), name, site)))
    }

    /// Calls the argument at `position` with `given`.
    fn call_back(&mut self, call: &Traced<'_, 'v>, position: usize, given: &[Set]) -> Set {
        let mut result = results(&call.at(position));
        if given.iter().all(Set::is_empty) || call.arguments.len() <= position {
            return result;
        }
        match call.expr(position).map(|function| self.callee(function, call.context)) {
            Some(Callee::Function(function)) => {
                result.extend(self.call_elsewhere(&function, Set::new(), listed(given)))
            }
            Some(Callee::Reader) => {}
            Some(Callee::BuiltIn(path)) if only_reads(&path) => {}
            Some(Callee::BuiltIn(path)) if path == "Object.freeze" => result.extend(given[0].clone()),
            _ => self.hand(&given.concat(), call.site),
        }
        result
    }

    fn built_in(&mut self, path: &str, call: &Traced<'_, 'v>) -> Set {
        let (first, site) = (call.at(0), call.site);
        match path {
            "JSON.stringify"
                if call
                    .expr(1)
                    .is_some_and(|it| it.kind != ExprKind::Null && it.as_variable() != Some("undefined")) =>
            {
                self.unseen(&[], call)
            }
            _ if only_reads(path) => Set::new(),
            "Object.freeze" | "Object.seal" | "Promise.resolve" => first,
            "Object.values" => self.copy(&first, Step::Element),
            "Object.entries" => wrapped(self.copy(&first, Step::Key("1".into())), Step::Element),
            "Set" | "Promise.all" | "Array.from" => {
                let elements = if call.expr(0).is_some_and(|it| matches!(it.kind, ExprKind::Object(_))) {
                    self.read(&first, None)
                } else {
                    self.elements(&first, site)
                };
                let mapped = self.call_back(call, 1, std::slice::from_ref(&elements));
                self.hand(&call.from(2), site);
                wrapped([elements, mapped].concat(), Step::Element)
            }
            "Object.fromEntries" | "Map" => {
                let entries = self.elements(&first, site);
                let values = self.read(&entries, None);
                if path == "Map" { collection(values) } else { wrapped(values, Step::Field) }
            }
            "Object.assign" if let Some(target) = call.expr(0) => {
                let added = self.copy(&call.from(1), Step::Field);
                self.write(&first, None, site);
                self.store(target, added.clone(), call.context, site);
                [first, added].concat()
            }
            _ if ["Object.", "Reflect.", "Array.prototype."].iter().any(|start| path.starts_with(start)) => {
                self.overwrite(&call.from(0), site);
                Set::new()
            }
            _ => self.unseen(&[], call),
        }
    }

    /// `object.name(…)`, where the evaluator doesn't know `object`.
    fn method(&mut self, object: &'v Expr, receivers: Set, name: &str, call: &Traced<'_, 'v>) -> Set {
        let (mut lists, mut result) = (Set::new(), Set::new());
        let mut is_covered = !receivers.is_empty();
        for held in receivers {
            let own = held.wrap.is_empty().then(|| self.evaluator.part_named(held.cell, name)).flatten();
            let function = own.filter(|it| it.getter().is_none()).and_then(|it| Function::of(&self.evaluator.load(it)));
            match (function, name) {
                (Some(function), _) if !call.has_spread() => {
                    result.extend(self.call_elsewhere(&function, vec![held], listed(&call.arguments)));
                    continue;
                }
                (_, "then" | "catch" | "finally" | "hasOwnProperty" | "toString") if own.is_none() => lists.push(held),
                _ if self.is_list(&held) => lists.push(held),
                _ => result.extend(self.unseen(&[held], call)),
            }
            is_covered = false;
        }
        // The receiver may also be something that holds nothing.
        if !is_covered || !call.from(0).is_empty() {
            result.extend(self.list_method(object, lists, name, call));
        }
        result
    }

    fn list_method(&mut self, object: &'v Expr, lists: Set, name: &str, call: &Traced<'_, 'v>) -> Set {
        let site = call.site;
        if let "then" | "catch" | "finally" = name {
            let given = if name == "then" { lists.clone() } else { Set::new() };
            return [self.call_back(call, 0, &[given]), results(&call.from(1)), lists].concat();
        }
        // A map holds pairs, and its methods give what is in those.
        let is_map = |held: &Held| held.wrap.is_empty() && self.evaluator.is_map(held.cell);
        let (maps, others): (Set, Set) = lists.iter().cloned().partition(is_map);
        let pairs = self.read(&maps, None);
        let elements = self.read(&[others, pairs].concat(), None);
        let copy = wrapped(elements.clone(), Step::Element);
        let each = |tracer: &mut Self| {
            tracer.hand(&call.from(1), site);
            tracer.call_back(call, 0, &[elements.clone(), Set::new(), lists.clone()])
        };
        match name {
            "includes" | "indexOf" | "lastIndexOf" | "join" | "has" | "hasOwnProperty" | "toString" => Set::new(),
            "at" | "get" => elements,
            "slice" | "toReversed" | "values" | "keys" => copy,
            "entries" => [wrapped(wrapped(elements, Step::Key("1".into())), Step::Element), copy].concat(),
            "concat" => [copy, self.flattened(call.from(0))].concat(),
            "flat" if call.arguments.is_empty() => self.flattened(elements),
            "forEach" | "some" | "every" | "findIndex" | "findLastIndex" => {
                each(self);
                Set::new()
            }
            "find" | "findLast" => {
                each(self);
                elements
            }
            "filter" => {
                each(self);
                copy
            }
            "map" => wrapped(each(self), Step::Element),
            "flatMap" => {
                let mapped = each(self);
                self.flattened(mapped)
            }
            "toSorted" | "sort" => {
                self.call_back(call, 0, &[elements.clone(), elements]);
                self.write(if name == "sort" { &lists } else { &[] }, None, site);
                if name == "sort" { lists } else { copy }
            }
            "reduce" | "reduceRight" => {
                let start = if call.arguments.len() > 1 && !call.has_spread() {
                    call.at(1)
                } else {
                    [call.at(1), elements.clone()].concat()
                };
                let so_far = self.call_back(call, 0, &[start.clone(), elements, Set::new(), lists]);
                [self.call_back(call, 0, std::slice::from_ref(&so_far)), so_far, start].concat()
            }
            "push" | "unshift" | "add" | "set" | "splice" | "fill" | "pop" | "shift" | "reverse" | "copyWithin"
            | "clear" | "delete" => {
                let added = if name == "set" { collection(call.from(0)) } else { wrapped(call.from(0), Step::Element) };
                self.write(&lists, None, site);
                self.store(object, added.clone(), call.context, site);
                match name {
                    "push" | "unshift" | "clear" | "delete" => Set::new(),
                    "pop" | "shift" => elements,
                    "splice" => copy,
                    _ => [lists, added].concat(),
                }
            }
            _ if lists.is_empty() && self.is_schema_method(object, name, call) => Set::new(),
            _ => self.unseen(&lists, call),
        }
    }

    /// Whether a call on an unknown `object`, such as a parameter, is taken for that of a schema's method, which only
    /// reads. Utilities and classes have methods of the same names, so the call has to show more than its name.
    fn is_schema_method(&self, object: &'v Expr, name: &str, call: &Traced<'_, 'v>) -> bool {
        let ([argument], false) = (&call.arguments[..], call.has_spread()) else { return false };
        let has_field = |is_wanted: fn(&Kind) -> bool| {
            argument.iter().all(|held| {
                let is_object = held.wrap.is_empty() && !self.is_list(held);
                let mut fields = self.evaluator.parts(held.cell).into_iter().filter(|it| it.1.getter().is_none());
                is_object && fields.any(|(_, field)| is_wanted(&self.evaluator.load(field).kind))
            })
        };
        match name {
            "extend" | "safeExtend" => has_field(|field| matches!(field, Kind::Schema(_))),
            "pick" | "omit" | "partial" | "required" => has_field(|field| matches!(field, Kind::Boolean(true))),
            // A module has a `default` too, but is not the result of a call.
            "default" => {
                let constant = object.uncast().as_variable().and_then(|name| call.context.constant(name));
                matches!(constant.map_or(object.uncast(), |it| it.0).kind, ExprKind::Call { .. })
            }
            "prefault" | "meta" | "extract" | "exclude" => true,
            _ => false,
        }
    }

    /// An array of `items`, where each that is an array gives its elements instead.
    fn flattened(&mut self, items: Set) -> Set {
        let is_array = |held: &Held| held.wrap.is_empty() && self.evaluator.is_array(held.cell);
        let lists = Set::from_iter(items.iter().filter(|held| self.is_list(held)).cloned());
        let kept = Set::from_iter(items.into_iter().filter(|held| !is_array(held)));
        wrapped([kept, self.read(&lists, None)].concat(), Step::Element)
    }
}

/// A map gives its values to `get`, and pairs to a loop.
fn collection(values: Set) -> Set {
    wrapped([wrapped(values.clone(), Step::Element), values].concat(), Step::Element)
}
