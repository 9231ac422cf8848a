//! Lays the notes of one shape over another of the same values.
//!
//! The checker knows a type exactly but has forgotten its aliases, and never saw a library's bounds. The native evaluator has
//! those for all that it could read. So its shape is the guide: the structure is kept, and each part takes the notes of
//! the guide's part that matches it. Where the guide says `any`, it may only have failed to read that part.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use crate::{Node, Shape, ShapeId};

/// How deep the members of a union are compared, to tell which is which.
const DEPTH: u8 = 3;

#[derive(Default)]
pub(crate) struct Overlay {
    laid: FxHashMap<(ShapeId, ShapeId), ShapeId>,
    likenesses: FxHashMap<(ShapeId, u8), u64>,
    /// The guide may have seen only some of a field's declarations.
    is_partial: bool,
}

/// The members of a union that wait for their notes.
struct WaitingMembers {
    ids: Vec<ShapeId>,
    is_matched: Vec<bool>,
    /// The members of each likeness, which is looked into only as deep as the key says.
    alike: FxHashMap<(u8, u64), Vec<usize>>,
    /// Those of `any`, `string` and `number` that both sides have. TypeScript has dropped what they cover.
    wide: Vec<Node>,
}

impl Overlay {
    pub fn partial() -> Self {
        Overlay { is_partial: true, ..Overlay::default() }
    }

    pub fn lay(&mut self, shape: &mut Shape, id: ShapeId, guide: ShapeId) -> ShapeId {
        if let Some(&laid) = self.laid.get(&(id, guide)) {
            return laid;
        }
        let slot = shape.add(Node::Never);
        self.laid.insert((id, guide), slot);
        let node = match (shape.node(id).clone(), shape.node(guide).clone()) {
            (Node::Noted { shape: inner, note }, _) => Node::Noted { shape: self.lay(shape, inner, guide), note },
            (_, Node::Noted { shape: inner, note }) => Node::Noted { shape: self.lay(shape, id, inner), note },
            _ => {
                let mut members = self.members(shape, id, guide);
                let noted = self.follow(shape, &mut members, guide);
                let others = members.ids.iter().zip(&members.is_matched).filter(|it| !it.1).map(|it| *it.0);
                Node::Union(noted.into_iter().chain(others).collect())
            }
        };
        shape.set(slot, node);
        slot
    }

    fn members(&mut self, shape: &mut Shape, id: ShapeId, guide: ShapeId) -> WaitingMembers {
        let tells_booleans_apart =
            shape.leaves(guide).into_iter().any(|leaf| matches!(shape.node(leaf), Node::BooleanLiteral(_)));
        let (mut ids, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            match shape.node(id) {
                Node::Union(members) => pending.extend(members),
                Node::Boolean if tells_booleans_apart => {
                    ids.extend([false, true].map(|value| shape.add(Node::BooleanLiteral(value))));
                }
                _ => ids.push(id),
            }
        }
        let mut alike = FxHashMap::<_, Vec<_>>::default();
        for (position, &member) in ids.iter().enumerate() {
            let depths = if ids.len() > 1 { &[DEPTH, 1, 0][..] } else { &[0] };
            depths.iter().for_each(|&depth| {
                alike.entry((depth, self.likeness(shape, member, depth))).or_default().push(position)
            });
        }
        let has = |id, wanted: &Node| shape.leaves(id).into_iter().any(|leaf| shape.node(leaf) == wanted);
        let wide =
            [Node::Any, Node::String, Node::Number].into_iter().filter(|it| has(id, it) && has(guide, it)).collect();
        WaitingMembers { is_matched: vec![false; ids.len()], ids, alike, wide }
    }

