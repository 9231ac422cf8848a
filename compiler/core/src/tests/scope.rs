//! The rules by which a route gets its tools and its subagents.

use serde_json::Value;

use super::{Fixture, agent_route, tool_files};
use crate::{Dispatch, Gate, Goal, ModuleHome, Origin, Role, Withholding};

const WORKSPACE: &str = "//- /workspace/notes.txt\n";
const CHILD: &str = "/a/subagents/child";

fn app(settings: &str, more: &str) -> Fixture {
    Fixture::new(&[&tool_files("src/tools", &["pay", "read"]), &agent_route("a", "", settings), more].concat())
}

fn with_child(parent: &str, child: &str, more: &str) -> Fixture {
    app(parent, &(agent_route("a/subagents/child", "", child) + more))
}

#[test]
fn each_marker_turns_on_its_capability_tools() {
    for (marker, tools) in [
        ("", ""),
        ("//- /src/app/a/plan.md\n", " writeTodos"),
        ("//- /src/app/a/skills/one/SKILL.md\n", " readSkill"),
        ("//- /src/app/a/skills/-bad/SKILL.md\n//- /src/app/a/skills/empty/other.md\n", ""),
        (WORKSPACE, " readFile writeFile editFile listDir runBash"),
        ("//- /b4.config.ts\nexport default { sandbox: make() }", " readFile writeFile editFile listDir runBash"),
        ("//- /src/app/a/memory.ts\n", " remember recall"),
        ("//- /src/app/a/memory.ts\n//- /b4.config.ts\nexport default { memory: { writes: 'off' } }", " recall"),
        ("//- /src/app/plan.md\n//- /src/app/a/workspace/x\n", ""),
    ] {
        assert_eq!(app("", marker).offered("/a"), format!("pay read{tools}"), "{marker}");
    }
}

#[test]
fn only_agents_get_capability_tools() {
    let mut project = app("", "//- /src/app/flow/index.ts\nexport const workflow = () => 1\n//- /workspace/x\n");
    assert_eq!(project.offered("/flow"), "pay read");
}

#[test]
fn a_scope_withholds_what_the_runtime_would() {
    let table = include_str!("../../../../testdata/permissions/withholding.json");
    for row in serde_json::from_str::<Vec<Value>>(table).unwrap() {
        let authored: Vec<_> = row["authored"].as_str().unwrap().split(' ').collect();
        let route = agent_route("a", "", &format!("tools: {}", row["scope"]));
        let child = agent_route("a/subagents/child", "", "");
        let mut project = Fixture::new(&[&tool_files("src/tools", &authored), &route, &child, WORKSPACE].concat());
        for (role, column) in [(Role::Direct, "direct"), (Role::Dispatched, "dispatched")] {
            let tools = project.try_explain("/a", Some(role)).unwrap().tools;
            let mut offered: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
            offered.sort_unstable();
            assert_eq!(row[column], offered.join(" "), "{row}");
        }
    }
}

#[test]
fn a_pattern_means_what_it_does_to_the_runtime_and_must_match_a_tool() {
    let table = include_str!("../../../../testdata/permissions/patterns.json");
    let rows = serde_json::from_str::<Vec<Value>>(table).unwrap();
    for (row, list) in rows.iter().flat_map(|row| ["defer", "only", "deny", "approve"].map(|list| (row, list))) {
        let route = agent_route("a", "", &format!("tools: {{ {list}: [{}] }}", row["pattern"]));
        let tool = match row["name"].as_str().unwrap() {
            "task" => agent_route("a/subagents/child", "", ""),
            name => tool_files("src/tools", &[name]),
        };
        match Fixture::new(&(tool + &route)).try_explain("/a", None) {
            Ok(explanation) => {
                let found = explanation.tools.first().map(|tool| (tool.deferred, tool.gate == Gate::Approve));
                let expected = (list != "deny").then_some((list == "defer", list == "approve"));
                assert!(row["matches"] == true && found == expected, "{list}: {row}");
            }
            Err(error) => assert!(row["matches"] == false && error.contains(&format!("`tools.{list}` names")), "{row}"),
        }
    }
}

