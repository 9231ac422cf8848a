//! The files that `toolc build` keeps in `.b4/build/`.

use std::fmt::Write;
use std::hash::{Hash, Hasher};

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value, json};

use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::File;
use crate::disk::db::Db;
use crate::flavour::Flavour;
use crate::model::app::{App, CompiledRoute};
use crate::model::config::{config, config_file};
use crate::model::entry_points::{auth, middleware};
use crate::model::route::{RouteKind, RouteSummary};
use crate::model::scope::may_export;
use crate::program::broken::{json_error_place, unreadable_file};
use crate::program::installed::{dependency, package_json};
use crate::program::project::Project;
use crate::render::emit::{self, Ending, ModuleHome, NOTICE, module_file, relative_specifier};

pub(crate) const FOLDER: &str = "build";
/// Those that hold generated modules.
pub(crate) const FOLDERS: [&str; 2] = [FOLDER, "build/modules"];
pub(crate) const MANIFEST: &str = "langgraph.json";

/// All that `toolc build` needs beyond the routes. Planning it can fail. After that, only the disk can make writing
/// fail.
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
    serves_subagents: bool,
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

/// Hashes only the fields that [`Deployment::route_files`] reads.
impl Hash for Deployment {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.folder, self.ending, self.package, self.config, self.auth, self.middleware, self.has_own_auth())
            .hash(state);
    }
}

impl Deployment {
    pub(crate) fn plan(db: &dyn Db, project: Project) -> Result<Deployment, Diagnostic> {
        let own_manifest = project.dir().file(db, MANIFEST);
        Ok(Deployment {
            project,
            flavour: project.flavour(db),
            folder: project.output_dir(db).join(FOLDER),
            ending: Ending::expected_by(project.tsconfig(db)),
            package: package_name(db, project),
            config: config_file(db, project).filter(|&file| may_export(db, project, file, "default")),
            middleware: middleware(db, project)?,
            auth: auth(db, project)?,
            serves_subagents: config(db, project).as_ref().is_ok_and(|it| it.serves_subagents),
            settings: own_manifest.map(|file| own_settings(db, file)).transpose()?.unwrap_or_default(),
        })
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
        let code = emit::route_module(db, app, route, self.home(), &app.offered_tools(route));
        [(module, code), (entry, self.entry(db, route, descendants))]
    }

    pub(crate) fn app_files(&self, db: &dyn Db, routes: &[&RouteSummary]) -> Vec<(String, String)> {
        let mut files = vec![(spare_name(routes, "routes"), emit::routes_module(self.flavour, routes, self.home()))];
        files.extend(self.auth.map(|file| (spare_name(routes, "auth"), self.auth_adapter(db, file))));
        let http = format!("{}\nexport const app = createHttpApp()\n", self.header("createHttpApp"));
        files.extend(self.middleware.map(|_| (spare_name(routes, "http"), http)));
        files.push((MANIFEST.into(), format!("{:#}\n", self.manifest(routes))));
        files.into_iter().map(|(name, text)| (format!("{FOLDER}/{name}"), text)).collect()
    }

