//! Scopes that work, but probably not as their author meant.

use super::descriptor::Approval;
use super::misplaced::SETTINGS;
use super::names::{Authored, TASK};
use super::reader::Named;
use super::{Composition, Withholding, compose};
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
    // The gate still binds a subagent that has the tool.
    warnings.extend(withholding.filter(|_| composition.dispatchable().next().is_none()).and_then(|withholding| {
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

/// A model that is denied a tool can have its subagent call it. A built-in tool is handed over that way on purpose.
fn leaks(db: &dyn Db, project: Project, parent: &Route, composition: &Composition) -> Vec<Diagnostic> {
    let mut leaks = Vec::new();
    for child in composition.dispatchable().filter(|_| !composition.scope.deny.is_empty()) {
        let (own, tools) = (compose(db, project, child.dir), Authored::of(db, project, route(db, project, child.dir)));
        let is_kept =
            |it: &&Named| !own.scope.is_partial && tools.is_shared(&it.name) && own.withholding(&it.name).is_none();
        for Named { name, site } in composition.scope.deny.iter().filter(is_kept) {
            let message =
                format!("`{}` denies `{name}`, but its subagent `{}` still has it", parent.pathname, child.name);
            let help = "a subagent gets every shared tool: add it to the subagent's `deny` as well";
            let diagnostic = Diagnostic::new(Code::SensitiveLeak, message).at(*site).help(help);
            leaks.push(diagnostic.note(Place::path(child.dir.path(db).join("index.ts")), "the subagent"));
        }
    }
    leaks
}
