//! The schema that a tool exports.

use std::rc::Rc;

use serde_json::Value as Json;

use super::written::written_parameters;
use crate::constants::{Kind, Library, Object, Value};
use crate::eval::Evaluator;
use crate::libraries::{Form, READ_LIBRARIES, Reader, SCHEMA_ADAPTERS, Schema, SchemaId, Side};
use crate::refine::subordinate_comments;
use crate::{
    CallForm, Checked, Derived, Exported, Fault, FaultKind, Invocation, Node, Parameters, Reading, SchemaKind, Setting,
    Site,
};

const FORMS: &str = "export a Standard Schema, an object of them, or a JSON Schema";

/// What an exported value turns out to be.
pub(super) enum SchemaSource<'e> {
    Read(SchemaId),
    Json(Json),
    /// It holds the part that can't be known.
    Unknown(Value<'e>),
    Invalid(Fault),
}

impl<'e> Evaluator<'e, '_> {
    /// An object with `run` may have a `schema` that means something else, such as that of a database.
    pub(super) fn may_be_schema(&mut self, setting: &Setting<'e>) -> bool {
        let is_other = match setting.value.kind {
            _ if setting.member.is_none() || setting.value.is_unknown() => false,
            Kind::Object(_) | Kind::Schema(_) => false,
            // Under the other names, it is the AI SDK's lazy form.
            Kind::Function(_) => setting.member == Some("schema"),
            _ => true,
        };
        if is_other {
            let message = format!(
                "`{}` is {}, so it validates nothing",
                setting.member.unwrap_or_default(),
                setting.value.noun()
            );
            self.warn(Fault::new(FaultKind::UnseenSchema, message, FORMS).at(setting.site));
        }
        !is_other
    }

    pub(super) fn exported_schema(
        &mut self,
        schema: &Setting<'e>,
        call: Option<Invocation>,
        checked: Option<&Checked>,
    ) -> Derived {
        let (reading, parameters) = self.read_schema(schema, call, checked);
        Derived {
            exported: Some(Exported { site: schema.site, member: schema.member, reading }),
            ..Derived::new(call, parameters)
        }
    }

    fn read_schema(
        &mut self,
        schema: &Setting<'e>,
        call: Option<Invocation>,
        checked: Option<&Checked>,
    ) -> (Reading, Result<Parameters, Vec<Fault>>) {
        let source = match &schema.value.kind {
            // The MCP SDK's way to say that a tool has no arguments.
            Kind::Object(fields) if fields.0.is_empty() => self.bare_shape(fields, Reader::ANY, schema.site),
            _ => self.source_of(schema.value.clone()),
        };
        let unknown = match source {
            SchemaSource::Invalid(fault) => return (Reading::Whole, Err(vec![fault])),
            SchemaSource::Json(json) => return (Reading::Whole, written_parameters(json, schema.site)),
            SchemaSource::Read(id) => {
                let root = self.schema_type(id, Side::Sent);
                let parameters = self.shape(root).map(|mut shape| {
                    subordinate_comments(&mut shape, &mut self.warnings);
                    Parameters::Shape(shape)
                });
                let is_whole = self.warnings.iter().all(|warning| warning.kind != FaultKind::UnreadSchema);
                return (if is_whole { Reading::Whole } else { Reading::Partial }, parameters);
            }
            SchemaSource::Unknown(value) => value,
        };
        let subject =
            self.constants.other_library(&unknown).map_or("this schema".into(), |it| format!("this {it} schema"));
        let parameters = match unknown.kind {
            Kind::Broken(file) => self.broken(file).map_err(|fault| vec![fault.to_fault(None, Vec::new())]),
            // The SDK takes only schemas that have a JSON form, and its types don't keep their input.
            _ if call.is_some_and(|call| call.form == CallForm::AiSdk) => Ok(self.unseen(schema.site, &subject)),
            _ if self.lacks_checker => Ok(self.unseen(schema.site, &subject)),
            _ => self.typed_schema(schema.site, &subject, checked),
        };
        (Reading::TypeOnly, parameters)
    }

    /// Whether `value` is surely a JSON Schema, though not one that is written out.
    pub(super) fn is_unknown_json(&self, value: &Value<'e>) -> bool {
        let object = match (&value.kind, self.constants.library_call(value)) {
            (Kind::Object(object), _) => object,
            (_, Some((Library::Read(reader), ..))) => return reader.rules().is_json,
            (&Kind::Schema(id), _) => {
                return self.constants.schemas.get(id).rules().is_json
                    && matches!(self.read_source(id), SchemaSource::Unknown(_));
            }
            _ => return false,
        };
        let has_type = |it| matches!(self.constants.force(it).kind, Kind::String(_));
        object.get_written("type").is_ok_and(|it| it.is_some_and(has_type)) && self.constants.json(value).is_none()
    }

    /// For a schema of which only the checker can tell anything.
    pub(super) fn typed_schema(
        &mut self,
        site: Site,
        subject: &str,
        checked: Option<&Checked>,
    ) -> Result<Parameters, Vec<Fault>> {
        let Some(checked) = checked else {
            let message = format!("the input type of {subject} needs TypeScript's checker");
            return Err(vec![
                Fault::new(
                    FaultKind::Declined,
                    message,
                    format!("write the schema with {READ_LIBRARIES}, or as a JSON Schema"),
                )
                .at(site),
            ]);
        };
        let is_any = |shape: &crate::Shape| *shape.node(shape.root) == Node::Any;
        match (checked.schema, &checked.shape) {
            (Some(SchemaKind::Invalid), _) => Err(vec![not_a_schema(site)]),
            (Some(SchemaKind::AiSdk), _) => Ok(self.unseen(site, subject)),
            (Some(SchemaKind::StandardWithJson), Ok(shape)) if is_any(shape) => Ok(self.unseen(site, subject)),
            (Some(SchemaKind::Json), Ok(shape))
                if is_any(shape) || shape.nodes.iter().any(|it| matches!(it, Node::NotJson { .. })) =>
            {
                Ok(self.unseen(site, subject))
            }
            (_, Err(faults)) => Err(faults.clone()),
            (kind, Ok(shape)) => {
                let is_shown = kind != Some(SchemaKind::Standard);
                let loser = if is_shown { "`tools.json` shows" } else { "a model sees" };
                let message = format!("{subject} is known only when it runs, so {loser} only its input type");
                let help = format!(
                    "calls are still validated; to show its bounds too, write it with {READ_LIBRARIES}, or as a JSON Schema"
                );
                self.warn(Fault::new(FaultKind::UnseenSchema, message, help).at(site));
                Ok(Parameters::Shape(self.annotated(shape.clone(), None, Side::Input)))
            }
        }
    }

    fn unseen(&mut self, site: Site, subject: &str) -> Parameters {
        let message = format!("{subject} is known only when it runs, so `tools.json` has no `parameters` for it");
        let help = format!(
            "a server shows it; to have it in `tools.json` too, write it with {READ_LIBRARIES}, or as a JSON Schema"
        );
        self.warn(Fault::new(FaultKind::UnseenSchema, message, help).at(site));
        Parameters::Unseen
    }

    pub(super) fn source_of(&mut self, value: Value<'e>) -> SchemaSource<'e> {
        if let Some((Library::AiSdk, name, &[inner, ..])) = self.constants.library_call(&value)
            && SCHEMA_ADAPTERS.contains(&name.as_str())
            && let inner @ (SchemaSource::Read(_) | SchemaSource::Json(_)) = self.source_of(self.constants.force(inner))
        {
            return inner;
        }
        match &value.kind {
            &Kind::Schema(id) => self.read_source(id),
            Kind::Object(object) if let Some(copy) = self.constants.spread_copy(object, value.site) => {
                self.read_source(self.constants.schemas.add(copy))
            }
            Kind::Object(object) => self.object_source(object, &value),
            // The SDK's lazy form.
            Kind::Function(Some(closure)) if closure.signature.parameters.is_empty() => SchemaSource::Unknown(value),
            _ if value.is_unknown() => SchemaSource::Unknown(value),
            _ => SchemaSource::Invalid(invalid(&format!("is {}, which is not a schema", value.noun()), value.site)),
        }
    }

    /// If the schema's root can't be read, it counts as unknown, so that the checker is asked for its type.
    fn read_source(&self, id: SchemaId) -> SchemaSource<'e> {
        let mut schema = self.constants.schemas.get(id);
        for _ in 0..64 {
            schema = match schema.form {
                Form::Unread(ref cause) => return SchemaSource::Unknown(Value::clone(cause)),
                Form::Pipe(first, second) => {
                    self.constants.part(&schema, self.constants.sent_stages(&schema, first, second)[0])
                }
                Form::Wrapped(_, inner) => self.constants.part(&schema, inner),
                Form::Deferred(function) => self.constants.schemas.get(self.constants.deferred(&schema, function)),
                _ => break,
            };
        }
        SchemaSource::Read(id)
    }

    /// A bare shape, or a JSON Schema.
    fn object_source(&mut self, object: &Object<'e>, whole: &Value<'e>) -> SchemaSource<'e> {
        if let Some(json) = self.constants.json(whole) {
            return SchemaSource::Json(json);
        }
        let values: Vec<_> =
            object.fields().into_iter().map(|(name, _, value)| (name, self.constants.force(value))).collect();
        let reader = values.iter().find_map(|(_, value)| match value.kind {
            Kind::Schema(id) => Some(self.constants.schemas.get(id).reader).filter(|it| !it.rules().is_json),
            _ => None,
        });
        let Some(reader) = reader else {
            if !values.is_empty() && values.iter().all(|(_, value)| matches!(value.kind, Kind::Schema(_))) {
                return SchemaSource::Invalid(invalid(
                    "lists fields, but is not a JSON Schema of an object",
                    whole.site,
                ));
            }
            let unknown = values.into_iter().map(|it| it.1).find(Value::is_unknown);
            return SchemaSource::Unknown(unknown.unwrap_or(Value::unknown(whole.site)));
        };
        if let Some((name, other)) =
            values.iter().find(|(_, it)| !matches!(it.kind, Kind::Schema(_)) && !it.is_unknown())
        {
            return SchemaSource::Invalid(invalid(
                &format!("has schemas beside `{name}`, which is {}", other.noun()),
                other.site,
            ));
        }
        self.bare_shape(object, reader, whole.site)
    }

    pub(super) fn bare_shape(&self, fields: &Object<'e>, reader: Reader, site: Site) -> SchemaSource<'e> {
        let form = Form::Object { fields: Rc::new(fields.clone().settled()), rest: None };
        SchemaSource::Read(self.constants.schemas.add(Schema::new(reader, site, form)))
    }
}

pub(super) fn not_a_schema(site: Site) -> Fault {
    invalid("is not a schema", site)
}

fn invalid(predicate: &str, site: Site) -> Fault {
    Fault::new(FaultKind::BadSchema, format!("this export {predicate}"), FORMS).at(site)
}
