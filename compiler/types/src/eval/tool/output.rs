//! The schema of a tool's result.

use super::call::ToolFunction;
use super::exported::SchemaSource;
use crate::eval::Evaluator;
use crate::eval::faults::EvalResult;
use crate::eval::notes::Noted;
use crate::eval::schemas::excuse_losses;
use crate::libraries::Side;
use crate::refine::{settle_brands, stringify, unwrap_result};
use crate::{CheckedOutput, Fault, FaultKind, Node, Parameters, Setting, Shape};

impl<'e> Evaluator<'e, '_> {
    /// `stated` is the tool's `outputSchema`. Without one, its result type is read. `None` if it has nothing to describe.
    pub(super) fn output(
        &mut self,
        stated: Option<&Setting<'e>>,
        tool_function: Option<&ToolFunction<'e>>,
        checked: Option<&CheckedOutput>,
    ) -> Option<Result<Parameters, Vec<Fault>>> {
        let earlier = self.warnings.len();
        let root = match stated.map(|stated| self.source_of(stated.value.clone())) {
            Some(SchemaSource::Json(json)) => return Some(Ok(Parameters::Written(json))),
            Some(SchemaSource::Invalid(fault)) => return Some(Err(vec![fault])),
            Some(SchemaSource::Read(schema)) => self.schema_type(schema, Side::Output),
            Some(SchemaSource::Unknown(_)) => self.decline("the type of this `outputSchema`"),
            None => self.result_type(tool_function),
        };
        let shape = match (self.shape(root), checked) {
            (Err(faults), Some(checked)) if faults.iter().any(|fault| fault.kind == FaultKind::Declined) => {
                match (checked, stated) {
                    (CheckedOutput { is_invalid: true, .. }, Some(stated)) => {
                        return Some(Err(vec![super::exported::not_a_schema(stated.site)]));
                    }
                    _ => checked.shape.clone().map(|shape| self.annotated(shape, Some(root), Side::Output)),
                }
            }
            (shape, _) => shape,
        };
        // An output schema only describes a result, so what it would do if it were run needs no warning.
        let mut own = self.warnings.split_off(earlier);
        excuse_losses(&mut own);
        self.warnings.append(&mut own);
        let is_result = stated.is_none() || checked.is_some_and(|checked| checked.is_result) && root.is_err();
        shape.map(|shape| serialised(shape, is_result)).transpose().map(|shape| shape.and_then(described))
    }

    fn result_type(&mut self, tool_function: Option<&ToolFunction<'e>>) -> EvalResult<'e, Noted> {
        let written =
            tool_function.and_then(|tool_function| tool_function.callable).filter(|function| !function.is_generic());
        let Some((function, result)) =
            written.and_then(|function| Some((function, function.signature.0.result.as_ref()?)))
        else {
            return self.decline("the inferred result of this tool");
        };
        let result = self.evaluate_noted(result, function.env)?;
        self.awaited(result)
    }
}

fn serialised(mut shape: Shape, is_result: bool) -> Option<Shape> {
    settle_brands(&mut shape);
    if is_result && !unwrap_result(&mut shape) {
        return None;
    }
    stringify(&mut shape);
    Some(shape)
}

fn described(shape: Shape) -> Result<Parameters, Vec<Fault>> {
    if shape.leaves(shape.root).into_iter().any(|leaf| *shape.node(leaf) == Node::Any) {
        return Err(vec![Fault::new(FaultKind::NotJson, "its type is `any` or `unknown`", "")]);
    }
    Ok(Parameters::Shape(shape))
}
