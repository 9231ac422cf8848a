//! Finds every variable and expression that may hold a value. It ignores the order of statements, and repeats until no
//! more are found.

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{AliasTarget, Body, Code, Name, NameFilter, Signature};

use super::context::{Context, Function, Variable};
use super::held::{Held, Set, Step, wrapped};
use crate::constants::frames::{Local, Slot};
use crate::constants::heap::CellId;
use crate::constants::{Closure, Evaluator, Scope};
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

pub(super) struct Tracer<'e, 'host, 'h, 'v> {
    pub evaluator: &'e Evaluator<'host, 'h, 'v>,
    variables: FxHashMap<Variable<'v>, Set>,
    /// Their names. A function that mentions none of them need not be walked.
    wanted: NameFilter,
    facts: FxHashSet<(Variable<'v>, Held)>,
    /// What is walked in each pass.
    statements: Vec<(FileId, u32)>,
    functions: Vec<Function<'v>>,
    known_statements: FxHashSet<(FileId, u32)>,
    known_functions: FxHashSet<(*const Signature, Scope)>,
    /// One function is traced, and not a file.
    pub is_releasing: bool,
    pub is_opaque: bool,
    captured: Vec<Slot>,
    /// Each write to a variable that is not local, and whether it is a declaration.
    pub assigned: Vec<(Variable<'v>, Site, bool)>,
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
        let mut wanted = NameFilter::default();
        wanted.add(Code::ANY_NAME);
        Tracer {
            evaluator,
            variables,
            wanted,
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

    /// Whether anything but its one declaration gives a top-level variable a value. `has_value` says that this does.
    pub fn assigns(mut self, file: FileId, name: &'v str, has_value: bool) -> bool {
        self.schedule(file, name);
        if self.evaluator.host.code(file).writes.get(name).is_none_or(|&writes| writes == 1 && has_value) {
            return self.is_opaque;
        }
        self.wanted.add(name);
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
                if let Variable::Local(_, name) | Variable::TopLevel(_, name) | Variable::Implicit(_, name) = variable {
                    self.wanted.add(name);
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
        context.variable(name).unwrap_or_else(|| match self.evaluator.local(context.scope, name) {
            Some(Local::Variable(slot)) => Variable::Captured(slot),
            _ => Variable::TopLevel(context.scope.file, name),
        })
    }

    pub fn held_by(&mut self, variable: Variable<'v>) -> Set {
        match variable {
            Variable::Captured(slot) if self.is_releasing => {
                self.capture(slot);
                let value = self.evaluator.with_variable(slot, |variable| variable.value.clone());
                Set::from_iter(value.and_then(|value| self.evaluator.cell_of(&value)).map(Held::plain))
            }
            _ => self.variables.get(&variable).cloned().unwrap_or_default(),
        }
    }

    /// Whether anything that is traced can get into `body`.
    pub fn concerns(&self, body: &Body) -> bool {
        self.is_releasing
            || body.mentions.may_overlap(&self.wanted)
            || self.variables.contains_key(&Variable::Implicit(body, "arguments"))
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

    /// Records that `set` is passed to code that can't be seen, and may change it.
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
}
