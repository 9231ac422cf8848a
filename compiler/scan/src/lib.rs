//! Lists the tools of any repository, without running it.
//!
//! `walk` reads every source once and keeps the few whose text may have a site. `search` has the evaluator survey
//! their statements, and then the callers of whatever depends on a parameter. `catalog` makes one tool of all the
//! sightings of it. `program` is what the evaluator knows of the files: a scan runs once, so it needs no database.

mod apps;
mod catalog;
mod checks;
mod program;
mod revision;
mod search;
mod signs;
mod suspects;
mod walk;
mod xmcp;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use toolc_core::scanning::{Code, ScanDiagnostic, System, on_pool};
use toolc_core::{Driver, RenderedDiagnostic, apply_ignores};
use toolc_types::SchemaGap;

use self::program::Program;
pub use self::revision::Revision;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    /// From the working directory.
    pub file: String,
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub description: String,
    pub parameters: Arc<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Arc<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<Json>,
    pub is_complete: bool,
    pub tokens: usize,
    #[serde(skip)]
    origin: Origin,
}

/// A file, or bytes of it.
type Place = (Utf8PathBuf, Option<Range<usize>>);

struct Origin {
    /// The folder of the nearest `package.json`, from the working directory.
    package: String,
    place: Place,
    /// Where each field of the input is written, by the names that lead to it. The schema itself has none.
    fields: Vec<(Vec<String>, Place)>,
    /// Where the input's schema lacks what can't be known.
    gaps: Vec<SchemaGap>,
    is_schema_whole: bool,
    /// It is a tool of one of toolc's own apps.
    is_compiled: bool,
}

pub struct Scan {
    /// By file and line.
    pub tools: Vec<Tool>,
    diagnostics: Vec<ScanDiagnostic>,
    /// Has compiled the apps among the packages, and frames the diagnostics.
    driver: Driver,
    /// The files that may have `toolc-ignore` comments.
    commented: Vec<Utf8PathBuf>,
}

/// Scans `paths`, which are absolute, as `cwd` is. One that does not exist has no tools.
/// Another thread may follow `files_read`.
pub fn scan(system: Arc<dyn System>, cwd: &Utf8Path, paths: &[Utf8PathBuf], files_read: &AtomicUsize) -> Scan {
    on_pool(|| {
        let mut walked = walk::walk(&*system, cwd, paths, files_read);
        let commented = walked.files.iter().filter(|it| it.may_have_ignores).map(|it| it.path.clone()).collect();
        let mut diagnostics = std::mem::take(&mut walked.diagnostics);
        let program = Program::new(&*system, cwd, walked);
        let found = search::search(&program, &mut diagnostics);
        let mut tools = catalog::catalog(&program, found, &mut diagnostics);
        diagnostics.extend(program.diagnostics());
        let driver = apps::add_apps(system.clone(), &program, paths, &mut tools, &mut diagnostics);
        tools.sort_by(|left, right| (&left.file, left.line, &left.name).cmp(&(&right.file, right.line, &right.name)));
        tools.par_iter_mut().for_each(|tool| {
            tool.tokens = toolc_tokens::of_tool(&tool.name, &tool.description, Some(tool.parameters.get()));
        });
        // Freeing it would take time, and the process is about to exit.
        std::mem::forget(program);
        Scan { tools, diagnostics, driver, commented }
    })
}

impl Scan {
    pub fn tokens(&self) -> usize {
        self.tools.iter().map(|tool| tool.tokens).sum()
    }

    /// Those of the scan and of the checks that were made since, and the `toolc-ignore` comments that it can't judge.
    pub fn diagnostics(&self) -> (Vec<RenderedDiagnostic>, Vec<RenderedDiagnostic>) {
        let mut diagnostics = self.driver.render(&self.diagnostics, &self.commented);
        let is_sought = |code| matches!(code, Code::IncompleteTool | Code::UnknownTool | Code::SkippedFile);
        let unjudged = apply_ignores(&mut diagnostics, is_sought);
        (diagnostics, unjudged)
    }
}

impl Tool {
    /// The deepest field on `path` whose place is known, or else the schema or the tool.
    fn place_of(&self, path: &[String]) -> Place {
        let fields = self.origin.fields.iter().filter(|field| path.starts_with(&field.0));
        fields.max_by_key(|field| field.0.len()).map_or(&self.origin.place, |field| &field.1).clone()
    }

    fn affected(&self, field: Option<String>) -> Option<toolc_core::AffectedTool> {
        Some(toolc_core::AffectedTool { file: self.file.clone(), name: self.name.clone(), field })
    }
}
