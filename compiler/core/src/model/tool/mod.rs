//! A tool, compiled: its description, its schema and how it is called.

mod entry;
mod exports;
mod faults;
mod roster;
mod settings;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::Serialize;
use toolc_macros::query;
use toolc_syntax::Name;
use toolc_types::{Checked, Derived, Exported, FaultKind, FileKind, Host, Invocation, Listing, Options, Reading, Site};
use twox_hash::XxHash3_64;

pub(crate) use self::entry::Member;
use self::exports::Extras;
pub(crate) use self::exports::{Holder, ICONS};
pub(crate) use self::faults::field_path;
use self::faults::{diagnose, diagnose_output};
pub(crate) use self::roster::settle_names;
use self::settings::Settings;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Failure, File};
use crate::model::config::wants_output_schemas;
use crate::model::route::tool_name;
use crate::model::tool_files::shared_tools;
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::program::modules::outline_to_drop;
use crate::program::project::Project;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tool {
    pub(crate) file: File,
    /// See [`toolc_types::ToolSource::path`].
    pub(crate) path: Box<[Name]>,
    /// Of its definition.
    pub(crate) site: Option<Site>,
    /// If the file has several tools, the path of each as JSON. This `Tool` then holds only the file's own diagnostics.
    parts: Box<[String]>,
    pub(crate) name: Name,
    /// The names that its file and its export would give it, if it has another.
    other_names: Box<[Name]>,
    pub(crate) description: Box<str>,
    pub(crate) call: Option<Invocation>,
    pub(crate) exported: Option<Exported>,
    pub(crate) extras: Extras,
    pub(crate) engine: Engine,
    /// The tool's member of `tools.json`.
    pub(crate) entry: Box<str>,
    /// Of `entry`.
    pub(crate) digest: u64,
    members: entry::Places,
    /// The path and the type of each thing that the schema leaves out, for having no JSON value.
    pub(crate) left_out: Box<[(String, String)]>,
    /// Errors. With any, the routes that have this tool keep their old artifacts.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What the tool's schemas lack. Whoever writes the schemas reports these.
    pub(crate) warnings: Vec<Diagnostic>,
    /// The native evaluator declined, and `diagnostics` says so. The checker's answer replaces this tool.
    pub(crate) is_declined: bool,
    pub(crate) suits_checker: bool,
    /// Its one error is that the file has no tool.
    pub(crate) is_absent: bool,
}

/// What made a tool's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Native,
    Checker,
    /// The tool exports it as `schema`.
    Exported,
}

/// The tool in `file`, as the native evaluator sees it.
///
/// Reads only the declarations that its input and description reach, so editing their neighbours, or any function
/// body, does not rerun it.
#[query(fact = Tools)]
pub(crate) fn native_tool(db: &dyn Db, project: Project, file: File) -> Arc<Tool> {
    let outline = outline_to_drop(db, file);
    let options = Options { wants_output: wants_output_schemas(db, project), ..Options::default() };
    let tool = Tool::new(FileHost::with_outline(db, project, file, Some(&outline)), file, options);
    // A deleted tool may be compiled once more before its route is updated. That run is not counted.
    if tool.parts.is_empty() && (!outline.is_broken || *file.text(db) != Err(Failure::Missing)) {
        db.note_run("tool", file);
    }
    Arc::new(tool)
}

/// One of several in a file. It reads that file by declarations, so editing another tool does not rerun it.
#[query(fact = Tools)]
fn tool_in_file(db: &dyn Db, project: Project, file: File, path: &str) -> Arc<Tool> {
    let path: Vec<Name> = serde_json::from_str(path).expect("`Tool::new` wrote it");
    let options = Options { path: &path, wants_output: wants_output_schemas(db, project), ..Options::default() };
    let tool = Tool::new(FileHost::with_outline(db, project, file, None), file, options);
    if tool.site.is_some() {
        db.note_run("tool", file);
    }
    Arc::new(tool)
}

