//! How many more of a pod fit.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Custom;
use super::cycle::Scheduler;
use crate::filter::Query;
use crate::model::InOrder;
use crate::model::{Pod, Profiles, Text};
use crate::store::Store;
use crate::trial::PodRef;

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
    let mut scheduler = Scheduler::new(store, profiles, custom);
    for row in scheduler.nominees.rows().collect::<Vec<_>>() {
        scheduler.nominees.ahead_of(pod, row).into_iter().for_each(|nominee| scheduler.bind(nominee, row));
        scheduler.nominees.withdraw(row, |_| true);
    }
    let mut among = scheduler.trial.present().clone();
    custom.narrow(0, &mut among);
    let (mut copies, mut count, mut start) = (vec![0; scheduler.trial.row_count()], 0, 0);
    while count < limit && !cancelled.load(Ordering::Relaxed) {
        let query = Query::new(&mut scheduler.trial, pod);
        let Some(row) = query.first_fit(&among, start) else { break };
        start = if query.depends_on_topology() { 0 } else { row };
        drop(query);
        scheduler.bind(PodRef::stranger(pod), row);
        copies[row] += 1;
        count += 1;
    }
    let taking = copies.into_iter().enumerate().filter(|(_, copies)| *copies > 0);
    Capacity {
        count,
        nodes: InOrder(taking.map(|(row, copies)| (scheduler.trial.node(row).name.clone(), copies)).collect()),
        message: (count < limit).then(|| scheduler.sieve(pod, 0).diagnose().to_string()),
        warnings: store.unevaluated_warning(pod).into_iter().collect(),
    }
}
