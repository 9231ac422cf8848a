//! Which code may lead to a tool, going by its syntax alone. Only that is run on its own.

use rustc_hash::FxHashSet;
use toolc_syntax::{
    AliasTarget, Body, Class, Code, Element, Expr, ExprKind, Name, Named, Pattern, Property, Stance, Stmt, visit_expr,
    visit_pattern, visit_statements,
};

use super::amendments::updates_tool;
use super::callees::{origin, site_before};
use super::sites::{LISTING, LISTING_SCHEMA, is_site_name, is_wrapper_name, sets_handler};
use crate::constants::Evaluator;
use crate::definition::{FUNCTION_KEYS, NAME_KEYS, SCHEMA_KEYS};
use crate::{FileId, Host, Site};

#[derive(Default)]
pub(super) struct Leads {
    bodies: FxHashSet<*const Body>,
    /// The names by which leading code is known, in any file.
    names: FxHashSet<Name>,
    /// The objects with `tools` in a function that tells `tools/list` from other requests.
    pub listings: FxHashSet<Site>,
    /// The other names for the SDK's schema of that request.
    pub requests: FxHashSet<Site>,
    /// The objects that are called the tools of a program that uses the AI SDK.
    pub records: FxHashSet<Site>,
    /// The calls of `update` on the handle of some tool.
    pub updates: FxHashSet<Site>,
}

impl Leads {
    pub fn has_body(&self, body: &Body) -> bool {
        self.bodies.contains(&std::ptr::from_ref(body))
    }
}

/// The search of one top-level statement.
struct Search<'s, 'h, 'v> {
    host: &'s dyn Host<'h>,
    file: FileId,
    code: &'v Code,
    leads: &'s mut Leads,
    /// Any mention of one of these leads on.
    wanted: &'s [Name],
    /// The statement's own leading functions. A call of one leads on.
    labels: FxHashSet<&'v str>,
    /// The names under which it keeps what a registration gives.
    handles: FxHashSet<&'v str>,
    uses_ai_sdk: bool,
}

