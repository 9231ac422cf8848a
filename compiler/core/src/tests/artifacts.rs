use std::fs;

use super::Fixture;
use super::test_disk::TestDisk;
use crate::Goal;

const APP: &str = r#"
//- /src/tools/shared.ts
export default () => 1
//- /src/app/a/index.ts
export const workflow = 1
//- /src/app/a/tools/pay.ts
/** Pays "now". */
export default (input: { cents: number }) => 1
//- /src/app/b/index.ts
export const workflow = 1
//- /src/app/b/tools/find.ts
export default (input: { text: string }) => 1
"#;

#[test]
fn a_manifest_has_b4s_layout() {
    let mut project = Fixture::new(APP);
    project.build_ok();
    let text = project.read(".b4/routes/a/tools.json");
    let expected = serde_json::json!({
        "pay": { "description": "Pays \"now\".", "parameters": {
            "type": "object", "properties": { "cents": { "type": "number" } }, "required": ["cents"], "additionalProperties": false,
        } },
        "shared": { "description": "", "parameters": {
            "type": "object", "properties": {}, "required": [], "additionalProperties": false,
        } },
    });
    assert_eq!(text, format!("{expected:#}\n"));
}

#[test]
fn only_changed_bytes_are_written_and_no_path_is_absolute() {
    let mut project = Fixture::new(APP);
    assert_eq!(project.build_ok().written.len(), 4);
    assert!(project.artifacts().values().all(|text| !text.contains(project.root.file_name().unwrap())));
    project.restart();
    project.replace("src/app/a/tools/pay.ts", "cents", "euros");
    assert_eq!(project.build_ok().written, [".b4/routes/a/tools.json"]);
}

#[test]
fn stale_artifacts_go_and_other_files_stay() {
    let mut project = Fixture::new(&format!(
        "{APP}//- /src/auth.ts\n//- /.b4/permissions.json\n{{}}\n//- /.b4/routes/a/state.json\n[]"
    ));
    project.build_ok();
    assert!(project.read(".b4/b4.generated.d.ts").starts_with("/// <reference path=\"./auth.generated.d.ts\" />\n"));
    for path in ["src/app/a", "src/app/b/tools", "src/tools", "src/auth.ts"] {
        project.remove(path);
    }
    project.restart();
    project.build_ok();
    let left: Vec<_> = project.artifacts().into_keys().collect();
    assert_eq!(
        left,
        ["b4.generated.d.ts", "permissions.json", "routes/a", "routes/a/state.json", "scenarios.generated.d.ts"]
            .map(|it| format!(".b4/{it}"))
    );
}

#[test]
fn an_error_keeps_the_last_good_artifacts_of_the_routes_that_it_touches() {
    for (path, broken) in [
        ("src/app/a/tools/pay.ts", "export default ("),
        ("src/app/a/tools/pay.ts", "export default (input?: { when: Date }) => 1"),
        ("src/app/a/tools/new.ts", "export const nothing = 1"),
        ("src/app/a/index.ts", "export const"),
    ] {
        let mut project = Fixture::new(APP);
        project.build_ok();
        let before = project.artifacts();
        project.restart();
        project.write(path, broken);
        assert!(project.build().has_errors());
        assert_eq!(project.artifacts(), before, "{broken}");

        project.write("src/app/b/tools/more.ts", "export default () => 1");
        assert!(project.build().has_errors());
        assert_eq!(project.tool_names("b"), ["find", "more", "shared"]);
        let declarations = project.read(".b4/b4.generated.d.ts");
        assert!(declarations.contains("readonly more: ") && declarations.contains("readonly pay: (input: "));
    }
}

#[test]
fn a_broken_config_or_shared_tool_touches_every_route() {
    for (path, broken) in
        [("tsconfig.json", "{"), ("b4.config.ts", "export default { appDir: 'gone' }"), ("src/tools/shared.ts", "(")]
    {
        let mut project = Fixture::new(APP);
        project.build_ok();
        let before = project.artifacts();
        project.write(path, broken);
        project.write("src/app/b/tools/more.ts", "export default () => 1");
        assert!(project.build().has_errors());
        assert_eq!(project.artifacts(), before, "{path}");
    }
}

