//! Which statements are run: first those with a site, then those that use one whose tools are still open.
//! Last come the users of the `suspects`.

use std::collections::BTreeMap;

use bumpalo::Bump;
use camino::Utf8Path;
use rustc_hash::FxHashSet;
use toolc_core::scanning::ScanDiagnostic;
use toolc_syntax::{ExprKind, Name, Pattern, Stmt};
use toolc_types::constants::Limit;
use toolc_types::{FileId, Naming, Sighting, Site, SurveyNotes, Surveyor};

use crate::program::{Position, Program};
use crate::suspects::{Suspicion, may_repurpose, suspects};
use crate::xmcp;

/// How many callers deep a parameter is followed.
const MOST_WAVES: usize = 12;
/// How many statements in a row may hand a function on without calling it.
const MOST_RELAYS: usize = 4;
/// After this many callers have met a limit of the evaluator, no more are run, and what is open stays incomplete.
const MOST_OVERRUNS: usize = 3;

#[derive(Default)]
pub struct Found {
    /// In the order in which they were met.
    pub sightings: Vec<Sighted>,
    /// The functions and classes that the code itself has called.
    pub entered: FxHashSet<Position>,
    pub notes: SurveyNotes,
    pub limits: Vec<(Limit, Site)>,
    /// The sites whose tools some record has named.
    keyed: FxHashSet<Position>,
}

pub struct Sighted {
    pub tool: Sighting,
    pub at: Position,
    pub assumed: Vec<Position>,
    /// What the statement declares, which names a tool that nothing else does.
    pub declared: Option<Name>,
    /// The statement that has met it.
    pub statement: Option<(FileId, usize)>,
}

/// A top-level statement to run.
struct Task {
    file: FileId,
    /// The names in it that lead to something open.
    wanted: Vec<Name>,
    /// Each with how often it has been handed on.
    reasons: Vec<(Reason, usize)>,
}

/// Why the users of a statement are run.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    /// They may settle the sighting at this position.
    Open(usize),
    /// See [`toolc_types::Survey::is_shared`].
    Shared,
    /// They may change a tool that seems complete.
    Suspect(Suspicion),
}

type Wave<'a> = BTreeMap<(&'a Utf8Path, usize), Task>;

impl Sighted {
    /// Whether it is what its statement declares, and not merely a part of that.
    pub fn is_declared(&self, program: &Program) -> bool {
        let statements =
            self.statement.iter().flat_map(|&(file, at)| &program.source(file).code().statements[at].statements);
        statements.into_iter().any(|statement| {
            let (Stmt::Declare { value, .. }, Some((file, _))) = (statement, self.statement) else { return false };
            match value.uncast().kind {
                ExprKind::Array(_) => false,
                ExprKind::Object(_) => program.position(Site { file, node: value.uncast().id }) == self.at,
                _ => true,
            }
        })
    }

    /// Whether running the code that uses its statement may reveal more of the tool.
    fn is_open(&self) -> bool {
        matches!(self.tool.name, Naming::Absent) && !self.tool.form.is_registration()
            || !self.tool.doubts.is_empty() && !self.assumed.is_empty()
    }
}

impl Found {
    fn is_settled(&self, position: usize) -> bool {
        let sighted = &self.sightings[position];
        match sighted.tool.name {
            Naming::Absent if self.keyed.contains(&sighted.at) => true,
            Naming::Absent if sighted.tool.doubts.is_empty() => false,
            _ => sighted.assumed.iter().any(|it| self.entered.contains(it)),
        }
    }

    fn add(&mut self, program: &Program, tool: Sighting, statement: Option<(FileId, usize)>) {
        let (at, assumed) =
            (program.position(tool.site), tool.assumed.iter().map(|&it| program.position(it)).collect());
        if let Naming::Known { is_key: true, .. } = tool.name {
            self.keyed.insert(at);
        }
        let declared = statement.and_then(|(file, position)| declared(program, file, position).into_iter().next());
        self.sightings.push(Sighted { tool, at, assumed, declared, statement });
    }
}

pub fn search<'a>(program: &'a Program<'a>, diagnostics: &mut Vec<ScanDiagnostic>) -> Found {
    let (arena, mut found, mut wave) = (Bump::new(), Found::default(), Wave::new());
    let mut surveyor = Surveyor::new(&program, &arena);
    for &file in &program.candidates {
        let source = program.source(file);
        for position in (0..source.code().statements.len()).filter(|&it| surveyor.leads(file, it, &[])) {
            wave.insert((&source.path, position), Task { file, wanted: Vec::new(), reasons: Vec::new() });
        }
    }
    let done = run_waves(program, &mut surveyor, &mut found, wave, Asked::default(), &Asked::default());
    let (mut wave, mut asked) = (Wave::new(), Asked::default());
    for (statement, suspicion) in suspects(program, &found) {
        add_users(program, statement, &[(Reason::Suspect(suspicion), 1)], &mut wave, &mut asked);
    }
    run_waves(program, &mut surveyor, &mut found, wave, asked, &done);
    for file in xmcp::tool_files(program, &surveyor, diagnostics) {
        let stem = program.source(file).path.file_stem().unwrap_or_default();
        surveyor.exported(file, stem).into_iter().for_each(|tool| found.add(program, tool, None));
    }
    found
}

