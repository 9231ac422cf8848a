//! Unary and binary operators.

use toolc_syntax::{OPTIONAL_MEMBER, OR_DEFAULT};

use super::{Evaluator, Kind, Known, Value};
use crate::Site;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn unary(operator: &str, operand: Value<'v>) -> Known<'v, Kind<'v>> {
        Ok(match (operator, &operand.kind) {
            ("!", _) => Kind::Boolean(!Self::truth(operand)?),
            ("-", Kind::Number(number)) => Kind::Number(-number),
            ("+", Kind::Number(number)) => Kind::Number(*number),
            ("void", _) => Kind::Undefined,
            ("typeof", kind) => type_name(kind).map_or(Kind::Unknown, |name| Kind::String(name.into())),
            _ => Kind::Unknown,
        })
    }

    pub(super) fn binary(
        &self,
        operator: &str,
        left: Value<'v>,
        right: impl FnOnce() -> Value<'v>,
        site: Site,
    ) -> Known<'v, Value<'v>> {
        let is_nullish = matches!(left.kind, Kind::Undefined | Kind::Null);
        let keeps_left = match operator {
            _ if left.is_unknown() => return Err(left.unusable()),
            "&&" => left.is_truthy() == Some(false),
            "||" => left.is_truthy() == Some(true),
            "??" => !is_nullish,
            OR_DEFAULT => !matches!(left.kind, Kind::Undefined),
            OPTIONAL_MEMBER if is_nullish => return Ok(Value { site, kind: Kind::Undefined }),
            OPTIONAL_MEMBER => return Ok(self.member(left, &self.text(right())?, site)),
            _ => return Ok(Value { site, kind: self.computed(operator, left, right())? }),
        };
        Ok(if keeps_left { left } else { right() })
    }

    fn computed(&self, operator: &str, left: Value<'v>, right: Value<'v>) -> Known<'v, Kind<'v>> {
        Ok(match (operator, &left.kind, &right.kind) {
            _ if right.is_unknown() => return Err(right.unusable()),
            ("===" | "!==" | "==" | "!=", ..) => are_equal(&left.kind, &right.kind, operator.len() == 2)
                .map_or(Kind::Unknown, |is_equal| Kind::Boolean(is_equal != operator.starts_with('!'))),
            (_, &Kind::Number(left), &Kind::Number(right)) => arithmetic(operator, left, right),
            ("+", Kind::String(_), _) | ("+", _, Kind::String(_)) => {
                Kind::String(self.text(left)? + &self.text(right)?)
            }
            _ => Kind::Unknown,
        })
    }
}

fn arithmetic(operator: &str, left: f64, right: f64) -> Kind<'static> {
    match operator {
        "+" => Kind::Number(left + right),
        "-" => Kind::Number(left - right),
        "*" => Kind::Number(left * right),
        "/" => Kind::Number(left / right),
        "%" => Kind::Number(left % right),
        "**" => Kind::Number(left.powf(right)),
        "<<" => Kind::Number((left as i64 as i32).wrapping_shl(right as i64 as u32).into()),
        "<" => Kind::Boolean(left < right),
        "<=" => Kind::Boolean(left <= right),
        ">" => Kind::Boolean(left > right),
        ">=" => Kind::Boolean(left >= right),
        _ => Kind::Unknown,
    }
}

/// `None` where identity or a conversion would decide.
pub(super) fn are_equal(left: &Kind, right: &Kind, is_loose: bool) -> Option<bool> {
    let is_nullish = |kind: &Kind| matches!(kind, Kind::Undefined | Kind::Null);
    match (left, right) {
        (Kind::String(left), Kind::String(right)) => Some(left == right),
        (Kind::Number(left), Kind::Number(right)) => Some(left == right),
        (Kind::Boolean(left), Kind::Boolean(right)) => Some(left == right),
        (Kind::Undefined, Kind::Undefined) | (Kind::Null, Kind::Null) => Some(true),
        _ if is_nullish(left) && is_nullish(right) => Some(is_loose),
        _ if is_nullish(left) || is_nullish(right) => type_name(left).and(type_name(right)).map(|_| false),
        _ => (!is_loose && type_name(left)? != type_name(right)?).then_some(false),
    }
}

fn type_name(kind: &Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Undefined => "undefined",
        Kind::Boolean(_) => "boolean",
        Kind::Number(_) => "number",
        Kind::String(_) => "string",
        Kind::Function(_) => "function",
        Kind::Null | Kind::Regex { .. } | Kind::Array(_) | Kind::Object(_) | Kind::Schema(_) => "object",
        _ => return None,
    })
}
