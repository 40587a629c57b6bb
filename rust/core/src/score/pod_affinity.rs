//! InterPodAffinity: the pod's preferred terms, and the terms of placed pods that select it.

use smallvec::SmallVec;

use super::{Field, Scored, Sheet};
use crate::model::{Pod, Profile, TermRole};
use crate::trial::{Census, CounterId, Trial};

pub fn score<'a>(trial: &mut Trial<'a>, pod: &'a Pod, profile: &Profile, field: &Field, sheet: &mut Sheet) -> Scored {
    let mut pulls = SmallVec::<[(CounterId, i32); 8]>::new();
    for term in &pod.pod_rules.terms {
        if let TermRole::Preferred(weight) = term.role {
            let column = trial.column_for(&term.topology_key);
            pulls.push((trial.counter_for(Census { selectors: &[&term.pods], column, spread_over: None }), weight));
        }
    }
    if pulls.is_empty() && profile.ignores_preferred_terms_of_existing_pods {
        return Scored::Skipped;
    }
    let mut held = SmallVec::<[_; 8]>::new();
    trial.for_terms_selecting(&pod.subject, false, |term| held.push(term));
    for term in held {
        let weight =
            if let TermRole::Preferred(weight) = term.role { weight } else { profile.hard_pod_affinity_weight };
        if weight != 0 {
            pulls.push((trial.holders_counter_for(term), weight));
        }
    }
    pulls.retain(|(counter, _)| trial.counter(*counter).occupied_count() > 0);
    if pulls.is_empty() {
        return Scored::Skipped;
    }

    sheet.fill(field, 0.0);
    for (counter, weight) in pulls {
        let counter = trial.counter(counter);
        sheet.add_by_domain(field, trial.column(counter.column), counter, |count| f64::from(count) * f64::from(weight));
    }
    let (lowest, highest) = sheet.range(field);
    if lowest == highest {
        return Scored::Evenly(0.0);
    }
    // Dividing first loses a point now and then, as it does upstream.
    sheet.map(field, |cell| (100.0 * ((cell - lowest) / (highest - lowest))).floor());
    Scored::OnSheet
}
