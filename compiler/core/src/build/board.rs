//! The diagnostics that currently apply. Each unit posts its own, and only those that have changed are rendered again.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Goal;
use crate::diagnostics::Severity;
use crate::disk::db::Database;
use crate::record::{Id, Stage, Unit};
use crate::render::located::{LocatedDiagnostic, Reach};
use crate::render::rendered::{RenderedDiagnostic, RenderedFields};

#[derive(Default)]
pub(crate) struct Board {
    posted: FxHashMap<Id, (Unit, Vec<LocatedDiagnostic>)>,
    /// The fields below count only the diagnostics of the stages that this goal wants.
    goal: Option<Goal>,
    causes: BTreeMap<LocatedDiagnostic, Group>,
    touched: Vec<LocatedDiagnostic>,

    /// How many diagnostics the last build rendered.
    pub(crate) rendered: usize,
}

#[derive(Default)]
struct Group {
    /// The units that found it, with the tools that it affects there.
    finders: FxHashMap<Id, Vec<Reach>>,
    rendered: Option<RenderedDiagnostic>,
    is_touched: bool,
}

impl Board {
    /// Replaces what `unit` has posted. Returns whether that differs.
    pub(super) fn post(&mut self, id: Id, unit: Unit, diagnostics: Vec<LocatedDiagnostic>) -> bool {
        if self.posted.get(&id).map_or(&[][..], |(_, old)| old) == diagnostics {
            return false;
        }
        if let Some((_, old)) = self.posted.remove(&id) {
            self.count(id, unit, &old, false);
        }
        if !diagnostics.is_empty() {
            self.count(id, unit, &diagnostics, true);
            self.posted.insert(id, (unit, diagnostics));
        }
        true
    }

    /// Drops the diagnostics of the writing units that are dirty, since they may be out of date.
    pub(super) fn withdraw(&mut self, is_due: impl Fn(Id) -> bool) {
        let due = self.posted().filter(|&(id, unit, _)| unit.job.stage() >= Stage::Members && is_due(id));
        Vec::from_iter(due.map(|(id, unit, _)| (id, unit)))
            .into_iter()
            .for_each(|(id, unit)| _ = self.post(id, unit, Vec::new()));
    }

    pub(super) fn show(&mut self, goal: Goal) {
        if self.goal != Some(goal) {
            let posted = std::mem::take(self).posted;
            self.goal = Some(goal);
            posted.into_iter().for_each(|(id, (unit, diagnostics))| _ = self.post(id, unit, diagnostics));
        }
    }

    fn count(&mut self, id: Id, unit: Unit, diagnostics: &[LocatedDiagnostic], is_added: bool) {
        if !self.shows(unit) {
            return;
        }
        for mut cause in diagnostics.iter().cloned() {
            let reach = cause.reach.take();
            let group = self.causes.entry(cause.clone()).or_default();
            if is_added {
                group.finders.entry(id).or_default().extend(reach);
            } else {
                group.finders.remove(&id);
            }
            if !std::mem::replace(&mut group.is_touched, true) {
                self.touched.push(cause);
            }
        }
    }

    fn shows(&self, unit: Unit) -> bool {
        self.goal.is_some_and(|goal| goal.wants(unit.job.stage()))
    }

    /// The units with an error that the goal shows.
    pub(super) fn failed_units(&self) -> impl Iterator<Item = Unit> {
        let failed = self.posted().filter(|(.., all)| all.iter().any(|it| it.severity == Severity::Error));
        failed.map(|(_, unit, _)| unit).filter(|&unit| self.shows(unit))
    }

    pub(super) fn has_errors_in_sources(&self) -> bool {
        self.failed_units().any(|unit| unit.job.stage() < Stage::Members)
    }

    pub(crate) fn posted(&self) -> impl Iterator<Item = (Id, Unit, &[LocatedDiagnostic])> {
        self.posted.iter().map(|(id, (unit, diagnostics))| (*id, *unit, &diagnostics[..]))
    }

    /// One for each cause, in the order of their places.
    pub(super) fn render_all(&mut self, db: &Database) -> Vec<RenderedDiagnostic> {
        let touched = std::mem::take(&mut self.touched);
        let fresh = db.map_short(&touched, |_, cause| {
            let finders = &self.causes[cause].finders;
            (!finders.is_empty()).then(|| RenderedFields::new(cause, finders.values().flatten()))
        });
        self.rendered = fresh.iter().flatten().count();
        for (cause, fresh) in touched.iter().zip(fresh) {
            if fresh.is_none() {
                self.causes.remove(cause);
            } else if let Some(group) = self.causes.get_mut(cause) {
                group.is_touched = false;
                // Keeping the old one keeps its identity, by which a watcher knows that it has printed it.
                if group.rendered != fresh {
                    group.rendered = fresh;
                }
            }
        }
        self.causes.values().filter_map(|group| group.rendered.clone()).collect()
    }
}
