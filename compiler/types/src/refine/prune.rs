//! Leaves out the optional fields and the members of unions that have no JSON value, where their author is a package.
//!
//! No call that JSON can spell is lost by that. In the app's own source such a type is more likely a mistake, so it
//! stays for the writer to report.

use rustc_hash::FxHashMap;

use crate::{Fault, FaultKind, Field, FileId, LeftOut, Node, Note, Origin, Shape, ShapeId, Step};

#[derive(Clone, Copy)]
pub(crate) enum Leniency<'a> {
    /// Only in the files that pass this test.
    InPackages(&'a dyn Fn(FileId) -> bool),
    /// In an exported schema, which may well serve other callers too. Each loss gets a warning.
    Everywhere,
}

pub(crate) fn prune(shape: &mut Shape, leniency: Leniency, warnings: &mut Vec<Fault>) -> Vec<LeftOut> {
    if !shape.nodes.iter().any(|node| matches!(node, Node::NotJson { .. })) {
        return Vec::new();
    }
    let mut pruner = Pruner {
        old: shape,
        obstacles: obstacles(shape),
        new: Shape { nodes: Vec::new(), root: ShapeId(0) },
        copies: FxHashMap::default(),
        leniency,
        path: Vec::new(),
        origin: None,
        left_out: Vec::new(),
        warnings,
    };
    pruner.copy(shape.root, matches!(leniency, Leniency::Everywhere));
    let Pruner { new, left_out, .. } = pruner;
    *shape = new;
    left_out
}

/// For each node without a JSON value, the [`Node::NotJson`] that causes that. An array of such values has none either.
fn obstacles(shape: &Shape) -> Vec<Option<ShapeId>> {
    let mut found: Vec<Option<ShapeId>> = vec![None; shape.nodes.len()];
    loop {
        let mut has_changed = false;
        for (position, node) in shape.nodes.iter().enumerate().rev() {
            if found[position].is_some() {
                continue;
            }
            let of = |id: &ShapeId| found[id.0 as usize];
            let obstacle = match node {
                Node::NotJson { .. } => Some(ShapeId(position as u32)),
                Node::Noted { shape: inner, .. } | Node::Array(inner) => of(inner),
                Node::Tuple { elements, required, .. } => elements[..*required as usize].iter().find_map(of),
                Node::Union(members) if members.iter().all(|it| of(it).is_some() || is_void(shape, *it)) => {
                    members.iter().find_map(of)
                }
                Node::Object { fields, indexes } if fields.is_empty() && indexes.len() == 1 => of(&indexes[0].value),
                Node::Object { fields, .. } => {
                    fields.iter().find_map(|it| of(&it.shape).filter(|_| !is_optional(shape, it)))
                }
                _ => None,
            };
            has_changed |= obstacle.is_some();
            found[position] = obstacle;
        }
        if !has_changed {
            return found;
        }
    }
}

fn is_void(shape: &Shape, id: ShapeId) -> bool {
    shape.leaves(id).into_iter().all(|leaf| matches!(shape.node(leaf), Node::Undefined | Node::Never))
}

fn is_optional(shape: &Shape, field: &Field) -> bool {
    field.optional || shape.leaves(field.shape).into_iter().any(|leaf| *shape.node(leaf) == Node::Undefined)
}

struct Pruner<'a> {
    old: &'a Shape,
    obstacles: Vec<Option<ShapeId>>,
    new: Shape,
    /// One node may be reached both where things are left out and where they are not.
    copies: FxHashMap<(ShapeId, bool), ShapeId>,
    leniency: Leniency<'a>,
    path: Vec<Step>,
    /// Of the nearest field.
    origin: Option<Origin>,
    left_out: Vec<LeftOut>,
    warnings: &'a mut Vec<Fault>,
}

