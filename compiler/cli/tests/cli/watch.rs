use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{App, Run, tool};

const TOOL: &str = "src/app/a/tools/t.ts";

fn importing(specifier: &str) -> String {
    format!("import type {{ Input }} from '{specifier}'\n/** A tool. */\nexport default (input: Input) => 1\n")
}

fn input(field: &str) -> String {
    format!("export interface Input {{ {field}: 1 }}\n")
}

#[test]
fn every_way_of_saving_is_seen_with_events_and_by_polling() {
    for flags in [&[][..], &["--poll"]] {
        let app = App::new();
        let watch = app.watch(flags);
        app.write(TOOL, tool("inPlace"));
        watch.until_manifest_has(&app, "a", "inPlace");
        for field in ["atomic", "atomicAgain"] {
            app.write("src/app/a/tools/.t.ts.swp", tool(field));
            fs::rename(app.path("src/app/a/tools/.t.ts.swp"), app.path(TOOL)).unwrap();
            watch.until_manifest_has(&app, "a", field);
        }
        fs::rename(app.path(TOOL), app.path("src/app/a/tools/t.ts~")).unwrap();
        app.write(TOOL, tool("afterBackup"));
        watch.until_manifest_has(&app, "a", "afterBackup");
    }
}

#[test]
fn folders_may_be_made_moved_and_replaced() {
    let app = App::new();
    let watch = app.watch(&[]);
    app.add_route("deep/er/still", "made");
    watch.until_manifest_has(&app, "deep-er-still", "made");
    fs::rename(app.path("src/app/deep"), app.path("src/app/moved")).unwrap();
    watch.until(|_| !app.manifest("moved-er-still").is_empty() && !app.path(".b4/routes/deep-er-still").exists());
    app.add_route("moved/er/still", "edited");
    watch.until_manifest_has(&app, "moved-er-still", "edited");

    fs::remove_dir_all(app.path("src")).unwrap();
    app.add_route("a", "replaced");
    watch.until_manifest_has(&app, "a", "replaced");
    app.write(TOOL, tool("stillWatched"));
    watch.until_manifest_has(&app, "a", "stillWatched");
}

#[test]
fn a_checkout_of_a_thousand_files_is_followed() {
    let app = App::new();
    let git = |arguments: &[&str]| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
        let run = Run::of(Command::new("git").args(identity).args(arguments).current_dir(app.path("")));
        assert_eq!(run.status, Some(0), "{}", run.stderr);
    };
    git(&["init"]);
    for branch in ["before", "after"] {
        git(&["checkout", "-b", branch]);
        (0..100).for_each(|route| app.add_route(&format!("r{route}"), branch));
        (0..900).for_each(|index| app.write(&format!("src/app/r{}/tools/t{index}.ts", index % 100), tool(branch)));
        git(&["add", "."]);
        git(&["commit", "-m", branch]);
    }
    let watch = app.watch(&[]);
    for branch in ["before", "after"] {
        git(&["checkout", branch]);
        watch.until(|_| {
            (0..100).all(|route| app.manifest(&format!("r{route}")).matches(&format!("\"{branch}\":")).count() == 10)
        });
    }
}