impl<'v> Search<'_, '_, 'v> {
    fn statements(&mut self, statements: &'v [Stmt], body: Option<&'v Body>) -> bool {
        let (mut leads, mut dispatches, mut answers) = (false, false, Vec::new());
        let mut visit = |expr: &'v Expr, stance| {
            let is_listing = |expr: &Expr| matches!(&expr.kind, ExprKind::String(text) if text == LISTING);
            match &expr.kind {
                ExprKind::Binary { operator: "===" | "==", operands } => dispatches |= operands.iter().any(is_listing),
                ExprKind::Object(fields) if has_key(fields, &["tools"]) => answers.push(expr.id),
                _ => dispatches |= stance == Stance::Case && is_listing(expr),
            }
            let may_be_noted =
                matches!(expr.kind, ExprKind::Call { .. } | ExprKind::Object(_) | ExprKind::Assign { .. });
            leads |= self.is_lead(expr) | (may_be_noted && self.is_noted(expr, stance));
            for (signature, stance) in expr.functions(stance) {
                let Some(body) = signature.body.and_then(|id| self.code.bodies.get(&id)) else { continue };
                if self.statements(&body.block.statements, Some(body)) {
                    self.leads.bodies.insert(&**body);
                    self.labels.extend(if let Stance::Named(name) = stance { Some(name) } else { None });
                    leads = true;
                }
            }
        };
        body.iter().for_each(|body| visit_pattern(&body.parameters, &mut visit));
        visit_statements(statements, &mut visit);
        let answers = answers.into_iter().filter(|_| dispatches);
        self.leads.listings.extend(answers.map(|node| Site { file: self.file, node }));
        leads || dispatches
    }

    fn is_lead(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Identifier(name) | ExprKind::Import(name) => self.wanted.contains(name),
            ExprKind::Call { callee, arguments, .. } | ExprKind::New { callee, arguments } => written_name(callee)
                .is_some_and(|name| {
                    let is_known = self.labels.contains(name)
                        || !self.wanted.is_empty() && callee.as_member().is_some() && self.leads.names.contains(name);
                    let is_renamed = || {
                        callee.as_variable().is_some()
                            && arguments.iter().any(|it| is_definition(&it.value))
                            && origin(self.host, self.file, name).is_some_and(|it| is_site_name(it.1))
                    };
                    is_known
                        || is_site(self.imported_name(name), arguments)
                        || site_before(callee, &["call", "apply"]).is_some()
                        || is_renamed()
                }),
            ExprKind::Object(fields) => {
                let has = |keys| has_key(fields, keys);
                let is_spread = fields.iter().any(|field| matches!(field, Property::Spread(_)));
                has(&["description"]) && has(&SCHEMA_KEYS) && (has(&NAME_KEYS) || has(&FUNCTION_KEYS) || is_spread)
                    || has(&[LISTING])
                    || has(&["type"]) && values(fields).any(|it| it.0 == "function" && it.1.as_variable().is_some())
            }
            ExprKind::Assign { target, .. } if let Pattern::Target(target) = &**target => {
                target.as_member().is_some() && written_name(target).is_some_and(is_site_name)
            }
            ExprKind::Class(class) => may_define(class),
            _ => false,
        }
    }

    /// Notes the syntax that the run can't tell by its values. Returns whether it leads on.
    fn is_noted(&mut self, expr: &'v Expr, stance: Stance<'v>) -> bool {
        let site = |expr: &Expr| Site { file: self.file, node: expr.id };
        let (name, value) = match (&expr.kind, stance) {
            (ExprKind::Assign { target, value, .. }, _) if let Pattern::Target(target) = &**target => {
                (written_name(target), value.uncast())
            }
            (_, Stance::Named(name)) => (Some(name), expr),
            _ => (None, expr),
        };
        self.labels.extend(name.filter(|_| is_bound_site(value)));
        self.handles.extend(name.filter(|_| is_registration(value)));
        let (noted, at) = match &expr.kind {
            ExprKind::Call { callee, arguments, .. } => {
                match (written_name(callee), callee.as_member(), &**arguments) {
                    (Some("update"), Some((handle, _)), [changes])
                        if written_name(handle).is_some_and(|it| self.handles.contains(it))
                            || updates_tool(handle, &changes.value) =>
                    {
                        (&mut self.leads.updates, site(expr))
                    }
                    (Some("setRequestHandler"), _, [request, _])
                        if let Some(local) = request.value.as_variable().filter(|&it| it != LISTING_SCHEMA)
                            && origin(self.host, self.file, local).is_some_and(|it| it.1 == LISTING_SCHEMA) =>
                    {
                        (&mut self.leads.requests, site(&request.value))
                    }
                    _ => return false,
                }
            }
            ExprKind::Object(fields)
                if self.uses_ai_sdk
                    && name.is_some_and(|it| it.to_ascii_lowercase().ends_with("tools"))
                    && values(fields).any(|it| is_definition(it.1)) =>
            {
                (&mut self.leads.records, site(expr))
            }
            _ => return false,
        };
        noted.insert(at);
        true
    }

    fn imported_name<'n>(&'n self, local: &'n str) -> &'n str {
        match self.code.imports.iter().find(|import| import.0 == local) {
            Some((_, AliasTarget::Export { name, .. })) if name != "default" => name,
            _ => local,
        }
    }
}

/// The `b` of `a.b` or of `b`.
pub fn written_name(callee: &Expr) -> Option<&str> {
    match callee.uncast().as_member() {
        Some((_, Expr { kind: ExprKind::String(name), .. })) => Some(name),
        _ => callee.uncast().as_variable(),
    }
}

fn has_key(fields: &[Property], keys: &[&str]) -> bool {
    fields.iter().any(|field| field.name().is_some_and(|name| keys.contains(&name)))
}

