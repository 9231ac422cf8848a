//! Reads what a tool says of itself, in named exports or in the object that defines it.

use serde_json::{Map, Value as Json};
use toolc_syntax::Name;
use toolc_types::constants::Limit;
use toolc_types::{CallForm, Definition, Host, Listing, Setting, ToolSource};

use super::exports::Holder;
use crate::diagnostics::{Code, Diagnostic, did_you_mean, or_choices};
use crate::disk::File;
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::values::{Evaluator, Kind, Value};

const HINTS: [&str; 5] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint", "title"];
/// How frameworks let a tool ask for approval. `runtime/pipeline/scope.ts` reads the first three from a definition too.
const APPROVAL_FLAGS: [&str; 4] = ["needsApproval", "requireApproval", "requiresApproval", "approve"];
const SHOWN: &str = "a server shows it; to have it in `tools.json` too, build it from strings, templates and `const`s";
const CONSTANT: &str = "build it from literals, templates and `const`s";

pub(super) struct Settings<'a, 'db> {
    pub(super) host: &'a FileHost<'db>,
    pub(super) evaluator: Evaluator<'a, 'db>,
    pub(super) source: ToolSource<'db>,
    /// With the warning about it.
    pub(super) running_description: Option<(Holder, Diagnostic)>,
    /// Reported by `check` and `build`. They don't keep `typegen` from writing.
    pub(super) checks: Vec<Diagnostic>,
}

impl<'a, 'db> Settings<'a, 'db> {
    pub(super) fn new(host: &'a FileHost<'db>, path: &'db [Name]) -> Self {
        let evaluator = Evaluator::for_tool(host);
        let source = evaluator.tool_source(host.home, path);
        Settings { host, evaluator, source, running_description: None, checks: Vec::new() }
    }

    /// It has no paths and no errors if the file is to be read as one tool.
    pub(super) fn listing(&self) -> Listing {
        let exports = match &self.source.found {
            _ if !self.source.may_be_several() => {
                return Listing { paths: Vec::new(), faults: Vec::from_iter(self.evaluator.as_factory(&self.source)) };
            }
            Some(_) => vec!["default".into()],
            None => self.host.export_names(self.host.home).unwrap_or_default(),
        };
        self.evaluator.tools_in(self.host.home, &exports)
    }

