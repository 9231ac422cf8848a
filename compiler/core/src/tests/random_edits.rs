//! Incremental equals clean: after random changes, a live driver and the stored record both give what a fresh build
//! gives, for any goal: its diagnostics, its files and its route modules.

use std::collections::BTreeMap;
use std::fs;

use camino::Utf8Path;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Fixture;
use crate::{Build, Goal, ModuleHome, Options, RouteRevision};

const FOLDERS: [&str; 5] = ["src/app/a", "src/app/(g)/b", "src/app/a/subagents/c", "src/app/[id]", "src/app/_off"];
const TYPE_FILES: [&str; 7] = [
    "lib/barrel/b3.ts",
    "lib/one/t.ts",
    "lib/two/t.ts",
    "lib/one/t.d.ts",
    "lib/one/t/index.ts",
    "lib/more.ts",
    "node_modules/pkg/index.d.ts",
];
/// The compiler knows zod by its name and version, and reads none of it.
const ZOD: &str = r#"{ "name": "zod", "version": "4.6.7" }"#;
const FIELDS: [&str; 5] = ["a: 1", "a: 2", "b?: string", "/** Doc. */ c: string[]", "when: Date"];
const TOOLS: [&str; 19] = [
    "export default () => 1",
    "import type { T } from '@t'\nexport const a = { description: 'A.', run(input: T) {} }\nexport const t0 = { ...a }",
    "import { TEXT } from '@all'\nexport const a = { description: TEXT, run() {} }\nexport const all = { b: a, c: [a] }",
    "import { TEXT } from '@all'\nexport default { name: TEXT, run() {} }",
    "export * from './t1'",
    "/** One. */\nexport default (input: { n: number }) => 1",
    "/** Two. */\nexport default { run: (input?: { n: string }) => 1 }",
    "import type { T } from '@t'\nexport default (input: T) => 1",
    "import type { T } from '@all'\nexport default (input: Partial<T>) => 1",
    "import type { T } from 'pkg'\nexport default (input: { t: T }) => 1",
    "import { TEXT } from '@all'\nexport const description = TEXT\nexport default () => 1",
    "import { Shared } from '@schemas'\nexport const schema = Shared.partial()\nexport default (input: unknown) => 1",
    "import { z } from 'zod'\nimport { Shared } from '@schemas'\nexport default (input: z.infer<typeof Shared>) => 1",
    "import { z } from 'zod'\nfunction text() { return z.string().max(3) }\nexport const schema = z.object({ a: text() })\nexport default () => { return 1 }",
    "export default (input: { n: number }) => { const = 1 }",
    "export default (input: { global: Ambient }) => 1",
    "import type { T } from '@linked'\nexport default (input: T) => 1",
    "export default (input: {",
    // The native evaluator declines this one.
    "import type { T } from '@t'\ndeclare function wrap(): 0\ndeclare function wrap<F>(f: F): F\nexport default wrap((input: { t: T; global: Ambient }) => 1)",
];
const ENTRIES: [&str; 6] = [
    "export const workflow = 1",
    "import { agent } from 'toolc'\nexport default agent({})",
    "import { agent } from 'toolc'\nexport default agent({ tools: { deny: ['t0'] } })",
    "import { agent } from 'toolc'\nexport default agent({ tools: { only: ['*1', 't0'], approve: ['t*'], allow: ['runBash'] } })",
    "export const workflow = (",
    "import { agent } from 'toolc'\nimport other from '@other'\nexport default agent({ subagents: { other } })",
];
const BARRELS: [&str; 3] =
    ["export * from '@t'", "export * from './more'\nexport * from './empty'", "export { type T, TEXT } from './two/t'"];
