//! The files that `toolc build` keeps in `.b4/build/`.

use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value, json};

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::Db;
use crate::disk::{Dir, File};
use crate::flavour::Flavour;
use crate::model::app::{App, CompiledRoute};
use crate::model::config::{config_file, defines_auth};
use crate::model::entry_points::{auth, middleware};
use crate::model::route::{RouteKind, RouteSummary};
use crate::model::scope::may_export;
use crate::program::broken::unreadable_file;
use crate::program::project::Project;
use crate::record::digest;
use crate::render::emit::{self, Ending, ModuleHome, NOTICE, module_file, relative_specifier};

pub(crate) const FOLDER: &str = "build";
/// Those that hold generated modules.
pub(crate) const FOLDERS: [&str; 2] = [FOLDER, "build/modules"];
pub(crate) const MANIFEST: &str = "langgraph.json";

/// All that a build needs beyond the routes. Making one can fail, and writing it then cannot, short of the disk.
pub(crate) struct Deployment {
    project: Project,
    flavour: &'static Flavour,
    folder: Utf8PathBuf,
    ending: Ending,
    /// The package that toolc is installed as.
    package: &'static str,
    config: Option<File>,
    middleware: Option<File>,
    auth: Option<File>,
    /// The app's own `langgraph.json`.
    settings: Map<String, Value>,
}

/// A route's module and its entry, from the output folder.
pub(crate) fn route_file_names(slug: &str) -> [String; 2] {
    [format!("{FOLDER}/{}", module_file(slug)), format!("{FOLDER}/{slug}.ts")]
}

/// `stem.ts`, unless that is a route's entry. No slug has brackets.
fn spare_name(routes: &[&RouteSummary], stem: &str) -> String {
    let is_taken = routes.iter().any(|it| it.slug.eq_ignore_ascii_case(stem));
    if is_taken { format!("[{stem}].ts") } else { format!("{stem}.ts") }
}

impl Deployment {
    pub(crate) fn plan(db: &dyn Db, project: Project) -> Result<Deployment, Diagnostic> {
        let own_manifest = Dir::at(db, project.root(db)).file(db, MANIFEST);
        Ok(Deployment {
            project,
            flavour: project.flavour(db),
            folder: project.output_dir(db).join(FOLDER),
            ending: Ending::expected_by(project.tsconfig(db)),
            package: package_name(db, project),
            config: config_file(db, project).filter(|&file| may_export(db, project, file, "default")),
            middleware: middleware(db, project)?,
            auth: auth(db, project)?,
            settings: own_manifest.map(|file| own_settings(db, file)).transpose()?.unwrap_or_default(),
        })
    }

    /// A digest of what [`Self::route_files`] takes from it.
    pub(crate) fn fingerprint(&self, db: &dyn Db) -> u64 {
        let Deployment { folder, ending, package, config, middleware, project: _, flavour: _, auth: _, settings: _ } =
            self;
        digest(&(folder, ending, package, [config, middleware].map(|file| file.map(|file| file.key(db)))))
    }

    /// These two give each file's name from the output folder, and its text.
    pub(crate) fn route_files(
        &self,
        db: &dyn Db,
        app: &App,
        route: &CompiledRoute,
        descendants: &[&RouteSummary],
    ) -> [(String, String); 2] {
        let [module, entry] = route_file_names(&route.route.slug);
        [(module, emit::route_module(db, app, route, self.home())), (entry, self.entry(db, route, descendants))]
    }

    pub(crate) fn app_files(&self, db: &dyn Db, routes: &[&RouteSummary]) -> Vec<(String, String)> {
        let mut files = vec![(spare_name(routes, "routes"), emit::routes_module(self.flavour, routes, self.home()))];
        files.extend(self.auth.map(|file| (spare_name(routes, "auth"), self.auth_adapter(db, file))));
        files.push((MANIFEST.into(), format!("{:#}\n", self.manifest(db, routes))));
        files.into_iter().map(|(name, text)| (format!("{FOLDER}/{name}"), text)).collect()
    }

