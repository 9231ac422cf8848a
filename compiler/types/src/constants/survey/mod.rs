//! A survey runs one top-level statement of any program, and notes the tools that it defines or registers.
//!
//! The statement is one run. The functions in it that lead to a tool (`leads`) and that nothing has called are then
//! called with unknown arguments. What is sighted under such an *assumption* may be known better from a caller.
//!
//! The evaluator calls the hooks here only during a survey, which follows more than a build does: `async` functions,
//! classes (`classes`) and arrays of which only the possible elements are known (`lists`).

mod amendments;
mod callees;
mod classes;
mod conversions;
mod enums;
mod frameworks;
mod gaps;
mod inheritance;
mod leads;
mod lists;
mod objects;
mod sites;

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{Body, Name, Symbol};

pub use self::amendments::Amendment;
use self::classes::{Classes, Defined};
use self::conversions::Conversions;
pub(crate) use self::conversions::Respelling;
pub use self::gaps::SchemaGap;
use self::leads::Leads;
pub use self::leads::written_name;
pub use self::objects::makes_other_thing;
pub(super) use self::sites::minds_call;
use super::heap::CellId;
use super::{Closure, Evaluator, Kind, Scope, Value};
use crate::definition::Parts;
use crate::{FileId, Site, ToolForm};

/// A loop that may wait for ever is taken to be of unknown length after this many turns.
pub(super) const MOST_TURNS: usize = 1000;

