//! Declarations that apply without an import: globals, ambient modules and augmentations.

use toolc_syntax::Scope;

use super::{DeclarationPart, Entity, Found, Meaning, Module, Named};
use crate::eval::builtins::{self, Builtin};
use crate::eval::env::{Env, Owner};
use crate::eval::faults::EvalResult;
use crate::eval::model::Ref;
use crate::eval::{Evaluator, List};
use crate::{Block, FaultKind};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn global(&mut self, name: &'e str, meaning: Meaning) -> Found<'e> {
        let blocks = self.host.globals(name);
        if let Some(builtin) = Builtin::named(name).filter(|_| meaning == Meaning::Type)
            && (builtin.is_standard || self.is_left_to_libraries(name))
        {
            return Ok(Some(Named::Builtin(Ref(builtin))));
        }
        if !blocks.is_empty() && builtins::is_library_name(name) {
            return self.decline(format_args!("the global `{name}`, which may merge with one of TypeScript's own,"));
        }
        let mut symbols = List::new();
        for block in blocks {
            let (scope, env) = self.enter(block, Owner::Global, name)?;
            symbols.extend(scope.locals.get(name).map(|symbol| (&**symbol, env)));
        }
        self.hop(|it| it.in_symbols(&symbols, meaning))
    }

    pub(super) fn ambient_export(&mut self, specifier: &'e str, name: &'e str, meaning: Meaning) -> Found<'e> {
        let blocks = self.host.ambient_modules(specifier);
        let scopes = self.each(blocks, |it, block| it.enter(block, Owner::Module(specifier), name))?;
        let found = self.exported_from(&scopes, name, meaning)?;
        if found.is_none() && scopes.iter().any(|(scope, _)| !scope.stars.is_empty()) {
            return self.decline(format_args!("`export *` in the declared module \"{specifier}\""));
        }
        Ok(found)
    }

    fn enter(&mut self, block: Block<'e>, owner: Owner<'e>, name: &str) -> EvalResult<'e, (&'e Scope, Env)> {
        let Some(scope) = block.scope else {
            return self.decline(format_args!("the ambient declaration of `{name}`"));
        };
        let mut env = self.file_env(block.file)?;
        if let Some(parent) = block.parent {
            env = self.block_env(env, parent, Owner::Nothing);
        }
        Ok((scope, self.block_env(env, scope, owner)))
    }

    pub(super) fn is_augmented(&self, name: &str) -> bool {
        !self.names.ignores_augmentations && !self.host.augmentations(name).is_empty()
    }

    /// `entity` with the declarations that `declare module` blocks add to it.
    pub(super) fn augmented(&mut self, entity: Entity<'e>, meaning: Meaning) -> EvalResult<'e, Entity<'e>> {
        let added = self.augmenting_parts(entity.name, |it, module| {
            let target = it.exported(module, entity.name, meaning)?;
            Ok(target == Some(Named::Entity(entity)))
        })?;
        if added.is_empty() {
            return Ok(entity);
        }
        Ok(Entity { parts: self.slice(&[entity.parts, &added].concat()), ..entity })
    }

    /// An export that only augmentations declare.
    pub(super) fn added_export(&mut self, module: Module<'e>, name: &'e str, meaning: Meaning) -> Found<'e> {
        let added = self.augmenting_parts(name, |_, augmented| Ok(augmented == module))?;
        let fits = added.iter().any(|part| meaning.fits(part.declaration));
        Ok(fits.then(|| Named::Entity(Entity { name, parts: self.slice(&added) })))
    }

    fn augmenting_parts(
        &mut self,
        name: &'e str,
        applies: impl Fn(&mut Self, Module<'e>) -> EvalResult<'e, bool>,
    ) -> EvalResult<'e, List<DeclarationPart<'e>>> {
        let mut parts = List::new();
        if self.names.ignores_augmentations {
            return Ok(parts);
        }
        for (specifier, block) in self.host.augmentations(name) {
            self.names.ignores_augmentations = true;
            let verdict = self.module(block.file, specifier, None).and_then(|module| applies(self, module));
            self.names.ignores_augmentations = false;
            // A module that is not there has nothing to augment.
            if verdict
                .or_else(|fault| if fault.kind == FaultKind::UnresolvedImport { Ok(false) } else { Err(fault) })?
            {
                let (scope, env) = self.enter(block, Owner::Module(specifier), name)?;
                let declarations = scope.locals.get(name).into_iter().flat_map(|symbol| &symbol.declarations);
                parts.extend(declarations.map(|declaration| DeclarationPart { declaration, env }));
            }
        }
        Ok(parts)
    }
}
