//! Files with several tools, tools that name themselves, and the config's `toolFiles`.

use super::{Fixture, agent_route};
use crate::Goal;

const DEFINE: &str = "//- /src/define.ts\nexport const defineTool = <T>(tool: T): T => tool\n";

fn app(files: &str) -> Fixture {
    Fixture::new(&format!("{DEFINE}{files}"))
}

fn definition(description: &str) -> String {
    format!("defineTool({{ description: '{description}', run: (input: {{ {description}: string }}) => 1 }})")
}

#[test]
fn each_definition_is_one_tool_under_the_best_of_its_names() {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(definition);
    let mut project = app(&format!(
        "//- /src/tools/all.ts
import {{ defineTool }} from '../define.js'
export const byExport = {a}
export const renamed = {b}
export const record = {{ byKey: renamed, run: {c} }}
export const list = [byExport, {{ id: 'byId', description: 'e', handler(input: {{ e: 1 }}) {{}} }}]
const make = (name: string) => ({{ name, description: `Made ${{name}}.`, call: () => 1 }})
export const made = ['one', 'two'].map(make)
export const LIMIT = 3
export function helper() {{ return 1 }}
export type Other = string
//- /src/tools/_shared.ts
export default () => 1
//- /src/tools/file.ts
import {{ defineTool }} from '../define.js'
export default [{d}]
//- /src/tools/greet.ts
export const metadata = {{ name: 'say_hello', description: 'Greet.', annotations: {{ readOnlyHint: true }} }}
export default () => 1
//- /src/tools/index.ts
export {{ byExport }} from './all.js'
"
    ));
    assert_eq!(project.build_ok().apps[0].tools, 8);
    assert_eq!(project.tool_names("index"), ["byExport", "byId", "byKey", "file", "one", "run", "say_hello", "two"]);
    let manifest = project.manifest("index");
    for (name, field) in [("byExport", "a"), ("byKey", "b"), ("run", "c"), ("file", "d"), ("byId", "e")] {
        assert_eq!(manifest[name]["parameters"]["required"][0], field);
    }
    assert_eq!(manifest["two"]["description"], "Made two.");
    assert_eq!(manifest["say_hello"]["annotations"]["readOnlyHint"], true);
}

#[test]
fn editing_one_tool_of_a_file_recompiles_only_that_one() {
    let tools = ["a", "b", "c"].map(|name| format!("export const {name} = {}\n", definition(name))).concat();
    let mut project = app(&format!("//- /src/tools/all.ts\nimport {{ defineTool }} from '../define.js'\n{tools}"));
    assert_eq!(project.build_ok().recompiled, 3);
    project.replace("src/tools/all.ts", "{ b: string }", "{ b: number }");
    assert_eq!(project.build_ok().recompiled, 1);
    project.replace("src/tools/all.ts", "export const a", "const a");
    assert_eq!((project.build_ok().recompiled, project.tool_names("index").len()), (0, 2));
}

#[test]
fn a_definition_stays_known_in_the_hands_of_a_package_but_not_when_it_is_changed() {
    let mut project = app("//- /src/tools/a.ts\nexport const a = { description: 'A.', run: () => 1 }\n\
         //- /src/server.ts\nimport { a } from './tools/a.js'\nimport { add } from 'server'\nadd(a)\n");
    project.build_ok();
    assert_eq!(project.manifest("index")["a"]["description"], "A.");
    project.replace("src/server.ts", "add(a)", "a.description = 'B.'");
    assert_eq!(project.check_codes(), ["unknown-description"]);
}

