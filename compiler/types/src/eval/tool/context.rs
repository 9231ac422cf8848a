//! A tool's other parameters. Hosts pass the context as the second, and nothing after it.

use toolc_syntax::{AliasTarget, Arity, DeclarationKind, Parameter, TypeKind};

use super::call::ToolFunction;
use crate::eval::Evaluator;
use crate::eval::faults::EvalResult;
use crate::eval::model::{Kind, Ty};
use crate::eval::signature::Callable;
use crate::{Fault, FaultKind};

/// The members of `ToolContext` in `runtime/authoring/tool.ts`.
const CONTEXT: [&str; 8] = ["signal", "fs", "threadId", "middleware", "principal", "progress", "toolCallId", "mcp"];

const HELP: &str = "a model's arguments arrive together: take them as one object, as in `(input: { a: …; b: … }, ctx)`";

impl<'e> Evaluator<'e, '_> {
    pub(super) fn check_other_parameters(&mut self, tool_function: &ToolFunction<'e>) {
        let Some(function) = tool_function.callable else { return };
        let parameters = &function.signature.0.parameters;
        let (parameter, message) = match &parameters[..] {
            [_, second, ..] if let Ok(Some(misfit)) = self.misfit(function, second) => {
                (second, format!("a tool's second parameter gets the context, {misfit}"))
            }
            [_, _, third, ..] if third.arity == Arity::Required => {
                (third, "nothing is passed to a tool's third parameter".into())
            }
            _ => return,
        };
        if let Some(site) = self.site(function.env, parameter.id) {
            self.warn(Fault::new(FaultKind::BadContext, message, HELP).at(site));
        }
    }

    /// Why `parameter` can't be the context, if that is sure.
    fn misfit(&mut self, function: Callable<'e>, parameter: &'e Parameter) -> EvalResult<'e, Option<String>> {
        if parameter.arity == Arity::Rest || function.is_generic() || self.is_from_sdk(function, parameter) {
            return Ok(None);
        }
        let ty = self.parameter_type(function, 1, parameter)?;
        let ty = self.force(ty)?;
        let ty = self.filter_union(ty, |member| !member.is_nullish())?;
        let is_no_object = |&member: &Ty| self.primitive(member).is_some() || self.elements(member).is_some();
        if ty != Ty::NEVER && self.alternatives(ty).iter().all(is_no_object)
            || matches!(self.kind(ty), Kind::Builtin(..))
        {
            return Ok(Some(format!("which is not of the type `{}`", self.display(ty))));
        }
        if !matches!(self.kind(ty), Kind::Object(_) | Kind::Intersection(_)) {
            return Ok(None);
        }
        let properties = self.members(ty)?.properties;
        let shares_none = properties.iter().all(|property| !CONTEXT.contains(&property.name));
        let lacking = properties.iter().find(|it| !CONTEXT.contains(&it.name) && (!it.optional || shares_none));
        Ok(lacking.map(|property| format!("which has no `{}`", property.name)))
    }

    /// The usual case, which needs no look at the SDK's declarations.
    fn is_from_sdk(&self, function: Callable<'e>, parameter: &Parameter) -> bool {
        let Some(TypeKind::Reference(reference)) = parameter.ty.as_ref().map(|ty| &ty.kind) else { return false };
        let symbol =
            self.file_of(function.env).zip(reference.path.first()).and_then(|(file, name)| self.host.local(file, name));
        symbol.into_iter().flat_map(|symbol| &symbol.declarations).any(|declaration| match &declaration.kind {
            DeclarationKind::Import(AliasTarget::Export { specifier, .. } | AliasTarget::Namespace { specifier }) => {
                self.host.is_sdk(specifier)
            }
            _ => false,
        })
    }
}
