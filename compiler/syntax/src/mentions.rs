//! What a search of the text can tell of a name. Most files that have a constant then need no second parse.

use memchr::memmem;

use crate::Name;
use crate::sketch::is_in_word;

/// Stands for every export of a module.
pub const EVERY_EXPORT: &str = "*";

/// A name that is declared or imported once, and is otherwise only spread, used as a type or passed to a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PlainUses {
    pub is_declared: bool,
    pub is_spread: bool,
    /// The top-level name, such as `z`, whose functions are called with it.
    pub passed_to: Option<Name>,
}

/// `None` if the text may do anything else with `name`.
pub fn plain_uses(text: &str, name: &str) -> Option<PlainUses> {
    let (mut uses, mut bindings) = (PlainUses::default(), 0);
    for (before, after) in occurrences(text, name) {
        let ends_item = after.starts_with([',', '}', ']', ')']);
        if before.ends_with("...") && ends_item {
            uses.is_spread = true;
        } else if before_word(before, "const").is_some() {
            (uses.is_declared, bindings) = (true, bindings + 1);
        } else if ends_item
            && before.trim_ascii_end().ends_with(['{', ','])
            && before_word(clause(before)?.0, "import").is_some()
        {
            bindings += 1;
        } else if let Some(owner) = callee_owner(before).filter(|_| after.starts_with([')', ','])) {
            if uses.passed_to.replace(owner.into()).is_some_and(|other| other != owner) {
                return None;
            }
        } else if before_word(before, "typeof").is_none() || after.starts_with(['.', '[', '?', '!']) {
            return None;
        }
    }
    // With one mention that is no member access, no function can have its own variable of that name.
    let is_top_level =
        |owner: &Name| occurrences(text, owner).filter(|(_, after)| !after.starts_with('.')).count() == 1;
    let is_plain = bindings == 1 && uses.passed_to.iter().all(is_top_level);
    (is_plain && occurrences(text, "eval").next().is_none()).then_some(uses)
}

/// The `a` of the `a.b(` that ends `before`, if that plainly starts an expression.
fn callee_owner(before: &str) -> Option<&str> {
    let split_word = |text| {
        let length = str::bytes(text).rev().take_while(|&byte| byte.is_ascii() && is_in_word(byte)).count();
        (length > 0).then(|| str::split_at(text, text.len() - length))
    };
    let (head, owner) = split_word(split_word(before.strip_suffix('(')?)?.0.strip_suffix('.')?)?;
    head.trim_end_matches(' ').ends_with([':', '=', '(', '[', ',']).then_some(owner)
}

/// The values that a statement takes from a module. `before` is the text up to its specifier.
pub(crate) fn taken_names(before: &str, mut take: impl FnMut(Name)) {
    let list = before_word(before, "from").and_then(|before| clause(before.trim_ascii_end().strip_suffix('}')?));
    match list {
        Some((head, _)) if before_word(head, "type").and_then(statement_start).is_some() => {}
        Some((head, list)) if statement_start(head).is_some() => {
            for mut words in list.split(',').map(str::split_whitespace) {
                match (words.next(), words.next()) {
                    (Some("type"), Some(name)) if name != "as" => {}
                    (name, _) => name.into_iter().for_each(|name| take(name.into())),
                }
            }
        }
        _ => take(Name::const_new(EVERY_EXPORT)),
    }
}

fn statement_start(head: &str) -> Option<&str> {
    before_word(head, "import").or_else(|| before_word(head, "export"))
}

/// The text before and after the `{` that `before` has left open, if only names follow it.
fn clause(before: &str) -> Option<(&str, &str)> {
    let open = before.bytes().rposition(|byte| !is_in_word(byte) && !byte.is_ascii_whitespace() && byte != b',')?;
    Some((&before[..open], before[open..].strip_prefix('{').filter(|list| list.is_ascii())?))
}

/// What precedes `word`, if that ends `text` and is not the end of a comment.
fn before_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let head = text.trim_ascii_end().strip_suffix(word)?;
    let line = head.bytes().rev().take(200).take_while(|&byte| byte != b'\n');
    let may_be_comment =
        text.trim_ascii_end().len() < text.trim_end_matches(' ').len() && line.clone().any(|it| it == b'/');
    (!may_be_comment && !head.bytes().next_back().is_some_and(is_in_word)).then_some(head)
}

/// The text before and after each, without the spaces that follow it.
fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let sides = memmem::find_iter(text.as_bytes(), word).map(move |at| (&text[..at], &text[at + word.len()..]));
    let continues = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii() && is_in_word(byte));
    let words =
        sides.filter(move |(before, after)| !continues(before.bytes().next_back()) && !continues(after.bytes().next()));
    words.map(|(before, after)| (before, after.trim_ascii_start()))
}
