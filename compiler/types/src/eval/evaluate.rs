//! From the syntax of a type to the type.

use toolc_syntax::{Arity, Keyword, Signature, TupleElement, Type, TypeKind};

use super::env::Env;
use super::faults::EvalResult;
use super::infer::can_wait;
use super::lazy::Lazy;
use super::model::{Element, Kind, Object, Ref, TupleSlot, Ty};
use super::notes::Noted;
use super::signature::{Callable, Role};
use super::{Evaluator, List};
use crate::{FaultKind, Subject};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn evaluate(&mut self, node: &'e Type, env: Env) -> EvalResult<'e, Ty> {
        Ok(self.evaluate_noted(node, env)?.ty)
    }

    pub(super) fn evaluate_noted(&mut self, node: &'e Type, env: Env) -> EvalResult<'e, Noted> {
        let result = self.nested(|it| {
            let env = if can_wait(node) { env } else { it.settled_env(node, env)? };
            let noted = it.evaluate_kind(node, env)?;
            it.expect_no_placeholder(node, env, noted.ty)?;
            Ok(it.documented(noted, node.doc.as_ref(), (env, node.id), Subject::Type))
        });
        match result {
            Err(fault) if self.is_guide && fault.kind == FaultKind::Declined => Ok(Ty::UNKNOWN.into()),
            result => self.at(env, node.id, result),
        }
    }

    pub(super) fn evaluate_all(&mut self, nodes: &'e [Type], env: Env) -> EvalResult<'e, List<Noted>> {
        self.each(nodes, |it, node| it.evaluate_noted(node, env))
    }

    fn evaluate_kind(&mut self, node: &'e Type, env: Env) -> EvalResult<'e, Noted> {
        let ty = match &node.kind {
            TypeKind::Keyword(word) => keyword(*word).map_or_else(|| self.decline("`intrinsic`"), Ok),
            TypeKind::String(text) => Ok(self.string(text)),
            TypeKind::Number(number) => Ok(self.number(number.get())),
            TypeKind::Boolean(value) => Ok(Ty::boolean(*value)),
            TypeKind::BigInt(digits) => Ok(self.intern(Kind::BigIntLiteral(digits))),
            TypeKind::Template { texts, holes } => {
                let texts: List<&str> = texts.iter().map(|text| text.as_str()).collect();
                let holes = self.each(holes, |it, hole| it.evaluate(hole, env))?;
                self.template(&texts, &holes)
            }
            TypeKind::Reference(reference) => {
                return self.parameter(node, env).map_or_else(|| self.reference(reference, env), |it| Ok(it.noted()));
            }
            TypeKind::TypeOf(reference) => self.type_query(reference, env),
            TypeKind::Array(_) | TypeKind::Tuple(_) => self.sequence(node, env, false),
            TypeKind::Readonly(inner) => self.sequence(inner, env, true),
            TypeKind::Object(members) if members.is_empty() => Ok(Ty::EMPTY_OBJECT),
            TypeKind::Object(members) => {
                let env = self.trimmed(node, env);
                Ok(self.object(Object::Literal(Ref(members), env)))
            }
            TypeKind::Union(members) => {
                let members = self.evaluate_all(members, env)?;
                return self.noted_union(&members);
            }
            TypeKind::Intersection(parts) => return self.written_intersection(node, parts, env),
            TypeKind::Function(signature) => Ok(self.function_type(node, signature, Role::Function, env)),
            TypeKind::Constructor { signature, is_abstract } => {
                Ok(self.function_type(node, signature, Role::Constructor { is_abstract: *is_abstract }, env))
            }
            TypeKind::KeyOf(operand) => {
                let operand = self.evaluate(operand, env)?;
                self.key_of(operand)
            }
            TypeKind::Index { object, index } => return self.written_index(object, index, env),
            TypeKind::Mapped(mapped) => return self.mapped(node, mapped, env, false),
            TypeKind::Conditional(conditional) => return self.conditional(conditional, env),
            TypeKind::Infer(parameter) => match self.binding(env, &parameter.name) {
                Some(binding) => Ok(binding.ty),
                None => self.invalid("`infer` stands outside a condition", "move it into an `extends` clause"),
            },
            TypeKind::Predicate { asserts } => Ok(if *asserts { Ty::VOID } else { Ty::BOOLEAN }),
            TypeKind::UniqueSymbol => Ok(self.unique_symbol(node)),
            TypeKind::This => self.decline("the type `this`"),
            TypeKind::Unsupported => self.decline("this syntax"),
        };
        ty.map(Noted::from)
    }

    /// An array or a tuple.
    fn sequence(&mut self, node: &'e Type, env: Env, readonly: bool) -> EvalResult<'e, Ty> {
        match &node.kind {
            TypeKind::Array(element) => {
                let element = self.defer_part(element, env);
                Ok(self.intern(Kind::Array { element, readonly }))
            }
            TypeKind::Tuple(elements) => {
                let elements = self.each(elements, |it, element| it.tuple_element(element, env))?;
                self.tuple(&elements, readonly)
            }
            _ => self.invalid("`readonly` applies only to arrays and tuples", "use `Readonly<…>`"),
        }
    }

    fn tuple_element(&mut self, element: &'e TupleElement, env: Env) -> EvalResult<'e, Element<'e>> {
        Ok(match element.arity {
            Arity::Required => Element { ty: self.defer_part(&element.ty, env), slot: TupleSlot::Required },
            Arity::Optional => {
                let ty = self.defer_part(&element.ty, env);
                Element { ty: self.optional_part(ty), slot: TupleSlot::Optional }
            }
            Arity::Rest => Element { ty: Lazy::Ready(self.evaluate(&element.ty, env)?), slot: TupleSlot::Spread },
        })
    }

    fn written_intersection(&mut self, node: &'e Type, written: &'e [Type], env: Env) -> EvalResult<'e, Noted> {
        let parts = self.evaluate_all(written, env)?;
        let ty = self.declared_intersection(node, written, parts.iter().map(|part| part.ty).collect(), env)?;
        self.with_all_notes(ty, &parts)
    }

    /// TypeScript simplifies an intersection where it is declared, before its parameters are known.
    fn declared_intersection(
        &mut self,
        node: &'e Type,
        written: &'e [Type],
        mut parts: List<Ty>,
        env: Env,
    ) -> EvalResult<'e, Ty> {
        if parts.contains(&Ty::EMPTY_OBJECT) && self.any(written, |it, part| it.is_generic_mapped(part, env))? {
            for (part, node) in parts.iter_mut().zip(written) {
                if *part == Ty::EMPTY_OBJECT && !self.is_generic(node, env) {
                    *part = Ty::UNKNOWN;
                }
            }
        }
        if parts.iter().flat_map(|&part| self.alternatives(part)).any(|&member| self.is_brandable(member))
            && written.iter().zip(&parts).any(|(node, &part)| self.yields_constrained_object(node, env, part))
        {
            return self.decline_constrained_object();
        }
        // `string & {}` stays as it is written, so that a union keeps the literals beside it.
        if let [Ty::EMPTY_OBJECT, other] | [other, Ty::EMPTY_OBJECT] = parts[..]
            && matches!(self.kind(other), Kind::String | Kind::Number | Kind::BigInt | Kind::Template { .. })
            && !self.is_generic(node, env)
        {
            return Ok(self.intern(Kind::Intersection(self.slice(&parts))));
        }
        self.intersection(&parts)
    }

    fn function_type(&mut self, node: &'e Type, signature: &'e Signature, role: Role, env: Env) -> Ty {
        let callable = Callable::new(signature, self.trimmed(node, env), role);
        self.object(Object::Function { callables: self.slice(&[callable]), is_value: false })
    }

    /// The symbol that one piece of syntax declares.
    pub(super) fn unique_symbol<T>(&mut self, declaration: &'e T) -> Ty {
        let name = self.text(format_args!("{}{declaration:p}", super::members::SYMBOL_PREFIX));
        self.intern(Kind::UniqueSymbol(name))
    }
}

pub(super) fn keyword(keyword: Keyword) -> Option<Ty> {
    Some(match keyword {
        Keyword::Any => Ty::ANY,
        Keyword::Unknown => Ty::UNKNOWN,
        Keyword::Never => Ty::NEVER,
        Keyword::Void => Ty::VOID,
        Keyword::Undefined => Ty::UNDEFINED,
        Keyword::Null => Ty::NULL,
        Keyword::String => Ty::STRING,
        Keyword::Number => Ty::NUMBER,
        Keyword::Boolean => Ty::BOOLEAN,
        Keyword::BigInt => Ty::BIGINT,
        Keyword::Symbol => Ty::SYMBOL,
        Keyword::Object => Ty::NON_PRIMITIVE,
        Keyword::Intrinsic => return None,
    })
}
