//! Unary and binary operators.

use std::cmp::Ordering;

use toolc_syntax::{Expr, OPTIONAL_MEMBER};

use super::members::is_inherited;
use super::{Evaluator, Kind, Known, Scope, Value};
use crate::Site;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn unary(&self, operator: &str, operand: &'v Expr, scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        if operator == "delete" {
            self.delete(operand, scope, site);
            return Err(Value::unknown(site));
        }
        let operand = self.evaluate(operand, scope);
        let kind = match operator {
            "!" => Kind::Boolean(!Self::truth(operand)?),
            "-" => Kind::Number(-Self::numeric(&operand)?),
            "+" => Kind::Number(Self::numeric(&operand)?),
            "~" => Kind::Number((!to_int32(Self::numeric(&operand)?)).into()),
            "void" => Kind::Undefined,
            // A survey lets a promise stand for its value.
            "await" if self.survey.is_some() => return Ok(operand),
            "typeof" => Kind::String(type_name(&operand.kind).ok_or_else(|| operand.unusable())?.into()),
            _ => Kind::Unknown,
        };
        Ok(Value { site, kind })
    }

    pub(super) fn chain(&self, operator: &str, operands: &'v [Expr], scope: Scope, site: Site) -> Known<'v, Value<'v>> {
        let apply = |left: Value<'v>, right: &'v Expr| match operator {
            "&&" | "||" | "??" => self.logical(operator, left, scope, || self.evaluate(right, scope)),
            "," => Ok(self.evaluate(right, scope)),
            OPTIONAL_MEMBER if left.is_nullish() => Ok(Value::undefined(site)),
            OPTIONAL_MEMBER if matches!(left.kind, Kind::Unknown) => {
                self.perhaps_evaluate(right, scope, left.site);
                Err(left)
            }
            OPTIONAL_MEMBER => self.indexed(left, right, scope, site),
            _ => Ok(Value { site, kind: self.computed(operator, left, self.evaluate(right, scope))? }),
        };
        // An unknown operand must not keep the later ones from having their effects.
        let apply = |left, right| apply(left, right).unwrap_or_else(|unknown| unknown);
        Ok(operands[1..].iter().fold(self.evaluate(&operands[0], scope), apply))
    }

    pub(super) fn logical(
        &self,
        operator: &str,
        left: Value<'v>,
        scope: Scope,
        right: impl FnOnce() -> Value<'v>,
    ) -> Known<'v, Value<'v>> {
        let keeps_left = match (operator, left.is_truthy()) {
            (_, None) => {
                self.escape(&left, left.site);
                if scope.frame().is_some() {
                    self.perhaps(left.site, right);
                }
                return Err(left.unusable());
            }
            ("??", _) => !left.is_nullish(),
            (_, Some(is_true)) => is_true == (operator == "||"),
        };
        Ok(if keeps_left { left } else { right() })
    }

    pub(super) fn computed(&self, operator: &str, left: Value<'v>, right: Value<'v>) -> Known<'v, Kind<'v>> {
        if let Some(unknown) = [&left, &right].into_iter().find(|operand| operand.is_unknown()) {
            return Err(unknown.clone().unusable());
        }
        let is_text = |value: &Value| matches!(value.kind, Kind::String(_) | Kind::Cell(_));
        Ok(match (operator, &left.kind, &right.kind) {
            ("===" | "!==", ..) => Kind::Boolean(self.are_equal(&left, &right)? == (operator == "===")),
            ("==" | "!=", ..) => Kind::Boolean(self.are_loosely_equal(&left, &right)? == (operator == "==")),
            ("in", ..) => Kind::Boolean(self.has_key(&right, &left)?),
            ("+", ..) if is_text(&left) || is_text(&right) => Kind::String(self.text(left)? + &self.text(right)?),
            ("<" | "<=" | ">" | ">=", Kind::String(left), Kind::String(right)) => {
                compared(operator, Some(left.encode_utf16().cmp(right.encode_utf16())))
            }
            _ => arithmetic(operator, Self::numeric(&left)?, Self::numeric(&right)?),
        })
    }

    /// `Number(value)`, for a primitive that is not spelled in an unusual way.
    pub(super) fn numeric(value: &Value<'v>) -> Known<'v, f64> {
        let is_decimal = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        match &value.kind {
            Kind::Number(number) => Ok(*number),
            Kind::Boolean(flag) => Ok(u8::from(*flag).into()),
            Kind::Null => Ok(0.0),
            Kind::Undefined => Ok(f64::NAN),
            Kind::String(text) if text.is_empty() => Ok(0.0),
            Kind::String(text) if is_decimal(text) => Ok(text.parse().unwrap_or(f64::NAN)),
            _ => Err(value.clone().unusable()),
        }
    }

    /// `===`
    pub(super) fn are_equal(&self, left: &Value<'v>, right: &Value<'v>) -> Known<'v, bool> {
        let has_identity = |id| !self.with_cell(id, |cell| cell.is_copy);
        let name = |value: &Value<'v>| type_name(&value.kind).ok_or_else(|| value.clone().unusable());
        match (&left.kind, &right.kind) {
            (Kind::String(left), Kind::String(right)) => Ok(left == right),
            (Kind::Number(left), Kind::Number(right)) => Ok(left == right),
            (Kind::Boolean(left), Kind::Boolean(right)) => Ok(left == right),
            (Kind::Undefined, Kind::Undefined) | (Kind::Null, Kind::Null) => Ok(true),
            (&Kind::Cell(left), &Kind::Cell(right)) if has_identity(left) && has_identity(right) => Ok(left == right),
            _ if name(left)? != name(right)? || left.is_nullish() || right.is_nullish() => Ok(false),
            _ => Err(Value::unknown(left.site)),
        }
    }

    /// Whether either value can surely stand for the other.
    pub(super) fn is_same(&self, left: &Value<'v>, right: &Value<'v>) -> bool {
        match (&left.kind, &right.kind) {
            (Kind::Number(left), Kind::Number(right)) => left.to_bits() == right.to_bits(),
            (Kind::Schema(left), Kind::Schema(right)) => left == right,
            _ => matches!(self.are_equal(left, right), Ok(true)),
        }
    }

    fn are_loosely_equal(&self, left: &Value<'v>, right: &Value<'v>) -> Known<'v, bool> {
        match (left.is_nullish(), right.is_nullish()) {
            (false, false) if type_name(&left.kind) == type_name(&right.kind) => self.are_equal(left, right),
            (false, false) => Ok(Self::numeric(left)? == Self::numeric(right)?),
            (left, right) => Ok(left && right),
        }
    }

    /// `key in object`, for a key that is not inherited.
    pub(super) fn has_key(&self, object: &Value<'v>, key: &Value<'v>) -> Known<'v, bool> {
        let name = self.text(key.clone())?;
        match object.kind {
            Kind::Cell(id) if !is_inherited(&name) && !self.is_set(id) => {
                Ok(self.field(id, &name, key.site)?.is_some())
            }
            _ => Err(object.clone().unusable()),
        }
    }
}

