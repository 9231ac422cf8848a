//! Diagnostics as people and programs get them: merged by cause, located, framed and sorted.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::diagnostics::{Affected, Diagnostic, Place, Severity};
use crate::disk::File;
use crate::disk::db::{Database, Db};
use crate::flavour::Flavour;
use crate::program::modules::spans;
use crate::program::positions::position;
use crate::text::{printable, relative};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub severity: Severity,
    pub code: String,
    pub message: String,
    pub help: String,
    #[serde(flatten)]
    pub location: Option<Location>,
    pub notes: Vec<Note>,
    pub tools: Vec<AffectedTool>,
    /// All of the above as a terminal shows it, in colour. JSON gets it plain.
    #[serde(serialize_with = "without_colour")]
    pub rendered: String,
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub message: String,
    #[serde(flatten)]
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AffectedTool {
    pub file: String,
    pub name: String,
    pub field: Option<String>,
}

fn without_colour<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&anstream::adapter::strip_str(text))
}

/// One report for each cause, in the order of their places. Paths are shown from `base`.
pub(crate) fn reports<'a>(
    db: &Database,
    base: &Utf8Path,
    diagnostics: impl IntoIterator<Item = (&'static Flavour, &'a Diagnostic)>,
) -> Vec<Report> {
    let mut causes: FxHashMap<_, (_, _, Vec<&Affected>)> = FxHashMap::default();
    for (flavour, it) in diagnostics {
        let cause = causes.entry((it.code, &it.message, &it.help, &it.place, &it.notes));
        cause.or_insert((flavour, it, Vec::new())).2.extend(&it.affected);
    }
    let causes: Vec<_> = causes.into_values().collect();
    let mut reports =
        db.map_short(&causes, |db, (flavour, diagnostic, affected)| report(db, base, flavour, diagnostic, affected));
    reports.sort_by(|left, right| (&left.location, &left.rendered).cmp(&(&right.location, &right.rendered)));
    reports
}

const TOOLS_LISTED: usize = 5;

fn report(db: &dyn Db, base: &Utf8Path, flavour: &Flavour, diagnostic: &Diagnostic, affected: &[&Affected]) -> Report {
    let describe = |affected: &Affected| {
        let path = File::with_id(db, affected.tool).path(db);
        let field = affected.field.as_ref().map(|(field, _)| field.clone());
        AffectedTool { file: relative(path, base), name: path.file_stem().unwrap_or_default().into(), field }
    };
    let mut tools: Vec<_> = affected.iter().map(|&affected| (describe(affected), affected)).collect();
    tools.sort_by(|left, right| left.0.cmp(&right.0));
    tools.dedup_by(|later, earlier| later.0 == earlier.0);

    let severity = diagnostic.code.severity();
    let level = if severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let code = diagnostic.code.name(flavour);
    let mut group = Group::with_title(level.primary_title(printable(&diagnostic.message)).id(&code));
    let primary = diagnostic.place.as_ref().map(|place| Excerpt::of(db, base, place));
    let way_in = tools.first().and_then(|(_, affected)| affected.field.as_ref());
    let way_in = way_in.map(|(field, place)| (Excerpt::of(db, base, place), format!("reached through `{field}`")));
    let notes: Vec<_> =
        diagnostic.notes.iter().map(|(place, note)| (Excerpt::of(db, base, place), note.clone())).collect();
    let is_primary = |excerpt: &Excerpt| {
        primary.as_ref().is_some_and(|it| it.location.absolute_path == excerpt.location.absolute_path)
    };
    // A second frame of the same file would mostly repeat the first.
    let (beside, elsewhere): (Vec<_>, Vec<_>) = way_in.iter().partition(|(excerpt, _)| is_primary(excerpt));
    if let Some(primary) = &primary {
        let field = beside.first().and(tools[..].first()).and_then(|(tool, _)| tool.field.as_ref());
        group = primary.add_to(group, AnnotationKind::Primary, field.map(|field| format!("at `{field}`")));
    }
    for (excerpt, note) in notes.iter().chain(elsewhere) {
        group = excerpt.add_to(group, AnnotationKind::Context, Some(note.clone()));
    }
    let mut files: Vec<_> = tools.iter().map(|(tool, _)| tool).collect();
    files.dedup_by_key(|tool| &tool.file);
    if !files.is_empty() {
        let mut listed: Vec<_> =
            files.iter().take(TOOLS_LISTED).map(|it| format!("`{}` ({})", it.name, it.file)).collect();
        listed.extend((files.len() > TOOLS_LISTED).then(|| format!("and {} more", files.len() - TOOLS_LISTED)));
        let note = format!("affects the tool{} {}", if files.len() == 1 { "" } else { "s" }, listed.join(", "));
        group = group.element(Level::NOTE.message(printable(&note).into_owned()));
    }
    if !diagnostic.help.is_empty() {
        group =
            group.element(Level::HELP.message(diagnostic.help.lines().map(printable).collect::<Vec<_>>().join("\n")));
    }
    let rendered = Renderer::styled().render(&[group]);
    Report {
        severity,
        code,
        message: diagnostic.message.clone(),
        help: diagnostic.help.clone(),
        location: primary.map(|excerpt| excerpt.location),
        notes: notes.into_iter().map(|(excerpt, message)| Note { message, location: excerpt.location }).collect(),
        tools: tools.into_iter().map(|(tool, _)| tool).collect(),
        rendered,
    }
}

pub(crate) fn locate(db: &dyn Db, base: &Utf8Path, place: &Place) -> Location {
    Excerpt::of(db, base, place).location
}

/// A place, with the part of its first line that it covers.
struct Excerpt {
    location: Location,
    span: Range<usize>,
}

const LONGEST_LINE_SHOWN: usize = 2000;

impl Excerpt {
    fn of(db: &dyn Db, base: &Utf8Path, place: &Place) -> Excerpt {
        let whole = |path: &Utf8Path| {
            let file = Some(relative(path, base)).filter(|file| !file.is_empty()).unwrap_or(".".into());
            Excerpt { location: Location { file, absolute_path: path.into(), ..Location::default() }, span: 0..0 }
        };
        let (file, range) = match place {
            Place::Path(path) => return whole(path),
            Place::Range(file, range) => (File::with_id(db, *file), Some(range)),
            Place::Node(site) => {
                let file = File::with_id(db, site.file);
                (file, spans(db, file).as_ref().ok().and_then(|spans| spans.get(&site.node)))
            }
        };
        let excerpt = whole(file.path(db));
        let (Some(range), Ok(text)) = (range, file.text(db)) else { return excerpt };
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
        Excerpt { location, span: (start - first).min(line_text.len())..(end - first).min(line_text.len()) }
    }

    fn add_to<'a>(&'a self, group: Group<'a>, kind: AnnotationKind, label: Option<String>) -> Group<'a> {
        let Location { file, line, column, line_text, .. } = &self.location;
        let label = label.map(|label| printable(&label).into_owned());
        if let (Some(line), Some(text)) = (line, line_text) {
            let snippet = Snippet::source(text).line_start(*line).path(printable(file));
            return group.element(snippet.annotation(kind.span(self.span.clone()).label(label)));
        }
        let origin = Origin::path(printable(file));
        let origin = line.zip(*column).map_or(origin.clone(), |(line, column)| origin.line(line).char_column(column));
        group.element(origin).elements(label.map(|label| Level::NOTE.message(label)))
    }
}
