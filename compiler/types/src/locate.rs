//! From a field path back to the source.

use rustc_hash::FxHashSet;

use crate::{Node, Origin, Shape, ShapeId, Step};

/// Where the last field on `path` is declared. Of a union, the first member that has the whole path answers.
pub fn locate(shape: &Shape, path: &[Step]) -> Option<Origin> {
    search(shape, shape.root, path, None, &mut FxHashSet::default())
}

fn search(
    shape: &Shape,
    id: ShapeId,
    path: &[Step],
    nearest: Option<Origin>,
    tried: &mut FxHashSet<(ShapeId, usize)>,
) -> Option<Origin> {
    let Some((step, rest)) = path.split_first() else { return nearest };
    if !tried.insert((id, path.len())) {
        return None;
    }
    let mut within = |id: &ShapeId| search(shape, *id, rest, nearest, tried);
    match (shape.nodes.get(id.0 as usize)?, step) {
        (Node::Array(element), Step::Element) => within(element),
        (Node::Tuple { elements, rest, .. }, Step::Element) => elements.iter().chain(rest).find_map(within),
        (Node::Object { indexes, .. }, Step::Entry) => indexes.iter().map(|index| &index.value).find_map(within),
        (Node::Object { fields, .. }, Step::Field(name)) => {
            let field = fields.iter().find(|field| field.name == *name)?;
            search(shape, field.shape, rest, field.origin.or(nearest), tried)
        }
        (Node::Union(members), _) => members.iter().find_map(|&member| search(shape, member, path, nearest, tried)),
        (Node::Noted { shape: inner, .. }, _) => search(shape, *inner, path, nearest, tried),
        _ => None,
    }
}
