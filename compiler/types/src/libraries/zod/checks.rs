//! Checks: the methods that leave a schema's type as it is. In zod 4 they are also functions, given to `.check(…)`.

use toolc_syntax::TypeKind;

use super::Dialect;
use crate::FaultKind;
use crate::constants::{Evaluator, Kind, Lazy, Library};
use crate::libraries::bounds::Bound;
use crate::libraries::{Call, Effect, Form, Schema};

/// The bound that a check sets, with its amount unless the argument gives that.
fn bound_of(name: &str) -> Option<(Bound, Option<f64>)> {
    Some(match name {
        "min" | "gte" | "minimum" | "minLength" | "minSize" => (Bound::AtLeast, None),
        "max" | "lte" | "maximum" | "maxLength" | "maxSize" => (Bound::AtMost, None),
        "gt" => (Bound::Above, None),
        "lt" => (Bound::Below, None),
        "length" | "size" => (Bound::Exactly, None),
        "multipleOf" | "step" => (Bound::MultipleOf, None),
        "nonempty" => (Bound::AtLeast, Some(1.0)),
        "nonnegative" => (Bound::AtLeast, Some(0.0)),
        "nonpositive" => (Bound::AtMost, Some(0.0)),
        "positive" => (Bound::Above, Some(0.0)),
        "negative" => (Bound::Below, Some(0.0)),
        _ => return None,
    })
}

/// Returns whether `name` is such a format. The range of safe integers goes unsaid: it would be on every integer.
pub(super) fn add_number_format(schema: &mut Schema, name: &str) -> bool {
    let (is_integer, least, most) = match name {
        "int" => (true, f64::NEG_INFINITY, f64::INFINITY),
        "safe" => (schema.reader.dialect() == Dialect::Four, f64::NEG_INFINITY, f64::INFINITY),
        "int32" => (true, i32::MIN.into(), i32::MAX.into()),
        "uint32" => (true, 0.0, u32::MAX.into()),
        "float32" => (false, f32::MIN.into(), f32::MAX.into()),
        "float64" => (false, f64::MIN, f64::MAX),
        "finite" => return true,
        _ => return false,
    };
    let bounds = &mut schema.facets().bounds.number;
    bounds.is_integer |= is_integer;
    bounds.inclusive.at_least(least);
    bounds.inclusive.at_most(most);
    true
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Returns whether `call` is a check.
    pub(super) fn add_check(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) -> bool {
        match (call.name, call.arguments) {
            ("describe", &[text]) => self.describe(schema, text),
            ("meta", &[metadata]) => self.add_metadata(schema, metadata, &[]),
            ("openapi", [.., metadata]) => self.add_openapi(schema, *metadata),
            ("check" | "with", checks) => checks.iter().for_each(|&check| self.add_check_value(schema, check)),
            ("refine", &[test, ..]) if self.is_guard(test) => schema.effects.push((Effect::Guard, call.site)),
            ("refine" | "superRefine" | "refinement" | "property" | "properties" | "mime", _) => {
                schema.effects.push((Effect::Refinement, call.site));
            }
            ("trim" | "toLowerCase" | "toUpperCase" | "normalize" | "slugify" | "overwrite", _) => {
                schema.note_rewrite(call.name);
                schema.effects.push((Effect::Transform, call.site));
            }
            (name, _) if let Some((bound, amount)) = bound_of(name) => self.add_bound(schema, bound, amount, call),
            (name, _) => return add_number_format(schema, name) || self.add_string_check(schema, call),
        }
        true
    }

    /// An argument of `.check(…)`.
    fn add_check_value(&self, schema: &mut Schema<'v>, check: Lazy<'v>) {
        let check = self.force(check);
        if let Some((Library::Read(_), name, arguments)) = self.library_call(&check) {
            let name = if name == "check" { "refine" } else { &name };
            if self.add_check(schema, Call { name, arguments, type_argument: None, site: check.site }) {
                return;
            }
        }
        match check.kind {
            Kind::Function(_) => schema.effects.push((Effect::Refinement, check.site)),
            // A format, such as `z.email()`, is both a schema and a check.
            Kind::Schema(id) => {
                let format = self.schemas.get(id);
                format.facets.iter().for_each(|facets| schema.facets().bounds.narrow(&facets.bounds));
                schema.effects.extend(&format.effects);
                schema.gaps.extend(format.gaps.iter().cloned());
            }
            _ => schema.lacks("this check", check.site),
        }
    }

    fn is_guard(&self, test: Lazy<'v>) -> bool {
        let Kind::Function(Some(closure)) = self.force(test).kind else { return false };
        closure.signature.result.as_ref().is_some_and(|result| matches!(result.kind, TypeKind::Predicate { .. }))
    }

    fn add_bound(&self, schema: &mut Schema<'v>, bound: Bound, amount: Option<f64>, call: Call<'_, 'v>) {
        let form = if let Form::Coerced(form) = &schema.form { form } else { &schema.form };
        let is_method = matches!(call.name, "min" | "max" | "nonempty");
        let is_sized = match form {
            // No JSON Schema compares dates.
            Form::Foreign(name) if name != "bigint" => return schema.effects.push((Effect::Refinement, call.site)),
            Form::Number | Form::Foreign(_) => false,
            Form::String | Form::Template(_) | Form::Array(_) | Form::Tuple { .. } => true,
            Form::Wrapped(..) | Form::Pipe(..) if is_method => {
                let cause = format_args!("this kind of schema has no `{}`", call.name);
                let help = "move it before `optional`, `default`, `transform` and their like";
                return schema.throws(cause, help, call.site);
            }
            _ if is_method && !matches!(form, Form::Union(_)) => {
                let cause = format_args!("`{}` is not known on this kind of schema", call.name);
                return schema.leaves_out(cause, call.site, true);
            }
            // Only the functions of zod 4 apply to a wrapper, and their names tell what they measure.
            _ => is_method || matches!(call.name, "minLength" | "maxLength" | "length"),
        };
        let Some(amount) = amount.or_else(|| self.amount_of(schema, call)) else { return };
        match (is_sized, schema.reader.dialect()) {
            (true, Dialect::Three) if matches!(schema.form, Form::Array(_)) => {
                forget_length(schema, bound);
                schema.bound_length(bound, amount, call.site);
            }
            (true, _) => schema.bound_length(bound, amount, call.site),
            (false, Dialect::Three) => schema.bound_value(bound, amount, call.site),
            (false, Dialect::Four) => {
                schema.bound_value(bound, amount, call.site);
                schema.facets().bounds.number.drop_looser();
            }
        }
    }
}

/// An array of zod 3 has one `min`, one `max` and one `length`, and a later one replaces the earlier.
fn forget_length(array: &mut Schema, bound: Bound) {
    if array.has_exact_length && bound != Bound::Exactly {
        return;
    }
    array.has_exact_length = bound == Bound::Exactly;
    array.mistakes.retain(|mistake| mistake.kind != FaultKind::BadConstraint);
    let bounds = &mut array.facets().bounds;
    for length in [&mut bounds.string.length, &mut bounds.array.length] {
        length.least = length.least.filter(|_| bound == Bound::AtMost);
        length.most = length.most.filter(|_| bound == Bound::AtLeast);
    }
}