#[test]
fn explain_says_where_a_list_withholds() {
    let withheld = app("tools: {\nonly: ['p*'],\ndeny: ['*y'] }", "").explain("/a").withheld;
    let causes: Vec<_> = withheld.iter().map(|it| (it.reason, it.location.as_ref().unwrap().line)).collect();
    assert!(
        matches!(causes[..], [(Withholding::Denied(_), Some(5)), (Withholding::NotInOnly(_), Some(4))]),
        "{causes:?}"
    );
}

#[test]
fn a_pattern_follows_the_tools_that_come_and_go() {
    let mut project = app("tools: { only: ['r*'] }", "");
    assert_eq!(project.offered("/a"), "read");
    project.rename("src/tools/pay.ts", "src/tools/repay.ts");
    assert_eq!(project.offered("/a"), "read repay");
    project.remove("src/tools");
    assert!(project.try_explain("/a", None).unwrap_err().contains("matches no tool"));
}

#[test]
fn an_allow_is_idle_unless_it_gives_the_route_a_tool() {
    let idle = |project: &mut Fixture| project.check_codes().iter().filter(|code| *code == "idle-allow").count();
    for (scope, at_the_top, in_a_child) in [
        ("allow: ['pay', 'read']", 2, 2),
        ("allow: ['readFile']", 1, 0),
        ("allow: ['readFile'], deny: ['read*']", 1, 1),
        ("allow: ['readFile'], only: ['pay']", 1, 1),
        ("allow: ['readFile'], only: ['*File']", 1, 0),
        ("allow: ['editFile'], deny: ['writeFile']", 0, 0),
    ] {
        let scope = format!("tools: {{ {scope} }}");
        let counts = (idle(&mut app(&scope, WORKSPACE)), idle(&mut with_child("", &scope, WORKSPACE)));
        assert_eq!(counts, (at_the_top, in_a_child), "{scope}");
    }
    let parent = agent_route("b", "import a from '../a'", "subagents: { a }");
    let mut project = app("tools: { allow: ['readFile'] }", &(parent + WORKSPACE));
    assert_eq!(idle(&mut project), 0);
    project.replace("src/app/b/index.ts", "subagents: { a }", "");
    assert_eq!(idle(&mut project), 1);
}

#[test]
fn a_local_tool_shadows_a_shared_one_and_may_replace_a_workspace_tool() {
    let mut project = app("", &(tool_files("src/app/a/tools", &["pay", "readFile"]) + WORKSPACE));
    let tools = project.explain("/a").tools;
    let facts: Vec<_> = tools.iter().map(|it| (it.name.as_str(), it.origin, it.shadows.as_deref())).collect();
    assert_eq!(facts[0], ("pay", Origin::Local, Some("src/tools/pay.ts")));
    assert_eq!(facts[1..3], [("read", Origin::Shared, None), ("readFile", Origin::Local, Some("capability"))]);
    assert_eq!(project.offered("/a"), "pay read readFile writeFile editFile listDir runBash");
}

#[test]
fn a_subagent_gets_shared_and_own_tools_and_only_the_capability_tools_that_it_allows() {
    let more = [tool_files("src/app/a/tools", &["parents"]), tool_files("src/app/a/subagents/child/tools", &["own"])];
    let mut project = with_child("", "tools: { allow: ['writeFile'], deny: ['pay'] }", &(more.concat() + WORKSPACE));
    assert_eq!(project.offered(CHILD), "own read writeFile");
    assert_eq!(project.try_explain(CHILD, Some(Role::Direct)).unwrap().tools.len(), 7);
    assert_eq!(project.explain(CHILD).parents, ["/a"]);
}

