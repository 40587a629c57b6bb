//! NodeAffinity: the weights of the preferred terms that a node matches.

use super::{Field, Scored, Sheet};
use crate::model::{Pod, Profile};
use crate::trial::{Recipe, Trial};

pub fn score<'a>(
    trial: &mut Trial<'a>,
    pod: &'a Pod,
    profile: &'a Profile,
    field: &Field,
    sheet: &mut Sheet,
) -> Scored {
    if pod.node_rules.preferred.is_empty() && profile.added_preferred.is_empty() {
        return Scored::Skipped;
    }
    sheet.fill(field, 0.0);
    for (weight, term) in pod.node_rules.preferred.iter().chain(&profile.added_preferred) {
        let matching = trial.mask_for(Recipe::Term(term));
        sheet.add_to(field, trial.mask(matching), f64::from(*weight));
    }
    sheet.scale_to_highest(field);
    Scored::OnSheet
}
