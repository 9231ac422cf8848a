//! Holds each key of an object to every index signature that applies to it, as TypeScript does with a literal.
//!
//! JSON Schema differs in two ways. `additionalProperties` passes over the listed fields and the keys that match a
//! pattern, so their values are narrowed and bounded here, as in `{ id: string | number } & Record<string, number>`.
//! And a key must fit all the patterns that it matches, each with its objects closed, so two that ask for different
//! fields are an error.

use rustc_hash::FxHashSet;
use toolc_syntax::{Name, Number};

use super::index_bounds::with_bounds_of;
use crate::schema::template_pattern;
use crate::{Field, Hole, Index, Node, Obstacle, Shape, ShapeId};

pub(crate) fn hold_keys_to_indexes(shape: &mut Shape) {
    for id in (0..shape.nodes.len() as u32).map(ShapeId) {
        let Node::Object { fields, indexes } = shape.node(id) else { continue };
        if indexes.is_empty() || fields.len() + indexes.len() == 1 {
            continue;
        }
        let (mut fields, mut indexes) = (fields.clone(), indexes.clone());
        hold_indexes_to_each_other(shape, &mut indexes);
        for field in fields.iter_mut().filter(|field| !field.is_beside_index) {
            field.shape = held_field(shape, field, &indexes);
        }
        shape.set(id, Node::Object { fields, indexes });
    }
}

fn hold_indexes_to_each_other(shape: &mut Shape, indexes: &mut Vec<Index>) {
    // Only the checker gives two for the same keys, where a brand tells them apart. JSON has no brands.
    for index in std::mem::take(indexes) {
        match indexes.iter_mut().find(|kept| shape.node(kept.key) == shape.node(index.key)) {
            Some(kept) => {
                let both =
                    is_same(shape, kept.value, index.value).then(|| with_bounds_of(shape, kept.value, index.value));
                kept.value = both.flatten().unwrap_or_else(|| clash(shape, *kept, index));
            }
            None => indexes.push(index),
        }
    }

    let is_pattern = |shape: &Shape, index: Index| *shape.node(index.key) != Node::String;
    if let Some(&other) = indexes.iter().find(|&&index| !is_pattern(shape, index)) {
        for index in indexes.iter_mut().filter(|index| index.key != other.key) {
            let value = narrowed(shape, index.value, other.value).and_then(|it| with_bounds_of(shape, it, other.value));
            index.value = value.unwrap_or_else(|| clash(shape, *index, other));
        }
    }
    for (earlier, later) in pairs(indexes.len()) {
        let (left, right) = (indexes[earlier], indexes[later]);
        if is_pattern(shape, left)
            && is_pattern(shape, right)
            && may_share_a_key(shape.node(left.key), shape.node(right.key))
            && !can_both_apply(shape, left.value, right.value)
        {
            indexes[later].value = clash(shape, left, right);
        }
    }
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|later| (0..later).map(move |earlier| (earlier, later)))
}

/// What stands for the value of a key under two signatures, if no schema can say it.
fn clash(shape: &mut Shape, left: Index, right: Index) -> ShapeId {
    let mut keys = [left, right].map(|index| match shape.node(index.key) {
        Node::Template { texts, holes } => {
            let spell = |hole| match hole {
                Hole::String => "${string}",
                Hole::Number => "${number}",
                Hole::BigInt => "${bigint}",
            };
            format!("`{}`", filled(texts, holes, spell))
        }
        Node::Number => "`number`".into(),
        _ => "`string`".into(),
    });
    // The engines list signatures in different orders.
    keys.sort();
    let name = keys.join(if keys[0] == keys[1] { " and for a branded " } else { " and for " });
    shape.add(Node::NotJson { name, obstacle: Some(Obstacle::Indexes) })
}

