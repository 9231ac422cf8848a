//! What one type is in JSON terms, with its parts left to the walk.

use std::cmp::Ordering;

use toolc_syntax::DeclarationKind;

use super::build::{fixed_length, least_length};
use super::comments::has_cases;
use super::faults::EvalResult;
use super::lazy::{Derivation, Lazy};
use super::members::{Property, PropertySource};
use super::model::{Element, Kind, Object, Ref, TupleSlot, Ty};
use super::notes::Noted;
use super::walk::{Via, Walk};
use super::{Evaluator, List};
use crate::refine::is_brand_name;
use crate::{Decoration, Field, Hole, Index, Node, Obstacle, Origin, ShapeId, Subject};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn node(&mut self, walk: &mut Walk<'e>, ty: Ty) -> EvalResult<'e, Node> {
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
                Node::Union(members.iter().map(|&member| walk.member(member)).collect())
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
                Some(array) => Node::Union(vec![walk.member(array)]),
                None => self.object_node(walk, ty)?,
            },
            Kind::Builtin(builtin, _) if !builtin.has_methods => {
                return self.decline(format_args!("`{}`", builtin.name));
            }
            Kind::Unlisted(unlisted) => return self.decline_unlisted(unlisted),
            Kind::Variable(_) | Kind::MethodNames(_) => return self.decline(format_args!("`{}`", self.display(ty))),
            _ => self.not_json(ty, None),
        })
    }

    fn not_json(&self, ty: Ty, obstacle: Option<Obstacle>) -> Node {
        Node::NotJson { name: self.display(ty), obstacle }
    }

    fn child(&mut self, walk: &mut Walk<'e>, lazy: Lazy<'e>, via: Via<'e>) -> ShapeId {
        self.shared_by_name(walk, lazy).unwrap_or_else(|| walk.reach(self.force_noted(lazy), walk.arrival(via, None)))
    }

    /// `[...T[], T]` is `[T, ...T[]]`. No schema can place any other element after a rest element.
    fn tuple_node(&mut self, walk: &mut Walk<'e>, ty: Ty, elements: &[Element<'e>]) -> EvalResult<'e, Node> {
        let open = &elements[fixed_length(elements)..];
        if open.len() > 1 && !self.all(&open[1..], |it, last| it.are_identical(open[0].ty, last.ty))? {
            return Ok(self.not_json(ty, None));
        }
        self.spend(elements.len() / 4)?;
        let mut ids: Vec<_> = elements.iter().map(|element| self.child(walk, element.ty, Via::Element)).collect();
        let rest = if open.is_empty() { None } else { ids.pop() };
        Ok(Node::Tuple { elements: ids, required: least_length(elements) as u32, rest })
    }

    /// The base of `interface List extends Array<Item> {}`, which is how recursive arrays used to be written.
    fn extended_array(&mut self, object: Object<'e>) -> EvalResult<'e, Option<Noted>> {
        if let Object::Instance(entity, arguments) = object
            && let [part] = entity.parts
            && let DeclarationKind::Interface { parameters, extends, members } = &part.declaration.kind
            && let ([base], []) = (&**extends, &**members)
        {
            let arguments = self.each(arguments, |it, &argument| it.force_noted(argument))?;
            let env = self.bind_all(part.env, parameters, &arguments);
            let base = self.evaluate_noted(base, env)?;
            return Ok(matches!(self.kind(base.ty), Kind::Array { .. }).then_some(base));
        }
        Ok(None)
    }

    fn intersection_node(&mut self, walk: &mut Walk<'e>, ty: Ty, parts: &[Ty]) -> EvalResult<'e, Node> {
        // TypeScript keeps `void & {}`, though no value has that type.
        if self.reduced(ty)? == Ty::NEVER || parts.contains(&Ty::VOID) {
            return Ok(Node::Never);
        }
        let is_object = |it: &Self, part| matches!(it.kind(part), Kind::Object(_) | Kind::NonPrimitive);
        let (objects, others): (List<Ty>, List<Ty>) = parts.iter().copied().partition(|&part| is_object(self, part));
        if others.is_empty() {
            return Ok(match self.object_node(walk, ty)? {
                Node::Object { fields, indexes }
                    if fields.len() + indexes.len() == 0 && parts.contains(&Ty::NON_PRIMITIVE) =>
                {
                    Node::NonPrimitive
                }
                node => node,
            });
        }
        let value = match self.common_value(&others)? {
            Some(value) => self.with_positions(value, &objects)?,
            None => None,
        };
        let (Some(value), Some(members)) = (value, self.decorations(&objects)?) else {
            return self.decline(format_args!("the intersection `{}`", self.display(ty)));
        };
        let value = walk.member(value);
        walk.has_decorations |= !members.is_empty();
        Ok(if members.is_empty() {
            Node::Union(vec![value])
        } else {
            Node::Decorated { value, name: self.display(ty), members }
        })
    }

    /// The one primitive, array or tuple that the parts of an intersection which are no objects come to.
    fn common_value(&mut self, parts: &[Ty]) -> EvalResult<'e, Option<Ty>> {
        if let [only] = *parts {
            return Ok(Some(only));
        }
        let (mut elements, mut others) = (List::new(), List::new());
        for &part in parts {
            match self.kind(part) {
                Kind::Array { element, .. } => elements.push(element),
                _ => others.push(part),
            }
        }
        match others[..] {
            [] => {
                let element = self.shared(Derivation::Intersection(self.slice(&elements)));
                Ok(Some(self.intern(Kind::Array { element, readonly: false })))
            }
            [tuple] if matches!(self.kind(tuple), Kind::Tuple { .. }) => {
                Ok(self.all(parts, |it, &part| it.is_assignable(tuple, part))?.then_some(tuple))
            }
            _ => Ok(None),
        }
    }

    /// `T[] & { 0: T }` is `[T, ...T[]]`. `None` if `objects` ask for positions in any other way.
    fn with_positions(&mut self, value: Ty, objects: &[Ty]) -> EvalResult<'e, Option<Ty>> {
        let members = self.intersect_members(objects)?;
        let count = members.properties.iter().filter(|property| is_position(property)).count();
        if count == 0 {
            return Ok(Some(value));
        }
        let Kind::Array { element, .. } = self.kind(value) else { return Ok(None) };
        let mut elements = List::new();
        for position in 0..count {
            let Some(property) = members.property(&position.to_string()).filter(|it| !it.optional) else {
                return Ok(None);
            };
            let (found, wanted) = (self.force(property.ty)?, self.force(element)?);
            if !self.is_assignable(found, wanted)? {
                return Ok(None);
            }
            elements.push(Element { ty: property.ty, slot: TupleSlot::Required });
        }
        elements.push(Element { ty: element, slot: TupleSlot::Rest });
        self.tuple(&elements, false).map(Some)
    }

    /// What `objects` require of the value beside them. `None` if they ask for more than plain fields.
    fn decorations(&mut self, objects: &[Ty]) -> EvalResult<'e, Option<Vec<Decoration>>> {
        let mut decorations = Vec::new();
        for &object in objects {
            let members = self.members(object)?;
            if !members.indexes.is_empty() || !members.callables.is_empty() {
                return Ok(None);
            }
            let required = members.properties.iter().filter(|it| !it.optional && !is_position(it));
            for property in required.filter(|it| !it.is_symbol()) {
                // The type of a brand's member need not be one that can be read.
                let ty = self
                    .force(property.ty)
                    .or_else(|fault| is_brand_name(property.name).then_some(Ty::NEVER).ok_or(fault))?;
                let is_tag = matches!(ty, Ty::NEVER | Ty::VOID | Ty::SYMBOL) || self.is_unit(ty);
                let text = if let Kind::StringLiteral(text) = self.value_kind(ty) { Some(text.into()) } else { None };
                decorations.push(Decoration { name: property.name.into(), is_tag, text });
            }
        }
        Ok(Some(decorations))
    }

    fn object_node(&mut self, walk: &mut Walk<'e>, ty: Ty) -> EvalResult<'e, Node> {
        let members = self.members(ty)?;
        let methods = members.properties.iter().filter(|property| property.is_method && !property.optional);
        let method = methods.min_by_key(|method| method.is_symbol());
        let has_private_state = members.properties.iter().any(|property| property.is_hidden && !property.is_symbol());
        if !members.callables.is_empty() || method.is_some() || has_private_state {
            let method = method.filter(|method| !method.is_symbol());
            return Ok(self.not_json(ty, method.map(|method| Obstacle::Method(method.name.into()))));
        }
        self.spend(members.properties.iter().map(|property| 1 + property.name.len() / 32).sum())?;
        // A symbol can't be a JSON key, so such a member is a brand.
        let written = self.written_order(ty, members);
        let all = members.properties.iter().filter(|_| written.is_none());
        let named = written.iter().flatten().copied().chain(all).filter(|property| !property.is_symbol());
        let mut named: List<_> = named.map(|property| (property, self.first_source(property))).collect();
        if written.is_none() {
            named.sort_by(|(_, left), (_, right)| match (left, right) {
                (Some(left), Some(right)) if left.site == right.site => Ordering::Equal,
                (Some(left), Some(right)) => self.host.source_order(left.site, right.site),
                _ => left.is_none().cmp(&right.is_none()),
            });
        }
        let fields = named.into_iter().map(|(property, first)| Field {
            is_beside_index: !members.indexes.is_empty() && self.is_beside_index(ty, property),
            ..self.field(walk, property, first)
        });
        let fields = fields.collect();
        let mut indexes: Vec<Index> = Vec::new();
        for index in members.indexes {
            let key = self.unbranded(index.key);
            if key == Ty::SYMBOL {
                continue;
            }
            let key = walk.reach(Ok(key.into()), walk.arrival(Via::Entry, None));
            if indexes.iter().any(|other| other.key == key) {
                return self.decline("two index signatures for the same keys");
            }
            indexes.push(Index { key, value: self.child(walk, index.value, Via::Entry) });
        }
        Ok(Node::Object { fields, indexes })
    }

    fn first_source(&self, property: &Property<'e>) -> Option<PropertySource<'e>> {
        let own = property.sources.iter().copied().filter(|source| !source.is_lent);
        own.min_by(|left, right| self.host.source_order(left.site, right.site))
    }

    fn field(&mut self, walk: &mut Walk<'e>, property: &Property<'e>, first: Option<PropertySource<'e>>) -> Field {
        let site = first.map(|source| source.site);
        let copy = if has_cases(property) { None } else { self.shared_by_name(walk, property.ty) };
        let mut shape = copy.unwrap_or_else(|| {
            let value = self.field_value(property).and_then(|value| self.by_cases(property, value));
            walk.reach(value, walk.arrival(Via::Field(property.name), site))
        });
        for said in self.comments(property, Subject::Field).into_iter().rev() {
            shape = walk.shape.noted(shape, self.comment(said));
        }
        let origin = site.map(Origin::Node);
        Field {
            name: property.name.into(),
            optional: property.optional,
            shape,
            origin,
            is_built_in: false,
            is_beside_index: false,
            declarations: None,
        }
    }

    /// In `{ a: string } & { a: any }`, `a` is read as `any`. What is written there must still fit each side.
    fn field_value(&mut self, property: &Property<'e>) -> EvalResult<'e, Noted> {
        let value = self.force_noted(property.ty)?;
        let (Ty::ANY, Lazy::Derived(Ref(&Derivation::Intersection(sides)))) = (value.ty, property.ty) else {
            return Ok(value);
        };
        let mut sides = self.each(sides, |it, &side| it.force_noted(side))?;
        sides.retain(|side| !side.ty.is_top());
        match sides[..] {
            [] => Ok(value),
            [only]
                if property.optional
                    || !self.alternatives(only.ty).iter().any(|&it| it == Ty::MISSING || it == Ty::UNDEFINED) =>
            {
                Ok(only)
            }
            _ => self.decline("a field that is intersected with `any`"),
        }
    }
}

fn is_position(property: &Property) -> bool {
    property.name.parse::<f64>().is_ok()
}
