//! Proves that every value of one schema is a value of another.
//!
//! The proof is sound and incomplete. It may ignore any keyword of the old schema, which only widens it, and must
//! account for every keyword of the new one. What it cannot account for, or runs out of fuel on, is not proved.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::schema::Schema;
use super::unions::UnionIndex;

const MAX_DEPTH: u32 = 400;
const FUEL: u32 = 5_000_000;

/// Where the values of the old schema are being listed, one at a time or a type at a time.
#[derive(Clone, Copy)]
enum Values<'a> {
    One(&'a Value),
    OfType(&'a str, Schema<'a>),
}

#[derive(Default)]
pub struct Prover {
    /// Pairs that are proved or being proved. Meeting one again inside a value is how a recursive type ends.
    assumed: FxHashSet<(usize, usize)>,
    /// `assumed` in order, so that what rested on a failed proof can be withdrawn.
    trail: Vec<(usize, usize)>,
    unproved: FxHashSet<(usize, usize)>,
    /// These two go by the node, and keep a large union from costing the square of its size.
    unions: FxHashMap<usize, Rc<UnionIndex>>,
    enums: FxHashMap<usize, FxHashSet<Value>>,
    depth: u32,
    steps: u32,
}

impl Prover {
    pub fn is_subset(&mut self, old: Schema, new: Schema) -> bool {
        let pair = (old.id(), new.id());
        if old.is_nothing() || new.is_anything() || self.assumed.contains(&pair) {
            return true;
        }
        if self.unproved.contains(&pair) {
            return false;
        }
        let mark = self.trail.len();
        self.assumed.insert(pair);
        self.trail.push(pair);
        let proved = self.within_limits(|prover| prover.covers_each_part(old, new));
        if !proved {
            for withdrawn in self.trail.drain(mark..) {
                self.assumed.remove(&withdrawn);
            }
            self.unproved.insert(pair);
        }
        proved
    }

    pub fn admits(&mut self, schema: Schema, value: &Value) -> bool {
        self.covers(Values::One(value), schema)
    }

    fn within_limits(&mut self, prove: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.depth >= MAX_DEPTH || self.steps >= FUEL {
            return false;
        }
        self.steps += 1;
        self.depth += 1;
        let proved = prove(self);
        self.depth -= 1;
        proved
    }

    fn covers_each_part(&mut self, old: Schema, new: Schema) -> bool {
        if let Some(target) = old.target() {
            return self.is_subset(target, new);
        }
        let branches = old.list("anyOf");
        if !branches.is_empty() {
            return branches.into_iter().all(|branch| self.is_subset(branch, new));
        }
        if let Some(literals) = old.literals() {
            return literals.iter().all(|literal| self.admits(new, literal));
        }
        old.types().into_iter().all(|name| match name {
            "null" => self.admits(new, &Value::Null),
            "boolean" => self.admits(new, &Value::Bool(true)) && self.admits(new, &Value::Bool(false)),
            _ => self.covers(Values::OfType(name, old), new),
        })
    }

    fn covers(&mut self, values: Values, new: Schema) -> bool {
        if !new.node.is_object() {
            return new.is_anything();
        }
        self.within_limits(|prover| {
            new.constraints().all(|(keyword, argument)| prover.meets(values, new, keyword, argument))
                && match values {
                    Values::OfType("object", old) => prover.covers_fields(old, new) && prover.covers_entries(old, new),
                    Values::OfType("array", old) => prover.covers_elements(old, new),
                    Values::One(value) => !value.is_object() && !value.is_array() || new.literals().is_some(),
                    Values::OfType(..) => true,
                }
        })
    }

