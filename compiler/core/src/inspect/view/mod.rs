//! The apps and routes as the last build left them, for the commands and the plugins.

mod explain;
mod hosted;

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

pub use self::explain::{Explanation, OfferedTool, Origin, Subagent, WithheldTool};
pub use self::hosted::{HostedRoute, NoRoute};
use crate::Driver;
use crate::build::compiled::{app, compile_tools_of, compiled_route, is_configured, layout, routes, routes_with_slug};
use crate::diagnostics::{Code, Diagnostic, Place, Severity, or_choices};
use crate::disk::db::Database;
use crate::model::app::{App, CompiledRoute};
use crate::model::route::{RouteKind, RouteSummary, Segment, slug_key, slug_of};
use crate::model::scope::Role;
use crate::program::project::Project;
use crate::record::{Id, Job, digest};
use crate::render::emit::{self, ModuleHome};
use crate::render::located::LocatedDiagnostic;
use crate::render::rendered::{RenderedDiagnostic, render_located};

#[derive(Clone, Copy)]
pub struct AppView<'a> {
    pub(super) driver: &'a Driver,
    pub(super) project: Project,
}

#[derive(Clone, Copy)]
pub struct RouteView<'a> {
    pub(super) owner: AppView<'a>,
    summary: &'a RouteSummary,
}

/// A route as one build left it. It equals that of a later build only if the route was not touched in between.
#[derive(PartialEq)]
pub struct RouteRevision(Id, Option<u64>);

/// A route as `b4 routes --json` gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RouteInfo {
    pub id: String,
    pub pathname: String,
    /// `None` if `index.ts` has an error.
    pub kind: Option<RouteKind>,
    /// `None` for the route that an app without routes is given.
    pub entry_file: Option<Utf8PathBuf>,
    pub route_dir: Utf8PathBuf,
    pub segments: Vec<Segment>,
}

impl Driver {
    /// The apps of the last build, of any goal, in the order of [`crate::Build::apps`].
    pub fn app_views(&self) -> impl ExactSizeIterator<Item = AppView<'_>> {
        self.apps.iter().map(|&project| AppView { driver: self, project })
    }
}

impl<'a> AppView<'a> {
    pub fn root(self) -> &'a Utf8Path {
        self.project.root(&self.driver.db)
    }

    /// By pathname.
    pub fn routes(self) -> impl ExactSizeIterator<Item = RouteView<'a>> {
        routes(&self.driver.db, self.project).iter().map(move |summary| RouteView { owner: self, summary })
    }

    /// The route at exactly `pathname`.
    pub fn find_route(self, pathname: &str) -> Option<RouteView<'a>> {
        let namesakes = routes_with_slug(&self.driver.db, self.project, slug_key(&slug_of(pathname)));
        namesakes.iter().find(|it| it.pathname == pathname).map(|summary| RouteView { owner: self, summary })
    }

    /// The route at exactly `pathname`, or why there is none.
    pub fn route(self, pathname: &str) -> Result<RouteView<'a>, Vec<RenderedDiagnostic>> {
        let (db, project) = (&self.driver.db, self.project);
        self.find_route(pathname).ok_or_else(|| {
            if !is_configured(db, project) || layout(db, project).may_miss_routes {
                return self.structure_errors();
            }
            let pathnames: Vec<_> = self.routes().map(RouteView::pathname).collect();
            let diagnostic = Diagnostic::new(Code::NoSuchName, format!("there is no route `{pathname}`"));
            self.render_all([&diagnostic.help(or_choices(pathname, &pathnames))])
        })
    }

    /// What is wrong with the app's settings and the list of its routes, whatever its tools and scopes are like.
    pub fn structure_errors(self) -> Vec<RenderedDiagnostic> {
        let posted = self.driver.session.board.posted().filter(|(_, unit, _)| {
            unit.app == self.project
                && matches!(unit.job, Job::App | Job::RouteFolder(_) | Job::SharedFolder | Job::Slug(_))
        });
        render_located(
            posted.flat_map(|(.., diagnostics)| diagnostics).filter(|it| it.severity == Severity::Error).cloned(),
        )
    }

    /// The text of `b4:routes`. It lists routes with errors too. It fails only if the routes can't be listed.
    pub fn routes_module(self, home: ModuleHome) -> Result<String, Vec<RenderedDiagnostic>> {
        let db = &self.driver.db;
        if !is_configured(db, self.project) {
            return Err(self.structure_errors());
        }
        Ok(emit::routes_module(self.project.flavour(db), &Vec::from_iter(routes(db, self.project)), home))
    }

    /// A number that changes whenever [`Self::routes_module`] may have changed, and costs nothing to get.
    pub fn routes_revision(self) -> u64 {
        let db = &self.driver.db;
        let routes = db.inventory().revision(db.keys().id(self.project.route_list().key()));
        digest(&(routes, is_configured(db, self.project), self.project.flavour(db).name))
    }

    pub(super) fn render_all<'d>(
        self,
        diagnostics: impl IntoIterator<Item = &'d Diagnostic> + Send,
    ) -> Vec<RenderedDiagnostic> {
        let (cwd, flavour) = (self.driver.cwd(), self.project.flavour(&self.driver.db));
        let locate = |db: &Database, it| LocatedDiagnostic::new(db, cwd, flavour, it);
        self.driver.query(|db| render_located(diagnostics.into_iter().map(|it| locate(db, it))))
    }
}

