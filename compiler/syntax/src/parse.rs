//! The crate's entry points. Bad text gives a broken outline and an error, never a panic.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::FxHashMap;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{EsVersion, Module};
use swc_ecma_parser::error::{Error, SyntaxError as Cause};
use swc_ecma_parser::{Lexer, Parser, StringInput, Syntax, TsSyntax};

pub use crate::guard::STACK_BYTES;
use crate::guard::{Guard, MAX_TOKENS, Refusal};
use crate::lower::{Lowering, MAX_DEPTH};
use crate::{NodeId, Outline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Ts,
    Tsx,
    Declaration,
}

impl Dialect {
    pub fn of(file_name: &str) -> Dialect {
        match file_name.rsplit_once('.') {
            Some((_, "tsx")) => Dialect::Tsx,
            Some((stem, _)) if stem.ends_with(".d") => Dialect::Declaration,
            _ => Dialect::Ts,
        }
    }
}

/// Where the nodes of an outline are, in bytes.
pub type Spans = FxHashMap<NodeId, Range<usize>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub range: Range<usize>,
    /// The text may be valid, but it passes a limit.
    pub is_limit: bool,
}

/// The outline of `text`, which has no byte order mark. If it is broken, [`locate`] says why.
pub fn parse(text: &str, dialect: Dialect) -> Outline {
    lower(text, dialect, None).unwrap_or_else(|_| Outline { is_broken: true, ..Outline::default() })
}

/// Parses `text` again, for positions. Only diagnostics need them.
pub fn locate(text: &str, dialect: Dialect) -> Result<Spans, SyntaxError> {
    let mut spans = Spans::default();
    lower(text, dialect, Some(&mut spans))?;
    Ok(spans)
}

fn lower(text: &str, dialect: Dialect, spans: Option<&mut Spans>) -> Result<Outline, SyntaxError> {
    let module = module(text, dialect)?;
    Lowering::new(text, spans).outline(&module, dialect).map_err(too_deep)
}

pub(crate) fn module(text: &str, dialect: Dialect) -> Result<Module, SyntaxError> {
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
        let input = StringInput::new(text, BytePos(1), BytePos(1 + text.len() as u32));
        let mut parser = Parser::new_from(Guard::new(Lexer::new(syntax, EsVersion::EsNext, input, None), text.len()));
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