#[test]
fn comparing_reports_each_stale_file_and_writes_nothing() {
    let compare = Goal::COMPARE;
    let mut project = Fixture::new(APP);
    assert_eq!(project.driver.build(compare).diagnostics.len(), 4);
    assert!(!project.exists(".b4"));
    project.build_ok();
    project.restart();
    assert_eq!(project.diagnostics(compare), "");

    project.replace("src/app/a/tools/pay.ts", "cents", "euros");
    fs::create_dir(project.root.join(".b4/routes/old")).unwrap();
    fs::write(project.root.join(".b4/routes/old/tools.json"), "{}").unwrap();
    let before = project.artifacts();
    project.restart();
    insta::assert_snapshot!(project.diagnostics(compare));
    assert_eq!(project.artifacts(), before);
}

#[test]
fn a_driver_restores_artifacts_but_does_not_fight_over_one() {
    let mut project = Fixture::new(APP);
    project.build_ok();
    let before = project.artifacts();
    for path in [".b4/routes/a/tools.json", ".b4/routes", ".b4"] {
        project.remove(path);
        project.build_ok();
        assert_eq!(project.artifacts(), before, "{path}");
    }
    let restores = (0..10).filter(|round| {
        project.write(".b4/routes/a/tools.json", "x".repeat(*round));
        !project.build().written.is_empty()
    });
    assert_eq!(restores.count(), 3);
    assert_eq!(project.build().diagnostics[0].code, "contested");
    project.remove(".b4/routes/a/tools.json");
    project.build_ok();
    assert_eq!(project.artifacts(), before);
}

#[test]
fn a_stored_record_answers_only_while_it_is_whole_and_everything_is_as_it_was() {
    let mut project = Fixture::new(APP);
    assert!(!project.typegen_once().cached);
    let again = project.typegen_once();
    assert!(again.cached && again.apps[0].tools == 3);
    let good = project.artifacts();

    let stamp = fs::read(project.root.join(".b4/cache/record")).unwrap();
    let mut flipped = stamp.clone();
    flipped[stamp.len() / 2] ^= 1;
    let damage: [(&str, &[u8]); 6] = [
        (".b4/cache/record", b""),
        (".b4/cache/record", &stamp[..stamp.len() - 1]),
        (".b4/cache/record", &flipped),
        (".b4/routes/a/tools.json", b"{}"),
        (".b4/routes/old/tools.json", b"{}"),
        (".b4/auth.generated.d.ts", b""),
    ];
    for (path, bytes) in damage {
        project.write(path, bytes);
        assert!(!project.typegen_once().cached, "{path}");
        assert_eq!(project.artifacts(), good);
        assert!(project.typegen_once().cached);
    }

    let mut copy = Fixture::new(APP);
    copy.write(".b4/cache/record", fs::read(project.root.join(".b4/cache/record")).unwrap());
    assert!(!copy.typegen_once().cached);
    assert_eq!(copy.artifacts(), good);
}

#[test]
fn a_stored_record_sees_an_edit_that_keeps_the_size_and_the_time() {
    let mut project = Fixture::new(APP);
    let path = project.root.join("src/app/a/tools/pay.ts");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    for (from, to) in [("cents", "euros"), ("euros", "pence"), ("pence", "cents")] {
        project.typegen_once();
        project.replace("src/app/a/tools/pay.ts", from, to);
        fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        project.typegen_once();
        assert!(project.read(".b4/routes/a/tools.json").contains(to));
    }
}

#[test]
fn many_first_manifests_all_arrive_whatever_a_killed_run_left_and_even_if_their_folder_cannot_be_moved() {
    let route = |n| format!("//- /src/app/desk{n}/index.ts\nexport async function workflow() {{}}\n");
    let app = format!(
        "//- /src/tools/find.ts\nexport default (input: {{ id: string }}) => input\n{}",
        String::from_iter((0..40).map(route))
    );
    for holds_folders in [false, true] {
        let mut project = Fixture::new(&app);
        project.write(".b4/cache/routes/gone/tools.json", "{");
        TestDisk { holds_folders, ..TestDisk::default() }.put_under(&mut project);
        let build = project.build();
        assert_eq!(build.written.iter().filter(|path| path.ends_with("tools.json")).count(), 40);
        assert!((0..40).all(|n| project.manifest(&format!("desk{n}"))["find"].is_object()));
        assert!(!project.exists(".b4/routes/gone") && !project.exists(".b4/cache/routes"));
        assert!(!project.driver.rescan());
        project.remove(".b4/routes/desk7/tools.json");
        assert_eq!(project.build().written, [".b4/routes/desk7/tools.json"]);
    }
}
