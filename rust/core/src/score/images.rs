//! ImageLocality: how much of a pod's images a node has, discounted for images that few nodes have.

use super::{Field, Scored, Sheet};
use crate::model::{Map, Pod};
use crate::trial::Trial;

const MIB: f64 = (1 << 20) as f64;
/// Below this many bytes, having the images is worth nothing.
const NEGLIGIBLE: f64 = 23.0 * MIB;
/// Above this many for each container, it is worth everything.
const AMPLE: f64 = 1000.0 * MIB;

#[derive(Default)]
pub struct Images<'a>(Option<Map<&'a str, Image>>);

struct Image {
    /// As the first node that has it reports.
    bytes: i64,
    rows: Vec<u32>,
}

impl<'a> Images<'a> {
    pub fn score(&mut self, trial: &Trial<'a>, pod: &Pod, field: &Field, sheet: &mut Sheet) -> Scored {
        let index = self.0.get_or_insert_with(|| index_of(trial));
        let mut held = pod.traits.images.iter().filter_map(|name| index.get(name.as_str())).peekable();
        if held.peek().is_none() {
            return Scored::Evenly(0.0);
        }
        sheet.fill(field, 0.0);
        for Image { bytes, rows } in held {
            let worth = (*bytes as f64 * (rows.len() as f64 / trial.row_count() as f64)).floor();
            rows.iter().for_each(|row| sheet[*row as usize] += worth);
        }
        let ample = AMPLE * pod.traits.images.len() as f64;
        sheet
            .map(field, |bytes| (100.0 * (bytes.clamp(NEGLIGIBLE, ample) - NEGLIGIBLE) / (ample - NEGLIGIBLE)).floor());
        Scored::OnSheet
    }
}

fn index_of<'a>(trial: &Trial<'a>) -> Map<&'a str, Image> {
    let mut index = Map::<&str, Image>::default();
    for row in 0..trial.row_count() {
        for (name, bytes) in
            trial.slot(row).and_then(|slot| slot.node.as_ref()).into_iter().flat_map(|node| node.images.iter())
        {
            let rows = &mut index.entry(name).or_insert_with(|| Image { bytes: *bytes, rows: Vec::new() }).rows;
            if rows.last() != Some(&(row as u32)) {
                rows.push(row as u32);
            }
        }
    }
    index
}
