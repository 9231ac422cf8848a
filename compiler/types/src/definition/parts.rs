//! The parts of a tool's definition, under whichever names a framework or a project gives them.

use serde_json::{Value as Json, json};
use toolc_syntax::Name;

use crate::Site;
use crate::constants::{Evaluator, Kind, Lazy, Library, Member, Object, Respelling, SchemaGap, Value};
use crate::libraries::SCHEMA_ADAPTERS;

pub(crate) const NAME_KEYS: [&str; 3] = ["name", "toolName", "id"];
pub(crate) const SCHEMA_KEYS: [&str; 6] =
    ["inputSchema", "parameters", "schema", "argsShape", "input_schema", "paramsSchema"];
pub(crate) const FUNCTION_KEYS: [&str; 9] =
    ["execute", "handler", "run", "call", "_call", "func", "invoke", "callback", "cb"];
/// The members that say what a model is shown.
pub const PART_KEYS: [&[&str]; 3] =
    [&NAME_KEYS, &SCHEMA_KEYS, &["description", "title", "annotations", "outputSchema"]];

const MAX_JSON_DEPTH: usize = 100;

/// How a tool comes to be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolForm {
    /// `registerTool(…)` or `tool(name, …)`.
    Registered,
    /// FastMCP's `addTool(…)`.
    Added,
    /// It is in the answer to `tools/list`.
    Listed,
    /// A library's function makes it of a definition.
    Made,
    /// An object or a class with a description, a schema and a function.
    Written,
    /// An object without a function, in the form in which a provider or the AI SDK takes a tool.
    Declared,
    /// An object with a name, a description and a schema. It is a tool only if something registers it.
    Described,
}

impl ToolForm {
    pub fn is_registration(self) -> bool {
        matches!(self, ToolForm::Registered | ToolForm::Added | ToolForm::Listed)
    }
}

/// What a scan keeps of a definition. Each part is read at once, since code that runs later may change it or hand it on.
#[derive(Clone, Default)]
pub(crate) struct Parts<'v> {
    pub name: Option<Part<Value<'v>>>,
    pub description: Option<Part<Value<'v>>>,
    pub title: Option<Part<Value<'v>>>,
    pub schema: Option<Part<Stated<'v>>>,
    pub output_schema: Option<Part<Stated<'v>>>,
    pub annotations: Option<Part<Stated<'v>>>,
    /// Its name is the key that it is put under.
    pub is_keyed: bool,
    /// A function that is not followed registers it, and may change any part.
    pub unseen_wrapper: Option<Site>,
    /// Code that can't be followed has run before.
    pub spoiled: Option<Site>,
}

#[derive(Clone)]
pub(crate) struct Part<T> {
    pub key: Site,
    pub value: T,
    /// What may replace the value.
    pub doubt: Option<Site>,
}

