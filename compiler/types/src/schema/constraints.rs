//! JSDoc tags that constrain or annotate a field.

use serde_json::Value;
use toolc_syntax::{Doc, Tag};

use super::json::Json;
use super::normal::Normal;
use crate::{Node, ShapeId};

/// The formats that JSON Schema defines. Validators refuse or ignore any other.
const FORMATS: &str = "date date-time duration email hostname idn-email idn-hostname ipv4 ipv6 iri iri-reference \
    json-pointer regex relative-json-pointer time uri uri-reference uri-template uuid";

/// Generated types carry these, and they constrain nothing that a validator checks.
const OPENAPI_FORMATS: [&str; 8] = ["binary", "byte", "decimal", "double", "float", "int32", "int64", "password"];

const NUMBER_BOUNDS: [&str; 5] = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"];

#[derive(Default)]
pub(super) struct Constraints<'s> {
    pub is_integer: bool,
    /// In the order of [`NUMBER_BOUNDS`].
    bounds: [Option<f64>; 5],
    min_length: Option<f64>,
    max_length: Option<f64>,
    pattern: Option<&'s str>,
    format: Option<&'s str>,
    min_items: Option<f64>,
    max_items: Option<f64>,
    has_unique_items: bool,
    default: Option<Value>,
    is_deprecated: bool,
}

pub(super) struct Problem {
    pub message: String,
    pub help: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Number,
    String,
    Array,
}

impl<'s> Constraints<'s> {
    /// Reads the tags of a field whose values are `alternatives`. A tag that has a problem is left out.
    pub fn read(doc: &'s Doc, normal: &Normal, alternatives: &[ShapeId]) -> (Self, Vec<Problem>) {
        let (mut constraints, mut problems) = (Self::default(), Vec::new());
        if alternatives.is_empty() {
            return (constraints, problems);
        }
        for tag in &doc.tags {
            // A mapped type passes a comment on to a field of any type, so a tag for another kind of value is no fault.
            if subject_of(&tag.name).is_some_and(|it| alternatives.iter().any(|&id| it.includes(normal.node(id)))) {
                problems.extend(constraints.add(tag).err());
            }
        }
        if let Some(problem) = constraints.contradiction() {
            problems.push(problem);
            constraints = Self::default();
        }
        constraints.is_deprecated = doc.tag("deprecated").is_some();
        if let Some(text) = doc.tag("default").or_else(|| doc.tag("defaultValue")) {
            match constraints.default_value(text, normal, alternatives) {
                Ok(value) => constraints.default = value,
                Err(problem) => problems.push(problem),
            }
        }
        (constraints, problems)
    }

    pub fn write_number(&self, json: &mut Json) {
        for (keyword, bound) in NUMBER_BOUNDS.into_iter().zip(self.bounds) {
            write_bound(json, keyword, bound);
        }
    }

    pub fn write_string(&self, json: &mut Json, template: Option<&str>) {
        write_bound(json, "minLength", self.min_length);
        write_bound(json, "maxLength", self.max_length);
        if let Some(pattern) = template.or(self.pattern) {
            json.keyword("pattern").string(pattern);
        }
        if let (Some(_), Some(pattern)) = (template, self.pattern) {
            json.keyword("allOf").value(&serde_json::json!([{ "type": "string", "pattern": pattern }]));
        }
        if let Some(format) = self.format {
            json.keyword("format").string(format);
        }
    }

    /// `least` and `most` are the lengths that the type itself allows.
    pub fn write_array(&self, json: &mut Json, least: usize, most: Option<usize>) {
        let least = (least > 0).then_some(least as f64);
        write_bound(json, "minItems", self.min_items.into_iter().chain(least).reduce(f64::max));
        write_bound(json, "maxItems", self.max_items.into_iter().chain(most.map(|it| it as f64)).reduce(f64::min));
        if self.has_unique_items {
            json.keyword("uniqueItems").raw("true");
        }
    }