const AMBIENTS: [&str; 6] = [
    "import '../lib/outside'",
    "export {}",
    "interface Ambient { a: 1 }",
    "export {}\ndeclare global { interface Ambient { b: 2 } }",
    "export {}\ndeclare module '@t' { interface T { added?: true } }",
    "export {}\ndeclare module '@t' { interface T { other?: true } }",
];
const SCHEMAS: [&str; 5] = [
    "export const Shared = z.object({ a: z.number().min(1) })",
    "const limit = () => { return 2 }\nexport const Shared = z.object({ a: z.number().min(limit()) })",
    "const limit = () => { return 3 }\nexport const Shared = z.object({ a: z.number().min(limit()) })",
    "const limit = () => { return = }\nexport const Shared = z.object({ a: z.number().min(limit()) })",
    "import { TEXT } from './all'\nexport const Shared = z.object({ a: z.string().describe(TEXT) })",
];
/// A second app, which only a workspace builds. It shares the first one's files, under settings of its own.
const OTHER_APP: [&str; 3] = ["apps/other/package.json", "apps/other/tsconfig.json", "apps/other/src/tools/t0.ts"];
const CHECKED: &str = "src/tools/checked.ts";
const MARKERS: [&str; 5] =
    ["src/app/a/plan.md", "src/app/a/state.ts", "workspace/notes.md", "src/auth.ts", "src/middleware.ts"];

#[derive(Clone, Debug)]
enum Change {
    Write(String, String),
    Remove(String),
    Rename(String, String),
    /// Points `lib/linked` at a folder beside it.
    Link(String),
    Restart,
    /// As a plugin starts. Without a one-shot run just before, it finds an older record or none.
    Resume {
        after_run: bool,
    },
    /// As a watcher does once it has seen many files go.
    Forget,
    /// The checker is asked once more, and gives no answer.
    FailChecker,
    /// Several changes before one build, as from a checkout.
    Batch(Vec<Change>),
}

#[derive(Clone, Copy)]
struct Setup {
    checker: bool,
    workspace: bool,
}

fn schemas(text: &str) -> String {
    format!("import {{ z }} from 'zod'\n{text}")
}

