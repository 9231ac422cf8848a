//! Where a tool says things of itself: in named exports, or in the object that it default-exports.

mod parts;

pub use self::parts::ToolForm;
pub(crate) use self::parts::{FUNCTION_KEYS, NAME_KEYS, Part, Parts, SCHEMA_KEYS, Stated};
use crate::constants::{Evaluator, Kind, Library, Object, Value};
use crate::{CallForm, FileId, Site};

/// A default export such as `{ schema, run }`, or the argument of the AI SDK's `tool(…)`.
pub struct Definition<'v> {
    pub form: CallForm,
    pub site: Site,
    pub members: Object<'v>,
}

pub struct Setting<'v> {
    /// Of the export or the member.
    pub site: Site,
    /// `None` for a named export.
    pub member: Option<&'static str>,
    pub value: Value<'v>,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub fn definition(&self, file: FileId) -> Option<Definition<'v>> {
        let (_, mut value) = self.export(file, "default")?;
        let mut is_ai_sdk = false;
        if let Some((Library::AiSdk, name, &[settings])) = self.library_call(&value)
            && matches!(name.as_str(), "tool" | "dynamicTool")
        {
            (is_ai_sdk, value) = (true, self.force(settings));
        }
        let members = match value.kind {
            Kind::Object(members) => members,
            _ if is_ai_sdk => Object(vec![crate::constants::Member::Unknown(value.site)]),
            _ => return None,
        };
        let has = |name| !matches!(members.get_written(name), Ok(None));
        // `tool` only returns its argument, so people also write the object alone.
        let is_ai_sdk = is_ai_sdk || !has("run") && has("execute") && has("inputSchema");
        Some(Definition {
            form: if is_ai_sdk { CallForm::AiSdk } else { CallForm::RunObject },
            site: value.site,
            members,
        })
    }

    /// The export called `name`, or else that member of the definition. `None` if it is `undefined` as a member.
    pub fn setting(
        &self,
        file: FileId,
        definition: Option<&Definition<'v>>,
        name: &'static str,
    ) -> Option<Setting<'v>> {
        if self.host.value_export(file, name).is_some() {
            return self.export(file, name).map(|(site, value)| Setting { site, member: None, value });
        }
        let definition = definition?;
        let aliases = match (definition.form, name) {
            // Before version 5, the SDK called it `parameters`.
            (CallForm::AiSdk, "schema") => &["inputSchema", "parameters"][..],
            _ => &[name],
        };
        aliases.iter().find_map(|&member| {
            let (site, value) = match definition.members.get_written(member).transpose()? {
                Ok(written) => (written.site(), self.force(written)),
                Err(cause) => (cause, Value::unknown(cause)),
            };
            (!matches!(value.kind, Kind::Undefined)).then_some(Setting { site, member: Some(member), value })
        })
    }
}
