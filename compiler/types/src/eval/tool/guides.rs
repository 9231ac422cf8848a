//! Finds the notes for the checker's shape that depend on where a type is used, such as those of its type arguments.
//!
//! In `Page<Size>`, a field's declaration says only `T`, and the checker has forgotten that `T` was `Size`. So the
//! input's type is evaluated natively too, by an evaluator that skips the parts that it can't answer.

use toolc_syntax::{AliasTarget, DeclarationKind, Expr, ExprKind, Property, Signature, Type};

use crate::eval::env::Env;
use crate::eval::names::{Meaning, Named};
use crate::eval::notes::Noted;
use crate::eval::walk::{Purpose, Walk};
use crate::eval::{Evaluator, List};
use crate::refine::{Overlay, settle_named_brands};
use crate::{Export, Field, FileId, Node, Origin, Shape, ShapeId, Site};

impl<'e> Evaluator<'e, '_> {
    pub(super) fn with_loose_guides(&self, mut shape: Shape, file: FileId) -> Shape {
        let mut guide = Evaluator { is_guide: true, ..Evaluator::new(self.host, self.arena) };
        settle_named_brands(&mut shape);
        let mut walk = Walk::new(self.arena, shape);
        for input in guide.written_inputs(file) {
            let (root, guide) = (walk.shape.root, guide.walk_from(&mut walk, Ok(input), Purpose::Guide));
            if self.have_the_same_fields(&walk.shape, root, guide) {
                walk.shape.root = Overlay::partial().lay(&mut walk.shape, root, guide);
                break;
            }
        }
        walk.shape
    }

    /// A wrapper may take another type than the function inside it, with fields of the same names.
    fn have_the_same_fields(&self, shape: &Shape, checked: ShapeId, guide: ShapeId) -> bool {
        let fields = |id| {
            let of = |leaf| if let Node::Object { fields, .. } = shape.node(leaf) { &fields[..] } else { &[] };
            shape.leaves(id).into_iter().flat_map(of).collect::<Vec<&Field>>()
        };
        let site = |field: &Field| match field.origin? {
            Origin::Range { file, start, .. } => Some(Site { file, node: self.host.node_at(file, start)?.0 }),
            Origin::Node(site) => Some(site),
        };
        let guides = fields(guide);
        let verdicts = fields(checked).into_iter().filter_map(|field| {
            let mut namesakes = guides.iter().filter(|it| it.name == field.name).peekable();
            namesakes.peek()?;
            Some(namesakes.any(|it| site(it) == site(field)))
        });
        verdicts.reduce(|all, same| all && same) == Some(true)
    }

    /// The types that the default export names for an input, from the outside in.
    fn written_inputs(&mut self, file: FileId) -> List<Noted> {
        let mut inputs = List::new();
        let mut source = self.constants.tool_source(file, &[]);
        source.definition = None;
        if let Ok(input) =
            self.tool_function(&source, false).and_then(|tool_function| self.input(&tool_function, &mut None))
        {
            inputs.push(input);
        }
        if let (Ok(env), Export::Found(_, alias)) = (self.file_env(file), self.host.export(file, "default")) {
            let named = match &alias.target {
                AliasTarget::Local(name) => self.resolve_name(name, env, Meaning::Value).ok(),
                target => self.follow(target, "default", env, Meaning::Value).ok().flatten(),
            };
            self.inputs_of_named(named, &mut inputs);
        }
        inputs
    }

    fn inputs_of_named(&mut self, named: Option<Named<'e>>, inputs: &mut List<Noted>) {
        let Some(Named::Entity(entity)) = named else { return };
        for part in entity.parts {
            match &part.declaration.kind {
                DeclarationKind::Function { signature, .. } => {
                    self.add_input(first_parameter(signature), part.env, inputs)
                }
                DeclarationKind::Variable { initializer: Some(value), .. } => {
                    _ = self.nested(|it| {
                        it.inputs_of_value(value, part.env, inputs);
                        Ok(())
                    });
                }
                _ => {}
            }
        }
    }

    fn inputs_of_value(&mut self, value: &'e Expr, env: Env, inputs: &mut List<Noted>) {
        match &value.kind {
            ExprKind::Function(signature) => self.add_input(first_parameter(signature), env, inputs),
            ExprKind::Call { callee, arguments, type_arguments, .. } => {
                self.add_input(type_arguments.first(), env, inputs);
                arguments.iter().for_each(|argument| self.inputs_of_value(&argument.value, env, inputs));
                // As in `define<Input>()(…)` and `tool.input<Input>().run(…)`.
                let receiver = if let ExprKind::Member { object, .. } = &callee.kind { object } else { callee };
                if let ExprKind::Call { .. } = receiver.kind {
                    self.inputs_of_value(receiver, env, inputs);
                }
            }
            ExprKind::Object(properties) => {
                for Property::Field { value, .. } | Property::Spread(value) in properties.iter() {
                    self.inputs_of_value(value, env, inputs);
                }
            }
            ExprKind::Satisfies { value, .. } | ExprKind::NonNull(value) => self.inputs_of_value(value, env, inputs),
            ExprKind::Identifier(_) | ExprKind::Member { .. } => {
                let named = self.named_value(value, env).ok().flatten();
                self.inputs_of_named(named, inputs);
            }
            _ => {}
        }
    }

    fn add_input(&mut self, written: Option<&'e Type>, env: Env, inputs: &mut List<Noted>) {
        inputs.extend(written.and_then(|ty| self.evaluate_noted(ty, env).ok()));
    }
}

fn first_parameter(signature: &Signature) -> Option<&Type> {
    signature.parameters.first()?.ty.as_ref()
}
