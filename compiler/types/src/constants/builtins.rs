//! The few globals and built-in methods with which people write constants.

use toolc_syntax::Name;

use super::operators::are_equal;
use super::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::Site;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(super) fn is_global(name: &str) -> bool {
    matches!(name, "Object" | "Array" | "Math" | "Number" | "String" | "JSON" | "RegExp")
}

pub(super) fn global(name: &str) -> Kind<'static> {
    match name {
        "undefined" => Kind::Undefined,
        "Infinity" => Kind::Number(f64::INFINITY),
        _ => Kind::Unknown,
    }
}

pub(super) fn global_member(global: &str, name: &str) -> Kind<'static> {
    Kind::Number(match (global, name) {
        ("Number", "MAX_SAFE_INTEGER") => MAX_SAFE_INTEGER,
        ("Number", "MIN_SAFE_INTEGER") => -MAX_SAFE_INTEGER,
        ("Number", "MAX_VALUE") => f64::MAX,
        ("Number", "EPSILON") => f64::EPSILON,
        ("Number", "POSITIVE_INFINITY") => f64::INFINITY,
        ("Number", "NEGATIVE_INFINITY") => f64::NEG_INFINITY,
        ("Math", "PI") => std::f64::consts::PI,
        _ => return Kind::Unknown,
    })
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `global(…)`
    pub(super) fn conversion(&self, global: &str, arguments: &[Lazy<'v>]) -> Known<'v, Option<Kind<'v>>> {
        Ok(match (global, arguments) {
            ("RegExp", _) => Some(self.regex(arguments)?),
            ("String", &[value]) => Some(Kind::String(self.text(self.force(value))?)),
            _ => None,
        })
    }

    pub(super) fn regex(&self, arguments: &[Lazy<'v>]) -> Known<'v, Kind<'v>> {
        let Some(&pattern) = arguments.first() else { return Ok(Kind::Unknown) };
        let (source, flags) = match self.force(pattern) {
            Value { kind: Kind::Regex { source, flags }, .. } => (source, flags),
            other => (self.text(other)?, Name::default()),
        };
        Ok(Kind::Regex { source, flags: arguments.get(1).map_or(Ok(flags), |&it| self.text(self.force(it)))? })
    }

    /// `global.name(…)`
    pub(super) fn static_method(
        &self,
        global: &str,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        let kind = match (global, name, arguments) {
            ("Object", "freeze", &[value]) => return Ok(Some(self.force(value))),
            ("Object", "keys" | "values" | "entries", &[object]) => Kind::Array(self.listed(name, self.force(object))?),
            ("Object", "fromEntries", &[entries]) => Kind::Object(self.object_of(self.array(self.force(entries))?)?),
            ("Array", "from", &[elements]) => Kind::Array(self.array(self.force(elements))?),
            ("JSON", "stringify", &[value]) => {
                self.json(&self.force(value)).map_or(Kind::Unknown, |json| Kind::String(json.to_string().into()))
            }
            ("Math", ..) => match (name, &self.numbers(arguments)?[..]) {
                ("min", numbers) => Kind::Number(numbers.iter().copied().fold(f64::INFINITY, f64::min)),
                ("max", numbers) => Kind::Number(numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
                ("floor", [number]) => Kind::Number(number.floor()),
                ("ceil", [number]) => Kind::Number(number.ceil()),
                ("round", [number]) => Kind::Number((number + 0.5).floor()),
                ("pow", [base, exponent]) => Kind::Number(base.powf(*exponent)),
                _ => Kind::Unknown,
            },
            _ => return Ok(None),
        };
        Ok(Some(self.doubting_changes(Value { site, kind })))
    }

    fn numbers(&self, arguments: &[Lazy<'v>]) -> Known<'v, Vec<f64>> {
        let number = |&argument: &Lazy<'v>| match self.force(argument) {
            Value { kind: Kind::Number(number), .. } => Ok(number),
            other => Err(other.unusable()),
        };
        arguments.iter().map(number).collect()
    }

    /// The fields of an object in JavaScript's order, which has the integer keys first.
    pub(crate) fn entries(&self, value: Value<'v>) -> Known<'v, Vec<(Name, Lazy<'v>)>> {
        let Kind::Object(object) = value.kind else { return Err(value.unusable()) };
        self.spend(object.0.len(), value.site)?;
        let fields = object.settled().0.into_iter().map(|member| match member {
            Member::Field { name, value, .. } => Ok((name, value)),
            Member::Conditional { cause, .. } | Member::Unknown(cause) => Err(Value::unknown(cause)),
        });
        let mut fields = fields.collect::<Known<Vec<_>>>()?;
        let index = |name: &str| name.parse().ok().filter(|index: &u32| index.to_string() == name);
        fields.sort_by_key(|(name, _)| index(name).unwrap_or(u32::MAX));
        Ok(fields)
    }

    fn listed(&self, part: &str, object: Value<'v>) -> Known<'v, Vec<Lazy<'v>>> {
        let listed = self.entries(object)?.into_iter().map(|(name, value)| {
            let made = |kind| self.keep(Value { site: value.site(), kind });
            match part {
                "keys" => made(Kind::String(name)),
                "values" => value,
                _ => made(Kind::Array(vec![made(Kind::String(name)), value])),
            }
        });
        Ok(listed.collect())
    }

    fn object_of(&self, entries: Vec<Lazy<'v>>) -> Known<'v, Object<'v>> {
        let members = entries.into_iter().map(|entry| match self.array(self.force(entry))?[..] {
            [key, value, ..] => Ok(Member::field(self.text(self.force(key))?, value)),
            _ => Err(Value::unknown(entry.site())),
        });
        members.collect::<Known<_>>().map(Object)
    }

    /// `receiver.name(…)`, for a string, a number or an array.
    pub(super) fn method(
        &self,
        receiver: &Value<'v>,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Kind<'v>>> {
        let text = match (&receiver.kind, name, arguments) {
            (Kind::Array(elements), ..) => return self.array_method(elements, name, arguments, site),
            (Kind::Number(_) | Kind::String(_), "toString", []) => self.text(receiver.clone())?,
            (Kind::String(text), "trim", []) => text.trim().into(),
            (Kind::String(text), "trimStart", []) => text.trim_start().into(),
            (Kind::String(text), "trimEnd", []) => text.trim_end().into(),
            (Kind::String(text), "toLowerCase", []) => text.to_lowercase(),
            (Kind::String(text), "toUpperCase", []) => text.to_uppercase(),
            (Kind::String(text), "repeat", &[count]) if let Kind::Number(count @ 0.0..) = self.force(count).kind => {
                self.spend(text.len().max(1).saturating_mul(count as usize), site)?;
                text.repeat(count as usize)
            }
            // In a replacement, `$` starts a pattern.
            (Kind::String(text), "replace" | "replaceAll", &[old, new])
                if let Some(old) = self.separator(old)
                    && let Kind::String(new) = self.force(new).kind
                    && !new.contains('$') =>
            {
                let most = if name == "replace" { 1 } else { text.matches(old.as_str()).count() };
                self.spend(most.saturating_mul(new.len()), site)?;
                text.replacen(old.as_str(), &new, most).into()
            }
            (Kind::String(text), "split", &[separator]) if let Some(separator) = self.separator(separator) => {
                self.spend(text.len(), site)?;
                let part = |part: &str| self.keep(Value { site, kind: Kind::String(part.into()) });
                return Ok(Some(Kind::Array(text.split(separator.as_str()).map(part).collect())));
            }
            _ => return Ok(None),
        };
        self.spend(text.len(), site)?;
        Ok(Some(Kind::String(text)))
    }

    /// Not the empty string, which JavaScript finds even inside a surrogate pair.
    fn separator(&self, argument: Lazy<'v>) -> Option<Name> {
        let Kind::String(text) = self.force(argument).kind else { return None };
        Some(text).filter(|text| !text.is_empty())
    }

    fn array_method(
        &self,
        elements: &[Lazy<'v>],
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Kind<'v>>> {
        self.spend(elements.len(), site)?;
        let visit = |function, (position, &element): (usize, &Lazy<'v>)| {
            self.apply(function, &[element, self.keep(Value { site, kind: Kind::Number(position as f64) })])
        };
        Ok(Some(match (name, arguments) {
            ("join", []) => self.joined(elements, ",", site)?.kind,
            ("join", &[separator]) => self.joined(elements, &self.text(self.force(separator))?, site)?.kind,
            ("concat", _) => {
                let mut all = elements.to_vec();
                for &argument in arguments {
                    let value = self.force(argument);
                    let is_spread = value.is_unknown() || matches!(value.kind, Kind::Array(_));
                    all.extend(if is_spread { self.array(value)? } else { vec![argument] });
                }
                Kind::Array(all)
            }
            ("slice", _) => {
                let (length, bounds) = (elements.len() as f64, self.numbers(arguments)?);
                let position =
                    |at: &f64| (if *at < 0.0 { length + at.trunc() } else { *at }).clamp(0.0, length) as usize;
                let (start, end) = (bounds.first().map_or(0, position), bounds.get(1).map_or(elements.len(), position));
                Kind::Array(elements.get(start..end).unwrap_or_default().to_vec())
            }
            ("includes", &[wanted]) => {
                let wanted = self.force(wanted).kind;
                let verdicts = elements.iter().map(|&it| are_equal(&self.force(it).kind, &wanted, false));
                verdicts.collect::<Option<Vec<_>>>().map_or(Kind::Unknown, |all| Kind::Boolean(all.contains(&true)))
            }
            ("map", &[function]) if self.is_followed(function) => {
                Kind::Array(elements.iter().enumerate().map(|it| self.keep(visit(function, it))).collect())
            }
            ("filter", &[function]) if self.is_followed(function) => {
                let mut kept = Vec::new();
                for (position, element) in elements.iter().enumerate() {
                    if Self::truth(visit(function, (position, element)))? {
                        kept.push(*element);
                    }
                }
                Kind::Array(kept)
            }
            _ => return Ok(None),
        }))
    }

    /// Whether `map` and `filter` can tell what `function` gives. They don't pass it the array.
    fn is_followed(&self, function: Lazy<'v>) -> bool {
        let is_small = |kind| matches!(kind, Kind::Function(Some(it)) if it.signature.parameters.len() <= 2);
        self.subject == super::Subject::Tool && is_small(self.force(function).kind)
    }

    pub(super) fn joined(&self, elements: &[Lazy<'v>], separator: &str, site: Site) -> Known<'v, Value<'v>> {
        self.spend(separator.len() * elements.len(), site)?;
        let texts = elements.iter().map(|element| match self.force(*element) {
            Value { kind: Kind::Undefined | Kind::Null, .. } => Ok(Name::default()),
            value => self.text(value),
        });
        Ok(Value { site, kind: Kind::String(texts.collect::<Known<Vec<_>>>()?.join(separator).into()) })
    }
}
