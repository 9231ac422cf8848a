//! The calls and objects that make a tool. A server is usually a parameter, so a call is known by its name and shape.

use toolc_syntax::{AliasTarget, DeclarationKind, Expr, Name, Stance, visit_statements};

use super::leads::{is_listing_request, written_name};
use super::{Pending, Seen, Survey};
use crate::constants::heap::CellId;
use crate::constants::{Closure, Evaluator, Kind, Lazy, Library, Member, Object, Scope, Value};
use crate::definition::{FUNCTION_KEYS, NAME_KEYS, Parts, SCHEMA_KEYS};
use crate::{Resolution, Site, ToolForm};

pub(super) const LISTING: &str = "tools/list";
pub(super) const LISTING_SCHEMA: &str = "ListToolsRequestSchema";

/// They take a definition, and give a tool.
const MAKERS: [&str; 8] = [
    "tool",
    "dynamicTool",
    "createTool",
    "defineTool",
    "betaTool",
    "betaZodTool",
    "DynamicStructuredTool",
    "DynamicTool",
];

pub(super) fn is_site_name(name: &str) -> bool {
    MAKERS.contains(&name) || matches!(name, "registerTool" | "registerAppTool" | "addTool" | "addTools")
}

/// Whether a call of a schema's or a library's function of this name may concern a survey.
pub(in crate::constants) fn minds_call(name: &str) -> bool {
    name == "set"
        || name == "setRequestHandler"
        || name.contains("Schema")
        || is_site_name(name)
        || is_wrapper_name(name)
}

pub(super) fn is_wrapper_name(name: &str) -> bool {
    name.ends_with("Tool") || name.ends_with("_tool")
}

