//! What the program may do to a top-level variable. See `toolc_types::constants::changes_to`.

use toolc_macros::query;
use toolc_syntax::{EVERY_EXPORT, Name, PlainUses};
use toolc_types::constants::{Changes, Importer, Trace, changes_to};

use super::host::FileHost;
use super::project::Project;
use crate::disk::File;
use crate::disk::db::Db;
use crate::record::{List, Subject, digest};

impl Project {
    /// The app's own files that import the export `name` of `module`, each with its specifier.
    pub(crate) fn importers(self, module: File, name: &str) -> List<(File, Name)> {
        List::new(Subject::Importers, module.0, digest(&(self, name)))
    }
}

impl File {
    /// The barrels outside any tsconfig that pass on its export `name`. They change nothing, so all apps share the list.
    pub(crate) fn barrels(self, name: &str) -> List<(File, Name)> {
        List::new(Subject::Barrels, self.0, digest(name))
    }
}

/// The changes that the program may make to `name`. Without `minds_importers`, only those in its own file.
#[query(fact)]
pub(super) fn changes(db: &dyn Db, project: Project, file: File, minds_importers: bool, name: &str) -> Changes {
    // Apps that share a tsconfig share the search of its files.
    let owners = [project, Project::at(db, &project.tsconfig(db).folder)];
    let importers = |module: toolc_types::FileId, name: &str| {
        let owners = owners.iter().filter(|it| minds_importers && it.tsconfig(db) == project.tsconfig(db));
        let lists =
            owners.flat_map(|owner| [name, EVERY_EXPORT].map(|it| (owner.importers(module.into(), it), it == name)));
        let barrels = [name, EVERY_EXPORT].map(|it| (File::from(module).barrels(it), it == name));
        let entries = lists.chain(barrels.into_iter().filter(|_| minds_importers)).flat_map(|(list, is_by_name)| {
            list.entries(db).into_iter().map(move |(file, specifier)| Importer {
                file: file.id(),
                specifier,
                is_by_name,
            })
        });
        let mut all: Vec<_> = entries.collect();
        all.sort_by_cached_key(|it| (File::from(it.file).path(db).as_str(), it.specifier.clone(), it.is_by_name));
        all.dedup();
        all
    };
    let traced = |importer: toolc_types::FileId, entrance: &str| trace(db, project, file, importer.into(), entrance);
    changes_to(&FileHost::without_home(db, project), file.id(), name, importers, traced)
}

#[query(fact)]
pub(super) fn plain_uses(db: &dyn Db, file: File, name: &str) -> Option<PlainUses> {
    toolc_syntax::plain_uses(file.text(db).as_ref().ok()?, name)
}

/// It is nearly always empty, so an edit of `importer` stops here.
#[query(fact)]
fn trace(db: &dyn Db, project: Project, file: File, importer: File, entrance: &str) -> Trace {
    toolc_types::constants::trace(&FileHost::without_home(db, project), file.id(), importer.id(), entrance)
}
