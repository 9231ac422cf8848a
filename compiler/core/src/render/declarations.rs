//! The generated `.d.ts` files.
//!
//! Each interface has one member for each route, which starts on a line of its own with the quoted pathname. A route
//! with an error gets back the members that it has in the old file.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use toolc_syntax::Name;

use super::members::{capability_signature, module_type, signature};
use crate::build::app::{App, CompiledRoute};
use crate::build::outputs::Writer;
use crate::disk::db::{Database, Db};
use crate::disk::{Dir, EntryKind};
use crate::model::config::defines_auth;
use crate::model::route::{RouteKind, SegmentKind};
use crate::model::tool::ICONS;
use crate::model::tool::Tool;
use crate::render::emit::NOTICE;
use crate::text::{property, quote};

const SCENARIOS: &str = "scenarios.generated.d.ts";
const AUTH: &str = "auth.generated.d.ts";

/// A route's member of each interface, or nothing.
#[derive(Default)]
struct Members {
    params: String,
    tools: String,
    state: String,
    sources: String,
    scenario: String,
}

pub(crate) fn write(db: &Database, app: &App, writer: &Writer) {
    let flavour = app.root.flavour;
    let main_file = format!("{}.generated.d.ts", flavour.name);
    let is_whole = app.routes.iter().all(|route| app.is_sound(route));
    let old = if is_whole { String::new() } else { writer.old_text(&main_file) + &writer.old_text(SCENARIOS) };
    // Every route refers to the shared tools, so an error among those touches them all.
    if !old.is_empty() && (app.may_miss_routes || app.shared.iter().any(|tool| tool.call.is_none())) {
        return;
    }
    let mut routes: Vec<_> = app.routes.iter().collect();
    routes.dedup_by_key(|it| &it.route.pathname);
    let old = old_members(&old);
    let shared_names: Vec<_> = app.shared.iter().map(|tool| tool.name.clone()).collect();
    let members = db.map(&routes, |db, route| {
        let key = quote(&route.route.pathname);
        let kept = old.get(key.as_str()).filter(|_| !app.is_sound(route));
        kept.map_or_else(|| route_members(db, app, route, &key, &shared_names), Members::from_old)
    });
    let pathnames: Vec<_> = routes.iter().map(|it| it.route.pathname.as_str()).collect();

    let mut shared = ToolLines::default();
    app.shared.iter().for_each(|tool| shared.add(db, app, tool, "    "));
    let mut references = String::new();
    let sdk = sdk_name(db, app);
    // Dawn's own SDK has no `defineAuth`, and nothing to augment.
    if app.auth_file(db).is_some_and(|file| flavour.augments_sdk || defines_auth(db, app.project, file)) {
        _ = writeln!(references, "/// <reference path=\"./{AUTH}\" />");
        writer.put(AUTH, auth_file(sdk));
    } else {
        writer.remove(AUTH);
    }
    if flavour.augments_sdk {
        _ = writeln!(references, "/// <reference path=\"./{SCENARIOS}\" />");
        writer.put(SCENARIOS, scenarios_file(sdk, &shared, &members));
    }
    writer.put(&main_file, routes_file(app, references, &pathnames, &shared, &members));
}

/// An app that depends on toolc under its own name imports the authoring API from there.
fn sdk_name(db: &dyn Db, app: &App) -> &'static str {
    let sdk = app.root.flavour.sdk;
    let manifest = Dir::at(db, &app.root.path).file(db, "package.json").and_then(|file| file.text(db).as_ref().ok());
    let manifest: serde_json::Value = manifest.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let depends_on =
        |name: &str| ["dependencies", "devDependencies"].iter().any(|list| !manifest[list][name].is_null());
    if depends_on("toolc") && !depends_on(sdk) { "toolc" } else { sdk }
}

/// Tools as the lines of three object types.
#[derive(Default)]
struct ToolLines {
    calls: String,
    modules: String,
    scenarios: String,
}

impl ToolLines {
    fn add(&mut self, db: &dyn Db, app: &App, tool: &Tool, indent: &str) {
        self.add_if_offered(db, app, tool, indent, true);
    }

    /// Scenarios may mock a withheld tool, as in B4.
    fn add_if_offered(&mut self, db: &dyn Db, app: &App, tool: &Tool, indent: &str, is_offered: bool) {
        let Some(call) = tool.call else { return };
        let module = module_type(&app.root.path, tool.file.path(db));
        let (name, signature) = (property(&tool.name), signature(&module, call));
        if is_offered {
            self.calls.extend([indent, "readonly ", &name, ": ", &signature, ";\n"]);
            self.modules.extend([indent, &name, ": ", &module, ";\n"]);
        }
        self.scenarios.extend([indent, "readonly ", &quote(&tool.name), ": ", &signature, "\n"]);
    }
}