fn held_field(shape: &mut Shape, field: &Field, indexes: &[Index]) -> ShapeId {
    let refusal = |shape: &mut Shape, is_empty| {
        shape.add(Node::NotJson { name: field.name.to_string(), obstacle: Some(Obstacle::Index { is_empty }) })
    };
    let may_be_absent = field.optional || has(shape, field.shape, &Node::Undefined);
    let applying = Vec::from_iter(indexes.iter().filter(|index| applies(shape.node(index.key), &field.name)));
    let mut held = field.shape;
    for index in &applying {
        let is_value = |shape: &Shape, leaf| !matches!(shape.node(leaf), Node::Never | Node::Undefined);
        match narrowed(shape, held, index.value) {
            Some(common) if common == held => {}
            Some(common) if may_be_absent || shape.leaves(common).into_iter().any(|it| is_value(shape, it)) => {
                held = common;
            }
            // JSON Schema holds a field to a pattern by itself.
            None if *shape.node(index.key) != Node::String => {}
            common => return refusal(shape, common.is_some()),
        }
    }
    let other = other_values(shape, indexes);
    for index in applying {
        // A pattern that says no more than the signature for every key is not written.
        let is_written = other.is_none_or(|other| !is_same(shape, index.value, other));
        if is_written && *shape.node(index.key) != Node::String && !can_both_apply(shape, held, index.value) {
            return refusal(shape, false);
        }
    }
    other.map_or(Some(held), |other| with_bounds_of(shape, held, other)).unwrap_or_else(|| refusal(shape, false))
}

/// Whether a signature with this key applies to the field `name`.
pub(super) fn applies(key: &Node, name: &str) -> bool {
    match key {
        Node::Number => name.parse().is_ok_and(|number| Number::new(number).to_string() == name),
        Node::Template { texts, holes } => matches_template(texts, holes, name),
        _ => true,
    }
}

fn matches_template(texts: &[Name], holes: &[Hole], text: &str) -> bool {
    regress::Regex::new(&template_pattern(texts, holes)).is_ok_and(|pattern| pattern.find(text).is_some())
}

fn filled(texts: &[Name], holes: &[Hole], fill: impl Fn(Hole) -> &'static str) -> String {
    let fillings = holes.iter().map(|&hole| fill(hole)).chain([""]);
    texts.iter().zip(fillings).flat_map(|(text, filling)| [text.as_str(), filling]).collect()
}

/// It goes by how the keys start and end, and says yes where that leaves it open.
fn may_share_a_key(left: &Node, right: &Node) -> bool {
    let is_numeric = |text: &Name| text.chars().all(|it| it.is_ascii_digit() || "+-.e".contains(it));
    match (left, right) {
        (Node::Template { texts: left, .. }, Node::Template { texts: right, .. }) => {
            let (starts, ends) = ([&*left[0], &*right[0]], [left, right].map(|texts| &*texts[texts.len() - 1]));
            (starts[0].starts_with(starts[1]) || starts[1].starts_with(starts[0]))
                && (ends[0].ends_with(ends[1]) || ends[1].ends_with(ends[0]))
        }
        (Node::Template { texts, .. }, Node::Number) | (Node::Number, Node::Template { texts, .. }) => {
            texts.iter().all(is_numeric)
        }
        _ => true,
    }
}

/// Whether requiring both schemas gives exactly the values of both types. It doesn't if one schema closes an object to
/// a field that the other has.
fn can_both_apply(shape: &mut Shape, left: ShapeId, right: ShapeId) -> bool {
    if !holds_objects(shape, left) || !holds_objects(shape, right) {
        return true;
    }
    [(left, right), (right, left)].into_iter().any(|(narrow, wide)| {
        narrowed(shape, narrow, wide)
            .is_some_and(|common| [left, right].iter().all(|&it| Fit::closed(shape).fits(common, it)))
    })
}

fn holds_objects(shape: &Shape, id: ShapeId) -> bool {
    let (mut pending, mut seen) = (shape.leaves(id), FxHashSet::default());
    while let Some(id) = pending.pop() {
        match shape.node(id) {
            _ if !seen.insert(id) => {}
            Node::Object { .. } => return true,
            Node::Array(element) => pending.extend(shape.leaves(*element)),
            Node::Tuple { elements, rest, .. } => {
                pending.extend(elements.iter().chain(rest).flat_map(|&it| shape.leaves(it)));
            }
            _ => {}
        }
    }
    false
}

fn is_same(shape: &Shape, left: ShapeId, right: ShapeId) -> bool {
    has(shape, left, &Node::Any) == has(shape, right, &Node::Any)
        && Fit::closed(shape).fits(left, right)
        && Fit::closed(shape).fits(right, left)
}

