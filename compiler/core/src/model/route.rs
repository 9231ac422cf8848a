//! A route: its address, its kind and its tool files.

use std::path::MAIN_SEPARATOR;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use toolc_macros::query;
use toolc_types::{FileKind, Host};

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, Failure, File};
use crate::model::config::config;
use crate::model::next;
use crate::model::tool_files::ToolFiles;
use crate::program::broken::{broken_file, unreadable_file};
use crate::program::host::FileHost;
use crate::program::project::Project;
use crate::record::digest;
use crate::text::folded;
use crate::values::{Evaluator, Kind};

/// What the listings say of a route. No file is read for it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Route {
    pub(crate) dir: Dir,
    /// `None` for the route that an app without routes is given.
    pub(crate) entry: Option<File>,
    pub(crate) pathname: String,
    pub(crate) slug: String,
    pub(crate) segments: Vec<Segment>,
    pub(crate) tools: ToolFiles,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Route {
    /// Those of the route itself, apart from its tools, its scope and other routes.
    pub(crate) fn errors<'a>(&'a self, db: &'a dyn Db, project: Project) -> impl Iterator<Item = &'a Diagnostic> {
        let of_kind = self.entry.and_then(|entry| route_kind(db, project, entry).as_ref().err());
        self.diagnostics.iter().chain(&self.tools.diagnostics).chain(of_kind)
    }

    pub(crate) fn has_state(&self, db: &dyn Db) -> bool {
        self.entry.is_some() && self.dir.kind_of(db, "state.ts") == Some(EntryKind::File)
    }

    /// `None` after an error.
    pub(crate) fn kind(&self, db: &dyn Db, project: Project) -> Option<RouteKind> {
        self.entry.map_or(Some(RouteKind::Agent), |entry| route_kind(db, project, entry).as_ref().ok().copied())
    }
}

/// What lists of routes say of each.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct RouteSummary {
    pub(crate) dir: Dir,
    pub(crate) pathname: String,
    pub(crate) slug: String,
    pub(crate) kind: Option<RouteKind>,
    pub(crate) has_entry: bool,
    pub(crate) has_state: bool,
}

impl RouteSummary {
    pub(crate) fn of(db: &dyn Db, project: Project, route: &Route) -> RouteSummary {
        RouteSummary {
            dir: route.dir,
            pathname: route.pathname.clone(),
            slug: route.slug.clone(),
            kind: route.kind(db, project),
            has_entry: route.entry.is_some(),
            has_state: route.has_state(db),
        }
    }

    pub(crate) fn segments(&self) -> Vec<Segment> {
        self.pathname.split('/').filter(|name| !name.is_empty()).map(Segment::parse).collect()
    }
}

pub(crate) fn slug_of(pathname: &str) -> String {
    let names = pathname.strip_prefix('/').unwrap_or(pathname);
    if names.is_empty() { "index".into() } else { names.replace('/', "-").replace(['[', ']'], "") }
}

