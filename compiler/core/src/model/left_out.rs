//! What a B4 app may have that toolc's runtime does not act on. Only `build` asks, since only it commits to that runtime.

use std::sync::LazyLock;

use serde::Deserialize;
use toolc_syntax::{AliasTarget, DeclarationKind};
use toolc_types::{Host, Site};

use crate::diagnostics::{Code, Diagnostic, Place, or_choices};
use crate::disk::File;
use crate::disk::db::Db;
use crate::flavour::is_sdk;
use crate::model::config::{config_file, exported_settings, setting, strings_in};
use crate::model::route::Route;
use crate::program::host::FileHost;
use crate::program::modules::outline;
use crate::program::project::Project;
use crate::values::Kind;

#[derive(Deserialize)]
pub(crate) struct LeftOut {
    pub(crate) kind: Home,
    pub(crate) names: Vec<String>,
    /// Without it, the app would be less safe than its author thinks.
    #[serde(default)]
    pub(crate) guard: bool,
    /// The one value of the setting that is left out, if toolc acts on the others.
    pub(crate) value: Option<String>,
    /// What happens instead.
    pub(crate) effect: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Home {
    #[strum(to_string = "file")]
    File,
    #[strum(to_string = "config key")]
    Config,
    #[strum(to_string = "`defineAuth` hook")]
    Auth,
    #[strum(to_string = "`defineMemory` setting")]
    Memory,
    #[strum(to_string = "`agent` setting")]
    Agent,
    #[strum(to_string = "route export")]
    RouteExport,
    #[strum(to_string = "route file")]
    RouteFile,
    #[strum(to_string = "SDK export")]
    SdkExport,
}

/// The runtime reads the same file, and the manual's list is made from it.
pub(crate) static TABLE: LazyLock<Vec<LeftOut>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../runtime/left-out.json")).expect("the table is valid")
});

/// `sources` are the app's shared tools and guard files, whose imports are looked at.
pub(crate) fn left_out_of_app(db: &dyn Db, project: Project, sources: &[File]) -> Vec<Diagnostic> {
    let sources: Vec<_> = config_file(db, project).into_iter().chain(sources.iter().copied()).collect();
    left_out(Parts { db, project, route: None }, &sources)
}

pub(crate) fn left_out_of_route(db: &dyn Db, project: Project, route: &Route) -> Vec<Diagnostic> {
    left_out(Parts { db, project, route: Some(route) }, &route.tools.files)
}

fn left_out(app: Parts, sources: &[File]) -> Vec<Diagnostic> {
    let rows = || TABLE.iter().flat_map(|row| row.names.iter().map(move |name| (row, name.as_str())));
    let listed = app.acknowledged().unwrap_or_default();
    let names: Vec<_> = rows().map(|(_, name)| name).collect();
    let strays = listed.iter().filter(|(name, _)| !names.contains(&name.as_str())).map(|(name, place)| {
        let message = format!("`leftOut` names `{name}`, which is not something that toolc leaves out");
        let warning = Diagnostic { concerns_guard: true, ..Diagnostic::new(Code::IdleSetting, message) };
        warning.at(place.clone()).help(or_choices(name, &names))
    });

    let imports = app.sdk_imports(sources);
    let found = rows().filter(|(_, name)| listed.iter().all(|it| it.0 != *name)).flat_map(|(row, name)| {
        let code = if row.guard { Code::GuardLeftOut } else { Code::LeftOut };
        let value = row.value.as_ref().map(|value| format!(" when it is `{value}`")).unwrap_or_default();
        let message = format!("toolc does not act on the {} `{name}`{value}", row.kind);
        let help = format!("{}.\nto go on without it, add `leftOut: [\"{name}\"]` to the config", row.effect);
        let places = app.places(row, name, &imports).into_iter();
        places.map(move |place| Diagnostic::new(code, &message).at(place).help(&help))
    });
    // The config's own mistakes are said once, and not for each route.
    if app.route.is_none() { found.chain(strays).collect() } else { found.collect() }
}

struct Parts<'a> {
    db: &'a dyn Db,
    project: Project,
    /// Without one, the parts are the app's own files.
    route: Option<&'a Route>,
}

