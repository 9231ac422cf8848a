//! A guard that is written takes effect, or `check` says why not.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Fixture, agent_route, tool_files};
use crate::Goal;

fn project(files: &[&str]) -> Fixture {
    let mut project = Fixture::new(&(tool_files("src/tools", &["pay", "refund"]) + &files.concat()));
    project.build_ok();
    project
}

fn config(settings: &str) -> String {
    format!("//- /b4.config.ts\nimport {{ config }} from 'toolc'\nexport default config({{\n{settings}\n}})\n")
}

fn codes(files: &[&str]) -> Vec<String> {
    project(files).driver.build(Goal::CHECK).diagnostics.iter().map(|it| it.code.clone()).collect()
}

#[test]
fn the_rules_that_can_never_match_are_those_of_the_runtime() {
    let table: Vec<Value> = serde_json::from_str(include_str!("../../../../testdata/permissions/rules.json")).unwrap();
    for row in table {
        let key = row["key"].as_str().unwrap();
        for (list, in_config, stored) in [("sound", &[][..], 0), ("unsound", &["idle-rule", "bad-rule"], 2)] {
            for rule in row[list].as_array().unwrap() {
                let rules = json!({ "allow": { key: [rule] }, "deny": { key: [rule] } });
                assert_eq!(codes(&[&config(&format!("permissions: {rules}"))]), in_config, "{rules}");
                let file = format!("//- /.b4/permissions.json\n{rules}");
                assert_eq!(codes(&[&file]), vec!["idle-rule"; stored], "{rules}");
            }
        }
    }
}

#[test]
fn faults_of_rules() {
    let settings = "permission: {},
approve: ['pay'],
permissions: {
  mode: 'noninteractive',
  denied: {},
  allow: { tool: ['gone', 'runBash'], bash: 'ls' },
  deny: { tools: ['pay'], tool: ['refnud'], readFile: ['keys/', fromEnvironment()] },
}";
    let stored = "//- /.b4/permissions.json\n\u{feff}{ \"version\": 1,\r\n\"deny\": { \"writeFile\": [\"/é/*\"] } }";
    assert_snapshot!(project(&[&config(settings), stored]).diagnostics(Goal::CHECK));
}

#[test]
fn a_config_without_a_default_export_is_an_error_only_if_it_has_rules() {
    let named = |settings| codes(&[&format!("//- /b4.config.ts\nexport const settings = config({{ {settings} }})")]);
    assert_eq!(named("permissions: load()"), ["bad-rule"]);
    assert_eq!(named("appDir: 'src/app'"), ["idle-setting"]);
    assert!(codes(&["//- /b4.config.ts\nexport {}"]).is_empty());
}