    fn home(&self) -> ModuleHome<'_> {
        ModuleHome::Folder(&self.folder, self.ending)
    }

    fn import(&self, clause: &str, path: &Utf8Path) -> String {
        let excuse = if path.extension() == Some("js") { "// @ts-ignore: JavaScript has no types\n" } else { "" };
        format!("{excuse}import {clause} from {}\n", relative_specifier(path, &self.folder, self.ending))
    }

    /// It can load its own subagents and no other route, so that a bundle of it holds no tool that it can't reach.
    fn entry(&self, db: &dyn Db, route: &CompiledRoute, descendants: &[&RouteSummary]) -> String {
        let mut text =
            format!("{NOTICE}import {{ createGraph, type GraphOptions }} from \"{}/langgraph\"\n", self.package);
        let mut options = vec!["appRoot"];
        for (name, file) in [("config", self.config), ("middleware", self.middleware)] {
            let Some(file) = file else { continue };
            let is_default = may_export(db, self.project, file, "default");
            text += &self.import(&if is_default { name.into() } else { format!("{{ {name} }}") }, file.path(db));
            options.push(name);
        }
        text += &self.import("route", &self.folder.join(module_file(&route.route.slug)));
        text += &self.app_root();
        if !descendants.is_empty() {
            _ = writeln!(text, "const routes = {}", emit::loaders(self.flavour, descendants, self.home()));
            options.push("routes");
        }
        text + &format!(
            "\nexport const graph = await createGraph(route, {{ {} }} as GraphOptions)\n",
            options.join(", ")
        )
    }

    fn app_root(&self) -> String {
        format!(
            "\n// In a bundle this is undefined, which means the working directory.\n\
             const appRoot = (import.meta as unknown as {{ dirname?: string }}).dirname?.match(/^(.*)[\\\\/]\\{}[\\\\/]{FOLDER}$/)?.[1]\n",
            self.flavour.output_dir
        )
    }

    fn auth_adapter(&self, db: &dyn Db, file: File) -> String {
        format!(
            "{NOTICE}import {{ Auth }} from \"@langchain/langgraph-sdk/auth\"\n\
             import {{ createAuthenticator }} from \"{}/langgraph\"\n{}{}\n\
             export const auth = new Auth().authenticate(createAuthenticator(definition, appRoot))\n",
            self.package,
            self.import("definition", file.path(db)),
            self.app_root(),
        )
    }

    fn manifest(&self, db: &dyn Db, routes: &[&RouteSummary]) -> Value {
        let address = |file: &str, export: &str| format!("./{}/{FOLDER}/{file}:{export}", self.flavour.output_dir);
        let graphs = routes.iter().map(|it| {
            let id = format!("{}#{}", it.pathname, it.kind.unwrap_or(RouteKind::Agent).name());
            (id, Value::from(address(&format!("{}.ts", it.slug), "graph")))
        });
        let has_example = db.disk().exists(&self.project.root(db).join(".env.example"));
        let mut manifest = Value::Object(self.settings.clone());
        manifest["graphs"] = Value::Object(graphs.collect());
        manifest["dependencies"] = json!(["."]);
        manifest["env"] = json!(if has_example { ".env.example" } else { ".env" });
        manifest["node_version"] = json!("22");
        if let Some(file) = self.auth {
            let mut auth = manifest["auth"].as_object().cloned().unwrap_or_default();
            auth.insert("path".into(), address(&spare_name(routes, "auth"), "auth").into());
            // Otherwise the server lets in any request that claims to come from Studio. B4 has no such door.
            if defines_auth(db, self.project, file) {
                auth.entry("disable_studio_auth").or_insert(true.into());
            }
            manifest["auth"] = auth.into();
        }
        manifest
    }
}

fn own_settings(db: &dyn Db, file: File) -> Result<Map<String, Value>, Diagnostic> {
    let text = file.text(db).as_ref().map_err(|failure| unreadable_file(file.path(db), failure))?;
    serde_json::from_str(text).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = (line_start + error.column().saturating_sub(1)).min(text.len());
        Diagnostic::new(Code::BadLanggraphJson, format!("`{MANIFEST}` is not a JSON object: {error}"))
            .at(Place::range(file.id(db), at..at + 1))
            .help("correct it, or remove it: the build writes one of its own")
    })
}

/// The SDK's name, if toolc is installed under it.
fn package_name(db: &dyn Db, project: Project) -> &'static str {
    let (root, sdk) = (project.root(db), project.flavour(db).sdk);
    let manifest = |folder: &Utf8Path| -> Option<Value> {
        serde_json::from_str(File::at(db, &folder.join("package.json")).text(db).as_ref().ok()?).ok()
    };
    let own = manifest(root).unwrap_or_default();
    let wanted = |name| ["dependencies", "devDependencies"].into_iter().find_map(|list| own[list][name].as_str());
    let installed = || root.ancestors().find_map(|folder| manifest(&folder.join("node_modules").join(sdk)));
    let is_alias =
        || installed().map_or(wanted(sdk).is_some_and(|it| it.contains("toolc")), |it| it["name"] == "toolc");
    if wanted("toolc").is_none() && is_alias() { sdk } else { "toolc" }
}