fn tsconfig(folder: &str, includes_ambients: bool) -> String {
    let paths = format!(
        r#"{{ "@t": ["./lib/{folder}/t"], "@all": ["./lib/all.ts"], "@schemas": ["./lib/schemas.ts"], "@linked": ["./lib/linked/t"], "@other": ["./src/app/(g)/b"] }}"#
    );
    format!(
        r#"{{ "compilerOptions": {{ "paths": {paths} }}, "include": ["src"{}] }}"#,
        if includes_ambients { r#", "ambient""# } else { "" }
    )
}

fn other_tsconfig(folder: &str) -> String {
    tsconfig(folder, false).replace("./", "../../")
}

fn types(field: &str) -> String {
    format!("export interface T {{ {field} }}\nexport const TEXT = '{field}'")
}

/// Enough files for a barrel to be indexed. Some edits give one of them the same names as another.
fn large_barrel() -> String {
    (0..20).map(|at| format!("export * from './barrel/b{at}'\n")).collect::<String>() + "export * from './two/t'"
}

fn change(uses_checker: bool) -> impl Strategy<Value = Change> {
    let batch = prop::collection::vec(single_change(uses_checker), 2..5).prop_map(Change::Batch);
    prop_oneof![5 => single_change(uses_checker), 1 => batch]
}

fn single_change(uses_checker: bool) -> impl Strategy<Value = Change> {
    let pick = |list: &'static [&'static str]| prop::sample::select(list).prop_map(str::to_owned);
    let folder = || pick(&FOLDERS);
    let tool = || {
        (prop_oneof![Just("src".to_owned()), folder()], 0..2).prop_map(|(folder, n)| format!("{folder}/tools/t{n}.ts"))
    };
    let write = |(path, text): (String, String)| Change::Write(path, text);
    prop_oneof![
        6 => (tool(), pick(if uses_checker { &TOOLS[15..] } else { &TOOLS })).prop_map(write),
        6 => (pick(&TYPE_FILES), pick(&FIELDS).prop_map(|field| types(&field))).prop_map(write),
        2 => (folder().prop_map(|folder| folder + "/index.ts"), pick(&ENTRIES)).prop_map(write),
        1 => (Just("lib/all.ts".to_owned()), pick(&BARRELS)).prop_map(write),
        1 => Just(Change::Write("lib/all.ts".into(), large_barrel())),
        1 => (pick(&["lib/barrel/b1.ts", "lib/barrel/b3.ts"]), Just("export {}".to_owned())).prop_map(write),
        2 => pick(&["one", "two", "nowhere"]).prop_map(Change::Link),
        1 => prop_oneof![Just(Change::Restart), Just(Change::Forget)],
        2 => any::<bool>().prop_map(|after_run| Change::Resume { after_run }),
        5 => if uses_checker { Just(Change::FailChecker).boxed() } else { (tool(), pick(&TOOLS[11..15])).prop_map(write).boxed() },
        3 => pick(&SCHEMAS).prop_map(|text| Change::Write("lib/schemas.ts".into(), schemas(&text))),
        1 => pick(&["one", "two"]).prop_map(|it| Change::Write(OTHER_APP[1].into(), other_tsconfig(&it))),
        1 => (Just(OTHER_APP[2].to_owned()), pick(&TOOLS[..9])).prop_map(write),
        1 => pick(&OTHER_APP).prop_map(Change::Remove),
        1 => (Just("lib/empty.ts".to_owned()), pick(&["export {}", "export const OTHER = 1", "("])).prop_map(write),
        2 => (pick(&["ambient/x.ts", "src/x.d.ts"]), pick(&AMBIENTS)).prop_map(write),
        1 => (pick(&MARKERS), Just("export default 1".to_owned())).prop_map(write),
        1 => (pick(&["one", "two"]), any::<bool>()).prop_map(|(it, all)| Change::Write("tsconfig.json".into(), tsconfig(&it, all))),
        1 => (Just("b4.config.ts".to_owned()), pick(&["export default {}", "export default { appDir: 'src/app/a' }", "{"])).prop_map(write),
        3 => prop_oneof![tool(), folder(), pick(&TYPE_FILES), pick(&MARKERS), pick(&["node_modules", "lib/one", ".b4"])].prop_map(Change::Remove),
        3 => prop_oneof![(tool(), tool()), (folder(), folder()), (pick(&TYPE_FILES), pick(&TYPE_FILES))].prop_map(|(from, to)| Change::Rename(from, to)),
    ]
}

fn start(Setup { checker: uses_checker, workspace }: Setup) -> Fixture {
    let mut files = vec![("tsconfig.json".to_owned(), tsconfig("one", true)), ("lib/all.ts".into(), large_barrel())];
    files.extend((0..20).map(|at| (format!("lib/barrel/b{at}.ts"), "export {}".into())));
    files.push(("lib/outside.ts".into(), "import './outside'\ndeclare global { interface Ambient { far: 3 } }".into()));
    files.extend(
        [("lib/empty.ts", "export {}"), ("src/global.d.ts", "interface Ambient { z: 0 }")]
            .map(|(path, text)| (path.into(), text.into())),
    );
    files.extend(
        TYPE_FILES.iter().zip(FIELDS[..4].iter().cycle()).map(|(path, field)| (path.to_string(), types(field))),
    );
    files.push(("lib/schemas.ts".into(), schemas(SCHEMAS[0])));
    files.extend(OTHER_APP.map(String::from).into_iter().zip([
        r#"{ "type": "module" }"#.into(),
        other_tsconfig("two"),
        TOOLS[8].into(),
    ]));
    files.extend(
        [("package.json", ZOD), ("index.d.ts", "export * as z from './index'")]
            .map(|(name, text)| (format!("node_modules/zod/{name}"), text.into())),
    );
    for (index, folder) in FOLDERS.iter().enumerate() {
        files.push((format!("{folder}/index.ts"), ENTRIES[index % 3].into()));
        files.extend((0..2).map(|n| {
            (format!("{folder}/tools/t{n}.ts"), TOOLS[[7, 8, 9, 10, 11, 12, 13, 15, 16][(index + n * 5) % 9]].into())
        }));
    }
    if uses_checker {
        files.push((CHECKED.into(), TOOLS[18].into()));
    }
    let text: String = files.iter().map(|(path, text)| format!("//- /{path}\n{text}\n")).collect();
    let mut project = Fixture::with(&text, |options| (options.checker, options.workspace) = (uses_checker, workspace));
    apply(&mut project, &Change::Link("one".into()));
    project
}

