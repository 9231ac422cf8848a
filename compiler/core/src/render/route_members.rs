//! What the declarations say of one route.
//!
//! Each interface has one member for each route, which starts on a line of its own with the quoted pathname. That is
//! how a route with an error gets back the members that it has in the old file, even where no cache was kept.

use rustc_hash::FxHashMap;
use toolc_syntax::Name;
use toolc_types::push_quoted;

use super::members::{capability_signature, module_type, push, push_signature, tool_module};
use crate::disk::db::Db;
use crate::model::app::{App, CompiledRoute};
use crate::model::route::{RouteKind, SegmentKind};
use crate::model::tool::Tool;
use crate::text::{property, quote};

/// A route's member of each interface, or nothing.
#[derive(Hash)]
pub(crate) struct Members {
    pub(crate) pathname: String,
    pub(super) is_sound: bool,
    pub(super) params: String,
    pub(super) tools: String,
    pub(super) state: String,
    pub(super) sources: String,
    pub(super) scenario: String,
}

/// Tools as the lines of three object types.
#[derive(Default)]
pub(super) struct ToolLines {
    pub(super) calls: String,
    pub(super) modules: String,
    pub(super) scenarios: String,
}

impl ToolLines {
    pub(super) fn shared(db: &dyn Db, app: &App) -> ToolLines {
        let mut lines = ToolLines::default();
        app.shared.iter().for_each(|tool| lines.add(db, app, tool, "    ", true));
        lines
    }

    /// Scenarios may mock a withheld tool, as in B4.
    fn add(&mut self, db: &dyn Db, app: &App, tool: &Tool, indent: &str, is_offered: bool) {
        let Some(call) = tool.call else { return };
        let module = tool_module(&app.root, tool.file.path(db), tool);
        push!(self.scenarios, indent, "readonly ");
        push_quoted(&mut self.scenarios, &tool.name);
        let start = self.scenarios.len();
        push!(self.scenarios, ": ");
        push_signature(&mut self.scenarios, &module, call);
        if is_offered {
            let name = property(&tool.name);
            push!(self.calls, indent, "readonly ", &name, &self.scenarios[start..], ";\n");
            push!(self.modules, indent, &name, ": ", &module, ";\n");
        }
        push!(self.scenarios, "\n");
    }
}

pub(crate) fn route_members(db: &dyn Db, app: &App, compiled: &CompiledRoute) -> Members {
    const INDENT: &str = "      ";
    let (route, root) = (&*compiled.route, &app.root);
    let (key, shared_names) = (quote(&route.pathname), Vec::from_iter(app.shared.iter().map(|tool| tool.name.clone())));
    let kind = compiled.kind.unwrap_or(RouteKind::Agent);
    let composition = &compiled.composition;
    let is_withheld = |name: &Name| composition.withholding(name).is_some();
    let beside_entry = |name: &str| module_type(root, &route.dir.path(db).join(name));

    let lines = || String::with_capacity(compiled.local.len() * 256);
    let mut own = ToolLines { calls: lines(), modules: lines(), scenarios: lines() };
    // A scope names these too, so its type needs them.
    let mut withheld = ToolLines::default();
    for tool in &compiled.local {
        let is_offered = !is_withheld(&tool.name);
        own.add(db, app, tool, INDENT, is_offered);
        if !is_offered {
            withheld.add(db, app, tool, INDENT, true);
        }
    }
    for capability in &composition.capabilities {
        let signature = capability_signature(capability, composition, &beside_entry("memory.ts"));
        let is_offered = composition.capability_withholding(capability, composition.role()).is_none();
        let lines = if is_offered { &mut own } else { &mut withheld };
        lines.calls.extend([INDENT, "readonly ", &capability.name, ": ", &signature, ";\n"]);
    }
    let is_shadowed = |name: &&Name| compiled.local.iter().any(|tool| tool.name == *name);
    let shadowed: Vec<_> = shared_names.iter().filter(is_shadowed).collect();
    let absent: Vec<_> = shared_names.iter().filter(|name| is_shadowed(name) || is_withheld(name)).collect();
    let with_shared = |shared: &str, absent: &[&Name], own: &str| {
        let names = union(absent.iter().map(|name| name.as_str()));
        let shared = if absent.is_empty() { shared.to_owned() } else { format!("Omit<{shared}, {names}>") };
        match (absent.len() == shared_names.len(), own.is_empty()) {
            (true, true) => None,
            (true, false) => Some(["{\n", own, "    }"].concat()),
            (false, true) => Some(shared),
            (false, false) => Some([&shared, " & {\n", own, "    }"].concat()),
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
    let mut modules = or_none(with_shared("SharedModules", &absent, &own.modules));
    if !withheld.calls.is_empty() {
        push!(modules, "; withheld: {\n", &withheld.calls, "    }");
    }
    let subagents = union(composition.dispatchable().map(|child| child.pathname.as_str()));
    let unions = [("; constrained: ", union(composition.constrained())), ("; subagents: ", subagents)];
    unions.iter().filter(|(_, names)| !names.is_empty()).for_each(|(field, names)| push!(modules, field, names));
    let scenarios = or_none(with_shared("SharedTools", &shadowed, &own.scenarios));
    // These are kept for every route, and `format!` would leave them up to half empty.
    let member = |parts: &[&str]| [&["    ", &key, ": "], parts, &["\n"]].concat().concat();

    Members {
        pathname: route.pathname.clone(),
        is_sound: app.is_sound(compiled),
        params: member(&["{", &params, if params.is_empty() { "};" } else { " };" }]),
        tools: with_shared("SharedTools", &absent, &own.calls).map(|tools| member(&[&tools, ";"])).unwrap_or_default(),
        state: if route.has_state(db) { member(&["StateOf<", &beside_entry("state.ts"), ">;"]) } else { String::new() },
        sources: member(&["{ kind: \"", kind.into_str(), "\"; entry: ", &entry, "; tools: ", &modules, " };"]),
        scenario: member(&["{ readonly tools: ", &scenarios, " }"]),
    }
}

fn union<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(quote)).join(" | ")
}

/// The members in old files: by quoted pathname, then with the name of their interface.
pub(super) fn old_members(text: &str) -> FxHashMap<&str, Vec<(&str, String)>> {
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
    pub(super) fn from_old(pathname: &str, old: &[(&str, String)]) -> Members {
        let of = |suffix: &str| old.iter().find(|it| it.0.ends_with(suffix)).map(|it| it.1.clone()).unwrap_or_default();
        Members {
            pathname: pathname.into(),
            is_sound: false,
            params: of("RouteParams"),
            tools: of("RouteTools"),
            state: of("RouteState"),
            sources: of("RouteSources"),
            scenario: of("RouteScenarioMap"),
        }
    }
}