/// A tool's schemas as text, with what went wrong on the way.
struct Schemas {
    parameters: Option<String>,
    output: Option<String>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Schemas {
    fn write(host: &FileHost, derived: Derived) -> Schemas {
        let input = derived.call.map(|_| input_place(host.db, host.home.into(), derived.exported, derived.call));
        let (mut errors, mut warnings, mut found) = (Vec::new(), Vec::new(), derived.warnings);
        let parameters = derived.parameters.and_then(|it| entry::written(it, toolc_types::write_schema, &mut found));
        let parameters = parameters.unwrap_or_else(|faults| {
            errors.extend(faults.iter().map(|fault| diagnose(host, input.as_ref(), fault)));
            None
        });
        warnings.extend(found.drain(..).map(|warning| diagnose(host, input.as_ref(), &warning)));
        let output = derived.output.map(|it| entry::written(it?, toolc_types::write_output_schema, &mut found));
        let output = output.unwrap_or(Ok(None)).unwrap_or_else(|faults| {
            for diagnostic in diagnose_output(host, &faults) {
                if diagnostic.is_error() { &mut errors } else { &mut warnings }.push(diagnostic);
            }
            None
        });
        warnings.extend(found.iter().map(|warning| diagnose(host, None, warning)));
        Schemas { parameters, output, errors, warnings }
    }
}

/// `digest` stands for the entry, and for the fields that are part of it.
impl Hash for Tool {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Tool { file, call, exported, extras, engine, digest, left_out, diagnostics, warnings, is_declined, .. } =
            self;
        (&self.site, &self.parts, &self.other_names, self.suits_checker, self.is_absent).hash(state);
        (file, call, exported, extras, engine, digest, left_out, diagnostics, warnings, is_declined).hash(state);
    }
}

impl Tool {
    /// The checker answers for what the native evaluator declines.
    pub(crate) fn from_checker(db: &dyn Db, project: Project, file: File, checked: &Checked) -> Tool {
        let options =
            Options { wants_output: wants_output_schemas(db, project), checked: Some(checked), ..Options::default() };
        Tool::new(FileHost::new(db, project, file), file, options)
    }

