//! The members of object types, from their declarations.

use std::sync::Arc;

use smallvec::SmallVec;
use toolc_syntax::{DeclarationKind, Doc, Key, Member, MemberKind, Type, name_order};

use super::env::Env;
use super::faults::EvalResult;
use super::lazy::{Derivation, Lazy};
use super::model::{Kind, Object, Ref, Ty};
use super::notes::{Remark, Said};
use super::signature::{Callable, Role};
use super::values::ExprPosition;
use super::{Evaluator, List};
use crate::{Site, Subject};

/// Starts the name of a property whose key is a symbol.
pub(super) const SYMBOL_PREFIX: &str = "__@";

#[derive(Clone, Copy, Default)]
pub(super) struct Members<'e> {
    /// Sorted by name.
    pub properties: &'e [Property<'e>],
    pub indexes: &'e [IndexSignature<'e>],
    pub callables: &'e [Callable<'e>],
}

/// How far the members of one type have been collected.
#[derive(Clone, Copy)]
pub(super) enum Collection<'e> {
    UnderWay,
    Done(EvalResult<'e, &'e Members<'e>>),
}

#[derive(Clone, Copy)]
pub(super) struct Property<'e> {
    pub name: &'e str,
    /// What `keyof` gives for it, if that is not its name as a string.
    pub key: Option<Ty>,
    /// Without the `undefined` that `optional` adds.
    pub ty: Lazy<'e>,
    pub optional: bool,
    pub readonly: bool,
    pub is_method: bool,
    /// Private or protected.
    pub is_hidden: bool,
    pub sources: &'e [PropertySource<'e>],
}

/// One declaration of a property.
#[derive(Clone, Copy)]
pub(super) struct PropertySource<'e> {
    pub site: Site,
    pub doc: Option<&'e Arc<Doc>>,
    /// The type that it declares.
    pub ty: Lazy<'e>,
    /// Where the property joins the members of a union, the one that this declaration is in, from 1. Otherwise 0.
    pub case: u32,
    /// Only its comment concerns the property.
    pub is_lent: bool,
}

#[derive(Clone, Copy)]
pub(super) struct IndexSignature<'e> {
    pub key: Ty,
    pub value: Lazy<'e>,
    pub readonly: bool,
}

impl<'e> Property<'e> {
    pub fn new(name: &'e str, ty: Lazy<'e>) -> Self {
        Self { name, key: None, ty, optional: false, readonly: false, is_method: false, is_hidden: false, sources: &[] }
    }

    pub fn is_symbol(&self) -> bool {
        self.name.starts_with(SYMBOL_PREFIX)
    }
}

impl<'e> Members<'e> {
    pub fn property(&self, name: &str) -> Option<Property<'e>> {
        let position = self.properties.binary_search_by(|property| name_order(property.name, name)).ok()?;
        Some(self.properties[position])
    }
}

/// Members under construction. Namesakes are merged at the end.
#[derive(Default)]
pub(super) struct Collector<'e> {
    pub properties: SmallVec<[Property<'e>; 12]>,
    pub indexes: Vec<IndexSignature<'e>>,
    pub callables: Vec<Callable<'e>>,
}

