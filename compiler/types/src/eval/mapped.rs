//! Mapped types.

use toolc_syntax::{Keyword, Mapped, Type, TypeKind};

use super::env::{Binding, Env};
use super::faults::EvalResult;
use super::lazy::{Derivation, Lazy};
use super::members::{Collector, IndexSignature, Members, Property};
use super::mentions::bare_name;
use super::model::{Element, Kind, Object, Ref, TupleSlot, Ty};
use super::named::Unfolded;
use super::names::{Meaning, Named};
use super::notes::Noted;
use super::{Evaluator, List};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MappedType<'e> {
    pub syntax: Ref<'e, Mapped>,
    pub env: Env,
    model: Model<'e>,
}

/// The type whose properties lend their modifiers and comments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Model<'e> {
    None,
    /// The `T` of `K in keyof T`, which also gives the keys.
    Whole(Lazy<'e>),
    /// The `T` of `K in Keys`, where `Keys extends keyof T`.
    Picked(Lazy<'e>),
    /// Like `Picked`, but TypeScript may no longer link the keys to `T`.
    Doubtful(Lazy<'e>),
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn mapped(
        &mut self,
        node: &'e Type,
        syntax: &'e Mapped,
        env: Env,
        is_alias: bool,
    ) -> EvalResult<'e, Noted> {
        let TypeKind::KeyOf(operand) = &syntax.keys.kind else {
            let model = self.picked_model(node, syntax, env, is_alias)?;
            return Ok(self.mapped_object(node, syntax, env, model).into());
        };
        let Some(parameter) = self.parameter(operand, env) else {
            // The keys are otherwise taken from the members, and a placeholder for them would pass unseen.
            if self.checked_types.contains_key(&Ref(&syntax.keys)) {
                self.evaluate(&syntax.keys, env)?;
            }
            if let Some(unlisted) = self.mapped_builtin(syntax, operand, env)? {
                return Ok(unlisted.into());
            }
            // `keyof Partial<T>` is `keyof T`, and so may distribute as that does.
            if matches!(operand.kind, TypeKind::Reference(_) | TypeKind::Mapped(_)) && self.is_generic(operand, env)
                || self.may_be_parameter(operand, env)?
            {
                let source = self.evaluate(operand, env)?;
                if !matches!(self.kind(source), Kind::Object(_) | Kind::Intersection(_)) {
                    return self.decline(format_args!("a mapped type over `{}`", self.display(source)));
                }
            }
            let model = Model::Whole(self.defer_part(operand, env));
            return Ok(self.mapped_object(node, syntax, env, model).into());
        };
        let source = self.operand(parameter.ty)?;
        self.map_noted(source, |it, member| {
            // The result stands for the same thing as the source, and so has its notes.
            let noted = it.member_of(parameter.noted(), member)?;
            let env = it.bind(env, parameter.to(member.into()));
            let model = Model::Whole(Lazy::Ready(member));
            let mapped = match (it.kind(member), it.elements(member)) {
                (Kind::Any, _) if parameter.is_constrained => it.decline("a mapped type over a constrained `any`"),
                (Kind::Variable(_), _) => it.decline("`infer` inside a mapped type"),
                (_, Some(_)) if syntax.name.is_none() => it.mapped_sequence(node, syntax, env, parameter, member),
                _ if member == Ty::NON_PRIMITIVE || it.primitive(member).is_some() => Ok(member),
                _ => Ok(it.mapped_object(node, syntax, env, model)),
            };
            Ok(noted.on(mapped?))
        })
    }

    fn picked_model(
        &mut self,
        node: &'e Type,
        syntax: &'e Mapped,
        env: Env,
        is_alias: bool,
    ) -> EvalResult<'e, Model<'e>> {
        let Some(keys) = self.parameter(&syntax.keys, env) else {
            return match self.unfolded(&syntax.keys, env)? {
                Unfolded::Parameter | Unfolded::Body(TypeKind::KeyOf(_)) => {
                    self.decline("a mapped type over an alias of `keyof`")
                }
                _ => Ok(Model::None),
            };
        };
        let Some((operand, home)) = keys.key_of.filter(|&(operand, home)| self.is_generic(operand.0, home)) else {
            return Ok(Model::None);
        };
        let source = self.defer_part(operand.0, home);
        let (used, needed) = (self.mentions(node).names, self.mentions(operand.0).names);
        // A mapped type that is not a whole alias is instantiated only with the parameters that it mentions.
        let is_in_sight = is_alias || needed.iter().all(|name| used.contains(name));
        let is_plain = bare_name(operand.0).is_some() || matches!(operand.kind, TypeKind::Index { .. });
        Ok(match self.parameter(operand.0, env) {
            _ if !is_in_sight || !is_plain || keys.is_narrowed => Model::Doubtful(source),
            // A conditional type may have distributed over it since.
            Some(current) => Model::Picked(Lazy::Ready(current.ty)),
            None => Model::Picked(self.defer_part(operand.0, env)),
        })
    }

    fn mapped_type(&mut self, node: &'e Type, syntax: &'e Mapped, env: Env, model: Model<'e>) -> &'e MappedType<'e> {
        let env = self.trimmed(node, env);
        self.arena.alloc(MappedType { syntax: Ref(syntax), env, model })
    }

    fn mapped_object(&mut self, node: &'e Type, syntax: &'e Mapped, env: Env, model: Model<'e>) -> Ty {
        let mapped = self.mapped_type(node, syntax, env, model);
        self.object(Object::Mapped(mapped))
    }

    /// An array or a tuple keeps its form, and its elements are mapped.
    fn mapped_sequence(
        &mut self,
        node: &'e Type,
        syntax: &'e Mapped,
        env: Env,
        parameter: Binding<'e>,
        source: Ty,
    ) -> EvalResult<'e, Ty> {
        let (elements, readonly) = self.elements(source).unwrap_or_default();
        let fixed = super::build::fixed_length(elements);
        let elements = self.each(elements.iter().enumerate(), |it, (position, element)| {
            let (env, key) = match element.slot {
                TupleSlot::Spread => return it.decline("`infer` inside a mapped type"),
                _ if position < fixed => (env, it.string(it.text(position))),
                _ if elements.len() == 1 => (env, Ty::NUMBER),
                _ => {
                    let ty = it.intern(Kind::Array { element: element.ty, readonly: false });
                    (it.bind(env, parameter.to(ty.into())), Ty::NUMBER)
                }
            };
            let mapped = it.mapped_type(node, syntax, env, Model::None);
            let value = it.shared(Derivation::MappedValue(mapped, key));
            let is_optional = element.slot == TupleSlot::Optional || position >= fixed;
            Ok(match (syntax.optional, element.slot) {
                (Some(true), TupleSlot::Required) => Element { ty: it.optional_part(value), slot: TupleSlot::Optional },
                (Some(true), slot) | (None, slot @ TupleSlot::Optional) => {
                    Element { ty: it.optional_part(value), slot }
                }
                (Some(false), slot) if is_optional => Element {
                    ty: it.shared(Derivation::Required(value)),
                    slot: if slot == TupleSlot::Optional { TupleSlot::Required } else { slot },
                },
                (_, slot) => Element { ty: value, slot },
            })
        })?;
        self.spend(elements.len())?;
        self.tuple(&elements, syntax.readonly.unwrap_or(readonly))
    }

    pub(super) fn is_mapped_over_mapped(&self, ty: Ty) -> bool {
        let Kind::Object(Object::Mapped(mapped)) = self.kind(ty) else { return false };
        self.bindings(mapped.env).any(|binding| matches!(self.kind(binding.ty), Kind::Object(Object::Mapped(_))))
    }

    fn key_env(&mut self, mapped: &'e MappedType<'e>, key: Ty) -> Env {
        let syntax = mapped.syntax.0;
        let key_of =
            if let TypeKind::KeyOf(operand) = &syntax.keys.kind { Some((Ref(&**operand), mapped.env)) } else { None };
        self.bind(mapped.env, Binding { key_of, is_key: true, ..Binding::new(&syntax.parameter, key) })
    }

    pub(super) fn mapped_value(&mut self, mapped: &'e MappedType<'e>, key: Ty) -> EvalResult<'e, Noted> {
        let env = self.key_env(mapped, key);
        mapped.syntax.0.value.as_ref().map_or(Ok(Ty::ANY.into()), |value| self.evaluate_noted(value, env))
    }

    fn mapped_name(&mut self, mapped: &'e MappedType<'e>, key: Ty) -> EvalResult<'e, Ty> {
        let Some(name) = &mapped.syntax.0.name else { return Ok(key) };
        let env = self.key_env(mapped, key);
        self.evaluate(name, env)
    }

    pub(super) fn mapped_keys(&mut self, mapped: &'e MappedType<'e>) -> EvalResult<'e, Ty> {
        if mapped.syntax.name.is_none() {
            return self.evaluate(&mapped.syntax.0.keys, mapped.env);
        }
        let keys = self.source_keys(mapped)?;
        let mut names = self.each(keys, |it, key| it.mapped_name(mapped, key))?;
        if names.contains(&Ty::STRING) {
            names.push(Ty::NUMBER);
        }
        self.union(&names)
    }

    /// The keys before `as` renames them.
    fn source_keys(&mut self, mapped: &'e MappedType<'e>) -> EvalResult<'e, List<Ty>> {
        let Model::Whole(source) = mapped.model else {
            let keys = self.evaluate(&mapped.syntax.0.keys, mapped.env)?;
            // TypeScript renames `never` as if it were a key.
            return Ok(if keys == Ty::NEVER { [keys][..].into() } else { self.alternatives(keys).into() });
        };
        let source = self.force(source)?;
        let source = self.reduced(source)?;
        let members = match *self.alternatives(source) {
            [Ty::ANY] => return Ok([Ty::STRING][..].into()),
            [] => return self.decline("a mapped type over `never`"),
            ref members if members.iter().any(|&it| it == Ty::UNKNOWN || it.is_nullish()) => return Ok(List::new()),
            ref members => self.each(members, |it, &member| it.listed_members(member))?,
        };
        if members.len() > 1 && members.iter().any(|members| !members.indexes.is_empty()) {
            return self.decline("a mapped type over a union with index signatures");
        }
        // A numeric key that is declared more than once turns into a string.
        let is_merged = |it: &Property| members.len() > 1 || it.sources.len() > 1;
        let is_numeric = |it: &Property| it.key.is_some_and(|key| self.primitive(key) == Some(Ty::NUMBER));
        if members.iter().flat_map(|members| members.properties).any(|it| is_merged(it) && is_numeric(it)) {
            return self.decline("a mapped type over a numeric key with several declarations");
        }
        let is_common = |property: &&Property| {
            members.iter().all(|members| members.property(property.name).is_some_and(|it| !it.is_hidden))
        };
        self.spend(members.len() * members[0].properties.len() / 4)?;
        let mut keys: List<Ty> =
            members[0].properties.iter().filter(is_common).map(|&it| self.property_key(it)).collect();
        keys.extend(members[0].indexes.iter().map(|index| index.key));
        Ok(keys)
    }

    pub(super) fn mapped_members(&mut self, mapped: &'e MappedType<'e>) -> EvalResult<'e, Members<'e>> {
        let syntax = mapped.syntax.0;
        let result = self.collect_mapped(mapped, syntax);
        self.at(mapped.env, syntax.keys.id, result)
    }

    fn collect_mapped(&mut self, mapped: &'e MappedType<'e>, syntax: &'e Mapped) -> EvalResult<'e, Members<'e>> {
        let model = match mapped.model {
            Model::None => Ty::UNKNOWN,
            Model::Whole(model) | Model::Picked(model) | Model::Doubtful(model) => self.force(model)?,
        };
        let model = Some(self.reduced(model)?).filter(|&model| !model.is_top() && model != Ty::NEVER);
        let keeps_sources =
            syntax.name.as_ref().map_or(Ok(true), |it| self.only_filters(it, mapped.env, &[&syntax.parameter]))?;
        let lender = if model.is_some() && keeps_sources { None } else { self.lender(mapped) };
        let mut collector = Collector::default();
        let (keys, copies_values) = (self.source_keys(mapped)?, model.is_some_and(|it| self.copies_values(mapped, it)));
        collector.properties.reserve(keys.len());
        for key in keys {
            let value = self.derived(Derivation::MappedValue(mapped, key));
            let mut like = match model.zip(self.key_name(key)) {
                Some((model, name)) => self.common_property(model, name)?,
                None => None,
            };
            if let Model::Doubtful(_) = mapped.model
                && like.take().is_some_and(|it| {
                    it.optional && syntax.optional != Some(true) || it.readonly && syntax.readonly.is_none()
                })
            {
                return self.decline("a mapped type that may or may not keep its modifiers");
            }
            let names = self.mapped_name(mapped, key)?;
            for &name in self.alternatives(names) {
                let Some(text) = self.key_name(name) else {
                    self.add_mapped_index(&mut collector, syntax, model, name, value)?;
                    continue;
                };
                let was_optional = like.is_some_and(|it| it.optional);
                let optional = syntax.optional.unwrap_or(was_optional);
                let value =
                    like.filter(|it| copies_values && !it.is_hidden).map_or(value, |like| match like.optional {
                        true => self.derived(Derivation::Optional(like.ty)),
                        false => like.ty,
                    });
                let ty = if was_optional && !optional { self.derived(Derivation::Required(value)) } else { value };
                let sources = match (like.filter(|_| keeps_sources), lender) {
                    (Some(like), _) => like.sources,
                    (None, Some(lender)) if self.key_name(key) == Some(text) => self.lent_sources(lender, text),
                    (None, _) => &[],
                };
                collector.properties.push(Property {
                    key: Some(name),
                    optional,
                    readonly: syntax.readonly.unwrap_or(like.is_some_and(|it| it.readonly)),
                    sources,
                    ..Property::new(text, ty)
                });
            }
        }
        self.finish(&collector, |it, group| it.decline(format_args!("mapping several keys to `{}`", group[0].name)))
    }

    /// Whether the value is just `T[K]`, as in `Pick` and `Partial`, for a `T` that is the object type `model`.
    fn copies_values(&self, mapped: &MappedType<'e>, model: Ty) -> bool {
        let syntax = mapped.syntax.0;
        let Some(Type { doc: None, kind: TypeKind::Index { object, index }, .. }) = &syntax.value else { return false };
        bare_name(index) == Some(&syntax.parameter)
            && bare_name(object) != Some(&syntax.parameter)
            && self.parameter(object, mapped.env).is_some_and(|binding| binding.ty == model)
            && matches!(self.kind(model), Kind::Object(Object::Literal(..) | Object::Instance(..) | Object::Mapped(_)))
            && self.checked_types.is_empty()
    }

    fn add_mapped_index(
        &mut self,
        collector: &mut Collector<'e>,
        syntax: &Mapped,
        model: Option<Ty>,
        key: Ty,
        value: Lazy<'e>,
    ) -> EvalResult<'e, ()> {
        let key = if key == Ty::ANY { Ty::STRING } else { key };
        self.spend(1 + collector.indexes.len() / 16)?;
        if !self.is_index_key(key) || collector.indexes.iter().any(|index| index.key == key) {
            return self.decline(format_args!("a mapped type with the key `{}`", self.display(key)));
        }
        let indexes = model.filter(|&model| !self.is_union(model)).map_or(Ok(&[][..]), |model| self.indexes(model))?;
        let like = [key, Ty::STRING].into_iter().find_map(|key| indexes.iter().find(|index| index.key == key));
        let readonly = syntax.readonly.unwrap_or(like.is_some_and(|index| index.readonly));
        let value = if syntax.optional == Some(true) { self.optional_part(value) } else { value };
        collector.indexes.push(IndexSignature { key, value, readonly });
        Ok(())
    }

    /// Whether an `as` clause can give only the key itself, which is any of `keys`. Such properties keep their comments.
    fn only_filters(&mut self, node: &'e Type, env: Env, keys: &[&str]) -> EvalResult<'e, bool> {
        self.nested(|it| match &node.kind {
            _ if bare_name(node).is_some_and(|name| keys.contains(&name)) => Ok(true),
            TypeKind::Keyword(Keyword::Never) => Ok(true),
            TypeKind::Conditional(conditional) => {
                it.all([&conditional.then, &conditional.otherwise], |it, branch| it.only_filters(branch, env, keys))
            }
            TypeKind::Union(members) => it.all(members, |it, member| it.only_filters(member, env, keys)),
            TypeKind::Intersection(parts) => it.any(parts, |it, part| it.only_filters(part, env, keys)),
            TypeKind::Reference(reference) if !reference.arguments.is_empty() => {
                let Named::Entity(entity) = it.resolve_reference(reference, env, Meaning::Type)? else {
                    return Ok(false);
                };
                let Some(alias) = entity.alias().filter(|_| !it.unfolding.contains(&entity)) else { return Ok(false) };
                let mut inner = List::new();
                for (parameter, argument) in alias.parameters.iter().zip(&reference.arguments) {
                    if it.only_filters(argument, env, keys)? {
                        inner.push(parameter.name.as_str());
                    }
                }
                it.unfolding.push(entity);
                let verdict = it.only_filters(alias.body, alias.env, &inner);
                it.unfolding.pop();
                verdict
            }
            _ => Ok(false),
        })
    }
}
