//! Which function a call names, through imports, re-exports, `bind`, `call` and `apply`.

use std::borrow::Cow;

use toolc_syntax::{AliasTarget, DeclarationKind, Expr, Name};

use super::inheritance::super_member;
use super::leads::written_name;
use super::sites::is_site_name;
use crate::constants::{Evaluator, Kind, Lazy, Library, Scope, Value};
use crate::{Export, FileId, Host, Resolution, Site};

/// A longer chain of re-exports may be a circle.
const MOST_HOPS: usize = 8;

/// A function that the evaluator does not have.
pub(super) struct Callee<'v> {
    pub name: Name,
    /// The module that it is imported from.
    pub specifier: Option<&'v str>,
    /// It is a variable that may hold any function, such as the project's own wrapper.
    pub is_variable: bool,
}

/// The specifier and the export that a top-level name comes from, past the project's own aliases of it.
pub(super) fn origin<'h>(host: &dyn Host<'h>, mut file: FileId, local: &str) -> Option<(&'h str, &'h str)> {
    let (mut symbol, mut found) = (host.local(file, local)?, None);
    for _ in 0..MOST_HOPS {
        let mut target = match &symbol.declarations[0].kind {
            DeclarationKind::Import(target) => target,
            DeclarationKind::Variable { is_const: true, initializer: Some(value), .. } => {
                let Some(aliased) = value.uncast().as_variable().and_then(|it| host.local(file, it)) else { break };
                symbol = aliased;
                continue;
            }
            _ => break,
        };
        for _ in 0..MOST_HOPS {
            let AliasTarget::Export { specifier, name } = target else { break };
            found = Some((specifier.as_str(), if name == "default" { symbol.name.as_str() } else { name.as_str() }));
            match host.resolve(file, specifier) {
                Resolution::File(module)
                    if host.package(module).is_none()
                        && let Export::Found(home, alias) = host.export(module, name) =>
                {
                    (file, target) = (home, &alias.target);
                }
                _ => return found,
            }
        }
        let AliasTarget::Local(name) = target else { break };
        let Some(declared) = host.local(file, name) else { break };
        symbol = declared;
    }
    found
}

/// The `a.tool` of `a.tool.call`, if it is one of `methods` that follows the name of a site.
pub(super) fn site_before<'e>(callee: &'e Expr, methods: &[&str]) -> Option<&'e Expr> {
    let (inner, _) =
        callee.uncast().as_member().filter(|_| written_name(callee).is_some_and(|it| methods.contains(&it)))?;
    (inner.uncast().as_member().is_some() && written_name(inner).is_some_and(is_site_name)).then_some(inner)
}

type Arguments<'a, 'v> = Option<Cow<'a, [Lazy<'v>]>>;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// With the arguments that the function itself gets.
    pub(super) fn foreign_call<'a>(
        &self,
        written: &'v Expr,
        function: &Value<'v>,
        arguments: Option<&'a [Lazy<'v>]>,
        scope: Scope,
    ) -> Option<(Callee<'v>, Arguments<'a, 'v>)> {
        let Some(inner) = site_before(written, &["call", "apply"]) else {
            return Some((self.foreign_callee(written, function, scope)?, arguments.map(Cow::from)));
        };
        let arguments = match (written_name(written), arguments) {
            (Some("call"), Some([_, rest @ ..])) => Some(rest.into()),
            (Some("apply"), Some(&[_, list])) => self.iterated(&self.load(list)).ok().map(Cow::from),
            _ => None,
        };
        Some((self.foreign_callee(inner, function, scope)?, arguments))
    }

    fn foreign_callee(&self, written: &'v Expr, function: &Value<'v>, scope: Scope) -> Option<Callee<'v>> {
        let method = |name: &str| Callee { name: name.into(), specifier: None, is_variable: false };
        match &function.kind {
            Kind::Call { callee, .. } if let Some((bound, name)) = callee.as_member().filter(|it| it.1 == "bind") => {
                return Some(method(bound.as_member().map_or(name, |it| it.1)));
            }
            Kind::Library(Library::AiSdk, name) => return Some(Callee { specifier: Some("ai"), ..method(name) }),
            Kind::Global(_) | Kind::Sdk(_) => return None,
            _ if !function.is_unknown() => return None,
            _ => {}
        }
        let name = written_name(written)?;
        if written.uncast().as_member().is_some() {
            return Some(method(name));
        }
        Some(match self.local(scope, name).is_none().then(|| origin(self.host, scope.file, name)).flatten() {
            Some((specifier, own)) => Callee { specifier: Some(specifier), ..method(own) },
            None => Callee { is_variable: true, ..method(name) },
        })
    }

    /// Follows `super.name(…)`, and a method of the project's that is named like a server's.
    pub(super) fn own_method_call(
        &self,
        written: &'v Expr,
        receiver: Option<&Value<'v>>,
        function: &Value<'v>,
        arguments: &[Lazy<'v>],
        scope: Scope,
        site: Site,
    ) -> Option<Value<'v>> {
        if super_member(written).is_some() {
            let method = self.inherited(written, scope).filter(|it| matches!(it.kind, Kind::Function(Some(_))))?;
            return Some(self.invoke(&method, self.name(scope, "this", site), arguments, site));
        }
        let is_namesake =
            matches!(function.kind, Kind::Function(Some(_))) && written_name(written).is_some_and(is_site_name);
        let (survey, receiver) = self.watching().zip(receiver).filter(|_| is_namesake)?;
        let earlier = survey.found.borrow().tools.len();
        let result = self.invoke(function, receiver.clone(), arguments, site);
        let found = &mut *survey.found.borrow_mut();
        found.notes.forwarded.extend(found.tools[earlier..].iter().any(|it| it.form.is_registration()).then_some(site));
        Some(result)
    }

    pub(super) fn imports(&self, file: FileId, package: &str) -> bool {
        let mut specifiers = self.host.code(file).imports.iter().filter_map(|it| it.1.specifier());
        specifiers.any(|it| it.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
    }
}