    fn get(&self, name: &'static str) -> Option<Setting<'db>> {
        self.evaluator.setting(&self.source, name)
    }

    /// A setting that the route's module passes on as it is. For a whole-file tool, only a named export counts.
    pub(super) fn passed_on(&self, name: &'static str) -> Option<Setting<'db>> {
        self.get(name).filter(|it| it.member.is_none() || !self.source.is_whole_file())
    }

    /// Replaces the file's `name` with the tool's, and lists the names that lose. Returns whether any does.
    pub(super) fn name(&mut self, name: &mut Name, others: &mut Box<[Name]>) -> bool {
        let own = self.evaluator.own_name(&self.source).and_then(|Setting { value, member, .. }| match value.kind {
            Kind::String(own) if !own.is_empty() => Some(own),
            Kind::Number(_) if member == Some("id") => None,
            _ => {
                self.ignore(&value, &format!("`{}`", member.unwrap_or_default()), "a name");
                None
            }
        });
        let by_place = self.source.name_by_place().cloned();
        let Some(chosen) = own.or(by_place.clone()).filter(|chosen| chosen != name) else { return false };
        let lost = [Some(std::mem::replace(name, chosen)), by_place, self.source.path.first().cloned()];
        *others = lost.into_iter().flatten().filter(|other| other != name).collect();
        true
    }

    /// Its `description`, or else its doc comment.
    pub(super) fn description(&mut self) -> Result<Box<str>, Diagnostic> {
        if let Some(Setting { site, member, value }) = self.get("description") {
            match &value.kind {
                Kind::String(text) if !text.is_empty() => return Ok(text.as_str().into()),
                Kind::String(_) | Kind::Undefined => {}
                &Kind::Broken(file) => return Err(broken_file(self.host.db, File::from(file))),
                _ if value.is_unknown()
                    && let Some((limit, site)) = self.evaluator.limit() =>
                {
                    let error = Diagnostic::new(Code::TooLarge, format!("`description` {limit}"));
                    return Err(error.at(site).help(Limit::HELP));
                }
                _ if value.is_unknown() || member.is_some() && value.may_be_function() => {
                    let message = "`description` is known only when it runs, so `tools.json` does not have it";
                    let mut warning = Diagnostic::new(Code::UnknownDescription, message).at(value.site).help(SHOWN);
                    if value.site.file != site.file {
                        warning = warning.note(site, "exported here");
                    }
                    let holder = match (member, &self.source.definition) {
                        (None, _) => Holder::File,
                        (_, Some(_)) => Holder::Definition,
                        (_, None) => Holder::Metadata,
                    };
                    self.running_description = Some((holder, warning.affecting(self.host.home, None)));
                }
                _ => self.ignore(&value, "`description`", "a string"),
            }
        }
        Ok(self.source.comment(self.host, |doc| !doc.text.is_empty()).map(|doc| doc.text.clone()).unwrap_or_default())
    }

    /// See [`super::exports::Extras::approval`]. An `approve` that is not `true` is likely to be a helper.
    pub(super) fn approval(&self) -> Option<(&'static str, bool)> {
        APPROVAL_FLAGS.into_iter().find_map(|flag| {
            let Setting { member, value, .. } = self.get(flag)?;
            let may_ask = match flag {
                "approve" => member.is_none() && matches!(value.kind, Kind::Boolean(true)),
                _ => !matches!(value.kind, Kind::Undefined | Kind::Boolean(false)),
            };
            may_ask.then_some((flag, member.is_none()))
        })
    }

    /// A `timeoutMs` that only exists at run time is checked there.
    pub(super) fn has_timeout(&mut self) -> bool {
        let Some(Setting { value, .. }) = self.passed_on("timeoutMs") else {
            return false;
        };
        let is_usable = value.is_unknown() || matches!(value.kind, Kind::Number(_));
        if !is_usable {
            self.ignore(&value, "`timeoutMs`", "a number of milliseconds");
        }
        is_usable
    }

    pub(super) fn title(&mut self) -> Option<Json> {
        let title = self.get("title")?.value;
        self.text(&title, "`title`")
    }

    /// MCP's hints. Clients act on them, so one that is misspelt is reported.
    pub(super) fn annotations(&mut self) -> Option<Json> {
        let value = self.get("annotations")?.value;
        let Kind::Object(object) = &value.kind else {
            self.ignore(&value, "`annotations`", "an object such as `{ readOnlyHint: true }`");
            return None;
        };
        if let Some(site) = object.doubt() {
            self.ignore(&Value { site, kind: Kind::Unknown }, "`annotations`", "");
            return None;
        }
        let mut hints = Map::new();
        for (name, key, hint) in object.fields() {
            let (hint, subject) = (self.evaluator.force(hint), format!("`annotations.{name}`"));
            let json = match (name.as_str(), &hint.kind) {
                (name, _) if !HINTS.contains(&name) => {
                    let warning = Diagnostic::new(Code::IgnoredExport, format!("MCP has no annotation `{name}`"));
                    self.checks.push(warning.at(key).help(or_choices(name, &HINTS)));
                    None
                }
                ("title", _) => self.text(&hint, &subject),
                (_, &Kind::Boolean(flag)) => Some(flag.into()),
                _ => {
                    self.ignore(&hint, &subject, "a boolean");
                    None
                }
            };
            hints.extend(json.map(|json| (name.to_string(), json)));
        }
        Some(hints).filter(|hints| !hints.is_empty()).map(Json::Object)
    }

    fn text(&mut self, value: &Value, subject: &str) -> Option<Json> {
        let Kind::String(text) = &value.kind else {
            self.ignore(value, subject, "a string");
            return None;
        };
        Some(text.as_str().into())
    }

    /// An app may have such an export for its own use, so this is only a warning.
    fn ignore(&mut self, value: &Value, subject: &str, expected: &str) {
        let warning = match self.wrong_kind(value, subject, expected, &format!("write {expected}")) {
            Some(wrong) if wrong.code == Code::ToolShape => Diagnostic { code: Code::IgnoredExport, ..wrong },
            Some(broken) => broken,
            None if matches!(value.kind, Kind::Undefined) => return,
            None => {
                let message = format!("{subject} can't be known without running the code, so it is left out");
                Diagnostic::new(Code::IgnoredExport, message).at(value.site).help(CONSTANT)
            }
        };
        self.checks.push(warning);
    }

    /// The members of the definition that toolc does not act on.
    pub(super) fn check_members(&mut self) {
        let Some(definition @ Definition { form, members, .. }) = &self.source.definition else { return };
        let (is_whole_file, schema) = (self.source.is_whole_file(), self.get("schema").and_then(|it| it.member));
        for (name, key, _) in members.fields() {
            let is_shadowed = || {
                let export = if definition.schema_keys().contains(&name.as_str()) { "schema" } else { name };
                is_whole_file && self.host.value_export(self.host.home, export).is_some()
            };
            let help = match (form, name.as_str()) {
                (_, name) if APPROVAL_FLAGS[..3].contains(&name) => continue,
                (
                    _,
                    "description" | "schema" | "inputSchema" | "parameters" | "outputSchema" | "title" | "annotations",
                ) if is_shadowed() => "the named export counts in its place: remove one of the two".into(),
                (_, "display" | "returnDirect" | "timeoutMs") if !is_whole_file => continue,
                (_, "display" | "returnDirect" | "timeoutMs") if !is_shadowed() => {
                    format!("export it by name: `export const {name} = …`")
                }
                (CallForm::Method(_), "schema" | "inputSchema" | "parameters")
                    if schema.is_some_and(|it| it != name) =>
                {
                    format!("`{}` counts in its place: remove one of the two", schema.unwrap_or_default())
                }
                (
                    CallForm::AiSdk,
                    "description" | "inputSchema" | "parameters" | "outputSchema" | "title" | "annotations",
                )
                | (CallForm::AiSdk, "execute" | "type" | "name" | "id") => continue,
                (CallForm::AiSdk, _) => {
                    "only the AI SDK's own runtime knows it: remove it, or do its work in `execute`".into()
                }
                _ => continue,
            };
            let warning =
                Diagnostic::new(Code::IgnoredExport, format!("this `{name}` has no effect")).at(key).help(help);
            self.checks.push(Diagnostic { concerns_guard: did_you_mean(name, &APPROVAL_FLAGS).is_some(), ..warning });
        }
    }
}
