//! Environments: the scopes and type parameters around a piece of syntax. They are interned, like types.

use bumpalo::Bump;
use toolc_syntax::{NodeId, Scope, Type};

use super::faults::EvalResult;
use super::model::{Kind, Ref, Ty};
use super::names::Entity;
use super::notes::{Noted, Notes};
use super::values::Local;
use super::{Evaluator, List, Map, Sequence, map};
use crate::{FaultKind, FileId, FileKind, Site};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Env(u32);

impl Env {
    pub const PRELUDE: Env = Env(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Frame<'e> {
    Prelude,
    File {
        file: FileId,
        is_script: bool,
    },
    Block {
        parent: Env,
        scope: Ref<'e, Scope>,
        owner: Owner<'e>,
    },
    /// The body of a function, whose names hide those around it.
    Function {
        parent: Env,
        locals: &'e [Local<'e>],
    },
    Binding {
        parent: Env,
        binding: Binding<'e>,
    },
}

/// What the exported declarations of a block merge into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner<'e> {
    Namespace(Entity<'e>),
    Module(&'e str),
    Global,
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Binding<'e> {
    pub name: &'e str,
    pub ty: Ty,
    pub notes: Notes,
    /// It is the key of a mapped type. The fields of that type get their comments from their sources, not from the key.
    pub is_key: bool,
    /// In the true branch of a test on it, a parameter no longer makes a conditional type distribute.
    pub is_narrowed: bool,
    pub is_constrained: bool,
    /// The `T` of a declared `extends keyof T`, from which a mapped type over this parameter takes its modifiers.
    pub key_of: Option<(Ref<'e, Type>, Env)>,
}

impl<'e> Binding<'e> {
    pub fn new(name: &'e str, noted: impl Into<Noted>) -> Self {
        let Noted { ty, notes } = noted.into();
        Self { name, ty, notes, is_key: false, is_narrowed: false, is_constrained: false, key_of: None }
    }

    pub fn noted(self) -> Noted {
        Noted { ty: self.ty, notes: self.notes }
    }

    /// The same parameter, standing for a member of its type.
    pub fn to(self, Noted { ty, notes }: Noted) -> Self {
        Self { ty, notes, ..self }
    }
}

#[derive(Clone, Copy)]
struct EnvNode<'e> {
    frame: Frame<'e>,
    file: Option<FileId>,
    /// The nearest frame that is not a binding.
    lexical: Env,
    binds_variable: bool,
    binds_pending: bool,
}

pub(super) struct Envs<'e> {
    entries: Sequence<'e, EnvNode<'e>>,
    ids: Map<'e, Frame<'e>, Env>,
    files: Map<'e, FileId, Env>,
}

impl<'e> Envs<'e> {
    pub fn new(arena: &'e Bump) -> Self {
        let mut envs =
            Self { entries: Sequence::with_capacity_in(20, arena), ids: map(arena, 14), files: map(arena, 7) };
        envs.push_root(Frame::Prelude, None);
        envs
    }

    fn push_root(&mut self, frame: Frame<'e>, file: Option<FileId>) -> Env {
        let env = Env(self.entries.len() as u32);
        self.entries.push(EnvNode { frame, file, lexical: env, binds_variable: false, binds_pending: false });
        env
    }

