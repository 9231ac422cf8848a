//! A read-only view of one node of a JSON Schema.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value};

/// Keywords that no validator reads.
pub const ANNOTATIONS: [&str; 9] =
    ["description", "default", "deprecated", "title", "examples", "$comment", "$schema", "$defs", "definitions"];

static ANYTHING: Value = Value::Bool(true);

#[derive(Clone, Copy)]
pub struct Schema<'a> {
    root: &'a Value,
    pub node: &'a Value,
}

impl<'a> Schema<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, node: root }
    }

    fn at(self, node: &'a Value) -> Self {
        Self { node, ..self }
    }

    /// Tells nodes apart for as long as their document lives.
    pub fn id(self) -> usize {
        std::ptr::from_ref(self.node).addr()
    }

    /// Equal for equal nodes, of any document.
    pub fn digest(self) -> u64 {
        FxBuildHasher.hash_one(self.node)
    }

    pub fn get(self, keyword: &str) -> Option<&'a Value> {
        self.node.get(keyword)
    }

    pub fn number(self, keyword: &str) -> Option<f64> {
        self.get(keyword)?.as_f64()
    }

    /// The keywords that restrict values.
    pub fn constraints(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let entries = self.node.as_object().into_iter().flat_map(Map::iter);
        entries.map(|(keyword, value)| (keyword.as_str(), value)).filter(|(keyword, _)| !ANNOTATIONS.contains(keyword))
    }

    pub fn is_anything(self) -> bool {
        self.node == &ANYTHING || self.node.is_object() && self.constraints().next().is_none()
    }

    pub fn is_nothing(self) -> bool {
        self.node == &Value::Bool(false) || self.get("not").is_some_and(|inner| self.at(inner).is_anything())
    }

    /// The schema under `keyword`, which admits anything where it is absent.
    pub fn child(self, keyword: &str) -> Self {
        self.at(self.get(keyword).unwrap_or(&ANYTHING))
    }

    pub fn list(self, keyword: &str) -> Vec<Self> {
        self.get(keyword).and_then(Value::as_array).into_iter().flatten().map(|node| self.at(node)).collect()
    }

    pub fn branch(self, position: usize) -> Self {
        self.at(&self.node["anyOf"][position])
    }

    pub fn named(self, keyword: &str) -> Vec<(&'a str, Self)> {
        let entries = self.get(keyword).and_then(Value::as_object).into_iter().flatten();
        entries.map(|(name, node)| (name.as_str(), self.at(node))).collect()
    }

    pub fn member(self, keyword: &str, name: &str) -> Option<Self> {
        Some(self.at(self.get(keyword)?.get(name)?))
    }

    pub fn requires(self, name: &str) -> bool {
        self.get("required").and_then(Value::as_array).is_some_and(|names| names.iter().any(|other| other == name))
    }

    pub fn target(self) -> Option<Self> {
        Some(self.at(self.root.pointer(self.get("$ref")?.as_str()?.strip_prefix('#')?)?))
    }

    pub fn literals(self) -> Option<&'a [Value]> {
        match self.get("const") {
            Some(value) => Some(std::slice::from_ref(value)),
            None => Some(self.get("enum")?.as_array()?),
        }
    }

    /// The names under `type`, or those of all JSON values.
    pub fn types(self) -> Vec<&'a str> {
        match self.get("type") {
            Some(Value::String(name)) => vec![name],
            Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
            _ => vec!["null", "boolean", "number", "string", "array", "object"],
        }
    }

    /// The schema of an array's element at `index`.
    pub fn element(self, index: usize) -> Self {
        self.get("prefixItems").and_then(|prefix| prefix.get(index)).map_or(self.child("items"), |node| self.at(node))
    }
}
