//! Reads what a tool says of itself, in named exports or in the object that defines it.
//!
//! An app's tool files and `scan` share this reader: `definition` finds the object and its form, and `member_of` reads
//! one setting. They differ only in what they make of a doubt, which an app leaves to the runtime and a scan reports.

mod exports;
mod parts;

use toolc_syntax::{Doc, Name};

pub use self::exports::Listing;
pub(crate) use self::parts::{FUNCTION_KEYS, NAME_KEYS, Part, Parts, Places, SCHEMA_KEYS, Stated};
pub use self::parts::{PART_KEYS, ToolForm};
use crate::constants::{Closure, Evaluator, Kind, Library, Member, Object, Scope, Value};
use crate::{CallForm, FileId, Host, Site, export_comment};

/// An object such as `{ schema, run }`, or the one that a framework's function makes a tool of.
pub struct Definition<'v> {
    pub form: CallForm,
    pub site: Site,
    pub members: Object<'v>,
    /// It is the argument of a framework's function, such as `tool`.
    is_made: bool,
    /// The object itself, if a run has made it. A getter gets it as `this`.
    identity: Option<Value<'v>>,
}

/// What one tool is read from.
pub struct ToolSource<'v> {
    pub file: FileId,
    /// An export and the keys that lead from it to the tool. It is empty for a tool that is a whole file.
    pub path: &'v [Name],
    /// Of the export or the key, with what is there.
    pub found: Option<(Site, Value<'v>)>,
    pub definition: Option<Definition<'v>>,
    /// What xmcp has beside a function.
    metadata: Option<Definition<'v>>,
    key_comment: Option<&'v Doc>,
    /// The file's named exports may be settings of this tool.
    pub has_exports: bool,
}

pub struct Setting<'v> {
    /// Of the export, or of the member's value as it is written.
    pub site: Site,
    /// `None` for a named export.
    pub member: Option<&'static str>,
    pub value: Value<'v>,
}

/// A member of a definition.
struct DefinedMember<'v> {
    name: &'static str,
    /// Of the value as it is written.
    site: Site,
    part: Part<Value<'v>>,
}

impl Definition<'_> {
    fn has(&self, name: &str) -> bool {
        !matches!(self.members.get_written(name), Ok(None))
    }

    pub fn has_function(&self) -> bool {
        self.is_made || FUNCTION_KEYS.iter().any(|key| self.has(key))
    }

    /// Whether it counts as a tool under any export. A `run` alone is not enough, since a job or a client may have one.
    pub fn is_tool(&self) -> bool {
        self.is_made || self.has_function() && SCHEMA_KEYS.iter().chain(&["description"]).any(|key| self.has(key))
    }

    /// The members that may hold its schema. The first that is there does.
    pub fn schema_keys(&self) -> &'static [&'static str] {
        match self.form {
            // Before version 5, the SDK called it `parameters`.
            CallForm::AiSdk => &["inputSchema", "parameters"],
            CallForm::Mastra { .. } => &["inputSchema"],
            CallForm::LangChain => &["schema"],
            CallForm::RUN if self.has("run") && self.has("schema") => &["schema"],
            _ => &SCHEMA_KEYS,
        }
    }
}

impl<'v> ToolSource<'v> {
    /// It is a top-level function with nothing that describes it, and so the same in every evaluator.
    pub(crate) fn is_bare_function(&self) -> bool {
        let is_top_level = |closure: Closure| closure.scope == Scope::of(closure.scope.file);
        self.metadata.is_none()
            && matches!(self.found, Some((_, Value { kind: Kind::Function(Some(closure)), .. })) if is_top_level(closure))
    }

    pub fn is_whole_file(&self) -> bool {
        self.path.is_empty()
    }

    /// The checker reads only a default export, and only its `run` and its `schema`.
    pub fn suits_checker(&self) -> bool {
        let is_known = |it: &Definition| match it.form {
            CallForm::RUN => it.has("schema") || !SCHEMA_KEYS.iter().any(|key| it.has(key)),
            form => form == CallForm::AiSdk,
        };
        self.is_whole_file() && self.definition.as_ref().is_none_or(is_known)
    }

