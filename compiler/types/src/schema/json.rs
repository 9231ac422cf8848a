//! Pretty JSON, written straight into one buffer.

use std::io::Write;

use serde_json::Value;
use toolc_syntax::Number;

pub(super) struct Json {
    bytes: Vec<u8>,
    indent: usize,
    /// Nothing has been written since the last bracket opened.
    is_empty: bool,
}

impl Json {
    pub fn new(indent: usize, capacity: usize) -> Self {
        Self { bytes: Vec::with_capacity(capacity), indent, is_empty: true }
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.bytes).unwrap_or_default()
    }

    pub fn open(&mut self, bracket: u8) {
        self.bytes.push(bracket);
        self.indent += 2;
        self.is_empty = true;
    }

    pub fn close(&mut self, bracket: u8) {
        self.indent -= 2;
        if !self.is_empty {
            self.new_line();
        }
        self.bytes.push(bracket);
        self.is_empty = false;
    }

    /// Starts the next element of an array.
    pub fn item(&mut self) -> &mut Self {
        if !self.is_empty {
            self.bytes.push(b',');
        }
        self.is_empty = false;
        self.new_line();
        self
    }

    /// Starts an entry whose key is a schema keyword, and so needs no escapes.
    pub fn keyword(&mut self, keyword: &'static str) -> &mut Self {
        self.item().raw("\"").raw(keyword).raw("\": ")
    }

    pub fn key(&mut self, key: &str) -> &mut Self {
        self.item().string(key).raw(": ")
    }

    pub fn raw(&mut self, json: &'static str) -> &mut Self {
        self.bytes.extend_from_slice(json.as_bytes());
        self
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(&mut self.bytes, text);
        self
    }

    pub fn number(&mut self, number: f64) {
        let _ = write!(self.bytes, "{}", Number::new(number));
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
            _ => drop(serde_json::to_writer(&mut self.bytes, value)),
        }
    }

    fn new_line(&mut self) {
        self.bytes.push(b'\n');
        self.bytes.resize(self.bytes.len() + self.indent, b' ');
    }
}
