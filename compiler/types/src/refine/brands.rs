//! Tells a brand, which no value carries, from a narrowing, which rules a primitive or an array out.
//!
//! `string & { __brand: "Id" }` is a string. `string & Customer`, which `(string | Customer) & Customer` holds, is not.

use crate::{Decoration, Node, Obstacle, Shape, ShapeId};

/// Whether a member of this name marks a type, whatever its own type is.
pub(crate) fn is_brand_name(name: &str) -> bool {
    const WORDS: [&str; 7] = ["brand", "tag", "type", "kind", "opaque", "nominal", "flavor"];
    let is_marked = name.starts_with(|first: char| !first.is_alphanumeric()) || name.ends_with('_');
    let word = name.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
    name.starts_with("__") || is_marked && WORDS.iter().any(|known| word.ends_with(known))
}

/// The native evaluator never lists these, and two shapes must be alike for one to lend the other its notes.
pub(crate) fn drop_named_brands(shape: &mut Shape) {
    for node in &mut shape.nodes {
        if let Node::Decorated { value, members, .. } = node
            && members.iter().all(|member| is_brand_name(&member.name))
        {
            *node = Node::Union(vec![*value]);
        }
    }
}

/// Leaves no [`Node::Decorated`].
pub(crate) fn settle_brands(shape: &mut Shape) {
    let ids = (0..shape.nodes.len() as u32).map(ShapeId);
    if !shape.nodes.iter().any(|node| matches!(node, Node::Decorated { .. })) {
        return;
    }
    for id in ids.clone() {
        let dropped = if let Node::Union(_) = shape.node(id) { ruled_out(shape, id) } else { Vec::new() };
        if !dropped.is_empty() {
            let kept = without(shape, id, &dropped);
            shape.set(id, Node::Union(kept.into_iter().collect()));
        }
    }
    for id in ids {
        if let Node::Decorated { value, name, members } = shape.node(id) {
            let node = match data_member(members) {
                Some(member) => {
                    Node::NotJson { name: name.clone(), obstacle: Some(Obstacle::Field(member.name.clone())) }
                }
                None => Node::Union(vec![*value]),
            };
            shape.set(id, node);
        }
    }
}

fn data_member(members: &[Decoration]) -> Option<&Decoration> {
    members.iter().find(|member| !member.is_tag && !is_brand_name(&member.name))
}

/// The leaves of a union that a narrowing has ruled out. If that is all of them, they stay, to be reported.
fn ruled_out(shape: &Shape, union: ShapeId) -> Vec<ShapeId> {
    let leaves = shape.leaves(union);
    let (ruled_out, others): (Vec<_>, Vec<_>) = leaves.iter().partition(|&&leaf| match shape.node(leaf) {
        Node::Decorated { members, .. } => data_member(members).is_some() || stands_alone(shape, &leaves, members),
        _ => false,
    });
    let is_value = |&leaf: &ShapeId| !matches!(shape.node(leaf), Node::Null | Node::Undefined | Node::Never);
    if others.iter().any(is_value) { ruled_out } else { Vec::new() }
}

/// `{ kind: "customer" }` could be a brand, but not where one of `leaves` is an object with those fields.
fn stands_alone(shape: &Shape, leaves: &[ShapeId], members: &[Decoration]) -> bool {
    let names: Vec<_> = members.iter().map(|member| &member.name).filter(|name| !is_brand_name(name)).collect();
    let has_them = |&leaf: &ShapeId| match shape.node(leaf) {
        Node::Object { fields, .. } => names.iter().all(|&name| fields.iter().any(|field| field.name == *name)),
        _ => false,
    };
    !names.is_empty() && leaves.iter().any(has_them)
}

/// `id` without the leaves in `dropped`, or `None` if it has no others. What changes is copied, since it may be shared.
fn without(shape: &mut Shape, id: ShapeId, dropped: &[ShapeId]) -> Option<ShapeId> {
    let node = match shape.node(id).clone() {
        Node::Noted { shape: inner, note } => Node::Noted { shape: without(shape, inner, dropped)?, note },
        Node::Union(members) if !members.is_empty() => {
            let kept: Vec<_> = members.iter().filter_map(|&member| without(shape, member, dropped)).collect();
            Node::Union(Some(kept).filter(|kept| !kept.is_empty())?)
        }
        _ => return (!dropped.contains(&id)).then_some(id),
    };
    Some(if node == *shape.node(id) { id } else { shape.add(node) })
}
