use serde_json::json;

use super::Fixture;

fn entry(tool: &str, others: &str) -> serde_json::Value {
    let mut project = Fixture::new(&format!("//- /src/tools/t.ts\n{tool}\n{others}"));
    project.build_ok();
    project.manifest("index")["t"].clone()
}

#[test]
fn the_description_follows_the_default_export_to_its_comment() {
    let lib =
        "//- /src/lib.ts\n/** Right. */\nexport function run() {}\nexport const all = { /** Right. */ go: () => 1 }";
    for tool in [
        "/** Right.\n * @param x cut */\nexport default () => 1",
        "/** Wrong. */\n/** Right. */\nexport default async function named() {}",
        "/** Right. */\nconst f = () => 1\nexport default f",
        "/** Wrong. */\nconst f = () => 1\n/** Right. */\nexport default f",
        "/** Right. */\nfunction f() {}\nconst g = f\nexport { g as default }",
        "export { run as default } from '../lib.js'",
        "import * as lib from '../lib.js'\nexport default lib.run",
        "import { all } from '../lib.js'\nexport default all.go",
        "/** Right. */\nexport default { run() {} }",
        "export default {\n  /** Right. */\n  run: () => 1,\n}",
        "/** Right. */\nexport default () => 1\nexport const description = ''",
    ] {
        assert_eq!(entry(tool, lib)["description"], "Right.", "{tool}");
    }
    assert_eq!(entry("/** Of the type. */\ntype I = {}\nexport default (input: I) => 1", "")["description"], "");
}

#[test]
fn an_exported_description_wins_and_may_be_any_constant() {
    let lib = "//- /src/lib.ts\nexport const LIMIT = 2 * 5, TEXTS = { a: 'Up to', ...{ b: 'rows.' }, c: unknown() } as const\nexport enum Unit { Rows = 'rows.' }";
    for expression in [
        "`${TEXTS.a} ${LIMIT} ${TEXTS['b']}`",
        "'Up to ' + LIMIT + ' ' + Unit.Rows",
        "[TEXTS.a, ...[LIMIT], 'rows.'].join(' ') satisfies string",
        "`\n  Up to 10 rows.\n`.trim()",
        "LIMIT ? 'Up to 10 rows.' : other()",
    ] {
        let tool = format!(
            "import {{ LIMIT, TEXTS, Unit }} from '../lib'\nexport const description = {expression}\n/** Wrong. */\nexport default () => 1"
        );
        assert_eq!(entry(&tool, lib)["description"], "Up to 10 rows.", "{expression}");
    }
}

#[test]
fn no_parameter_and_empty_types_all_mean_no_input() {
    let none = json!({ "type": "object", "properties": {}, "required": [], "additionalProperties": false });
    for parameters in ["", "_: {}", "_: Record<string, never>"] {
        assert_eq!(entry(&format!("export default ({parameters}) => 1"), "")["parameters"], none, "{parameters}");
    }
}

#[test]
fn a_tool_that_exports_its_schema_needs_no_derivable_input() {
    let run = "export default (input: { when: Date }) => 1";
    let written = entry(&format!("export const schema = {{ type: 'object', maxProperties: 1 }}\n{run}"), "");
    assert_eq!(written["parameters"], json!({ "type": "object", "maxProperties": 1 }));

    let made = format!("export const schema = {{ type: 'object', ...load() }}\n/** Text. */\n{run}");
    let mut project = Fixture::new(&format!("//- /src/tools/t.ts\n{made}"));
    let build = project.build();
    assert!(project.render(&build).starts_with("warning[unseen-schema]"));
    assert_eq!(project.manifest("index")["t"], json!({ "description": "Text." }));
}

#[test]
fn files_as_windows_saves_them_give_the_same_artifacts() {
    let files = [
        ("package.json", "{\n  \"type\": \"module\",\n  \"dependencies\": { \"toolc\": \"*\" }\n}\n"),
        ("b4.config.ts", "export default {\n  appDir: 'routes',\n}\n"),
        (
            "base.json",
            "{\n  // Aliases\n  \"compilerOptions\": { \"paths\": { \"@/*\": [\".\\\\src\\\\*\",], }, },\n}\n",
        ),
        ("tsconfig.json", "{ /* base */ \"extends\": \".\\\\base.json\" }\n"),
        ("routes/x/index.ts", "export const workflow = 1\n"),
        ("node_modules/pkg/package.json", "{\n\"exports\": { \"types\": \"./t.d.ts\" }\n}\n"),
        ("node_modules/pkg/t.d.ts", "export type Id = number\n"),
        (
            "src/größe.ts",
            "import type { Id } from 'pkg'\nexport interface I {\n  /**\n   * Eins.\n   * Zwei.\n   * @minimum 1\n   */\n  größe: Id\n}\n",
        ),
        ("src/tools/a b.ts", "/**\n * One.\n *\n * Two.\n */\nexport default (i: import('@/größe').I) => 1\n"),
        ("src/tools/c.ts", "export const description = `One.\nTwo.`\nexport default () => 1\n"),
    ];
    let artifacts = |save: &dyn Fn(&str) -> Vec<u8>| {
        let mut project = Fixture::new("");
        for (path, text) in files {
            let is_npms = path.ends_with("package.json");
            project.write(path, if is_npms { format!("\u{feff}{text}").into() } else { save(text) });
        }
        project.build_ok();
        project.artifacts()
    };
    let clean = artifacts(&|text| text.into());
    assert!(clean[".b4/routes/x/tools.json"].contains("Eins.\\nZwei."));
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(artifacts(&|text| windows(text).into()), clean);
    assert_eq!(artifacts(&|text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()), clean);
}
