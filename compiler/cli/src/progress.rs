//! A line on the terminal that shows how far long work is, and is cleared when the work ends.
//!
//! Nothing is drawn for a quick run, and where nobody watches, not even a thread starts.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, thread};

use indicatif::{ProgressBar, ProgressStyle};
use toolc_core::{Build, Driver, Goal, Stage};

use crate::output::count;

const DELAY: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(100);

static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Whether a command shows its progress.
#[derive(Clone, Copy)]
pub struct Progress {
    is_shown: bool,
}

impl Progress {
    /// Some CI services give a job a terminal, and keep every frame in its log.
    pub fn unless(is_json: bool) -> Progress {
        let is_ci = || env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false" && value != "0");
        Progress { is_shown: !is_json && io::stderr().is_terminal() && !is_ci() }
    }

    pub fn build_once(self, driver: &mut Driver, goal: Goal) -> Build {
        self.of_driver(driver, |driver| driver.build_once(goal))
    }

    pub fn of_driver(self, driver: &mut Driver, build: impl FnOnce(&mut Driver) -> Build) -> Build {
        let progress = driver.progress();
        self.show(|| describe(progress.stage(), progress.tools_compiled()), || build(driver))
    }

    /// Runs `work`, while another thread asks `status` what to show.
    pub fn show<R>(self, status: impl Fn() -> String + Send, work: impl FnOnce() -> R) -> R {
        if !self.is_shown {
            return work();
        }
        let (running, finished) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                let is_running = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
                if !is_running(DELAY) {
                    return;
                }
                let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}").expect("it is valid");
                let bar = ProgressBar::new_spinner().with_style(style.tick_chars(r"|/-\ ")).with_elapsed(DELAY);
                *shown() = Some(bar.clone());
                loop {
                    bar.set_message(status());
                    bar.tick();
                    if !is_running(PAUSE) {
                        break;
                    }
                }
                bar.finish_and_clear();
                *shown() = None;
            });
            // It is dropped on a panic too, which ends the thread.
            let _running = running;
            work()
        })
    }
}

fn shown() -> std::sync::MutexGuard<'static, Option<ProgressBar>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn describe(stage: Option<Stage>, tools: usize) -> String {
    match stage {
        Some(Stage::Checker) => "Waiting for TypeScript's checker".into(),
        Some(Stage::Checks | Stage::Syntax | Stage::DeployChecks) => "Checking routes and sources".into(),
        Some(Stage::Members | Stage::Removal | Stage::Artifacts) => "Updating the artifacts".into(),
        _ if tools == 0 => "Reading the sources".into(),
        _ => format!("Compiling: {} so far", count(tools, "tool")),
    }
}

/// Writes to stderr above the progress line, so that the two don't mix.
pub struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || io::stderr().write_all(bytes).map(|()| bytes.len());
        shown().as_ref().map_or_else(write, |bar| bar.suspend(write))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
