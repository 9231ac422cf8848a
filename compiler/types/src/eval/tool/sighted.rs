//! From what a survey sees to tools with their schemas.

use std::collections::VecDeque;
use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};
use toolc_syntax::Name;

use super::exported::SchemaSource;
use crate::constants::{Kind, Limit, Respelling, SchemaGap, Seen, SurveyNotes, Value};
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
    has_pipe: FxHashMap<SchemaId, bool>,
}

/// One schema, or the fields of a shape.
type SchemaKey = Vec<(Option<Name>, SchemaId)>;

#[derive(Clone, Default)]
struct Converted {
    json: Option<Arc<RawValue>>,
    fields: Fields,
    gaps: Arc<[SchemaGap]>,
    faults: Vec<Fault>,
}

/// What the run of one statement has shown.
pub struct Survey {
    pub tools: Vec<Sighting>,
    /// The functions and classes that lead to a tool, and that the code itself has called.
    pub entered: Vec<Site>,
    pub notes: SurveyNotes,
    /// It declares a name for a server's method or for the handle of a tool, through which other statements may act.
    pub is_shared: bool,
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
    pub gaps: Arc<[SchemaGap]>,
    pub output_schema: Option<Arc<RawValue>>,
    /// What can't be known of it.
    pub doubts: Vec<Fault>,
    /// The functions and classes that were given unknown arguments to reach it.
    pub assumed: Vec<Site>,
    /// The names that were read from objects on the way to it, each with the place of its key.
    pub names_read: Vec<(Site, Site)>,
    /// The members of an assumed instance that were read on the way to it.
    pub members_read: Vec<Name>,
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
        Surveyor { evaluator, converted: FxHashMap::default(), has_pipe: FxHashMap::default() }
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
        let is_shared = self.evaluator.constants.is_shared(file, position);
        Survey { tools, entered: surveyed.entered, notes: surveyed.notes, is_shared, limit }
    }

    /// What the default export of a config has at `path`, or the place that keeps that from being known.
    pub fn setting(&self, file: FileId, path: &[&str]) -> Option<Result<Json, Site>> {
        let constants = &self.evaluator.constants;
        let (site, config) = constants.export(file, "default")?;
        let read = |value, name: &&str| Some(constants.member(value, name, site)).filter(|it| !it.is_nullish());
        let value = path.iter().try_fold(config, read)?;
        Some(constants.json(&value).ok_or(value.site))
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
        let (is_described, (assumed, names_read, members_read)) = (parts.description.is_some(), Default::default());
        let mut tool = self.sighting(Seen { form: ToolForm::Made, site, parts, assumed, names_read, members_read });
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

    fn sighting(&mut self, Seen { form, site, parts, assumed, names_read, members_read }: Seen<'e>) -> Sighting {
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
                Stated::Shape(_) | Stated::Respelled(_) => (None, vec![part.key]),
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
                    || self.evaluator.constants.conversion(id).is_some()
                    || schema.rules().has_loose_types && !schema.effects.is_empty()
            }
            Stated::Json(..) | Stated::Respelled(_) => true,
            _ => false,
        });
        let schema_doubts = doubts.len();
        let input = parts.schema.map(|part| (part.key, self.schema(part, Side::Sent, &mut doubts)));
        let is_schema_whole = doubts.len() == schema_doubts;
        let output_schema = parts.output_schema.and_then(|part| self.schema(part, Side::Output, &mut doubts).json);
        if let Some(site) = parts.unseen_wrapper {
            let message = "this function can't be followed, and may change the tools that it is given";
            let help = "call the server's own method, or a function that is declared or imported by name";
            doubts.push(Fault::new(FaultKind::UnreadSchema, message, help).at(site));
        }
        doubts.extend(parts.spoiled.map(|it| unknown("what this code changes", it)));
        let (schema_site, input) = input.unzip();
        let (parameters, fields, gaps) = match input {
            Some(Converted { json: Some(json), fields, gaps, .. }) => (json, fields, gaps),
            Some(_) => (raw(&json!({ "type": "object" })), Fields::default(), [SchemaGap::everywhere()].into()),
            None => (raw(&json!({ "type": "object", "properties": {} })), Fields::default(), Arc::default()),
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
            gaps,
            output_schema,
            doubts,
            assumed,
            names_read,
            members_read,
        }
    }

    fn schema(&mut self, mut part: Part<Stated<'e>>, mut side: Side, doubts: &mut Vec<Fault>) -> Converted {
        let subject = if side == Side::Sent { "this part of the schema" } else { "this part of the output schema" };
        doubts.extend(part.doubt.map(|it| unknown(subject, it)));
        let constants = &self.evaluator.constants;
        constants.renew_budget();
        if let Stated::Other(Value { kind: Kind::Schema(id), .. }) = &mut part.value
            && let Some(conversion) = constants.conversion(*id)
        {
            *id = conversion.schema;
            doubts.extend(conversion.taken.map(|it| unknown("what is done to this part of the JSON Schema", it)));
            // The two sides differ in nothing else but their spelling.
            if conversion.is_of_output && *self.has_pipe.entry(*id).or_insert_with(|| constants.has_pipe(*id)) {
                side = Side::Output;
            }
        }
        let id_of = |value: &Value| if let Kind::Schema(id) = value.kind { Some(id) } else { None };
        let (key, source) = match part.value {
            Stated::Json(json, places) => {
                doubts.extend(places.unknown.into_iter().map(|it| unknown(subject, it)));
                return Converted {
                    json: Some(raw(&json)),
                    fields: places.fields.into(),
                    gaps: places.gaps.into(),
                    faults: Vec::new(),
                };
            }
            Stated::Respelled(respelling) => {
                doubts.extend(respelling.places.unknown.iter().map(|&it| unknown(subject, it)));
                let value = Stated::Other(Value { site: part.key, kind: Kind::Schema(respelling.copy) });
                return self.schema(Part { key: part.key, value, doubt: None }, side, doubts).respelled(&respelling);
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
        let mut converted = match source {
            _ if let Some(known) = key.as_ref().and_then(|key| self.converted.get(key)) => known.clone(),
            SchemaSource::Json(json) => Converted { json: Some(raw(&json)), ..Converted::default() },
            SchemaSource::Read(id) => match self.convert(id, side) {
                whole if whole.faults.is_empty() => whole,
                lacking => Converted { gaps: self.evaluator.constants.gaps_in(id).into(), ..lacking },
            },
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
        doubts.extend(converted.faults.drain(..).map(|it| Fault { origin: it.origin.or(origin), ..it }));
        converted
    }

    fn convert(&mut self, id: SchemaId, side: Side) -> Converted {
        // A new evaluator, since one reports each loss only once, and every tool that has the loss needs the report.
        let fresh = Evaluator::new(self.evaluator.host, self.evaluator.arena);
        self.evaluator.constants = std::mem::replace(&mut self.evaluator, fresh).constants;
        let mut converted = match self.evaluator.listed_schema(id, side) {
            Ok((json, shape)) => {
                Converted { json: Some(json.into()), fields: fields_of(&shape), ..Converted::default() }
            }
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

impl Converted {
    fn respelled(self, respelling: &Respelling) -> Converted {
        let json =
            self.json.and_then(|it| serde_json::from_str(it.get()).ok()).map(|it| raw(&respelling.applied_to(it)));
        let kept = self.fields.iter().filter(|_| !respelling.replaces("properties"));
        let fields = kept.chain(&respelling.places.fields).cloned().collect();
        Converted { json, fields, gaps: self.gaps.iter().chain(&respelling.places.gaps).cloned().collect(), ..self }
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
