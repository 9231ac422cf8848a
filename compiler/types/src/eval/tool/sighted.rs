//! From what a survey sees to tools with their schemas.

use std::collections::VecDeque;
use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};
use toolc_syntax::Name;

use super::exported::SchemaSource;
use crate::constants::{Kind, Limit, Seen, Value};
use crate::definition::{Part, Parts, Stated};
use crate::eval::Evaluator;
use crate::eval::schemas::excuse_losses;
use crate::libraries::{Form, Reader, SchemaId, Side};
use crate::refine::{Leniency, hold_keys_to_indexes, prune, settle_brands};
use crate::{
    Fault, FaultKind, FileId, Host, Node, Note, Origin, Shape, Site, ToolForm, write_output_schema, write_schema,
};

/// Finds the tools in the top-level statements of any program. The thread needs a stack of
/// [`toolc_syntax::STACK_BYTES`].
pub struct Surveyor<'e, 'h: 'e> {
    evaluator: Evaluator<'e, 'h>,
    /// A tool is sighted several times, and tools share schemas.
    converted: FxHashMap<(SchemaKey, Side), Converted>,
}

/// One schema, or the fields of a shape.
type SchemaKey = Vec<(Option<Name>, SchemaId)>;

#[derive(Clone, Default)]
struct Converted {
    json: Option<Arc<RawValue>>,
    fields: Fields,
    faults: Vec<Fault>,
}

/// What the run of one statement has shown.
pub struct Survey {
    pub tools: Vec<Sighting>,
    /// The functions and classes that lead to a tool, and that the code itself has called.
    pub entered: Vec<Site>,
    /// Where a server's own method is replaced by one that may change each tool.
    pub patches: Vec<Site>,
    /// What ended the run early.
    pub limit: Option<(Limit, Site)>,
}

#[derive(Clone)]
pub struct Sighting {
    pub form: ToolForm,
    /// Of the call, the object or the class that makes it a tool.
    pub site: Site,
    pub name: Naming,
    pub description: String,
    pub description_site: Option<Site>,
    pub title: Option<String>,
    pub annotations: Option<Json>,
    pub parameters: Arc<RawValue>,
    pub schema_site: Option<Site>,
    /// Where each field of the input is written, with the names that lead to it.
    pub fields: Fields,
    /// The schema is neither a shape nor a library's plain object.
    pub has_wrapped_root: bool,
    pub is_schema_whole: bool,
    pub output_schema: Option<Arc<RawValue>>,
    /// What can't be known of it.
    pub doubts: Vec<Fault>,
    /// The functions and classes that were given unknown arguments to reach it.
    pub assumed: Vec<Site>,
    /// The names that were read from objects on the way to it, each with the place of its key.
    pub names_read: Vec<(Site, Site)>,
}

type Fields = Arc<[(Vec<Name>, Site)]>;

#[derive(Clone)]
pub enum Naming {
    /// With the places of the text, and of the key or the argument that gives it.
    Known {
        name: Name,
        text: Site,
        key: Site,
        is_key: bool,
    },
    Unknown(Site),
    Absent,
}

const WRITE_IT_OUT: &str = "build it from constants, and from the project's own functions";

fn unknown(subject: &str, site: Site) -> Fault {
    let message = format!("{subject} can't be known without running the code");
    Fault::new(FaultKind::UnreadSchema, message, WRITE_IT_OUT).at(site)
}

