//! Code that changes a tool after it is made, or that stands between a registration and the server.

use toolc_syntax::{Expr, ExprKind, Name, Pattern, Property, Stance, visit_expr, visit_statements};

use super::leads::written_name;
use super::sites::is_site_name;
use crate::Site;
use crate::constants::{Closure, Evaluator, Kind, Known, Lazy, Value};
use crate::definition::{PART_KEYS, SCHEMA_KEYS};

/// What `update` takes on the handle that the MCP SDK gives for a tool: the keys that a model sees, and the others.
const SHOWN: [&str; 6] = ["name", "title", "description", "paramsSchema", "outputSchema", "annotations"];
const HIDDEN: [&str; 3] = ["callback", "enabled", "_meta"];

pub struct Amendment {
    /// The site of the tool, if what is changed is one.
    pub tool: Site,
    pub site: Site,
    /// It changes a tool, even if `tool` is the site of none.
    pub is_of_some_tool: bool,
}

/// Whether `handle.update(changes)` is the SDK's, going by its words.
pub(super) fn updates_tool(handle: &Expr, changes: &Expr) -> bool {
    let ExprKind::Object(fields) = &changes.uncast().kind else { return false };
    let mut names = fields.iter().filter_map(<Property as toolc_syntax::Named>::name);
    let mut is_named_so = false;
    visit_expr(handle, Stance::Other, &mut |expr, _| {
        is_named_so |= written_name(expr).is_some_and(|it| it.starts_with("tool") || it.contains("Tool"));
    });
    names.clone().all(|it| SHOWN.contains(&it) || HIDDEN.contains(&it))
        && (is_named_so || names.any(|it| it == "paramsSchema"))
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `handle.update(…)` or `handle.remove()`. The value of a registration has the registration's site.
    pub(super) fn note_update(&self, method: &str, handle: &Value<'v>, arguments: &[Lazy<'v>], site: Site) {
        let Some(survey) = self.watching() else { return };
        let shows = |it: Value<'v>| match self.members_of(&it) {
            Some(changes) => SHOWN.iter().any(|key| !matches!(changes.get(key), Ok(None))),
            None => it.is_unknown(),
        };
        let is_amended = match (method, arguments) {
            ("update", &[changes]) => shows(self.load(changes)),
            // A tool that is removed on a condition may still be offered.
            ("remove", []) => self.run().doubt.is_none_or(|doubt| Some(doubt.cause) == self.run().site),
            _ => false,
        };
        let is_of_some_tool = survey.leads.borrow().updates.contains(&site);
        let amendment = is_amended.then_some(Amendment { tool: handle.site, site, is_of_some_tool });
        survey.found.borrow_mut().notes.amendments.extend(amendment);
    }

    /// `object[key] = value`, or with `None` a deletion.
    pub(in crate::constants) fn note_write(
        &self,
        object: &Value<'v>,
        key: &Known<'v, Name>,
        value: Option<Lazy<'v>>,
        site: Site,
    ) {
        let Some(survey) = self.watching() else { return };
        let value = value.map(|it| self.load(it));
        value.iter().for_each(|value| self.note_key(key, site, value));
        let Ok(key) = key else { return };
        if let (true, Some(Kind::Function(Some(closure)))) = (is_site_name(key), value.map(|it| it.kind)) {
            self.note_override(closure, site);
        } else if let Kind::Cell(id) = object.kind
            && PART_KEYS.iter().any(|keys| keys.contains(&key.as_str()))
        {
            let tool = survey.made.borrow().get(&id).map_or(self.with_cell(id, |cell| cell.site), |made| made.0);
            survey.found.borrow_mut().notes.amendments.push(Amendment { tool, site, is_of_some_tool: false });
        }
    }

    /// A proxy whose `get` leads to a registration hands out functions in place of the server's.
    pub(super) fn note_proxy(&self, traps: &Value<'v>, site: Site) {
        let get = self.members_of(traps).and_then(|it| self.written(&it, "get")).map(|it| it.kind);
        let (Some(survey), Some(Kind::Function(Some(get)))) = (self.watching(), get) else { return };
        visit_statements(self.body(get).map_or(&[], |body| &body.block.statements), &mut |expr, stance| {
            let functions = expr.functions(stance).into_iter().map(|(signature, _)| Closure { signature, ..get });
            functions.filter(|&it| self.is_leading(survey, it)).for_each(|it| self.note_override(it, site));
        });
    }

    /// `closure` comes before every registration, as after `server.tool = …` or in a subclass of the server.
    pub(super) fn note_override(&self, closure: Closure<'v>, site: Site) {
        let Some(survey) = self.watching() else { return };
        let ids = closure.signature.body.zip(closure.signature.parameters.first().map(|it| it.id));
        survey
            .overrides
            .borrow_mut()
            .extend(ids.map(|(body, first)| (closure.scope.site(body), closure.scope.site(first))));
        survey.found.borrow_mut().notes.patches.extend(self.touches_definitions(closure).then_some(site));
    }

    /// Most such functions only wrap the handler. They name no other part, and pass the tool's name on as it is.
    fn touches_definitions(&self, closure: Closure<'v>) -> bool {
        let (mut touches, first) = (false, closure.signature.parameters.first().and_then(|it| it.name.as_deref()));
        let is_part = |name: &str| name == "description" || SCHEMA_KEYS.contains(&name);
        visit_statements(self.body(closure).map_or(&[], |body| &body.block.statements), &mut |expr, stance| {
            touches |=
                written_name(expr).is_some_and(is_part) || matches!(stance, Stance::Named(name) if is_part(name));
            touches |= match &expr.kind {
                ExprKind::Assign { target, .. } if let Pattern::Target(target) = &**target => {
                    first.is_some() && target.as_variable() == first
                }
                ExprKind::Call { arguments, .. } if arguments.len() > 2 || arguments.iter().any(|it| it.is_spread) => {
                    let is_text = |it: &Expr| {
                        matches!(it.kind, ExprKind::Template { .. } | ExprKind::Binary { operator: "+", .. })
                    };
                    arguments.iter().find(|it| it.value.kind != ExprKind::This).is_some_and(|it| is_text(&it.value))
                }
                _ => false,
            };
        });
        touches
    }
}
