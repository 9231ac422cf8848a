//! What a model sees on a route, with the reasons.

use camino::Utf8Path;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::disk::db::Db;
use crate::model::app::{App, CompiledRoute};
use crate::model::route::RouteKind;
use crate::model::scope::{Capability, Composition, Dispatch, Gate, Role, Withholding, compose};
use crate::model::tool::{Engine, Tool};
use crate::program::project::Project;
use crate::render::emit::compact_json;
use crate::render::located::{Location, locate};
use crate::text::{locale_order, relative};

/// Files are named from the working directory.
#[derive(Debug, Serialize)]
pub struct Explanation {
    pub route: String,
    pub kind: RouteKind,
    pub role: Role,
    /// Authored tools by name, then capability tools. The CLI writes them, with their sizes.
    #[serde(skip)]
    pub tools: Vec<OfferedTool>,
    pub withheld: Vec<WithheldTool>,
    pub subagents: Vec<Subagent>,
    /// The routes that can dispatch to this one.
    pub parents: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Shared,
    Local,
    Capability,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OfferedTool {
    pub name: String,
    pub origin: Origin,
    /// Like `engine`, it is `None` for a capability tool.
    pub file: Option<String>,
    /// The file of the shared tool that this one hides, or `capability`.
    pub shadows: Option<String>,
    pub gate: Gate,
    pub deferred: bool,
    pub return_direct: bool,
    pub description: String,
    pub engine: Option<Engine>,
    /// Compact JSON. `None` if only the tool's exported `schema` describes its input, at run time.
    pub parameters: Option<Box<RawValue>>,
    #[serde(skip)]
    pub pretty_parameters: Option<String>,
    pub left_out: Vec<Omission>,
}

/// A field or a member of a union that has no JSON value, and is not in the schema.
#[derive(Debug, Serialize)]
pub struct Omission {
    pub path: String,
    #[serde(rename = "type")]
    pub type_name: String,
}

#[derive(Debug, Serialize)]
pub struct WithheldTool {
    pub name: String,
    pub origin: Origin,
    pub reason: Withholding,
    /// The entry of `deny`, or the list `only`.
    #[serde(flatten)]
    pub location: Option<Location>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subagent {
    pub name: String,
    pub route: String,
    pub by_alias: bool,
    pub dispatch: Dispatch,
    pub description: Option<String>,
    /// Listed only where the route first appears in the tree.
    pub subagents: Vec<Subagent>,
}

pub(super) fn explain(db: &dyn Db, cwd: &Utf8Path, app: &App, route: &CompiledRoute, role: Role) -> Explanation {
    let composition = &*route.composition;
    let (mut tools, mut withheld) = (Vec::new(), Vec::new());
    let mut withhold = |name: &str, origin, reason| {
        let location = match reason {
            Withholding::Denied(site) | Withholding::NotInOnly(site) | Withholding::WriteFileDenied(site) => {
                Some(locate(db, cwd, &site.into()))
            }
            Withholding::NotAllowed => None,
        };
        withheld.push(WithheldTool { name: name.into(), origin, reason, location });
    };
    let file_of = |tool: &Tool| relative(tool.file.path(db), cwd);
    for tool in app.tools_of(route) {
        let shared =
            app.shared.binary_search_by(|it| locale_order(&it.name, &tool.name)).ok().map(|at| &app.shared[at]);
        let origin = if shared.is_some_and(|it| it.file == tool.file) { Origin::Shared } else { Origin::Local };
        if let Some(withholding) = composition.withholding(&tool.name) {
            withhold(&tool.name, origin, withholding);
            continue;
        }
        let replaced = composition.replaced.iter().any(|it| it.name == tool.name).then(|| "capability".into());
        tools.push(OfferedTool {
            file: Some(file_of(tool)),
            shadows: shared.filter(|_| origin == Origin::Local).map(|it| file_of(it)).or(replaced),
            gate: match composition.gate(&tool.name) {
                Gate::None if tool.extras.approval.is_some() => Gate::Approve,
                gate => gate,
            },
            return_direct: tool.extras.ends_run,
            engine: Some(tool.engine),
            left_out: tool.left_out.iter().cloned().map(|(path, type_name)| Omission { path, type_name }).collect(),
            ..OfferedTool::new(composition, &tool.name, origin, tool.description.to_string(), tool.pretty_parameters())
        });
    }
    for capability in &composition.capabilities {
        match composition.capability_withholding(capability, role) {
            Some(withholding) => withhold(&capability.name, Origin::Capability, withholding),
            None => tools.push(offered_capability(composition, capability)),
        }
    }
    let mut parents = app.project.parents(route.route.dir).entries(db);
    parents.sort_by(|left, right| locale_order(left, right));
    Explanation {
        route: route.route.pathname.clone(),
        kind: route.kind.unwrap_or(RouteKind::Agent),
        role,
        tools,
        withheld,
        subagents: subagents(db, app.project, composition, &mut vec![&route.route.pathname]),
        parents,
    }
}

impl OfferedTool {
    fn new(composition: &Composition, name: &str, origin: Origin, description: String, schema: Option<String>) -> Self {
        let parameters = schema.as_deref().and_then(|text| RawValue::from_string(compact_json(text)).ok());
        OfferedTool {
            name: name.into(),
            origin,
            file: None,
            shadows: None,
            gate: composition.gate(name),
            deferred: composition.defers(name),
            return_direct: false,
            description,
            engine: None,
            left_out: Vec::new(),
            parameters,
            pretty_parameters: schema,
        }
    }
}

/// Narrowed as the runtime narrows it, where that needs no running code.
fn offered_capability(composition: &Composition, capability: &Capability) -> OfferedTool {
    let (mut description, mut parameters) = (capability.description.clone(), composition.parameters_of(capability));
    if capability.is_task() {
        description.push_str(" The subagents:");
        for child in composition.dispatchable() {
            description.extend(["\n- ", &child.name]);
            description.extend(child.description.iter().filter(|it| !it.is_empty()).flat_map(|it| [": ", it]));
        }
    } else if capability.name == "readSkill" {
        parameters["properties"]["name"]["enum"] = composition.skills.iter().map(|it| it.as_str()).collect();
    }
    OfferedTool::new(composition, &capability.name, Origin::Capability, description, Some(format!("{parameters:#}")))
}

fn subagents<'a>(db: &'a dyn Db, project: Project, parent: &'a Composition, shown: &mut Vec<&'a str>) -> Vec<Subagent> {
    let children = parent.children.iter().map(|child| {
        let is_new = child.is_dispatchable() && !shown.contains(&child.pathname.as_str());
        shown.extend(is_new.then_some(child.pathname.as_str()));
        Subagent {
            name: child.name.to_string(),
            route: child.pathname.clone(),
            by_alias: child.alias.is_some(),
            dispatch: child.dispatch,
            description: child.description.as_deref().map(Into::into),
            subagents: if is_new { subagents(db, project, compose(db, project, child.dir), shown) } else { Vec::new() },
        }
    });
    children.collect()
}
