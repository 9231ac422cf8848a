//! The root of a schema, which always has `type: "object"` and `properties`.

use rustc_hash::FxHashMap;

use super::constraints::Constraints;
use super::{Via, Writer, wording};
use crate::{FaultKind, Field, Index, Node, ShapeId};

impl<'s> Writer<'_, 's> {
    pub(super) fn root(&mut self, root: ShapeId) {
        let normal = self.normal;
        let branches = normal.alternatives(root);
        let is_object = |node: &Node| matches!(node, Node::Object { .. } | Node::NonPrimitive | Node::NotJson { .. });
        if let Some(node) = branches.iter().map(|&id| normal.node(id)).find(|node| !is_object(node)) {
            return self.bad_root(node, if branches.len() > 1 { "can be" } else { "is" });
        }
        if let Some(vertex) = self.definitions.definition(normal, branches) {
            self.define(vertex, branches);
        }
        match branches {
            [] if normal.admits_undefined(root) => self.object(&[], &[]),
            [] => self.bad_root(&Node::Never, "is"),
            [_] => self.branch(branches, &Constraints::default()),
            _ => self.root_union(branches),
        }
    }

    fn bad_root(&mut self, node: &Node, verb: &str) {
        let message = format!("a tool's input must be an object, but this one {verb} {}", wording::kind_of(node));
        self.report(FaultKind::BadRoot, message, wording::root_help(node).into(), None);
    }

    /// Lists every branch's fields for consumers that read only `properties`. `anyOf` makes the schema exact.
    fn root_union(&mut self, branches: &[ShapeId]) {
        let normal = self.normal;
        if let Some(&any_object) = branches.iter().find(|&&id| *normal.node(id) == Node::NonPrimitive) {
            return self.branch(&[any_object], &Constraints::default());
        }
        let objects = branches.iter().filter_map(|&id| match normal.node(id) {
            Node::Object { fields, indexes } => Some((&fields[..], &indexes[..])),
            _ => None,
        });
        let mut positions = FxHashMap::default();
        let mut namesakes: Vec<Vec<&Field>> = Vec::new();
        for field in objects.clone().flat_map(|(fields, _)| fields) {
            if !normal.alternatives(field.shape).is_empty() {
                let position = *positions.entry(field.name.as_str()).or_insert(namesakes.len());
                namesakes.resize_with(namesakes.len().max(position + 1), Vec::new);
                namesakes[position].push(field);
            }
        }
        let is_open = |indexes: &[Index]| indexes.iter().any(|index| !normal.alternatives(index.value).is_empty());
        let open: Vec<_> = objects.filter(|(_, indexes)| is_open(indexes)).collect();

        self.type_name("\"object\"");
        self.json.keyword("properties").open(b'{');
        for fields in &namesakes {
            let lacking = open.iter().filter(|(others, _)| others.iter().all(|other| other.name != fields[0].name));
            let entries: Vec<_> = lacking.flat_map(|(_, indexes)| *indexes).map(|index| index.value).collect();
            self.merged_field(fields, &entries);
        }
        self.json.close(b'}');
        let is_common = |fields: &&Vec<&Field>| {
            fields.len() == branches.len() && fields.iter().all(|field| !normal.is_optional(field))
        };
        self.required(namesakes.iter().filter(is_common).map(|fields| fields[0]));
        self.json.keyword("additionalProperties").raw(if open.is_empty() { "false" } else { "{}" });
        self.keywords(branches, &Constraints::default());
    }

    /// `entries` are the values that the other branches' index signatures allow under this name.
    fn merged_field(&mut self, fields: &[&'s Field], entries: &[ShapeId]) {
        let alternatives = self.normal.merge(fields.iter().map(|field| field.shape).chain(entries.iter().copied()));
        let mut descriptions: Vec<&str> = Vec::new();
        for doc in fields.iter().filter_map(|field| field.doc.as_deref()) {
            if !doc.text.is_empty() && !descriptions.contains(&&*doc.text) {
                descriptions.push(&doc.text);
            }
        }
        let tags = |field: &'s Field| field.doc.as_ref().map(|doc| &doc.tags);
        let tags_agree = entries.is_empty() && fields.iter().all(|field| tags(field) == tags(fields[0]));
        let doc = fields[0].doc.as_deref().filter(|_| tags_agree);
        self.json.key(&fields[0].name);
        self.schema(Via::Field(fields[0]), &alternatives, doc, &descriptions.join("\n"));
    }
}
