//! Shape in, JSON Schema text out. Both engines end here, and two graphs of one type give the same bytes.

mod constraints;
mod definitions;
mod json;
mod normal;
mod pattern;
mod root;
mod wording;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use toolc_syntax::Doc;

use self::constraints::Constraints;
use self::definitions::Definitions;
use self::json::Json;
use self::normal::{Alternatives, Normal};
use crate::{Fault, FaultKind, Field, Index, Node, Origin, Shape, ShapeId, Step};

/// Some consumers expand every `$ref`, so a small graph can stand for a huge schema.
const MAX_EXPANDED_TYPES: u32 = 1_000_000;
const MAX_SCHEMA_BYTES: usize = 16 << 20;

/// Writes the JSON Schema of a tool's input, as pretty JSON whose lines after the first start with `indent` spaces.
///
/// A fault that concerns the input as a whole has no origin.
pub fn write_schema(shape: &Shape, indent: usize) -> Result<String, Vec<Fault>> {
    let normal = Normal::new(shape);
    let definitions = Definitions::new(&normal, shape.root);
    if definitions.inline_size > MAX_EXPANDED_TYPES {
        return Err(vec![too_large(format!(
            "this input expands to more than {MAX_EXPANDED_TYPES} objects and arrays"
        ))]);
    }
    let mut writer = Writer {
        normal: &normal,
        definitions,
        json: Json::new(indent, 256 * shape.nodes.len().min(64)),
        path: Path::new(),
        pending: Vec::new(),
        names: FxHashMap::default(),
        taken_names: FxHashSet::default(),
        faults: Vec::new(),
        reported: FxHashSet::default(),
    };
    writer.json.open(b'{');
    writer.root(shape.root);
    writer.definitions();
    writer.json.close(b'}');
    if writer.is_full() {
        let message = format!("the schema of this input is larger than the limit of {} MB", MAX_SCHEMA_BYTES >> 20);
        writer.faults.push(too_large(message));
    }
    if writer.faults.is_empty() { Ok(writer.json.finish()) } else { Err(writer.faults) }
}

fn too_large(message: String) -> Fault {
    let help = "a type counts again wherever it is used: pick the fields that the tool needs".into();
    Fault { kind: FaultKind::TooLarge, message, help, origin: None, path: Vec::new() }
}

struct Writer<'w, 's> {
    normal: &'w Normal<'s>,
    definitions: Definitions,
    json: Json,
    path: Path<'s>,
    /// In the order of their first use.
    pending: Vec<Definition<'s>>,
    /// By vertex.
    names: FxHashMap<usize, String>,
    taken_names: FxHashSet<String>,
    faults: Vec<Fault>,
    reported: FxHashSet<(String, Option<Origin>)>,
}

type Path<'s> = SmallVec<[Via<'s>; 8]>;

#[derive(Clone, Copy)]
enum Via<'s> {
    Field(&'s Field),
    Element,
    Entry,
}

#[derive(Clone)]
struct Definition<'s> {
    name: String,
    alternatives: Alternatives,
    path: Path<'s>,
}

