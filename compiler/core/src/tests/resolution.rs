//! Each case has one right file, whose `Input` has the field `right`.

use super::Fixture;

const RIGHT: &str = "export interface Input { right: 1 }\n";
const WRONG: &str = "export interface Input { wrong: 1 }\n";

fn project(specifier: &str, files: &[(&str, &str)]) -> Fixture {
    let files: String = files.iter().map(|(path, text)| format!("//- /{path}\n{text}\n")).collect();
    Fixture::new(&format!(
        "//- /src/tools/t.ts\nimport type {{ Input }} from '{specifier}'\nexport default (input: Input) => 1\n{files}"
    ))
}

#[track_caller]
fn assert_right(project: &mut Fixture) {
    project.build_ok();
    assert_eq!(project.manifest("index")["t"]["parameters"]["required"], serde_json::json!(["right"]));
}

#[track_caller]
fn check(specifier: &str, files: &[(&str, &str)]) {
    assert_right(&mut project(specifier, files));
}

#[test]
fn relative_imports_try_extensions_in_tscs_order() {
    check("../x.js", &[("src/x.ts", RIGHT), ("src/x.d.ts", WRONG), ("src/x.js", "")]);
    check("../x", &[("src/x.d.ts", RIGHT), ("src/x/index.ts", WRONG)]);
    check("../x/", &[("src/x.ts", WRONG), ("src/x/index.tsx", RIGHT)]);
    check("../x.mjs", &[("src/x.d.mts", RIGHT), ("src/x.ts", WRONG)]);
    check("../x.types", &[("src/x.types.ts", RIGHT), ("src/x.ts", WRONG)]);
    check("..", &[("src/index.ts", RIGHT)]);
    check(
        "../x",
        &[("src/x/package.json", r#"{ "types": "t.d.ts" }"#), ("src/x/t.d.ts", RIGHT), ("src/x/index.ts", WRONG)],
    );
    check(
        "../x",
        &[("tsconfig.json", r#"{ "compilerOptions": { "rootDirs": ["src", "gen"] } }"#), ("gen/x.ts", RIGHT)],
    );
}

#[test]
fn paths_take_the_longest_prefix_and_fall_through() {
    let tsconfig = r#"{ "compilerOptions": { "paths": { "@/*": ["./a/*"], "@/deep/*": ["./none/*", "./b/*"] } } }"#;
    check("@/deep/x", &[("tsconfig.json", tsconfig), ("a/deep/x.ts", WRONG), ("b/x.ts", RIGHT)]);
    check("lib/x", &[("tsconfig.json", r#"{ "compilerOptions": { "baseUrl": "src" } }"#), ("src/lib/x.ts", RIGHT)]);
}

#[test]
fn extends_chains_reach_packages_and_later_bases_win() {
    let paths = |target: &str| format!(r#"{{ "compilerOptions": {{ "paths": {{ "x": ["{target}"] }} }} }}"#);
    check(
        "x",
        &[
            ("tsconfig.json", r#"{ "extends": ["./config/first", "@acme/tsconfig/base.json"] }"#),
            ("config/first.json", &paths("./x.ts")),
            ("config/x.ts", WRONG),
            ("node_modules/@acme/tsconfig/package.json", "{}"),
            ("node_modules/@acme/tsconfig/base.json", &paths("${configDir}/x.ts")),
            ("x.ts", RIGHT),
        ],
    );
    check(
        "x",
        &[
            ("tsconfig.json", r#"{ "extends": "./config/base" }"#),
            ("config/base.json", &paths("./x.ts")),
            ("config/x.ts", RIGHT),
            ("x.ts", WRONG),
        ],
    );
    let solution = r#"{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }"#;
    check("x", &[("tsconfig.json", solution), ("tsconfig.app.json", &paths("./x.ts")), ("x.ts", RIGHT)]);
}

#[test]
fn packages_resolve_by_exports_types_and_conditions() {
    let with = |manifest: &str, specifier, more: &[(&str, &str)]| {
        let files = [
            ("node_modules/p/package.json", manifest),
            ("node_modules/p/right.d.ts", RIGHT),
            ("node_modules/p/index.d.ts", WRONG),
        ];
        check(specifier, &[&files, more].concat());
    };
    with(r#"{ "types": "right.d.ts" }"#, "p", &[]);
    with(r#"{ "exports": { "./sub/*": { "types": "./*.d.ts" } } }"#, "p/sub/right", &[]);
    with(r#"{ "exports": { "require": "./index.js", "import": "./right.js" } }"#, "p", &[]);
    let commonjs = [("package.json", "{}"), ("tsconfig.json", r#"{ "compilerOptions": { "module": "nodenext" } }"#)];
    with(r#"{ "exports": { "import": "./index.js", "require": "./right.js" } }"#, "p", &commonjs);
    let custom = [("tsconfig.json", r#"{ "compilerOptions": { "customConditions": ["source"] } }"#)];
    with(r#"{ "exports": { "source": "./right.d.ts", "types": "./index.d.ts" } }"#, "p", &custom);
    check("p", &[("node_modules/p/index.js", ""), ("node_modules/@types/p/index.d.ts", RIGHT)]);
    check("#x", &[("package.json", r##"{ "imports": { "#x": "./src/x.js" } }"##), ("src/x.ts", RIGHT)]);
}

#[test]
fn barrels_may_be_circular_and_an_own_export_wins() {
    let barrel = "export * from './a'\nexport * from './b'";
    check("../index", &[("src/index.ts", barrel), ("src/a.ts", "export * from './index'"), ("src/b.ts", RIGHT)]);
    let own = "export * from './a'\nexport type { Input } from './b'";
    check("../index", &[("src/index.ts", own), ("src/a.ts", WRONG), ("src/b.ts", RIGHT)]);
}

#[cfg(unix)]
#[test]
fn a_linked_package_resolves_its_own_imports_from_its_real_folder() {
    let mut project = project(
        "@acme/contracts",
        &[
            ("packages/contracts/package.json", r#"{ "exports": "./src/index.ts" }"#),
            ("packages/contracts/src/index.ts", "export * from 'dep'"),
            ("packages/node_modules/dep/index.d.ts", RIGHT),
            ("node_modules/dep/index.d.ts", WRONG),
            ("node_modules/@acme/.keep", ""),
        ],
    );
    std::os::unix::fs::symlink("../../packages/contracts", project.root.join("node_modules/@acme/contracts")).unwrap();
    assert_right(&mut project);
}

#[test]
fn imports_that_no_input_reaches_are_never_resolved() {
    check(
        "../x",
        &[
            ("src/x.ts", &format!("import {{ a }} from 'not-installed'\nexport * from './broken'\n{RIGHT}")),
            ("src/broken.ts", "("),
        ],
    );
}

#[test]
fn a_package_imports_its_own_sources_rather_than_their_output() {
    let manifest = r##"{
        "name": "@acme/app",
        "imports": { "#*": "./other/*.js", "#types/*": "./dist/types/*.js" },
        "exports": { ".": { "require": "./other/x.js", "types": "./dist/types/x.d.ts" } }
    }"##;
    let tsconfig = r#"{ "compilerOptions": { "rootDir": "src", "outDir": "dist" } }"#;
    let files = [("package.json", manifest), ("tsconfig.json", tsconfig), ("src/types/x.ts", RIGHT)];
    for specifier in ["#types/x", "@acme/app"] {
        check(specifier, &files);
        check(specifier, &[&files[..], &[("dist/types/x.d.ts", WRONG)]].concat());
    }
    check("#types/built", &[&files[..], &[("dist/types/built.d.ts", RIGHT)]].concat());
}

#[test]
fn a_malformed_manifest_is_named_as_the_cause() {
    for (specifier, path) in [("#x", "package.json"), ("p", "node_modules/p/package.json")] {
        let manifest = "{\n  \"imports\": { \"#x\": \"./x.ts\" },\n}";
        let build = project(specifier, &[(path, manifest), ("x.ts", RIGHT)]).build();
        let [report] = &build.diagnostics[..] else { panic!("{:?}", build.diagnostics) };
        let location = report.location.as_ref().unwrap();
        assert_eq!((report.code.as_str(), location.file.as_str(), location.line), ("syntax", path, Some(3)));
    }
}

#[test]
fn a_long_chain_of_re_exports_is_no_circle() {
    for form in ["export type { Input } from", "export * from"] {
        let chain = (0..1000).map(|at| (format!("src/t{at}.ts"), format!("{form} './t{}'", at + 1)));
        let chain: Vec<_> = chain.chain([("src/t1000.ts".into(), RIGHT.into())]).collect();
        check("../t0", &chain.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    }
}