impl<'e> Evaluator<'e, '_> {
    /// Of an object type, or of an intersection of them.
    pub(super) fn members(&mut self, ty: Ty) -> EvalResult<'e, &'e Members<'e>> {
        match self.collection(ty) {
            Some(Collection::Done(result)) => return result,
            Some(Collection::UnderWay) => {
                return self.decline(format_args!("`{}`, whose members depend on it,", self.display(ty)));
            }
            None => self.set_collection(ty, Collection::UnderWay),
        }
        let result = self.indirectly(|it| it.collect_members(ty)).map(|members| &*self.arena.alloc(members));
        self.set_collection(ty, Collection::Done(result));
        result
    }

    fn collect_members(&mut self, ty: Ty) -> EvalResult<'e, Members<'e>> {
        match self.kind(ty) {
            Kind::Object(Object::Empty) | Kind::NonPrimitive => Ok(Members::default()),
            Kind::Object(Object::Literal(members, env)) => {
                let mut collector = Collector::default();
                self.declare_all(&mut collector, members.0.iter(), env)?;
                self.finish(&collector, Self::redeclared)
            }
            Kind::Object(Object::Instance(entity, arguments)) => self.instance_members(entity, arguments),
            Kind::Object(Object::Mapped(mapped)) => self.mapped_members(mapped),
            Kind::Object(Object::Function { callables, .. }) => Ok(Members { callables, ..Members::default() }),
            Kind::Object(Object::Value(properties, env, place)) => self.value_members(properties.0, env, place),
            Kind::Object(Object::Enum(entity)) => self.enum_object_members(entity),
            Kind::Object(Object::Class(entity)) => self.class_members(entity),
            Kind::Object(Object::Validated(schema, side)) => self.schema_members(schema, side),
            Kind::Intersection(parts) => self.intersect_members(parts),
            _ => self.decline(format_args!("listing the members of `{}`", self.display(ty))),
        }
    }

    /// `merge` makes one property of several with the same name.
    pub(super) fn finish(
        &mut self,
        collector: &Collector<'e>,
        merge: impl Fn(&mut Self, &[Property<'e>]) -> EvalResult<'e, Property<'e>>,
    ) -> EvalResult<'e, Members<'e>> {
        let Collector { properties, indexes, callables } = collector;
        self.spend(properties.len() + indexes.len() * indexes.len() / 16 + callables.len())?;
        // Properties are large, so references are sorted, and each is copied once.
        let mut sorted: SmallVec<[&Property; 32]> = properties.iter().collect();
        sorted.sort_by(|left, right| name_order(left.name, right.name));
        let mut properties = &*self.arena.alloc_slice_fill_with(sorted.len(), |position| *sorted[position]);
        if properties.windows(2).any(|pair| pair[0].name == pair[1].name) {
            let groups = properties.chunk_by(|left, right| left.name == right.name);
            let merged =
                self.each(groups, |it, group| if let [only] = *group { Ok(only) } else { merge(it, group) })?;
            properties = self.slice(&merged);
        }
        Ok(Members { properties, indexes: self.slice(indexes), callables: self.slice(callables) })
    }

    pub(super) fn joined_sources(&self, properties: &[Property<'e>]) -> &'e [PropertySource<'e>] {
        self.distinct_sources(properties.iter().flat_map(|property| property.sources).copied().collect())
    }

    /// Of the property that the members of a union share.
    pub(super) fn sources_by_cases(&self, properties: &[Property<'e>]) -> &'e [PropertySource<'e>] {
        let sites = |property: &Property<'e>| property.sources.iter().map(|source| source.site);
        if properties.iter().all(|property| sites(property).eq(sites(&properties[0]))) {
            return self.joined_sources(properties);
        }
        let cases = properties
            .iter()
            .zip(1..)
            .flat_map(|(it, case)| it.sources.iter().map(move |&it| PropertySource { case, ..it }));
        self.distinct_sources(cases.collect())
    }

    /// Mapped types and intersections can double the list at each step. Its order is settled later.
    fn distinct_sources(&self, mut sources: List<PropertySource<'e>>) -> &'e [PropertySource<'e>] {
        sources.sort_by_key(|PropertySource { site, case, .. }| (site.file.0, site.node.item, site.node.index, *case));
        sources.dedup_by_key(|source| (source.site, source.case));
        self.slice(&sources)
    }

    /// Overloads, a pair of accessors, or one property in several declarations of an interface.
    pub(super) fn redeclared(&mut self, group: &[Property<'e>]) -> EvalResult<'e, Property<'e>> {
        let first = Property { sources: self.joined_sources(group), ..group[0] };
        if group.iter().any(|other| other.optional != first.optional || other.is_method != first.is_method) {
            return self.decline(format_args!("`{}`, whose declarations differ,", first.name));
        }
        if first.is_method {
            let overloads = self.each(group, |it, method| it.force(method.ty).and_then(|ty| it.members(ty)))?;
            let callables: List<_> = overloads.iter().flat_map(|members| members.callables).copied().collect();
            return Ok(Property { ty: Lazy::Ready(self.overloaded(&callables, false)), ..first });
        }
        // A getter decides the type, and is read-only until a setter joins it.
        let ty = group.iter().find(|property| property.readonly).map_or(first.ty, |getter| getter.ty);
        Ok(Property { ty, readonly: group.iter().all(|property| property.readonly), ..first })
    }

    pub(super) fn declare_all(
        &mut self,
        collector: &mut Collector<'e>,
        members: impl Iterator<Item = &'e Member>,
        env: Env,
    ) -> EvalResult<'e, ()> {
        collector.properties.reserve(members.size_hint().0);
        for member in members {
            let result = self.declare(collector, member, env);
            self.at(env, member.id, result)?;
        }
        Ok(())
    }

    fn declare(&mut self, collector: &mut Collector<'e>, member: &'e Member, env: Env) -> EvalResult<'e, ()> {
        let (key, ty) = match &member.kind {
            MemberKind::Property { key, ty: Some(ty), .. }
            | MemberKind::Getter { key, ty: Some(ty) }
            | MemberKind::Setter { key, ty: Some(ty) } => (key, self.defer(ty, env)),
            MemberKind::Property { key, initializer: Some(value), .. } => {
                let place = if member.readonly { ExprPosition::Declared } else { ExprPosition::Mutable };
                (key, self.derived(Derivation::Value(Ref(value), env, place)))
            }
            MemberKind::Property { key, .. } | MemberKind::Getter { key, .. } | MemberKind::Setter { key, .. } => {
                (key, self.derived(Derivation::Declined("a member without a type")))
            }
            MemberKind::Method { key, signature, has_body } => {
                let callable = Callable { has_body: *has_body, ..Callable::new(signature, env, Role::Method) };
                (key, Lazy::Ready(self.overloaded(&[callable], false)))
            }
            MemberKind::Index { key, ty } => {
                return self.declare_index(collector, member, key, ty.as_ref(), env);
            }
            MemberKind::Call(signature) => {
                collector.callables.push(Callable::new(signature, env, Role::Function));
                return Ok(());
            }
            MemberKind::Construct { signature, .. } => {
                collector.callables.push(Callable::new(signature, env, Role::Constructor { is_abstract: false }));
                return Ok(());
            }
        };
        let (name, key) = self.property_name(key, env)?;
        collector.properties.push(Property {
            name,
            key,
            ty,
            optional: member.optional,
            readonly: member.readonly || matches!(member.kind, MemberKind::Getter { .. }),
            is_method: matches!(member.kind, MemberKind::Method { .. }),
            is_hidden: member.hidden,
            sources: self.source(env, member.id, member.doc.as_ref(), ty),
        });
        Ok(())
    }

    pub(super) fn source(
        &self,
        env: Env,
        node: toolc_syntax::NodeId,
        doc: Option<&'e Arc<Doc>>,
        ty: Lazy<'e>,
    ) -> &'e [PropertySource<'e>] {
        self.site(env, node).map_or(&[], |site| self.source_at(site, doc, ty))
    }

    pub(super) fn source_at(&self, site: Site, doc: Option<&'e Arc<Doc>>, ty: Lazy<'e>) -> &'e [PropertySource<'e>] {
        self.slice(&[PropertySource { site, doc, ty, case: 0, is_lent: false }])
    }

    fn declare_index(
        &mut self,
        collector: &mut Collector<'e>,
        member: &'e Member,
        keys: &'e Type,
        value: Option<&'e Type>,
        env: Env,
    ) -> EvalResult<'e, ()> {
        let mut value = value.map_or(Lazy::Ready(Ty::ANY), |value| self.defer(value, env));
        if let Some((doc, site)) = member.doc.as_ref().zip(self.site(env, member.id)) {
            let said = Said { doc: Ref(doc), site, subject: Subject::Type, is_moved: false };
            value = self.derived(Derivation::Remarked(value, Remark::Comment(said)));
        }
        let is_generic = self.is_generic(keys, env);
        let keys = self.evaluate(keys, env)?;
        for &key in self.alternatives(keys) {
            if is_generic || !self.is_index_key(key) {
                return self.decline(format_args!("an index signature for `{}`", self.display(key)));
            }
            if collector.indexes.iter().all(|index| index.key != key) {
                collector.indexes.push(IndexSignature { key, value, readonly: member.readonly });
            }
        }
        Ok(())
    }

    pub(super) fn is_index_key(&self, key: Ty) -> bool {
        let is_open = matches!(
            self.kind(self.unbranded(key)),
            Kind::String | Kind::Number | Kind::Symbol | Kind::Template { .. }
        );
        is_open && !self.has_variable(key)
    }

    pub(super) fn property_name(&mut self, key: &'e Key, env: Env) -> EvalResult<'e, (&'e str, Option<Ty>)> {
        let key = match key {
            Key::Name(name) if name.starts_with(SYMBOL_PREFIX) => self.string(name),
            Key::Name(name) => return Ok((name, None)),
            Key::Number(number) => self.number(number.get()),
            Key::Computed(expr) => self.key_type(expr, env)?,
        };
        match self.key_name(key) {
            Some(name) => Ok((name, Some(key))),
            None => self.decline(format_args!("a key of type `{}`", self.display(key))),
        }
    }

    /// The property that a literal type names.
    pub(super) fn key_name(&self, key: Ty) -> Option<&'e str> {
        match self.value_kind(key) {
            Kind::StringLiteral(text) => Some(text).filter(|text| !text.starts_with(SYMBOL_PREFIX)),
            Kind::NumberLiteral(number) => Some(self.text(number)),
            Kind::UniqueSymbol(name) => Some(name),
            _ => None,
        }
    }

    /// The property called `name` that `object` itself declares, if it can be found without reading the others.
    pub(super) fn indexed_property(&mut self, object: Object<'e>, name: &str) -> EvalResult<'e, Option<Property<'e>>> {
        let mut lists = List::new();
        match object {
            Object::Literal(members, env) => lists.push((members.0, env)),
            Object::Instance(entity, []) => {
                for part in entity.parts {
                    match &part.declaration.kind {
                        DeclarationKind::Interface { members, .. } => lists.push((members, part.env)),
                        DeclarationKind::Class(_) => return Ok(None),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        if !lists.iter().any(|(members, _)| members.is_indexed()) {
            return Ok(None);
        }
        let mut collector = Collector::default();
        for (members, env) in lists {
            self.declare_all(&mut collector, members.candidates(name), env)?;
        }
        Ok(self.finish(&collector, Self::redeclared)?.property(name))
    }
}
