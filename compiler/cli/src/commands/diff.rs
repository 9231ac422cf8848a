use std::process::ExitCode;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use serde::Serialize;
use toolc_core::diff::{Change, Comparison};
use toolc_core::{Driver, Goal, Options, RenderedDiagnostic, Severity, printable};
use toolc_scan::Revision;

use crate::options::CompileFlags;
use crate::output::{self, count};
use crate::progress::Progress;

/// Compare the tools' schemas with earlier artifacts or a git revision, and exit 1 if a change is breaking
#[derive(Args)]
#[command(after_help = "Examples:
  toolc diff --base main      What has changed since a git revision
  toolc diff .b4              What has changed since the last typegen
  toolc diff ../release/.b4   What has changed since a release

A change is compatible only if every input of the old schema is proved to fit the new one.")]
pub struct Diff {
    /// A folder that typegen wrote, or an app that holds one
    #[arg(required_unless_present = "base")]
    old_dir: Option<Utf8PathBuf>,
    /// Compare with this git revision, which needs no checkout and no artifacts
    #[arg(long, value_name = "REF", conflicts_with = "old_dir")]
    base: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct DiffJson<'a> {
    #[serde(flatten)]
    comparison: Option<&'a Comparison>,
    diagnostics: &'a [RenderedDiagnostic],
}

impl Diff {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let old = cwd.join(self.old_dir.unwrap_or_default());
        let base = match self.base.map(|name| Revision::open(&cwd, &name)).transpose() {
            Ok(base) => base,
            Err(error) => return output::bad_usage(&error),
        };
        let driver = self.compile.driver(cwd, false);
        let build = Progress::unless(self.json).build_once(driver, Goal::INSPECT);
        output::diagnostics(&build.diagnostics);
        let compare = || match (base, build.apps.first()) {
            (Some(base), Some(app)) => {
                Ok(driver.diff_from(&compile(base, &app.root, Progress::unless(self.json)), &app.root))
            }
            _ => driver.diff(&old),
        };
        let comparison = match (!build.has_errors()).then(compare).transpose() {
            Ok(comparison) => comparison,
            Err(error) => return output::bad_usage(&error),
        };
        for file in comparison.iter().flat_map(|comparison| &comparison.unseen) {
            let file = printable(file);
            output::remark(format_args!(
                "warning: the `schema` of {file} exists only at run time, and is not compared"
            ));
        }
        if self.json {
            output::json(&DiffJson { comparison: comparison.as_ref(), diagnostics: &build.diagnostics });
        } else if let Some(comparison) = &comparison {
            print(&comparison.changes);
        }
        output::status(comparison.is_none_or(|it| it.changes.iter().any(|change| change.breaking)))
    }
}

/// The checker reads the real disk, so it can't answer for a revision.
fn compile(revision: Revision, root: &Utf8Path, progress: Progress) -> Driver {
    let options = Options { cwd: root.into(), workspace: false, checker: false, cache: false };
    let revision = Arc::new(revision);
    let mut driver = Driver::on(revision.clone(), options);
    let build = progress.of_driver(&mut driver, |driver| driver.build(Goal::INSPECT));
    for error in build.diagnostics.iter().filter(|it| it.severity == Severity::Error && it.code != "no-app") {
        let file = error.location.as_ref().map(|it| format!(", {}", it.file)).unwrap_or_default();
        output::remark(printable(&format!("warning: in the base revision{file}: {}", error.message)));
    }
    revision.caveat().inspect(|caveat| output::remark(printable(caveat)));
    driver
}

pub(super) fn print(changes: &[Change]) {
    for group in changes.chunk_by(|left, right| (&left.tool, &left.routes) == (&right.tool, &right.routes)) {
        let Change { tool, routes, .. } = &group[0];
        // A scan names packages by their folders, and that of the root says nothing.
        let heading = if routes == &["."] { tool.clone() } else { format!("{tool} ({})", output::some_of(routes)) };
        output::line(printable(&heading));
        for Change { breaking, path, message, .. } in group {
            let verdict = if *breaking { "breaking" } else { "compatible" };
            let path = path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
            output::line(printable(&format!("  {verdict:10}  {path}{message}")));
        }
    }
    let breaking = changes.iter().filter(|change| change.breaking).count();
    match changes.len() {
        0 => output::line("no changes"),
        all => output::line(format_args!("{}, {breaking} breaking", count(all, "change"))),
    }
}
