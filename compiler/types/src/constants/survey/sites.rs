//! The calls and objects that make a tool. A server is usually a parameter, so a call is known by its name and shape.

use toolc_syntax::Expr;

use super::callees::Callee;
use super::leads::is_listing_request;
use super::{Pending, Seen, Survey};
use crate::constants::{Evaluator, Kind, Lazy, Scope, Value};
use crate::definition::{Parts, Stated};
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
    MAKERS.contains(&name)
        || matches!(name, "registerTool" | "registerToolTask" | "registerAppTool" | "addTool" | "addTools")
}

/// Whether a method of this name may be given a request and its handler.
pub(super) fn sets_handler(name: &str) -> bool {
    matches!(name, "setRequestHandler" | "onRequest" | "addMethod" | "handle" | "on" | "set")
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

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The result of a call or a `new` that is a site, or that turns a schema into JSON. `arguments` are absent if a
    /// spread among them is unknown.
    pub(in crate::constants) fn surveyed_call(
        &self,
        written: &'v Expr,
        receiver: Option<&Value<'v>>,
        function: &Value<'v>,
        arguments: Option<&[Lazy<'v>]>,
        scope: Scope,
        site: Site,
    ) -> Option<Value<'v>> {
        if let Some(arguments) = arguments {
            self.note_other_thing(written, arguments);
            let own = self.own_method_call(written, receiver, function, arguments, scope, site);
            if own.is_some() {
                return own;
            }
        }
        let (callee, arguments) = self.foreign_call(written, function, arguments, scope)?;
        match (callee.name.as_str(), arguments.as_deref(), receiver) {
            ("update" | "remove", Some(arguments), Some(handle)) => {
                self.note_update(&callee.name, handle, arguments, site)
            }
            ("Proxy", Some(&[_, traps]), None) => self.note_proxy(&self.load(traps), site),
            (name, Some(&[key, value]), _) if sets_handler(name) => {
                let (key, value) = (self.load(key), self.load(value));
                let is_sure = name == "setRequestHandler";
                match &key.kind {
                    Kind::String(key) if key == LISTING && (is_sure || matches!(value.kind, Kind::Function(_))) => {
                        self.note_listing(&value, site);
                    }
                    Kind::String(text) if name == "set" => self.note_key(&Ok(text.clone()), key.site, &value),
                    _ => {}
                }
                return is_sure.then(|| Value::unknown(site));
            }
            _ => {}
        }
        self.site_call(&callee, arguments.as_deref(), scope.site(written.id), site)
    }

    fn site_call(
        &self,
        callee: &Callee<'v>,
        arguments: Option<&[Lazy<'v>]>,
        written: Site,
        site: Site,
    ) -> Option<Value<'v>> {
        let (survey, name) = (self.survey.as_deref()?, callee.name.as_str());
        if !is_site_name(name) && !is_wrapper_name(name) {
            return self.converted(name, arguments?, site);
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
            parts.unseen_wrapper = is_unseen.then_some(written);
            Some(self.sight(form, site, parts))
        };
        match (name, &values[..]) {
            ("registerTool" | "registerToolTask", [name, settings, _])
            | ("registerAppTool", [_, name, settings, _])
                if is_text(name) =>
            {
                register(self.snapshot(settings).named(name.clone()), ToolForm::Registered)
            }
            ("tool", [function, settings]) if function.may_be_function() && is_object(settings) => {
                let parts = self.as_langchain_has_it(self.snapshot(settings));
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
            ("addTool" | "addTools", [given])
                if self.imports(site.file, "fastmcp")
                    || self.host.resolve(site.file, "fastmcp") != Resolution::Missing =>
            {
                let tools = if name == "addTool" { vec![given.clone()] } else { self.listed(given) };
                tools.into_iter().for_each(|tool| drop(self.sight(ToolForm::Added, site, self.snapshot(&tool))));
                Some(Value::unknown(site))
            }
            // The project's own server may have such a method, and do more in it.
            ("addTool", [given]) if is_object(given) => {
                let parts = self.snapshot(given);
                (parts.name.is_some() && !parts.is_bare()).then(|| self.sight(ToolForm::Written, site, parts))
            }
            ("asTool", [settings]) if is_object(settings) => {
                Some(self.sight(ToolForm::Made, site, self.agent_as_tool(settings)?))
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
                    parts = self.as_langchain_has_it(parts);
                } else if callee.specifier.is_some_and(|it| it.contains("@openai/agents")) {
                    parts = self.as_openai_has_it(parts, definition);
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

    /// The SDK's schema of the request stands for its method, since the SDK itself is not read.
    pub(in crate::constants) fn surveyed_operand(&self, expr: &'v Expr, scope: Scope) -> Option<Lazy<'v>> {
        let is_renamed = |survey: &Survey| survey.leads.borrow().requests.contains(&scope.site(expr.id));
        (is_listing_request(expr) || self.survey.as_deref().is_some_and(is_renamed))
            .then(|| self.keep_text(LISTING, scope.site(expr.id)))
    }

    /// Notes a tool, if the statement's own run has met it. It gives an unknown value.
    pub(super) fn sight(&self, form: ToolForm, site: Site, mut parts: Parts<'v>) -> Value<'v> {
        // What an override passes on unchanged is sighted where the override is called.
        let is_passed_on = |survey: &Survey| {
            let given = survey.assumed.borrow().last().and_then(|it| survey.overrides.borrow().get(it).copied());
            let is_given = |it: &Value| it.is_unknown() && (it.site == site || Some(it.site) == given);
            given.is_some()
                && parts.name.as_ref().is_some_and(|it| is_given(&it.value))
                && parts.description.iter().all(|it| is_given(&it.value))
                && parts.schema.iter().all(|it| matches!(&it.value, Stated::Other(value) if is_given(value)))
        };
        if let Some(survey) = self.watching().filter(|survey| !is_passed_on(survey)) {
            parts.spoiled = self.run().spoiled;
            let names_read = if form.is_registration() { survey.names_read.take() } else { Vec::new() };
            let assumed = survey.assumed.borrow().clone();
            let members_read = if form.is_registration() { survey.members_read.borrow().clone() } else { Vec::new() };
            survey.found.borrow_mut().tools.push(Seen { form, site, parts, assumed, names_read, members_read });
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

    pub(super) fn note_listing(&self, handler: &Value<'v>, site: Site) {
        let Some(survey) = self.watching() else { return };
        let is_same = |it: &Pending| match (it, &handler.kind) {
            (Pending::Function(own), Kind::Function(Some(it))) => std::ptr::eq(own.signature, it.signature),
            _ => false,
        };
        survey.pending.borrow_mut().retain(|it| !is_same(&it.0));
        survey.put_off(Pending::Listing(handler.clone(), site));
    }

    pub(super) fn sight_list(&self, list: Value<'v>, site: Site) {
        for tool in self.listed(&list) {
            self.sight(ToolForm::Listed, site, self.snapshot(&tool));
        }
    }
}
