//! One app as the last build left it: its routes and their compiled tools.
//!
//! A build either surveys the whole app again, reusing what salsa has kept, or revises just the tools that read an
//! edited file. Only the second costs the same in an app of any size.

mod checked;
mod checks;
mod revise;
mod survey;

use std::sync::Arc;

use salsa::Durability;

pub(crate) use self::survey::Session;
use crate::build::outputs::Outputs;
use crate::diagnostics::Diagnostic;
use crate::disk::db::Database;
use crate::model::discover::AppRoot;
use crate::model::route::{Route, RouteKind};
use crate::model::scope::Composition;
use crate::model::tool::Tool;
use crate::program::project::Project;
use crate::program::tsconfig::TsConfig;
use crate::text::locale_order;

pub(crate) struct App {
    pub(crate) root: AppRoot,
    pub(crate) project: Project,
    pub(crate) outputs: Arc<Outputs>,
    /// By name.
    pub(crate) shared: Vec<Arc<Tool>>,
    /// By pathname.
    pub(crate) routes: Vec<CompiledRoute>,
    /// All that is wrong with the sources, that of routes and tools included.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// How many of the first `diagnostics` are about the settings and the list of routes.
    pub(crate) structure_errors: usize,
    /// An error kept the survey from seeing every route or shared tool, so what it didn't see is not stale.
    pub(crate) may_miss_routes: bool,
    /// False if the config or the tsconfig is broken. No artifact is then touched.
    pub(crate) is_configured: bool,
    is_shared_listed: bool,
    readers: Option<revise::Readers>,
}

pub(crate) struct CompiledRoute {
    pub(crate) route: Arc<Route>,
    /// `None` after an error.
    pub(crate) kind: Option<RouteKind>,
    /// By name.
    pub(crate) local: Vec<Arc<Tool>>,
    pub(crate) composition: Arc<Composition>,
    /// Those of the route itself, apart from its tools and its scope.
    errors: Vec<Diagnostic>,
}

impl App {
    pub(crate) fn new(db: &Database, root: AppRoot) -> App {
        let project = Project::builder(root.path.clone(), root.flavour, TsConfig::default(), Vec::new(), Vec::new(), 0);
        App {
            project: project.durability(Durability::HIGH).new(db),
            outputs: Arc::new(Outputs::new(root.path.join(root.flavour.output_dir))),
            root,
            shared: Vec::new(),
            routes: Vec::new(),
            diagnostics: Vec::new(),
            structure_errors: 0,
            may_miss_routes: false,
            is_configured: false,
            is_shared_listed: false,
            readers: None,
        }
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

    /// Every tool file once.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.shared.iter().chain(self.routes.iter().flat_map(|route| &route.local))
    }

    /// Whether no error touches the route, so that its artifacts may be written.
    pub(crate) fn is_sound(&self, route: &CompiledRoute) -> bool {
        let is_usable = |tool: &Arc<Tool>| tool.diagnostics.is_empty();
        let is_shadowed = |tool: &Arc<Tool>| route.local.iter().any(|local| local.name == tool.name);
        self.is_shared_listed
            && route.errors.is_empty()
            && route.local.iter().all(is_usable)
            && self.shared.iter().all(|tool| is_usable(tool) || is_shadowed(tool))
    }
}
