//! Serves the virtual modules, and remembers enough of each to tell when it changes.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use camino::{Utf8Path, Utf8PathBuf};
use toolc_core::{AppView, Driver, ModuleHome, RenderedDiagnostic, RouteRevision, RouteView, join};

#[derive(Default)]
pub struct Modules {
    /// By specifier.
    served: BTreeMap<String, Served>,
}

/// A module as it was last served or announced. One that doesn't exist has no revision and no digest.
struct Served {
    name: Name,
    revision: Option<Revision>,
    digest: Option<u64>,
}

/// A cheap sign of change. The digest is computed only if this differs.
#[derive(PartialEq)]
enum Revision {
    Routes(u64),
    Route(RouteRevision),
}

/// What a specifier means.
pub struct Name {
    /// The app's root. `None` is the app around the working directory.
    pub app: Option<Utf8PathBuf>,
    /// `None` is the list of routes.
    pathname: Option<String>,
}

impl Name {
    /// Either flavour's name serves any app, so that a library need not know which it is part of. The plugins name
    /// another app by the way to it from `cwd`, as in `b4:app/../shop/:route/support`.
    pub fn parse(specifier: &str, cwd: &Utf8Path) -> Option<Name> {
        let rest = specifier.strip_prefix("b4:").or_else(|| specifier.strip_prefix("dawn:"))?;
        let (app, rest) = match rest.strip_prefix("app/") {
            Some(rest) => rest.split_once("/:route").map(|(folder, rest)| (Some(join(cwd, folder)), rest))?,
            None => (None, rest.strip_prefix("route")?),
        };
        let pathname = (rest != "s").then(|| rest.to_owned());
        (rest == "s" || rest.starts_with('/')).then_some(Name { app, pathname })
    }

    fn app_in<'a>(&self, driver: &'a Driver, no_app: &[RenderedDiagnostic]) -> Option<AppView<'a>> {
        match &self.app {
            Some(root) => driver.app_views().find(|app| app.root() == root),
            None => driver.app_views().next().filter(|_| no_app.is_empty()),
        }
    }
}

impl Modules {
    /// The module's text, or the diagnostics that stand in its place. Without an app, they are `no_app`.
    pub fn load(
        &mut self,
        driver: &Driver,
        specifier: String,
        name: Name,
        no_app: &[RenderedDiagnostic],
    ) -> Result<Result<String, Vec<RenderedDiagnostic>>, String> {
        let app = name.app_in(driver, no_app);
        let text = match (app, &name.pathname) {
            (None, _) if let Some(root) = &name.app => return Err(format!("there is no app at `{root}`")),
            (None, _) => Err(no_app.to_vec()),
            (Some(app), None) => app.routes_module(ModuleHome::Virtual),
            (Some(app), Some(pathname)) => app.route(pathname).and_then(|route| route.module(ModuleHome::Virtual)),
        };
        let mut served = Served { name, revision: None, digest: None };
        served.update(app);
        self.served.insert(specifier, served);
        Ok(text)
    }

    /// The specifiers whose modules have changed since they were served, or since the last call.
    pub fn invalidated(&mut self, driver: &Driver, no_app: &[RenderedDiagnostic]) -> Vec<String> {
        let changed = self.served.iter_mut().filter_map(|(specifier, served)| {
            served.update(served.name.app_in(driver, no_app)).then(|| specifier.clone())
        });
        changed.collect()
    }
}

impl Served {
    /// Returns whether the module has changed.
    fn update(&mut self, app: Option<AppView>) -> bool {
        let route = app.zip(self.name.pathname.as_ref()).and_then(|(app, pathname)| app.find_route(pathname));
        let list = app.filter(|_| self.name.pathname.is_none());
        let revision =
            route.map(|it| Revision::Route(it.revision())).or(list.map(|it| Revision::Routes(it.routes_revision())));
        if revision == self.revision {
            return false;
        }
        self.revision = revision;
        let digest = route.map(RouteView::digest).or_else(|| routes_digest(list?));
        std::mem::replace(&mut self.digest, digest) != digest
    }
}

fn routes_digest(app: AppView) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    app.routes_module(ModuleHome::Virtual).ok()?.hash(&mut hasher);
    Some(hasher.finish())
}
