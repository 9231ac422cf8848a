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
    let auth = "export default defineAuth({ authenticate })";
    let middleware = "export default defineMiddleware(check)";
    for (path, text, expected) in [
        ("b4.config.js", rules, Some("bad-rule")),
        ("src/b4.config.ts", rules, Some("bad-rule")),
        ("b4.config.ts", "export default () => ({ permissions: load() })", Some("bad-rule")),
        ("b4.config.ts", "export default { mode: 'non-interactive' }", Some("idle-rule")),
        ("b4.config.ts", "export default { outputSchema: true }", Some("idle-setting")),
        ("b4.config.ts", "export default { model, bash: {}, build: {}, env: '', server: {}, approvals: {} }", None),
        ("src/auth.js", auth, Some("idle-setting")),
        ("src/auth/index.ts", auth, Some("idle-setting")),
        ("src/auth/index.ts", "export const hash = () => 1", None),
        ("src/app/middleware.ts", middleware, Some("idle-setting")),
        ("src/middleware.js", middleware, None),
        (
            "src/tools/a.ts",
            "export const needsApproval = true\n/** A. */\nexport default () => 1",
            Some("ignored-export"),
        ),
        ("src/tools/a.ts", "export const needsApproval = () => true\n/** A. */\nexport default () => 1", None),
        (".b4/permissions.json", r#"{ "deny": { "tool": ["pya"] } }"#, Some("idle-rule")),
        (".b4/permissions.json", r#"{ "allow": { "tool": ["gone"] } }"#, None),
    ] {
        assert_eq!(codes(&[&format!("//- /{path}\n{text}\n")]), Vec::from_iter(expected), "{path}: {text}");
    }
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
fn a_subagent_that_escapes_its_parents_gate() {
    let gates = "tools: { approve: ['pay'], constrain: { refund: () => true, runBash: () => true } }";
    assert_snapshot!(
        project(&[
            "//- /workspace/a.txt\n",
            &agent_route("a", "", gates),
            &agent_route("a/subagents/free", "", "tools: { allow: ['runBash'] }"),
            &agent_route("a/subagents/held", "", "tools: { deny: ['pay'], approve: ['refund'] }"),
        ])
        .diagnostics(Goal::CHECK)
    );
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
fn a_module_says_what_the_config_denies() {
    let cases = [
        ("{ deny: { tool: names(), bash: ['sudo'], memory: [] } }", Some(r#"["tool", "bash"]"#)),
        ("{ deny: load() }", Some(r#"["*"]"#)),
        ("{ allow: { tool: ['pay'] } }", None),
        ("load()", None),
    ];
    let mut project = project(&[&config("")]);
    for (permissions, keys) in cases {
        project.write("b4.config.ts", format!("export default {{ permissions: {permissions} }}"));
        project.restart();
        assert!(!project.build_entries(false).has_errors());
        let module = project.read(".b4/build/modules/index.ts");
        assert_eq!(module.lines().find_map(|line| line.strip_prefix("  configDenies: ")?.strip_suffix(',')), keys);
    }
}
