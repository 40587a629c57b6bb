//! NodeResourcesBalancedAllocation: how evenly a node's resources would be used.

use smallvec::SmallVec;

use super::gauges::Load;
use super::{Field, Scored, Sheet};
use crate::simd::vectorized;

pub fn score(loads: &[Load], field: &Field, sheet: &mut Sheet) -> Scored {
    if loads.iter().all(|load| load.incoming == 0.0) {
        return Scored::Skipped;
    }
    if let [first, second] = loads {
        vectorized!(for block in &field.blocks {
            let columns =
                [first, second].map(|load| (&load.requested.0[*block], &load.allocatable.0[*block], load.incoming));
            for (at, cell) in sheet.0[*block].iter_mut().enumerate() {
                let [(used_a, all_a, more_a), (used_b, all_b, more_b)] = columns;
                let apart = fraction(used_a[at] + more_a, all_a[at]) - fraction(used_b[at] + more_b, all_b[at]);
                *cell = points(if all_a[at] > 0.0 && all_b[at] > 0.0 { (apart / 2.0).abs() } else { 0.0 });
            }
        });
        return Scored::OnSheet;
    }
    for row in field.rows.iter() {
        let present = loads.iter().filter(|load| load.allocatable[row] > 0.0);
        let fractions: SmallVec<[f64; 4]> =
            present.map(|load| fraction(load.requested[row] + load.incoming, load.allocatable[row])).collect();
        sheet[row] = points(deviation(&fractions));
    }
    Scored::OnSheet
}

#[inline(always)]
fn fraction(used: f64, allocatable: f64) -> f64 {
    let fraction = used / allocatable;
    if fraction < 1.0 { fraction } else { 1.0 }
}

#[inline(always)]
fn points(deviation: f64) -> f64 {
    ((1.0 - deviation) * 100.0).floor()
}

/// Two values take the short way, which rounds differently in the last bit.
fn deviation(fractions: &[f64]) -> f64 {
    let count = fractions.len() as f64;
    match fractions {
        [] | [_] => 0.0,
        [a, b] => ((a - b) / 2.0).abs(),
        _ => {
            let mean = fractions.iter().sum::<f64>() / count;
            (fractions.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / count).sqrt()
        }
    }
}
