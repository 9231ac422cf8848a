//! What a tool file exports beside its function, and what `check` has to say about it.

use toolc_types::{Host, Setting};

use super::settings::Settings;
use crate::diagnostics::{Code, Diagnostic, or_choices};
use crate::disk::File;
use crate::program::broken::broken_file;
use crate::values::{Kind, Value};

pub(crate) const ICONS: [&str; 10] =
    ["search", "read", "write", "run", "web", "memory", "plan", "agent", "think", "tool"];
const DISPLAY_KEYS: [&str; 5] = ["icon", "running", "done", "failed", "sources"];

/// Where a setting is at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    File,
    Definition,
    Metadata,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Extras {
    /// Only the running tool has its description.
    pub(crate) running_description: Option<Holder>,
    /// What the route's module takes as it is: named exports or, for one of several tools in a file, members.
    pub(crate) passed_on: Vec<&'static str>,
    /// `returnDirect` is known to be `true`.
    pub(crate) ends_run: bool,
    /// The setting by which the tool may ask for approval, and whether that is a named export.
    pub(crate) approval: Option<(&'static str, bool)>,
    /// Reported by `check` and `build`. They don't keep `typegen` from writing.
    pub(crate) checks: Vec<Diagnostic>,
}

impl Extras {
    /// A value that only exists at run time passes: the route's module takes it as it is.
    pub(super) fn of(settings: &mut Settings, name: &str, description: &str, has_output: bool) -> Extras {
        let approval = settings.approval();
        let has_timeout = settings.has_timeout();
        let [display, return_direct] =
            ["display", "returnDirect"].map(|it| settings.passed_on(it).map(|it: Setting| it.value));
        let mut checks = std::mem::take(&mut settings.checks);
        let Settings { host, source, running_description, .. } = &*settings;
        let lacks_description = description.trim().is_empty() && running_description.is_none();
        checks.extend(display.iter().flat_map(|display| settings.check_display(display)));
        if let Some(value) = return_direct.as_ref().filter(|it| !matches!(it.kind, Kind::Boolean(_))) {
            checks.extend(settings.wrong_kind(value, "`returnDirect`", "a boolean", "write `true` to end the run"));
        }
        checks = checks.into_iter().map(|it| it.affecting(host.home, None)).collect();
        if let Some(site) = source.found.as_ref().map(|it| it.0).filter(|_| lacks_description) {
            let message = format!("`{name}` has no description, so a model sees only its name");
            let help = match source.is_whole_file() {
                true => "put a `/** … */` comment above the default export, or export `description`",
                false => "give it a `description`",
            };
            checks.push(Diagnostic::new(Code::NoDescription, message).at(site).help(help));
        }
        let exports_output =
            has_output && source.is_whole_file() && host.value_export(host.home, "outputSchema").is_some();
        let exports = [
            ("display", display.is_some()),
            ("returnDirect", return_direct.is_some()),
            ("timeoutMs", has_timeout),
            ("outputSchema", exports_output),
        ];
        Extras {
            running_description: running_description.as_ref().map(|it| it.0),
            passed_on: exports.into_iter().filter_map(|(name, is_there)| is_there.then_some(name)).collect(),
            ends_run: return_direct.is_some_and(|it| matches!(it.kind, Kind::Boolean(true))),
            approval,
            checks,
        }
    }
}

impl<'db> Settings<'_, 'db> {
    pub(super) fn wrong_kind(&self, value: &Value, subject: &str, expected: &str, help: &str) -> Option<Diagnostic> {
        match value.kind {
            Kind::Broken(file) => Some(broken_file(self.host.db, File::from(file))),
            Kind::Undefined | Kind::Module(_) | Kind::Sdk(_) => None,
            _ if value.is_unknown() => None,
            _ => {
                let message = format!("{subject} must be {expected}, but is {}", value.noun());
                Some(Diagnostic::new(Code::ToolShape, message).at(value.site).help(help))
            }
        }
    }

    fn check_display(&self, display: &Value<'db>) -> Vec<Diagnostic> {
        let Kind::Object(object) = &display.kind else {
            let help = "write `{ icon, running, done, sources }`, with any of them left out";
            return Vec::from_iter(self.wrong_kind(display, "`display`", "an object", help));
        };
        let error = |message, site, help| Some(Diagnostic::new(Code::ToolShape, message).at(site).help(help));
        let errors = object.fields().into_iter().filter_map(|(name, key, value)| {
            if !DISPLAY_KEYS.contains(&name.as_str()) {
                return error(format!("`display` has no setting `{name}`"), key, or_choices(name, &DISPLAY_KEYS));
            }
            let value = self.evaluator.force(value);
            match (name.as_str(), &value.kind) {
                ("icon", Kind::String(icon)) if ICONS.contains(&icon.as_str()) => None,
                ("icon", Kind::String(icon)) => {
                    error(format!("`display.icon` can't be `{icon}`"), value.site, or_choices(icon, &ICONS))
                }
                ("icon", _) => self.wrong_kind(&value, "`display.icon`", "a string", &or_choices("", &ICONS)),
                (_, Kind::Function(_)) => None,
                _ => {
                    self.wrong_kind(&value, &format!("`display.{name}`"), "a function", "return it from one: `() => …`")
                }
            }
        });
        errors.collect()
    }
}
