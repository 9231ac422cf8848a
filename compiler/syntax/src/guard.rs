//! A lexer that stops swc before it overflows the stack or backtracks without end.
//!
//! swc has no limits of its own. Every level of its recursion and every retry reads a token, so that is where they are
//! counted, which needs no second scan of the text.

use std::cell::RefCell;
use std::panic::resume_unwind;

use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::error::Error;
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

use crate::skip::Skipper;

/// The stack that a thread needs in order to call [`crate::parse`] on any text.
pub const STACK_BYTES: usize = 256 << 20;
const PARSER_STACK_BYTES: usize = STACK_BYTES / 4;
pub(crate) const MAX_TOKENS: usize = 3_000_000;
/// Ordinary code is read about once. Ambiguous brackets are read again for each way of parsing them.
const TOKENS_PER_BYTE: usize = 256;

/// The payload with which [`Guard`] unwinds.
pub(crate) struct Refusal {
    pub(crate) at: Span,
    pub(crate) is_too_deep: bool,
}

#[derive(Clone)]
pub(crate) struct Guard<'a, 's> {
    lexer: Lexer<'a>,
    stack_top: usize,
    fuel: usize,
    previous: Token,
    skipper: Option<&'s RefCell<Skipper<'a>>>,
}

impl<'a, 's> Guard<'a, 's> {
    pub(crate) fn new(lexer: Lexer<'a>, bytes: usize, skipper: Option<&'s RefCell<Skipper<'a>>>) -> Self {
        let fuel = ((bytes + 64) * TOKENS_PER_BYTE).min(MAX_TOKENS);
        Self { lexer, stack_top: stack_position(), fuel, previous: Token::Eof, skipper }
    }

    #[inline(always)]
    fn admit(&mut self, mut token: TokenAndSpan) -> TokenAndSpan {
        let is_too_deep = self.stack_top.abs_diff(stack_position()) > PARSER_STACK_BYTES;
        if is_too_deep || self.fuel == 0 {
            refuse(Refusal { at: token.span, is_too_deep });
        }
        self.fuel -= 1;
        // swc counts from 1.
        let offset = (token.span.lo.0 as usize).wrapping_sub(1);
        let previous = std::mem::replace(&mut self.previous, token.token);
        if Skipper::minds(token.token)
            && let Some(skipper) = self.skipper
            && let Some(end) = skipper.borrow_mut().see(previous, token.token, offset)
        {
            // swc's lexer can't seek. This call makes it take the byte before the `}` for a token, and continue after
            // that.
            self.lexer.rescan_type_gt(Span { lo: BytePos(end as u32), hi: BytePos(end as u32 + 1) });
            if token.token != Token::LBrace {
                (token.token, token.span.hi) = (Token::Semi, BytePos(end as u32 + 1));
            }
        }
        token
    }
}

#[cold]
fn refuse(refusal: Refusal) -> ! {
    resume_unwind(Box::new(refusal))
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

macro_rules! forward {
    (ref: $($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        $(#[inline(always)] fn $name(&self, $($argument: $ty),*) $(-> $result)? { self.lexer.$name($($argument),*) })*
    };
    (mut: $($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        $(#[inline(always)] fn $name(&mut self, $($argument: $ty),*) $(-> $result)? {
            self.lexer.$name($($argument),*)
        })*
    };
    (counted: $($name:ident($($argument:ident: $ty:ty),*);)*) => {
        $(#[inline(always)] fn $name(&mut self, $($argument: $ty),*) -> TokenAndSpan {
            let token = self.lexer.$name($($argument),*);
            self.admit(token)
        })*
    };
}

impl<'a> Tokens for Guard<'a, '_> {
    type Checkpoint = <Lexer<'a> as Tokens>::Checkpoint;

    forward! { ref:
        ctx() -> Context;
        syntax() -> SyntaxFlags;
        target() -> EsVersion;
        checkpoint_save() -> Self::Checkpoint;
        read_string(span: Span) -> &str;
        read_atom(span: Span) -> Atom;
        start_pos() -> BytePos;
        end_pos() -> BytePos;
        has_errors() -> bool;
        diagnostic_checkpoint_save() -> (usize, usize);
        token_flags() -> TokenFlags;
        clone_token_value() -> Option<TokenValue>;
        get_token_value() -> Option<&TokenValue>;
    }

    forward! { mut:
        set_ctx(context: Context);
        ctx_mut() -> &mut Context;
        checkpoint_load(checkpoint: Self::Checkpoint);
        try_load_lookahead(checkpoint: Self::Checkpoint) -> bool;
        set_expr_allowed(allow: bool);
        set_next_regexp(start: Option<BytePos>);
        add_error(error: Error);
        add_module_mode_error(error: Error);
        take_errors() -> Vec<Error>;
        diagnostic_checkpoint_load(checkpoint: (usize, usize));
        take_script_module_errors() -> Vec<Error>;
        update_token_flags(update: impl FnOnce(&mut TokenFlags));
        take_token_value() -> Option<TokenValue>;
        set_token_value(value: Option<TokenValue>);
    }

    forward! { counted:
        first_token();
        next_token();
        scan_jsx_token();
        scan_jsx_open_el_terminal_token();
        rescan_jsx_open_el_terminal_token(reset: BytePos);
        rescan_jsx_token(reset: BytePos);
        rescan_type_gt(span: Span);
        scan_jsx_identifier(start: BytePos);
        scan_jsx_attribute_value();
        rescan_template_token(start: BytePos, start_with_back_tick: bool);
    }
}
