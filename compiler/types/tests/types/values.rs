//! The constant evaluator. `tests/differential/constants` holds it against running random programs.

use serde_json::{Value, json};
use toolc_types::FaultKind;

use crate::memory::compile;
use crate::{field, field_and_warnings};

fn program(it: &str, code: &str) -> String {
    let tool = format!("export const schema = z.object({{ it: {it} }})\nexport default (input) => {{}}");
    format!("import {{ z }} from 'zod'\n{tool}\n{code}\n-- zod@4.6.7 --\nexport declare const z: unknown")
}

/// `None` if it is unknown, which a warning must then say.
#[track_caller]
fn value(expr: &str, code: &str) -> Option<Value> {
    let (field, warnings) = field_and_warnings(&program(&format!("z.string().describe(JSON.stringify({expr}))"), code));
    let value = field["description"].as_str().map(|text| serde_json::from_str(text).unwrap());
    assert_eq!(warnings.len(), usize::from(value.is_none()), "{expr}\n{code}\n{warnings:?}");
    value
}

#[track_caller]
fn result(body: &str) -> Option<Value> {
    value("f()", &format!("function f() {{ {body} }}"))
}

#[test]
fn statements_are_followed_in_order() {
    for (body, expected) in [
        ("let n = 1; const before = n++; return [before, n]", json!([1, 2])),
        ("const all = {}; for (const key of ['b', 'a']) all[key] = key; return all", json!({ "b": "b", "a": "a" })),
        ("const all = []; for (let i = 0; i < 2; i++) all.push(() => i); return all.map((f) => f())", json!([0, 1])),
        ("outer: for (const a of [1, 2]) for (;;) { if (a < 2) continue outer; return a }", json!(2)),
        (
            "let n = 0; switch ('b') { case 'a': n++; case 'b': n += 2; case 'c': n += 4; break; default: n = 9 } return n",
            json!(6),
        ),
        (
            "const { a = 1, ...rest } = { b: 2 }, [, ...tail] = [1, 2]; return [a, rest, tail]",
            json!([1, { "b": 2 }, [2]]),
        ),
        ("const a = [], same = a; same.push(1); return a", json!([1])),
        ("return later(); function later() { return 1 }", json!(1)),
        ("return { n: 1, twice() { return this.n * 2 } }.twice()", json!(2)),
        ("return ['a', 'b'].reduce((all, key, at) => { all[key] = at; return all }, {})", json!({ "a": 0, "b": 1 })),
        ("return [...new Set([2, 1, 2].flatMap((n) => [n, n]))].sort((a, b) => a - b)", json!([1, 2])),
        ("const tag = (texts, ...holes) => texts.raw.join('|') + holes; return tag`a\\n${1}b`", json!("a\\n|b1")),
        ("return ' a \\n  b'.replace(/\\s+/g, ' ').trim().split(' ')", json!(["a", "b"])),
    ] {
        assert_eq!(result(body), Some(expected), "{body}");
    }
}

