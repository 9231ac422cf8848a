//! Guards that are written where the runtime would not look for them.

use toolc_syntax::ExprKind;
use toolc_types::Host;

use super::reader::{Named, Reader};
use crate::diagnostics::{Code, Diagnostic, did_you_mean};
use crate::values::{Kind, Object, Value};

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

const GUARDS: [&str; 4] = ["only", "deny", "approve", "constrain"];

fn has_field(object: &Object, names: &[&str]) -> bool {
    object.fields().iter().any(|(name, ..)| names.contains(&name.as_str()))
}

/// Whether a plain object has settings that only `agent()` puts into effect. A graph's `tools` are a list.
pub(super) fn is_unmade_descriptor(object: &Object, tools: &Value) -> bool {
    has_field(object, &GUARDS)
        || has_field(object, &["delegation"])
        || matches!(&tools.kind, Kind::Object(tools) if has_field(tools, &GUARDS))
}

impl<'db> Reader<'_, 'db> {
    /// Reports the unknown settings that were meant to guard, and gives the rest.
    pub(super) fn stray_settings(&mut self, config: &Object<'db>) -> Vec<Named> {
        let mut strays = Vec::new();
        for (name, site, value) in config.fields().into_iter().filter(|(name, ..)| !SETTINGS.contains(&name.as_str())) {
            let holds_guard =
                || matches!(self.evaluator.force(value).kind, Kind::Object(it) if has_field(&it, &GUARDS));
            let help = if name == "permissions" {
                "put it in the config".into()
            } else if did_you_mean(name, &GUARDS).is_some() {
                "put it inside `tools`, as in `tools: { approve: [\"name\"] }`".into()
            } else if let Some(help) = did_you_mean(name, &["tools", "delegation"]) {
                help
            } else if holds_guard() {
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
        let diagnostic = match &value.kind {
            Kind::Object(_) => {
                Diagnostic::new(Code::BadScope, "these guards are never applied, since `agent()` did not make them")
                    .help("write `export default agent({ … })`, with `agent` imported from `toolc`")
            }
            Kind::Call { callee, .. }
                if callee.expr().is_some_and(|callee| callee.kind == ExprKind::Identifier("agent".into()))
                    && self.host.local(callee.site().file, "agent").is_none() =>
            {
                Diagnostic::new(Code::UnknownScope, "`agent` is called, but it is not imported")
                    .help("add `import { agent } from \"toolc\"`")
            }
            _ => Diagnostic::new(
                Code::UnknownScope,
                "this route's scope can't be known, because it is no plain call of `agent()`",
            )
            .help(
                "default-export `agent({ … })`, with `agent` imported from `toolc` or `@b4run/sdk`\n\
                     to share settings, spread them first: `agent({ ...settings(), tools: { … } })`",
            ),
        };
        diagnostic.at(value.site)
    }
}
