//! One app, as queries see it.

use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use toolc_macros::query;

use super::tsconfig::{TsConfig, tsconfig};
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, File};
use crate::flavour::{B4, FLAVOURS, Flavour};
pub(crate) use crate::record::Project;
use crate::record::{List, Subject};

impl Project {
    pub(crate) fn at(db: &dyn Db, root: &Utf8Path) -> Project {
        Project(db.disk().id(root))
    }

    pub(crate) fn dir(self) -> Dir {
        Dir(self.0)
    }

    pub(crate) fn root(self, db: &dyn Db) -> &Utf8Path {
        db.disk().path(self.0)
    }

    /// The file at `path` from the root. Only the folders on the way that exist are listed.
    pub(crate) fn file(self, db: &dyn Db, path: &str) -> Option<File> {
        let mut names = path.split('/');
        let name = names.next_back()?;
        names.try_fold(self.dir(), |dir, folder| dir.subdir(db, folder))?.file(db, name)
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

    /// The files of the program that may change a type without being imported.
    pub(crate) fn ambient_list(self) -> List<File> {
        List::new(Subject::AmbientFiles, self.0, 0)
    }

    /// By path.
    pub(crate) fn ambient_files(self, db: &dyn Db) -> Vec<File> {
        let mut files = self.ambient_list().entries(db);
        files.sort_by_key(|file| file.path(db).as_str());
        files
    }

    /// The folders of the routes that export the subagent with this digest.
    pub(crate) fn exporters(self, target: u64) -> List<Dir> {
        List::new(Subject::Exporters, self.0, target)
    }
}

#[query(copy, fact)]
fn flavour(db: &dyn Db, project: Project) -> &'static Flavour {
    configured_flavour(db, project.dir()).unwrap_or(B4)
}

/// The flavour whose config is in `dir`.
pub(crate) fn configured_flavour(db: &dyn Db, dir: Dir) -> Option<&'static Flavour> {
    FLAVOURS.into_iter().find(|flavour| dir.kind_of(db, flavour.config_file) == Some(EntryKind::File))
}
