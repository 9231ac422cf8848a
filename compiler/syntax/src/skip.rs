//! Keeps function bodies from the parser, which then sees `{}`.
//!
//! The tokens before a `{` suggest that it opens a body, but only the grammar can tell. So the guesses are held against
//! the tree afterwards, and one that was wrong has the file parsed whole. A guess can cost time, and never changes a result.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use smallvec::SmallVec;
use swc_common::Spanned;
use swc_ecma_ast as ast;
use swc_ecma_parser::unstable::Token;
use swc_ecma_visit::{Visit, VisitWith};

use crate::block_end::block_end;
use crate::helpers::helper_at;
use crate::lower::visit_chain;
use crate::parse::range;
use crate::sketch::is_in_word;

pub(crate) struct Skipper<'a> {
    text: &'a [u8],
    /// The source text, if private helpers are to be skipped too.
    source: Option<&'a str>,
    /// Each with its end. The parser sees a `;` in the place of one.
    helpers: SmallVec<[(&'a str, usize); 4]>,
    tries: usize,
    has_jsx: bool,
    next_brace: Brace,
    /// From each `{` to its `}`, in order. The parser may go back and come by again.
    skipped: SmallVec<[Range<usize>; 4]>,
    /// No block that starts before this is searched, so that all searches together pass over the text once.
    searched: usize,
}

/// What the tokens so far say of the next `{`.
#[derive(Clone, Copy, PartialEq)]
enum Brace {
    Unknown,
    /// As after `if` or `class`.
    NoBody,
    /// It may be in a function's result type, or follow it.
    AfterResult,
}

impl<'a> Skipper<'a> {
    pub(crate) fn new(text: &'a str, has_jsx: bool) -> Self {
        let (text, (source, helpers, skipped, tries)) = (text.as_bytes(), Default::default());
        Skipper { text, source, helpers, tries, has_jsx, next_brace: Brace::Unknown, skipped, searched: 0 }
    }

    pub(crate) fn and_helpers(self, text: &'a str) -> Self {
        Skipper { source: Some(text), ..self }
    }

    pub(crate) fn helpers(&self) -> impl Iterator<Item = &'a str> {
        self.helpers.iter().map(|helper| helper.0)
    }

    #[inline(never)]
    fn helper_end(&mut self, previous: Token, token: Token, start: usize) -> Option<usize> {
        use Token::*;
        // Each search for a name passes over the whole text.
        const MOST_TRIES: usize = 16;
        if token == Function {
            self.next_brace = Brace::Unknown;
        }
        if self.text[..start].last().is_some_and(|&it| it != b'\n') || matches!(previous, Export | Default | Declare) {
            return None;
        } else if start < self.searched {
            return Some(self.skipped[self.position(start)?].end + 1);
        }
        let (source, has_jsx) = (self.source.filter(|_| self.skipped.len() < MOST_TRIES)?, self.has_jsx);
        let Some((name, end)) = helper_at(source, start, has_jsx) else {
            self.tries += 1;
            self.source = self.source.filter(|_| self.tries < MOST_TRIES);
            return None;
        };
        self.helpers.push((name, end + 1));
        self.skipped.push(start..end);
        self.searched = end;
        Some(end + 1)
    }

    /// False for a token that [`Self::see`] would pass over, as it does most.
    #[inline(always)]
    pub(crate) fn minds(token: Token) -> bool {
        use Token::*;
        static MINDED: [bool; 256] = {
            let tokens = [
                LBrace, Colon, If, For, While, Switch, Catch, Class, Interface, Enum, Namespace, Function, Async,
                Arrow, Export, Import, Declare, Const, Let, Var, Else, Try, Finally, Do,
            ];
            let (mut table, mut position) = ([false; 256], 0);
            while position < tokens.len() {
                table[tokens[position] as usize] = true;
                position += 1;
            }
            table
        };
        MINDED[token as usize]
    }

    /// Takes in the token at `offset`. Returns where the lexer should go on, if it opens a body or a helper.
    #[inline(never)]
    pub(crate) fn see(&mut self, previous: Token, token: Token, offset: usize) -> Option<usize> {
        use Token::*;
        self.next_brace = match token {
            LBrace => return self.body_end(previous, offset),
            Colon if previous == RParen => Brace::AfterResult,
            If | For | While | Switch | Catch | Class | Interface | Enum | Namespace if previous != Dot => {
                Brace::NoBody
            }
            Function | Async => return self.helper_end(previous, token, offset),
            Arrow | Export | Import | Declare | Const | Let | Var | Else | Try | Finally | Do => Brace::Unknown,
            _ => return None,
        };
        None
    }

    #[inline(never)]
    fn body_end(&mut self, previous: Token, open: usize) -> Option<usize> {
        use Token::*;
        let may_be_body = match (self.next_brace, previous) {
            (Brace::NoBody, _) => false,
            (_, RParen) => true,
            (_, Arrow) => !starts_like_type(&self.text[open + 1..]),
            (Brace::AfterResult, Gt | RBracket | RBrace | Str | Num) => true,
            (Brace::AfterResult, Extends | Keyof | Is | Readonly | As | Satisfies | Static) => false,
            (Brace::AfterResult, other) => other.is_word(),
            (Brace::Unknown, _) => false,
        };
        if may_be_body || self.next_brace == Brace::NoBody {
            self.next_brace = Brace::Unknown;
        }
        if open < self.searched {
            return Some(self.skipped[self.position(open)?].end);
        }
        let end = may_be_body.then(|| block_end(self.text, open, self.has_jsx))?;
        let (Ok(searched) | Err(searched)) = end;
        self.searched = searched;
        let end = end.ok().filter(|&end| end > open + 1)?;
        self.skipped.push(open..end);
        Some(end)
    }

    fn position(&self, open: usize) -> Option<usize> {
        self.skipped.binary_search_by_key(&open, |block| block.start).ok()
    }

    /// Of the text outside the bodies.
    pub(crate) fn digest(&self) -> u64 {
        let (mut hasher, mut start) = (foldhash::quality::FixedState::default().build_hasher(), 0);
        for body in &self.skipped {
            self.text[std::mem::replace(&mut start, body.end)..body.start].hash(&mut hasher);
        }
        self.text[start..].hash(&mut hasher);
        self.helpers().for_each(|name| name.hash(&mut hasher));
        hasher.finish()
    }

    pub(crate) fn forget(&mut self) {
        self.skipped.clear();
        self.helpers.clear();
    }

    pub(crate) fn has_skipped(&self) -> bool {
        !self.skipped.is_empty()
    }

    pub(crate) fn skipped_only_bodies(&self, module: &ast::Module) -> bool {
        let mut counter = BodyCounter { skipper: self, count: 0 };
        if self.has_skipped() {
            module.visit_with(&mut counter);
        }
        let ends_statement = |&(_, end): &(&str, usize)| module.body.iter().any(|it| range(it.span()).end == end);
        counter.count + self.helpers.len() == self.skipped.len() && self.helpers.iter().all(ends_statement)
    }
}

/// Whether what follows the `{` of `=> {` is more likely the members of a function type's result than statements.
fn starts_like_type(rest: &[u8]) -> bool {
    let rest = rest.trim_ascii_start();
    let (word, after) = rest.split_at(rest.iter().take_while(|&&byte| is_in_word(byte)).count());
    word == b"readonly"
        || matches!(after, [b':', ..] | [b'?', b':', ..])
        || matches!(rest, [b'[', ..] | [b'/', b'*', b'*', ..])
}

struct BodyCounter<'s, 'a> {
    skipper: &'s Skipper<'a>,
    count: usize,
}

impl Visit for BodyCounter<'_, '_> {
    fn visit_function_body(&mut self, node: &ast::FunctionBody) {
        match self.skipper.position(range(node.span).start) {
            Some(_) => self.count += 1,
            None => node.visit_children_with(self),
        }
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}

    fn visit_bin_expr(&mut self, node: &ast::BinExpr) {
        visit_chain(self, node);
    }
}