impl<'s> Writer<'_, 's> {
    fn is_full(&self) -> bool {
        self.json.len() > MAX_SCHEMA_BYTES
    }

    fn child(&mut self, via: Via<'s>, id: ShapeId) {
        let doc = if let Via::Field(field) = via { field.doc.as_deref() } else { None };
        self.schema(via, self.normal.alternatives(id), doc, doc.map_or("", |doc| &doc.text));
    }

    fn schema(&mut self, via: Via<'s>, alternatives: &[ShapeId], tags: Option<&'s Doc>, description: &str) {
        if self.is_full() {
            return;
        }
        self.path.push(via);
        let constraints = match tags {
            Some(doc) if !doc.tags.is_empty() => self.constraints(doc, alternatives),
            _ => Constraints::default(),
        };
        self.json.open(b'{');
        if !self.reference(alternatives, &constraints) {
            self.keywords(alternatives, &constraints);
        }
        if !description.is_empty() {
            self.json.keyword("description").string(description);
        }
        constraints.write_annotations(&mut self.json);
        self.json.close(b'}');
        self.path.pop();
    }

    fn constraints(&mut self, doc: &'s Doc, alternatives: &[ShapeId]) -> Constraints<'s> {
        let (constraints, problems) = Constraints::read(doc, self.normal, alternatives);
        for problem in problems {
            self.report(FaultKind::BadConstraint, problem.message, problem.help, None);
        }
        constraints
    }

    /// Writes a `$ref`, if `alternatives` belong in `$defs`.
    fn reference(&mut self, alternatives: &[ShapeId], constraints: &Constraints) -> bool {
        let Some(vertex) = self.definitions.definition(self.normal, alternatives) else { return false };
        if !self.names.contains_key(&vertex) {
            self.define(vertex, alternatives);
        }
        self.json.keyword("$ref").string(&format!("#/$defs/{}", self.names[&vertex]));
        constraints.write_untyped(&mut self.json);
        true
    }

    /// Names a definition after the field through which it is first reached.
    fn define(&mut self, vertex: usize, alternatives: &[ShapeId]) {
        let field = self.field().map_or("input", |field| &field.name);
        let stem = field.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let stem = Some(stem.trim_matches('_')).filter(|stem| !stem.is_empty()).unwrap_or("value");
        let mut names = (1..).map(|count| if count == 1 { stem.to_owned() } else { format!("{stem}{count}") });
        let name = names.find(|name| self.taken_names.insert(name.clone())).unwrap_or_default();
        self.names.insert(vertex, name.clone());
        self.pending.push(Definition { name, alternatives: alternatives.into(), path: self.path.clone() });
    }

    fn definitions(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        self.json.keyword("$defs").open(b'{');
        let mut position = 0;
        while let Some(Definition { name, alternatives, path }) = self.pending.get(position).cloned() {
            self.path = path;
            self.json.key(&name).open(b'{');
            self.keywords(&alternatives, &Constraints::default());
            self.json.close(b'}');
            position += 1;
        }
        self.json.close(b'}');
    }

    fn keywords(&mut self, alternatives: &[ShapeId], constraints: &Constraints) {
        let normal = self.normal;
        let shares_enum = |&left: &ShapeId, &right: &ShapeId| {
            matches!(
                (normal.node(left), normal.node(right)),
                (Node::StringLiteral(_), Node::StringLiteral(_)) | (Node::NumberLiteral(_), Node::NumberLiteral(_))
            )
        };
        let Some(first) = alternatives.chunk_by(shares_enum).next() else {
            self.json.keyword("not").raw("{}");
            return;
        };
        if first.len() == alternatives.len() && *normal.node(first[0]) != Node::NonPrimitive {
            return self.branch(first, constraints);
        }
        self.json.keyword("anyOf").open(b'[');
        for branch in alternatives.chunk_by(shares_enum) {
            if *normal.node(branch[0]) == Node::NonPrimitive {
                self.json.item().open(b'{');
                self.json.keyword("type").raw("\"array\"").keyword("items").raw("{}");
                constraints.write_array(&mut self.json, 0, None);
                self.json.close(b'}');
            }
            self.json.item().open(b'{');
            // Constraints never concern an object, so there is nothing to write beside its reference.
            let is_object = matches!(normal.node(branch[0]), Node::Object { .. });
            let none = Constraints::default();
            if !self.reference(branch, if is_object { &none } else { constraints }) {
                self.branch(branch, constraints);
            }
            self.json.close(b'}');
        }
        self.json.close(b']');
    }

    /// Writes one alternative, or the literals of one `enum`.
    fn branch(&mut self, branch: &[ShapeId], constraints: &Constraints) {
        match self.normal.node(branch[0]) {
            Node::Null => self.type_name("\"null\""),
            Node::Boolean | Node::BooleanLiteral(_) => {
                self.type_name("\"boolean\"");
                self.literals(branch);
            }
            Node::Number | Node::NumberLiteral(_) => {
                self.type_name(if constraints.is_integer { "\"integer\"" } else { "\"number\"" });
                self.literals(branch);
                constraints.write_number(&mut self.json);
            }
            Node::String | Node::StringLiteral(_) => {
                self.type_name("\"string\"");
                self.literals(branch);
                constraints.write_string(&mut self.json, None);
            }
            Node::Template { texts, holes } => {
                self.type_name("\"string\"");
                constraints.write_string(&mut self.json, Some(&pattern::template_pattern(texts, holes)));
            }
            Node::Array(element) => self.array(&[], 0, Some(*element), constraints),
            Node::Tuple { elements, required, rest } => self.array(elements, *required as usize, *rest, constraints),
            Node::Object { fields, indexes } => self.object(fields, indexes),
            Node::NonPrimitive => {
                self.type_name("\"object\"");
                self.json.keyword("properties").raw("{}").keyword("required").raw("[]");
                self.json.keyword("additionalProperties").raw("{}");
            }
            Node::NotJson { name, origin } => {
                let (message, help) = wording::not_json(name);
                self.report(FaultKind::NotJson, message, help.into(), *origin);
            }
            Node::Any | Node::Never | Node::Undefined | Node::Union(_) => constraints.write_untyped(&mut self.json),
        }
    }

    fn type_name(&mut self, quoted: &'static str) {
        self.json.keyword("type").raw(quoted);
    }

    fn literals(&mut self, branch: &[ShapeId]) {
        if matches!(self.normal.node(branch[0]), Node::Boolean | Node::Number | Node::String) {
            return;
        }
        self.json.keyword("enum").open(b'[');
        for &id in branch {
            let item = self.json.item();
            match self.normal.node(id) {
                Node::StringLiteral(text) => _ = item.string(text),
                Node::NumberLiteral(number) => item.number(number.get()),
                node => _ = item.raw(if *node == Node::BooleanLiteral(true) { "true" } else { "false" }),
            }
        }
        self.json.close(b']');
    }

    fn array(&mut self, elements: &[ShapeId], required: usize, rest: Option<ShapeId>, constraints: &Constraints) {
        self.type_name("\"array\"");
        let mut items = rest.or(elements.first().copied());
        // `items` is more widely understood than `prefixItems`, and says as much when all elements are alike.
        if !elements.iter().all(|&element| items.is_some_and(|items| self.are_equal(element, items))) {
            self.json.keyword("prefixItems").open(b'[');
            for &element in elements {
                self.json.item();
                self.child(Via::Element, element);
            }
            self.json.close(b']');
            items = rest;
        }
        self.json.keyword("items");
        match items {
            Some(items) => self.child(Via::Element, items),
            None => _ = self.json.raw("{}"),
        }
        constraints.write_array(&mut self.json, required, rest.is_none().then_some(elements.len()));
    }

    fn object(&mut self, fields: &'s [Field], indexes: &[Index]) {
        let normal = self.normal;
        let is_never = |id| normal.alternatives(id).is_empty();
        let is_closed = indexes.iter().all(|index| is_never(index.value));
        self.type_name("\"object\"");
        self.json.keyword("properties").open(b'{');
        for field in fields {
            // A closed object forbids a field by not listing it.
            if !(is_closed && is_never(field.shape) && normal.is_optional(field)) {
                self.json.key(&field.name);
                self.child(Via::Field(field), field.shape);
            }
        }
        self.json.close(b'}');
        self.required(fields.iter().filter(|field| !normal.is_optional(field)));

        let mut patterns = normal.sorted_indexes(indexes);
        let other = indexes.iter().find(|index| *normal.node(index.key) == Node::String).map(|index| index.value);
        patterns.retain(|index| !other.is_some_and(|other| self.are_equal(index.value, other)));
        if !patterns.is_empty() {
            self.json.keyword("patternProperties").open(b'{');
            for index in patterns {
                match normal.node(index.key) {
                    Node::Template { texts, holes } => self.json.key(&pattern::template_pattern(texts, holes)),
                    _ => self.json.key(pattern::NUMERIC_KEY),
                };
                self.child(Via::Entry, index.value);
            }
            self.json.close(b'}');
        }
        self.json.keyword("additionalProperties");
        match other {
            Some(other) if !is_never(other) => self.child(Via::Entry, other),
            _ => _ = self.json.raw("false"),
        }
    }

    fn required(&mut self, fields: impl Iterator<Item = &'s Field>) {
        self.json.keyword("required").open(b'[');
        fields.for_each(|field| _ = self.json.item().string(&field.name));
        self.json.close(b']');
    }

    fn are_equal(&self, left: ShapeId, right: ShapeId) -> bool {
        self.normal.compare_sets(self.normal.alternatives(left), self.normal.alternatives(right)).is_eq()
    }

    /// The nearest enclosing field.
    fn field(&self) -> Option<&'s Field> {
        self.path.iter().rev().find_map(|via| if let Via::Field(field) = via { Some(*field) } else { None })
    }

    /// A cause is reported once, however often its type is written out.
    fn report(&mut self, kind: FaultKind, message: String, help: String, origin: Option<Origin>) {
        let origin = origin.or_else(|| {
            self.path.iter().rev().find_map(|via| if let Via::Field(field) = via { field.origin } else { None })
        });
        if self.reported.insert((message.clone(), origin)) {
            let path = self.path.iter().map(|via| match via {
                Via::Field(field) => Step::Field(field.name.clone()),
                Via::Element => Step::Element,
                Via::Entry => Step::Entry,
            });
            self.faults.push(Fault { kind, message, help, origin, path: path.collect() });
        }
    }
}
