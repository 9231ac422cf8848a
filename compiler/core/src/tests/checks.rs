//! The full wording of the diagnostics that `check` adds. None of them stops `typegen`.

use insta::assert_snapshot;

use super::{Fixture, agent_route, tool_files};
use crate::Goal;

fn checks(files: &[&str]) -> String {
    let mut project = Fixture::new(&(tool_files("src/tools", &["refund", "send-mail"]) + &files.concat()));
    project.build_ok();
    project.diagnostics(Goal::CHECK)
}

#[test]
fn names_in_a_scope() {
    let scope = "tools: {
  allow: ['runBash', 'task'],
  deny: ['refnud', 'task', ...SHARED],
  approve: ['sendMail', { tool: 'task', allowAlways: false }],
  constrain: { unheard() {}, task: () => true },
}";
    assert_snapshot!(checks(&[
        &agent_route("a", "import { SHARED } from '../../lists.js'", scope),
        "//- /src/lists.ts\nexport const SHARED = ['others']\n",
        &agent_route("b", "", ""),
        &tool_files("src/app/b/tools", &["others"]),
    ]));
}

#[test]
fn only_and_patterns() {
    assert_snapshot!(checks(&[
        &agent_route("a", "", "tools: { only: ['crm_*', 'task'], constrain: { 're*': () => true } }"),
        &agent_route("b", "", "tools: { allow: ['refund'] }"),
        &agent_route("c", "", "tools: { only: ['refund'], approve: ['send-mail', 're*'], constrain: { refund() {} } }"),
        &agent_route("d", "", "tools: { only: [] }"),
        &agent_route("d/subagents/all", "", ""),
        &agent_route("d/subagents/chosen", "", "tools: { only: ['refund'] }"),
        &agent_route("e", "", "tools: { deny: ['*'] }"),
        &agent_route("e/subagents/child", "", "tools: { deny: ['send*'] }"),
        &agent_route("f", "", "only: ['refund'], tools: { only: 'refund' }"),
        &agent_route("g", "", "tools: { only: load() }"),
    ]));
}

#[test]
fn malformed_scopes() {
    let scope = "tools: {
  denny: ['refund'],
  allow: 'refund',
  deny: [1],
  approve: [true, { name: 'refund' }],
  constrain: { refund: 'no' },
}";
    assert_snapshot!(checks(&[&agent_route("a", "", scope), &agent_route("b", "", "tools: ['refund']")]));
}

#[test]
fn unknown_scopes() {
    assert_snapshot!(checks(&[
        &agent_route("a", "import { DENY } from '../../lists.js'", "tools: { deny: DENY }"),
        "//- /src/lists.ts\nexport const DENY = load()\n",
        &agent_route("b", "const DENY = ['refund']\nDENY.push('send-mail')", "tools: { deny: DENY }"),
        "//- /src/app/c/index.ts\nexport default makeAgent()\n",
    ]));
}

#[test]
fn reserved_names_and_clashes() {
    assert_snapshot!(checks(&[
        &agent_route("a", "", ""),
        &tool_files("src/app/a/tools", &["client_pick", "task", "writeTodos", "recall"]),
        "//- /src/app/a/plan.md\n//- /src/app/flow/index.ts\nexport const workflow = () => 1\n",
        &tool_files("src/app/flow/tools", &["client_pick", "task"]),
    ]));
}

#[test]
fn dawn_has_its_own_prefix_and_fewer_rules() {
    let files = [agent_route("a", "", "tools: { deny: ['x'] }"), tool_files("src/tools", &["client_pick"])].concat();
    let mut project = Fixture::new(&(files + "//- /dawn.config.ts\nexport default {}\n//- /package.json\n{}"));
    assert_eq!(project.check_codes(), ["DAWN_E1001"]);
}

#[test]
fn faults_of_subagents() {
    let imports = "import b from '../b/index.js'\nimport c from '../c/index.js'\nimport twin from '../d/index.js'";
    let subagents = "subagents: {
  'bad name': c,
  first: b,
  second: b,
  taken: c,
  twin,
  inline: agent({}),
  plain: { model: 'm' },
}";
    assert_snapshot!(checks(&[
        &agent_route("a", imports, subagents),
        &["b", "c", "d", "a/subagents/taken", "a/subagents/x.y"].map(|dir| agent_route(dir, "", "")).concat(),
        "//- /src/app/e/index.ts\nexport { default } from '../d/index.js'\n",
        "//- /src/app/a/subagents/flow/index.ts\nexport const workflow = () => 1\n",
    ]));
}

