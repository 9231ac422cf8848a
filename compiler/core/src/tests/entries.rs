//! What `build` writes and removes. `tests/build` runs the files.

use serde_json::{Value, json};

use super::{Fixture, agent_route, tool_files};

fn project(more: &str) -> Fixture {
    let flow = "//- /src/app/shop/[id]/index.ts\nexport const workflow = () => 1\n";
    Fixture::new(&[&tool_files("src/tools", &["pay"]), &agent_route("a", "", ""), flow, more].concat())
}

#[track_caller]
fn build(project: &mut Fixture, clean: bool) -> crate::Build {
    let build = project.build_entries(clean);
    assert!(build.diagnostics.is_empty(), "{}", project.render(&build));
    build
}

fn manifest(project: &Fixture) -> Value {
    serde_json::from_str(&project.read(".b4/build/langgraph.json")).unwrap()
}

#[test]
fn the_apps_own_langgraph_json_is_overlaid() {
    let own = r#"{ "graphs": { "old": "x" }, "http": { "cors": 1 }, "auth": { "disable_studio_auth": true } }"#;
    let mut project = project(&format!(
        "//- /langgraph.json\n\u{feff}{own}\n//- /.env.example\n//- /src/auth.ts\nexport default {{}}"
    ));
    build(&mut project, false);
    assert_eq!(
        manifest(&project),
        json!({
            "graphs": { "/a#agent": "./.b4/build/a.ts:graph", "/shop/[id]#workflow": "./.b4/build/shop-id.ts:graph" },
            "http": { "cors": 1 },
            "auth": { "disable_studio_auth": true, "path": "./.b4/build/auth.ts:auth" },
            "dependencies": ["."],
            "env": ".env",
            "node_version": "22",
        })
    );
    assert_eq!(project.tool_names("a"), ["pay"]);
}

#[test]
fn the_users_env_and_http_app_stay() {
    let own = r#"{ "env": ".env.production", "http": { "app": "./app.ts:app" }, "auth": { "path": "./own.ts:auth" } }"#;
    let mut project = project(&format!("//- /langgraph.json\n{own}\n//- /src/middleware.ts\nexport default () => 1"));
    build(&mut project, false);
    let own: Value = serde_json::from_str(own).unwrap();
    assert!(["env", "http", "auth"].iter().all(|key| manifest(&project)[key] == own[key]));
    assert!(project.read(".b4/build/a.ts").contains("serverAuth: true"));
}

#[test]
fn a_copy_that_is_behind_is_reported_until_it_is_copied_again() {
    let mut project = project(&agent_route("a/subagents/b", "", ""));
    build(&mut project, false);
    assert!(manifest(&project)["graphs"]["/a/subagents/b#agent"].is_null());
    project.write("langgraph.json", manifest(&project).to_string());
    let copy_of_old_build = manifest(&project).to_string().replace(".env", ".env.example");
    for (path, text, code, fault) in [
        ("langgraph.json", Some(&*copy_of_old_build), "stale-langgraph-json", "`env`"),
        ("src/auth.ts", Some("export default {}"), "stale-langgraph-json", "`auth.path`"),
        ("src/middleware.ts", Some("export default () => 1"), "stale-langgraph-json", "`http.app`"),
        ("src/auth.ts", None, "stale-langgraph-json", "`auth.path`"),
        ("b4.config.ts", Some("export default { serveSubagents: true }"), "stale-build", "not serve `/a/subagents/b"),
        ("b4.config.ts", None, "stale-langgraph-json", "serves `/a/subagents/b#agent`"),
    ] {
        match text {
            Some(text) => project.write(path, text),
            None => project.remove(path),
        }
        let reports = project.build_entries(false).diagnostics;
        assert!(matches!(&reports[..], [it] if it.code == code && it.message.contains(fault)), "{path}: {reports:?}");
        project.write("langgraph.json", manifest(&project).to_string());
        build(&mut project, false);
    }
}

#[test]
fn any_error_leaves_the_disk_alone() {
    for fault in [
        agent_route("b", "", "tools: { deny: ['typo'] }"),
        "//- /src/app/a/tools/t.ts\nexport default (input: { at: Date }) => 1\n".into(),
        "//- /package.json\n{}".into(),
        "//- /langgraph.json\n[]".into(),
    ] {
        let mut project = project(&fault);
        assert!(project.build_entries(true).has_errors());
        assert!(!project.exists(".b4"), "{fault}");
    }
    let mut project = project("");
    build(&mut project, false);
    let before = project.artifacts();
    project.write("langgraph.json", "{\n  \"env\": \n}");
    project.remove("src/app/shop");
    let failed = project.build_entries(true);
    assert_eq!(project.artifacts(), before);
    insta::assert_snapshot!(project.render(&failed));
}

#[test]
fn a_rebuild_writes_what_changed_and_removes_only_its_own_files() {
    let mut project = project("//- /.b4/build/theirs.ts\nexport {}\n//- /.b4/build/node/server.mjs\n");
    build(&mut project, false);
    assert_eq!(build(&mut project, false).written, [""; 0]);
    project.remove("src/app/shop");
    let mut removed = build(&mut project, false).removed;
    removed.retain(|path| path.contains("build"));
    assert_eq!(removed, [".b4/build/modules/shop-id.ts", ".b4/build/shop-id.ts"]);
    assert!(project.exists(".b4/build/theirs.ts"));
    build(&mut project, true);
    assert!(
        project.exists(".b4/build/a.ts") && !project.exists(".b4/build/theirs.ts") && !project.exists(".b4/build/node")
    );
}

#[test]
fn routes_called_routes_and_auth_keep_their_entries() {
    let mut project = project(
        &[&agent_route("routes", "", ""), &agent_route("auth", "", ""), "//- /src/auth.ts\nexport default {}"].concat(),
    );
    build(&mut project, false);
    assert!(
        ["routes", "auth"].iter().all(|name| project.read(&format!(".b4/build/{name}.ts")).contains("const graph"))
    );
    assert!(project.read(".b4/build/[routes].ts").contains("export const routes"));
    assert_eq!(manifest(&project)["auth"]["path"], "./.b4/build/[auth].ts:auth");
}

#[test]
fn entries_import_the_runtime_under_the_name_it_is_installed_as() {
    let installed = |name| format!("//- /node_modules/@b4run/sdk/package.json\n{{ \"name\": \"{name}\" }}");
    for (dependencies, files, package) in [
        (json!({}), String::new(), "toolc"),
        (json!({ "@b4run/sdk": "npm:toolc@1" }), String::new(), "@b4run/sdk"),
        (json!({ "@b4run/sdk": "file:../x.tgz" }), installed("toolc"), "@b4run/sdk"),
        (json!({ "@b4run/sdk": "1" }), installed("@b4run/sdk"), "toolc"),
        (json!({ "@b4run/sdk": "npm:toolc@1", "toolc": "1" }), installed("toolc"), "toolc"),
    ] {
        let mut project = project(&format!(
            "//- /package.json\n{}\n{files}",
            json!({ "type": "module", "dependencies": dependencies })
        ));
        build(&mut project, false);
        assert!(project.read(".b4/build/a.ts").contains(&format!("from \"{package}/langgraph\"")), "{dependencies}");
    }
}
