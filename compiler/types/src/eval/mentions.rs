//! What can be told from the syntax of a type alone.

use toolc_syntax::{Member, MemberKind, Signature, Type, TypeKind, TypeParameter};

use super::model::Ref;
use super::{Evaluator, List};

#[derive(Clone, Copy)]
pub(super) struct Mentions<'e> {
    /// Every name that could be a type parameter, sorted.
    pub names: &'e [&'e str],
    /// What a conditional type declares if this is its `extends` clause.
    pub infers: &'e [Infer<'e>],
    /// Whether any named type is given type arguments.
    pub has_instantiation: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Infer<'e> {
    pub parameter: &'e TypeParameter,
    pub position: Position,
}

/// Some positions imply a constraint.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Rest,
    TemplateHole,
    Other,
}

#[derive(Default)]
struct MentionSearch<'e> {
    names: Vec<&'e str>,
    infers: Vec<Infer<'e>>,
    has_instantiation: bool,
    visited: List<&'e Type>,
}

/// `node` and every type that is written inside it.
pub(super) fn descendants(node: &Type) -> Vec<&Type> {
    let mut walk = MentionSearch::default();
    walk.visit(node, Position::Other);
    walk.visited.into_vec()
}

impl<'e> Evaluator<'e, '_> {
    pub(super) fn mentions(&mut self, node: &'e Type) -> Mentions<'e> {
        if let Some(&mentions) = self.mentions.get(&Ref(node)) {
            return mentions;
        }
        let mut walk = MentionSearch::default();
        walk.visit(node, Position::Other);
        walk.names.sort_unstable();
        walk.names.dedup();
        self.steps += walk.visited.len() / 8;
        let (names, infers) = (self.slice(&walk.names), self.slice(&walk.infers));
        let mentions = Mentions { names, infers, has_instantiation: walk.has_instantiation };
        self.mentions.insert(Ref(node), mentions);
        mentions
    }
}

impl<'e> MentionSearch<'e> {
    fn all(&mut self, nodes: impl IntoIterator<Item = &'e Type>) {
        nodes.into_iter().for_each(|node| self.visit(node, Position::Other));
    }

    fn visit(&mut self, node: &'e Type, position: Position) {
        self.visited.push(node);
        self.names.extend(bare_name(node));
        match &node.kind {
            TypeKind::Reference(reference) | TypeKind::TypeOf(reference) => {
                self.has_instantiation |= !reference.arguments.is_empty();
                self.all(&reference.arguments);
            }
            TypeKind::Template { holes, .. } => holes.iter().for_each(|it| self.visit(it, Position::TemplateHole)),
            TypeKind::Array(inner) | TypeKind::KeyOf(inner) | TypeKind::Readonly(inner) => self.all([&**inner]),
            TypeKind::Tuple(elements) => elements.iter().for_each(|it| self.visit(&it.ty, position_of(it.arity))),
            TypeKind::Object(members) => members.iter().for_each(|member| self.member(member)),
            TypeKind::Union(parts) | TypeKind::Intersection(parts) => self.all(parts),
            TypeKind::Function(signature) | TypeKind::Constructor { signature, .. } => self.signature(signature),
            TypeKind::Index { object, index } => self.all([&**object, &**index]),
            TypeKind::Mapped(mapped) => self.all([&mapped.keys].into_iter().chain(&mapped.name).chain(&mapped.value)),
            TypeKind::Conditional(conditional) => {
                let outer = self.infers.len();
                self.all([&conditional.extends]);
                self.infers.truncate(outer);
                self.all([&conditional.check, &conditional.then, &conditional.otherwise]);
            }
            TypeKind::Infer(parameter) => {
                self.names.push(&parameter.name);
                self.infers.push(Infer { parameter, position });
                self.all(&parameter.constraint);
            }
            _ => {}
        }
    }

    fn member(&mut self, member: &'e Member) {
        match &member.kind {
            MemberKind::Property { ty, .. } | MemberKind::Getter { ty, .. } | MemberKind::Setter { ty, .. } => {
                self.all(ty);
            }
            MemberKind::Index { key, ty } => self.all([&**key].into_iter().chain(ty)),
            MemberKind::Method { signature, .. }
            | MemberKind::Call(signature)
            | MemberKind::Construct { signature, .. } => self.signature(signature),
        }
    }

    fn signature(&mut self, signature: &'e Signature) {
        self.all(signature.type_parameters.iter().flat_map(|it| it.constraint.iter().chain(&it.default)));
        for parameter in &signature.parameters {
            parameter.ty.iter().for_each(|ty| self.visit(ty, position_of(parameter.arity)));
        }
        self.all(signature.this.iter().chain(&signature.result));
    }
}

fn position_of(arity: toolc_syntax::Arity) -> Position {
    if arity == toolc_syntax::Arity::Rest { Position::Rest } else { Position::Other }
}

/// The name that `node` consists of.
pub(super) fn bare_name(node: &Type) -> Option<&str> {
    let TypeKind::Reference(reference) = &node.kind else { return None };
    match &*reference.path {
        [name] if reference.import.is_none() && reference.arguments.is_empty() => Some(name),
        _ => None,
    }
}
