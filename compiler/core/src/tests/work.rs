//! Each kind of change costs the same in a small app and in a large one.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Fixture;
use super::test_disk::TestDisk;
use crate::disk::File;
use crate::record::Job;
use crate::{Build, Goal};

#[derive(Debug, Default, PartialEq)]
struct Work {
    paths_looked_at: usize,
    writes: usize,
    bytes_sketched: usize,
    units: usize,
    facts: usize,
    tools_compiled: usize,
    reports_rendered: usize,
}

/// Each of `routes` has a scope, a subagent by alias, and a tool that lacks a description and takes its type from a barrel of one file a route.
fn app(routes: usize, workspace: bool) -> (Fixture, Arc<TestDisk>) {
    let mut text = String::from(
        r#"
//- /tsconfig.json
{ "compilerOptions": { "paths": { "@types": ["./types/index.ts"] } }, "include": ["src", "types"] }
//- /src/tools/shared.ts
/** Shared. */
export default () => 1
//- /types/common.ts
export interface Money { cents: number }
//- /types/index.ts
"#,
    );
    text.extend((0..routes).map(|at| format!("export * from './t{at}'\n")));
    for at in 0..routes {
        text += &format!(
            "//- /types/t{at}.ts\nimport type {{ Money }} from './common'\nexport interface T{at} {{ total: Money }}\n\
             //- /src/app/g{group}/r{at}/index.ts\nimport {{ agent }} from 'toolc'\nimport helper from './helper'\n\
             export default agent({{ tools: {{ deny: ['shared'] }}, subagents: {{ helper }} }})\n\
             //- /src/app/g{group}/r{at}/helper/index.ts\nimport {{ agent }} from 'toolc'\n\
             export default agent({{ tools: {{ deny: ['shared'] }} }})\n\
             //- /src/app/g{group}/r{at}/tools/t.ts\nimport type {{ T{at} }} from '@types'\n\
             export default (input: T{at}) => 1\n",
            group = at / 4,
        );
    }
    let mut project = Fixture::with(&text, |options| options.workspace = workspace);
    let disk = TestDisk::default().put_under(&mut project);
    (project, disk)
}

const TOOL: &str = "src/app/g0/r0/tools/t.ts";
const ADDED: &str = "src/app/g0/r0/tools/added.ts";