fn route_members(db: &dyn Db, app: &App, compiled: &CompiledRoute, key: &str, shared_names: &[Name]) -> Members {
    const INDENT: &str = "      ";
    let (route, root) = (&*compiled.route, &app.root.path);
    let kind = compiled.kind.unwrap_or(RouteKind::Agent);
    let composition = &compiled.composition;
    let is_withheld = |name: &Name| composition.withholding(name).is_some();
    let beside_entry = |name: &str| module_type(root, &route.dir.path(db).join(name));

    let mut own = ToolLines::default();
    for tool in &compiled.local {
        own.add_if_offered(db, app, tool, INDENT, !is_withheld(&tool.name));
    }
    for capability in composition.offered_capabilities(composition.role()) {
        let signature = capability_signature(capability, composition, &beside_entry("memory.ts"));
        own.calls.extend([INDENT, "readonly ", &capability.name, ": ", &signature, ";\n"]);
    }
    let is_shadowed = |name: &&Name| compiled.local.iter().any(|tool| tool.name == *name);
    let shadowed: Vec<_> = shared_names.iter().filter(is_shadowed).collect();
    let absent: Vec<_> = shared_names.iter().filter(|name| is_shadowed(name) || is_withheld(name)).collect();
    let with_shared = |shared: &str, absent: &[&Name], own: &str| {
        let names = absent.iter().map(|name| quote(name)).collect::<Vec<_>>().join(" | ");
        let shared = if absent.is_empty() { shared.to_owned() } else { format!("Omit<{shared}, {names}>") };
        match (absent.len() == shared_names.len(), own.is_empty()) {
            (true, true) => None,
            (true, false) => Some(format!("{{\n{own}    }}")),
            (false, true) => Some(shared),
            (false, false) => Some(format!("{shared} & {{\n{own}    }}")),
        }
    };
    let or_none = |tools: Option<String>| tools.unwrap_or_else(|| "Record<never, never>".into());

    let params = route.segments.iter().filter_map(|segment| {
        let ty = match segment.kind {
            SegmentKind::Catchall => ": string[]",
            SegmentKind::OptionalCatchall => "?: string[]",
            SegmentKind::Static | SegmentKind::Dynamic => ": string",
        };
        Some(format!(" {}{ty}", property(segment.name.as_ref()?)))
    });
    let params = params.collect::<Vec<_>>().join(";");
    let entry = if route.entry.is_some() { beside_entry("index.ts") } else { "Record<never, never>".into() };
    let modules = or_none(with_shared("SharedModules", &absent, &own.modules));
    let has_state = route.entry.is_some() && route.dir.kind_of(db, "state.ts") == Some(EntryKind::File);
    Members {
        params: format!("    {key}: {{{params}{}}};\n", if params.is_empty() { "" } else { " " }),
        tools: with_shared("SharedTools", &absent, &own.calls)
            .map(|tools| format!("    {key}: {tools};\n"))
            .unwrap_or_default(),
        state: if has_state { format!("    {key}: StateOf<{}>;\n", beside_entry("state.ts")) } else { String::new() },
        sources: format!("    {key}: {{ kind: \"{}\"; entry: {entry}; tools: {modules} }};\n", kind.name()),
        scenario: format!(
            "    {key}: {{ readonly tools: {} }}\n",
            or_none(with_shared("SharedTools", &shadowed, &own.scenarios))
        ),
    }
}

/// The members in old files: by quoted pathname, then with the name of their interface.
fn old_members(text: &str) -> FxHashMap<&str, Vec<(&str, String)>> {
    let mut members: FxHashMap<_, Vec<(&str, String)>> = FxHashMap::default();
    let (mut interface, mut key) = ("", None);
    for line in text.split_inclusive('\n') {
        if !line.starts_with("    ") {
            (interface, key) =
                (line.split_once("interface ").and_then(|it| it.1.split(' ').next()).unwrap_or_default(), None);
        } else if let Some(end) = line.find("\": ").filter(|_| line.starts_with("    \"/")) {
            key = Some(&line[4..=end]);
            members.entry(&line[4..=end]).or_default().push((interface, String::new()));
        }
        if let Some((_, member)) = key.and_then(|key| members.get_mut(key)?.last_mut()) {
            member.push_str(line);
        }
    }
    // Files that B4 wrote have other interfaces.
    members.retain(|_, found| found.iter().any(|(interface, _)| *interface == "RouteSources"));
    members
}

