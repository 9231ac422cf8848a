//! The files of an app's program, and those among them that may hold ambient declarations.

use super::Work;
use crate::build::inventory::Kept;
use crate::disk::File;
use crate::disk::db::Db;
use crate::program::project::Project;
use crate::program::reach::{Reach, reach};
use crate::program::resolve::included_types;
use crate::record::{Job, PathId};

impl Work<'_> {
    /// It starts the search of the tsconfig's files, and gathers what that finds.
    pub(super) fn ambients(&mut self) {
        let (db, project) = (self.db, self.project);
        let (tsconfig, disk) = (project.tsconfig(db), db.disk());
        let mut files = Vec::new();
        // One tsconfig can cover many apps, which then share the search.
        let owner = Project::at(db, &tsconfig.folder);
        if owner != project && owner.tsconfig(db) == tsconfig {
            self.need_unit(Job::Ambients.of(owner.id(db)));
            files.extend(owner.ambient_files(db));
        } else {
            self.need(tsconfig.files.bases(project.root(db)).into_iter().map(|it| Job::SourceFolder(disk.id(it))));
        }
        self.need(included_types(db, project).into_iter().map(|file| Job::Source(file.key(db))));

        for (id, job) in self.owners() {
            if let (Job::Source(_), Some(Kept::Ambient(found))) = (job, self.cx.session.inventory.kept(id)) {
                files.extend(found);
            }
        }
        files.sort_by_key(|&file| disk.path(file).as_str());
        files.dedup();
        self.set_digest(&files);
        self.outcome.kept = Some(Kept::Ambient(files));
    }

    pub(super) fn source_folder(&mut self, path: PathId) {
        let disk = self.db.disk();
        let (files, folders) = self.project.tsconfig(self.db).files.visit(self.db, disk.path(path));
        self.need(files.iter().map(|path| Job::Source(disk.id(path))));
        self.need(folders.iter().map(|path| Job::SourceFolder(disk.id(path))));
        self.outcome.digest = Some(0);
    }

    pub(super) fn source(&mut self, file: File) {
        let Reach { ambient, beyond } = reach(self.db, self.project, file);
        self.need(beyond.into_iter().map(Job::Source));
        self.outcome.digest = Some(0);
        if !ambient.is_empty() {
            self.need([Job::Ambients]);
            self.set_digest(&ambient);
            self.outcome.kept = Some(Kept::Ambient(ambient));
        }
    }
}
