//! The permission rules of the config and of `permissions.json`: each takes effect, or is reported.
//!
//! What only exists at run time is left to the runtime, which refuses to load on the same faults.

mod rules;

use jsonc_parser::ast::Value as Json;

use toolc_macros::query;

use self::rules::{Setting, bad_rule, faults};
use crate::diagnostics::{Code, Diagnostic, Place, did_you_mean, or_choices};
use crate::disk::File;
use crate::disk::db::Db;
use crate::model::config::{config_file, exported_settings, misspelt_settings, setting, strings_in, unwrapped};
use crate::model::scope::{GUARDS, capability_names, has_field};
use crate::program::host::FileHost;
use crate::program::modules::outline;
use crate::program::project::Project;
use crate::program::tsconfig::{json_of, place};
use crate::values::{Evaluator, Kind, Value};

const MODES: [&str; 3] = ["interactive", "non-interactive", "bypass"];

/// `permissions`, then `allow` or `deny`, then a key.
const RULE_DEPTH: usize = 2;

/// `tool_names` gives the names of all the app's tools. It is called only if a rule names one.
pub(crate) fn config_faults<'a>(
    db: &dyn Db,
    project: Project,
    tool_names: impl Fn() -> Vec<&'a str>,
) -> Vec<Diagnostic> {
    let Some(file) = config_file(db, project) else { return Vec::new() };
    let host = FileHost::new(db, project, file);
    let Some((evaluator, config)) = exported_settings(&host) else { return named_config(&host) };
    if matches!(config.kind, Kind::Function(_)) {
        let diagnostic = Diagnostic::new(Code::BadRule, "the config is a function, and nothing calls it");
        return vec![diagnostic.at(config.site).help("default-export the settings themselves: `config({ … })`")];
    }
    let permissions = setting(&evaluator, &config, "permissions");
    let settings = settings_in(&evaluator, &permissions, RULE_DEPTH);

    let mut found = misplaced(&evaluator, &config);
    found.extend(malformed(&evaluator, &permissions));
    found.extend(faults(&settings, &["mode", "store", "operators"]));
    found.extend(unknown_tools(&settings, tool_names));
    found.extend(misspelt_settings(&config));
    found
}

pub(crate) fn stored_rules(db: &dyn Db, project: Project) -> File {
    File::at(db, &project.output_dir(db).join("permissions.json"))
}

/// A stored file opens whole, so its faults are only warnings.
pub(crate) fn stored_faults<'a>(
    db: &dyn Db,
    project: Project,
    tool_names: impl Fn() -> Vec<&'a str>,
) -> Vec<Diagnostic> {
    let file = stored_rules(db, project);
    let Ok(text) = file.text(db) else { return Vec::new() };
    if let Err(error) = serde_json::from_str::<serde_json::Map<_, _>>(text) {
        let diagnostic = Diagnostic::new(Code::IdleRule, format!("`permissions.json` is not a JSON object: {error}"));
        return vec![
            diagnostic.at(Place::path(file.path(db))).help("correct it or delete it: until then every call fails"),
        ];
    }
    let mut settings = json_of(db, file).map(|json| stored_settings(file, &json)).unwrap_or_default();
    let mut found = faults(&settings, &["version"]);
    // An allow rule from "Always" may outlive its tool harmlessly, so only deny rules are checked for unknown tools.
    settings.retain(|it| it.key == "deny");
    found.extend(unknown_tools(&settings, tool_names));
    found.into_iter().map(|fault| Diagnostic { code: Code::IdleRule, ..fault }).collect()
}

/// The tools that a deny rule names, in the config or in `permissions.json`.
#[query(fact)]
pub(crate) fn denied_tools(db: &dyn Db, project: Project) -> Vec<(String, Place)> {
    let file = stored_rules(db, project);
    let mut settings = json_of(db, file).map(|json| stored_settings(file, &json)).unwrap_or_default();
    let host = config_file(db, project).map(|file| FileHost::new(db, project, file));
    if let Some((evaluator, config)) = host.as_ref().and_then(exported_settings) {
        settings.extend(settings_in(&evaluator, &setting(&evaluator, &config, "permissions"), RULE_DEPTH));
    }
    let rules = settings.into_iter().filter(|it| it.key == "deny").flat_map(|it| it.fields);
    rules.filter(|it| it.key == "tool").flat_map(|it| it.patterns).collect()
}

fn stored_settings(file: File, json: &Json) -> Vec<Setting> {
    let properties = json.as_object().into_iter().flat_map(|object| &object.properties);
    let settings = properties.map(|property| {
        let elements = property.value.as_array().into_iter().flat_map(|array| &array.elements);
        let patterns = elements.filter_map(Json::as_string_lit);
        Setting {
            key: property.name.as_str().into(),
            place: place(file, &property.name),
            fields: stored_settings(file, &property.value),
            patterns: patterns.map(|it| (it.value.to_string(), place(file, it))).collect(),
        }
    });
    settings.collect()
}

