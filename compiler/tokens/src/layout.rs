//! The form of the tables, which `build.rs` writes and the counter reads in place.
//!
//! The vocabulary lists the tokens by rank, each after a byte with its length, so a token's offset orders it as its rank
//! does. The index is a hash table with linear probing. A slot has an offset in its low bits and part of the token's
//! hash above them, and is 0 if it is empty.

pub const SLOTS: usize = 1 << 18;
pub const OFFSET_MASK: u32 = (1 << 21) - 1;

/// The classes of characters that o200k tells apart, as bits. A letter without case is both upper and lower.
pub const UPPER: u8 = 1;
pub const LOWER: u8 = 2;
pub const LETTER: u8 = 4;
pub const NUMBER: u8 = 8;
pub const SPACE: u8 = 16;

/// The slots in which to look for `token`, and the high bits of the one that has it.
pub fn probe(token: &[u8]) -> (impl Iterator<Item = usize> + use<>, u32) {
    let hash = token.iter().fold(1u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let first = (hash >> 46) as usize;
    ((first..).map(|slot| slot % SLOTS), (hash >> 14) as u32 & !OFFSET_MASK)
}
