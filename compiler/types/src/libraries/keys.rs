//! The keys of a record, which are texts whatever their schema takes.

use toolc_syntax::Name;

use super::{Form, Schema, Side, Wrapper};
use crate::constants::{Evaluator, Lazy};
use crate::facets::{Bounds, NumberBounds, Range, StringBounds};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// All the bounds of the schema `key`, through its wrappers and pipes.
    pub(crate) fn key_bounds(&self, record: &Schema<'v>, key: Lazy<'v>, side: Side) -> Bounds {
        let (mut bounds, mut pending) = (Bounds::default(), vec![key]);
        while let Some(key) = pending.pop().filter(|_| self.spend(1, record.site).is_ok()) {
            let key = self.part(record, key);
            key.facets.iter().for_each(|facets| bounds.narrow(&facets.bounds));
            match key.form {
                Form::Pipe(first, second) if side == Side::Sent => {
                    pending.extend(self.sent_stages(&key, first, second))
                }
                Form::Pipe(first, second) => pending.push(if side == Side::Input { first } else { second }),
                Form::Wrapped(Wrapper::NonOptional | Wrapper::Catch | Wrapper::CatchAny, inner) => pending.push(inner),
                Form::Template(ref parts) => {
                    bounds.string.patterns.extend(self.template_pattern(parts).map(|it| format!("^{it}$").into()));
                }
                _ => {}
            }
        }
        bounds
    }
}

impl StringBounds {
    /// One pattern for the lengths and the patterns. `None` if only a format tells what is meant.
    pub(crate) fn as_pattern(&self) -> Option<Name> {
        match (&self.patterns[..], self.length) {
            ([], _) if !self.formats.is_empty() => None,
            ([only], Range { least: None, most: None }) => Some(only.clone()),
            (patterns, Range { least, most }) => {
                let ahead: String = patterns.iter().map(|pattern| format!(r"(?=[\s\S]*?(?:{pattern}))")).collect();
                let (least, most) =
                    (least.map_or(0.0, |it| it.get()), most.map(|it| it.to_string()).unwrap_or_default());
                Some(format!(r"^{ahead}[\s\S]{{{least},{most}}}$").into())
            }
        }
    }
}

impl NumberBounds {
    /// The pattern of these numbers as keys. `None` unless they are a range of integers.
    pub(crate) fn as_pattern(&self) -> Option<Name> {
        if !self.is_integer || !self.multiples.is_empty() {
            return None;
        }
        let above = self.exclusive.least.map(|it| it.get().floor() as i64).map(|it| it.saturating_add(1));
        let below = self.exclusive.most.map(|it| it.get().ceil() as i64).map(|it| it.saturating_sub(1));
        let least = self.inclusive.least.map(|it| it.get().ceil() as i64).max(above);
        let most = self.inclusive.most.map(|it| it.get().floor() as i64).into_iter().chain(below).min();
        let mut spans = Vec::new();
        if least.is_none_or(|least| least < 0) {
            let nearest = most.map_or(1, |most| most.min(-1).unsigned_abs());
            spans.extend(naturals(nearest, least.map(i64::unsigned_abs)).into_iter().map(|span| format!("-{span}")));
        }
        if most.is_none_or(|most| most >= 0) {
            spans.extend(naturals(least.unwrap_or(0).max(0).unsigned_abs(), most.map(i64::unsigned_abs)));
        }
        (!spans.is_empty()).then(|| format!("^(?:{})$", spans.join("|")).into())
    }
}

/// Patterns that together match the numbers from `least` to `most`. Each is a prefix, a range of digits, and any digits.
fn naturals(least: u64, most: Option<u64>) -> Vec<String> {
    let digits = least.checked_ilog10().unwrap_or(0) + 1;
    let (mut next, end) = (u128::from(least), most.map_or(10u128.pow(digits), |most| u128::from(most) + 1));
    let mut spans = Vec::new();
    while next < end {
        let fits = |&free: &u32| next > 0 && next % 10u128.pow(free) == 0 && next + 10u128.pow(free) <= end;
        let free = (1..20).take_while(fits).last().unwrap_or(0);
        let (step, head) = (10u128.pow(free), next / 10u128.pow(free));
        let count = (10 - head % 10).min((end - next) / step);
        let prefix = if head < 10 { String::new() } else { (head / 10).to_string() };
        let tail = if free == 0 { String::new() } else { format!(r"\d{{{free}}}") };
        spans.push(format!("{prefix}[{}-{}]{tail}", head % 10, head % 10 + count - 1));
        next += count * step;
    }
    spans.extend(most.is_none().then(|| format!(r"[1-9]\d{{{digits},}}")));
    spans
}

#[cfg(test)]
mod tests {
    use crate::facets::NumberBounds;

    #[test]
    fn a_range_of_integers_matches_just_its_own_keys() {
        let ends = [-f64::INFINITY, -120.0, -10.0, -1.0, 0.0, 1.0, 7.0, 10.0, 99.0, 205.0, 1000.0, f64::INFINITY];
        for (at, least) in ends[..ends.len() - 1].iter().copied().enumerate() {
            for most in ends[at.max(1)..].iter().copied() {
                let mut bounds = NumberBounds { is_integer: true, ..NumberBounds::default() };
                bounds.inclusive.at_least(least);
                bounds.inclusive.at_most(most);
                let pattern = regress::Regex::new(&bounds.as_pattern().unwrap()).unwrap();
                for key in (-130..220).chain(990..1010).chain([-20_000, 20_000]) {
                    let is_inside = (least..=most).contains(&key.into());
                    assert_eq!(pattern.find(&key.to_string()).is_some(), is_inside, "{key} in {least}..={most}");
                }
                assert!(["1.5", "07", "-0"].iter().all(|key| pattern.find(key).is_none()));
            }
        }
    }
}
