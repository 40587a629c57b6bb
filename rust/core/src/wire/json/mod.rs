//! JSON, checked in full with vector instructions and then read only where needed.
//!
//! One pass over 64-byte blocks validates an object and records where its tokens start and its brackets close.
//! After that a [`Value`] steps over any field in constant time, and nothing is built that nobody asks for.

mod blocks;
mod extent;
mod index;
mod lanes;
mod locate;
mod marks;
mod scalars;
#[cfg(test)]
pub(super) mod tests;
mod value;

pub(super) use extent::container_length;
pub(super) use index::{Indexer, Json, Malformed};
pub(super) use lanes::Instructions;
pub(super) use locate::{Position, error_at, syntax_error};
pub(super) use value::{Value, fields};

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// The offset of the first byte at or after `from` that is not white space, else the length.
pub(super) fn skip_space(text: &[u8], from: usize) -> usize {
    from + text[from..].iter().take_while(|byte| is_space(**byte)).count()
}

/// The offset just past the string that opens at `start`, if it closes.
pub(super) fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
