//! A JSON file that can be edited with its comments and layout kept.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};

const BOM: &str = "\u{feff}";

pub struct JsonFile {
    pub path: Utf8PathBuf,
    pub object: CstObject,
    root: CstRootNode,
    has_bom: bool,
}

impl JsonFile {
    pub fn read(path: &Utf8Path) -> Result<Option<JsonFile>, String> {
        let Some(text) = super::read(path, |path| fs::read_to_string(path))? else { return Ok(None) };
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_loose_object_property_names: false,
            ..Default::default()
        };
        let root = CstRootNode::parse(text.trim_start_matches(BOM), &options)
            .map_err(|error| format!("{path} is not valid JSON: {error}"))?;
        let object = root.object_value_or_create().ok_or_else(|| format!("{path} must hold an object"))?;
        Ok(Some(JsonFile { path: path.to_owned(), object, root, has_bom: text.starts_with(BOM) }))
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_bom { BOM } else { "" }, self.root)
    }
}