#[derive(Default)]
pub(super) struct Survey<'v> {
    /// The run of the statement. Other runs only work out the values that it asks for.
    run: Cell<u32>,
    leads: RefCell<Leads>,
    classes: RefCell<Classes<'v>>,
    /// What is left to run, each with the assumptions under which it was met.
    pending: RefCell<Vec<(Pending<'v>, Vec<Site>)>>,
    called: RefCell<FxHashSet<(*const Body, Scope)>>,
    /// The functions and classes that are being given unknown arguments.
    assumed: RefCell<Vec<Site>>,
    /// The names that were read from objects since the last registration, each with the place of its key.
    names_read: RefCell<Vec<(Site, Site)>>,
    /// The known members that were read from an instance which no code has made.
    members_read: RefCell<Vec<Name>>,
    /// The bodies of the functions that take the place of a server's own method, each with its first parameter.
    overrides: RefCell<FxHashMap<Site, Site>>,
    conversions: RefCell<Conversions>,
    /// The tools that a library has made, as they were then.
    made: RefCell<FxHashMap<CellId, (Site, Parts<'v>)>>,
    /// The enums that TypeScript has compiled to calls.
    enums: RefCell<FxHashMap<*const Symbol, Option<Value<'v>>>>,
    found: RefCell<Surveyed<'v>>,
}

enum Pending<'v> {
    Function(Closure<'v>),
    Class(Defined<'v>),
    /// The handler of `tools/list`, with the call that sets it.
    Listing(Value<'v>, Site),
}

#[derive(Default)]
pub(crate) struct Surveyed<'v> {
    pub tools: Vec<Seen<'v>>,
    /// The leading functions and classes that the code itself has called.
    pub entered: Vec<Site>,
    pub notes: SurveyNotes,
}

/// What the code does with tools, besides defining and registering them.
#[derive(Default)]
pub struct SurveyNotes {
    /// Where a server's own method is replaced by one that may change each tool.
    pub patches: Vec<Site>,
    pub amendments: Vec<Amendment>,
    /// The calls that look like registrations, and that lead to one in the project's own function.
    pub forwarded: Vec<Site>,
    /// The descriptions of prompts, steps and other things that are defined much as a tool is.
    pub others: Vec<Site>,
}

impl SurveyNotes {
    pub fn append(&mut self, more: SurveyNotes) {
        self.patches.extend(more.patches);
        self.amendments.extend(more.amendments);
        self.forwarded.extend(more.forwarded);
        self.others.extend(more.others);
    }
}

pub(crate) struct Seen<'v> {
    pub form: ToolForm,
    /// Of the call, the object or the class.
    pub site: Site,
    pub parts: Parts<'v>,
    pub assumed: Vec<Site>,
    pub names_read: Vec<(Site, Site)>,
    pub members_read: Vec<Name>,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(crate) fn begin_surveys(&mut self) {
        self.survey = Some(Box::default());
    }

    pub(crate) fn is_surveying(&self) -> bool {
        self.survey.is_some()
    }

    /// The survey, while the statement's own run is under way.
    fn watching(&self) -> Option<&Survey<'v>> {
        self.survey.as_deref().filter(|survey| survey.run.get() == self.run().id && self.run().id != 0)
    }

    pub(crate) fn renew_budget(&self) {
        self.budget.renew();
    }

    pub(crate) fn survey_statement(&self, file: FileId, position: usize) -> Surveyed<'v> {
        let Some(survey) = self.survey.as_deref() else { return Surveyed::default() };
        let (top, block) = (Scope::of(file), &self.host.code(file).statements[position]);
        let site = top.site(Default::default());
        self.budget.renew();
        self.in_run(site, || {
            survey.run.set(self.run().id);
            self.execute(&block.statements, self.open(top, []), site);
            while let Some((pending, assumed)) = survey.next().filter(|_| self.limit().is_none()) {
                survey.assumed.replace(assumed);
                self.forget_spoil();
                self.in_doubt(site, || self.resume(survey, pending));
            }
            Value::undefined(site)
        });
        survey.pending.take();
        survey.called.take();
        survey.assumed.take();
        survey.names_read.take();
        survey.members_read.take();
        survey.found.take()
    }

    fn resume(&self, survey: &Survey<'v>, pending: Pending<'v>) {
        match pending {
            Pending::Function(closure) => drop(self.assume_call(survey, closure, None)),
            Pending::Class(class) => self.assume_instance(survey, class),
            Pending::Listing(handler, site) => {
                let result = match handler.kind {
                    Kind::Function(Some(closure)) => self.assume_call(survey, closure, None),
                    _ => None,
                };
                let result = result.unwrap_or(Value::unknown(handler.site));
                // Without an SDK, a handler may give the whole message.
                let inner =
                    Some(self.read(result.clone(), "result", site)).filter(|it| matches!(it.kind, Kind::Cell(_)));
                self.sight_list(self.read(inner.unwrap_or(result), "tools", site), site);
            }
        }
    }

    /// Calls `closure` with unknown arguments, unless it has been called. The assumption stays for the caller to end.
    fn assume_call(&self, survey: &Survey<'v>, closure: Closure<'v>, this: Option<Value<'v>>) -> Option<Value<'v>> {
        let (body, site) = (self.body(closure)?, closure.scope.site(closure.signature.body?));
        let is_new = survey.called.borrow_mut().insert((body, closure.scope));
        if !is_new && this.is_none() {
            return None;
        }
        survey.assumed.borrow_mut().push(site);
        let unknown = Value::unknown(closure.signature.parameters.first().map_or(site, |it| closure.scope.site(it.id)));
        self.runs.stack.borrow_mut().push(closure.signature);
        let scope = self.prepare(closure, body, this.unwrap_or(Value::unknown(site)), Err(&unknown), site);
        let result = self.execute(&body.block.statements, scope, site);
        self.runs.stack.borrow_mut().pop();
        Some(result)
    }

    /// Follows code that may or may not run. Unlike [`Self::perhaps`], it keeps the result.
    pub(super) fn in_doubt<T>(&self, cause: Site, follow: impl FnOnce() -> T) -> T {
        let outer = self.run().doubt;
        self.begin_doubt(cause);
        let result = follow();
        self.set_doubt(outer);
        result
    }

    pub(super) fn note_function(&self, closure: Closure<'v>) {
        if let Some(survey) = self.watching().filter(|survey| self.is_leading(survey, closure)) {
            survey.put_off(Pending::Function(closure));
        }
    }

    pub(super) fn note_call(&self, closure: Closure<'v>, body: &'v Body) {
        let Some(survey) = self.watching().filter(|survey| survey.leads.borrow().has_body(body)) else { return };
        if survey.called.borrow_mut().insert((body, closure.scope)) {
            survey.found.borrow_mut().entered.extend(closure.signature.body.map(|id| closure.scope.site(id)));
        }
    }

    fn is_leading(&self, survey: &Survey<'v>, closure: Closure<'v>) -> bool {
        self.body(closure).is_some_and(|body| survey.leads.borrow().has_body(body))
    }

    /// `object.name`, if only a survey knows it.
    pub(super) fn surveyed_member(&self, object: &Value<'v>, name: &str, site: Site) -> Option<Value<'v>> {
        match object.kind {
            Kind::Cell(id) if super::members::as_index(name).is_some() && self.is_possible(id) => {
                self.escape_parts(object, site);
            }
            Kind::Cell(id) => {
                self.note_read(id, name);
                self.note_member(id, name, site);
            }
            _ => {}
        }
        self.note_keyword(object, name, site);
        self.static_member(object, name, site)
    }

    /// What `Object.values` and `Object.entries` list of a module, in their order.
    fn module_entries(&self, module: FileId, site: Site) -> Option<Vec<(Name, Value<'v>)>> {
        let mut names = self.host.export_names(module)?;
        names.retain(|name| self.host.value_export(module, name).is_some());
        names.sort();
        names.dedup();
        Some(names.into_iter().map(|name| (name.clone(), self.exported(module, &name, site))).collect())
    }
}

impl<'v> Survey<'v> {
    fn put_off(&self, pending: Pending<'v>) {
        self.pending.borrow_mut().push((pending, self.assumed.borrow().clone()));
    }

    /// The next piece of pending work. A `tools/list` handler runs last, after all that may add to its list.
    fn next(&self) -> Option<(Pending<'v>, Vec<Site>)> {
        let mut pending = self.pending.borrow_mut();
        let position = pending.iter().position(|it| !matches!(it.0, Pending::Listing(..))).unwrap_or(0);
        (position < pending.len()).then(|| pending.remove(position))
    }
}
