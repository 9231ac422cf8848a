//! The globals and built-in methods that constants are written with. `None` means that a call is not followed.

mod arrays;
mod maps;
mod numbers;
mod regexes;
mod strings;

use toolc_syntax::Name;

pub(super) use self::arrays::is_reading_method;
pub(super) use self::strings::string_member;
use super::heap::Contents;
use super::{Evaluator, Kind, Known, Lazy, Member, Object, Value};
use crate::Site;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(super) fn global(name: &str) -> Kind<'static> {
    match name {
        "undefined" => Kind::Undefined,
        "Infinity" => Kind::Number(f64::INFINITY),
        "NaN" => Kind::Number(f64::NAN),
        "Object" | "Reflect" | "Array" | "Set" | "Map" | "JSON" | "Promise" | "Response" => Kind::Global(name.into()),
        _ if only_reads(name) => Kind::Global(name.into()),
        _ => Kind::Unknown,
    }
}

/// Whether the built-in at `path` changes no argument, calls none, and keeps no part of any.
pub(super) fn only_reads(path: &str) -> bool {
    const WHOLLY: [&str; 17] = [
        "console",
        "Math",
        "Number",
        "String",
        "Boolean",
        "RegExp",
        "Date",
        "Intl",
        "URL",
        "URLSearchParams",
        "Headers",
        "Request",
        "fetch",
        "structuredClone",
        "parseInt",
        "parseFloat",
        "encodeURIComponent",
    ];
    WHOLLY.contains(&path.split('.').next().unwrap_or(path))
        || matches!(path, "Object.keys" | "Object.hasOwn" | "Object.getOwnPropertyNames" | "Object.isFrozen")
        || matches!(path, "Object.is" | "Object.prototype.hasOwnProperty.call" | "Reflect.has" | "Reflect.ownKeys")
        || matches!(path, "Array.isArray" | "JSON.stringify" | "Response" | "Response.json")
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
        _ => return Kind::Global(Name::from_iter([global, ".", name])),
    })
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The argument at `position`, unless it is absent or `undefined`.
    fn given(&self, arguments: &[Lazy<'v>], position: usize) -> Option<Value<'v>> {
        Some(self.load(*arguments.get(position)?)).filter(|value| !matches!(value.kind, Kind::Undefined))
    }

    /// The argument at `position` as a whole number, or else `default`.
    fn integer(&self, arguments: &[Lazy<'v>], position: usize, default: f64) -> Known<'v, f64> {
        let number = self.given(arguments, position).map_or(Ok(default), |value| Self::numeric(&value))?;
        Ok(if number.is_nan() { 0.0 } else { number.trunc() })
    }

    /// The argument at `position` as a place among `length` items. A negative one counts from the end.
    fn bound(&self, arguments: &[Lazy<'v>], position: usize, default: usize, length: usize) -> Known<'v, usize> {
        let at = self.integer(arguments, position, default as f64)?;
        Ok((if at < 0.0 { length as f64 + at } else { at }).clamp(0.0, length as f64) as usize)
    }

    pub(super) fn built_in_function(
        &self,
        path: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        let Some(first) = arguments.first().map(|&first| self.load(first)) else { return Ok(None) };
        if let Some(result) = self.surveyed_built_in(path, &first, site).filter(|_| arguments.len() == 1) {
            return Ok(Some(result));
        }
        let kind = match path {
            "String" => Kind::String(self.text(first)?),
            "Number" => Kind::Number(Self::numeric(&first)?),
            "Boolean" => Kind::Boolean(Self::truth(first)?),
            "RegExp" => self.regex(first, arguments)?,
            "String.raw" => Kind::String(self.raw(first, &arguments[1..], site)?),
            "Array.isArray" if !first.is_unknown() => {
                Kind::Boolean(matches!(first.kind, Kind::Cell(id) if self.is_array(id)))
            }
            "Number.isInteger" | "Number.isFinite" if !first.is_unknown() => {
                let fits = |number: f64| number.is_finite() && (path == "Number.isFinite" || number.fract() == 0.0);
                Kind::Boolean(matches!(first.kind, Kind::Number(number) if fits(number)))
            }
            "Array.from" => return self.array_from(first, arguments, site).map(Some),
            "JSON.stringify" => return self.stringified(&first, arguments, site),
            _ if let Some(name) = path.strip_prefix("Object.") => {
                return self.object_function(name, first, arguments, site);
            }
            _ if let Some(name) = path.strip_prefix("Math.") => {
                let numbers = arguments.iter().map(|&argument| Self::numeric(&self.load(argument)));
                return Ok(numbers::math(name, &numbers.collect::<Known<Vec<_>>>()?)
                    .map(|it| Value { site, kind: Kind::Number(it) }));
            }
            _ => return Ok(None),
        };
        Ok(Some(Value { site, kind }))
    }

    /// `new path(…)`
    pub(super) fn built_in_instance(
        &self,
        path: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        match path {
            "RegExp" => self.built_in_function(path, arguments, site),
            "Set" => {
                let elements = self.given(arguments, 0).map_or(Ok(Vec::new()), |source| self.iterated(&source))?;
                let set = Contents::Set(self.distinct(elements)?);
                Ok(Some(Value { site, kind: Kind::Cell(self.allocate(set, site)) }))
            }
            "Map" if self.host.trusts_unseen_code() => self.new_map(self.given(arguments, 0), site).map(Some),
            _ => Ok(None),
        }
    }

    /// `receiver.name(…)`
    pub(super) fn built_in_method(
        &self,
        receiver: &Value<'v>,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        if let Some(result) = self.surveyed_method(receiver, name, arguments, site) {
            return Ok(Some(result));
        }
        let kind = match (&receiver.kind, name, arguments) {
            (&Kind::Cell(id), ..) if self.is_array(id) => {
                return self.array_method(receiver, id, name, arguments, site);
            }
            (&Kind::Cell(id), ..) if self.is_map(id) => return self.map_method(receiver, id, name, arguments, site),
            (&Kind::Cell(id), ..) if self.is_set(id) => return self.set_method(receiver, id, name, arguments, site),
            (&Kind::Cell(id), "hasOwnProperty", &[key]) if self.field(id, name, site)?.is_none() => {
                Kind::Boolean(self.has_key(receiver, &self.load(key))?)
            }
            (Kind::String(text), ..) => return self.string_method(text, name, arguments, site),
            (Kind::Number(_) | Kind::Boolean(_), "toString", []) => Kind::String(self.text(receiver.clone())?),
            (&Kind::Number(number), ..) => return self.number_method(number, name, arguments, site),
            (Kind::Regex { source, flags }, "test", &[text]) if !flags.contains('g') => {
                Kind::Boolean(!self.matches(source, flags, &self.text(self.load(text))?, site)?.is_empty())
            }
            _ => return Ok(None),
        };
        Ok(Some(Value { site, kind }))
    }

    fn object_function(
        &self,
        name: &str,
        first: Value<'v>,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        Ok(Some(match (name, arguments) {
            ("freeze", _) => {
                if let Kind::Cell(id) = first.kind {
                    self.freeze(id, site);
                }
                first
            }
            ("keys", _) => self.new_array(self.own_keys(&first)?, site),
            ("values", _) => self.new_array(self.own_entries(first)?.into_iter().map(|it| it.1).collect(), site),
            ("entries", _) => {
                let pair = |(name, value): (Name, Lazy<'v>)| {
                    self.keep(self.new_array(vec![self.keep_text(&name, value.site()), value], value.site()))
                };
                self.new_array(self.own_entries(first)?.into_iter().map(pair).collect(), site)
            }
            ("fromEntries", _) => {
                let member = |entry: Lazy<'v>| match self.array(self.load(entry))?[..] {
                    [key, value, ..] => {
                        let name = self.text(self.load(key));
                        if self.is_surveying() {
                            self.note_key(&name, key.site(), &self.load(value));
                        }
                        Ok(Member::field(name?, value))
                    }
                    _ => Err(Value::unknown(entry.site())),
                };
                self.new_object(self.iterated(&first)?.into_iter().map(member).collect::<Known<_>>()?, site)
            }
            ("hasOwn", &[_, key]) => Value { site, kind: Kind::Boolean(self.has_key(&first, &self.load(key))?) },
            ("assign", [_, sources @ ..]) if matches!(first.kind, Kind::Cell(_)) => {
                for &source in sources {
                    for (name, value) in self.own_entries(self.load(source))? {
                        self.write(&first, Ok(name), Some(value), site);
                    }
                }
                first
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn own_keys(&self, object: &Value<'v>) -> Known<'v, Vec<Lazy<'v>>> {
        if let Kind::Cell(id) = object.kind
            && self.is_array(id)
        {
            let length = self.array(object.clone())?.len();
            return Ok((0..length).map(|position| self.keep_text(&position.to_string(), object.site)).collect());
        }
        Ok(self.entries(object.clone())?.into_iter().map(|(name, value)| self.keep_text(&name, value.site())).collect())
    }

    /// With the results of its getters.
    fn own_entries(&self, object: Value<'v>) -> Known<'v, Vec<(Name, Lazy<'v>)>> {
        self.entries(Value { site: object.site, kind: Kind::Object(Object(self.own_members(object))) })
    }

    fn stringified(&self, value: &Value<'v>, arguments: &[Lazy<'v>], site: Site) -> Known<'v, Option<Value<'v>>> {
        if let Some(replacer) = self.given(arguments, 1).filter(|replacer| !replacer.is_nullish()) {
            [value, &replacer].into_iter().for_each(|value| self.escape(value, site));
            return Ok(None);
        }
        let indent = match self.given(arguments, 2).map(|space| space.kind) {
            None => String::new(),
            Some(Kind::Number(count)) if count == 0.0 || count >= 1.0 => " ".repeat(count.min(10.0) as usize),
            Some(Kind::String(text)) if text.len() <= 10 => text.to_string(),
            Some(_) => return Ok(None),
        };
        let Some(json) = self.json(value) else { return Ok(None) };
        let text = super::json::stringify(&json, &indent, if indent.is_empty() { "" } else { "\n" });
        self.reserve(text.len(), site)?;
        Ok(Some(Value { site, kind: Kind::String(text.into()) }))
    }

    fn array_from(&self, source: Value<'v>, arguments: &[Lazy<'v>], site: Site) -> Known<'v, Value<'v>> {
        let elements = match self.view(source.clone()).kind {
            Kind::Object(Object(ref members))
                if let [Member::Field { name, value, .. }] = &members[..]
                    && name == "length" =>
            {
                let length = self.integer(&[*value], 0, 0.0)? as usize;
                self.reserve(length.saturating_mul(size_of::<Lazy>()), site)?;
                vec![self.keep(Value::undefined(site)); length]
            }
            _ => self.iterated(&source)?,
        };
        let Some(function) = self.given(arguments, 1) else { return Ok(self.new_array(elements, site)) };
        let this = self.given(arguments, 2).unwrap_or(Value::undefined(site));
        let before = self.with_elements(&source, <[_]>::to_vec).ok();
        let mapped = elements.into_iter().enumerate().map(|(position, element)| {
            self.keep(self.invoke(&function, this.clone(), &[element, self.keep_number(position, site)], site))
        });
        let mapped = mapped.collect();
        before.map_or(Ok(()), |before| self.expect_elements(&source, &before))?;
        Ok(self.new_array(mapped, site))
    }
}