pub(super) fn fits(shape: &Shape, narrow: ShapeId, wide: ShapeId) -> bool {
    Fit::open(shape).fits(narrow, wide)
}

fn has(shape: &Shape, id: ShapeId, wanted: &Node) -> bool {
    shape.leaves(id).into_iter().any(|leaf| shape.node(leaf) == wanted)
}

/// `value` under an index signature that takes `other`. `None` where no schema can say which values are left.
fn narrowed(shape: &mut Shape, value: ShapeId, other: ShapeId) -> Option<ShapeId> {
    if has(shape, other, &Node::Any) || !has(shape, value, &Node::Any) && fits(shape, value, other) {
        return Some(value);
    }
    common_values(shape, value, other)
}

/// What the signature for every key takes.
fn other_values(shape: &Shape, indexes: &[Index]) -> Option<ShapeId> {
    indexes.iter().find(|index| *shape.node(index.key) == Node::String).map(|index| index.value)
}

/// `field` without the values that `other` lacks. `None` where two arrays, objects or templates overlap only in part.
fn common_values(shape: &mut Shape, field: ShapeId, other: ShapeId) -> Option<ShapeId> {
    let node = match shape.node(field).clone() {
        Node::Noted { shape: inner, note } => Node::Noted { shape: common_values(shape, inner, other)?, note },
        Node::Union(members) => {
            Node::Union(members.into_iter().map(|it| common_values(shape, it, other)).collect::<Option<_>>()?)
        }
        Node::Any => return Some(other),
        _ if fits(shape, field, other) => return Some(field),
        node => {
            let (narrower, rest): (Vec<_>, Vec<_>) =
                shape.leaves(other).into_iter().partition(|&leaf| fits(shape, leaf, field));
            if rest.into_iter().any(|leaf| may_overlap(&node, shape.node(leaf))) {
                return None;
            }
            Node::Union(
                narrower
                    .into_iter()
                    .filter(|&leaf| may_overlap(&node, shape.node(leaf)) || is_primitive(shape.node(leaf)))
                    .collect(),
            )
        }
    };
    Some(shape.add(node))
}

pub(super) fn is_primitive(node: &Node) -> bool {
    use Node::*;
    matches!(
        node,
        Boolean | Number | String | BooleanLiteral(_) | NumberLiteral(_) | StringLiteral(_) | Template { .. }
    )
}

pub(super) fn may_overlap(left: &Node, right: &Node) -> bool {
    let is_list = |node: &Node| matches!(node, Node::Array(_) | Node::Tuple { .. } | Node::NonPrimitive);
    let is_object = |node: &Node| matches!(node, Node::Object { .. } | Node::NonPrimitive);
    let are_templates = matches!((left, right), (Node::Template { .. }, Node::Template { .. }));
    is_list(left) && is_list(right)
        || is_object(left) && is_object(right)
        || are_templates && may_share_a_key(left, right)
}

/// Tells whether all values of one shape are values of another.
struct Fit<'s> {
    shape: &'s Shape,
    /// An object takes no fields but its own, as in a schema. TypeScript lets it have more.
    is_closed: bool,
    /// The pairs that are being compared or were found to fit, which ends a recursion.
    assumed: FxHashSet<(ShapeId, ShapeId)>,
    refuted: FxHashSet<(ShapeId, ShapeId)>,
}

impl<'s> Fit<'s> {
    fn open(shape: &'s Shape) -> Self {
        Fit { shape, is_closed: false, assumed: FxHashSet::default(), refuted: FxHashSet::default() }
    }

    fn closed(shape: &'s Shape) -> Self {
        Fit { is_closed: true, ..Fit::open(shape) }
    }

    fn fits(&mut self, narrow: ShapeId, wide: ShapeId) -> bool {
        let (shape, wides) = (self.shape, self.shape.leaves(wide));
        let has_both_booleans = || [true, false].into_iter().all(|it| has(shape, wide, &Node::BooleanLiteral(it)));
        shape.leaves(narrow).into_iter().all(|narrow| match shape.node(narrow) {
            Node::Any | Node::Never | Node::Undefined | Node::NotJson { .. } => true,
            Node::Boolean if has_both_booleans() => true,
            _ => wides.iter().any(|&wide| narrow == wide || self.leaf_fits(narrow, wide)),
        })
    }

