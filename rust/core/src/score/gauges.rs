//! Allocatable and requested resources, as columns of floats.

use smallvec::SmallVec;

use super::Sheet;
use crate::model::{CPU, EPHEMERAL_STORAGE, MEMORY, Pod, Text};
use crate::trial::{Row, Trial};

#[derive(Default)]
pub struct Gauges(Vec<Gauge>);

struct Gauge {
    resource: Text,
    allocatable: Sheet,
    requested: Sheet,
    is_on_every_node: bool,
    /// For CPU and memory: its place in a pod's scored requests, and their sum, in which absent ones are assumed.
    scored: Option<(usize, Sheet)>,
}

/// One resource, as a plugin sees it for one pod.
pub struct Load<'g> {
    pub allocatable: &'g Sheet,
    pub requested: &'g Sheet,
    pub is_on_every_node: bool,
    pub incoming: f64,
    pub weight: f64,
}

impl Gauge {
    fn read(trial: &Trial, resource: &Text) -> Self {
        let empty = || Sheet::for_rows(trial.row_count());
        let scored = [CPU, MEMORY].iter().position(|name| resource == name).map(|at| (at, empty()));
        let mut gauge = Self {
            resource: resource.clone(),
            is_on_every_node: true,
            allocatable: empty(),
            requested: empty(),
            scored,
        };
        let room = trial.room().column(resource);
        for row in 0..trial.row_count() {
            let allocatable = trial.node(row).allocatable.get(resource);
            gauge.is_on_every_node &= allocatable > 0;
            gauge.allocatable[row] = allocatable as f64;
            gauge.requested[row] = room.map_or(0, |room| allocatable.saturating_sub(room.free(row))) as f64;
            if let Some((at, sheet)) = &mut gauge.scored {
                sheet[row] = trial.scored_requests(row)[*at] as f64;
            }
        }
        gauge
    }
}

impl Gauges {
    /// An extended resource counts only for a pod that requests it.
    pub fn loads<'n>(
        &mut self,
        trial: &Trial,
        pod: &Pod,
        resources: impl Iterator<Item = (&'n Text, i64)> + Clone,
        assumes_requests: bool,
    ) -> SmallVec<[Load<'_>; 4]> {
        let requested_of = |name: &str| {
            let instead = pod.demand.scored_huge_pages.iter().find(|(size, _)| assumes_requests && size == name);
            instead.map_or_else(|| pod.demand.requests.get(name), |(_, amount)| *amount)
        };
        let counts =
            |name: &str| [CPU, MEMORY, EPHEMERAL_STORAGE].contains(&name) || name != "pods" && requested_of(name) > 0;
        let resources = resources.filter(|(name, _)| counts(name));
        for (name, _) in resources.clone() {
            if self.0.iter().all(|gauge| gauge.resource != *name) {
                self.0.push(Gauge::read(trial, name));
            }
        }
        let gauges =
            resources.filter_map(|(name, weight)| Some((self.0.iter().find(|it| it.resource == *name)?, weight)));
        gauges
            .map(|(gauge, weight)| {
                let (requested, incoming) = match gauge.scored.as_ref().filter(|_| assumes_requests) {
                    Some((at, sheet)) => (sheet, pod.demand.scored_incoming[*at]),
                    None => (&gauge.requested, requested_of(&gauge.resource)),
                };
                Load {
                    is_on_every_node: gauge.is_on_every_node,
                    allocatable: &gauge.allocatable,
                    requested,
                    incoming: incoming as f64,
                    weight: weight as f64,
                }
            })
            .collect()
    }

    pub fn account(&mut self, pod: &Pod, row: Row, sign: i64) {
        for gauge in &mut self.0 {
            gauge.requested[row] += (sign * pod.demand.requests.get(&gauge.resource)) as f64;
            if let Some((at, sheet)) = &mut gauge.scored {
                sheet[row] += (sign * pod.demand.scored_resident[*at]) as f64;
            }
        }
    }
}
