//! `@param input.field text` in a tool's comment, which describes that field.

use std::sync::Arc;

use toolc_syntax::Doc;

use crate::{Facets, Fault, FaultKind, Node, Note, Shape, ShapeId};

/// `names` are those of the tool's parameters, where they are known and are no patterns.
pub(crate) fn add_parameter_comments(shape: &mut Shape, doc: &Doc, names: &[Option<&str>], warnings: &mut Vec<Fault>) {
    let tags = doc.tags.iter().filter(|tag| tag.name == "param").filter_map(|tag| split(&tag.text));
    for (name, text) in tags {
        let path: Vec<&str> = name.split('.').map(|step| step.trim_end_matches("[]")).collect();
        let path = match (names.iter().position(|name| *name == Some(path[0])), names.first()) {
            (Some(0), _) => &path[1..],
            (Some(_), _) => continue,
            // A pattern has no name, so people make one up or leave it out.
            (None, None | Some(None)) if path.len() > 1 && with_comment(shape, shape.root, &path, text).is_none() => {
                &path[1..]
            }
            (None, _) => &path[..],
        };
        match with_comment(shape, shape.root, path, text) {
            _ if path.is_empty() => {}
            Some(root) => shape.root = root,
            None if name.contains('.') && !names.is_empty() => {
                let message = format!("`@param {name}` has no effect: the input has no such field");
                warnings.push(Fault::new(FaultKind::IgnoredTag, message, "correct the name, or remove the tag"));
            }
            None => {}
        }
    }
}

/// The name and the text of `{type} [name=default] - text`.
fn split(tag: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let type_end = tag.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    });
    let rest = if tag.starts_with('{') { tag[type_end? + 1..].trim_start() } else { tag };
    let (name, text) = match rest.strip_prefix('[') {
        Some(rest) => rest.split_once("] ")?,
        None => rest.split_once(char::is_whitespace)?,
    };
    let text = text.trim_start();
    let text = text.strip_prefix("- ").unwrap_or(text).trim();
    Some((name.split('=').next()?, text)).filter(|_| !text.is_empty())
}

/// A copy of `id` in which the field at `path` has `text`, if there is such a field. Other uses of its type stay as they are.
fn with_comment(shape: &mut Shape, id: ShapeId, path: &[&str], text: &str) -> Option<ShapeId> {
    within(shape, id, path, text, &mut Vec::new())
}

fn within(shape: &mut Shape, id: ShapeId, path: &[&str], text: &str, open: &mut Vec<ShapeId>) -> Option<ShapeId> {
    let Some((name, rest)) = path.split_first() else {
        let facets = Facets { description: Some(text.into()), ..Facets::default() };
        return Some(shape.noted(id, Note::Facets(Arc::new(facets))));
    };
    let mut node = shape.node(id).clone();
    if let Node::Object { fields, .. } = &mut node {
        let field = fields.iter_mut().find(|field| field.name == name)?;
        field.shape = with_comment(shape, field.shape, rest, text)?;
        return Some(shape.add(node));
    }
    // An array may hold itself.
    if open.contains(&id) {
        return None;
    }
    open.push(id);
    let mut is_found = false;
    for part in node.parts_mut() {
        if let Some(commented) = within(shape, *part, path, text, open) {
            (*part, is_found) = (commented, true);
        }
    }
    open.pop();
    is_found.then(|| shape.add(node))
}
