//! Doc comments inside an exported schema. Only the schema validates the calls, so it wins over a comment.

use std::sync::Arc;

use toolc_syntax::{Doc, Tag};

use crate::schema::is_bound_tag;
use crate::{Comment, Fault, FaultKind, Node, Note, Shape, ShapeId};

/// Takes out the tags that nothing would enforce, and the texts that the library's descriptions replace.
pub(crate) fn subordinate_comments(shape: &mut Shape, warnings: &mut Vec<Fault>) {
    for id in (0..shape.nodes.len() as u32).map(ShapeId) {
        let &Node::Noted { shape: inner, note: Note::Comment(ref comment) } = shape.node(id) else { continue };
        let (bounds, others): (Vec<_>, Vec<_>) = comment.doc.tags.iter().partition(|tag| is_bound_tag(&tag.name));
        let is_replaced = is_described(shape, inner);
        if bounds.is_empty() && !is_replaced {
            continue;
        }
        if comment.is_checked {
            warnings.extend(bounds.into_iter().map(|tag| Fault { origin: comment.origin, ..unenforced(tag) }));
        }
        let doc = Doc {
            text: if is_replaced { Box::default() } else { comment.doc.text.clone() },
            tags: others.into_iter().map(|tag| Tag { name: tag.name.clone(), text: tag.text.clone() }).collect(),
        };
        let note = Note::Comment(Comment { doc: Arc::new(doc), ..comment.clone() });
        shape.set(id, Node::Noted { shape: inner, note });
    }
}

fn unenforced(tag: &Tag) -> Fault {
    let message = format!("`@{}` has no effect here: only the exported schema validates this tool's calls", tag.name);
    Fault::new(FaultKind::IgnoredTag, message, "say it with one of the library's checks")
}

fn is_described(shape: &Shape, mut id: ShapeId) -> bool {
    while let Node::Noted { shape: inner, note } = shape.node(id) {
        if matches!(note, Note::Facets(facets) if facets.description.as_ref().is_some_and(|text| !text.is_empty())) {
            return true;
        }
        id = *inner;
    }
    false
}