/// Equal for slugs that some disk takes for one name.
pub(crate) fn slug_key(slug: &str) -> u64 {
    digest(&folded(slug))
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Segment {
    pub kind: SegmentKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub raw: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SegmentKind {
    Static,
    Dynamic,
    Catchall,
    OptionalCatchall,
}

impl Segment {
    fn parse(raw: &str) -> Segment {
        let forms = [
            ("[[...", "]]", SegmentKind::OptionalCatchall),
            ("[...", "]", SegmentKind::Catchall),
            ("[", "]", SegmentKind::Dynamic),
        ];
        let parameter = forms
            .into_iter()
            .find_map(|(open, close, kind)| Some((kind, raw.strip_prefix(open)?.strip_suffix(close)?)));
        let (kind, name) = parameter.map_or((SegmentKind::Static, None), |(kind, name)| (kind, Some(name.to_owned())));
        Segment { kind, name, raw: raw.into() }
    }
}

/// Most file systems allow 255 bytes in a name, and a build adds `.ts.tmp`.
const LONGEST_SLUG: usize = 248;

#[query]
pub(crate) fn route(db: &dyn Db, project: Project, dir: Dir) -> std::sync::Arc<Route> {
    let app_dir = config(db, project).as_ref().ok().map(|config| &*config.app_dir);
    let is_implied = dir == project.dir() && app_dir != Some(dir.path(db));
    let entry = if is_implied { None } else { dir.file(db, "index.ts") };
    let folders = dir.path(db).strip_prefix(app_dir.unwrap_or(project.root(db))).unwrap_or(Utf8Path::new("")).iter();
    let segments: Vec<_> =
        folders.filter(|name| !(name.starts_with('(') && name.ends_with(')'))).map(Segment::parse).collect();
    let pathname = format!("/{}", Vec::from_iter(segments.iter().map(|segment| segment.raw.as_str())).join("/"));
    let slug = slug_of(&pathname);

    let parameters: Vec<_> = segments.iter().filter_map(|segment| segment.name.as_deref()).collect();
    let fault = if slug.trim_matches('.').is_empty() || parameters.contains(&"") {
        Some("has a segment without a name".into())
    } else if slug.len() > LONGEST_SLUG {
        Some(format!("is too long: its files' names may have {LONGEST_SLUG} bytes"))
    } else {
        let twice = parameters.iter().enumerate().find(|(index, name)| parameters[..*index].contains(name));
        twice.map(|(_, name)| format!("has two parameters called `{name}`"))
    };
    let error = fault.map(|fault| Diagnostic::new(Code::BadRouteName, format!("the route `{pathname}` {fault}")));
    let mut diagnostics = Vec::from_iter(error.map(|it| it.at(Place::path(dir.path(db))).help("rename the folder")));
    let is_dangling = |name: &&str| entry.is_some() && dir.kind_of(db, name) == Some(EntryKind::Dangling);
    let links = ["tools", "subagents", "skills", "reducers", "state.ts", "memory.ts"].into_iter().filter(is_dangling);
    diagnostics.extend(links.map(|name| unreadable_file(&dir.path(db).join(name), &Failure::Missing)));
    let tools = entry.and_then(|_| dir.subdir(db, "tools")).map(|tools| ToolFiles::of(db, tools)).unwrap_or_default();
    Route { dir, entry, pathname, slug, segments, tools, diagnostics }.into()
}

/// What a tool is called unless it says otherwise.
pub(crate) fn tool_name(db: &dyn Db, file: File) -> &str {
    let path = file.path(db).as_str();
    let name = &path[memchr::memrchr(MAIN_SEPARATOR as u8, path.as_bytes()).map_or(0, |at| at + 1)..];
    name.strip_suffix(".ts").unwrap_or(name)
}

pub(crate) fn name_is_not_text(path: &Utf8Path) -> Diagnostic {
    let message = format!("the name `{}` is not UTF-8", path.file_name().unwrap_or_default());
    Diagnostic::new(Code::Unreadable, message).at(Place::path(path)).help("rename it")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum RouteKind {
    Agent,
    Workflow,
    Graph,
    Chain,
}

/// The kind of route that `entry` exports.
///
/// A default export that can't be known, with no named kind beside it, is taken for a descriptor: a factory made it.
/// Whoever needs its scope then reports that.
#[query]
pub(crate) fn route_kind(db: &dyn Db, project: Project, entry: File) -> Result<RouteKind, Diagnostic> {
    let host = FileHost::new(db, project, entry);
    if host.kind(host.home) == FileKind::Broken {
        return Err(broken_file(db, entry));
    }
    let evaluator = Evaluator::new(&host);
    let default = evaluator.export(host.home, "default").map(|(_, value)| value);
    match default.as_ref().map(|value| &value.kind) {
        Some(Kind::Agent(_)) => return Ok(RouteKind::Agent),
        Some(Kind::Broken(file)) => return Err(broken_file(db, File::from(*file))),
        _ => {}
    }
    let export = |kind: RouteKind| host.value_export(host.home, kind.into_str());
    let named = RouteKind::VARIANTS.iter().filter_map(|&kind| Some((kind, export(kind)?)));
    match named.collect::<Vec<_>>()[..] {
        [(kind, _)] => Ok(kind),
        [] if default.is_some_and(|value| value.is_unknown()) && !next::owns_index(db, project, entry) => {
            Ok(RouteKind::Agent)
        }
        [] => Err(Diagnostic::new(Code::RouteWithoutKind, "this `index.ts` exports no kind of route")
            .at(Place::path(entry.path(db)))
            .help(
                "default-export `agent({ … })`, or export one of `workflow`, `graph` and `chain`\n\
                 if the folder is no route, start its name with `_`",
            )),
        [(first, first_site), (second, second_site), ..] => {
            let message = format!("this route exports both `{}` and `{}`", first.into_str(), second.into_str());
            let diagnostic = Diagnostic::new(Code::RouteOfSeveralKinds, message).at(second_site);
            Err(diagnostic.note(first_site, "the first kind").help("keep one, and give the other a folder of its own"))
        }
    }
}

/// Whether an `index.ts` is a module like any other, rather than a route with an error.
pub(crate) fn is_passed_over(db: &dyn Db, project: Project, entry: File) -> bool {
    route_kind(db, project, entry).as_ref().is_err_and(|it| it.code == Code::RouteWithoutKind)
        && (project.flavour(db).skips_kindless_routes || next::owns_index(db, project, entry))
}