#[test]
fn what_cannot_be_a_tool_is_reported() {
    let tool = "{ description: 'A.', run: () => 1 }";
    let import = "import { defineTool } from '../define.js'\nimport { traced, more } from 'package'\n";
    for (text, code, words) in [
        (format!("export const a = {tool}\nexport const b = {{ ...a, name: 'a' }}"), "tool-clash", "two tools"),
        (format!("export default (user: {{}}) => ({tool})"), "B4_E5002", "makes tools"),
        (format!("export default async ({{ user }}) => defineTool({tool})"), "B4_E5002", "makes tools"),
        (format!("export function create(db) {{ return {{ a: {tool} }} }}"), "B4_E5002", "create(…)"),
        (format!("export const a = {tool}\nexport const b = traced({tool})"), "skipped-tool", "`b` may be"),
        (format!("export const all = [{tool}, more]"), "skipped-tool", "`all.1` may be"),
        (format!("export const a = {tool}\nexport const tools = [...more]"), "skipped-tool", "`tools` may be"),
        (format!("export const a = {tool}\nexport const job = {{ run() {{}} }}"), "skipped-tool", "no description"),
        ("export default { name: more, description: 'A.', run() {} }".into(), "ignored-export", "`name`"),
        ("export const a = { description: more, run() {} }".into(), "unknown-description", "affects the tool `a`"),
    ] {
        let mut project = app(&format!("//- /src/tools/t.ts\n{import}{text}"));
        let report = project.diagnostics(Goal::CHECK);
        assert_eq!(project.check_codes(), [code], "{text}\n{report}");
        assert!(report.contains(words), "{report}");
    }
    let used = format!("export const make = () => ({tool})\nexport const a = make()");
    assert_eq!(app(&format!("//- /src/tools/t.ts\n{used}")).check_codes(), [""; 0]);
}

#[test]
fn a_rule_that_names_the_file_of_a_renamed_tool_is_an_error() {
    let tool = "//- /src/tools/wipe.ts\nexport default { name: 'wipe_all', description: 'A.', run() {} }\n";
    let config = "//- /b4.config.ts\nexport default { permissions: { deny: { tool: ['wipe'] } } }\n";
    let stored = "//- /.b4/permissions.json\n{ \"version\": 1, \"allow\": {}, \"deny\": { \"tool\": [\"wipe\"] } }\n";
    for (rules, path) in [(config, "b4.config.ts"), (stored, ".b4/permissions.json")] {
        let mut project = app(&format!("{tool}{rules}"));
        assert!(
            project.diagnostics(Goal::TYPEGEN).contains("this rule denies `wipe`, but that tool is called `wipe_all`")
        );
        assert!(!project.exists(".b4/routes/index/tools.json"));
        project.replace(path, "wipe", "wipe_all");
        project.build_ok();
    }
    let route = agent_route("a", "", "tools: { deny: ['wipe'] }");
    assert!(app(&format!("{tool}{route}")).diagnostics(Goal::CHECK).contains("`wipe`, which is not a tool"));
}

#[test]
fn tool_files_take_the_place_of_the_shared_folder() {
    let function = "/** Act. */\nexport default () => 1\n";
    let mut project = app(&format!(
        "//- /b4.config.ts\nexport default {{ toolFiles: ['lib/**/*.ts', 'src/app/**', '!lib/old'] }}\n\
         //- /lib/a/one.ts\n{function}//- /lib/b/index.ts\nexport const two = {{ description: 'Two.', run() {{}} }}\n\
         //- /lib/index.ts\nexport * from './b/index.js'\n//- /lib/limits.ts\nexport default {{ most: 3 }}\n\
         //- /lib/util.ts\nexport const add = () => 1\n//- /lib/_private.ts\n{function}//- /lib/a/one.test.ts\n{function}\
         //- /lib/old/gone.ts\n{function}//- /src/tools/unused.ts\n{function}//- /src/app/a/tools/own.ts\n{function}{}{}",
        agent_route("a", "", ""),
        agent_route("b", "", "")
    ));
    assert_eq!(project.check_codes(), [""; 0]);
    project.build_ok();
    assert_eq!([project.tool_names("a"), project.tool_names("b")], [&["one", "own", "two"][..], &["one", "two"]]);
    project.write("lib/c/one.ts", function);
    assert_eq!(project.check_codes(), ["tool-clash"]);
    project.replace("b4.config.ts", "lib/**", "libs/**");
    assert!(project.diagnostics(Goal::TYPEGEN).contains("`libs/**/*.ts`, which matches no file"));
}

#[test]
fn an_overloaded_run_is_declared_by_its_first_signature() {
    let run =
        "function run(input: { a: 1 }): 1\nfunction run(input: { b: 2 }): 2\nfunction run(input: {}) { return 1 }";
    let mut project = app(&format!("//- /src/tools/t.ts\n{run}\nexport default {{ description: 'A.', run }}"));
    project.build_ok();
    let declarations = project.read(".b4/b4.generated.d.ts");
    assert!(declarations.contains(r#"t.js").default["run"] extends { (...args: infer A)"#), "{declarations}");
}
