use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use super::{EXAMPLE_PATH, plan};

struct Folder(TempDir);

impl Folder {
    fn new(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for (path, text) in files {
            fs::create_dir_all(folder.path(path).parent().unwrap()).unwrap();
            fs::write(folder.path(path), text).unwrap();
        }
        folder
    }

    fn path(&self, path: &str) -> Utf8PathBuf {
        toolc_core::join(Utf8Path::from_path(self.0.path()).unwrap(), path)
    }

    /// Returns the notes, once a second run has proved to plan nothing.
    fn init(&self, root: &str) -> Vec<String> {
        let first = plan(&self.path(root)).unwrap();
        first.edits.iter().for_each(|edit| edit.apply().unwrap());
        let second = plan(&self.path(root)).unwrap();
        assert!(second.edits.is_empty(), "{second:?}");
        first.notes
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn json(&self, path: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }
}

#[test]
fn an_empty_folder_becomes_an_app() {
    let folder = Folder::new(&[]);
    assert_eq!(folder.init("."), [""; 0]);
    assert_eq!(folder.json("package.json")["type"], "module");
    assert_eq!(folder.json("tsconfig.json")["include"].to_string(), r#"["src",".b4/b4.generated.d.ts"]"#);
    assert_eq!(folder.read(".gitignore"), "node_modules/\n.b4/\n");
    assert!(folder.read(EXAMPLE_PATH).contains("export default"));
}

#[test]
fn what_is_there_stays_byte_for_byte() {
    let tsconfig = "\u{feff}// Ours.\r\n{\r\n\t\"include\": [\r\n\t\t\"src\", // Code.\r\n\t],\r\n}\r\n";
    let package = r#"{ "name": "shop" }"#;
    let folder = Folder::new(&[
        ("dawn.config.ts", ""),
        ("package.json", package),
        ("tsconfig.json", tsconfig),
        (".gitignore", "dist\r\n# .dawn/"),
        (EXAMPLE_PATH, "mine"),
    ]);
    assert!(folder.init(".")[0].contains(r#""type": "module""#));
    assert_eq!(folder.read("tsconfig.json"), tsconfig.replace("\t],", "\t\t\".dawn/dawn.generated.d.ts\",\r\n\t],"));
    assert_eq!(folder.read(".gitignore"), "dist\r\n# .dawn/\r\n.dawn/\r\n");
    assert_eq!([folder.read("package.json"), folder.read(EXAMPLE_PATH)], [package, "mine"]);
}

#[test]
fn only_a_package_without_code_or_type_becomes_an_es_module() {
    let fresh = Folder::new(&[("package.json", "{}"), ("node_modules/toolc/index.js", "")]);
    assert_eq!((fresh.init(".").len(), fresh.json("package.json")["type"].as_str()), (0, Some("module")));
    for files in [&[("package.json", r#"{"type":"commonjs"}"#)], &[("old.js", "")]] {
        let folder = Folder::new(files);
        assert_eq!(folder.init(".").len(), 1);
        assert!(!folder.read("package.json").contains("module"));
    }
}

#[test]
fn a_new_include_keeps_the_files_that_were_in_the_program() {
    for (tsconfig, expected) in [
        ("", r#"["**/*",".b4/b4.generated.d.ts"]"#),
        (r#"{ "files": ["main.ts"] }"#, r#"[".b4/b4.generated.d.ts"]"#),
        (r#"{ "extends": "./config/base" }"#, r#"["lib/**/*.ts","test",".b4/b4.generated.d.ts"]"#),
        (r#"{ "include": ["./.b4/b4.generated.d.ts"] }"#, r#"["./.b4/b4.generated.d.ts"]"#),
    ] {
        let base = r#"{ "include": ["../lib/**/*.ts", "${configDir}/test"] }"#;
        let folder = Folder::new(&[("tsconfig.json", tsconfig), ("config/base.json", base)]);
        folder.init(".");
        assert_eq!(folder.json("tsconfig.json")["include"].to_string(), expected);
    }
}

#[test]
fn an_include_that_cannot_be_known_is_left_to_the_user() {
    let tsconfig = r#"{ "extends": "not-installed" }"#;
    let folder = Folder::new(&[("tsconfig.json", tsconfig)]);
    assert!(folder.init(".")[0].contains("`include` of tsconfig.json"));
    assert_eq!(folder.read("tsconfig.json"), tsconfig);
}

#[test]
fn the_tsconfig_that_governs_src_is_the_one_that_counts() {
    let solution = r#"{ "files": [], "references": [{ "path": "./node.json" }, { "path": "./app.json" }] }"#;
    let folder = Folder::new(&[
        ("tsconfig.json", solution),
        ("node.json", r#"{ "include": ["vite.config.ts"] }"#),
        ("app.json", r#"{ "include": ["src"] }"#),
        ("apps/desk/.gitignore", ""),
    ]);
    folder.init(".");
    assert_eq!(folder.read("tsconfig.json"), solution);
    assert_eq!(folder.read("app.json"), r#"{ "include": ["src", ".b4/b4.generated.d.ts"] }"#);
    folder.init("apps/desk");
    assert_eq!(folder.json("apps/desk/tsconfig.json")["extends"], "../../tsconfig.json");
}

#[test]
fn a_rule_that_already_ignores_the_output_is_enough() {
    for rules in ["/.b4", ".*\n", ".b4/*\n!.b4/permissions.json\n"] {
        let folder = Folder::new(&[(".gitignore", rules)]);
        folder.init(".");
        assert_eq!(folder.read(".gitignore"), rules);
    }
}

#[test]
fn a_broken_file_is_named_with_its_line() {
    let folder = Folder::new(&[("tsconfig.json", "{\n  \"include\": [\n}")]);
    let error = plan(&folder.path(".")).unwrap_err();
    assert!(error.contains("tsconfig.json is not valid JSON") && error.contains("line 3"), "{error}");
}
