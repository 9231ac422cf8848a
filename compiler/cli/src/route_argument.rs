//! The `ROUTE` of `export` and `mcp`.

use std::process::ExitCode;

use clap::Args;
use toolc_core::{Build, Driver, RouteKind, RouteView};

use crate::output;

#[derive(Args)]
pub struct RouteArgument {
    /// A pathname such as /support. The default is the only route, or the only top-level agent
    route: Option<String>,
}

impl RouteArgument {
    /// Says why, if there is no such route.
    pub fn find<'a>(&self, driver: &'a Driver, build: &Build) -> Result<RouteView<'a>, ExitCode> {
        let app = driver.app_views().next().ok_or_else(|| output::failure(&build.diagnostics))?;
        if let Some(name) = &self.route {
            return app.route(&format!("/{}", name.trim_matches('/'))).map_err(|reports| output::failure(&reports));
        }
        let routes: Vec<_> = app.routes().collect();
        let is_top_agent = |route: &&RouteView| {
            route.info().kind == Some(RouteKind::Agent) && !route.pathname().contains("/subagents/")
        };
        let agents: Vec<_> = routes.iter().filter(is_top_agent).copied().collect();
        // A route with an error may be the one that was meant.
        let errors = app.structure_errors();
        match (&routes[..], &agents[..]) {
            _ if !errors.is_empty() => Err(output::failure(&errors)),
            ([only], _) | (_, [only]) => Ok(*only),
            ([], _) => {
                output::remark("error: the app has no routes and no tools. Run `toolc init` to add a tool");
                Err(ExitCode::FAILURE)
            }
            _ => {
                let pathnames: Vec<_> = routes.iter().map(|route| route.pathname()).collect();
                Err(output::bad_usage(&format!("name a route: {}", output::some_of(&pathnames))))
            }
        }
    }
}
