//! Calls, and the scopes that the calls of small functions open.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use toolc_syntax::{Arity, Body, Element, Expr, ExprKind, NodeId, Signature, Type};

use super::{Evaluator, Kind, Known, Lazy, Subject, Value};
use crate::libraries::Call;
use crate::{FileId, Site};

/// Where an expression is evaluated: the top level of a file, or a call of a function that is written in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub(crate) file: FileId,
    frame: Option<u32>,
}

impl Scope {
    pub(crate) fn of(file: FileId) -> Scope {
        Scope { file, frame: None }
    }

    pub(crate) fn site(self, node: NodeId) -> Site {
        Site { file: self.file, node }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Closure<'v> {
    pub(crate) signature: &'v Signature,
    pub(crate) scope: Scope,
}

#[derive(Default)]
pub(super) struct Frames<'v> {
    calls: RefCell<Vec<(Closure<'v>, Vec<Lazy<'v>>)>>,
    /// Calls without arguments share a frame, so that a schema which calls its own maker has a cycle and ends.
    bare: RefCell<FxHashMap<(*const Signature, Scope), Scope>>,
}

impl<'v> Frames<'v> {
    fn open(&self, closure: Closure<'v>, arguments: &[Lazy<'v>]) -> Scope {
        let open = || {
            let mut calls = self.calls.borrow_mut();
            calls.push((closure, arguments.to_vec()));
            Scope { file: closure.scope.file, frame: Some(calls.len() as u32 - 1) }
        };
        if !arguments.is_empty() {
            return open();
        }
        *self.bare.borrow_mut().entry((closure.signature, closure.scope)).or_insert_with(open)
    }
}

