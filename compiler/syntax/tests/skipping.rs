//! Skipping function bodies never changes an outline.

use std::path::{Path, PathBuf};

use toolc_syntax::{
    DeclarationKind, Dialect, Name, Outline, STACK_BYTES, Scope, bodies, locate, parse, parse_and_digest, parse_whole,
    sketch, syntax_error,
};

/// Each hides a brace, or something that looks like the start of a string or a comment.
const STATEMENTS: &str = r#"
a = "}" + '\'}' + "\\"
a = `} ${ { b: `${"}"}{` }.b } \${ \` $ {`
a = /[/}]\/}/g.test(b) // }
/* } */ a = b /* { */ / 2; c = "/}"
a = (b + c) / 2; d = "/}"
if (a) /}/.test(b)
{} /}/.test(b)
a = b! / 2; c = "/}"
if (!/}/.test(a)) return /{/
a = b.return / 2; c = "/}"
a = b++ / 2; c = "/}"
for (const a of /}/.exec(b)) typeof /{/
a = é / 2; c = "/}"
a = b > /}/
"#;

/// `$` stands for the statements of a body.
const FUNCTIONS: &str = r"
export default async (input: A): Promise<{ a: 1 }> => {$}
function f<T extends { a: 1 }>(a: T): T is { b: 2 } {$}
function f(): { a: 1 }[] {$}
const o = { m(a = () => {$}) {$}, get g(): string {$}, set g(a) {$} }
@mark(() => {$}) export class C extends mix(B) { constructor(private a: 1) {$} static { b } #m(): void {$} }
if (a) { f(function () {$}) } else { const b = 1 }
namespace N { export const f = (a) => {$} }
";

#[test]
fn a_body_ends_where_the_parser_would_end_it() {
    let multiline = ["let a\n/}/.test(b)", "a = b\n/ 2; c = '/}'", "a = 'b\\\r\n}'", "// a\u{2028} if (b) {\n}"];
    for statement in STATEMENTS.lines().chain(multiline) {
        for function in FUNCTIONS.lines() {
            let text =
                format!("{}\nexport interface After {{ a: 1 }}", function.replace('$', &format!("\n{statement}\n")));
            assert_eq!(Ok(parse(&text, Dialect::Ts)), parse_whole(&text, Dialect::Ts), "{text}");
        }
    }
    let jsx = "const f = () => { return <p a='}'>it's {a} / `</p> }\nexport type After = '`'";
    assert_eq!(Ok(parse(jsx, Dialect::Tsx)), parse_whole(jsx, Dialect::Tsx));
}

#[test]
fn braces_that_only_look_like_a_body_keep_their_contents() {
    for text in ["type F = () => { m(): 1 }", "type F = new () => { 'a': 1 }", "const a = b ? c() : <T>{ d: 1 }"] {
        assert_eq!(Ok(parse(text, Dialect::Ts)), parse_whole(text, Dialect::Ts), "{text}");
    }
}

#[test]
fn an_error_in_a_body_costs_only_its_statement() {
    for function in FUNCTIONS.lines().skip(1) {
        let text = format!("{}\nconst good = () => {{ return 1 }}", function.replace('$', " const = 1 "));
        let outline = parse(&text, Dialect::Ts);
        assert!(!outline.is_broken && syntax_error(&text, Dialect::Ts).is_some(), "{text}");
        let good = outline.scope.locals.get("good").unwrap().declarations[0].id.item;
        assert_eq!(bodies(&text, Dialect::Ts, &outline, good).unwrap().len(), 1);
    }
    let text = "function bad() { const = 1 }";
    let outline = parse(text, Dialect::Ts);
    assert_eq!(bodies(text, Dialect::Ts, &outline, outline.items[0]), None);
}

#[test]
fn a_body_is_found_by_the_name_that_the_outline_gives_it() {
    let text = "function f(): 1\nexport const a = () => 0, é = 1;\nfunction f() { return 2 }";
    let outline = parse(text, Dialect::Ts);
    let implementation = &outline.scope.locals.get("f").unwrap().declarations[1].kind;
    let DeclarationKind::Function { signature, .. } = implementation else { panic!("{implementation:?}") };
    let id = signature.body.unwrap();
    assert!(bodies(text, Dialect::Ts, &outline, id.item).unwrap().contains_key(&id));
    let spans = locate(text, Dialect::Ts);
    assert_eq!(&text[spans.get(id).unwrap()], "{ return 2 }");
    assert!(spans.iter().any(|(_, span)| &text[span] == "2"));
}

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().expect("run `npm ci` first").flatten() {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        if kind.is_dir() {
            sources(&path, found);
        } else if kind.is_file() && ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"].contains(&extension) {
            found.push(path);
        }
    }
}

