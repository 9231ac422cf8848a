//! What the program may do to the value of a top-level variable, after it is made.
//!
//! The search starts in the variable's own file and goes on in each file that imports it, or imports something that
//! holds a part of it. Each file's [`Trace`] is nearly always empty, so a host that keeps them apart redoes little.

mod calls;
mod context;
mod held;
mod schemas;
mod tracer;
mod walk;
mod written;

use std::borrow::Borrow;
use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use toolc_syntax::{DeclarationKind, Expr, ExprKind, Name, Symbol, Type, TypeKind};

use self::held::{Held, Step};
use self::tracer::{Effects, Tracer};
pub(super) use self::written::{changed_by, path_of};
use super::heap::{Cause, CellId};
use super::{Closure, Evaluator, Kind, Library, Value};
use crate::{FileId, Host, Site};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Changes {
    /// The variable itself is given another value.
    is_reassigned: bool,
    list: Vec<Change>,
    /// The positions of the top-level statements that tell a library more of this schema.
    registrations: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Change {
    /// From the variable to the array or the object.
    path: Vec<Name>,
    /// `None` if any member may change.
    key: Option<Name>,
    /// What it holds may change too.
    is_deep: bool,
    site: Site,
}

/// An export that holds a part of the value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Exit {
    name: Name,
    path: Vec<Name>,
    wrap: Vec<Step>,
}

/// A file that may import an export.
#[derive(PartialEq)]
pub struct Importer {
    pub file: FileId,
    pub specifier: Name,
    /// It names the export in braces.
    pub is_by_name: bool,
}

/// How a part of the variable `origin` gets into a file. A host sees it as text, which it can store.
#[derive(Serialize, Deserialize)]
struct Entrance {
    origin: Name,
    specifier: Name,
    export: Exit,
}

/// What one file does with the value, with the functions that it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    changes: Vec<Change>,
    exits: Vec<(FileId, Exit)>,
}

/// Past this many, the value is taken to be changed.
const MOST_EXITS: usize = 10_000;

/// What [`Host::changes`] gives. `importers` lists the files that may import an export, and
/// `trace` gives what [`trace`] does.
pub fn changes_to<'h, T: Borrow<Trace>>(
    host: &dyn Host<'h>,
    file: FileId,
    name: &str,
    importers: impl Fn(FileId, &str) -> Vec<Importer>,
    trace: impl Fn(FileId, &str) -> T,
) -> Changes {
    let evaluator = Evaluator::for_changes(host);
    if evaluator.is_reassigned(file, name) {
        return Changes { is_reassigned: true, ..Changes::default() };
    }
    let Some((site, value)) = evaluator.origin(file, name) else { return Changes::default() };
    if let Kind::Schema(id) = value.kind {
        return evaluator.schema_changes(file, name, evaluator.schemas.get(id).rules().is_json);
    }
    let Trace { changes: mut list, mut exits } = evaluator.traced(file, name, file, None);
    let mut seen = FxHashSet::default();
    while let Some((from, export)) = exits.pop() {
        if seen.len() > MOST_EXITS {
            list.push(Change { path: Vec::new(), key: None, is_deep: true, site });
            break;
        } else if !seen.insert((from, export.clone())) {
            continue;
        }
        let cell = || evaluator.cell_of(&value).and_then(|root| evaluator.part_at(root, &export.path));
        let is_flat = LazyCell::new(|| export.wrap.is_empty() && cell().is_some_and(|cell| evaluator.is_flat(cell)));
        for Importer { file, specifier, is_by_name } in importers(from, &export.name) {
            if is_by_name && evaluator.is_plainly_read(file, &export.name, || *is_flat) == Some(false) {
                continue;
            }
            let entrance = Entrance { origin: name.into(), specifier, export: export.clone() };
            let found = trace(file, &serde_json::to_string(&entrance).expect("it is all text"));
            list.extend_from_slice(&found.borrow().changes);
            exits.extend_from_slice(&found.borrow().exits);
        }
    }
    let mut seen = FxHashSet::default();
    list.retain(|change| seen.insert((change.path.clone(), change.key.clone(), change.is_deep)));
    Changes { list, ..Changes::default() }
}

