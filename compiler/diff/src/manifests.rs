//! The two sides of a comparison. Schemas stay text, since most are equal and need no parsing.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Each route's tools, by slug and name.
pub type Manifests<'a> = BTreeMap<&'a str, Manifest<'a>>;
pub type Manifest<'a> = BTreeMap<Cow<'a, str>, ManifestEntry<'a>>;

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ManifestEntry<'a> {
    #[serde(default, borrow)]
    pub description: Cow<'a, str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub parameters: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub output_schema: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub title: Option<&'a str>,
    #[serde(default, borrow, deserialize_with = "as_text")]
    pub annotations: Option<&'a str>,
}

fn as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de str>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(|value| Some(value.get()))
}
