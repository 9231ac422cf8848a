//! Which statements are run: first those with a site, then those that use one whose tools are still open.

use std::collections::BTreeMap;

use bumpalo::Bump;
use camino::Utf8Path;
use rustc_hash::FxHashSet;
use toolc_syntax::{Name, Pattern, Stmt};
use toolc_types::constants::Limit;
use toolc_types::{FileId, Naming, Sighting, Site, Surveyor};

use crate::program::{Position, Program};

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
    /// See [`toolc_types::Survey::patches`].
    pub patches: Vec<Site>,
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
}

/// A top-level statement to run.
struct Task {
    file: FileId,
    /// The names in it that lead to something open.
    wanted: Vec<Name>,
    /// The open sightings that it may settle, each with how often it has been handed on.
    reasons: Vec<(usize, usize)>,
}

type Wave<'a> = BTreeMap<(&'a Utf8Path, usize), Task>;

impl Sighted {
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

    fn add(&mut self, program: &Program, tool: Sighting, declared: Option<Name>) {
        let (at, assumed) =
            (program.position(tool.site), tool.assumed.iter().map(|&it| program.position(it)).collect());
        if let Naming::Known { is_key: true, .. } = tool.name {
            self.keyed.insert(at);
        }
        self.sightings.push(Sighted { tool, at, assumed, declared });
    }
}

pub fn search<'a>(program: &'a Program<'a>) -> Found {
    let (arena, mut found, mut wave) = (Bump::new(), Found::default(), Wave::new());
    let mut surveyor = Surveyor::new(&program, &arena);
    for &file in &program.candidates {
        let source = program.source(file);
        for position in (0..source.code().statements.len()).filter(|&it| surveyor.leads(file, it, &[])) {
            wave.insert((&source.path, position), Task { file, wanted: Vec::new(), reasons: Vec::new() });
        }
    }
    let (mut asked, mut overruns) = (FxHashSet::default(), 0);
    for _ in 0..MOST_WAVES {
        wave.retain(|&(_, position), task| task.wanted.is_empty() || surveyor.leads(task.file, position, &task.wanted));
        for (&(_, position), task) in &mut wave {
            if !task.wanted.is_empty() && overruns >= MOST_OVERRUNS {
                continue;
            }
            let survey = surveyor.run(task.file, position);
            overruns += usize::from(survey.limit.is_some() && !task.wanted.is_empty());
            found.entered.extend(survey.entered.into_iter().map(|site| program.position(site)));
            found.patches.extend(survey.patches);
            found.limits.extend(survey.limit.filter(|_| task.wanted.is_empty()));
            let (first, names) = (found.sightings.len(), declared(program, task.file, position));
            survey.tools.into_iter().for_each(|tool| found.add(program, tool, names.first().cloned()));
            task.reasons
                .extend((first..found.sightings.len()).filter(|&it| found.sightings[it].is_open()).map(|it| (it, 0)));
        }
        let mut next = Wave::new();
        for ((_, position), Task { file, mut reasons, .. }) in wave {
            reasons.retain(|&(it, relays)| relays == 0 || relays < MOST_RELAYS && !found.is_settled(it));
            reasons.iter_mut().for_each(|reason| reason.1 += 1);
            if reasons.is_empty() {
                continue;
            }
            let mut holders = Vec::new();
            declared(program, file, position).iter().for_each(|name| program.holders(file, name, &mut holders));
            program.parse_ahead(&Vec::from_iter(holders.iter().map(|it| it.0)));
            for (user, name) in holders {
                let source = program.source(user);
                for at in source.code().mentioning(&name).iter().map(|&it| it as usize) {
                    if (user, at) != (file, position) && asked.insert((user, at, name.clone())) {
                        let task = next.entry((&source.path, at));
                        let task = task.or_insert(Task { file: user, wanted: Vec::new(), reasons: Vec::new() });
                        task.wanted.push(name.clone());
                        task.reasons.extend(&reasons);
                    }
                }
            }
        }
        wave = next;
    }
    for file in exporting_files(program) {
        let stem = program.source(file).path.file_stem().unwrap_or_default();
        surveyor.exported(file, stem).into_iter().for_each(|tool| found.add(program, tool, None));
    }
    found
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

/// The files that xmcp makes tools of: those in its folder of tools, and any other whose metadata is typed as a tool's.
fn exporting_files(program: &Program) -> Vec<FileId> {
    let packages = program.packages.folders.iter().filter_map(|folder| program.packages.at(folder));
    let folders: Vec<_> = packages.filter(|it| it.dependency("xmcp").is_some()).map(|it| it.folder.clone()).collect();
    let folders = folders.iter().flat_map(|folder| [folder.join("src").join("tools"), folder.join("tools")]);
    let mut files: Vec<_> =
        folders.flat_map(|it| Vec::from_iter(program.paths_below(&it))).map(|it| program.file_at(it)).collect();
    let is_typed =
        |file: &FileId| ["ToolMetadata", "xmcp"].iter().all(|word| program.source(*file).text.contains(word));
    let typed: Vec<_> =
        program.candidates.iter().copied().filter(|file| is_typed(file) && !files.contains(file)).collect();
    files.extend(typed);
    files
}
