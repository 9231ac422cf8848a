//! The permission rules of the config and of `permissions.json`: each takes effect, or is reported.
//!
//! What only exists at run time is left to the runtime, which refuses to load on the same faults.

mod rules;

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::parse_to_ast;
use toolc_macros::query;
use toolc_types::FileId;

use self::rules::{BadRule, Setting, faults};
use crate::diagnostics::{Code, Diagnostic, Place, did_you_mean, or_choices};
use crate::disk::File;
use crate::disk::db::Db;
use crate::model::config::{config_file, misspelt_settings, setting, unwrapped};
use crate::model::scope::capability_names;
use crate::program::host::FileHost;
use crate::program::modules::outline;
use crate::program::project::Project;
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
    let evaluator = Evaluator::new(&host);
    let Some((_, config)) = evaluator.export(host.home, "default") else { return named_config(db, &evaluator, file) };
    let config = unwrapped(&evaluator, config);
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
    let code = |opens_gate| if opens_gate { Code::BadRule } else { Code::IdleRule };
    let of_rules = found.into_iter().map(|it| (code(it.opens_gate), it)).map(|(code, it)| it.diagnostic(code));
    of_rules.chain(misspelt_settings(&config)).collect()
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
    let mut settings = json_of(text).map(|json| stored_settings(file.id(), &json)).unwrap_or_default();
    let mut found = faults(&settings, &["version"]);
    // An allow rule from "Always" may outlive its tool harmlessly, so only deny rules are checked for unknown tools.
    settings.retain(|it| it.key == "deny");
    found.extend(unknown_tools(&settings, tool_names));
    found.into_iter().map(|bad_rule| bad_rule.diagnostic(Code::IdleRule)).collect()
}

/// The tools that a deny rule names, in the config or in `permissions.json`.
#[query(fact)]
pub(crate) fn denied_tools(db: &dyn Db, project: Project) -> Vec<(String, Place)> {
    let file = stored_rules(db, project);
    let json = file.text(db).as_ref().ok().and_then(|text| json_of(text));
    let mut settings = json.map(|json| stored_settings(file.id(), &json)).unwrap_or_default();
    if let Some(file) = config_file(db, project) {
        let host = FileHost::new(db, project, file);
        let evaluator = Evaluator::new(&host);
        let config = evaluator.export(host.home, "default").map(|(_, config)| unwrapped(&evaluator, config));
        let permissions = config.map(|config| setting(&evaluator, &config, "permissions"));
        settings.extend(permissions.iter().flat_map(|it| settings_in(&evaluator, it, RULE_DEPTH)));
    }
    let rules = settings.into_iter().filter(|it| it.key == "deny").flat_map(|it| it.fields);
    rules.filter(|it| it.key == "tool").flat_map(|it| it.patterns).collect()
}

fn json_of(text: &str) -> Option<Json<'_>> {
    parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value
}

fn stored_settings(file: FileId, json: &Json) -> Vec<Setting> {
    let properties = json.as_object().into_iter().flat_map(|object| &object.properties);
    let settings = properties.map(|property| {
        let elements = property.value.as_array().into_iter().flat_map(|array| &array.elements);
        let patterns = elements.filter_map(Json::as_string_lit);
        Setting {
            key: property.name.as_str().into(),
            place: Place::Range(file, property.name.start()..property.name.end()),
            fields: stored_settings(file, &property.value),
            patterns: patterns.map(|it| (it.value.to_string(), Place::Range(file, it.start()..it.end()))).collect(),
        }
    });
    settings.collect()
}

fn fields_of<'db>(evaluator: &Evaluator<'_, 'db>, object: &Value<'db>) -> Vec<(String, Place, Value<'db>)> {
    let Kind::Object(object) = &object.kind else { return Vec::new() };
    object
        .fields()
        .into_iter()
        .map(|(key, site, value)| (key.to_string(), site.into(), evaluator.force(value)))
        .collect()
}

