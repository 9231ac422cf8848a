//! A route's tools as each model API takes them, and what it would refuse.
//!
//! The rules and the conversion are the runtime's, run in Node. This side picks the tools and finds the source of each
//! finding.

mod script;

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;
use toolc_types::{Derived, Options};

pub use self::script::{Finding, Request, Rules, ToolSchema};
use super::view::RouteView;
use crate::build::compiled::{answer, whole_app};
use crate::build::driver::Driver;
use crate::diagnostics::{Code, Diagnostic, Place, Severity, listed};
use crate::disk::db::Database;
use crate::model::app::{App, CompiledRoute, WholeApp};
use crate::model::route::RouteKind;
use crate::model::tool::{Tool, field_path, input_place};
use crate::program::host::FileHost;
use crate::render::located::LocatedDiagnostic;
use crate::render::rendered::{RenderedDiagnostic, render_located};

#[derive(Default)]
pub struct Export {
    /// The request's `tools` as JSON. Absent after an error.
    pub tools: Option<String>,
    pub diagnostics: Vec<RenderedDiagnostic>,
}

impl RouteView<'_> {
    /// The authored tools in the route's scope.
    pub fn export(self, rules: &mut Rules, format: &str) -> Export {
        let (app, route) = match self.sound() {
            Ok(compiled) => compiled,
            Err(diagnostics) => return Export { tools: None, diagnostics },
        };
        let run = |db: &Database| Review { db, app: &app, is_export: true }.run(rules, format, &[&route]);
        let (exported, found) = self.owner.driver.query(run);
        let diagnostics = self.owner.render_all(&found).into_iter().filter(|it| !it.is_accepted()).collect();
        Export { tools: (!found.iter().any(Diagnostic::is_error)).then_some(exported), diagnostics }
    }
}

impl Driver {
    /// What the providers would refuse in the agent routes that have no errors. It includes warnings that comments
    /// accept.
    pub fn check_providers(&self, formats: &[String]) -> Vec<RenderedDiagnostic> {
        if formats.is_empty() {
            return Vec::new();
        }
        let (apps, cwd) = (&self.apps, self.cwd());
        self.query(|db| {
            let (mut diagnostics, mut rules) = (Vec::new(), Rules::start());
            for WholeApp { app, routes } in apps.iter().map(|&project| whole_app(db, project)) {
                let is_sent = |it: &&CompiledRoute| it.kind == Some(RouteKind::Agent) && app.errors_of(it).is_empty();
                let routes: Vec<_> = routes.iter().filter(is_sent).collect();
                let review = Review { db, app: &app, is_export: false };
                let found = formats.iter().flat_map(|format| review.run(&mut rules, format, &routes).1);
                diagnostics.extend(found.map(|it| LocatedDiagnostic::new(db, cwd, app.flavour, &it)));
            }
            render_located(diagnostics.into_iter())
        })
    }
}

struct Review<'a> {
    db: &'a Database,
    app: &'a App,
    /// An export holds no built-in tools, and cannot do without a schema.
    is_export: bool,
}

/// The distinct tools of some routes.
#[derive(Default)]
struct Offered<'a> {
    schemas: Vec<ToolSchema<'a>>,
    /// For each schema, its tool unless it is built in, and the routes that offer it.
    sources: Vec<(Option<&'a Tool>, Vec<&'a str>)>,
    /// For each route, its schemas.
    lists: Vec<Vec<usize>>,
}

