//! Scopes that work, but probably not as their author meant.

use super::descriptor::Approval;
use super::misplaced::SETTINGS;
use super::names::{Authored, TASK, matches};
use super::reader::Named;
use super::{Composition, Withholding, compose};
use crate::diagnostics::{Code, Diagnostic, Place, listed, or_choices};
use crate::disk::db::Db;
use crate::model::config::config;
use crate::model::route::{Route, route};
use crate::program::project::Project;

pub(crate) fn warnings(db: &dyn Db, project: Project, route: &Route, composition: &Composition) -> Vec<Diagnostic> {
    let asks_to_remember = config(db, project).as_ref().is_ok_and(|it| it.memory_writes.as_deref() == Some("ask"));
    // Naming `task` is an error already.
    let approvals = composition.scope.approve.iter().filter(|it| it.tool.name != TASK);
    let approvals = approvals.flat_map(|it| of_approval(it, composition, asks_to_remember));
    let strays = composition.stray_settings.iter().map(|Named { name, site }| {
        let diagnostic = Diagnostic::new(Code::IdleSetting, format!("`agent()` has no setting `{name}`"));
        diagnostic.at(*site).help(or_choices(name, &SETTINGS))
    });
    let allows = composition.scope.allow.iter().filter(|_| composition.errors.is_empty());
    let allows = allows.filter_map(|it| idle_allow(db, project, route, composition, it));
    approvals.chain(strays).chain(allows).chain(leaks(db, project, route, composition)).collect()
}

/// `allow` is easily taken for the list of all that the model may call.
fn idle_allow(db: &dyn Db, project: Project, route: &Route, of: &Composition, entry: &Named) -> Option<Diagnostic> {
    let name = entry.name.as_str();
    let is_subagent = || of.is_in_subagents_folder || !project.parents(route.dir).entries(db).is_empty();
    let why = match of.withholding(name) {
        Some(Withholding::NotInOnly(_)) => "`only` leaves it out",
        Some(_) => "it is denied",
        None if name == "editFile" && of.scope.deny.find("writeFile").is_some() => return None,
        None if of.capabilities.iter().any(|it| it.name == name) && is_subagent() => return None,
        None => "the route has it anyway",
    };
    let diagnostic = Diagnostic::new(Code::IdleAllow, format!("allowing `{name}` has no effect: {why}")).at(entry.site);
    Some(diagnostic.help("`allow` withholds nothing: to offer just the tools that you name, use `only`"))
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
    let or_remove = |fix: &str| format!("{fix}, or remove it from `approve`");
    // The gate still binds a subagent that has the tool.
    warnings.extend(match withholding.filter(|_| composition.dispatchable().next().is_none()) {
        Some(Withholding::Denied(site)) => {
            Some(unused("it is denied").note(site, "denied here").help("remove it from one of the two lists"))
        }
        Some(Withholding::WriteFileDenied(site)) => Some(
            unused("denying `writeFile` withholds it")
                .note(site, "denied here")
                .help(or_remove("add `editFile` to `allow`")),
        ),
        _ if composition.scope.is_partial => None,
        Some(Withholding::NotInOnly(site)) if !name.contains('*') => {
            Some(unused("`only` leaves it out").note(site, "not here").help(or_remove("add it to `only`")))
        }
        Some(Withholding::NotAllowed) if !is_workspace => {
            Some(unused("a subagent gets it only through `allow`").help(or_remove("add it to `allow`")))
        }
        _ => None,
    });
    for constraint in composition.scope.constrain.iter().filter(|it| matches(name, &it.name)) {
        let lost = if approval.allows_always { "" } else { ", so `allowAlways: false` is lost" };
        let message = format!("`{}` is in both `approve` and `constrain`, and `constrain` wins{lost}", constraint.name);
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

/// Warns where a subagent has a tool that its parent is denied, since the model can have the subagent call it. Built-in
/// tools are exempt, because they are handed over that way on purpose.
fn leaks(db: &dyn Db, project: Project, parent: &Route, composition: &Composition) -> Vec<Diagnostic> {
    let (scope, mut leaks) = (&composition.scope, Vec::new());
    for child in composition.dispatchable().filter(|_| scope.only.is_some() || !scope.deny.entries.is_empty()) {
        let (own, tools) = (compose(db, project, child.dir), Authored::of(db, project, route(db, project, child.dir)));
        let denials = scope.deny.entries.iter().map(|it| (it.name.as_str(), Withholding::Denied(it.site), it.site));
        // A child with an `only` of its own has each tool on purpose.
        let only = scope.only.iter().filter(|_| own.scope.only.is_none() && !scope.is_partial);
        for (pattern, cause, site) in denials.chain(only.map(|it| ("*", Withholding::NotInOnly(it.0), it.0))) {
            let mut names = tools.shared_matches(pattern);
            names.retain(|name| scope.withholding(name) == Some(cause) && own.withholding(name).is_none());
            if names.is_empty() || own.scope.is_partial {
                continue;
            }
            let (verb, fix) = match cause {
                Withholding::Denied(_) => ("denies", "add it to the subagent's `deny` as well"),
                _ => ("withholds", "give the subagent an `only` as well"),
            };
            let (parent, it, names) = (&parent.pathname, if names.len() == 1 { "it" } else { "them" }, listed(&names));
            let message = format!("`{parent}` {verb} {names}, but its subagent `{}` still has {it}", child.name);
            let help = format!("a subagent gets every shared tool: {fix}");
            let diagnostic = Diagnostic::new(Code::SensitiveLeak, message).at(site).help(help);
            leaks.push(diagnostic.note(Place::path(child.dir.path(db).join("index.ts")), "the subagent"));
        }
    }
    leaks
}
