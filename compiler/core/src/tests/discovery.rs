use super::Fixture;
use crate::Goal;

const WORKFLOW: &str = "export const workflow = () => 1\n";
const TOOL: &str = "export default (input: { a: string }) => 1\n";

fn app(files: &[(&str, &str)]) -> String {
    files.iter().map(|(path, text)| format!("//- /{path}\n{text}")).collect()
}

fn slugs(project: &Fixture) -> Vec<String> {
    let names = project.artifacts().into_keys();
    names.filter_map(|name| Some(name.strip_prefix(".b4/routes/")?.strip_suffix("/tools.json")?.into())).collect()
}

#[test]
fn folders_become_pathnames_and_slugs() {
    let folders =
        ["", "(shop)/cart/", "[id]/", "docs/[...rest]/", "all/[[...rest]]/", "_private/x/", "a/tools/", "größe x/"];
    let routes: String = folders.iter().map(|folder| format!("//- /src/app/{folder}index.ts\n{WORKFLOW}")).collect();
    let mut project = Fixture::new(&(routes + &app(&[("src/tools/t.ts", TOOL)])));
    project.build_ok();
    assert_eq!(slugs(&project), ["a-tools", "all-...rest", "cart", "docs-...rest", "größe x", "id", "index"]);
    let declarations = project.read(".b4/b4.generated.d.ts");
    for member in [r#""/": {};"#, r#""/[id]": { id: string };"#, "{ rest: string[] };", "{ rest?: string[] };"] {
        assert!(declarations.contains(member), "{member}");
    }
}

#[test]
fn every_kind_of_route_is_recognised() {
    let mut project = Fixture::new(
        r#"
//- /src/app/a/index.ts
import { agent as define } from "@b4run/sdk"
export const workflow = 1
export default define({ model: process.env.M })
//- /src/app/b/index.ts
export { default } from "../../lib/descriptor.js"
//- /src/lib/descriptor.ts
import * as sdk from "toolc"
const descriptor = sdk.agent({})
export default descriptor
//- /src/app/c/index.ts
export async function workflow() {}
export type graph = 1
//- /src/app/d/index.ts
export { compiled as graph } from "not-installed"
//- /src/app/e/index.ts
export const chain = make()
export default {}
"#,
    );
    project.build_ok();
    let declarations = project.read(".b4/b4.generated.d.ts");
    for (route, kind) in [("a", "agent"), ("b", "agent"), ("c", "workflow"), ("d", "graph"), ("e", "chain")] {
        assert!(declarations.contains(&format!("\"/{route}\": {{ kind: \"{kind}\"")), "{route}");
    }
}

#[test]
fn local_tools_shadow_shared_ones_and_nothing_comes_from_a_parent() {
    let mut project = Fixture::new(&app(&[
        ("src/tools/b.ts", TOOL),
        ("src/tools/Zed.ts", TOOL),
        ("src/tools/b.test.ts", "broken("),
        ("src/tools/b.spec.ts", ""),
        ("src/tools/types.d.ts", ""),
        ("src/tools/lib/helper.ts", ""),
        ("src/app/p/index.ts", WORKFLOW),
        ("src/app/p/tools/b.ts", "/** Local. */ export default () => 1"),
        ("src/app/p/tools/c.ts", TOOL),
        ("src/app/p/child/index.ts", WORKFLOW),
    ]));
    project.build_ok();
    assert_eq!(project.tool_names("p"), ["b", "c", "Zed"]);
    assert_eq!(project.manifest("p")["b"]["description"], "Local.");
    assert_eq!(project.tool_names("p-child"), ["b", "Zed"]);
}

#[test]
fn shared_tools_alone_imply_the_root_route_from_any_folder_inside() {
    let text = app(&[("src/tools/t.ts", TOOL), ("index.ts", "export default 1")]);
    let mut project = Fixture::with(&text, |options| options.cwd.push("src/tools"));
    project.build_ok();
    assert_eq!(slugs(&project), ["index"]);
}

#[test]
fn app_dir_is_read_beside_what_only_exists_at_run_time() {
    for config in [
        r#"export default config({ ...base(), appDir: "routes", port: process.env.PORT, ...(process.env.X ? { a: 1 } : {}) })"#,
        r#"import { DIR } from "./dir.js"; const settings = { appDir: `./${DIR}/` } satisfies Config; export default settings"#,
        r#"const base = { appDir: "routes" } as const; export default { ...base, ...overrides }"#,
    ] {
        let files =
            [("b4.config.ts", config), ("dir.ts", "export const DIR = 'routes'"), ("routes/x/index.ts", WORKFLOW)];
        let mut project =
            Fixture::new(&(app(&files) + &app(&[("src/tools/t.ts", TOOL), ("src/app/no/index.ts", WORKFLOW)])));
        project.build_ok();
        assert_eq!(slugs(&project), ["x"], "{config}");
    }
}

