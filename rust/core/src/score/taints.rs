//! TaintToleration: the fewer PreferNoSchedule taints that the pod does not tolerate, the better.

use super::{Field, Scored, Sheet};
use crate::model::{Pod, Taint};
use crate::trial::Trial;

pub fn score(trial: &Trial, pod: &Pod, field: &Field, sheet: &mut Sheet) -> Scored {
    let objections =
        |taints: &[Taint]| taints.iter().filter(|it| !it.is_hard() && !pod.node_rules.tolerates(it)).count();
    let mut disliked =
        trial.tainted().map(|(taints, rows)| (objections(taints), rows)).filter(|(count, _)| *count > 0).peekable();
    if disliked.peek().is_none() {
        return Scored::Evenly(100.0);
    }
    sheet.fill(field, 0.0);
    disliked.for_each(|(count, rows)| rows.iter().for_each(|row| sheet[*row] = count as f64));
    sheet.scale_to_highest(field);
    sheet.map(field, |cell| 100.0 - cell);
    Scored::OnSheet
}
