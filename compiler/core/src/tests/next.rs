//! An app that shares its folders with Next.js, and how built modules import.

use super::{Fixture, agent_route, tool_files};
use crate::Goal;

const OWN_FILES: &str = r#"
//- /src/app/page.tsx
export default () => null
//- /src/app/components/index.ts
export const Button = () => null
//- /src/app/chart/index.ts
import dynamic from "next/dynamic"
export default dynamic(() => null)
//- /src/middleware.ts
export { auth as default } from "./auth"
//- /src/auth.ts
import NextAuth from "next-auth"
export const { handlers, auth } = NextAuth({ providers: [] })
"#;

fn next_app() -> Fixture {
    let mut project =
        Fixture::new(&[&tool_files("src/tools", &["pay"]), &agent_route("a", "", ""), OWN_FILES].concat());
    project.write("package.json", r#"{ "dependencies": { "next": "16" } }"#);
    project
}

/// Which guards the entries have.
#[track_caller]
fn guards(project: &mut Fixture) -> (bool, bool) {
    let build = project.build_entries(false);
    assert!(build.diagnostics.is_empty(), "{}", project.render(&build));
    assert_eq!(project.exists(".b4/auth.generated.d.ts"), project.exists(".b4/build/auth.ts"));
    (project.exists(".b4/build/auth.ts"), project.read(".b4/build/a.ts").contains("middleware"))
}

#[test]
fn the_files_of_next_are_no_obstacle_and_no_guard() {
    let mut project = next_app();
    assert_eq!(guards(&mut project), (false, false));
    assert_eq!(project.driver.app_views().next().unwrap().routes().len(), 1);
    project.write("src/auth.ts", "import NextAuth from 'next-auth'\nexport default NextAuth({ providers: [] })");
    assert_eq!(guards(&mut project), (false, false));

    project.write("package.json", "{}");
    assert!(project.diagnostics(Goal::CHECK).contains("not an ES module package"));
    project.write("next.config.mjs", "");
    assert_eq!(project.check_codes(), [""; 0]);
}

#[test]
fn a_file_that_is_meant_for_toolc_still_counts() {
    let mut project = next_app();
    project.write("middleware.ts", "import { allow } from 'toolc'\nexport default () => allow()");
    for auth in [
        "export default { authenticate: () => undefined }",
        "import { defineAuth } from 'toolc'\nexport default defineAuth({ authenticate: () => undefined })",
        "import { make } from 'guards'\nexport default make()",
        "import { hooks } from 'guards'\nexport default { ...hooks }",
    ] {
        project.write("src/auth.ts", auth);
        assert_eq!(guards(&mut project), (true, true), "{auth}");
    }
    project.write("src/app/components/index.ts", "import { agent } from 'toolc'\nexport const helper = 1");
    assert!(project.diagnostics(Goal::CHECK).contains("exports no kind of route"));
}

#[test]
fn built_modules_import_as_the_tsconfig_expects() {
    let mut project = Fixture::new(&[tool_files("src/tools", &["pay"]), agent_route("a", "", "")].concat());
    for (options, ending) in [
        (r#""module": "nodenext""#, ".js"),
        (r#""module": "esnext", "moduleResolution": "Bundler""#, ""),
        (r#""module": "preserve""#, ""),
        (r#""module": "nodenext", "rewriteRelativeImportExtensions": true"#, ".ts"),
        (r#""moduleResolution": "bundler", "allowImportingTsExtensions": true"#, ".ts"),
        ("", ".js"),
    ] {
        project.write("tsconfig.json", format!(r#"{{ "compilerOptions": {{ {options} }} }}"#));
        project.build_entries(false);
        for (file, import) in [("modules/a.ts", "tools/pay"), ("a.ts", "modules/a"), ("routes.ts", "modules/a")] {
            let text = project.read(&format!(".b4/build/{file}"));
            assert!(text.contains(&format!("/{import}{ending}\"")), "with {options}:\n{text}");
        }
    }
}
