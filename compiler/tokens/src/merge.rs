//! Byte pair encoding: of all neighbours that make a token together, those of the lowest rank are merged first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::layout::{OFFSET_MASK, probe};

static VOCABULARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vocabulary"));
static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/index"));

/// A number that orders tokens as their ranks do.
fn rank(bytes: &[u8]) -> Option<usize> {
    let ((slots, tag), (index, _)) = (probe(bytes), INDEX.as_chunks());
    slots
        .map(|slot| u32::from_le_bytes(index[slot]))
        .take_while(|&entry| entry != 0)
        .filter(|entry| entry & !OFFSET_MASK == tag)
        .map(|entry| (entry & OFFSET_MASK) as usize)
        .find(|&offset| VOCABULARY[offset + 1..][..VOCABULARY[offset].into()] == *bytes)
}

pub fn tokens_in(piece: &[u8]) -> usize {
    if rank(piece).is_some() {
        return 1;
    }
    let pair = |start: usize, end: usize| Some(Reverse((rank(&piece[start..end])?, start, end)));
    // For each offset between two parts, where the part before it starts and where the one after it ends.
    let mut borders: Vec<_> = (0..=piece.len()).map(|at| Some((at.saturating_sub(1), at + 1))).collect();
    let mut pairs: BinaryHeap<_> = (2..=piece.len()).filter_map(|end| pair(end - 2, end)).collect();
    let mut parts = piece.len();
    while let Some(Reverse((_, start, end))) = pairs.pop() {
        let (Some((before, middle)), Some((last, after))) = (borders[start], borders[end]) else { continue };
        // An earlier merge may have taken one of the two.
        if middle != last {
            continue;
        }
        (borders[start], borders[middle], borders[end]) = (Some((before, end)), None, Some((start, after)));
        parts -= 1;
        pairs.extend((start > 0).then(|| pair(before, end)).flatten());
        pairs.extend((end < piece.len()).then(|| pair(start, after)).flatten());
    }
    parts
}
