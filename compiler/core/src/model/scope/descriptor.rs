//! What a route's `agent({ … })` says about tools and subagents.

use rustc_hash::FxHashMap;
use toolc_macros::query;
use toolc_syntax::{AliasTarget, DeclarationKind, Name};
use toolc_types::{FileId, Site};

use super::Withholding;
use super::delegation::Delegation;
use super::misplaced::is_unmade_descriptor;
use super::names::matches;
use super::reader::{Named, Reader};
use crate::diagnostics::{Code, Diagnostic};
use crate::disk::File;
use crate::disk::db::Db;
use crate::flavour::is_sdk;
use crate::program::host::FileHost;
use crate::program::modules::outline;
use crate::program::project::Project;
use crate::values::{Evaluator, Kind, Object, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Descriptor {
    pub(super) scope: Scope,
    pub(super) aliases: Vec<Alias>,
    pub(super) delegation: Delegation,
    /// Settings that `agent()` does not have, and that guard nothing.
    pub(super) strays: Vec<Named>,
    pub(super) errors: Vec<Diagnostic>,
}

/// The known part of `tools`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Scope {
    pub(super) allow: Vec<Named>,
    /// With the place of the list.
    pub(super) only: Option<(Site, Patterns)>,
    pub(super) deny: Patterns,
    pub(super) approve: Vec<Approval>,
    pub(super) constrain: Vec<Named>,
    /// Patterns.
    pub(super) defer: Vec<Named>,
    /// Some of it is unknown or malformed.
    pub(super) is_partial: bool,
}

/// A list of names and patterns. Every tool of a route is looked up in it, so its plain names are hashed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Patterns {
    pub(super) entries: Vec<Named>,
    names: FxHashMap<Name, Site>,
    wild: Vec<Named>,
}

impl Patterns {
    fn of(entries: Vec<Named>) -> Patterns {
        let names = entries.iter().rev().map(|it| (it.name.clone(), it.site)).collect();
        Patterns { names, wild: entries.iter().filter(|it| it.name.contains('*')).cloned().collect(), entries }
    }

    /// The place of an entry that means `name`.
    pub(super) fn find(&self, name: &str) -> Option<Site> {
        self.names.get(name).copied().or_else(|| Some(self.wild.iter().find(|it| matches(&it.name, name))?.site))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Approval {
    pub(super) tool: Named,
    pub(super) allows_always: bool,
    /// The entry, if it is written as an object.
    pub(super) object: Option<Site>,
}

/// An entry of `subagents`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Alias {
    pub(super) key: Named,
    pub(super) target: Option<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// The call that made the child.
    Made(Site),
    /// Something of a file that does not parse.
    Broken(FileId),
}

impl Scope {
    /// A pattern grants nothing, so that `*` never hands a subagent a shell.
    pub(super) fn allows(&self, name: &str) -> bool {
        self.allow.iter().any(|it| it.name == name) || self.only.iter().any(|it| it.1.names.contains_key(name))
    }

    pub(super) fn withholding(&self, name: &str) -> Option<Withholding> {
        if let Some(site) = self.deny.find(name) {
            return Some(Withholding::Denied(site));
        } else if let Some((site, _)) = self.only.as_ref().filter(|(_, only)| only.find(name).is_none()) {
            return Some(Withholding::NotInOnly(*site));
        }
        let follows_write_file = name == "editFile" && !self.allows(name);
        follows_write_file.then(|| self.deny.find("writeFile").map(Withholding::WriteFileDenied))?
    }
}

/// What a parent needs of a child. Edits to the child's scope leave it equal.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Identity {
    /// The call that makes the descriptor. Code at the top of a module runs once, so the call stands for the object.
    pub(super) made_at: Site,
    pub(super) description: Option<Name>,
}

