//! A route as `toolc mcp` and `toolc call` need it: its tools to list, and the code of only some of them.

use camino::Utf8PathBuf;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{AppView, RouteView};
use crate::diagnostics::{Code, Diagnostic, or_choices};
use crate::disk::{File, db::Db};
use crate::model::app::{App, CompiledRoute};
use crate::model::config::{config_file, exported_settings, setting};
use crate::model::entry_points::{auth, middleware};
use crate::model::passed_over::{guard_folders, passed_over_config, passed_over_guards};
use crate::model::route::RouteKind;
use crate::model::tool::Tool;
use crate::program::{host::FileHost, project::Project};
use crate::render::emit::{self, ModuleHome, compact_json};
use crate::render::rendered::RenderedDiagnostic;
use crate::values::Kind;

/// Why a command has no route to work on.
#[derive(Debug)]
pub enum NoRoute<'a> {
    Errors(Vec<RenderedDiagnostic>),
    Empty,
    /// None was named, and it could be any of these.
    Several(Vec<&'a str>),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostedRoute {
    /// It changes only when the whole route's module does. Only digests from one driver can be compared.
    pub digest: String,
    /// The offered tools' members of `tools.json`.
    pub manifest: Box<RawValue>,
    /// The tools whose schema or description only their running code can give.
    pub unlisted: Vec<String>,
    /// A route module that has the wanted tools.
    pub code: String,
    pub app_root: Utf8PathBuf,
    pub config: Option<Utf8PathBuf>,
    pub auth: Option<Utf8PathBuf>,
    pub middleware: Option<Utf8PathBuf>,
    /// The config's setting of that name.
    pub bundle: Option<serde_json::Value>,
}

fn bundle_setting(db: &dyn Db, project: Project) -> Result<Option<serde_json::Value>, Diagnostic> {
    let Some(file) = config_file(db, project) else { return Ok(None) };
    let mut host = FileHost::new(db, project, file);
    host.minds_importers = false;
    let Some((evaluator, config)) = exported_settings(&host) else { return Ok(None) };
    let bundle = setting(&evaluator, &config, "bundle");
    match evaluator.json(&bundle) {
        None if !matches!(bundle.kind, Kind::Undefined) => {
            let diagnostic = Diagnostic::new(Code::BadConfig, "`bundle` must be known without running the config");
            Err(diagnostic.at(bundle.site).help("write its `loaders` and `external` as constants"))
        }
        json => Ok(json),
    }
}

impl<'a> AppView<'a> {
    /// The route of that name. Without one, it is the only route, or the only top-level agent.
    pub fn choose_route(self, name: Option<&str>) -> Result<RouteView<'a>, NoRoute<'a>> {
        if let Some(name) = name {
            return self.route(&format!("/{}", name.trim_matches('/'))).map_err(NoRoute::Errors);
        }
        let routes: Vec<_> = self.routes().collect();
        let is_top_agent = |route: &&RouteView| {
            route.info().kind == Some(RouteKind::Agent) && !route.pathname().contains("/subagents/")
        };
        let agents: Vec<_> = routes.iter().filter(is_top_agent).copied().collect();
        // A route with an error may be the one that was meant.
        let errors = self.structure_errors();
        match (&routes[..], &agents[..]) {
            _ if !errors.is_empty() => Err(NoRoute::Errors(errors)),
            ([only], _) | (_, [only]) => Ok(*only),
            ([], _) => Err(NoRoute::Empty),
            _ => Err(NoRoute::Several(routes.iter().map(|route| route.pathname()).collect())),
        }
    }
}

impl RouteView<'_> {
    /// With the code of the `wanted` tools, or of all. `is_guarded` asks for the files that guard HTTP requests, and only
    /// then is a fault in them an error.
    pub fn hosted(self, wanted: Option<&[String]>, is_guarded: bool) -> Result<HostedRoute, Vec<RenderedDiagnostic>> {
        let (app, route) = self.sound()?;
        let hosted = self.owner.driver.query(|db| host(db, &app, &route, wanted, is_guarded));
        hosted.map_err(|errors| self.owner.render_all(&errors))
    }
}

fn host(
    db: &dyn Db,
    app: &App,
    route: &CompiledRoute,
    wanted: Option<&[String]>,
    is_guarded: bool,
) -> Result<HostedRoute, Vec<Diagnostic>> {
    let (project, offered) = (app.project, app.offered_tools(route));
    if let Some(name) = wanted.into_iter().flatten().find(|name| offered.iter().all(|tool| tool.name != **name)) {
        return Err(vec![not_offered(app, route, name)]);
    }
    let folders = guard_folders(db, project).into_iter().chain([route.route.dir]).filter(|_| is_guarded);
    let guards = folders.flat_map(|dir| passed_over_guards(db, project, dir));
    let unloaded = Vec::from_iter(guards.chain(passed_over_config(db, project)));
    if !unloaded.is_empty() {
        return Err(unloaded);
    }
    let path_of = |file: Option<File>| file.map(|file| file.path(db).to_owned());
    let guard = |found: Result<_, _>| if is_guarded { found.map(path_of).map_err(|it| vec![it]) } else { Ok(None) };
    let is_wanted = |tool: &&Tool| wanted.is_none_or(|names| names.iter().any(|name| tool.name == *name));
    let tools = Vec::from_iter(offered.iter().copied().filter(is_wanted));
    let unlisted = offered.iter().filter(|tool| tool.hides_schema() || tool.extras.running_description.is_some());
    let entries: Vec<_> = offered.iter().map(|tool| &*tool.entry).collect();
    let manifest = compact_json(&format!("{{{}}}", entries.join(",")));
    Ok(HostedRoute {
        digest: emit::route_digest(db, app, route).to_string(),
        manifest: RawValue::from_string(manifest).expect("entries are members of a JSON object"),
        unlisted: unlisted.map(|tool| tool.name.to_string()).collect(),
        code: emit::route_module(db, app, route, ModuleHome::Virtual, &tools),
        app_root: app.root.clone(),
        config: path_of(config_file(db, project)),
        auth: guard(auth(db, project))?,
        middleware: guard(middleware(db, project))?,
        bundle: bundle_setting(db, project).map_err(|error| vec![error])?,
    })
}

fn not_offered(app: &App, route: &CompiledRoute, name: &str) -> Diagnostic {
    let pathname = &route.route.pathname;
    if app.tools_of(route).iter().any(|tool| tool.name == name) {
        let diagnostic = Diagnostic::new(Code::NoSuchName, format!("`{pathname}` withholds the tool `{name}`"));
        return diagnostic.help(format!("`toolc explain {pathname}` shows why"));
    }
    let names: Vec<_> = app.offered_tools(route).iter().map(|tool| tool.name.as_str()).collect();
    Diagnostic::new(Code::NoSuchName, format!("`{pathname}` has no tool `{name}`")).help(or_choices(name, &names))
}
