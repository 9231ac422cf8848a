//! The JSDoc reader: from a comment's tags to facets.

use serde_json::Value;
use toolc_syntax::Tag;

use super::flatten::Measure;
use super::normal::{Alternative, Flat, Label, Normal, located};
use crate::facets::{Bounds, Keyword, Range, add_new};
use crate::{Comment, Fault, FaultKind, Node, Subject};

/// The formats that JSON Schema defines. Validators refuse or ignore any other.
const FORMATS: &str = "date date-time duration email hostname idn-email idn-hostname ipv4 ipv6 iri iri-reference \
    json-pointer regex relative-json-pointer time uri uri-reference uri-template uuid";

/// Generated types carry these, and they constrain nothing that a validator checks.
const OPENAPI_FORMATS: [&str; 8] = ["binary", "byte", "decimal", "double", "float", "int32", "int64", "password"];

const TAGS: [(Measure, &str, &str); 4] = [
    (Measure::Number, "numbers", "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf integer"),
    (Measure::String, "strings", "minLength maxLength pattern format"),
    (Measure::Array, "arrays", "minItems maxItems uniqueItems"),
    (Measure::Object, "objects", "minProperties maxProperties"),
];

/// What other tools call these tags, in lower case.
const OTHER_NAMES: &str = "min max length int regex regexp unique minvalue maxvalue minlen maxlen minsize maxsize \
    gt gte lt lte nonempty exclusivemin exclusivemax minimumlength maximumlength minimumitems maximumitems positive \
    nonnegative uuid";

pub(crate) fn is_bound_tag(name: &str) -> bool {
    TAGS.iter().flat_map(|it| it.2.split(' ')).any(|known| known == name)
}

pub(crate) fn is_standard_format(name: &str) -> bool {
    FORMATS.split(' ').any(|known| known == name)
}

impl<'s> Normal<'s> {
    /// A tag that has a problem is left out.
    pub(super) fn commented(&mut self, mut flat: Flat, comment: &'s Comment) -> Flat {
        let description = if comment.subject == Subject::Helper { "" } else { &*comment.doc.text };
        let mut label = Label { description, ..Label::default() };
        if comment.doc.tags.is_empty() || comment.subject == Subject::Case || self.set(flat.set).is_empty() {
            return self.labelled(flat, label);
        }
        let mut bounds = Bounds::default();
        for tag in &comment.doc.tags {
            if let Err(problem) = self.read_tag(tag, flat.set, &mut bounds) {
                self.complain(comment, problem);
            }
        }
        let bounded = self.bounded(flat.set, &bounds);
        let pairs = self.set(flat.set).iter().zip(self.set(bounded));
        let mut changed =
            pairs.filter(|(before, after)| before != after && contradiction(self.bounds_of(**before)).is_none());
        match changed.find_map(|(_, &after)| contradiction(self.bounds_of(after))) {
            Some(problem) => self.complain(comment, problem),
            None => flat.set = bounded,
        }
        if let Some(text) = comment.doc.tag("default").or_else(|| comment.doc.tag("defaultValue")) {
            match self.default_value(text, self.set(flat.set)) {
                Ok(value) => value.into_iter().for_each(|value| label.annotations.set("default", value)),
                Err(problem) => self.complain(comment, problem),
            }
        }
        let examples = self.examples(comment, flat.set);
        if !examples.is_empty() {
            label.annotations.set("examples", examples.into());
        }
        if comment.subject == Subject::Field && comment.doc.tag("deprecated").is_some() {
            label.annotations.set("deprecated", true.into());
        }
        self.labelled(flat, label)
    }

    /// A malformed tag on a field is an error. Anything else is a warning, and only where its author can mend it.
    fn complain(&mut self, comment: &Comment, problem: Fault) {
        let kind = match (problem.kind, comment.subject) {
            (FaultKind::BadConstraint, Subject::Field) => FaultKind::BadConstraint,
            _ if comment.is_checked => FaultKind::IgnoredTag,
            _ => return,
        };
        let problem = located(Fault { kind, origin: comment.origin, ..problem }, &self.path);
        if self.problems.iter().all(|known| (&known.message, known.origin) != (&problem.message, problem.origin)) {
            self.problems.push(problem);
        }
    }