/// Returns the change that takes this one back, where there is a simple one.
fn apply(project: &mut Fixture, change: &Change) -> Option<Change> {
    let restore = |path: &String| match fs::read_to_string(project.root.join(path)) {
        Ok(text) => Some(Change::Write(path.clone(), text)),
        Err(_) => (!project.exists(path)).then(|| Change::Remove(path.clone())),
    };
    match change {
        Change::Write(path, text) => restore(path).inspect(|_| project.write(path, text)),
        Change::Remove(path) if project.exists(path) => {
            let undo = restore(path);
            project.remove(path);
            undo
        }
        Change::Rename(from, to) if project.exists(from) && !project.exists(to) && !to.starts_with(from) => {
            project.rename(from, to);
            Some(Change::Rename(to.clone(), from.clone()))
        }
        Change::Link(target) => {
            let link = project.root.join("lib/linked");
            let undo = link.read_link_utf8().ok().map(|old| Change::Link(old.into()));
            _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(target, &link).unwrap();
            project.driver.apply(&[link]);
            undo
        }
        Change::Restart => {
            project.restart();
            None
        }
        Change::Resume { after_run } => {
            if *after_run {
                project.typegen_once();
            }
            project.restart();
            project.driver.resume();
            None
        }
        Change::Forget => {
            project.driver.db.forget_values();
            None
        }
        Change::FailChecker => {
            let text = project.read(CHECKED);
            project.write(CHECKED, text + "\n// Edited.");
            project.driver.session.checker.get_mut().unwrap().fails_once = true;
            let has_failed = project.diagnostics(Goal::CHECK).contains("the checker failed");
            // With broken settings it is not asked at all.
            assert_ne!(has_failed, std::mem::take(&mut project.driver.session.checker.get_mut().unwrap().fails_once));
            None
        }
        Change::Batch(changes) => {
            let undos: Vec<_> = changes.iter().filter_map(|change| apply(project, change)).collect();
            Some(Change::Batch(undos.into_iter().rev().collect()))
        }
        _ => None,
    }
}

fn copy_sources(from: &Utf8Path, to: &Utf8Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir_utf8().unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".b4") {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        match from.read_link_utf8() {
            Ok(target) => std::os::unix::fs::symlink(target, to).unwrap(),
            Err(_) if from.is_dir() => copy_sources(from, &to),
            Err(_) => _ = fs::copy(from, to).unwrap(),
        }
    }
}

/// Each route's module, or the codes of the errors that stand in its place.
fn modules(project: &Fixture) -> BTreeMap<String, (String, RouteRevision)> {
    let routes = project.driver.app_views().flat_map(|app| app.routes()).map(|route| {
        let codes = |errors: Vec<crate::RenderedDiagnostic>| errors.iter().map(|it| it.code.as_str()).collect();
        let text = route.module(ModuleHome::Virtual).unwrap_or_else(codes).replace(project.root.as_str(), "");
        (route.info().route_dir.as_str().replace(project.root.as_str(), ""), (text, route.revision()))
    });
    routes.collect()
}

/// One copy of the app has a driver that lives on, and the other a new one for each build.
struct Copies {
    live: Fixture,
    stored: Fixture,
    modules: BTreeMap<String, (String, RouteRevision)>,
}

impl Copies {
    fn apply(&mut self, change: &Change) -> Option<Change> {
        apply(&mut self.stored, change);
        apply(&mut self.live, change)
    }