impl Parts<'_> {
    fn entries(&self) -> impl Iterator<Item = File> {
        self.route.iter().filter_map(|route| route.entry)
    }

    fn places(&self, row: &LeftOut, name: &str, imports: &[(String, Site)]) -> Vec<Place> {
        let db = self.db;
        let set_in = |files: Vec<File>| files.into_iter().filter_map(|file| self.where_set(file, name, row)).collect();
        match row.kind {
            Home::File | Home::Config | Home::Auth if self.route.is_some() => Vec::new(),
            Home::File => {
                let stem = name.trim_start_matches("src/").trim_end_matches(".ts");
                let paths =
                    ["ts", "js"].into_iter().flat_map(|it| [format!("src/{stem}.{it}"), format!("{stem}.{it}")]);
                paths.filter_map(|path| self.project.file(db, &path)).map(|file| Place::path(file.path(db))).collect()
            }
            Home::Config => set_in(Vec::from_iter(config_file(db, self.project))),
            Home::Auth => set_in(Vec::from_iter(self.project.file(db, "src/auth.ts"))),
            Home::Memory => set_in(self.route.iter().filter_map(|it| it.dir.file(db, "memory.ts")).collect()),
            Home::Agent => set_in(self.entries().collect()),
            Home::RouteExport => {
                let hosts = self.entries().map(|file| FileHost::new(db, self.project, file));
                hosts.filter_map(|host| host.value_export(host.home, name)).map(Place::from).collect()
            }
            Home::RouteFile => {
                let name = name.trim_end_matches('/');
                let routes = self.route.iter().filter(|it| it.entry.is_some() && it.dir.kind_of(db, name).is_some());
                routes.map(|route| Place::path(route.dir.path(db).join(name))).collect()
            }
            Home::SdkExport => imports.iter().filter(|it| it.0 == name).map(|it| it.1.into()).collect(),
        }
    }

    /// A value that can't be known counts as set. One inside an object that can't be known is left to the runtime.
    fn where_set(&self, file: File, path: &str, row: &LeftOut) -> Option<Place> {
        let host = FileHost::new(self.db, self.project, file);
        let (evaluator, settings) = exported_settings(&host)?;
        let mut value = evaluator.settings_of(settings);
        let mut key = value.site;
        for name in path.split('.') {
            let Kind::Object(object) = &value.kind else { return None };
            let written = object.fields().into_iter().find(|field| field.0 == name).map(|field| field.1);
            value = setting(&evaluator, &value, name);
            key = written.unwrap_or(value.site);
        }
        let is = |word: &str| matches!(&value.kind, Kind::String(text) if text == word);
        let is_off = row.value.as_ref().map_or(is("off"), |word| !is(word));
        (!is_off && !matches!(value.kind, Kind::Undefined | Kind::Null | Kind::Boolean(false))).then(|| key.into())
    }

    /// The entries of the config's `leftOut`.
    fn acknowledged(&self) -> Option<Vec<(String, Place)>> {
        let host = FileHost::new(self.db, self.project, config_file(self.db, self.project)?);
        let (evaluator, config) = exported_settings(&host)?;
        Some(strings_in(&evaluator, &setting(&evaluator, &config, "leftOut")))
    }

    /// What the app imports from the SDK by name. A file is parsed only if its text has a name of the table.
    fn sdk_imports(&self, sources: &[File]) -> Vec<(String, Site)> {
        let db = self.db;
        let names: Vec<_> = TABLE.iter().filter(|row| row.kind == Home::SdkExport).flat_map(|row| &row.names).collect();
        let may_import =
            |text: &str| (text.contains("toolc") || text.contains("/sdk")) && names.iter().any(|it| text.contains(*it));
        let files = self.entries().chain(sources.iter().copied());
        let imports = files.filter(|file| file.text(db).as_ref().is_ok_and(|text| may_import(text))).flat_map(|file| {
            let declarations = outline(db, file).scope.locals.iter().flat_map(|(_, symbol)| &symbol.declarations);
            declarations.filter_map(move |declaration| match &declaration.kind {
                DeclarationKind::Import(AliasTarget::Export { specifier, name }) if is_sdk(specifier) => {
                    Some((name.to_string(), Site { file: file.id(), node: declaration.id }))
                }
                _ => None,
            })
        });
        imports.collect()
    }
}
