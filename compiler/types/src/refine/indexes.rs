//! Holds each field of an object to the object's index signature too, as TypeScript does with a literal.
//!
//! JSON Schema's `additionalProperties` passes over the listed fields. An interface can't declare a field that breaks
//! its index signature, but an intersection can, as `{ name: string } & Record<string, number>` does.

use rustc_hash::FxHashSet;
use toolc_syntax::Number;

use crate::{Field, Index, Node, Obstacle, Shape, ShapeId};

pub(crate) fn hold_fields_to_indexes(shape: &mut Shape) {
    for id in (0..shape.nodes.len() as u32).map(ShapeId) {
        let Node::Object { fields, indexes } = shape.node(id) else { continue };
        if fields.is_empty() || indexes.is_empty() {
            continue;
        }
        let (mut fields, indexes) = (fields.clone(), indexes.clone());
        for field in fields.iter_mut().filter(|field| !field.is_beside_index) {
            let is_numeric = field.name.parse().is_ok_and(|number| Number::new(number).to_string() == field.name);
            for index in &indexes {
                // JSON Schema holds a field to the pattern of a template by itself.
                if *shape.node(index.key) == Node::String || is_numeric && *shape.node(index.key) == Node::Number {
                    field.shape = held(shape, field, index.value);
                }
            }
        }
        shape.set(id, Node::Object { fields, indexes });
    }
}

/// The shape of `field`, under an index signature that takes `other`.
fn held(shape: &mut Shape, field: &Field, other: ShapeId) -> ShapeId {
    let has = |shape: &Shape, id, wanted: Node| shape.leaves(id).into_iter().any(|leaf| *shape.node(leaf) == wanted);
    let is_within =
        || !has(shape, field.shape, Node::Any) && fits(shape, field.shape, other, &mut FxHashSet::default());
    if has(shape, other, Node::Any) || is_within() {
        return field.shape;
    }
    let common = common_values(shape, field.shape, other);
    let is_value = |leaf: ShapeId| !matches!(shape.node(leaf), Node::Never | Node::Undefined);
    let may_be_absent = field.optional || has(shape, field.shape, Node::Undefined);
    match common {
        Some(common) if may_be_absent || shape.leaves(common).into_iter().any(is_value) => common,
        _ => {
            let obstacle = Obstacle::Index { is_empty: common.is_some() };
            shape.add(Node::NotJson { name: field.name.to_string(), obstacle: Some(obstacle) })
        }
    }
}

/// What the signature for every key takes.
fn other_values(shape: &Shape, indexes: &[Index]) -> Option<ShapeId> {
    indexes.iter().find(|index| *shape.node(index.key) == Node::String).map(|index| index.value)
}

/// `field` without the values that `other` lacks. `None` where two arrays or two objects overlap only in part.
fn common_values(shape: &mut Shape, field: ShapeId, other: ShapeId) -> Option<ShapeId> {
    let is_within = |shape: &Shape, narrow, wide| fits(shape, narrow, wide, &mut FxHashSet::default());
    let node = match shape.node(field).clone() {
        Node::Noted { shape: inner, note } => Node::Noted { shape: common_values(shape, inner, other)?, note },
        Node::Union(members) => {
            Node::Union(members.into_iter().map(|it| common_values(shape, it, other)).collect::<Option<_>>()?)
        }
        Node::Any => return Some(other),
        _ if is_within(shape, field, other) => return Some(field),
        node => {
            let (narrower, rest): (Vec<_>, Vec<_>) =
                shape.leaves(other).into_iter().partition(|&leaf| is_within(shape, leaf, field));
            if rest.into_iter().any(|leaf| may_overlap(&node, shape.node(leaf))) {
                return None;
            }
            Node::Union(
                narrower
                    .into_iter()
                    .filter(|&leaf| may_overlap(&node, shape.node(leaf)) || is_primitive(shape.node(leaf)))
                    .collect(),
            )
        }
    };
    Some(shape.add(node))
}

fn is_primitive(node: &Node) -> bool {
    use Node::*;
    matches!(
        node,
        Boolean | Number | String | BooleanLiteral(_) | NumberLiteral(_) | StringLiteral(_) | Template { .. }
    )
}

fn may_overlap(left: &Node, right: &Node) -> bool {
    let is_list = |node: &Node| matches!(node, Node::Array(_) | Node::Tuple { .. } | Node::NonPrimitive);
    let is_object = |node: &Node| matches!(node, Node::Object { .. } | Node::NonPrimitive);
    is_list(left) && is_list(right) || is_object(left) && is_object(right)
}

/// Whether TypeScript would assign `narrow` to `wide`. It says yes where it can't tell, so that no interface is refused.
fn fits(shape: &Shape, narrow: ShapeId, wide: ShapeId, assumed: &mut FxHashSet<(ShapeId, ShapeId)>) -> bool {
    let wides = shape.leaves(wide);
    let has = |wanted: Node| wides.iter().any(|&leaf| *shape.node(leaf) == wanted);
    shape.leaves(narrow).into_iter().all(|narrow| match shape.node(narrow) {
        Node::Any | Node::Never | Node::Undefined | Node::NotJson { .. } => true,
        Node::Boolean if has(Node::BooleanLiteral(true)) && has(Node::BooleanLiteral(false)) => true,
        _ => wides.iter().any(|&wide| narrow == wide || leaf_fits(shape, narrow, wide, assumed)),
    })
}

fn leaf_fits(shape: &Shape, narrow: ShapeId, wide: ShapeId, assumed: &mut FxHashSet<(ShapeId, ShapeId)>) -> bool {
    let (left, right) = (shape.node(narrow), shape.node(wide));
    // Each pair is compared once, which ends a recursion.
    if may_overlap(left, right) && !assumed.insert((narrow, wide)) {
        return true;
    }
    let mut fit = |narrow, wide| fits(shape, narrow, wide, assumed);
    match (left, right) {
        (_, Node::Any)
        | (Node::StringLiteral(_) | Node::Template { .. }, Node::String | Node::Template { .. })
        | (Node::NumberLiteral(_), Node::Number)
        | (Node::BooleanLiteral(_), Node::Boolean)
        | (Node::Array(_) | Node::Tuple { .. } | Node::Object { .. }, Node::NonPrimitive) => true,
        // The type `{}`.
        (_, Node::Object { fields, indexes }) if fields.is_empty() && indexes.is_empty() => *left != Node::Null,
        (&Node::Array(element), &Node::Array(wide)) => fit(element, wide),
        (Node::Tuple { elements, rest, .. }, &Node::Array(wide)) => {
            elements.iter().chain(rest).all(|&it| fit(it, wide))
        }
        (Node::Tuple { elements, rest, .. }, Node::Tuple { elements: wides, rest: tail, .. }) => {
            let mut wides = wides.iter().chain(tail.iter().cycle());
            elements.iter().chain(rest).all(|&element| wides.next().is_some_and(|&wide| fit(element, wide)))
        }
        (Node::Object { fields, indexes }, Node::Object { fields: wanted, indexes: wide_indexes }) => {
            let has_wanted = wanted.iter().all(|wanted| match fields.iter().find(|field| field.name == wanted.name) {
                Some(field) => (wanted.optional || !field.optional) && fit(field.shape, wanted.shape),
                None => wanted.optional,
            });
            let mut values = fields.iter().map(|field| field.shape).chain(other_values(shape, indexes));
            has_wanted && other_values(shape, wide_indexes).is_none_or(|other| values.all(|value| fit(value, other)))
        }
        _ => left == right,
    }
}