/// What `importer` does with the variable of `file` that `entrance` is about.
pub fn trace<'h>(host: &dyn Host<'h>, file: FileId, importer: FileId, entrance: &str) -> Trace {
    let entrance: Entrance = serde_json::from_str(entrance).expect("`changes_to` wrote it");
    let evaluator = Evaluator::for_changes(host);
    evaluator.traced(file, &entrance.origin, importer, Some(&entrance))
}

impl<'host, 'h: 'v, 'v> Evaluator<'host, 'h, 'v> {
    fn for_changes(host: &'host dyn Host<'h>) -> Self {
        let evaluator = Evaluator { minds_changes: false, ..Evaluator::for_tool(host) };
        // A scan traces values through any program, where one may flow nearly everywhere. It then counts as changed.
        if host.trusts_unseen_code() {
            evaluator.budget.cut_to_one_in(20);
        }
        evaluator
    }

    pub(super) fn is_reassigned(&self, file: FileId, name: &str) -> bool {
        if self.minds_changes {
            return self.host.changes(file, name).is_reassigned;
        }
        let is_variable = |kind: &DeclarationKind| matches!(kind, DeclarationKind::Variable { is_const: false, .. });
        self.host.local(file, name).is_some_and(|symbol| {
            let mut kinds = symbol.declarations.iter().map(|declaration| &declaration.kind);
            let has_value =
                kinds.clone().any(|it| matches!(it, DeclarationKind::Variable { initializer: Some(_), .. }));
            kinds.any(is_variable) && Tracer::new(self).assigns(file, &symbol.name, has_value)
        })
    }

    /// Makes unknown the parts of a top-level variable's value that the program may change.
    pub(super) fn minding_changes(&self, file: FileId, symbol: &'v Symbol, value: Value<'v>) -> Value<'v> {
        if let Kind::Schema(_) = value.kind {
            return self.minding_statements(file, symbol, value);
        }
        // A parent only needs to know which agent this is, and no change can affect that.
        let is_agent = matches!(value.kind, Kind::Agent(_)) && symbol.name == "default";
        let Some(root) = self.cell_of(&value).filter(|_| self.minds_changes && !is_agent) else { return value };
        if !self.minded.borrow_mut().insert(symbol) {
            return value;
        }
        if self.is_surveying() && self.mind_instance(file, &symbol.name, root) {
            return value;
        }
        let changes = self.host.changes(file, &symbol.name).list.iter();
        for (id, change) in
            Vec::from_iter(changes.filter_map(|change| Some((self.part_at(root, &change.path)?, change))))
        {
            let cause = Cause { unknown: self.with_cell(id, |cell| cell.site), change: Some(change.site) };
            self.lose(id, change.key.as_ref(), change.is_deep, cause);
        }
        value
    }

    fn part_at(&self, root: CellId, path: &[Name]) -> Option<CellId> {
        path.iter().try_fold(root, |id, name| self.cell_of(&self.load(self.part_named(id, name)?)))
    }

    fn part_named(&self, id: CellId, name: &str) -> Option<super::Lazy<'v>> {
        match self.last_known(id, name, self.with_cell(id, |cell| cell.site)) {
            Ok(part) => part,
            Err(_) if self.is_array(id) => None,
            Err(_) => self.parts(id).into_iter().find(|part| part.0 == name).map(|part| part.1),
        }
    }

    fn origin(&self, file: FileId, name: &str) -> Option<(Site, Value<'v>)> {
        let site = Site { file, node: self.host.local(file, name)?.declarations.last()?.id };
        Some((site, self.name(super::Scope::of(file), name, site)))
    }

    /// Whether the text of `file` shows that it only reads what it has under `name`. If so, whether it declares it.
    fn is_plainly_read(&self, file: FileId, name: &str, is_flat: impl FnOnce() -> bool) -> Option<bool> {
        let uses = self.host.plain_uses(file, name)?;
        let is_library = |name: &Name| {
            let scope = super::Scope::of(file);
            matches!(self.name(scope, name, scope.site(Default::default())).kind, Kind::Library(Library::Read(_), _))
        };
        ((!uses.is_spread || is_flat()) && uses.passed_to.iter().all(is_library)).then_some(uses.is_declared)
    }

    /// Whether a copy of `cell` shares nothing with it that could be changed.
    fn is_flat(&self, cell: CellId) -> bool {
        let is_shared =
            |(_, part): (Name, super::Lazy<'v>)| part.getter().is_some() || self.cell_of(&self.load(part)).is_some();
        !self.parts(cell).into_iter().any(is_shared)
    }

    fn traced(&self, file: FileId, name: &str, within: FileId, entrance: Option<&Entrance>) -> Trace {
        let origin = self.origin(file, name).zip(self.host.local(file, name));
        let Some(((site, value), symbol)) = origin else { return Trace::default() };
        let path = entrance.map(|entrance| entrance.export.path.clone()).unwrap_or_default();
        let change = Change { path: path.clone(), key: None, is_deep: true, site };
        let lost = Trace { changes: vec![change], exits: Vec::new() };
        let Some(cell) = self.cell_of(&value).and_then(|root| self.part_at(root, &path)) else { return lost };
        let held = Held { cell, wrap: entrance.map(|it| it.export.wrap.clone()).unwrap_or_default() };
        if entrance.is_none()
            && let Some(is_declared) = self.is_plainly_read(file, name, || self.is_flat(cell))
        {
            let exit = is_declared.then(|| (file, Exit { name: name.into(), path: Vec::new(), wrap: Vec::new() }));
            return Trace { changes: Vec::new(), exits: exit.into_iter().collect() };
        }
        let mut tracer = Tracer::new(self);
        tracer.paths.insert(cell, path);
        match entrance {
            Some(entrance) => tracer.import(within, &entrance.specifier, &entrance.export.name, held),
            None => tracer.declare(file, &symbol.name, vec![held], site),
        }
        if !tracer.finish() {
            return lost;
        }
        // A tool or an agent is meant to be handed to a framework.
        let trusts_others = self.host.trusts_unseen_code()
            || is_read_only(symbol)
            || !matches!(value.kind, Kind::Cell(_))
            || tracer.changed.iter().any(|it| !it.is_seen) && self.holds_tools(&value).is_some();
        let path = |cell| tracer.paths.get(&cell).cloned().unwrap_or_default();
        let changes = tracer.changed.iter().filter(|found| found.is_seen || !trusts_others || self.is_map(found.cell));
        let changes =
            changes.map(|it| Change { path: path(it.cell), key: it.key.clone(), is_deep: it.is_deep, site: it.site });
        let exit = |(file, name, held): &(FileId, Name, Held)| {
            (*file, Exit { name: name.clone(), path: path(held.cell), wrap: held.wrap.clone() })
        };
        Trace { changes: changes.collect(), exits: tracer.exits.iter().map(exit).collect() }
    }

    /// What `closure` may do to the variables around it. `None` if that can't be told.
    pub(super) fn effects_of(&self, closure: Closure<'v>) -> Option<Effects> {
        Tracer::new(self).release(closure)
    }
}

/// Whether its type keeps code that is not followed, such as a package's, from changing it.
fn is_read_only(symbol: &Symbol) -> bool {
    fn is_as_const(value: &Expr) -> bool {
        match &value.kind {
            ExprKind::AsConst(_) => true,
            ExprKind::Satisfies { value, .. } => is_as_const(value),
            _ => false,
        }
    }
    let says_so = |ty: &Type| match &ty.kind {
        TypeKind::Readonly(_) => true,
        TypeKind::Reference(reference) => matches!(&*reference.path, [name] if name.starts_with("Readonly")),
        _ => false,
    };
    symbol.declarations.iter().any(|declaration| match &declaration.kind {
        DeclarationKind::Variable { ty, initializer, .. } => {
            ty.as_ref().is_some_and(says_so) || initializer.as_ref().is_some_and(is_as_const)
        }
        _ => false,
    })
}
