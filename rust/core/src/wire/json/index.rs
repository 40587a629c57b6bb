//! Checking the whole grammar of an object or array, and recording where its parts are.

use super::blocks::{Bits, padded};
use super::is_space;
use super::lanes::{Block, Instructions, Kernel, Lanes};
use super::marks::{Characters, Marker, Marks, is_literal};
use crate::wire::limits::{MAX_NESTING, MAX_VALUE_BYTES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::wire) enum Malformed {
    Syntax,
    TooDeep,
    TooLarge,
}

/// A container. They are numbered in the order in which they open.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// The offset just past its closing bracket.
    pub end: u32,
    /// The number of the first container that opens after that.
    pub next: u32,
}

/// A valid text, with its index.
pub(in crate::wire) struct Json<'a> {
    pub(super) text: &'a str,
    /// A bit for each byte, set at brackets, at quotes, and where a number or literal starts. Zeros follow.
    pub(super) tokens: &'a [u8],
    pub(super) spans: &'a [Span],
    /// It has `\u` or `\/` escapes, which can stand for ordinary characters.
    pub(super) has_optional_escapes: bool,
}

/// Buffers that serve one text after another.
pub(in crate::wire) struct Indexer {
    instructions: Instructions,
    tokens: Vec<[u8; 8]>,
    spans: Vec<Span>,
    strip: Box<[Marks; STRIP_BLOCKS]>,
}

/// Blocks are marked this many at a time before any is checked. Marking then runs without branches, and checking,
/// which branches on each bracket, does not wait for it.
const STRIP_BLOCKS: usize = 64;

impl Default for Indexer {
    fn default() -> Self {
        Self::with(Instructions::default())
    }
}

impl Indexer {
    pub fn with(instructions: Instructions) -> Self {
        Self { instructions, tokens: Vec::new(), spans: Vec::new(), strip: Box::new([Marks::default(); STRIP_BLOCKS]) }
    }

    /// `text` must be one object or array, with nothing before it and only white space after it.
    pub fn index<'a>(&'a mut self, text: &'a [u8]) -> Result<Json<'a>, Malformed> {
        let text = &text[..text.iter().rposition(|byte| !is_space(*byte)).map_or(0, |last| last + 1)];
        if text.len() > MAX_VALUE_BYTES {
            return Err(Malformed::TooLarge);
        }
        if !matches!(text.first(), Some(b'{' | b'[')) {
            return Err(Malformed::Syntax);
        }
        let Characters { is_beyond_ascii, has_optional_escapes, .. } =
            self.instructions.run(Pass { indexer: self, text })?;
        let text = if is_beyond_ascii {
            str::from_utf8(text).map_err(|_| Malformed::Syntax)?
        } else {
            // SAFETY: the pass looked at every byte, and found them all to be ASCII.
            unsafe { str::from_utf8_unchecked(text) }
        };
        Ok(Json { text, tokens: self.tokens.as_flattened(), spans: &self.spans, has_optional_escapes })
    }
}

struct Pass<'a> {
    indexer: &'a mut Indexer,
    text: &'a [u8],
}

impl Kernel for Pass<'_> {
    type Output = Result<Characters, Malformed>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Self::Output {
        let Self { indexer: Indexer { tokens, spans, strip, .. }, text } = self;
        let (blocks, rest) = text.as_chunks::<64>();
        let last = padded(rest);
        tokens.clear();
        tokens.resize(blocks.len() + 2, [0; 8]);
        spans.clear();
        let mut marker = Marker::default();
        let mut brackets = Brackets { spans, innermost: 0, depth: 0 };
        // The text starts as if after a colon: with a value.
        let mut grammar = Grammar { after_separator: 1, ..Grammar::default() };
        for (number, tokens) in tokens[..=blocks.len()].chunks_mut(STRIP_BLOCKS).enumerate() {
            let (first, strip) = (number * STRIP_BLOCKS, &mut strip[..tokens.len()]);
            for (at, (marks, tokens)) in (first..).zip(strip.iter_mut().zip(tokens)) {
                *marks = marker.mark(lanes, blocks.get(at).unwrap_or(&last), text, 64 * at);
                *tokens = (marks.quotes | marks.opens | marks.closes | marks.literal_starts).to_le_bytes();
            }
            for (at, marks) in (first..).zip(strip.iter_mut()) {
                marks.in_object =
                    brackets.follow(blocks.get(at).unwrap_or(&last), marks.opens | marks.closes, 64 * at)?;
            }
            let mut are_literals_valid = true;
            for (at, marks) in (first..).zip(strip.iter()) {
                // Compact text gets a copy of the check in which white space costs nothing.
                if marks.spaces == 0 {
                    grammar.check(&Marks { spaces: 0, ..*marks })
                } else {
                    grammar.check(marks)
                }
                for bit in Bits(marks.literal_starts) {
                    are_literals_valid &= is_literal(&text[64 * at + bit..]);
                }
            }
            if !are_literals_valid || grammar.faults != 0 || marker.characters.are_invalid {
                return Err(Malformed::Syntax);
            }
        }
        let is_whole = spans.first().is_some_and(|root| root.end as usize == text.len());
        if is_whole { Ok(marker.characters) } else { Err(Malformed::Syntax) }
    }
}

