//! The properties and index signatures that any type appears to have.

use super::build::{fixed_length, least_length, numeric_name};
use super::builtins::{ARRAY, Builtin, OBJECT_MEMBERS, lists};
use super::faults::EvalResult;
use super::lazy::{Derivation, Lazy};
use super::members::{Collector, IndexSignature, Members, Property};
use super::model::{Element, Kind, TupleSlot, Ty};
use super::notes::Noted;
use super::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    /// `None` only if `ty`, which is no union, surely has no such property.
    pub(super) fn property(&mut self, ty: Ty, name: &'e str) -> EvalResult<'e, Option<Property<'e>>> {
        let found = self.own_property(ty, name)?;
        if found.is_none() && !ty.is_nullish() && (lists(OBJECT_MEMBERS, name) || self.may_be_added("Object", name)) {
            return self.decline(format_args!("`{name}`, which every object inherits,"));
        }
        Ok(found)
    }

    /// Leaves out what every object inherits.
    pub(super) fn own_property(&mut self, ty: Ty, name: &'e str) -> EvalResult<'e, Option<Property<'e>>> {
        self.spend(1)?;
        let library = match self.kind(ty) {
            Kind::Object(object) => {
                if let Some(property) = self.indexed_property(object, name)? {
                    return Ok(Some(property));
                }
                let members = self.members(ty)?;
                match members.property(name) {
                    None if !members.callables.is_empty() => Builtin::named("Function"),
                    found => return Ok(found),
                }
            }
            Kind::Intersection(parts) => {
                let found: List<_> =
                    self.each(parts, |it, &part| it.own_property(part, name))?.into_iter().flatten().collect();
                return match found[..] {
                    [] | [_] => Ok(found.first().copied()),
                    _ => self.intersect_property(&found).map(Some),
                };
            }
            Kind::Array { .. } | Kind::Tuple { .. } => {
                let (elements, readonly) = self.elements(ty).unwrap_or_default();
                if let Some(property) = self.element_property(elements, name)? {
                    return Ok(Some(Property { readonly, ..property }));
                }
                Some(&ARRAY)
            }
            Kind::Builtin(builtin, _) if (builtin.name, name) == ("Date", "toJSON") => {
                let method = self.utility("__DateToJson", Ty::STRING)?;
                return Ok(Some(Property { is_method: true, ..Property::new(name, Lazy::Ready(method)) }));
            }
            Kind::Builtin(builtin, _) => Some(builtin.0),
            Kind::Unlisted(unlisted) => return self.decline_unlisted(unlisted),
            Kind::Variable(_) | Kind::MethodNames(_) | Kind::Union(_) | Kind::Any | Kind::Never => {
                return self.decline(format_args!("the property `{name}` of `{}`", self.display(ty)));
            }
            _ if name == "length" && self.primitive(ty) == Some(Ty::STRING) => {
                return Ok(Some(Property { readonly: true, ..Property::new(name, Lazy::Ready(Ty::NUMBER)) }));
            }
            _ => self.wrapper(ty),
        };
        match library {
            Some(library) if library.may_have(name) || self.may_be_added(library.name, name) => {
                self.decline(format_args!("the member `{name}` of `{}`", library.name))
            }
            _ => Ok(None),
        }
    }

    /// The interface that gives a primitive its methods.
    pub(super) fn wrapper(&self, ty: Ty) -> Option<&'e Builtin> {
        Builtin::named(match self.primitive(ty)? {
            Ty::STRING => "String",
            Ty::NUMBER => "Number",
            Ty::BOOLEAN => "Boolean",
            Ty::BIGINT => "BigInt",
            Ty::SYMBOL => "Symbol",
            _ => return None,
        })
    }

    /// Whether the program's own globals may add `member` to one of the library's interfaces.
    pub(super) fn may_be_added(&self, interface: &str, member: &str) -> bool {
        use toolc_syntax::{DeclarationKind, Key};
        let mut blocks = self.host.globals(interface);
        if interface == "Array" {
            blocks.extend(self.host.globals("ReadonlyArray"));
        }
        let scopes = blocks.into_iter().filter_map(|block| block.scope);
        let symbols =
            scopes.flat_map(|scope| [interface, "ReadonlyArray"].map(|name| scope.locals.get(name))).flatten();
        symbols.flat_map(|symbol| &symbol.declarations).any(|declaration| match &declaration.kind {
            DeclarationKind::Interface { members, .. } => members.iter().any(|it| match it.key() {
                Some(Key::Name(name)) => name == member,
                key => key.is_some() && member.starts_with(super::members::SYMBOL_PREFIX),
            }),
            _ => false,
        })
    }

    fn element_property(&mut self, elements: &[Element<'e>], name: &'e str) -> EvalResult<'e, Option<Property<'e>>> {
        let fixed = fixed_length(elements);
        if name == "length" {
            let lengths = (least_length(elements)..=fixed).map(|length| self.number(length as f64));
            let lengths: List<_> = if fixed < elements.len() { [Ty::NUMBER][..].into() } else { lengths.collect() };
            self.spend(lengths.len())?;
            return Ok(Some(Property::new(name, Lazy::Ready(self.union(&lengths)?))));
        }
        let position = name.parse().ok().filter(|_| numeric_name(name).is_some());
        let element = position.and_then(|position: usize| elements[..fixed].get(position));
        Ok(element.map(|element| Property {
            optional: element.slot == TupleSlot::Optional,
            ..Property::new(name, element.ty)
        }))
    }

    pub(super) fn property_type(&mut self, property: Property<'e>) -> EvalResult<'e, Ty> {
        let ty = self.force(property.ty)?;
        if property.optional { self.optional(ty) } else { Ok(ty) }
    }

    pub(super) fn property_key(&mut self, property: Property<'e>) -> Ty {
        property.key.unwrap_or_else(|| self.string(property.name))
    }

    /// Of a type that is no union.
    pub(super) fn indexes(&mut self, ty: Ty) -> EvalResult<'e, &'e [IndexSignature<'e>]> {
        let (value, readonly) = match self.kind(ty) {
            Kind::Object(_) => return Ok(self.members(ty)?.indexes),
            Kind::Intersection(parts) => {
                let lists = self.each(parts, |it, &part| it.indexes(part))?;
                return Ok(self.slice(&self.intersect_indexes(&lists.concat())));
            }
            Kind::Array { element, readonly } => (element, readonly),
            Kind::Tuple { elements, readonly } => (Lazy::Ready(self.element_union(elements)?), readonly),
            Kind::Builtin(builtin, _) if builtin.may_have("0") || builtin.name == "String" => {
                return self.decline(format_args!("indexing `{}`", builtin.name));
            }
            Kind::Unlisted(unlisted) => return self.decline_unlisted(unlisted),
            _ if self.primitive(ty) == Some(Ty::STRING) => (Lazy::Ready(Ty::STRING), true),
            _ => return Ok(&[]),
        };
        Ok(self.slice(&[IndexSignature { key: Ty::NUMBER, value, readonly }]))
    }

    /// The type that the index signatures of `ty` give for `key`.
    pub(super) fn index_value(&mut self, ty: Ty, key: Ty) -> EvalResult<'e, Option<Ty>> {
        Ok(self.index_entry(ty, key)?.map(|value| value.ty))
    }

    pub(super) fn index_entry(&mut self, ty: Ty, key: Ty) -> EvalResult<'e, Option<Noted>> {
        let (mut values, mut fallback) = (List::new(), None);
        for index in self.indexes(ty)? {
            match self.index_applies(key, index.key)? {
                true if index.key == Ty::STRING => fallback = Some(index.value),
                true => values.push(self.force_noted(index.value)?),
                false => {}
            }
        }
        match values.is_empty() {
            true => fallback.map(|value| self.force_noted(value)).transpose(),
            false => self.noted_intersection(&values).map(Some),
        }
    }

    pub(super) fn index_applies(&mut self, key: Ty, index: Ty) -> EvalResult<'e, bool> {
        let is_numeric = match (index, self.value_kind(key)) {
            (Ty::STRING, _) => self.is_assignable(key, Ty::NUMBER)?,
            (Ty::NUMBER, Kind::StringLiteral(name)) => numeric_name(name).is_some(),
            (Ty::NUMBER, Kind::Template { texts: ["", ""], holes: [Ty::NUMBER] }) => true,
            _ => false,
        };
        Ok(is_numeric || self.is_assignable(key, index)?)
    }

    pub(super) fn intersect_members(&mut self, parts: &[Ty]) -> EvalResult<'e, Members<'e>> {
        let mut collector = Collector::default();
        for &part in parts {
            let members = self.members(part)?;
            collector.properties.extend_from_slice(members.properties);
            collector.indexes.extend(members.indexes);
            collector.callables.extend(members.callables);
        }
        collector.indexes = self.intersect_indexes(&collector.indexes);
        self.finish(&collector, Self::intersect_property)
    }

    fn intersect_property(&mut self, group: &[Property<'e>]) -> EvalResult<'e, Property<'e>> {
        let sides: List<_> =
            group.iter().map(|it| if it.optional { self.optional_part(it.ty) } else { it.ty }).collect();
        Ok(Property {
            ty: self.derived(Derivation::Intersection(self.slice(&sides))),
            optional: group.iter().all(|property| property.optional),
            readonly: group.iter().all(|property| property.readonly),
            is_method: group.iter().all(|property| property.is_method),
            is_hidden: group.iter().any(|property| property.is_hidden),
            sources: self.joined_sources(group),
            ..group[0]
        })
    }

    fn intersect_indexes(&self, all: &[IndexSignature<'e>]) -> Vec<IndexSignature<'e>> {
        let mut merged: Vec<IndexSignature> = Vec::new();
        for &index in all {
            match merged.iter_mut().find(|earlier| earlier.key == index.key) {
                Some(earlier) => {
                    earlier.value = self.derived(Derivation::Intersection(self.slice(&[earlier.value, index.value])));
                    earlier.readonly &= index.readonly;
                }
                None => merged.push(index),
            }
        }
        merged
    }

    /// Like [`Self::own_property`], but a union has the properties that every member has or admits by an index.
    pub(super) fn common_property(&mut self, ty: Ty, name: &'e str) -> EvalResult<'e, Option<Property<'e>>> {
        let Kind::Union(members) = self.kind(ty) else { return self.own_property(ty, name) };
        let (mut group, mut types) = (List::new(), List::new());
        for &member in members {
            if let Some(property) = self.own_property(member, name)? {
                group.push(property);
                types.push(property.ty);
                continue;
            }
            let key = self.string(name);
            let Some(value) = self.index_value(member, key)? else { return Ok(None) };
            types.push(Lazy::Ready(value));
        }
        Ok(group.first().map(|&first| Property {
            ty: self.derived(Derivation::Union(self.slice(&types))),
            optional: group.iter().any(|property| property.optional),
            readonly: group.iter().any(|property| property.readonly),
            is_hidden: group.iter().any(|property| property.is_hidden),
            sources: self.sources_by_cases(&group),
            ..first
        }))
    }
}