impl Pruner<'_> {
    fn lacks_json(&self, id: ShapeId) -> bool {
        self.obstacles[id.0 as usize].is_some()
    }

    fn copy(&mut self, id: ShapeId, is_lenient: bool) -> ShapeId {
        if let Some(&copy) = self.copies.get(&(id, is_lenient)) {
            return copy;
        }
        let copy = self.new.add(Node::Never);
        self.copies.insert((id, is_lenient), copy);
        let mut node = self.old.node(id).clone();
        match &mut node {
            Node::Noted { shape, note } => *shape = self.copy(*shape, is_lenient || *note == Note::FromPackage),
            Node::Union(members) => {
                let may_lose = is_lenient && !self.lacks_json(id);
                members.iter_mut().for_each(|member| *member = self.copy_or_drop(*member, is_lenient, may_lose));
            }
            Node::Object { fields, indexes } => {
                fields.iter_mut().for_each(|field| self.field(field, is_lenient));
                self.path.push(Step::Entry);
                for index in indexes {
                    index.key = self.copy(index.key, is_lenient);
                    index.value = self.copy_or_drop(index.value, is_lenient, is_lenient && !self.lacks_json(id));
                }
                self.path.pop();
            }
            sequence => {
                self.path.push(Step::Element);
                let may_lose = is_lenient && !self.lacks_json(id);
                sequence
                    .parts_mut()
                    .into_iter()
                    .for_each(|part| *part = self.copy_or_drop(*part, is_lenient, may_lose));
                self.path.pop();
            }
        }
        self.new.set(copy, node);
        copy
    }

    fn copy_or_drop(&mut self, id: ShapeId, is_lenient: bool, may_lose: bool) -> ShapeId {
        let Some(obstacle) = self.obstacles[id.0 as usize].filter(|_| may_lose) else {
            return self.copy(id, is_lenient);
        };
        self.note_loss(obstacle);
        let admits_undefined = self.old.leaves(id).into_iter().any(|leaf| *self.old.node(leaf) == Node::Undefined);
        self.new.add(if admits_undefined { Node::Undefined } else { Node::Never })
    }

    fn field(&mut self, field: &mut Field, is_lenient: bool) {
        let is_lenient = match (self.leniency, field.origin) {
            (Leniency::InPackages(is_foreign), Some(origin)) => is_foreign(origin.file()),
            _ => is_lenient || field.is_built_in,
        };
        let outer = self.origin;
        self.origin = field.origin.or(outer);
        self.path.push(Step::Field(field.name.clone()));
        let (old, losses) = (field.shape, self.left_out.len());
        field.shape = self.copy_or_drop(old, is_lenient, is_lenient && is_optional(self.old, field));
        if self.is_left_with_null(old, field.shape) {
            let message = format!("`{}` can only be `null`, since its other values have no JSON form", field.name);
            self.warn(message, "leave the field out with `Omit`, or declare it anew with a type that JSON has");
        } else if let (Leniency::Everywhere, Some(LeftOut { path, name })) = (self.leniency, self.left_out.get(losses))
            && !path[self.path.len()..].iter().any(|step| matches!(step, Step::Field(_)))
        {
            let message = format!("the schema leaves out the `{name}` of `{}`, which a model cannot send", field.name);
            self.warn(message, crate::libraries::CONVERSION_HELP);
        }
        self.path.pop();
        self.origin = outer;
    }

    fn is_left_with_null(&self, old: ShapeId, new: ShapeId) -> bool {
        let values = |shape: &Shape, id| {
            let is_value = |leaf: &ShapeId| !matches!(shape.node(*leaf), Node::Undefined | Node::Never);
            shape
                .leaves(id)
                .into_iter()
                .filter(is_value)
                .map(|leaf| *shape.node(leaf) == Node::Null)
                .collect::<Vec<_>>()
        };
        let old_leaves = self.old.leaves(old);
        let has_loss = old_leaves.iter().any(|&leaf| self.lacks_json(leaf));
        let is_all_loss = old_leaves
            .iter()
            .all(|&leaf| self.lacks_json(leaf) || *self.old.node(leaf) == Node::Null || is_void(self.old, leaf));
        has_loss && is_all_loss && values(&self.new, new) == [true]
    }

    fn note_loss(&mut self, obstacle: ShapeId) {
        if let Node::NotJson { name, .. } = self.old.node(obstacle) {
            self.left_out.push(LeftOut { path: self.path.clone(), name: name.clone() });
        }
    }

    fn warn(&mut self, message: String, help: &str) {
        let fault = Fault::new(FaultKind::NotSendable, message, help);
        self.warnings.push(Fault { origin: self.origin, path: self.path.clone(), ..fault });
    }
}
