//! NodeRemoval: nothing for a node that an autoscaler has marked, whatever the pod tolerates.

use super::{Field, Scored, Sheet};
use crate::model::Taint;
use crate::model::well_known::{DELETION_CANDIDATE_TAINT, TO_BE_DELETED_TAINT};
use crate::trial::Trial;

pub fn score(trial: &Trial, field: &Field, sheet: &mut Sheet) -> Scored {
    let is_mark = |taint: &Taint| taint.key == DELETION_CANDIDATE_TAINT || taint.key == TO_BE_DELETED_TAINT;
    let mut marked =
        trial.tainted().filter(|(taints, _)| taints.iter().any(is_mark)).flat_map(|(_, rows)| rows).peekable();
    if marked.peek().is_none() {
        return Scored::Evenly(100.0);
    }
    sheet.fill(field, 100.0);
    marked.for_each(|row| sheet[*row] = 0.0);
    Scored::OnSheet
}