/// What a name inside a function stands for.
enum Local<'v> {
    Constant(Lazy<'v>),
    Parameter { given: Option<Lazy<'v>>, default: Option<Lazy<'v>> },
    Rest(Vec<Lazy<'v>>),
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn call(
        &self,
        callee: &'v Expr,
        arguments: &'v [Element],
        type_argument: Option<&'v Type>,
        scope: Scope,
        site: Site,
    ) -> Known<'v, Value<'v>> {
        let arguments = self.elements(arguments, scope)?;
        let (function, name_site) = match &callee.kind {
            ExprKind::Member { object, index } if let ExprKind::String(name) = &index.kind => {
                let call = Call { name, arguments: &arguments, type_argument, site: scope.site(index.id) };
                if let Some(global) = self.global_name(object, scope) {
                    let result = self.static_method(global, name, &arguments, site)?;
                    return Ok(result.unwrap_or(Value { site, kind: Self::unfollowed(callee, scope, arguments) }));
                }
                let receiver = self.evaluate(object, scope);
                if let Kind::Schema(schema) = receiver.kind {
                    return Ok(self.schema_method(schema, call));
                }
                if let Some(kind) = self.method(&receiver, name, &arguments, site)? {
                    return Ok(self.doubting_changes(Value { site, kind }));
                }
                (self.member(receiver, name, scope.site(callee.id)), call.site)
            }
            _ if let Some(global) = self.global_name(callee, scope) => {
                let kind = self.conversion(global, &arguments)?;
                return Ok(Value { site, kind: kind.unwrap_or_else(|| Self::unfollowed(callee, scope, arguments)) });
            }
            _ => (self.evaluate(callee, scope), scope.site(callee.id)),
        };
        let result = match &function.kind {
            Kind::Sdk(Some(name)) if name == "agent" => {
                Some(Value { site, kind: Kind::Agent(arguments.first().copied()) })
            }
            &Kind::Broken(file) => Some(Value { site, kind: Kind::Broken(file) }),
            Kind::Library(library, name) => {
                self.library_function(*library, Call { name, arguments: &arguments, type_argument, site: name_site })
            }
            &Kind::Function(Some(closure)) => self.result_of(closure, &arguments),
            _ => None,
        };
        Ok(result.unwrap_or_else(|| {
            // Whoever looks at the callee would otherwise evaluate a whole chain of calls again.
            self.memo.borrow_mut().insert((callee, scope), Some(function));
            Value { site, kind: Self::unfollowed(callee, scope, arguments) }
        }))
    }

    fn unfollowed(callee: &'v Expr, scope: Scope, arguments: Vec<Lazy<'v>>) -> Kind<'v> {
        Kind::Call { callee: Lazy::written(callee, scope), arguments }
    }

    /// `None` if the function does more than the outline tells.
    pub(crate) fn result_of(&self, closure: Closure<'v>, arguments: &[Lazy<'v>]) -> Option<Value<'v>> {
        match (self.subject == Subject::Tool).then(|| self.body(closure))?? {
            Body::Builds { result, .. } => {
                Some(self.force(Lazy::written(result, self.frames.open(closure, arguments))))
            }
            // The function may have changed an array or an object, but a schema stays as it is made.
            &Body::PassesOn(position) => {
                Some(self.force(*arguments.get(position)?)).filter(|value| matches!(value.kind, Kind::Schema(_)))
            }
        }
    }

    pub(crate) fn body(&self, closure: Closure<'v>) -> Option<&'v Body> {
        self.host.body(closure.scope.file, closure.signature.body?)
    }

    /// For reading a function that is not called.
    pub(crate) fn unknown_arguments(&self, closure: Closure<'v>) -> Vec<Lazy<'v>> {
        let parameters = closure.signature.parameters.iter();
        parameters.map(|parameter| self.keep(Value::unknown(closure.scope.site(parameter.id)))).collect()
    }

    /// The scope of the body of a function that is not called.
    pub(crate) fn inside(&self, closure: Closure<'v>) -> Scope {
        self.frames.open(closure, &self.unknown_arguments(closure))
    }

    /// The result of calling `function`, which is unknown unless it is a small one.
    pub(crate) fn apply(&self, function: Lazy<'v>, arguments: &[Lazy<'v>]) -> Value<'v> {
        let site = function.site();
        let result = match self.force(function).kind {
            Kind::Function(Some(closure)) => self.result_of(closure, arguments),
            Kind::Library(library, name) => {
                self.library_function(library, Call { name: &name, arguments, type_argument: None, site })
            }
            _ => None,
        };
        result.unwrap_or(Value::unknown(site))
    }

    /// The name that `expr` is, if nothing in scope declares it.
    pub(super) fn global_name(&self, expr: &'v Expr, scope: Scope) -> Option<&'v str> {
        let ExprKind::Identifier(name) = &expr.kind else { return None };
        let is_global = super::builtins::is_global(name)
            && self.local(scope, name).is_none()
            && self.host.local(scope.file, name).is_none();
        is_global.then_some(name)
    }

    /// The value of `name`, if a function around `scope` declares it.
    pub(super) fn in_frames(&self, scope: Scope, name: &str, site: Site) -> Option<Value<'v>> {
        Some(match self.local(scope, name)? {
            Local::Constant(value) => self.force(value),
            Local::Rest(elements) => Value { site, kind: Kind::Array(elements) },
            Local::Parameter { given, default } => {
                let given = given.map(|it| self.force(it)).filter(|it| !matches!(it.kind, Kind::Undefined));
                given.or_else(|| Some(self.force(default?))).unwrap_or(Value { site, kind: Kind::Undefined })
            }
        })
    }

    fn local(&self, mut scope: Scope, name: &str) -> Option<Local<'v>> {
        let calls = self.frames.calls.borrow();
        loop {
            let (closure @ Closure { signature, scope: outer }, arguments) = &calls[scope.frame? as usize];
            if let Some(Body::Builds { constants, .. }) = self.body(*closure)
                && let Some((_, value)) = constants.iter().find(|(constant, _)| constant == name)
            {
                return Some(Local::Constant(Lazy::written(value, scope)));
            }
            for (position, parameter) in signature.parameters.iter().enumerate() {
                if !parameter.name.as_ref().map_or_else(|| Body::unnamed(position) == name, |own| own == name) {
                    continue;
                }
                let default = parameter.default.as_ref().map(|default| Lazy::written(default, scope));
                return Some(match parameter.arity {
                    Arity::Rest => Local::Rest(arguments.get(position..).unwrap_or_default().to_vec()),
                    _ => Local::Parameter { given: arguments.get(position).copied(), default },
                });
            }
            scope = *outer;
        }
    }
}
