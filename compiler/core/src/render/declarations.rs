//! The generated `.d.ts` files.
//!
//! A large app's routes are spread over shards, whose interfaces merge with those of the main files. A change to one
//! route then rewrites the same number of bytes in an app of any size.

use std::fmt::Write;
use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::emit::NOTICE;
use super::members::module_type;
use super::route_members::{Members, ToolLines, old_members};
use crate::disk::db::Db;
use crate::model::app::App;
use crate::model::config::defines_auth;
use crate::model::entry_points::{auth_file, middleware_file};
use crate::model::tool::ICONS;
use crate::program::installed::{dependency, package_json};
use crate::text::{locale_order, quote};

const AUTH: &str = "auth.generated.d.ts";
const MOST_ROUTES_UNSHARDED: usize = 128;
const ROUTES_PER_SHARD: usize = 64;

/// How many files the routes' declarations are spread over. With 1, they are all in the main files.
pub(crate) fn shard_count(routes: usize) -> u32 {
    if routes <= MOST_ROUTES_UNSHARDED { 1 } else { (routes / ROUTES_PER_SHARD).next_power_of_two() as u32 }
}

pub(crate) fn shard_of(pathname: &str, shards: u32) -> u32 {
    XxHash3_64::oneshot(pathname.as_bytes()) as u32 % shards
}

fn file_name(stem: &str, shard: Option<u32>) -> String {
    shard.map_or_else(|| format!("{stem}.generated.d.ts"), |index| format!("{stem}.{index}.generated.d.ts"))
}

/// Whether `name` is a shard that an app with this many does not have.
pub(crate) fn is_spare_shard(name: &str, shards: u32) -> bool {
    let parts = name.strip_suffix(".generated.d.ts").and_then(|stem| stem.split_once('.'));
    let index = parts.filter(|(stem, _)| ["b4", "dawn", "scenarios"].contains(stem)).and_then(|it| it.1.parse().ok());
    index.is_some_and(|index: u32| shards == 1 || index >= shards)
}

/// The main files, or those of one shard.
pub(crate) struct Declarations<'a> {
    app: &'a App,
    /// By pathname.
    members: Vec<Arc<Members>>,
    shards: u32,
    shard: Option<u32>,
}

impl<'a> Declarations<'a> {
    /// Of several `members` with one pathname, the first stays.
    pub(crate) fn new(app: &'a App, mut members: Vec<Arc<Members>>, shards: u32, shard: Option<u32>) -> Self {
        members.sort_by(|left, right| locale_order(&left.pathname, &right.pathname));
        members.dedup_by(|later, earlier| later.pathname == earlier.pathname);
        Declarations { app, members, shards, shard }
    }

    /// That of the routes, and that of the scenarios.
    pub(crate) fn file_names(&self) -> [String; 2] {
        [self.app.flavour.name, "scenarios"].map(|stem| file_name(stem, self.shard))
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.members.iter().any(|members| !members.is_sound)
    }

    /// Gives each route with an error the members that it has in `old_text`.
    pub(crate) fn keep_old(&mut self, old_text: &str) {
        let old = old_members(old_text);
        for members in self.members.iter_mut().filter(|members| !members.is_sound) {
            if let Some(old) = old.get(quote(&members.pathname).as_str()) {
                *members = Arc::new(Members::from_old(&members.pathname, old));
            }
        }
    }

    /// Each file's name with its text, or `None` if it must not exist.
    pub(crate) fn files(&self, db: &dyn Db) -> Vec<(String, Option<String>)> {
        let (app, flavour, sdk) = (self.app, self.app.flavour, sdk_name(db, self.app));
        let [routes, scenarios] = self.file_names();
        let shared = self.shard.is_none().then(|| ToolLines::shared(db, app));
        let mut files: Vec<(String, Option<String>)> = Vec::new();
        if self.shard.is_none() {
            // Dawn's own SDK has no `defineAuth`, and nothing to augment.
            let auth =
                auth_file(db, app.project).filter(|&it| flavour.augments_sdk || defines_auth(db, app.project, it));
            files.push((AUTH.into(), auth.map(|_| auth_declarations(sdk))));
        }
        if flavour.augments_sdk {
            files.push((scenarios, Some(self.scenarios(sdk, shared.as_ref()))));
        }
        let mut others: Vec<String> =
            files.iter().filter(|(_, text)| text.is_some()).map(|(name, _)| name.clone()).collect();
        if self.refers_to_shards() {
            others.extend((0..self.shards).map(|index| file_name(flavour.name, Some(index))));
        }
        let references = others.iter().map(|name| format!("/// <reference path=\"./{name}\" />\n")).collect();
        files.push((routes, Some(self.routes(db, references, shared.as_ref()))));
        files
    }

    /// What `runtime/authoring/app.ts` reads. It is global, so that it holds under every name of the package.
    fn write_app(&self, db: &dyn Db, text: &mut String) {
        let (app, prefix) = (self.app, self.app.flavour.type_prefix);
        _ = write!(
            text,
            "\n  global {{ interface ToolcApp {{ routes: RouteSources; offered: {prefix}RouteTools; shared: SharedTools"
        );
        for (name, file) in [("auth", auth_file(db, app.project)), ("middleware", middleware_file(db, app.project))] {
            if let Some(path) = file.map(|it| it.path(db)).filter(|path| path.extension() == Some("ts")) {
                _ = write!(text, "; {name}: {}", module_type(&app.root, path));
            }
        }
        text.push_str(" } }\n");
    }

