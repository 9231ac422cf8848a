//! The ways of writing a scope: those that can be read, and those that must be refused.

use super::{Fixture, agent_route, tool_files};

const LIBRARY: &str = "//- /src/lib.ts
export const DENY = ['pay'] as const
export const SCOPE = { deny: [...DENY] } satisfies object
export enum Names { Pay = 'pay' }
export { agent as make } from 'toolc'
export function add(list: string[]) { list.push('read') }
";

fn project(route: &str) -> Fixture {
    Fixture::new(&[&tool_files("src/tools", &["pay", "read"]), LIBRARY, route].concat())
}

#[test]
fn agent_is_known_under_any_name() {
    for (import, call) in [
        ("import { agent } from 'toolc'", "export default agent"),
        ("import { agent as define } from '@dawn-ai/sdk'", "export default define"),
        ("import * as sdk from '@b4run/sdk'", "export default sdk.agent"),
        ("import { make } from '../../lib.js'", "export default make"),
        ("import { agent as define } from 'toolc'", "export const agent = define"),
        ("import { agent } from 'toolc'\nexport { route as default }", "const route = agent"),
    ] {
        let route = format!("//- /src/app/a/index.ts\n{import}\n{call}({{ tools: {{ deny: ['pay'] }} }})\n");
        assert_eq!(project(&route).offered("/a"), "read", "{route}");
    }
}

#[test]
fn a_graph_that_langchain_made_has_no_scope() {
    let route =
        "//- /src/app/a/index.ts\nimport { createAgent } from 'langchain'\nexport const agent = createAgent({})";
    assert_eq!(project(route).offered("/a"), "pay read");
}

#[test]
fn scopes_that_can_be_known() {
    for (before, settings) in [
        ("import { DENY } from '../../lib.js'", "tools: { deny: DENY }"),
        ("import { SCOPE } from '../../lib.js'", "tools: { deny: ['read'], ...SCOPE }"),
        ("import * as lib from '../../lib.js'", "tools: { deny: [lib.Names.Pay] } satisfies object"),
        ("const tools = { deny: [`p${'ay'}`] }", "systemPrompt: process.env.PROMPT, tools"),
        ("", "...settings(), tools: { deny: ['pay'], allow: undefined }"),
        ("", "tools: { deny: ['pay'] }, ...(process.env.X ? { provider: 'x' } : {})"),
        ("const base = agent({ tools: { deny: ['pay'] } })", "...base"),
        ("const base = agent({ tools: { deny: ['pay'] } })", "tools: { deny: base.tools!.deny }"),
        ("import { check } from 'gone'", "tools: { deny: ['pay'], constrain: { read: check({}) } }"),
        ("const D = ['pay']; console.log(D, D.includes('x')); [...D].push('read')", "tools: { deny: D }"),
        ("const D = ['pay']; const show = (l: string[]) => l.join()", "systemPrompt: show(D), tools: { deny: D }"),
        ("const D = ['pay']; function f() { const D = []; D.push(1) }", "tools: { deny: D }"),
        ("const D = ['pay']; const f = (D: string[]) => D.pop()", "tools: { deny: D }"),
        ("const s = { tools: { deny: ['pay'] }, model: '' }; s.model = 'x'", "...s"),
        ("let deny = ['pay']", "tools: { deny: deny.filter(Boolean) }"),
        ("const without = (...deny: string[]) => ({ deny })", "tools: without('pay')"),
        ("const D = ['pay'], seen = []", "tools: { deny: D, constrain: { read: () => seen.push(1) > 0 } }"),
    ] {
        assert_eq!(project(&agent_route("a", before, settings)).offered("/a"), "read", "{before} {settings}");
    }
}

/// Each fails `check` at `culprit`, and passes `typegen`.
#[track_caller]
fn assert_unknown(route: &str, culprit: &str) {
    let mut project = project(route);
    project.build_ok();
    let reports = project.driver.build(crate::Goal::CHECK).diagnostics;
    let [report] = &reports[..] else { panic!("{route}\n{reports:#?}") };
    let at = report.location.clone().unwrap();
    let text = &at.line_text.unwrap()[at.column.unwrap() - 1..at.end_column.unwrap() - 1];
    assert_eq!((report.code.as_str(), text), ("unknown-scope", culprit), "{route}");
    assert!(project.try_explain("/a", None).is_err());
}

#[test]
fn scopes_that_cannot_be_known() {
    for (before, settings, culprit) in [
        ("", "tools: scope()", "scope()"),
        ("", "tools: { deny: ['pay', process.env.TOOL] }", "process.env.TOOL"),
        ("", "tools: { deny: process.env.SAFE ? ['pay'] : [] }", "process.env.SAFE"),
        ("", "tools: { deny: ['pay'] }, ...overrides", "overrides"),
        ("", "tools: { ...more, deny: ['pay'] }", "more"),
        ("", "tools: { constrain: { [key]: () => true } }", "key"),
        ("", "tools: { approve: [{ tool: 'pay', allowAlways: flag }] }", "flag"),
        ("let deny = ['pay']; deny = []", "tools: { deny }", "deny"),
        ("import { D } from './gone.js'", "tools: { deny: [...D] }", "D"),
        ("const A = [...B], B = [...A]", "tools: { deny: [pick(A)] }", "pick(A)"),
        ("", "subagents: load(), delegation: { rules: { b: { action: 'deny' } } }", "load()"),
        ("", "delegation: { default: process.env.D }", "process.env.D"),
    ] {
        assert_unknown(&agent_route("a", before, settings), culprit);
    }
    assert_unknown("//- /src/app/a/index.ts\nexport default factory({})", "factory({})");
    let named = "//- /src/app/a/index.ts\nimport * as sdk from 'toolc'\nconst f = () => load() && sdk.agent({})\nexport const agent = f()";
    assert_unknown(named, "f()");
}

