//! Lays out the tokenizer library's vocabulary, and Unicode's classes, as `src/layout.rs` describes.

#[path = "src/layout.rs"]
mod layout;

use std::path::PathBuf;
use std::{env, fs};

use layout::{LETTER, LOWER, NUMBER, OFFSET_MASK, SLOTS, SPACE, UPPER, probe};
use regex_syntax::hir::{Class, HirKind};

fn main() {
    println!("cargo::rerun-if-changed=src/layout.rs");
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let (vocabulary, index) = vocabulary();
    fs::write(folder.join("vocabulary"), vocabulary).unwrap();
    fs::write(folder.join("index"), index).unwrap();
    fs::write(folder.join("classes.rs"), classes()).unwrap();
}

fn vocabulary() -> (Vec<u8>, Vec<u8>) {
    let library = tiktoken_rs::o200k_base().unwrap();
    // No token may have the offset 0.
    let (mut vocabulary, mut index) = (vec![0], vec![0u32; SLOTS]);
    // A gap in the ranks comes before the special tokens.
    for token in (0..).map_while(|rank| library.decode_bytes(&[rank]).ok()) {
        let (mut slots, tag) = probe(&token);
        let slot = slots.find(|&slot| index[slot] == 0).unwrap();
        index[slot] = tag | vocabulary.len() as u32;
        vocabulary.push(token.len().try_into().unwrap());
        vocabulary.extend(token);
    }
    assert!(vocabulary.len() <= OFFSET_MASK as usize);
    (vocabulary, index.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn classes() -> String {
    let patterns = [
        (UPPER, r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"),
        (LOWER, r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"),
        (LETTER, r"\p{L}"),
        (NUMBER, r"\p{N}"),
        (SPACE, r"\s"),
    ];
    let mut classes = vec![0; char::MAX as usize + 1];
    for (bit, pattern) in patterns {
        let HirKind::Class(Class::Unicode(class)) = regex_syntax::parse(pattern).unwrap().into_kind() else {
            unreachable!("{pattern} is a class")
        };
        class.iter().flat_map(|range| range.start()..=range.end()).for_each(|it| classes[it as usize] |= bit);
    }
    let mut runs: Vec<_> = (0u32..).zip(classes.iter().copied()).collect();
    runs.dedup_by_key(|&mut (_, class)| class);
    format!("static ASCII: [u8; 128] = {:?};\nstatic RUNS: [(u32, u8); {}] = {runs:?};", &classes[..128], runs.len())
}