/// The statements that have been given a task, each with the name for which.
type Asked = FxHashSet<(FileId, usize, Name)>;

/// A statement that is `done` for its names only hands its reasons on.
fn run_waves<'a>(
    program: &'a Program,
    surveyor: &mut Surveyor,
    found: &mut Found,
    mut wave: Wave<'a>,
    mut asked: Asked,
    done: &Asked,
) -> Asked {
    let mut overruns = 0;
    for _ in 0..MOST_WAVES {
        wave.retain(|&(_, position), task| task.wanted.is_empty() || surveyor.leads(task.file, position, &task.wanted));
        for (&(_, position), task) in &mut wave {
            let is_done = || task.wanted.iter().all(|name| done.contains(&(task.file, position, name.clone())));
            let is_harmless = || {
                task.reasons.iter().all(|it| it.0 == Reason::Suspect(Suspicion::Unregistered))
                    && !may_repurpose(program.source(task.file).code(), position)
            };
            if !task.wanted.is_empty() && (overruns >= MOST_OVERRUNS || is_done() || is_harmless()) {
                continue;
            }
            let survey = surveyor.run(task.file, position);
            overruns += usize::from(survey.limit.is_some() && !task.wanted.is_empty());
            found.entered.extend(survey.entered.into_iter().map(|site| program.position(site)));
            found.notes.append(survey.notes);
            found.limits.extend(survey.limit.filter(|_| task.wanted.is_empty()));
            let first = found.sightings.len();
            survey.tools.into_iter().for_each(|tool| found.add(program, tool, Some((task.file, position))));
            let open = (first..found.sightings.len()).filter(|&it| found.sightings[it].is_open()).map(Reason::Open);
            task.reasons.extend(open.chain(survey.is_shared.then_some(Reason::Shared)).map(|it| (it, 0)));
        }
        let mut next = Wave::new();
        for ((_, position), Task { file, mut reasons, .. }) in wave {
            let holds = |reason| match reason {
                Reason::Open(sighting) => !found.is_settled(sighting),
                other => other != Reason::Shared,
            };
            reasons.retain(|&(reason, relays)| relays == 0 || relays < MOST_RELAYS && holds(reason));
            reasons.iter_mut().for_each(|reason| reason.1 += 1);
            if !reasons.is_empty() {
                add_users(program, (file, position), &reasons, &mut next, &mut asked);
            }
        }
        wave = next;
    }
    asked
}

/// Gives a task to each statement that mentions what this one declares.
fn add_users<'a>(
    program: &'a Program,
    (file, position): (FileId, usize),
    reasons: &[(Reason, usize)],
    wave: &mut Wave<'a>,
    asked: &mut Asked,
) {
    let mut holders = Vec::new();
    declared(program, file, position).iter().for_each(|name| program.holders(file, name, &mut holders));
    program.parse_ahead(&Vec::from_iter(holders.iter().map(|it| it.0)));
    for (user, name) in holders {
        let source = program.source(user);
        for at in source.code().mentioning(&name).iter().map(|&it| it as usize) {
            if (user, at) != (file, position) && asked.insert((user, at, name.clone())) {
                let task = wave.entry((&source.path, at));
                let task = task.or_insert(Task { file: user, wanted: Vec::new(), reasons: Vec::new() });
                task.wanted.push(name.clone());
                task.reasons.extend(reasons);
            }
        }
    }
}

/// The top-level names that a statement declares.
fn declared(program: &Program, file: FileId, position: usize) -> Vec<Name> {
    fn add(pattern: &Pattern, names: &mut Vec<Name>) {
        match pattern {
            Pattern::Target(target) => names.extend(target.as_variable().map(Name::from)),
            Pattern::Array { elements, .. } => elements.iter().flatten().for_each(|it| add(it, names)),
            Pattern::Object { fields, .. } => fields.iter().for_each(|it| add(&it.1, names)),
            Pattern::Default { pattern, .. } => add(pattern, names),
        }
    }
    let mut names = Vec::new();
    for statement in &program.source(file).code().statements[position].statements {
        if let Stmt::Declare { target, .. } = statement {
            add(target, &mut names);
        }
    }
    names
}
