//! Incremental equals clean: after random changes, a live driver and the stamp file both give a fresh build's bytes.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Fixture;
use crate::text::relative;

const FOLDERS: [&str; 5] = ["src/app/a", "src/app/(g)/b", "src/app/a/subagents/c", "src/app/[id]", "src/app/_off"];
const TYPE_FILES: [&str; 6] = [
    "lib/one/t.ts",
    "lib/two/t.ts",
    "lib/one/t.d.ts",
    "lib/one/t/index.ts",
    "lib/more.ts",
    "node_modules/pkg/index.d.ts",
];
const FIELDS: [&str; 5] = ["a: 1", "a: 2", "b?: string", "/** Doc. */ c: string[]", "when: Date"];
const TOOLS: [&str; 9] = [
    "export default () => 1",
    "/** One. */\nexport default (input: { n: number }) => 1",
    "/** Two. */\nexport default { run: (input?: { n: string }) => 1 }",
    "import type { T } from '@t'\nexport default (input: T) => 1",
    "import type { T } from '@all'\nexport default (input: Partial<T>) => 1",
    "import type { T } from 'pkg'\nexport default (input: { t: T }) => 1",
    "import { TEXT } from '@all'\nexport const description = TEXT\nexport default () => 1",
    "export default (input: { global: Ambient }) => 1",
    "export default (input: {",
];
const ENTRIES: [&str; 4] = [
    "export const workflow = 1",
    "import { agent } from 'toolc'\nexport default agent({})",
    "import { agent } from 'toolc'\nexport default agent({ tools: { deny: ['t0'] } })",
    "export const workflow = (",
];
const BARRELS: [&str; 3] =
    ["export * from '@t'", "export * from './more'\nexport * from './empty'", "export { type T, TEXT } from './two/t'"];
const AMBIENTS: [&str; 5] = [
    "export {}",
    "interface Ambient { a: 1 }",
    "export {}\ndeclare global { interface Ambient { b: 2 } }",
    "export {}\ndeclare module '@t' { interface T { added?: true } }",
    "export {}\ndeclare module '@t' { interface T { other?: true } }",
];
const MARKERS: [&str; 4] = ["src/app/a/plan.md", "src/app/a/state.ts", "workspace/notes.md", "src/auth.ts"];

#[derive(Clone, Debug)]
enum Change {
    Write(String, String),
    Remove(String),
    Rename(String, String),
}

