//! PodTopologySpread: the fewer matching pods in a node's domains, the better.

use super::{Field, Scored, Sheet};
use crate::filter::{constraints_of, spread_counter, spread_scope};
use crate::model::well_known::HOSTNAME;
use crate::model::{Pod, Profile};
use crate::trial::{DENSE_DOMAINS, LabelColumn, NodeSet, Recipe, Trial};

pub fn score<'a>(trial: &mut Trial<'a>, pod: &'a Pod, profile: &Profile, field: &Field, sheet: &mut Sheet) -> Scored {
    let constraints = constraints_of(trial.store, pod, profile, false);
    let preferred = constraints.iter().filter(|constraint| !constraint.is_required);
    if preferred.clone().next().is_none() {
        return Scored::Skipped;
    }
    // Under the built-in defaults a node without a zone still competes. Otherwise it needs every label.
    let needs_all_labels = !pod.pod_rules.spread.is_empty() || !profile.is_system_default_spread;
    let binding = preferred.clone().filter(|_| needs_all_labels);
    let mut competing = field.rows.clone();
    for constraint in binding.clone() {
        let column = trial.column_for(&constraint.topology_key);
        competing.intersect(trial.column(column).labelled());
    }
    if competing.is_empty() {
        return Scored::Evenly(0.0);
    }
    let competing = Field::of(competing);

    sheet.fill(field, 0.0);
    let masks = trial.masks_for(&pod.node_rules);
    for constraint in preferred {
        // Upstream counts a host's pods whatever the constraint's policies say.
        let is_by_host = constraint.topology_key == HOSTNAME;
        let scope = if is_by_host {
            let hosts = trial.column_for(HOSTNAME);
            trial.mask_for(Recipe::Labelled(hosts))
        } else {
            spread_scope(trial, masks, constraint, binding.clone())
        };
        let counter = spread_counter(trial, constraint, scope);
        let (counter, rows) = (trial.counter(counter), &competing.rows);
        let column = trial.column(counter.column);
        let domains = if is_by_host { rows.count() } else { domains_among(column, rows) };
        let (weight, offset) = (((domains + 2) as f64).ln(), f64::from(constraint.max_skew - 1));
        sheet.add_by_domain(&competing, column, counter, |count| f64::from(count) * weight + offset);
    }
    let rounded = |cell: f64| (cell + 0.5).floor();
    let (lowest, highest) = sheet.range(&competing);
    let (lowest, highest) = (rounded(lowest), rounded(highest));
    if highest == 0.0 {
        sheet.fill(&competing, 100.0);
    } else {
        sheet.map(&competing, |cell| (100.0 * (highest + lowest - rounded(cell)) / highest).floor());
    }
    let mut left_out = field.rows.clone();
    left_out.subtract(&competing.rows);
    left_out.iter().for_each(|row| sheet[row] = 0.0);
    Scored::OnSheet
}

/// The nodes without the label count as having the empty value.
fn domains_among(column: &LabelColumn, rows: &NodeSet) -> usize {
    let mut unlabelled = rows.clone();
    unlabelled.subtract(column.labelled());
    let has_empty_value =
        column.domain_named("").is_some_and(|domain| column.rows_of(domain).any(|row| rows.contains(row)));
    let dense = column.dense().iter().filter(|members| members.intersects(rows)).count();
    let sparse =
        (DENSE_DOMAINS..column.domain_count()).filter(|at| column.rows_of(*at as u32).any(|row| rows.contains(row)));
    dense + sparse.count() + usize::from(!unlabelled.is_empty() && !has_empty_value)
}