    fn read_tag(&self, tag: &Tag, set: u32, bounds: &mut Bounds) -> Result<(), Fault> {
        let fits = |measure: Measure| self.set(set).iter().any(|it| measure.applies_to(self.node(it.node)));
        let ignored = |message: String| {
            let fitting = TAGS.iter().filter(|it| fits(it.0)).flat_map(|it| it.2.split(' '));
            let fitting: Vec<_> = fitting.map(|name| format!("`@{name}`")).collect();
            let help = if fitting.is_empty() {
                "remove it".into()
            } else {
                format!("these apply here: {}", fitting.join(", "))
            };
            Err(Fault::new(FaultKind::IgnoredTag, message, help))
        };
        let name = &tag.name;
        match TAGS.iter().find(|it| it.2.split(' ').any(|known| known == name)) {
            _ if name == "format" && OPENAPI_FORMATS.contains(&first_word(tag)) => Ok(()),
            Some(&(measure, ..)) if fits(measure) => add(tag, bounds),
            Some((_, values, _)) => ignored(format!("`@{name}` has no effect here: it applies only to {values}")),
            None if is_near_miss(name) => ignored(format!("`@{name}` has no effect: there is no such tag")),
            None => Ok(()),
        }
    }

    /// Prose, as in `@default the current time`, gives no default and is no fault.
    fn default_value(&self, text: &str, alternatives: &[Alternative]) -> Result<Option<Value>, Fault> {
        let text = unfenced(text);
        let fits = |value: &Value| {
            alternatives.iter().any(|&it| self.is_value_of(it, value) && admits(self.bounds_of(it), value))
        };
        let stated = serde_json::from_str(text).ok().or_else(|| unquote(text).map(Value::from));
        if stated.as_ref().is_some_and(fits) {
            return Ok(stated);
        }
        let is_word = !["", "undefined", "null"].contains(&text)
            && text.chars().all(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
        match stated {
            _ if is_word && fits(&text.into()) => Ok(Some(text.into())),
            None | Some(Value::Null) => Ok(None),
            Some(value) if alternatives.iter().any(|&it| self.is_value_of(it, &value)) => {
                let message = format!("`@default {value}` breaks this field's constraints");
                Err(Fault::new(FaultKind::BadConstraint, message, "correct the default or the constraint"))
            }
            Some(value) => {
                let message = format!("`@default {value}` has no effect: it is not a value of this type");
                Err(Fault::new(FaultKind::IgnoredTag, message, "correct the default or the type"))
            }
        }
    }

    /// The examples that are values of `set`. On anything but a field, an example is mostly code for a programmer.
    fn examples(&mut self, comment: &Comment, set: u32) -> Vec<Value> {
        let mut examples = Vec::new();
        for tag in comment.doc.tags.iter().filter(|tag| tag.name == "example" && comment.subject != Subject::Helper) {
            let text = unfenced(&tag.text);
            let stated = serde_json::from_str(text).ok().or_else(|| unquote(text).map(Value::from));
            let is_bare_text =
                comment.subject == Subject::Field && !text.is_empty() && !text.contains(['\n', '`', '"']);
            let fits = |value: &Value| {
                self.set(set).iter().any(|&it| self.is_value_of(it, value) && admits(self.bounds_of(it), value))
            };
            match stated.into_iter().chain(is_bare_text.then(|| text.into())).find(fits) {
                Some(example) => add_new(&mut examples, example),
                None if comment.subject == Subject::Field => {
                    let message = "this `@example` has no effect: it is not a JSON value that the field takes";
                    let help = "write one value as JSON, or move the text before the tags";
                    self.complain(comment, Fault::new(FaultKind::IgnoredTag, message, help));
                }
                None => {}
            }
        }
        examples
    }

    /// Looks into arrays, but takes any object for an object type: a default often leaves required fields out.
    fn is_value_of(&self, alternative: Alternative, value: &Value) -> bool {
        match (self.node(alternative.node), value) {
            (Node::StringLiteral(literal), Value::String(text)) => literal == text,
            (Node::NumberLiteral(literal), Value::Number(number)) => number.as_f64() == Some(literal.get()),
            (Node::BooleanLiteral(literal), Value::Bool(flag)) => literal == flag,
            (Node::Array(element), Value::Array(items)) => {
                let elements = self.leaves(*element);
                items.iter().all(|item| elements.iter().any(|&it| self.is_value_of(Alternative::plain(it), item)))
            }
            (Node::Any | Node::NotJson { .. }, _)
            | (Node::Null, Value::Null)
            | (Node::Boolean, Value::Bool(_))
            | (Node::Number, Value::Number(_))
            | (Node::String | Node::Template { .. }, Value::String(_))
            | (Node::Tuple { .. } | Node::NonPrimitive, Value::Array(_))
            | (Node::Object { .. } | Node::NonPrimitive, Value::Object(_)) => true,
            _ => false,
        }
    }
}

fn is_near_miss(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut known = TAGS.iter().flat_map(|it| it.2.split(' ')).chain(["default", "description"]);
    let is_close = |known: &str| strsim::damerau_levenshtein(&known.to_lowercase(), &name) <= known.len().min(12) / 6;
    name != "default" && (OTHER_NAMES.split(' ').any(|other| other == name) || known.any(is_close))
}

fn first_word(tag: &Tag) -> &str {
    tag.text.lines().next().unwrap_or_default().split_whitespace().next().unwrap_or_default()
}

fn add(tag: &Tag, bounds: &mut Bounds) -> Result<(), Fault> {
    let (line, word) = (tag.text.lines().next().unwrap_or_default().trim(), first_word(tag));
    let malformed = |wanted: &str, help: String| {
        let found = if line.is_empty() { "nothing".into() } else { format!("`{line}`") };
        Fault::new(FaultKind::BadConstraint, format!("`@{}` needs {wanted}, but has {found}", tag.name), help)
    };
    let value = match tag.name.as_str() {
        "integer" | "uniqueItems" => Value::Bool(word != "false"),
        "format" => {
            let format = Some(unquote(word).unwrap_or(word)).filter(|it| is_standard_format(it));
            let help = || format!("use `@pattern`, or one of: {}", FORMATS.replace(' ', ", "));
            format.ok_or_else(|| malformed("a JSON Schema format", help()))?.into()
        }
        "pattern" => {
            // Slashes around an anchored pattern can only be those of a regular expression literal.
            let literal = line.strip_prefix('/').and_then(|it| it.strip_suffix('/')).or_else(|| unquote(line));
            let pattern = literal.filter(|it| it.starts_with('^') || it.ends_with('$')).unwrap_or(line);
            let help = "write it like `@pattern ^[a-z]+$`; it is read with JavaScript's `u` flag";
            match regress::Regex::with_flags(pattern, "u") {
                Ok(_) if !pattern.is_empty() && !pattern.starts_with("/^") => pattern.into(),
                Ok(_) => return Err(malformed("a regular expression without flags", help.into())),
                Err(error) => return Err(malformed("a regular expression", format!("{error}: {help}"))),
            }
        }
        _ => word.replace('_', "").parse::<f64>().map_or(Value::Null, Value::from),
    };
    let Some(keyword) = Keyword::named(&tag.name) else {
        bounds.number.is_integer = value == true;
        return Ok(());
    };
    keyword.add(&value, bounds).map_err(|wanted| malformed(wanted, format!("write it like `@{} 1`", tag.name)))
}

pub(crate) fn contradiction(Bounds { number, string, array, object }: &Bounds) -> Option<Fault> {
    let (minimum, maximum) = (("minimum", number.inclusive.least), ("maximum", number.inclusive.most));
    let (above, below) = (("exclusiveMinimum", number.exclusive.least), ("exclusiveMaximum", number.exclusive.most));
    let counts = |lower, upper, range: Range| ((lower, range.least), (upper, range.most), true);
    let ranges = [
        (minimum, maximum, true),
        (minimum, below, false),
        (above, maximum, false),
        (above, below, false),
        counts("minLength", "maxLength", string.length),
        counts("minItems", "maxItems", array.length),
        counts("minProperties", "maxProperties", object.size),
    ];
    ranges.into_iter().find_map(|((lower, least), (upper, most), is_inclusive)| {
        let (least, most) = (least?, most?);
        (least > most || least == most && !is_inclusive).then(|| {
            let message = format!("no value meets both `@{lower} {least}` and `@{upper} {most}`");
            Fault::new(FaultKind::BadConstraint, message, "correct one of the two bounds")
        })
    })
}

pub(crate) fn admits(bounds: &Bounds, value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_some_and(|it| {
            let Range { least: above, most: below } = bounds.number.exclusive;
            let is_between = above.is_none_or(|above| it > above.get()) && below.is_none_or(|below| it < below.get());
            bounds.number.inclusive.contains(it) && is_between && (!bounds.number.is_integer || it.fract() == 0.0)
        }),
        Value::String(text) => bounds.string.length.contains(text.chars().count() as f64),
        Value::Array(items) => bounds.array.length.contains(items.len() as f64),
        _ => true,
    }
}

/// Without the backticks of Markdown, and the name of a block's language.
fn unfenced(text: &str) -> &str {
    let block = text.strip_prefix("```").and_then(|it| Some(it.strip_suffix("```")?.split_once('\n')?.1));
    block.or_else(|| text.strip_prefix('`')?.strip_suffix('`')).unwrap_or(text).trim()
}

fn unquote(text: &str) -> Option<&str> {
    ['\'', '"']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote)))
}
