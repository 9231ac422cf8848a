//! Shape in, JSON Schema text out. Both engines end here, and two graphs of one type give the same bytes.

mod bounds;
mod compare;
mod definitions;
mod flatten;
mod json;
mod normal;
mod pattern;
mod root;
mod tags;
mod wording;

use rustc_hash::{FxHashMap, FxHashSet};

use self::definitions::Definitions;
use self::json::Json;
pub use self::json::push_quoted;
use self::normal::{Alternative, Alternatives, Label, Normal, Path, Via};
pub(crate) use self::pattern::template_pattern;
pub(crate) use self::tags::{admits, contradiction, is_bound_tag, is_standard_format};
use crate::facets::{Bounds, Keys};
use crate::{Fault, FaultKind, Field, Index, Node, Origin, Shape, ShapeId};

/// Some consumers expand every `$ref`, so a small graph can stand for a huge schema.
const MAX_EXPANDED_TYPES: u32 = 1_000_000;
const MAX_SCHEMA_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub struct Written {
    pub text: String,
    pub warnings: Vec<Fault>,
}

/// Writes the JSON Schema of a tool's input, as pretty JSON whose lines after the first start with `indent` spaces.
/// Without an `indent` it is compact.
///
/// A fault that concerns the input as a whole has no origin.
pub fn write_schema(shape: &Shape, indent: Option<usize>) -> Result<Written, Vec<Fault>> {
    write(shape, indent, |writer| writer.root(shape.root))
}

/// Like [`write_schema`], for a result, which need not be an object.
pub fn write_output_schema(shape: &Shape, indent: Option<usize>) -> Result<Written, Vec<Fault>> {
    write(shape, indent, |writer| writer.any_root(shape.root))
}

fn write(shape: &Shape, indent: Option<usize>, root: impl FnOnce(&mut Writer)) -> Result<Written, Vec<Fault>> {
    let mut normal = Normal::new(shape);
    let problems = std::mem::take(&mut normal.problems);
    let (faults, warnings) = problems.into_iter().partition(|fault| fault.kind == FaultKind::BadConstraint);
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
        faults,
        reported: FxHashSet::default(),
    };
    writer.json.open(b'{');
    root(&mut writer);
    writer.definitions();
    writer.json.close(b'}');
    if writer.is_full() {
        let message = format!("the schema of this input is larger than the limit of {} MB", MAX_SCHEMA_BYTES >> 20);
        writer.faults.push(too_large(message));
    }
    if writer.faults.is_empty() { Ok(Written { text: writer.json.finish(), warnings }) } else { Err(writer.faults) }
}

fn too_large(message: String) -> Fault {
    Fault::new(
        FaultKind::TooLarge,
        message,
        "a type counts again wherever it is used: pick the fields that the tool needs",
    )
}

struct Writer<'w, 's> {
    normal: &'w Normal<'s>,
    definitions: Definitions<'w>,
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

#[derive(Clone)]
struct Definition<'s> {
    name: String,
    alternatives: Vec<Alternative>,
    path: Path<'s>,
}

