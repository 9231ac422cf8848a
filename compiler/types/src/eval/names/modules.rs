//! Imports and exports.

use rustc_hash::FxHashSet;
use toolc_syntax::{AliasTarget, EXPORT_ASSIGNMENT, Name};

use super::{Found, Meaning, Named};
use crate::eval::Evaluator;
use crate::eval::env::Env;
use crate::eval::faults::EvalResult;
use crate::eval::model::Ref;
use crate::{Export, FaultKind, FileId, FileKind, Resolution};

/// The imports and exports being followed.
#[derive(Default)]
pub(super) struct Hops<'e> {
    count: u32,
    /// Those past [`SHORT_CHAIN`], which any circle soon is.
    distant: FxHashSet<(Ref<'e, AliasTarget>, Meaning, bool)>,
}

const SHORT_CHAIN: u32 = 32;

/// What `@types/node` declares, which a program may include without saying so.
const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode \
    querystring readline repl stream string_decoder timers tls trace_events tty url util v8 vm wasi worker_threads zlib";

#[derive(Clone, Copy, PartialEq)]
pub(in crate::eval) enum Module<'e> {
    File(FileId),
    /// The `declare module` blocks that match a specifier.
    Ambient(&'e str),
}

impl<'e> Evaluator<'e, '_> {
    /// `wanted` is the name that is imported, for the message.
    pub(super) fn module(
        &mut self,
        from: FileId,
        specifier: &'e str,
        wanted: Option<&str>,
    ) -> EvalResult<'e, Module<'e>> {
        let resolution = self.host.resolve(from, specifier);
        let is_bare = !specifier.starts_with('.');
        let may_be_ambient = is_bare || !matches!(resolution, Resolution::File(_));
        let is_ambient = may_be_ambient && !self.host.ambient_modules(specifier).is_empty();
        let package = specifier.split('/').next().unwrap_or_default();
        match resolution {
            Resolution::File(file) if !is_ambient => Ok(Module::File(file)),
            Resolution::File(file) if self.host.kind(file) != FileKind::Script => {
                self.decline(format_args!("the module \"{specifier}\", which is both a file and declared,"))
            }
            Resolution::Untyped if !is_bare || !is_ambient => {
                self.decline(format_args!("the module \"{specifier}\", which has no type declarations,"))
            }
            _ if is_ambient => Ok(Module::Ambient(specifier)),
            _ if is_bare && (package.contains(':') || NODE_MODULES.split(' ').any(|name| name == package)) => {
                self.decline(format_args!("the built-in module \"{specifier}\""))
            }
            _ => {
                let purpose = wanted.map(|name| format!(", from which `{name}` is imported")).unwrap_or_default();
                let help = match is_bare {
                    true => "install the package and its types, or add the alias to `paths` in tsconfig.json",
                    false => "correct the path, or create the file",
                };
                let message = format_args!("cannot find the module \"{specifier}\"{purpose}");
                Err(self.fault(FaultKind::UnresolvedImport, message, help))
            }
        }
    }

    /// What `import("specifier")` and `require("specifier")` stand for.
    pub(in crate::eval) fn required_module(
        &mut self,
        specifier: &'e str,
        wanted: Option<&Name>,
        env: Env,
    ) -> EvalResult<'e, Named<'e>> {
        let Some(file) = self.file_of(env) else { return self.decline("this import") };
        self.module(file, specifier, wanted.map(Name::as_str)).map(Named::Module)
    }

    pub(super) fn hop(&mut self, run: impl FnOnce(&mut Self) -> Found<'e>) -> Found<'e> {
        self.names.hops.count += 1;
        let found = self.nested(run);
        self.names.hops.count -= 1;
        found
    }

    fn hop_to(
        &mut self,
        target: &'e AliasTarget,
        meaning: Meaning,
        run: impl FnOnce(&mut Self) -> Found<'e>,
    ) -> Found<'e> {
        if self.names.hops.count < SHORT_CHAIN {
            return self.hop(run);
        }
        let key = (Ref(target), meaning, self.names.ignores_augmentations);
        if !self.names.hops.distant.insert(key) {
            let help = "declare the name in one of the modules that pass it around";
            return Err(self.fault(FaultKind::UnresolvedName, "this name is imported in a circle", help));
        }
        let found = self.hop(run);
        self.names.hops.distant.remove(&key);
        found
    }

    /// Follows an import or an export that is known as `local` in `env`.
    pub(in crate::eval) fn follow(
        &mut self,
        target: &'e AliasTarget,
        local: &'e str,
        env: Env,
        meaning: Meaning,
    ) -> Found<'e> {
        let Some(file) = self.file_of(env) else { return Ok(None) };
        self.hop_to(target, meaning, |it| match target {
            AliasTarget::Local(name) => it.lookup(name, env, meaning),
            AliasTarget::Path(path) => {
                let Some((first, rest)) = path.split_first() else { return Ok(None) };
                let start = it.lookup(first, env, if rest.is_empty() { meaning } else { Meaning::Namespace })?;
                start.map_or(Ok(None), |start| it.descend(start, rest, meaning))
            }
            AliasTarget::Export { specifier, name } => {
                let module = it.module(file, specifier, Some(local))?;
                it.imported(module, Some(specifier), name, meaning)
            }
            AliasTarget::Namespace { specifier } | AliasTarget::Require { specifier } => {
                let module = it.module(file, specifier, Some(local))?;
                if it.states_export(module, EXPORT_ASSIGNMENT) {
                    return it.stated_export(module, EXPORT_ASSIGNMENT, meaning);
                }
                Ok((meaning != Meaning::Type).then_some(Named::Module(module)))
            }
        })
    }

    /// Like [`Self::exported`], but it is a fault if the module has no such export in any meaning.
    pub(super) fn imported(
        &mut self,
        module: Module<'e>,
        specifier: Option<&str>,
        name: &'e str,
        meaning: Meaning,
    ) -> Found<'e> {
        let found = self.exported(module, name, meaning)?;
        if found.is_some() || self.states_export(module, name) {
            return Ok(found);
        }
        let subject = specifier.map_or("the module".into(), |specifier| format!("\"{specifier}\""));
        let is_plain = matches!(module, Module::File(file) if self.host.kind(file) == FileKind::Module)
            && name != "default"
            && !self.states_export(module, EXPORT_ASSIGNMENT)
            && self.host.augmentations(name).is_empty();
        if !is_plain {
            return self.decline(format_args!("`{name}`, which {subject} does not plainly export,"));
        }
        let is_declared = matches!(module, Module::File(file) if self.host.local(file, name).is_some());
        let help = match is_declared {
            true => format!("`{name}` is declared there: add `export` to it"),
            false => "correct the name, or import it from the module that declares it".into(),
        };
        Err(self.fault(FaultKind::UnresolvedName, format_args!("{subject} does not export `{name}`"), help))
    }

    pub(super) fn exported(&mut self, module: Module<'e>, name: &'e str, meaning: Meaning) -> Found<'e> {
        let mut found = self.stated_export(module, name, meaning)?;
        if found.is_none() && self.states_export(module, EXPORT_ASSIGNMENT) {
            if name == "default" {
                return self.stated_export(module, EXPORT_ASSIGNMENT, meaning);
            }
            if let Some(assigned) = self.stated_export(module, EXPORT_ASSIGNMENT, Meaning::Namespace)? {
                found = self.hop(|it| it.member(assigned, name, meaning))?;
            }
        }
        match found {
            // Augmentations are matched by declared name, so one that uses another name would be missed.
            Some(Named::Entity(entity)) if entity.name != name && self.is_augmented(name) => {
                self.decline(format_args!("`{name}`, which is augmented under another name than its own,"))
            }
            Some(found) => Ok(Some(found)),
            None => self.added_export(module, name, meaning),
        }
    }

    fn states_export(&self, module: Module<'e>, name: &str) -> bool {
        match module {
            Module::File(file) => matches!(self.host.export(file, name), Export::Found(..)),
            Module::Ambient(specifier) => (self.host.ambient_modules(specifier).iter())
                .any(|block| block.scope.is_some_and(|scope| scope.exports.get(name).is_some())),
        }
    }

    fn stated_export(&mut self, module: Module<'e>, name: &'e str, meaning: Meaning) -> Found<'e> {
        let file = match module {
            Module::File(file) => file,
            Module::Ambient(specifier) => return self.ambient_export(specifier, name, meaning),
        };
        match self.host.export(file, name) {
            Export::Found(file, alias) => {
                let env = self.file_env(file)?;
                let found = self.follow(&alias.target, name, env, meaning);
                self.at(env, alias.id, found)
            }
            Export::Missing => self.file_env(file).map(|_| None),
            Export::Broken(file) => self.broken(file),
            Export::Unsure => self.decline(format_args!("`{name}`, behind an `export *` that cannot be followed,")),
        }
    }
}
