use serde_json::{Value, json};

use crate::lean::make_lean;
use crate::{count, of_tool};

const LEAN_CASES: &str = include_str!("../../../testdata/tokens/lean.json");

/// Something of each class that the encoding tells apart, and of each of its alternatives.
const FRAGMENTS: &str = "a|the|Tool|HTTP|é|É|ǅ|ʰ|中文|ภาษา|\u{301}|Привет|😀|0|42|٣|½|'|'s|'S|'ſ|'RE|'ll|'d|'t|'m|'ve| |  |\t|\n|\r\n|\
    \u{a0}|\u{85}|\u{feff}|\u{2028}|/|\"|\":{\"|_|-|\\|\0|\u{10ffff}|<|endoftext|>|zq|aaaa";

#[test]
fn counts_are_those_of_the_tokenizer_library() {
    let library = tiktoken_rs::o200k_base().unwrap();
    let (fragments, mut random) = (Vec::from_iter(FRAGMENTS.split('|')), fastrand::Rng::with_seed(1));
    let mut texts = vec![String::new(), "<|endoftext|>".into(), "a".repeat(3000), " ".repeat(300), LEAN_CASES.into()];
    texts.push(include_str!("pieces.rs").into());
    for _ in 0..3000 {
        texts.push((0..random.usize(1..10)).map(|_| *random.choice(&fragments).unwrap()).collect());
        texts.push((0..random.usize(1..6)).map(|_| random.char('\0'..'\u{3100}')).collect());
        texts.extend(String::from_utf8(library.decode_bytes(&[random.u32(..199_998)]).unwrap()));
    }
    for text in texts {
        assert_eq!(count(&text), library.count_ordinary(&text), "{text:?}");
    }
}

#[test]
fn a_tool_is_counted_with_the_lean_schema_that_the_runtime_sends() {
    for case in serde_json::from_str::<Vec<Value>>(LEAN_CASES).unwrap() {
        let (mut schema, lean) = (case["schema"].clone(), case.get("lean").unwrap_or(&case["schema"]));
        make_lean(&mut schema);
        assert_eq!(schema.to_string(), lean.to_string(), "{}", case["claim"]);
        let sent = json!({ "name": "a", "description": "Says \"hi\".", "parameters": lean });
        assert_eq!(of_tool("a", "Says \"hi\".", Some(&case["schema"].to_string())), count(&sent.to_string()));
    }
    assert_eq!(of_tool("a", "b", None), count(r#"{"name":"a","description":"b"}"#));
}