#[test]
fn a_guard_where_nothing_reads_it_is_reported() {
    let rules = "export default { permissions: { deny: { tool: ['pay'] } } }";
    let auth = "import { defineAuth } from 'toolc'\nexport default defineAuth({ authenticate })";
    let middleware = "import { defineMiddleware } from 'toolc'\nexport default defineMiddleware(check)";
    for (path, text, expected) in [
        ("b4.config.js", rules, Some("bad-rule")),
        ("src/b4.config.ts", rules, Some("bad-rule")),
        ("b4.config.ts", "export default () => ({ permissions: load() })", Some("bad-rule")),
        ("b4.config.ts", "export default { mode: 'non-interactive' }", Some("idle-rule")),
        ("b4.config.ts", "export default { outputSchema: true }", Some("idle-setting")),
        ("b4.config.ts", "export default { model, bash: {}, build: {}, env: '', server: {}, approvals: {} }", None),
        ("src/auth.js", auth, Some("unloaded-guard")),
        ("auth.ts", auth, Some("unloaded-guard")),
        ("src/auth/index.ts", auth, Some("unloaded-guard")),
        ("src/login.ts", auth, Some("unloaded-guard")),
        ("src/lib/userAuth.ts", auth, Some("unloaded-guard")),
        ("src/auth.test.ts", auth, None),
        ("src/notes.ts", "import 'toolc'\n// defineAuth({})", None),
        ("src/lib/middleware.ts", &middleware.replace("toolc", "h3"), None),
        ("src/auth/index.ts", "export const hash = () => 1", None),
        ("src/app/middleware.ts", middleware, Some("unloaded-guard")),
        ("src/middleware.js", middleware, None),
        (".b4/permissions.json", r#"{ "deny": { "tool": ["pya"] } }"#, Some("idle-rule")),
        (".b4/permissions.json", r#"{ "allow": { "tool": ["gone"] } }"#, None),
    ] {
        assert_eq!(codes(&[&format!("//- /{path}\n{text}\n")]), Vec::from_iter(expected), "{path}: {text}");
    }
    let in_route = format!("//- /src/app/a/b/middleware.ts\n{middleware}");
    assert_eq!(codes(&[&agent_route("a/b", "", ""), &in_route]), ["unloaded-guard"]);
    assert!(
        codes(&[&format!("//- /src/auth.ts\nexport {{ default }} from './login'\n//- /src/login.ts\n{auth}")])
            .is_empty()
    );
    assert!(codes(&[&config(""), &format!("//- /b4.config.js\n{rules}")]).is_empty());
}

#[test]
fn a_stored_file_that_is_not_json_is_a_warning() {
    assert_eq!(codes(&["//- /.b4/permissions.json\n{ version: 1 }"]), ["idle-rule"]);
}

#[test]
fn misplaced_guards() {
    let settings = "
  approve: ['pay'],
  tool: lists(),
  scope: { deny: ['pay'] },
  permissions: {},
  temperature: 0,
  tools: { approve: [{ tool: 'pay', always: false }] },
";
    assert_snapshot!(
        project(&[
            &agent_route("a", "", settings),
            "//- /src/app/b/index.ts\nexport const agent = { model: 'm', tools: { approve: ['pay'] } }\n",
            "//- /src/app/c/index.ts\nexport default agent({ model: 'm' })\n",
            "//- /src/app/own-graph/index.ts\nexport const agent = { tools: [], invoke() {} }\n",
        ])
        .diagnostics(Goal::CHECK)
    );
}

#[test]
fn a_parents_gate_needs_no_warning_since_it_binds_the_child() {
    let gates = "tools: { approve: ['pay'], constrain: { refund: () => true } }";
    assert!(codes(&[&agent_route("a", "", gates), &agent_route("a/subagents/free", "", "")]).is_empty());
}

#[cfg(unix)]
#[test]
fn a_link_to_nothing_is_not_a_missing_file() {
    let in_app = ["b4.config.ts", "dawn.config.ts", "tsconfig.json", "src/tools", "src/auth.ts", "src/middleware.ts"];
    for path in in_app.into_iter().chain(["src/app/a/tools", "src/app/a/subagents", "src/app/index.ts"]) {
        let mut project = Fixture::new(&agent_route("a", "", ""));
        _ = std::fs::remove_file(project.root.join(path));
        std::os::unix::fs::symlink("gone", project.root.join(path)).unwrap();
        assert!(project.diagnostics(Goal::CHECK).contains("leads nowhere"), "{path}");
    }
}

#[test]
fn a_module_carries_its_gates_and_names_no_withheld_tool() {
    let settings = "delegation: { default: 'approve' },
        tools: { deny: ['refund'], approve: [{ tool: 'pay', allowAlways: false }], constrain: { refund: () => true } }";
    let mut project = project(&[&agent_route("a", "", settings), &agent_route("a/subagents/b", "", "")]);
    assert!(!project.build_entries(false).has_errors());
    let gates = r#"gates: { tools: { "pay": "approve-every-call", }, subagents: { "b": "approve", } },"#;
    assert!(project.read(".b4/build/modules/a.ts").contains(gates));
    assert!(!project.read(".b4/build/modules/a-subagents-b.ts").contains("gates"));
}

#[test]
fn a_module_lists_the_guards_of_the_app_as_they_change() {
    let rules = |permissions| format!("export default {{ permissions: {permissions} }}");
    let cases = [
        (
            "b4.config.ts",
            rules("{ deny: { tool: names(), bash: ['sudo'], memory: [] } }"),
            r#"guards: ["permissions.deny.tool", "permissions.deny.bash"],"#,
        ),
        ("b4.config.ts", rules("{ deny: load() }"), r#"guards: ["permissions.deny"],"#),
        ("b4.config.ts", rules("{ mode: 'non-interactive' }"), r#"guards: ["permissions.mode"],"#),
        ("b4.config.ts", rules("load()"), r#"guards: ["permissions.mode", "permissions.store", "permissions.deny"],"#),
        ("b4.config.ts", rules("{ mode: 'bypass', allow: { tool: ['pay'] } }"), ""),
        (".b4/permissions.json", r#"{ "deny": { "tool": ["pay"] } }"#.into(), r#"storedDenies: { "tool": ["pay"], },"#),
        (".b4/permissions.json", r#"{ "deny": { "tool": [] } }"#.into(), ""),
        ("src/middleware.ts", "export default () => 1".into(), r#"guards: ["middleware"],"#),
        ("src/auth.ts", "export default {}".into(), r#"guards: ["auth", "middleware"],"#),
    ];
    let mut project = project(&[&config("")]);
    for (path, text, expected) in cases {
        project.write(path, &text);
        assert!(!project.driver.build(Goal::BUILD).has_errors());
        let module = project.read(".b4/build/modules/index.ts");
        let line = module.lines().find(|line| line.starts_with("  guards") || line.starts_with("  storedDenies"));
        assert_eq!(line.unwrap_or_default().trim(), expected, "{text}");
    }
}