    /// For a schema that states no `type`. Each keyword passes the values that it does not concern.
    pub fn write_untyped(&self, json: &mut Json) {
        self.write_number(json);
        if self.is_integer && self.bounds[4].is_none() {
            json.keyword("multipleOf").raw("1");
        }
        self.write_string(json, None);
        self.write_array(json, 0, None);
    }

    pub fn write_annotations(&self, json: &mut Json) {
        if let Some(value) = &self.default {
            json.keyword("default").value(value);
        }
        if self.is_deprecated {
            json.keyword("deprecated").raw("true");
        }
    }

    fn add(&mut self, tag: &'s Tag) -> Result<(), Problem> {
        let line = tag.text.lines().next().unwrap_or_default().trim();
        let word = line.split_whitespace().next().unwrap_or_default();
        let malformed = |wanted: &str, help: String| Problem {
            message: format!("`@{}` needs {wanted}, but has {}", tag.name, quoted_or_nothing(line)),
            help,
        };
        let number = |wanted: &str, test: fn(f64) -> bool| {
            let number = word.replace('_', "").parse().ok().filter(|&number: &f64| number.is_finite() && test(number));
            number.map(Some).ok_or_else(|| malformed(wanted, format!("write it like `@{} 1`", tag.name)))
        };
        let count = || number("a whole number that is not negative", |it| it >= 0.0 && it.fract() == 0.0);
        match tag.name.as_str() {
            "integer" => self.is_integer = word != "false",
            "uniqueItems" => self.has_unique_items = word != "false",
            "minLength" => self.min_length = count()?,
            "maxLength" => self.max_length = count()?,
            "minItems" => self.min_items = count()?,
            "maxItems" => self.max_items = count()?,
            "multipleOf" => self.bounds[4] = number("a number above zero", |it| it > 0.0)?,
            "format" if OPENAPI_FORMATS.contains(&word) => {}
            "format" => {
                let format =
                    Some(unquote(word).unwrap_or(word)).filter(|&it| FORMATS.split(' ').any(|known| known == it));
                let help = || format!("use `@pattern`, or one of: {}", FORMATS.replace(' ', ", "));
                self.format = Some(format.ok_or_else(|| malformed("a JSON Schema format", help()))?);
            }
            "pattern" => {
                // Slashes around an anchored pattern can only be those of a regular expression literal.
                let literal = line.strip_prefix('/').and_then(|it| it.strip_suffix('/')).or_else(|| unquote(line));
                let pattern = literal.filter(|it| it.starts_with('^') || it.ends_with('$')).unwrap_or(line);
                let help = "write it like `@pattern ^[a-z]+$`; it is read with JavaScript's `u` flag";
                match regress::Regex::with_flags(pattern, "u") {
                    Ok(_) if !pattern.is_empty() && !pattern.starts_with("/^") => self.pattern = Some(pattern),
                    Ok(_) => return Err(malformed("a regular expression without flags", help.into())),
                    Err(error) => return Err(malformed("a regular expression", format!("{error}: {help}"))),
                }
            }
            name => {
                let position = NUMBER_BOUNDS.iter().position(|&bound| bound == name).unwrap_or_default();
                self.bounds[position] = number("a number", |_| true)?;
            }
        }
        Ok(())
    }

    fn contradiction(&self) -> Option<Problem> {
        let bound = |position: usize| (NUMBER_BOUNDS[position], self.bounds[position]);
        let ranges = [
            (bound(0), bound(2), true),
            (bound(0), bound(3), false),
            (bound(1), bound(2), false),
            (bound(1), bound(3), false),
            (("minLength", self.min_length), ("maxLength", self.max_length), true),
            (("minItems", self.min_items), ("maxItems", self.max_items), true),
        ];
        ranges.into_iter().find_map(|((lower, least), (upper, most), is_inclusive)| {
            let (least, most) = (least?, most?);
            (least > most || least == most && !is_inclusive).then(|| Problem {
                message: format!("no value meets both `@{lower} {least}` and `@{upper} {most}`"),
                help: "correct one of the two bounds".into(),
            })
        })
    }

