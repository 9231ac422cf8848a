//! What a quick search of a file's bytes tells, before anything is parsed.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;
use toolc_syntax::Name;

/// Written code has far shorter lines, even with long descriptions in it.
const LONGEST_MEAN_LINE: usize = 500;
const SMALLEST_MINIFIED: usize = 8 << 10;

pub const ANY_MEMBER: &str = "*";

macro_rules! finder {
    ($word:literal) => {{
        static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new($word));
        &*FINDER
    }};
}

/// Whether the file may define or register a tool. `speaks_of_tools` says that its path does.
pub fn may_have_site(text: &[u8], speaks_of_tools: bool) -> bool {
    const SEQUELS: [&[u8]; 14] = [
        b"(",
        b"<",
        b" (",
        b" = ",
        b"s(",
        b" as ",
        b"s/list",
        b"sRequestSchema",
        b"Task(",
        b".bind(",
        b".call(",
        b".apply(",
        b"?.(",
        b"\"](",
    ];
    let mut speaks_of_tools = speaks_of_tools;
    for at in finder!("ool").find_iter(text).filter(|&at| at > 0 && text[at - 1].eq_ignore_ascii_case(&b't')) {
        if SEQUELS.iter().any(|sequel| text[at + 3..].starts_with(sequel)) {
            return true;
        }
        speaks_of_tools = true;
    }
    let has = |finder: &Finder| finder.find(text).is_some();
    let has_schema =
        || [finder!("chema"), finder!("parameters"), finder!("Shape"), finder!("extends")].into_iter().any(has);
    (has(finder!("inputSchema")) || speaks_of_tools && has_schema()) && has(finder!("description"))
}

/// The `b` and `c` of each `a.b.c` that the file may assign or add to, but for the `b` of `this.b`.
/// It has [`ANY_MEMBER`] if `Object.assign` is given a variable.
pub fn changed_members(text: &str) -> FxHashSet<Name> {
    let bytes = text.as_bytes();
    let assignments = memchr::memchr_iter(b'=', bytes).filter(|&at| {
        let is_operator = matches!(bytes.get(at + 1), Some(b'=' | b'>')) || at > 0 && bytes[at - 1] == b'=';
        // Most declare a variable, and have no dot before them on their line.
        !is_operator && memchr::memrchr2(b'.', b'\n', &bytes[..at]).is_some_and(|it| bytes[it] == b'.')
    });
    let others = [finder!("++"), finder!("--"), finder!(".push("), finder!(".unshift("), finder!(".set(")];
    let mut members = FxHashSet::default();
    for at in assignments.chain(others.into_iter().flat_map(|finder| finder.find_iter(bytes))) {
        let before = text[..at].trim_end_matches(['+', '-', '*', '/', '?', '|', '&']).trim_end();
        let start = before.trim_end_matches(|it: char| it.is_alphanumeric() || "_$.!".contains(it)).len();
        let mut path = before[start..].split('.');
        let own = usize::from(path.next() == Some("this"));
        members.extend(path.skip(own).map(|name| Name::from(name.trim_end_matches('!'))));
    }
    let assigns_any = |at: usize| {
        let target = text[at + "assign(".len()..].trim_start();
        target.starts_with(char::is_alphabetic) && !target.starts_with("this") && !target.starts_with("new ")
    };
    members.extend(finder!("assign(").find_iter(bytes).any(assigns_any).then(|| ANY_MEMBER.into()));
    members
}

pub fn is_minified(text: &[u8]) -> bool {
    // A source map in a comment is one long line too.
    let code = || &text[..finder!("//# sourceMappingURL=data:").find(text).unwrap_or(text.len())];
    let is_dense = |text: &[u8]| {
        text.len() >= SMALLEST_MINIFIED
            && text.len() / (memchr::memchr_iter(b'\n', text).count() + 1) > LONGEST_MEAN_LINE
    };
    is_dense(text) && is_dense(code())
}

/// What the file may import, one specifier a line. Comments and strings may add some.
pub fn specifiers(text: &[u8]) -> Box<str> {
    let mut found = String::new();
    for finder in [finder!("from"), finder!("import("), finder!("require(")] {
        for at in finder.find_iter(text) {
            let [quote @ (b'"' | b'\''), rest @ ..] = text[at + finder.needle().len()..].trim_ascii_start() else {
                continue;
            };
            let length = memchr::memchr2(*quote, b'\n', rest).unwrap_or(0);
            found.extend([str::from_utf8(&rest[..length]).unwrap_or_default(), "\n"]);
        }
    }
    found.into()
}
