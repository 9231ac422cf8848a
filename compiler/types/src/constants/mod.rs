//! The constant evaluator: what a value is, learned without running the code.
//!
//! At the top level of a file it works on demand. Members of arrays and objects stay unevaluated until they are read,
//! so an unknown part matters only to its reader, and no import is followed that nobody needs. Inside a call it follows
//! the statements in JavaScript's order (`runs`).
//!
//! It is sound by one rule: an array or an object is known only if every mention of it is a plain read, or is in code
//! that was followed. `runs` keeps that rule for what a call makes, and `changes` for what has a top-level name.

mod assignments;
mod builtins;
mod calls;
mod changes;
mod enums;
mod eval;
mod frames;
mod heap;
mod json;
mod libraries;
mod limits;
mod literals;
mod members;
mod names;
mod operators;
mod runs;
mod statements;
mod survey;
mod value;

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{Declaration, Expr, ExprKind, Name, Signature, Symbol};

pub use self::changes::{Changes, Importer, Trace, changes_to, trace};
use self::frames::Frame;
pub use self::frames::{Closure, Scope};
use self::limits::Budget;
pub use self::limits::Limit;
use self::runs::Runs;
pub use self::survey::{Amendment, SchemaGap, SurveyNotes, makes_other_thing, written_name};
pub(crate) use self::survey::{Respelling, Seen};
use self::value::Source;
pub use self::value::{Kind, Lazy, Member, Object, Value};
pub use crate::libraries::Library;
use crate::libraries::Schemas;
use crate::{Export, FileId, Host, Site};

/// Its values live for `'v`, and borrow syntax that the host keeps for `'h`.
pub struct Evaluator<'host, 'h, 'v> {
    pub(crate) host: &'host dyn Host<'h>,
    subject: Subject,
    /// Whether a top-level value loses what the program may change. False during the search for those changes.
    minds_changes: bool,
    budget: Budget,
    /// Schemas and objects have identities, so each must be made only once. This has their positions in `made`.
    memo: RefCell<FxHashMap<(*const Expr, Scope), u32>>,
    /// The schemas that functions have given for no arguments. One that calls its own maker then has a cycle, and ends.
    bare_results: RefCell<FxHashMap<(*const Signature, Scope), Value<'v>>>,
    /// Those, and the values that no expression spells, such as the elements that `map` gives.
    made: RefCell<Vec<Value<'v>>>,
    /// A name such as `z` is on every line of a schema, and its import is followed only once.
    library_names: RefCell<FxHashMap<(FileId, &'v str), Kind<'v>>>,
    /// The last of those names that stood for a whole library.
    last_library: Cell<Option<(FileId, &'v Name, Library)>>,
    /// The last file that was found to be a library's. Most files of a schema import the same one.
    last_package: Cell<Option<(FileId, Library)>>,
    /// The top-level variables whose changes have been applied.
    minded: RefCell<FxHashSet<*const Symbol>>,
    enums: RefCell<FxHashMap<*const Declaration, (Scope, heap::CellId)>>,
    heap: RefCell<Vec<heap::Cell<'v>>>,
    frames: RefCell<Vec<Frame<'v>>>,
    runs: Runs,
    pub(crate) schemas: Schemas<'v>,
    survey: Option<Box<survey::Survey<'v>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// A config or a route. The call of a function whose result is unknown stays a [`Kind::Call`].
    Settings,
    /// What a tool exports. Schema libraries are known.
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
            minds_changes: true,
            budget: Budget::default(),
            memo: RefCell::default(),
            bare_results: RefCell::default(),
            made: RefCell::default(),
            library_names: RefCell::default(),
            last_library: Cell::default(),
            last_package: Cell::default(),
            minded: RefCell::default(),
            enums: RefCell::default(),
            heap: RefCell::default(),
            frames: RefCell::default(),
            runs: Runs::default(),
            schemas: Schemas::default(),
            survey: None,
        }
    }

    pub fn for_tool(host: &'host dyn Host<'h>) -> Self {
        Evaluator { subject: Subject::Tool, ..Self::new(host) }
    }

    /// What `file` exports under `name`, with the place of the export. Each export has a budget of its own.
    pub fn export(&self, file: FileId, name: &str) -> Option<(Site, Value<'v>)> {
        let Export::Found(file, alias) = self.host.export(file, name) else { return None };
        let site = Site { file, node: alias.id };
        self.budget.renew();
        let value = self.anonymous_default(file, &alias.target, site);
        Some((site, self.view(value.unwrap_or_else(|| self.follow(file, &alias.target, site)))))
    }

    pub fn force(&self, lazy: Lazy<'v>) -> Value<'v> {
        self.view(self.load(lazy))
    }

    /// As [`Self::force`], but an array or an object keeps its identity.
    fn load(&self, lazy: Lazy<'v>) -> Value<'v> {
        let (expr, scope) = match lazy.source {
            Source::Expr(expr, scope) => (expr, scope),
            Source::Made(position) => return self.copied(&self.made.borrow()[position as usize]),
            Source::Schema(id) => return Value { site: lazy.site(), kind: Kind::Schema(id) },
        };
        if matches!(expr.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Boolean(_) | ExprKind::Function(_))
        {
            return self.evaluate(expr, scope);
        }
        let key = (std::ptr::from_ref(expr), scope);
        let position = match self.memo.borrow_mut().entry(key) {
            Entry::Occupied(known) => return self.copied(&self.made.borrow()[*known.get() as usize]),
            // It is unknown to whatever it depends on.
            Entry::Vacant(new) => *new.insert(self.add_made(Value::unknown(lazy.site()))),
        };
        if position == 0 {
            // Most tools force nothing, and one with a schema would otherwise grow these several times.
            self.memo.borrow_mut().reserve(27);
            self.made.borrow_mut().reserve(31);
        }
        let value = self.outside_runs(|| self.evaluate(expr, scope));
        if self.limit().is_some() {
            self.memo.borrow_mut().remove(&key);
        } else {
            self.made.borrow_mut()[position as usize] = value.clone();
        }
        value
    }

    fn remember(&self, expr: &'v Expr, scope: Scope, value: Value<'v>) {
        self.memo.borrow_mut().insert((expr, scope), self.add_made(value));
    }

    fn add_made(&self, value: Value<'v>) -> u32 {
        let mut made = self.made.borrow_mut();
        made.push(value);
        made.len() as u32 - 1
    }

    /// Clones a memoized value, and counts the copy against the limits.
    fn copied(&self, value: &Value<'v>) -> Value<'v> {
        let cost = if let Kind::String(text) = &value.kind { text.len() / limits::BYTES_A_STEP } else { 0 };
        self.spend(cost + 1, value.site).map_or_else(|unknown| unknown, |()| value.clone())
    }

    /// `value` as a member of an array or an object.
    pub(crate) fn keep(&self, value: Value<'v>) -> Lazy<'v> {
        if let Kind::Schema(id) = value.kind {
            return Lazy::schema(value.site, id);
        }
        let value = self.adopted(value);
        self.hold_value(&value);
        Lazy { site: value.site, source: Source::Made(self.add_made(value)) }
    }
}
