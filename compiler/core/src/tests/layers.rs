//! The two rules of the crate's structure that the compiler can't check.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 11] =
    ["text", "flavour", "values", "diagnostics", "record", "disk", "program", "model", "render", "build", "inspect"];

fn sources(path: &Utf8Path) -> Vec<(Utf8PathBuf, String)> {
    match path.read_dir_utf8() {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(fs::read_to_string(path.with_extension("rs")).ok().map(|text| (path.into(), text))),
    }
}

fn layer(name: &str) -> Vec<(Utf8PathBuf, String)> {
    let files = sources(&Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name));
    assert!(!files.is_empty(), "there is no layer `{name}`");
    files.into_iter().filter(|(path, _)| !path.ends_with("tests.rs")).collect()
}

#[test]
fn no_layer_uses_a_later_one() {
    for (index, name) in LAYERS.iter().enumerate() {
        for (path, text) in layer(name) {
            let later = LAYERS[index + 1..].iter().find(|later| text.contains(&format!("crate::{later}::")));
            assert_eq!(later, None, "in {path}");
        }
    }
}

/// A plain salsa query would hide its reads from every caller but the first, and so would a call to the system.
#[test]
fn nothing_reads_behind_the_records_back() {
    for (path, text) in ["program", "model", "render", "build"].into_iter().flat_map(layer) {
        assert!(!text.contains("std::fs") && !text.contains(".is_file()") && !text.contains(".is_dir()"), "in {path}");
        assert!(!text.contains("#[salsa::tracked") || path.ends_with("project.rs"), "use `#[query]` in {path}");
    }
}