/// `None` if the route exports no descriptor.
#[query]
pub(super) fn identity(db: &dyn Db, project: Project, entry: File) -> Option<Identity> {
    let host = FileHost::new(db, project, entry);
    let evaluator = Evaluator::new(&host);
    let (_, value) = exported(&host, &evaluator)?;
    let made_at = value.site;
    let description = match evaluator.member(value, "description", made_at).kind {
        Kind::String(text) => Some(text),
        _ => None,
    };
    Some(Identity { made_at, description })
}

/// The export that is a descriptor, or that may be one.
fn exported<'db>(host: &FileHost<'db>, evaluator: &Evaluator<'_, 'db>) -> Option<(Site, Value<'db>)> {
    let default = evaluator.export(host.home, "default");
    if default.as_ref().is_some_and(|(_, value)| matches!(value.kind, Kind::Agent(_))) {
        return default;
    }
    let Some((site, named)) = evaluator.export(host.home, "agent") else {
        return default.filter(|(_, value)| value.is_unknown());
    };
    // A named `agent` is usually a graph that LangChain made, which has no scope.
    let origin = match &named.kind {
        Kind::Agent(_) | Kind::Broken(_) => return Some((site, named)),
        Kind::Object(_) => {
            let tools = evaluator.member(named.clone(), "tools", site);
            return is_unmade_descriptor(&named, &tools).then_some((site, named));
        }
        Kind::Call { callee, .. } => evaluator.force(*callee).site.file,
        Kind::Unknown => named.site.file,
        _ => return None,
    };
    imports_agent(host.db, File::from(origin)).then_some((site, named))
}

fn imports_agent(db: &dyn Db, file: File) -> bool {
    let mut declarations = outline(db, file).scope.locals.iter().flat_map(|(_, symbol)| &symbol.declarations);
    declarations.any(|declaration| match &declaration.kind {
        DeclarationKind::Import(AliasTarget::Export { specifier, name }) => name == "agent" && is_sdk(specifier),
        DeclarationKind::Import(AliasTarget::Namespace { specifier }) => is_sdk(specifier),
        _ => false,
    })
}

/// The descriptor of the agent route whose `index.ts` is `entry`. It is empty if the route brings its own graph.
#[query]
pub(super) fn descriptor_of(db: &dyn Db, project: Project, entry: File) -> Descriptor {
    let host = &FileHost::new(db, project, entry);
    let evaluator = &Evaluator::new(host);
    let Some((export, value)) = exported(host, evaluator) else { return Descriptor::default() };
    let mut reader = Reader { host, evaluator, export, malformed: Code::BadScope, errors: Vec::new() };
    let Some(config) = reader.config(value) else {
        let scope = Scope { is_partial: true, ..Scope::default() };
        return Descriptor { scope, errors: reader.errors, ..Descriptor::default() };
    };
    let mut scope = reader.scope(&config).unwrap_or_default();
    scope.is_partial = !reader.errors.is_empty();
    let strays = reader.stray_settings(&config);
    reader.malformed = Code::BadDelegation;
    let aliases = reader.aliases(&config).unwrap_or_default();
    let delegation = reader.delegation(&config).unwrap_or_default();
    Descriptor { scope, aliases, delegation, strays, errors: reader.errors }
}

