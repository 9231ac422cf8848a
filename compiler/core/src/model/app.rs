//! An app and its routes, with their tools compiled.

use std::sync::Arc;

use camino::Utf8PathBuf;

use super::route::{Route, RouteKind};
use super::scope::Composition;
use super::tool::Tool;
use crate::diagnostics::Diagnostic;
use crate::disk::db::Db;
use crate::flavour::Flavour;
use crate::program::project::Project;
use crate::text::locale_order;

/// What all routes share. It has no list of them, so that work on one route costs the same in an app of any size.
#[derive(Hash)]
pub(crate) struct App {
    pub(crate) root: Utf8PathBuf,
    pub(crate) flavour: &'static Flavour,
    /// By name.
    pub(crate) shared: Vec<Arc<Tool>>,
    /// About what may be a shared tool, but can't be listed as one.
    pub(crate) shared_errors: Vec<Diagnostic>,
    pub(crate) project: Project,
}

#[derive(Clone, PartialEq)]
pub(crate) struct CompiledRoute {
    pub(crate) route: Arc<Route>,
    /// `None` after an error.
    pub(crate) kind: Option<RouteKind>,
    /// By name.
    pub(crate) local: Vec<Arc<Tool>>,
    pub(crate) composition: Arc<Composition>,
    /// Those of the route itself, apart from its tools and its scope.
    pub(crate) errors: Vec<Diagnostic>,
}

/// For the questions that need every route.
pub(crate) struct WholeApp {
    pub(crate) app: Arc<App>,
    /// By pathname.
    pub(crate) routes: Vec<CompiledRoute>,
}

impl App {
    pub(crate) fn new(db: &dyn Db, project: Project, shared: Vec<Arc<Tool>>, shared_errors: Vec<Diagnostic>) -> App {
        App { root: project.root(db).into(), flavour: project.flavour(db), project, shared, shared_errors }
    }

    /// The route's own tools and the shared ones that they don't shadow, by name. Scope is not applied.
    pub(crate) fn tools_of<'a>(&'a self, route: &'a CompiledRoute) -> Vec<&'a Tool> {
        let mut tools = Vec::with_capacity(self.shared.len() + route.local.len());
        let mut shared = &self.shared[..];
        for local in &route.local {
            let (before, rest) =
                shared.split_at(shared.partition_point(|it| locale_order(&it.name, &local.name).is_lt()));
            tools.extend(before.iter().chain([local]).map(|tool| &**tool));
            shared = rest.split_first().filter(|(first, _)| first.name == local.name).map_or(rest, |(_, after)| after);
        }
        tools.extend(shared.iter().map(|tool| &**tool));
        tools
    }

    /// Whether no error touches the route, so that its artifacts may be written.
    pub(crate) fn is_sound(&self, route: &CompiledRoute) -> bool {
        let is_usable = |tool: &Arc<Tool>| tool.diagnostics.is_empty();
        let is_shadowed = |tool: &Arc<Tool>| route.local.iter().any(|local| local.name == tool.name);
        self.shared_errors.is_empty()
            && route.errors.is_empty()
            && route.local.iter().all(is_usable)
            && self.shared.iter().all(|tool| is_usable(tool) || is_shadowed(tool))
    }

    /// The route's authored tools that its scope lets through, by name.
    pub(crate) fn offered_tools<'a>(&'a self, route: &'a CompiledRoute) -> Vec<&'a Tool> {
        let mut tools = self.tools_of(route);
        tools.retain(|tool| route.composition.withholding(&tool.name).is_none());
        tools
    }

    /// The errors that leave the route without a module. Those of other routes and of withheld tools do not.
    pub(crate) fn errors_of<'a>(&'a self, route: &'a CompiledRoute) -> Vec<&'a Diagnostic> {
        let of_tools =
            self.offered_tools(route).into_iter().flat_map(|it| it.diagnostics.iter().chain(&it.extras.checks));
        let own = route.errors.iter().chain(&route.composition.errors);
        own.chain(&self.shared_errors).chain(of_tools).filter(|it| it.is_error()).collect()
    }
}

impl WholeApp {
    /// Every tool file once.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.app.shared.iter().chain(self.routes.iter().flat_map(|route| &route.local))
    }
}
