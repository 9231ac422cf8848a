//! Guards that are written where the runtime would not look for them.

use toolc_syntax::ExprKind;
use toolc_types::Host;

use super::reader::{Named, Reader};
use crate::diagnostics::{Code, Diagnostic, did_you_mean};
use crate::values::{Kind, Lazy, Object, Value};

pub(super) const SETTINGS: [&str; 12] = [
    "model",
    "systemPrompt",
    "description",
    "tools",
    "subagents",
    "delegation",
    "provider",
    "reasoning",
    "retry",
    "recursionLimit",
    "maxOutputTokens",
    "builtInTools",
];

pub(crate) const GUARDS: [&str; 4] = ["only", "deny", "approve", "constrain"];

pub(crate) fn has_field(value: &Value, names: &[&str]) -> bool {
    matches!(&value.kind, Kind::Object(object) if object.fields().iter().any(|it| names.contains(&it.0.as_str())))
}

/// Whether a plain object has settings that only `agent()` puts into effect. A graph's `tools` are a list.
pub(super) fn is_unmade_descriptor(object: &Value, tools: &Value) -> bool {
    has_field(object, &GUARDS) || has_field(object, &["delegation"]) || has_field(tools, &GUARDS)
}

impl<'db> Reader<'_, 'db> {
    /// Reports the unknown settings that were meant to guard, and gives the rest.
    pub(super) fn stray_settings(&mut self, config: &Object<'db>) -> Vec<Named> {
        let mut strays = Vec::new();
        for (name, site, value) in config.fields().into_iter().filter(|(name, ..)| !SETTINGS.contains(&name.as_str())) {
            let help = if name == "permissions" {
                "put it in the config".into()
            } else if did_you_mean(name, &GUARDS).is_some() {
                "put it inside `tools`, as in `tools: { approve: [\"name\"] }`".into()
            } else if let Some(help) = did_you_mean(name, &["tools", "delegation"]) {
                help
            } else if has_field(&self.evaluator.force(value), &GUARDS) {
                "call it `tools`".into()
            } else {
                strays.push(Named { name: name.clone(), site });
                continue;
            };
            let message = format!("`agent()` has no setting `{name}`, so it guards nothing");
            self.errors.push(Diagnostic::new(Code::BadScope, message).at(site).help(help));
        }
        strays
    }

    /// Why the route's export, which is no call of the SDK's `agent`, can't serve.
    pub(super) fn not_a_descriptor(&self, value: &Value<'db>) -> Diagnostic {
        let is_agent = |callee: &Lazy| callee.expr().is_some_and(|it| it.kind == ExprKind::Identifier("agent".into()));
        let (message, help) = match &value.kind {
            Kind::Object(_) => (
                "these guards are never applied, since `agent()` did not make them",
                "write `export default agent({ … })`, with `agent` imported from `toolc`",
            ),
            Kind::Call { callee, .. } if is_agent(callee) && self.host.local(callee.site().file, "agent").is_none() => {
                ("`agent` is called, but it is not imported", "add `import { agent } from \"toolc\"`")
            }
            _ => (
                "this route's scope can't be known, because it is no plain call of `agent()`",
                "default-export `agent({ … })`, with `agent` imported from `toolc` or `@b4run/sdk`\n\
                 to share settings, spread them first: `agent({ ...settings(), tools: { … } })`",
            ),
        };
        let code = if matches!(value.kind, Kind::Object(_)) { Code::BadScope } else { Code::UnknownScope };
        Diagnostic::new(code, message).at(value.site).help(help)
    }
}
