//! NodeUnschedulable and TaintToleration.

use super::{Asked, Check, Checks, Reason};

pub fn add_cordon(asked: &Asked, checks: &mut Checks) {
    if !asked.masks.tolerates_cordon {
        checks.push(Check::Uncordoned);
    }
}

pub fn add(asked: &Asked, checks: &mut Checks) {
    checks.push(Check::Within(asked.masks.tolerated, Reason::Taint));
}