    /// Whether all of `values` meet one keyword of `new`. The keywords that hold a part's schema are judged together.
    fn meets(&mut self, values: Values, new: Schema, keyword: &str, argument: &Value) -> bool {
        let kind = values.type_name();
        let is_number = matches!(kind, "number" | "integer");
        let holds = |test: fn(f64, f64) -> bool, size: f64| argument.as_f64().is_some_and(|bound| test(size, bound));
        let (least, most) = values.range();
        match keyword {
            "$ref" => new.target().is_some_and(|target| self.covers(values, target)),
            "anyOf" => self.some_branch_covers(values, new),
            "allOf" => new.list("allOf").into_iter().all(|branch| self.covers(values, branch)),
            "type" => new.types().into_iter().any(|name| name == kind || name == "number" && is_number),
            "const" => matches!(values, Values::One(value) if value == argument),
            "enum" => {
                let listed = || argument.as_array().into_iter().flatten().cloned().collect();
                matches!(values, Values::One(value) if self.enums.entry(new.id()).or_insert_with(listed).contains(value))
            }
            "minimum" => !is_number || holds(|size, bound| size >= bound, least),
            "maximum" => !is_number || holds(|size, bound| size <= bound, most),
            "exclusiveMinimum" => {
                !is_number || holds(|size, bound| size > bound, least) || values.has(keyword, argument)
            }
            "exclusiveMaximum" => {
                !is_number || holds(|size, bound| size < bound, most) || values.has(keyword, argument)
            }
            "multipleOf" => !is_number || values.has(keyword, argument),
            "minLength" => kind != "string" || holds(|size, bound| size >= bound, least),
            "maxLength" => kind != "string" || holds(|size, bound| size <= bound, most),
            "format" => kind != "string" && !is_number || values.has(keyword, argument),
            "pattern" => match values {
                Values::One(Value::String(text)) => argument.as_str().and_then(|it| matches(it, text)) == Some(true),
                _ => kind != "string" || values.has(keyword, argument),
            },
            "minItems" => kind != "array" || holds(|size, bound| size >= bound, least),
            "maxItems" => kind != "array" || holds(|size, bound| size <= bound, most),
            "uniqueItems" => kind != "array" || values.has(keyword, argument),
            "items" | "prefixItems" => kind != "array" || matches!(values, Values::OfType(..)),
            "properties" | "required" | "additionalProperties" | "patternProperties" | "propertyNames" => {
                kind != "object" || matches!(values, Values::OfType(..))
            }
            _ => false,
        }
    }

    fn some_branch_covers(&mut self, values: Values, union: Schema) -> bool {
        let index = self.unions.entry(union.id()).or_insert_with(|| Rc::new(UnionIndex::of(union))).clone();
        let covers = |position| self.covers(values, union.branch(position));
        match values {
            Values::One(value) => index.for_value(value).any(covers),
            Values::OfType(_, old) => index.for_schema(old).any(covers),
        }
    }

    fn covers_elements(&mut self, old: Schema, new: Schema) -> bool {
        let longest = Values::OfType("array", old).range().1;
        // Past both prefixes, all elements are alike.
        let distinct = old.list("prefixItems").len().max(new.list("prefixItems").len()) + 1;
        (0..distinct)
            .take_while(|&index| (index as f64) < longest)
            .all(|index| self.is_subset(old.element(index), new.element(index)))
    }

    /// The keys that either schema names.
    fn covers_fields(&mut self, old: Schema, new: Schema) -> bool {
        let is_kept = |name: &Schema| name.node.as_str().is_some_and(|name| old.requires(name));
        if !new.list("required").iter().all(is_kept) {
            return false;
        }
        old.named("properties").into_iter().chain(new.named("properties")).all(|(name, _)| {
            let (Some(before), Some(after)) = (schemas_of_key(old, name), schemas_of_key(new, name)) else {
                return false;
            };
            let key_pattern = old.child("propertyNames").get("pattern").and_then(Value::as_str);
            let was_barred = key_pattern.and_then(|pattern| matches(pattern, name)) == Some(false)
                || before.iter().any(|schema| schema.is_nothing());
            was_barred
                || self.admits(new.child("propertyNames"), &name.into())
                    && after.into_iter().all(|after| before.iter().any(|&before| self.is_subset(before, after)))
        })
    }

