//! The JSON values of a type: what both engines produce, and what the schema writer reads.
//!
//! An engine need not tidy a shape. The writer flattens, sorts and deduplicates unions, and merges equal nodes of a
//! recursive shape, so that two graphs of one type give the same bytes.

use std::sync::Arc;

use toolc_syntax::{Doc, Name, Number};

use crate::{Fault, Origin};

/// What an engine learned of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derived {
    /// Known even where the input type is at fault.
    pub call: Option<Call>,
    pub shape: Result<Shape, Vec<Fault>>,
}

/// How a tool is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The default export is an object, and its `run` is the function.
    pub is_run_object: bool,
    pub input: Input,
    /// More than one if the function is overloaded.
    pub signatures: u32,
    /// The type of the first parameter, where it is written.
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Absent,
    Optional,
    Required,
}

/// A graph, which has cycles where the type is recursive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub nodes: Vec<Node>,
    pub root: ShapeId,
}

/// An index into [`Shape::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
    /// A type with no JSON form, such as `bigint`, `Date` or a function. The writer reports each that it reaches.
    NotJson {
        name: String,
        origin: Option<Origin>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
    /// From the first declaration, in that order, that has one.
    pub doc: Option<Arc<Doc>>,
    pub origin: Option<Origin>,
}

/// An index signature. `key` is a [`Node::String`], a [`Node::Number`] or a [`Node::Template`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    pub key: ShapeId,
    pub value: ShapeId,
}