fn arithmetic(operator: &str, left: f64, right: f64) -> Kind<'static> {
    let (bits, other) = (to_int32(left), to_int32(right));
    Kind::Number(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "%" => left % right,
        "**" => return power(left, right).map_or(Kind::Unknown, Kind::Number),
        "|" => (bits | other).into(),
        "&" => (bits & other).into(),
        "^" => (bits ^ other).into(),
        "<<" => bits.wrapping_shl(other as u32).into(),
        ">>" => bits.wrapping_shr(other as u32).into(),
        ">>>" => (bits as u32).wrapping_shr(other as u32).into(),
        _ => return compared(operator, left.partial_cmp(&right)),
    })
}

/// JavaScript lets each engine round a power in its own way, so only those on which they agree are known.
pub(super) fn power(base: f64, exponent: f64) -> Option<f64> {
    let result = base.powf(exponent);
    let is_exact = base == 2.0 && exponent.abs() < 1000.0
        || base == 10.0 && (-3.0..=22.0).contains(&exponent)
        || base.fract() == 0.0 && exponent >= 0.0 && result.abs() < 2f64.powi(53);
    (exponent.fract() == 0.0 && is_exact).then_some(result)
}

fn compared(operator: &str, order: Option<Ordering>) -> Kind<'static> {
    let holds = match operator {
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => return Kind::Unknown,
    };
    Kind::Boolean(order.is_some_and(holds))
}

fn to_int32(value: f64) -> i32 {
    value.trunc().rem_euclid(4_294_967_296.0) as u32 as i32
}

fn type_name(kind: &Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Undefined => "undefined",
        Kind::Boolean(_) => "boolean",
        Kind::Number(_) => "number",
        Kind::String(_) => "string",
        Kind::Function(_) => "function",
        Kind::Null | Kind::Regex { .. } | Kind::Cell(_) | Kind::Schema(_) | Kind::Agent(_) => "object",
        _ => return None,
    })
}
