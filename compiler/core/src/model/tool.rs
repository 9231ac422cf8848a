//! A tool file, compiled: its description, its schema and how it is called.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use toolc_syntax::Name;
use toolc_types::{Call, Derived, Fault, FaultKind, FileId, FileKind, Host, Step};
use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::File;
use crate::disk::db::{Database, Db};
use crate::model::description::description;
use crate::model::route::tool_name;
use crate::model::tool_exports::{Extras, langchain_tool};
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::program::modules::{outline, parse};
use crate::program::project::Project;
use crate::text::{property, quote};
use crate::values::{Evaluator, Kind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tool {
    pub(crate) file: File,
    pub(crate) name: Name,
    pub(crate) description: Box<str>,
    pub(crate) call: Option<Call>,
    pub(crate) exports_schema: bool,
    pub(crate) extras: Extras,
    pub(crate) engine: Engine,
    /// The tool's member of `tools.json`. It is rendered once, because a shared tool is in every manifest.
    pub(crate) entry: Box<str>,
    /// Of `entry`.
    pub(crate) digest: u64,
    parameters: Option<Range<usize>>,
    /// Errors. With any, the routes that have this tool keep their old artifacts.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The native evaluator declined, and `diagnostics` says so. The checker's answer replaces this tool.
    pub(crate) is_declined: bool,
    pub(crate) reads: Box<[FileId]>,
}

/// What made a tool's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Native,
    Checker,
    /// The tool exports it as `schema`.
    Exported,
}

/// How far `parameters` is indented in a manifest.
const SCHEMA_INDENT: usize = 4;

/// The tool in `file`, as the native evaluator sees it.
///
/// Reads only the declarations that its input and description reach, so editing their neighbours, or any function
/// body, does not rerun it.
#[salsa::tracked]
pub(crate) fn tool(db: &dyn Db, project: Project, file: File) -> Arc<Tool> {
    compile(FileHost::new(db, project, file), file)
}

/// The tools in `files`. Parsing a few files and then evaluating them keeps each phase's code in the processor's cache.
///
/// Where no build will follow, salsa is not told of the tools, nor of their outlines. The next ones then reuse that
/// memory, which is much quicker than touching more. What tools share goes through queries either way.
pub(crate) fn tools(db: &Database, project: Project, files: &[File], is_last_build: bool) -> Vec<Arc<Tool>> {
    const BATCH: usize = 16;
    let batches = db.map(&files.chunks(BATCH).collect::<Vec<_>>(), |db, files| -> Vec<_> {
        if is_last_build {
            let outlines: Vec<_> = files.iter().map(|&file| parse(db, file)).collect();
            let compile = |(&file, outline)| compile(FileHost::outside_queries(db, project, file, outline), file);
            return files.iter().zip(&outlines).map(compile).collect();
        }
        files.iter().for_each(|&file| _ = outline(db, file));
        files.iter().map(|&file| tool(db, project, file).clone()).collect()
    });
    batches.into_iter().flatten().collect()
}

fn compile(host: FileHost, file: File) -> Arc<Tool> {
    host.db.note_run("tool", file);
    let derived = toolc_types::derive(&host, host.home);
    Arc::new(Tool::new(host, file, derived, Engine::Native))
}

impl Tool {
    pub(crate) fn from_checker(db: &dyn Db, project: Project, file: File, derived: Derived) -> Tool {
        Tool::new(FileHost::new(db, project, file), file, derived, Engine::Checker)
    }

    /// The JSON Schema of the input. Absent after an error, or if only the exported `schema` describes the input.
    pub(crate) fn parameters(&self) -> Option<&str> {
        self.parameters.clone().map(|range| &self.entry[range])
    }

    /// Whether the schema that is enforced is one that only running the file would give.
    pub(crate) fn hides_schema(&self) -> bool {
        self.exports_schema && !(self.engine == Engine::Exported && self.parameters.is_some())
    }

    /// As [`Self::parameters`], without the indent that it has in a manifest.
    pub(crate) fn pretty_parameters(&self) -> Option<String> {
        Some(self.parameters()?.replace(&format!("\n{:SCHEMA_INDENT$}", ""), "\n"))
    }

