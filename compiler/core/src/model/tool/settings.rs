//! Reads what a tool says of itself, in named exports or in the object that it default-exports.

use serde_json::{Map, Value as Json};
use toolc_types::constants::Limit;
use toolc_types::{CallForm, Definition, Host, Setting, tool_comment};

use super::exports::wrong_kind;
use crate::diagnostics::{Code, Diagnostic, or_choices};
use crate::disk::File;
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::values::{Evaluator, Kind, Value};

const HINTS: [&str; 5] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint", "title"];
/// How frameworks let a tool ask for approval. `runtime/pipeline/scope.ts` reads the first three from a definition too.
const APPROVAL_FLAGS: [&str; 4] = ["needsApproval", "requireApproval", "requiresApproval", "approve"];
const CONSTANT: &str = "build it from literals, templates and `const`s";

pub(super) struct Settings<'a, 'db> {
    pub(super) host: &'a FileHost<'db>,
    pub(super) evaluator: Evaluator<'a, 'db>,
    pub(super) definition: Option<Definition<'db>>,
    /// They keep no artifact of `typegen` from being written.
    pub(super) checks: Vec<Diagnostic>,
}

impl<'a, 'db> Settings<'a, 'db> {
    pub(super) fn new(host: &'a FileHost<'db>) -> Self {
        let evaluator = Evaluator::for_tool(host);
        Settings { host, definition: evaluator.definition(host.home), evaluator, checks: Vec::new() }
    }

    fn get(&self, name: &'static str) -> Option<Setting<'db>> {
        self.evaluator.setting(self.host.home, self.definition.as_ref(), name)
    }

    /// Its `description`, or else the doc comment of its default export.
    pub(super) fn description(&mut self) -> Result<Box<str>, Diagnostic> {
        let is_ai_sdk = self.definition.as_ref().is_some_and(|it| it.form == CallForm::AiSdk);
        match self.get("description") {
            Some(Setting { value: Value { kind: Kind::String(text), .. }, .. }) if !text.is_empty() => {
                return Ok(text.as_str().into());
            }
            Some(Setting { value: Value { kind: Kind::Broken(file), .. }, .. }) => {
                return Err(broken_file(self.host.db, File::from(file)));
            }
            Some(Setting { value, .. })
                if value.is_unknown()
                    && let Some((limit, site)) = self.evaluator.limit() =>
            {
                return Err(Diagnostic::new(Code::TooLarge, format!("`description` {limit}"))
                    .at(site)
                    .help(Limit::HELP));
            }
            Some(Setting { site, member, value }) if value.is_unknown() && (member.is_none() || is_ai_sdk) => {
                let mut error =
                    Diagnostic::new(Code::UnknownDescription, "`description` can't be known without running the code");
                if value.site.file != site.file {
                    error = error.note(site, "exported here");
                }
                return Err(error
                    .at(value.site)
                    .help("build it from string literals, templates and `const`s, or use a doc comment"));
            }
            Some(Setting { value, .. }) if !matches!(value.kind, Kind::String(_) | Kind::Undefined) => {
                self.ignore(&value, "`description`", "a string");
            }
            _ => {}
        }
        Ok(tool_comment(self.host, self.host.home, |doc| !doc.text.is_empty())
            .map(|doc| doc.text.clone())
            .unwrap_or_default())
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
        let Some(Setting { value, .. }) = self.evaluator.setting(self.host.home, None, "timeoutMs") else {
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

    /// An app may have had such an export for its own use, so this is only a warning.
    fn ignore(&mut self, value: &Value, subject: &str, expected: &str) {
        let warning = match wrong_kind(self.host, value, subject, expected, &format!("write {expected}")) {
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
        let Some(Definition { form, members, .. }) = &self.definition else { return };
        for (name, key, _) in members.fields() {
            let is_shadowed = || {
                self.host.value_export(self.host.home, if name == "inputSchema" { "schema" } else { name }).is_some()
            };
            let help = match (form, name.as_str()) {
                (_, name) if APPROVAL_FLAGS[..3].contains(&name) => continue,
                (_, "description" | "schema" | "inputSchema" | "outputSchema" | "title" | "annotations")
                    if is_shadowed() =>
                {
                    "the named export counts in its place: remove one of the two".into()
                }
                (_, "display" | "returnDirect" | "timeoutMs") if !is_shadowed() => {
                    format!("export it by name: `export const {name} = …`")
                }
                (CallForm::RunObject, "inputSchema" | "parameters") => {
                    "the member that validates calls is called `schema`".into()
                }
                (
                    CallForm::AiSdk,
                    "description" | "inputSchema" | "parameters" | "outputSchema" | "title" | "annotations",
                )
                | (CallForm::AiSdk, "execute" | "type") => continue,
                (CallForm::AiSdk, _) => {
                    "only the AI SDK's own runtime knows it: remove it, or do its work in `execute`".into()
                }
                _ => continue,
            };
            self.checks
                .push(Diagnostic::new(Code::IgnoredExport, format!("this `{name}` has no effect")).at(key).help(help));
        }
    }
}