#[test]
fn task_comes_with_a_dispatchable_child_whatever_the_scope() {
    let mut project = with_child("", "", &agent_route("a/subagents/child/subagents/deep", "", ""));
    assert_eq!(project.offered("/a"), "pay read task");
    assert_eq!(project.offered(CHILD), "pay read task");
    assert_eq!(project.explain("/a").subagents[0].subagents[0].name, "deep");
    assert_eq!(with_child("delegation: { default: 'deny' }", "", "").offered("/a"), "pay read");
    assert_eq!(app("", &agent_route("a/subagents/_draft", "", "")).offered("/a"), "pay read");
}

#[test]
fn an_alias_replaces_the_folder_name_and_takes_a_rule() {
    let imports = "import child from './subagents/child/index.js'\nimport { far, shut } from '../../all.js'";
    let settings = "subagents: { renamed: child, far, shut }, delegation: { default: 'approve', rules: {
        far: { action: 'constrain', predicate() { return true } }, shut: { action: 'deny', reason: why() } } }";
    let mut project = Fixture::new(
        &[
            agent_route("a", imports, settings),
            agent_route("a/subagents/child", "", ""),
            agent_route("a/subagents/Plain", "", ""),
            agent_route("far", "", "description: 'Far away.'"),
            agent_route("shut", "", ""),
            "//- /src/all.ts\nexport { default as far } from './app/far'\nexport { default as shut } from './app/shut'"
                .into(),
        ]
        .concat(),
    );
    let explanation = project.explain("/a");
    let children: Vec<_> = explanation.subagents.iter().map(|it| (&*it.name, &*it.route, it.dispatch)).collect();
    assert_eq!(
        children,
        [
            ("Plain", "/a/subagents/Plain", Dispatch::Approve),
            ("far", "/far", Dispatch::Constrain),
            ("renamed", CHILD, Dispatch::Approve),
            ("shut", "/shut", Dispatch::Deny),
        ]
    );
    assert!(explanation.tools[0].parameters.as_ref().unwrap().get().contains(r#""enum":["Plain","far","renamed"]"#));
    assert!(explanation.tools[0].description.contains("- far: Far away."));
    project.build_ok();
    assert!(project.read(".b4/b4.generated.d.ts").contains(r#"subagent: "Plain" | "far" | "renamed";"#));
}

#[test]
fn routes_that_dispatch_to_each_other_make_a_finite_tree() {
    let route = |dir, other| agent_route(dir, &format!("import other from '../{other}'"), "subagents: { other }");
    let tree = Fixture::new(&(route("a", "b") + &route("b", "a"))).explain("/a").subagents;
    assert_eq!((&*tree[0].subagents[0].route, tree[0].subagents[0].subagents.len()), ("/a", 0));
}

#[test]
fn gates_follow_approve_and_constrain() {
    let scope = "tools: { approve: ['pay', { tool: 'read', allowAlways: false }, 'both', 'writeTodos'],
        constrain: { both: () => true, async checked() { return true } } }";
    let more = tool_files("src/tools", &["both", "checked", "free"]) + "//- /src/app/a/plan.md\n";
    let gates: Vec<_> = app(scope, &more).explain("/a").tools.iter().map(|tool| tool.gate).collect();
    assert_eq!(
        gates,
        [Gate::Constrain, Gate::Constrain, Gate::None, Gate::Approve, Gate::ApproveEveryCall, Gate::Approve]
    );
}

#[test]
fn the_manifest_keeps_a_withheld_tool_and_nothing_else_does() {
    let mut project =
        app("tools: { deny: ['pay', 'secret', 'runBash'] }", &(tool_files("src/app/a/tools", &["secret"]) + WORKSPACE));
    project.build_ok();
    assert_eq!(project.tool_names("a"), ["pay", "read", "secret"]);
    let declarations = project.read(".b4/b4.generated.d.ts");
    assert!(declarations.contains(r#""/a": Omit<SharedTools, "pay">"#));
    let (offered, withheld) = declarations.split_once("withheld: {").unwrap();
    assert!(["secret", "runBash"].iter().all(|name| !offered.contains(name) && withheld.contains(name)));
    let module = project.driver.app_views().next().unwrap().route("/a").unwrap().module(ModuleHome::Virtual).unwrap();
    assert!(
        module.contains("read.ts")
            && ["pay", "secret", "runBash"]
                .iter()
                .all(|name| !module.contains(&format!("{name}\"")) && !module.contains(&format!("{name}.ts")))
    );
}

#[test]
fn an_error_elsewhere_leaves_a_route_usable() {
    let mut project = Fixture::new(
        &[
            &agent_route("a", "import far from '../far'", "subagents: { far }, tools: { deny: ['broken'] }"),
            &agent_route("a/subagents/child", "", "tools: unknown()"),
            "//- /src/app/far/index.ts\nexport default agent({\n",
            "//- /src/tools/broken.ts\nexport default (input: Date) => 1\n",
        ]
        .concat(),
    );
    assert_eq!(project.offered("/a"), "task");
    assert_eq!(project.explain("/a").subagents.len(), 2);
    assert!(project.try_explain(CHILD, None).unwrap_err().contains("unknown-scope"));
    assert!(project.try_explain("/far", None).unwrap_err().contains("error[syntax]"));
}

#[test]
fn editing_a_scope_recomposes_that_route_alone() {
    let others = agent_route("b", "import child from '../a/subagents/child'", "subagents: { child }")
        + &agent_route("c", "", "");
    let mut project = with_child("", "description: 'Old.', tools: { deny: ['pay'] }", &others);
    let child = "src/app/a/subagents/child/index.ts";
    let mut after = |path, from, to| {
        project.driver.build(Goal::WATCH);
        project.replace(path, from, to);
        project.driver.build(Goal::WATCH);
        (project.reran("compose"), project.reran("tool").len())
    };
    assert_eq!(
        after("src/app/c/index.ts", "\"m\",", "\"m\", tools: { deny: ['read'] }"),
        (vec!["src/app/c/index.ts".into()], 0)
    );
    assert_eq!(after(child, "'pay'", "'pay', 'read'"), (vec![child.into()], 0));
    assert_eq!(after(child, "Old.", "New.").0, ["src/app/a/index.ts", "src/app/b/index.ts"]);
    assert_eq!(after("src/tools/pay.ts", "() =>", "(input: { n: 1 }) =>"), (vec![], 1));
}

#[test]
fn a_digest_changes_exactly_when_the_module_does() {
    let mut project = app("tools: { deny: ['pay'] }", &agent_route("b", "", ""));
    let state = |project: &mut Fixture| -> Vec<_> {
        project.driver.build(Goal::WATCH);
        let routes = project.driver.app_views().next().unwrap().routes();
        routes.map(|route| (route.digest(), route.module(ModuleHome::Virtual))).collect()
    };
    for (path, from, to, changed) in [
        ("src/tools/pay.ts", "Does", "Pays", [false, true]),
        ("src/tools/read.ts", "=> 1", "=> 2", [false, false]),
        ("src/tools/read.ts", "/**", "export const display = {}\n/**", [true, true]),
        ("src/tools/read.ts", "{}", "{ icon: 'no' }", [true, true]),
        ("src/tools/read.ts", "'no'", "'web'", [true, true]),
        ("src/tools/pay.ts", "() => 1", "{ run() {} }", [false, true]),
        ("src/app/a/index.ts", "'pay'", "'read'", [true, false]),
    ] {
        let before = state(&mut project);
        project.replace(path, from, to);
        for ((old, new), changed) in before.iter().zip(state(&mut project)).zip(changed) {
            assert_eq!((old.0 != new.0, old.1 != new.1), (changed, changed), "{to}");
        }
    }
}
