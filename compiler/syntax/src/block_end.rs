//! Finds the end of a block without parsing it.
//!
//! Only braces, strings, templates, comments and regular expressions matter for that. The text before a `/` nearly
//! always tells a regular expression from a division. Where it doesn't, or where JSX may start, this gives up.

use memchr::{memchr2, memchr3};
use wide::u8x16;

use crate::sketch::{comment_length, is_in_word};

/// The offset of the `}` that closes the `{` at `open`, or else the offset up to which the search went.
pub(crate) fn block_end(text: &[u8], open: usize, has_jsx: bool) -> Result<usize, usize> {
    let mut search = Search { text, at: open + 1, comment_end: 0 };
    search.closing_brace(has_jsx).ok_or(search.at)
}

struct Search<'a> {
    text: &'a [u8],
    at: usize,
    /// Of the last comment, which is not code to look back at.
    comment_end: usize,
}

/// What the code before a place ends in.
#[derive(PartialEq)]
enum Before {
    Operand,
    Operator,
    Either,
}

fn next_that_matters(text: &[u8], has_jsx: bool) -> Option<usize> {
    let wanted = [b'{', b'}', b'\'', b'"', b'`', b'/', if has_jsx { b'<' } else { b'/' }];
    let (chunks, rest) = text.as_chunks::<16>();
    let in_chunks = chunks.iter().map(|&it| u8x16::from_array(it)).enumerate().find_map(|(index, chunk)| {
        let found =
            wanted.iter().fold(u8x16::ZERO, |found, &byte| found | chunk.simd_eq(u8x16::splat(byte))).to_bitmask();
        (found != 0).then(|| index * 16 + found.trailing_zeros() as usize)
    });
    in_chunks.or_else(|| Some(chunks.len() * 16 + rest.iter().position(|byte| wanted.contains(byte))?))
}

impl Search<'_> {
    fn closing_brace(&mut self, has_jsx: bool) -> Option<usize> {
        // `templates` has the depth outside each `${` that is open.
        let (mut depth, mut templates) = (0u32, Vec::new());
        loop {
            let start = self.find(|rest| next_that_matters(rest, has_jsx))?;
            let is_in_template = match self.text[start] {
                b'}' if depth == 0 => return Some(start),
                b'}' => {
                    depth -= 1;
                    templates.pop_if(|outside| *outside == depth).is_some()
                }
                b'`' => true,
                other => {
                    match other {
                        b'{' => depth += 1,
                        b'/' => self.slash(start)?,
                        b'<' if self.before(start) != Before::Operand => return None,
                        b'<' => {}
                        quote => self.string(quote)?,
                    }
                    false
                }
            };
            if is_in_template && self.template_opens_hole()? {
                templates.push(depth);
                depth += 1;
            }
        }
    }

    /// Moves past the byte that `search` finds in the rest of the text, and returns its offset.
    fn find(&mut self, search: impl FnOnce(&[u8]) -> Option<usize>) -> Option<usize> {
        let found = self.text.get(self.at..).and_then(search).map(|distance| self.at + distance);
        self.at = found.unwrap_or(self.text.len()) + 1;
        found
    }

    fn string(&mut self, quote: u8) -> Option<()> {
        loop {
            let found = self.find(|rest| memchr3(quote, b'\\', b'\n', rest))?;
            match self.text[found] {
                b'\\' => self.at += 1 + usize::from(self.text[self.at..].starts_with(b"\r\n")),
                byte => return (byte == quote).then_some(()),
            }
        }
    }

    fn template_opens_hole(&mut self) -> Option<bool> {
        loop {
            let found = self.find(|rest| memchr3(b'`', b'\\', b'{', rest))?;
            match self.text[found] {
                b'`' => return Some(false),
                // In `\${`, the brace is text too.
                b'\\' => self.at += 1 + usize::from(self.text[self.at..].starts_with(b"${")),
                _ if self.text[found - 1] == b'$' => return Some(true),
                _ => {}
            }
        }
    }

    fn slash(&mut self, start: usize) -> Option<()> {
        match self.text.get(self.at)? {
            b'/' => {
                let end = self.find(|rest| memchr2(b'\n', b'\r', rest))?;
                let line = &self.text[start..end];
                // These two end a line as well.
                let is_plain = line.is_ascii() || !line.windows(3).any(|it| matches!(it, [0xe2, 0x80, 0xa8 | 0xa9]));
                self.comment_end = start + line.trim_ascii_end().len();
                is_plain.then_some(())
            }
            b'*' => {
                self.comment_end = self.find(|rest| Some(comment_length(rest)? - 1))? + 1;
                Some(())
            }
            _ => match self.before(start) {
                Before::Operand => Some(()),
                Before::Operator => self.regex(),
                // A regular expression would have to end on this line.
                Before::Either => {
                    let rest = &self.text[self.at..];
                    (rest[memchr2(b'/', b'\n', rest)?] == b'\n').then_some(())
                }
            },
        }
    }

    fn regex(&mut self) -> Option<()> {
        let mut is_in_class = false;
        loop {
            let found = self.find(|rest| rest.iter().position(|byte| b"\\[]/\n".contains(byte)))?;
            match self.text[found] {
                b'\\' => self.at += 1,
                b'\n' => return None,
                b'/' if !is_in_class => return Some(()),
                byte => is_in_class = byte != b']',
            }
        }
    }

    /// The code before `offset`, or nothing if a comment is there.
    fn code_before(&self, offset: usize) -> &[u8] {
        let code = self.text[..offset].trim_ascii_end();
        if code.len() == self.comment_end { &[] } else { code }
    }

    fn before(&self, offset: usize) -> Before {
        let code = self.code_before(offset);
        let word_start = code.len() - code.iter().rev().take_while(|&&byte| is_in_word(byte)).count();
        let is_operand = match (&code[word_start..], code) {
            ([], [.., b'(' | b'[' | b'{' | b',' | b';' | b':' | b'=' | b'&' | b'|' | b'?'] | [.., b'=', b'>']) => {
                return Before::Operator;
            }
            ([], [.., b'!']) if self.code_before(code.len() - 1).last().is_some_and(|it| b"(&|=".contains(it)) => {
                return Before::Operator;
            }
            ([], _) => matches!(code, [.., b']' | b'"' | b'\'' | b'`']),
            (b"return", _) if !matches!(self.code_before(word_start), [] | [.., b'.' | b'#' | 0x80..]) => {
                return Before::Operator;
            }
            (word, _) => word.is_ascii() && !MAY_PRECEDE_OPERAND.contains(&word),
        };
        // After a line break, a new statement may have begun.
        let is_on_same_line = !self.text[code.len()..offset].iter().any(|byte| matches!(byte, b'\n' | b'\r'));
        if is_operand && is_on_same_line { Before::Operand } else { Before::Either }
    }
}

#[rustfmt::skip]
const MAY_PRECEDE_OPERAND: [&[u8]; 16] = [
    b"await", b"case", b"default", b"delete", b"do", b"else", b"extends", b"in", b"instanceof", b"new", b"of",
    b"return", b"throw", b"typeof", b"void", b"yield",
];
