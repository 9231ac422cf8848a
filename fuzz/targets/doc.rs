//! Any comment, and its tags as constraints on every kind of value.
#![no_main]

mod common;

libfuzzer_sys::fuzz_target!(|text: &str| {
    toolc_syntax::Doc::in_gap(text);
    let body = text.replace("*/", "* /");
    common::check(&format!(
        "export default (input: {{ /** {body} */ a: string | number | 1[]; /**{body} */ b: any }}) => 1"
    ));
});
