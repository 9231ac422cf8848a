//! Hostile input compiles or gets a short refusal that names the file. It never ends a watcher.

use crate::support::{App, tool};

const SUBJECT: &str = "src/app/a/tools/subject.ts";

/// Each with the code of its refusal, or `None` if it compiles.
fn hostile_tools() -> Vec<(Vec<u8>, Option<&'static str>)> {
    let run = |input: &str| format!("export default (input: {input}) => 1\n");
    let doubling =
        |first: &str, step: &dyn Fn(usize) -> String| first.to_owned() + &(1..=40).map(step).collect::<String>();
    let digit = "type D = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9\n";
    let texts = [
        (format!("{}{}\n{}", "{".repeat(200_000), "}".repeat(200_000), run("{}")), Some("too-large")),
        (run(&format!("{}1{}", "{ a: ".repeat(200_000), "}".repeat(200_000))), Some("too-large")),
        (format!("const sum = 1{}\n{}", "+1".repeat(2_000_000), run("{}")), Some("too-large")),
        (format!("const sum = 1{}\n{}", "+1".repeat(20_000), run("{}")), None),
        (
            doubling("type T0 = string\n", &|n| format!("type T{n} = {{ a: T{0}; b: T{0} }}\n", n - 1)) + &run("T40"),
            Some("too-large"),
        ),
        (format!("{digit}{}", run(&format!("{{ code: `{}` }}", "${D}".repeat(12)))), Some("too-large")),
        (
            doubling("const s0 = 'x'\n", &|n| format!("const s{n} = s{0} + s{0}\n", n - 1))
                + "export const description = s40\n"
                + &run("{}"),
            Some("too-large"),
        ),
        (format!("const a = b, b = a\nexport const description = a\n{}", run("{}")), None),
    ];
    let binary = (0..=255).cycle().take(100_000).collect();
    texts.into_iter().map(|(text, code)| (text.into_bytes(), code)).chain([(binary, Some("unreadable"))]).collect()
}

#[test]
fn hostile_tools_are_refused_briefly_and_the_watcher_lives_on() {
    let app = App::new();
    let watch = app.watch(&["--no-checker"]);
    for (index, (text, code)) in hostile_tools().into_iter().enumerate() {
        app.write("subject.txt", text);
        std::fs::rename(app.path("subject.txt"), app.path(SUBJECT)).unwrap();
        let event = watch.until(|event| event["changed"].as_array().unwrap().iter().any(|file| file == SUBJECT));
        let error = event["diagnostics"].as_array().unwrap().iter().find(|report| report["severity"] == "error");
        assert_eq!(error.and_then(|error| error["code"].as_str()), code, "case {index}");
        let rendered = error.map_or(SUBJECT, |error| error["rendered"].as_str().unwrap());
        assert!(rendered.contains(SUBJECT) && rendered.len() < 2000, "case {index}: {rendered}");
    }
    app.write(SUBJECT, tool("alive"));
    watch.until_manifest_has(&app, "a", "alive");
}

#[cfg(unix)]
#[test]
fn loops_of_links_and_of_extends_end() {
    use std::os::unix::fs::symlink;

    let app = App::new();
    symlink("..", app.path("src/app/a/up")).unwrap();
    symlink("self", app.path("src/self")).unwrap();
    symlink(".", app.path("node_modules")).unwrap();
    assert_eq!(app.run(&["typegen", "--workspace"]).status, Some(0));
    let watch = app.watch(&[]);
    app.write(SUBJECT, "import type { A } from '../../../self/self/a'\nexport default (input: A) => 1");
    watch.until_error("unresolved-import");
    app.write("tsconfig.json", r#"{ "extends": "./tsconfig.json" }"#);
    watch.until_error("bad-tsconfig");
}

/// A limit on file size makes writes fail midway, as a full disk does, and needs no privileges.
#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_old_artifact_whole() {
    use crate::support::{Run, TOOLC};

    let app = App::new();
    app.run(&["typegen"]);
    let before = app.manifest("a");
    app.write("src/app/a/tools/t.ts", tool(&"long".repeat(2000)));
    let mut limited = std::process::Command::new("sh");
    let run = Run::of(
        limited.args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$0\" typegen", TOOLC]).current_dir(app.path("")),
    );
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.starts_with("error[unwritable]: cannot write in `.b4`"), "{}", run.stderr);
    assert_eq!(app.manifest("a"), before);
    assert_eq!(app.path(".b4/routes/a").read_dir().unwrap().count(), 1);
    assert_eq!(app.run(&["typegen"]).status, Some(0));
    assert!(app.manifest("a").contains("longlong"));
}
