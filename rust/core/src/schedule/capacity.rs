//! How many more of a pod fit.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Custom;
use super::cycle::Scheduler;
use crate::model::InOrder;
use crate::model::{Pod, Profiles, Text};
use crate::store::Store;
use crate::trial::{PodRef, Row};

#[derive(serde::Serialize)]
pub struct Capacity {
    count: usize,
    /// The nodes that take any, in order of name.
    nodes: InOrder<Text, usize>,
    /// Why one more does not fit. `None` if counting stopped at the limit.
    message: Option<String>,
    warnings: Vec<String>,
}

/// Places copies first-fit until one fails, evicting nobody. Nominated pods ahead of it keep their room.
pub fn capacity<'a>(
    store: &'a Store,
    profiles: &'a Profiles,
    custom: &'a Custom,
    pod: &'a Pod,
    limit: usize,
    cancelled: &AtomicBool,
) -> Capacity {
    // The copies are new pods, even if the sample is terminating.
    let pod = &Pod { rare: None, ..pod.clone() };
    let mut scheduler = Scheduler::new(store, profiles, custom);
    let (mut copies, mut count, mut start) = (vec![0; scheduler.trial.row_count()], 0, 0);
    while count < limit && !cancelled.load(Ordering::Relaxed) {
        let sieve = scheduler.sieve(pod, 0);
        let next = |start: Row| sieve.query.first_fit(sieve.query.trial.present(), start);
        let Some(row) = std::iter::successors(next(start), |row| next(row + 1)).find(|row| sieve.admits(*row, &[]))
        else {
            break;
        };
        start = if sieve.query.depends_on_topology() { 0 } else { row };
        drop(sieve);
        scheduler.bind(PodRef::stranger(pod), row);
        copies[row] += 1;
        count += 1;
    }
    let shared_claims = pod.volumes.iter().any(|volume| volume.claim_name().is_some()).then(|| {
        format!("The copies of {pod} share its claims. For pods with a claim each, add a manifest and schedule that.")
    });
    let taking = copies.into_iter().enumerate().filter(|(_, copies)| *copies > 0);
    Capacity {
        count,
        nodes: InOrder(taking.map(|(row, copies)| (scheduler.trial.node(row).name.clone(), copies)).collect()),
        message: (count < limit).then(|| scheduler.sieve(pod, 0).diagnose().to_string()),
        warnings: store.unevaluated_warning(pod).into_iter().chain(shared_claims).collect(),
    }
}
