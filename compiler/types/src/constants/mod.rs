//! The constant evaluator: what a value is, learned without running the code.
//!
//! Members of arrays and objects stay unevaluated until they are read, so an unknown part matters only to its reader,
//! and no import is followed that nobody needs.

mod builtins;
mod calls;
mod changes;
mod eval;
mod json;
mod libraries;
mod names;
mod operators;
mod value;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use toolc_syntax::{Expr, ExprKind, Name};

use self::calls::Frames;
pub use self::calls::{Closure, Scope};
pub use self::changes::Changed;
use self::value::Source;
pub use self::value::{Kind, Lazy, Member, Object, Value};
pub use crate::libraries::Library;
use crate::libraries::Schemas;
use crate::{Export, FileId, Host, Site};

/// Counts expressions, elements and bytes. Constants that double each other would otherwise never finish.
const FUEL: usize = 4_000_000;
const MAX_DEPTH: usize = 2_000;

/// Its values live for `'v`, and borrow syntax that the host keeps for `'h`.
pub struct Evaluator<'host, 'h, 'v> {
    pub(crate) host: &'host dyn Host<'h>,
    subject: Subject,
    fuel: Cell<usize>,
    depth: Cell<usize>,
    /// `None` while it is being evaluated. A schema is told from others by its id, so it must be made only once.
    memo: RefCell<FxHashMap<(*const Expr, Scope), Option<Value<'v>>>>,
    /// Values that no expression spells, such as the elements that `map` gives.
    made: RefCell<Vec<Value<'v>>>,
    /// A name such as `z` is on every line of a schema, and its import is followed only once.
    library_names: RefCell<FxHashMap<(FileId, Name), Kind<'v>>>,
    frames: Frames<'v>,
    pub(crate) schemas: Schemas<'v>,
    /// Only what has a name can be changed later.
    has_read_named_object: Cell<bool>,
    changed: RefCell<Vec<Changed>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// A config or a route. The call of a function stays a [`Kind::Call`].
    Settings,
    /// What a tool exports. Small functions are followed, and schema libraries are known.
    Tool,
}

/// The error is the value that stopped the evaluation, and so is unknown.
pub(crate) type Known<'v, T> = Result<T, Value<'v>>;

impl<'host, 'h: 'v, 'v> Evaluator<'host, 'h, 'v> {
    /// For a config or a route.
    pub fn new(host: &'host dyn Host<'h>) -> Self {
        Evaluator {
            host,
            subject: Subject::Settings,
            fuel: Cell::new(FUEL),
            depth: Cell::new(0),
            memo: RefCell::default(),
            made: RefCell::default(),
            library_names: RefCell::default(),
            frames: Frames::default(),
            schemas: Schemas::default(),
            has_read_named_object: Cell::new(false),
            changed: RefCell::default(),
        }
    }

    pub fn for_tool(host: &'host dyn Host<'h>) -> Self {
        Evaluator { subject: Subject::Tool, ..Self::new(host) }
    }

    /// What `file` exports under `name`, with the place of the export. Each export has fuel of its own.
    pub fn export(&self, file: FileId, name: &str) -> Option<(Site, Value<'v>)> {
        let Export::Found(file, alias) = self.host.export(file, name) else { return None };
        let site = Site { file, node: alias.id };
        self.fuel.set(FUEL);
        Some((site, self.follow(file, &alias.target, site)))
    }

    pub fn force(&self, lazy: Lazy<'v>) -> Value<'v> {
        let (expr, scope) = match lazy.source {
            Source::Expr(expr, scope) => (expr, scope),
            Source::Made(position) => return self.made.borrow()[position as usize].clone(),
            Source::Schema(id) => return Value { site: lazy.site(), kind: Kind::Schema(id) },
        };
        if matches!(expr.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Boolean(_) | ExprKind::Function(_))
        {
            return self.evaluate(expr, scope);
        }
        let key = (std::ptr::from_ref(expr), scope);
        let known = self.memo.borrow().get(&key).cloned();
        match known {
            Some(Some(value)) => self.nested(value.site, || self.copied(value)),
            Some(None) => Value::unknown(lazy.site()),
            None => {
                self.begin(key);
                let value = self.evaluate(expr, scope);
                if self.fuel.get() == 0 {
                    self.memo.borrow_mut().remove(&key);
                } else {
                    self.memo.borrow_mut().insert(key, Some(value.clone()));
                }
                value
            }
        }
    }

    fn begin(&self, key: (*const Expr, Scope)) {
        let mut memo = self.memo.borrow_mut();
        // Most tools force nothing, and one with a schema would otherwise grow the table several times.
        if memo.is_empty() {
            memo.reserve(28);
        }
        memo.insert(key, None);
    }

    /// Pays for handing out a remembered value.
    fn copied(&self, value: Value<'v>) -> Known<'v, Value<'v>> {
        let size = match &value.kind {
            Kind::Array(elements) => elements.len(),
            Kind::Object(object) => object.0.len(),
            Kind::String(text) => text.len(),
            _ => 0,
        };
        self.spend(size / 16, value.site)?;
        Ok(self.doubting_changes(value))
    }

    /// `value` as a member of an array or an object.
    pub(crate) fn keep(&self, value: Value<'v>) -> Lazy<'v> {
        if let Kind::Schema(id) = value.kind {
            return Lazy::schema(value.site, id);
        }
        let mut made = self.made.borrow_mut();
        let lazy = Lazy { site: value.site, source: Source::Made(made.len() as u32) };
        made.push(value);
        lazy
    }

    pub(crate) fn nested(&self, site: Site, evaluate: impl FnOnce() -> Known<'v, Value<'v>>) -> Value<'v> {
        if self.depth.get() >= MAX_DEPTH {
            self.fuel.set(0);
        }
        self.depth.set(self.depth.get() + 1);
        let value = self.spend(1, site).and_then(|()| evaluate());
        self.depth.set(self.depth.get() - 1);
        value.unwrap_or_else(|unknown| unknown)
    }

    pub(crate) fn spend(&self, cost: usize, site: Site) -> Known<'v, ()> {
        self.fuel.set(self.fuel.get().saturating_sub(cost));
        if self.fuel.get() == 0 { Err(Value::unknown(site)) } else { Ok(()) }
    }
}
