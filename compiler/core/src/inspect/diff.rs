//! Compares the app of the last build with the manifests in a folder.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
pub use toolc_diff::Change;
use toolc_diff::{ManifestEntry, Manifests, changes};

use crate::build::compiled::whole_app;
use crate::build::driver::Driver;
use crate::flavour::FLAVOURS;
use crate::model::app::WholeApp;
use crate::model::tool::{Member, Tool};
use crate::text::relative;

#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    pub changes: Vec<Change>,
    /// The files of the tools whose exported `schema` no manifest shows.
    pub unseen: Vec<String>,
}

impl Driver {
    /// The changes from the artifacts in `old` to the app of the last build, which must have had no error.
    pub fn diff(&self, old: &Utf8Path) -> Result<Comparison, String> {
        let files = read(old)?;
        let parsed = files.iter().map(|ManifestFile { slug, path, text }| {
            let manifest = serde_json::from_str(text.trim_start_matches('\u{feff}'));
            Ok((slug.as_str(), manifest.map_err(|error| format!("{path} is not a tool manifest: {error}"))?))
        });
        Ok(self.compare(&parsed.collect::<Result<_, String>>()?))
    }

    /// The same, from the app at `root` as `old` has built it.
    pub fn diff_from(&self, old: &Driver, root: &Utf8Path) -> Comparison {
        let project = old.apps.iter().find(|it| it.root(&old.db) == root);
        let app = project.map(|&project| old.query(|db| whole_app(db, project)));
        self.compare(&app.as_ref().map(current).unwrap_or_default())
    }

    fn compare(&self, old: &Manifests) -> Comparison {
        let (Some(&project), cwd) = (self.apps.first(), self.cwd()) else { return Comparison::default() };
        self.query(|db| {
            let app = &whole_app(db, project);
            let unseen = app.tools().filter(|tool| tool.hides_schema());
            let unseen = unseen.map(|tool| relative(tool.file.path(db), cwd)).collect();
            Comparison { changes: changes(old, &current(app)), unseen }
        })
    }
}

fn current(WholeApp { app, routes }: &WholeApp) -> Manifests<'_> {
    let manifest = |route| app.tools_of(route).into_iter().map(|tool| (tool.name.as_str().into(), entry(tool)));
    routes.iter().map(|route| (route.route.slug.as_str(), manifest(route).collect())).collect()
}

fn entry(tool: &Tool) -> ManifestEntry<'_> {
    ManifestEntry {
        description: (*tool.description).into(),
        parameters: tool.parameters(),
        output_schema: tool.member(Member::OutputSchema),
        title: tool.member(Member::Title),
        annotations: tool.member(Member::Annotations),
    }
}

struct ManifestFile {
    slug: String,
    path: Utf8PathBuf,
    text: String,
}

/// The manifests in `folder`: a copy of `.b4`, an app that holds one, or a copy of `.b4/routes`.
fn read(folder: &Utf8Path) -> Result<Vec<ManifestFile>, String> {
    let inner = FLAVOURS.iter().map(|flavour| folder.join(flavour.output_dir)).find(|path| path.is_dir());
    let output = inner.as_deref().unwrap_or(folder);
    let mut files = read_routes(&output.join("routes"))?;
    if files.is_empty() {
        files = read_routes(output)?;
    }
    // An app without tools has declarations all the same.
    let has_declarations = FLAVOURS.iter().any(|it| output.join(format!("{}.generated.d.ts", it.name)).is_file());
    if files.is_empty() && !has_declarations {
        return Err(format!(
            "there are no artifacts in {folder}: name a copy of the folder that `toolc typegen` writes"
        ));
    }
    Ok(files)
}

fn read_routes(routes: &Utf8Path) -> Result<Vec<ManifestFile>, String> {
    if !routes.is_dir() {
        return Ok(Vec::new());
    }
    let entries = routes.read_dir_utf8().and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| format!("cannot read {routes}: {error}"))?;
    let folders = entries.iter().filter(|entry| entry.path().is_dir()).map(|entry| (entry.file_name(), entry.path()));
    let mut files = Vec::new();
    // B4 writes the root route's manifest into `routes/` itself.
    for (slug, folder) in [("index", routes)].into_iter().chain(folders) {
        let path = folder.join("tools.json");
        match fs::read_to_string(&path) {
            Ok(text) => files.push(ManifestFile { slug: slug.into(), path, text }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(format!("cannot read {path}: {error}")),
        }
    }
    Ok(files)
}
