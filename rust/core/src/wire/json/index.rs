//! Checking the whole grammar of an object or array, and recording where its parts are.

use super::blocks::{StringScanner, padded};
use super::is_space;
use super::lanes::{Block, Instructions, Kernel, Lanes};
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
    pub(super) text: &'a [u8],
    /// A bit for each byte, set at brackets, at quotes, and where a number or literal starts. Zeros follow.
    pub(super) tokens: &'a [u8],
    pub(super) spans: &'a [Span],
    /// It has `\u` or `\/` escapes, which can stand for ordinary characters.
    pub(super) has_optional_escapes: bool,
}

/// Buffers that serve one text after another.
#[derive(Default)]
pub(in crate::wire) struct Indexer {
    instructions: Instructions,
    tokens: Vec<[u8; 8]>,
    spans: Vec<Span>,
    /// For each open container: its number, times two, plus one if it is an object.
    open: Vec<u32>,
}

impl Indexer {
    #[cfg(test)]
    pub fn with(instructions: Instructions) -> Self {
        Self { instructions, ..Self::default() }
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
        let has_optional_escapes = self.instructions.run(Pass { indexer: self, text })?;
        Ok(Json { text, tokens: self.tokens.as_flattened(), spans: &self.spans, has_optional_escapes })
    }
}

struct Pass<'a> {
    indexer: &'a mut Indexer,
    text: &'a [u8],
}

impl Kernel for Pass<'_> {
    type Output = Result<bool, Malformed>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Self::Output {
        let Self { indexer: Indexer { tokens, spans, open, .. }, text } = self;
        let (blocks, rest) = text.as_chunks::<64>();
        let last = padded(rest);
        tokens.clear();
        tokens.resize(blocks.len() + 2, [0; 8]);
        spans.clear();
        open.clear();
        let mut brackets = Brackets { spans, open, in_object: 0 };
        // The text starts as if after a colon: with a value.
        let mut grammar = Grammar { after_separator: 1, ..Grammar::default() };
        for (at, tokens) in tokens[..=blocks.len()].iter_mut().enumerate() {
            let block = blocks.get(at).unwrap_or(&last);
            *tokens = grammar.check(lanes, block, &mut brackets, text, 64 * at)?.to_le_bytes();
        }
        let is_whole = spans.first().is_some_and(|root| root.end as usize == text.len());
        let is_valid = is_whole && grammar.faults == 0 && (!grammar.is_beyond_ascii || str::from_utf8(text).is_ok());
        if is_valid { Ok(grammar.has_optional_escapes) } else { Err(Malformed::Syntax) }
    }
}

/// Carries from one block to the next, and what has been found so far.
#[derive(Default)]
struct Grammar {
    strings: StringScanner,
    after_opener: u64,
    after_separator: u64,
    after_key: u64,
    in_key: bool,
    in_literal: u64,
    faults: u64,
    is_beyond_ascii: bool,
    has_optional_escapes: bool,
}

