//! Diagnostics with their places looked up. They no longer refer to any query, so they can be compared and stored.

use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::ignores::{IgnoreMark, mark};
use crate::diagnostics::{Code, Diagnostic, Place, Severity};
use crate::disk::File;
use crate::disk::db::Db;
use crate::flavour::Flavour;
use crate::model::skipped::source_stem;
use crate::program::modules::span;
use crate::program::positions::position;
use crate::text::relative;

/// Those that differ only in `reach` are rendered as one. They sort by their places.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct LocatedDiagnostic {
    pub(crate) excerpt: Option<Excerpt>,
    pub(crate) severity: Severity,
    pub(crate) code: String,
    pub(crate) message: String,
    pub(crate) help: String,
    pub(crate) notes: Vec<(Excerpt, String)>,
    pub(crate) ignore: Option<IgnoreMark>,
    pub(crate) reach: Option<Reach>,
}

/// A tool that a diagnostic affects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Reach {
    pub(crate) tool: AffectedTool,
    /// Where its input is declared, if the cause is in a field.
    pub(crate) input: Option<Excerpt>,
}

/// Lines and columns count from 1, and columns in UTF-16 units. They are absent for a whole file or folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    /// From the working directory.
    pub file: String,
    pub absolute_path: Utf8PathBuf,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub end_line: Option<usize>,
    pub end_column: Option<usize>,
    /// Absent too if the line is very long.
    pub line_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AffectedTool {
    pub file: String,
    pub name: String,
    pub field: Option<String>,
}

impl LocatedDiagnostic {
    /// Paths are shown from `base`.
    pub(crate) fn new(db: &dyn Db, base: &Utf8Path, flavour: &Flavour, diagnostic: &Diagnostic) -> LocatedDiagnostic {
        let excerpt = |place| Excerpt::of(db, base, place);
        let reach = diagnostic.affected.as_ref().map(|affected| {
            let path = File::from(affected.tool).path(db);
            let (field, input) = affected.field.as_ref().map(|(field, place)| (field.clone(), excerpt(place))).unzip();
            let name = affected.name.as_deref().or(path.file_stem()).unwrap_or_default().into();
            Reach { tool: AffectedTool { file: relative(path, base), name, field }, input }
        });
        let (code, place) = (diagnostic.code, diagnostic.place.as_ref().filter(|_| !diagnostic.concerns_guard));
        let ignore = place.filter(|_| code == Code::IdleIgnore || Code::IGNORABLE.contains(&code)).and_then(|place| {
            let (path, range) = bytes_of(db, place);
            // A warning about a whole source counts as on its first line. A file that a scan skips is not read for
            // this.
            let start =
                range.map(|it| it.start).or(source_stem(path.as_str()).and((code != Code::SkippedFile).then_some(0)))?;
            mark(db, File::at(db, path), start, code)
        });
        LocatedDiagnostic {
            excerpt: diagnostic.place.as_ref().map(excerpt),
            severity: diagnostic.code.severity(),
            code: diagnostic.code.name(flavour),
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            notes: diagnostic.notes.iter().map(|(place, note)| (excerpt(place), note.clone())).collect(),
            ignore,
            reach,
        }
    }
}

pub(crate) fn locate(db: &dyn Db, base: &Utf8Path, place: &Place) -> Location {
    Excerpt::of(db, base, place).location
}

/// The file or the folder of `place`, and its bytes there.
pub(crate) fn bytes_of<'a>(db: &'a dyn Db, place: &'a Place) -> (&'a Utf8Path, Option<Range<usize>>) {
    match place {
        Place::Path(path) => (path, None),
        Place::Range(file, range) => (File::from(*file).path(db), Some(range.clone())),
        Place::Node(site) => (File::from(site.file).path(db), span(db, site.file.into(), site.node)),
    }
}

/// A place, with the part of its first line that it covers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub(super) location: Location,
    pub(super) span: (usize, usize),
}

const LONGEST_LINE_SHOWN: usize = 2000;

impl Excerpt {
    fn of(db: &dyn Db, base: &Utf8Path, place: &Place) -> Excerpt {
        let (path, range) = bytes_of(db, place);
        let file = Some(relative(path, base)).filter(|file| !file.is_empty()).unwrap_or(".".into());
        let location = Location { file, absolute_path: path.into(), ..Location::default() };
        let excerpt = Excerpt { location, span: (0, 0) };
        let Some((range, file)) = range.map(|range| (range, File::at(db, path))) else { return excerpt };
        let Ok(text) = file.text(db) else { return excerpt };
        let start = text.floor_char_boundary(range.start);
        let end = text.ceil_char_boundary(range.end.max(start).min(text.len()));
        let (from, to) = (position(db, file, start), position(db, file, end));
        let first = from.line_start;
        let enough = &text[first..text.ceil_char_boundary(first + LONGEST_LINE_SHOWN + "\r\n".len())];
        let line_text = enough.lines().next().unwrap_or_default();
        let location = Location {
            line: Some(from.line + 1),
            column: Some(from.column + 1),
            end_line: Some(to.line + 1),
            end_column: Some(to.column + 1),
            line_text: (line_text.len() <= LONGEST_LINE_SHOWN).then(|| line_text.into()),
            ..excerpt.location
        };
        Excerpt { location, span: ((start - first).min(line_text.len()), (end - first).min(line_text.len())) }
    }
}
