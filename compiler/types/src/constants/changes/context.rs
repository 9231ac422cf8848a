//! The scopes and variables of code that is being traced.

use std::rc::Rc;

use toolc_syntax::{Binder, Body, Expr, Name, Pattern, Signature, Stmt};

use crate::FileId;
use crate::constants::frames::Slot;
use crate::constants::{Closure, Kind, Scope, Value};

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

    pub fn with(&self, names: &'v [Name], statements: &'v [Stmt], function: Option<(&'v Signature, &'v Body)>) -> Self {
        Context { scope: self.scope, level: Some(Rc::new(Level { names, statements, function, outer: self.clone() })) }
    }

    fn levels(&self) -> impl Iterator<Item = &Rc<Level<'v>>> {
        std::iter::successors(self.level.as_ref(), |level| level.outer.level.as_ref())
    }

    pub fn is_top_level(&self) -> bool {
        self.level.is_none()
    }

    /// `None` unless the code that is traced declares it.
    pub fn variable(&self, name: &'v str) -> Option<Variable<'v>> {
        self.levels().find_map(|level| match level.function {
            _ if level.names.iter().any(|own| own == name) => Some(Variable::Local(level.names.as_ptr(), name)),
            Some((_, body)) if body.own_name.as_deref() == Some(name) => Some(Variable::Implicit(body, name)),
            Some((_, body)) if name == "return" || !body.is_arrow && matches!(name, "this" | "arguments") => {
                Some(Variable::Implicit(body, name))
            }
            _ => None,
        })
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

impl<'v> Function<'v> {
    pub fn of(value: &Value<'v>) -> Option<Self> {
        if let Kind::Function(Some(closure)) = value.kind { Some(closure.into()) } else { None }
    }
}

impl<'v> From<Closure<'v>> for Function<'v> {
    fn from(closure: Closure<'v>) -> Self {
        Function { signature: closure.signature, context: Context::of(closure.scope) }
    }
}