    /// The tools of this file: itself, or its several parts. A file with parts is included too if it has errors of its
    /// own.
    pub(crate) fn with_parts<'db>(
        self: &'db Arc<Tool>,
        db: &'db dyn Db,
        project: Project,
    ) -> impl Iterator<Item = &'db Arc<Tool>> {
        let is_passed_over = self.is_absent
            && shared_tools(db, project).are_matches
            && shared_tools(db, project).files.contains(&self.file);
        let own = (!is_passed_over && (self.parts.is_empty() || !self.diagnostics.is_empty())).then_some(self);
        own.into_iter().chain(self.parts.iter().map(move |path| tool_in_file(db, project, self.file, path)))
    }

    /// Its definition is written in another file, which may export it too.
    pub(crate) fn is_passed_on(&self) -> bool {
        self.site.is_some_and(|site| site.file != self.file.id())
    }

    pub(crate) fn has_its_files_name(&self) -> bool {
        self.path.is_empty() && self.other_names.is_empty()
    }

    /// A member of its entry, as JSON.
    pub(crate) fn member(&self, member: Member) -> Option<&str> {
        let place = &self.members[member as usize];
        Some(&self.entry[place.start as usize..place.end as usize]).filter(|json| !json.is_empty())
    }

    /// The JSON Schema of the input. Absent after an error, or if only running the exported `schema` gives one.
    pub(crate) fn parameters(&self) -> Option<&str> {
        self.member(Member::Parameters)
    }

    /// As [`Self::parameters`], without the indent that it has in a manifest.
    pub(crate) fn pretty_parameters(&self) -> Option<String> {
        self.parameters().map(entry::unindented)
    }

    /// Whether running the file would tell more of its schema than [`Self::parameters`] does.
    pub(crate) fn hides_schema(&self) -> bool {
        self.exported.is_some_and(|exported| exported.reading != Reading::Whole)
    }

    pub(crate) fn new<'db>(host: FileHost<'db>, file: File, options: Options<'db>) -> Tool {
        let mut settings = Settings::new(&host, options.path);
        let Listing { paths, faults } = settings.listing();
        let (mut errors, skipped): (Vec<_>, Vec<_>) =
            faults.iter().map(|fault| diagnose(&host, None, fault)).partition(Diagnostic::is_error);
        let mut tool = Tool {
            file,
            path: options.path.into(),
            site: settings.source.definition.as_ref().map(|it| it.site),
            parts: paths.iter().map(|path| serde_json::json!(path).to_string()).collect(),
            name: tool_name(host.db, file).into(),
            other_names: Box::default(),
            description: Box::default(),
            call: None,
            exported: None,
            extras: Extras::default(),
            engine: Engine::Native,
            entry: Box::default(),
            digest: 0,
            members: Default::default(),
            left_out: Box::default(),
            diagnostics: Vec::new(),
            warnings: Vec::new(),
            is_declined: false,
            suits_checker: false,
            is_absent: false,
        };
        if paths.is_empty() && errors.is_empty() {
            tool.compile(&mut settings, options);
        } else {
            errors.extend(obstacle(&host));
            tool.diagnostics = errors;
        }
        tool.warnings.extend(skipped);
        tool
    }

    fn compile(&mut self, settings: &mut Settings, options: Options) {
        let (host, mut errors) = (settings.host, Vec::new());
        let is_renamed = settings.name(&mut self.name, &mut self.other_names);
        self.description = settings.description().unwrap_or_else(|error| {
            errors.push(error.affecting(host.home, None));
            Box::default()
        });
        settings.check_members();
        let (title, annotations) = (settings.title(), settings.annotations());

        let mut derived = toolc_types::derive(host, host.home, Options { source: Some(&settings.source), ..options });
        (self.call, self.exported) = (derived.call, derived.exported);
        self.engine = match derived.exported {
            _ if derived.is_checked => Engine::Checker,
            Some(_) => Engine::Exported,
            None => Engine::Native,
        };
        self.left_out = derived.left_out.drain(..).map(|it| (field_path(&it.path), it.name)).collect();
        let has_no_tool = derived.parameters.as_ref().is_err_and(|it| it.iter().all(|it| it.kind == FaultKind::NoTool));
        let mut schemas = Schemas::write(host, derived);
        errors.extend(obstacle(host).map_or(schemas.errors, |error| vec![error]));
        schemas.warnings.extend(settings.running_description.as_ref().map(|it| it.1.clone()));
        let is_definition = settings.source.definition.as_ref().is_some_and(|it| it.has_function());
        self.is_absent = has_no_tool && !is_definition && errors.iter().all(|it| it.code == Code::ToolShape);
        self.suits_checker = settings.source.suits_checker();
        for error in errors.iter_mut().filter(|error| error.code == Code::NeedsChecker) {
            self.is_declined = self.suits_checker && options.checked.is_none();
            if !self.suits_checker {
                error.help = "give the tool a schema, or default-export it with a `run` from a file of its own".into();
            }
        }
        self.extras = Extras::of(settings, &self.name, &self.description, schemas.output.is_some());
        // A warning would only distract from the tool's errors.
        if !errors.is_empty() {
            schemas.warnings.clear();
            self.extras.checks.retain(Diagnostic::is_error);
        }
        let all = errors.iter_mut().chain(&mut schemas.warnings).chain(&mut self.extras.checks);
        all.filter_map(|it| it.affected.as_mut().filter(|_| is_renamed))
            .for_each(|it| it.name = Some(self.name.clone()));
        let [title, annotations] = [title, annotations].map(|json| json.as_ref().map(entry::indented));
        (self.entry, self.members) =
            entry::render(&self.name, &self.description, [title, annotations, schemas.parameters, schemas.output]);
        self.digest = XxHash3_64::oneshot(self.entry.as_bytes());
        (self.diagnostics, self.warnings) = (errors, schemas.warnings);
    }
}

/// Where a tool's input is declared.
pub(crate) fn input_place(db: &dyn Db, file: File, exported: Option<Exported>, call: Option<Invocation>) -> Place {
    let declared = exported.map(|it| it.site.into()).or(call.and_then(|it| it.origin).map(Place::from));
    declared.unwrap_or_else(|| Place::path(file.path(db)))
}

/// The error for a broken file that the tool reads. It replaces the tool's other errors, which it may have caused.
fn obstacle(host: &FileHost) -> Option<Diagnostic> {
    let broken = host.doubt.get().or((host.kind(host.home) == FileKind::Broken).then_some(host.home))?;
    Some(broken_file(host.db, File::from(broken)).affecting(host.home, None))
}