impl Members {
    fn from_old(old: &Vec<(&str, String)>) -> Members {
        let of = |suffix: &str| old.iter().find(|it| it.0.ends_with(suffix)).map(|it| it.1.clone()).unwrap_or_default();
        Members {
            params: of("RouteParams"),
            tools: of("RouteTools"),
            state: of("RouteState"),
            sources: of("RouteSources"),
            scenario: of("RouteScenarioMap"),
        }
    }
}

fn interface<'a>(text: &mut String, head: &str, members: impl Iterator<Item = &'a String>) {
    text.extend(["\n  ", head, " {\n"]);
    text.extend(members.map(String::as_str));
    text.push_str("  }\n");
}

fn routes_file(app: &App, mut text: String, pathnames: &[&str], shared: &ToolLines, members: &[Members]) -> String {
    let (scheme, prefix) = (app.root.flavour.name, app.root.flavour.type_prefix);
    text.reserve(members.iter().map(|it| it.tools.len() + it.sources.len() + 400).sum());
    let paths = if pathnames.is_empty() {
        "never".into()
    } else {
        pathnames.iter().map(|it| quote(it)).collect::<Vec<_>>().join(" | ")
    };
    _ = write!(text, "{NOTICE}\ndeclare module \"{scheme}:routes\" {{\n  export type {prefix}RoutePath = {paths};\n");
    interface(&mut text, &format!("export interface {prefix}RouteParams"), members.iter().map(|it| &it.params));
    interface(&mut text, "interface SharedTools", [&shared.calls].into_iter());
    interface(&mut text, &format!("export interface {prefix}RouteTools"), members.iter().map(|it| &it.tools));
    _ = writeln!(
        text,
        "\n  export type RouteTools<P extends {prefix}RoutePath> = P extends keyof {prefix}RouteTools ? {prefix}RouteTools[P] : Record<never, never>;"
    );
    if members.iter().any(|it| !it.state.is_empty()) {
        interface(&mut text, &format!("export interface {prefix}RouteState"), members.iter().map(|it| &it.state));
        _ = writeln!(
            text,
            "\n  export type RouteState<P extends {prefix}RoutePath> = P extends keyof {prefix}RouteState ? {prefix}RouteState[P] : Record<never, never>;"
        );
    }
    interface(&mut text, "interface SharedModules", [&shared.modules].into_iter());
    interface(&mut text, "interface RouteSources", members.iter().map(|it| &it.sources));
    text.push_str(
        &include_str!("route-module.d.ts.txt")
            .replace("$Prefix", prefix)
            .replace("$flavour", scheme)
            .replace("$icons", &ICONS.map(quote).join(" | ")),
    );
    text.push_str("}\n\n");
    for pathname in pathnames {
        let (module, pathname) = (quote(&format!("{scheme}:route{pathname}")), quote(pathname));
        _ = writeln!(
            text,
            "declare module {module} {{ const route: import(\"{scheme}:routes\").RouteModule<{pathname}>; export default route; }}"
        );
    }
    text
}

/// The SDK is augmented but not imported, so that the file checks where the SDK is not installed.
fn scenarios_file(sdk: &str, shared: &ToolLines, members: &[Members]) -> String {
    let mut text = format!("{NOTICE}\nexport {{}}\n\ninterface SharedTools {{\n");
    text.reserve(members.iter().map(|it| it.scenario.len()).sum::<usize>() + shared.scenarios.len() + 200);
    text.extend(shared.scenarios.split_inclusive('\n').map(|line| &line[2..]));
    _ = write!(text, "}}\n\ndeclare module \"{sdk}/testing\" {{");
    interface(&mut text, "interface RouteScenarioMap", members.iter().map(|it| &it.scenario));
    text + "}\n"
}

fn auth_file(sdk: &str) -> String {
    let principal = format!(
        "typeof import(\"../src/auth.js\").default extends import(\"{sdk}\").AuthDefinition<infer P> ? P : never"
    );
    format!(
        "{NOTICE}\nexport {{}}\n\ndeclare module \"{sdk}\" {{\n  interface B4Register {{\n    principal: {principal}\n  }}\n}}\n"
    )
}
