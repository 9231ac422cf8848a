//! The files of a repository, as the evaluator asks for them. Each is read and parsed when it is first needed.
//!
//! No installed package is read. Each is a file without text, which tells its name and its version.

mod host;
mod importers;
mod packages;
mod resolve;
mod source;
mod versions;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use toolc_core::scanning::{ScanDiagnostic, System};
use toolc_syntax::Name;
use toolc_types::constants::Changes;
use toolc_types::{FileId, Resolution, Site};

use self::importers::Index;
use self::packages::Packages;
pub use self::source::Source;
use crate::Place;
use crate::walk::{self, Walk, Walked};

pub struct Program<'s> {
    pub system: &'s dyn System,
    pub cwd: &'s Utf8Path,
    walked: Vec<Walk>,
    /// The files that may have a site, by path.
    pub candidates: Vec<FileId>,
    pub packages: Packages<'s>,
    sources: boxcar::Vec<Source>,
    ids: RefCell<FxHashMap<String, FileId>>,
    resolved: RefCell<FxHashMap<(String, Name), Resolution>>,
    index: OnceCell<Index>,
    changes: boxcar::Vec<Changes>,
    change_positions: RefCell<FxHashMap<(FileId, Name), usize>>,
}

/// A piece of syntax, which is the same in a file's outline and in its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position(pub FileId, pub usize, pub usize);

impl<'s> Program<'s> {
    pub fn new(system: &'s dyn System, cwd: &'s Utf8Path, walked: Walked) -> Self {
        let (sources, ids, resolved, index, changes, change_positions) = Default::default();
        let (Walked { mut files, packages, .. }, candidates) = (walked, Vec::new());
        let texts: Vec<_> = files.iter_mut().filter_map(|it| Some((it.text.take()?, it.path.clone()))).collect();
        let packages = Packages::new(system, packages);
        let mut program = Program {
            system,
            cwd,
            walked: files,
            candidates,
            packages,
            sources,
            ids,
            resolved,
            index,
            changes,
            change_positions,
        };
        program.candidates = texts.into_iter().map(|(text, path)| program.add(Source::new(path, Ok(text)))).collect();
        program.parse_ahead(&program.candidates);
        program
    }

    pub fn source(&self, file: FileId) -> &Source {
        &self.sources[file.0 as usize]
    }

    fn add(&self, source: Source) -> FileId {
        let path = source.path.to_string();
        let file = FileId(self.sources.push(source) as u32);
        self.ids.borrow_mut().insert(path, file);
        file
    }

    fn known(&self, path: &Utf8Path) -> Option<FileId> {
        self.ids.borrow().get(path.as_str()).copied()
    }

    pub fn file_at(&self, path: &Utf8Path) -> FileId {
        let read = || walk::read(self.system, path, walk::MOST_BYTES);
        self.known(path).unwrap_or_else(|| self.add(Source::new(path.into(), read())))
    }

    /// The sources that the walk has met in `folder`, at any depth.
    pub fn paths_below(&self, folder: &Utf8Path) -> impl Iterator<Item = &Utf8PathBuf> {
        let prefix = format!("{folder}{}", std::path::MAIN_SEPARATOR);
        let first = self.walked.partition_point(|it| it.path.as_str() < prefix.as_str());
        self.walked[first..].iter().map(|it| &it.path).take_while(move |it| it.as_str().starts_with(&prefix))
    }

    /// Parses the files in parallel, since the evaluator would take them one by one.
    pub fn parse_ahead(&self, files: &[FileId]) {
        let sources: Vec<_> = files.iter().map(|&file| self.source(file)).collect();
        sources.par_iter().with_max_len(1).for_each(|it| _ = rayon::join(|| it.code(), || it.outline()));
    }

    pub fn position(&self, site: Site) -> Position {
        let Range { start, end } = self.source(site.file).span(site.node).unwrap_or_default();
        Position(site.file, start, end)
    }

    pub fn place(&self, site: Site) -> Place {
        let source = self.source(site.file);
        (source.path.clone(), source.span(site.node).map(|span| source.on_disk(span)))
    }

    /// Of the files that were needed, and that can't be read or parsed.
    pub fn diagnostics(&self) -> impl Iterator<Item = ScanDiagnostic> {
        self.sources.iter().filter_map(|(_, source)| source.diagnostic())
    }
}
