//! Serves the virtual modules, and remembers enough of each to tell when it changes.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use toolc_core::{AppView, Driver, ModuleHome, Report, RouteView, join};

#[derive(Default)]
pub struct Modules {
    /// By specifier, with the digest of what was last served or announced. A module that doesn't exist has none.
    served: BTreeMap<String, (Name, Option<u64>)>,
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

    fn app_in<'a>(&self, driver: &'a Driver, no_app: &[Report]) -> Option<AppView<'a>> {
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
        no_app: &[Report],
    ) -> Result<Result<String, Vec<Report>>, String> {
        let (digest, text) = match (name.app_in(driver, no_app), &name.pathname) {
            (None, _) if let Some(root) = &name.app => return Err(format!("there is no app at `{root}`")),
            (None, _) => (None, Err(no_app.to_vec())),
            (Some(app), None) => (routes_digest(app), app.routes_module(ModuleHome::Virtual)),
            (Some(app), Some(pathname)) => match app.route(pathname) {
                Ok(route) => (Some(route.digest()), route.module(ModuleHome::Virtual)),
                Err(reports) => (None, Err(reports)),
            },
        };
        self.served.insert(specifier, (name, digest));
        Ok(text)
    }

    /// The specifiers whose modules have changed since they were served, or since the last call.
    pub fn invalidated(&mut self, driver: &Driver, no_app: &[Report]) -> Vec<String> {
        let mut routes: FxHashMap<(&Utf8Path, &str), RouteView> = FxHashMap::default();
        for app in driver.app_views() {
            for route in app.routes() {
                routes.entry((app.root(), route.pathname())).or_insert(route);
            }
        }
        let changed = self.served.iter_mut().filter_map(|(specifier, (name, known))| {
            let digest = name.app_in(driver, no_app).and_then(|app| match &name.pathname {
                None => routes_digest(app),
                Some(pathname) => routes.get(&(app.root(), pathname.as_str())).map(|route| route.digest()),
            });
            (std::mem::replace(known, digest) != digest).then(|| specifier.clone())
        });
        changed.collect()
    }
}

fn routes_digest(app: AppView) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    app.routes_module(ModuleHome::Virtual).ok()?.hash(&mut hasher);
    Some(hasher.finish())
}
