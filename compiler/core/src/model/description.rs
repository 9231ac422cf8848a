//! What a tool says of itself: its exported `description`, or else the doc comment of its default export.

use toolc_syntax::{AliasTarget, DeclarationKind, Doc, Expr, ExprKind, Key, Property};
use toolc_types::{Export, FileId, Host, Resolution};

use crate::diagnostics::{Code, Diagnostic};
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::values::{Evaluator, Kind};

pub(crate) fn description(host: &FileHost, evaluator: &Evaluator) -> Result<Box<str>, Diagnostic> {
    if host.value_export(host.home, "description").is_some()
        && let Some((export, value)) = evaluator.export(host.home, "description")
    {
        match &value.kind {
            Kind::String(text) if !text.is_empty() => return Ok(text.as_str().into()),
            Kind::Broken(file) => return Err(broken_file(host.db, host.read(*file))),
            _ if value.is_unknown() => {
                let diagnostic =
                    Diagnostic::new(Code::UnknownDescription, "`description` can't be known without running the code");
                let diagnostic =
                    if value.site.file == export.file { diagnostic } else { diagnostic.note(export, "exported here") };
                return Err(diagnostic
                    .at(value.site)
                    .help("build it from string literals, templates and `const`s, or use a doc comment"));
            }
            _ => {}
        }
    }
    let mut search = DocSearch { host, steps_left: 100 };
    Ok(search.export(host.home, "default").map(|doc| doc.text.clone()).unwrap_or_default())
}

/// Follows aliases from an export to its declaration, and stops at the first comment with text.
struct DocSearch<'host, 'db> {
    host: &'host FileHost<'db>,
    /// Aliases can be circular.
    steps_left: u32,
}

fn with_text(doc: &Option<std::sync::Arc<Doc>>) -> Option<&Doc> {
    doc.as_deref().filter(|doc| !doc.text.is_empty())
}

impl<'db> DocSearch<'_, 'db> {
    fn export(&mut self, file: FileId, name: &str) -> Option<&'db Doc> {
        let Export::Found(file, alias) = self.host.export(file, name) else { return None };
        with_text(&alias.doc).or_else(|| self.target(file, &alias.target))
    }

    fn target(&mut self, file: FileId, target: &AliasTarget) -> Option<&'db Doc> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match target {
            AliasTarget::Local(name) => self.local(file, name),
            AliasTarget::Export { specifier, name } => match self.host.resolve(file, specifier) {
                Resolution::File(module) => self.export(module, name),
                Resolution::Untyped | Resolution::Missing => None,
            },
            AliasTarget::Path(path) => self.member(file, &path[0], path.get(1).filter(|_| path.len() == 2)?),
            AliasTarget::Namespace { .. } | AliasTarget::Require { .. } => None,
        }
    }

    fn local(&mut self, file: FileId, name: &str) -> Option<&'db Doc> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        self.host.local(file, name)?.declarations.iter().find_map(|declaration| match &declaration.kind {
            DeclarationKind::Import(target) => self.target(file, target),
            DeclarationKind::Function { .. } => with_text(&declaration.doc),
            DeclarationKind::Variable { initializer, .. } => {
                with_text(&declaration.doc).or_else(|| self.expression(file, initializer.as_ref()?))
            }
            _ => None,
        })
    }

    fn member(&mut self, file: FileId, object: &str, name: &str) -> Option<&'db Doc> {
        self.host.local(file, object)?.declarations.iter().find_map(|declaration| match &declaration.kind {
            DeclarationKind::Import(AliasTarget::Namespace { specifier }) => {
                self.target(file, &AliasTarget::Export { specifier: specifier.clone(), name: name.into() })
            }
            DeclarationKind::Import(AliasTarget::Export { specifier, name: imported }) => {
                self.steps_left = self.steps_left.checked_sub(1)?;
                let Resolution::File(module) = self.host.resolve(file, specifier) else { return None };
                let Export::Found(module, alias) = self.host.export(module, imported) else { return None };
                let AliasTarget::Local(object) = &alias.target else { return None };
                self.member(module, object, name)
            }
            DeclarationKind::Variable { initializer: Some(object), .. } => self.field(file, object, name),
            _ => None,
        })
    }

    fn expression(&mut self, file: FileId, expr: &'db Expr) -> Option<&'db Doc> {
        match &without_casts(expr).kind {
            ExprKind::Identifier(name) => self.local(file, name),
            _ => self.field(file, expr, "run"),
        }
    }

    fn field(&mut self, file: FileId, object: &'db Expr, wanted: &str) -> Option<&'db Doc> {
        let ExprKind::Object(properties) = &without_casts(object).kind else { return None };
        properties.iter().rev().find_map(|property| match property {
            Property::Field { key: Key::Name(name), doc, value, .. } if name == wanted => {
                with_text(doc).or_else(|| self.expression(file, value))
            }
            _ => None,
        })
    }
}

fn without_casts(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::As { value, .. } | ExprKind::Satisfies { value, .. } | ExprKind::AsConst(value) => {
            without_casts(value)
        }
        _ => expr,
    }
}
