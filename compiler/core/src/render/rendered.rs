//! Diagnostics as people and programs get them: merged by cause, framed and sorted.

use std::collections::BTreeMap;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Serialize, Serializer};

use super::ignores::IgnoreMark;
use super::located::{AffectedTool, Excerpt, LocatedDiagnostic, Location, Reach};
use crate::diagnostics::{Severity, first_few};
use crate::text::printable;

/// It is shared, since every build's result lists the diagnostics that still stand.
pub type RenderedDiagnostic = Arc<RenderedFields>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenderedFields {
    pub severity: Severity,
    pub code: String,
    pub message: String,
    pub help: String,
    #[serde(flatten)]
    pub location: Option<Location>,
    pub notes: Vec<Note>,
    pub tools: Vec<AffectedTool>,
    #[serde(skip)]
    pub ignore: Option<IgnoreMark>,
    /// All of the above as a terminal shows it, in colour. JSON gets it plain.
    #[serde(serialize_with = "without_colour")]
    pub rendered: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub message: String,
    #[serde(flatten)]
    pub location: Location,
}

fn without_colour<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&anstream::adapter::strip_str(text))
}

/// One for each cause, in the order of their places.
pub(crate) fn render_located(diagnostics: impl Iterator<Item = LocatedDiagnostic>) -> Vec<RenderedDiagnostic> {
    let mut causes: BTreeMap<LocatedDiagnostic, Vec<Reach>> = BTreeMap::new();
    for mut diagnostic in diagnostics {
        let reach = diagnostic.reach.take();
        causes.entry(diagnostic).or_default().extend(reach);
    }
    causes.iter().map(|(cause, reaches)| RenderedFields::new(cause, reaches)).collect()
}

impl RenderedFields {
    pub(crate) fn new<'a>(
        cause: &LocatedDiagnostic,
        reaches: impl IntoIterator<Item = &'a Reach>,
    ) -> RenderedDiagnostic {
        let mut reaches: Vec<_> = reaches.into_iter().collect();
        reaches.sort();
        reaches.dedup_by_key(|reach| &reach.tool);
        let note = |(excerpt, message): &(Excerpt, String)| Note {
            message: message.clone(),
            location: excerpt.location.clone(),
        };
        Arc::new(RenderedFields {
            severity: cause.severity,
            code: cause.code.clone(),
            message: cause.message.clone(),
            help: cause.help.clone(),
            location: cause.excerpt.as_ref().map(|excerpt| excerpt.location.clone()),
            notes: cause.notes.iter().map(note).collect(),
            tools: reaches.iter().map(|reach| reach.tool.clone()).collect(),
            ignore: cause.ignore,
            rendered: render(cause, &reaches),
        })
    }

    pub fn is_accepted(&self) -> bool {
        self.ignore.is_some_and(|(_, code)| self.code == code.bare_name())
    }

    /// The same for as long as the diagnostic stands, among those that are still held.
    pub fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

const TOOLS_LISTED: usize = 5;

fn render(cause: &LocatedDiagnostic, reaches: &[&Reach]) -> String {
    let level = if cause.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(printable(&cause.message)).id(&cause.code));
    let way_in = reaches.first().and_then(|reach| reach.input.as_ref().zip(reach.tool.field.as_ref()));
    // A second frame of the same file would mostly repeat the first.
    let is_beside = |(input, _): &(&Excerpt, _)| {
        cause.excerpt.as_ref().is_some_and(|it| it.location.absolute_path == input.location.absolute_path)
    };
    if let Some(primary) = &cause.excerpt {
        let label = way_in.filter(is_beside).map(|(_, field)| format!("at `{field}`"));
        group = primary.add_to(group, AnnotationKind::Primary, label);
    }
    for (excerpt, note) in &cause.notes {
        group = excerpt.add_to(group, AnnotationKind::Context, Some(note.clone()));
    }
    if let Some((input, field)) = way_in.filter(|it| !is_beside(it)) {
        group = input.add_to(group, AnnotationKind::Context, Some(format!("reached through `{field}`")));
    }
    let mut files: Vec<_> = reaches.iter().map(|reach| &reach.tool).collect();
    files.dedup_by_key(|tool| (&tool.file, &tool.name));
    if !files.is_empty() {
        let listed = first_few(files.iter().map(|it| format!("`{}` ({})", it.name, it.file)), TOOLS_LISTED);
        let note = format!("affects the tool{} {listed}", if files.len() == 1 { "" } else { "s" });
        group = group.element(Level::NOTE.message(printable(&note).into_owned()));
    }
    if !cause.help.is_empty() {
        group = group.element(Level::HELP.message(cause.help.lines().map(printable).collect::<Vec<_>>().join("\n")));
    }
    Renderer::styled().render(&[group])
}

impl Excerpt {
    fn add_to<'a>(&'a self, group: Group<'a>, kind: AnnotationKind, label: Option<String>) -> Group<'a> {
        let Location { file, line, column, line_text, .. } = &self.location;
        let label = label.map(|label| printable(&label).into_owned());
        if let (Some(line), Some(text)) = (line, line_text) {
            let snippet = Snippet::source(text).line_start(*line).path(printable(file));
            return group.element(snippet.annotation(kind.span(self.span.0..self.span.1).label(label)));
        }
        let origin = Origin::path(printable(file));
        let origin = line.zip(*column).map_or(origin.clone(), |(line, column)| origin.line(line).char_column(column));
        group.element(origin).elements(label.map(|label| Level::NOTE.message(label)))
    }
}