    fn leaf_fits(&mut self, narrow: ShapeId, wide: ShapeId) -> bool {
        let (left, right) = (self.shape.node(narrow), self.shape.node(wide));
        if !may_overlap(left, right) {
            return self.node_fits(left, right);
        }
        if self.assumed.insert((narrow, wide)) && !self.node_fits(left, right) {
            self.refuted.insert((narrow, wide));
        }
        !self.refuted.contains(&(narrow, wide))
    }

    fn node_fits(&mut self, left: &Node, right: &Node) -> bool {
        match (left, right) {
            _ if left == right => true,
            (_, Node::Any)
            | (Node::StringLiteral(_) | Node::Template { .. }, Node::String)
            | (Node::NumberLiteral(_), Node::Number)
            | (Node::BooleanLiteral(_), Node::Boolean)
            | (Node::Array(_) | Node::Tuple { .. } | Node::Object { .. }, Node::NonPrimitive) => true,
            (Node::StringLiteral(text), Node::Template { texts, holes }) => matches_template(texts, holes, text),
            // Sample strings of the narrow template. Only a `string` hole matches the private-use character.
            (Node::Template { texts: own, holes: own_holes }, Node::Template { texts, holes }) => {
                [["\u{e000}", "-1.5", "-15"], ["\u{e000}", "7", "7"]].into_iter().all(|samples| {
                    matches_template(texts, holes, &filled(own, own_holes, |hole| samples[hole as usize]))
                })
            }
            // The type `{}`.
            (_, Node::Object { fields, indexes }) if fields.is_empty() && indexes.is_empty() && !self.is_closed => {
                *left != Node::Null
            }
            (&Node::Array(element), &Node::Array(wide)) => self.fits(element, wide),
            (Node::Tuple { elements, rest, .. }, &Node::Array(wide)) => {
                elements.iter().chain(rest).all(|&it| self.fits(it, wide))
            }
            (
                Node::Tuple { elements, required, rest },
                Node::Tuple { elements: wides, required: least, rest: tail },
            ) => {
                let mut wides = wides.iter();
                required >= least
                    && elements
                        .iter()
                        .all(|&it| wides.next().or(tail.as_ref()).is_some_and(|&wide| self.fits(it, wide)))
                    && rest.is_none_or(|it| tail.is_some() && wides.chain(tail).all(|&wide| self.fits(it, wide)))
            }
            (Node::Object { fields, indexes }, Node::Object { fields: wanted, indexes: wide_indexes }) => {
                self.object_fits((fields, indexes), (wanted, wide_indexes))
            }
            _ => false,
        }
    }

    fn object_fits(&mut self, (fields, indexes): (&[Field], &[Index]), wide: (&[Field], &[Index])) -> bool {
        let (shape, (wanted, wide_indexes)) = (self.shape, wide);
        let under = |indexes: &[Index], name: &str| {
            Vec::from_iter(indexes.iter().filter(|it| applies(shape.node(it.key), name)).map(|it| it.value))
        };
        let has_wanted = wanted.iter().all(|wanted| match fields.iter().find(|field| field.name == wanted.name) {
            Some(field) => (wanted.optional || !field.optional) && self.fits(field.shape, wanted.shape),
            None => wanted.optional && under(indexes, &wanted.name).into_iter().all(|it| self.fits(it, wanted.shape)),
        });
        has_wanted
            && fields.iter().all(|field| {
                let values = under(wide_indexes, &field.name);
                let is_known = !values.is_empty() || wanted.iter().any(|it| it.name == field.name);
                (is_known || !self.is_closed) && values.into_iter().all(|value| self.fits(field.shape, value))
            })
            && indexes.iter().all(|index| {
                let key = shape.node(index.key);
                let is_known = wide_indexes.iter().any(|it| [key, &Node::String].contains(&shape.node(it.key)));
                // A signature for exactly those keys speaks for them, rather than a wider one.
                let is_nearest =
                    |wide: &&Index| match indexes.iter().any(|it| shape.node(it.key) == shape.node(wide.key)) {
                        true => key == shape.node(wide.key),
                        false => may_share_a_key(key, shape.node(wide.key)),
                    };
                (is_known || !self.is_closed)
                    && wide_indexes.iter().filter(is_nearest).all(|wide| self.fits(index.value, wide.value))
            })
    }
}
