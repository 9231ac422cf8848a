//! Next.js gives its own meaning to `src/app`, `middleware.ts` and, by custom, `src/auth.ts`. In an app that uses it,
//! each such file is toolc's only if it shows that.

use toolc_macros::query;

use crate::disk::File;
use crate::disk::db::Db;
use crate::flavour::is_sdk;
use crate::program::host::FileHost;
use crate::program::installed::{dependency, package_json};
use crate::program::project::Project;
use crate::values::{Evaluator, Kind};

#[query(copy)]
pub(crate) fn uses_next(db: &dyn Db, project: Project) -> bool {
    let has_config = |ending| project.dir().kind_of(db, &format!("next.config.{ending}")).is_some();
    dependency(&package_json(db, project.root(db)), "next").is_some()
        || ["js", "mjs", "ts", "mts"].iter().any(has_config)
}

/// Whether an `index.ts` that exports no kind of route may be a module like any other, such as a barrel of components.
pub(crate) fn owns_index(db: &dyn Db, project: Project, entry: File) -> bool {
    uses_next(db, project) && entry.dir(db).subdir(db, "tools").is_none() && !names_sdk(db, entry)
}

pub(crate) fn owns_middleware(db: &dyn Db, project: Project, file: File) -> bool {
    uses_next(db, project) && !names_sdk(db, file)
}

/// Whether `src/auth.ts` is Next.js's. If its default export is unknown it stays toolc's, so that no guard is dropped.
pub(crate) fn owns_auth(db: &dyn Db, project: Project, file: File) -> bool {
    if !uses_next(db, project) || names_sdk(db, file) {
        return false;
    }
    let host = FileHost::new(db, project, file);
    let evaluator = Evaluator::new(&host);
    let Some((_, value)) = evaluator.export(host.home, "default") else { return true };
    let settings = match &value.kind {
        Kind::Call { arguments, .. } => arguments.first().map(|&argument| evaluator.force(argument)),
        _ => Some(value),
    };
    settings.is_some_and(|it| matches!(it.kind, Kind::Object(fields) if matches!(fields.get("authenticate"), Ok(None))))
}

/// Whether the file has the SDK's name as a string, as any import of it does.
pub(super) fn names_sdk(db: &dyn Db, file: File) -> bool {
    file.text(db).as_ref().is_ok_and(|text| text.split(['"', '\'']).any(is_sdk))
}
