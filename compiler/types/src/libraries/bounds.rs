//! Bounds on numbers and sizes.

use toolc_syntax::Number;

use super::{Call, Schema};
use crate::constants::{Evaluator, Kind, Value};
use crate::facets::{Range, add_new};
use crate::schema::contradiction;
use crate::{Fault, FaultKind, Site};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    AtLeast,
    AtMost,
    Above,
    Below,
    Exactly,
    MultipleOf,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The number that a check is given. Where that can't be known, `schema` gets a gap.
    pub(super) fn amount_of(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) -> Option<f64> {
        match self.first_argument(call) {
            Value { kind: Kind::Number(amount), .. } if !amount.is_nan() => return Some(amount),
            other => schema.lacks_argument(call, other.site),
        }
        None
    }
}

impl Schema<'_> {
    /// `site` is that of the check.
    pub(super) fn bound_value(&mut self, bound: Bound, amount: f64, site: Site) {
        let bounds = &mut self.facets().bounds.number;
        match bound {
            Bound::AtLeast | Bound::AtMost | Bound::Exactly => narrow(&mut bounds.inclusive, bound, [amount; 2]),
            Bound::Above => bounds.exclusive.at_least(amount),
            Bound::Below => bounds.exclusive.at_most(amount),
            Bound::MultipleOf if amount.is_normal() => add_new(&mut bounds.multiples, Number::new(amount.abs())),
            Bound::MultipleOf => {}
        }
        self.check_bounds(site);
    }

    /// Of a string or an array.
    pub(super) fn bound_length(&mut self, bound: Bound, amount: f64, site: Site) {
        let is_trimmed = self.is_trimmed;
        let bounds = &mut self.facets().bounds;
        narrow(&mut bounds.string.length, bound, counts(amount));
        narrow(&mut bounds.array.length, bound, counts(amount));
        if is_trimmed && matches!(bound, Bound::AtLeast | Bound::Exactly) {
            trimmed_length(counts(amount)[0]).into_iter().for_each(|it| add_new(&mut bounds.string.patterns, it));
        }
        self.check_bounds(site);
    }

    pub(super) fn bound_entries(&mut self, bound: Bound, amount: f64, site: Site) {
        narrow(&mut self.facets().bounds.object.size, bound, counts(amount));
        self.check_bounds(site);
    }

    /// `site` is that of the bound which was added last.
    pub(super) fn check_bounds(&mut self, site: Site) {
        let is_empty = self.facets.as_ref().is_some_and(|facets| contradiction(&facets.bounds).is_some());
        if is_empty && !self.is_rewritten() {
            let message = "no value meets both this bound and an earlier one";
            self.mistakes.push(Fault::new(FaultKind::BadConstraint, message, "correct one of the two bounds").at(site));
        }
    }
}

/// The pattern of a text that is still so long once it is trimmed. Spaces at its ends would meet a plain bound.
pub(crate) fn trimmed_length(least: f64) -> Option<toolc_syntax::Name> {
    (least >= 1.0).then(|| if least == 1.0 { r"\S".into() } else { format!(r"\S[\s\S]{{{},}}\S", least - 2.0).into() })
}

fn counts(amount: f64) -> [f64; 2] {
    [amount.ceil().max(0.0), amount.floor().max(0.0)]
}

fn narrow(range: &mut Range, bound: Bound, [least, most]: [f64; 2]) {
    if let Bound::AtLeast | Bound::Exactly = bound {
        range.at_least(least);
    }
    if let Bound::AtMost | Bound::Exactly = bound {
        range.at_most(most);
    }
}
