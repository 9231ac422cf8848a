//! The worklist that reads a program's files, and finds their imports and those that may hold ambient declarations.

use rustc_hash::FxHashSet;
use toolc_syntax::Name;

use super::Work;
use crate::disk::{Dir, File};
use crate::model::skipped::source_stem;
use crate::program::project::Project;
use crate::program::reach::{Links, follow, is_in_output, links, sketch};
use crate::program::resolve::{included_types, resolve, resolve_without_settings};
use crate::record::{Job, Unit};

/// It belongs to no app, so all apps share it.
fn foreign_unit(file: File) -> Unit {
    Job::Foreign.of(Project(file.0))
}

impl Work<'_> {
    /// Starts the search of the tsconfig's files, and walks what those lead to.
    pub(super) fn ambients(&mut self) {
        let (db, project) = (self.db, self.project);
        let tsconfig = project.tsconfig(db);
        // One tsconfig can cover many apps, which then share the search.
        let owner = Project::at(db, &tsconfig.folder);
        if owner != project && owner.tsconfig(db) == tsconfig {
            self.need_unit(Job::Ambients.of(owner));
            owner.ambient_list().entries(db).iter().for_each(|file| self.give(project.ambient_list(), file));
        } else {
            self.need(tsconfig.files.bases(project.root(db)).into_iter().map(|it| Job::SourceFolder(Dir::at(db, it))));
        }

        let mut pending = [project.outside_files().entries(db), included_types(db, project)].concat();
        pending.iter().for_each(|&file| self.need_unit(foreign_unit(file)));
        let (mut visited, mut followed) = (FxHashSet::default(), FxHashSet::default());
        while let Some(file) = pending.pop() {
            // A file whose unit has not run yet has no links. This runs again when it has.
            let links = visited.insert(file).then(|| file.links().entries(db).pop()).flatten();
            let Some(Links { may_be_ambient, files, open, taken }) = links else { continue };
            self.list_as_importer(file, taken);
            if may_be_ambient {
                self.give(project.ambient_list(), &file);
            }
            pending.extend(files);
            let kind = (file.dir(db), file.is_module_by_name(db));
            let open = open.into_iter().filter(|inclusion| followed.insert((kind, inclusion.clone())));
            for target in open.filter_map(|inclusion| follow(db, project, file, &inclusion)) {
                self.need_unit(foreign_unit(target));
                pending.push(target);
            }
        }
    }

    pub(super) fn source_folder(&mut self, dir: Dir) {
        let db = self.db;
        let (files, folders) = self.project.tsconfig(db).files.visit(db, dir.path(db));
        self.need(files.iter().map(|path| Job::Source(File::at(db, path))));
        self.need(folders.iter().map(|path| Job::SourceFolder(Dir::at(db, path))));
    }

    /// One of the tsconfig's files, or a tool.
    pub(super) fn source(&mut self, file: File) {
        let (db, project) = (self.db, self.project);
        if is_in_output(file.path(db), project.root(db)) {
            return;
        }
        self.report_ignores(file);
        let sketch = sketch(db, file);
        if sketch.may_be_ambient() {
            self.give(project.ambient_list(), &file);
        }
        for target in sketch.inclusions.iter().filter_map(|inclusion| follow(db, project, file, inclusion)) {
            self.give(project.outside_files(), &target);
        }
        self.list_as_importer(file, sketch.taken);
    }

    /// Lists `file` as an importer of the values in `taken`. Tests are left out, since they don't run with the app.
    fn list_as_importer(&mut self, file: File, taken: Vec<(Name, Name)>) {
        let (db, project) = (self.db, self.project);
        let is_test = |path: &str| source_stem(path).is_none() || path.contains("__tests__");
        if taken.is_empty() || is_test(file.path(db).as_str()) {
            return;
        }
        for names in taken.chunk_by(|left, right| left.0 == right.0) {
            let module = resolve(db, project, file, &names[0].0).file().filter(|it| !it.is_in_package(db));
            for (module, (specifier, name)) in module.into_iter().cycle().zip(names) {
                self.give(project.importers(module, name), &(file, specifier.clone()));
            }
        }
    }

    /// A file outside the tsconfig's own, such as a package's.
    pub(super) fn foreign(&mut self, file: File) {
        let (db, mut links) = (self.db, links(self.db, file));
        if !links.taken.is_empty() && file.text(db).as_ref().is_ok_and(|text| !text.contains("import")) {
            links.taken.retain(|(specifier, name)| {
                let module = resolve_without_settings(db, file, specifier);
                module.inspect(|module| self.give(module.barrels(name), &(file, specifier.clone()))).is_none()
            });
        }
        links.files.iter().for_each(|&file| self.need_unit(foreign_unit(file)));
        self.give(file.links(), &links);
        if !file.is_in_package(db) {
            self.report_ignores(file);
        }
    }
}