impl<'a> RouteView<'a> {
    pub fn pathname(self) -> &'a str {
        &self.summary.pathname
    }

    pub fn slug(self) -> &'a str {
        &self.summary.slug
    }

    pub fn info(self) -> RouteInfo {
        let (route, dir) = (self.summary, self.summary.dir.path(&self.owner.driver.db));
        RouteInfo {
            id: route.pathname.clone(),
            pathname: route.pathname.clone(),
            kind: route.kind,
            entry_file: route.has_entry.then(|| dir.join("index.ts")),
            route_dir: dir.into(),
            segments: route.segments(),
        }
    }

    /// Much quicker than [`Self::digest`], after a [`Driver::build`].
    pub fn revision(self) -> RouteRevision {
        let AppView { driver, project } = self.owner;
        let unit = driver.db.keys().id(Job::Route(self.summary.dir).of(project));
        RouteRevision(unit, driver.session.route_runs.get(&unit).copied())
    }

    /// Changes when [`Self::module`] does, unless only an error's position moves. Only one driver's digests can be
    /// compared.
    pub fn digest(self) -> u64 {
        let (app, route) = self.compiled();
        self.owner.driver.query(|db| emit::route_digest(db, &app, &route))
    }

    /// The text of `b4:route/<pathname>`, or the errors of this route and of the tools that it offers.
    pub fn module(self, home: ModuleHome) -> Result<String, Vec<RenderedDiagnostic>> {
        let (app, route) = self.sound()?;
        Ok(self.owner.driver.query(|db| emit::route_module(db, &app, &route, home, &app.offered_tools(&route))))
    }

    /// The route's tools after its scope. Without `role`, a route in a `subagents/` folder counts as dispatched.
    pub fn explain(self, role: Option<Role>) -> Result<Explanation, Vec<RenderedDiagnostic>> {
        let ((app, route), AppView { driver, .. }) = (self.sound()?, self.owner);
        let (role, cwd) = (role.unwrap_or(route.composition.role()), driver.cwd());
        Ok(driver.query(|db| explain::explain(db, cwd, &app, &route, role)))
    }

    /// Narrows `explanation` to one tool, offered or withheld.
    pub fn keep_only(self, explanation: &mut Explanation, name: &str) -> Result<(), Vec<RenderedDiagnostic>> {
        let offered = explanation.tools.iter().map(|tool| tool.name.as_str());
        let names: Vec<_> = offered.chain(explanation.withheld.iter().map(|tool| tool.name.as_str())).collect();
        if !names.contains(&name) {
            let diagnostic = Diagnostic::new(Code::NoSuchName, format!("`{}` has no tool `{name}`", self.pathname()));
            return Err(self.owner.render_all([&diagnostic.help(or_choices(name, &names))]));
        }
        explanation.tools.retain(|tool| tool.name == name);
        explanation.withheld.retain(|tool| tool.name == name);
        Ok(())
    }

    /// The error for a route that is over the budget of `check --max-tokens`.
    pub fn too_many_tokens(self, message: String, help: String) -> Vec<RenderedDiagnostic> {
        let RouteInfo { entry_file, route_dir, .. } = self.info();
        let place = Place::path(entry_file.unwrap_or(route_dir));
        self.owner.render_all([&Diagnostic::new(Code::TooManyTokens, message).at(place).help(help)])
    }

    fn compiled(self) -> (Arc<App>, Arc<CompiledRoute>) {
        let (project, dir) = (self.owner.project, self.summary.dir);
        self.owner.driver.query(|db| {
            compile_tools_of(db, project, &[dir]);
            (app(db, project).clone(), compiled_route(db, project, dir).clone())
        })
    }

    /// As [`Self::compiled`], unless an error leaves the route without a module.
    pub(super) fn sound(self) -> Result<(Arc<App>, Arc<CompiledRoute>), Vec<RenderedDiagnostic>> {
        let (app, route) = self.compiled();
        let errors = app.errors_of(&route);
        if errors.is_empty() { Ok((app, route)) } else { Err(self.owner.render_all(errors)) }
    }
}
