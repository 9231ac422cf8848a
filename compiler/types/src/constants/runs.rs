//! A run follows one call at the top level of a file, with all that it calls.
//!
//! A run owns the variables, arrays and objects that it makes, and changes them as JavaScript would. Three things keep
//! that sound.
//!
//! - Code that may or may not run is followed *in doubt*: whatever older state it writes becomes unknown.
//! - What *escapes*, to code that is not followed or into an unknown value, is lost for good.
//! - What is *lent* to a library may be read at any later time, so a change to it spoils the run's result.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;
use toolc_syntax::{ExprKind, Name, Signature};

use super::frames::Slot;
use super::heap::{Cause, CellId, Contents};
use super::value::Source;
use super::{Closure, Evaluator, Kind, Known, Lazy, Value};
use crate::Site;

#[derive(Default)]
pub(super) struct Runs {
    current: Cell<Run>,
    count: Cell<u32>,
    /// What has become unknown. A loop of unknown length is followed until it adds nothing older than itself.
    pub(super) losses: RefCell<Vec<Loss>>,
    /// The functions that are being followed.
    pub(super) stack: RefCell<Vec<*const Signature>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    /// 0 outside any run.
    pub id: u32,
    pub site: Option<Site>,
    pub doubt: Option<Doubt>,
    /// Why its result is unknown, whatever it seems to be.
    pub spoiled: Option<Site>,
    pub has_agent: bool,
}

impl Run {
    pub fn is_sound(self) -> bool {
        self.spoiled.is_none()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Doubt {
    pub cause: Site,
    /// How many frames and cells existed when the doubt began.
    frames: usize,
    cells: usize,
}

pub(super) enum Loss {
    InFrame(usize),
    InCell(CellId),
}

impl Loss {
    pub fn is_since(&self, frames: usize, cells: usize) -> bool {
        match *self {
            Loss::InFrame(frame) => frame >= frames,
            Loss::InCell(id) => id.0 as usize >= cells,
        }
    }
}

/// Who else can reach a variable or a cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Exposure {
    /// A function that may run at any time can reach it. Whatever is stored there later escapes, since the function's
    /// effects were worked out without that value.
    pub is_captured: bool,
    pub is_lent: bool,
}

/// One walk over what a value leads to.
#[derive(Default)]
struct Reach {
    exposure: Exposure,
    /// Each with whether it was reached as captured.
    cells: FxHashSet<(CellId, bool)>,
    closures: FxHashSet<(*const Signature, super::Scope)>,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn run(&self) -> Run {
        self.runs.current.get()
    }

    pub(super) fn update_run(&self, change: impl FnOnce(&mut Run)) {
        let mut run = self.run();
        change(&mut run);
        self.runs.current.set(run);
    }

    pub(super) fn outside_runs<T>(&self, evaluate: impl FnOnce() -> T) -> T {
        let outer = self.runs.current.take();
        let result = evaluate();
        self.runs.current.set(outer);
        result
    }

