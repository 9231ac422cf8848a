//! The types of values, as far as they follow from literals and annotations.

mod calls;
mod enums;
mod literals;

use toolc_syntax::{DeclarationKind, Element, Expr, ExprKind, Reference, Type, TypeKind};

pub(super) use self::calls::Local;
use super::env::Env;
use super::faults::EvalResult;
use super::lazy::{Derivation, Lazy, Task};
use super::members::SYMBOL_PREFIX;
use super::model::{Kind, Object, Ty};
use super::names::{Entity, Meaning, Named};
use super::signature::{Callable, Role};
use super::{Evaluator, List};

/// Where an expression stands, which decides whether its literals widen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ExprPosition<'e> {
    /// It initializes a constant. A literal stays, but not one inside an object or an array.
    Declared,
    Mutable,
    /// It is the argument of `Object.freeze`, whose own fields keep their literals.
    Frozen,
    /// Inside the operand of `satisfies`, with the type that is expected of it.
    Expected(Lazy<'e>),
    /// In an argument from which type arguments are inferred.
    Argument,
    /// Inside `as const`, perhaps with an expected type.
    Const(Option<Lazy<'e>>),
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub ty: Ty,
    /// The type is that of a literal expression, and widens in a mutable place.
    is_fresh: bool,
}

impl Value {
    fn fresh(ty: Ty) -> Self {
        Self { ty, is_fresh: true }
    }

    fn settled(ty: Ty) -> Self {
        Self { ty, is_fresh: false }
    }
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn type_query(&mut self, reference: &'e Reference, env: Env) -> EvalResult<'e, Ty> {
        if !reference.arguments.is_empty() {
            return self.decline("`typeof` with type arguments");
        }
        let (start, path) = match (&reference.import, &*reference.path) {
            (Some(specifier), path) => (self.required_module(specifier, path.first(), env)?, path),
            (None, [only]) if only == "undefined" => return Ok(Ty::UNDEFINED),
            (None, [first, rest @ ..]) => (self.resolve_name(first, env, Meaning::Value)?, rest),
            (None, []) => return self.decline("this syntax"),
        };
        Ok(self.value_at(start, path)?.ty)
    }

    pub(super) fn value_at(
        &mut self,
        mut named: Named<'e>,
        mut path: &'e [toolc_syntax::Name],
    ) -> EvalResult<'e, Value> {
        while let [name, rest @ ..] = path
            && let Some(member) = self.member(named, name, Meaning::Value)?
        {
            (named, path) = (member, rest);
        }
        let mut value = self.value_of(named)?;
        for (position, name) in path.iter().enumerate() {
            if let Kind::Object(Object::Schema(schema, _)) = self.kind(value.ty) {
                return self.schema_path(schema, &path[position..]).map(Value::settled);
            }
            let key = self.string(name);
            value = self.read(value.ty, key)?;
        }
        Ok(value)
    }

    fn read(&mut self, object: Ty, key: Ty) -> EvalResult<'e, Value> {
        let ty = self.indexed(object, key, None)?.ty;
        match self.kind(object) {
            Kind::Object(Object::Enum(_)) => Ok(Value::fresh(ty)),
            Kind::Object(Object::Instance(..) | Object::Class(_)) if self.is_unit(ty) => {
                self.decline("a literal member of a class")
            }
            // `noUncheckedIndexedAccess` would add `undefined`.
            _ if self.key_name(key).map(|name| self.common_property(object, name)).transpose()?.flatten().is_none() => {
                self.decline("reading a value through an index signature")
            }
            _ => Ok(Value::settled(ty)),
        }
    }

    pub(super) fn value_of(&mut self, named: Named<'e>) -> EvalResult<'e, Value> {
        match named {
            Named::EnumMember(ty) => Ok(Value::fresh(ty)),
            Named::Entity(entity) => {
                let ty = self.once(Task::TypeOf(entity), |it| it.indirectly(|it| it.entity_type(entity)))?;
                Ok(Value { ty, is_fresh: self.is_unit(ty) && self.is_fresh_constant(entity)? })
            }
            Named::Module(_) | Named::Builtin(_) => self.decline("the type of a whole module"),
        }
    }

    fn is_fresh_constant(&mut self, entity: Entity<'e>) -> EvalResult<'e, bool> {
        self.any(entity.parts, |it, part| match &part.declaration.kind {
            DeclarationKind::Variable { is_const: true, ty: None, initializer: Some(value) } => {
                Ok(it.value(value, part.env, ExprPosition::Declared)?.is_fresh)
            }
            _ => Ok(false),
        })
    }

    fn entity_type(&mut self, entity: Entity<'e>) -> EvalResult<'e, Ty> {
        let mut callables = List::new();
        for part in entity.parts {
            let result = match &part.declaration.kind {
                DeclarationKind::Function { signature, has_body } => {
                    callables
                        .push(Callable { has_body: *has_body, ..Callable::new(signature, part.env, Role::Function) });
                    continue;
                }
                DeclarationKind::Variable { is_const, ty, initializer } => {
                    let declared = match (ty, initializer) {
                        (Some(ty), Some(value)) if *is_const => self.annotated_type(ty, value, part.env),
                        (Some(ty), _) => self.evaluate(ty, part.env),
                        (None, Some(value)) if *is_const => self.placed_type(value, part.env, ExprPosition::Declared),
                        (None, Some(value)) => self.placed_type(value, part.env, ExprPosition::Mutable),
                        (None, None) => self.decline(format_args!("the type of `{}`", entity.name)),
                    };
                    let is_inferred_constant = *is_const && ty.is_none();
                    declared.and_then(|declared| {
                        let may_narrow = initializer.is_some() && !is_inferred_constant && self.is_union(declared);
                        match may_narrow || !is_const && declared.is_nullish() {
                            true => {
                                self.decline(format_args!("the type of `{}`, which assignments narrow,", entity.name))
                            }
                            false => Ok(declared),
                        }
                    })
                }
                DeclarationKind::Enum { .. } => Ok(self.object(Object::Enum(entity))),
                DeclarationKind::Class(_) => Ok(self.object(Object::Class(entity))),
                _ => continue,
            };
            return self.at(part.env, part.declaration.id, result);
        }
        match callables.is_empty() {
            true => self.decline(format_args!("the namespace `{}` as a value", entity.name)),
            false => Ok(self.overloaded(&callables, true)),
        }
    }

    /// A schema's annotation is its type, and its value still gives the facets.
    fn annotated_type(&mut self, annotation: &'e Type, value: &'e Expr, env: Env) -> EvalResult<'e, Ty> {
        let ty = self.evaluate(annotation, env)?;
        Ok(self.schema_value(value, env, Some(ty)).unwrap_or(ty))
    }

    /// What a name, or a chain of names through modules, namespaces and enums, refers to.
    pub(super) fn named_value(&mut self, expr: &'e Expr, env: Env) -> EvalResult<'e, Option<Named<'e>>> {
        match &expr.kind {
            ExprKind::Identifier(name) => self.resolve_name(name, env, Meaning::Value).map(Some),
            ExprKind::Member { object, index } => match (&index.kind, self.nested(|it| it.named_value(object, env))?) {
                (ExprKind::String(name), Some(container)) => self.member(container, name, Meaning::Value),
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    /// The type of a computed key.
    pub(super) fn key_type(&mut self, expr: &'e Expr, env: Env) -> EvalResult<'e, Ty> {
        if let ExprKind::Member { object, index } = &expr.kind
            && let (ExprKind::Identifier(object), ExprKind::String(name)) = (&object.kind, &index.kind)
            && object == "Symbol"
        {
            return Ok(self.intern(Kind::UniqueSymbol(self.text(format_args!("{SYMBOL_PREFIX}{name}")))));
        }
        self.placed_type(expr, env, ExprPosition::Declared)
    }

    pub(super) fn placed_type(&mut self, expr: &'e Expr, env: Env, place: ExprPosition<'e>) -> EvalResult<'e, Ty> {
        let value = self.value(expr, env, place)?;
        let result = self.widened(value, place);
        self.at(env, expr.id, result)
    }

    fn value(&mut self, expr: &'e Expr, env: Env, place: ExprPosition<'e>) -> EvalResult<'e, Value> {
        let result = self.nested(|it| it.value_kind_of(expr, env, place));
        self.at(env, expr.id, result)
    }

    fn value_kind_of(&mut self, expr: &'e Expr, env: Env, place: ExprPosition<'e>) -> EvalResult<'e, Value> {
        Ok(match &expr.kind {
            ExprKind::String(text) => Value::fresh(self.string(text)),
            ExprKind::Number(number) => Value::fresh(self.number(number.get())),
            ExprKind::Boolean(value) => Value::fresh(Ty::boolean(*value)),
            ExprKind::Null => Value::settled(Ty::NULL),
            ExprKind::Identifier(name) if name == "undefined" => Value::settled(Ty::UNDEFINED),
            ExprKind::Template { .. } if place == ExprPosition::Mutable => Value::settled(Ty::STRING),
            ExprKind::Template { .. } => Value::fresh(self.constant(expr, env)?),
            ExprKind::Identifier(_) | ExprKind::Member { .. } if let Some(value) = self.local_value(expr, env) => {
                value?
            }
            ExprKind::Identifier(_) | ExprKind::Member { .. } => match (self.named_value(expr, env)?, &expr.kind) {
                (Some(named), _) => self.value_of(named)?,
                (None, _) if let Some(schema) = self.schema_value(expr, env, None) => Value::settled(schema),
                (None, ExprKind::Member { object, index }) => {
                    self.expect_spelled_out(object, env)?;
                    let object = self.placed_type(object, env, ExprPosition::Declared)?;
                    let key = self.placed_type(index, env, ExprPosition::Declared)?;
                    self.read(object, key)?
                }
                _ => return self.decline("the type of this expression"),
            },
            ExprKind::Array(_) if place == ExprPosition::Argument => return self.decline("an array as an argument"),
            ExprKind::Array(elements) => Value::settled(self.array_literal(elements, env, place)?),
            ExprKind::Object(properties) => Value::settled(self.object_literal(properties, env, place)),
            ExprKind::Function(signature) => {
                let unknown = (place == ExprPosition::Argument)
                    .then(|| self.shared(Derivation::Declined("a parameter without a type")));
                let callable =
                    Callable { context: place.expected().or(unknown), ..Callable::new(signature, env, Role::Function) };
                Value::settled(self.overloaded(&[callable], true))
            }
            ExprKind::As { ty, value } if ty.kind != TypeKind::UniqueSymbol => {
                Value::settled(self.annotated_type(ty, value, env)?)
            }
            ExprKind::AsConst(value) => {
                Value::settled(self.value(value, env, ExprPosition::Const(place.expected()))?.ty)
            }
            ExprKind::Satisfies { value, ty } => {
                let expected = self.defer(ty, env);
                self.value(value, env, ExprPosition::Expected(expected))?
            }
            ExprKind::Call { callee, .. } if place == ExprPosition::Declared && self.makes_symbol(callee, env)? => {
                Value::fresh(self.unique_symbol(expr))
            }
            ExprKind::Call { callee, arguments, type_arguments, .. }
                if type_arguments.is_empty() && self.is_freeze(callee, env) =>
            {
                Value::settled(self.frozen(arguments, env)?)
            }
            ExprKind::New { callee, .. } => {
                let class = self.placed_type(callee, env, ExprPosition::Declared)?;
                match self.callables(class, true)?[..] {
                    [Callable { instance: Some(instance), .. }, ..] => Value::settled(instance),
                    _ => return self.decline("the type of this `new`"),
                }
            }
            ExprKind::Call { .. } | ExprKind::Getter(_) | ExprKind::Conditional { .. }
                if let Some(schema) = self.schema_value(expr, env, None) =>
            {
                Value::settled(schema)
            }
            ExprKind::Call { callee, arguments, type_arguments, is_optional: false } => {
                Value::settled(self.call_type(callee, arguments, type_arguments, env)?)
            }
            _ => return self.decline("the type of this expression"),
        })
    }

    fn is_freeze(&mut self, callee: &'e Expr, env: Env) -> bool {
        let ExprKind::Member { object, index } = &callee.kind else { return false };
        object.kind == ExprKind::Identifier("Object".into())
            && index.kind == ExprKind::String("freeze".into())
            && matches!(self.lookup("Object", env, Meaning::Value), Ok(None))
    }

    fn frozen(&mut self, arguments: &'e [Element], env: Env) -> EvalResult<'e, Ty> {
        let [Element { is_spread: false, value }] = arguments else { return self.decline("the type of a call") };
        let ty = self.value(value, env, ExprPosition::Frozen)?.ty;
        match self.kind(ty) {
            Kind::Object(Object::Function { .. }) | Kind::Union(_) => self.decline("freezing this value"),
            _ => self.utility("Readonly", ty),
        }
    }

    fn makes_symbol(&mut self, callee: &'e Expr, env: Env) -> EvalResult<'e, bool> {
        let root = match &callee.kind {
            ExprKind::Member { object, index } if index.kind == ExprKind::String("for".into()) => object,
            _ => callee,
        };
        Ok(root.kind == ExprKind::Identifier("Symbol".into())
            && matches!(self.lookup("Symbol", env, Meaning::Value), Ok(None)))
    }

    fn widened(&mut self, value: Value, place: ExprPosition<'e>) -> EvalResult<'e, Ty> {
        let Some(primitive) = self.primitive(value.ty) else { return Ok(value.ty) };
        let stays = match place {
            ExprPosition::Argument => return self.argument_type(value),
            _ if primitive == Ty::SYMBOL => matches!(place, ExprPosition::Declared | ExprPosition::Const(_)),
            ExprPosition::Declared | ExprPosition::Frozen | ExprPosition::Const(_) => true,
            _ if !value.is_fresh => true,
            ExprPosition::Mutable => false,
            ExprPosition::Expected(expected) => {
                let expected = self.force(expected)?;
                self.alternatives(expected)
                    .iter()
                    .map(|&member| self.unbranded(member))
                    .any(|member| member != primitive && self.primitive(member) == Some(primitive))
            }
        };
        match self.kind(value.ty) {
            _ if stays => Ok(value.ty),
            Kind::EnumMember { owner, .. } => self.enum_type(owner),
            _ => Ok(primitive),
        }
    }
}

impl<'e> ExprPosition<'e> {
    fn expected(self) -> Option<Lazy<'e>> {
        match self {
            ExprPosition::Expected(expected) | ExprPosition::Const(Some(expected)) => Some(expected),
            _ => None,
        }
    }
}
