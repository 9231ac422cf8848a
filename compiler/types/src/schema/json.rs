//! JSON, written straight into one buffer.

use std::fmt::Write;

use serde_json::Value;
use toolc_syntax::Number;

pub(super) struct Json {
    text: String,
    indent: usize,
    is_compact: bool,
    /// Nothing has been written since the last bracket opened.
    is_empty: bool,
}

impl Json {
    pub fn new(indent: Option<usize>, capacity: usize) -> Self {
        let (text, is_compact) = (String::with_capacity(capacity), indent.is_none());
        Self { text, indent: indent.unwrap_or_default(), is_compact, is_empty: true }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn open(&mut self, bracket: u8) {
        self.text.push(char::from(bracket & 0x7f));
        self.indent += 2;
        self.is_empty = true;
    }

    pub fn close(&mut self, bracket: u8) {
        self.indent -= 2;
        if !self.is_empty {
            self.new_line();
        }
        self.text.push(char::from(bracket & 0x7f));
        self.is_empty = false;
    }

    /// Starts the next element of an array.
    pub fn item(&mut self) -> &mut Self {
        if !self.is_empty {
            self.text.push(',');
        }
        self.is_empty = false;
        self.new_line();
        self
    }

    /// Starts an entry whose key is a schema keyword, and so needs no escapes.
    #[inline(always)]
    pub fn keyword(&mut self, keyword: &'static str) -> &mut Self {
        self.item().raw("\"").raw(keyword).raw("\": ").trim_space()
    }

    pub fn key(&mut self, key: &str) -> &mut Self {
        self.item().string(key).raw(": ").trim_space()
    }

    #[inline(always)]
    fn trim_space(&mut self) -> &mut Self {
        if self.is_compact {
            self.text.pop();
        }
        self
    }

    #[inline(always)]
    pub fn raw(&mut self, json: &'static str) -> &mut Self {
        self.text.push_str(json);
        self
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        push_quoted(&mut self.text, text);
        self
    }

    pub fn number(&mut self, number: f64) {
        match number as i32 {
            whole if f64::from(whole) == number => self.text.push_str(itoa::Buffer::new().format(whole)),
            _ => _ = write!(self.text, "{}", Number::new(number)),
        }
    }

    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Array(items) => {
                self.open(b'[');
                items.iter().for_each(|item| self.item().value(item));
                self.close(b']');
            }
            Value::Object(entries) => {
                self.open(b'{');
                entries.iter().for_each(|(key, entry)| self.key(key).value(entry));
                self.close(b'}');
            }
            Value::String(text) => _ = self.string(text),
            _ => _ = write!(self.text, "{value}"),
        }
    }

    #[inline(always)]
    fn new_line(&mut self) {
        if self.is_compact {
            return;
        }
        // A copy of a fixed length is a few instructions, and one of any other length is a call.
        const SPACES: &str = "\n                               ";
        let end = self.text.len() + 1 + self.indent;
        self.text.push_str(SPACES);
        if self.indent >= SPACES.len() {
            self.text.extend(std::iter::repeat_n(' ', self.indent));
        }
        self.text.truncate(end);
    }
}

/// Appends a string literal of JSON and TypeScript.
pub fn push_quoted(json: &mut String, text: &str) {
    if is_plain(text.as_bytes()) {
        json.reserve(text.len() + 2);
        json.push('"');
        json.push_str(text);
        json.push('"');
    } else {
        json.push_str(&serde_json::to_string(text).expect("a string is JSON"));
    }
}

/// Whether nothing needs an escape. It tests eight bytes at a time, since this sees every name and description.
fn is_plain(bytes: &[u8]) -> bool {
    let in_each_byte = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let has_below = |word: u64, limit| word.wrapping_sub(in_each_byte(limit)) & !word & in_each_byte(0x80) != 0;
    let is_plain = |word: u64| {
        !(has_below(word, b' ') | has_below(word ^ in_each_byte(b'"'), 1) | has_below(word ^ in_each_byte(b'\\'), 1))
    };
    let words = bytes.as_chunks().0.iter().chain(bytes.last_chunk()).map(|&word| u64::from_ne_bytes(word));
    match (bytes.len(), bytes.first_chunk().zip(bytes.last_chunk())) {
        (8.., _) => { words }.all(is_plain),
        (_, Some((&first, &last))) => {
            is_plain(u64::from(u32::from_ne_bytes(first)) << 32 | u64::from(u32::from_ne_bytes(last)))
        }
        _ => bytes.iter().all(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\'),
    }
}

#[test]
fn every_character_is_quoted_as_serde_does_at_any_place() {
    for character in ('\0'..='\u{a0}').chain(['\u{2028}']) {
        for (before, after) in (0..10).flat_map(|before| (0..10).map(move |after| (before, after))) {
            let (text, mut json) = (format!("{}{character}{}", "a".repeat(before), "b".repeat(after)), String::new());
            push_quoted(&mut json, &text);
            assert_eq!(json, serde_json::to_string(&text).unwrap());
        }
    }
}
