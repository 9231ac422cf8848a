//! The methods of strings. Positions count UTF-16 units, and a result with half a surrogate pair is unknown.

use toolc_syntax::Name;

use crate::Site;
use crate::constants::members::as_index;
use crate::constants::{Evaluator, Kind, Known, Lazy, Value};

pub fn string_member(text: &str, name: &str) -> Kind<'static> {
    match as_index(name).map(|index| text.encode_utf16().nth(index)) {
        Some(Some(unit)) => from_units(&[unit]),
        Some(None) => Kind::Undefined,
        None if name == "length" => Kind::Number(text.encode_utf16().count() as f64),
        None => Kind::Unknown,
    }
}

fn from_units(units: &[u16]) -> Kind<'static> {
    Name::from_utf16(units).map_or(Kind::Unknown, Kind::String)
}

/// JavaScript's white space, which differs from Unicode's in two characters.
fn is_space(character: char) -> bool {
    character == '\u{feff}' || character.is_whitespace() && character != '\u{85}'
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn string_method(
        &self,
        text: &Name,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        self.reserve(text.len(), site)?;
        let argument = |position: usize| self.text(self.load(arguments[position]));
        let kind = match (name, arguments.len()) {
            ("toString", _) => Kind::String(text.clone()),
            ("trim", _) => Kind::String(text.trim_matches(is_space).into()),
            ("trimStart", _) => Kind::String(text.trim_start_matches(is_space).into()),
            ("trimEnd", _) => Kind::String(text.trim_end_matches(is_space).into()),
            ("toLowerCase", _) => Kind::String(text.to_lowercase()),
            ("toUpperCase", _) => Kind::String(text.to_uppercase()),
            ("includes", 1) => Kind::Boolean(text.contains(&*argument(0)?)),
            ("startsWith", 1) => Kind::Boolean(text.starts_with(&*argument(0)?)),
            ("endsWith", 1) => Kind::Boolean(text.ends_with(&*argument(0)?)),
            ("indexOf", 1) => {
                Kind::Number(text.find(&*argument(0)?).map_or(-1.0, |at| text[..at].encode_utf16().count() as f64))
            }
            ("concat", count) => {
                let parts = [Ok(text.clone())].into_iter().chain((0..count).map(argument));
                Kind::String(parts.collect::<Known<_>>()?)
            }
            ("repeat", 1) if let count @ 0.0..1e9 = self.integer(arguments, 0, 0.0)? => {
                self.reserve(text.len().saturating_mul(count as usize), site)?;
                Kind::String(text.repeat(count as usize))
            }
            ("replace" | "replaceAll", 2) => {
                Kind::String(self.replaced(text, name == "replaceAll", arguments, site)?)
            }
            ("split", 1) => return self.split(text, self.load(arguments[0]), site).map(Some),
            ("match", 1) => return self.matched(text, self.load(arguments[0]), site).map(Some),
            _ => return Ok(self.by_position(text, name, arguments, site)?.map(|kind| Value { site, kind })),
        };
        Ok(Some(Value { site, kind }))
    }

    fn by_position(&self, text: &str, name: &str, arguments: &[Lazy<'v>], site: Site) -> Known<'v, Option<Kind<'v>>> {
        let units: Vec<u16> = text.encode_utf16().collect();
        let length = units.len();
        let range = match name {
            "slice" => self.bound(arguments, 0, 0, length)?..self.bound(arguments, 1, length, length)?,
            "substring" => {
                let clamped = |at, default| self.integer(arguments, at, default).map(|it| (it as usize).min(length));
                let (first, second) = (clamped(0, 0.0)?, clamped(1, length as f64)?);
                first.min(second)..first.max(second)
            }
            "charAt" => match self.integer(arguments, 0, 0.0)? {
                at if at < 0.0 || at >= length as f64 => 0..0,
                at => at as usize..at as usize + 1,
            },
            "padStart" | "padEnd" => {
                let missing = (self.integer(arguments, 0, 0.0)? as usize).saturating_sub(length);
                self.reserve(missing.saturating_mul(4), site)?;
                let filler = self.given(arguments, 1).map_or(Ok(" ".into()), |filler| self.text(filler))?;
                let padding: Vec<u16> = filler.encode_utf16().cycle().take(missing).collect();
                return Ok(Some(from_units(
                    &if name == "padStart" { [padding, units] } else { [units, padding] }.concat(),
                )));
            }
            _ => return Ok(None),
        };
        Ok(Some(from_units(units.get(range).unwrap_or_default())))
    }

    /// `String.raw`
    pub(super) fn raw(&self, texts: Value<'v>, holes: &[Lazy<'v>], site: Site) -> Known<'v, Name> {
        let texts = self.array(self.read(texts, "raw", site))?;
        let hole = |position: usize| position.checked_sub(1).and_then(|position| holes.get(position)).copied();
        let parts = texts.iter().enumerate().flat_map(|(position, &text)| hole(position).into_iter().chain([text]));
        parts.map(|part| self.text(self.load(part))).collect()
    }
}
