//! Scopes that work, but probably not as their author meant.

use super::descriptor::Approval;
use super::misplaced::SETTINGS;
use super::names::{Authored, TASK};
use super::reader::Named;
use super::{Composition, Gate, Role, Withholding, compose};
use crate::diagnostics::{Code, Diagnostic, Place, or_choices};
use crate::disk::db::Db;
use crate::model::config::config;
use crate::model::route::{Route, route};
use crate::program::project::Project;

pub(crate) fn warnings(db: &dyn Db, project: Project, route: &Route, composition: &Composition) -> Vec<Diagnostic> {
    let asks_to_remember = config(db, project).as_ref().is_ok_and(|it| it.memory_writes.as_deref() == Ok("ask"));
    // Naming `task` is an error already.
    let approvals = composition.scope.approve.iter().filter(|it| it.tool.name != TASK);
    let approvals = approvals.flat_map(|it| of_approval(it, composition, asks_to_remember));
    let strays = composition.stray_settings.iter().map(|Named { name, site }| {
        let diagnostic = Diagnostic::new(Code::IdleSetting, format!("`agent()` has no setting `{name}`"));
        diagnostic.at(*site).help(or_choices(name, &SETTINGS))
    });
    approvals.chain(strays).chain(leaks(db, project, route, composition)).collect()
}

fn of_approval(approval: &Approval, composition: &Composition, asks_to_remember: bool) -> Vec<Diagnostic> {
    let name = approval.tool.name.as_str();
    let warn = |code, message: String| Diagnostic::new(code, message).at(approval.tool.site);
    let capability = composition.capabilities.iter().find(|it| it.name == name);
    let is_workspace = capability.is_some_and(|it| it.is_workspace());
    let mut warnings = Vec::new();

    if is_workspace {
        let message = format!("`{name}` has its own permission gate, so approving it may ask twice");
        warnings.push(warn(Code::ApprovedTwice, message).help("remove it, and set `permissions` in the config"));
    } else if capability.is_some() && name == "remember" && asks_to_remember {
        let message = "`remember` already asks, because `memory.writes` is `ask`".into();
        warnings.push(warn(Code::ApprovedTwice, message).help("remove it from `approve`"));
    }
    let withholding = match capability {
        Some(capability) => composition.capability_withholding(capability, composition.role()),
        None => composition.withholding(name),
    };
    let unused = |why: &str| warn(Code::ApprovedButWithheld, format!("approving `{name}` has no effect: {why}"));
    warnings.extend(withholding.and_then(|withholding| {
        match withholding {
            Withholding::Denied(site) => {
                Some(unused("it is denied").note(site, "denied here").help("remove it from one of the two lists"))
            }
            Withholding::WithWriteFile(site) => Some(
                unused("denying `writeFile` withholds it")
                    .note(site, "denied here")
                    .help("add `editFile` to `allow`, or remove it from `approve`"),
            ),
            Withholding::NotAllowed => (!is_workspace && !composition.scope.is_partial).then(|| {
                unused("a subagent gets it only through `allow`").help("add it to `allow`, or remove it from `approve`")
            }),
        }
    }));
    if let Some(constraint) = composition.scope.constrain.iter().find(|it| it.name == name) {
        let lost = if approval.allows_always { "" } else { ", so `allowAlways: false` is lost" };
        let message = format!("`{name}` is in both `approve` and `constrain`, and `constrain` wins{lost}");
        let diagnostic = warn(Code::ApprovedAndConstrained, message).note(constraint.site, "constrained here");
        warnings.push(diagnostic.help("remove it from `approve`, and return `{ approve: true }` to ask a person"));
    }
    if approval.allows_always
        && let Some(object) = approval.object
    {
        let message = format!("without `allowAlways: false`, this entry still offers Always for `{name}`");
        let diagnostic = Diagnostic::new(Code::ApprovalOffersAlways, message).at(object);
        warnings.push(diagnostic.help("add `allowAlways: false` to ask on every call, or write just the name"));
    }
    warnings
}

/// A model that is denied a tool, or must ask before using it, can have its subagent call it.
fn leaks(db: &dyn Db, project: Project, parent: &Route, composition: &Composition) -> Vec<Diagnostic> {
    let scope = &composition.scope;
    let is_offered = |tool: &&Named| scope.withholding(&tool.name).is_none();
    let approved = scope.approve.iter().map(|it| &it.tool).filter(is_offered).filter(|it| !scope.constrains(&it.name));
    let guarded: Vec<_> = (scope.deny.iter().map(|it| ("deny", it)))
        .chain(approved.map(|it| ("approve", it)))
        .chain(scope.constrain.iter().filter(is_offered).map(|it| ("constrain", it)))
        .collect();
    if guarded.is_empty() {
        return Vec::new();
    }

    let mut leaks = Vec::new();
    for child in composition.dispatchable() {
        let own = compose(db, project, child.dir);
        if own.scope.is_partial {
            continue;
        }
        let tools = Authored::of(db, project, route(db, project, child.dir));
        for &(list, Named { name, site }) in &guarded {
            let is_shared = tools.is_shared(name) && own.withholding(name).is_none();
            // To deny a built-in tool and allow it in a child is how such work is handed over.
            let is_built_in = || own.offered_capabilities(Role::Dispatched).any(|it| it.name == *name && !it.is_task());
            let is_ungated = || matches!(own.gate(name), Gate::None | Gate::Permissions);
            let (pathname, child_name) = (&parent.pathname, &child.name);
            let (message, help) = match list {
                "deny" if is_shared => (
                    format!("`{pathname}` denies `{name}`, but its subagent `{child_name}` still has it"),
                    "a subagent gets every shared tool: add it to the subagent's `deny` as well".into(),
                ),
                "approve" | "constrain" if (is_shared || is_built_in()) && is_ungated() => (
                    format!("`{pathname}` gates `{name}`, but its subagent `{child_name}` can run it with no gate"),
                    format!("a gate holds only in its own route: add it to the subagent's `{list}` or `deny` as well"),
                ),
                _ => continue,
            };
            let diagnostic = Diagnostic::new(Code::SensitiveLeak, message).at(*site).help(help);
            leaks.push(diagnostic.note(Place::path(child.dir.path(db).join("index.ts")), "the subagent"));
        }
    }
    leaks
}
