//! Any source text, through parsing, lowering and evaluation.
#![no_main]

mod common;

use toolc_syntax::{Dialect, locate, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let dialect = [Dialect::Ts, Dialect::Tsx, Dialect::Declaration][text.len() % 3];
    common::memory::on_large_stack(|| {
        let spans = locate(text, dialect);
        assert_eq!(parse(text, dialect).is_broken, spans.is_err());
        for span in spans.iter().flat_map(|spans| spans.values()) {
            assert!(text.get(span.clone()).is_some(), "{span:?} is no part of the text");
        }
    });
    common::check(text);
});
