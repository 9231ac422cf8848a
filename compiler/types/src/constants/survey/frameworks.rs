//! What frameworks fill in, or respell, of the definitions that they are given.

use serde_json::{Value as Json, json};
use toolc_syntax::{Name, Stance, visit_statements};

use crate::Site;
use crate::constants::{Closure, Evaluator, Kind, Value};
use crate::definition::{Part, Parts, Places, Stated};
use crate::libraries::Form;

fn json_part<'v>(json: Json, key: Site) -> Option<Part<Stated<'v>>> {
    Some(Part { key, value: Stated::Json(json, Places::default()), doubt: None })
}

/// OpenAI's agent SDK keeps only letters and digits.
fn with_openai_name(mut parts: Parts) -> Parts {
    if let Some(Part { value: Value { kind: Kind::String(name), .. }, .. }) = &mut parts.name {
        let kept = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('_', char::from);
        *name = name.encode_utf16().map(kept).collect();
    }
    parts
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// A tool without a description has its schema's, or else its name. Without an object it takes one string.
    pub(super) fn as_langchain_has_it(&self, mut parts: Parts<'v>) -> Parts<'v> {
        let Some(Part { key, value: name, .. }) = parts.name.clone() else { return parts };
        let (own, takes_text) = match parts.schema.as_ref().map(|it| &it.value) {
            None => (Ok(None), true),
            Some(Stated::Json(json, places)) => {
                let own = json["description"].as_str().map(Name::from);
                (if own.is_some() || places.unknown.is_empty() { Ok(own) } else { Err(()) }, json["type"] == "string")
            }
            Some(&Stated::Other(Value { kind: Kind::Schema(id), .. })) => {
                let schema = self.schemas.get(id);
                let own = schema.facets.as_ref().and_then(|it| it.description.clone());
                (if schema.gaps.is_empty() { Ok(own) } else { Err(()) }, matches!(schema.form, Form::String))
            }
            Some(_) => (Err(()), false),
        };
        let text = own.ok().and_then(|own| own.or_else(|| Some(name.text()? + " tool")));
        parts
            .description
            .get_or_insert(Part::given(Value { site: key, kind: text.map_or(Kind::Unknown, Kind::String) }));
        if takes_text {
            parts.schema = json_part(json!({ "type": "object", "properties": { "input": { "type": "string" } } }), key);
        }
        parts
    }

    /// A tool without a name has that of its function.
    pub(super) fn as_openai_has_it(&self, mut parts: Parts<'v>, definition: &Value<'v>) -> Parts<'v> {
        if parts.name.is_none() {
            let function = self.read(definition.clone(), "execute", definition.site);
            let name = if let Kind::Function(Some(closure)) = function.kind { self.name_of(closure) } else { None };
            parts = parts.named(Value { site: definition.site, kind: name.map_or(Kind::Unknown, Kind::String) });
        }
        with_openai_name(parts)
    }

    /// `asTool(settings)`, of an agent of OpenAI's or a runnable of LangChain's.
    pub(super) fn agent_as_tool(&self, settings: &Value<'v>) -> Option<Parts<'v>> {
        let (mut parts, members, site) = (self.snapshot(settings), self.members_of(settings)?, settings.site);
        let has = |key| self.written(&members, key).is_some();
        if !has("toolName") && !has("toolDescription") {
            return (has("name") && has("description") && has("schema")).then_some(parts);
        }
        parts.name.get_or_insert(Part::given(Value::unknown(site)));
        parts.description =
            Some(self.read(settings.clone(), "toolDescription", site)).filter(|it| !it.is_nullish()).map(Part::given);
        let input = json!({ "type": "object", "properties": { "input": { "type": "string" } }, "required": ["input"] });
        parts.schema = parts.schema.or(json_part(input, site));
        Some(with_openai_name(parts))
    }

    /// Its own name, or that of the variable or the field that it is written as.
    fn name_of(&self, closure: Closure<'v>) -> Option<Name> {
        let (body, code) = (self.body(closure)?, self.host.code(closure.scope.file));
        let mut found = body.own_name.clone();
        for block in code.statements.iter().chain(code.bodies.values().map(|it| &it.block)) {
            visit_statements(&block.statements, &mut |expr, stance| {
                for (signature, stance) in expr.functions(stance) {
                    let is_it = self.body(Closure { signature, ..closure }).is_some_and(|it| std::ptr::eq(it, body));
                    if let (true, Stance::Named(name)) = (is_it, stance) {
                        found.get_or_insert(name.into());
                    }
                }
            });
        }
        found
    }
}