/// A function that the evaluator does not have.
struct Callee<'v> {
    name: Name,
    /// The module that it is imported from.
    specifier: Option<&'v str>,
    /// It is a variable that may hold any function, such as the project's own wrapper.
    is_variable: bool,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The result of a call or a `new` that is a site, or that turns a schema into JSON. `arguments` are absent if a
    /// spread among them is unknown.
    pub(in crate::constants) fn surveyed_call(
        &self,
        written: &'v Expr,
        function: &Value<'v>,
        arguments: Option<&[Lazy<'v>]>,
        scope: Scope,
        site: Site,
    ) -> Option<Value<'v>> {
        let survey = self.survey.as_deref()?;
        let callee = self.foreign_callee(written, function, scope)?;
        let name = callee.name.as_str();
        let is_handler = name == "setRequestHandler";
        if let ("set", Some(&[key, value])) = (name, arguments)
            && let Value { kind: Kind::String(key), site } = self.load(key)
        {
            self.note_key(&key, site, &self.load(value));
        }
        if !is_site_name(name) && !is_wrapper_name(name) && !is_handler {
            return self.converted(name, arguments?);
        }
        let Some(arguments) = arguments else {
            let is_sure = name == "registerTool" || name == "tool" && !callee.is_variable;
            return is_sure.then(|| self.sight(ToolForm::Registered, site, Parts::unknown(site)));
        };
        let values: Vec<_> = arguments.iter().map(|&argument| self.load(argument)).collect();
        let is_object = |value: &Value<'v>| matches!(value.kind, Kind::Cell(_));
        let is_text = |value: &Value<'v>| matches!(value.kind, Kind::String(_)) || value.is_unknown();
        let register = |mut parts: Parts<'v>, form| {
            let is_unseen = callee.is_variable || !is_site_name(name);
            parts.unseen_wrapper = is_unseen.then(|| scope.site(written.id));
            Some(self.sight(form, site, parts))
        };
        match (name, &values[..]) {
            ("setRequestHandler", [request, handler]) => {
                let is_listing = matches!(&request.kind, Kind::String(method) if method == LISTING);
                if let Some(survey) = self.watching().filter(|_| is_listing) {
                    let is_same = |it: &Pending| match (it, &handler.kind) {
                        (Pending::Function(own), Kind::Function(Some(it))) => std::ptr::eq(own.signature, it.signature),
                        _ => false,
                    };
                    survey.pending.borrow_mut().retain(|it| !is_same(&it.0));
                    survey.put_off(Pending::Listing(handler.clone(), site));
                }
                Some(Value::unknown(site))
            }
            ("registerTool", [name, settings, _]) | ("registerAppTool", [_, name, settings, _]) if is_text(name) => {
                register(self.snapshot(settings).named(name.clone()), ToolForm::Registered)
            }
            ("tool", [function, settings]) if function.may_be_function() && is_object(settings) => {
                let parts = self.snapshot(settings).with_langchain_defaults();
                Some(self.made(survey, settings.clone(), parts, site))
            }
            ("tool", [name, rest @ .., last]) if is_text(name) && !is_object(name) => {
                // Claude's agent SDK takes further settings after the function.
                let is_function = |it: &Value<'v>| matches!(it.kind, Kind::Function(_));
                let has_extras = callee.specifier.is_some() && rest.len() == 3 && !is_function(last);
                let rest = if has_extras { &rest[..2] } else { rest };
                let is_sure = matches!(name.kind, Kind::String(_)) || !rest.is_empty();
                if !is_sure || !has_extras && !last.may_be_function() {
                    return None;
                }
                let mut parts = self.positional_parts(rest).named(name.clone());
                if has_extras {
                    parts.annotations = self.snapshot(last).annotations;
                }
                register(parts, ToolForm::Registered)
            }
            ("addTool" | "addTools", [given]) if self.host.resolve(site.file, "fastmcp") != Resolution::Missing => {
                let tools = if name == "addTool" { vec![given.clone()] } else { self.listed(given) };
                tools.into_iter().for_each(|tool| drop(self.sight(ToolForm::Added, site, self.snapshot(&tool))));
                Some(Value::unknown(site))
            }
            // The project's own server may have such a method, and do more in it.
            ("addTool", [given]) if is_object(given) => {
                let parts = self.snapshot(given);
                (parts.name.is_some() && !parts.is_bare()).then(|| self.sight(ToolForm::Written, site, parts))
            }
            // A decorator.
            ("Tool", [given]) if is_object(given) && callee.specifier.is_some() => {
                let parts = self.snapshot(given);
                (parts.name.is_some() && parts.description.is_some()).then(|| self.sight(ToolForm::Made, site, parts))
            }
            (_, [definition, ..]) if MAKERS.contains(&name) && (is_object(definition) || definition.is_unknown()) => {
                let mut parts = self.snapshot(definition);
                let is_sure = if is_object(definition) { !parts.is_bare() } else { callee.specifier.is_some() };
                if name.starts_with("Dynamic") {
                    parts = parts.with_langchain_defaults();
                } else if callee.specifier.is_some_and(|it| it.starts_with("@openai/agents")) {
                    parts = parts.with_openai_name();
                }
                is_sure.then(|| self.made(survey, definition.clone(), parts, site))
            }
            (_, [name, settings, function]) if is_text(name) && is_object(settings) && function.may_be_function() => {
                let parts = self.snapshot(settings);
                parts.description.as_ref().filter(|_| parts.schema.is_some() || !function.is_unknown())?;
                register(parts.named(name.clone()), ToolForm::Registered)
            }
            _ => None,
        }
    }

    fn foreign_callee(&self, written: &'v Expr, function: &Value<'v>, scope: Scope) -> Option<Callee<'v>> {
        let method = |name: &str| Callee { name: name.into(), specifier: None, is_variable: false };
        match &function.kind {
            Kind::Call { callee, .. } if let Some((bound, name)) = callee.as_member().filter(|it| it.1 == "bind") => {
                return Some(method(bound.as_member().map_or(name, |it| it.1)));
            }
            Kind::Library(Library::AiSdk, name) => return Some(Callee { specifier: Some("ai"), ..method(name) }),
            Kind::Global(_) | Kind::Sdk(_) => return None,
            _ if !function.is_unknown() => return None,
            _ => {}
        }
        let name = written_name(written)?;
        if written.uncast().as_member().is_some() {
            return Some(method(name));
        }
        let symbol = self.local(scope, name).is_none().then(|| self.host.local(scope.file, name)).flatten();
        Some(match symbol.map(|symbol| &symbol.declarations[0].kind) {
            Some(DeclarationKind::Import(AliasTarget::Export { specifier, name: own })) => {
                Callee { specifier: Some(specifier), ..method(if own == "default" { name } else { own }) }
            }
            _ => Callee { is_variable: true, ..method(name) },
        })
    }

    /// The SDK's schema of the request stands for its method, since the SDK itself is not read.
    pub(in crate::constants) fn surveyed_operand(&self, expr: &'v Expr, scope: Scope) -> Option<Lazy<'v>> {
        is_listing_request(expr).then(|| self.keep_text(LISTING, scope.site(expr.id)))
    }

    /// A schema stands for the JSON Schema that a converter makes of it.
    fn converted(&self, converter: &str, arguments: &[Lazy<'v>]) -> Option<Value<'v>> {
        const CONVERTERS: [&str; 5] =
            ["zodToJsonSchema", "toJSONSchema", "toJsonSchema", "toJsonSchemaCompat", "toStandardJsonSchema"];
        let (&first, options) = arguments.split_first()?;
        if converter == "fromJsonSchema" {
            return Some(self.load(first));
        }
        let schema = CONVERTERS.contains(&converter).then(|| self.load(first))?;
        let Kind::Schema(id) = schema.kind else { return None };
        // It makes nothing of the schemas of zod 4.
        let is_read = converter != "zodToJsonSchema" || self.schemas.get(id).rules().has_loose_types;
        let is_plain = |&options: &Lazy<'v>| {
            let Kind::Object(options) = self.force(options).kind else { return false };
            // This target makes every field required.
            let is_plain_target =
                |it: Option<Lazy<'v>>| it.is_none_or(|it| self.load(it).text().is_some_and(|it| it != "openAi"));
            ["name", "override", "postProcess"].iter().all(|it| matches!(options.get(it), Ok(None)))
                && options.get("target").is_ok_and(is_plain_target)
        };
        (is_read && options.iter().all(is_plain)).then_some(schema)
    }

    /// Notes a tool, if the statement's own run has met it. It gives an unknown value.
    pub(super) fn sight(&self, form: ToolForm, site: Site, mut parts: Parts<'v>) -> Value<'v> {
        if let Some(survey) = self.watching() {
            parts.spoiled = self.run().spoiled;
            let names_read = if form.is_registration() { survey.names_read.take() } else { Vec::new() };
            let assumed = survey.assumed.borrow().clone();
            survey.found.borrow_mut().tools.push(Seen { form, site, parts, assumed, names_read });
        }
        Value::unknown(site)
    }

    /// Notes a tool that a library makes. The call evaluates to its definition, so that a record's key can name it
    /// later.
    fn made(&self, survey: &Survey<'v>, definition: Value<'v>, parts: Parts<'v>, site: Site) -> Value<'v> {
        if let Kind::Cell(id) = definition.kind {
            survey.made.borrow_mut().insert(id, (site, parts.clone()));
        }
        self.sight(ToolForm::Made, site, parts);
        definition
    }

    pub(super) fn sight_list(&self, list: Value<'v>, site: Site) {
        for tool in self.listed(&list) {
            self.sight(ToolForm::Listed, site, self.snapshot(&tool));
        }
    }

    /// An object literal may be a definition, a record of tools, or the answer to `tools/list`.
    pub(in crate::constants) fn note_object(&self, id: CellId, site: Site) {
        let Some(survey) = self.watching() else { return };
        let whole = Value { site, kind: Kind::Cell(id) };
        let Kind::Object(object) = self.view(whole.clone()).kind else { return };
        if let Some(form) = self.written_form(&object) {
            self.sight(form, site, self.snapshot(&whole));
        } else if survey.leads.borrow().listings.contains(&site) {
            let list = self.read(whole, "tools", site);
            if list.is_unknown() || self.possible_elements(&list).is_some() {
                self.sight_list(list, site);
            }
        } else {
            let fields = object.fields().into_iter().filter(|field| field.2.getter().is_none());
            let fields: Vec<_> = fields.map(|(name, key, value)| (name, key, self.load(value))).collect();
            if fields.iter().all(|(.., value)| value.text().is_none() || value.is_nullish()) {
                fields.into_iter().for_each(|(name, key, value)| self.note_key(name, key, &value));
            }
        }
    }

    /// A tool without a name takes the key that it is put under.
    pub(in crate::constants) fn note_key(&self, name: &Name, key: Site, value: &Value<'v>) {
        let (Some(survey), &Kind::Cell(id)) = (self.watching(), &value.kind) else { return };
        let made = survey.made.borrow().get(&id).cloned().map(|(site, parts)| (ToolForm::Made, site, parts));
        let tool = made.or_else(|| {
            self.last_known(id, "description", key).ok()??;
            let Kind::Object(object) = self.view(value.clone()).kind else { return None };
            let site = self.with_cell(id, |cell| cell.site);
            Some((self.written_form(&object)?, site, self.snapshot(value)))
        });
        if let Some((form, site, parts)) = tool.filter(|it| it.2.name.is_none() && name != "tool") {
            self.sight(form, site, parts.keyed(Value { site: key, kind: Kind::String(name.clone()) }));
        }
    }

    /// `server.tool = …` puts a function of the program's before every registration.
    pub(in crate::constants) fn note_patch(&self, method: &str, value: &Value<'v>, site: Site) {
        let (Some(survey), true) = (self.watching(), is_site_name(method)) else { return };
        if let Kind::Function(Some(closure)) = value.kind
            && self.touches_definitions(closure)
        {
            survey.found.borrow_mut().patches.push(site);
        }
    }

    /// Most such functions only wrap the handler, and name no other part.
    fn touches_definitions(&self, closure: Closure<'v>) -> bool {
        let mut touches = false;
        let is_part = |name: &str| name == "description" || SCHEMA_KEYS.contains(&name);
        visit_statements(self.body(closure).map_or(&[], |body| &body.block.statements), &mut |expr, stance| {
            touches |=
                written_name(expr).is_some_and(is_part) || matches!(stance, Stance::Named(name) if is_part(name));
        });
        touches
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
        let is_schema = matches!(schema.kind, Kind::Object(_) | Kind::Schema(_)) || schema.is_unknown();
        if !is_text(description) || !is_schema || !first(&NAME_KEYS).is_none_or(is_text) {
            return None;
        }
        let has_function = FUNCTION_KEYS.iter().filter_map(|key| field(key)).any(|it| self.load(it).may_be_function());
        match has_function {
            true => Some(ToolForm::Written),
            false => field("name").is_some().then_some(ToolForm::Described),
        }
    }
}
