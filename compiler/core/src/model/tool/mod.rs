//! A tool file, compiled: its description, its schema and how it is called.

mod entry;
mod exports;
mod faults;
mod settings;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::Serialize;
use toolc_macros::query;
use toolc_syntax::Name;
use toolc_types::{Call, Checked, Derived, Exported, FileKind, Host, Options, Reading};
use twox_hash::XxHash3_64;

pub(crate) use self::entry::Member;
pub(crate) use self::exports::ICONS;
use self::exports::{Extras, langchain_tool};
pub(crate) use self::faults::field_path;
use self::faults::{diagnose, diagnose_output};
use self::settings::Settings;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Failure, File};
use crate::model::config::wants_output_schemas;
use crate::model::route::tool_name;
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::program::modules::outline_to_drop;
use crate::program::project::Project;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tool {
    pub(crate) file: File,
    pub(crate) name: Name,
    pub(crate) description: Box<str>,
    pub(crate) call: Option<Call>,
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
    // A tool that was deleted may be asked for once more, before its route has heard of that.
    if !outline.is_broken || *file.text(db) != Err(Failure::Missing) {
        db.note_run("tool", file);
    }
    let options = Options { wants_output: wants_output_schemas(db, project), ..Options::default() };
    Arc::new(Tool::new(FileHost::with_outline(db, project, file, &outline), file, options))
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
        let declared = derived.exported.map(|exported| Place::from(exported.site));
        let input = derived.call.map(|call| {
            declared
                .or(call.origin.map(Place::from))
                .unwrap_or_else(|| Place::path(File::from(host.home).path(host.db)))
        });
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
        (file, call, exported, extras, engine, digest, left_out, diagnostics, warnings, is_declined).hash(state);
    }
}

impl Tool {
    /// The checker answers for what the native evaluator declines.
    pub(crate) fn from_checker(db: &dyn Db, project: Project, file: File, checked: &Checked) -> Tool {
        let options =
            Options { wants_output: wants_output_schemas(db, project), checked: Some(checked), prefers_checker: false };
        Tool::new(FileHost::new(db, project, file), file, options)
    }

    /// The checker answers for the input in any case.
    pub(crate) fn second_opinion(db: &dyn Db, project: Project, file: File, checked: &Checked) -> Tool {
        Tool::new(
            FileHost::new(db, project, file),
            file,
            Options { wants_output: false, checked: Some(checked), prefers_checker: true },
        )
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

    fn new(host: FileHost, file: File, options: Options) -> Tool {
        let (name, mut settings) = (tool_name(host.db, file), Settings::new(&host));
        let (description, mut errors) = match settings.description() {
            Ok(description) => (description, Vec::new()),
            Err(error) => (Box::default(), vec![error.affecting(host.home, None)]),
        };
        settings.check_members();
        let (title, annotations) = (settings.title(), settings.annotations());

        let mut derived = toolc_types::derive(&host, host.home, options);
        let (call, exported, engine) = (derived.call, derived.exported, engine_of(&derived));
        let left_out =
            std::mem::take(&mut derived.left_out).into_iter().map(|it| (field_path(&it.path), it.name)).collect();
        let mut schemas = Schemas::write(&host, derived);
        match obstacle(&settings, call) {
            Some(error) => errors.push(error.affecting(host.home, None)),
            None => errors.append(&mut schemas.errors),
        }
        let mut extras = Extras::of(settings, name, &description, schemas.output.is_some());
        // A warning would only distract from the tool's errors.
        if !errors.is_empty() {
            schemas.warnings.clear();
            extras.checks.retain(Diagnostic::is_error);
        }
        let [title, annotations] = [title, annotations].map(|json| json.as_ref().map(entry::indented));
        let (entry, members) =
            entry::render(name, &description, [title, annotations, schemas.parameters, schemas.output]);
        Tool {
            file,
            name: name.into(),
            description,
            call,
            exported,
            extras,
            engine,
            digest: XxHash3_64::oneshot(entry.as_bytes()),
            entry,
            members,
            left_out,
            is_declined: options.checked.is_none() && errors.iter().any(|error| error.code == Code::NeedsChecker),
            diagnostics: errors,
            warnings: schemas.warnings,
        }
    }
}

fn engine_of(derived: &Derived) -> Engine {
    match derived.exported {
        _ if derived.is_checked => Engine::Checker,
        Some(_) => Engine::Exported,
        None => Engine::Native,
    }
}

/// The one error that makes all others of a tool moot.
fn obstacle(settings: &Settings, call: Option<Call>) -> Option<Diagnostic> {
    let host = settings.host;
    match host.doubt.get().or((host.kind(host.home) == FileKind::Broken).then_some(host.home)) {
        Some(broken) => Some(broken_file(host.db, File::from(broken))),
        None if call.is_none() => langchain_tool(host, &settings.evaluator),
        None => None,
    }
}
