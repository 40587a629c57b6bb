//! Finding the tokens of a block, and checking what lies within them.

use super::blocks::{Bits, StringScanner};
use super::lanes::{Block, Lanes};

/// One bit for each byte of a block. Only `quotes` and `inside` have any within strings.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub quotes: u64,
    pub inside: u64,
    pub opens: u64,
    pub closes: u64,
    pub colons: u64,
    pub commas: u64,
    pub spaces: u64,
    /// Of whatever is none of these: a number, `true`, `false` or `null` if the text is valid.
    pub literal_starts: u64,
    /// Left for the pairing of brackets to fill in.
    pub in_object: u64,
}

/// What the strings hold.
#[derive(Default)]
pub(super) struct Characters {
    pub are_invalid: bool,
    pub is_beyond_ascii: bool,
    pub has_optional_escapes: bool,
}

#[derive(Default)]
pub(super) struct Marker {
    strings: StringScanner,
    /// 1 if the last block ended in a literal.
    in_literal: u64,
    pub characters: Characters,
}

impl Marker {
    /// `block` stands at `offset` of `text`.
    #[inline(always)]
    pub fn mark(&mut self, lanes: impl Lanes, block: &Block, text: &[u8], offset: usize) -> Marks {
        let classes = lanes.classify(block);
        let strings = self.strings.next(&classes);
        let outside = !(strings.inside | strings.quotes);
        let (opens, closes) = (classes.opens & outside, classes.closes & outside);
        let (colons, commas, spaces) = (classes.colons & outside, classes.commas & outside, classes.spaces & outside);
        let literals = outside & !(opens | closes | colons | commas | spaces);
        let literal_starts = literals & !(literals << 1 | std::mem::replace(&mut self.in_literal, literals >> 63));
        let unprintable = classes.unprintable & !spaces;
        if unprintable | strings.escaped != 0 {
            self.characters.check(text, offset, unprintable, strings.escaped);
        }
        let (quotes, inside) = (strings.quotes, strings.inside);
        Marks { quotes, inside, opens, closes, colons, commas, spaces, literal_starts, in_object: 0 }
    }
}

impl Characters {
    #[inline(always)]
    fn check(&mut self, text: &[u8], offset: usize, unprintable: u64, escaped: u64) {
        for at in Bits(unprintable) {
            self.are_invalid |= text[offset + at].is_ascii();
            self.is_beyond_ascii = true;
        }
        for at in Bits(escaped) {
            match text.get(offset + at..).unwrap_or_default() {
                [b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't', ..] => {}
                [b'/', ..] => self.has_optional_escapes = true,
                [b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => {
                    self.has_optional_escapes = true;
                }
                _ => self.are_invalid = true,
            }
        }
    }
}

/// Whether `text` starts with a number, `true`, `false` or `null`, and then what may end one.
#[inline(always)]
pub(super) fn is_literal(text: &[u8]) -> bool {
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
