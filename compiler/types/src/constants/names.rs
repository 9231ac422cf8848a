//! Names and imports.

use rustc_hash::FxHashMap;
use toolc_syntax::{AliasTarget, DeclarationKind, Expr, ExprKind, Name, Symbol};

use super::frames::Local;
use super::{Closure, Evaluator, Kind, Lazy, Scope, Value};
use crate::{Export, FileId, FileKind, Resolution, Site};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn name(&self, scope: Scope, name: &str, site: Site) -> Value<'v> {
        match self.local(scope, name) {
            Some(Local::Variable(slot)) => self.variable(slot, site),
            Some(Local::Member(scope)) => self.enum_member(scope, name).unwrap_or(Value::unknown(site)),
            Some(Local::Unknown) => Value::unknown(site),
            None => self.top_level(scope.file, name, site),
        }
    }

    /// The value of `expr`, if that is a name such as `z` at the top level. A schema has the same one many times in a row.
    #[inline(always)]
    pub(super) fn last_library(&self, expr: &'v Expr, scope: Scope) -> Option<Value<'v>> {
        let (ExprKind::Identifier(name), None) = (&expr.kind, scope.frame()) else { return None };
        let site = scope.site(expr.id);
        if let Some((.., library)) = self.last_library.get().filter(|last| last.0 == scope.file && last.1 == name) {
            return Some(Value { site, kind: Kind::Library(library, Name::default()) });
        }
        let value = self.evaluate(expr, scope);
        if let Kind::Library(library, path) = &value.kind {
            self.last_library.set(path.is_empty().then_some((scope.file, name, *library)));
        }
        Some(value)
    }

    fn top_level(&self, file: FileId, name: &str, site: Site) -> Value<'v> {
        if let Some(kind) = FxHashMap::get(&self.library_names.borrow(), &(file, name)) {
            return Value { site, kind: kind.clone() };
        }
        let Some(symbol) = self.host.local(file, name) else {
            // It is another way to every argument.
            if name == "arguments" {
                self.spoil(site);
            }
            return Value { site, kind: super::builtins::global(name) };
        };
        let value = self.outside_runs(|| self.declared(file, symbol, site));
        if let Kind::Library(..) = value.kind {
            self.library_names.borrow_mut().insert((file, &symbol.name), value.kind.clone());
        }
        value
    }

    fn declared(&self, file: FileId, symbol: &'v Symbol, site: Site) -> Value<'v> {
        if let Some(value) = self.compiled_enum(file, symbol, site) {
            return value;
        }
        let scope = Scope::of(file);
        // The last declaration of a function is its implementation.
        let value = symbol.declarations.iter().rev().find_map(|declaration| {
            let function = |closure| Value { site: scope.site(declaration.id), kind: Kind::Function(closure) };
            Some(match &declaration.kind {
                DeclarationKind::Variable { is_const, initializer: Some(expr), .. }
                    if *is_const || !self.is_reassigned(file, &symbol.name) =>
                {
                    self.minding_changes(file, symbol, self.load(Lazy::written(expr, scope)))
                }
                DeclarationKind::Function { signature, .. } => function(Some(Closure { signature, scope })),
                DeclarationKind::Class(class) => self.note_class(class, scope, scope.site(declaration.id)),
                DeclarationKind::Import(target) => self.follow(file, target, site),
                DeclarationKind::Enum { .. } => self.enum_value(file, &symbol.declarations, site),
                _ => return None,
            })
        });
        value.unwrap_or(Value::unknown(site))
    }

    /// The value of `export default <expression>`, with no search for changes. No code in its file can name it, and
    /// searching the importers of each tool and route would slow every app.
    pub(super) fn anonymous_default(&self, file: FileId, target: &AliasTarget, site: Site) -> Option<Value<'v>> {
        let symbol = matches!(target, AliasTarget::Local(name) if name == "default")
            .then(|| self.host.local(file, "default"))??;
        Some(match &symbol.declarations.last()?.kind {
            DeclarationKind::Variable { initializer: Some(expr), .. } => {
                self.load(Lazy::written(expr, Scope::of(file)))
            }
            _ => self.declared(file, symbol, site),
        })
    }

    pub(super) fn follow(&self, file: FileId, target: &AliasTarget, site: Site) -> Value<'v> {
        self.nested(site, || {
            Ok(match target {
                AliasTarget::Local(name) => self.top_level(file, name, site),
                AliasTarget::Path(path) => self.along(file, path, site),
                AliasTarget::Export { specifier, name } => self.read(self.module(file, specifier, site), name, site),
                AliasTarget::Namespace { specifier } | AliasTarget::Require { specifier } => {
                    self.module(file, specifier, site)
                }
            })
        })
    }

    /// The value of `a.b.c` at the top level of `file`.
    pub(crate) fn at_path(&self, file: FileId, path: &[Name], site: Site) -> Value<'v> {
        self.view(self.along(file, path, site))
    }

    fn along(&self, file: FileId, path: &[Name], site: Site) -> Value<'v> {
        path[1..].iter().fold(self.top_level(file, &path[0], site), |object, name| self.read(object, name, site))
    }

    pub(super) fn module(&self, from: FileId, specifier: &str, site: Site) -> Value<'v> {
        if self.host.is_sdk(specifier) {
            return Value { site, kind: Kind::Sdk(None) };
        }
        let Resolution::File(file) = self.host.resolve(from, specifier) else { return Value::unknown(site) };
        self.library(file, site).unwrap_or_else(|| match self.host.kind(file) {
            FileKind::Broken => Value { site, kind: Kind::Broken(file) },
            FileKind::Module | FileKind::Script => Value { site, kind: Kind::Module(file) },
        })
    }

    pub(super) fn exported(&self, module: FileId, name: &str, site: Site) -> Value<'v> {
        match self.host.export(module, name) {
            // A barrel may pass a whole library on with `export *`.
            Export::Found(file, _) if let Some(library) = self.library(file, site) => self.read(library, name, site),
            Export::Found(file, alias) => self.follow(file, &alias.target, site),
            Export::Broken(file) => Value { site, kind: Kind::Broken(file) },
            Export::Missing | Export::Unsure => Value::unknown(site),
        }
    }
}
