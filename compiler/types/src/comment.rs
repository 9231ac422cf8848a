//! The doc comment of a tool, which stands on its export or on what that refers to.

use std::sync::Arc;

use toolc_syntax::{AliasTarget, DeclarationKind, Doc, Expr, ExprKind, Key, Property};

use crate::{Export, FileId, Host, Resolution};

/// The nearest comment of the export `name` that `is_wanted`.
pub(crate) fn export_comment<'a>(
    host: &dyn Host<'a>,
    file: FileId,
    name: &str,
    is_wanted: fn(&Doc) -> bool,
) -> Option<&'a Doc> {
    DocSearch { host, is_wanted, steps_left: 100 }.export(file, name)
}

/// Follows aliases from an export to its declaration, and stops at the first comment that is wanted.
struct DocSearch<'host, 'a> {
    host: &'host dyn Host<'a>,
    is_wanted: fn(&Doc) -> bool,
    /// Aliases can be circular.
    steps_left: u32,
}

impl<'a> DocSearch<'_, 'a> {
    fn wanted(&self, doc: &'a Option<Arc<Doc>>) -> Option<&'a Doc> {
        doc.as_deref().filter(|doc| (self.is_wanted)(doc))
    }

    fn export(&mut self, file: FileId, name: &str) -> Option<&'a Doc> {
        let Export::Found(file, alias) = self.host.export(file, name) else { return None };
        self.wanted(&alias.doc).or_else(|| self.target(file, &alias.target))
    }

    fn target(&mut self, file: FileId, target: &AliasTarget) -> Option<&'a Doc> {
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

    fn local(&mut self, file: FileId, name: &str) -> Option<&'a Doc> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        self.host.local(file, name)?.declarations.iter().find_map(|declaration| match &declaration.kind {
            DeclarationKind::Import(target) => self.target(file, target),
            DeclarationKind::Function { .. } => self.wanted(&declaration.doc),
            DeclarationKind::Variable { initializer, .. } => {
                self.wanted(&declaration.doc).or_else(|| self.expression(file, initializer.as_ref()?))
            }
            _ => None,
        })
    }

    fn member(&mut self, file: FileId, object: &str, name: &str) -> Option<&'a Doc> {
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

    fn expression(&mut self, file: FileId, expr: &'a Expr) -> Option<&'a Doc> {
        match &without_casts(expr).kind {
            ExprKind::Identifier(name) => self.local(file, name),
            _ => self.field(file, expr, "run"),
        }
    }

    fn field(&mut self, file: FileId, object: &'a Expr, wanted: &str) -> Option<&'a Doc> {
        let ExprKind::Object(properties) = &without_casts(object).kind else { return None };
        properties.iter().rev().find_map(|property| match property {
            Property::Field { key: Key::Name(name), doc, value, .. } if name == wanted => {
                self.wanted(doc).or_else(|| self.expression(file, value))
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
