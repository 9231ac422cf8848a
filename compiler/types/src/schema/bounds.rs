//! Bounds as keywords.

use serde_json::json;
use toolc_syntax::{Name, Number};

use super::json::Json;
use crate::facets::{ArrayBounds, Bounds, Keys, NumberBounds, ObjectBounds, Range, StringBounds};

impl Bounds {
    /// For a schema that states no `type`. Each keyword passes the values that it does not concern.
    pub(super) fn write_untyped(&self, json: &mut Json) {
        let mut number = self.number.clone();
        if number.is_integer && number.multiples.is_empty() {
            number.multiples.push(Number::new(1.0));
        }
        // Only one part may write `allOf`.
        number.multiples.truncate(if self.string.patterns.len().max(self.string.formats.len()) > 1 {
            1
        } else {
            usize::MAX
        });
        number.write(json);
        self.string.write(json, None);
        self.array.write(json, 0, None);
        if let Some(keys) = self.object.keys.as_deref() {
            if let Keys::Listed { names, are_required: true } = keys {
                json.keyword("required").value(&texts(names));
            }
            keys.write(json);
        }
        self.object.write_size(json);
    }
}

impl NumberBounds {
    pub(super) fn write(&self, json: &mut Json) {
        write_bound(json, "minimum", self.inclusive.least);
        write_bound(json, "exclusiveMinimum", self.exclusive.least);
        write_bound(json, "maximum", self.inclusive.most);
        write_bound(json, "exclusiveMaximum", self.exclusive.most);
        write_bound(json, "multipleOf", self.multiples.first().copied());
        if let [_, others @ ..] = &self.multiples[..]
            && !others.is_empty()
        {
            json.keyword("allOf").open(b'[');
            for &other in others {
                json.item().open(b'{');
                write_bound(json, "multipleOf", Some(other));
                json.close(b'}');
            }
            json.close(b']');
        }
    }
}

impl StringBounds {
    /// `template` is the pattern of the type itself.
    pub(super) fn write(&self, json: &mut Json, template: Option<&str>) {
        write_range(json, ["minLength", "maxLength"], self.length);
        if template.is_none() && self.patterns.is_empty() && self.formats.is_empty() {
            return;
        }
        let mut patterns = template.into_iter().chain(self.patterns.iter().map(Name::as_str));
        let mut formats = self.formats.iter().map(Name::as_str);
        let (pattern, format) = (patterns.next(), formats.next());
        if let Some(pattern) = pattern {
            json.keyword("pattern").string(pattern);
        }
        let others = patterns.map(|it| ("pattern", it)).chain(formats.map(|it| ("format", it)));
        let others: Vec<_> = others.map(|(keyword, value)| json!({ "type": "string", keyword: value })).collect();
        if !others.is_empty() {
            json.keyword("allOf").value(&others.into());
        }
        if let Some(format) = format {
            json.keyword("format").string(format);
        }
    }
}

impl ArrayBounds {
    /// `least` and `most` are the lengths that the type itself allows.
    pub(super) fn write(&self, json: &mut Json, least: usize, most: Option<usize>) {
        let mut length = self.length;
        if least > 0 {
            length.at_least(least as f64);
        }
        length.at_most(most.map_or(f64::INFINITY, |most| most as f64));
        write_range(json, ["minItems", "maxItems"], length);
        if self.is_unique {
            json.keyword("uniqueItems").raw("true");
        }
    }
}

impl ObjectBounds {
    pub(super) fn write_size(&self, json: &mut Json) {
        write_range(json, ["minProperties", "maxProperties"], self.size);
    }
}

impl Keys {
    pub(super) fn write(&self, json: &mut Json) {
        if let Keys::Matching(_) = self {
            return;
        }
        json.keyword("propertyNames").open(b'{');
        json.keyword("type").raw("\"string\"");
        match self {
            Keys::Bounded(bounds) => bounds.write(json, None),
            Keys::Listed { names, .. } => json.keyword("enum").value(&texts(names)),
            Keys::Matching(_) => {}
        }
        json.close(b'}');
    }
}

fn texts(names: &[Name]) -> serde_json::Value {
    names.iter().map(Name::as_str).collect()
}

fn write_range(json: &mut Json, [least, most]: [&'static str; 2], range: Range) {
    write_bound(json, least, range.least);
    write_bound(json, most, range.most);
}

fn write_bound(json: &mut Json, keyword: &'static str, bound: Option<Number>) {
    if let Some(bound) = bound {
        json.keyword(keyword).number(bound.get());
    }
}