    /// Returns whether the app is valid.
    fn compare(&mut self, goal: Goal) -> bool {
        let Options { checker, workspace, .. } = self.live.driver.session.options;
        let mut clean = Fixture::with("", |options| (options.checker, options.workspace) = (checker, workspace));
        copy_sources(&self.live.root, &clean.root);
        let expected = clean.driver.build(goal);
        let builds = [self.live.driver.build(goal), self.stored.once(goal)];
        for (project, mut build) in [&self.live, &self.stored].into_iter().zip(builds) {
            // The clean copy has no modules of an earlier `toolc build`.
            build.diagnostics.retain(|report| report.code != "stale-build");
            assert_eq!(project.render(&build), clean.render(&expected));
            let totals = |build: &Build| {
                Vec::from_iter(build.apps.iter().map(|it| (it.routes, it.tools, it.checker_tools, it.errors)))
            };
            assert_eq!(totals(&build), totals(&expected));

            let (mut found, mut wanted) = (project.artifacts(), clean.artifacts());
            found.retain(|name, _| goal == Goal::BUILD || !name.contains(".b4/build"));
            // A route with an error keeps its old files, so only the manifests of the others can be compared.
            if expected.has_errors() || goal == Goal::CHECK {
                wanted.retain(|name, _| name.ends_with("tools.json"));
                found.retain(|name, _| wanted.contains_key(name));
            }
            // An app that has gone leaves its files behind.
            found.retain(|name, _| !name.starts_with("apps/") || expected.apps.len() > 1);
            assert_eq!(found, wanted);
        }

        let (found, wanted) = (modules(&self.live), modules(&clean));
        assert!(found.iter().map(|(dir, it)| (dir, &it.0)).eq(wanted.iter().map(|(dir, it)| (dir, &it.0))));
        for (dir, (text, revision)) in &found {
            assert!(self.modules.get(dir).is_none_or(|old| old.0 == *text || old.1 != *revision), "{dir}");
        }
        self.modules = found;
        !expected.has_errors()
    }
}

/// A change, the goal of the build after it, and whether an error that it makes is left standing.
fn steps(uses_checker: bool, count: usize) -> impl Strategy<Value = Vec<(Change, Goal, bool)>> {
    let goals = &[Goal::WATCH, Goal::WATCH, Goal::WATCH, Goal::TYPEGEN, Goal::CHECK, Goal::BUILD];
    prop::collection::vec((change(uses_checker), prop::sample::select(goals), prop::bool::weighted(0.1)), count)
}

fn run(setup: Setup, steps: &[(Change, Goal, bool)]) {
    let mut copies = Copies { live: start(setup), stored: start(setup), modules: BTreeMap::new() };
    assert!(copies.compare(Goal::WATCH));
    let mut was_valid = true;
    for (change, goal, stands) in steps {
        let undo = copies.apply(change);
        let is_valid = copies.compare(*goal);
        // Most breakages get their fix at once, so that the app spends its time valid.
        match undo.filter(|_| was_valid && !is_valid && !stands) {
            Some(undo) => _ = (copies.apply(&undo), copies.compare(*goal)),
            None => was_valid = is_valid,
        }
    }
}

/// `TOOLC_SEED=7 cargo test random_edits` tries other changes.
fn config(cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(std::env::var("TOOLC_SEED").map_or(1, |seed| seed.parse().unwrap()));
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 20, ..Config::default() }
}

#[test]
fn incremental_builds_equal_clean_ones() {
    proptest!(config(8), |(steps in steps(false, 20))| run(Setup { checker: false, workspace: false }, &steps));
}

#[test]
fn incremental_builds_equal_clean_ones_in_a_workspace() {
    proptest!(config(4), |(steps in steps(false, 20))| run(Setup { checker: false, workspace: true }, &steps));
}

#[test]
fn incremental_builds_equal_clean_ones_with_the_checker() {
    proptest!(config(1), |(steps in steps(true, 10))| run(Setup { checker: true, workspace: false }, &steps));
}
