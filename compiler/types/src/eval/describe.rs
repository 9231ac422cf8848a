//! From a type to its [`Shape`]. The walk is breadth first, so a fault is reported with the shortest path to it.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::DeclarationKind;

use super::build::{fixed_length, least_length};
use super::lazy::Lazy;
use super::members::{Property, Source};
use super::model::{Element, Kind, Object, Ty};
use super::stop::{Limit, Outcome, Stop};
use super::{Evaluator, List};
use crate::{Fault, FaultKind, Field, Hole, Index, Node, Origin, Shape, ShapeId, Site, Step};

/// The first way to a type.
#[derive(Clone, Copy)]
struct Arrival<'e> {
    parent: Option<ShapeId>,
    via: Via<'e>,
    depth: usize,
    /// The nearest field on the way that is written somewhere.
    field: Option<Site>,
}

#[derive(Clone, Copy)]
enum Via<'e> {
    Member,
    Field(&'e str),
    Element,
    Entry,
}

#[derive(Default)]
struct Walk<'e> {
    /// By [`ShapeId`].
    visits: Vec<(Ty, Arrival<'e>)>,
    ids: FxHashMap<Ty, ShapeId>,
    current: usize,
    faults: Vec<Fault>,
    reported: FxHashSet<Stop<'e>>,
}