    fn new(host: FileHost, file: File, Derived { call, shape }: Derived, mut engine: Engine) -> Tool {
        let (db, id) = (host.db, host.home);
        let evaluator = Evaluator::new(&host);
        let mut diagnostics = Vec::new();
        let description = description(&host, &evaluator).unwrap_or_else(|diagnostic| {
            diagnostics.push(diagnostic.affecting(id, None));
            Box::default()
        });

        let exports_schema = host.value_export(id, "schema").is_some();
        let constant = exports_schema.then(|| constant_schema(&evaluator, id)).flatten();
        if constant.is_some() {
            engine = Engine::Exported;
        }
        let written =
            constant.map_or_else(|| shape.and_then(|shape| toolc_types::write_schema(&shape, SCHEMA_INDENT)), Ok);
        let (schema, mut faults) = written.map_or_else(|faults| (None, faults), |schema| (Some(schema), Vec::new()));
        let broken = host.doubt.get().or((host.kind(id) == FileKind::Broken).then_some(id));
        let foreign = call.is_none().then(|| langchain_tool(&host, &evaluator)).flatten();
        let is_declined = broken.is_none()
            && foreign.is_none()
            && engine != Engine::Checker
            && (faults.iter().any(is_decline) || (call.is_none() && faults.is_empty()));
        if exports_schema && call.is_some() {
            faults.retain(|fault| matches!(fault.kind, FaultKind::Broken(_)));
            if schema.is_none() {
                engine = Engine::Exported;
            }
        }
        match broken {
            Some(broken) => diagnostics.push(broken_file(db, host.read(broken)).affecting(id, None)),
            None if let Some(foreign) = foreign => diagnostics.push(foreign.affecting(id, None)),
            None => diagnostics.extend(faults.iter().map(|fault| diagnose(&host, call, fault))),
        }

        let name = tool_name(db, file);
        let mut extras = Extras::of(&host, &evaluator, name, &description);
        // A warning would only distract from the tool's errors.
        extras.checks.retain(|it| it.is_error() || diagnostics.is_empty());
        let mut entry =
            String::with_capacity(name.len() + description.len() + schema.as_ref().map_or(0, String::len) + 64);
        entry.extend(["  ", &quote(name), ": {\n    \"description\": ", &quote(&description)]);
        let parameters = schema.map(|schema| {
            entry.extend([",\n    \"parameters\": ", &schema]);
            entry.len() - schema.len()..entry.len()
        });
        entry.push_str("\n  }");
        let digest = xxh3_64(entry.as_bytes());
        Tool {
            file,
            name: name.into(),
            description,
            call,
            exports_schema,
            extras,
            engine,
            entry: entry.into(),
            digest,
            parameters,
            diagnostics,
            is_declined,
            reads: host.into_reads(),
        }
    }
}

fn is_decline(fault: &Fault) -> bool {
    fault.kind == FaultKind::Declined
}

/// The exported `schema`, if it is a JSON Schema written out in full.
fn constant_schema(evaluator: &Evaluator, file: FileId) -> Option<String> {
    let (_, value) = evaluator.export(file, "schema").filter(|(_, value)| matches!(value.kind, Kind::Object(_)))?;
    let text = serde_json::to_string_pretty(&evaluator.json(&value)?).ok()?;
    Some(text.replace('\n', &format!("\n{:SCHEMA_INDENT$}", "")))
}

fn diagnose(host: &FileHost, call: Option<Call>, fault: &Fault) -> Diagnostic {
    let code = match fault.kind {
        FaultKind::Broken(file) => return broken_file(host.db, host.read(file)).affecting(host.home, None),
        FaultKind::Declined => Code::NeedsChecker,
        FaultKind::UnresolvedImport => Code::UnresolvedImport,
        FaultKind::UnresolvedName => Code::UnresolvedName,
        FaultKind::NotJson => Code::NotJson,
        FaultKind::BadRoot => Code::BadRoot,
        FaultKind::InvalidType => Code::InvalidType,
        FaultKind::BadConstraint => Code::BadConstraint,
        FaultKind::TooLarge => Code::TooLarge,
        FaultKind::NotATool => Code::ToolShape,
    };
    let input = call.and_then(|call| call.origin).map(Place::from);
    let input = input.unwrap_or_else(|| Place::path(host.read(host.home).path(host.db)));
    let field = (fault.kind != FaultKind::NotATool && call.is_some()).then(|| (field_path(&fault.path), input.clone()));
    let diagnostic = Diagnostic::new(code, &fault.message).at(fault.origin.map_or(input, Place::from));
    diagnostic.help(&fault.help).affecting(host.home, field)
}

pub(crate) fn field_path(steps: &[Step]) -> String {
    const LONGEST: usize = 20;
    let spelled = steps.iter().take(LONGEST).map(|step| match step {
        Step::Field(name) if property(name) == name.as_str() => format!(".{name}"),
        Step::Field(name) => format!("[{}]", quote(name)),
        Step::Element => "[]".into(),
        Step::Entry => "[key]".into(),
    });
    ["input".into()].into_iter().chain(spelled).chain((steps.len() > LONGEST).then(|| "…".into())).collect()
}
