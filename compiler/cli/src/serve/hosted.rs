//! The `host` request, by which `toolc mcp` and `toolc call` get their route from the one build that they make.

use serde::{Deserialize, Serialize};
use toolc_core::{Driver, HostedRoute, NoRoute, RenderedDiagnostic};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostRequest {
    /// As the user gave it, if they did.
    route: Option<String>,
    /// The tools whose code is wanted. The default is all.
    tools: Option<Vec<String>>,
    #[serde(default)]
    guarded: bool,
}

/// It has no `pathname` if no route could be chosen, and no `route` if the chosen one has errors.
#[derive(Default, Serialize)]
pub struct Hosted {
    pathname: Option<String>,
    route: Option<HostedRoute>,
    diagnostics: Vec<RenderedDiagnostic>,
    /// The routes that could be meant, where that is what keeps one from being chosen.
    choices: Option<Vec<String>>,
}

impl HostRequest {
    /// Without an app, the diagnostics are `no_app`.
    pub fn answer(&self, driver: &Driver, no_app: &[RenderedDiagnostic]) -> Hosted {
        let app = driver.app_views().next().ok_or_else(|| NoRoute::Errors(no_app.to_vec()));
        let choices = |names: Vec<&str>| Some(names.into_iter().map(Into::into).collect());
        let route = match app.and_then(|app| app.choose_route(self.route.as_deref())) {
            Ok(route) => route,
            Err(NoRoute::Errors(diagnostics)) => return Hosted { diagnostics, ..Hosted::default() },
            Err(NoRoute::Empty) => return Hosted { choices: choices(Vec::new()), ..Hosted::default() },
            Err(NoRoute::Several(names)) => return Hosted { choices: choices(names), ..Hosted::default() },
        };
        let pathname = Some(route.pathname().into());
        match route.hosted(self.tools.as_deref(), self.guarded) {
            Ok(route) => Hosted { pathname, route: Some(route), ..Hosted::default() },
            Err(diagnostics) => Hosted { pathname, diagnostics, ..Hosted::default() },
        }
    }
}
