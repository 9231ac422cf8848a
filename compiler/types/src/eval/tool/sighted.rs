//! From what a survey sees to tools with their schemas.

use std::collections::VecDeque;

use bumpalo::Bump;
use serde_json::{Value as Json, json};
use toolc_syntax::Name;

use super::exported::Source;
use crate::constants::{Kind, Limit, Seen, Value};
use crate::definition::{Part, Parts, Stated};
use crate::eval::Evaluator;
use crate::eval::schemas::excuse_losses;
use crate::libraries::{Form, Reader, Side};
use crate::refine::{Leniency, hold_fields_to_indexes, prune, settle_brands};
use crate::{
    Fault, FaultKind, FileId, Host, Node, Note, Origin, Shape, Site, ToolForm, write_output_schema, write_schema,
};

/// Finds the tools in the top-level statements of any program. The thread needs a stack of
/// [`toolc_syntax::STACK_BYTES`].
pub struct Surveyor<'e, 'h: 'e>(Evaluator<'e, 'h>);

/// What the run of one statement has shown.
pub struct Survey {
    pub tools: Vec<Sighting>,
    /// The functions and classes that lead to a tool, and that the code itself has called.
    pub entered: Vec<Site>,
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
    pub parameters: Json,
    pub schema_site: Option<Site>,
    /// Where each field of the input is written, with the names that lead to it.
    pub fields: Fields,
    /// The schema is a library's, and no plain object.
    pub has_wrapped_root: bool,
    pub output_schema: Option<Json>,
    /// What can't be known of it.
    pub doubts: Vec<Fault>,
    /// The functions and classes that were given unknown arguments to reach it.
    pub assumed: Vec<Site>,
    /// The names that were read from objects on the way to it, each with the place of its key.
    pub names_read: Vec<(Site, Site)>,
}