    fn entry(&self, env: Env) -> &EnvNode<'e> {
        &self.entries[env.0 as usize]
    }

    fn intern(&mut self, frame: Frame<'e>, entry: impl FnOnce(Env) -> EnvNode<'e>) -> Env {
        *self.ids.entry(frame).or_insert_with(|| {
            let env = Env(self.entries.len() as u32);
            self.entries.push(entry(env));
            env
        })
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn frame(&self, env: Env) -> Frame<'e> {
        self.envs.entry(env).frame
    }

    pub(super) fn lexical(&self, env: Env) -> Env {
        self.envs.entry(env).lexical
    }

    pub(super) fn binds_variable(&self, env: Env) -> bool {
        self.envs.entry(env).binds_variable
    }

    pub(super) fn binds_pending(&self, env: Env) -> bool {
        self.envs.entry(env).binds_pending
    }

    /// `None` in the prelude.
    pub(super) fn file_of(&self, env: Env) -> Option<FileId> {
        self.envs.entry(env).file
    }

    pub(super) fn site(&self, env: Env, node: NodeId) -> Option<Site> {
        Some(Site { file: self.file_of(env)?, node })
    }

    pub(super) fn file_env(&mut self, file: FileId) -> EvalResult<'e, Env> {
        if let Some(&env) = self.envs.files.get(&file) {
            return Ok(env);
        }
        let is_script = match self.host.kind(file) {
            FileKind::Broken => return self.broken(file),
            kind => kind == FileKind::Script,
        };
        let env = self.envs.push_root(Frame::File { file, is_script }, Some(file));
        self.envs.files.insert(file, env);
        Ok(env)
    }

    pub(super) fn broken<T>(&self, file: FileId) -> EvalResult<'e, T> {
        Err(self.fault(FaultKind::Broken(file), "this type lies in a file that cannot be read", "correct that file"))
    }

    pub(super) fn block_env(&mut self, parent: Env, scope: &'e Scope, owner: Owner<'e>) -> Env {
        self.lexical_env(parent, Frame::Block { parent, scope: Ref(scope), owner })
    }

    /// It keeps the type parameters of `outer`.
    pub(super) fn function_env(&mut self, outer: Env, locals: &'e [Local<'e>]) -> Env {
        let (bindings, parent) = (List::from_iter(self.bindings(outer)), self.lexical(outer));
        let inner = self.lexical_env(parent, Frame::Function { parent, locals });
        bindings.into_iter().rev().fold(inner, |env, binding| self.bind(env, binding))
    }

    fn lexical_env(&mut self, parent: Env, frame: Frame<'e>) -> Env {
        let file = self.file_of(parent);
        self.envs.intern(frame, |lexical| EnvNode { frame, file, lexical, binds_variable: false, binds_pending: false })
    }

    pub(super) fn bind(&mut self, parent: Env, binding: Binding<'e>) -> Env {
        let (frame, outer) = (Frame::Binding { parent, binding }, *self.envs.entry(parent));
        let binds_variable = outer.binds_variable || self.has_variable(binding.ty);
        let binds_pending = outer.binds_pending || matches!(self.kind(binding.ty), Kind::Pending(_));
        self.envs.intern(frame, |_| EnvNode { frame, binds_variable, binds_pending, ..outer })
    }

    /// Innermost first.
    pub(super) fn bindings(&self, mut env: Env) -> impl Iterator<Item = Binding<'e>> {
        std::iter::from_fn(move || {
            let Frame::Binding { parent, binding } = self.frame(env) else { return None };
            env = parent;
            Some(binding)
        })
    }

    pub(super) fn binding(&self, env: Env, name: &str) -> Option<Binding<'e>> {
        self.bindings(env).find(|binding| binding.name == name)
    }

    /// The type parameter that `node` is, if it is one.
    pub(super) fn parameter(&self, node: &Type, env: Env) -> Option<Binding<'e>> {
        self.binding(env, super::mentions::bare_name(node)?)
    }

    /// `env` without the parameters that `node` never mentions. Recursion ends only if such types are seen to be equal.
    pub(super) fn trimmed(&mut self, node: &'e Type, env: Env) -> Env {
        let lexical = self.lexical(env);
        if lexical == env {
            return env;
        }
        let names = self.mentions(node).names;
        let kept: List<_> = names.iter().filter_map(|name| self.binding(env, name)).collect();
        kept.into_iter().fold(lexical, |env, binding| self.bind(env, binding))
    }

    pub(super) fn is_generic(&mut self, node: &'e Type, env: Env) -> bool {
        self.trimmed(node, env) != self.lexical(env)
    }
}
