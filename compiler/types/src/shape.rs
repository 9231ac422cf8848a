//! The JSON values of a type: what both engines produce, and what the schema writer reads.
//!
//! An engine need not tidy a shape. The writer flattens, sorts and deduplicates unions, and merges equal nodes of a
//! recursive shape, so that two graphs of one type give the same bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolc_syntax::{Doc, Name, Number};

use crate::{Facets, Origin};

/// A graph, which has cycles where the type is recursive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub nodes: Vec<Node>,
    pub root: ShapeId,
}

impl Shape {
    pub(crate) fn node(&self, id: ShapeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub(crate) fn add(&mut self, node: Node) -> ShapeId {
        self.nodes.push(node);
        ShapeId(self.nodes.len() as u32 - 1)
    }

    /// Adds a copy of `other`, and returns its root.
    pub(crate) fn append(&mut self, other: &Shape) -> ShapeId {
        let offset = self.nodes.len() as u32;
        self.nodes.extend_from_slice(&other.nodes);
        self.nodes[offset as usize..].iter_mut().for_each(|node| node.for_each_part(|part| part.0 += offset));
        ShapeId(other.root.0 + offset)
    }

    pub(crate) fn set(&mut self, id: ShapeId, node: Node) {
        self.nodes[id.0 as usize] = node;
    }

    pub(crate) fn noted(&mut self, shape: ShapeId, note: Note) -> ShapeId {
        self.add(Node::Noted { shape, note })
    }

    /// What `id` can be, with unions and notes looked through.
    pub(crate) fn leaves(&self, id: ShapeId) -> Vec<ShapeId> {
        let (mut leaves, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            match self.node(id) {
                Node::Union(members) => pending.extend(members.iter().rev()),
                Node::Noted { shape, .. } => pending.push(*shape),
                _ => leaves.push(id),
            }
        }
        leaves
    }
}

impl Node {
    /// The shapes that this one is made of.
    pub(crate) fn parts_mut(&mut self) -> Vec<&mut ShapeId> {
        let mut parts = Vec::new();
        self.for_each_part(|part| parts.push(part));
        parts
    }

    fn for_each_part<'a>(&'a mut self, mut visit: impl FnMut(&'a mut ShapeId)) {
        match self {
            Node::Array(part) | Node::Noted { shape: part, .. } | Node::Decorated { value: part, .. } => visit(part),
            Node::Tuple { elements, rest, .. } => elements.iter_mut().chain(rest).for_each(visit),
            Node::Union(members) => members.iter_mut().for_each(visit),
            Node::Object { fields, indexes } => {
                let entries = indexes.iter_mut().flat_map(|index| [&mut index.key, &mut index.value]);
                fields.iter_mut().map(|field| &mut field.shape).chain(entries).for_each(visit);
            }
            _ => {}
        }
    }
}

/// An index into [`Shape::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShapeId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// `any` or `unknown`.
    Any,
    Never,
    /// `undefined` or `void`. A field that admits it may be left out.
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    BooleanLiteral(bool),
    NumberLiteral(Number),
    StringLiteral(Name),
    /// A template literal type. `texts` has one more element than `holes`.
    Template {
        texts: Vec<Name>,
        holes: Vec<Hole>,
    },
    /// The `object` keyword: any object or array.
    NonPrimitive,
    Array(ShapeId),
    /// The first `required` of `elements` must be present.
    Tuple {
        elements: Vec<ShapeId>,
        required: u32,
        rest: Option<ShapeId>,
    },
    /// Without fields or indexes, this is the type `{}`.
    Object {
        fields: Vec<Field>,
        indexes: Vec<Index>,
    },
    Union(Vec<ShapeId>),
    /// `shape`, with something that its author said of it.
    Noted {
        shape: ShapeId,
        note: Note,
    },
    /// A primitive or an array in an intersection with object types. Whether those are a brand is settled before the
    /// shape is written.
    Decorated {
        value: ShapeId,
        name: String,
        members: Vec<Decoration>,
    },
    /// A type with no JSON form, such as `bigint`, `Date` or a function. The writer reports each that it reaches.
    NotJson {
        name: String,
        obstacle: Option<Obstacle>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Comment(Comment),
    Facets(Arc<Facets>),
    /// A package declares this union, and so its members.
    FromPackage,
}

/// A doc comment. Its tags are read once the values that it concerns are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub doc: Arc<Doc>,
    pub origin: Option<Origin>,
    pub subject: Subject,
    /// It is in the app's own source, and still concerns the type that it was written for. A mapped type can carry a
    /// comment to a field of another type, where a tag that doesn't fit is no mistake.
    pub is_checked: bool,
}

/// What a comment was written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Field,
    /// Its `@deprecated` concerns the name, and not the values.
    Type,
    /// A generic alias, whose text tells what it does to a type. Only its tags count.
    Helper,
    /// The field in one member of a union. Only its text holds for all the members.
    Case,
}

/// A member that an object type requires of the primitive or the array beside it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Decoration {
    pub name: Name,
    /// Its type has at most one value, or is a symbol.
    pub is_tag: bool,
    /// Its value, if that is one string.
    pub text: Option<Name>,
}

/// The member that keeps an object type from having JSON values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Method(Name),
    /// It is asked of a primitive or an array.
    Field(Name),
    /// It is the value of a field that the index signature beside it rules out, wholly if `is_empty`.
    Index {
        is_empty: bool,
    },
    /// It is the value of a key that two index signatures apply to. The name lists their keys.
    Indexes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Hole {
    /// Also `any`.
    String,
    Number,
    BigInt,
}

/// Engines list fields by their first declaration, in [`crate::Host::source_order`]. Fields that have no declaration
/// come last, by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Name,
    pub optional: bool,
    pub shape: ShapeId,
    pub origin: Option<Origin>,
    /// One of TypeScript's own libraries declares it.
    pub is_built_in: bool,
    /// A library's schema declares it, and holds only its other keys to the index signature.
    pub is_beside_index: bool,
    /// Only the checker lists them. They become notes on `shape` before it is written.
    pub declarations: Option<Box<[Declared]>>,
}

/// One declaration of a field, as the checker found it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    pub origin: Option<Origin>,
    pub doc: Option<Arc<Doc>>,
    /// Where the field joins the members of a union, the one that this declaration is in, from 1. Otherwise 0.
    pub case: u32,
    /// It came through a mapped type.
    pub is_moved: bool,
    /// Its value is a library's schema.
    pub is_schema: bool,
}

/// An index signature. `key` is a [`Node::String`], a [`Node::Number`] or a [`Node::Template`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Index {
    pub key: ShapeId,
    pub value: ShapeId,
}