    /// The nearest doc comment that `is_wanted`.
    pub fn comment<'h: 'v>(&self, host: &dyn Host<'h>, is_wanted: fn(&Doc) -> bool) -> Option<&'v Doc> {
        match self.path {
            [] => export_comment(host, self.file, "default", is_wanted),
            [export] => export_comment(host, self.file, export, is_wanted),
            _ => self.key_comment.filter(|doc| is_wanted(doc)),
        }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub fn tool_source(&self, file: FileId, path: &'v [Name]) -> ToolSource<'v> {
        let (mut found, mut key_comment) = (self.export(file, path.first().map_or("default", Name::as_str)), None);
        for key in path.iter().skip(1) {
            let entries = found.map(|(_, holder)| exports::entries(&holder)).unwrap_or_default();
            let entry = entries.into_iter().find(|entry| entry.key == *key);
            key_comment = entry.as_ref().and_then(|entry| entry.doc);
            found = entry.map(|entry| (entry.site, self.force(entry.value)));
        }
        let definition = found.as_ref().and_then(|(_, value)| self.definition(value));
        let has_exports = path.is_empty() && !self.host.exports_only_default(file);
        let metadata = (has_exports && definition.is_none()).then(|| self.export(file, "metadata")).flatten();
        let metadata = metadata.and_then(|(_, it)| self.definition(&it)).filter(|it| !it.is_made);
        ToolSource { file, path, found, definition, metadata, key_comment, has_exports }
    }

    /// Any object is read as one, so that a default export without a function is told what it lacks.
    pub fn definition(&self, value: &Value<'v>) -> Option<Definition<'v>> {
        if let Kind::Cell(_) = value.kind {
            return self
                .definition(&self.view(value.clone()))
                .map(|it| Definition { identity: Some(value.clone()), ..it });
        }
        if let Kind::Object(members) = &value.kind {
            let has = |name| !matches!(members.get_written(name), Ok(None));
            let form = match FUNCTION_KEYS.into_iter().find(|key| has(key)) {
                _ if has("run") => CallForm::RUN,
                // The AI SDK's `tool` only returns its argument, so people also write the object alone.
                Some("execute") if has("inputSchema") => CallForm::AiSdk,
                key => key.map_or(CallForm::RUN, CallForm::Method),
            };
            return Some(Definition {
                form,
                site: value.site,
                members: members.clone(),
                is_made: false,
                identity: None,
            });
        }
        let (form, settings) = match self.library_call(value)? {
            (Library::AiSdk, name, &[settings]) if matches!(&*name, "tool" | "dynamicTool") => {
                (CallForm::AiSdk, settings)
            }
            (Library::LangChain, _, &[.., settings]) => (CallForm::LangChain, settings),
            (Library::Mastra { is_old }, _, &[settings]) => (CallForm::Mastra { is_old }, settings),
            _ => return None,
        };
        let Value { site, kind } = self.force(settings);
        let members = if let Kind::Object(members) = kind { members } else { Object(vec![Member::Unknown(site)]) };
        Some(Definition { form, site, members, is_made: true, identity: None })
    }

    /// The export called `name`, or else that member of the definition. `None` if it is `undefined` as a member.
    pub fn setting(&self, source: &ToolSource<'v>, name: &'static str) -> Option<Setting<'v>> {
        if source.has_exports && self.host.value_export(source.file, name).is_some() {
            return self.export(source.file, name).map(|(site, value)| Setting { site, member: None, value });
        }
        match (&source.definition, name) {
            (Some(definition), "schema") => self.member_setting(definition, definition.schema_keys()),
            (Some(definition), _) => self.member_setting(definition, &[name]),
            (None, "description" | "title" | "annotations") => self.member_setting(source.metadata.as_ref()?, &[name]),
            (None, _) => None,
        }
    }

    /// The name that the tool gives itself.
    pub fn own_name(&self, source: &ToolSource<'v>) -> Option<Setting<'v>> {
        match &source.definition {
            Some(definition) => self.member_setting(definition, &NAME_KEYS),
            None => self.member_setting(source.metadata.as_ref()?, &["name"]),
        }
    }

    /// An app's runtime reads the loaded definition again, so an unknown spread is taken not to set the member.
    fn member_setting(&self, definition: &Definition<'v>, keys: &[&'static str]) -> Option<Setting<'v>> {
        let member = self.member_of(definition, keys)?;
        let (site, value) = match member.part.doubt.and_then(|_| definition.members.get_written(member.name).err()) {
            Some(cause) => (cause, Value::unknown(cause)),
            None => (member.site, member.part.value),
        };
        (!matches!(value.kind, Kind::Undefined)).then_some(Setting { site, member: Some(member.name), value })
    }

    /// The first of `keys` that the definition has, even if only on a condition. It passes over `undefined`.
    fn member_of(&self, definition: &Definition<'v>, keys: &[&'static str]) -> Option<DefinedMember<'v>> {
        let members = &definition.members;
        keys.iter().find_map(|&name| {
            let condition = members.get_written(name).transpose()?.err();
            let field = members.0.iter().rev().find_map(|member| match member {
                Member::Field { name: own, key, value, .. } if own == name => Some((*key, *value)),
                _ => None,
            });
            let Some((key, written)) = field else {
                return condition.map(|site| DefinedMember { name, site, part: Part::given(Value::unknown(site)) });
            };
            let value = if written.getter().is_some() {
                let copy = || Value { site: definition.site, kind: Kind::Object(members.clone()) };
                self.member(definition.identity.clone().unwrap_or_else(copy), name, key)
            } else {
                self.force(written)
            };
            let is_absent = matches!(value.kind, Kind::Undefined) && condition.is_none();
            let part = Part { key, value, doubt: members.get(name).err() };
            (!is_absent).then_some(DefinedMember { name, site: written.site(), part })
        })
    }
}
