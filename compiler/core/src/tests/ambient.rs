//! Which declarations apply without an import. In each case, `Labels` has the field `own` and may get `added`.

use super::Fixture;

const ADDED: &str = "interface Labels { added: 1 }";
const IN_A_MODULE: &str = "export interface Other {}\ndeclare global { interface Labels { added: 1 } }";

fn project(options: &str, files: &[(&str, &str)]) -> Fixture {
    let files: String = files.iter().map(|(path, text)| format!("//- /{path}\n{text}\n")).collect();
    Fixture::new(&format!(
        r#"
//- /tsconfig.json
{{ "compilerOptions": {{ {options} }}, "include": ["src"] }}
//- /src/labels.d.ts
interface Labels {{ own: 1 }}
//- /src/tools/t.ts
export default (input: Labels) => 1
{files}"#
    ))
}

#[track_caller]
fn is_added(project: &mut Fixture) -> bool {
    project.build_ok();
    project.manifest("index")["t"]["parameters"]["properties"].get("added").is_some()
}

#[test]
fn a_package_counts_wherever_the_program_imports_it() {
    let package = [
        ("node_modules/outer/index.d.ts", "export type { Other } from './lib/more.js'"),
        ("node_modules/outer/lib/more.d.ts", "export type Other = import('inner').Other"),
        ("node_modules/inner/index.d.ts", IN_A_MODULE),
    ];
    let mut project = project("", &package);
    assert!(!is_added(&mut project));
    for (text, counts) in [
        ("import { Other } from 'outer'", true),
        ("export {} // import { Other } from 'outer'", false),
        ("export const load = () => import('outer')", true),
        ("export const text = \"import 'outer'\"", false),
        ("/// <reference types='inner' />\nexport {}", true),
        ("export {}", false),
    ] {
        project.write("src/unrelated.ts", text);
        assert_eq!(is_added(&mut project), counts, "{text}");
    }
}

#[test]
fn files_outside_the_tsconfig_count_while_they_are_imported() {
    let circle = [("lib/a.ts", "import './b'"), ("lib/b.ts", "import './a'\nimport './c'"), ("lib/c.ts", IN_A_MODULE)];
    let mut project = project("", &circle);
    project.write("src/start.ts", "import '../lib/a'");
    assert!(is_added(&mut project));
    project.remove("src/start.ts");
    assert!(!is_added(&mut project));
}

#[test]
fn layout_does_not_decide_what_is_a_script() {
    let script = format!("declare namespace N {{\nexport type A = 1\n}}\n/*\nimport a from 'a'\n*/\n{ADDED}");
    assert!(is_added(&mut project("", &[("src/x.d.ts", &script)])));
    assert!(is_added(&mut project("", &[("src/x.ts", &IN_A_MODULE.replace("declare ", "declare /* it */\t"))])));
    assert!(!is_added(&mut project("", &[("src/x.d.ts", &format!("{ADDED}; export {{}}"))])));
}

#[test]
fn settings_can_make_a_module_of_a_file_without_exports() {
    for (options, file, counts) in [
        ("", "src/x.ts", true),
        ("", "src/x.mts", false),
        (r#""moduleDetection": "force""#, "src/x.ts", false),
        (r#""module": "NodeNext""#, "src/x.ts", false),
        (r#""module": "NodeNext""#, "src/x.d.ts", true),
    ] {
        assert_eq!(is_added(&mut project(options, &[(file, ADDED)])), counts, "{options} {file}");
    }
    assert!(!is_added(&mut project("", &[("src/x.ts", "export {}"), ("src/x.d.ts", ADDED)])));
}

#[cfg(unix)]
#[test]
fn linked_folders_are_entered_once() {
    let mut project = project("", &[("company/x.d.ts", ADDED)]);
    for (target, link) in [("../company", "src/company"), (".", "company/again"), ("../src", "company/back")] {
        std::os::unix::fs::symlink(target, project.root.join(link)).unwrap();
    }
    assert!(is_added(&mut project));
}

#[test]
fn an_app_may_lie_below_an_output_folder() {
    let files = format!(
        "//- /.b4/app/package.json\n{{}}\n//- /.b4/app/src/x.d.ts\n{ADDED}\n\
         //- /.b4/app/src/tools/t.ts\nexport default (input: Labels) => 1"
    );
    let mut project = Fixture::with(&files, |options| options.cwd.push(".b4/app"));
    project.build_ok();
    assert!(project.read(".b4/app/.b4/routes/index/tools.json").contains("added"));
}

#[test]
fn an_unreadable_file_is_an_error_unless_it_is_plainly_a_module() {
    let mut project = project("", &[]);
    project.write("src/latin.d.ts", b"// r\xe9gion\ninterface Labels { added: 1 }");
    let build = project.build();
    assert!(project.render(&build).starts_with("error[unreadable]: `latin.d.ts` is not UTF-8"));
    project.write("src/latin.d.ts", b"// r\xe9gion\nexport interface Labels { added: 1 }");
    assert!(!is_added(&mut project));
}

#[test]
fn a_module_with_an_open_brace_casts_no_doubt_on_its_namesakes() {
    let half_written = "interface Labels { added: 1\nexport default 1";
    assert!(!is_added(&mut project("", &[("src/x.ts", half_written)])));
}
