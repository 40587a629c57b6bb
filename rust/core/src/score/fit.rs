//! NodeResourcesFit: least allocated, most allocated, or a shape over the ratio of requested to allocatable.

use super::gauges::Load;
use super::{Field, Scored, Sheet};
use crate::model::FitStrategy;
use crate::simd::vectorized;
use crate::trial::BLOCK;

pub fn score(loads: &[Load], strategy: &FitStrategy, field: &Field, sheet: &mut Sheet) -> Scored {
    match strategy {
        FitStrategy::LeastAllocated => {
            let points = |used: f64, all: f64| ((all - used) * 100.0 / all).floor();
            weighted_mean(loads, field, sheet, points, false);
        }
        FitStrategy::MostAllocated => {
            weighted_mean(loads, field, sheet, |used, all| (used * 100.0 / all).floor(), false)
        }
        FitStrategy::RequestedToCapacityRatio(shape) => {
            let table: [f64; 101] = std::array::from_fn(|percent| along(shape, percent as i64) as f64);
            weighted_mean(loads, field, sheet, |used, all| table[((used * 100.0 / all) as usize).min(100)], true);
        }
    }
    Scored::OnSheet
}

/// A resource that the node lacks has no weight. With a shape, nor has one that scores zero, and the mean is rounded
/// to the nearest instead of down.
#[inline(always)]
fn weighted_mean(loads: &[Load], field: &Field, sheet: &mut Sheet, points: impl Fn(f64, f64) -> f64, is_shaped: bool) {
    if let [first, second] = loads
        && (first.is_on_every_node && second.is_on_every_node && !is_shaped)
    {
        return mean_of_two([first, second], field, sheet, points);
    }
    let half = if is_shaped { 0.5 } else { 0.0 };
    vectorized!(for block in &field.blocks {
        let (mut sums, mut weights) = ([0.0; BLOCK], [0.0; BLOCK]);
        for load in loads {
            let (allocatable, requested) = (&load.allocatable.0[*block], &load.requested.0[*block]);
            for at in 0..BLOCK {
                let (wanted, all) = (requested[at] + load.incoming, allocatable[at]);
                let points = points(at_most(wanted, all), all);
                let counts = all > 0.0 && (!is_shaped || points > 0.0);
                sums[at] += if counts { points * load.weight } else { 0.0 };
                weights[at] += if counts { load.weight } else { 0.0 };
            }
        }
        for (at, cell) in sheet.0[*block].iter_mut().enumerate() {
            *cell = if weights[at] > 0.0 { (sums[at] / weights[at] + half).floor() } else { 0.0 };
        }
    });
}

/// The usual case, CPU and memory, in one pass and with one division fewer.
#[inline(always)]
fn mean_of_two([a, b]: [&Load; 2], field: &Field, sheet: &mut Sheet, points: impl Fn(f64, f64) -> f64) {
    let (per_weight, weights, incoming) = (1.0 / (a.weight + b.weight), [a.weight, b.weight], [a.incoming, b.incoming]);
    vectorized!(for block in &field.blocks {
        let (requested_a, all_a) = (&a.requested.0[*block], &a.allocatable.0[*block]);
        let (requested_b, all_b) = (&b.requested.0[*block], &b.allocatable.0[*block]);
        for (at, cell) in sheet.0[*block].iter_mut().enumerate() {
            let first = points(at_most(requested_a[at] + incoming[0], all_a[at]), all_a[at]);
            let second = points(at_most(requested_b[at] + incoming[1], all_b[at]), all_b[at]);
            // The half keeps the rounded reciprocal from taking an exact quotient below its floor.
            *cell = ((first * weights[0] + second * weights[1] + 0.5) * per_weight).floor();
        }
    });
}

#[inline(always)]
fn at_most(value: f64, most: f64) -> f64 {
    if value < most { value } else { most }
}

/// The broken line through the shape's points, on a scale of 100.
fn along(shape: &[(i64, i64)], percent: i64) -> i64 {
    let after = shape.partition_point(|(utilization, _)| *utilization < percent);
    match (after.checked_sub(1).map(|before| shape[before]), shape.get(after)) {
        (Some((x0, y0)), Some((x1, y1))) => 10 * y0 + 10 * (y1 - y0) * (percent - x0) / (x1 - x0),
        (Some((_, score)), None) | (None, Some(&(_, score))) => 10 * score,
        (None, None) => 0,
    }
}
