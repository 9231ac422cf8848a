//! A tool that seems complete may still be changed, or put to another use, by the code that imports it. That code is
//! worth running only where its text suggests so.

use rustc_hash::FxHashSet;
use toolc_syntax::{Code, Expr, ExprKind, Pattern};
use toolc_types::{FileId, Naming, PART_KEYS, Sighting, ToolForm, makes_other_thing, written_name};

use crate::program::Program;
use crate::search::{Found, Sighted};

#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    /// Nothing registers it, so it may be a prompt, or be changed before it is used.
    Unregistered,
    /// It rests on the members of a class, which a subclass or a caller may set.
    Members,
}

/// The top-level statements whose users may matter.
pub fn suspects(program: &Program, found: &Found) -> Vec<((FileId, usize), Suspicion)> {
    let sites = |tool: &Sighting| {
        let name = if let Naming::Known { text, .. } = tool.name { Some(text) } else { None };
        name.into_iter().chain(tool.description_site).map(|site| program.position(site))
    };
    let registrations = found.sightings.iter().map(|it| &it.tool).filter(|it| it.form.is_registration());
    let registered: FxHashSet<_> = registrations.flat_map(sites).collect();
    let (mut suspects, mut tried) = (Vec::new(), FxHashSet::default());
    for Sighted { tool, declared, statement, .. } in found.sightings.iter().filter(|it| it.tool.doubts.is_empty()) {
        let (Some(statement), Some(declared)) = (*statement, declared) else { continue };
        let is_unregistered = tool.form != ToolForm::Described && !sites(tool).any(|it| registered.contains(&it));
        let suspicion = if is_unregistered { Suspicion::Unregistered } else { Suspicion::Members };
        let is_written = tool.form == ToolForm::Written;
        if !is_unregistered && tool.members_read.is_empty()
            || !tried.insert((statement, is_unregistered, is_written, &tool.members_read))
        {
            continue;
        }
        let matters = |file: FileId| {
            let source = program.source(file);
            if is_unregistered {
                PART_KEYS.into_iter().flatten().any(|it| source.may_change(it))
                    || is_written && source.may_make_other_things()
            } else {
                tool.members_read.iter().any(|it| source.may_change(it)) || source.may_extend(declared)
            }
        };
        suspects.extend(
            program.dependents(statement.0, |_| true).into_iter().any(matters).then_some((statement, suspicion)),
        );
    }
    suspects
}

/// Whether a top-level statement sets a part of some definition, or makes a prompt or its like.
pub fn may_repurpose(code: &Code, position: usize) -> bool {
    let does = |expr: &Expr| match &expr.kind {
        ExprKind::Call { callee, .. } => written_name(callee).is_some_and(|it| it == "assign" || makes_other_thing(it)),
        ExprKind::Assign { target, .. } if let Pattern::Target(target) = &**target => target
            .as_member()
            .and(written_name(target))
            .is_some_and(|it| PART_KEYS.iter().any(|keys| keys.contains(&it))),
        _ => false,
    };
    let mut found = false;
    code.visit_deeply(position, &mut |expr, _| found |= does(expr));
    found
}