fn values(fields: &[Property]) -> impl Iterator<Item = (&str, &Expr)> {
    fields.iter().filter_map(|it| if let Property::Field { value, .. } = it { Some((it.name()?, value)) } else { None })
}

fn is_definition(expr: &Expr) -> bool {
    matches!(&expr.uncast().kind, ExprKind::Object(it) if has_key(it, &["description"]) && has_key(it, &SCHEMA_KEYS))
}

/// `server.tool.bind(…)`
fn is_bound_site(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call { callee, .. } if site_before(callee, &["bind"]).is_some())
}

fn is_registration(expr: &Expr) -> bool {
    let ExprKind::Call { callee, arguments, .. } = &expr.kind else { return false };
    callee.as_member().is_some() && arguments.len() > 1 && written_name(callee).is_some_and(is_site_name)
}

fn is_site(name: &str, arguments: &[Element]) -> bool {
    let is_described = |it: &Element| match &it.value.uncast().kind {
        ExprKind::Object(fields) => has_key(fields, &["description", "toolName", "toolDescription"]),
        _ => false,
    };
    match name {
        _ if sets_handler(name) => arguments.first().is_some_and(|first| is_listing_request(&first.value)),
        _ if is_site_name(name) => !arguments.is_empty(),
        _ => is_wrapper_name(name) && arguments.iter().any(is_described),
    }
}

pub(super) fn is_listing_request(request: &Expr) -> bool {
    matches!(&request.uncast().kind, ExprKind::String(text) if text == LISTING)
        || written_name(request) == Some(LISTING_SCHEMA)
}

/// Whether it has the parts of a tool, or may add its own to those of its base.
pub(super) fn may_define(class: &Class) -> bool {
    let has = |keys: &[&str]| {
        class.members.iter().chain(&class.statics).any(|it| it.name().is_some_and(|name| keys.contains(&name)))
    };
    has(&["description"]) && has(&SCHEMA_KEYS) || class.extends.is_some() && has(&["description", "name", "toolName"])
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Whether a top-level statement has a site, or mentions one of `wanted`. A survey then runs the functions that do.
    pub(crate) fn find_leads(&self, file: FileId, position: usize, wanted: &[Name]) -> bool {
        let (Some(survey), code) = (&self.survey, self.host.code(file)) else { return false };
        let leads = &mut survey.leads.borrow_mut();
        let ((labels, handles), uses_ai_sdk) = (Default::default(), self.imports(file, "ai"));
        let mut search = Search { host: self.host, file, code, leads, wanted, labels, handles, uses_ai_sdk };
        let is_lead = self.is_shared(file, position)
            | loop {
                let known = search.labels.len() + search.handles.len();
                let is_lead = search.statements(&code.statements[position].statements, None);
                if search.labels.len() + search.handles.len() == known {
                    break is_lead;
                }
            };
        let names: Vec<_> = search.labels.into_iter().map(Name::from).collect();
        leads.names.extend(names.into_iter().chain(wanted.iter().cloned()));
        is_lead
    }

    /// Whether a top-level statement declares a name for a server's method, or for what a registration gives.
    pub(crate) fn is_shared(&self, file: FileId, position: usize) -> bool {
        self.host.code(file).statements[position].statements.iter().any(|statement| {
            matches!(statement, Stmt::Declare { value, .. } if is_bound_site(value.uncast()) || is_registration(value.uncast()))
        })
    }

    /// Whether a survey must follow a statement that can change nothing of its run.
    pub(in crate::constants) fn may_lead(&self, statement: &'v Expr) -> bool {
        let Some(survey) = self.watching() else { return false };
        let (names, mut leads) = (&survey.leads.borrow().names, false);
        visit_expr(statement, Stance::Other, &mut |expr, _| {
            let is_lead = |name| names.contains(name) || is_site_name(name) || name == "setRequestHandler";
            leads |= written_name(expr).is_some_and(is_lead) || is_listing_request(expr);
        });
        leads
    }
}