impl<'s> Writer<'_, 's> {
    fn is_full(&self) -> bool {
        self.json.len() > MAX_SCHEMA_BYTES
    }

    fn child(&mut self, via: Via<'s>, id: ShapeId) {
        self.schema(via, self.normal.alternatives(id), self.normal.label(id));
    }

    fn schema(&mut self, via: Via<'s>, alternatives: &[Alternative], label: &Label) {
        if self.is_full() {
            return;
        }
        self.path.push(via);
        self.json.open(b'{');
        if !self.reference(alternatives) {
            self.keywords(alternatives);
        }
        self.whole_label(alternatives, label);
        self.json.close(b'}');
        self.path.pop();
    }

    /// Without an `anyOf` there is one place for the label of the whole and for that of its only branch.
    fn whole_label(&mut self, alternatives: &[Alternative], label: &Label) {
        match alternatives {
            [first, ..] if first.has_label() && self.is_one_branch(alternatives) => {
                self.label(&label.over(self.normal.label_of(*first)));
            }
            _ => self.label(label),
        }
    }

    fn label(&mut self, label: &Label) {
        if !label.description.is_empty() {
            self.json.keyword("description").string(label.description);
        }
        label.annotations.iter().for_each(|(keyword, value)| self.json.key(keyword).value(value));
    }

    /// Writes a `$ref`, if `alternatives` belong in `$defs`.
    fn reference(&mut self, alternatives: &[Alternative]) -> bool {
        let Some(vertex) = self.definitions.definition(self.normal, alternatives) else { return false };
        if !self.names.contains_key(&vertex) {
            self.define(vertex, alternatives);
        }
        self.json.keyword("$ref").string(&format!("#/$defs/{}", self.names[&vertex]));
        // One definition serves a container whatever its bounds.
        if let [only] = *alternatives {
            self.normal.bounds_of(only).write_untyped(&mut self.json);
        }
        true
    }

    /// Names a definition after the field through which it is first reached.
    fn define(&mut self, vertex: usize, alternatives: &[Alternative]) {
        let field = self.field().map_or("input", |field| &field.name);
        let stem = field.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let stem = Some(stem.trim_matches('_')).filter(|stem| !stem.is_empty()).unwrap_or("value");
        let mut names = (1..).map(|count| if count == 1 { stem.to_owned() } else { format!("{stem}{count}") });
        let name = names.find(|name| self.taken_names.insert(name.clone())).unwrap_or_default();
        self.names.insert(vertex, name.clone());
        let alternatives =
            if let [only] = alternatives { vec![Alternative::plain(only.node)] } else { alternatives.into() };
        self.pending.push(Definition { name, alternatives, path: self.path.clone() });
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
            self.keywords(&alternatives);
            self.json.close(b'}');
            position += 1;
        }
        self.json.close(b'}');
    }

    fn share_enum(&self, left: Alternative, right: Alternative) -> bool {
        self.normal.are_like_literals(left, right) && self.normal.compare_facets(left, right).is_eq()
    }

    fn is_one_branch(&self, alternatives: &[Alternative]) -> bool {
        match *alternatives {
            [only] => !matches!(self.normal.node(only.node), Node::NonPrimitive),
            // They are sorted, so those between are like the ends.
            [first, .., last] => self.share_enum(first, last),
            [] => false,
        }
    }

    fn keywords(&mut self, alternatives: &[Alternative]) {
        if alternatives.is_empty() {
            self.json.keyword("not").raw("{}");
            return;
        }
        if self.is_one_branch(alternatives) {
            return self.branch(alternatives);
        }
        let normal = self.normal;
        self.json.keyword("anyOf").open(b'[');
        let mut branches: Vec<_> = alternatives.chunk_by(|&left, &right| self.share_enum(left, right)).collect();
        // Literals that each have a comment stand in the order of their values, or in that of their enum.
        for alike in branches.chunk_by_mut(|left, right| normal.are_like_literals(left[0], right[0])) {
            alike.sort_by(|left, right| normal.compare_literals(left[0], right[0]));
        }
        for branch in branches {
            if *normal.node(branch[0].node) == Node::NonPrimitive {
                self.json.item().open(b'{');
                self.json.keyword("type").raw("\"array\"").keyword("items").raw("{}");
                normal.bounds_of(branch[0]).array.write(&mut self.json, 0, None);
                self.json.close(b'}');
            }
            self.json.item().open(b'{');
            if !self.reference(branch) {
                self.branch(branch);
            }
            self.label(normal.label_of(branch[0]));
            self.json.close(b'}');
        }
        self.json.close(b']');
    }

    /// Writes one alternative, or the literals of one `enum`.
    fn branch(&mut self, branch: &[Alternative]) {
        let bounds = self.normal.bounds_of(branch[0]);
        match self.normal.node(branch[0].node) {
            Node::Null => self.type_name("\"null\""),
            Node::Boolean | Node::BooleanLiteral(_) => {
                self.type_name("\"boolean\"");
                self.literals(branch);
            }
            Node::Number | Node::NumberLiteral(_) => {
                self.type_name(if bounds.number.is_integer { "\"integer\"" } else { "\"number\"" });
                self.literals(branch);
                bounds.number.write(&mut self.json);
            }
            Node::String | Node::StringLiteral(_) => {
                self.type_name("\"string\"");
                self.literals(branch);
                bounds.string.write(&mut self.json, None);
            }
            Node::Template { texts, holes } => {
                self.type_name("\"string\"");
                bounds.string.write(&mut self.json, Some(&template_pattern(texts, holes)));
            }
            Node::Array(element) => self.array(&[], 0, Some(*element), bounds),
            Node::Tuple { elements, required, rest } => self.array(elements, *required as usize, *rest, bounds),
            Node::Object { fields, indexes } => self.object(fields, indexes, bounds),
            Node::NonPrimitive => {
                self.type_name("\"object\"");
                self.json.keyword("properties").raw("{}").keyword("required").raw("[]");
                self.json.keyword("additionalProperties").raw("{}");
                bounds.object.write_size(&mut self.json);
            }
            Node::NotJson { name, obstacle } => {
                let (message, help) = wording::not_json(name, obstacle.as_ref());
                self.report(FaultKind::NotJson, message, help.into());
            }
            Node::Any => bounds.write_untyped(&mut self.json),
            Node::Never | Node::Undefined | Node::Union(_) | Node::Noted { .. } | Node::Decorated { .. } => {}
        }
    }

    #[inline(always)]
    fn type_name(&mut self, quoted: &'static str) {
        self.json.keyword("type").raw(quoted);
    }

    fn literals(&mut self, branch: &[Alternative]) {
        if matches!(self.normal.node(branch[0].node), Node::Boolean | Node::Number | Node::String) {
            return;
        }
        self.json.keyword("enum").open(b'[');
        let mut literals = Alternatives::from_slice(branch);
        literals.sort_by_key(|literal| literal.place());
        for literal in literals {
            let item = self.json.item();
            match self.normal.node(literal.node) {
                Node::StringLiteral(text) => _ = item.string(text),
                Node::NumberLiteral(number) => item.number(number.get()),
                node => _ = item.raw(if *node == Node::BooleanLiteral(true) { "true" } else { "false" }),
            }
        }
        self.json.close(b']');
    }

    fn array(&mut self, elements: &[ShapeId], required: usize, rest: Option<ShapeId>, bounds: &Bounds) {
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
        bounds.array.write(&mut self.json, required, rest.is_none().then_some(elements.len()));
    }

    fn object(&mut self, fields: &'s [Field], indexes: &[Index], bounds: &Bounds) {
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
        // The keys of a record say nothing of the fields that an intersection puts beside it.
        let keys = bounds.object.keys.as_deref().filter(|_| fields.is_empty() && indexes.len() < 2);
        match keys {
            Some(Keys::Listed { names, are_required: true }) => self.required(names.iter()),
            _ => self.required(fields.iter().filter(|field| !normal.is_optional(field)).map(|field| &field.name)),
        }

        let mut patterns = normal.sorted_indexes(indexes);
        let other = indexes.iter().find(|index| *normal.node(index.key) == Node::String).map(|index| index.value);
        patterns.retain(|index| !other.is_some_and(|other| self.are_equal(index.value, other)));
        if !patterns.is_empty() {
            self.json.keyword("patternProperties").open(b'{');
            for index in patterns {
                match normal.node(index.key) {
                    Node::Template { texts, holes } => self.json.key(&template_pattern(texts, holes)),
                    _ => self.json.key(pattern::NUMERIC_KEY),
                };
                self.child(Via::Entry, index.value);
            }
            self.json.close(b'}');
        }
        if let (Some(Keys::Matching(pattern)), Some(other)) = (keys, other) {
            self.json.keyword("patternProperties").open(b'{');
            self.json.key(pattern);
            self.child(Via::Entry, other);
            self.json.close(b'}');
            self.json.keyword("additionalProperties").raw("{}");
            return bounds.object.write_size(&mut self.json);
        }
        self.json.keyword("additionalProperties");
        match other {
            Some(other) if !is_never(other) => self.child(Via::Entry, other),
            _ => _ = self.json.raw("false"),
        }
        keys.into_iter().for_each(|keys| keys.write(&mut self.json));
        bounds.object.write_size(&mut self.json);
    }

    fn required<'a>(&mut self, names: impl Iterator<Item = &'a toolc_syntax::Name>) {
        self.json.keyword("required").open(b'[');
        names.for_each(|name| _ = self.json.item().string(name));
        self.json.close(b']');
    }

    fn are_equal(&self, left: ShapeId, right: ShapeId) -> bool {
        self.normal.compare_places(left, right).is_eq()
    }

    /// The nearest enclosing field.
    fn field(&self) -> Option<&'s Field> {
        self.path.iter().rev().find_map(|via| if let Via::Field(field) = via { Some(*field) } else { None })
    }

    /// A cause is reported once, however often its type is written out.
    fn report(&mut self, kind: FaultKind, message: String, help: String) {
        let fault = normal::located(Fault::new(kind, message, help), &self.path);
        if self.reported.insert((fault.message.clone(), fault.origin)) {
            self.faults.push(fault);
        }
    }
}
