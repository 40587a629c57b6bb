//! The scheduler's verdict on one pod.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::filter::{Diagnosis, Query};
use crate::model::{Pod, Profiles, Text};
use crate::store::Store;
use crate::trial::{PodRef, Trial};

#[derive(Serialize)]
pub struct Verdict {
    pod: String,
    feasible: Vec<Text>,
    message: Option<String>,
    rejected: BTreeMap<Text, Vec<String>>,
    warnings: Vec<String>,
}

/// A pod of the store with the same name is taken off its node first, so that it is not in its own way.
pub fn explain<'a>(store: &'a Store, profiles: &'a Profiles, pod: &'a Pod) -> Verdict {
    let mut trial = Trial::of_all_nodes(store, profiles);
    if let Some(id) = store.pod_id(pod.namespace(), &pod.name)
        && let Some(row) = trial.row_of(id)
    {
        trial.unplace(PodRef::stored(store, id), row);
    }
    let query = Query::new(&mut trial, pod);
    let trial = query.trial;
    let mut diagnosis = Diagnosis::of(trial.row_count());
    let feasible = query.diagnose(trial.present(), &mut diagnosis);
    let reasons = |row| match &query.refusal {
        Some(refusal) => vec![refusal.to_string()],
        None => query.reasons(row).iter().map(ToString::to_string).collect(),
    };
    let rejected = trial.present().iter().filter(|row| !feasible.contains(*row));
    Verdict {
        pod: pod.to_string(),
        feasible: feasible.iter().map(|row| trial.node(row).name.clone()).collect(),
        message: feasible.is_empty().then(|| diagnosis.to_string()),
        rejected: rejected.map(|row| (trial.node(row).name.clone(), reasons(row))).collect(),
        warnings: store.unevaluated_warning(pod).into_iter().collect(),
    }
}