    fn refers_to_shards(&self) -> bool {
        self.shards > 1 && self.shard.is_none()
    }

    fn interface(&self, text: &mut String, head: &str, member: fn(&Members) -> &str) {
        interface(text, head, self.members.iter().map(|members| member(members)));
    }

    /// Only the main file has `shared`.
    fn routes(&self, db: &dyn Db, mut text: String, shared: Option<&ToolLines>) -> String {
        let (scheme, prefix) = (self.app.flavour.name, self.app.flavour.type_prefix);
        let is_main = shared.is_some();
        let pathnames: Vec<_> = self.members.iter().map(|members| quote(&members.pathname)).collect();
        let lookup = |name: &str| {
            format!(
                "\n  export type {name}<P extends {prefix}RoutePath> = P extends keyof {prefix}{name} ? {prefix}{name}[P] : Record<never, never>;\n"
            )
        };
        text.reserve(self.members.iter().map(|it| it.tools.len() + it.sources.len() + 400).sum());
        _ = writeln!(text, "{NOTICE}\ndeclare module \"{scheme}:routes\" {{");
        if is_main {
            let paths = match &pathnames[..] {
                _ if self.refers_to_shards() => format!("keyof {prefix}RouteParams"),
                [] => "never".into(),
                pathnames => pathnames.join(" | "),
            };
            _ = writeln!(text, "  export type {prefix}RoutePath = {paths};");
        }
        self.interface(&mut text, &format!("export interface {prefix}RouteParams"), |it| &it.params);
        if let Some(shared) = shared {
            interface(&mut text, "interface SharedTools", [&*shared.calls]);
        }
        self.interface(&mut text, &format!("export interface {prefix}RouteTools"), |it| &it.tools);
        if is_main {
            text.push_str(&lookup("RouteTools"));
        }
        if self.refers_to_shards() || self.members.iter().any(|it| !it.state.is_empty()) {
            self.interface(&mut text, &format!("export interface {prefix}RouteState"), |it| &it.state);
            if is_main {
                text.push_str(&lookup("RouteState"));
            }
        }
        if let Some(shared) = shared {
            interface(&mut text, "interface SharedModules", [&*shared.modules]);
        }
        self.interface(&mut text, "interface RouteSources", |it| &it.sources);
        if is_main {
            write_facts(&mut text);
            text.push_str(
                &include_str!("route-module.d.ts.txt")
                    .replace("$Prefix", prefix)
                    .replace("$flavour", scheme)
                    .replace("$icons", &ICONS.map(quote).join(" | ")),
            );
            self.write_app(db, &mut text);
            // This keeps the helper types private. It is left out if there are shards, which need them.
            if self.shards == 1 {
                text.push_str("\n  export {};\n");
            }
        }
        text.push_str("}\n\n");
        for (members, pathname) in self.members.iter().zip(pathnames) {
            let module = quote(&format!("{scheme}:route{}", members.pathname));
            _ = writeln!(
                text,
                "declare module {module} {{ const route: import(\"{scheme}:routes\").RouteModule<{pathname}>; export default route; }}"
            );
        }
        text
    }

    /// The SDK is augmented but not imported, so that the file checks where the SDK is not installed.
    fn scenarios(&self, sdk: &str, shared: Option<&ToolLines>) -> String {
        let mut text = format!("{NOTICE}\nexport {{}}\n\n");
        text.reserve(self.members.iter().map(|it| it.scenario.len()).sum::<usize>() + 200);
        match shared {
            _ if self.shards > 1 => text.push_str("type SharedTools = import(\"b4:routes\").SharedTools\n"),
            shared => {
                text.push_str("interface SharedTools {\n");
                text.extend(shared.iter().flat_map(|it| it.scenarios.split_inclusive('\n')).map(|line| &line[2..]));
                text.push_str("}\n");
            }
        }
        _ = write!(text, "\ndeclare module \"{sdk}/testing\" {{");
        self.interface(&mut text, "interface RouteScenarioMap", |it| &it.scenario);
        text + "}\n"
    }
}

fn interface<'a>(text: &mut String, head: &str, members: impl IntoIterator<Item = &'a str>) {
    text.extend(["\n  ", head, " {\n"]);
    text.extend(members);
    text.push_str("  }\n");
}

/// An app that depends on toolc under its own name imports the authoring API from there.
fn sdk_name(db: &dyn Db, app: &App) -> &'static str {
    let (sdk, manifest) = (app.flavour.sdk, package_json(db, &app.root));
    if dependency(&manifest, "toolc").is_some() && dependency(&manifest, sdk).is_none() { "toolc" } else { sdk }
}

fn auth_declarations(sdk: &str) -> String {
    let principal = format!(
        "typeof import(\"../src/auth.js\").default extends import(\"{sdk}\").AuthDefinition<infer P> ? P : never"
    );
    format!(
        "{NOTICE}\nexport {{}}\n\ndeclare module \"{sdk}\" {{\n  interface B4Register {{\n    principal: {principal}\n  }}\n}}\n"
    )
}

/// The runtime's own types for what every route module has, as helpers of the module that is being declared.
fn write_facts(text: &mut String) {
    let lines = include_str!("../../../../runtime/facts.ts").lines();
    text.push('\n');
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with("//")) {
        _ = writeln!(text, "  {}", line.trim_start_matches("export "));
    }
}
