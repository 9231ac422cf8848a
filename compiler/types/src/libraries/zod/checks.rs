//! Checks: the methods that leave a schema's type as it is. In zod 4 they are also functions, given to `.check(…)`.

use toolc_syntax::{Number, TypeKind};

use super::mistakes::throws;
use super::{Call, Dialect, Effect, Form, Gap, Schema};
use crate::constants::{Evaluator, Kind, Lazy, Library, Value};
use crate::facets::add_new;

#[derive(Clone, Copy)]
enum Bound {
    AtLeast,
    AtMost,
    Above,
    Below,
    Exactly,
    MultipleOf,
}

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
        "safe" => (schema.dialect == Dialect::Four, f64::NEG_INFINITY, f64::INFINITY),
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
            ("meta", &[metadata]) => self.add_metadata(schema, metadata),
            ("openapi", [.., metadata]) => self.add_openapi(schema, *metadata),
            ("register", &[registry, metadata]) if self.is_global_registry(registry) => {
                self.add_metadata(schema, metadata)
            }
            ("register", _) => {}
            ("check" | "with", checks) => checks.iter().for_each(|&check| self.add_check_value(schema, check)),
            ("refine", &[test, ..]) if self.is_guard(test) => schema.effects.push((Effect::Guard, call.site)),
            ("refine" | "superRefine" | "refinement" | "property" | "properties" | "mime", _) => {
                schema.effects.push((Effect::Refinement, call.site));
            }
            ("trim" | "toLowerCase" | "toUpperCase" | "normalize" | "slugify" | "overwrite", _) => {
                schema.is_trimmed |= call.name == "trim";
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
        if let Some((Library::Zod(_), name, arguments)) = self.library_call(&check) {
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
        let (is_number, is_sized) = match form {
            // No JSON Schema compares dates.
            Form::Foreign(name) if name != "bigint" => return schema.effects.push((Effect::Refinement, call.site)),
            Form::Number | Form::Foreign(_) => (true, false),
            Form::String | Form::Template(_) | Form::Array(_) | Form::Tuple { .. } => (false, true),
            Form::Wrapped(..) | Form::Pipe(..) if is_method => {
                let cause = format_args!("this kind of schema has no `{}`", call.name);
                let help = "move it before `optional`, `default`, `transform` and their like";
                return schema.mistakes.push(throws(cause, help, call.site));
            }
            _ if is_method && !matches!(form, Form::Union(_)) => {
                let message = format!("`{}` is not known on this kind of schema, which leaves it out", call.name);
                return schema.gaps.push(Gap { site: call.site, message: message.into() });
            }
            // Only the functions of zod 4 apply to a wrapper, and their names tell what they measure.
            _ => {
                let is_sized = is_method || matches!(call.name, "minLength" | "maxLength" | "length");
                (!is_sized, is_sized)
            }
        };
        let given = || call.arguments.first().map_or(Value::unknown(call.site), |&amount| self.force(amount));
        let amount = match amount.ok_or_else(given) {
            Ok(amount) | Err(Value { kind: Kind::Number(amount), .. }) if !amount.is_nan() => amount,
            Ok(_) => return,
            Err(other) => return schema.lacks(format_args!("the argument of `{}`", call.name), other.site),
        };
        if is_number {
            add_number_bound(schema, bound, amount);
        }
        if is_sized {
            add_length(schema, bound, amount);
        }
        schema.check_bounds(call.site);
    }
}

fn add_number_bound(schema: &mut Schema, bound: Bound, amount: f64) {
    let dialect = schema.dialect;
    let bounds = &mut schema.facets().bounds.number;
    match bound {
        Bound::AtLeast => bounds.inclusive.at_least(amount),
        Bound::AtMost => bounds.inclusive.at_most(amount),
        Bound::Above => bounds.exclusive.at_least(amount),
        Bound::Below => bounds.exclusive.at_most(amount),
        Bound::MultipleOf if amount.is_normal() => add_new(&mut bounds.multiples, Number::new(amount.abs())),
        Bound::MultipleOf | Bound::Exactly => {}
    }
    if dialect == Dialect::Four {
        bounds.drop_looser();
    }
}

fn add_length(schema: &mut Schema, bound: Bound, amount: f64) {
    let is_trimmed = schema.is_trimmed;
    let bounds = &mut schema.facets().bounds;
    let (least, most) = (amount.ceil().max(0.0), amount.floor().max(0.0));
    for length in [&mut bounds.string.length, &mut bounds.array.length] {
        if let Bound::AtLeast | Bound::Exactly = bound {
            length.at_least(least);
        }
        if let Bound::AtMost | Bound::Exactly = bound {
            length.at_most(most);
        }
    }
    // Spaces at the ends would meet the bound here, and then be trimmed away.
    if is_trimmed && least >= 1.0 && matches!(bound, Bound::AtLeast | Bound::Exactly) {
        let pattern = if least == 1.0 { r"\S".into() } else { format!(r"\S[\s\S]{{{},}}\S", least - 2.0) };
        add_new(&mut bounds.string.patterns, pattern.into());
    }
}