#[test]
fn a_linked_package_is_followed_through_edits_and_relinking() {
    let app = App::new();
    app.write(TOOL, importing("contracts"));
    for name in ["one", "two"] {
        app.write(&format!("../{name}/package.json"), r#"{ "exports": "./index.ts" }"#);
        app.write(&format!("../{name}/index.ts"), input(name));
    }
    let watch = app.watch(&[]);
    fs::create_dir(app.path("node_modules")).unwrap();
    symlink("../../one", app.path("node_modules/contracts")).unwrap();
    watch.until_manifest_has(&app, "a", "one");
    app.write("../one/index.ts", input("edited"));
    watch.until_manifest_has(&app, "a", "edited");
    fs::remove_file(app.path("node_modules/contracts")).unwrap();
    symlink("../../two", app.path("node_modules/contracts")).unwrap();
    watch.until_manifest_has(&app, "a", "two");
    app.write("../two/main.ts", input("main"));
    app.write("../two/package.json", r#"{ "exports": "./main.ts" }"#);
    watch.until_manifest_has(&app, "a", "main");
}

#[test]
fn linked_tools_and_folders_are_followed_to_their_targets() {
    let app = App::new();
    app.write("../elsewhere/file.ts", tool("file"));
    app.write("../shared/s.ts", tool("folder"));
    symlink(app.path("../elsewhere/file.ts"), app.path("src/app/a/tools/linked.ts")).unwrap();
    symlink("../../shared", app.path("src/tools")).unwrap();
    let watch = app.watch(&[]);
    app.write("../elsewhere/file.ts", tool("fileEdited"));
    watch.until_manifest_has(&app, "a", "fileEdited");
    app.write("../shared/s.ts", tool("folderEdited"));
    watch.until_manifest_has(&app, "a", "folderEdited");
}

#[test]
fn an_error_keeps_the_old_artifacts_until_the_missing_import_appears() {
    let app = App::new();
    let watch = app.watch(&[]);
    app.write(TOOL, importing("../../../../../later/deep/input.js"));
    watch.until_error("unresolved-import");
    assert!(app.manifest("a").contains("first"));
    app.write("../later/deep/input.ts", input("appeared"));
    watch.until(|event| event["diagnostics"] == serde_json::json!([]));
    assert!(app.manifest("a").contains("appeared"));
}

#[test]
fn the_tsconfig_chain_and_markers_are_followed() {
    let app = App::new();
    let base = |name| format!(r#"{{ "compilerOptions": {{ "paths": {{ "x": ["./{name}.ts"] }} }} }}"#);
    app.write(TOOL, importing("x"));
    app.write("src/app/a/index.ts", "import { agent } from 'toolc'\nexport default agent({})");
    app.write("tsconfig.json", r#"{ "extends": "../config/base.json" }"#);
    app.write("../config/base.json", base("one"));
    ["one", "two"].iter().for_each(|name| app.write(&format!("../config/{name}.ts"), input(name)));
    let watch = app.watch(&[]);
    app.write("../config/base.json", base("two"));
    watch.until_manifest_has(&app, "a", "two");
    app.write("src/app/a/skills/sums/SKILL.md", "Add.");
    watch.until(|_| fs::read_to_string(app.path(".b4/b4.generated.d.ts")).unwrap().contains("readSkill"));
}

#[test]
fn deleted_artifacts_come_back_and_a_second_process_is_no_rival() {
    let app = App::new();
    let (watch, other) = (app.watch(&[]), app.watch(&[]));
    app.write(TOOL, tool("both"));
    assert_eq!(app.run(&["typegen"]).status, Some(0));
    [&watch, &other].iter().for_each(|watch| watch.until_manifest_has(&app, "a", "both"));
    drop(other);
    for round in 0..2 {
        fs::rename(app.path(".b4"), app.path(&format!("../gone{round}"))).unwrap();
        watch.until_manifest_has(&app, "a", "both");
        fs::remove_file(app.path(".b4/routes/a/tools.json")).unwrap();
        watch.until_manifest_has(&app, "a", "both");
    }
}

#[test]
fn a_new_app_in_a_workspace_is_picked_up() {
    let app = App::new();
    let watch = app.watch(&["--workspace", "--cwd", ".."]);
    app.write("../apps/new/src/tools/t.ts", tool("fresh"));
    app.write("../apps/new/package.json", r#"{ "type": "module" }"#);
    watch.until(|_| app.path("../apps/new/.b4/routes/index/tools.json").exists());
}

#[test]
fn signals_end_the_watcher_cleanly() {
    let app = App::new();
    for signal in ["-INT", "-TERM"] {
        let mut watch = app.watch(&[]);
        assert!(Command::new("kill").args([signal, &watch.child.id().to_string()]).status().unwrap().success());
        assert_eq!(watch.child.wait().unwrap().code(), Some(0));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_watch_is_spent_on_packages_that_were_not_read() {
    let app = App::new();
    (0..200).for_each(|index| app.write(&format!("node_modules/p{index}/index.d.ts"), input("a")));
    app.write(TOOL, importing("p0"));
    let watch = app.watch(&[]);
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", watch.child.id())).unwrap();
    let watches: usize = descriptors
        .flatten()
        .map(|it| fs::read_to_string(it.path()).unwrap_or_default().matches("inotify wd").count())
        .sum();
    assert!((5..30).contains(&watches), "{watches}");
}

#[test]
fn a_link_is_followed_again_after_its_target_was_gone() {
    let app = App::new();
    app.write(TOOL, importing("../../../linked/deep/input"));
    app.write("generated/ts/deep/input.ts", input("before"));
    symlink("../generated/ts", app.path("src/linked")).unwrap();
    let watch = app.watch(&[]);
    for (gone, field) in [("generated/ts", "rewritten"), ("generated", "moved")] {
        fs::rename(app.path(gone), app.path(field)).unwrap();
        watch.until_error("unresolved-import");
        app.write("generated/ts/deep/input.ts", input(field));
        watch.until_manifest_has(&app, "a", field);
        app.write("generated/ts/deep/input.ts", input("edited"));
        watch.until_manifest_has(&app, "a", "edited");
    }
}

#[test]
fn a_links_target_is_watched_again_when_it_comes_back_empty() {
    let app = App::new();
    app.write(TOOL, importing("../../../linked/input"));
    app.write("generated/ts/input.ts", input("before"));
    symlink("../generated/ts", app.path("src/linked")).unwrap();
    let watch = app.watch(&[]);
    fs::rename(app.path("generated/ts"), app.path("old")).unwrap();
    watch.until_error("unresolved-import");
    fs::create_dir(app.path("generated/ts")).unwrap();
    watch.until_error("unresolved-import");
    for field in ["written", "edited"] {
        app.write("generated/ts/input.ts", input(field));
        watch.until_manifest_has(&app, "a", field);
    }
}

#[test]
fn a_failed_write_is_tried_again() {
    for flags in [&[][..], &["--poll"]] {
        let app = App::new();
        app.write(".b4", "in the way");
        let watch = app.watch(flags);
        fs::remove_file(app.path(".b4")).unwrap();
        watch.until(|event| event["diagnostics"] == serde_json::json!([]));
        assert!(!app.manifest("a").is_empty());
    }
}

#[test]
fn the_home_folder_is_watched_if_a_build_reads_from_it() {
    let app = App::new();
    app.write("input.ts", input("before"));
    app.write("apps/desk/package.json", r#"{ "type": "module" }"#);
    app.write("apps/desk/src/tools/t.ts", importing("../../../../input"));
    let home = app.path("").canonicalize().unwrap();
    let watch = app.follow(app.command(&["watch", "--json", "--cwd", "apps/desk"]).env("HOME", home));
    app.write("input.ts", input("after"));
    watch.until(|_| fs::read_to_string(app.path("apps/desk/.b4/routes/index/tools.json")).unwrap().contains("after"));
}

#[test]
fn build_keeps_the_modules_current_and_writes_nothing_while_there_is_an_error() {
    let app = App::new();
    let watch = app.follow(&mut app.command(&["build", "--watch", "--json"]));
    let module = || fs::read_to_string(app.path(".b4/build/modules/a.ts")).unwrap();
    app.write("src/middleware.ts", "export {}");
    watch.until_error("B4_E5001");
    app.write(TOOL, tool("edited"));
    watch.until(|event| event["changed"].to_string().contains("t.ts"));
    assert!(!module().contains("edited") && !app.manifest("a").contains("edited"));
    fs::remove_file(app.path("src/middleware.ts")).unwrap();
    watch.until(|_| module().contains("edited") && app.manifest("a").contains("edited"));
}
