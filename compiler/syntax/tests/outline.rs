use toolc_syntax::{DeclarationKind, Dialect, Outline, STACK_BYTES, SyntaxError, parse, syntax_error};

fn outline(text: &str) -> Outline {
    let outline = parse(text, Dialect::Ts);
    assert!(!outline.is_broken, "{:?}", syntax_error(text, Dialect::Ts));
    outline
}

fn error(text: String) -> SyntaxError {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || syntax_error(&text, Dialect::Ts));
    thread.unwrap().join().unwrap().unwrap()
}

fn exports(text: &str, dialect: Dialect) -> Vec<String> {
    parse(text, dialect).scope.exports.iter().map(|(name, _)| name.to_string()).collect()
}

#[test]
fn bodies_layout_and_line_endings_leave_the_outline_equal() {
    let plain = outline("/** A.\n * B. */\nexport default (input: { a: `x\ny` }) => 1");
    assert_eq!(
        plain,
        outline("\r\n// moved\r\n/** A.\r\n * B. */\r\nexport default (input: {a:`x\r\ny`}) => { go() }")
    );
    assert_ne!(plain, outline("/** A.\n * C. */\nexport default (input: { a: `x\ny` }) => 1"));
}

#[test]
fn editing_one_declaration_leaves_its_neighbours_equal() {
    let before = outline("interface A { a: 1 }\ninterface B { b: 2 }");
    let after = outline("type New = 0\ninterface A { a: 1; more: 3 }\ninterface B { b: 2 }");
    assert_eq!(before.scope.locals.get("B"), after.scope.locals.get("B"));
    assert_ne!(before.scope.locals.get("A"), after.scope.locals.get("A"));
}

#[test]
fn a_declaration_file_exports_everything_unless_it_has_an_export_statement() {
    assert_eq!(exports("interface A {}\nexport interface B {}", Dialect::Declaration), ["A", "B"]);
    assert_eq!(exports("interface A {}\nexport interface B {}\nexport {}", Dialect::Declaration), ["B"]);
    assert_eq!(exports("interface A {}\nexport interface B {}", Dialect::Ts), ["B"]);
}

#[test]
fn members_get_the_comments_above_or_before_them() {
    let members = "{\n /** A */\n readonly a: 1; /** after a */\n b: 2; /** C */ c: 3\n /** D */\n 'd'?: 4 }";
    for keyword in ["interface", "class"] {
        let outline = outline(&format!("/** Own */ {keyword} T<X = '//'> {members}"));
        let members = match &outline.scope.locals.get("T").unwrap().declarations[0].kind {
            DeclarationKind::Interface { members, .. } => &**members,
            DeclarationKind::Class(class) => &class.members,
            other => panic!("{other:?}"),
        };
        let docs: Vec<_> = members.iter().map(|member| member.doc.as_ref().map_or("", |doc| &doc.text)).collect();
        assert_eq!(docs, ["A", "", "C", "D"], "{keyword}");
    }
}

#[test]
fn a_syntax_error_has_its_place() {
    let error = error("const é = {;".into());
    assert_eq!((error.range, error.is_limit), (12..13, false));
}

#[test]
fn absurd_nesting_and_length_are_refused() {
    for (open, close) in [("{", "}"), ("(", ")"), ("[", "]"), ("!", ""), ("x=>", ""), ("a?b:", "")] {
        assert!(error(format!("{}1{}", open.repeat(200_000), close.repeat(200_000))).is_limit, "{open}");
    }
    assert!(error(format!("type T = {}1{}", "Array<".repeat(2_000), ">".repeat(2_000))).is_limit);
    assert!(error(format!("type T = 1{}", "[]".repeat(100_000))).is_limit);
    assert!(error(format!("const x = 1{}", "+1".repeat(2_000_000))).is_limit);
}
