//! `Math`, and the methods of numbers.

use crate::Site;
use crate::constants::operators::power;
use crate::constants::{Evaluator, Kind, Known, Lazy, Value};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn number_method(
        &self,
        number: f64,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        let text = match (name, arguments) {
            ("toFixed", _) if let digits @ 0.0..=100.0 = self.integer(arguments, 0, 0.0)? => {
                fixed(number, digits as usize)
            }
            // Without a locale, the result depends on the machine.
            ("toLocaleString", &[locale]) if matches!(&*self.text(self.load(locale))?, "en" | "en-US" | "en-GB") => {
                grouped(number)
            }
            _ => None,
        };
        Ok(text.map(|text| Value { site, kind: Kind::String(text.into()) }))
    }
}

fn fixed(number: f64, digits: usize) -> Option<String> {
    // JavaScript rounds an exact half away from zero, and Rust to even. Only an odd multiple of this unit is one.
    let is_half = (number.abs() * 2f64.powi(digits as i32 + 1)) % 2.0 == 1.0;
    let size = if is_half { number.abs().next_up() } else { number.abs() };
    let is_sure = size < 1e21 && (size - number.abs()) * 10f64.powi(digits as i32) < 0.5;
    is_sure.then(|| format!("{}{size:.digits$}", if number < 0.0 { "-" } else { "" }))
}

/// A whole number with commas.
fn grouped(number: f64) -> Option<String> {
    let digits = (number.fract() == 0.0 && number.abs() < 1e15).then(|| number.abs().to_string())?;
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    Some(format!("{}{}", if number.is_sign_negative() { "-" } else { "" }, groups.join(",")))
}

pub(super) fn math(name: &str, numbers: &[f64]) -> Option<f64> {
    let is_nan = numbers.iter().any(|number| number.is_nan());
    Some(match (name, numbers) {
        ("min" | "max", _) if is_nan => f64::NAN,
        ("min", _) => numbers.iter().copied().min_by(f64::total_cmp)?,
        ("max", _) => numbers.iter().copied().max_by(f64::total_cmp)?,
        ("floor", [number, ..]) => number.floor(),
        ("ceil", [number, ..]) => number.ceil(),
        ("trunc", [number, ..]) => number.trunc(),
        ("abs", [number, ..]) => number.abs(),
        // JavaScript rounds a half up, and Rust away from zero.
        ("round", [number, ..]) if number - number.floor() == 0.5 => number.ceil(),
        ("round", [number, ..]) => number.round(),
        ("pow", &[base, exponent]) => power(base, exponent)?,
        _ => return None,
    })
}
