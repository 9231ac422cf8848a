//! The objects that are tools by their shape, and the records whose keys name tools.

use toolc_syntax::{Expr, Name};

use super::leads::written_name;
use super::sites::LISTING;
use crate::constants::heap::CellId;
use crate::constants::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::definition::{FUNCTION_KEYS, NAME_KEYS, SCHEMA_KEYS};
use crate::{Site, ToolForm};

/// Frameworks define these as they do a tool, with a name, a description, a schema and a function.
const OTHER_THINGS: [&str; 11] = [
    "Prompt",
    "Resource",
    "ResourceTemplate",
    "Step",
    "Workflow",
    "Command",
    "Route",
    "Endpoint",
    "Job",
    "Scorer",
    "Flow",
];

/// Whether a function of this name, such as `registerPrompt` or `createStep`, takes the definition of one of those.
pub fn makes_other_thing(name: &str) -> bool {
    let noun = ["register", "add", "create", "define"].iter().find_map(|verb| name.strip_prefix(verb)).unwrap_or(name);
    let is_it = |noun: &str| OTHER_THINGS.iter().any(|it| it.eq_ignore_ascii_case(noun));
    is_it(noun) || noun.strip_suffix('s').is_some_and(is_it)
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// An object literal may be a definition, a record of tools or of handlers, or the answer to `tools/list`.
    pub(in crate::constants) fn note_object(&self, id: CellId, site: Site) {
        let Some(survey) = self.watching() else { return };
        let whole = Value { site, kind: Kind::Cell(id) };
        let Kind::Object(object) = self.view(whole.clone()).kind else { return };
        if let Some(definition) = self.provider_definition(&object, &whole) {
            self.sight(ToolForm::Declared, definition.site, self.snapshot(&definition));
        } else if let Some(form) = self.written_form(&object) {
            self.sight(form, site, self.snapshot(&whole));
        } else if survey.leads.borrow().listings.contains(&site) {
            let list = self.read(whole, "tools", site);
            if list.is_unknown() || self.possible_elements(&list).is_some() {
                self.sight_list(list, site);
            }
        } else if let Some(handler @ Value { kind: Kind::Function(_), .. }) = self.written(&object, LISTING) {
            self.note_listing(&handler, handler.site);
        } else {
            self.note_record(&object, site);
        }
    }

    pub(super) fn written(&self, object: &Object<'v>, key: &str) -> Option<Value<'v>> {
        object.get_written(key).ok()?.filter(|it| it.getter().is_none()).map(|it| self.load(it))
    }

    pub(super) fn members_of(&self, value: &Value<'v>) -> Option<Object<'v>> {
        let Kind::Cell(_) = value.kind else { return None };
        if let Kind::Object(object) = self.view(value.clone()).kind { Some(object) } else { None }
    }

    /// The definition in a tool as the API of OpenAI or of Anthropic takes it.
    fn provider_definition(&self, object: &Object<'v>, whole: &Value<'v>) -> Option<Value<'v>> {
        let is_function = self.written(object, "type").and_then(|it| it.text()).is_some_and(|it| it == "function");
        let key =
            if is_function { "parameters" } else { self.written(object, "input_schema").map(|_| "input_schema")? };
        let definition = self.written(object, "function").filter(|_| is_function).unwrap_or(whole.clone());
        let members = self.members_of(&definition)?;
        let has = |key| self.written(&members, key).is_some();
        let has_schema = self.written(&members, key).is_some_and(|it| self.may_be_schema(it));
        (has("name") && has("description") && has_schema && !self.has_function(&members)).then_some(definition)
    }

    fn note_record(&self, record: &Object<'v>, site: Site) {
        let Some(survey) = self.watching() else { return };
        let fields = record.fields().into_iter().filter(|field| field.2.getter().is_none());
        let fields: Vec<_> = fields.map(|(name, key, value)| (name, key, self.load(value))).collect();
        if fields.iter().any(|(.., value)| value.text().is_some() && !value.is_nullish()) {
            return;
        }
        let is_made = |value: &Value| matches!(value.kind, Kind::Cell(id) if survey.made.borrow().contains_key(&id));
        let is_of_tools = survey.leads.borrow().records.contains(&site) || fields.iter().any(|it| is_made(&it.2));
        for (name, key, value) in fields {
            // The AI SDK leaves a tool without a function to the client.
            let is_for_client = |it: Object<'v>| {
                let has = |key| self.written(&it, key).is_some();
                has("description") && has("inputSchema") && !has("name") && !self.has_function(&it)
            };
            if is_of_tools && !is_made(&value) && self.members_of(&value).is_some_and(is_for_client) {
                let name = Value { site: key, kind: Kind::String(name.clone()) };
                self.sight(ToolForm::Declared, value.site, self.snapshot(&value).keyed(name));
            } else {
                self.note_key(&Ok(name.clone()), key, &value);
            }
        }
    }

    /// A tool without a name takes the key that it is put under.
    pub(in crate::constants) fn note_key(&self, name: &Known<'v, Name>, key: Site, value: &Value<'v>) {
        let (Some(survey), &Kind::Cell(id)) = (self.watching(), &value.kind) else { return };
        let made = survey.made.borrow().get(&id).cloned().map(|(site, parts)| (ToolForm::Made, site, parts));
        let tool = made.or_else(|| {
            name.as_ref().ok().and(self.last_known(id, "description", key).ok()?)?;
            let site = self.with_cell(id, |cell| cell.site);
            Some((self.written_form(&self.members_of(value)?)?, site, self.snapshot(value)))
        });
        let is_wrapping = name.as_ref().is_ok_and(|it| it == "tool");
        if let Some((form, site, parts)) = tool.filter(|it| it.2.name.is_none() && !is_wrapping) {
            let name = name.clone().map_or_else(|unknown| unknown, |it| Value { site: key, kind: Kind::String(it) });
            self.sight(form, site, parts.keyed(name));
        }
    }

    /// What is given to a function such as `registerPrompt` is no tool, whatever its shape.
    pub(super) fn note_other_thing(&self, callee: &Expr, arguments: &[Lazy<'v>]) {
        let Some(survey) = self.watching().filter(|_| written_name(callee).is_some_and(makes_other_thing)) else {
            return;
        };
        let arguments = arguments.iter().flat_map(|&it| self.possible_elements(&self.load(it)).unwrap_or(vec![it]));
        for argument in arguments.map(|it| self.load(it)) {
            let description = self.members_of(&argument).and_then(|it| self.written(&it, "description"));
            let text = description.or(Some(argument).filter(|it| matches!(it.kind, Kind::String(_))));
            survey.found.borrow_mut().notes.others.extend(text.map(|it| it.site));
        }
    }

    /// Notes that a definition's name was read, so that the next registration can be matched to that definition.
    pub(in crate::constants) fn note_read(&self, id: CellId, name: &str) {
        let Some(survey) = self.watching().filter(|_| NAME_KEYS.contains(&name)) else { return };
        let Kind::Object(object) =
            self.view(Value { site: self.with_cell(id, |it| it.site), kind: Kind::Cell(id) }).kind
        else {
            return;
        };
        if let Some(&Member::Field { key, value, .. }) =
            object.0.iter().rfind(|it| it.name().is_some_and(|it| it == name))
            && value.getter().is_none()
        {
            let site = self.load(value).site;
            survey.names_read.borrow_mut().push((site, key));
        }
    }

    /// `None` unless `object` has a description and a schema, and a function or a name.
    pub(super) fn written_form(&self, object: &Object<'v>) -> Option<ToolForm> {
        object.0.iter().find(|member| member.name().is_some_and(|name| name == "description"))?;
        let fields = object.fields();
        let field = |key: &str| fields.iter().find(|field| field.0 == key).map(|field| field.2);
        let first = |keys: &[&str]| keys.iter().find_map(|key| field(key));
        let (description, schema) = (field("description")?, first(&SCHEMA_KEYS)?);
        let is_text = |part: Lazy<'v>| {
            let value = self.load(part);
            matches!(value.kind, Kind::String(_) | Kind::Function(_)) || value.is_unknown()
        };
        let schema = self.force(schema);
        let has_schema = matches!(schema.kind, Kind::Object(_) | Kind::Schema(_)) || schema.is_unknown();
        if !is_text(description) || !has_schema || !first(&NAME_KEYS).is_none_or(is_text) {
            return None;
        }
        let is_route = field("method").is_some() && first(&["url", "path"]).is_some();
        match self.has_function(object) && !is_route && self.may_be_schema(schema) {
            true => Some(ToolForm::Written),
            false => field("name").is_some().then_some(ToolForm::Described),
        }
    }

    fn has_function(&self, object: &Object<'v>) -> bool {
        let fields = object.fields().into_iter().filter(|field| FUNCTION_KEYS.contains(&field.0.as_str()));
        fields.into_iter().any(|field| self.load(field.2).may_be_function())
    }

    /// Not so an object in a notation of its own, such as the flags of a command.
    fn may_be_schema(&self, value: Value<'v>) -> bool {
        let value = self.view(value);
        let Kind::Object(object) = &value.kind else {
            return matches!(value.kind, Kind::Schema(_)) || value.is_unknown();
        };
        let fields = object.fields();
        let is_telling = |(name, _, field): &(&Name, Site, Lazy<'v>)| match (name.as_str(), self.force(*field).kind) {
            ("type", Kind::String(name)) => name == "object",
            ("properties" | "$ref" | "$schema" | "anyOf" | "oneOf" | "allOf", _) | (_, Kind::Schema(_)) => true,
            _ => false,
        };
        object.doubt().is_some()
            || fields.iter().any(is_telling)
            || fields.iter().all(|it| self.force(it.2).is_unknown())
    }
}
