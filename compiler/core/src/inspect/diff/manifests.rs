//! The two sides of a comparison. Schemas stay text, since most are equal and need no parsing.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::flavour::FLAVOURS;
use crate::model::app::WholeApp;
use crate::model::tool::Member;

/// Each route's tools, by slug and name.
pub type Manifests<'a> = BTreeMap<&'a str, Manifest<'a>>;
pub type Manifest<'a> = BTreeMap<Cow<'a, str>, Entry<'a>>;

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(default, borrow)]
    pub description: Cow<'a, str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub parameters: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub output_schema: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub title: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub annotations: Option<&'a str>,
}

fn as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de str>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(|value| Some(value.get()))
}

pub fn current(app: &WholeApp) -> Manifests<'_> {
    let manifests = app.routes.iter().map(|route| {
        let entries = app.tools_of(route).into_iter().map(|tool| {
            (
                tool.name.as_str().into(),
                Entry {
                    description: (*tool.description).into(),
                    parameters: tool.parameters(),
                    output_schema: tool.member(Member::OutputSchema),
                    title: tool.member(Member::Title),
                    annotations: tool.member(Member::Annotations),
                },
            )
        });
        (route.route.slug.as_str(), entries.collect())
    });
    manifests.collect()
}

pub struct ManifestFile {
    pub slug: String,
    path: Utf8PathBuf,
    text: String,
}

impl ManifestFile {
    pub fn parse(&self) -> Result<Manifest<'_>, String> {
        serde_json::from_str(self.text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("{} is not a tool manifest: {error}", self.path))
    }
}

/// The manifests in `folder`: a copy of `.b4`, an app that holds one, or a copy of `.b4/routes`.
pub fn read(folder: &Utf8Path) -> Result<Vec<ManifestFile>, String> {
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