#[test]
fn dawn_has_its_own_names_and_skips_an_index_of_no_kind() {
    let mut project = Fixture::new(&app(&[
        ("dawn.config.ts", "export default {}"),
        ("src/app/x/index.ts", WORKFLOW),
        ("src/app/x/tools/t.ts", TOOL),
        ("src/app/lib/index.ts", "export const helper = 1"),
    ]));
    project.build_ok();
    let declarations = project.read(".dawn/dawn.generated.d.ts");
    assert!(declarations.contains("declare module \"dawn:routes\" {\n  export type DawnRoutePath = \"/x\";"));
    assert!(project.exists(".dawn/routes/x/tools.json"));
    assert!(!project.exists(".b4") && !project.exists(".dawn/scenarios.generated.d.ts"));

    project.write("src/app/x/index.ts", "export const workflow = 1, graph = 2");
    assert!(project.diagnostics(Goal::TYPEGEN).starts_with("error[DAWN_E1008]"));
}

#[test]
fn a_workspace_builds_each_app_with_its_own_tsconfig_past_a_broken_one() {
    let tool = "import type { Input } from '#input'\nexport default (input: Input) => 1";
    let tsconfig =
        |name| format!(r##"{{ "compilerOptions": {{ "paths": {{ "#input": ["../../contracts/{name}.ts"] }} }} }}"##);
    let mut text = app(&[
        (".gitignore", "dist/\n"),
        ("contracts/one.ts", "export interface Input { one: 1 }"),
        ("contracts/two.ts", "export interface Input { two: 2 }"),
        ("apps/next/package.json", "{}"),
        ("apps/next/src/app/components/index.ts", "export const Button = 1"),
    ]);
    for (folder, contract) in
        [("apps/a", "one"), ("apps/b", "missing"), ("apps/c", "two"), ("dist/d", "one"), ("node_modules/e", "one")]
    {
        let tsconfig = tsconfig(contract);
        text += &app(&[("package.json", "{}"), ("tsconfig.json", &tsconfig), ("src/tools/t.ts", tool)])
            .replace("//- /", &format!("//- /{folder}/"));
    }
    let mut project = Fixture::with(&text, |options| options.workspace = true);
    let build = project.build();
    let apps: Vec<_> = build.apps.iter().map(|app| (app.root.file_name().unwrap(), app.errors)).collect();
    assert_eq!(apps, [("a", false), ("b", true), ("c", false)]);
    assert!(project.read("apps/a/.b4/routes/index/tools.json").contains("\"one\""));
    assert!(project.read("apps/c/.b4/routes/index/tools.json").contains("\"two\""));

    project.write("apps/new/src/tools/t.ts", TOOL);
    project.write("apps/new/package.json", "{}");
    project.write(".gitignore", "apps/b\n/dist");
    let build = project.build_ok();
    assert_eq!(build.apps.iter().map(|app| app.root.file_name().unwrap()).collect::<Vec<_>>(), ["a", "c", "new"]);
    assert_eq!(project.reran("tool"), ["apps/new/src/tools/t.ts"]);
}

#[test]
fn a_file_that_looks_like_a_tool_and_is_skipped_gets_a_warning() {
    let names =
        ["a.ts", "a.js", "b.mts", "c.tsx", "d.js", "e.test.tsx", "git/close.ts", "git/close.spec.ts", "_lib/f.ts"];
    let files: String = names.iter().map(|name| format!("//- /src/tools/{name}\nexport default () => 1\n")).collect();
    let others =
        "//- /src/tools/git/text.ts\nexport default 'a'\n//- /src/tools/git/open.ts\nexport default { run() {} }";
    let ai_sdk = "\n//- /src/tools/git/push.ts\nexport default { inputSchema: {}, execute() {} }";
    let calls = "\n//- /src/tools/git/tag.ts\nexport default traced('tag', retried(() => 1))\n\
        //- /src/tools/git/client.ts\nexport default connect({ retries: 2 })";
    let build = Fixture::new(&(files + others + ai_sdk + calls)).build();
    assert!(!build.has_errors() && build.diagnostics.iter().all(|report| report.code == "skipped-tool"));
    let named: Vec<_> = build.diagnostics.iter().filter_map(|report| report.message.split('`').nth(1)).collect();
    assert_eq!(named, ["b.mts", "c.tsx", "d.js", "git/close.ts", "git/open.ts", "git/push.ts", "git/tag.ts"]);
}

#[test]
fn a_route_whose_slug_is_too_long_for_a_file_name_is_named() {
    let folders = ["segment"; 40].join("/");
    let mut project = Fixture::new(&format!("//- /src/app/{folders}/index.ts\nexport const workflow = 1"));
    let errors = project.diagnostics(crate::Goal::CHECK);
    assert!(errors.starts_with(&format!("error[bad-route-name]: the route `/{folders}` is too long")), "{errors}");
}