    fn home(&self) -> ModuleHome<'_> {
        ModuleHome::Folder(&self.folder, self.ending)
    }

    fn header(&self, names: &str) -> String {
        format!("{NOTICE}import {{ {names} }} from \"{}/langgraph\"\n", self.package)
    }

    fn import(&self, clause: &str, path: &Utf8Path) -> String {
        let excuse = if path.extension() == Some("js") { "// @ts-ignore: JavaScript has no types\n" } else { "" };
        format!("{excuse}import {clause} from {}\n", relative_specifier(path, &self.folder, self.ending))
    }

    /// It can load its own subagents and no other route, so that a bundle of it holds no tool that it can't reach.
    fn entry(&self, db: &dyn Db, route: &CompiledRoute, descendants: &[&RouteSummary]) -> String {
        let mut text = self.header("createGraph, type GraphOptions");
        let mut options = vec!["appRoot"];
        for (name, file) in [("config", self.config), ("auth", self.auth), ("middleware", self.middleware)] {
            let Some(file) = file else { continue };
            let is_default = may_export(db, self.project, file, "default");
            text += &self.import(&if is_default { name.into() } else { format!("{{ {name} }}") }, file.path(db));
            options.push(name);
        }
        options.extend(self.has_own_auth().then_some("serverAuth: true"));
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
        let imports = self.header("createAuth") + &self.import("definition", file.path(db));
        format!("{imports}{}\nexport const auth = createAuth(definition, appRoot)\n", self.app_root())
    }

    /// Whether `address`, in a manifest, leads into a build.
    fn is_built(&self, address: &Value) -> bool {
        let folder = format!("{}/{FOLDER}/", self.flavour.output_dir);
        address.as_str().is_some_and(|it| it.trim_start_matches("./").starts_with(&folder))
    }

    /// The user has given the server an authentication that is not toolc's.
    fn has_own_auth(&self) -> bool {
        let path = self.settings.get("auth").map(|auth| &auth["path"]);
        self.auth.is_none() && path.is_some_and(|path| path.is_string() && !self.is_built(path))
    }

    fn manifest(&self, routes: &[&RouteSummary]) -> Value {
        let address = |file: &str, export: &str| format!("./{}/{FOLDER}/{file}:{export}", self.flavour.output_dir);
        // Subagents are not served by default, since a client that ran one directly would bypass its parent's
        // delegation.
        let graphs =
            routes.iter().filter(|it| self.serves_subagents || !it.pathname.contains("/subagents/")).map(|it| {
                let id = format!("{}#{}", it.pathname, it.kind.unwrap_or(RouteKind::Agent).into_str());
                (id, Value::from(address(&format!("{}.ts", it.slug), "graph")))
            });
        let mut manifest = Value::Object(self.settings.clone());
        manifest["graphs"] = Value::Object(graphs.collect());
        manifest["dependencies"] = json!(["."]);
        // `.env.example` holds public placeholders, so it must not be used as the server's environment.
        if manifest["env"].is_null() || manifest["env"] == ".env.example" {
            manifest["env"] = json!(".env");
        }
        manifest["node_version"] = json!("22");
        for (section, key, export, file) in
            [("auth", "path", "auth", self.auth), ("http", "app", "app", self.middleware)]
        {
            let mut settings = manifest[section].as_object().cloned().unwrap_or_default();
            settings.retain(|name, value| name != key || !self.is_built(value));
            // The user's own `http.app` is kept, and must then seal the headers itself.
            if file.is_some() && (section == "auth" || !settings.contains_key(key)) {
                settings.insert(key.into(), address(&spare_name(routes, section), export).into());
            }
            if file.is_some() || manifest[section].is_object() {
                manifest[section] = settings.into();
            }
        }
        // Otherwise the server lets in any request that claims to come from Studio.
        if self.auth.is_some() && manifest["auth"]["disable_studio_auth"].is_null() {
            manifest["auth"]["disable_studio_auth"] = true.into();
        }
        manifest
    }

    /// The server reads the app's own manifest. If that was copied from a build, this says where it is behind.
    pub(crate) fn stale_copy(&self, db: &dyn Db, routes: &[&RouteSummary]) -> Option<Diagnostic> {
        let graphs = self.settings.get("graphs")?.as_object().filter(|all| all.values().any(|it| self.is_built(it)))?;
        let (copy, built) = (Value::Object(self.settings.clone()), self.manifest(routes));
        let is_behind = |pointer: &&str| copy.pointer(pointer) != built.pointer(pointer);
        let setting = ["/auth/path", "/auth/disable_studio_auth", "/http/app"].into_iter().find(is_behind);
        let setting = setting.or((copy["env"] == ".env.example").then_some("/env"));
        let served = built["graphs"].as_object()?;
        let gone = graphs.iter().find(|(_, it)| self.is_built(it) && !served.values().any(|address| address == *it));
        let missing = served.iter().find(|(_, it)| !graphs.values().any(|address| address == *it));
        let (code, fault) = match (setting, gone) {
            (Some(it), _) => {
                (Code::StaleLanggraphJson, format!("its `{}` is not the build's", it[1..].replace('/', ".")))
            }
            (_, Some((id, _))) => (Code::StaleLanggraphJson, format!("it serves `{id}`, and the build does not")),
            _ => (Code::StaleBuild, format!("it does not serve `{}`", missing?.0)),
        };
        let diagnostic = Diagnostic::new(code, format!("`{MANIFEST}` is out of date: {fault}"));
        let help =
            format!("copy `{}/{FOLDER}/{MANIFEST}` over it, which has your own settings too", self.flavour.output_dir);
        Some(diagnostic.at(Place::path(self.project.root(db).join(MANIFEST))).help(help))
    }
}

fn own_settings(db: &dyn Db, file: File) -> Result<Map<String, Value>, Diagnostic> {
    let text = file.text(db).as_ref().map_err(|failure| unreadable_file(file.path(db), failure))?;
    serde_json::from_str(text).map_err(|error| {
        Diagnostic::new(Code::BadLanggraphJson, format!("`{MANIFEST}` is not a JSON object: {error}"))
            .at(json_error_place(file, text, &error))
            .help("correct it, or remove it: the build writes one of its own")
    })
}

/// The SDK's name, if toolc is installed under it.
fn package_name(db: &dyn Db, project: Project) -> &'static str {
    let (root, sdk) = (project.root(db), project.flavour(db).sdk);
    let own = package_json(db, root);
    let mut installed = root.ancestors().map(|folder| package_json(db, &folder.join("node_modules").join(sdk)));
    let mut is_alias = || match installed.find(|manifest| !manifest.is_null()) {
        Some(manifest) => manifest["name"] == "toolc",
        None => dependency(&own, sdk).is_some_and(|versions| versions.contains("toolc")),
    };
    if dependency(&own, "toolc").is_none() && is_alias() { sdk } else { "toolc" }
}
