//! Cuts text into the pieces that no token crosses.
//!
//! This is o200k's regular expression, one alternative after another. Compiling it would take longer than most counts.

use crate::layout::{LETTER, LOWER, NUMBER, SPACE, UPPER};

// `ASCII` has a class for each character, and `RUNS` the first character of each run of one class.
include!(concat!(env!("OUT_DIR"), "/classes.rs"));

const LINE_ENDS: [char; 2] = ['\r', '\n'];

pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let rest = after_word(text, first)
            .or_else(|| after_number(text))
            .or_else(|| after_punctuation(text))
            .unwrap_or_else(|| after_spaces(text));
        let piece = &text[..text.len() - rest.len()];
        text = rest;
        Some(piece)
    })
}

fn is_any(classes: u8) -> impl Fn(char) -> bool {
    move |character| {
        let in_runs = || RUNS[RUNS.partition_point(|&(start, _)| start <= character as u32) - 1].1;
        ASCII.get(character as usize).copied().unwrap_or_else(in_runs) & classes != 0
    }
}

/// A word may take one character before it, such as a space or a quote.
fn after_word(text: &str, first: char) -> Option<&str> {
    let may_lead = !is_any(LETTER | NUMBER)(first) && !LINE_ENDS.contains(&first);
    let starts = || may_lead.then(|| &text[first.len_utf8()..]).into_iter().chain([text]);
    let after_upper_word = |text| skipping(text, is_any(UPPER));
    let rest = starts().find_map(after_lower_word).or_else(|| starts().find_map(after_upper_word))?;
    Some(after_contraction(rest).unwrap_or(rest))
}

/// Any capitals, and then at least one small letter.
fn after_lower_word(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(is_any(UPPER));
    skipping(rest, is_any(LOWER)).or_else(|| {
        let caseless = text[..text.len() - rest.len()].trim_end_matches(|it| !is_any(LOWER)(it));
        (!caseless.is_empty()).then(|| &text[caseless.len()..])
    })
}

fn after_contraction(text: &str) -> Option<&str> {
    let text = text.strip_prefix('\'')?;
    // Unicode folds the long s to `s`.
    ["s", "ſ", "t", "re", "ve", "m", "ll", "d"].into_iter().find_map(|ending| {
        let (start, rest) = text.split_at_checked(ending.len())?;
        start.eq_ignore_ascii_case(ending).then_some(rest)
    })
}

fn after_number(text: &str) -> Option<&str> {
    let length: usize = text.chars().take(3).take_while(|&it| is_any(NUMBER)(it)).map(char::len_utf8).sum();
    (length > 0).then(|| &text[length..])
}

fn after_punctuation(text: &str) -> Option<&str> {
    let rest = skipping(text.strip_prefix(' ').unwrap_or(text), |it| !is_any(SPACE | LETTER | NUMBER)(it))?;
    Some(rest.trim_start_matches(['\r', '\n', '/']))
}

/// Up to the last line end. Without one, the last space is left for what follows.
fn after_spaces(text: &str) -> &str {
    let rest = text.trim_start_matches(is_any(SPACE));
    let spaces = &text[..text.len() - rest.len()];
    match (spaces.rfind(LINE_ENDS), spaces.char_indices().next_back()) {
        (Some(line_end), _) => &text[line_end + 1..],
        (None, Some((last, _))) if last > 0 && !rest.is_empty() => &text[last..],
        _ => rest,
    }
}

/// What follows one or more such characters.
fn skipping(text: &str, is_skipped: impl Fn(char) -> bool) -> Option<&str> {
    Some(text.trim_start_matches(is_skipped)).filter(|rest| rest.len() < text.len())
}
