//! Says where two schemas differ, in terms of their fields.
//!
//! Only the prover decides whether a tool's change is breaking. No difference inside a pair of schemas that it proves
//! compatible is breaking, and a pair that it can't prove always yields a breaking change.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::schema::Schema;
use super::subset::Prover;

const MAX_DEPTH: usize = 200;
const MAX_LISTED: usize = 6;
const UNPROVED: &str = "it changed in a way that cannot be proved compatible";

/// One difference between two schemas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `input.items[].sku`.
    pub path: String,
    pub is_breaking: bool,
    pub message: String,
}

/// For inputs: whatever the old schema took, the new one must take.
pub fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    explained(old, new, "input")
}

/// For results, where widening is what breaks: whatever the new schema allows, the old one must have allowed.
pub fn output_differences(old: &Value, new: &Value) -> Vec<Difference> {
    let mut widenings = explained(new, old, "result");
    widenings.retain(|difference| difference.is_breaking);
    let mut found = explained(old, new, "result");
    found.retain(|difference| difference.message != UNPROVED);
    for difference in &mut found {
        let is_narrowing = difference.message.starts_with("it no longer takes");
        difference.is_breaking = !is_narrowing && widenings.iter().any(|widening| widening.path == difference.path);
        difference.message = difference.message.replacen(" takes ", " gives ", 1);
    }
    if !widenings.is_empty() && found.iter().all(|difference| !difference.is_breaking) {
        found.push(Difference { path: "result".into(), is_breaking: true, message: UNPROVED.into() });
    }
    found
}

fn explained(old: &Value, new: &Value, root: &str) -> Vec<Difference> {
    let mut explainer = Explainer::default();
    if old != new {
        explainer.compare(Schema::new(old), Schema::new(new), root, 0);
    }
    explainer.found
}

#[derive(Default)]
struct Explainer {
    prover: Prover,
    visited: FxHashSet<(usize, usize)>,
    found: Vec<Difference>,
}

impl Explainer {
    fn compare(&mut self, old: Schema, new: Schema, path: &str, depth: usize) {
        if depth > MAX_DEPTH || !self.visited.insert((old.id(), new.id())) {
            return;
        }
        let is_proved = self.prover.is_subset(old, new);
        let start = self.found.len();
        for keyword in ["description", "default", "deprecated"] {
            if old.get(keyword) != new.get(keyword) {
                self.add(path, false, format!("its `{keyword}` changed"));
            }
        }
        match (old.target(), new.target()) {
            (None, None) => self.compare_values(old, new, path, depth + 1),
            (before, after) => self.compare(before.unwrap_or(old), after.unwrap_or(new), path, depth + 1),
        }
        if is_proved {
            self.found[start..].iter_mut().for_each(|difference| difference.is_breaking = false);
        } else if depth == 0 && !self.found.iter().any(|difference| difference.is_breaking) {
            self.add(path, true, UNPROVED.into());
        }
    }

    fn compare_values(&mut self, old: Schema, new: Schema, path: &str, depth: usize) {
        if old.get("anyOf").is_some() || new.get("anyOf").is_some() {
            return self.compare_branches(old, new, path, depth);
        }
        if let (Some(before), Some(after)) = (old.literals(), new.literals()) {
            for (values, others, is_breaking, verb) in
                [(before, after, true, "no longer"), (after, before, false, "now")]
            {
                let others: FxHashSet<_> = others.iter().collect();
                let only: Vec<_> =
                    values.iter().filter(|value| !others.contains(value)).map(Value::to_string).collect();
                if !only.is_empty() {
                    self.add(path, is_breaking, format!("it {verb} takes {}", listed(only, ", ")));
                }
            }
        } else if old.types() != new.types() || old.literals() != new.literals() || old.is_nothing() != new.is_nothing()
        {
            return self.add(path, true, format!("its type went from {} to {}", summary(old), summary(new)));
        }
        self.compare_bounds(old, new, path);
        if old.types() == ["object"] {
            self.compare_fields(old, new, path, depth);
        } else if old.types() == ["array"] {
            for index in 0..old.list("prefixItems").len().max(new.list("prefixItems").len()) {
                self.compare_part(old.element(index), new.element(index), &format!("{path}[{index}]"), depth);
            }
            self.compare_part(old.child("items"), new.child("items"), &format!("{path}[]"), depth);
        }
    }

    /// Compares the schemas of a part that either side may not allow at all.
    fn compare_part(&mut self, old: Schema, new: Schema, path: &str, depth: usize) {
        match (old.is_nothing(), new.is_nothing()) {
            (true, true) => {}
            (true, false) => self.add(path, false, "it is now allowed".into()),
            (false, true) => self.add(path, true, "it is no longer allowed".into()),
            (false, false) => self.compare(old, new, path, depth),
        }
    }

    fn compare_bounds(&mut self, old: Schema, new: Schema, path: &str) {
        const LOWER: [&str; 5] = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
        const UPPER: [&str; 5] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
        const OTHER: [&str; 5] = ["pattern", "format", "multipleOf", "uniqueItems", "propertyNames"];
        for keyword in LOWER.into_iter().chain(UPPER).chain(OTHER) {
            let (is_breaking, message) = match (old.get(keyword), new.get(keyword)) {
                (Some(before), None) => (false, format!("`{keyword}` {before} was dropped")),
                (None, Some(after)) => (true, format!("`{keyword}` {after} was added")),
                (Some(before), Some(after)) if before != after => {
                    let is_lowered = after.as_f64() < before.as_f64();
                    let is_tighter = OTHER.contains(&keyword) || is_lowered == UPPER.contains(&keyword);
                    (is_tighter, format!("`{keyword}` went from {before} to {after}"))
                }
                _ => continue,
            };
            self.add(path, is_breaking, message);
        }
    }

