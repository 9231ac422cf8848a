//! The type of a call, and the result of a small function that states none.

use toolc_syntax::{Arity, Binder, DeclarationKind, Element, Expr, ExprKind, Parameter, Pattern, Stmt, Type, TypeKind};

use super::{ExprPosition, Value};
use crate::constants::Library;
use crate::eval::env::{Env, Frame};
use crate::eval::faults::EvalResult;
use crate::eval::infer::GenericCall;
use crate::eval::lazy::{Lazy, Task};
use crate::eval::mentions::{bare_name, descendants};
use crate::eval::model::{Kind, Ref, Ty};
use crate::eval::names::{Meaning, Named};
use crate::eval::signature::Callable;
use crate::eval::{Evaluator, List};

/// A name that a function declares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::eval) struct Local<'e> {
    pub name: &'e str,
    /// The annotation of a parameter that still has that type where the function returns.
    ty: Option<(Ref<'e, Type>, Env)>,
    /// No statement tests its members.
    has_plain_members: bool,
}

/// What the statements before a function's `return` declare, and what they may narrow.
#[derive(Default)]
struct Earlier<'e> {
    narrowed: List<&'e str>,
    /// The names whose members are mentioned.
    read: List<&'e str>,
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn call_type(
        &mut self,
        callee: &'e Expr,
        arguments: &'e [Element],
        type_arguments: &'e [Type],
        env: Env,
    ) -> EvalResult<'e, Ty> {
        let is_librarys =
            |it: &Self, env| it.file_of(env).and_then(|file| it.host.package(file)).and_then(Library::of).is_some();
        let function = self.placed_type(callee, env, ExprPosition::Declared)?;
        let callable = match self.callables(function, false)?[..] {
            [only] if !is_librarys(self, only.env) && !mentions_parameters(only) => only,
            _ => return self.decline("the type of a call"),
        };
        let call = self.arena.alloc(GenericCall {
            callable,
            arguments: Ref(arguments),
            type_arguments: Ref(type_arguments),
            env,
        });
        let env = self.instantiated(call);
        self.result(Callable { env, ..callable })
    }

    /// Of a function whose last statement is its only `return`.
    pub(in crate::eval) fn inferred_result(&mut self, callable: Callable<'e>) -> EvalResult<'e, Ty> {
        const SUBJECT: &str = "the result of a function without a return type";
        let signature = callable.signature.0;
        // What is expected of a function decides how its literals widen.
        let body = self.file_of(callable.env).zip(signature.body).filter(|_| callable.context.is_none());
        let body = body.and_then(|(file, id)| self.host.body(file, id)).filter(|it| !it.is_async && !it.is_generator);
        let is_instantiated = signature.type_parameters.iter().all(|it| self.binding(callable.env, &it.name).is_some());
        let (Some(body), true) = (body, is_instantiated) else { return self.decline(SUBJECT) };
        let mut earlier = Earlier::default();
        let result = match &*body.block.statements {
            [before @ .., Stmt::Return(Some(result))] if earlier.statements(before) => result,
            _ => return self.decline(SUBJECT),
        };
        let annotation = |name: &str| {
            let is_it = |it: &&Parameter| it.name.as_deref() == Some(name) && it.arity == Arity::Required;
            let is_narrowed = earlier.narrowed.contains(&name) || body.block.names.iter().any(|own| own == name);
            Some((Ref(signature.parameters.iter().find(is_it)?.ty.as_ref().filter(|_| !is_narrowed)?), callable.env))
        };
        let names = body.names.iter().chain(&body.block.names).chain(&body.own_name).map(|name| name.as_str());
        let locals =
            names.map(|name| Local { name, ty: annotation(name), has_plain_members: !earlier.read.contains(&name) });
        let env = self.function_env(callable.env, self.slice(&List::from_iter(locals)));
        self.once(Task::Result(Ref(result), env), |it| {
            it.indirectly(|it| it.placed_type(result, env, ExprPosition::Mutable))
        })
    }

    /// The parameter or the variable of a function around `env` that is called `name`.
    fn local(&self, name: &str, env: Env) -> Option<Local<'e>> {
        let Frame::Function { parent, locals } = self.frame(self.lexical(env)) else { return None };
        locals.iter().find(|local| local.name == name).copied().or_else(|| self.local(name, parent))
    }

    /// The type of `expr`, if it starts from a name that a function declares.
    pub(super) fn local_value(&mut self, expr: &'e Expr, env: Env) -> Option<EvalResult<'e, Value>> {
        let (root, key) = expr.as_member().map_or((expr, None), |(object, index)| (object, Some(index)));
        let local = self.local(root.as_variable()?, env)?;
        let subject = || format!("the type of `{}` here", local.name);
        let Some((Ref(annotation), home)) = local.ty else { return Some(self.decline(subject())) };
        Some(self.force(Lazy::Syntax(Ref(annotation), home)).and_then(|ty| match key.map(|key| &key.kind) {
            _ if self.is_union(ty) && !local.has_plain_members => self.decline(subject()),
            None => Ok(Value::settled(ty)),
            Some(ExprKind::String(name))
                if matches!(expr.kind, ExprKind::Member { .. })
                    && local.has_plain_members
                    && self.is_spelled_out(annotation, home)? =>
            {
                let key = self.string(name);
                self.read(ty, key)
            }
            Some(_) => self.decline(subject()),
        }))
    }

    /// TypeScript types a body before it knows the type arguments, and then reads `T` as its constraint. So inside a
    /// function, only a parameter that shows its members is taken apart.
    pub(super) fn expect_spelled_out(&mut self, operand: &'e Expr, env: Env) -> EvalResult<'e, ()> {
        let is_in_function = matches!(self.frame(self.lexical(env)), Frame::Function { .. });
        if !is_in_function || self.bindings(env).next().is_none() {
            return Ok(());
        }
        match operand.as_variable().map(|name| self.local(name, env)) {
            Some(None) => Ok(()),
            Some(Some(Local { ty: Some((ty, home)), .. })) if self.is_spelled_out(ty.0, home)? => Ok(()),
            _ => self.decline("taking apart a value of a generic type"),
        }
    }

    fn is_spelled_out(&mut self, annotation: &'e Type, env: Env) -> EvalResult<'e, bool> {
        Ok(match &annotation.kind {
            _ if !self.is_generic(annotation, env) => true,
            TypeKind::Object(_) => true,
            TypeKind::Reference(reference) if bare_name(annotation).is_none() => {
                let is_object = |kind: &DeclarationKind| match kind {
                    DeclarationKind::TypeAlias { ty, .. } => matches!(ty.kind, TypeKind::Object(_)),
                    other => matches!(other, DeclarationKind::Interface { .. }),
                };
                let found = self.resolve_reference(reference, env, Meaning::Type)?;
                matches!(found, Named::Entity(entity) if entity.parts.iter().all(|it| is_object(&it.declaration.kind)))
            }
            _ => false,
        })
    }

    /// Whether a literal, as an argument, keeps its type depends on the parameter.
    pub(super) fn argument_type(&mut self, value: Value) -> EvalResult<'e, Ty> {
        let is_literal = value.is_fresh || matches!(self.kind(value.ty), Kind::UniqueSymbol(_));
        if is_literal { self.decline("a type argument that is inferred from a literal") } else { Ok(value.ty) }
    }
}

/// Whether the signature has `typeof parameter`, or a `this` type.
fn mentions_parameters(callable: Callable) -> bool {
    let signature = callable.signature.0;
    let types = signature.parameters.iter().flat_map(|parameter| &parameter.ty).chain(&signature.result);
    types.flat_map(descendants).any(|ty| match &ty.kind {
        TypeKind::TypeOf(it) => {
            signature.parameters.iter().any(|own| own.name.is_none() || own.name.as_ref() == it.path.first())
        }
        TypeKind::This => true,
        _ => false,
    })
}

/// Each method returns whether the code is of the few kinds whose effect on types is known.
impl<'e> Earlier<'e> {
    fn statements(&mut self, statements: &'e [Stmt]) -> bool {
        statements.iter().all(|statement| match statement {
            Stmt::Expr(expr)
            | Stmt::Declare { binder: Binder::Const | Binder::Let, target: Pattern::Target(_), value: expr } => {
                self.expr(expr)
            }
            Stmt::Throw(_) => true,
            Stmt::If { test, then, otherwise } => {
                self.expr(test) && self.statements(&then.statements) && self.statements(&otherwise.statements)
            }
            _ => false,
        })
    }

    fn expr(&mut self, expr: &'e Expr) -> bool {
        if let Some((object, index)) = expr.as_member() {
            self.read.extend(object.uncast().as_variable());
            return (object.uncast().as_variable().is_some() || self.expr(object)) && self.expr(index);
        }
        match &expr.uncast().kind {
            ExprKind::Identifier(name) => self.narrowed.push(name),
            ExprKind::String(_)
            | ExprKind::Number(_)
            | ExprKind::Boolean(_)
            | ExprKind::Null
            | ExprKind::Regex { .. } => {}
            ExprKind::Function(_) => {}
            ExprKind::Template { holes: parts, .. } | ExprKind::Binary { operands: parts, .. } => {
                return parts.iter().all(|part| self.expr(part));
            }
            ExprKind::Unary { operand, .. } => return self.expr(operand),
            ExprKind::Array(arguments) => return arguments.iter().all(|argument| self.expr(&argument.value)),
            ExprKind::Call { callee, arguments, .. } | ExprKind::New { callee, arguments } => {
                return self.expr(callee) && arguments.iter().all(|argument| self.expr(&argument.value));
            }
            _ => return false,
        }
        true
    }
}
