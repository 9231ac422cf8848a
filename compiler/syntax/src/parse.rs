//! The crate's entry points. Bad text gives a broken outline and an error, never a panic.

use std::cell::RefCell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{EsVersion, Module};
use swc_ecma_parser::error::{Error, SyntaxError as Cause};
use swc_ecma_parser::{Lexer, Parser, StringInput, Syntax, TsSyntax};

pub use crate::guard::STACK_BYTES;
use crate::guard::{Guard, MAX_TOKENS, Refusal};
use crate::lower::{Lowering, MAX_DEPTH};
use crate::outline::Statement;
use crate::skip::Skipper;
use crate::{Body, NodeId, Outline, Spans};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Ts,
    Tsx,
    Declaration,
}

impl Dialect {
    pub fn of(file_name: &str) -> Dialect {
        match file_name {
            _ if file_name.ends_with(".tsx") => Dialect::Tsx,
            _ if [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| file_name.ends_with(ending)) => Dialect::Declaration,
            _ => Dialect::Ts,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub range: Range<usize>,
    /// The text may be valid, but it passes a limit.
    pub is_limit: bool,
}

/// The functions of one top-level statement, by [`crate::Signature::body`].
pub type Bodies = FxHashMap<NodeId, Arc<Body>>;

/// The outline of `text`, which has no byte order mark. If it is broken, [`syntax_error`] says why.
pub fn parse(text: &str, dialect: Dialect) -> Outline {
    outline(text, dialect, &skipper(text, dialect), None).unwrap_or_else(|_| Outline::broken())
}

/// Without [`Outline::helpers`], and with a digest of the text that was not skipped.
pub fn parse_and_digest(text: &str, dialect: Dialect) -> (Outline, u64) {
    let skipper = RefCell::new(Skipper::new(text, dialect == Dialect::Tsx).and_helpers(text));
    let mut outline = outline(text, dialect, &skipper, None).unwrap_or_else(|_| Outline::broken());
    let skipper = skipper.into_inner();
    outline.helpers.extend(skipper.helpers().filter(|_| !outline.is_broken).map(Into::into));
    (outline, skipper.digest())
}

/// As [`parse`], with the positions of the outline's own nodes. Those in bodies are in [`crate::Code`].
pub fn parse_and_locate(text: &str, dialect: Dialect) -> Result<(Outline, Spans), SyntaxError> {
    let mut spans = Spans::default();
    Ok((outline(text, dialect, &skipper(text, dialect), Some(&mut spans))?, spans))
}

/// As [`parse`], but with no body skipped. Tests compare the two.
pub fn parse_whole(text: &str, dialect: Dialect) -> Result<Outline, SyntaxError> {
    Lowering::new(text, None).outline(&module(text, dialect)?, dialect).map_err(too_deep)
}

/// The first one, wherever it is.
pub fn syntax_error(text: &str, dialect: Dialect) -> Option<SyntaxError> {
    parse_whole(text, dialect).err()
}

/// Parses the statement that declares `item`, this time with its bodies. `None` if it has a syntax error.
pub fn bodies(text: &str, dialect: Dialect, outline: &Outline, item: u32) -> Option<Bodies> {
    let statement = outline.statements.0.iter().find(|it| outline.items[it.items.clone()].contains(&item));
    statement.map_or(Some(Bodies::default()), |statement| bodies_in(text, dialect, outline, statement, None))
}

/// Parses `text` again, for positions. Only diagnostics need them. What has a syntax error has none.
pub fn locate(text: &str, dialect: Dialect) -> Spans {
    let mut spans = Spans::default();
    let Ok(outline) = outline(text, dialect, &skipper(text, dialect), Some(&mut spans)) else {
        return Spans::default();
    };
    for statement in &outline.statements.0 {
        bodies_in(text, dialect, &outline, statement, Some(&mut spans));
    }
    spans
}

fn skipper(text: &str, dialect: Dialect) -> RefCell<Skipper<'_>> {
    RefCell::new(Skipper::new(text, dialect == Dialect::Tsx))
}

fn outline<'a>(
    text: &'a str,
    dialect: Dialect,
    skipper: &RefCell<Skipper<'a>>,
    spans: Option<&mut Spans>,
) -> Result<Outline, SyntaxError> {
    let module = match tree(text, 0..text.len(), dialect, Some(skipper).filter(|_| dialect != Dialect::Declaration)) {
        Ok(module) if skipper.borrow().skipped_only_bodies(&module) => module,
        Err(error) if !skipper.borrow().has_skipped() => return Err(error),
        _ => {
            skipper.borrow_mut().forget();
            module(text, dialect)?
        }
    };
    Lowering::new(text, spans).outline(&module, dialect).map_err(too_deep)
}

fn bodies_in(
    text: &str,
    dialect: Dialect,
    outline: &Outline,
    statement: &Statement,
    spans: Option<&mut Spans>,
) -> Option<Bodies> {
    let module = tree(text, statement.bytes.clone(), dialect, None).ok()?;
    Lowering::new(text, spans).bodies(&module, &outline.items[statement.items.clone()])
}

pub(crate) fn module(text: &str, dialect: Dialect) -> Result<Module, SyntaxError> {
    tree(text, 0..text.len(), dialect, None)
}

fn tree<'a>(
    text: &'a str,
    part: Range<usize>,
    dialect: Dialect,
    skipper: Option<&RefCell<Skipper<'a>>>,
) -> Result<Module, SyntaxError> {
    let is_declaration = dialect == Dialect::Declaration;
    let syntax = Syntax::Typescript(TsSyntax {
        tsx: dialect == Dialect::Tsx,
        decorators: true,
        dts: is_declaration,
        // Packages ship declarations with faults that `skipLibCheck` hides from their users.
        no_early_errors: is_declaration,
        ..TsSyntax::default()
    });
    let parsed = catch_unwind(AssertUnwindSafe(|| {
        let input = StringInput::new(&text[part.clone()], BytePos(1 + part.start as u32), BytePos(1 + part.end as u32));
        let lexer = Lexer::new(syntax, EsVersion::EsNext, input, None);
        let mut parser = Parser::new_from(Guard::new(lexer, part.len(), skipper));
        let module = parser.parse_typescript_module()?;
        // swc takes the file for a script when it meets these, whatever it was asked to parse.
        let is_module_syntax =
            |error: &Error| matches!(error.kind(), Cause::ImportMetaInScript | Cause::TopLevelAwaitInScript);
        parser.take_errors().into_iter().find(|error| !is_module_syntax(error)).map_or(Ok(module), Err)
    }));
    match parsed {
        Ok(module) => module.map_err(|error| SyntaxError {
            message: error.kind().msg().into_owned(),
            range: range(error.span()),
            is_limit: false,
        }),
        Err(payload) => Err(match payload.downcast::<Refusal>() {
            Ok(refusal) if refusal.is_too_deep => too_deep(refusal.at),
            Ok(refusal) => SyntaxError {
                message: format!("the file is too long or too ambiguous to parse within {MAX_TOKENS} tokens"),
                range: range(refusal.at),
                is_limit: true,
            },
            Err(_) => SyntaxError { message: "the parser can't read this file".into(), range: 0..0, is_limit: false },
        }),
    }
}

fn too_deep(at: Span) -> SyntaxError {
    SyntaxError {
        message: format!("the code nests more than {MAX_DEPTH} levels deep"),
        range: range(at),
        is_limit: true,
    }
}

/// swc counts from 1, because 0 means "nowhere".
pub(crate) fn range(span: Span) -> Range<usize> {
    span.lo.0.saturating_sub(1) as usize..span.hi.0.saturating_sub(1) as usize
}
