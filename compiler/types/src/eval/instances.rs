//! Interfaces and classes: merged declarations, bases and constructors.

use std::sync::LazyLock;

use toolc_syntax::{Class, DeclarationKind, ExprKind, MemberKind, Signature};

use super::env::Env;
use super::faults::EvalResult;
use super::lazy::Lazy;
use super::members::{Collector, Members, Property};
use super::model::{Object, Ty};
use super::names::{Entity, Named};
use super::signature::{Callable, Role};
use super::{Evaluator, List};

static DEFAULT_CONSTRUCTOR: LazyLock<Signature> = LazyLock::new(Signature::default);

impl<'e> Evaluator<'e, '_> {
    pub(super) fn instance_members(
        &mut self,
        entity: Entity<'e>,
        arguments: &[Lazy<'e>],
    ) -> EvalResult<'e, Members<'e>> {
        let arguments = self.each(arguments, |it, &argument| it.force_noted(argument))?;
        let (mut collector, mut bases) = (Collector::default(), List::new());
        for part in entity.parts {
            match &part.declaration.kind {
                DeclarationKind::Interface { parameters, extends, members } => {
                    let env = self.bind_all(part.env, parameters, &arguments);
                    self.declare_all(&mut collector, members.iter(), env)?;
                    bases.extend(self.each(extends, |it, base| it.evaluate(base, env))?);
                }
                DeclarationKind::Class(class) => {
                    let env = self.bind_all(part.env, &class.parameters, &arguments);
                    let members = class.members.iter().filter(|it| !matches!(it.kind, MemberKind::Construct { .. }));
                    self.declare_all(&mut collector, members, env)?;
                    bases.insert_many(0, self.base_class(class, env)?);
                }
                _ => {}
            }
        }
        let own = self.finish(&collector, Self::redeclared)?;
        if bases.is_empty() {
            return Ok(own);
        }
        let mut collector = Collector::default();
        for members in [own].into_iter().chain(self.each(bases, Self::base_members)?.into_iter().copied()) {
            collector.properties.extend_from_slice(members.properties);
            collector.callables.extend(members.callables);
            for index in members.indexes {
                if collector.indexes.iter().all(|nearer| nearer.key != index.key) {
                    collector.indexes.push(*index);
                }
            }
        }
        self.finish(&collector, |_, group| Ok(group[0]))
    }

    fn base_members(&mut self, base: Ty) -> EvalResult<'e, &'e Members<'e>> {
        let base = self.reduced(base)?;
        self.members(base)
    }

    fn base_class(&mut self, class: &'e Class, env: Env) -> EvalResult<'e, Option<Ty>> {
        let Some((base, arguments)) = &class.extends else { return Ok(None) };
        let is_class =
            |entity: Entity| entity.parts.iter().any(|it| matches!(it.declaration.kind, DeclarationKind::Class(_)));
        let result = self.named_value(base, env).and_then(|named| match (named, &base.kind) {
            (Some(Named::Entity(entity)), _) if is_class(entity) => {
                self.instantiate(entity, arguments, env).map(|base| Some(base.ty))
            }
            (_, ExprKind::Identifier(name)) => self.decline(format_args!("the base class `{name}`")),
            _ => self.decline("a computed base class"),
        });
        self.at(env, base.id, result)
    }

    /// Of `typeof Class`.
    pub(super) fn class_members(&mut self, entity: Entity<'e>) -> EvalResult<'e, Members<'e>> {
        let (class, env) = match entity.parts {
            [part] if let DeclarationKind::Class(class) = &part.declaration.kind => (Some(class), part.env),
            _ => (None, Env::PRELUDE),
        };
        let Some(class) = class.filter(|class| class.parameters.is_empty() && class.extends.is_none()) else {
            return self.decline(format_args!("the class `{}` as a value", entity.name));
        };
        let instance = self.object(Object::Instance(entity, &[]));
        let role = Role::Constructor { is_abstract: class.is_abstract };
        let constructor = |signature| Callable { instance: Some(instance), ..Callable::new(signature, env, role) };
        let mut collector = Collector::default();
        for member in &class.members {
            match &member.kind {
                MemberKind::Construct { .. } if member.hidden => return self.decline("a private constructor"),
                MemberKind::Construct { signature, has_body } if !has_body || collector.callables.is_empty() => {
                    collector.callables.push(constructor(signature));
                }
                _ => {}
            }
        }
        if collector.callables.is_empty() {
            collector.callables.push(constructor(&DEFAULT_CONSTRUCTOR));
        }
        collector.properties.push(Property::new("prototype", Lazy::Ready(instance)));
        self.declare_all(&mut collector, class.statics.iter(), env)?;
        self.finish(&collector, Self::redeclared)
    }
}