impl<'e> Walk<'e> {
    fn arrival(&self, via: Via<'e>, site: Option<Site>) -> Arrival<'e> {
        let from = self.visits[self.current].1;
        let depth = from.depth + usize::from(!matches!(via, Via::Member));
        Arrival { parent: Some(ShapeId(self.current as u32)), via, depth, field: site.or(from.field) }
    }

    /// A type that is at fault is noted, and the walk goes on to find the other faults.
    fn reach(&mut self, outcome: Outcome<'e, Ty>, arrival: Arrival<'e>) -> ShapeId {
        let ty = outcome.unwrap_or_else(|stop| {
            self.report(stop, arrival);
            Ty::NEVER
        });
        *self.ids.entry(ty).or_insert_with(|| {
            self.visits.push((ty, arrival));
            ShapeId(self.visits.len() as u32 - 1)
        })
    }

    fn is_over(&self) -> bool {
        self.faults.last().is_some_and(|fault| fault.kind == FaultKind::TooLarge)
    }

    fn report(&mut self, stop: &Stop<'e>, arrival: Arrival<'e>) {
        if self.is_over() || !self.reported.insert(*stop) {
            return;
        }
        let way = std::iter::successors(Some(arrival), |arrival| Some(self.visits[arrival.parent?.0 as usize].1));
        let steps = way.filter_map(|arrival| match arrival.via {
            Via::Member => None,
            Via::Field(name) => Some(Step::Field(name.into())),
            Via::Element => Some(Step::Element),
            Via::Entry => Some(Step::Entry),
        });
        let mut path: Vec<Step> = steps.collect();
        path.reverse();
        if stop.kind == FaultKind::TooLarge {
            path.truncate(3);
        }
        self.faults.push(stop.fault(arrival.field.map(Origin::Node), path));
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn shape(&mut self, root: Ty) -> Result<Shape, Vec<Fault>> {
        let mut walk = Walk { visits: Vec::with_capacity(16), ..Walk::default() };
        walk.ids.reserve(16);
        let root = walk.reach(Ok(root), Arrival { parent: None, via: Via::Member, depth: 0, field: None });
        let (mut nodes, mut composites) = (Vec::with_capacity(16), 0);
        while let Some(&(ty, arrival)) = walk.visits.get(walk.current).filter(|_| !walk.is_over()) {
            composites += usize::from(self.primitive(ty).is_none());
            let node = (self.within(Limit::ShapeDepth, arrival.depth))
                .and_then(|()| self.within(Limit::ShapeTypes, composites))
                .and_then(|()| self.node(&mut walk, ty));
            nodes.push(node.unwrap_or_else(|stop| {
                walk.report(stop, arrival);
                Node::Never
            }));
            walk.current += 1;
        }
        if walk.faults.is_empty() { Ok(Shape { nodes, root }) } else { Err(walk.faults) }
    }

    fn node(&mut self, walk: &mut Walk<'e>, ty: Ty) -> Outcome<'e, Node> {
        Ok(match self.value_kind(ty) {
            Kind::Any | Kind::Unknown => Node::Any,
            Kind::Never => Node::Never,
            Kind::Void | Kind::Undefined | Kind::Missing => Node::Undefined,
            Kind::Null => Node::Null,
            Kind::String => Node::String,
            Kind::Number => Node::Number,
            Kind::NonPrimitive => Node::NonPrimitive,
            Kind::BooleanLiteral(value) => Node::BooleanLiteral(value),
            Kind::StringLiteral(text) => Node::StringLiteral(text.into()),
            Kind::NumberLiteral(number) if number.get().is_finite() => Node::NumberLiteral(number),
            Kind::Union(_) if ty == Ty::BOOLEAN => Node::Boolean,
            Kind::Union(members) => {
                self.spend(members.len() / 2)?;
                union_node(walk, members)
            }
            Kind::Template { texts, holes } => {
                let holes = holes.iter().map(|&hole| match self.unbranded(hole) {
                    Ty::NUMBER => Hole::Number,
                    Ty::BIGINT => Hole::BigInt,
                    _ => Hole::String,
                });
                Node::Template { texts: texts.iter().map(|&text| text.into()).collect(), holes: holes.collect() }
            }
            Kind::Array { element, .. } => Node::Array(self.child(walk, element, Via::Element)),
            Kind::Tuple { elements, .. } => self.tuple_node(walk, ty, elements)?,
            Kind::Intersection(parts) => self.intersection_node(walk, ty, parts)?,
            Kind::Object(object) => match self.extended_array(object)? {
                Some(array) => union_node(walk, &[array]),
                None => self.object_node(walk, ty)?,
            },
            Kind::Builtin(builtin, _) if !builtin.has_methods => {
                return self.decline(format_args!("`{}`", builtin.name));
            }
            Kind::Variable(_) | Kind::MethodNames(_) => return self.decline(format_args!("`{}`", self.display(ty))),
            _ => self.not_json(ty),
        })
    }

    fn not_json(&self, ty: Ty) -> Node {
        Node::NotJson { name: self.display(ty), origin: None }
    }

    fn child(&mut self, walk: &mut Walk<'e>, lazy: Lazy<'e>, via: Via<'e>) -> ShapeId {
        walk.reach(self.force(lazy), walk.arrival(via, None))
    }

    /// `[...T[], T]` is `[T, ...T[]]`. No schema can place any other element after a rest element.
    fn tuple_node(&mut self, walk: &mut Walk<'e>, ty: Ty, elements: &[Element<'e>]) -> Outcome<'e, Node> {
        let open = &elements[fixed_length(elements)..];
        if open.len() > 1 && !self.all(&open[1..], |it, last| it.are_identical(open[0].ty, last.ty))? {
            return Ok(self.not_json(ty));
        }
        self.spend(elements.len() / 4)?;
        let mut ids: Vec<_> = elements.iter().map(|element| self.child(walk, element.ty, Via::Element)).collect();
        let rest = if open.is_empty() { None } else { ids.pop() };
        Ok(Node::Tuple { elements: ids, required: least_length(elements) as u32, rest })
    }

    /// The base of `interface List extends Array<Item> {}`, which is how recursive arrays used to be written.
    fn extended_array(&mut self, object: Object<'e>) -> Outcome<'e, Option<Ty>> {
        if let Object::Instance(entity, arguments) = object
            && let [part] = entity.parts
            && let DeclarationKind::Interface { parameters, extends, members } = &part.declaration.kind
            && let ([base], []) = (&**extends, &**members)
        {
            let arguments = self.each(arguments, |it, &argument| it.force(argument))?;
            let env = self.bind_all(part.env, parameters, &arguments);
            let base = self.evaluate(base, env)?;
            return Ok(matches!(self.kind(base), Kind::Array { .. }).then_some(base));
        }
        Ok(None)
    }

    fn intersection_node(&mut self, walk: &mut Walk<'e>, ty: Ty, parts: &[Ty]) -> Outcome<'e, Node> {
        if self.reduced(ty)? == Ty::NEVER {
            return Ok(Node::Never);
        }
        let is_object = |it: &Self, part| matches!(it.kind(part), Kind::Object(_) | Kind::NonPrimitive);
        let (objects, others): (List<Ty>, List<Ty>) = parts.iter().copied().partition(|&part| is_object(self, part));
        let is_brand = |it: &mut Self, &object: &Ty| {
            let members = it.members(object)?;
            let is_data = |property: &Property| !property.is_method && property.name.parse::<f64>().is_err();
            Ok(members.indexes.is_empty() && members.callables.is_empty() && members.properties.iter().all(is_data))
        };
        match others[..] {
            [] => Ok(match self.object_node(walk, ty)? {
                Node::Object { fields, indexes }
                    if fields.len() + indexes.len() == 0 && parts.contains(&Ty::NON_PRIMITIVE) =>
                {
                    Node::NonPrimitive
                }
                node => node,
            }),
            // Object types beside a primitive or an array are a brand, which no value carries.
            [only] if self.primitive(only).is_some() || self.all(&objects, is_brand)? => Ok(union_node(walk, &[only])),
            _ => self.decline(format_args!("the intersection `{}`", self.display(ty))),
        }
    }

    fn object_node(&mut self, walk: &mut Walk<'e>, ty: Ty) -> Outcome<'e, Node> {
        let members = self.members(ty)?;
        let needs_code = |property: &Property| property.is_method || property.is_hidden && !property.is_symbol();
        if !members.callables.is_empty() || members.properties.iter().any(needs_code) {
            return Ok(self.not_json(ty));
        }
        self.spend(members.properties.iter().map(|property| 1 + property.name.len() / 32).sum())?;
        let order = |left: &Source, right: &Source| self.host.source_order(left.site, right.site);
        // A symbol can't be a JSON key, so such a member is a brand.
        let named = members.properties.iter().filter(|property| !property.is_symbol());
        let mut named: List<_> = named.map(|it| (it, it.sources.iter().copied().min_by(order))).collect();
        named.sort_by(|(_, left), (_, right)| match (left, right) {
            (Some(left), Some(right)) if left.site == right.site => Ordering::Equal,
            (Some(left), Some(right)) => order(left, right),
            _ => left.is_none().cmp(&right.is_none()),
        });
        let mut fields = Vec::with_capacity(named.len());
        for (property, first) in named {
            let documented = property.sources.iter().filter(|source| source.doc.is_some());
            let doc = documented.min_by(|left, right| self.host.source_order(left.site, right.site));
            let site = first.map(|source| source.site);
            fields.push(Field {
                name: property.name.into(),
                optional: property.optional,
                shape: walk.reach(self.force(property.ty), walk.arrival(Via::Field(property.name), site)),
                doc: doc.and_then(|source| source.doc.cloned()),
                origin: site.map(Origin::Node),
            });
        }
        let mut indexes: Vec<Index> = Vec::new();
        for index in members.indexes {
            let key = self.unbranded(index.key);
            if key == Ty::SYMBOL {
                continue;
            }
            let key = walk.reach(Ok(key), walk.arrival(Via::Entry, None));
            if indexes.iter().any(|other| other.key == key) {
                return self.decline("two index signatures for the same keys");
            }
            indexes.push(Index { key, value: self.child(walk, index.value, Via::Entry) });
        }
        Ok(Node::Object { fields, indexes })
    }
}

fn union_node(walk: &mut Walk, members: &[Ty]) -> Node {
    let arrival = walk.arrival(Via::Member, None);
    Node::Union(members.iter().map(|&member| walk.reach(Ok(member), arrival)).collect())
}
