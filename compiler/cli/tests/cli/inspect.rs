//! `check`, `routes`, `explain`, `build` and `completions`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{App, Run, tool};

fn agent(settings: &str) -> String {
    format!("import {{ agent }} from \"toolc\"\nexport default agent({{\n  {settings}\n}})\n")
}

/// Beside the workflow `/a`, it has an agent with a subagent, and a warning.
fn desk() -> App {
    let app = App::new();
    ["pay", "look", "wipe"].iter().for_each(|name| app.write(&format!("src/tools/{name}.ts"), tool("id")));
    app.write("workspace/notes.txt", "");
    let scope = r#"tools: { deny: ["wipe", "writeFile"], approve: ["pay"] }"#;
    app.write("src/app/(staff)/desk/[id]/index.ts", agent(scope));
    app.write("src/app/(staff)/desk/[id]/tools/look.ts", "/** Looks\n * \u{1b}[2Jcloser. */\nexport default () => 1\n");
    app.write("src/app/(staff)/desk/[id]/subagents/clerk/index.ts", agent(r#"description: "Files things.""#));
    app
}

fn json_of(run: Run) -> Value {
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn check_lists_routes_writes_nothing_and_fails_on_a_warning_only_if_asked() {
    let app = desk();
    let run = app.run(&["check"]);
    let routes = "- /a (workflow)\n- /desk/[id] (agent)\n- /desk/[id]/subagents/clerk (agent)";
    assert_eq!((run.status, run.stdout), (Some(0), format!("3 routes\n{routes}\n1 warning\n")));
    assert!(run.stderr.starts_with("warning[sensitive-leak]"));
    assert_eq!(app.run(&["check", "--deny-warnings"]).status, Some(1));
    assert!(!app.path(".b4").exists());
}

#[test]
fn check_reports_every_stage_in_one_run_and_for_every_app() {
    let app = App::new();
    app.write("src/app/b/index.ts", agent("tools: { deny: ['typo'] }, delegation: { default: 1 }"));
    app.write("src/app/c/index.ts", "export {}");
    app.write("src/app/c/tools/t.ts", "export default (input: { at: Date }) => 1");
    app.write("../other/package.json", "{}");
    app.write("../other/src/tools/t.ts", tool("x"));
    let run = app.run(&["check", "--json", "--workspace", "--cwd", "..", "--no-checker"]);
    let build: Value = serde_json::from_str(&run.stdout).unwrap();
    let codes: Vec<_> =
        build["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect();
    assert_eq!((run.status, codes), (Some(1), vec!["B4_E1001", "B4_E1004", "B4_E1007", "not-json", "B4_E1006"]));
}

#[test]
fn github_annotations_are_escaped_and_start_from_the_repository() {
    let app = App::new();
    app.write("src/app/a,b/index.ts", agent(r#"tools: { deny: ["50%\n::stop"] }"#));
    let run = Run::of(app.command(&["check", "--format", "github"]).env("GITHUB_WORKSPACE", app.path("..")));
    assert_eq!(
        run.stdout.lines().next().unwrap(),
        "::error title=B4_E1001,file=app/src/app/a%2Cb/index.ts,line=3,endLine=3,col=19,endColumn=32::\
         `tools.deny` names `50%25%0A::stop`, which is not a tool of `/a,b`%0Aremove it, or add a tool file of that name"
    );
}

#[test]
fn routes_has_the_shape_of_b4_and_ignores_faults_of_tools_and_scopes() {
    let app = desk();
    app.write("src/tools/broken.ts", "export default (");
    assert!(app.run(&["routes"]).stdout.starts_with("/a -> src/app/a/index.ts\n/desk/[id] -> src/app/(staff)/"));
    let listing = json_of(app.run(&["routes", "--json"]));
    let root = dunce::canonicalize(app.path("")).unwrap();
    let dir = root.join("src").join("app").join("(staff)").join("desk").join("[id]");
    assert_eq!(listing["appRoot"], json!(root));
    assert_eq!(
        listing["routes"][1],
        json!({
            "id": "/desk/[id]",
            "pathname": "/desk/[id]",
            "kind": "agent",
            "entryFile": dir.join("index.ts"),
            "routeDir": dir,
            "segments": [{ "kind": "static", "raw": "desk" }, { "kind": "dynamic", "name": "id", "raw": "[id]" }],
        })
    );
    app.write("src/app/b/index.ts", "export {}");
    let run = app.run(&["routes"]);
    assert!(run.status == Some(1) && run.stderr.contains("B4_E1007") && run.stdout.contains("/a ->"));
}

#[test]
fn explain_shows_tools_reasons_and_subagents() {
    let app = desk();
    let runs: [&[&str]; 6] = [
        &["/desk/[id]"],
        &["desk/[id]/subagents/clerk/"],
        &["/desk/[id]", "pay"],
        &["/desk/[id]", "editFile"],
        &["/desk/[id]", "pya"],
        &["/a"],
    ];
    let transcript = runs.map(|arguments| {
        let run = app.run(&[&["explain"], arguments].concat());
        format!("$ toolc explain {} (exit {})\n{}{}", arguments.join(" "), run.status.unwrap(), run.stdout, run.stderr)
    });
    assert_snapshot!(transcript.join("\n"));
    assert!(!app.path(".b4").exists());
}

#[test]
fn explain_gives_json() {
    let app = desk();
    let explanation = json_of(app.run(&["explain", "/desk/[id]", "--json"]));
    let (pay, wipe) = (&explanation["tools"][1], &explanation["withheld"][0]);
    assert_eq!(explanation["route"], "/desk/[id]");
    assert_eq!(json!([pay["name"], pay["origin"], pay["gate"]]), json!(["pay", "shared", "approve"]));
    assert_eq!(pay["parameters"]["required"], json!(["id"]));
    assert_eq!(json!([wipe["name"], wipe["reason"], wipe["line"]]), json!(["wipe", "denied", 3]));
    let direct = json_of(app.run(&["explain", "/desk/[id]/subagents/clerk", "--as", "top-level", "--json"]));
    assert_eq!(direct["withheld"], json!([]));
}

#[test]
fn a_route_is_held_to_the_tokens_that_explain_counts_and_deferred_tools_are_apart() {
    let app = App::new();
    app.write("src/tools/long.ts", "export const description = 'Some words. '.repeat(1000)\nexport default () => 1");
    app.write("src/tools/short.ts", tool("id"));
    app.write("src/app/all/index.ts", agent(""));
    app.write("src/app/few/index.ts", agent("tools: { defer: ['l*'] }"));
    let [all, few] = ["/all", "/few"].map(|route| json_of(app.run(&["explain", route, "--json"])));
    let [long, short] = [0, 1].map(|at| all["tools"][at]["tokens"].as_u64().unwrap());
    assert!((3000..3050).contains(&long), "{long}");
    assert_eq!(json!([all["tokens"], all["deferredTokens"]]), json!([long + short, 0]));
    assert_eq!(json!([few["tokens"], few["deferredTokens"], few["tools"][0]["deferred"]]), json!([short, long, true]));
    assert!(app.run(&["explain", "/few"]).stdout.contains(&format!("It can search for 1 tool, in {long} tokens\n")));

    let check = |most: u64| app.run(&["check", "--max-tokens", &most.to_string()]);
    assert_eq!(check(long + short).status, Some(0));
    let Run { status, stderr, .. } = check(long + short - 1);
    assert_eq!((status, stderr.matches("error[too-many-tokens]").count()), (Some(1), 1));
    assert!(
        stderr.contains("`/all` sends") && stderr.contains(&format!("the largest: long ({long}), short")),
        "{stderr}"
    );
}

#[test]
fn build_passes_a_warning_and_stops_at_an_error() {
    let app = desk();
    app.write("src/app/b/index.ts", agent("tools: { deny: ['typo'] }"));
    let run = app.run(&["build"]);
    assert!(run.status == Some(1) && run.stdout.contains("wrote nothing") && !app.path(".b4").exists());
    app.write("src/app/b/index.ts", agent(""));
    assert_eq!(app.run(&["build", "--clean"]).status, Some(0));
    assert!(app.path(".b4/build/desk-id.ts").exists());
    assert_eq!(app.run(&["typegen", "--check"]).status, Some(0));
}

#[test]
fn completions_know_commands_and_flags() {
    let app = App::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = app.run(&["completions", shell]).stdout;
        assert!(script.contains("explain") && script.contains("deny-warnings"), "{shell}");
    }
    assert_eq!(app.run(&["completions", "csh"]).status, Some(2));
}
