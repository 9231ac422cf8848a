//! Which files are in a program: the tsconfig's, and all that they import or refer to, packages included.
//!
//! Any of them can change a type without being imported by a tool, so each is sketched.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use toolc_macros::query;
use toolc_syntax::{Dialect, Inclusion, Name, Sketch};

use super::project::Project;
use super::resolve::{resolve, resolve_types, resolve_without_settings};
use crate::disk::db::Db;
use crate::disk::{Failure, File, existing_file};
use crate::flavour::has_output_dir;
use crate::text::{join, relative};

/// A file in another encoding is harmless if it is plainly a module. One that can't be read at all may be anything.
pub(crate) fn sketch(db: &dyn Db, file: File) -> Sketch {
    match file.text(db) {
        Ok(text) | Err(Failure::NotText(text)) => toolc_syntax::sketch(text, Dialect::of(file.path(db).as_str())),
        Err(Failure::Missing) => Sketch::default(),
        Err(_) => Sketch { may_be_script: true, ..Sketch::default() },
    }
}

/// For a file whose sketch may be wanted again. Most of an app's own files are sketched only once.
#[query]
pub(super) fn sketch_of(db: &dyn Db, file: File) -> Sketch {
    sketch(db, file)
}

/// What a file adds to any program that has it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Links {
    pub(crate) may_be_ambient: bool,
    pub(crate) files: Vec<File>,
    /// Only an app's settings can say where these lead.
    pub(crate) open: Vec<Inclusion>,
    /// See [`Sketch::taken`].
    pub(crate) taken: Vec<(Name, Name)>,
}

pub(crate) fn links(db: &dyn Db, file: File) -> Links {
    let sketch = sketch_of(db, file);
    let taken = if file.is_in_package(db) { Vec::new() } else { sketch.taken.clone() };
    let mut links = Links { may_be_ambient: sketch.may_be_ambient(), files: Vec::new(), open: Vec::new(), taken };
    for inclusion in &sketch.inclusions {
        let target = match inclusion {
            Inclusion::Import(specifier) => resolve_without_settings(db, file, specifier),
            Inclusion::Path(path) if !has_output_dir(path) => existing_file(db, &join(file.folder(db), path)),
            Inclusion::Path(_) | Inclusion::Types(_) => None,
        };
        match target.filter(|target| !has_output_dir(target.path(db).as_str())) {
            Some(target) => links.files.push(target),
            None => links.open.push(inclusion.clone()),
        }
    }
    links
}

/// Whether `path` is in toolc's output, which a build must not read. The folders above the app's `root` don't count.
pub(crate) fn is_in_output(path: &Utf8Path, root: &Utf8Path) -> bool {
    has_output_dir(path.as_str()) && has_output_dir(&relative(path, root))
}

/// Where `inclusion` leads. An import of one of the tsconfig's own files adds nothing, and gives `None`.
pub(crate) fn follow(db: &dyn Db, project: Project, from: File, inclusion: &Inclusion) -> Option<File> {
    let target = match inclusion {
        Inclusion::Import(specifier) => {
            let resolved = resolve(db, project, from, specifier);
            resolved.file().filter(|_| resolved.is_unscanned)
        }
        Inclusion::Path(path) => {
            let path = Some(join(from.folder(db), path)).filter(|path| !is_in_output(path, project.root(db)))?;
            existing_file(db, &path).or_else(|| resolve(db, project, from, path.as_str()).file())
        }
        Inclusion::Types(name) => resolve_types(db, project, from.folder(db), name),
    };
    target.filter(|file| file.is_in_package(db) || !is_in_output(file.path(db), project.root(db)))
}