    /// The keys that neither schema names. Different patterns are taken to overlap.
    fn covers_entries(&mut self, old: Schema, new: Schema) -> bool {
        let old_patterns = old.named("patternProperties");
        let old_rest = old.child("additionalProperties");
        let all_old = || old_patterns.iter().map(|&(_, schema)| schema).chain([old_rest]);
        if all_old().all(Schema::is_nothing) {
            return true;
        }
        let patterns_hold = new.named("patternProperties").into_iter().all(|(pattern, after)| {
            match old.member("patternProperties", pattern) {
                Some(before) => self.is_subset(before, after),
                None => all_old().all(|before| self.is_subset(before, after)),
            }
        });
        let dropped = old_patterns.iter().filter(|(pattern, _)| new.member("patternProperties", pattern).is_none());
        let mut unmatched = dropped.map(|&(_, schema)| schema).chain([old_rest]);
        patterns_hold
            && unmatched.all(|before| self.is_subset(before, new.child("additionalProperties")))
            && self.is_subset(old.child("propertyNames"), new.child("propertyNames"))
    }
}

impl<'a> Values<'a> {
    fn type_name(self) -> &'a str {
        match self {
            Self::OfType(name, _) => name,
            Self::One(Value::Null) => "null",
            Self::One(Value::Bool(_)) => "boolean",
            Self::One(Value::Number(number)) if number.as_f64().is_some_and(|it| it.fract() == 0.0) => "integer",
            Self::One(Value::Number(_)) => "number",
            Self::One(Value::String(_)) => "string",
            Self::One(Value::Array(_)) => "array",
            Self::One(Value::Object(_)) => "object",
        }
    }

    fn has(self, keyword: &str, argument: &Value) -> bool {
        matches!(self, Self::OfType(_, old) if old.get(keyword) == Some(argument))
    }

    /// Inclusive bounds on the numbers themselves, or on the lengths of the strings or arrays.
    fn range(self) -> (f64, f64) {
        let exactly = |size: f64| (size, size);
        match self {
            Self::One(Value::String(text)) => exactly(text.chars().count() as f64),
            Self::One(Value::Array(elements)) => exactly(elements.len() as f64),
            Self::One(value) => exactly(value.as_f64().unwrap_or(f64::NAN)),
            Self::OfType(name, old) => {
                let upper = |keyword| old.number(keyword).unwrap_or(f64::INFINITY);
                let lower = |keyword| old.number(keyword).unwrap_or(f64::NEG_INFINITY);
                match name {
                    "string" => (lower("minLength").max(0.0), upper("maxLength")),
                    "array" => {
                        let is_closed = old.child("items").is_nothing();
                        let slots = if is_closed { old.list("prefixItems").len() as f64 } else { f64::INFINITY };
                        (lower("minItems").max(0.0), upper("maxItems").min(slots))
                    }
                    _ => (
                        lower("minimum").max(lower("exclusiveMinimum")),
                        upper("maximum").min(upper("exclusiveMaximum")),
                    ),
                }
            }
        }
    }
}

/// Every schema that the value under `key` must fit, or `None` if a pattern is unreadable.
fn schemas_of_key<'a>(object: Schema<'a>, key: &str) -> Option<Vec<Schema<'a>>> {
    let mut schemas = Vec::from_iter(object.member("properties", key));
    for (pattern, schema) in object.named("patternProperties") {
        if matches(pattern, key)? {
            schemas.push(schema);
        }
    }
    if schemas.is_empty() {
        schemas.push(object.child("additionalProperties"));
    }
    Some(schemas)
}

fn matches(pattern: &str, text: &str) -> Option<bool> {
    Some(regress::Regex::with_flags(pattern, "u").ok()?.find(text).is_some())
}
