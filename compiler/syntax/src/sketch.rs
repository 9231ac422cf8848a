//! A quick look at a file: what it brings into the program, and whether it may declare something ambient.
//!
//! Every file of a program needs this, and few need an outline. So it reads tokens, in one pass and with no tree.
//! Where tokens alone leave a doubt, it says "may", and the parser decides.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr2};

use crate::ambient_names::Collector;
use crate::block_end::block_end;
use crate::mentions::taken_names;
use crate::{AmbientNames, Dialect, Name};

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Sketch {
    /// Its references and imports of every form, in source order.
    pub inclusions: Vec<Inclusion>,
    /// The values that it takes from each specifier, or [`crate::EVERY_EXPORT`].
    pub taken: Vec<(Name, Name)>,
    /// It has no `import` or `export` at its top level.
    pub may_be_script: bool,
    /// It has `declare global`, `declare module` or a reference to one of TypeScript's libraries.
    pub may_have_blocks: bool,
    /// Only of a declaration file, and only if its tokens leave no doubt.
    pub ambient: Option<AmbientNames>,
}

impl Sketch {
    pub fn may_be_ambient(&self) -> bool {
        self.may_be_script || self.may_have_blocks
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Inclusion {
    Import(Name),
    /// `/// <reference path="…" />`
    Path(Name),
    /// `/// <reference types="…" />`
    Types(Name),
}

pub fn sketch(text: &str, dialect: Dialect) -> Sketch {
    let sketch = Sketch { may_be_script: true, ..Sketch::default() };
    let mut collector = (dialect == Dialect::Declaration).then(Collector::default);
    let [declare, global, module, includers @ ..] = &*WORDS;
    let has = |word: &Finder| word.find(text.as_bytes()).is_some();
    let may_have_blocks = has(declare) && (has(global) || has(module));
    // Past this, no word is left that could begin an inclusion or a block. In most files that is just after the imports.
    let ends = includers.iter().filter_map(|word| Some(word.find_iter(text.as_bytes()).last()? + word.needle().len()));
    let end = if may_have_blocks { text.len() } else { ends.max().unwrap_or(0) };
    let (recent, skips_blocks) = ([Token::Start; 6], collector.is_none());
    let mut scanner = Scanner {
        text,
        at: 0,
        end,
        skips_blocks,
        has_code: skips_blocks,
        recent,
        depth: 0,
        templates: Vec::new(),
        sketch,
    };
    while scanner.skip_space() && (scanner.at < end || scanner.is_undecided()) {
        let start = scanner.at;
        let Some(token) = scanner.next_token() else { continue };
        let [a, b, c, d, e, _] = scanner.recent;
        scanner.recent = [token, a, b, c, d, e];
        if let Some(collector) = &mut collector {
            collector.see(text.get(start..scanner.at).unwrap_or_default(), scanner.depth);
        }
    }
    // Otherwise a regular expression or the text of JSX was taken for code, and may have hidden anything.
    let adds_up = scanner.depth == 0;
    let mut sketch = scanner.sketch;
    sketch.may_have_blocks |= !adds_up && may_have_blocks;
    let collector = collector.filter(|_| adds_up && sketch.may_be_ambient());
    Sketch { ambient: collector.and_then(|it| it.finish(sketch.may_be_script)), ..sketch }
}

/// Gives the bytes of each token, and whether it is a comment.
pub(crate) fn for_each_token(text: &str, mut visit: impl FnMut(std::ops::Range<usize>, bool)) {
    let (recent, templates, sketch) = ([Token::Start; 6], Vec::new(), Sketch::default());
    let mut scanner = Scanner {
        text,
        at: 0,
        end: text.len(),
        skips_blocks: false,
        has_code: false,
        recent,
        depth: 0,
        templates,
        sketch,
    };
    while scanner.skip_space() {
        let start = scanner.at;
        match scanner.next_token() {
            Some(token) => {
                scanner.recent[0] = token;
                visit(start..scanner.at, false);
            }
            None if text[start..].starts_with('/') => visit(start..scanner.at, true),
            None => {}
        }
    }
}

static WORDS: LazyLock<[Finder; 5]> =
    LazyLock::new(|| ["declare", "global", "module", "import", "from"].map(Finder::new));

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Start,
    Import,
    From,
    Require,
    Declare,
    Dot,
    OpenParenthesis,
    Equals,
    /// After this, `/` divides or closes a JSX tag.
    Operand,
    /// After this, `/` starts a regular expression.
    Operator,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Past this there is no inclusion and no block.
    end: usize,
    skips_blocks: bool,
    /// It is no declaration file.
    has_code: bool,
    /// The latest first.
    recent: [Token; 6],
    /// Of braces.
    depth: i32,
    /// The depth at each `${` that is open.
    templates: Vec<i32>,
    sketch: Sketch,
}

impl Scanner<'_> {
    /// Whether the file may yet turn out to be a module, or a specifier may be about to follow.
    fn is_undecided(&self) -> bool {
        use Token::{From, Import, OpenParenthesis, Require};
        // In `import type a = require("b")`, three tokens stand between the two words.
        self.sketch.may_be_script
            || self.recent[..4].contains(&Import)
            || matches!(self.recent[0], From | Require | OpenParenthesis)
    }

