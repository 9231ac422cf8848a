//! Names, imports and members.

use toolc_syntax::{AliasTarget, Declaration, DeclarationKind, EnumMember, Name, Symbol};

use super::{Closure, Evaluator, Kind, Lazy, Library, Member, Object, Scope, Value};
use crate::{Export, FileId, FileKind, Resolution, Site};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn name(&self, scope: Scope, name: &str, site: Site) -> Value<'v> {
        if let Some(value) = self.in_frames(scope, name, site) {
            return value;
        }
        if let Some(kind) = self.known_library(scope.file, name) {
            return Value { site, kind };
        }
        let Some(symbol) = self.host.local(scope.file, name) else {
            return Value { site, kind: super::builtins::global(name) };
        };
        let value = self.declared(scope.file, symbol, site);
        if let Kind::Library(..) = value.kind {
            self.library_names.borrow_mut().insert((scope.file, name.into()), value.kind.clone());
        }
        if name == "default" || !matches!(value.kind, Kind::Array(_) | Kind::Object(_) | Kind::Agent(_)) {
            return value;
        }
        self.has_read_named_object.set(true);
        self.minding_changes_to(scope.file, name, value)
    }

    fn known_library(&self, file: FileId, name: &str) -> Option<Kind<'v>> {
        self.library_names.borrow().get(&(file, name.into())).cloned()
    }

    fn declared(&self, file: FileId, Symbol { name, declarations }: &'v Symbol, site: Site) -> Value<'v> {
        let scope = Scope::of(file);
        let is_fixed_var = || self.host.changes(file).fixed_vars.contains(name);
        // The last declaration of a function is its implementation.
        let value = declarations.iter().rev().find_map(|declaration| {
            let function = |closure| Value { site: scope.site(declaration.id), kind: Kind::Function(closure) };
            Some(match &declaration.kind {
                DeclarationKind::Variable { is_const, initializer: Some(expr), .. } if *is_const || is_fixed_var() => {
                    self.force(Lazy::written(expr, scope))
                }
                DeclarationKind::Function { signature, .. } => function(Some(Closure { signature, scope })),
                DeclarationKind::Class(_) => function(None),
                DeclarationKind::Import(target) => self.follow(file, target, site),
                DeclarationKind::Enum { .. } => {
                    Value { site, kind: Kind::Object(self.enum_object(scope, declarations)) }
                }
                _ => return None,
            })
        });
        value.unwrap_or(Value::unknown(site))
    }

    /// As at run time, a numeric member is also listed under its value.
    fn enum_object(&self, scope: Scope, declarations: &'v [Declaration]) -> Object<'v> {
        let mut fields = Vec::new();
        for declaration in declarations {
            let DeclarationKind::Enum { members, is_ambient } = &declaration.kind else { continue };
            let mut next = Some(0.0).filter(|_| !is_ambient);
            for EnumMember { id, name, initializer, .. } in members {
                let site = scope.site(*id);
                let value = match initializer {
                    Some(expr) => self.force(Lazy::written(expr, scope)),
                    None => Value { site, kind: next.map_or(Kind::Unknown, Kind::Number) },
                };
                next = if let Kind::Number(number) = value.kind { Some(number + 1.0) } else { None };
                if let Some(number) = next.and(value.text()) {
                    fields.push(Member::field(number, self.keep(Value { site, kind: Kind::String(name.clone()) })));
                }
                fields.push(Member::Field { name: name.clone(), key: site, doc: None, value: self.keep(value) });
            }
        }
        Object(fields)
    }

    pub(super) fn follow(&self, file: FileId, target: &AliasTarget, site: Site) -> Value<'v> {
        self.nested(site, || {
            Ok(match target {
                AliasTarget::Local(name) => self.name(Scope::of(file), name, site),
                AliasTarget::Path(path) => self.at_path(file, path, site),
                AliasTarget::Export { specifier, name } => self.member(self.module(file, specifier, site), name, site),
                AliasTarget::Namespace { specifier } | AliasTarget::Require { specifier } => {
                    self.module(file, specifier, site)
                }
            })
        })
    }

    /// The value of `a.b.c` at the top level of `file`.
    pub(crate) fn at_path(&self, file: FileId, path: &[Name], site: Site) -> Value<'v> {
        let start = self.name(Scope::of(file), &path[0], site);
        path[1..].iter().fold(start, |object, name| self.member(object, name, site))
    }

    fn module(&self, from: FileId, specifier: &str, site: Site) -> Value<'v> {
        if self.host.is_sdk(specifier) {
            return Value { site, kind: Kind::Sdk(None) };
        }
        let Resolution::File(file) = self.host.resolve(from, specifier) else { return Value::unknown(site) };
        self.library(file, site).unwrap_or_else(|| match self.host.kind(file) {
            FileKind::Broken => Value { site, kind: Kind::Broken(file) },
            FileKind::Module | FileKind::Script => Value { site, kind: Kind::Module(file) },
        })
    }

    /// An agent has the fields of its argument. Any other value stays as it is.
    pub fn settings_of(&self, value: Value<'v>) -> Value<'v> {
        let Kind::Agent(Some(config)) = value.kind else { return value };
        self.nested(value.site, || Ok(self.settings_of(self.force(config))))
    }

    /// `object[name]`, written at `site`.
    pub fn member(&self, object: Value<'v>, name: &str, site: Site) -> Value<'v> {
        let object = self.settings_of(object);
        let kind = match &object.kind {
            Kind::Object(fields) => match fields.get(name) {
                Ok(Some(value)) => return self.force(value),
                Ok(None) => Kind::Undefined,
                Err(cause) => return Value::unknown(cause),
            },
            Kind::Array(elements) if name == "length" => Kind::Number(elements.len() as f64),
            Kind::Array(elements) => match name.parse().ok().and_then(|index: usize| elements.get(index)) {
                Some(&element) => return self.force(element),
                None => Kind::Unknown,
            },
            Kind::String(text) if name == "length" => Kind::Number(text.encode_utf16().count() as f64),
            Kind::Regex { source, .. } if name == "source" => Kind::String(source.clone()),
            &Kind::Module(file) => return self.exported(file, name, site),
            Kind::Sdk(None) => Kind::Sdk(Some(name.into())),
            Kind::Library(library, path) => Kind::Library(*library, library.member(path, name)),
            &Kind::Schema(schema) => return self.schema_member(schema, name, site),
            Kind::Broken(_) => return object,
            _ if let Some(library) = self.other_library(&object) => Kind::Library(Library::Other(library), name.into()),
            _ => Kind::Unknown,
        };
        Value { site, kind }
    }

    fn exported(&self, module: FileId, name: &str, site: Site) -> Value<'v> {
        match self.host.export(module, name) {
            // A barrel may pass a whole library on with `export *`.
            Export::Found(file, _) if let Some(library) = self.library(file, site) => self.member(library, name, site),
            Export::Found(file, alias) => {
                self.has_read_named_object.set(true);
                self.follow(file, &alias.target, site)
            }
            Export::Broken(file) => Value { site, kind: Kind::Broken(file) },
            Export::Missing | Export::Unsure => Value::unknown(site),
        }
    }
}
