//! From a keyword of JSON Schema to a bound. JSDoc tags and the options of libraries all come this way.

use serde_json::Value as Json;
use toolc_syntax::Number;

use super::{Bounds, Range, add_new};

#[derive(Clone, Copy)]
pub(crate) enum Keyword {
    Least(Limited),
    Most(Limited),
    MultipleOf,
    UniqueItems,
    Format,
    Pattern,
}

/// What a keyword sets one end of.
#[derive(Clone, Copy)]
pub(crate) enum Limited {
    Value,
    OpenValue,
    Length,
    Items,
    Properties,
}

impl Limited {
    fn range(self, bounds: &mut Bounds) -> &mut Range {
        match self {
            Limited::Value => &mut bounds.number.inclusive,
            Limited::OpenValue => &mut bounds.number.exclusive,
            Limited::Length => &mut bounds.string.length,
            Limited::Items => &mut bounds.array.length,
            Limited::Properties => &mut bounds.object.size,
        }
    }

    fn amount(self, value: &Json) -> Result<f64, &'static str> {
        match self {
            Limited::Value | Limited::OpenValue => value.as_f64().ok_or("a number"),
            _ => {
                value.as_f64().filter(|it| *it >= 0.0 && it.fract() == 0.0).ok_or("a whole number that is not negative")
            }
        }
    }
}

impl Keyword {
    pub fn named(name: &str) -> Option<Keyword> {
        Some(match name {
            "minimum" => Keyword::Least(Limited::Value),
            "maximum" => Keyword::Most(Limited::Value),
            "exclusiveMinimum" => Keyword::Least(Limited::OpenValue),
            "exclusiveMaximum" => Keyword::Most(Limited::OpenValue),
            "minLength" => Keyword::Least(Limited::Length),
            "maxLength" => Keyword::Most(Limited::Length),
            "minItems" => Keyword::Least(Limited::Items),
            "maxItems" => Keyword::Most(Limited::Items),
            "minProperties" => Keyword::Least(Limited::Properties),
            "maxProperties" => Keyword::Most(Limited::Properties),
            "multipleOf" => Keyword::MultipleOf,
            "uniqueItems" => Keyword::UniqueItems,
            "format" => Keyword::Format,
            "pattern" => Keyword::Pattern,
            _ => return None,
        })
    }

    /// The error says what kind of value the keyword needs. A pattern must be valid already.
    pub fn add(self, value: &Json, bounds: &mut Bounds) -> Result<(), &'static str> {
        let text = || value.as_str().map(Into::into).ok_or("a string");
        match self {
            Keyword::Least(limited) => limited.range(bounds).at_least(limited.amount(value)?),
            Keyword::Most(limited) => limited.range(bounds).at_most(limited.amount(value)?),
            Keyword::MultipleOf => {
                let step = value.as_f64().filter(|&step| step > 0.0).ok_or("a number above zero")?;
                add_new(&mut bounds.number.multiples, Number::new(step));
            }
            Keyword::UniqueItems => bounds.array.is_unique |= value.as_bool().ok_or("a boolean")?,
            Keyword::Format => add_new(&mut bounds.string.formats, text()?),
            Keyword::Pattern => add_new(&mut bounds.string.patterns, text()?),
        }
        Ok(())
    }

    pub fn clear(self, bounds: &mut Bounds) {
        match self {
            Keyword::Least(limited) => limited.range(bounds).least = None,
            Keyword::Most(limited) => limited.range(bounds).most = None,
            Keyword::MultipleOf => bounds.number.multiples.clear(),
            Keyword::UniqueItems => bounds.array.is_unique = false,
            Keyword::Format => bounds.string.formats.clear(),
            Keyword::Pattern => bounds.string.patterns.clear(),
        }
    }
}
