//! What a one-shot run takes over from the one before.

use super::{Fixture, agent_route, tool_files};
use crate::{Checks, Goal, Output, Severity};

fn project() -> Fixture {
    let routes =
        ["a", "b"].map(|name| agent_route(name, "", "") + &tool_files(&format!("src/app/{name}/tools"), &["t"]));
    Fixture::new(&routes.concat())
}

const TOOL: &str = "src/app/a/tools/t.ts";

#[test]
fn a_run_after_one_with_errors_repeats_them_without_compiling() {
    let mut project = project();
    project.write(TOOL, "export default (input: { when: Date }) => 1");
    let (first, second) = (project.typegen_once(), project.typegen_once());
    assert!(first.has_errors());
    assert_eq!((&second.diagnostics, &second.apps, second.recompiled), (&first.diagnostics, &first.apps, 0));
}

#[test]
fn what_a_check_has_taken_up_is_still_written_later() {
    let mut project = project();
    project.once(Goal::BUILD);
    project.replace(TOOL, "Does it", "Edited");
    assert_eq!(project.once(Goal::CHECK).recompiled, 1);
    assert_eq!(project.once(Goal::CHECK).recompiled, 0);
    assert_eq!(project.once(Goal::COMPARE).diagnostics[0].code, "stale");
    assert_eq!(project.once(Goal::BUILD).written, [".b4/build/modules/a.ts", ".b4/routes/a/tools.json"]);
    assert!(project.once(Goal::BUILD).cached);
}

#[test]
fn a_driver_that_resumes_compiles_only_what_has_changed_and_then_follows_edits() {
    let mut project = project();
    project.typegen_once();
    project.replace(TOOL, "Does it", "First");
    project.restart();
    project.driver.resume();
    assert_eq!(project.driver.build(Goal::TYPEGEN).recompiled, 1);
    project.replace("src/app/b/tools/t.ts", "Does it", "Second");
    assert_eq!(project.driver.build(Goal::TYPEGEN).written, [".b4/routes/b/tools.json"]);
    assert!(project.read(".b4/routes/b/tools.json").contains("Second"));
}

#[test]
fn built_modules_do_not_go_stale_unnoticed() {
    for (path, text) in [
        (TOOL, "/** Edited. */\nexport default () => 1"),
        ("src/app/a/index.ts", "import { agent } from 'toolc'\nexport default agent({ tools: { deny: ['t'] } })"),
        ("src/app/new/index.ts", "export const workflow = 1"),
    ] {
        let mut project = project();
        project.once(Goal::BUILD);
        assert!(project.typegen_once().diagnostics.is_empty());
        project.write(path, text);
        let codes: Vec<_> = project.typegen_once().diagnostics.iter().map(|it| it.code.clone()).collect();
        assert_eq!(codes, ["stale-build"], "{path}");
        assert!(project.once(Goal::BUILD).diagnostics.is_empty());
        assert!(project.typegen_once().diagnostics.is_empty());
    }
}

#[test]
fn every_goal_that_checks_reports_the_same_faults() {
    let mut project = project();
    project.write("package.json", "{}");
    project.write("src/middleware.ts", "export {}");
    let mut report = |output, checks| {
        let build = project.once(Goal { output, checks });
        build.diagnostics.iter().map(|it| (it.code.clone(), it.severity)).collect::<Vec<_>>()
    };
    let expected = |severity| ["B4_E1006", "B4_E5001"].map(|code| (code.to_owned(), severity));
    for output in [Output::Write, Output::Skip] {
        assert_eq!(report(output, Checks::All), expected(Severity::Error));
        assert_eq!(report(output, Checks::Bundled), expected(Severity::Warning));
    }
}
