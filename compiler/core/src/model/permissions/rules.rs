//! Finds the rules that would do nothing. The runtime makes the same checks, and both are tested on one table of cases.

use crate::diagnostics::{Code, Diagnostic, Place, or_choices};

const KEYS: [&str; 7] = ["tool", "subagent", "bash", "readFile", "writeFile", "listDir", "memory"];

/// What is known of a setting, with the place of its key.
pub(super) struct Setting {
    pub(super) key: String,
    pub(super) place: Place,
    pub(super) fields: Vec<Setting>,
    /// The strings of an array.
    pub(super) patterns: Vec<(String, Place)>,
}

/// It is an error if it `opens_gate`: something that was meant to be refused would run.
pub(super) fn bad_rule(opens_gate: bool, message: String, help: impl Into<String>, place: &Place) -> Diagnostic {
    Diagnostic::new(if opens_gate { Code::BadRule } else { Code::IdleRule }, message).at(place.clone()).help(help)
}

/// `others` are the keys that may stand beside `allow` and `deny`.
pub(super) fn faults(settings: &[Setting], others: &[&str]) -> Vec<Diagnostic> {
    let known = [&["allow", "deny"], others].concat();
    let mut faults = Vec::new();
    for Setting { key: side, place, fields, .. } in settings.iter().filter(|it| !others.contains(&it.key.as_str())) {
        if known.contains(&side.as_str()) {
            faults.extend(fields.iter().flat_map(|rules| of_rules(side, rules)));
        } else {
            let message = format!("permissions have no setting `{side}`");
            faults.push(bad_rule(!side.to_lowercase().starts_with("allow"), message, or_choices(side, &known), place));
        }
    }
    faults
}

fn of_rules(side: &str, Setting { key, place, patterns, .. }: &Setting) -> Vec<Diagnostic> {
    let is_deny = side == "deny";
    // An allow rule may be one owner's, as in `tool@account:ann`.
    let key = key.split_once('@').filter(|_| !is_deny).map_or(key.as_str(), |(key, _)| key);
    if !KEYS.contains(&key) {
        let help = match key {
            "runBash" => "did you mean `bash`?".into(),
            "editFile" => "edits are ruled by `readFile` and `writeFile`".into(),
            _ => or_choices(key, &KEYS),
        };
        return vec![bad_rule(is_deny, format!("`{side}` has no key `{key}`"), help, place)];
    }
    // All others match by prefix, so an empty deny rule refuses everything.
    let is_exact = matches!(key, "tool" | "subagent");
    let patterns = patterns.iter().filter(|(pattern, _)| !pattern.is_empty() || !is_deny || is_exact);
    let faults = patterns.filter_map(|(pattern, place)| {
        Some(bad_rule(is_deny, format!("this rule in `{side}.{key}` can never match"), fix(key, pattern)?, place))
    });
    faults.collect()
}

/// What to write instead, if `pattern` can never match.
fn fix(key: &str, pattern: &str) -> Option<&'static str> {
    let has_star = pattern.contains('*');
    match key {
        "tool" => (pattern.is_empty() || has_star).then_some("write a tool's whole name"),
        "subagent" => (!is_pair(pattern)).then_some("write the parent and the child as `[\"/parent\",\"child\"]`"),
        "bash" => (pattern.is_empty() || ends_in_wildcard(pattern))
            .then_some("write just the words that the command starts with: `*` is no wildcard"),
        "memory" => (!pattern.starts_with('/') || has_star || pattern.trim_end_matches('|').contains('|'))
            .then_some("write the route as `/route|`"),
        _ if has_star => Some("write the folder's path, which covers everything in it: `*` is no wildcard"),
        _ if !is_absolute(pattern) => Some("write an absolute path"),
        _ => (!is_normal(pattern)).then_some("write the path without `.`, `..` or `//`"),
    }
}

fn is_pair(pattern: &str) -> bool {
    let pair = pattern.strip_prefix("[\"/").and_then(|it| it.strip_suffix("\"]")?.split_once("\",\""));
    pair.is_some_and(|(parent, child)| !child.is_empty() && !parent.contains('"') && !child.contains('"'))
}

/// `sudo *` and `git:*`, but not `rm -rf *`, where the star is the shell's.
fn ends_in_wildcard(command: &str) -> bool {
    let Some(start) = command.strip_suffix('*') else { return false };
    match start.strip_suffix(' ') {
        Some(word) => !word.is_empty() && !word.contains(char::is_whitespace),
        None => {
            !start.contains('*')
                && start.chars().last().is_none_or(|it| it.is_ascii_alphanumeric() || "_:".contains(it))
        }
    }
}

/// On any system, since an app may be built on one and run on another.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\', ..])
}

/// A rule that ends in `/.` is a prefix of hidden names.
fn is_normal(path: &str) -> bool {
    let mut steps = path.rsplit(['/', '\\']);
    steps.next() != Some("..") && steps.all(|step| step != "." && step != "..") && !path.contains("//")
}
