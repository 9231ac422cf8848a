//! Types whose values the evaluator cannot list, and which only serve as the right side of `extends`.
//!
//! Most depend on which of TypeScript's libraries a program has. type-fest's deep helpers test every field against
//! some, such as the DOM's `Node`, and one member that the field lacks is enough to answer that. Any other use declines.

use toolc_syntax::{Conditional, Keyword, Mapped, Type, TypeKind};

use super::Evaluator;
use super::env::{Binding, Env};
use super::faults::EvalResult;
use super::mentions::bare_name;
use super::model::{Kind, Ref, Ty};
use super::names::{Meaning, Named};

/// Classes that only some libraries declare, each with a member of its instances.
const OPTIONAL_CLASSES: [(&str, &str); 2] = [("Node", "nodeType"), ("Float16Array", "byteLength")];

/// A type of which at most one thing is known: it is `never`, or it requires `member`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Unlisted<'e> {
    pub name: &'e str,
    member: Option<&'e str>,
    /// Tells apart the types that have one name and one member.
    source: UnlistedSource<'e>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum UnlistedSource<'e> {
    Class {
        instance: Ty,
    },
    Global,
    /// `Lowercase<string>` or one of its three siblings.
    Case,
    Mapped(Ref<'e, Mapped>, Env),
    Intersection(&'e [Ty]),
}

impl<'e> Unlisted<'e> {
    /// It is `object`, to which later libraries add `symbol`.
    pub const WEAK_KEY: Self = Unlisted { name: "WeakKey", member: None, source: UnlistedSource::Global };

    /// The strings that the utility type `name` leaves as they are.
    pub fn case(name: &'e str) -> Self {
        Unlisted { name, member: None, source: UnlistedSource::Case }
    }
}

impl<'e> Evaluator<'e, '_> {
    /// Whether `source`, which is no union, is assignable to `target`.
    pub(super) fn fits_unlisted(&mut self, source: Ty, target: Unlisted<'e>) -> EvalResult<'e, bool> {
        match (target.source, target.member) {
            (UnlistedSource::Case, _) if matches!(self.kind(source), Kind::StringLiteral(_)) => {
                Ok(self.change_case(target.name, source)? == source)
            }
            (UnlistedSource::Case, _) if source == Ty::STRING => Ok(false),
            (_, Some(member)) if self.lacks(source, member)? => Ok(false),
            _ => self.decline_unlisted(target),
        }
    }

    /// Answers `typeof globalThis extends Record<Name, infer T> ? T : never`, and the same with `new () => infer T`.
    pub(super) fn optional_global(&mut self, conditional: &'e Conditional, env: Env) -> EvalResult<'e, Option<Ty>> {
        let (TypeKind::TypeOf(checked), TypeKind::Reference(record)) =
            (&conditional.check.kind, &conditional.extends.kind)
        else {
            return Ok(None);
        };
        let ([key, pattern], TypeKind::Keyword(Keyword::Never)) = (&*record.arguments, &conditional.otherwise.kind)
        else {
            return Ok(None);
        };
        if *checked.path != ["globalThis"] || *record.path != ["Record"] {
            return Ok(None);
        }
        let key = self.evaluate(key, env)?;
        let class = OPTIONAL_CLASSES.iter().find(|(name, _)| self.key_name(key) == Some(name));
        let Some(&(name, member)) = class.filter(|(name, _)| self.is_left_to_libraries(name)) else { return Ok(None) };
        let instance =
            self.intern(Kind::Unlisted(Unlisted { name, member: Some(member), source: UnlistedSource::Global }));
        let is_result = |node: &Type| matches!(&node.kind, TypeKind::Infer(it) if it.constraint.is_none() && bare_name(&conditional.then) == Some(&it.name));
        Ok(match &pattern.kind {
            TypeKind::Constructor { signature, .. } if signature.result.as_ref().is_some_and(is_result) => {
                Some(instance)
            }
            _ if is_result(pattern) => {
                let class = Unlisted { name, member: Some("prototype"), source: UnlistedSource::Class { instance } };
                Some(self.intern(Kind::Unlisted(class)))
            }
            _ => None,
        })
    }

    /// Node's types declare the web's classes again, for programs without the DOM library.
    pub(super) fn is_left_to_libraries(&self, name: &str) -> bool {
        let is_nodes = |file| self.host.package(file).is_some_and(|package| package.name == "@types/node");
        self.host.globals(name).iter().all(|block| is_nodes(block.file))
    }

    /// `object[key]`, if that is the prototype of an optional class.
    pub(super) fn prototype(&self, object: Ty, key: Ty) -> Option<Ty> {
        match self.kind(object) {
            Kind::Unlisted(Unlisted { source: UnlistedSource::Class { instance }, member, .. }) => {
                (self.key_name(key) == member).then_some(instance)
            }
            _ => None,
        }
    }

    /// A mapped type such as `{ [K in keyof Date]: … }`, if it surely keeps a member of that type required.
    pub(super) fn mapped_builtin(
        &mut self,
        syntax: &'e Mapped,
        source: &'e Type,
        env: Env,
    ) -> EvalResult<'e, Option<Ty>> {
        let TypeKind::Reference(reference) = &source.kind else { return Ok(None) };
        let Ok(Named::Builtin(builtin)) = self.resolve_reference(reference, env, Meaning::Type) else {
            return Ok(None);
        };
        let is_plain_name = |name: &&str| name.starts_with(char::is_alphabetic) && syntax.optional != Some(true);
        for member in builtin.0.sure.split(' ').filter(is_plain_name) {
            let key = self.string(member);
            let inner = self.bind(env, Binding::new(&syntax.parameter, key));
            if syntax.name.as_ref().map_or(Ok(key), |name| self.evaluate(name, inner))? == key {
                let unlisted = Unlisted {
                    name: builtin.name,
                    member: Some(member),
                    source: UnlistedSource::Mapped(Ref(syntax), env),
                };
                return Ok(Some(self.intern(Kind::Unlisted(unlisted))));
            }
        }
        Ok(None)
    }

    /// The intersection of `parts`, if one of them is unlisted. It requires whatever that one does.
    pub(super) fn unlisted_intersection(&mut self, parts: &[Ty]) -> EvalResult<'e, Option<Ty>> {
        let Some(unlisted) = self.first_unlisted(parts) else { return Ok(None) };
        if parts.iter().any(|&part| part == Ty::ANY || self.has_variable(part)) {
            return self.decline_unlisted(unlisted);
        }
        let source = UnlistedSource::Intersection(self.slice(parts));
        Ok(Some(self.intern(Kind::Unlisted(Unlisted { source, ..unlisted }))))
    }

    pub(super) fn expect_listed(&self, ty: Ty) -> EvalResult<'e, ()> {
        let members = if let Kind::Union(members) = self.kind(ty) { members } else { std::slice::from_ref(&ty) };
        self.first_unlisted(members).map_or(Ok(()), |unlisted| self.decline_unlisted(unlisted))
    }

    pub(super) fn decline_unlisted<T>(&self, unlisted: Unlisted<'e>) -> EvalResult<'e, T> {
        self.decline(format_args!("this use of `{}`", unlisted.name))
    }

    fn first_unlisted(&self, types: &[Ty]) -> Option<Unlisted<'e>> {
        types.iter().find_map(|&ty| if let Kind::Unlisted(unlisted) = self.kind(ty) { Some(unlisted) } else { None })
    }
}
