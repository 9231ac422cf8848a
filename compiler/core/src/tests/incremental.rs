//! Which queries an edit reruns, and which files it rewrites.

use super::Fixture;
use crate::Goal;

fn built() -> Fixture {
    let mut project = Fixture::new(
        r#"
//- /src/types/index.ts
export * from "./money.js"
export * from "./search.js"
//- /src/types/money.ts
export interface Money { cents: number }
export interface Refund { amount: Money }
export interface Unused { a: 1 }
export const helper = () => { return 1 }
//- /src/types/search.ts
export interface Search { query: string }
//- /src/app/pay/index.ts
export const workflow = async () => { return 1 }
//- /src/app/pay/tools/refund.ts
import type { Refund } from "../../../types"
export default (input: Refund) => { return 1 }
//- /src/app/find/index.ts
export const workflow = 1
//- /src/app/find/tools/search.ts
import type { Search } from "../../../types"
export default (input: Search) => { return 1 }
"#,
    );
    project.build_ok();
    assert_eq!(project.reran("tool").len(), 2);
    project
}

const REFUND: &str = "src/app/pay/tools/refund.ts";

#[test]
fn editing_a_function_body_recomputes_no_schema() {
    let mut project = built();
    for path in [REFUND, "src/types/money.ts", "src/app/pay/index.ts"] {
        project.replace(path, "return 1", "const two = 2\n  return two");
        let build = project.build_ok();
        assert_eq!((build.changed, build.written), (vec![path.to_owned()], vec![]));
        assert!(project.reran("tool").is_empty());
    }
}

#[test]
fn editing_a_type_recomputes_only_the_tools_that_reach_it() {
    let mut project = built();
    project.replace("src/types/money.ts", "cents:", "cents?:");
    assert_eq!(project.build_ok().written, [".b4/routes/pay/tools.json"]);
    assert_eq!(project.reran("tool"), [REFUND]);
}

#[test]
fn editing_adding_or_moving_a_neighbouring_type_recomputes_nothing() {
    let mut project = built();
    for (from, to) in
        [("a: 1", "a: 2, b: 3"), ("export interface Money", "\n\nexport type New = 1\nexport interface Money")]
    {
        project.replace("src/types/money.ts", from, to);
        project.build_ok();
        assert!(project.reran("tool").is_empty(), "{to}");
    }
}

#[test]
fn adding_a_tool_compiles_only_that_tool() {
    let mut project = built();
    project.write("src/app/pay/tools/void.ts", "export default () => 1");
    project.build_ok();
    assert_eq!(project.reran("tool"), ["src/app/pay/tools/void.ts"]);
}

#[test]
fn a_tool_follows_the_files_that_an_edit_makes_it_read() {
    let mut project = built();
    project.replace(REFUND, "Refund", "Search");
    project.build_ok();
    project.replace("src/types/search.ts", "query", "words");
    assert_eq!(project.build_ok().written, [".b4/routes/find/tools.json", ".b4/routes/pay/tools.json"]);
}

#[test]
fn a_file_that_nobody_imports_can_change_a_type() {
    let mut project = built();
    project.write("src/extra.ts", "export {}");
    project.build_ok();
    project
        .write("src/extra.ts", "export {}\ndeclare module './types/search.js' { interface Search { page?: number } }");
    project.build_ok();
    assert!(project.read(".b4/routes/find/tools.json").contains("page"));
}

#[test]
fn a_syntax_error_in_a_body_is_left_to_check_and_build() {
    for path in [REFUND, "src/types/money.ts", "src/app/pay/index.ts"] {
        let mut project = built();
        project.replace(path, "return 1", "return = 1");
        project.build_ok();
        assert!(!project.driver.build(Goal::WATCH).has_errors());
        for goal in [Goal::CHECK, Goal::BUILD] {
            let errors = project.diagnostics(goal);
            assert!(errors.contains("error[syntax]") && errors.contains(path), "{errors}");
        }
    }
}

#[test]
fn a_declaration_file_is_parsed_only_for_a_name_that_it_declares() {
    let mut project = built();
    project.write("src/one.d.ts", "interface One { one: 1 }");
    project.write("src/two.d.ts", "declare module 'two' { global { interface Two { two: 2 } } }");
    project.write(REFUND, "export default (input: Two) => 1");
    project.build_ok();
    assert!(project.read(".b4/routes/pay/tools.json").contains("two"));
    assert_eq!(project.reran("outline"), ["src/two.d.ts"]);
}

#[test]
fn a_question_about_one_route_compiles_only_that_route() {
    let mut project = built();
    project.typegen_once();
    project.once(Goal::ROUTES);
    assert_eq!(project.driver.app_views().next().unwrap().routes().len(), 2);
    assert!(project.reran("outline").is_empty());
    project.once(Goal::INSPECT);
    project.driver.app_views().next().unwrap().route("/pay").unwrap().explain(None).unwrap();
    assert_eq!(project.reran("tool"), [REFUND]);
}