#[test]
fn a_factory_gives_each_route_an_agent_of_its_own() {
    let factory = "//- /src/make.ts\nimport { agent } from 'toolc'\n\
        export const make = (name: string, subagents = {}) => agent({ description: 'Helps.', tools: { deny: [name] }, subagents })\n";
    let route = |name, code| format!("//- /src/app/{name}/index.ts\nimport {{ make }} from '../../make.js'\n{code}\n");
    let (child, parent) = (
        route("a", "export default make('pay')"),
        route("b", "import a from '../a/index.js'\nexport default make('read', { a })"),
    );
    let mut project = project(&format!("{factory}{child}{parent}"));
    assert_eq!((project.offered("/a"), project.offered("/b")), ("read".into(), "pay task".into()));
}

#[test]
fn a_scope_that_code_changes_cannot_be_known() {
    let declarations = "import { add } from '../../lib.js'\nconst D = ['pay'], scope = { deny: D }\n";
    for (code, culprit) in [
        ("if (process.env.X) $", "D.push('read')"),
        ("$", "(D as string[])[1] = 'read'"),
        ("$", "D.length = 0"),
        ("$", "scope.deny = []"),
        ("$", "scope.approve ??= ['pay']"),
        ("$", "(scope.deny as unknown) = []"),
        ("$", "delete scope.deny"),
        ("$", "scope.deny?.unshift('read')"),
        ("$", "scope[key].push('read')"),
        ("$", "Object.assign(scope, more)"),
        ("$", "Array.prototype.push.apply(D, more)"),
        ("$", "load(D)"),
        ("[{ D }].forEach((it) => $)", "it.D.push('read')"),
        ("$", "[scope.deny] = more"),
        ("const same = D; $", "same.pop()"),
        ("let same; same = D; $", "same.pop()"),
        ("function later() { const { deny } = scope; $ }", "deny.splice(0)"),
        ("for (const list of [D]) $", "list.push('read')"),
        ("more.forEach((name) => $)", "D.push(name)"),
    ] {
        assert_unknown(
            &agent_route("a", &format!("{declarations};{}", code.replace('$', culprit)), "tools: scope"),
            culprit,
        );
    }
    assert_unknown(&agent_route("a", &format!("{declarations}add(D)"), "tools: scope"), "list.push('read')");
    let importing =
        |code: &str| agent_route("a", &format!("import {{ D }} from '../../list.js'\n{code}"), "tools: { deny: D }");
    assert_unknown(&(importing("D.push('read')") + "//- /src/list.ts\nexport const D = ['pay']"), "D.push('read')");
    assert_unknown(&(importing("") + "//- /src/list.ts\nexport const D = ['pay']\nD.pop()"), "D.pop()");
    let route =
        "//- /src/app/a/index.ts\nimport { agent } from 'toolc'\nconst a = agent({})\na.tools = {}\nexport default a";
    assert_unknown(route, "a.tools = {}");
}

#[test]
fn a_change_is_noticed_when_it_is_added() {
    let route = agent_route("a", "import { D } from '../../list.js'", "tools: { deny: D }");
    let mut project = project(&(route + "//- /src/list.ts\nexport const D = ['pay']\n"));
    assert_eq!(project.offered("/a"), "read");
    project.replace("src/list.ts", "\n", "\nD.push('read')\n");
    assert_eq!(project.check_codes(), ["unknown-scope"]);
}

#[test]
fn a_change_counts_in_any_file_but_a_test() {
    let route = agent_route("a", "import { D } from '../../list.js'", "tools: { deny: D }");
    let files = "//- /src/list.ts\nexport const D = ['pay']\n//- /src/all.ts\nexport * from './list.js'\n\
        //- /src/list.test.ts\nimport { D } from './list.js'\nexpect(D)\n//- /src/other.ts\nexport {}\n";
    let mut project = project(&(route + files));
    assert_eq!(project.offered("/a"), "read");
    for import in [
        "import { D } from './all.js'",
        "import { D as E } from './list.js'; const D = E",
        "const { D } = await import('./all.js')",
    ] {
        let code = format!("{import}\nD.push('read')\nexport");
        project.replace("src/other.ts", "export", &code);
        assert_eq!(project.check_codes(), ["unknown-scope"], "{import}");
        project.replace("src/other.ts", &code, "export");
        assert_eq!(project.offered("/a"), "read");
    }
}

#[test]
fn aliases_that_double_stay_few() {
    let code = format!(
        "const D = ['pay']; let same = D; {} same.pop()",
        "same = same.a; same = same.b; same = same;".repeat(100)
    );
    assert_eq!(project(&agent_route("a", &code, "tools: { deny: D }")).check_codes(), ["unknown-scope"]);
}

#[test]
fn values_without_end_are_refused() {
    for (before, settings) in [("const A = [...B], B = [...A]", "tools: { deny: A }"), ("const a = agent(a)", "...a")] {
        assert_eq!(project(&agent_route("a", before, settings)).check_codes(), ["unknown-scope"]);
    }
}
