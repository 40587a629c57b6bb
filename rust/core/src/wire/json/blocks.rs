//! Finding the strings of a text, block by block.

use super::lanes::{Block, Classes};

/// What is left of a text after its whole blocks, filled up with spaces.
#[inline(always)]
pub(super) fn padded(rest: &[u8]) -> Block {
    let mut block = [b' '; 64];
    block[..rest.len()].copy_from_slice(rest);
    block
}

pub(super) struct Strings {
    /// The bytes that follow an escaping backslash.
    pub escaped: u64,
    /// The quotes that are not escaped.
    pub quotes: u64,
    /// From each opening quote up to its closing one, which is left out.
    pub inside: u64,
}

/// What one block must tell the next.
#[derive(Default)]
pub(super) struct StringScanner {
    /// 1 if the next block starts with an escaped byte.
    escape: u64,
    /// All ones if it starts inside a string.
    inside: u64,
}

impl StringScanner {
    #[inline(always)]
    pub fn next(&mut self, classes: &Classes) -> Strings {
        let escaped = if classes.backslashes | self.escape == 0 { 0 } else { self.escaped(classes.backslashes) };
        let quotes = classes.quotes & !escaped;
        let inside = running_parity(quotes) ^ self.inside;
        self.inside = ((inside as i64) >> 63) as u64;
        Strings { escaped, quotes, inside }
    }

    /// A run of backslashes escapes every second byte, counted from where the run starts.
    #[inline(always)]
    fn escaped(&mut self, backslashes: u64) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        let runs = backslashes & !self.escape;
        let starts = runs & !(runs << 1);
        // Adding its first bit to a run clears it, which tells the runs that start at an even offset from the rest.
        let even_runs = runs & !runs.wrapping_add(starts & EVEN);
        let escaping = (even_runs & EVEN) | (runs & !even_runs & !EVEN);
        escaping << 1 | std::mem::replace(&mut self.escape, escaping >> 63)
    }
}

/// Each bit becomes the exclusive or of itself and all lower ones.
#[inline(always)]
fn running_parity(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}

/// The offsets of the set bits.
pub(super) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let at = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(at as usize)
    }
}
