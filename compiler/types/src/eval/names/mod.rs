//! From a name to its declarations, wherever they are merged from.

mod ambient;
mod modules;

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use bumpalo::Bump;
use toolc_syntax::{
    AliasTarget, Declaration, DeclarationKind, Dialect, EXPORT_ASSIGNMENT, Name, Outline, Reference, Scope, Symbol,
};

pub(super) use self::modules::Module;
use super::builtins::Builtin;
use super::env::{Env, Frame, Owner};
use super::faults::EvalResult;
use super::model::{Ref, Ty};
use super::{Evaluator, List, Map, map};
use crate::FaultKind;

static PRELUDE: LazyLock<Outline> =
    LazyLock::new(|| toolc_syntax::parse(include_str!("../prelude.d.ts"), Dialect::Declaration));

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    Type,
    Value,
    Namespace,
}

impl Meaning {
    pub fn fits(self, declaration: &Declaration) -> bool {
        match declaration.kind {
            DeclarationKind::TypeAlias { .. } | DeclarationKind::Interface { .. } => self == Meaning::Type,
            DeclarationKind::Variable { .. } | DeclarationKind::Function { .. } => self == Meaning::Value,
            DeclarationKind::Class(_) => self != Meaning::Namespace,
            DeclarationKind::Enum { .. } => true,
            DeclarationKind::Namespace(ref scope) => {
                let holds_value = |(_, symbol): (_, &std::sync::Arc<Symbol>)| {
                    let is_value = |it: &Declaration| self.fits(it) || matches!(it.kind, DeclarationKind::Import(_));
                    symbol.declarations.iter().any(is_value)
                };
                self == Meaning::Namespace || self == Meaning::Value && scope.locals.iter().any(holds_value)
            }
            DeclarationKind::Import(_) => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Named<'e> {
    Entity(Entity<'e>),
    Module(Module<'e>),
    EnumMember(Ty),
    Builtin(Ref<'e, Builtin>),
}

/// All the declarations that merge under one name. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Entity<'e> {
    pub name: &'e str,
    pub parts: &'e [DeclarationPart<'e>],
}

#[derive(Clone, Copy)]
pub(super) struct DeclarationPart<'e> {
    pub declaration: &'e Declaration,
    /// Where it stands.
    pub env: Env,
}

impl<'e> Entity<'e> {
    fn identity(self) -> (Ref<'e, Declaration>, usize) {
        (Ref(self.parts[0].declaration), self.parts.len())
    }

    pub fn is_enum(self) -> bool {
        self.parts.iter().any(|part| matches!(part.declaration.kind, DeclarationKind::Enum { .. }))
    }
}

impl PartialEq for Entity<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Entity<'_> {}

impl Hash for Entity<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

pub(super) type Found<'e> = EvalResult<'e, Option<Named<'e>>>;

pub(super) struct Names<'e> {
    found: Map<'e, (Env, &'e str, Meaning), Named<'e>>,
    hops: modules::Hops<'e>,
    /// Set while finding out what an augmentation augments.
    ignores_augmentations: bool,
}

impl<'e> Names<'e> {
    pub fn new(arena: &'e Bump) -> Self {
        let found = map(arena, 14);
        Names { found, hops: modules::Hops::default(), ignores_augmentations: false }
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn resolve_reference(
        &mut self,
        reference: &'e Reference,
        env: Env,
        meaning: Meaning,
    ) -> EvalResult<'e, Named<'e>> {
        let (found, rest) = match (&reference.import, &*reference.path) {
            (Some(specifier), path) => (self.required_module(specifier, path.first(), env)?, path),
            (None, [first, name])
                if first == "globalThis" && self.lookup(first, env, Meaning::Namespace)?.is_none() =>
            {
                return self.global(name, meaning)?.map_or_else(|| self.unknown_name(name), Ok);
            }
            (None, [first, rest @ ..]) => {
                (self.resolve_name(first, env, if rest.is_empty() { meaning } else { Meaning::Namespace })?, rest)
            }
            (None, []) => return self.decline("this syntax"),
        };
        match self.descend(found, rest, meaning)? {
            Some(found) => Ok(found),
            None => self.unknown_name(&reference.path.join(".")),
        }
    }

    pub(super) fn resolve_name(&mut self, name: &'e str, env: Env, meaning: Meaning) -> EvalResult<'e, Named<'e>> {
        self.lookup(name, env, meaning)?.map_or_else(|| self.unknown_name(name), Ok)
    }

    /// The host does not see TypeScript's libraries, nor every package that declares globals.
    fn unknown_name<T>(&self, name: &str) -> EvalResult<'e, T> {
        let message = format_args!("`{name}` is not declared here, and only TypeScript's checker knows every global");
        Err(self.fault(FaultKind::Declined, message, "declare or import the name, or correct its spelling"))
    }

