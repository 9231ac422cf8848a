//! Any source text, through parsing, lowering and evaluation.
#![no_main]

mod common;

use toolc_syntax::{Dialect, locate, parse, parse_whole};

/// `parse` catches swc's own panics and reports a broken file, so only ours are findings.
fn overlook_parser_panics() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|location| location.file().contains("swc_ecma_parser")) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: overlook_parser_panics(), |text: &str| {
    let dialect = [Dialect::Ts, Dialect::Tsx, Dialect::Declaration][text.len() % 3];
    common::memory::on_large_stack(|| {
        // An error inside a body fails only the whole parse.
        if let Ok(whole) = parse_whole(text, dialect) {
            assert_eq!(parse(text, dialect), whole, "skipping bodies changed the outline");
        }
        for span in locate(text, dialect).values() {
            assert!(text.get(span.clone()).is_some(), "{span:?} is no part of the text");
        }
    });
    common::check(text);
});