    /// Prose, as in `@default the current time`, gives no default and is no fault.
    fn default_value(&self, text: &str, normal: &Normal, alternatives: &[ShapeId]) -> Result<Option<Value>, Problem> {
        let text = text.strip_prefix('`').and_then(|it| it.strip_suffix('`')).unwrap_or(text).trim();
        let fits = |value: &Value| self.admits(value) && is_value_of(normal, alternatives, value);
        let stated = serde_json::from_str(text).ok().or_else(|| unquote(text).map(Value::from));
        if stated.as_ref().is_some_and(fits) {
            return Ok(stated);
        }
        let is_word = !["", "undefined", "null"].contains(&text)
            && text.chars().all(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
        match stated {
            _ if is_word && fits(&text.into()) => Ok(Some(text.into())),
            Some(value) if is_value_of(normal, alternatives, &value) => Err(Problem {
                message: format!("`@default {value}` breaks this field's constraints"),
                help: "correct the default or the constraint".into(),
            }),
            _ => Ok(None),
        }
    }

    fn admits(&self, value: &Value) -> bool {
        let within = |it: f64, least: Option<f64>, most: Option<f64>| {
            least.is_none_or(|least| it >= least) && most.is_none_or(|most| it <= most)
        };
        match value {
            Value::Number(number) => number.as_f64().is_some_and(|it| {
                let [least, above, most, below, _] = self.bounds;
                within(it, least, most)
                    && within(it, above.map(f64::next_up), below.map(f64::next_down))
                    && (!self.is_integer || it.fract() == 0.0)
            }),
            Value::String(text) => within(text.chars().count() as f64, self.min_length, self.max_length),
            Value::Array(items) => within(items.len() as f64, self.min_items, self.max_items),
            _ => true,
        }
    }
}

impl Subject {
    fn includes(self, node: &Node) -> bool {
        match node {
            Node::Any | Node::NotJson { .. } => true,
            Node::Number | Node::NumberLiteral(_) => self == Subject::Number,
            Node::String | Node::StringLiteral(_) | Node::Template { .. } => self == Subject::String,
            Node::Array(_) | Node::Tuple { .. } | Node::NonPrimitive => self == Subject::Array,
            _ => false,
        }
    }
}

fn subject_of(tag: &str) -> Option<Subject> {
    match tag {
        "minLength" | "maxLength" | "pattern" | "format" => Some(Subject::String),
        "minItems" | "maxItems" | "uniqueItems" => Some(Subject::Array),
        _ => (tag == "integer" || NUMBER_BOUNDS.contains(&tag)).then_some(Subject::Number),
    }
}

/// Looks into arrays, but takes any object for an object type: a default often leaves required fields out.
fn is_value_of(normal: &Normal, alternatives: &[ShapeId], value: &Value) -> bool {
    alternatives.iter().any(|&id| match (normal.node(id), value) {
        (Node::StringLiteral(literal), Value::String(text)) => literal == text,
        (Node::NumberLiteral(literal), Value::Number(number)) => number.as_f64() == Some(literal.get()),
        (Node::BooleanLiteral(literal), Value::Bool(flag)) => literal == flag,
        (Node::Array(element), Value::Array(items)) => {
            items.iter().all(|item| is_value_of(normal, normal.alternatives(*element), item))
        }
        (Node::Any | Node::NotJson { .. }, _)
        | (Node::Null, Value::Null)
        | (Node::Boolean, Value::Bool(_))
        | (Node::Number, Value::Number(_))
        | (Node::String | Node::Template { .. }, Value::String(_))
        | (Node::Tuple { .. } | Node::NonPrimitive, Value::Array(_))
        | (Node::Object { .. } | Node::NonPrimitive, Value::Object(_)) => true,
        _ => false,
    })
}

fn unquote(text: &str) -> Option<&str> {
    ['\'', '"']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote)))
}

fn quoted_or_nothing(text: &str) -> String {
    if text.is_empty() { "nothing".into() } else { format!("`{text}`") }
}

fn write_bound(json: &mut Json, keyword: &'static str, bound: Option<f64>) {
    if let Some(bound) = bound {
        json.keyword(keyword).number(bound);
    }
}
