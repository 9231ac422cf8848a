//! Builds on a disk that ignores case and Unicode form, and on one that is full.

use std::sync::atomic::Ordering::Relaxed;

use super::test_disk::TestDisk;
use super::{Fixture, agent_route, tool_files};
use crate::Goal;

fn ignoring_case(files: &str) -> Fixture {
    let mut project = Fixture::new(files);
    TestDisk { ignores_case: true, ..TestDisk::default() }.put_under(&mut project);
    project
}

#[test]
fn a_route_that_is_renamed_only_by_case_keeps_its_files() {
    for restarts in [false, true] {
        let mut project = ignoring_case(&(agent_route("shop", "", "") + &tool_files("src/tools", &["pay"])));
        project.build_entries(false);
        for (from, to) in [("shop", "Shop"), ("Shop", "shop")] {
            project.rename(&format!("src/app/{from}"), &format!("src/app/{to}"));
            if restarts {
                project.restart();
            }
            assert!(project.build_entries(false).diagnostics.is_empty());
            let mut files: Vec<_> = project.artifacts().into_keys().collect();
            files.retain(|name| name.to_lowercase().contains("shop") && name.matches('.').count() == 2);
            let expected =
                [format!("build/modules/{to}.ts"), format!("build/{to}.ts"), format!("routes/{to}/tools.json")];
            let mut expected = expected.map(|name| format!(".b4/{name}"));
            expected.sort();
            assert_eq!(files, expected);
        }
    }
}

#[test]
fn an_import_may_differ_in_case_or_unicode_form_only_where_the_disk_allows_it() {
    for (specifier, file) in
        [("../money", "Money.ts"), ("../caf\u{e9}.js", "cafe\u{301}.ts"), ("../TYPES", "types/index.ts")]
    {
        let files = format!(
            "//- /src/{file}\nexport interface T {{ a: 1 }}\n\
             //- /src/tools/t.ts\nimport type {{ T }} from '{specifier}'\nexport default (input: T) => 1"
        );
        let mut project = ignoring_case(&files);
        project.build_ok();
        project.replace(&format!("src/{file}"), "a: 1", "edited: 1");
        project.build_ok();
        assert!(project.read(".b4/routes/index/tools.json").contains("edited"));
        if cfg!(target_os = "linux") {
            assert_eq!(Fixture::new(&files).build().diagnostics[0].code, "unresolved-import");
        }
    }
}

#[test]
fn slugs_that_differ_only_in_case_collide_on_every_disk() {
    let mut project = Fixture::new(&(agent_route("orders/EU", "", "") + &agent_route("orders-eu", "", "")));
    let errors = project.diagnostics(Goal::CHECK);
    assert!(errors.starts_with("error[route-collision]") && errors.contains("on macOS and Windows"), "{errors}");
    project.remove("src/app/orders-eu");
    assert_eq!(project.diagnostics(Goal::CHECK), "");
}

#[test]
fn a_failed_write_is_tried_again_by_the_next_build() {
    let mut project = Fixture::new(&tool_files("src/tools", &["pay"]));
    let disk = TestDisk { is_full: true.into(), ..TestDisk::default() }.put_under(&mut project);
    assert_eq!(project.build().diagnostics[0].code, "unwritable");
    assert!(project.driver.has_failed_writes());
    disk.is_full.store(false, Relaxed);
    assert_eq!(project.build_ok().written.len(), 3);
    assert!(!project.driver.has_failed_writes());
}