fn fields_of<'db>(evaluator: &Evaluator<'_, 'db>, object: &Value<'db>) -> Vec<(String, Place, Value<'db>)> {
    let Kind::Object(object) = &object.kind else { return Vec::new() };
    let fields = object.fields().into_iter();
    fields.map(|(key, site, value)| (key.to_string(), site.into(), evaluator.force(value))).collect()
}

fn settings_in<'db>(evaluator: &Evaluator<'_, 'db>, object: &Value<'db>, depth: usize) -> Vec<Setting> {
    let fields = if depth == 0 { Vec::new() } else { fields_of(evaluator, object) };
    let settings = fields.into_iter().map(|(key, place, value)| Setting {
        key,
        place,
        patterns: strings_in(evaluator, &value),
        fields: settings_in(evaluator, &value, depth - 1),
    });
    settings.collect()
}

/// Only the default export is ever loaded.
fn named_config(host: &FileHost) -> Vec<Diagnostic> {
    let evaluator = &Evaluator::new(host);
    let exports = outline(host.db, host.home.into()).scope.exports.iter().filter_map(|(name, _)| {
        let (site, value) = evaluator.export(host.home, name)?;
        let value = unwrapped(evaluator, value);
        let has_rules = name == "permissions" || has_field(&value, &["permissions"]);
        let message = format!("the config exports `{name}`, but only its default export is read");
        let diagnostic = Diagnostic::new(if has_rules { Code::BadRule } else { Code::IdleSetting }, message).at(site);
        matches!(value.kind, Kind::Object(_)).then(|| diagnostic.help("write `export default config({ … })`"))
    });
    exports.collect()
}

/// Rules under any key but `permissions`.
fn misplaced<'db>(evaluator: &Evaluator<'_, 'db>, config: &Value<'db>) -> Vec<Diagnostic> {
    let faults = fields_of(evaluator, config).into_iter().filter_map(|(key, place, value)| {
        let help = match key.as_str() {
            "permissions" => return None,
            "deny" => "put it inside `permissions`".into(),
            "allow" | "mode" => {
                let message = format!("`{key}` does nothing here");
                return Some(bad_rule(false, message, "put it inside `permissions`", &place));
            }
            "only" | "approve" | "constrain" => "put it inside `tools`, in a route's `agent()`".into(),
            "tool" | "tools" if has_field(&value, &GUARDS) => "put it in a route's `agent()`".into(),
            _ => did_you_mean(&key, &["permissions"])?,
        };
        Some(bad_rule(true, format!("`{key}` guards nothing here"), help, &place))
    });
    faults.collect()
}

/// Values that are known to be of the wrong kind.
fn malformed<'db>(evaluator: &Evaluator<'_, 'db>, permissions: &Value<'db>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    let mut require = |value: &Value, fits: bool, subject: &str, expected: &str| {
        if !fits && !value.is_unknown() && !matches!(value.kind, Kind::Undefined | Kind::Module(_)) {
            let message = format!("`{subject}` must be {expected}, but is {}", value.noun());
            faults.push(bad_rule(true, message, "write rules as `deny: { tool: [\"name\"] }`", &value.site.into()));
        }
    };
    require(permissions, matches!(permissions.kind, Kind::Object(_)), "permissions", "an object");
    for side in ["allow", "deny"] {
        let rules = setting(evaluator, permissions, side);
        require(&rules, matches!(rules.kind, Kind::Object(_)), side, "an object");
        for (key, _, list) in fields_of(evaluator, &rules) {
            require(&list, matches!(list.kind, Kind::Array(_)), &format!("{side}.{key}"), "an array");
        }
    }
    if let Value { kind: Kind::String(mode), site } = setting(evaluator, permissions, "mode")
        && !MODES.contains(&mode.as_str())
    {
        faults.push(bad_rule(true, format!("`mode` can't be `{mode}`"), or_choices(&mode, &MODES), &site.into()));
    }
    faults
}

/// Only a warning, since the name may be that of a tool that has gone.
fn unknown_tools<'a>(settings: &[Setting], tool_names: impl Fn() -> Vec<&'a str>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for side in settings.iter().filter(|it| it.key == "allow" || it.key == "deny") {
        let Some(rules) = side.fields.iter().find(|it| it.key == "tool") else { continue };
        let mut names = tool_names();
        names.extend(capability_names().map(|name| name as &str));
        let is_name = |name: &str| !name.is_empty() && !name.contains('*');
        for (name, place) in rules.patterns.iter().filter(|(name, _)| is_name(name) && !names.contains(&&**name)) {
            let near = did_you_mean(name, &names);
            let message = format!("`{}.tool` names `{name}`, which is not a tool of this app", side.key);
            faults.push(bad_rule(false, message, near.unwrap_or("remove it".into()), place));
        }
    }
    faults
}