    /// Returns whether any text is left.
    fn skip_space(&mut self) -> bool {
        self.at += self.rest().iter().take_while(|&&byte| byte <= b' ').count();
        self.at < self.text.len()
    }

    /// `None` for a comment.
    fn next_token(&mut self) -> Option<Token> {
        let byte = self.rest()[0];
        if is_in_word(byte) {
            return self.word();
        }
        self.at += 1;
        Some(match byte {
            b'/' => return self.slash(),
            b'"' | b'\'' => self.string(byte),
            b'`' => self.template(),
            // Only an `export` at the top level is still of interest.
            b'{' if self.at > self.end && self.depth == 0 && self.skips_blocks => {
                let end = block_end(self.text.as_bytes(), self.at - 1, true);
                (self.at, self.skips_blocks) = end.map_or((self.at - 1, false), |end| (end + 1, true));
                return end.ok().map(|_| Token::Operand);
            }
            b'{' => {
                self.depth += 1;
                Token::Operator
            }
            b'}' => {
                self.depth -= 1;
                let depth = self.depth;
                if self.templates.pop_if(|open| *open == depth).is_some() { self.template() } else { Token::Operand }
            }
            b'.' if self.recent[0] != Token::Dot => Token::Dot,
            b'.' => {
                // The spread in `...import("x")` is no property access.
                self.at += usize::from(self.rest().starts_with(b"."));
                Token::Operator
            }
            b'(' => Token::OpenParenthesis,
            b'=' => Token::Equals,
            b')' | b']' | b'<' => Token::Operand,
            // These can also end an operand: `n! / 2` and `n++ / 2`.
            b'!' | b'+' | b'-' if self.recent[0] == Token::Operand => Token::Operand,
            _ => Token::Operator,
        })
    }

    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn word(&mut self) -> Option<Token> {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| is_in_word(byte)).count();
        let word = &self.text[start..self.at];
        // A no-break space is as good as any other.
        let word =
            if word.is_ascii() { word } else { word.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}') };
        Some(match (self.recent[0], word) {
            (_, "") => return None,
            (Token::Dot, _) => Token::Operand,
            (Token::Declare, "global" | "module") => {
                self.sketch.may_have_blocks = true;
                Token::Operand
            }
            (_, "import") => Token::Import,
            (_, "from") => Token::From,
            (_, "require") => Token::Require,
            (_, "declare") => Token::Declare,
            (_, "export") => {
                self.sketch.may_be_script &= self.depth != 0;
                Token::Operator
            }
            (_, "return" | "typeof" | "case" | "in" | "of" | "else" | "void" | "yield" | "await" | "default") => {
                Token::Operator
            }
            _ => Token::Operand,
        })
    }

    fn slash(&mut self) -> Option<Token> {
        match self.rest().first() {
            Some(b'/') => {
                let start = self.at - 1;
                self.at += memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
                if self.recent[0] == Token::Start {
                    self.directive(start);
                }
                None
            }
            Some(b'*') => {
                self.at += comment_length(self.rest()).unwrap_or(self.rest().len());
                None
            }
            _ if self.recent[0] == Token::Operand => Some(Token::Operator),
            _ => {
                let mut is_in_class = false;
                self.skip_on_line(|byte| {
                    is_in_class = byte == b'[' || (is_in_class && byte != b']');
                    byte == b'/' && !is_in_class
                });
                Some(Token::Operand)
            }
        }
    }

    fn directive(&mut self, start: usize) -> Option<()> {
        let attribute = self.text[start..self.at].strip_prefix("///")?.trim_start().strip_prefix("<reference")?;
        let (name, value) = attribute.split_once('=')?;
        let value = Name::new(value.split(['"', '\'']).nth(1)?);
        match name.trim() {
            "path" => self.sketch.inclusions.push(Inclusion::Path(value)),
            "types" => self.sketch.inclusions.push(Inclusion::Types(value)),
            name => self.sketch.may_have_blocks |= name == "lib",
        }
        Some(())
    }

    fn string(&mut self, quote: u8) -> Token {
        use Token::{Equals, From, Import, OpenParenthesis, Require};
        let start = self.at;
        if !self.skip_on_line(|byte| byte == quote) {
            return Token::Operand;
        }
        let is_statement = match self.recent {
            [From | Import, ..] => true,
            [OpenParenthesis, Require, Equals, _, Import, _] | [OpenParenthesis, Require, Equals, _, _, Import] => true,
            [OpenParenthesis, Import, ..] => false,
            _ => return Token::Operand,
        };
        self.sketch.may_be_script &= !is_statement || self.depth != 0;
        let specifier = Name::new(&self.text[start..self.at - 1]);
        if self.has_code && self.recent[0] != Import {
            taken_names(&self.text[..start - 1], |name| self.sketch.taken.push((specifier.clone(), name)));
        }
        self.sketch.inclusions.push(Inclusion::Import(specifier));
        Token::Operand
    }

    /// Moves past the first unescaped byte that `is_end` picks. Stays put if the line has none, as after the
    /// apostrophe in `<p>It's late</p>`.
    fn skip_on_line(&mut self, mut is_end: impl FnMut(u8) -> bool) -> bool {
        let (rest, mut length) = (self.rest(), 0);
        while let Some(&byte) = rest.get(length).filter(|&&byte| byte != b'\n') {
            length += if byte == b'\\' { 2 + usize::from(rest[length..].starts_with(b"\\\r\n")) } else { 1 };
            if byte != b'\\' && is_end(byte) {
                self.at += length;
                return true;
            }
        }
        // Searching a long line again from each of its slashes would take quadratic time.
        self.at += if length > 1000 { memchr(b'\n', rest).unwrap_or(rest.len()) } else { 0 };
        false
    }

    /// Moves past the end of a template's text, or into its next `${`.
    fn template(&mut self) -> Token {
        while let Some(found) = memchr::memchr3(b'`', b'\\', b'$', self.rest()) {
            self.at += found + 1;
            match (self.text.as_bytes()[self.at - 1], self.rest().first()) {
                (b'`', _) => return Token::Operand,
                (b'$', Some(b'{')) => {
                    self.at += 1;
                    self.templates.push(self.depth);
                    self.depth += 1;
                    return Token::Operator;
                }
                (b'\\', Some(b'`' | b'\\' | b'$')) => self.at += 1,
                _ => {}
            }
        }
        (self.at, self.depth) = (self.text.len(), -1);
        Token::Operand
    }
}

/// Of the comment that `rest` is, from its first `*`.
pub(crate) fn comment_length(rest: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'/', rest).find(|&slash| slash >= 2 && rest[slash - 1] == b'*').map(|slash| slash + 1)
}

pub(crate) fn is_in_word(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}
