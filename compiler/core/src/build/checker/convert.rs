//! From the child's answer to shapes like the native evaluator's.

use std::sync::Arc;

use camino::Utf8Path;
use toolc_syntax::{Doc, Number};
use toolc_types::{
    CallForm, Checked, CheckedOutput, Declared, Fault, Field, FileId, Invocation, Node, Obstacle, Origin, SchemaKind,
    Shape, ShapeId,
};

use super::protocol::{self, Answer, Place};
use crate::disk::{self, db::Db};
use crate::text::relative;

pub fn to_checked(db: &dyn Db, answer: &Answer, root: &Utf8Path, tool: &Utf8Path) -> Checked {
    let files = answer.files.iter().map(Utf8Path::new).map(|path| match path.as_str() {
        "" => File { id: None, order: (false, String::new()) },
        _ => File { id: Some(disk::File::at(db, path).id()), order: (path == tool, relative(path, root)) },
    });
    let files = Files(files.collect());
    let output = answer.output.as_ref().map(|output| {
        let kind = output.schema;
        let is_result = matches!(kind, None | Some(SchemaKind::Json));
        CheckedOutput { shape: files.shape(&output.graph), is_result, is_invalid: kind == Some(SchemaKind::Invalid) }
    });
    let call = answer.call.as_ref().map(|call| files.call(call));
    Checked { call, shape: files.shape(&answer.input), schema: answer.schema, output }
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

    fn shape(&self, graph: &protocol::Graph) -> Result<Shape, Vec<Fault>> {
        if !graph.faults.is_empty() {
            return Err(graph.faults.iter().map(|fault| self.fault(fault)).collect());
        }
        Ok(Shape { nodes: graph.nodes.iter().map(|node| self.node(node)).collect(), root: ShapeId(0) })
    }

    fn call(&self, call: &protocol::Call) -> Invocation {
        let form = if call.is_run_object { CallForm::RUN } else { CallForm::Function };
        Invocation { form, input: call.input, signatures: call.signatures, origin: self.origin(call.origin) }
    }

    fn node(&self, node: &protocol::Node) -> Node {
        use protocol::Node as Wire;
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
                Err(_) => Node::NotJson { name: text.clone(), obstacle: None },
            },
            Wire::StringLiteral(text) => Node::StringLiteral(text.clone()),
            Wire::Template { texts, holes } => Node::Template { texts: texts.clone(), holes: holes.clone() },
            Wire::NotJson { name, method } => {
                Node::NotJson { name: name.clone(), obstacle: method.clone().map(Obstacle::Method) }
            }
            Wire::Decorated { value, name, members } => {
                Node::Decorated { value: *value, name: name.clone(), members: members.clone() }
            }
            Wire::Array(element) => Node::Array(*element),
            &Wire::Tuple { ref elements, required, rest } => Node::Tuple { elements: elements.clone(), required, rest },
            Wire::Object { fields, indexes } => Node::Object { fields: self.fields(fields), indexes: indexes.clone() },
            Wire::Union(members) => Node::Union(members.clone()),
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
                let first = declarations.iter().find(|declaration| !declaration.is_lent).map(|first| first.place);
                (field, first, declarations)
            })
            .collect();
        fields.sort_by_key(|(field, first, _)| (first.is_none(), first.map(order), &field.name));
        let fields = fields.into_iter().map(|(field, first, declarations)| Field {
            name: field.name.clone(),
            optional: field.optional,
            shape: field.shape,
            origin: self.origin(first),
            is_built_in: first.is_some_and(|first| self.0[first.file].id.is_none()),
            is_beside_index: declarations.iter().any(|declaration| declaration.is_schema),
            declarations: Some(declarations.into_iter().map(|declaration| self.declared(declaration)).collect()),
        });
        fields.collect()
    }

    fn declared(&self, declaration: &protocol::Declaration) -> Declared {
        Declared {
            origin: self.origin(Some(declaration.place)),
            doc: declaration.gap.as_deref().and_then(Doc::in_gap).map(Arc::new),
            case: declaration.case,
            is_moved: declaration.is_moved,
            is_schema: declaration.is_schema,
        }
    }

    fn fault(&self, protocol::Fault { kind, message, help, origin, path }: &protocol::Fault) -> Fault {
        let (message, help, path) = (message.clone(), help.clone(), path.clone());
        Fault { kind: *kind, message, help, origin: self.origin(*origin), path }
    }
}
