//! `// toolc-ignore CODE` under the flags of `check` and `scan`.

use serde_json::Value;

use crate::support::App;

/// The exit status, and each diagnostic as `line code`.
fn strictly(app: &App, arguments: &[&str]) -> (Option<i32>, Vec<String>) {
    let run = app.run(&[arguments, &["--deny-warnings", "--json"]].concat());
    let json: Value = serde_json::from_str(&run.stdout).unwrap();
    let diagnostics = json["diagnostics"].as_array().unwrap().iter();
    (run.status, diagnostics.map(|it| format!("{} {}", it["line"], it["code"].as_str().unwrap())).collect())
}

fn failure(diagnostics: &[&str]) -> (Option<i32>, Vec<String>) {
    (Some(1), diagnostics.iter().map(|it| it.to_string()).collect())
}

const CLEAN: (Option<i32>, Vec<String>) = (Some(0), Vec::new());

#[test]
fn an_accepted_warning_is_in_no_format() {
    let app = App::new();
    app.write("src/tools/bare.ts", "export default () => 1 // toolc-ignore no-description\n");
    assert_eq!(strictly(&app, &["check"]), CLEAN);
    let run = app.run(&["check", "--deny-warnings", "--format", "github"]);
    assert_eq!((run.status, run.stdout.contains("::warning"), &*run.stderr), (Some(0), false, ""));
}

#[test]
fn a_scan_judges_the_comments_for_its_own_codes() {
    let app = App::new();
    let server = |first: &str, second: &str| {
        let text = format!(
            "\u{feff}export function add(server) {{\r\n  {first}\r\n  server.registerTool('a', {{ description: process.env.A }}, run)\r\n  \
             server.registerTool('b', {{ description: 'B' }}, run) {second}\r\n}}\r\n"
        );
        app.write("server.js", text);
        strictly(&app, &["scan"])
    };
    let comment = "// toolc-ignore incomplete-tool, no-description";
    assert_eq!(server("", ""), failure(&["3 incomplete-tool"]));
    assert_eq!(server(comment, ""), CLEAN);
    assert!(app.run(&["scan"]).stdout.contains("incomplete"), "the table still says so");
    assert_eq!(server(comment, comment), failure(&["4 idle-ignore"]));
    assert_eq!(server(comment, "// toolc-ignore breaking-change"), failure(&["4 bad-ignore"]));
}

#[test]
fn a_comment_for_a_caveat_is_idle_only_if_no_provider_has_one() {
    let app = App::new();
    app.write("b4.config.ts", "export default {}");
    app.write("src/app/a/index.ts", "import { agent } from 'toolc'\nexport default agent({ model: 'm' })\n");
    let write = |field: &str| {
        app.write("src/app/a/tools/t.ts", format!("/** A tool. */\nexport default (input: {{\n{field}\n}}) => 1"))
    };
    for command in ["check", "scan"] {
        write("note?: string | null");
        assert_eq!(strictly(&app, &[command, "--provider", "openai-strict"]), failure(&["3 provider-caveat"]));
        write("note?: string | null // toolc-ignore provider-caveat");
        assert_eq!(strictly(&app, &[command, "--provider", "openai-strict"]), CLEAN);
        assert_eq!(strictly(&app, &[command, "--provider", "anthropic"]), CLEAN);
        write("note: string // toolc-ignore provider-caveat");
        assert_eq!(strictly(&app, &[command]), CLEAN);
        assert_eq!(strictly(&app, &[command, "--provider", "anthropic"]), failure(&["3 idle-ignore"]));
    }
}
