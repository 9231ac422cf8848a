//! What ran and why, for `TOOLC_LOG`. Stages are logged at the level `info`, units at `debug`, and facts at `trace`.

use camino::Utf8Path;

use crate::disk::db::Db;
use crate::record::{Fact, Id, Input, Job, Key, PathId};
use crate::text::{printable, relative};

pub(super) fn run(db: &dyn Db, cwd: &Utf8Path, id: Id, cause: Option<Id>, has_changed: bool) {
    let line = || {
        let cause = cause.map_or("the start of the build".into(), |cause| describe(db, cwd, cause));
        let result = if has_changed { "changed" } else { "same" };
        printable(&format!("{} ran because of {cause}: {result}", describe(db, cwd, id))).into_owned()
    };
    if db.keys().unit(id).is_some() { tracing::debug!("{}", line()) } else { tracing::trace!("{}", line()) }
}

/// Such as `Tool(src/tools/refund.ts)` or `Declaration(contracts/money.ts, Money)`.
pub(crate) fn describe(db: &dyn Db, cwd: &Utf8Path, id: Id) -> String {
    let (kind, path, name) = match db.keys().get(id) {
        Key::Packages => return "Packages".into(),
        Key::Exporters(app, _) => ("Exporters".into(), *app, None),
        Key::Input(Input(look, path)) => (format!("{look:?}"), *path, None),
        Key::Fact(fact) => {
            let (path, name) = subject(fact);
            (format!("{fact:?}"), path, name)
        }
        Key::Unit(unit) => (format!("{:?}", unit.job), path_of(unit.job).unwrap_or(unit.app), None),
    };
    let path = Some(relative(db.disk().path(path), cwd)).filter(|path| !path.is_empty()).unwrap_or(".".into());
    let name = name.map(|name| format!(", {name}")).unwrap_or_default();
    format!("{}({path}{name})", kind.split('(').next().unwrap_or_default())
}

fn subject(fact: &Fact) -> (PathId, Option<&str>) {
    use Fact::*;
    match fact {
        Entry(path, name) | Resolved(_, path, _, name) | Declaration(path, name) => (*path, Some(name)),
        Export(_, path, name) | Ambient(path, name) => (*path, Some(name)),
        Flavour(path) | Tsconfig(path) | Guards(path) | Config(path) | SharedFiles(path) => (*path, None),
        Package(path) | FileKind(path) | HasStatements(path) | Body(path, ..) | Precedes(path, ..) | Surface(path) => {
            (*path, None)
        }
        LookupFolder(_, path) | Answer(_, path) | BarrelFiles(_, path) | BarrelNames(_, path) => (*path, None),
    }
}

fn path_of(job: Job) -> Option<PathId> {
    use Job::*;
    match job {
        SourceFolder(path) | Source(path) | Tool(path) | Checked(path) | ToolChecks(path) | Syntax(path) => Some(path),
        RouteFolder(path) | Route(path) | RouteChecks(path) | Members(path) | Manifest(path) | Entry(path) => {
            Some(path)
        }
        DeployChecks(path) => path,
        _ => None,
    }
}
