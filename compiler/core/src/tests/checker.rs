//! What is kept and what is computed again. `tests/checker` covers the answers themselves, through the binary.

use std::fs;
use std::sync::Arc;

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use toolc_types::{FaultKind, Node};

use crate::build::checker::{Checker, Request, decode_answer};
use crate::disk::db::Database;
use crate::disk::{File, Os};
use crate::program::project::Project;

struct App {
    _folder: tempfile::TempDir,
    root: Utf8PathBuf,
    options: Value,
    ambient_files: Vec<Utf8PathBuf>,
    tools: Vec<Utf8PathBuf>,
}

impl App {
    /// The tool `a` takes the type `A` of `a-type.ts`, and `b` takes `{ b: 1 }`.
    fn new() -> App {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8PathBuf::try_from(folder.path().canonicalize().unwrap()).unwrap();
        let tools = vec![root.join("a.ts"), root.join("b.ts")];
        let app = App { _folder: folder, root, options: json!({ "lib": ["es5"] }), ambient_files: Vec::new(), tools };
        app.write("a.ts", "import type { A } from './barrel'\nexport default (input: A) => {}");
        app.write("cache/lock", "");
        app.write("barrel.ts", "export * from './a-type'");
        app.write("a-type.ts", "export interface A { a: 1 }");
        app.write("b.ts", "export default (input: { b: 1 }) => {}");
        app
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Each tool's field names or kind of fault, and how many answers were computed.
    fn derive(&self, checker: &mut Checker) -> (String, usize) {
        let before = checker.computed;
        let request = Request {
            root: &self.root,
            compiler_options: self.options.as_object().unwrap(),
            ambient_files: &self.ambient_files,
            tools: &self.tools,
            wants_outputs: false,
            output_dir: Some(&self.root),
        };
        let db = &Database::new(Arc::new(Os));
        let answers = checker.derive(db, &request).unwrap();
        checker.save(db);
        let decoded = |(tool, bytes): (&Utf8PathBuf, Vec<u8>)| {
            decode_answer(db, Project::at(db, &self.root), File::at(db, tool), &bytes)
        };
        let summaries = self.tools.iter().zip(answers).map(decoded).map(|tool| {
            match tool.shape.as_ref().map(|shape| &shape.nodes[0]) {
                Ok(Node::Object { fields, .. }) => fields.iter().map(|field| field.name.as_str()).collect::<String>(),
                Ok(other) => format!("{other:?}"),
                Err(faults) => format!("{:?}", faults[0].kind),
            }
        });
        (summaries.collect::<Vec<_>>().join(" "), checker.computed - before)
    }
}

#[test]
fn an_edit_recomputes_only_the_tools_that_import_it() {
    let (mut app, checker) = (App::new(), &mut Checker::default());
    assert_eq!(app.derive(checker), ("a b".into(), 2));
    assert_eq!(app.derive(checker), ("a b".into(), 0));

    app.write("a-type.ts", "export interface A { x: 1 }");
    assert_eq!(app.derive(checker), ("x b".into(), 1));

    app.write("c.ts", "export default (input: { c: 1 }) => {}");
    app.tools.push(app.root.join("c.ts"));
    assert_eq!(app.derive(checker), ("x b c".into(), 1));
}

#[test]
fn a_file_that_one_tool_imports_can_augment_the_type_of_another() {
    let (app, checker) = (App::new(), &mut Checker::default());
    app.write("b.ts", "import './extra'\nexport default (input: { b: 1 }) => {}");
    app.write("extra.ts", "export {}");
    assert_eq!(app.derive(checker).0, "a b");

    app.write("keys.ts", "export type Key = 'y'");
    let augmentation = "declare module './a-type' { interface A extends Record<Key, 1> {} }";
    app.write("extra.ts", &format!("import type {{ Key }} from './keys'\n{augmentation}"));
    assert_eq!(app.derive(checker).0, "ay b");
    app.write("keys.ts", "export type Key = 'z'");
    assert_eq!(app.derive(checker).0, "az b");
    app.write("extra.ts", "export {}");
    assert_eq!(app.derive(checker).0, "a b");
}

#[test]
fn the_globals_of_a_package_go_with_its_last_import() {
    let (app, checker) = (App::new(), &mut Checker::default());
    app.write("node_modules/pkg/index.d.ts", "export {}\ndeclare global { interface Shared { y: 1 } }");
    app.write("a.ts", "declare global { interface Shared { x: 1 } }\nexport default (input: Shared) => {}");
    app.write("b.ts", "import 'pkg'\nexport default (input: { b: 1 }) => {}");
    assert_eq!(app.derive(checker).0, "yx b");
    app.write("b.ts", "export default (input: { b: 1 }) => {}");
    assert_eq!(app.derive(checker).0, "x b");
}

#[test]
fn files_that_come_and_go_change_the_answers() {
    let (app, checker) = (App::new(), &mut Checker::default());
    app.write("barrel.ts", "export type { A } from 'pkg'");
    assert_eq!(app.derive(checker).0, format!("{:?} b", FaultKind::UnresolvedImport));

    app.write("node_modules/pkg/package.json", r#"{ "types": "one.d.ts" }"#);
    app.write("node_modules/pkg/one.d.ts", "export interface A { one: 1 }");
    app.write("node_modules/pkg/two.d.ts", "export interface A { two: 1 }");
    assert_eq!(app.derive(checker).0, "one b");
    app.write("node_modules/pkg/package.json", r#"{ "types": "two.d.ts" }"#);
    assert_eq!(app.derive(checker).0, "two b");
    fs::remove_file(app.root.join("node_modules/pkg/two.d.ts")).unwrap();
    assert_eq!(app.derive(checker).0, format!("{:?} b", FaultKind::UnresolvedImport));
}

/// In each case `b` first takes the type in `old`, or none, and then the one in the file that comes.
#[test]
fn a_file_is_noticed_wherever_typescript_would_look_for_it() {
    let import = |from: &str| format!("import type {{ B }} from '{from}'");
    let exports = r#"{ "exports": { "./x": "./built/x.d.ts" } }"#;
    let cases = [
        (import("./x"), vec![("x.d.ts", "old")], "x.ts"),
        (import("./x"), vec![("x/index.ts", "old")], "x.ts"),
        (import("./sub/x"), vec![("sub/other.ts", "")], "sub/x.ts"),
        (import("@/x"), vec![("lib/x.d.ts", "old")], "lib/x.tsx"),
        (
            import("pkg/x"),
            vec![("node_modules/pkg/package.json", exports), ("node_modules/pkg/built/y.js", "")],
            "node_modules/pkg/built/x.d.ts",
        ),
        (
            import("pkg"),
            vec![("node_modules/pkg/index.d.ts", "export * from './sub/x'"), ("node_modules/pkg/sub/y.js", "")],
            "node_modules/pkg/sub/x.d.ts",
        ),
        (import("pkg"), vec![("node_modules/pkg/index.d.ts", "export * from 'peer'")], "node_modules/peer/index.d.ts"),
        (import("pkg"), vec![("node_modules/pkg/index.d.ts", "export * from 'peer'")], "node_modules/peer.d.ts"),
        (
            import("pkg"),
            vec![("node_modules/pkg/index.d.ts", "export * from 'peer'"), ("base/y.ts", "")],
            "base/peer.ts",
        ),
        (
            import("pkg"),
            vec![("node_modules/pkg/package.json", r#"{ "main": "lib/x.js" }"#), ("node_modules/pkg/lib/x.js", "")],
            "node_modules/pkg/lib/x.d.ts",
        ),
        (import("@/x"), vec![("node_modules/@/x/index.d.ts", "old"), ("lib/y.ts", "")], "lib/x.ts"),
        (import("pkg"), vec![("node_modules/pkg/index.d.ts", "old")], "node_modules/pkg/index.ts"),
        (import("pkg"), vec![("node_modules/@types/pkg/index.d.ts", "old")], "node_modules/pkg/index.d.ts"),
        ("/// <reference path='x.d.ts' />".into(), vec![], "x.d.ts"),
        ("/// <reference types='./x' />".into(), vec![], "x.d.ts"),
        (String::new(), vec![("types/x/y.js", "")], "types/x/index.d.ts"),
    ];
    let checker = &mut Checker::default();
    for (head, files, coming) in cases {
        let mut app = App::new();
        let (pattern, folder) = if coming.starts_with("base") { ("*", "base/*") } else { ("@/*", "lib/*") };
        let paths = json!({ pattern: [app.root.join(folder)] });
        app.options = json!({ "lib": ["es5"], "paths": paths, "typeRoots": [app.root.join("types")] });
        let export = if head.starts_with("import") { "export " } else { "" };
        app.write("b.ts", &format!("{head}\nexport default (input: B) => {{}}"));
        for (path, text) in files {
            app.write(path, if text == "old" { "export interface B { old: 1 }" } else { text });
        }
        assert_ne!(app.derive(checker).0, "a fresh", "{coming}");
        assert_eq!(app.derive(checker).1, 0, "{coming}");
        app.write(coming, &format!("{export}interface B {{ fresh: 1 }}"));
        assert_eq!(app.derive(checker).0, "a fresh", "{coming}");
    }
}

#[test]
fn a_new_types_package_is_noticed() {
    let (app, checker) = (App::new(), &mut Checker::default());
    app.write("b.ts", "export default (input: Shared) => {}");
    app.write("node_modules/@types/one/index.d.ts", "interface Shared { x: 1 }");
    assert_eq!(app.derive(checker), ("a x".into(), 2));
    assert_eq!(app.derive(checker).1, 0);
    app.write("node_modules/@types/two/index.d.ts", "interface Shared { y: 1 }");
    assert_eq!(app.derive(checker).0, "a xy");
}

#[test]
fn a_valid_cache_answers_without_node() {
    let mut app = App::new();
    app.derive(&mut Checker::default());
    let second = &mut Checker::default();
    assert_eq!(app.derive(second), ("a b".into(), 0));
    assert!(second.child.is_none());

    app.write("b.ts", "export default (input: { y: 1 }) => {}");
    assert_eq!(app.derive(&mut Checker::default()), ("a y".into(), 1));
    app.options["exactOptionalPropertyTypes"] = true.into();
    assert_eq!(app.derive(&mut Checker::default()), ("a y".into(), 2));
}

#[test]
fn a_new_process_notes_the_lookups_of_an_import_that_an_edit_adds() {
    let unresolved = format!("a {:?}", FaultKind::UnresolvedImport);
    for keeps_process in [false, true] {
        let (app, checker) = (App::new(), &mut Checker::default());
        let mut derive = || {
            if !keeps_process {
                *checker = Checker::default();
            }
            app.derive(checker)
        };
        app.derive(&mut Checker::default());
        app.write("b.ts", "export default (input: { y: 1 }) => {}");
        assert_eq!(derive(), ("a y".into(), 1));
        app.write("b.ts", "import type { B } from './later'\nexport default (input: B) => {}");
        assert_eq!(derive(), (unresolved.clone(), 1));
        app.write("a-type.ts", "export interface A { a: 2 }");
        assert_eq!(derive(), (unresolved.clone(), 1));
        app.write("later.ts", "export interface B { z: 1 }");
        assert_eq!(derive().0, "a z");
    }
}

#[test]
fn an_error_in_a_package_is_found_again_after_an_edit() {
    let app = App::new();
    let types = "interface Base extends Missing {}\nexport interface Bad extends Base { x: 1 }";
    app.write("node_modules/pkg/index.d.ts", &format!("{types}\nexport interface Good {{ y: 1 }}"));
    for name in ["Good", "Bad", "Good", "Bad"] {
        app.write("b.ts", &format!("import type * as pkg from 'pkg'\nexport default (input: pkg.{name}) => {{}}"));
        let expected = if name == "Good" { "a y".into() } else { format!("a {:?}", FaultKind::UnresolvedName) };
        assert_eq!(app.derive(&mut Checker::default()).0, expected);
    }
}

#[test]
fn a_damaged_or_foreign_cache_is_rebuilt() {
    let (app, other) = (App::new(), App::new());
    other.derive(&mut Checker::default());
    app.derive(&mut Checker::default());
    let cache = app.root.join("cache/checker");
    let whole = fs::read(&cache).unwrap();
    let mut flipped = whole.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for bytes in [whole[..40].to_vec(), flipped, fs::read(other.root.join("cache/checker")).unwrap()] {
        fs::write(&cache, bytes).unwrap();
        assert_eq!(app.derive(&mut Checker::default()), ("a b".into(), 2));
    }
}

#[test]
fn one_child_keeps_apps_apart() {
    let (one, two, checker) = (App::new(), App::new(), &mut Checker::default());
    two.write("a-type.ts", "export interface A { x: 1 }");
    assert_eq!((one.derive(checker).0, two.derive(checker).0), ("a b".into(), "x b".into()));
    one.write("a-type.ts", "export interface A { y: 1 }");
    assert_eq!((one.derive(checker), two.derive(checker)), (("y b".into(), 1), ("x b".into(), 0)));
}