    fn descend(&mut self, mut found: Named<'e>, path: &'e [Name], meaning: Meaning) -> Found<'e> {
        for (position, name) in path.iter().enumerate() {
            let is_last = position + 1 == path.len();
            match self.member(found, name, if is_last { meaning } else { Meaning::Namespace })? {
                Some(member) => found = member,
                None => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    pub(super) fn lookup(&mut self, name: &'e str, env: Env, meaning: Meaning) -> Found<'e> {
        let env = self.lexical(env);
        if self.names.ignores_augmentations {
            return self.search(name, env, meaning);
        }
        if let Some(&found) = self.names.found.get(&(env, name, meaning)) {
            return Ok(Some(found));
        }
        let found = self.search(name, env, meaning)?;
        self.names.found.extend(found.map(|found| ((env, name, meaning), found)));
        Ok(found)
    }

    fn search(&mut self, name: &'e str, mut env: Env, meaning: Meaning) -> Found<'e> {
        loop {
            let (found, parent) = match self.frame(env) {
                Frame::Function { locals, .. } if locals.iter().any(|local| local.name == name) => {
                    return self.decline(format_args!("the type of `{name}` here"));
                }
                Frame::Binding { parent, .. } | Frame::Function { parent, .. } => (None, Some(parent)),
                Frame::Block { parent, scope, owner } => {
                    (self.in_block(name, env, scope.0, owner, meaning)?, Some(parent))
                }
                Frame::File { file, is_script: false } => match self.host.meaning(file, name) {
                    Some((file, symbol)) => {
                        let env = self.file_env(file)?;
                        (self.in_symbols(&[(symbol, env)], meaning)?, None)
                    }
                    None => (None, None),
                },
                Frame::File { .. } | Frame::Prelude => (None, None),
            };
            match (found, parent) {
                (Some(found), _) => return Ok(Some(found)),
                (None, Some(parent)) => env = parent,
                (None, None) => return self.outermost(name, meaning),
            }
        }
    }

    fn outermost(&mut self, name: &'e str, meaning: Meaning) -> Found<'e> {
        match PRELUDE.scope.locals.get(name) {
            Some(symbol) if meaning == Meaning::Type => {
                let parts = self.slice(&[DeclarationPart { declaration: &symbol.declarations[0], env: Env::PRELUDE }]);
                Ok(Some(Named::Entity(Entity { name, parts })))
            }
            _ => self.global(name, meaning),
        }
    }

    fn in_block(&mut self, name: &'e str, env: Env, scope: &'e Scope, owner: Owner<'e>, meaning: Meaning) -> Found<'e> {
        let symbol = scope.locals.get(name).map(|symbol| &**symbol);
        if let Some(symbol) = symbol
            && (owner == Owner::Nothing || !is_shared(scope, symbol))
            && let Some(found) = self.in_symbols(&[(symbol, env)], meaning)?
        {
            return Ok(Some(found));
        }
        match (owner, self.file_of(env)) {
            (Owner::Namespace(namespace), _) => self.namespace_member(namespace, name, meaning, true),
            (Owner::Module(specifier), Some(file)) if scope.exports.get(EXPORT_ASSIGNMENT).is_none() => {
                let module = self.module(file, specifier, None)?;
                self.hop(|it| it.exported(module, name, meaning))
            }
            (Owner::Global, _) if symbol.is_some() => self.outermost(name, meaning),
            _ => Ok(None),
        }
    }

    /// Merges the symbols that several scopes have under one name.
    fn in_symbols(&mut self, symbols: &[(&'e Symbol, Env)], meaning: Meaning) -> Found<'e> {
        let parts = symbols.iter().flat_map(|&(symbol, env)| {
            symbol.declarations.iter().map(move |declaration| DeclarationPart { declaration, env })
        });
        let declared: List<_> = parts.clone().filter(|part| import_of(part.declaration).is_none()).collect();
        self.spend(declared.len())?;
        if declared.iter().any(|part| meaning.fits(part.declaration)) {
            let entity = Entity { name: &symbols[0].0.name, parts: self.slice(&declared) };
            return Ok(Some(Named::Entity(self.augmented(entity, meaning)?)));
        }
        for part in parts {
            if let Some(target) = import_of(part.declaration) {
                let found = self.follow(target, &symbols[0].0.name, part.env, meaning);
                return self.at(part.env, part.declaration.id, found);
            }
        }
        Ok(None)
    }

    /// What `container.name` is. A property of a value is not found here.
    pub(super) fn member(&mut self, container: Named<'e>, name: &'e str, meaning: Meaning) -> Found<'e> {
        match container {
            Named::Module(module) => self.imported(module, None, name, meaning),
            Named::Entity(entity) => match self.namespace_member(entity, name, meaning, false)? {
                None if entity.is_enum() => Ok(self.enum_member(entity, name)?.map(Named::EnumMember)),
                found => Ok(found),
            },
            Named::EnumMember(_) | Named::Builtin(_) => Ok(None),
        }
    }

    fn namespace_member(&mut self, entity: Entity<'e>, name: &'e str, meaning: Meaning, is_inside: bool) -> Found<'e> {
        let mut scopes = List::new();
        for part in entity.parts {
            if let DeclarationKind::Namespace(scope) = &part.declaration.kind
                && let Some(alias) = scope.exports.get(name)
                // From inside, `export { name }` declares nothing.
                && (!is_inside || scope.locals.get(name).is_some() && is_own(&alias.target, name))
            {
                scopes.push((&**scope, self.block_env(part.env, scope, Owner::Namespace(entity))));
            }
        }
        self.exported_from(&scopes, name, meaning)
    }

    /// What blocks that merge with each other export under `name`.
    fn exported_from(&mut self, scopes: &[(&'e Scope, Env)], name: &'e str, meaning: Meaning) -> Found<'e> {
        let mut symbols = List::new();
        for &(scope, env) in scopes {
            match (scope.exports.get(name), scope.locals.get(name)) {
                (Some(alias), Some(symbol)) if is_own(&alias.target, name) => symbols.push((&**symbol, env)),
                (Some(alias), _) => {
                    let found = self.follow(&alias.target, name, env, meaning);
                    if let Some(found) = self.at(env, alias.id, found)? {
                        return Ok(Some(found));
                    }
                }
                (None, _) => {}
            }
        }
        self.in_symbols(&symbols, meaning)
    }
}

fn import_of(declaration: &Declaration) -> Option<&AliasTarget> {
    if let DeclarationKind::Import(target) = &declaration.kind { Some(target) } else { None }
}

fn is_own(target: &AliasTarget, name: &str) -> bool {
    matches!(target, AliasTarget::Local(local) if local == name)
}

/// Whether `symbol` merges with its namesakes in other blocks.
fn is_shared(scope: &Scope, symbol: &Symbol) -> bool {
    scope.exports.get(&symbol.name).is_some_and(|alias| is_own(&alias.target, &symbol.name))
        && symbol.declarations.iter().all(|declaration| import_of(declaration).is_none())
}
