//! Finding where an object or array ends, without checking it.

use super::blocks::{StringScanner, padded};
use super::lanes::{Block, Instructions, Kernel, Lanes};

/// The length of the container that `text` starts with, unless it is cut off.
pub(in crate::wire) fn container_length(instructions: Instructions, text: &[u8]) -> Option<usize> {
    debug_assert!(matches!(text.first(), Some(b'{' | b'[')));
    instructions.run(Extent(text))
}

struct Extent<'a>(&'a [u8]);

impl Kernel for Extent<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Option<usize> {
        let mut nesting = Nesting::default();
        let (blocks, rest) = self.0.as_chunks::<64>();
        for (at, block) in blocks.iter().enumerate() {
            if let Some(end) = nesting.end_in(lanes, block) {
                return Some(64 * at + end);
            }
        }
        Some(64 * blocks.len() + nesting.end_in(lanes, &padded(rest))?)
    }
}

#[derive(Default)]
struct Nesting {
    strings: StringScanner,
    depth: u64,
}

impl Nesting {
    #[inline(always)]
    fn end_in(&mut self, lanes: impl Lanes, block: &Block) -> Option<usize> {
        let classes = lanes.classify(block);
        let outside = !self.strings.next(&classes).inside;
        let (opens, closes) = (classes.opens & outside, classes.closes & outside);
        if u64::from(closes.count_ones()) >= self.depth {
            let (mut left, mut closed) = (closes, 0);
            while left != 0 {
                closed += 1;
                if self.depth + u64::from((opens & (left ^ (left - 1))).count_ones()) == closed {
                    return Some(left.trailing_zeros() as usize + 1);
                }
                left &= left - 1;
            }
        }
        self.depth = self.depth + u64::from(opens.count_ones()) - u64::from(closes.count_ones());
        None
    }
}