/// Carries from one block to the next, and the tokens found out of place so far.
#[derive(Default)]
struct Grammar {
    after_opener: u64,
    after_separator: u64,
    after_key: u64,
    in_key: bool,
    faults: u64,
}

impl Grammar {
    /// Checks that each token may follow the one before it.
    #[inline(always)]
    fn check(&mut self, marks: &Marks) {
        let Marks { quotes, inside, opens, closes, colons, commas, spaces, literal_starts, in_object } = *marks;
        let string_starts = quotes & inside;
        let after_opener = following(opens | commas, spaces, &mut self.after_opener);
        let after_separator = following(colons | commas, spaces, &mut self.after_separator);
        let key_starts = after_opener & in_object & !closes;
        // Adding its first bit to a string carries over to its closing quote.
        let (sum, overflows) = inside.overflowing_add(key_starts | u64::from(self.in_key));
        self.in_key = overflows;
        let after_key = following(sum & quotes & !inside, spaces, &mut self.after_key);
        let value_is_due = after_opener | after_separator;
        self.faults |= ((string_starts | opens | literal_starts) & !value_is_due)
            | (commas & value_is_due)
            | (closes & after_separator)
            | (key_starts & !string_starts)
            | (colons ^ after_key);
    }
}

/// For each of `marks`, the next byte that is not white space.
#[inline(always)]
fn following(marks: u64, spaces: u64, carry: &mut u64) -> u64 {
    let (sum, overflows) = spaces.overflowing_add(marks << 1 | *carry);
    *carry = marks >> 63 | u64::from(overflows);
    sum & !spaces
}

/// While a container is open, its span holds the one around it in place of `next`.
struct Brackets<'a> {
    spans: &'a mut Vec<Span>,
    /// The number of the innermost open container, times two, plus one if it is an object.
    innermost: u32,
    depth: usize,
}

impl Brackets<'_> {
    /// Pairs the brackets of a block, and returns the bytes that lie directly in an object.
    #[inline(always)]
    fn follow(&mut self, block: &Block, brackets: u64, offset: usize) -> Result<u64, Malformed> {
        let mut in_object = u64::from(self.innermost & 1).wrapping_neg();
        for at in Bits(brackets) {
            // These two bits tell the four brackets apart.
            let (is_curly, opens) = (u32::from(block[at] >> 5 & 1), block[at] & 2 != 0);
            let (before, next) = (self.innermost, self.spans.len() as u32);
            if opens {
                if self.depth == MAX_NESTING {
                    return Err(Malformed::TooDeep);
                }
                self.spans.push(Span { end: 0, next: before });
                (self.innermost, self.depth) = (next << 1 | is_curly, self.depth + 1);
            } else {
                if self.depth == 0 || before & 1 != is_curly {
                    return Err(Malformed::Syntax);
                }
                let closed = Span { end: (offset + at + 1) as u32, next };
                self.innermost = std::mem::replace(&mut self.spans[before as usize >> 1], closed).next;
                self.depth -= 1;
            }
            in_object ^= (u64::from((before ^ self.innermost) & 1) << 1).wrapping_neg() << at;
        }
        Ok(in_object)
    }
}
