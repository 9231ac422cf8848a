//! Which files are read for tools.

use camino::{Utf8Path, Utf8PathBuf};
use toolc_macros::query;
use toolc_types::Site;

use super::config::config;
use super::discover::source_dir;
use super::route::{name_is_not_text, tool_name};
use super::skipped::source_stem;
use crate::diagnostics::{Code, Diagnostic};
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, Failure, File};
use crate::program::broken::unreadable_file;
use crate::program::project::Project;
use crate::program::tsconfig::FileSet;
use crate::text::{child, join, locale_order};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ToolFiles {
    /// In the order of their names.
    pub(crate) files: Vec<File>,
    /// About what may be a tool, but can't be listed as one.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The config's `toolFiles` has found them, so they need not have tools.
    pub(crate) are_matches: bool,
    /// The matches that are no `.ts` files.
    pub(crate) others: Vec<File>,
}

impl ToolFiles {
    pub(crate) fn of(db: &dyn Db, dir: Dir) -> ToolFiles {
        ToolFiles::listed(db, dir, |name| !name.starts_with('_'))
    }

    /// The `.ts` files directly in `dir` whose names `is_wanted`.
    pub(crate) fn listed(db: &dyn Db, dir: Dir, is_wanted: fn(&str) -> bool) -> ToolFiles {
        let mut tools = ToolFiles::default();
        tools.diagnostics.extend(dir.listing(db).as_ref().err().map(|failure| unreadable_file(dir.path(db), failure)));
        let is_tool = |name: &str| name.ends_with(".ts") && source_stem(name).is_some() && is_wanted(name);
        for entry in dir.entries(db).iter().filter(|entry| entry.kind != EntryKind::Dir && is_tool(&entry.name)) {
            let path = child(dir.path(db), &entry.name);
            match entry.kind {
                _ if !entry.is_utf8 => tools.diagnostics.push(name_is_not_text(&path)),
                EntryKind::File => tools.files.push(File::at(db, &path)),
                _ => tools.diagnostics.push(unreadable_file(&path, &Failure::Missing)),
            }
        }
        let mut named: Vec<_> = tools.files.iter().map(|&file| (tool_name(db, file), file)).collect();
        named.sort_by(|left, right| locale_order(left.0, right.0));
        tools.files = named.into_iter().map(|(_, file)| file).collect();
        tools
    }
}

#[query(fact)]
pub(crate) fn shared_tools(db: &dyn Db, project: Project) -> ToolFiles {
    match config(db, project) {
        Ok(config) if let Some(patterns) = &config.tool_files => matches(db, project, patterns, &config.app_dir),
        _ => source_dir(db, project.dir(), "tools").map(|dir| ToolFiles::of(db, dir)).unwrap_or_default(),
    }
}

/// A pattern that starts with `!` leaves files out.
fn matches(db: &dyn Db, project: Project, patterns: &[(String, Site)], app_dir: &Utf8Path) -> ToolFiles {
    let (root, mut tools, mut paths) = (project.root(db), ToolFiles::default(), Vec::new());
    let excluded = Vec::from_iter(patterns.iter().filter_map(|it| Some(join(root, it.0.strip_prefix('!')?))));
    for (pattern, site) in patterns.iter().filter(|it| !it.0.starts_with('!')) {
        let (set, before) = (FileSet::of(join(root, pattern), excluded.clone()), paths.len());
        let mut pending: Vec<Utf8PathBuf> = set.bases(root).into_iter().map(Into::into).collect();
        while let Some(path) = pending.pop() {
            let (files, folders) = set.visit(db, &path);
            let is_public = |path: &Utf8PathBuf| path.file_name().is_some_and(|name| !name.starts_with('_'));
            paths.extend(files.into_iter().filter(is_public).filter(|path| source_stem(path.as_str()).is_some()));
            pending.extend(folders.into_iter().filter(is_public));
        }
        if paths.len() == before {
            let error = Diagnostic::new(Code::BadConfig, format!("`toolFiles` has `{pattern}`, which matches no file"));
            tools.diagnostics.push(error.at(*site).help("start from the app's folder, and use only `*`, `**` and `?`"));
        }
    }
    // To share a route's own tools would offer them to every other route.
    let is_a_routes = |path: &Utf8Path| {
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(app_dir));
        let mut routes = folders.filter(|folder| Dir::at(db, folder).kind_of(db, "index.ts").is_some());
        routes.any(|route| path.parent() == Some(route) || path.starts_with(route.join("tools")))
    };
    paths.retain(|path| !is_a_routes(path));
    paths.sort_by(|left, right| left.as_str().cmp(right.as_str()));
    paths.dedup();
    let files = paths.iter().map(|path| File::at(db, path));
    (tools.files, tools.others) = files.partition(|file| file.path(db).extension() == Some("ts"));
    ToolFiles { are_matches: true, ..tools }
}