#[test]
fn faults_of_delegation() {
    let imports = ["b", "c", "d", "e", "f"].map(|name| format!("import {name} from '../{name}/index.js'\n")).concat();
    let settings = "subagents: { b, c, d, e, finder: f }, delegation: {
  default: 'constrain',
  rule: {},
  rules: {
    b: { action: 'aprove' },
    c: { action: 'deny', reason: 1 },
    d: { action: 'constrain' },
    e: { action: 'allow', reason: 'why' },
    findr: 'deny',
    child: { action: 'deny' },
  },
}";
    let others = ["b", "c", "d", "e", "f", "a/subagents/child"].map(|dir| agent_route(dir, "", "")).concat();
    assert_snapshot!(checks(&[&agent_route("a", &imports, settings), &others]));
}

#[test]
fn warnings_about_approvals_and_leaks() {
    let parent = "tools: {
  deny: [
    'refund',
    'writeFile',
  ],
  approve: [
    'refund',
    'editFile',
    'remember',
    { tool: 'send-mail', allowAlways: false },
    { tool: 'recall' },
  ],
  constrain: { 'send-mail': () => true },
}";
    assert_snapshot!(checks(&[
        &agent_route("a", "", parent),
        &agent_route("b", "", "tools: { deny: ['refund', 'writeFile'], approve: ['refund', 'editFile'] }"),
        &agent_route("a/subagents/leaky", "", "tools: { approve: ['writeTodos'] }"),
        &agent_route("a/subagents/denying", "", "tools: { deny: ['refund'] }"),
        &agent_route("a/subagents/shadowing", "", ""),
        &tool_files("src/app/a/subagents/shadowing/tools", &["refund"]),
        "//- /src/app/a/memory.ts\n//- /src/app/a/subagents/leaky/plan.md\n//- /workspace/x\n",
        "//- /b4.config.ts\nexport default { memory: { writes: 'ask' } }\n",
    ]));
}

#[test]
fn exports_of_tools() {
    assert_snapshot!(checks(&[r#"//- /src/tools/fields.ts
export const display = {
  icon: "serach",
  running: "Searching",
  finished: () => "Done",
}
export const returnDirect = "yes"
export default () => 1
//- /src/tools/whole.ts
export const display = () => "Searching"
export const description = "Does it."
export default () => 1
//- /src/tools/valid.ts
const label = () => "Done"
export const display = { ...more, icon: "web", running: make(), done: label, failed() {}, sources: undefined }
export const returnDirect = process.env.DIRECT === "1"
/** Does it. */
export default () => 1
"#]));
}

#[test]
fn what_keeps_an_app_from_loading() {
    assert_snapshot!(checks(&[
        "//- /package.json\n{ \"type\": \"commonjs\" }\n",
        "//- /src/middleware.ts\nexport const guard = () => 1\n//- /src/auth.ts\nexport {}\n",
    ]));
}

#[test]
fn asking_for_a_route_that_is_not_there() {
    let mut project = Fixture::new(&(agent_route("support", "", "") + &agent_route("shop", "", "")));
    assert_snapshot!(["/suport", "/x"].map(|it| project.try_explain(it, None).unwrap_err()).join("\n\n"));
}

#[test]
fn the_watcher_follows_a_tools_exports() {
    let mut project = Fixture::new("//- /src/tools/t.ts\nexport default () => 1\n");
    let mut after = |from, to| {
        project.replace("src/tools/t.ts", from, to);
        project.driver.build(Goal::WATCH).diagnostics.iter().map(|it| it.code.clone()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(after("1", "2"), "no-description");
    assert_eq!(after("export", "/** Does it. */ export"), "");
    assert_eq!(after("/**", "export const returnDirect = 1\n/**"), "B4_E5002");
    assert_eq!(after("= 1", "= true"), "");
}
