//! The settings of `b4.config.ts` that matter at compile time.

use camino::Utf8PathBuf;
use toolc_macros::query;
use toolc_syntax::Name;
use toolc_types::{FileKind, Host, Site};

use crate::diagnostics::{Code, Diagnostic, Place, did_you_mean};
use crate::disk::db::Db;
use crate::disk::{Dir, EntryKind, Failure, File, entry_kind};
use crate::flavour::FLAVOURS;
use crate::model::discover::source_dir;
use crate::program::broken::{broken_file, unreadable_file};
use crate::program::host::FileHost;
use crate::program::project::Project;
use crate::program::tsconfig::tsconfig;
use crate::text::{join, relative};
use crate::values::{Evaluator, Kind, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct AppConfig {
    pub(crate) app_dir: Utf8PathBuf,
    /// Where `appDir` is set, if it is.
    pub(crate) app_dir_site: Option<Site>,
    /// The patterns that take the place of `src/tools`.
    pub(crate) tool_files: Option<Vec<(String, Site)>>,
    /// `memory.writes`, if it is set and known.
    pub(crate) memory_writes: Option<Name>,
    /// A sandbox supplies a workspace. One that is set on a condition counts.
    pub(crate) has_sandbox: bool,
    pub(crate) has_output_schemas: bool,
    pub(crate) serves_subagents: bool,
    /// The settings of `permissions` that may refuse a call, as `runtime/facts.ts` names them.
    pub(crate) guards: Vec<String>,
}

/// Real configs spread objects that only exist at run time. Those are supposed not to hold these settings.
#[query(fact)]
pub(crate) fn config(db: &dyn Db, project: Project) -> Result<AppConfig, Diagnostic> {
    let root = project.root(db);
    let mut config = AppConfig { app_dir: join(root, "src/app"), ..AppConfig::default() };
    let Some(file) = config_file(db, project) else { return Ok(config) };
    let mut host = FileHost::new(db, project, file);
    host.minds_importers = false;
    if host.kind(host.home) == FileKind::Broken {
        return Err(broken_file(db, file));
    }
    let Some((evaluator, settings)) = exported_settings(&host) else { return Ok(config) };
    let setting = |object, name| setting(&evaluator, object, name);
    let app_dir = setting(&settings, "appDir");
    match &app_dir.kind {
        Kind::Undefined => {}
        Kind::String(path) => {
            (config.app_dir, config.app_dir_site) = (join(root, &path.replace('\\', "/")), Some(app_dir.site))
        }
        &Kind::Broken(file) => return Err(broken_file(db, File::from(file))),
        _ if app_dir.is_unknown() => {
            let error = Diagnostic::new(Code::BadConfig, "`appDir` can't be known without running the config");
            let help = "default-export an object whose `appDir` is absent or a constant, such as `\"src/app\"`";
            return Err(error.at(app_dir.site).help(help));
        }
        _ => {
            let diagnostic = Diagnostic::new(Code::BadConfig, "`appDir` must be a string").at(app_dir.site);
            return Err(diagnostic.help("name the folder of the routes, such as `\"src/app\"`"));
        }
    }
    let bad_patterns = |site| {
        let error = Diagnostic::new(Code::BadConfig, "`toolFiles` must be an array of constant strings").at(site);
        error.help("write patterns such as `[\"lib/actions/**/*.ts\"]`")
    };
    let pattern = |element| match evaluator.force(element) {
        Value { kind: Kind::String(pattern), site } => Ok((pattern.replace('\\', "/"), site)),
        other => Err(bad_patterns(other.site)),
    };
    config.tool_files = match setting(&settings, "toolFiles") {
        Value { kind: Kind::Undefined, .. } => None,
        Value { kind: Kind::Array(elements), .. } => Some(elements.into_iter().map(pattern).collect::<Result<_, _>>()?),
        other => return Err(bad_patterns(other.site)),
    };
    let memory = setting(&settings, "memory");
    if let Kind::String(writes) = setting(&memory, "writes").kind {
        config.memory_writes = Some(writes);
    }
    config.has_sandbox =
        !matches!(setting(&settings, "sandbox").kind, Kind::Undefined | Kind::Null | Kind::Boolean(false));
    config.guards = guards_in(&evaluator, &setting(&settings, "permissions"));
    let flag = |name| match setting(&settings, name) {
        Value { kind: Kind::Undefined, .. } => Ok(false),
        Value { kind: Kind::Boolean(flag), .. } => Ok(flag),
        other => Err(Diagnostic::new(Code::BadConfig, format!("`{name}` must be known without running the config"))
            .at(other.site)
            .help("write `true` or `false`")),
    };
    (config.has_output_schemas, config.serves_subagents) = (flag("outputSchemas")?, flag("serveSubagents")?);
    Ok(config)
}

/// A fact of its own, so that other edits of the config don't recompile every tool.
#[query(copy, fact)]
pub(crate) fn wants_output_schemas(db: &dyn Db, project: Project) -> bool {
    config(db, project).as_ref().is_ok_and(|config| config.has_output_schemas)
}

/// The config, unless it, the tsconfig or `appDir` has an error that keeps the app from being read.
pub(crate) fn usable_config(db: &dyn Db, project: Project) -> Result<&AppConfig, Diagnostic> {
    dangling_link(db, project).map_or(Ok(()), Err)?;
    tsconfig(db, project).as_ref().map_err(Clone::clone)?;
    let (root, config) = (project.root(db), config(db, project).as_ref().map_err(Clone::clone)?);
    let has_tools = config.tool_files.is_some() || source_dir(db, Dir::at(db, root), "tools").is_some();
    let is_optional = config.app_dir_site.is_none() && has_tools;
    if is_optional || *Dir::at(db, &config.app_dir).listing(db) != Err(Failure::Missing) {
        return Ok(config);
    }
    let message = format!("the folder of the routes, `{}`, does not exist", relative(&config.app_dir, root));
    let place =
        config.app_dir_site.map_or_else(|| Place::path(root.join(project.flavour(db).config_file)), Place::from);
    Err(Diagnostic::new(Code::BadConfig, message).at(place).help("create it, or point `appDir` at your routes"))
}

/// A dangling link is an error, since taking it for a missing file would silently drop guards or types.
fn dangling_link(db: &dyn Db, project: Project) -> Option<Diagnostic> {
    let in_root = ["src", "middleware.ts", "middleware.js"].into_iter().chain(FLAVOURS.map(|it| it.config_file));
    let in_source = ["tools", "app", "auth.ts", "middleware.ts", "middleware.js"];
    // Only packages are listed, since the other folders above an app may be large and busy.
    let packages = project.root(db).ancestors().filter(|it| File::at(db, &it.join("package.json")).text(db).is_ok());
    let typed = packages.map(|it| Dir::at(db, it)).find(|&dir| entry_kind(db, dir, "tsconfig.json").is_some());
    let source = Dir::at(db, &project.root(db).join("src"));
    let links = in_root.map(|name| (project.dir(), name)).chain(in_source.map(|name| (source, name)));
    let mut links = links.chain(typed.map(|dir| (dir, "tsconfig.json")));
    let (dir, name) = links.find(|&(dir, name)| entry_kind(db, dir, name) == Some(EntryKind::Dangling))?;
    Some(unreadable_file(&dir.path(db).join(name), &Failure::Missing))
}

/// The settings of `permissions` that may refuse a call. A value that can't be known counts as one.
fn guards_in<'db>(evaluator: &Evaluator<'_, 'db>, permissions: &Value<'db>) -> Vec<String> {
    let [mode, store, deny] = ["mode", "store", "deny"].map(|name| setting(evaluator, permissions, name));
    let is_strict = mode.is_unknown() || matches!(&mode.kind, Kind::String(mode) if mode == "non-interactive");
    let rules = if let Kind::Object(rules) = &deny.kind { Some(rules) } else { None };
    let is_empty = |list| matches!(evaluator.force(list).kind, Kind::Array(it) if it.is_empty());
    let keys = rules.iter().flat_map(|rules| rules.fields()).filter(|&(.., list)| !is_empty(list));
    let settings = [
        ("mode", is_strict),
        ("store", !matches!(store.kind, Kind::Undefined)),
        ("deny", deny.is_unknown() || rules.is_some_and(|rules| rules.doubt().is_some())),
    ];
    let settings = settings.into_iter().filter(|it| it.1).map(|(name, _)| format!("permissions.{name}"));
    settings.chain(keys.map(|(key, ..)| format!("permissions.deny.{key}"))).collect()
}

