//! The root of a schema, which always has `type: "object"` and `properties`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::normal::{Alternative, Label, Via};
use super::{Writer, wording};
use crate::facets::Bounds;
use crate::{FaultKind, Field, Index, Node, ShapeId};

impl<'s> Writer<'_, 's> {
    pub(super) fn root(&mut self, root: ShapeId) {
        let normal = self.normal;
        let branches = normal.alternatives(root);
        let is_object = |node: &Node| matches!(node, Node::Object { .. } | Node::NonPrimitive | Node::NotJson { .. });
        if let Some(node) = branches.iter().map(|it| normal.node(it.node)).find(|node| !is_object(node)) {
            return self.bad_root(node, if branches.len() > 1 { "can be" } else { "is" });
        }
        if let Some(vertex) = self.definitions.definition(normal, branches) {
            self.define(vertex, branches);
        }
        match branches {
            [] if normal.admits_undefined(root) => self.object(&[], &[], &Bounds::default()),
            [] => self.bad_root(&Node::Never, "is"),
            [_] => self.branch(branches),
            _ => self.root_union(branches),
        }
        self.whole_label(branches, normal.label(root));
    }

    /// The root of a result. Where that is an object, it has the form of an input's.
    pub(super) fn any_root(&mut self, root: ShapeId) {
        let branches = self.normal.alternatives(root);
        if !branches.is_empty() && branches.iter().all(|it| matches!(self.normal.node(it.node), Node::Object { .. })) {
            return self.root(root);
        }
        self.keywords(branches);
        self.whole_label(branches, self.normal.label(root));
    }

    fn bad_root(&mut self, node: &Node, verb: &str) {
        let message = format!("a tool's input must be an object, but this one {verb} {}", wording::kind_of(node));
        self.report(FaultKind::BadRoot, message, wording::root_help(node).into());
    }

    /// Lists every branch's fields for consumers that read only `properties`. `anyOf` makes the schema exact.
    fn root_union(&mut self, branches: &[Alternative]) {
        let normal = self.normal;
        if let Some(&any_object) = branches.iter().find(|it| *normal.node(it.node) == Node::NonPrimitive) {
            return self.branch(&[any_object]);
        }
        let objects = branches.iter().filter_map(|it| match normal.node(it.node) {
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
        self.required(namesakes.iter().filter(is_common).map(|fields| &fields[0].name));
        self.json.keyword("additionalProperties").raw(if open.is_empty() { "false" } else { "{}" });
        self.keywords(branches);
    }

    /// `entries` are the values that the other branches' index signatures allow under this name.
    fn merged_field(&mut self, fields: &[&'s Field], entries: &[ShapeId]) {
        let normal = self.normal;
        let alternatives = normal.merge(fields.iter().map(|field| field.shape).chain(entries.iter().copied()));
        let labels = fields.iter().map(|field| normal.label(field.shape));
        let mut seen = FxHashSet::default();
        let descriptions = labels.clone().map(|label| label.description);
        let descriptions: Vec<&str> = descriptions.filter(|&text| !text.is_empty() && seen.insert(text)).collect();
        let first = &normal.label(fields[0].shape).annotations;
        let all_agree = entries.is_empty() && labels.clone().all(|label| label.annotations == *first);
        let annotations = if all_agree { first.clone() } else { Default::default() };
        self.json.key(&fields[0].name);
        self.schema(
            Via::Field(fields[0]),
            &alternatives,
            &Label { description: &descriptions.join("\n"), annotations },
        );
    }
}