type Fields = Vec<(Vec<Name>, Site)>;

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
        Surveyor(evaluator)
    }

    /// Whether the statement at `position` in the file's code may define or register a tool, or mentions one of
    /// `wanted`. It must be asked before the statement is run.
    pub fn leads(&self, file: FileId, position: usize, wanted: &[Name]) -> bool {
        self.0.constants.find_leads(file, position, wanted)
    }

    pub fn run(&mut self, file: FileId, position: usize) -> Survey {
        let surveyed = self.0.constants.survey_statement(file, position);
        let limit = self.0.constants.limit();
        let tools = surveyed.tools.into_iter().map(|seen| self.sighting(seen)).collect();
        Survey { tools, entered: surveyed.entered, limit }
    }

    /// The tool of a file that exports its function as `default`, beside its `metadata` and its `schema`.
    pub fn exported(&mut self, file: FileId) -> Option<Sighting> {
        let constants = &self.0.constants;
        let (site, _) = constants.export(file, "default").filter(|it| it.1.may_be_function())?;
        let stated = |name| {
            let (key, value) = constants.export(file, name)?;
            Some(Part { key, value: constants.stated(value), doubt: None })
        };
        let metadata = constants.export(file, "metadata").map(|it| constants.parts_of(it.1)).unwrap_or_default();
        let parts = Parts { schema: stated("schema"), output_schema: stated("outputSchema"), ..metadata };
        Some(self.sighting(Seen { form: ToolForm::Made, site, parts, assumed: Vec::new(), names_read: Vec::new() }))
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
                let schema = self.0.constants.schemas.get(id);
                !matches!(schema.form, Form::Object { .. })
                    || schema.rules().has_loose_types && !schema.effects.is_empty()
            }
            _ => false,
        });
        let input = parts.schema.map(|part| (part.key, self.schema(part, Side::Sent, &mut doubts)));
        let output_schema = parts.output_schema.and_then(|part| self.schema(part, Side::Output, &mut doubts).0);
        if let Some(site) = parts.unseen_wrapper {
            let message = "this function can't be followed, and may change the tools that it is given";
            let help = "call the server's own method, or a function that is declared or imported by name";
            doubts.push(Fault::new(FaultKind::UnreadSchema, message, help).at(site));
        }
        doubts.extend(parts.spoiled.map(|it| unknown("what this code changes", it)));
        let (parameters, schema_site, fields) = match input {
            Some((key, (json, fields))) => (json.unwrap_or_else(|| json!({ "type": "object" })), Some(key), fields),
            None => (json!({ "type": "object", "properties": {} }), None, Vec::new()),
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
            output_schema,
            doubts,
            assumed,
            names_read,
        }
    }

    fn schema(&mut self, part: Part<Stated<'e>>, side: Side, doubts: &mut Vec<Fault>) -> (Option<Json>, Fields) {
        let subject = if side == Side::Sent { "this part of the schema" } else { "this part of the output schema" };
        doubts.extend(part.doubt.map(|it| unknown(subject, it)));
        // An evaluator tells of each loss once, and every tool that has it must hear.
        let fresh = Evaluator::new(self.0.host, self.0.arena);
        self.0.constants = std::mem::replace(&mut self.0, fresh).constants;
        let evaluator = &mut self.0;
        evaluator.constants.renew_budget();
        let source = match part.value {
            Stated::Json(json, places) => {
                doubts.extend(places.unknown.into_iter().map(|it| unknown(subject, it)));
                return (Some(json), places.fields);
            }
            Stated::Shape(fields) => {
                let reader = fields.fields().into_iter().find_map(|it| match evaluator.constants.force(it.2).kind {
                    Kind::Schema(id) => Some(evaluator.constants.schemas.get(id).reader),
                    _ => None,
                });
                evaluator.bare_shape(&fields, reader.unwrap_or(Reader::ANY), part.key)
            }
            Stated::Other(value) => evaluator.source_of(value),
        };
        let written = match source {
            Source::Json(json) => return (Some(json), Vec::new()),
            Source::Read(id) => evaluator.listed_schema(id, side),
            Source::Unknown(value) => Err(vec![unknown(subject, value.site)]),
            Source::Invalid(_) => Err(vec![unknown(subject, part.key)]),
        };
        let (written, mut faults) = written.map_or_else(|faults| (None, faults), |it| (Some(it), Vec::new()));
        excuse_losses(&mut evaluator.warnings);
        let is_loss = |it: &Fault| matches!(it.kind, FaultKind::UnreadSchema | FaultKind::NotSendable);
        faults.extend(evaluator.warnings.drain(..).filter(is_loss));
        let origin = Some(Origin::Node(part.key));
        doubts.extend(faults.into_iter().map(|it| Fault { origin: it.origin.or(origin), ..it }));
        written.map_or((None, Vec::new()), |(json, shape)| (Some(json), fields_of(&shape)))
    }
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
    fields
}

impl Evaluator<'_, '_> {
    /// As its library would list it, which knows nothing of comments.
    fn listed_schema(&mut self, id: crate::libraries::SchemaId, side: Side) -> Result<(Json, Shape), Vec<Fault>> {
        let root = self.schema_type(id, side);
        let mut shape = self.shape(root)?;
        for node in &mut shape.nodes {
            if let Node::Noted { note: note @ Note::Comment(_), .. } = node {
                *note = Note::Facets(Default::default());
            }
        }
        settle_brands(&mut shape);
        hold_fields_to_indexes(&mut shape);
        for left_out in prune(&mut shape, Leniency::Everywhere, &mut self.warnings) {
            let message = format!("JSON has no `{}`, and libraries differ in how they list one", left_out.name);
            self.warnings.push(Fault::new(FaultKind::NotSendable, message, "accept what JSON has, and convert it"));
        }
        let written = if side == Side::Sent { write_schema(&shape, 0) } else { write_output_schema(&shape, 0) }?;
        self.warnings.extend(written.warnings);
        let too_deep = |_| vec![Fault::new(FaultKind::TooLarge, "this schema nests too deeply to list", "flatten it")];
        Ok((serde_json::from_str(&written.text).map_err(too_deep)?, shape))
    }
}
