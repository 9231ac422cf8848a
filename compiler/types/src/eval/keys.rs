//! `keyof T` and `T[K]`.

use toolc_syntax::Type;

use super::build::{fixed_length, numeric_name};
use super::builtins::{ARRAY, Builtin, MUTABLE_ARRAY, OBJECT_MEMBERS, lists};
use super::env::Env;
use super::faults::EvalResult;
use super::lazy::Task;
use super::members::Members;
use super::model::{Kind, Object, Ref, Ty};
use super::notes::Noted;
use super::{Evaluator, List};
use crate::FaultKind;

impl<'e> Evaluator<'e, '_> {
    pub(super) fn key_of(&mut self, ty: Ty) -> EvalResult<'e, Ty> {
        let ty = self.operand(ty)?;
        self.once(Task::KeyOf(ty), |it| it.indirectly(|it| it.collect_keys(ty)))
    }

    /// Whether TypeScript sees that an intersection is empty depends on how much of it was generic when it was written.
    pub(super) fn operand(&mut self, ty: Ty) -> EvalResult<'e, Ty> {
        self.expect_listed(ty)?;
        match self.reduced(ty)? {
            Ty::NEVER if ty != Ty::NEVER => self.decline("an intersection that rules itself out"),
            reduced => Ok(reduced),
        }
    }

    fn collect_keys(&mut self, ty: Ty) -> EvalResult<'e, Ty> {
        match self.kind(ty) {
            Kind::Any | Kind::Never => self.union(&[Ty::STRING, Ty::NUMBER, Ty::SYMBOL]),
            Kind::Unknown | Kind::NonPrimitive | Kind::Null | Kind::Undefined | Kind::Missing | Kind::Void => {
                Ok(Ty::NEVER)
            }
            Kind::Union(members) if members.iter().any(|member| member.is_nullish()) => Ok(Ty::NEVER),
            Kind::Union(members) => {
                let keys = self.each(members, |it, &member| it.key_of(member))?;
                self.intersection(&keys)
            }
            Kind::Intersection(parts) => {
                let keys = self.each(parts, |it, &part| it.key_of(part))?;
                self.union(&keys)
            }
            Kind::Object(Object::Mapped(mapped)) => self.mapped_keys(mapped),
            Kind::Array { .. } | Kind::Tuple { .. } => {
                let (elements, readonly) = self.elements(ty).unwrap_or_default();
                self.spend(elements.len())?;
                let mut keys: List<Ty> = (0..fixed_length(elements)).map(|it| self.string(self.text(it))).collect();
                keys.extend([Ty::NUMBER, self.string("length"), self.intern(Kind::MethodNames(Ref(&ARRAY)))]);
                if !readonly {
                    keys.push(self.intern(Kind::MethodNames(Ref(&MUTABLE_ARRAY))));
                }
                self.union(&keys)
            }
            _ if let Some(keys) = self.wrapper(ty).and_then(|wrapper| self.settled_keys(wrapper)) => {
                let keys: List<Ty> = keys.split(' ').map(|name| self.string(name)).collect();
                self.union(&keys)
            }
            _ if let Some(wrapper) = self.wrapper(ty) => {
                let methods = self.intern(Kind::MethodNames(Ref(wrapper)));
                let length = self.string("length");
                if wrapper.name == "String" { self.union(&[methods, length, Ty::NUMBER]) } else { Ok(methods) }
            }
            _ => {
                let members = self.listed_members(ty)?;
                let visible = members.properties.iter().filter(|property| !property.is_hidden);
                let mut keys: List<Ty> = visible.map(|&property| self.property_key(property)).collect();
                // The index by which a numeric enum maps its values back to names is not among its keys.
                if !matches!(self.kind(ty), Kind::Object(Object::Enum(_))) {
                    keys.extend(members.indexes.iter().map(|index| index.key));
                }
                if keys.contains(&Ty::STRING) {
                    keys.push(Ty::NUMBER);
                }
                self.union(&keys)
            }
        }
    }

    /// The keys of `wrapper`, if they are the same in every library and the program adds none.
    fn settled_keys(&self, wrapper: &Builtin) -> Option<&'static str> {
        let keys = match wrapper.name {
            "Number" => "toString toFixed toExponential toPrecision valueOf toLocaleString",
            "Boolean" => "valueOf",
            _ => return None,
        };
        self.host.globals(wrapper.name).is_empty().then_some(keys)
    }

    /// Whether `key` is surely unlike every method name of `builtin`.
    pub(super) fn excludes_methods(&self, key: Ty, builtin: &Builtin) -> bool {
        match self.value_kind(key) {
            Kind::StringLiteral(name) => {
                let may_be_method = builtin.may_have(name) && name != "length" || lists(OBJECT_MEMBERS, name);
                !may_be_method && !self.may_be_added(builtin.name, name)
            }
            Kind::UniqueSymbol(name) => !builtin.may_have(name) && !self.may_be_added(builtin.name, name),
            Kind::Template { texts: ["", ""], holes: [Ty::NUMBER] } | Kind::Never => true,
            _ => self.primitive(key).is_some_and(|primitive| !matches!(primitive, Ty::STRING | Ty::SYMBOL)),
        }
    }

    /// Like [`Self::members`], for a use that must see every one.
    pub(super) fn listed_members(&mut self, ty: Ty) -> EvalResult<'e, &'e Members<'e>> {
        if let Kind::Object(Object::Function { is_value: true, .. }) = self.kind(ty) {
            return self.decline("listing the properties of a function");
        }
        self.members(ty)
    }

    /// TypeScript resolves an access where it is written if it can, and the result then differs in small ways.
    pub(super) fn written_index(&mut self, object: &'e Type, index: &'e Type, env: Env) -> EvalResult<'e, Noted> {
        let (whole, key) = (self.evaluate(object, env)?, self.evaluate(index, env)?);
        let is_mapped_key = self.parameter(index, env).is_some_and(|binding| binding.is_key);
        let noted = self.indexed(whole, key, (!is_mapped_key).then_some(env))?;
        let ty = noted.ty;
        let members = self.alternatives(ty);
        let is_intersection = |&member: &Ty| matches!(self.kind(member), Kind::Intersection(_));
        let reads_primitive_of_intersection = members.iter().any(|&member| self.is_brandable(member))
            && self.alternatives(whole).iter().any(is_intersection);
        if reads_primitive_of_intersection
            && self.is_resolved_early(object, index, env)
            && self.has_constrained_object(object, env, |object| object == Ty::EMPTY_OBJECT)
        {
            return self.decline_constrained_object();
        }
        let has_missing = members.contains(&Ty::MISSING);
        let has_brand = members.iter().any(|&member| self.unbranded(member) != member);
        if !(has_missing || has_brand) || !self.is_resolved_early(object, index, env) {
            return Ok(noted);
        }
        match self.is_generic(object, env) {
            true => self.decline("this access to a generic type"),
            false if has_missing => Ok(noted.on(self.union(&[ty, Ty::UNDEFINED])?)),
            false => Ok(noted),
        }
    }

    /// Whether TypeScript may resolve `object[index]` before the type parameters around it are known.
    fn is_resolved_early(&mut self, object: &'e Type, index: &'e Type, env: Env) -> bool {
        self.parameter(object, env).is_none() && !self.is_generic(index, env)
    }

    /// With `reader`, the place of the access, the result has the comments of the fields that it reads.
    pub(super) fn indexed(&mut self, object: Ty, index: Ty, reader: Option<Env>) -> EvalResult<'e, Noted> {
        if let Some(instance) = self.prototype(object, index) {
            return Ok(instance.into());
        }
        let object = self.operand(object)?;
        if matches!(object, Ty::ANY | Ty::NEVER) && !self.has_variable(index) {
            return Ok(object.into());
        }
        if index == Ty::NEVER {
            return self.indexed_by_never(object).map(Noted::from);
        }
        self.map_noted(index, |it, key| it.map_noted(object, |it, member| it.indexed_by(member, key, reader)))
    }

    /// Every index signature applies to `never`.
    fn indexed_by_never(&mut self, object: Ty) -> EvalResult<'e, Ty> {
        let values = self.each(self.alternatives(object), |it, &member| it.index_value(member, Ty::NEVER))?;
        match values[..] {
            [Some(value)] => Ok(value),
            _ if values.iter().all(Option::is_none) && !self.has_variable(object) => Ok(Ty::NEVER),
            _ => self.decline("indexing a union by `never`"),
        }
    }

    fn indexed_by(&mut self, object: Ty, key: Ty, reader: Option<Env>) -> EvalResult<'e, Noted> {
        let name = self.key_name(key);
        if let Some(name) = name
            && let Some(property) = self.property(object, name)?
        {
            if property.is_hidden {
                return self.decline(format_args!("the private member `{name}`"));
            }
            let value = self.force_noted(property.ty)?.on(self.property_type(property)?);
            let Some(env) = reader else { return Ok(value) };
            let value = self.with_comments(&property, value)?;
            return Ok(self.taken_from(value, property.sources.first().map(|source| source.site), env));
        }
        let is_position = name.and_then(numeric_name).is_some();
        let value = match self.kind(object) {
            Kind::Tuple { elements, .. } if is_position => {
                let rest = &elements[fixed_length(elements)..];
                let is_inside = !rest.is_empty() && name.is_some_and(|name| !name.starts_with('-'));
                is_inside.then(|| self.element_union(rest)).transpose()?.map(Noted::from)
            }
            Kind::Intersection(parts) if is_position && parts.iter().any(|&part| self.elements(part).is_some()) => None,
            _ if name.is_some() || self.is_index_key(key) => self.index_entry(object, key)?,
            _ => None,
        };
        // Inside a generic type TypeScript gives `unknown` and no error, so the verdict is left to it.
        value.ok_or_else(|| {
            let message = format!("`{}` has no member `{}`", self.display(object), self.display(key));
            self.fault(FaultKind::Declined, message, "correct the key, or add the member")
        })
    }
}