#[test]
fn corners_follow_javascript() {
    let capped = "const limit = 1\nfunction capped(most = limit) { const limit = 5; return most }";
    assert_eq!(value("capped()", capped), Some(json!(1)));
    assert_eq!(value("['a', 'b'].join(undefined)", ""), Some(json!("a,b")));
    assert_eq!(value("JSON.stringify({ b: 0.000001, 2: 1 })", ""), Some(json!(r#"{"2":1,"b":0.000001}"#)));
    assert_eq!(value("[Math.round(-2.5), 2 ** 32 | 0, '10' < '9']", ""), Some(json!([-2, 0, true])));
    assert_eq!(value("E.C", "const A = 'outer'\nenum E { A = 4, B = A, C }"), Some(json!(5)));
    for expr in [
        "{}.toString === undefined",
        "'a'.repeat(-1)",
        "'😀'.slice(1)",
        "'a'.replace('a', '$`')",
        "/(a+)+b/.test('a')",
        "/a*b/.test('a'.repeat(30000))",
    ] {
        assert_eq!(value(expr, ""), None, "{expr}");
    }
}

#[test]
fn an_unknown_costs_only_what_depends_on_it() {
    for body in [
        "const o = { a: 1 }; if (!process.env.X) throw new Error('no'); return o.a",
        "const o = { a: 1 }; if (process.env.X) o.b = 2; return o.a",
        "const o = { a: 1 }, seen = []; for (const key of load()) seen.push(key); console.log(o); return o.a",
        "let a = 1, n = 0; while (n < process.env.X) n++; return a",
        "const o = { a: 1, b: {} }; load(o.b, () => o.a); return o.a",
        "try { load() } catch {} return 1",
        "if (process.env.X) return 1; return 1",
    ] {
        assert_eq!(result(body), Some(json!(1)), "{body}");
    }
}

#[test]
fn what_a_function_may_have_changed_is_unknown() {
    for body in [
        "let n = 1; if (process.env.X) n = 2; return n",
        "const a = []; load(a); return a",
        "const a = [], b = []; (process.env.X ? a : b).push(1); return a",
        "const a = []; load().forEach((n) => a.push(n)); return a",
        "const o = { a: [] }; o[process.env.X].push(1); return o.a",
        "let a = 0, b = 0; while (load()) { a = b; b = 1 } return a",
        "let n = 1; for (const it of [1, 2]) { if (load()) break; n = it } return n",
        "let n = 1; try { load(); n = 2 } catch {} return n",
        "let a = []; load(() => a.push(1)); a = []; load(); return a",
        "const a = []; (async () => a.push(1))(); return a",
        "const a = []; (function () { arguments[0].push(1) })(a); return a",
    ] {
        assert_eq!(result(body), None, "{body}");
    }
    let counter = "const make = () => { let n = 0; return () => ++n }, next = make(), first = next(), second = next()";
    assert_eq!(value("second", counter), None);
}

#[test]
fn a_schema_can_be_built_by_statements() {
    let text = "function text(most, note) { let it = z.string(); if (most) it = it.max(most); if (note) it = it.describe(note); return it }";
    assert_eq!(field(&program("text(5)", text)), json!({ "type": "string", "maxLength": 5 }));
    let late = "function f() { const shape = {}, it = z.object(shape); shape.a = z.string(); return it }";
    assert_eq!(field_and_warnings(&program("f()", late)).1.len(), 1);
}

const LIST: &str = "export const D = { list: [1], n: 1 }";

#[test]
fn a_constant_that_any_code_may_change_is_unknown() {
    for code in [
        "export const more = Object.assign(D, { list: [] })",
        "export function later() { D.list.push(2) }",
        "Object.values(D).forEach((list) => list.pop())",
        "const holder = { D, add() { this.D.list.push(2) } }",
        "const get = () => ({ ...D }); get().list.length = 0",
        "const all = new Map([['a', D]]); for (const [, it] of all) delete it.list",
        "const all = []; all.push(D.list); all[0].sort()",
        "function add({ list }) { list[0]++ }; add(D)",
        "const each = (visit) => visit(D); each(load)",
        "class A { own = D.list }",
        "import { merge } from 'lodash'; merge(D, {})",
        "Promise.resolve(D).then((it) => (it.list = []))",
        "export const f = (_) => _.merge(D, { list: [2] })",
        "export const f = (_) => _.extend(D, { list: [2] })",
        "export const f = (store) => store.merge(D)",
        "export const f = (store) => store.extend(D.list)",
        "export const f = (store) => store.extend({ all: D })",
        "export const f = (cli) => cli.parse(D.list)",
        "export const f = (_) => _.pick(D, 'list').list.push(2)",
        "export const f = (_) => _.omit(D).list.push(2)",
        "export const f = (_) => _.partial(load, D)()",
        "export const f = (text) => text.extract(/a/, D.list)",
        "import('./plugin').then((plugin) => plugin.default(D))",
        "require('./plugin').default(D)",
        "class A { f() { this.merge(D) } }",
        "function f() { const store = new Store(); store.extend(D) }",
        "eval('')",
    ] {
        assert_eq!(value("D.list", &format!("{LIST}\n{code}")), None, "{code}");
    }
    assert_eq!(
        value("made.own", &format!("{LIST}\nconst made = {{ own: [0].map(() => (D.n = 2)) }}; made.own.pop()")),
        None
    );
    for code in [
        "import { D } from './list'; D.list.push(2)",
        "import * as all from './list'; all.D.list.push(2)",
        "export async function f() { const { D } = await import('./list'); D.list.pop() }",
        "export { D as E } from './list'\n-- third --\nimport { E } from './other'; E.list.pop()",
        "export * from './list'\n-- third --\nimport { D } from './other'; D.list.pop()",
        "import { D } from './list'; export default () => D.list\n-- third --\nimport get from './other'; get().pop()",
        "import { D } from './list'; import { add } from './third'; add(D.list)\n-- third --\nexport const add = (list) => list.push(2)",
    ] {
        assert_eq!(
            value("D.list", &format!("import {{ D }} from './list'\n-- list --\n{LIST}\n-- other --\n{code}")),
            None,
            "{code}"
        );
    }
}

#[test]
fn a_constant_that_is_only_read_is_known() {
    for code in [
        "D.n++; console.log(D, JSON.stringify(D)); load(D.n, D.list.length, D.list.includes(1))",
        "const copy = [...D.list]; copy.push(2); D.list.map((n) => n).sort(); load(new Set(D.list))",
        "function show(it) { return it.list.join() }; show(D)",
        "function f(D) { D.list.pop() }",
        "export const get = async () => ({ D })",
        "z.object({}).strict().extend(D)",
        "function f() { const list = z.array(z.number()); return list.default(D.list) }",
        "const f = (item) => item.array().default(D.list)",
        "const f = (item) => item.meta(D)",
        "const f = (names) => names.exclude(D.list)",
    ] {
        assert_eq!(value("D.list", &format!("{LIST}\n{code}")), Some(json!([1])), "{code}");
    }
}

#[test]
fn a_shape_or_a_mask_may_go_to_the_methods_of_an_unknown_schema() {
    for (object, call, expected) in [
        ("{ a: z.string() }", "base.extend(D)", Some(json!(["a"]))),
        ("{ a: true }", "base.pick(D)", Some(json!(["a"]))),
        ("{ a: z.string() }", "base.extend(D, { b: 1 })", None),
        ("{ a: true }", "base.extend(D)", None),
    ] {
        assert_eq!(
            value("Object.keys(D)", &format!("const D = {object}\nconst f = (base) => {call}")),
            expected,
            "{call}"
        );
    }
}

#[test]
fn code_that_is_not_seen_is_trusted_with_what_is_read_only() {
    for declaration in ["const D = [1] as const", "const D = Object.freeze([1])", "const D: readonly number[] = [1]"] {
        assert_eq!(value("D", &format!("{declaration}\nload(D)")), Some(json!([1])), "{declaration}");
    }
    assert_eq!(value("D", "const D = [1] as const\n;(D as any).push(2)"), None);
}

#[test]
fn a_tool_may_be_handed_to_a_framework() {
    let tool = "import { z } from 'zod'\nimport { tool } from 'ai'\nimport { Agent } from 'other'\n\
        const find = tool({ inputSchema: z.object({ it: z.null() }), execute() {} })\nnew Agent({ find })\n\
        export default find\n-- zod@4.6.7 --\nexport {}\n-- ai@7.0.0 --\nexport {}";
    assert_eq!(field(tool), json!({ "type": "null" }));
}

#[test]
fn a_statement_that_changes_a_schema_makes_it_unknown() {
    assert_eq!(field_and_warnings(&program("S", "const S = z.object({})\nS.shape.a = z.string()")).1.len(), 1);
}

#[test]
fn each_limit_is_named() {
    for (code, limit) in [
        ("const f = () => f()", "more than 10000 levels"),
        ("function f() { for (;;); }", "more than 4000000 steps"),
        ("function f() { let text = 'a'; for (;;) text += text }", "more than 64 MB"),
    ] {
        let faults = compile(&program("z.string().describe(f())", code)).unwrap_err();
        assert!(faults[0].kind == FaultKind::TooLarge && faults[0].message.contains(limit), "{faults:?}");
    }
}

#[test]
fn a_chain_of_a_thousand_schemas_is_within_the_limits() {
    let chain = (0..1000).map(|at| format!("const s{} = s{at}.describe('{at}')\n", at + 1));
    let code = format!("const s0 = z.string()\n{}", chain.collect::<String>());
    assert_eq!(field(&program("s1000", &code))["description"], "999");
}