    fn compare_fields(&mut self, old: Schema, new: Schema, path: &str, depth: usize) {
        for (name, before) in old.named("properties") {
            let path = field_path(path, name);
            let Some(after) = new.member("properties", name) else {
                let is_still_taken = self.prover.is_subset(before, new.child("additionalProperties"));
                self.add(&path, !is_still_taken, "the field was removed".into());
                continue;
            };
            match (old.requires(name), new.requires(name)) {
                (false, true) => self.add(&path, true, "it is now required".into()),
                (true, false) => self.add(&path, false, "it is now optional".into()),
                _ => {}
            }
            self.compare_part(before, after, &path, depth);
        }
        for (name, after) in new.named("properties") {
            if old.member("properties", name).is_none() {
                let is_narrower = !self.prover.is_subset(old.child("additionalProperties"), after);
                let kind = if new.requires(name) { "a required" } else { "an optional" };
                self.add(&field_path(path, name), new.requires(name) || is_narrower, format!("{kind} field was added"));
            }
        }
        let (old_rest, new_rest) = (old.child("additionalProperties"), new.child("additionalProperties"));
        self.compare_part(old_rest, new_rest, &format!("{path}[key]"), depth);
        let added =
            new.named("patternProperties").into_iter().filter(|(it, _)| old.member("patternProperties", it).is_none());
        for (pattern, _) in old.named("patternProperties").into_iter().chain(added) {
            let before = old.member("patternProperties", pattern).unwrap_or(old_rest);
            let after = new.member("patternProperties", pattern).unwrap_or(new_rest);
            self.compare_part(before, after, &format!("{path}[/{pattern}/]"), depth);
        }
    }

    /// Pairs each old branch with the new one that it most likely became: an equal one, else one of the same summary.
    fn compare_branches<'a>(&mut self, old: Schema<'a>, new: Schema<'a>, path: &str, depth: usize) {
        let (mut before, mut after) = (branches(old), Vec::from_iter(branches(new).into_iter().map(Some)));
        let keys: [fn(Schema) -> Option<String>; 3] = [
            |it| Some(it.digest().to_string()),
            |it| Some(summary(it)),
            |it| tag(it).is_none().then(|| resolved(it).types().join(" ")),
        ];
        for key in keys {
            let mut unpaired: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (index, key) in after.iter().enumerate().rev().filter_map(|(index, it)| Some((index, key((*it)?)?))) {
                unpaired.entry(key).or_default().push(index);
            }
            before.retain(|&branch| {
                let other = key(branch).and_then(|key| after[unpaired.get_mut(&key)?.pop()?].take());
                let Some(other) = other else { return true };
                let path = tag(branch).map_or(path.to_owned(), |tag| format!("{path}({tag})"));
                let start = self.found.len();
                // A lone type has been compared with the union, notes and all.
                if branch.id() == old.id() || other.id() == new.id() {
                    self.compare_values(resolved(branch), resolved(other), &path, depth + 1);
                } else {
                    self.compare(branch, other, &path, depth);
                }
                if self.prover.is_subset(branch, new) {
                    self.found[start..].iter_mut().for_each(|difference| difference.is_breaking = false);
                }
                false
            });
        }
        for branch in before {
            if !self.prover.is_subset(branch, new) {
                self.add(path, true, format!("it no longer takes {}", summary(branch)));
            }
        }
        for branch in after.into_iter().flatten() {
            if !self.prover.is_subset(branch, old) {
                self.add(path, false, format!("it now takes {}", summary(branch)));
            }
        }
    }

    fn add(&mut self, path: &str, is_breaking: bool, message: String) {
        self.found.push(Difference { path: path.to_owned(), is_breaking, message });
    }
}

fn resolved(schema: Schema) -> Schema {
    schema.target().filter(|target| target.get("anyOf").is_none()).unwrap_or(schema)
}

fn branches(schema: Schema) -> Vec<Schema> {
    if schema.get("anyOf").is_some() { schema.list("anyOf") } else { vec![schema] }
}

/// The first required field that has one value, as `kind: "card"`.
fn tag(branch: Schema) -> Option<String> {
    let object = resolved(branch);
    object.named("properties").into_iter().find_map(|(name, field)| match field.literals()? {
        [value] if object.requires(name) => Some(format!("{name}: {value}")),
        _ => None,
    })
}

fn summary(schema: Schema) -> String {
    let schema = resolved(schema);
    let fields = schema.named("properties");
    if schema.is_anything() {
        "unknown".into()
    } else if schema.is_nothing() {
        "never".into()
    } else if let Some(literals) = schema.literals() {
        listed(literals.iter().map(Value::to_string).collect(), " | ")
    } else if let Some(tag) = tag(schema) {
        format!("{{ {tag} }}")
    } else if !fields.is_empty() {
        format!("{{ {} }}", listed(fields.iter().map(|&(name, _)| name.to_owned()).collect(), ", "))
    } else if schema.get("type").is_some() {
        schema.types().join(" | ")
    } else {
        "a union".into()
    }
}

fn listed(mut items: Vec<String>, separator: &str) -> String {
    if items.len() > MAX_LISTED {
        let more = items.split_off(MAX_LISTED - 1).len();
        items.push(format!("{more} more"));
    }
    items.join(separator)
}

fn field_path(parent: &str, name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_' || it == '$');
    if is_plain { format!("{parent}.{name}") } else { format!("{parent}[{}]", Value::from(name)) }
}
