//! References to aliases, interfaces, classes and enums, with their type arguments.

use toolc_syntax::{DeclarationKind, Keyword, Reference, Type, TypeKind, TypeParameter};

use super::builtins::Builtin;
use super::env::{Binding, Env};
use super::faults::EvalResult;
use super::infer::defers_parts;
use super::lazy::{Lazy, Task};
use super::mentions::bare_name;
use super::model::{Kind, Object, Ref, Ty};
use super::names::{Entity, Meaning, Named};
use super::notes::Noted;
use super::unlisted::Unlisted;
use super::{Evaluator, List};
use crate::{FaultKind, Subject};

#[derive(Clone, Copy)]
pub(super) struct Alias<'e> {
    pub parameters: &'e [TypeParameter],
    pub body: &'e Type,
    pub env: Env,
}

/// What a generic use of an alias stands for while its arguments are unknown.
pub(super) enum Unfolded<'e> {
    Parameter,
    Body(&'e TypeKind),
    /// It is no such use.
    Nothing,
}

impl<'e> Entity<'e> {
    pub fn alias(self) -> Option<Alias<'e>> {
        self.parts.iter().find_map(|part| match &part.declaration.kind {
            DeclarationKind::TypeAlias { parameters, ty } => Some(Alias { parameters, body: ty, env: part.env }),
            _ => None,
        })
    }

    /// The type parameters of each declaration of an interface or a class.
    fn parameter_lists(self) -> impl Iterator<Item = (&'e [TypeParameter], Env)> {
        self.parts.iter().filter_map(|part| match &part.declaration.kind {
            DeclarationKind::Interface { parameters, .. } => Some((&**parameters, part.env)),
            DeclarationKind::Class(class) => Some((&*class.parameters, part.env)),
            _ => None,
        })
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn reference(&mut self, reference: &'e Reference, env: Env) -> EvalResult<'e, Noted> {
        let arguments = &reference.arguments;
        if let ([schema], None) = (&**arguments, &reference.import)
            && let Some(side) = self.written_side(&reference.path, env)
        {
            return self.inferred(schema, env, side);
        }
        match self.resolve_reference(reference, env, Meaning::Type)? {
            Named::Entity(entity) if let ([schema], Some(side)) = (&**arguments, self.inferred_side(entity)) => {
                self.inferred(schema, env, side)
            }
            Named::Entity(entity) => {
                let noted = self.instantiate(entity, arguments, env)?;
                Ok(self.with_own_comments(noted, entity, arguments, env))
            }
            Named::EnumMember(ty) => match self.kind(ty) {
                Kind::EnumMember { owner, .. } => {
                    let whole = self.commented_enum(owner)?;
                    self.member_of(whole, ty)
                }
                _ => Ok(ty.into()),
            },
            Named::Builtin(builtin) => Ok(self.builtin(builtin.0, arguments, env).into()),
            Named::Module(_) => self.decline("a module that is used as a type"),
        }
    }

    pub(super) fn with_own_comments(
        &mut self,
        mut noted: Noted,
        entity: Entity<'e>,
        arguments: &[Type],
        env: Env,
    ) -> Noted {
        let documented = entity.parts.iter().rev().filter(|part| part.declaration.doc.is_some());
        for part in documented.filter(|part| Meaning::Type.fits(part.declaration)) {
            let subject = match &part.declaration.kind {
                DeclarationKind::TypeAlias { parameters, ty }
                    if !parameters.is_empty() && !matches!(ty.kind, TypeKind::Object(_)) =>
                {
                    Subject::Helper
                }
                // The comments of type-fest's types, such as `JsonValue`, are written for programmers and would not
                // help a model.
                _ if self.is_in_package(part.env, "type-fest") => Subject::Helper,
                _ => Subject::Type,
            };
            noted = self.documented(noted, part.declaration.doc.as_ref(), (part.env, part.declaration.id), subject);
        }
        let first = entity.parts[0];
        self.taken_from(noted, self.site(first.env, first.declaration.id).filter(|_| arguments.is_empty()), env)
    }

    fn is_in_package(&self, env: Env, name: &str) -> bool {
        self.file_of(env).and_then(|file| self.host.package(file)).is_some_and(|package| package.name == name)
    }

    pub(super) fn instantiate(&mut self, entity: Entity<'e>, arguments: &'e [Type], env: Env) -> EvalResult<'e, Noted> {
        if let Some(alias) = entity.alias() {
            if entity.parts.iter().filter(|part| Meaning::Type.fits(part.declaration)).count() > 1 {
                return self.decline(format_args!("the type `{}`, which is declared twice,", entity.name));
            }
            self.check_arity(entity, alias.parameters, arguments.len())?;
            return self.apply_alias(entity, alias, arguments, env);
        }
        // Of merged declarations, one may give the defaults for all.
        let defaults = |(parameters, _): &(&[TypeParameter], Env)| parameters.iter().flat_map(|it| &it.default).count();
        let Some((parameters, home)) = entity.parameter_lists().max_by_key(defaults) else {
            self.check_arity(entity, &[], arguments.len())?;
            return self.commented_enum(entity);
        };
        self.check_arity(entity, parameters, arguments.len())?;
        let mut parts: List<_> = arguments.iter().map(|argument| self.defer_part(argument, env)).collect();
        for default in parameters[parts.len()..].iter().flat_map(|parameter| &parameter.default) {
            let mut scope = home;
            for (parameter, &earlier) in parameters.iter().zip(&parts) {
                if self.mentions(default).names.contains(&parameter.name.as_str()) {
                    let earlier = self.force_noted(earlier)?;
                    scope = self.bind(scope, Binding::new(&parameter.name, earlier));
                }
            }
            parts.push(self.defer_part(default, scope));
        }
        Ok(self.object(Object::Instance(entity, self.slice(&parts))).into())
    }

    /// In `Tool<Input, Missing>`, what is missing may be only the result, which the checker can do without.
    fn alias_arguments(&mut self, alias: Alias<'e>, arguments: &'e [Type], env: Env) -> EvalResult<'e, List<Noted>> {
        let function = if let TypeKind::Function(signature) = &alias.body.kind { Some(signature) } else { None };
        let input = function.and_then(|it| it.parameters.first()?.ty.as_ref());
        self.each(arguments.iter().zip(alias.parameters), |it, (argument, parameter)| {
            let given = it.binds_pending(env).then(|| it.parameter(argument, env)).flatten();
            if let Some(pending) = given.filter(|given| matches!(it.kind(given.ty), Kind::Pending(_))) {
                return Ok(pending.noted());
            }
            let is_input = input.is_some_and(|input| it.mentions(input).names.contains(&parameter.name.as_str()));
            match it.evaluate_noted(argument, env) {
                Err(fault) if function.is_some() && !is_input && fault.kind == FaultKind::UnresolvedImport => {
                    it.decline("a function type with a part from a missing module")
                }
                result => result,
            }
        })
    }

    fn apply_alias(
        &mut self,
        entity: Entity<'e>,
        alias: Alias<'e>,
        arguments: &'e [Type],
        mut env: Env,
    ) -> EvalResult<'e, Noted> {
        for argument in arguments.iter().filter(|it| it.doc.is_some() || !defers_parts(alias.body)) {
            env = self.settled_env(argument, env)?;
        }
        if alias.env == Env::PRELUDE && alias.body.kind == TypeKind::Keyword(Keyword::Intrinsic) {
            return self.intrinsic(entity.name, &arguments[0], env);
        }
        let mut types = self.alias_arguments(alias, arguments, env)?;
        if alias.env == Env::PRELUDE && entity.name == "NonNullable" && self.is_generic_mapped(&arguments[0], env)? {
            return Ok(types[0]);
        }
        if matches!(alias.body.kind, TypeKind::Conditional(_) | TypeKind::Mapped(_) | TypeKind::Reference(_))
            && self
                .any(arguments.iter().zip(&types), |it, (argument, given)| it.loses_a_member(argument, given.ty, env))?
        {
            return self.decline("a generic union whose members overlap");
        }
        for default in alias.parameters[types.len()..].iter().flat_map(|parameter| &parameter.default) {
            let scope = self.bind_all(alias.env, alias.parameters, &types);
            types.push(self.evaluate_noted(default, scope)?);
        }
        // Every `Omit` comes here for each key, and needs none of the machinery of a conditional type.
        if let (Env::PRELUDE, "Exclude" | "Extract", &[whole @ Noted { ty: source, .. }, Noted { ty: test, .. }]) =
            (alias.env, entity.name, &types[..])
            && source != Ty::ANY
            && !self.has_variable(source)
            && !self.has_variable(test)
        {
            let (source, keeps) = (self.reduced(source)?, entity.name == "Extract");
            let kept = self.map_union(source, |it, member| {
                Ok(if it.is_assignable(member, test)? == keeps { member } else { Ty::NEVER })
            });
            return Ok(whole.on(kept?));
        }
        self.spend(types.len())?;
        let noted = self.once_noted(Task::Alias(entity, self.slice(&types)), |it| {
            let scope = it.bind_all(alias.env, alias.parameters, &types);
            let TypeKind::Mapped(mapped) = &alias.body.kind else { return it.evaluate_noted(alias.body, scope) };
            let result = it.mapped(alias.body, mapped, scope, true);
            it.at(scope, alias.body.id, result)
        })?;
        if let TypeKind::Intersection(_) = alias.body.kind {
            for (argument, &Noted { ty: given, .. }) in arguments.iter().zip(&types) {
                let is_new = |member| self.alternatives(given).binary_search(member).is_err();
                if self.alternatives(noted.ty).iter().any(|member| self.is_brandable(*member) && is_new(member))
                    && self.yields_constrained_object(argument, env, given)
                {
                    return self.decline_constrained_object();
                }
            }
        }
        Ok(noted)
    }

    /// One of the prelude's generic types, applied to `ty`.
    pub(super) fn utility(&mut self, name: &'static str, ty: Ty) -> EvalResult<'e, Ty> {
        let Some(Named::Entity(entity)) = self.lookup(name, Env::PRELUDE, Meaning::Type)? else { return Ok(ty) };
        let Some(alias) = entity.alias() else { return Ok(ty) };
        let scope = self.bind_all(alias.env, alias.parameters, &[ty.into()]);
        self.evaluate(alias.body, scope)
    }

    /// TypeScript distributes over `T | string` before it learns that `T` is a literal, which `string` covers.
    fn loses_a_member(&mut self, node: &'e Type, ty: Ty, env: Env) -> EvalResult<'e, bool> {
        let TypeKind::Union(members) = &node.kind else { return Ok(false) };
        let kept = self.alternatives(ty);
        Ok(self.is_generic(node, env)
            && self.any(members, |it, member| {
                let member = it.force(Lazy::Syntax(Ref(member), env))?;
                Ok(it.alternatives(member).iter().any(|member| kept.binary_search(member).is_err()))
            })?)
    }

    pub(super) fn unfolded(&mut self, node: &'e Type, env: Env) -> EvalResult<'e, Unfolded<'e>> {
        if !matches!(node.kind, TypeKind::Reference(_)) || bare_name(node).is_some() || !self.is_generic(node, env) {
            return Ok(Unfolded::Nothing);
        }
        let (mut node, mut env, mut seen) = (node, env, List::new());
        while let TypeKind::Reference(reference) = &node.kind {
            self.spend(1 + seen.len() / 16)?;
            let Named::Entity(entity) = self.resolve_reference(reference, env, Meaning::Type)? else { break };
            let Some(alias) = entity.alias().filter(|it| !it.parameters.is_empty() && !seen.contains(&entity)) else {
                break;
            };
            if alias.parameters.iter().any(|it| Some(it.name.as_str()) == bare_name(alias.body)) {
                return Ok(Unfolded::Parameter);
            }
            seen.push(entity);
            (node, env) = (alias.body, alias.env);
        }
        Ok(Unfolded::Body(&node.kind))
    }

    /// Such a type passes for an object until its parameters are known, though it may then be `null`.
    pub(super) fn is_generic_mapped(&mut self, node: &'e Type, env: Env) -> EvalResult<'e, bool> {
        match node.kind {
            TypeKind::Mapped(_) => Ok(true),
            _ => Ok(matches!(self.unfolded(node, env)?, Unfolded::Body(TypeKind::Mapped(_)))),
        }
    }

    pub(super) fn bind_all(&mut self, outer: Env, parameters: &'e [TypeParameter], types: &[Noted]) -> Env {
        let mut bind = |plain: Option<Env>| {
            parameters.iter().zip(types).fold(outer, |env, (parameter, &ty)| {
                let (is_constrained, key_of) = (parameter.constraint.is_some(), key_constraint(parameter).zip(plain));
                self.bind(env, Binding { is_constrained, key_of, ..Binding::new(&parameter.name, ty) })
            })
        };
        let plain = bind(None);
        if parameters.iter().any(|parameter| key_constraint(parameter).is_some()) { bind(Some(plain)) } else { plain }
    }

    fn check_arity(&self, entity: Entity<'e>, parameters: &[TypeParameter], given: usize) -> EvalResult<'e, ()> {
        let least = parameters.iter().rposition(|parameter| parameter.default.is_none()).map_or(0, |last| last + 1);
        let wanted = match (least, parameters.len()) {
            (least, most) if (least..=most).contains(&given) => return Ok(()),
            (0, 0) => "no type arguments".into(),
            (1, 1) => "1 type argument".into(),
            (least, most) if least == most => format!("{most} type arguments"),
            (least, most) => format!("{least} to {most} type arguments"),
        };
        let names: List<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let list = if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) };
        let name = entity.name;
        self.invalid(format_args!("`{name}` takes {wanted}, but has {given}"), format_args!("write `{name}{list}`"))
    }

    fn builtin(&mut self, builtin: &'e Builtin, arguments: &'e [Type], env: Env) -> Ty {
        if builtin.name == "WeakKey" {
            return self.intern(Kind::Unlisted(Unlisted::WEAK_KEY));
        }
        let arguments: List<Lazy> = arguments.iter().map(|argument| self.defer_part(argument, env)).collect();
        self.intern(Kind::Builtin(Ref(builtin), self.slice(&arguments)))
    }

    fn intrinsic(&mut self, name: &str, argument: &'e Type, env: Env) -> EvalResult<'e, Noted> {
        if let "Array" | "ReadonlyArray" = name {
            let element = self.defer_part(argument, env);
            return Ok(self.intern(Kind::Array { element, readonly: name != "Array" }).into());
        }
        let argument = self.evaluate_noted(argument, env)?;
        match name {
            _ if self.has_variable(argument.ty) => self.decline(format_args!("`infer` inside `{name}`")),
            "NoInfer" => Ok(argument),
            "Awaited" => self.awaited(argument),
            _ => self.map_union(argument.ty, |it, text| it.change_case(name, text)).map(Noted::from),
        }
    }

    pub(super) fn awaited(&mut self, whole: Noted) -> EvalResult<'e, Noted> {
        self.map_noted(whole.ty, |it, member| match it.kind(member) {
            Kind::Builtin(builtin, &[value]) if builtin.name.starts_with("Promise") => {
                let value = it.force_noted(value)?;
                it.nested(|it| it.awaited(value))
            }
            _ if member.is_top() || it.primitive(member).is_some() || it.property(member, "then")?.is_none() => {
                it.member_of(whole, member)
            }
            _ => it.decline("`Awaited` of an object with its own `then`"),
        })
    }
}

/// The `T` of `extends keyof T`.
pub(super) fn key_constraint(parameter: &TypeParameter) -> Option<Ref<'_, Type>> {
    if let TypeKind::KeyOf(operand) = &parameter.constraint.as_ref()?.kind { Some(Ref(operand)) } else { None }
}
