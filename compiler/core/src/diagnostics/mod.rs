//! What is wrong with an app.
//!
//! A [`Diagnostic`] names syntax rather than offsets, so that it can sit in a query's result while the code around it
//! moves. `render::located` looks up its lines, and `render::rendered` adds the code frame.

mod advice;
mod codes;

use std::ops::Range;

use camino::Utf8PathBuf;
use toolc_types::{FileId, Origin, Site};

pub(crate) use self::advice::{did_you_mean, first_few, listed, or_choices};
pub use self::codes::{Code, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Diagnostic {
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) help: String,
    pub(crate) place: Option<Place>,
    pub(crate) notes: Vec<(Place, String)>,
    /// Diagnostics that differ only in this have one cause, and are reported as one.
    pub(crate) affected: Option<Affected>,
    /// No comment accepts it then, whatever its code.
    pub(crate) concerns_guard: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Affected {
    pub(crate) tool: FileId,
    /// `None` if the tool is named after its file.
    pub(crate) name: Option<toolc_syntax::Name>,
    /// Such as `input.amount.cents`, with the place where the tool's input is declared.
    pub(crate) field: Option<(String, Place)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Node(Site),
    /// In bytes.
    Range(FileId, Range<usize>),
    /// A whole file or folder.
    Path(Utf8PathBuf),
}

impl Place {
    pub(crate) fn path(path: impl Into<Utf8PathBuf>) -> Place {
        Place::Path(path.into())
    }
}

impl From<Site> for Place {
    fn from(site: Site) -> Place {
        Place::Node(site)
    }
}

impl From<Origin> for Place {
    fn from(origin: Origin) -> Place {
        match origin {
            Origin::Node(site) => Place::Node(site),
            Origin::Range { file, start, end } => Place::Range(file, start as usize..end as usize),
        }
    }
}

impl Diagnostic {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Diagnostic {
        let (help, place, notes, affected, concerns_guard) = Default::default();
        Diagnostic { code, message: message.into(), help, place, notes, affected, concerns_guard }
    }

    pub(crate) fn at(self, place: impl Into<Place>) -> Diagnostic {
        Diagnostic { place: Some(place.into()), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: help.into(), ..self }
    }

    pub(crate) fn note(mut self, place: impl Into<Place>, note: impl Into<String>) -> Diagnostic {
        self.notes.push((place.into(), note.into()));
        self
    }

    pub(crate) fn affecting(self, tool: FileId, field: Option<(String, Place)>) -> Diagnostic {
        Diagnostic { affected: Some(Affected { tool, name: None, field }), ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}
