//! Small types that many tools use, such as an enum or `Money`. The host keeps the shape of each, and a walk copies it.
//!
//! A copy has to be just what the walk would have made. So a type is shared only if it is the app's own, has no type
//! parameters, and gives a shape with nothing to report.

use bumpalo::Bump;
use toolc_syntax::TypeKind;

use super::env::Frame;
use super::lazy::Lazy;
use super::model::{Kind, Object, Ty};
use super::names::{Entity, Meaning, Named};
use super::walk::{Purpose, Walk};
use super::{ARENA_BYTES, Evaluator};
use crate::{FileId, Host, Node, Origin, Shape, ShapeId};

/// A larger one mostly consists of others that are shared, and each copy of it would repeat those.
const MOST_NODES: usize = 96;

/// The shape of the type that `file` declares as `name`, if it can be shared. For an interface it lacks the
/// interface's own comment, which a walk adds where it meets the name.
pub fn shareable_shape<'a>(host: &dyn Host<'a>, file: FileId, name: &'a str) -> Option<Shape> {
    let arena = Bump::with_capacity(ARENA_BYTES);
    let mut evaluator = Evaluator::new(host, &arena);
    let env = evaluator.file_env(file).ok()?;
    let Ok(Some(Named::Entity(entity))) = evaluator.lookup(name, env, Meaning::Type) else { return None };
    let mut root = evaluator.instantiate(entity, &[], env).ok()?;
    if entity.is_alias_or_enum() {
        root = evaluator.with_own_comments(root, entity, &[], env);
    }
    let mut walk = Walk::new(&arena, Shape { nodes: Vec::new(), root: ShapeId(0) });
    walk.most_nodes = MOST_NODES;
    walk.shape.root = evaluator.walk_from(&mut walk, Ok(root), Purpose::Exact);
    let is_plain = |node: &Node| !matches!(node, Node::NotJson { .. } | Node::Decorated { .. });
    let is_clean = walk.faults.is_empty() && evaluator.warnings.is_empty() && !evaluator.uses_schema;
    (is_clean && walk.shape.nodes.len() <= MOST_NODES && walk.shape.nodes.iter().all(is_plain)).then_some(walk.shape)
}

impl Entity<'_> {
    fn is_alias_or_enum(self) -> bool {
        self.alias().is_some() || self.is_enum()
    }
}

impl<'e> Evaluator<'e, '_> {
    /// The shape of an interface or a class.
    pub(super) fn shared_instance(&mut self, walk: &mut Walk<'e>, ty: Ty) -> Option<ShapeId> {
        let Kind::Object(Object::Instance(entity, [])) = self.kind(ty) else { return None };
        self.copy_shared(walk, entity)
    }

    /// The shape of a type that is written as the name of an alias or an enum, which is then never evaluated.
    pub(super) fn shared_by_name(&mut self, walk: &mut Walk<'e>, lazy: Lazy<'e>) -> Option<ShapeId> {
        let Lazy::Syntax(node, env) = lazy else { return None };
        let TypeKind::Reference(reference) = &node.0.kind else { return None };
        let ([name], [], None) = (&*reference.path, &*reference.arguments, &reference.import) else { return None };
        if node.doc.is_some() || self.binding(env, name).is_some() || !self.checked_types.is_empty() {
            return None;
        }
        match self.lookup(name, env, Meaning::Type) {
            Ok(Some(Named::Entity(entity))) if entity.is_alias_or_enum() => self.copy_shared(walk, entity),
            _ => None,
        }
    }

    fn copy_shared(&mut self, walk: &mut Walk<'e>, entity: Entity<'e>) -> Option<ShapeId> {
        let Frame::File { file, is_script: false } = self.frame(entity.parts[0].env) else { return None };
        if self.is_guide || !walk.is_exact() {
            return None;
        } else if let Some(&(_, known)) = walk.copies.iter().rev().take(16).find(|(copied, _)| *copied == entity) {
            return Some(known);
        }
        let shared = self.host.shared_shape(file, entity.name)?;
        // The fields of the tool's own file come last, which the shared shape can't know.
        let is_own = |origin| matches!(origin, Some(Origin::Node(site)) if self.host.is_home(site.file));
        if shared
            .nodes
            .iter()
            .any(|it| matches!(it, Node::Object { fields, .. } if fields.iter().any(|it| is_own(it.origin))))
        {
            return None;
        }
        self.spend(shared.nodes.len()).ok()?;
        let root = walk.shape.append(shared);
        walk.copies.push((entity, root));
        Some(root)
    }
}
