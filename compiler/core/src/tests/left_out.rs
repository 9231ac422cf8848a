//! What `build` says of the parts of B4 that toolc does not act on.

use std::{env, fs};

use insta::assert_snapshot;

use super::{Fixture, agent_route};
use crate::Goal;
use crate::model::left_out::{Home, TABLE};

/// An app that has `name`, with `settings` in its config.
fn app_with(home: Home, name: &str, settings: &str) -> Fixture {
    let nested = name.rsplit('.').fold("make()".to_owned(), |value, key| format!("{{ {key}: {value} }}"));
    let (mut in_config, mut before, mut in_agent, mut file) = Default::default();
    match home {
        Home::File => file = format!("//- /{name}\n"),
        Home::Config => in_config = format!("...{nested}"),
        Home::Auth => file = format!("//- /src/auth.ts\nexport default defineAuth({nested})"),
        Home::Memory => file = format!("//- /src/app/a/memory.ts\nexport default defineMemory({nested})"),
        Home::Agent => in_agent = format!("...{nested}"),
        Home::RouteExport => before = format!("export const {name} = {{}}"),
        Home::RouteFile if name.ends_with('/') => file = format!("//- /src/app/a/{name}one.ts\n"),
        Home::RouteFile => file = format!("//- /src/app/a/{name}\n"),
        Home::SdkExport => before = format!("import {{ {name} as it }} from 'toolc'"),
    }
    let route = agent_route("a", &before, &in_agent);
    Fixture::new(&format!("//- /b4.config.ts\nexport default {{ {settings} {in_config} }}\n{route}{file}"))
}

fn build_codes(project: &mut Fixture) -> Vec<String> {
    project.build_entries(false).diagnostics.iter().map(|it| it.code.clone()).collect()
}

#[test]
fn only_build_reports_each_row_and_a_guard_stops_it_until_the_config_names_it() {
    for (row, name) in
        TABLE.iter().filter(|row| row.value.is_none()).flat_map(|row| row.names.iter().map(move |name| (row, name)))
    {
        let mut project = app_with(row.kind, name, "");
        assert_eq!(project.diagnostics(Goal::CHECK), "", "{name}");
        assert_eq!(build_codes(&mut project), [if row.guard { "guard-left-out" } else { "left-out" }], "{name}");
        assert_eq!(project.exists(".b4/build/a.ts"), !row.guard, "{name}");

        let mut project = app_with(row.kind, name, &format!("leftOut: ['{name}'],"));
        assert!(build_codes(&mut project).is_empty() && project.exists(".b4/build/a.ts"), "{name}");
    }
}

#[test]
fn the_wording() {
    let settings = "\napprovals: { grants: 'off' },\n...(isLive && { sandbox }),\nleftOut: ['summarisation'],\n";
    let mut project = app_with(Home::File, "src/thread-access.ts", settings);
    let build = project.build_entries(false);
    assert_snapshot!(project.render(&build));
}

#[test]
fn a_dawn_app_has_auth_if_its_file_has_a_default_export() {
    let helper =
        "//- /dawn.config.ts\n//- /src/auth.ts\nimport { defineAuth } from '@dawn-ai/sdk'\nexport const who = 1\n";
    let named = "//- /src/middleware.ts\nexport const middleware = () => 1\n";
    let mut project = Fixture::new(&(agent_route("a", "", "") + helper + named));
    assert_eq!(build_codes(&mut project), ["left-out"]);
    assert!(!project.exists(".dawn/build/auth.ts") && !project.exists(".dawn/auth.generated.d.ts"));
    assert!(project.read(".dawn/build/a.ts").contains("import { middleware } from"));

    project.replace("src/auth.ts", "const who = 1", "default defineAuth({})");
    assert!(build_codes(&mut project).is_empty());
    assert!(project.exists(".dawn/build/auth.ts") && project.exists(".dawn/auth.generated.d.ts"));
    assert!(project.read(".dawn/build/langgraph.json").contains("\"disable_studio_auth\": true"));
}

#[test]
fn a_candidate_memory_is_refused_and_the_other_writes_are_not() {
    for (writes, expected) in [("candidate", &["guard-left-out"][..]), ("auto", &[]), ("ask", &[])] {
        let config = format!("//- /b4.config.ts\nexport default {{ memory: {{ writes: '{writes}' }} }}");
        assert_eq!(build_codes(&mut Fixture::new(&(agent_route("a", "", "") + &config))), expected);
    }
}

#[test]
fn the_manual_lists_every_row() {
    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/b4.md");
    const START: &str =
        "<!-- Generated from runtime/left-out.json by `UPDATE_DOCS=1 cargo test -p toolc-core manual`. -->\n";
    let rows = TABLE.iter().map(|row| {
        let names: Vec<_> = row.names.iter().map(|name| format!("`{name}`")).collect();
        let build = if row.guard { "Fails" } else { "Warns" };
        format!("| {} | {} | {build} | {} |\n", names.join(", "), row.kind, row.effect)
    });
    let table = format!(
        "\n| Left out | Kind | `build` | What happens instead |\n|---|---|---|---|\n{}",
        rows.collect::<String>()
    );
    let text = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (before, written) = text.split_once(START).expect("the page has the marker");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, [before, START, &table].concat()).unwrap();
    } else {
        assert!(written == table, "the table that ends docs/b4.md is stale: {START}");
    }
}
