//! Gives the checker's fields their notes, by reading each one's declaration natively.

use rustc_hash::FxHashSet;
use toolc_syntax::{
    Declaration, DeclarationKind, Expr, ExprKind, Member, MemberKind, NodeId, Property, Stmt, Type, TypeKind,
    TypeParameter,
};

use crate::constants::{self, Closure, Scope};
use crate::eval::Evaluator;
use crate::eval::env::{Binding, Env, Owner};
use crate::eval::faults::EvalResult;
use crate::eval::mentions::descendants;
use crate::eval::model::Ty;
use crate::eval::notes::Noted;
use crate::eval::walk::{Purpose, Walk};
use crate::libraries::Side;
use crate::refine::Overlay;
use crate::{Comment, Declared, Fault, FaultKind, Node, Note, Origin, ShapeId, Subject};

/// What a field's declaration says of its value.
enum FieldSyntax<'e> {
    Type(&'e Type, Env),
    Value(constants::Lazy<'e>),
}

impl<'e> Evaluator<'e, '_> {
    /// A declaration's guide covers all that lies under its field, so most declarations are never looked up.
    pub(super) fn read_declarations(&mut self, walk: &mut Walk<'e>, overlay: &mut Overlay, side: Side) {
        let (mut pending, mut seen) = (vec![walk.shape.root], FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let mut node = walk.shape.node(id).clone();
            if let Node::Object { fields, .. } = &mut node {
                for field in fields {
                    if let Some(declarations) = field.declarations.take() {
                        field.shape = self.declared_shape(walk, overlay, field.shape, &declarations, side);
                    }
                }
            }
            pending.extend(node.parts_mut().into_iter().map(|part| *part));
            walk.shape.set(id, node);
        }
    }

    fn declared_shape(
        &mut self,
        walk: &mut Walk<'e>,
        overlay: &mut Overlay,
        mut shape: ShapeId,
        declarations: &[Declared],
        side: Side,
    ) -> ShapeId {
        let mut cases: Vec<(u32, ShapeId)> = Vec::new();
        let has_cases =
            declarations.iter().any(|it| it.case != 0 && it.doc.as_ref().is_some_and(|doc| !doc.tags.is_empty()));
        for declared in declarations {
            let written = declared.origin.and_then(|origin| self.written_at(origin, side));
            if declared.is_schema
                && written.is_none()
                && declared.origin.is_some_and(|it| self.host.package(it.file()).is_none())
            {
                self.warn_of_unread_field(declared.origin);
            }
            let guide = written.map(|written| self.walk_from(walk, written, Purpose::Guide));
            match guide {
                _ if declared.case != 0 => {
                    let guide = guide.unwrap_or_else(|| walk.shape.add(Node::Any));
                    let comment = self.declared_comment(declared, Subject::Helper).filter(|_| has_cases);
                    match cases.iter_mut().find(|it| it.0 == declared.case) {
                        Some((_, earlier)) => *earlier = comment.map_or(*earlier, |it| walk.shape.noted(*earlier, it)),
                        None => cases.push((declared.case, comment.map_or(guide, |it| walk.shape.noted(guide, it)))),
                    }
                }
                Some(guide) => shape = overlay.lay(&mut walk.shape, shape, guide),
                None => {}
            }
        }
        if !cases.is_empty() {
            let guide = walk.shape.add(Node::Union(cases.into_iter().map(|it| it.1).collect()));
            shape = overlay.lay(&mut walk.shape, shape, guide);
        }
        declarations.iter().rev().fold(shape, |shape, declared| {
            let subject = if has_cases && declared.case != 0 { Subject::Case } else { Subject::Field };
            self.declared_comment(declared, subject).map_or(shape, |comment| walk.shape.noted(shape, comment))
        })
    }

    /// Nothing is added where a warning has named the field's library, or the whole schema that it is in.
    fn warn_of_unread_field(&mut self, origin: Option<Origin>) {
        let is_told = |it: &Fault| match it.kind {
            FaultKind::UnrunSchema => it.message.starts_with("only the type"),
            kind => matches!(kind, FaultKind::UnknownBound | FaultKind::UnseenSchema),
        };
        if !self.warnings.iter().any(is_told) {
            self.warn(Fault { origin, ..Self::unknown_bounds("this field's schema") });
        }
    }

    fn declared_comment(&self, declared: &Declared, subject: Subject) -> Option<Note> {
        let is_own = declared.origin.is_some_and(|origin| self.host.package(origin.file()).is_none());
        let (doc, origin) = (declared.doc.clone()?, declared.origin);
        Some(Note::Comment(Comment { doc, origin, subject, is_checked: is_own && !declared.is_moved }))
    }

    /// The type or the library's schema that is written for the field whose name is at `origin`.
    fn written_at(&mut self, origin: Origin, side: Side) -> Option<EvalResult<'e, Noted>> {
        let Origin::Range { file, start, .. } = origin else { return None };
        let (node, symbol) = self.host.node_at(file, start)?;
        let env = self.file_env(file).ok()?;
        match symbol.declarations.iter().find_map(|declaration| self.find_in(declaration, env, node))? {
            FieldSyntax::Type(ty, env) => Some(self.evaluate_noted(ty, env)),
            FieldSyntax::Value(value) => {
                let value = self.constants.force(value);
                if let Some(library) = self.constants.other_library(&value) {
                    self.warn_of_library(library, value.site);
                }
                let constants::Kind::Schema(schema) = value.kind else { return None };
                Some(self.schema_type(schema, side))
            }
        }
    }

    fn find_in(&mut self, declaration: &'e Declaration, env: Env, node: NodeId) -> Option<FieldSyntax<'e>> {
        if declaration.id.item != node.item || declaration.id.index > node.index {
            return None;
        }
        let scope = self.constant_scope(env);
        match &declaration.kind {
            DeclarationKind::TypeAlias { parameters, ty } => in_type(ty, self.unbound(env, parameters), node),
            DeclarationKind::Interface { parameters, members, .. } => {
                in_members(members, self.unbound(env, parameters), node)
            }
            DeclarationKind::Class(class) => in_members(&class.members, self.unbound(env, &class.parameters), node),
            DeclarationKind::Variable { ty, initializer, .. } => {
                let in_annotation = ty.as_ref().and_then(|ty| in_type(ty, env, node));
                in_annotation.or_else(|| self.in_value(initializer.as_ref()?, scope?, env, node))
            }
            DeclarationKind::Function { signature, .. } => {
                self.in_function(Closure { signature, scope: scope? }, env, node)
            }
            DeclarationKind::Namespace(inner) => {
                let env = self.block_env(env, inner, Owner::Nothing);
                let mut declarations = inner.locals.iter().flat_map(|(_, symbol)| &symbol.declarations);
                declarations.find_map(|declaration| self.find_in(declaration, env, node))
            }
            DeclarationKind::Enum { .. } | DeclarationKind::Import(_) => None,
        }
    }

    /// The arguments are not known here, and `unknown` lends no notes.
    fn unbound(&mut self, env: Env, parameters: &'e [TypeParameter]) -> Env {
        parameters.iter().fold(env, |env, parameter| self.bind(env, Binding::new(&parameter.name, Ty::UNKNOWN)))
    }

    fn in_function(&mut self, closure: Closure<'e>, env: Env, node: NodeId) -> Option<FieldSyntax<'e>> {
        let signature = closure.signature;
        let env = self.unbound(env, &signature.type_parameters);
        let mut types = signature.parameters.iter().flat_map(|parameter| &parameter.ty).chain(&signature.result);
        types.find_map(|ty| in_type(ty, env, node)).or_else(|| {
            let statements = &self.constants.body(closure)?.block.statements;
            let (_, scope) = self.constants.with_any_arguments(closure)?;
            statements.iter().find_map(|statement| match statement {
                Stmt::Declare { value, .. } | Stmt::Return(Some(value)) => self.in_value(value, scope, env, node),
                _ => None,
            })
        })
    }

    fn in_value(&mut self, value: &'e Expr, scope: Scope, env: Env, node: NodeId) -> Option<FieldSyntax<'e>> {
        let parts: Vec<&'e Expr> = match &value.kind {
            ExprKind::Function(signature) | ExprKind::Getter(signature) => {
                return self.in_function(Closure { signature, scope }, env, node);
            }
            ExprKind::Object(properties) => {
                return properties.iter().find_map(|property| match property {
                    Property::Field { id, value, .. } if *id == node => {
                        Some(FieldSyntax::Value(constants::Lazy::written(value, scope)))
                    }
                    Property::Field { value, .. } | Property::Spread(value) => self.in_value(value, scope, env, node),
                });
            }
            ExprKind::As { ty, .. } if let Some(found) = in_type(ty, env, node) => return Some(found),
            ExprKind::Call { type_arguments, .. }
                if let Some(found) = type_arguments.iter().find_map(|ty| in_type(ty, env, node)) =>
            {
                return Some(found);
            }
            ExprKind::Call { callee, arguments, .. } | ExprKind::New { callee, arguments } => {
                arguments.iter().map(|argument| &argument.value).chain([&**callee]).collect()
            }
            ExprKind::Array(elements) => elements.iter().map(|element| &element.value).collect(),
            ExprKind::Conditional { then, otherwise, .. } => vec![then, otherwise],
            ExprKind::Member { object: inner, .. }
            | ExprKind::As { value: inner, .. }
            | ExprKind::Satisfies { value: inner, .. }
            | ExprKind::AsConst(inner) => vec![inner],
            _ => return None,
        };
        parts.into_iter().find_map(|part| self.in_value(part, scope, env, node))
    }
}

/// Ids grow in source order, so only the last member that starts before `node` can hold it.
fn in_members<'e>(members: &'e [Member], env: Env, node: NodeId) -> Option<FieldSyntax<'e>> {
    let member = members[..members.partition_point(|member| member.id.index <= node.index)].last()?;
    let (MemberKind::Property { ty, .. } | MemberKind::Getter { ty, .. } | MemberKind::Index { ty, .. }) = &member.kind
    else {
        return None;
    };
    if member.id == node { Some(FieldSyntax::Type(ty.as_ref()?, env)) } else { in_type(ty.as_ref()?, env, node) }
}

fn in_type<'e>(ty: &'e Type, env: Env, node: NodeId) -> Option<FieldSyntax<'e>> {
    if let TypeKind::Object(members) = &ty.kind {
        return in_members(members, env, node);
    }
    descendants(ty).into_iter().find_map(|inner| match &inner.kind {
        TypeKind::Object(members) if members.iter().any(|member| member.id == node) => in_members(members, env, node),
        _ => None,
    })
}
