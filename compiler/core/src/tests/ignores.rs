//! `// toolc-ignore CODE` comments.

use super::{Fixture, agent_route};
use crate::{Build, Goal};

const TOOL: &str = "src/tools/a.ts";

/// Each diagnostic as `file:line code`.
fn places(build: &Build) -> Vec<String> {
    let place = |it: &crate::Location| format!("{}:{}", it.file, it.line.unwrap_or(0));
    build.diagnostics.iter().map(|it| format!("{} {}", place(it.location.as_ref().unwrap()), it.code)).collect()
}

fn check(files: &str) -> Vec<String> {
    places(&Fixture::new(files).driver.build(Goal::CHECK))
}

#[test]
fn a_comment_accepts_the_warning_and_keeps_the_description() {
    let doc = "/** A count. @min 1 */";
    for field in [
        format!("// toolc-ignore ignored-tag\n{doc}\ncount: number"),
        format!("{doc}\n// toolc-ignore ignored-tag: another generator reads it\ncount: number"),
        format!("{doc}\ncount: number // toolc-ignore ignored-tag -- é"),
        format!("{doc} /* toolc-ignore ignored-tag */ count: number"),
    ] {
        let text = format!("/** Counts. */\n// a remark\nexport default (input: {{\n{field}\n}}) => 1\n");
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let mut project = Fixture::new(&format!("//- /{TOOL}\n{text}"));
            project.build_ok();
            let tool = &project.manifest("index")["a"];
            assert_eq!(tool["parameters"]["properties"]["count"]["description"], "A count.", "{text}");
            assert_eq!(project.check_codes(), [""; 0]);
            project.replace(TOOL, "toolc-ignore", "other");
            assert_eq!(project.check_codes(), ["ignored-tag"]);
        }
    }
}

#[test]
fn it_accepts_only_its_own_code_on_its_own_line() {
    let found = check(
        "//- /src/tools/a.ts
const text = `
// toolc-ignore no-description
`; export default (input: {
  // toolc-ignore ignored-tag
  /** @min 1 */ a: number
  /** @min 1 */ b: number
  /** @min 1 */ c: number // toolc-ignore bad-context
}) => text",
    );
    let expected = ["3 no-description", "6 ignored-tag", "7 ignored-tag", "7 idle-ignore"];
    assert_eq!(found, expected.map(|it| format!("{TOOL}:{it}")));
}

#[test]
fn the_wording() {
    let route = agent_route("r", "// toolc-ignore approved-but-withheld", "tools: { deny: ['a'], approve: ['a'] }");
    let mut project = Fixture::new(&format!(
        "{route}//- /src/tools/a.ts
// toolc-ignore
// toolc-ignore no-descripton
// toolc-ignore not-json, B4_E5002
// toolc-ignore no-description
/**
 * Does it.
 * toolc-ignore bad-context
 */
export default () => 1"
    ));
    insta::assert_snapshot!(project.diagnostics(Goal::CHECK));
}

#[test]
fn an_error_stands_and_no_comment_is_called_idle_beside_it() {
    let tool = "// toolc-ignore no-description, not-json\nexport default (input: { at: Date }) => 1";
    assert_eq!(check(&format!("//- /{TOOL}\n{tool}")), [format!("{TOOL}:1 bad-ignore"), format!("{TOOL}:2 not-json")]);
}

#[test]
fn a_warning_about_a_guard_stands_even_if_its_code_has_other_uses() {
    let mut project = Fixture::new(
        "//- /dawn.config.ts\nexport default {}
//- /src/auth.ts\n// toolc-ignore left-out\nexport const user = 1
//- /src/tools/a.ts
export default {
  description: 'Does it.', inputSchema: { type: 'object' }, execute: () => 1,
  needsAproval: true, // toolc-ignore ignored-export
  toModelOutput: 1, // toolc-ignore ignored-export
}",
    );
    let expected =
        ["auth.ts:0 left-out", "auth.ts:1 idle-ignore", "tools/a.ts:3 ignored-export", "tools/a.ts:3 idle-ignore"];
    assert_eq!(places(&project.driver.build(Goal::BUILD)), expected.map(|it| format!("src/{it}")));
}

#[test]
fn a_comment_is_idle_only_for_a_goal_that_looks_for_its_code() {
    let codes = ["ignored-tag", "no-description", "left-out", "provider-caveat", "incomplete-tool"];
    let comments = codes.map(|code| format!("// toolc-ignore {code}\n")).concat();
    let mut project = Fixture::new(&format!("//- /{TOOL}\n{comments}/** Does it. */\nexport default () => 1"));
    for (goal, idle) in [(Goal::TYPEGEN, 1), (Goal::CHECK, 2), (Goal::WATCH, 2), (Goal::BUILD, 3), (Goal::ROUTES, 0)] {
        let expected = Vec::from_iter((1..=idle).map(|line| format!("{TOOL}:{line} idle-ignore")));
        assert_eq!(places(&project.driver.build(goal)), expected, "{goal:?}");
    }
}

#[test]
fn outside_the_app_only_the_whole_workspace_calls_a_comment_idle() {
    let files = "//- /apps/one/package.json\n{ \"type\": \"module\" }
//- /apps/one/b4.config.ts\nexport default { outputSchema: true } // toolc-ignore idle-setting
//- /apps/one/src/tools/a.ts
import type { Used } from '../../../../shared'\n/** Does it. */\nexport default (input: Used) => 1
//- /shared.ts
export interface Used { /** @min 1 */ a: number } // toolc-ignore ignored-tag
export interface Other { /** @min 1 */ a: number } // toolc-ignore ignored-tag";
    let mut one = Fixture::with(files, |options| options.cwd.push("apps/one"));
    assert_eq!(one.check_codes(), [""; 0]);
    let mut all = Fixture::with(files, |options| options.workspace = true);
    assert_eq!(places(&all.driver.build(Goal::CHECK)), ["shared.ts:2 idle-ignore"]);
}

#[test]
fn edits_of_a_shared_comment_give_what_a_clean_build_gives() {
    let tool = "import type { Page } from '../page'\n/** Does it. */\nexport default (input: Page) => 1\n";
    let files = format!("//- /src/tools/a.ts\n{tool}//- /src/tools/b.ts\n{tool}//- /src/page.ts\n");
    let (mut live, mut stored) = (Fixture::new(&files), Fixture::new(&files));
    let comment = "// toolc-ignore ignored-tag";
    for (first, second, expected) in [
        ("", "", &["2 ignored-tag"][..]),
        (comment, "", &[]),
        (comment, "", &[]),
        ("", comment, &["2 ignored-tag", "3 idle-ignore"]),
        (comment, comment, &["3 idle-ignore"]),
        (comment, "", &[]),
        ("", "", &["2 ignored-tag"]),
    ] {
        let page = format!("export interface Page {{\n/** @min 1 */ size: number {first}\nfrom: number {second}\n}}");
        let expected = Vec::from_iter(expected.iter().map(|it| format!("src/page.ts:{it}")));
        live.write("src/page.ts", &page);
        stored.write("src/page.ts", &page);
        assert_eq!(places(&live.build()), expected, "{page}");
        assert_eq!(places(&stored.typegen_once()), expected, "{page}");
    }
}
