//! Which queries an edit reruns, and which files it rewrites.

use super::Fixture;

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
