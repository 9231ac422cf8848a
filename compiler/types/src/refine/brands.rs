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

/// Leaves no [`Node::Decorated`].
pub(crate) fn settle_brands(shape: &mut Shape) {
    let ids = (0..shape.nodes.len() as u32).map(ShapeId);
    if !shape.nodes.iter().any(|node| matches!(node, Node::Decorated { .. })) {
        return;
    }
    for id in ids.clone() {
        if let Node::Union(members) = shape.node(id) {
            let kept = narrowed(shape, members);
            shape.set(id, Node::Union(kept));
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

/// `members` without those that a narrowing has ruled out. If that is all of them, they stay, to be reported.
fn narrowed(shape: &Shape, members: &[ShapeId]) -> Vec<ShapeId> {
    let leaves: Vec<&Node> = members.iter().flat_map(|&member| shape.leaves(member)).map(|id| shape.node(id)).collect();
    // `{ kind: "customer" }` could be a brand, but not where it also stands alone.
    let stands_alone = |required: &[Decoration]| {
        let required = required.iter().filter(|member| !is_brand_name(&member.name));
        required.clone().next().is_some()
            && leaves.iter().any(|leaf| {
                matches!(leaf, Node::Object { fields, .. } if required.clone().all(|it| fields.iter().any(|field| field.name == it.name)))
            })
    };
    let is_ruled_out = |node: &Node| matches!(node, Node::Decorated { members, .. } if data_member(members).is_some() || stands_alone(members));
    if leaves.iter().all(|leaf| is_ruled_out(leaf) || matches!(leaf, Node::Null | Node::Undefined | Node::Never)) {
        return members.to_vec();
    }
    let is_kept = |member: &ShapeId| !shape.leaves(*member).into_iter().all(|leaf| is_ruled_out(shape.node(leaf)));
    members.iter().copied().filter(is_kept).collect()
}
