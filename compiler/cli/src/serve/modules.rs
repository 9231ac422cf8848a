//! Serves the virtual modules, and remembers enough of each to tell when it changes.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use toolc_core::{AppView, Driver, ModuleHome, Report, RouteView};

#[derive(Default)]
pub struct Modules {
    /// By specifier, with the digest of what was last served or announced. A module that doesn't exist has none.
    served: BTreeMap<String, Option<u64>>,
}

#[derive(Clone, Copy)]
enum Module<'a> {
    Routes,
    Route { pathname: &'a str },
}

impl<'a> Module<'a> {
    /// Either flavour's name serves any app, so that a library need not know which it is part of.
    fn named(specifier: &'a str) -> Option<Self> {
        match specifier.strip_prefix("b4:route").or_else(|| specifier.strip_prefix("dawn:route"))? {
            "s" => Some(Module::Routes),
            pathname => pathname.starts_with('/').then_some(Module::Route { pathname }),
        }
    }
}

impl Modules {
    /// The module's text, or the diagnostics that stand in its place. Without an app, they are `no_app`.
    pub fn load(
        &mut self,
        driver: &Driver,
        specifier: &str,
        no_app: &[Report],
    ) -> Result<Result<String, Vec<Report>>, String> {
        let module = Module::named(specifier)
            .ok_or_else(|| format!("`{specifier}` is neither `b4:routes` nor `b4:route/<pathname>`"))?;
        let (digest, text) = match (driver.app_views().next(), module) {
            (None, _) => (None, Err(no_app.to_vec())),
            (Some(app), Module::Routes) => (routes_digest(app), app.routes_module(ModuleHome::Virtual)),
            (Some(app), Module::Route { pathname }) => match app.route(pathname) {
                Ok(route) => (Some(route.digest()), route.module(ModuleHome::Virtual)),
                Err(reports) => (None, Err(reports)),
            },
        };
        self.served.insert(specifier.into(), digest);
        Ok(text)
    }

    /// The specifiers whose modules have changed since they were served, or since the last call.
    pub fn invalidated(&mut self, driver: &Driver) -> Vec<String> {
        let app = driver.app_views().next();
        let mut routes: FxHashMap<&str, RouteView> = FxHashMap::default();
        for route in app.into_iter().flat_map(AppView::routes) {
            routes.entry(route.pathname()).or_insert(route);
        }
        let changed = self.served.iter_mut().filter_map(|(specifier, known)| {
            let digest = match Module::named(specifier)? {
                Module::Routes => app.and_then(routes_digest),
                Module::Route { pathname } => routes.get(pathname).map(|route| route.digest()),
            };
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
