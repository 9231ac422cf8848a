//! Which code may lead to a tool, going by its syntax alone. Only that is run on its own.

use rustc_hash::FxHashSet;
use toolc_syntax::{
    AliasTarget, Body, Class, Code, Element, Expr, ExprKind, Name, Named, Pattern, Property, Stance, Stmt, visit_expr,
    visit_pattern, visit_statements,
};

use super::sites::{LISTING, LISTING_SCHEMA, is_site_name, is_wrapper_name};
use crate::constants::Evaluator;
use crate::definition::{FUNCTION_KEYS, NAME_KEYS, SCHEMA_KEYS};
use crate::{FileId, Site};

#[derive(Default)]
pub(super) struct Leads {
    bodies: FxHashSet<*const Body>,
    /// The names by which leading code is known, in any file.
    names: FxHashSet<Name>,
    /// The objects with `tools` in a function that tells `tools/list` from other requests.
    pub listings: FxHashSet<Site>,
}

impl Leads {
    pub fn has_body(&self, body: &Body) -> bool {
        self.bodies.contains(&std::ptr::from_ref(body))
    }
}

/// The search of one top-level statement.
struct Search<'s, 'v> {
    file: FileId,
    code: &'v Code,
    leads: &'s mut Leads,
    /// Any mention of one of these leads on.
    wanted: &'s [Name],
    /// The statement's own leading functions. A call of one leads on.
    labels: FxHashSet<&'v str>,
}

impl<'v> Search<'_, 'v> {
    fn statements(&mut self, statements: &'v [Stmt], body: Option<&'v Body>) -> bool {
        let (mut leads, mut dispatches, mut answers) = (false, false, Vec::new());
        let mut visit = |expr: &'v Expr, stance| {
            let is_listing = |expr: &Expr| matches!(&expr.kind, ExprKind::String(text) if text == LISTING);
            match &expr.kind {
                ExprKind::Binary { operator: "===" | "==", operands } => dispatches |= operands.iter().any(is_listing),
                ExprKind::Object(fields) if has_key(fields, &["tools"]) => answers.push(expr.id),
                _ => dispatches |= stance == Stance::Case && is_listing(expr),
            }
            leads |= self.is_lead(expr);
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
                    is_known || is_site(self.imported_name(name), arguments)
                }),
            ExprKind::Object(fields) => {
                let has = |keys| has_key(fields, keys);
                let is_spread = fields.iter().any(|field| matches!(field, Property::Spread(_)));
                has(&["description"]) && has(&SCHEMA_KEYS) && (has(&NAME_KEYS) || has(&FUNCTION_KEYS) || is_spread)
            }
            ExprKind::Assign { target, .. } if let Pattern::Target(target) = &**target => {
                target.as_member().is_some() && written_name(target).is_some_and(is_site_name)
            }
            ExprKind::Class(class) => may_define(class),
            _ => false,
        }
    }

    fn imported_name<'n>(&'n self, local: &'n str) -> &'n str {
        match self.code.imports.iter().find(|import| import.0 == local) {
            Some((_, AliasTarget::Export { name, .. })) if name != "default" => name,
            _ => local,
        }
    }
}

/// The `b` of `a.b` or of `b`.
pub(super) fn written_name(callee: &Expr) -> Option<&str> {
    match callee.uncast().as_member() {
        Some((_, Expr { kind: ExprKind::String(name), .. })) => Some(name),
        _ => callee.uncast().as_variable(),
    }
}

fn has_key(fields: &[Property], keys: &[&str]) -> bool {
    fields.iter().any(|field| field.name().is_some_and(|name| keys.contains(&name)))
}

fn is_site(name: &str, arguments: &[Element]) -> bool {
    let is_described = |it: &Element| match &it.value.uncast().kind {
        ExprKind::Object(fields) => has_key(fields, &["description"]),
        _ => false,
    };
    match name {
        "setRequestHandler" => arguments.first().is_some_and(|first| is_listing_request(&first.value)),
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
        let mut search = Search { file, code, leads, wanted, labels: FxHashSet::default() };
        let is_lead = loop {
            let known = search.labels.len();
            let is_lead = search.statements(&code.statements[position].statements, None);
            if search.labels.len() == known {
                break is_lead;
            }
        };
        let names: Vec<_> = search.labels.into_iter().map(Name::from).collect();
        leads.names.extend(names.into_iter().chain(wanted.iter().cloned()));
        is_lead
    }

    /// Whether a survey must follow a statement that can change nothing of its run.
    pub(in crate::constants) fn may_lead(&self, statement: &'v Expr) -> bool {
        let Some(survey) = self.watching() else { return false };
        let (names, mut leads) = (&survey.leads.borrow().names, false);
        visit_expr(statement, Stance::Other, &mut |expr, _| {
            let is_lead = |name| names.contains(name) || is_site_name(name) || name == "setRequestHandler";
            leads |= written_name(expr).is_some_and(is_lead);
        });
        leads
    }
}
