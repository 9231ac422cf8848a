//! The `ROUTE` of `export` and `mcp`.

use std::process::ExitCode;

use clap::Args;
use toolc_core::{Build, Driver, NoRoute, RouteView};

use crate::output;

#[derive(Args)]
pub struct RouteArgument {
    /// A pathname such as /support. The default is the only route, or the only top-level agent
    pub route: Option<String>,
}

impl RouteArgument {
    /// Says why, if there is no such route.
    pub fn find<'a>(&self, driver: &'a Driver, build: &Build) -> Result<RouteView<'a>, ExitCode> {
        let app = driver.app_views().next().ok_or_else(|| output::failure(&build.diagnostics))?;
        app.choose_route(self.route.as_deref()).map_err(|reason| match reason {
            NoRoute::Errors(diagnostics) => output::failure(&diagnostics),
            NoRoute::Empty => {
                output::remark("error: the app has no routes and no tools. Run `toolc init` to add a tool");
                ExitCode::FAILURE
            }
            NoRoute::Several(pathnames) => output::bad_usage(&format!("name a route: {}", output::some_of(&pathnames))),
        })
    }
}