impl<'e, 'h: 'e> Surveyor<'e, 'h> {
    pub fn new(host: &'e dyn Host<'h>, arena: &'e Bump) -> Self {
        let mut evaluator = Evaluator::new(host, arena);
        evaluator.constants.begin_surveys();
        Surveyor { evaluator, converted: FxHashMap::default() }
    }

    /// Whether the statement at `position` in the file's code may define or register a tool, or mentions one of
    /// `wanted`. It must be asked before the statement is run.
    pub fn leads(&self, file: FileId, position: usize, wanted: &[Name]) -> bool {
        self.evaluator.constants.find_leads(file, position, wanted)
    }

    pub fn run(&mut self, file: FileId, position: usize) -> Survey {
        let surveyed = self.evaluator.constants.survey_statement(file, position);
        let limit = self.evaluator.constants.limit();
        let tools = surveyed.tools.into_iter().map(|seen| self.sighting(seen)).collect();
        Survey { tools, entered: surveyed.entered, patches: surveyed.patches, limit }
    }

    /// The tool that xmcp makes of a file which exports its function as `default`, beside its `metadata` and its `schema`.
    pub fn exported(&mut self, file: FileId, stem: &str) -> Option<Sighting> {
        let constants = &self.evaluator.constants;
        let (site, _) = constants.export(file, "default").filter(|it| it.1.may_be_function())?;
        let stated = |name| {
            let (key, value) = constants.export(file, name)?;
            Some(Part { key, value: constants.stated(value), doubt: None })
        };
        let metadata = constants.export(file, "metadata").map(|it| constants.snapshot(&it.1)).unwrap_or_default();
        let parts = Parts { schema: stated("schema"), output_schema: stated("outputSchema"), ..metadata };
        let (is_described, assumed, names_read) = (parts.description.is_some(), Vec::new(), Vec::new());
        let mut tool = self.sighting(Seen { form: ToolForm::Made, site, parts, assumed, names_read });
        if let Naming::Absent = tool.name {
            tool.name = Naming::Known { name: stem.into(), text: site, key: site, is_key: false };
        }
        if !is_described {
            tool.description = "No description provided".into();
        }
        if let (Naming::Known { name, .. }, Json::Object(fields)) =
            (&tool.name, tool.annotations.get_or_insert(json!({})))
        {
            tool.title = fields.entry("title").or_insert(name.as_str().into()).as_str().map(str::to_owned);
        }
        Some(tool)
    }

    fn sighting(&mut self, Seen { form, site, parts, assumed, names_read }: Seen<'e>) -> Sighting {
        let mut doubts = Vec::new();
        let mut text = |part: &Option<Part<Value>>, subject: &str| {
            let part = part.as_ref()?;
            let text = if let Kind::String(text) = &part.value.kind { Some(text.to_string()) } else { None };
            doubts.extend(part.doubt.or(text.is_none().then_some(part.value.site)).map(|it| unknown(subject, it)));
            text
        };
        let name = match (text(&parts.name, "the name"), &parts.name) {
            (Some(name), Some(Part { key, value, .. })) => {
                Naming::Known { name: name.into(), text: value.site, key: *key, is_key: parts.is_keyed }
            }
            (_, Some(part)) => Naming::Unknown(part.value.site),
            (_, None) => Naming::Absent,
        };
        let description = text(&parts.description, "this part of the description").unwrap_or_default();
        let title = text(&parts.title, "this part of the title");
        let annotations = parts.annotations.and_then(|part| {
            let (json, mut gaps) = match part.value {
                Stated::Json(json, places) => (Some(json), places.unknown),
                Stated::Shape(fields) if fields.0.is_empty() => (Some(json!({})), Vec::new()),
                Stated::Shape(_) => (None, vec![part.key]),
                Stated::Other(value) => (None, vec![value.site]),
            };
            gaps.extend(part.doubt);
            doubts.extend(gaps.into_iter().map(|it| unknown("this part of the annotations", it)));
            json
        });
        let has_wrapped_root = parts.schema.as_ref().is_some_and(|part| match part.value {
            Stated::Other(Value { kind: Kind::Schema(id), .. }) => {
                let schema = self.evaluator.constants.schemas.get(id);
                !matches!(schema.form, Form::Object { .. })
                    || schema.rules().has_loose_types && !schema.effects.is_empty()
            }
            Stated::Json(..) => true,
            _ => false,
        });
        let schema_doubts = doubts.len();
        let input = parts.schema.map(|part| (part.key, self.schema(part, Side::Sent, &mut doubts)));
        let is_schema_whole = doubts.len() == schema_doubts;
        let output_schema = parts.output_schema.and_then(|part| self.schema(part, Side::Output, &mut doubts).0);
        if let Some(site) = parts.unseen_wrapper {
            let message = "this function can't be followed, and may change the tools that it is given";
            let help = "call the server's own method, or a function that is declared or imported by name";
            doubts.push(Fault::new(FaultKind::UnreadSchema, message, help).at(site));
        }
        doubts.extend(parts.spoiled.map(|it| unknown("what this code changes", it)));
        let (parameters, schema_site, fields) = match input {
            Some((key, (json, fields))) => {
                (json.unwrap_or_else(|| raw(&json!({ "type": "object" }))), Some(key), fields)
            }
            None => (raw(&json!({ "type": "object", "properties": {} })), None, Fields::default()),
        };
        let description_site = parts.description.map(|part| part.value.site);
        Sighting {
            form,
            site,
            name,
            description,
            description_site,
            title,
            annotations,
            parameters,
            schema_site,
            fields,
            has_wrapped_root,
            is_schema_whole,
            output_schema,
            doubts,
            assumed,
            names_read,
        }
    }

    fn schema(
        &mut self,
        part: Part<Stated<'e>>,
        side: Side,
        doubts: &mut Vec<Fault>,
    ) -> (Option<Arc<RawValue>>, Fields) {
        let subject = if side == Side::Sent { "this part of the schema" } else { "this part of the output schema" };
        doubts.extend(part.doubt.map(|it| unknown(subject, it)));
        let constants = &self.evaluator.constants;
        constants.renew_budget();
        let id_of = |value: &Value| if let Kind::Schema(id) = value.kind { Some(id) } else { None };
        let (key, source) = match part.value {
            Stated::Json(json, places) => {
                doubts.extend(places.unknown.into_iter().map(|it| unknown(subject, it)));
                return (Some(raw(&json)), places.fields.into());
            }
            Stated::Shape(shape) => {
                let fields = Vec::from_iter(shape.fields().into_iter().map(|it| (it.0, id_of(&constants.force(it.2)))));
                let reader =
                    fields.iter().find_map(|it| it.1).map_or(Reader::ANY, |id| constants.schemas.get(id).reader);
                let key: Option<Vec<_>> = fields.iter().map(|&(name, id)| Some((Some(name.clone()), id?))).collect();
                (key.filter(|_| shape.doubt().is_none()), self.evaluator.bare_shape(&shape, reader, part.key))
            }
            Stated::Other(value) => (id_of(&value).map(|id| vec![(None, id)]), self.evaluator.source_of(value)),
        };
        let failure = |site| Converted { faults: vec![unknown(subject, site)], ..Converted::default() };
        let key = key.map(|key| (key, side));
        let converted = match source {
            _ if let Some(known) = key.as_ref().and_then(|key| self.converted.get(key)) => known.clone(),
            SchemaSource::Json(json) => Converted { json: Some(raw(&json)), ..Converted::default() },
            SchemaSource::Read(id) => self.convert(id, side),
            SchemaSource::Unknown(value) => failure(value.site),
            SchemaSource::Invalid(_) => {
                return {
                    doubts.push(unknown(subject, part.key));
                    Default::default()
                };
            }
        };
        self.converted.extend(key.map(|key| (key, converted.clone())));
        let origin = Some(Origin::Node(part.key));
        doubts.extend(converted.faults.into_iter().map(|it| Fault { origin: it.origin.or(origin), ..it }));
        (converted.json, converted.fields)
    }

    fn convert(&mut self, id: SchemaId, side: Side) -> Converted {
        // A new evaluator, since one reports each loss only once, and every tool that has the loss needs the report.
        let fresh = Evaluator::new(self.evaluator.host, self.evaluator.arena);
        self.evaluator.constants = std::mem::replace(&mut self.evaluator, fresh).constants;
        let mut converted = match self.evaluator.listed_schema(id, side) {
            Ok((json, shape)) => Converted { json: Some(json.into()), fields: fields_of(&shape), faults: Vec::new() },
            // If only the checker could tell the schema's output, its input is shown as the nearest thing.
            Err(faults) if side == Side::Output && faults.iter().all(|it| it.kind == FaultKind::Declined) => {
                let mut taken = self.convert(id, Side::Sent);
                if taken.faults.is_empty() {
                    let cause = unknown("the result of this schema", self.evaluator.constants.schemas.get(id).site);
                    taken
                        .faults
                        .push(Fault { origin: faults.iter().find_map(|it| it.origin).or(cause.origin), ..cause });
                }
                return taken;
            }
            Err(faults) => Converted { faults, ..Converted::default() },
        };
        excuse_losses(&mut self.evaluator.warnings);
        let is_loss = |it: &Fault| matches!(it.kind, FaultKind::UnreadSchema | FaultKind::NotSendable);
        converted.faults.extend(self.evaluator.warnings.drain(..).filter(is_loss));
        converted
    }
}