impl<'a> Review<'a> {
    fn run(&self, rules: &mut Rules, format: &str, routes: &[&'a CompiledRoute]) -> (String, Vec<Diagnostic>) {
        let Offered { schemas, sources, lists } = self.offered(routes);
        let request = Request { format, tools: schemas, lists: &lists, wants_export: self.is_export };
        let reply = match rules.ask(&request) {
            Ok(reply) => reply,
            Err(error) => {
                let diagnostic = Diagnostic::new(Code::NeedsNode, format!("cannot apply a provider's rules: {error}"));
                return (String::new(), vec![diagnostic.help("they run on Node 20.19 or later")]);
            }
        };
        let mut diagnostics = Vec::new();
        for (route, findings) in routes.iter().zip(&reply.of_lists) {
            let place = Place::path(route.route.entry.map_or(&*self.app.root, |entry| entry.path(self.db)));
            diagnostics.extend(findings.iter().map(|it| diagnose(it, &[&route.route.pathname]).at(place.clone())));
        }
        // Built-in tools only count towards the limits of a request.
        let authored = sources
            .iter()
            .zip(&reply.of_tools)
            .filter_map(|((tool, routes), findings)| Some(((*tool)?, routes, findings)));
        for (tool, routes, findings) in authored {
            if self.is_export {
                // `check` has reported what a schema lacks already.
                diagnostics
                    .extend(self.missing_schema(tool).map_or_else(|| tool.warnings.clone(), |error| vec![error]));
            }
            if !findings.is_empty() {
                let host = FileHost::new(self.db, self.app.project, tool.file);
                let checked = answer(self.db, self.app.project, tool.file).and_then(Result::ok);
                let options = Options { path: &tool.path, checked: checked.as_ref(), ..Options::default() };
                let derived = toolc_types::derive(&host, host.home, options);
                diagnostics.extend(findings.iter().map(|it| self.locate(diagnose(it, routes), it, tool, &derived)));
            }
        }
        (reply.exported, diagnostics)
    }

    fn offered(&self, routes: &[&'a CompiledRoute]) -> Offered<'a> {
        let mut offered = Offered::default();
        let mut indexes = FxHashMap::default();
        for route in routes {
            let authored = self.app.offered_tools(route).into_iter().map(|tool| (&*tool.name, Some(tool), None));
            let capabilities = route.composition.offered_capabilities(route.composition.role());
            let built_in = capabilities.filter(|_| !self.is_export).map(|it| (&*it.name, None, Some(it)));
            let list = authored.chain(built_in).map(|(name, tool, capability)| {
                let index = *indexes.entry((name, tool.map(|tool| tool.file))).or_insert_with(|| {
                    let text = match capability {
                        Some(capability) => capability.parameters.to_string(),
                        None => tool.and_then(Tool::parameters).unwrap_or(NO_FIELDS).replace('\n', ""),
                    };
                    let parameters = RawValue::from_string(text).expect("the compiler writes valid JSON");
                    let description = tool.map_or("", |tool| &tool.description);
                    let deferred = self.is_export && route.composition.defers(name);
                    offered.schemas.push(ToolSchema { name, description, parameters, deferred });
                    offered.sources.push((tool, Vec::new()));
                    offered.sources.len() - 1
                });
                offered.sources[index].1.push(&route.route.pathname);
                index
            });
            let list = list.collect();
            offered.lists.push(list);
        }
        offered
    }

    fn locate(&self, diagnostic: Diagnostic, finding: &Finding, tool: &Tool, derived: &Derived) -> Diagnostic {
        let (file, id) = (Place::path(tool.file.path(self.db)), tool.file.id());
        if finding.rule == "name" && finding.path.is_empty() {
            return diagnostic.at(file).affecting(id, None);
        }
        let (path, input) = (&finding.path, input_place(self.db, tool.file, tool.exported, derived.call));
        let field = derived.shape().and_then(|shape| toolc_types::locate(shape, path));
        diagnostic.at(field.map_or(input.clone(), Place::from)).affecting(id, Some((field_path(path), input)))
    }

    /// Only `export` can't do without it. Otherwise the tool's own warning is enough.
    fn missing_schema(&self, tool: &Tool) -> Option<Diagnostic> {
        let exported = tool.exported.filter(|_| tool.parameters().is_none())?;
        let message = "this `schema` exists only at run time, and its type gives no JSON Schema";
        let help = "call `convertTools` of `toolc/providers` on the tools of `createTools`, which load it";
        Some(Diagnostic::new(Code::NoSchema, message).at(exported.site).help(help).affecting(tool.file.id(), None))
    }
}

const NO_FIELDS: &str = r#"{"type":"object","properties":{},"required":[],"additionalProperties":false}"#;

fn diagnose(finding: &Finding, routes: &[&str]) -> Diagnostic {
    let code = if finding.severity == Severity::Error { Code::ProviderRefuses } else { Code::ProviderCaveat };
    let plural = if routes.len() == 1 { "" } else { "s" };
    let help = format!("{}\nthis concerns the route{plural} {}", finding.help, listed(routes));
    Diagnostic::new(code, &finding.message).help(help)
}
