//! Sorts the tools of one folder, and reports the names that clash.

use std::sync::Arc;

use super::Tool;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::model::permissions::denied_tools;
use crate::program::project::Project;
use crate::text::{locale_order, relative};

/// Sorts `tools` by name, and keeps one of each. Returns the errors.
pub(crate) fn settle_names(db: &dyn Db, project: Project, tools: &mut Vec<Arc<Tool>>) -> Vec<Diagnostic> {
    let place = |tool: &Tool| tool.site.map_or_else(|| Place::path(tool.file.path(db)), Place::from);
    let mut errors = Vec::new();
    tools.sort_by(|left, right| {
        locale_order(&left.name, &right.name).then(left.is_passed_on().cmp(&right.is_passed_on()))
    });
    tools.dedup_by(|later, first| {
        let is_same = later.is_passed_on()
            && (later.site, later.digest, later.extras.approval) == (first.site, first.digest, first.extras.approval);
        if later.name == first.name && !is_same {
            let file = relative(later.file.path(db), project.root(db));
            let error = Diagnostic::new(Code::ToolClash, format!("two tools are called `{}`", first.name));
            let error = error.at(place(later)).note(place(first), "the other one");
            errors.push(error.help(format!("give the one that `{file}` exports another `name`")));
        }
        later.name == first.name
    });
    for (tool, former) in tools.iter().flat_map(|tool| tool.other_names.iter().map(move |name| (tool, name))) {
        let (name, denied) = (&tool.name, denied_tools(db, project));
        let is_idle = denied.iter().all(|(rule, _)| rule != name) && tools.iter().all(|it| it.name != *former);
        for (_, rule) in denied.iter().filter(|(rule, _)| is_idle && rule == former) {
            let message = format!("this rule denies `{former}`, but that tool is called `{name}`");
            let error = Diagnostic::new(Code::BadRule, message).at(rule.clone()).note(place(tool), "the tool");
            errors.push(error.help(format!("write `{name}`")));
        }
    }
    errors
}