fn ambient_names(outline: &Outline) -> Vec<Name> {
    let locals = |scope: &Scope| Vec::from_iter(scope.locals.iter().map(|(name, _)| name.clone()));
    let of_blocks = outline.ambient_blocks.iter().flat_map(|block| match &block.specifier {
        Some(specifier) if !outline.is_module => vec![specifier.clone()],
        _ => block.scope.iter().flat_map(locals).collect(),
    });
    of_blocks.chain(if outline.is_module { Vec::new() } else { locals(&outline.scope) }).collect()
}

/// Their names. All else must be as in the `whole` outline.
fn helpers_left_out(text: &str, dialect: Dialect, whole: &Outline) -> Vec<Name> {
    let outline = parse_and_digest(text, dialect).0;
    let is_kept = |(name, _): &(&Name, _)| !outline.helpers.contains(name);
    assert!(outline.scope.locals.iter().filter(is_kept).eq(whole.scope.locals.iter().filter(is_kept)), "{text}");
    assert!(outline.scope.exports == whole.scope.exports && outline.has_statements == whole.has_statements, "{text}");
    outline.helpers
}

#[test]
fn only_a_plain_private_function_that_is_only_called_is_left_out() {
    for (text, expected) in [
        ("const a = 1\n/** F. */\nfunction f(b: { c: 1 }[]) {\n}\n/** A. */\nexport default () => f(a)", "f"),
        ("let a = b\nasync function f(): Promise<A[]> { /}/ }\n(c)\r\nfunction g(): void {}\r\n", "f g"),
        ("function f(): { a: 1 }\n{}", ""),
        ("function f(): keyof { a: 1 }\n{}", ""),
        ("function f(): A | { a: 1 }\n{}", ""),
        ("function f(a = ')') {}", ""),
        ("function f() {}\nexport default f", ""),
        ("export\nfunction f() {}", ""),
        ("const a =\nfunction f() {}\n", ""),
        ("namespace N {\nfunction f() {}\n}", ""),
    ] {
        let whole = parse_whole(text, Dialect::Ts).unwrap();
        assert_eq!(helpers_left_out(text, Dialect::Ts, &whole).join(" "), expected, "{text}");
    }
}

/// A sample by default. `TOOLC_EVERY_FILE=1 cargo test --release -p toolc-syntax installed -- --nocapture` takes all.
#[test]
fn installed_packages_have_the_same_outlines_either_way() {
    let check = || {
        let mut paths = Vec::new();
        sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules"), &mut paths);
        paths.sort();
        let is_sample = std::env::var_os("TOOLC_EVERY_FILE").is_none();
        let (mut compared, mut unparsed) = (0, 0);
        for path in paths.iter().step_by(if is_sample { 40 } else { 1 }) {
            let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
            if is_sample && text.len() > 100_000 {
                continue;
            }
            let dialect = Dialect::of(&path.to_string_lossy().replace(".jsx", ".tsx"));
            let Ok(whole) = parse_whole(&text, dialect) else {
                unparsed += 1;
                continue;
            };
            assert!(whole == parse(&text, dialect), "{path:?} has another outline with its bodies skipped");
            helpers_left_out(&text, dialect, &whole);
            if let Some(sketched) = sketch(&text, dialect).ambient {
                let missed = ambient_names(&whole).into_iter().find(|name| !sketched.names.contains(name));
                assert_eq!(missed, None, "{path:?}");
            }
            compared += 1;
        }
        println!("{compared} files have the same outline, and {unparsed} do not parse");
        assert!(compared > unparsed * 50);
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}