fn settings_in<'db>(evaluator: &Evaluator<'_, 'db>, object: &Value<'db>, depth: usize) -> Vec<Setting> {
    let fields = if depth == 0 { Vec::new() } else { fields_of(evaluator, object) };
    let settings = fields.into_iter().map(|(key, place, value)| {
        let elements = if let Kind::Array(elements) = &value.kind { &elements[..] } else { &[] };
        let patterns = elements.iter().filter_map(|&element| match evaluator.force(element) {
            Value { kind: Kind::String(pattern), site } => Some((pattern.to_string(), site.into())),
            _ => None,
        });
        Setting { key, place, patterns: patterns.collect(), fields: settings_in(evaluator, &value, depth - 1) }
    });
    settings.collect()
}

fn has_field(value: &Value, names: &[&str]) -> bool {
    matches!(&value.kind, Kind::Object(object) if object.fields().iter().any(|it| names.contains(&it.0.as_str())))
}

/// Only the default export is ever loaded.
fn named_config(db: &dyn Db, evaluator: &Evaluator, file: File) -> Vec<Diagnostic> {
    let exports = outline(db, file).scope.exports.iter().filter_map(|(name, _)| {
        let (site, value) = evaluator.export(file.id(), name)?;
        let value = unwrapped(evaluator, value);
        let has_rules = name == "permissions" || has_field(&value, &["permissions"]);
        let message = format!("the config exports `{name}`, but only its default export is read");
        let diagnostic = Diagnostic::new(if has_rules { Code::BadRule } else { Code::IdleSetting }, message).at(site);
        matches!(value.kind, Kind::Object(_)).then(|| diagnostic.help("write `export default config({ … })`"))
    });
    exports.collect()
}

/// Rules under any key but `permissions`.
fn misplaced<'db>(evaluator: &Evaluator<'_, 'db>, config: &Value<'db>) -> Vec<BadRule> {
    let faults = fields_of(evaluator, config).into_iter().filter_map(|(key, place, value)| {
        let help = match key.as_str() {
            "permissions" => return None,
            "deny" => "put it inside `permissions`".into(),
            "allow" | "mode" => {
                return Some(BadRule::new(
                    false,
                    format!("`{key}` does nothing here"),
                    "put it inside `permissions`",
                    &place,
                ));
            }
            "only" | "approve" | "constrain" => "put it inside `tools`, in a route's `agent()`".into(),
            "tool" | "tools" if has_field(&value, &["only", "deny", "approve", "constrain"]) => {
                "put it in a route's `agent()`".into()
            }
            _ => did_you_mean(&key, &["permissions"])?,
        };
        Some(BadRule::new(true, format!("`{key}` guards nothing here"), help, &place))
    });
    faults.collect()
}

/// Values that are known to be of the wrong kind.
fn malformed<'db>(evaluator: &Evaluator<'_, 'db>, permissions: &Value<'db>) -> Vec<BadRule> {
    let mut faults = Vec::new();
    let mut require = |value: &Value, fits: bool, subject: &str, expected: &str| {
        if !fits && !value.is_unknown() && !matches!(value.kind, Kind::Undefined | Kind::Module(_)) {
            let message = format!("`{subject}` must be {expected}, but is {}", value.noun());
            faults.push(BadRule::new(true, message, "write rules as `deny: { tool: [\"name\"] }`", &value.site.into()));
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
        faults.push(BadRule::new(true, format!("`mode` can't be `{mode}`"), or_choices(&mode, &MODES), &site.into()));
    }
    faults
}

/// Only a warning, since the name may be that of a tool that has gone.
fn unknown_tools<'a>(settings: &[Setting], tool_names: impl Fn() -> Vec<&'a str>) -> Vec<BadRule> {
    let mut faults = Vec::new();
    for side in settings.iter().filter(|it| it.key == "allow" || it.key == "deny") {
        let Some(rules) = side.fields.iter().find(|it| it.key == "tool") else { continue };
        let mut names = tool_names();
        names.extend(capability_names().map(|name| name as &str));
        let is_name = |name: &str| !name.is_empty() && !name.contains('*');
        for (name, place) in rules.patterns.iter().filter(|(name, _)| is_name(name) && !names.contains(&&**name)) {
            let near = did_you_mean(name, &names);
            let message = format!("`{}.tool` names `{name}`, which is not a tool of this app", side.key);
            faults.push(BadRule::new(false, message, near.unwrap_or("remove it".into()), place));
        }
    }
    faults
}
