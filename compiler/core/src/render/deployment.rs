//! The files that `toolc build` keeps in `.b4/build/`.

use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use crate::build::app::{App, CompiledRoute};
use crate::build::outputs::Writer;
use crate::diagnostics::{Code, Diagnostic, Place};
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, File};
use crate::model::config::defines_auth;
use crate::model::route::RouteKind;
use crate::model::scope::may_export;
use crate::program::broken::unreadable_file;
use crate::render::emit::{self, Ending, ModuleHome, NOTICE, module_file, relative_specifier};

const FOLDER: &str = "build";
const MANIFEST: &str = "langgraph.json";

/// All that a build needs beyond the routes. Making one can fail, and writing it then cannot, short of the disk.
pub(crate) struct Deployment<'a> {
    app: &'a App,
    folder: Utf8PathBuf,
    ending: Ending,
    /// The package that toolc is installed as.
    package: &'static str,
    config: Option<File>,
    middleware: Option<File>,
    auth: Option<File>,
    /// The app's own `langgraph.json`.
    settings: Map<String, Value>,
    routes: FxHashMap<Dir, &'a CompiledRoute>,
}

impl<'a> Deployment<'a> {
    pub(crate) fn plan(db: &dyn Db, app: &'a App) -> Result<Deployment<'a>, Diagnostic> {
        let root = Dir::at(db, &app.root.path);
        let config = root.file(db, app.root.flavour.config_file);
        Ok(Deployment {
            app,
            folder: app.outputs.dir.join(FOLDER),
            ending: Ending::expected_by(app.project.tsconfig(db)),
            package: package_name(db, app),
            config: config.filter(|&file| may_export(db, app.project, file, "default")),
            middleware: app.middleware(db)?,
            auth: app.auth(db)?,
            settings: root.file(db, MANIFEST).map(|file| own_settings(db, file)).transpose()?.unwrap_or_default(),
            routes: app.routes.iter().map(|it| (it.route.dir, it)).collect(),
        })
    }

    pub(crate) fn write(&self, db: &Database, writer: &Writer, clean: bool) {
        if clean {
            writer.remove_folder(FOLDER);
        }
        let home = ModuleHome::Folder(&self.folder, self.ending);
        let put = |name: String, text| {
            let name = format!("{FOLDER}/{name}");
            writer.put(&name, text);
            name
        };
        let of_routes = db.map(&self.app.routes, |db, it| {
            let module = put(module_file(&it.route.slug), emit::route_module(db, self.app, it, home));
            [module, put(format!("{}.ts", it.route.slug), self.entry(db, it))]
        });
        let mut live: FxHashSet<_> = of_routes.into_iter().flatten().collect();
        live.insert(put(self.spare_name("routes"), emit::routes_module(self.app, home)));
        live.extend(self.auth.map(|file| put(self.spare_name("auth"), self.auth_adapter(db, file))));
        put(MANIFEST.into(), format!("{:#}\n", self.manifest(db)));
        for folder in [FOLDER.into(), format!("{FOLDER}/modules")] {
            writer.remove_marked(&folder, NOTICE, &live);
        }
    }

    /// `stem.ts`, unless that is a route's entry. No slug has brackets.
    fn spare_name(&self, stem: &str) -> String {
        let is_taken = self.app.routes.iter().any(|it| it.route.slug.eq_ignore_ascii_case(stem));
        if is_taken { format!("[{stem}].ts") } else { format!("{stem}.ts") }
    }

    fn import(&self, clause: &str, path: &Utf8Path) -> String {
        let excuse = if path.extension() == Some("js") { "// @ts-ignore: JavaScript has no types\n" } else { "" };
        format!("{excuse}import {clause} from {}\n", relative_specifier(path, &self.folder, self.ending))
    }

    /// It can load its own subagents and no other route, so that a bundle of it holds no tool that it can't reach.
    fn entry(&self, db: &dyn Db, route: &'a CompiledRoute) -> String {
        let mut text =
            format!("{NOTICE}import {{ createGraph, type GraphOptions }} from \"{}/langgraph\"\n", self.package);
        let mut options = vec!["appRoot"];
        for (name, file) in [("config", self.config), ("middleware", self.middleware)] {
            let Some(file) = file else { continue };
            let is_default = may_export(db, self.app.project, file, "default");
            text += &self.import(&if is_default { name.into() } else { format!("{{ {name} }}") }, file.path(db));
            options.push(name);
        }
        text += &self.import("route", &self.folder.join(module_file(&route.route.slug)));
        text += &self.app_root();
        let descendants = self.descendants(route);
        if !descendants.is_empty() {
            _ = writeln!(
                text,
                "const routes = {}",
                emit::loaders(self.app, &descendants, ModuleHome::Folder(&self.folder, self.ending))
            );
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
            self.app.root.flavour.output_dir
        )
    }

    fn descendants(&self, route: &'a CompiledRoute) -> Vec<&'a CompiledRoute> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![route]);
        while let Some(parent) = pending.pop() {
            let children = parent.composition.dispatchable().filter(|child| seen.insert(child.dir));
            for &child in children.filter_map(|child| self.routes.get(&child.dir)) {
                found.push(child);
                pending.push(child);
            }
        }
        found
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

    fn manifest(&self, db: &dyn Db) -> Value {
        let address =
            |file: &str, export: &str| format!("./{}/{FOLDER}/{file}:{export}", self.app.root.flavour.output_dir);
        let graphs = self.app.routes.iter().map(|it| {
            let id = format!("{}#{}", it.route.pathname, it.kind.unwrap_or(RouteKind::Agent).name());
            (id, Value::from(address(&format!("{}.ts", it.route.slug), "graph")))
        });
        let has_example = self.app.root.path.join(".env.example").is_file();
        let mut manifest = Value::Object(self.settings.clone());
        manifest["graphs"] = Value::Object(graphs.collect());
        manifest["dependencies"] = json!(["."]);
        manifest["env"] = json!(if has_example { ".env.example" } else { ".env" });
        manifest["node_version"] = json!("22");
        if let Some(file) = self.auth {
            let mut auth = manifest["auth"].as_object().cloned().unwrap_or_default();
            auth.insert("path".into(), address(&self.spare_name("auth"), "auth").into());
            // Otherwise the server lets in any request that claims to come from Studio. B4 has no such door.
            if defines_auth(db, self.app.project, file) {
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
fn package_name(db: &dyn Db, app: &App) -> &'static str {
    let (root, sdk) = (&app.root.path, app.root.flavour.sdk);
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
