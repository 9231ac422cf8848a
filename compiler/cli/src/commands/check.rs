use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::Args;
use serde::Serialize;
use toolc_core::{Build, Driver, Goal, RouteView, Severity, Verification, printable, relative};

use crate::options::{CompileFlags, FORMATS, Format, WorkspaceFlag};
use crate::output::{self, count};
use crate::progress::Progress;
use crate::verify::{self, VerifyFlag};
use crate::{cost, providers};

/// Report what is wrong with the app, and write nothing
#[derive(Args)]
#[command(after_help = "Examples:
  toolc check                                    Types, routes, scopes and delegation
  toolc check --workspace                        Every app below this folder
  toolc check --max-tokens 8000                  Also hold each route's tools to a budget
  toolc check --deny-warnings --format github    In CI: annotate the pull request")]
pub struct Check {
    /// Exit 1 on a warning too, unless a `// toolc-ignore CODE` comment accepts it
    #[arg(long)]
    deny_warnings: bool,
    /// How to print diagnostics
    #[arg(long, default_value = "human", conflicts_with = "json")]
    format: Format,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Also report what this model API would refuse. May be repeated
    #[arg(long, value_name = "NAME", value_parser = FORMATS, value_delimiter = ',')]
    provider: Vec<String>,
    /// Fail an agent route whose tools take more tokens than this, as `explain` counts them
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    #[command(flatten)]
    verify: VerifyFlag,
    #[command(flatten)]
    apps: WorkspaceFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct CheckJson<'a> {
    #[serde(flatten)]
    build: &'a Build,
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<Verification>,
}

impl Check {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let driver = self.compile.driver(cwd, self.apps.workspace);
        let progress = Progress::unless(self.json);
        let mut build = progress.build_once(driver, Goal::CHECK);
        let verification = self.verify.run(driver, &mut build, progress);
        let check = |formats: &[String]| progress.show(|| providers::STATUS.into(), || driver.check_providers(formats));
        build.diagnostics.extend(providers::review(&self.provider, std::mem::take(&mut build.unjudged_ignores), check));
        build.diagnostics.extend(self.max_tokens.into_iter().flat_map(|most| cost::over_budget(driver, most)));
        self.format.print(&build.diagnostics);
        if self.json {
            output::json(&CheckJson { build: &build, verification });
        } else {
            list_routes(driver);
            verification.iter().map(verify::summary).for_each(output::line);
            output::line(output::problems(&build).unwrap_or_else(|| "no errors".into()));
        }
        output::status(build.has_errors() || (self.deny_warnings && build.count(Severity::Warning) > 0))
    }
}

fn list_routes(driver: &Driver) {
    for app in driver.app_views() {
        let name = Some(relative(app.root(), driver.cwd())).filter(|name| !name.is_empty());
        let heading = name.map(|name| format!("{}: ", printable(&name))).unwrap_or_default();
        let routes = app.routes().map(RouteView::info).map(|route| {
            format!("\n- {} ({})", printable(&route.pathname), route.kind.map_or("invalid", |kind| kind.into_str()))
        });
        output::line(format_args!("{heading}{}{}", count(routes.len(), "route"), routes.collect::<String>()));
    }
}
