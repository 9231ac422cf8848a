use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use clap::Args;
use rustc_hash::FxHashSet;
use serde::Serialize;
use toolc_core::{Build, Driver, Goal, RenderedDiagnostic, Severity, printable};

use crate::options::{CompileFlags, WorkspaceFlag};
use crate::output::{self, count};
use crate::progress::Progress;
use crate::watcher::{Wake, Watcher};

/// Keep the artifacts current, and report what `check` would
#[derive(Args)]
#[command(after_help = "Examples:
  toolc watch --workspace    Every app below this folder
  toolc watch --poll         On a network drive or a container's mounted folder")]
pub struct Watch {
    /// Look at the files at intervals, rather than wait for the system's events
    #[arg(long)]
    poll: bool,
    /// Print one JSON event a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    apps: WorkspaceFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct BuildEvent<'a> {
    event: &'static str,
    ms: f64,
    #[serde(flatten)]
    build: &'a Build,
}

/// How long a signal waits for the build in progress. Ending one is safe, since every write is atomic.
const GRACE: Duration = Duration::from_secs(2);

static IS_STOPPING: AtomicBool = AtomicBool::new(false);

impl Watch {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let driver = self.compile.driver(cwd, self.apps.workspace);
        Watching { goal: Goal::WATCH, poll: self.poll, json: self.json, workspace: self.apps.workspace }.run(driver)
    }
}

/// The loop of `watch` and `build --watch`.
pub struct Watching {
    pub goal: Goal,
    pub poll: bool,
    pub json: bool,
    pub workspace: bool,
}

impl Watching {
    pub fn run(self, driver: &mut Driver) -> ExitCode {
        let mut watcher = Watcher::new(self.poll);
        let stop = watcher.messenger();
        // Without a handler the signal still ends the process, and the checker ends with its pipe.
        _ = ctrlc::set_handler(move || {
            IS_STOPPING.store(true, Ordering::Relaxed);
            stop(());
            thread::sleep(GRACE);
            process::exit(0);
        });
        let progress = Progress::unless(self.json);
        let mut last: Option<Build> = None;
        loop {
            let started = Instant::now();
            let build = progress.of_driver(driver, |driver| driver.build(self.goal));
            let time = started.elapsed();
            if last.is_none() && build.apps.is_empty() && !(self.workspace && driver.cwd().is_dir()) {
                self.print(&build, None, time);
                return ExitCode::FAILURE;
            }
            watcher.follow(driver);
            self.print(&build, last.as_ref(), time);
            last = Some(build);
            // The signal wins over a due build, since its sender may already be deleting files.
            if matches!(watcher.wait(driver), Wake::Message(())) || IS_STOPPING.load(Ordering::Relaxed) {
                driver.stop_checker();
                return ExitCode::SUCCESS;
            }
        }
    }

    fn print(&self, build: &Build, last: Option<&Build>, time: Duration) {
        let is_idle = [&build.changed, &build.written, &build.removed].iter().all(|files| files.is_empty());
        if is_idle && last.is_some_and(|last| last.diagnostics == build.diagnostics) {
            return;
        }
        // An error stays in view until it is fixed. A warning is said once.
        let said: FxHashSet<_> = last.iter().flat_map(|last| &last.diagnostics).map(|it| it.identity()).collect();
        let is_due = |diagnostic: &&RenderedDiagnostic| {
            diagnostic.severity == Severity::Error || !said.contains(&diagnostic.identity())
        };
        output::diagnostics(build.diagnostics.iter().filter(is_due));
        if self.json {
            let ms = (time.as_secs_f64() * 1e5).round() / 100.0;
            return output::json_line(&BuildEvent { event: "build", ms, build });
        }
        let cause = match last {
            None => format!("Watching {}", count(build.apps.len(), "app")),
            Some(_) if build.changed.is_empty() => "Artifacts changed".into(),
            Some(_) => format!("{} changed", files(&build.changed)),
        };
        let wrote = if build.written.is_empty() {
            "nothing to write".into()
        } else {
            format!("wrote {}", files(&build.written))
        };
        let removed =
            if build.removed.is_empty() { String::new() } else { format!(", removed {}", files(&build.removed)) };
        let is_fixed = last.is_some_and(Build::has_errors);
        let problems = output::problems(build).or(is_fixed.then(|| "no errors".into()));
        output::line(format_args!(
            "{cause}: compiled {}, {wrote}{removed} in {}{}",
            count(build.recompiled, "tool"),
            output::duration(time),
            problems.map(|problems| format!("; {problems}")).unwrap_or_default(),
        ));
    }
}

fn files(names: &[String]) -> String {
    match names {
        [name] => printable(name).into(),
        _ => count(names.len(), "file"),
    }
}