fn raw(json: &Json) -> Arc<RawValue> {
    to_raw_value(json).expect("it is JSON").into()
}

/// A part that several fields share is listed under the first.
fn fields_of(shape: &Shape) -> Fields {
    let (mut fields, mut seen) = (Vec::new(), vec![false; shape.nodes.len()]);
    let mut pending = VecDeque::from([(shape.root, Vec::new())]);
    while let Some((id, path)) = pending.pop_front() {
        if std::mem::replace(&mut seen[id.0 as usize], true) {
            continue;
        }
        match shape.node(id) {
            Node::Object { fields: own, indexes } => {
                for field in own {
                    let path = [&path[..], std::slice::from_ref(&field.name)].concat();
                    if let Some(Origin::Node(site)) = field.origin {
                        fields.push((path.clone(), site));
                    }
                    pending.push_back((field.shape, path));
                }
                pending.extend(indexes.iter().map(|index| (index.value, path.clone())));
            }
            Node::Array(part) | Node::Noted { shape: part, .. } => pending.push_back((*part, path)),
            Node::Union(parts) | Node::Tuple { elements: parts, .. } => {
                pending.extend(parts.iter().map(|&part| (part, path.clone())));
            }
            _ => {}
        }
    }
    fields.into()
}

impl Evaluator<'_, '_> {
    /// As its library would list it, which knows nothing of comments.
    fn listed_schema(&mut self, id: SchemaId, side: Side) -> Result<(Box<RawValue>, Shape), Vec<Fault>> {
        let root = self.schema_type(id, side);
        let mut shape = self.shape(root)?;
        for node in &mut shape.nodes {
            if let Node::Noted { note: note @ Note::Comment(_), .. } = node {
                *note = Note::Facets(Default::default());
            }
        }
        settle_brands(&mut shape);
        hold_keys_to_indexes(&mut shape);
        for left_out in prune(&mut shape, Leniency::Everywhere, &mut self.warnings) {
            let message = format!("JSON has no `{}`, and libraries differ in how they list one", left_out.name);
            self.warnings.push(Fault::new(FaultKind::NotSendable, message, "accept what JSON has, and convert it"));
        }
        let written = if side == Side::Sent { write_schema(&shape, None) } else { write_output_schema(&shape, None) }?;
        self.warnings.extend(written.warnings);
        Ok((RawValue::from_string(written.text).expect("the writer writes JSON"), shape))
    }
}
