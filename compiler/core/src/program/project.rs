//! One app, as queries see it. It goes by its root folder.

use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use salsa::{Durability, Setter};
use toolc_macros::query;

use super::tsconfig::{TsConfig, tsconfig};
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, EntryKind};
use crate::flavour::{B4, FLAVOURS, Flavour};
use crate::record::{self, Fact, Job, Key, PathId};

#[salsa::input]
pub(crate) struct Project {
    #[returns(copy)]
    pub(crate) id: PathId,
    /// These two are the results of units, since a query can't find them on all threads.
    ambient: Vec<PathId>,
    exporters: Vec<(u64, PathId)>,
}

/// It reads nothing, so it never runs twice.
#[salsa::tracked(returns(copy))]
fn project_in(db: &dyn Db, root: Dir) -> Project {
    let builder = Project::builder(root.key(db), Vec::new(), Vec::new()).id_durability(Durability::NEVER_CHANGE);
    builder.ambient_durability(Durability::HIGH).exporters_durability(Durability::MEDIUM).new(db)
}

impl Project {
    pub(crate) fn at(db: &dyn Db, root: &Utf8Path) -> Project {
        project_in(db, Dir::at(db, root))
    }

    pub(crate) fn with_id(db: &dyn Db, root: PathId) -> Project {
        project_in(db, Dir::with_id(db, root))
    }

    pub(crate) fn root(self, db: &dyn Db) -> &Utf8Path {
        db.disk().path(self.id(db))
    }

    pub(crate) fn flavour(self, db: &dyn Db) -> &'static Flavour {
        flavour(db, self)
    }

    pub(crate) fn output_dir(self, db: &dyn Db) -> Utf8PathBuf {
        self.root(db).join(self.flavour(db).output_dir)
    }

    /// Empty if it is broken.
    pub(crate) fn tsconfig(self, db: &dyn Db) -> &TsConfig {
        static EMPTY: LazyLock<TsConfig> = LazyLock::new(TsConfig::default);
        tsconfig(db, self).as_ref().unwrap_or(&EMPTY)
    }

    /// The files of the program that may change a type without being imported, by path.
    pub(crate) fn ambient_files(self, db: &dyn Db) -> &[PathId] {
        record::note(&[db.keys().id(Job::Ambients.of(self.id(db)))]);
        self.ambient(db)
    }

    pub(crate) fn set_ambient_files(self, db: &mut Database, files: Vec<PathId>) {
        if *self.ambient(db) != files {
            self.set_ambient(db).to(files);
        }
    }

    /// The folders of the routes that export the subagent with this digest, by path.
    pub(crate) fn routes_exporting(self, db: &dyn Db, target: u64) -> Vec<Dir> {
        record::note(&[db.keys().id(Key::Exporters(self.id(db), target))]);
        let all = self.exporters(db);
        let found = all[all.partition_point(|it| it.0 < target)..].iter().take_while(|it| it.0 == target);
        let mut dirs: Vec<_> = found.map(|&(_, dir)| Dir::with_id(db, dir)).collect();
        dirs.sort_by_key(|dir| dir.path(db).as_str());
        dirs
    }

    /// `exporters` is sorted.
    pub(crate) fn set_routes_exporting(self, db: &mut Database, exporters: Vec<(u64, PathId)>) {
        self.set_exporters(db).to(exporters);
    }
}

#[query(copy, fact = Fact::Flavour(project.id(db)))]
fn flavour(db: &dyn Db, project: Project) -> &'static Flavour {
    configured_flavour(db, Dir::with_id(db, project.id(db))).unwrap_or(B4)
}

/// The flavour whose config is in `dir`.
pub(crate) fn configured_flavour(db: &dyn Db, dir: Dir) -> Option<&'static Flavour> {
    FLAVOURS.into_iter().find(|flavour| dir.kind_of(db, flavour.config_file) == Some(EntryKind::File))
}
