//! Which files are in a program: the tsconfig's, and all that they import or refer to, packages included.
//!
//! Any of them can change a type without being imported by a tool, so each is sketched. Only those that may hold an
//! ambient declaration are parsed for that.

use camino::Utf8Path;
use rustc_hash::FxHashSet;
use toolc_macros::query;
use toolc_syntax::{Inclusion, Sketch, sketch};

use super::project::Project;
use super::resolve::{is_relative, resolve, resolve_in_package, resolve_types};
use crate::disk::db::Db;
use crate::disk::{Failure, File, existing_file};
use crate::flavour::is_output_dir;
use crate::record::{Fact, PathId, digest};
use crate::text::{join, relative};

/// What one file adds to the program.
#[derive(Default)]
pub(crate) struct Reach {
    /// Those that may hold an ambient declaration: the file itself, or others of its package.
    pub(crate) ambient: Vec<PathId>,
    /// What it leads to, apart from the tsconfig's own files.
    pub(crate) beyond: Vec<PathId>,
}

pub(crate) fn reach(db: &dyn Db, project: Project, file: File) -> Reach {
    if file.is_in_package(db) {
        let Package { ambient, exits } = package(db, file);
        let beyond = exits.iter().filter_map(|(from, inclusion)| follow(db, project, *from, inclusion));
        return Reach { ambient: ambient.clone(), beyond: beyond.map(|file| file.key(db)).collect() };
    }
    if is_in_output(file.path(db), project.root(db)) {
        return Reach::default();
    }
    let sketch = sketch_now(db, file);
    let beyond = sketch.inclusions.iter().filter_map(|inclusion| follow(db, project, file, inclusion));
    Reach {
        ambient: if may_be_ambient(&sketch) { vec![file.key(db)] } else { Vec::new() },
        beyond: beyond.map(|file| file.key(db)).collect(),
    }
}

fn may_be_ambient(sketch: &Sketch) -> bool {
    sketch.may_be_script || sketch.may_have_blocks
}

/// A file in another encoding is harmless if it is plainly a module. One that can't be read at all may be anything.
fn sketch_now(db: &dyn Db, file: File) -> Sketch {
    match file.text(db) {
        Ok(text) | Err(Failure::NotText(text)) => sketch(text),
        Err(Failure::Missing) => Sketch::default(),
        Err(_) => Sketch { may_be_script: true, ..Sketch::default() },
    }
}

#[query]
pub(super) fn sketch_of(db: &dyn Db, file: File) -> Sketch {
    sketch_now(db, file)
}

/// To read toolc's output would make a build depend on the one before. The app at `root` may itself lie in any folder.
pub(crate) fn is_in_output(path: &Utf8Path, root: &Utf8Path) -> bool {
    let has_output_dir = |path: &str| path.split(std::path::is_separator).any(is_output_dir);
    has_output_dir(path.as_str()) && has_output_dir(&relative(path, root))
}

fn follow(db: &dyn Db, project: Project, from: File, inclusion: &Inclusion) -> Option<File> {
    match inclusion {
        Inclusion::Import(specifier) => {
            let resolved = resolve(db, project, from, specifier);
            resolved.file(db).filter(|_| resolved.is_unscanned)
        }
        Inclusion::Path(path) => {
            let path = Some(join(from.folder(db), path)).filter(|path| !is_in_output(path, project.root(db)))?;
            existing_file(db, &path).or_else(|| resolve(db, project, from, path.as_str()).file(db))
        }
        Inclusion::Types(name) => resolve_types(db, project, from.folder(db), name),
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Package {
    ambient: Vec<PathId>,
    /// What only an app's settings can resolve, with one of the files that ask for it.
    exits: Vec<(File, Inclusion)>,
}

pub(crate) fn package_digest(db: &dyn Db, entry: File) -> u64 {
    let Package { ambient, exits } = package(db, entry);
    digest(&(ambient, Vec::from_iter(exits.iter().map(|(from, inclusion)| (from.key(db), inclusion)))))
}

/// The files that `entry` reaches by relative imports. They are the same for every app of a workspace.
#[query(fact = Fact::Package(entry.key(db)))]
fn package(db: &dyn Db, entry: File) -> Package {
    let mut package = Package::default();
    let (mut visited, mut exits) = (FxHashSet::from_iter([entry]), FxHashSet::default());
    let mut pending = vec![entry];
    while let Some(file) = pending.pop() {
        let sketch = sketch_of(db, file);
        if may_be_ambient(sketch) {
            package.ambient.push(file.key(db));
        }
        for inclusion in &sketch.inclusions {
            let inside = match inclusion {
                Inclusion::Import(specifier) if is_relative(specifier) => resolve_in_package(db, file, specifier),
                Inclusion::Path(path) => existing_file(db, &join(file.folder(db), path)),
                Inclusion::Import(_) | Inclusion::Types(_) => None,
            };
            match inside {
                Some(target) if visited.insert(target) => pending.push(target),
                None if exits.insert((file.folder(db), inclusion)) => package.exits.push((file, inclusion.clone())),
                _ => {}
            }
        }
    }
    package
}