#[test]
fn tools_that_cannot_be_read_leave_the_artifacts_alone() {
    let mut project = Fixture::new("//- /vendor/t.ts\nexport default () => 1\n//- /src/tools/notes.md\n");
    let link = project.root.join("src/tools/t.ts");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../vendor/t.ts", link).unwrap();
    #[cfg(windows)]
    std::os::windows::fs::symlink_file("../../vendor/t.ts", link).unwrap();
    project.build_ok();
    let before = project.artifacts();
    project.remove("vendor/t.ts");
    assert!(project.typegen_once().has_errors());
    assert_eq!(project.artifacts(), before);
}

#[test]
fn a_shared_constant_recomputes_its_tools_only_when_it_may_change() {
    let tool = "import { TEXTS } from '../texts.js'\nimport { wrap } from '../wrap.js'\n\
        export const description = TEXTS.a\nexport default wrap(async (input: {}) => { return 1 })\n";
    let mut project = Fixture::new(&format!(
        "//- /src/texts.ts\nexport const TEXTS = {{ a: 'A.' }}\nconsole.log(1)\n\
         //- /src/wrap.ts\nexport const wrap = <I, R>(run: (input: I) => R): ((input: I) => R) => run\n\
         //- /src/other.ts\nimport {{ TEXTS }} from './texts.js'\nexport const show = () => 1\n\
         //- /src/tools/a.ts\n{tool}"
    ));
    project.build_ok();
    for (path, from, to) in [
        ("src/texts.ts", "console.log(1)", "// A comment.\nconsole.log(TEXTS)"),
        ("src/other.ts", "=> 1", "=> load(TEXTS.a)"),
        ("src/tools/a.ts", "return 1", "return TEXTS"),
    ] {
        project.replace(path, from, to);
        project.build_ok();
        assert!(project.reran("tool").is_empty(), "{to}");
    }
    project.replace("src/other.ts", "TEXTS.a", "TEXTS");
    assert_eq!(project.check_codes(), ["unknown-description"]);
}

/// Types in another file are worked out once and copied, and those in the tool's own file are not.
#[test]
fn a_shared_type_gives_the_same_bytes_as_the_tools_own() {
    let types = r#"
/** How urgent. */
export type Level = "low" | "high"
export enum Colour { /** Warm. */ Red = "red", Blue = "blue" }
/** An amount. */
export interface Money { /** @minimum 0 */ cents: number; level?: Level | null }
export type Tree = { children: Tree[]; price: Money }
export type Id = string & { __brand: "id" }
/** @minLength 2 */
export type Code = string
"#;
    let tool = r#"
export default (input: {
  /** Its own words. */ level: Level; plain?: Level; colours: Colour[]; total: Money; maybe: Money | null
  tree: Tree; forest: Tree[] | null; id: Id; codes: Record<string, Code>; pair: [Code, Money]; part: Partial<Money>
}) => 1
"#;
    let manifest = |files: String| {
        let mut project = Fixture::new(&format!("//- /src/app/a/index.ts\nexport const workflow = 1\n{files}"));
        project.build_ok();
        project.read(".b4/routes/a/tools.json")
    };
    let import = "import type { Level, Colour, Money, Tree, Id, Code } from '../../../types'";
    let own = manifest(format!("//- /src/app/a/tools/t.ts{types}{tool}"));
    assert!(own.contains("How urgent.") && own.contains("$defs") && own.contains("minLength"), "{own}");
    assert_eq!(manifest(format!("//- /src/types.ts{types}//- /src/app/a/tools/t.ts\n{import}{tool}")), own);
}

#[test]
fn a_private_function_counts_only_for_the_tool_that_calls_it() {
    let helper =
        "function words(count: number) {\n  return `Up to ${count}.`\n}\nexport default async () => words(1)\n";
    let mut project = Fixture::new(&format!(
        "//- /src/tools/idle.ts\n{helper}//- /src/tools/used.ts\nexport const description = words(3)\n{helper}"
    ));
    project.build_ok();
    for path in ["src/tools/idle.ts", "src/tools/used.ts"] {
        project.replace(path, "count: number", "_: number, count = 5");
    }
    project.build_ok();
    assert_eq!(project.reran("tool"), ["src/tools/used.ts"]);
    assert_eq!(project.manifest("index")["used"]["description"], "Up to 5.");
    project.replace("src/tools/used.ts", "_: number", "_: :");
    assert!(project.diagnostics(Goal::TYPEGEN).contains("error[syntax]"));
}

#[test]
fn a_change_is_seen_through_a_barrel_outside_the_tsconfig() {
    let mut project = Fixture::new(
        "//- /tsconfig.json\n{ \"include\": [\"src\"] }\n//- /lib/index.ts\nexport * from './texts'\n\
         //- /lib/texts.ts\nexport const TEXTS = { a: 'A.' }\n//- /src/other.ts\nimport { TEXTS } from '../lib'\nTEXTS.a\n\
         //- /src/tools/a.ts\nimport { TEXTS } from '../../lib/texts'\nexport const description = TEXTS.a\nexport default () => 1\n",
    );
    project.build_ok();
    project.replace("src/other.ts", "TEXTS.a", "TEXTS.a = 'B.'");
    assert_eq!(project.check_codes(), ["unknown-description"]);
}