/// Only a near miss is reported, since a config also has the settings of B4's runtime.
pub(crate) fn misspelt_settings(config: &Value) -> Vec<Diagnostic> {
    #[rustfmt::skip]
    const SETTINGS: [&str; 11] = [
        "appDir", "toolFiles", "outputSchemas", "serveSubagents", "memory", "toolOutput", "backends", "agentsMd", "checkpointer",
        "leftOut", "bundle",
    ];
    let Kind::Object(object) = &config.kind else { return Vec::new() };
    let unknown = object.fields().into_iter().filter(|(key, ..)| !SETTINGS.contains(&key.as_str()));
    let diagnostics = unknown.filter_map(|(key, site, _)| {
        let help = did_you_mean(key, &SETTINGS)?;
        Some(Diagnostic::new(Code::IdleSetting, format!("the config has no setting `{key}`")).at(site).help(help))
    });
    diagnostics.collect()
}

const MAX_WRAPPERS: usize = 8;

pub(crate) fn config_file(db: &dyn Db, project: Project) -> Option<File> {
    let (root, name) = (project.root(db), project.flavour(db).config_file);
    (entry_kind(db, Dir::at(db, root), name) == Some(EntryKind::File)).then(|| File::at(db, &root.join(name)))
}

/// Whether `file` default-exports a call of the SDK's `defineAuth`.
pub(crate) fn defines_auth(db: &dyn Db, project: Project, file: File) -> bool {
    let host = FileHost::new(db, project, file);
    let evaluator = Evaluator::new(&host);
    let Some((_, Value { kind: Kind::Call { callee, .. }, .. })) = evaluator.export(host.home, "default") else {
        return false;
    };
    matches!(evaluator.force(callee).kind, Kind::Sdk(Some(name)) if name == "defineAuth")
}

