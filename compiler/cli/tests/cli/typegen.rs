use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{App, Run, tool};

#[test]
fn the_exit_status_tells_success_from_a_fault_and_from_bad_usage() {
    let app = App::new();
    let first = app.run(&["typegen"]);
    assert_eq!((first.status, first.stderr.as_str()), (Some(0), ""));
    assert!(
        first
            .stdout
            .starts_with(".b4: 1 route, 1 tool schema (0 needed the checker), 0 stateful routes\nwrote 3 files in ")
    );
    assert!(app.run(&["typegen"]).stdout.contains("up to date"));
    assert_eq!(app.run(&["typegen", "--check"]).status, Some(0));
    assert_eq!(app.run(&["typegen", "--nope"]).status, Some(2));
    assert_eq!(app.run(&["typegen", "--cwd", "nowhere"]).status, Some(1));
    app.write("src/app/a/tools/t.ts", tool("second"));
    assert_eq!(app.run(&["typegen", "--check"]).status, Some(1));
    assert!(app.manifest("a").contains("first"));
}

#[test]
fn diagnostics_go_to_stderr_without_colour_and_to_stdout_as_json() {
    let app = App::new();
    app.write("src/app/a/tools/t.ts", "export default (input: { at: { when: Date } }) => 1");
    let run = Run::of(app.command(&["typegen", "--json"]).env("CLICOLOR_FORCE", "1"));
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.starts_with("error[not-json]: ") && !run.stderr.contains('\u{1b}'), "{}", run.stderr);
    let report = &serde_json::from_str::<Value>(&run.stdout).unwrap()["diagnostics"][0];
    assert_eq!((&report["file"], &report["line"]), (&json!("src/app/a/tools/t.ts"), &json!(1)));
    assert_eq!(report["tools"], json!([{ "file": "src/app/a/tools/t.ts", "name": "t", "field": "input.at.when" }]));
    assert_eq!(report["rendered"], run.stderr.trim_end());
}

#[test]
fn no_cache_neither_reads_nor_leaves_a_record() {
    let app = App::new();
    let is_cached =
        |flags: &[&str]| app.run(&[&["typegen", "--json"], flags].concat()).stdout.contains("\"cached\": true");
    assert_eq!([&["--no-cache"][..], &[], &[], &["--no-cache"]].map(is_cached), [false, false, true, false]);
}

fn large_app() -> App {
    let app = App::new();
    (0..150).for_each(|index| app.add_route(&format!("r{index}"), "local"));
    app
}

fn manifests(app: &App) -> Vec<String> {
    (0..150).map(|index| app.manifest(&format!("r{index}"))).collect()
}

#[test]
fn the_thread_count_does_not_change_the_bytes() {
    let outputs = ["1", "7"].map(|threads| {
        let app = large_app();
        assert_eq!(Run::of(app.command(&["typegen"]).env("RAYON_NUM_THREADS", threads)).status, Some(0));
        (manifests(&app), std::fs::read(app.path(".b4/b4.generated.d.ts")).unwrap())
    });
    assert!(outputs[0] == outputs[1]);
}

#[test]
fn a_killed_run_leaves_whole_artifacts_and_rivals_finish_the_job() {
    let app = large_app();
    let spawn = || app.command(&["typegen"]).stdout(Stdio::null()).spawn().unwrap();
    for round in 0..4 {
        let field = format!("round{round}");
        app.write("src/tools/shared.ts", tool(&field));
        let mut victim = spawn();
        while !app.manifest("a").contains(&field) && victim.try_wait().unwrap().is_none() {}
        _ = victim.kill();
        victim.wait().unwrap();
        assert!(
            manifests(&app)
                .iter()
                .all(|text| (round == 0 && text.is_empty()) || serde_json::from_str::<Value>(text).is_ok())
        );

        assert!([spawn(), spawn(), spawn()].map(|mut rival| rival.wait().unwrap().success()).iter().all(|ok| *ok));
        assert!(manifests(&app).iter().all(|text| text.contains(&field)));
        assert!((0..150).all(|index| app.path(&format!(".b4/routes/r{index}")).read_dir().unwrap().count() == 1));
    }
}

#[test]
fn the_log_says_what_ran_and_why() {
    let app = App::new();
    app.run(&["typegen"]);
    app.write("src/app/a/tools/t.ts", tool("edited"));
    let logged = |level| Run::of(app.command(&["typegen"]).env("TOOLC_LOG", level));
    let line = "native_tool(src/app/a/tools/t.ts) ran because of Text(src/app/a/tools/t.ts): changed";
    assert!(logged("debug").stderr.contains(line));
    assert_eq!(logged("loud").status, Some(2));
}

#[test]
fn a_process_that_waits_for_the_lock_says_so() {
    let app = App::new();
    app.write(".b4/cache/lock", "");
    let lock = std::fs::File::open(app.path(".b4/cache/lock")).unwrap();
    lock.lock().unwrap();
    let mut child = app.command(&["typegen"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(said.contains("waiting for another toolc process"), "{said}");
    drop(lock);
    assert!(child.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    assert_eq!(App::new().command(&["routes"]).stdout(full).stderr(Stdio::null()).status().unwrap().code(), Some(1));
}