fn tsconfig(folder: &str, includes_ambients: bool) -> String {
    let paths = format!(r#"{{ "@t": ["./lib/{folder}/t"], "@all": ["./lib/all.ts"] }}"#);
    format!(
        r#"{{ "compilerOptions": {{ "paths": {paths} }}, "include": ["src"{}] }}"#,
        if includes_ambients { r#", "ambient""# } else { "" }
    )
}

fn types(field: &str) -> String {
    format!("export interface T {{ {field} }}\nexport const TEXT = '{field}'")
}

fn change() -> impl Strategy<Value = Change> {
    let pick = |list: &'static [&'static str]| prop::sample::select(list).prop_map(str::to_owned);
    let folder = || pick(&FOLDERS);
    let tool = || {
        (prop_oneof![Just("src".to_owned()), folder()], 0..2).prop_map(|(folder, n)| format!("{folder}/tools/t{n}.ts"))
    };
    let write = |(path, text): (String, String)| Change::Write(path, text);
    prop_oneof![
        6 => (tool(), pick(&TOOLS)).prop_map(write),
        6 => (pick(&TYPE_FILES), pick(&FIELDS).prop_map(|field| types(&field))).prop_map(write),
        2 => (folder().prop_map(|folder| folder + "/index.ts"), pick(&ENTRIES)).prop_map(write),
        1 => (Just("lib/all.ts".to_owned()), pick(&BARRELS)).prop_map(write),
        1 => (Just("lib/empty.ts".to_owned()), pick(&["export {}", "export const OTHER = 1", "("])).prop_map(write),
        2 => (pick(&["ambient/x.ts", "src/x.d.ts"]), pick(&AMBIENTS)).prop_map(write),
        1 => (pick(&MARKERS), Just("export default 1".to_owned())).prop_map(write),
        1 => (pick(&["one", "two"]), any::<bool>()).prop_map(|(it, all)| Change::Write("tsconfig.json".into(), tsconfig(&it, all))),
        1 => (Just("b4.config.ts".to_owned()), pick(&["export default {}", "export default { appDir: 'src/app/a' }", "{"])).prop_map(write),
        3 => prop_oneof![tool(), folder(), pick(&TYPE_FILES), pick(&MARKERS), pick(&["node_modules", "lib/one", ".b4"])].prop_map(Change::Remove),
        3 => prop_oneof![(tool(), tool()), (folder(), folder()), (pick(&TYPE_FILES), pick(&TYPE_FILES))].prop_map(|(from, to)| Change::Rename(from, to)),
    ]
}

fn start() -> String {
    let mut files = vec![("tsconfig.json".to_owned(), tsconfig("one", true)), ("lib/all.ts".into(), BARRELS[0].into())];
    files.extend(
        [("lib/empty.ts", "export {}"), ("src/global.d.ts", "interface Ambient { z: 0 }")]
            .map(|(path, text)| (path.into(), text.into())),
    );
    files.extend(
        TYPE_FILES.iter().zip(FIELDS[..4].iter().cycle()).map(|(path, field)| (path.to_string(), types(field))),
    );
    for (index, folder) in FOLDERS.iter().enumerate() {
        files.push((format!("{folder}/index.ts"), ENTRIES[index % 3].into()));
        files.extend((0..2).map(|n| (format!("{folder}/tools/t{n}.ts"), TOOLS[3 + (index + n * 3) % 5].into())));
    }
    files.iter().map(|(path, text)| format!("//- /{path}\n{text}\n")).collect()
}

/// Returns the change that takes this one back, where there is a simple one.
fn apply(project: &mut Fixture, change: &Change) -> Option<Change> {
    let restore = |path: &String| match std::fs::read_to_string(project.root.join(path)) {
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
        _ => None,
    }
}

fn clean_copy(project: &Fixture) -> Fixture {
    let (mut text, mut folders, mut seen) = (String::new(), vec![project.root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in folder
            .read_dir_utf8()
            .unwrap()
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| !path.ends_with(".b4"))
        {
            match std::fs::read_to_string(&path) {
                Ok(contents) => text += &format!("//- /{}\n{contents}", relative(&path, &project.root)),
                Err(_) => folders.push(path),
            }
        }
        seen.push(relative(&folder, &project.root));
    }
    let copy = Fixture::new(&text);
    seen.iter().for_each(|folder| std::fs::create_dir_all(copy.root.join(folder)).unwrap());
    copy
}

/// Returns whether the app is valid.
fn compare(live: &mut Fixture, stamped: &mut Fixture) -> bool {
    let mut clean = clean_copy(live);
    let (expected, from_driver, from_stamp) = (clean.build(), live.build(), stamped.typegen_once());
    assert_eq!(live.render(&from_driver), clean.render(&expected));
    assert_eq!(stamped.render(&from_stamp), clean.render(&expected));
    if !expected.has_errors() {
        assert_eq!(live.artifacts(), clean.artifacts());
        assert_eq!(stamped.artifacts(), clean.artifacts());
    }
    !expected.has_errors()
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 100, ..Config::default() })]

    #[test]
    fn incremental_builds_equal_clean_ones(changes in prop::collection::vec(change(), 30)) {
        let (mut live, mut stamped) = (Fixture::new(&start()), Fixture::new(&start()));
        assert!(compare(&mut live, &mut stamped));
        for change in &changes {
            let (undo, _) = (apply(&mut live, change), apply(&mut stamped, change));
            // Most breakages get their fix at once, so that the app spends its time valid.
            if let (false, Some(undo)) = (compare(&mut live, &mut stamped), undo) {
                apply(&mut live, &undo);
                apply(&mut stamped, &undo);
                compare(&mut live, &mut stamped);
            }
        }
    }
}
