//! The full wording of the diagnostics that `typegen` gives.

use insta::assert_snapshot;

use super::Fixture;
use crate::Goal;

fn errors(text: &str) -> String {
    Fixture::new(text).diagnostics(Goal::TYPEGEN)
}

const TOOL: &str = "//- /src/tools/t.ts\nexport default () => 1\n";

#[test]
fn one_cause_is_reported_once_with_the_tools_that_it_affects() {
    let tool = |name| {
        format!(
            "//- /src/tools/{name}.ts\nimport type {{ Money }} from '../money'\nexport default (input: {{ lines: {{ 'net total': Money }}[] }}) => 1\n"
        )
    };
    let tools: String = ["a", "b", "c", "d", "e", "f", "g"].map(tool).concat();
    assert_snapshot!(errors(&format!("//- /src/money.ts\nexport interface Money {{\n  cents: bigint\n}}\n{tools}")));
}

#[test]
fn faults_of_tools() {
    let text = errors(
        r#"
//- /src/tools/circular.ts
type A = B
type B = A
export default (input: { a: A }) => 1
//- /src/tools/constraint.ts
export default (input: { /** @minimum many */ n: number }) => 1
//- /src/tools/declined.ts
export default wrap((input: { a: 1 }) => 1)
declare const wrap: any
//- /src/tools/description.ts
export const description = `Uses ${process.env.MODEL}`
export default () => 1
//- /src/tools/import.ts
import type { Input } from "./gone.js"
export default (input: Input) => 1
//- /src/tools/name.ts
export default (input: { a: Unheard }) => 1
//- /src/tools/root.ts
export default (input: string) => 1
//- /src/tools/shape.ts
export const run = () => 1
//- /src/tools/syntax.ts
export default (input: { a: }) => 1
"#,
    );
    assert_snapshot!(text);
}

#[test]
fn faults_of_routes() {
    let workflow = "export const workflow = 1";
    let routes = ["(one)/x", "(two)/x", "a/b", "a-b", "[..]", "[id]/[id]"]
        .map(|it| format!("//- /src/app/{it}/index.ts\n{workflow}\n"));
    let kinds = format!(
        "//- /src/app/none/index.ts\nexport default {{}}\n//- /src/app/two/index.ts\n{workflow}\nexport const graph = 2\n"
    );
    assert_snapshot!(errors(&(routes.concat() + &kinds)));
}

#[test]
fn faults_of_settings() {
    let cases = [
        "//- /tsconfig.json\n{ \"compilerOptions\": { \"strict\": true \"x\": 1 } }",
        "//- /tsconfig.json\n{ \"extends\": \"@acme/gone\" }",
        "//- /tsconfig.json\n{ \"extends\": \"./base\" }\n//- /base.json\n{ \"extends\": \"./tsconfig.json\" }",
        "//- /tsconfig.json\n{ \"compilerOptions\": { \"paths\": { \"x\": \"./x\" } } }",
        "//- /b4.config.ts\nexport default { appDir: process.env.DIR ?? 'src/app' }",
        "//- /b4.config.ts\nexport default { appDir: 'routes' }",
        "//- /b4.config.ts\nexport default { appDir: 1 }",
    ];
    let all: Vec<_> = cases.iter().map(|case| errors(&format!("{TOOL}{case}"))).chain([errors("")]).collect();
    assert_snapshot!(all.join("\n\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn faults_of_files() {
    use std::os::unix::ffi::OsStrExt;

    let mut project = Fixture::new(TOOL);
    let tools = project.root.join("src/tools");
    project.write("src/tools/binary.ts", [0x89, b'P', b'N', b'G', 0xff, 0]);
    project.write("src/tools/deep.ts", format!("export default {}", "[".repeat(200_000)));
    std::fs::File::create(tools.join("huge.ts")).unwrap().set_len(40 << 20).unwrap();
    std::fs::write(tools.as_std_path().join(std::ffi::OsStr::from_bytes(b"caf\xe9.ts")), "").unwrap();
    std::os::unix::fs::symlink("loop.ts", tools.join("loop.ts")).unwrap();
    assert_snapshot!(project.diagnostics(Goal::TYPEGEN));
}

#[cfg(unix)]
#[test]
fn a_blocked_output_folder_is_reported_once_and_recovers() {
    let mut project = Fixture::new(&format!("{TOOL}//- /.b4\n"));
    assert_snapshot!(project.diagnostics(Goal::TYPEGEN));
    project.remove(".b4");
    project.build_ok();
    assert_eq!(project.tool_names("index"), ["t"]);
}

#[cfg(unix)]
#[test]
fn users_text_cannot_steer_the_terminal() {
    let mut project = Fixture::new(
        "//- /src/tools/a\u{1b}[2J.ts\nexport default (input: { '\u{1b}]0;x\u{7}': Date }) => 1 // \u{1b}[31m\n",
    );
    let rendered = &project.build().diagnostics[0].rendered;
    assert!(
        ["\u{1b}[2J", "\u{1b}]", "\u{7}", "// \u{1b}"].iter().all(|escape| !rendered.contains(escape)),
        "{rendered:?}"
    );
}

#[test]
fn positions_follow_the_code_and_count_utf_16_units() {
    let mut project = Fixture::new("//- /src/tools/t.ts\nexport default (input: { '😀': Gone }) => 1");
    let position =
        |project: &mut Fixture| project.build().diagnostics[0].location.clone().map(|it| (it.line, it.column));
    assert_eq!(position(&mut project), Some((Some(1), Some(32))));
    project.replace("src/tools/t.ts", "export", "\n\nexport");
    assert_eq!(position(&mut project), Some((Some(3), Some(32))));
}
