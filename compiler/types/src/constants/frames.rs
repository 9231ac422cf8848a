//! Scopes, and the variables of the functions and blocks that have been entered.

use toolc_syntax::{Body, Code, Declaration, Name, NodeId, Signature};

use super::{Evaluator, Value};
use crate::{FileId, Site};

/// Where an expression is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub(crate) file: FileId,
    within: Within,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Within {
    TopLevel,
    /// A call at the top level. What its arguments make is made at once, since the function may change it.
    Call,
    Frame(u32),
}

impl Scope {
    pub(crate) fn of(file: FileId) -> Scope {
        Scope { file, within: Within::TopLevel }
    }

    pub(crate) fn site(self, node: NodeId) -> Site {
        Site { file: self.file, node }
    }

    pub(crate) fn frame(self) -> Option<usize> {
        if let Within::Frame(position) = self.within { Some(position as usize) } else { None }
    }

    pub(super) fn is_lazy(self) -> bool {
        self.within == Within::TopLevel
    }

    pub(super) fn eager(self) -> Scope {
        if self.is_lazy() { Scope { within: Within::Call, ..self } } else { self }
    }

    /// Only an expression that can see no variable may be put off.
    pub(super) fn lazy_if_possible(self) -> Scope {
        if self.within == Within::Call { Scope::of(self.file) } else { self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Closure<'v> {
    pub(crate) signature: &'v Signature,
    pub(crate) scope: Scope,
}

#[derive(Clone)]
pub(super) struct Frame<'v> {
    pub parent: Scope,
    pub variables: Vec<Variable<'v>>,
    /// The declarations of the enum whose members are in scope.
    pub enumeration: Vec<&'v Declaration>,
    /// It lies in a namespace, whose names are not known.
    pub is_sealed: bool,
    pub run: u32,
}

#[derive(Clone)]
pub(super) struct Variable<'v> {
    pub name: &'v str,
    /// `None` before it is given one.
    pub value: Option<Value<'v>>,
    /// Code that is not followed may assign it at any time.
    pub is_lost: bool,
    pub exposure: super::runs::Exposure,
}

/// A frame, and a position among its variables.
pub(super) type Slot = (usize, usize);

/// What a name inside a function or an enum stands for.
pub(super) enum Local {
    Variable(Slot),
    /// The scope of the enum that has it.
    Member(Scope),
    Unknown,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(crate) fn body(&self, closure: Closure<'v>) -> Option<&'v Body> {
        match (closure.scope.file, closure.signature.body?) {
            (file, id) if Code::has(id) => self.host.code(file).bodies.get(&id).map(|body| &**body),
            (file, id) => self.host.body(file, id),
        }
    }

    pub(super) fn open(&self, parent: Scope, names: impl IntoIterator<Item = &'v str>) -> Scope {
        let variable = |name| Variable { name, value: None, is_lost: false, exposure: Default::default() };
        let variables = names.into_iter().map(variable).collect();
        self.enter(Frame { parent, variables, enumeration: Vec::new(), is_sealed: false, run: self.run().id })
    }

    /// Most blocks declare nothing, and need no frame.
    pub(super) fn open_block(&self, parent: Scope, names: &'v [Name]) -> Scope {
        if names.is_empty() { parent } else { self.open(parent, names.iter().map(Name::as_str)) }
    }

    pub(super) fn enter(&self, frame: Frame<'v>) -> Scope {
        let bytes = size_of::<Frame>() + size_of_val(&frame.variables[..]);
        self.hold(bytes, self.run().site.unwrap_or(frame.parent.site(NodeId::default())));
        let (mut frames, file) = (self.frames.borrow_mut(), frame.parent.file);
        frames.push(frame);
        Scope { file, within: Within::Frame(frames.len() as u32 - 1) }
    }

    /// `None` for a name of the top level.
    pub(super) fn local(&self, mut scope: Scope, name: &str) -> Option<Local> {
        let frames = self.frames.borrow();
        loop {
            let position = scope.frame()?;
            let frame = &frames[position];
            if let Some(index) = frame.variables.iter().position(|variable| variable.name == name) {
                return Some(Local::Variable((position, index)));
            } else if super::enums::find(&frame.enumeration, name).is_some() {
                return Some(Local::Member(scope));
            } else if frame.is_sealed {
                return Some(Local::Unknown);
            }
            scope = frame.parent;
        }
    }

    pub(super) fn with_variable<T>(&self, (frame, index): Slot, use_it: impl FnOnce(&mut Variable<'v>) -> T) -> T {
        use_it(&mut self.frames.borrow_mut()[frame].variables[index])
    }

    pub(super) fn variable(&self, slot: Slot, site: Site) -> Value<'v> {
        self.with_variable(slot, |variable| match &variable.value {
            Some(value) => self.copied(value),
            // A library may call a function after the declaration that is still to come.
            None if variable.exposure.is_lent => Value::unknown(site),
            None => Value::undefined(site),
        })
    }
}
