//! From the shape of what a tool returns to that of what a caller gets: the value without its wrapper, after
//! `JSON.stringify`. `runtime/pipeline/results.ts` and `runtime/mcp/results.ts` do the unwrapping.

use std::sync::Arc;

use crate::{Facets, Field, Index, Node, Note, Shape, ShapeId};

/// Makes the root what the tool's result holds. Returns false if it holds no value to describe: it is nothing, or content.
pub(crate) fn unwrap_result(shape: &mut Shape) -> bool {
    let leaves = shape.leaves(shape.root);
    if leaves.iter().all(|&leaf| matches!(shape.node(leaf), Node::Undefined | Node::Never)) {
        return false;
    }
    let mut values = Vec::new();
    for &leaf in &leaves {
        let value = |name| field(shape, leaf, name).map(|field| field.shape);
        if has_only(shape, leaf, &["result", "state"])
            && let Some(result) = field(shape, leaf, "result")
        {
            // It is a wrapper only while it has its `result`, and a `state` that is absent, `null` or a plain object.
            let state = field(shape, leaf, "state");
            let is_state =
                |node: &Node| matches!(node, Node::Object { .. } | Node::Null | Node::Never) || is_skipped(node);
            let is_no_state = |node: &Node| *node == Node::Never || !is_state(node) && *node != Node::NonPrimitive;
            if state.is_none_or(|it| may_be_missing(shape, it) || !is_all(shape, it.shape, is_no_state)) {
                values.push(result.shape);
            }
            if may_be_missing(shape, result) || state.is_some_and(|it| !is_all(shape, it.shape, is_state)) {
                values.push(leaf);
            }
        } else if is_mcp_result(shape, leaf) {
            let is_error =
                value("isError").is_some_and(|flag| is_all(shape, flag, |it| *it == Node::BooleanLiteral(true)));
            match field(shape, leaf, "structuredContent").filter(|field| !may_be_missing(shape, field)) {
                _ if is_error => {}
                Some(structured) => values.push(structured.shape),
                None => return false,
            }
        } else {
            values.push(leaf);
        }
    }
    if values.iter().flat_map(|&value| shape.leaves(value)).any(|leaf| is_content(shape, leaf)) {
        return false;
    }
    if values != leaves {
        shape.root = shape.add(Node::Union(values));
    }
    true
}

fn field<'s>(shape: &'s Shape, object: ShapeId, name: &str) -> Option<&'s Field> {
    let Node::Object { fields, .. } = shape.node(object) else { return None };
    fields.iter().find(|field| field.name == name && !is_unwritten(shape, field.shape))
}

fn has_only(shape: &Shape, object: ShapeId, names: &[&str]) -> bool {
    let Node::Object { fields, .. } = shape.node(object) else { return false };
    fields.iter().all(|field| names.contains(&field.name.as_str()) || is_unwritten(shape, field.shape))
}

fn is_all(shape: &Shape, id: ShapeId, test: impl Fn(&Node) -> bool) -> bool {
    shape.leaves(id).into_iter().all(|leaf| test(shape.node(leaf)))
}

/// `JSON.stringify` skips a field of this type.
fn is_unwritten(shape: &Shape, id: ShapeId) -> bool {
    is_all(shape, id, |leaf| *leaf == Node::Never || is_skipped(leaf))
}

fn is_skipped(node: &Node) -> bool {
    match node {
        Node::NotJson { name, .. } => ["function", "Function", "symbol"].contains(&name.as_str()),
        other => *other == Node::Undefined,
    }
}

fn may_be_missing(shape: &Shape, field: &Field) -> bool {
    field.optional || !is_all(shape, field.shape, |leaf| *leaf != Node::Any && !is_skipped(leaf))
}

fn is_mcp_result(shape: &Shape, object: ShapeId) -> bool {
    let lists_blocks = |content: &Field| {
        shape.leaves(content.shape).into_iter().all(|list| match shape.node(list) {
            &Node::Array(block) => shape.leaves(block).into_iter().all(|block| field(shape, block, "type").is_some()),
            other => matches!(other, Node::Tuple { .. } | Node::Undefined),
        })
    };
    let has_content = field(shape, object, "content").map(lists_blocks);
    has_only(shape, object, &["content", "isError", "structuredContent", "_meta"])
        && has_content.unwrap_or_else(|| field(shape, object, "structuredContent").is_some())
}

/// A list of content parts. An inferred `type` is only a `string`.
fn is_content(shape: &Shape, list: ShapeId) -> bool {
    let is_part = |part: ShapeId| {
        let is_kind =
            |body| field(shape, part, body).is_some() && has_only(shape, part, &["type", body, "id", "metadata"]);
        field(shape, part, "type").is_some() && (is_kind("text") || is_kind("source"))
    };
    let mut list = shape.node(list).clone();
    matches!(list, Node::Array(_) | Node::Tuple { .. })
        && list.parts_mut().into_iter().flat_map(|it| shape.leaves(*it)).any(is_part)
}

/// Makes each type what `JSON.stringify` writes of it. Objects are open, since TypeScript lets a value have more fields.
pub(crate) fn stringify(shape: &mut Shape) {
    let count = shape.nodes.len() as u32;
    let (null, any, string) = (shape.add(Node::Null), shape.add(Node::Any), shape.add(Node::String));
    // In a list, and as the whole result, what has no JSON is written as `null`.
    let or_null = |shape: &mut Shape, id: ShapeId| match is_all(shape, id, |leaf| !is_skipped(leaf)) {
        true => id,
        false => shape.add(Node::Union(vec![id, null])),
    };
    shape.root = or_null(shape, shape.root);
    for id in (0..count).map(ShapeId) {
        let mut node = shape.node(id).clone();
        match &mut node {
            Node::Object { fields, indexes } => {
                fields.retain(|field| !is_unwritten(shape, field.shape));
                fields.iter_mut().for_each(|field| field.optional = may_be_missing(shape, field));
                if indexes.iter().all(|index| *shape.node(index.key) != Node::String) {
                    indexes.push(Index { key: string, value: any });
                }
            }
            Node::Array(_) | Node::Tuple { .. } => {
                node.parts_mut().into_iter().for_each(|part| *part = or_null(shape, *part))
            }
            _ => continue,
        }
        shape.set(id, node);
    }
    for id in (0..count).map(ShapeId) {
        let format = match shape.node(id) {
            node if is_skipped(node) => {
                shape.set(id, Node::Undefined);
                continue;
            }
            Node::NotJson { name, .. } if name == "Date" => "date-time",
            Node::NotJson { name, .. } if name == "URL" => "uri",
            _ => continue,
        };
        let mut facets = Facets::default();
        facets.bounds.string.formats.push(format.into());
        shape.set(id, Node::Noted { shape: string, note: Note::Facets(Arc::new(facets)) });
    }
}
