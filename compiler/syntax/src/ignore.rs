//! Finds the `// toolc-ignore CODE` comments of a file, and the lines that each applies to.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::sketch::for_each_token;

const MARKER: &str = "toolc-ignore";

/// One code of a comment. All ranges are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ignore {
    /// Empty if the comment names none.
    pub code: String,
    /// Of the code, or else of the marker.
    pub range: Range<usize>,
    /// Where a warning must start. After code, that is the comment's own line. Otherwise it is the next line of code,
    /// with the comments that lead up to it.
    pub covers: Range<usize>,
    /// It stands in a `/** */` comment, whose text a model reads.
    pub is_in_doc: bool,
}

/// A quick search, which is all that most files need.
pub fn may_have_ignores(text: &[u8]) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARKER));
    FINDER.find(text).is_some()
}

/// In source order. It reads only tokens, so a syntax error elsewhere in the file hides none.
pub fn ignores(text: &str) -> Vec<Ignore> {
    let mut found: Vec<Ignore> = Vec::new();
    if !may_have_ignores(text.as_bytes()) {
        return found;
    }
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |length| at + length);
    // The end of the last token, and the comments that wait for the next line of code.
    let (mut code_end, mut waiting) = (None, Vec::<usize>::new());
    for_each_token(text, |token, is_comment| {
        if !is_comment {
            waiting.drain(..).for_each(|position| found[position].covers.end = line_end(token.start));
            code_end = Some(token.end);
            return;
        }
        let is_in_doc = text[token.clone()].starts_with("/**");
        for marker in markers(text, token.clone()) {
            let covers = match code_end {
                Some(end) if line_end(end) > token.start => {
                    text[..end].rfind('\n').map_or(0, |it| it + 1)..line_end(end)
                }
                _ => code_end.map_or(0, line_end)..0,
            };
            for (code, range) in codes(&text[..token.end], marker) {
                waiting.extend((covers.end == 0).then_some(found.len()));
                found.push(Ignore { code: code.into(), range, covers: covers.clone(), is_in_doc });
            }
        }
    });
    found
}

/// Where the marker opens a line of the comment. Elsewhere it is prose.
fn markers(text: &str, comment: Range<usize>) -> impl Iterator<Item = usize> {
    let is_lead = |it: char| it.is_whitespace() || "/*@".contains(it);
    let body = &text[comment.clone()];
    let opening = move |&(at, _): &(usize, &str)| body[..at].chars().rev().take_while(|&it| it != '\n').all(is_lead);
    body.match_indices(MARKER).filter(opening).map(move |(at, _)| comment.start + at)
}

/// The first word after the marker, and those that commas join to it. The rest is the author's reason.
fn codes(text: &str, marker: usize) -> Vec<(&str, Range<usize>)> {
    let word_after = |at: usize, separators: &str| {
        let rest = text[at..].trim_start_matches(|it| separators.contains(it));
        let length = rest.find(|it: char| !it.is_alphanumeric() && !"-_".contains(it)).unwrap_or(rest.len());
        let word = rest[..length].split("--").next().unwrap_or_default();
        (word, text.len() - rest.len()..text.len() - rest.len() + word.len())
    };
    let mut codes = vec![word_after(marker + MARKER.len(), " \t:`")];
    // Such as `toolc-ignore-next-line`.
    if codes[0].0.is_empty() || codes[0].1.start == marker + MARKER.len() {
        return vec![("", marker..marker + MARKER.len())];
    }
    loop {
        let end = codes[codes.len() - 1].1.end;
        let next = word_after(end, " \t,`");
        // A reason may follow a comma too, but seldom starts with a word that is spelled like a code.
        if !text[end..next.1.start].contains(',') || !next.0.trim_matches('-').contains(['-', '_']) {
            return codes;
        }
        codes.push(next);
    }
}

#[cfg(test)]
mod tests {
    use super::ignores;

    fn codes(text: &str) -> Vec<String> {
        ignores(text).into_iter().map(|it| it.code).collect()
    }

    fn covered(text: &str) -> &str {
        text.get(ignores(text)[0].covers.clone()).unwrap_or_default().trim()
    }

    #[test]
    fn a_reason_may_follow_the_codes() {
        for rest in ["", " since", ": since", " -- well-known", "--since", ", since it is so", " (see x-y)", " */"] {
            assert_eq!(codes(&format!("// toolc-ignore a-b{rest}\r\nx")), ["a-b"], "{rest}");
        }
        assert_eq!(codes("/* toolc-ignore: a-b, c-d,B4_E1 why */ x"), ["a-b", "c-d", "B4_E1"]);
        assert_eq!(codes("// toolc-ignore\nx-y\n//toolc-ignore-next-line a-b\nx"), ["", ""]);
    }

    #[test]
    fn only_a_comment_that_starts_with_the_marker_counts() {
        let text = "const a = '// toolc-ignore a', b = `\n// toolc-ignore b\n${1 /* toolc-ignore c */}\n\
                    // toolc-ignore d`, c = /[// toolc-ignore e]/ // see toolc-ignore f";
        assert_eq!(codes(text), ["c"]);
    }

    #[test]
    fn a_comment_covers_its_own_line_of_code_or_the_next() {
        assert_eq!(covered("a\né // toolc-ignore x\nc"), "é // toolc-ignore x");
        assert_eq!(covered("a\n// toolc-ignore x\n\n/** d */\nb {\nc"), "// toolc-ignore x\n\n/** d */\nb {");
        assert_eq!(covered("a\r\n/** d */\r\n// toolc-ignore x\r\nb\r\nc"), "/** d */\r\n// toolc-ignore x\r\nb");
        assert_eq!(covered("a\n// toolc-ignore x"), "");
    }
}
