//! What ran and why, for `TOOLC_LOG`. Stages are logged at the level `info`, tools and units at `debug`, and the facts
//! below them at `trace`.

use camino::Utf8Path;

use crate::disk::db::{Db, Fact};
use crate::record::{Id, Input, Job, Key, PathId, Shown, Stage};
use crate::text::{printable, relative};

pub(super) fn run(db: &dyn Db, cwd: &Utf8Path, id: Id, cause: Option<Id>, has_changed: bool) {
    if !tracing::enabled!(tracing::Level::DEBUG) {
        return;
    }
    let cause = cause.map_or("the start of the build".into(), |cause| describe(db, cwd, cause));
    let result = if has_changed { "changed" } else { "same" };
    let line = format!("{} ran because of {cause}: {result}", describe(db, cwd, id));
    match Fact::of(db.keys().get(id)) {
        Some(fact) if fact.stage == Stage::Facts => tracing::trace!("{}", printable(&line)),
        _ => tracing::debug!("{}", printable(&line)),
    }
}

/// Such as `Manifest(src/app/support)` or `declaration(contracts/money.ts, Money)`.
fn describe(db: &dyn Db, cwd: &Utf8Path, id: Id) -> String {
    let (kind, arguments) = match db.keys().get(id) {
        Key::Signal(signal) => return format!("{signal:?}"),
        Key::List(topic) | Key::Loss(topic) => (format!("{:?}", topic.0), vec![Shown::Path(topic.1)]),
        Key::Input(Input(look, path)) => (format!("{look:?}"), vec![Shown::Path(*path)]),
        Key::Unit(unit) => (format!("{:?}", unit.job), vec![Shown::Path(path_of(unit.job).unwrap_or(unit.app.0))]),
        key => Fact::of(key).map(|fact| (fact.name.into(), (fact.describe)(db, id))).unwrap_or_default(),
    };
    let arguments = arguments.into_iter().filter_map(|argument| match argument {
        Shown::Path(path) => {
            Some(relative(db.disk().path(path), cwd)).map(|it| if it.is_empty() { ".".into() } else { it })
        }
        Shown::Name(name) => Some(name.into()),
        Shown::Nothing => None,
    });
    format!("{}({})", kind.split('(').next().unwrap_or_default(), Vec::from_iter(arguments).join(", "))
}

fn path_of(job: Job) -> Option<PathId> {
    use Job::*;
    match job {
        Source(file) | Tool(file) | Checked(file) | ToolChecks(file) | Syntax(file) => Some(file.0),
        SourceFolder(dir) | RouteFolder(dir) | Route(dir) | RouteChecks(dir) | Manifest(dir) | Entry(dir) => {
            Some(dir.0)
        }
        DeployChecks(dir) => Some(dir?.0),
        _ => None,
    }
}