#[derive(Clone)]
pub(crate) enum Stated<'v> {
    /// Without the parts that are unknown.
    Json(Json, Places),
    /// An object of schemas.
    Shape(Object<'v>),
    /// A copy of what a converter has made of a schema.
    Respelled(Box<Respelling>),
    Other(Value<'v>),
}

#[derive(Clone, Default)]
pub(crate) struct Places {
    pub unknown: Vec<Site>,
    /// Of each of a JSON Schema's properties, with the names that lead to it.
    pub fields: Vec<(Vec<Name>, Site)>,
    pub gaps: Vec<SchemaGap>,
    path: Vec<Name>,
}

impl Places {
    fn lack(&mut self, site: Site) {
        self.unknown.push(site);
        self.gaps.push(SchemaGap { path: self.path.iter().map(Name::to_string).collect(), hides_type: true });
    }
}

impl<'v> Part<Value<'v>> {
    pub fn given(value: Value<'v>) -> Self {
        Part { key: value.site, value, doubt: None }
    }
}

impl<'v> Parts<'v> {
    pub fn unknown(site: Site) -> Self {
        let text = Some(Part::given(Value::unknown(site)));
        let schema = Some(Part { key: site, value: Stated::Other(Value::unknown(site)), doubt: None });
        Parts { name: text.clone(), description: text, schema, ..Parts::default() }
    }

    pub fn named(self, name: Value<'v>) -> Self {
        Parts { name: Some(Part::given(name)), ..self }
    }

    pub fn keyed(self, key: Value<'v>) -> Self {
        Parts { is_keyed: true, ..self.named(key) }
    }

    pub fn is_bare(&self) -> bool {
        self.description.is_none() && self.schema.is_none()
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Copies what `value` defines, as it is now.
    pub(crate) fn snapshot(&self, value: &Value<'v>) -> Parts<'v> {
        let Some(definition) = self.definition(value) else { return Parts::unknown(value.site) };
        let written = |keys: &[&'static str]| {
            let part = self.member_of(&definition, keys)?.part;
            (!part.value.is_nullish() || part.doubt.is_some()).then_some(part)
        };
        // A part that is not written may be in an unknown spread.
        let part = |keys: &[&'static str]| {
            let spread = || keys.iter().find_map(|key| definition.members.get(key).err());
            written(keys).or_else(|| Some(Part::given(Value::unknown(spread()?))))
        };
        let stated = |part: Part<Value<'v>>| Part { key: part.key, value: self.stated(part.value), doubt: part.doubt };
        let static_name = written(&["toolName"]).filter(|_| written(&["name"]).is_some_and(|it| it.value.is_unknown()));
        Parts {
            name: static_name.or_else(|| part(&NAME_KEYS)),
            description: part(&["description"]),
            title: part(&["title"]),
            schema: part(definition.schema_keys()).map(stated),
            output_schema: part(&["outputSchema"]).map(stated),
            annotations: part(&["annotations"]).map(stated),
            ..Parts::default()
        }
    }

    /// Reads what stands between a tool's name and its function: a description, a shape and annotations, each optional.
    pub(crate) fn positional_parts(&self, mut values: &[Value<'v>]) -> Parts<'v> {
        let mut parts = Parts::default();
        let stated = |value: &Value<'v>| Part { key: value.site, value: self.stated(value.clone()), doubt: None };
        if let [first, rest @ ..] = values
            && (matches!(first.kind, Kind::String(_)) || first.is_unknown())
        {
            (parts.description, values) = (Some(Part::given(first.clone())), rest);
        }
        for part in values.iter().filter(|value| !value.is_nullish()).map(stated) {
            match part.value {
                Stated::Json(..) => parts.annotations = Some(part),
                Stated::Shape(ref fields) if fields.0.is_empty() && parts.schema.is_some() => {}
                _ if parts.schema.is_some() => parts.annotations = Some(part),
                _ => parts.schema = Some(part),
            }
        }
        parts
    }

    pub(crate) fn stated(&self, value: Value<'v>) -> Stated<'v> {
        if let Some((Library::AiSdk, name, &[inner, ..])) = self.library_call(&value)
            && SCHEMA_ADAPTERS.contains(&name.as_str())
        {
            return self.stated(self.force(inner));
        }
        let value = self.view(value);
        let Kind::Object(object) = &value.kind else { return Stated::Other(value) };
        if let Some(respelled) = self.respelled(object, value.site) {
            return respelled;
        } else if self.spread_copy(object, value.site).is_some() {
            return Stated::Other(value);
        }
        let is_schema = |field: Lazy<'v>| {
            let field = self.force(field);
            matches!(field.kind, Kind::Schema(_)) || field.is_unknown()
        };
        if object.fields().into_iter().all(|field| is_schema(field.2)) {
            return Stated::Shape(object.clone());
        }
        let mut places = Places::default();
        Stated::Json(self.json_with_gaps(value, &mut places), places)
    }

    pub(crate) fn json_with_gaps(&self, value: Value<'v>, places: &mut Places) -> Json {
        self.known_json(value, false, MAX_JSON_DEPTH, places).unwrap_or_default()
    }

    /// As [`Self::json`], but it leaves out what is unknown. `has_fields` is for the value of `properties`.
    fn known_json(&self, value: Value<'v>, has_fields: bool, depth: usize, places: &mut Places) -> Option<Json> {
        let json = match &value.kind {
            Kind::Undefined => return None,
            Kind::Array(elements) if depth > 0 => Some(
                elements.iter().filter_map(|&it| self.known_json(self.force(it), false, depth - 1, places)).collect(),
            ),
            Kind::Object(object) if depth > 0 => {
                object.doubt().into_iter().for_each(|site| places.lack(site));
                let written =
                    Object(object.0.iter().filter(|it| matches!(it, Member::Field { .. })).cloned().collect());
                let mut field = |(name, field): (Name, Lazy<'v>)| {
                    if has_fields {
                        places.path.push(name.clone());
                        places.fields.push((places.path.clone(), field.site()));
                    }
                    let gaps = places.gaps.len();
                    let json =
                        self.known_json(self.force(field), !has_fields && name == "properties", depth - 1, places);
                    if !has_fields && matches!(&*name, "description" | "title" | "default" | "examples") {
                        places.gaps.truncate(gaps);
                    }
                    places.path.truncate(places.path.len() - usize::from(has_fields));
                    Some((
                        name.to_string(),
                        json.or(has_fields.then(|| json!({})).filter(|_| self.force(field).is_unknown()))?,
                    ))
                };
                let fields = self.entries(Value { site: value.site, kind: Kind::Object(written) }).ok();
                fields.map(|fields| Json::Object(fields.into_iter().filter_map(&mut field).collect()))
            }
            Kind::Array(_) | Kind::Object(_) => None,
            _ => self.json(&value),
        };
        if json.is_none() {
            places.lack(value.site);
        }
        json
    }
}
