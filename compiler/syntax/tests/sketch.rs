//! What a sketch sees of a file, however the file is laid out.

use toolc_syntax::{Dialect, Inclusion, Sketch};

fn sketch(text: &str) -> Sketch {
    toolc_syntax::sketch(text, Dialect::Ts)
}

fn imports(text: &str) -> String {
    let names = sketch(text).inclusions.into_iter().map(|inclusion| match inclusion {
        Inclusion::Import(name) => name.to_string(),
        Inclusion::Path(name) => format!("path:{name}"),
        Inclusion::Types(name) => format!("types:{name}"),
    });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_form_of_import_is_found() {
    let text = r#"/// <reference types="node" />
        /// <reference path='a b.d.ts'/>
        import "a"; import type {} from /* here */ 'b'
        export * from
          "c"
        import d = require("d"); import type e = require("e")
        type F = import ("f").F
        const load = async () => `${[...(await import("g"))]}`
        /// <reference path="too-late.ts" />"#;
    assert_eq!(imports(text), "types:node path:a b.d.ts a b c d e f g");
}

#[test]
fn text_that_only_looks_like_an_import_is_not_one() {
    let text = r#"// import "a"
        /* import "b" */ const c = 'import "c"', d = `${1} import "d" \` ${`import "e"`}`
        const f = /import "f"[/]`/, g = require("g"), h = loader.import("h"), i = Array.from("i")
        const half = n! / 2, view = <p>It's {half} / <br /></p>
        import "real""#;
    assert_eq!(imports(text), "real");
    assert!(!sketch(text).may_have_blocks);
}

#[test]
fn only_an_import_or_export_at_the_top_level_makes_a_module() {
    for text in
        ["declare namespace A {\nexport type B = 1\n}", "/*\nexport {}\n*/", "type A =\nimport('a').A", "`\nexport `"]
    {
        assert!(sketch(text).may_be_script, "{text}");
    }
    for text in ["  export {}", "/* a */ import 'a'", "const a = /[{]/; export { a }", "\u{a0}export {}"] {
        assert!(!sketch(text).may_be_script, "{text}");
    }
}

#[test]
fn a_block_is_found_through_comments_and_suspected_in_a_file_that_does_not_add_up() {
    assert!(sketch("export {}; declare /* all */ global {}").may_have_blocks);
    assert!(sketch("export {}; if (a) /`/.test(b); declare global {}").may_have_blocks);
    assert!(!sketch("export {} // declare global").may_have_blocks);
}

#[test]
fn a_file_may_end_anywhere() {
    let text = "import 'é\\é' /* é */ `é\\é${/[é\\/]/}` // é\n...";
    text.char_indices().for_each(|(end, _)| assert!(sketch(&text[..end]).inclusions.len() <= 1));
}

#[test]
fn the_last_inclusion_is_found_however_late_and_however_far_from_its_keyword() {
    for last in
        ["import /* a */ ( /* b */ 'z')", "export * from // a\n'z'", "import z = require\n(\n'z')", "import\n'z'"]
    {
        assert_eq!(imports(&format!("import 'a'\nconst b = f('c')\n{last}\nf('d')")), "a z", "{last}");
    }
}

#[test]
fn a_declaration_file_lists_what_it_declares_for_all() {
    let names = |text| Some(toolc_syntax::sketch(text, Dialect::Declaration).ambient?.names.join(" "));
    let inner = "declare module 'm' { interface Inner { type: Field } global { var one: { a: 1 }, two: 2 } }";
    let script = format!("interface A extends B {{ class: C }}\n{inner}\ndeclare namespace N.M {{ type Deep = 1 }}");
    assert_eq!(names(&script).as_deref(), Some("A N m one two"));
    let module = format!("export interface A {{}}\n{inner}\ndeclare global {{ function f(a: 1, b: 2): 1 }}");
    assert_eq!(names(&module).as_deref(), Some("Inner one two f"));
    for unsure in ["declare const { a }: A", "interface A {", "interface\u{a0}A {}"] {
        assert_eq!(names(unsure), None, "{unsure}");
    }
}

#[test]
fn it_lists_the_values_that_a_file_takes() {
    for (text, expected) in [
        ("import { a, b as c, type d,\n} from 'm'; export { e } from 'm'", "a b e"),
        ("import type { a } from 'm'; import 'm'", ""),
        ("import a, { b } from 'm'", "*"),
        ("import { /* a */ b } from 'm'", "*"),
        ("import // type\n{ a } from 'm'", "*"),
        ("export * from 'm'; import('m')", "* *"),
    ] {
        assert_eq!(Vec::from_iter(sketch(text).taken.into_iter().map(|it| it.1)).join(" "), expected, "{text}");
    }
}

#[test]
fn a_name_is_plainly_used_only_if_it_is_spread_or_a_type() {
    let uses = |code: &str| toolc_syntax::plain_uses(&format!("import {{ x, A }} from 'm'\n{code}"), "A");
    let is_plain = |code: &str| uses(code).is_some();
    assert_eq!(uses("const b = { c: x.enum(A), d: x.array(x.enum(A, {})) }").unwrap().passed_to.unwrap(), "x");
    for code in [
        "b = c.x.enum(A)",
        "b = c\n  .x.enum(A)",
        "b = (x) => [x.push(A)]",
        "b = x.enum(A), c = y.enum(A)",
        "b = éx.f(A)",
    ] {
        assert!(!is_plain(code), "{code}");
    }
    for code in ["", "f({ ...A }, AB)", "type T = (typeof A)[number]"] {
        assert!(is_plain(code), "{code}");
    }
    for code in ["f(A)", "f(...A.b)", "export { A }", "f({ x, A })", "// typeof\nA = 1", "typeof A.pop()", "eval(x)"] {
        assert!(!is_plain(code), "{code}");
    }
}
