//! Finds the code elsewhere in a repository that may change a tool whose own definition is fully known.

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_core::relative;
use toolc_core::scanning::{Code, ScanDiagnostic};
use toolc_types::constants::Limit;
use toolc_types::{Naming, Site, ToolForm};

use super::{Named, package_of};
use crate::program::{Position, Program};
use crate::search::{Found, Sighted};

/// The code that affects what a server lists, and that can't be followed.
pub(super) struct Unfollowed<'p, 's> {
    program: &'p Program<'s>,
    /// Each with its package.
    registrations: Vec<(Site, String, ToolForm)>,
    patches: Vec<(Site, String)>,
    /// The code that changes a tool after it is made, by the tool's site.
    amendments: FxHashMap<Position, Site>,
}

fn diagnostic(program: &Program, code: Code, site: Site, message: &str, help: &str) -> ScanDiagnostic {
    ScanDiagnostic { code, message: message.into(), help: help.into(), place: Some(program.place(site)), tool: None }
}

impl<'p, 's> Unfollowed<'p, 's> {
    /// It reports each registration whose tools have no names.
    pub fn among(
        program: &'p Program<'s>,
        found: &Found,
        sightings: &[&Sighted],
        diagnostics: &mut Vec<ScanDiagnostic>,
    ) -> Self {
        for &(limit, site) in &found.limits {
            let message = format!("this code {limit}, so tools may be missing");
            diagnostics.push(diagnostic(program, Code::UnknownTool, site, &message, Limit::HELP));
        }
        let (mut registrations, mut seen) = (Vec::new(), FxHashSet::default());
        for Sighted { tool, at, .. } in sightings {
            let cause = match tool.name {
                Naming::Unknown(site) if tool.form.is_registration() || tool.form == ToolForm::Made => site,
                Naming::Absent if tool.form.is_registration() => tool.site,
                _ => continue,
            };
            if seen.insert(at) {
                let source = program.source(cause.file);
                let (file, line) = (relative(&source.path, program.cwd), source.line(program.position(cause).1));
                let message = "which tools are registered here can't be known without running the code";
                let help = format!("their names come from {file}:{line}; build them from constants");
                diagnostics.push(diagnostic(program, Code::UnknownTool, tool.site, message, &help));
                let package = package_of(program, tool.site);
                registrations.extend(tool.form.is_registration().then_some((tool.site, package, tool.form)));
            }
        }
        let amendments = found.notes.amendments.iter().map(|it| (program.position(it.tool), it));
        let is_aimless = |tool: Position| found.sightings.iter().all(|it| it.at != tool);
        let aimless =
            amendments.clone().filter(|(tool, it)| it.is_of_some_tool && is_aimless(*tool)).map(|it| it.1.site);
        let patches =
            found.notes.patches.iter().copied().chain(aimless).map(|it| (it, package_of(program, it))).collect();
        Unfollowed {
            program,
            registrations,
            patches,
            amendments: amendments.map(|(tool, it)| (tool, it.site)).collect(),
        }
    }

    /// An unfollowed registration that may receive `definition`: one in its package, or in a dependency or a dependent.
    pub fn registration(&self, definition: &Named) -> Option<Site> {
        let package = |site: Site| self.program.packages.around(&self.program.source(site.file).path);
        let uses = |user, used| {
            package(user)
                .zip(package(used))
                .is_some_and(|(user, used)| used.name().and_then(|it| user.dependency(it)).is_some())
        };
        let own = definition.sighted.tool.site;
        let found = self.registrations.iter().find(|it| it.1 == definition.package);
        found.or_else(|| self.registrations.iter().find(|it| uses(own, it.0) || uses(it.0, own))).map(|it| it.0)
    }

    pub fn add_doubts(&self, named: &mut Named) {
        let (program, tool) = (self.program, &named.sighted.tool);
        let doubt = |site, message, help| diagnostic(program, Code::IncompleteTool, site, message, help);
        let mut doubts = Vec::new();
        let (message, help) = ("this changes a tool after it is made", "make the change where the tool is defined");
        doubts.extend(self.amendments.get(&named.sighted.at).map(|&site| doubt(site, message, help)));
        if matches!(tool.form, ToolForm::Written | ToolForm::Described | ToolForm::Declared) {
            let message = "the tools that this registers can't be followed, so they are shown as they are defined";
            let help = "it may change or leave out any of them; give it a list that is built from constants";
            doubts.extend(self.registration(named).map(|site| doubt(site, message, help)));
        } else if matches!(tool.form, ToolForm::Registered | ToolForm::Added) {
            let listings = self.registrations.iter().filter(|it| it.2 == ToolForm::Listed).map(|it| (it.0, &it.1));
            // What is registered inside an override has been through it.
            let is_outside = |patch: Site| {
                let (Position(file, start, end), at) = (program.position(patch), named.sighted.at);
                file != at.0 || !(start..end).contains(&at.1)
            };
            let patches = self.patches.iter().filter(|it| is_outside(it.0));
            let mut overrides = listings.chain(patches.map(|it| (it.0, &it.1)));
            let message = "this may change any of the tools that the server lists";
            let help = "make the change where each tool is registered";
            doubts.extend(overrides.find(|it| *it.1 == named.package).map(|it| doubt(it.0, message, help)));
        }
        let path = &program.source(tool.site.file).path;
        let [first, second] = ["@modelcontextprotocol/sdk", "@modelcontextprotocol/server"];
        let has_first_sdk = || {
            program.packages.is_dependency(path, first)
                || !program.packages.is_dependency(path, second) && program.is_imported(first)
        };
        if tool.has_wrapped_root && tool.form == ToolForm::Registered && has_first_sdk() {
            let message = "version 1 of the MCP SDK lists no fields for a schema that is not a library's plain object";
            let help = "pass an object schema, and check the rest in the tool";
            doubts.extend(tool.schema_site.map(|site| doubt(site, message, help)));
        }
        named.doubts.extend(doubts);
    }
}

pub(super) fn doubt_namesakes(program: &Program, named: &mut [Named]) {
    let key = |it: &Named| (it.text.0, it.name.clone());
    let incomplete: FxHashSet<_> = named.iter().filter(|it| !it.is_complete()).map(key).collect();
    for it in named.iter_mut().filter(|it| it.is_complete() && incomplete.contains(&key(it))) {
        let message = "this file has an incomplete tool of the same name, and either may be the one that is listed";
        let help = "give each tool a name of its own";
        it.doubts.push(diagnostic(program, Code::IncompleteTool, it.places[0], message, help));
    }
}
