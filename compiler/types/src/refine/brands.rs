//! Tells a brand, which no value carries, from a narrowing, which rules a primitive or an array out.
//!
//! `string & { __brand: "Id" }` is a string. `string & Customer`, which `(string | Customer) & Customer` holds, is not.

use crate::{Decoration, Field, Node, Obstacle, Shape, ShapeId};

/// Whether a member of this name marks a type, whatever its own type is.
pub(crate) fn is_brand_name(name: &str) -> bool {
    let is_marked = name.starts_with(|first: char| !first.is_alphanumeric()) || name.ends_with('_');
    name.starts_with("__") || is_marked && (ends_in(name, &["tag", "type", "kind"]) || is_only_a_brand(name))
}

/// Whether no real object has a field of this name. Real objects do have `__typename` or `_tag`.
fn is_only_a_brand(name: &str) -> bool {
    ends_in(name, &["brand", "opaque", "nominal", "flavor"])
}

fn ends_in(name: &str, words: &[&str]) -> bool {
    let word = name.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
    words.iter().any(|known| word.ends_with(known))
}

/// Settles those whose members all have a brand's name. Two shapes must be alike for one to lend the other its notes,
/// and one engine may see such a brand where the other does not.
pub(crate) fn settle_named_brands(shape: &mut Shape) {
    settle(shape, |members| members.iter().all(|member| is_brand_name(&member.name)));
}

/// Leaves no [`Node::Decorated`].
pub(crate) fn settle_brands(shape: &mut Shape) {
    settle(shape, |_| true);
}

fn settle(shape: &mut Shape, is_due: impl Fn(&[Decoration]) -> bool) {
    let ids = (0..shape.nodes.len() as u32).map(ShapeId);
    let is_due = |node: &Node| matches!(node, Node::Decorated { members, .. } if is_due(members));
    if !shape.nodes.iter().any(is_due) {
        return;
    }
    for id in ids.clone() {
        let mut dropped = if let Node::Union(_) = shape.node(id) { ruled_out(shape, id) } else { Vec::new() };
        dropped.retain(|&leaf| is_due(shape.node(leaf)));
        if !dropped.is_empty() {
            let kept = without(shape, id, &dropped);
            shape.set(id, Node::Union(kept.into_iter().collect()));
        }
    }
    for id in ids {
        if let node @ Node::Decorated { value, name, members } = shape.node(id)
            && is_due(node)
        {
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
    let real: Vec<_> = members.iter().filter(|it| !(is_brand_name(&it.name) && is_only_a_brand(&it.name))).collect();
    let agrees = |field: &Field, member: &Decoration| {
        let differs =
            |leaf| matches!((shape.node(leaf), &member.text), (Node::StringLiteral(own), Some(text)) if own != text);
        field.name == member.name && !shape.leaves(field.shape).into_iter().all(differs)
    };
    let has_them = |&leaf: &ShapeId| match shape.node(leaf) {
        Node::Object { fields, .. } => real.iter().all(|member| fields.iter().any(|field| agrees(field, member))),
        _ => false,
    };
    !real.is_empty() && leaves.iter().any(has_them)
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
