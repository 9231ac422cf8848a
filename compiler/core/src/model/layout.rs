//! Where an app's routes are, and whether they keep out of each other's way.

use camino::Utf8PathBuf;

use super::route::{RouteSummary, is_passed_over, name_is_not_text};
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, Failure};
use crate::program::broken::unreadable_file;
use crate::program::project::Project;
use crate::text::child;

/// `appDir`, or a folder below it.
pub(crate) struct RouteFolder {
    pub(crate) is_route: bool,
    /// Those that can hold routes.
    pub(crate) subfolders: Vec<Utf8PathBuf>,
    /// Errors that may hide a route.
    pub(crate) gaps: Vec<Diagnostic>,
}

impl RouteFolder {
    pub(crate) fn read(db: &dyn Db, project: Project, dir: Dir) -> RouteFolder {
        let is_public = |name: &str| !name.starts_with('_') && name != "node_modules" && name != ".git";
        let failure = dir.listing(db).as_ref().err().filter(|failure| **failure != Failure::Missing);
        let unnamed =
            dir.entries(db).iter().filter(|it| it.kind == EntryKind::Dir && !it.is_utf8 && is_public(&it.name));
        let unnamed = unnamed.map(|entry| name_is_not_text(&dir.path(db).join(&*entry.name)));
        let dangling = dir.entries(db).iter().filter(|it| it.kind == EntryKind::Dangling && it.name == "index.ts");
        let unread =
            unnamed.chain(dangling.map(|it| unreadable_file(&dir.path(db).join(&*it.name), &Failure::Missing)));
        RouteFolder {
            is_route: dir.file(db, "index.ts").is_some_and(|entry| !is_passed_over(db, project, entry)),
            subfolders: dir.folders(db).filter(|name| is_public(name)).map(|name| child(dir.path(db), name)).collect(),
            gaps: failure.map(|failure| unreadable_file(dir.path(db), failure)).into_iter().chain(unread).collect(),
        }
    }
}

/// The errors for `routes`, which are sorted and share a slug. Routes that share a pathname always share a slug.
pub(crate) fn collisions(db: &dyn Db, routes: &[&RouteSummary]) -> Vec<Diagnostic> {
    let [first, others @ ..] = routes else { return Vec::new() };
    let entry = |route: &RouteSummary| Place::path(route.dir.path(db).join("index.ts"));
    let errors = others.iter().map(|other| {
        let (one, another) = (&first.pathname, &other.pathname);
        let disks = if first.slug == other.slug { "" } else { " on macOS and Windows" };
        let message = match one == another {
            true => format!("two routes have the pathname `{one}`"),
            false => format!("the routes `{one}` and `{another}` would both write to `routes/{}`{disks}", first.slug),
        };
        let diagnostic = Diagnostic::new(Code::RouteCollision, message).at(entry(other));
        diagnostic.note(entry(first), "the other route").help("rename one of the two folders")
    });
    errors.collect()
}
