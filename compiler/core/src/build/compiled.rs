//! The queries that put an app together from its tools, its routes and the checker's answers.

use std::sync::Arc;

use toolc_macros::query;
use toolc_types::Checked;

use super::checker::{CheckerError, decode_answer};
use super::lists::Trait;
use crate::diagnostics::{Code, Diagnostic};
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, File};
use crate::model::app::{App, CompiledRoute, WholeApp};
use crate::model::layout::collisions;
use crate::model::route::{RouteSummary, route, slug_key};
use crate::model::scope::compose;
use crate::model::tool::{Tool, native_tool, settle_names};
use crate::model::tool_files::{ToolFiles, shared_tools};
use crate::program::project::Project;
use crate::render::declarations::shard_count;
use crate::render::deployment::Deployment;
use crate::render::route_members::{Members, route_members};
use crate::text::locale_order;

pub(super) fn tool(db: &dyn Db, project: Project, file: File) -> &Arc<Tool> {
    let native = native_tool(db, project, file);
    if native.is_declined { checked_tool(db, project, file) } else { native }
}

#[query(fact = Checked)]
fn checked_tool(db: &dyn Db, project: Project, file: File) -> Arc<Tool> {
    let way_out = match answer(db, project, file) {
        Some(Ok(answer)) => return Arc::new(Tool::from_checker(db, project, file, &answer)),
        Some(Err(CheckerError { cause, help })) => format!("{cause}\n{help}"),
        None => "leave out `--no-checker`, so that TypeScript's checker answers".into(),
    };
    // Each construct that was declined says why the checker gave no answer.
    let mut tool = Tool::clone(native_tool(db, project, file));
    for diagnostic in tool.diagnostics.iter_mut().filter(|it| it.code == Code::NeedsChecker) {
        diagnostic.help =
            if diagnostic.help.is_empty() { way_out.clone() } else { format!("{way_out}\nor {}", diagnostic.help) };
    }
    Arc::new(tool)
}

/// `None` if the checker was not asked about this tool.
pub(crate) fn answer(db: &dyn Db, project: Project, file: File) -> Option<Result<Checked, CheckerError>> {
    Some(project.answer(file).entries(db).pop()?.map(|bytes| decode_answer(db, project, file, &bytes)))
}

#[query(fact = Shared)]
pub(crate) fn app(db: &dyn Db, project: Project) -> Arc<App> {
    let files = shared_tools(db, project);
    let (shared, errors) = tools_of(db, project, files);
    Arc::new(App::new(db, project, shared, [files.diagnostics.clone(), errors].concat()))
}

/// By name, with the errors in their names.
fn tools_of(db: &dyn Db, project: Project, files: &ToolFiles) -> (Vec<Arc<Tool>>, Vec<Diagnostic>) {
    let mut tools = Vec::with_capacity(files.files.len());
    tools.extend(files.files.iter().flat_map(|&file| tool(db, project, file).with_parts(db, project)).cloned());
    let is_settled = !files.are_matches && tools.iter().all(|tool| tool.has_its_files_name());
    let errors = if is_settled { Vec::new() } else { settle_names(db, project, &mut tools) };
    (tools, errors)
}

#[query]
pub(crate) fn compiled_route(db: &dyn Db, project: Project, dir: Dir) -> Arc<CompiledRoute> {
    let route = route(db, project, dir);
    let namesakes = Vec::from_iter(routes_with_slug(db, project, slug_key(&route.slug)));
    let (local, of_names) = tools_of(db, project, &route.tools);
    Arc::new(CompiledRoute {
        route: route.clone(),
        kind: route.kind(db, project),
        local,
        composition: compose(db, project, dir).clone(),
        errors: route.errors(db, project).cloned().chain(collisions(db, &namesakes)).chain(of_names).collect(),
    })
}

#[query(fact = Members)]
pub(super) fn members(db: &dyn Db, project: Project, dir: Dir) -> Arc<Members> {
    Arc::new(route_members(db, app(db, project), compiled_route(db, project, dir)))
}

#[query(fact = Members)]
pub(super) fn plan(db: &dyn Db, project: Project) -> Option<Deployment> {
    Deployment::plan(db, project).ok()
}

/// What the artifacts need to know of the whole list of routes. Most changes to that list leave it the same.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Layout {
    /// An error hid some route folders, so a manifest without a known route must not be removed as stale.
    pub(crate) may_miss_routes: bool,
    pub(super) shards: u32,
}

#[query(copy, fact = Layout)]
pub(crate) fn layout(db: &dyn Db, project: Project) -> Layout {
    let may_miss_routes = project.traits().contains(db, &Trait::Gap);
    Layout { may_miss_routes, shards: shard_count(project.route_list().len(db)) }
}

pub(crate) fn is_configured(db: &dyn Db, project: Project) -> bool {
    project.traits().contains(db, &Trait::UsableSettings)
}

/// By pathname.
#[query]
pub(crate) fn routes(db: &dyn Db, project: Project) -> Vec<RouteSummary> {
    sorted(db, project.route_list().entries(db))
}

/// By pathname.
#[query]
pub(crate) fn routes_with_slug(db: &dyn Db, project: Project, key: u64) -> Vec<RouteSummary> {
    sorted(db, project.namesakes(key).entries(db))
}

fn sorted(db: &dyn Db, mut routes: Vec<RouteSummary>) -> Vec<RouteSummary> {
    let path = |route: &RouteSummary| route.dir.path(db);
    routes
        .sort_by(|left, right| locale_order(&left.pathname, &right.pathname).then_with(|| path(left).cmp(path(right))));
    routes
}

/// For questions after a build. It compiles, on all threads, the tools that the build did not need.
pub(crate) fn whole_app(db: &Database, project: Project) -> WholeApp {
    if !is_configured(db, project) {
        return WholeApp { app: Arc::new(App::new(db, project, Vec::new(), Vec::new())), routes: Vec::new() };
    }
    let dirs = Vec::from_iter(routes(db, project).iter().map(|it| it.dir));
    compile_tools_of(db, project, &dirs);
    let routes = db.map(&dirs, |db, &dir| CompiledRoute::clone(compiled_route(db, project, dir)));
    WholeApp { app: app(db, project).clone(), routes }
}

/// Compiles the tools of `routes` and the shared ones in parallel, which a query can't do.
pub(crate) fn compile_tools_of(db: &Database, project: Project, routes: &[Dir]) {
    let mut files = db.map_short(routes, |db, &dir| route(db, project, dir).tools.files.clone()).concat();
    files.extend(&shared_tools(db, project).files);
    db.map_short(&files, |db, &file| _ = tool(db, project, file).with_parts(db, project).count());
}