impl Grammar {
    /// Checks that each token may follow the one before it, and returns the tokens.
    #[inline(always)]
    fn check(
        &mut self,
        lanes: impl Lanes,
        block: &Block,
        brackets: &mut Brackets,
        text: &[u8],
        offset: usize,
    ) -> Result<u64, Malformed> {
        let classes = lanes.classify(block);
        let strings = self.strings.next(&classes);
        let outside = !(strings.inside | strings.quotes);
        let (opens, closes) = (classes.opens & outside, classes.closes & outside);
        let (colons, commas, spaces) = (classes.colons & outside, classes.commas & outside, classes.spaces & outside);
        let literals = outside & !(opens | closes | colons | commas | spaces);
        let literal_starts = literals & !(literals << 1 | std::mem::replace(&mut self.in_literal, literals >> 63));
        let string_starts = strings.quotes & strings.inside;
        let in_object = brackets.follow(block, opens | closes, offset)?;

        let after_opener = following(opens | commas, spaces, &mut self.after_opener);
        let after_separator = following(colons | commas, spaces, &mut self.after_separator);
        let key_starts = after_opener & in_object & !closes;
        // Adding its first bit to a string carries over to its closing quote.
        let (sum, overflows) = strings.inside.overflowing_add(key_starts | u64::from(self.in_key));
        self.in_key = overflows;
        let after_key = following(sum & strings.quotes & !strings.inside, spaces, &mut self.after_key);
        let value_is_due = after_opener | after_separator;
        self.faults |= ((string_starts | opens | literal_starts) & !value_is_due)
            | (commas & value_is_due)
            | (closes & after_separator)
            | (key_starts & !string_starts)
            | (colons ^ after_key);

        for at in Bits(classes.unprintable & strings.inside) {
            self.faults |= u64::from(block[at].is_ascii());
            self.is_beyond_ascii = true;
        }
        for at in Bits(literal_starts) {
            self.faults |= u64::from(!is_literal(&text[offset + at..]));
        }
        for at in Bits(strings.escaped) {
            match text.get(offset + at..).unwrap_or_default() {
                [b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't', ..] => {}
                [b'/', ..] => self.has_optional_escapes = true,
                [b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => {
                    self.has_optional_escapes = true;
                }
                _ => self.faults = 1,
            }
        }
        Ok(strings.quotes | opens | closes | literal_starts)
    }
}

/// For each of `marks`, the next byte that is not white space.
#[inline(always)]
fn following(marks: u64, spaces: u64, carry: &mut u64) -> u64 {
    let (sum, overflows) = spaces.overflowing_add(marks << 1 | *carry);
    *carry = marks >> 63 | u64::from(overflows);
    sum & !spaces
}

struct Brackets<'a> {
    spans: &'a mut Vec<Span>,
    open: &'a mut Vec<u32>,
    /// 1 if the innermost open container is an object.
    in_object: u32,
}

impl Brackets<'_> {
    /// Pairs the brackets of a block, and returns the bytes that lie directly in an object.
    #[inline(always)]
    fn follow(&mut self, block: &Block, brackets: u64, offset: usize) -> Result<u64, Malformed> {
        let mut in_object = u64::from(self.in_object).wrapping_neg();
        for at in Bits(brackets) {
            let is_curly = u32::from(block[at] >> 5 & 1);
            let before = self.in_object;
            if block[at] & 2 != 0 {
                if self.open.len() == MAX_NESTING {
                    return Err(Malformed::TooDeep);
                }
                self.open.push((self.spans.len() as u32) << 1 | is_curly);
                self.spans.push(Span::default());
                self.in_object = is_curly;
            } else {
                let closed = self.open.pop().filter(|open| open & 1 == is_curly).ok_or(Malformed::Syntax)?;
                let next = self.spans.len() as u32;
                self.spans[closed as usize >> 1] = Span { end: (offset + at + 1) as u32, next };
                self.in_object = self.open.last().map_or(0, |open| open & 1);
            }
            in_object ^= (u64::from(before ^ self.in_object) << 1).wrapping_neg() << at;
        }
        Ok(in_object)
    }
}

/// The offsets of the set bits.
struct Bits(u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let at = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(at as usize)
    }
}

/// Whether `text` starts with a number, `true`, `false` or `null`, and then what may end one.
#[inline(always)]
fn is_literal(text: &[u8]) -> bool {
    let rest = match text {
        [b't', b'r', b'u', b'e', rest @ ..] | [b'n', b'u', b'l', b'l', rest @ ..] => Some(rest),
        [b'f', b'a', b'l', b's', b'e', rest @ ..] => Some(rest),
        _ => after_number(text),
    };
    matches!(rest, Some([b',' | b'}' | b']' | b' ' | b'\n' | b'\r' | b'\t', ..]))
}

#[inline(always)]
fn after_number(text: &[u8]) -> Option<&[u8]> {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let rest = match text.strip_prefix(b"-").unwrap_or(text) {
        [b'0', rest @ ..] => rest,
        unsigned => after_digits(unsigned)?,
    };
    let rest = if let [b'.', fraction @ ..] = rest { after_digits(fraction)? } else { rest };
    match rest {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => after_digits(exponent),
        _ => Some(rest),
    }
}
