//! A number for each node, and the arithmetic that plugins share.

use std::ops::{Index, IndexMut};

use crate::simd::vectorized;
use crate::trial::{BLOCK, Counter, LabelColumn, NodeSet, Row};

/// Enough running extremes to keep the vector units busy.
const LANES: usize = 16;

pub type Cells = [f64; BLOCK];

/// Only the cells of feasible nodes mean anything.
#[derive(Clone, Default)]
pub struct Sheet(pub(super) Vec<Cells>);

/// The nodes being scored.
#[derive(Default)]
pub struct Field {
    pub rows: NodeSet,
    /// Those with any of the rows.
    pub(super) blocks: Vec<usize>,
}

impl Field {
    pub fn of(rows: NodeSet) -> Self {
        Self { blocks: (0..rows.words().len()).filter(|block| rows.word(*block) != 0).collect(), rows }
    }
}

/// Whether a row of a block is in a word, in the form that compiles to a vector comparison.
#[inline(always)]
pub(super) fn has(word: u64, cell: usize) -> bool {
    const BITS: [u64; BLOCK] = {
        let (mut bits, mut at) = ([0; BLOCK], 0);
        while at < BLOCK {
            bits[at] = 1 << at;
            at += 1;
        }
        bits
    };
    word & BITS[cell] != 0
}

impl Index<Row> for Sheet {
    type Output = f64;

    fn index(&self, row: Row) -> &f64 {
        &self.0[row / BLOCK][row % BLOCK]
    }
}

impl IndexMut<Row> for Sheet {
    fn index_mut(&mut self, row: Row) -> &mut f64 {
        &mut self.0[row / BLOCK][row % BLOCK]
    }
}

impl Sheet {
    pub fn for_rows(count: usize) -> Self {
        Self(vec![[0.0; BLOCK]; count.div_ceil(BLOCK)])
    }

    pub fn fill(&mut self, field: &Field, value: f64) {
        self.map(field, |_| value);
    }

    #[inline(always)]
    pub fn map(&mut self, field: &Field, change: impl Fn(f64) -> f64) {
        vectorized!(for block in &field.blocks {
            for cell in &mut self.0[*block] {
                *cell = change(*cell);
            }
        });
    }

    pub fn add_weighted(&mut self, field: &Field, other: &Self, weight: f64) {
        vectorized!(for block in &field.blocks {
            for (cell, more) in self.0[*block].iter_mut().zip(&other.0[*block]) {
                *cell += more * weight;
            }
        });
    }

    pub fn add_to(&mut self, field: &Field, rows: &NodeSet, amount: f64) {
        if amount == 0.0 {
            return;
        }
        vectorized!(for block in &field.blocks {
            let word = rows.word(*block) & field.rows.word(*block);
            if word == field.rows.word(*block) {
                self.0[*block].iter_mut().for_each(|cell| *cell += amount);
            } else if word != 0 {
                for (at, cell) in self.0[*block].iter_mut().enumerate() {
                    *cell += if has(word, at) { amount } else { 0.0 };
                }
            }
        });
    }

    /// Adds to each node that has the label what its domain's count is worth.
    pub fn add_by_domain(
        &mut self,
        field: &Field,
        column: &LabelColumn,
        counter: &Counter,
        worth: impl Fn(i32) -> f64,
    ) {
        let is_dense = column.has_shared_domains();
        let dense = column.dense().iter().filter(|_| is_dense);
        let mut rest = column.labelled().clone();
        for (domain, rows) in (0..).zip(dense) {
            self.add_to(field, rows, worth(counter.count(domain)));
            rest.subtract(rows);
        }
        for (domain, count) in
            counter.occupied().filter(|(domain, _)| !is_dense || *domain as usize >= column.dense().len())
        {
            for row in column.rows_of(domain) {
                self[row] += worth(count);
                rest.remove(row);
            }
        }
        self.add_to(field, &rest, worth(0));
    }

    /// The lowest and the highest cell of the field, which is not empty.
    pub fn range(&self, field: &Field) -> (f64, f64) {
        vectorized!({
            let (mut lowest, mut highest) = ([f64::MAX; LANES], [f64::MIN; LANES]);
            for block in &field.blocks {
                for cells in self.masked(field, *block).as_chunks::<LANES>().0 {
                    for lane in 0..LANES {
                        lowest[lane] = if cells[lane] < lowest[lane] { cells[lane] } else { lowest[lane] };
                        highest[lane] = if cells[lane] > highest[lane] { cells[lane] } else { highest[lane] };
                    }
                }
            }
            (lowest.into_iter().fold(f64::MAX, f64::min), highest.into_iter().fold(f64::MIN, f64::max))
        })
    }

    /// A block with NaN, which loses every comparison, for the rows outside the field.
    #[inline(always)]
    fn masked(&self, field: &Field, block: usize) -> Cells {
        let (word, mut cells) = (field.rows.word(block), self.0[block]);
        if word != u64::MAX {
            for (at, cell) in cells.iter_mut().enumerate() {
                *cell = if has(word, at) { *cell } else { f64::NAN };
            }
        }
        cells
    }

    /// The rows of the field with the highest cell.
    pub fn best(&self, field: &Field) -> NodeSet {
        let (highest, mut rows) = (self.range(field).1, field.rows.clone());
        vectorized!(rows.narrow(
            #[inline(always)]
            |block, _| {
                self.0[block].iter().enumerate().fold(0, |word, (at, cell)| word | u64::from(*cell == highest) << at)
            }
        ));
        rows
    }

    /// Scales the cells so that the highest becomes 100. If all are zero, they stay so.
    pub(super) fn scale_to_highest(&mut self, field: &Field) {
        let highest = self.range(field).1;
        if highest != 0.0 {
            self.map(field, |cell| (100.0 * cell / highest).floor());
        }
    }
}