/// The settings that the host's file default-exports, with an evaluator for their members.
pub(crate) fn exported_settings<'a, 'db>(host: &'a FileHost<'db>) -> Option<(Evaluator<'a, 'db>, Value<'db>)> {
    let evaluator = Evaluator::new(host);
    let settings = unwrapped(&evaluator, evaluator.export(host.home, "default")?.1);
    Some((evaluator, settings))
}

/// The argument of `config({ … })` or the like, under any name and from any package.
pub(crate) fn unwrapped<'db>(evaluator: &Evaluator<'_, 'db>, mut value: Value<'db>) -> Value<'db> {
    for _ in 0..MAX_WRAPPERS {
        if let Kind::Call { arguments, .. } = &value.kind
            && let Some(&argument) = arguments.first()
        {
            value = evaluator.force(argument);
        }
    }
    value
}

pub(crate) fn setting<'db>(evaluator: &Evaluator<'_, 'db>, object: &Value<'db>, name: &str) -> Value<'db> {
    let Kind::Object(fields) = &object.kind else {
        return if object.is_unknown() { object.clone() } else { Value { site: object.site, kind: Kind::Undefined } };
    };
    match fields.get_written(name) {
        Ok(Some(value)) => evaluator.force(value),
        Ok(None) => Value { site: object.site, kind: Kind::Undefined },
        Err(site) => Value { site, kind: Kind::Unknown },
    }
}

/// The strings that are known among the elements of `array`.
pub(crate) fn strings_in<'db>(evaluator: &Evaluator<'_, 'db>, array: &Value<'db>) -> Vec<(String, Place)> {
    let Kind::Array(elements) = &array.kind else { return Vec::new() };
    let strings = elements.iter().filter_map(|&element| match evaluator.force(element) {
        Value { kind: Kind::String(text), site } => Some((text.to_string(), site.into())),
        _ => None,
    });
    strings.collect()
}