    /// The members that `guide` speaks of, under its notes.
    fn follow(&mut self, shape: &mut Shape, members: &mut WaitingMembers, guide: ShapeId) -> Option<ShapeId> {
        let matched: Vec<ShapeId> = match shape.node(guide).clone() {
            Node::Noted { shape: inner, note } => {
                let inner = self.follow(shape, members, inner)?;
                return Some(shape.noted(inner, note));
            }
            Node::Union(mut parts) => {
                // What the guide could not read takes whatever is left.
                parts.sort_by_cached_key(|&part| {
                    shape.leaves(part).into_iter().any(|leaf| *shape.node(leaf) == Node::Any)
                });
                parts.into_iter().filter_map(|part| self.follow(shape, members, part)).collect()
            }
            Node::Any if members.wide.contains(&Node::Any) => {
                members.is_matched.fill(true);
                vec![guide]
            }
            Node::Any => {
                let left: Vec<_> = (0..members.ids.len()).filter(|&position| !members.is_matched[position]).collect();
                members.is_matched.fill(true);
                left.into_iter().map(|position| members.ids[position]).collect()
            }
            leaf => match self.matches(shape, members, guide) {
                positions if positions.is_empty() && members.wide.iter().any(|wide| covers(wide, &leaf)) => vec![guide],
                positions => {
                    positions.iter().for_each(|&position| members.is_matched[position] = true);
                    positions.into_iter().map(|position| self.inside(shape, members.ids[position], guide)).collect()
                }
            },
        };
        (!matched.is_empty()).then(|| shape.add(Node::Union(matched)))
    }

    /// The closest likeness that any member has decides. Of objects that are alike only in kind, there must be one.
    fn matches(&mut self, shape: &Shape, members: &WaitingMembers, guide: ShapeId) -> Vec<usize> {
        let is_covered = |position: &usize| {
            let leaves = shape.leaves(members.ids[*position]);
            !leaves.is_empty() && leaves.into_iter().all(|leaf| covers(shape.node(guide), shape.node(leaf)))
        };
        for depth in [DEPTH, 1, 0].into_iter().filter(|&depth| depth == 0 || members.ids.len() > 1) {
            if let Some(alike) = members.alike.get(&(depth, self.likeness(shape, guide, depth))) {
                return if depth == DEPTH || alike.len() == 1 { alike.clone() } else { Vec::new() };
            }
        }
        match shape.node(guide) {
            Node::String | Node::Number | Node::Boolean => (0..members.ids.len()).filter(is_covered).collect(),
            _ => Vec::new(),
        }
    }

    /// A copy of `id`, whose parts have the notes of the guide's.
    fn inside(&mut self, shape: &mut Shape, id: ShapeId, guide: ShapeId) -> ShapeId {
        let (mut node, guide_node) = (shape.node(id).clone(), shape.node(guide).clone());
        match (&mut node, guide_node) {
            (Node::Noted { .. }, _) => return self.lay(shape, id, guide),
            (Node::Object { fields, indexes }, Node::Object { fields: guides, indexes: guide_indexes }) => {
                let guides: FxHashMap<_, _> =
                    guides.iter().zip(0..).map(|(it, at)| (&it.name, (at, it.shape))).collect();
                // A library's types may have lost the declarations that give the fields their order.
                if fields.iter().any(|it| it.origin.is_none()) && fields.iter().all(|it| guides.contains_key(&it.name))
                {
                    fields.sort_by_key(|field| guides[&field.name].0);
                }
                for field in fields {
                    if let Some(&(_, guide)) = guides.get(&field.name) {
                        field.shape = self.lay(shape, field.shape, guide);
                        // The guide has the field's comments too.
                        field.declarations.take_if(|_| !self.is_partial);
                    }
                }
                for index in indexes {
                    if let Some(guide) = guide_indexes.iter().find(|it| shape.node(it.key) == shape.node(index.key)) {
                        index.value = self.lay(shape, index.value, guide.value);
                    }
                }
            }
            (Node::Tuple { .. }, Node::Array(element)) => {
                node.parts_mut().into_iter().for_each(|part| *part = self.lay(shape, *part, element));
            }
            (Node::Array(_) | Node::Tuple { .. } | Node::Decorated { .. }, mut guide_node) => {
                for (part, guide) in node.parts_mut().into_iter().zip(guide_node.parts_mut()) {
                    *part = self.lay(shape, *part, *guide);
                }
            }
            _ => return id,
        }
        shape.add(node)
    }