    /// Starts a run, unless one is under way.
    pub(super) fn in_run(&self, site: Site, evaluate: impl FnOnce() -> Value<'v>) -> Value<'v> {
        if self.run().id != 0 {
            return evaluate();
        }
        self.runs.count.set(self.runs.count.get() + 1);
        self.runs.current.set(Run { id: self.runs.count.get(), site: Some(site), ..Run::default() });
        let frames = self.frames.borrow().len();
        let result = evaluate();
        // The functions in the result may be called later, in any order.
        if self.frames.borrow().len() > frames {
            self.expose(&result, &mut Reach::default());
        }
        let spoiled = self.runs.current.take().spoiled.or(self.limit().map(|(_, site)| site));
        spoiled.map_or(result, Value::unknown)
    }

    pub(super) fn spoil(&self, site: Site) {
        self.update_run(|run| run.spoiled = run.spoiled.or(Some(site)).filter(|_| run.id != 0));
    }

    /// Forgets that unknown code has run. A survey does so before it goes on to code that is independent of it.
    pub(super) fn forget_spoil(&self) {
        self.update_run(|run| run.spoiled = None);
    }

    /// Whether a write to the cell may or may not happen.
    pub(super) fn is_in_doubt(&self, id: CellId) -> bool {
        self.run().doubt.is_some_and(|doubt| (id.0 as usize) < doubt.cells)
    }

    /// Makes an array one that may have any of `elements`. Returns whether it is the run's to change.
    pub(super) fn loosen(&self, id: CellId, elements: Vec<Lazy<'v>>) -> bool {
        if !self.owns(id) || self.with_cell(id, |cell| cell.lost.is_some() || cell.is_frozen || cell.exposure.is_lent) {
            return false;
        }
        if self.is_array(id) {
            self.note_loss(Loss::InCell(id));
        }
        self.with_cell(id, |cell| cell.contents = Contents::Possible(elements));
        true
    }

    pub(super) fn begin_doubt(&self, cause: Site) {
        let doubt = Doubt { cause, frames: self.frames.borrow().len(), cells: self.heap.borrow().len() };
        self.set_doubt(Some(doubt));
    }

    pub(super) fn set_doubt(&self, doubt: Option<Doubt>) {
        self.update_run(|run| run.doubt = doubt);
    }

    /// Follows an expression that may or may not be evaluated. Its value escapes.
    pub(super) fn perhaps(&self, cause: Site, evaluate: impl FnOnce() -> Value<'v>) {
        let outer = self.run().doubt;
        self.begin_doubt(cause);
        let value = evaluate();
        self.set_doubt(outer);
        self.escape(&value, cause);
    }

    fn note_loss(&self, loss: Loss) {
        self.runs.losses.borrow_mut().push(loss);
    }

    fn owns(&self, id: CellId) -> bool {
        self.with_cell(id, |cell| cell.run != 0 && cell.run == self.run().id)
    }

    /// `is_declaration` says that no code can have read the variable yet, so a doubt doesn't matter.
    pub(super) fn set_variable(&self, slot: Slot, value: Value<'v>, is_declaration: bool, site: Site) {
        let (is_lost, exposure) = self.with_variable(slot, |variable| (variable.is_lost, variable.exposure));
        let is_foreign = self.frames.borrow()[slot.0].run != self.run().id;
        let doubt = self.run().doubt.filter(|doubt| slot.0 < doubt.frames && !is_declaration);
        if let Some(doubt) = doubt.filter(|_| self.survey.is_some() && !is_foreign)
            && let Some(old) = self.with_variable(slot, |variable| variable.value.clone())
            && let Some(either) = self.either(&[old, value.clone()], doubt.cause)
        {
            return self.with_variable(slot, |variable| variable.value = Some(either));
        }
        if is_lost || exposure.is_captured || doubt.is_some() {
            self.escape(&value, site);
        }
        if is_lost {
            return;
        }
        if is_foreign || exposure.is_lent && !is_declaration {
            self.spoil(site);
        }
        let value = doubt.map_or(value, |doubt| Value::unknown(doubt.cause));
        self.hold_value(&value);
        let old = self.with_variable(slot, |variable| variable.value.replace(value));
        if doubt.is_some() && !matches!(old, Some(Value { kind: Kind::Unknown, .. })) {
            self.note_loss(Loss::InFrame(slot.0));
            old.iter().for_each(|old| self.escape(old, site));
        }
    }

    fn lose_variable(&self, slot: Slot, site: Site) {
        if self.with_variable(slot, |variable| std::mem::replace(&mut variable.is_lost, true)) {
            return;
        }
        self.note_loss(Loss::InFrame(slot.0));
        let (old, exposure) = self.with_variable(slot, |it| (it.value.replace(Value::unknown(site)), it.exposure));
        old.iter().for_each(|old| self.escape(old, site));
        if exposure.is_lent {
            self.spoil(site);
        }
    }

    /// Asks to put `values` in a cell, under `key` if it is an object's. If that fails, all that it would have changed
    /// is unknown.
    pub(super) fn permit_write(
        &self,
        id: CellId,
        key: Option<&Name>,
        values: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, ()> {
        let (made, is_frozen, has_accessors, exposure, is_unknown) = self.with_cell(id, |cell| {
            let is_unknown = cell.lost.is_some() || cell.doubts.iter().any(|(name, _)| Some(name) == key);
            (cell.site, cell.is_frozen, cell.has_accessors, cell.exposure, is_unknown)
        });
        let doubt = self.run().doubt.filter(|doubt| (id.0 as usize) < doubt.cells);
        let is_permitted = self.owns(id) && !is_frozen && !has_accessors && !is_unknown && doubt.is_none();
        if !is_permitted || exposure.is_captured {
            self.escape_all(values, site);
        }
        // While changes are being searched for, the value stays known, so that the search sees all that a later
        // evaluation will.
        if !self.owns(id) && !self.minds_changes {
            return Err(Value::unknown(made));
        }
        if !is_unknown && (exposure.is_lent || !self.owns(id) && self.survey.is_none()) {
            self.spoil(site);
        }
        if is_permitted {
            return Ok(());
        }
        let cause = match doubt {
            Some(doubt) => Cause { unknown: doubt.cause, change: None },
            None => Cause { unknown: made, change: Some(site) },
        };
        self.lose(id, key, self.owns(id), cause);
        Err(Value::unknown(cause.unknown))
    }

    pub(super) fn freeze(&self, id: CellId, site: Site) {
        if !self.owns(id) || self.with_cell(id, |cell| cell.is_frozen) {
            return;
        }
        match self.run().doubt {
            Some(doubt) if (id.0 as usize) < doubt.cells => self.escape(&Value { site, kind: Kind::Cell(id) }, site),
            _ => self.with_cell(id, |cell| cell.is_frozen = true),
        }
    }

    /// Makes one field unknown, or all of the contents. With `is_deep`, the same goes for what they hold.
    pub(super) fn lose(&self, id: CellId, key: Option<&Name>, is_deep: bool, cause: Cause) {
        let (mut pending, mut seen) = (vec![(id, key, cause)], FxHashSet::default());
        let is_owned = self.owns(id);
        while let Some((id, key, cause)) = pending.pop() {
            let is_object = !self.is_array(id) && !self.is_set(id) && !self.is_possible(id);
            let key = key.filter(|_| is_object && !self.with_cell(id, |cell| cell.has_accessors));
            let (is_new, is_changed, run, exposure) = self.with_cell(id, |cell| {
                let is_new = cell.lost.is_none() && !cell.doubts.iter().any(|(name, _)| Some(name) == key);
                match key {
                    _ if !is_new => {}
                    _ if cell.is_frozen => {
                        return (!std::mem::replace(&mut cell.has_escaped, true), false, cell.run, cell.exposure);
                    }
                    Some(key) => cell.doubts.push((key.clone(), cause)),
                    None => cell.lost = Some(cause),
                }
                (is_new, is_new, cell.run, cell.exposure)
            });
            if is_changed {
                self.note_loss(Loss::InCell(id));
            }
            if is_changed && exposure.is_lent && is_owned {
                self.spoil(cause.change.unwrap_or(cause.unknown));
            }
            if !is_deep || is_owned && !is_new || !seen.insert((id, key)) {
                continue;
            }
            for (_, part) in self.parts(id).into_iter().filter(|(name, _)| key.is_none_or(|key| key == name)) {
                // A part that is itself a named constant has its changes worked out under that name.
                let is_elsewhere = matches!(part.source, Source::Expr(expr, _) if is_owned || is_path(expr));
                let value = match part.getter() {
                    Some(getter) if is_owned => Value { site: part.site(), kind: Kind::Function(Some(getter)) },
                    _ if is_elsewhere => continue,
                    _ => self.load(part),
                };
                match self.cell_of(&value) {
                    Some(inner) if self.with_cell(inner, |cell| cell.run == run) || !is_owned && run == 0 => {
                        let unknown = if cause.change.is_some() { value.site } else { cause.unknown };
                        pending.push((inner, None, Cause { unknown, ..cause }));
                    }
                    None if is_owned => self.escape_all(&[part], cause.change.unwrap_or(cause.unknown)),
                    _ => {}
                }
            }
        }
    }

    /// Code that is not followed has got hold of `value` at `site`.
    pub(super) fn escape(&self, value: &Value<'v>, site: Site) {
        match &value.kind {
            &Kind::Cell(id) if self.owns(id) => {
                self.lose(id, None, true, Cause { unknown: value.site, change: Some(site) });
            }
            Kind::Function(_) => self.expose(value, &mut Reach::default()),
            Kind::Agent(arguments) => self.escape_all(arguments.as_slice(), site),
            Kind::Call { arguments, .. } => self.escape_all(arguments, site),
            _ => {}
        }
    }

    pub(super) fn escape_all(&self, values: &[Lazy<'v>], site: Site) {
        for value in values.iter().filter_map(|&value| self.if_made(value)) {
            self.nested(site, || {
                self.escape(&value, site);
                Ok(value)
            });
        }
    }

    /// An unknown value may be any part of `value`.
    pub(super) fn escape_parts(&self, value: &Value<'v>, site: Site) {
        match value.kind {
            Kind::Cell(id) if self.owns(id) && !self.with_cell(id, |cell| cell.has_accessors) => {
                self.escape_all(&Vec::from_iter(self.parts(id).into_iter().map(|it| it.1)), site);
            }
            _ => self.escape(value, site),
        }
    }

    pub(super) fn lend(&self, values: &[Lazy<'v>]) {
        let mut reach = Reach { exposure: Exposure { is_lent: true, is_captured: false }, ..Reach::default() };
        values.iter().filter_map(|&value| self.if_made(value)).for_each(|value| self.expose(&value, &mut reach));
    }

    /// `None` for what lies outside the run anyway. A getter stands for its function.
    fn if_made(&self, lazy: Lazy<'v>) -> Option<Value<'v>> {
        match lazy.getter() {
            Some(getter) => Some(Value { site: lazy.site(), kind: Kind::Function(Some(getter)) }),
            None => matches!(lazy.source, Source::Made(_)).then(|| self.load(lazy)),
        }
    }

    /// Marks the cells that `value` leads to, and releases the functions.
    fn expose(&self, value: &Value<'v>, reach: &mut Reach) {
        let parts = match &value.kind {
            &Kind::Cell(id) if self.owns(id) && reach.cells.insert((id, reach.exposure.is_captured)) => {
                self.with_cell(id, |cell| cell.exposure.add(reach.exposure));
                self.parts(id).into_iter().map(|it| it.1).collect()
            }
            &Kind::Function(Some(closure)) => return self.release(closure, value.site, reach),
            Kind::Agent(config) => config.as_slice().to_vec(),
            Kind::Call { arguments, .. } => arguments.clone(),
            _ => return,
        };
        for part in parts.into_iter().filter_map(|part| self.if_made(part)) {
            self.nested(part.site, || {
                self.expose(&part, reach);
                Ok(part)
            });
        }
    }

    /// `closure` may be called at any time from now on, so whatever it may change is lost.
    fn release(&self, closure: Closure<'v>, site: Site, reach: &mut Reach) {
        let is_own = closure.scope.frame().is_some_and(|frame| self.frames.borrow()[frame].run == self.run().id);
        if !is_own || !reach.closures.insert((closure.signature, closure.scope)) {
            return;
        }
        let Some(effects) = self.effects_of(closure) else { return self.spoil(site) };
        let is_own = |slot: &Slot| self.frames.borrow()[slot.0].run == self.run().id;
        effects.assigned.into_iter().filter(|it| is_own(&it.0)).for_each(|(slot, site)| self.lose_variable(slot, site));
        let changed = effects
            .changed
            .into_iter()
            .filter(|found| found.is_seen || !self.host.trusts_unseen_code() || self.is_map(found.cell));
        for found in changed.filter(|found| self.owns(found.cell)) {
            let cause = Cause { unknown: self.with_cell(found.cell, |cell| cell.site), change: Some(found.site) };
            self.lose(found.cell, found.key.as_ref(), true, cause);
        }
        let outer = reach.exposure;
        reach.exposure.is_captured = true;
        for slot in effects.captured.into_iter().filter(is_own) {
            let value = self.with_variable(slot, |variable| {
                variable.exposure.add(reach.exposure);
                variable.value.clone()
            });
            self.nested(site, || {
                value.iter().for_each(|value| self.expose(value, reach));
                Ok(Value::undefined(site))
            });
        }
        reach.exposure = outer;
    }
}

impl Exposure {
    fn add(&mut self, more: Exposure) {
        self.is_captured |= more.is_captured;
        self.is_lent |= more.is_lent;
    }
}

fn is_path(expr: &toolc_syntax::Expr) -> bool {
    let expr = expr.uncast();
    expr.as_member().map_or(matches!(expr.kind, ExprKind::Identifier(_)), |(object, _)| is_path(object))
}