type Change = (&'static str, fn(&mut Fixture));

const CHANGES: [Change; 15] = [
    ("edit a tool", |it| it.replace(TOOL, "input: T0", "input: { wrapped: T0 }")),
    ("edit a type", |it| it.replace("types/t1.ts", "total", "sum")),
    ("make an error", |it| it.replace(TOOL, "wrapped: T0", "wrapped: Date")),
    ("fix it", |it| it.replace(TOOL, "wrapped: Date", "wrapped: T0")),
    ("move a warning", |it| it.replace(TOOL, "export default", "\nexport default")),
    ("add an exported type", |it| it.replace("types/t1.ts", "export ", "export type New = 1\nexport ")),
    ("add a type beside one that all use", |it| it.replace("types/common.ts", "export ", "type New = 1\nexport ")),
    ("add a tool", |it| it.write(ADDED, "export default () => 1")),
    ("rename it", |it| it.rename(ADDED, "src/app/g0/r0/tools/moved.ts")),
    ("delete it", |it| it.remove("src/app/g0/r0/tools/moved.ts")),
    ("edit a scope", |it| it.replace("src/app/g0/r0/index.ts", "['shared']", "['shared'], approve: ['t']")),
    ("add a route", |it| {
        it.write("src/app/g0/new/index.ts", "import { agent } from 'toolc'\nexport default agent({})")
    }),
    ("delete it", |it| it.remove("src/app/g0/new")),
    ("add a file to the root", |it| it.write("notes.md", "")),
    ("edit a shared tool's body", |it| it.replace("src/tools/shared.ts", "=> 1", "=> { return 2 }")),
];

fn work(project: &Fixture, disk: &TestDisk, build: &Build) -> Work {
    let (db, session) = (&project.driver.db, &project.driver.session);
    let jobs: Vec<_> = session.ran.iter().filter_map(|&id| Some(db.keys().unit(id)?.job)).collect();
    let size = |file: File| file.text(db).as_ref().map_or(0, String::len);
    Work {
        paths_looked_at: std::mem::take(&mut *disk.looked_at.lock().unwrap()).len(),
        writes: disk.writes.swap(0, Relaxed),
        bytes_sketched: jobs.iter().map(|job| if let Job::Source(file) = job { size(*file) } else { 0 }).sum(),
        units: jobs.len(),
        facts: session.ran.len() - jobs.len(),
        tools_compiled: build.recompiled,
        reports_rendered: session.board.rendered,
    }
}

#[test]
fn a_watcher_does_the_same_work_for_a_change_at_any_size() {
    for workspace in [false, true] {
        let [small, large] = [20, 50].map(|routes| {
            let (mut project, disk) = app(routes, workspace);
            let build = project.driver.build(Goal::WATCH);
            assert_eq!((build.diagnostics.len(), build.has_errors()), (routes, false));
            project.driver.new_folders_to_watch();
            assert_eq!(work(&project, &disk, &build).tools_compiled, routes + 1);
            CHANGES.map(|(name, change)| {
                change(&mut project);
                let build = project.driver.build(Goal::WATCH);
                (name, work(&project, &disk, &build))
            })
        });
        for (small, large) in small.iter().zip(&large) {
            assert!(small.1.units > 0 && small.1.units < 25, "{small:?}");
            assert_eq!(small, large);
        }
    }
}

#[test]
fn a_one_shot_run_runs_the_same_units_for_a_change_at_any_size() {
    for goal in [Goal::TYPEGEN, Goal::CHECK, Goal::BUILD] {
        let [small, large] = [18, 36].map(|routes| {
            let (mut project, disk) = app(routes, false);
            project.once(Goal::BUILD);
            project.once(goal);
            CHANGES.map(|(name, change)| {
                project.restart();
                change(&mut project);
                let build = project.once(goal);
                let Work { units, bytes_sketched, .. } = work(&project, &disk, &build);
                (name, units, bytes_sketched)
            })
        });
        assert_eq!(small, large, "{goal:?}");
    }
}

#[test]
fn a_large_app_rewrites_one_shard_of_its_declarations() {
    let (mut project, disk) = app(130, false);
    project.build_ok();
    let whole = disk.bytes_written.swap(0, Relaxed);
    project.write(ADDED, "export default () => 1");
    assert_eq!(project.build_ok().written.len(), 3);
    assert!(disk.bytes_written.load(Relaxed) < whole / 4);

    let shards = |project: &Fixture| project.artifacts().keys().filter(|it| it.starts_with(".b4/b4.")).count() - 1;
    assert_eq!(shards(&project), 4);
    (10..33).for_each(|group| project.remove(&format!("src/app/g{group}")));
    project.build_ok();
    assert_eq!(shards(&project), 0);
    assert!(project.read(".b4/b4.generated.d.ts").contains("readonly added: "));
}

/// The edges of the record are what a build has read, and what it keeps.
fn edges(text: String, workspace: bool) -> usize {
    let mut project = Fixture::with(&text, |options| options.workspace = workspace);
    project.build_ok();
    project.driver.session.graph.edge_count()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn tool_of(path: String, name: String, specifier: String) -> String {
    format!("//- /{path}.ts\nimport type {{ {name} }} from '{specifier}'\nexport default (input: {name}) => 1\n")
}

#[test]
fn the_work_grows_with_the_subpaths_and_files_of_a_package_and_not_with_their_product() {
    let [small, large] = [40, 160].map(|count| {
        let files = lines(count, |at| {
            format!("//- /node_modules/sdk/c{at}.d.ts\nimport './c{}'\n", (at + 1) % count)
                + &format!("//- /node_modules/sdk/s{at}.d.ts\nimport './c0'\nexport interface In {{ a: 1 }}\n")
                + &tool_of(format!("src/tools/t{at}"), "In".into(), format!("sdk/s{at}"))
        });
        edges(files + "//- /node_modules/sdk/package.json\n{}", false)
    });
    assert!(large < small * 5, "{small} and {large}");
}

#[test]
fn tools_that_enter_a_chain_of_barrels_anywhere_share_its_index() {
    let [small, large] = [150, 600].map(|count| {
        let files = lines(count, |at| {
            let name = format!("T{}", (at + 40).min(count - 1));
            format!("//- /src/b{at}.ts\nexport * from './b{}'\nexport interface T{at} {{ a: 1 }}\n", at + 1)
                + &tool_of(format!("src/tools/t{at}"), name, format!("../b{at}"))
        });
        edges(files + &format!("//- /src/b{count}.ts\nexport {{}}"), false)
    });
    assert!(large < small * 8, "{small} and {large}");
}

#[test]
fn a_watcher_drops_the_values_of_files_that_are_gone() {
    let mut project =
        Fixture::new("//- /src/tools/t0.ts\nexport default () => 1\n//- /src/tools/kept.ts\nexport default () => 1");
    project.build_ok();
    let mut recompiled = (0..200).map(|at| {
        project.rename(&format!("src/tools/t{at}.ts"), &format!("src/tools/t{}.ts", at + 1));
        project.build_ok().recompiled
    });
    // The tool that never changed has to be compiled again only after that.
    assert_eq!(Vec::from_iter(recompiled.by_ref().take(20)), [1; 20]);
    assert!(recompiled.any(|count| count == 2));
}