    /// Equal for two shapes of one type, whichever engine made them. At depth 0 a container has only its kind, and at
    /// depth 1 also the names of its fields and those of their values that are literals.
    fn likeness(&mut self, shape: &Shape, id: ShapeId, depth: u8) -> u64 {
        if let Some(&known) = self.likenesses.get(&(id, depth)) {
            return known;
        }
        let mut leaves: Vec<&Node> = shape.leaves(id).into_iter().map(|leaf| shape.node(leaf)).collect();
        let wide: Vec<&Node> =
            leaves.iter().copied().filter(|it| matches!(it, Node::Any | Node::String | Node::Number)).collect();
        let is_covered = |leaf: &Node| wide.iter().any(|&wide| wide != leaf && covers(wide, leaf));
        leaves.retain(|leaf| !matches!(leaf, Node::Undefined | Node::Never) && !is_covered(leaf));
        let mut parts: Vec<u64> = Vec::new();
        for leaf in leaves {
            match leaf {
                Node::Boolean => {
                    parts.extend([true, false].map(|it| self.leaf_likeness(shape, &Node::BooleanLiteral(it), depth)))
                }
                leaf => parts.push(self.leaf_likeness(shape, leaf, depth)),
            }
        }
        parts.sort_unstable();
        parts.dedup();
        *self.likenesses.entry((id, depth)).or_insert(FxBuildHasher.hash_one(parts))
    }

    fn leaf_likeness(&mut self, shape: &Shape, leaf: &Node, depth: u8) -> u64 {
        let mut hasher = FxHasher::default();
        let kind = if let Node::Tuple { .. } = leaf { &Node::Array(ShapeId(0)) } else { leaf };
        std::mem::discriminant(kind).hash(&mut hasher);
        match leaf {
            Node::BooleanLiteral(value) => value.hash(&mut hasher),
            Node::NumberLiteral(value) => value.hash(&mut hasher),
            Node::StringLiteral(text) => text.hash(&mut hasher),
            Node::Template { texts, holes } => (texts, holes).hash(&mut hasher),
            _ if depth == 0 => {}
            Node::Object { fields, indexes } => {
                let mut field = |field: &crate::Field| {
                    let counts = depth > 1 || is_one_literal(shape, field.shape);
                    let value = counts.then(|| self.likeness(shape, field.shape, depth - 1));
                    FxBuildHasher.hash_one((&field.name, value, depth > 1 && field.optional))
                };
                let mut parts: Vec<u64> = fields.iter().map(&mut field).collect();
                parts.extend(indexes.iter().map(|index| self.likeness(shape, index.value, depth - 1)));
                parts.sort_unstable();
                parts.hash(&mut hasher);
            }
            _ => leaf
                .clone()
                .parts_mut()
                .into_iter()
                .for_each(|part| self.likeness(shape, *part, depth - 1).hash(&mut hasher)),
        }
        hasher.finish()
    }
}

fn covers(wide: &Node, node: &Node) -> bool {
    matches!(
        (wide, node),
        (Node::Any, _)
            | (Node::String, Node::StringLiteral(_) | Node::Template { .. })
            | (Node::Number, Node::NumberLiteral(_))
            | (Node::Boolean, Node::BooleanLiteral(_))
    )
}

/// Only the checker lists the `undefined` of an optional field, so that does not count.
fn is_one_literal(shape: &Shape, id: ShapeId) -> bool {
    let mut leaves = shape.leaves(id).into_iter().map(|leaf| shape.node(leaf)).filter(|it| **it != Node::Undefined);
    let is_literal =
        |node| matches!(node, &(Node::StringLiteral(_) | Node::NumberLiteral(_) | Node::BooleanLiteral(_)));
    leaves.next().is_some_and(is_literal) && leaves.next().is_none()
}
