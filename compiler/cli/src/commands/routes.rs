use std::process::ExitCode;

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use serde::Serialize;
use toolc_core::{Driver, Goal, Options, RouteInfo, RouteView, printable, relative};

use crate::output;
use crate::progress::Progress;

/// List the app's routes
#[derive(Args)]
#[command(after_help = "Examples:
  toolc routes           Each pathname with its entry file
  toolc routes --json    Also their kinds, folders and segments")]
pub struct Routes {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    app_root: &'a Utf8Path,
    routes: Vec<RouteInfo>,
}

impl Routes {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        // These are the other commands' defaults, so that this can load the record that they stored.
        let driver = Box::leak(Box::new(Driver::new(Options { cwd, workspace: false, checker: true, cache: true })));
        let build = Progress::unless(self.json).build_once(driver, Goal::ROUTES);
        let Some(app) = driver.app_views().next() else { return output::failure(&build.diagnostics) };
        let errors = app.structure_errors();
        output::diagnostics(&errors);
        let routes: Vec<_> = app.routes().map(RouteView::info).filter(|route| route.kind.is_some()).collect();
        if self.json {
            output::json(&Listing { app_root: app.root(), routes });
        } else {
            for RouteInfo { pathname, entry_file, .. } in routes {
                let entry = entry_file.map_or("the shared tools".into(), |file| relative(&file, driver.cwd()));
                output::line(printable(&format!("{pathname} -> {entry}")));
            }
        }
        output::status(!errors.is_empty())
    }
}
