//! The apps and routes as the last build left them, for the commands and the plugins.

mod explain;
mod hosted;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

pub use self::explain::{Explanation, OfferedTool, Origin, Subagent, WithheldReason, WithheldTool};
pub use self::hosted::{HostedRoute, NoRoute, Wanted};
use crate::Driver;
use crate::build::app::{App, CompiledRoute};
use crate::diagnostics::{Code, Diagnostic, or_choices};
use crate::disk::db::{Database, on_pool};
use crate::model::route::{RouteKind, Segment};
use crate::model::scope::Role;
use crate::render::emit::{self, ModuleHome};
use crate::render::report::{Report, reports};

#[derive(Clone, Copy)]
pub struct AppView<'a> {
    driver: &'a Driver,
    app: &'a App,
}

#[derive(Clone, Copy)]
pub struct RouteView<'a> {
    owner: AppView<'a>,
    compiled: &'a CompiledRoute,
}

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
        self.apps.iter().map(|built| AppView { driver: self, app: &built.app })
    }
}

impl<'a> AppView<'a> {
    pub fn root(self) -> &'a Utf8Path {
        &self.app.root.path
    }

    /// By pathname.
    pub fn routes(self) -> impl ExactSizeIterator<Item = RouteView<'a>> {
        self.app.routes.iter().map(move |compiled| RouteView { owner: self, compiled })
    }

    /// The route at exactly `pathname`, or why there is none.
    pub fn route(self, pathname: &str) -> Result<RouteView<'a>, Vec<Report>> {
        self.routes().find(|route| route.pathname() == pathname).ok_or_else(|| {
            if self.app.may_miss_routes {
                return self.structure_errors();
            }
            let pathnames: Vec<_> = self.routes().map(RouteView::pathname).collect();
            let diagnostic = Diagnostic::new(Code::NoSuchName, format!("there is no route `{pathname}`"));
            self.reports(vec![&diagnostic.help(or_choices(pathname, &pathnames))])
        })
    }

    /// What is wrong with the app's settings and the list of its routes, whatever its tools and scopes are like.
    pub fn structure_errors(self) -> Vec<Report> {
        self.reports(self.app.diagnostics[..self.app.structure_errors].iter().collect())
    }

    /// The text of `b4:routes`. It lists routes with errors too. It fails only if the routes can't be listed.
    pub fn routes_module(self, home: ModuleHome) -> Result<String, Vec<Report>> {
        if self.app.is_configured { Ok(emit::routes_module(self.app, home)) } else { Err(self.structure_errors()) }
    }

    fn reports(self, diagnostics: Vec<&Diagnostic>) -> Vec<Report> {
        let (cwd, flavour) = (self.driver.cwd(), self.app.root.flavour);
        self.query(move |db| reports(db, cwd, diagnostics.into_iter().map(|it| (flavour, it))))
    }

    /// For work that may parse, which needs the pool's stacks.
    fn query<R: Send>(self, work: impl FnOnce(&Database) -> R + Send) -> R {
        let db = self.driver.db.clone();
        on_pool(move || work(&{ db }))
    }
}

impl<'a> RouteView<'a> {
    pub fn pathname(self) -> &'a str {
        &self.compiled.route.pathname
    }

    pub fn slug(self) -> &'a str {
        &self.compiled.route.slug
    }

    pub fn info(self) -> RouteInfo {
        let (db, route) = (&self.owner.driver.db, &self.compiled.route);
        RouteInfo {
            id: route.pathname.clone(),
            pathname: route.pathname.clone(),
            kind: self.compiled.kind,
            entry_file: route.entry.map(|file| file.path(db).into()),
            route_dir: route.dir.path(db).into(),
            segments: route.segments.clone(),
        }
    }

    /// Differs from the last build's if [`Self::module`] would, short of where its errors stand. It holds for one driver.
    pub fn digest(self) -> u64 {
        emit::route_digest(&self.owner.driver.db, self.owner.app, self.compiled)
    }

    /// The text of `b4:route/<pathname>`, or the errors of this route and of the tools that it offers.
    pub fn module(self, home: ModuleHome) -> Result<String, Vec<Report>> {
        self.require_sound()?;
        Ok(emit::route_module(&self.owner.driver.db, self.owner.app, self.compiled, home))
    }

    /// The route's tools after its scope. Without `role`, a route in a `subagents/` folder counts as dispatched.
    pub fn explain(self, role: Option<Role>) -> Result<Explanation, Vec<Report>> {
        self.require_sound()?;
        let (app, compiled, cwd) = (self.owner.app, self.compiled, self.owner.driver.cwd());
        let role = role.unwrap_or(compiled.composition.role());
        Ok(self.owner.query(move |db| explain::explain(db, cwd, app, compiled, role)))
    }

    /// Narrows `explanation` to one tool, offered or withheld.
    pub fn keep_only(self, explanation: &mut Explanation, name: &str) -> Result<(), Vec<Report>> {
        let offered = explanation.tools.iter().map(|tool| tool.name.as_str());
        let names: Vec<_> = offered.chain(explanation.withheld.iter().map(|tool| tool.name.as_str())).collect();
        if !names.contains(&name) {
            let diagnostic = Diagnostic::new(Code::NoSuchName, format!("`{}` has no tool `{name}`", self.pathname()));
            return Err(self.owner.reports(vec![&diagnostic.help(or_choices(name, &names))]));
        }
        explanation.tools.retain(|tool| tool.name == name);
        explanation.withheld.retain(|tool| tool.name == name);
        Ok(())
    }

    fn require_sound(self) -> Result<(), Vec<Report>> {
        let errors = self.owner.app.errors_of(&self.owner.driver.db, self.compiled);
        if errors.is_empty() { Ok(()) } else { Err(self.owner.reports(errors)) }
    }
}
