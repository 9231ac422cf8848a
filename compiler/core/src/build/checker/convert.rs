//! From the child's answer to the [`Derived`] that the native evaluator would give.

use std::sync::Arc;

use camino::Utf8Path;
use toolc_syntax::{Doc, Number};
use toolc_types::{
    Call, Derived, Fault, FaultKind, Field, FileId, Hole, Index, Input, Node, Origin, Shape, ShapeId, Step,
};

use super::protocol::{self, Answer, Place};

pub fn to_derived(answer: &Answer, root: &Utf8Path, tool: &Utf8Path, file_id: &dyn Fn(&Utf8Path) -> FileId) -> Derived {
    let files = answer.files.iter().map(Utf8Path::new).map(|path| {
        if path == "" {
            return File { id: None, order: (false, String::new()) };
        }
        let relative = pathdiff::diff_paths(path, root).unwrap_or_else(|| path.into());
        let segments: Vec<_> = relative.iter().map(|segment| segment.to_string_lossy()).collect();
        File { id: Some(file_id(path)), order: (path == tool, segments.join("/")) }
    });
    let files = Files(files.collect());
    let shape = if answer.faults.is_empty() {
        Ok(Shape { nodes: answer.nodes.iter().map(|node| files.node(node)).collect(), root: ShapeId(0) })
    } else {
        Err(answer.faults.iter().map(|fault| files.fault(fault)).collect())
    };
    Derived { call: answer.call.as_ref().map(|call| files.call(call)), shape }
}

struct File {
    /// None for TypeScript's own libraries, whose fields come first wherever it is installed.
    id: Option<FileId>,
    order: (bool, String),
}

struct Files(Vec<File>);

impl Files {
    fn origin(&self, place: Option<Place>) -> Option<Origin> {
        let Place { file, start, end } = place?;
        Some(Origin::Range { file: self.0[file].id?, start, end })
    }

    fn call(&self, call: &protocol::Call) -> Call {
        let input = match call.input {
            protocol::Input::Absent => Input::Absent,
            protocol::Input::Optional => Input::Optional,
            protocol::Input::Required => Input::Required,
        };
        Call { is_run_object: call.is_run_object, input, signatures: call.signatures, origin: self.origin(call.origin) }
    }

    fn node(&self, node: &protocol::Node) -> Node {
        use protocol::Node as Wire;
        let ids = |ids: &[u32]| ids.iter().copied().map(ShapeId).collect();
        match node {
            Wire::Any => Node::Any,
            Wire::Never => Node::Never,
            Wire::Undefined => Node::Undefined,
            Wire::Null => Node::Null,
            Wire::Boolean => Node::Boolean,
            Wire::Number => Node::Number,
            Wire::String => Node::String,
            Wire::NonPrimitive => Node::NonPrimitive,
            Wire::BooleanLiteral(value) => Node::BooleanLiteral(*value),
            Wire::NumberLiteral(text) => match text.parse() {
                Ok(value) => Node::NumberLiteral(Number::new(value)),
                Err(_) => Node::NotJson { name: text.clone(), origin: None },
            },
            Wire::StringLiteral(text) => Node::StringLiteral(text.into()),
            Wire::Template { texts, holes } => Node::Template {
                texts: texts.iter().map(Into::into).collect(),
                holes: holes.iter().map(to_hole).collect(),
            },
            Wire::NotJson(name) => Node::NotJson { name: name.clone(), origin: None },
            Wire::Array(element) => Node::Array(ShapeId(*element)),
            Wire::Tuple { elements, required, rest } => {
                Node::Tuple { elements: ids(elements), required: *required, rest: rest.map(ShapeId) }
            }
            Wire::Object { fields, indexes } => Node::Object {
                fields: self.fields(fields),
                indexes: indexes.iter().map(|it| Index { key: ShapeId(it.key), value: ShapeId(it.value) }).collect(),
            },
            Wire::Union(members) => Node::Union(ids(members)),
        }
    }

    /// In the order that [`Field`] documents.
    fn fields(&self, fields: &[protocol::Field]) -> Vec<Field> {
        let order = |place: Place| (&self.0[place.file].order, place.start);
        let mut fields: Vec<_> = fields
            .iter()
            .map(|field| {
                let mut declarations: Vec<_> = field.declarations.iter().collect();
                declarations.sort_by_key(|declaration| order(declaration.place));
                (field, declarations)
            })
            .collect();
        fields.sort_by_key(|(field, declarations)| {
            (declarations.is_empty(), declarations.first().map(|first| order(first.place)), &field.name)
        });
        let fields = fields.into_iter().map(|(field, declarations)| Field {
            name: field.name.as_str().into(),
            optional: field.optional,
            shape: ShapeId(field.shape),
            doc: declarations.iter().find_map(|declaration| Doc::in_gap(declaration.gap.as_ref()?)).map(Arc::new),
            origin: self.origin(declarations.first().map(|first| first.place)),
        });
        fields.collect()
    }

    fn fault(&self, fault: &protocol::Fault) -> Fault {
        let kind = match fault.kind {
            protocol::FaultKind::UnresolvedImport => FaultKind::UnresolvedImport,
            protocol::FaultKind::UnresolvedName => FaultKind::UnresolvedName,
            protocol::FaultKind::NotJson => FaultKind::NotJson,
            protocol::FaultKind::InvalidType => FaultKind::InvalidType,
            protocol::FaultKind::TooLarge => FaultKind::TooLarge,
            protocol::FaultKind::NotATool => FaultKind::NotATool,
        };
        let path = fault.path.iter().map(|step| match step {
            protocol::Step::Field(name) => Step::Field(name.into()),
            protocol::Step::Element => Step::Element,
            protocol::Step::Entry => Step::Entry,
        });
        Fault {
            kind,
            message: fault.message.clone(),
            help: fault.help.clone(),
            origin: self.origin(fault.origin),
            path: path.collect(),
        }
    }
}

fn to_hole(hole: &protocol::Hole) -> Hole {
    match hole {
        protocol::Hole::String => Hole::String,
        protocol::Hole::Number => Hole::Number,
        protocol::Hole::BigInt => Hole::BigInt,
    }
}