impl<'db> Reader<'_, 'db> {
    fn config(&mut self, value: Value<'db>) -> Option<Object<'db>> {
        let config = match value.kind {
            Kind::Agent(Some(config)) => self.evaluator.force(config),
            Kind::Agent(None) => Value { site: value.site, kind: Kind::Undefined },
            Kind::Broken(_) => value,
            _ => {
                self.errors.push(self.not_a_descriptor(&value));
                return None;
            }
        };
        self.object(self.evaluator.settings_of(config), "the argument of `agent()`", "an object")
    }

    fn scope(&mut self, config: &Object<'db>) -> Option<Scope> {
        let tools = self.field(config, "tools").filter(|value| !matches!(value.kind, Kind::Null))?;
        let tools = self.object(tools, "`tools`", "an object such as `{ deny: [\"name\"] }`")?;
        self.allow_only(&tools, &["only", "allow", "deny", "approve", "constrain", "defer"], "`tools`");
        let (deny, allow) = (self.names(&tools, "deny"), self.names(&tools, "allow"));
        let approve = self.field(&tools, "approve").map(|list| self.array(list, "`tools.approve`"));
        Some(Scope {
            only: self.field(&tools, "only").map(|list| (list.site, Patterns::of(self.names(&tools, "only")))),
            allow,
            deny: Patterns::of(deny),
            approve: approve.into_iter().flatten().filter_map(|entry| self.approval(entry)).collect(),
            constrain: self.constraints(&tools).unwrap_or_default(),
            defer: self.names(&tools, "defer"),
            is_partial: false,
        })
    }

    fn names(&mut self, tools: &Object<'db>, key: &str) -> Vec<Named> {
        let Some(list) = self.field(tools, key) else { return Vec::new() };
        let (entries, subject) = (self.array(list, &format!("`tools.{key}`")), format!("an entry of `tools.{key}`"));
        entries.into_iter().filter_map(|entry| self.string(entry, &subject, "a tool's name")).collect()
    }

    fn approval(&mut self, entry: Value<'db>) -> Option<Approval> {
        const SUBJECT: &str = "an entry of `tools.approve`";
        let Kind::Object(fields) = &entry.kind else {
            let tool = self.string(entry, SUBJECT, "a tool's name or `{ tool, allowAlways: false }`")?;
            return Some(Approval { tool, allows_always: true, object: None });
        };
        let allows_always = match self.field(fields, "allowAlways") {
            Some(value) if value.is_unknown() => {
                self.refuse(&value, "`allowAlways`", "`false`");
                false
            }
            value => !matches!(value, Some(Value { kind: Kind::Boolean(false), .. })),
        };
        let tool = self.field(fields, "tool").unwrap_or(Value { site: entry.site, kind: Kind::Undefined });
        let tool = self.string(tool, &format!("`tool` in {SUBJECT}"), "a tool's name")?;
        // Another key may be a misspelled `allowAlways`.
        if allows_always {
            self.allow_only(fields, &["tool", "allowAlways"], SUBJECT);
        }
        Some(Approval { tool, allows_always, object: Some(entry.site) })
    }

    fn constraints(&mut self, tools: &Object<'db>) -> Option<Vec<Named>> {
        let constrain = self.object(self.field(tools, "constrain")?, "`tools.constrain`", "an object of functions")?;
        let entries = self.entries(&constrain, "`tools.constrain`");
        for (key, value) in entries.iter().filter(|(_, value)| !value.may_be_function()) {
            self.refuse(value, &format!("the constraint on `{}`", key.name), "a function");
        }
        Some(entries.into_iter().map(|(key, _)| key).collect())
    }

    /// An unknown spread before a written `tools` is supposed to hold no subagents. If it did, they would be left out.
    fn aliases(&mut self, config: &Object<'db>) -> Option<Vec<Alias>> {
        let subagents = self.found(config.get_written("subagents"))?;
        let subagents = self.object(subagents, "`subagents`", "an object such as `{ alias: child }`")?;
        let aliases = self.entries(&subagents, "`subagents`").into_iter().map(|(key, child)| {
            let target = match child.kind {
                Kind::Agent(_) | Kind::Call { .. } => Some(Target::Made(child.site)),
                Kind::Broken(file) => Some(Target::Broken(file)),
                _ => {
                    let child = if child.is_unknown() { child } else { Value { site: key.site, ..child } };
                    let subject = format!("the subagent `{}`", key.name);
                    self.refuse(&child, &subject, "the `agent()` that another route default-exports");
                    None
                }
            };
            Alias { key, target }
        });
        Some(aliases.collect())
    }
}
