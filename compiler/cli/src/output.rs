//! What the commands print. A closed pipe ends the output, and is no error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;
use toolc_core::{Build, RenderedDiagnostic, Severity};

use crate::progress;

static STDOUT_ERROR: OnceLock<io::Error> = OnceLock::new();

pub fn line(text: impl std::fmt::Display) {
    let written = io::stdout().write_all(format!("{text}\n").as_bytes());
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        _ = STDOUT_ERROR.set(error);
    }
}

/// `status`, unless some of stdout could not be written.
pub fn unless_lost(status: ExitCode) -> ExitCode {
    let Some(error) = STDOUT_ERROR.get() else { return status };
    remark(format_args!("error: cannot write to stdout: {error}"));
    ExitCode::FAILURE
}

/// A line on stderr, in colour only on a terminal and never under `NO_COLOR`.
pub fn remark(text: impl std::fmt::Display) {
    let choice = if io::stderr().is_terminal() { AutoStream::choice(&io::stderr()) } else { ColorChoice::Never };
    let mut stream = AutoStream::new(Vec::new(), choice);
    _ = writeln!(stream, "{text}");
    _ = progress::Stderr.write_all(&stream.into_inner());
}

pub fn json(value: &impl Serialize) {
    line(serde_json::to_string_pretty(value).expect("results have string keys"));
}

pub fn json_line(value: &impl Serialize) {
    line(serde_json::to_string(value).expect("results have string keys"));
}

pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a RenderedDiagnostic>) {
    diagnostics.into_iter().for_each(|diagnostic| remark(format_args!("{}\n", diagnostic.rendered)));
}

/// Such as `1 tool` and `2 tools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as `a, b, and 12 more`.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 10;
    let more = (names.len() > MOST).then(|| format!("and {} more", names.len() - MOST));
    names.iter().take(MOST).map(AsRef::as_ref).chain(more.as_deref()).collect::<Vec<_>>().join(", ")
}

/// Such as `2 errors, 1 warning`, or nothing.
pub fn problems(build: &Build) -> Option<String> {
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")]
        .map(|(severity, noun)| (build.count(severity), noun));
    let listed: Vec<_> = counts.into_iter().filter(|it| it.0 > 0).map(|(number, noun)| count(number, noun)).collect();
    (!listed.is_empty()).then(|| listed.join(", "))
}

/// Such as `1 warning, wrote 2 files`.
pub fn outcome(build: &Build) -> String {
    let wrote = (!build.written.is_empty()).then(|| format!("wrote {}", count(build.written.len(), "file")));
    let removed = (!build.removed.is_empty()).then(|| format!("removed {}", count(build.removed.len(), "file")));
    let parts: Vec<_> = [problems(build), wrote, removed].into_iter().flatten().collect();
    if parts.is_empty() { "up to date".into() } else { parts.join(", ") }
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        ms @ ..10.0 => format!("{ms:.1} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1000.0),
    }
}

pub fn failure(diagnostics: &[RenderedDiagnostic]) -> ExitCode {
    self::diagnostics(diagnostics);
    ExitCode::FAILURE
}

pub fn status(has_errors: bool) -> ExitCode {
    ExitCode::from(u8::from(has_errors))
}

/// For an argument that names nothing.
pub fn bad_usage(message: &str) -> ExitCode {
    remark(format_args!("error: {}", toolc_core::printable(message)));
    ExitCode::from(2)
}
