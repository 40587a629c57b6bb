//! How full a node is, as Cluster Autoscaler measures it.

use super::PodJudge;
use crate::model::{CPU, MEMORY, Pod, Text};
use crate::supply::{GroupSpec, Standing};

#[derive(Clone, Debug)]
pub struct Utilization {
    /// CPU and memory, or the GPUs alone.
    shares: smallvec::SmallVec<[Share; 2]>,
    pub threshold: f64,
}

#[derive(Clone, Debug)]
struct Share {
    resource: Text,
    requested: i64,
    allocatable: i64,
}

impl Share {
    fn ratio(&self) -> f64 {
        match self.allocatable {
            1.. => self.requested as f64 / self.allocatable as f64,
            _ => f64::from(self.requested > 0),
        }
    }
}

impl Utilization {
    /// The fullest resource, and how full it is.
    pub fn highest(&self) -> (&str, f64) {
        let ratios = self.shares.iter().rev().map(|share| (share.resource.as_str(), share.ratio()));
        ratios.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(("GPUs", 0.0))
    }

    pub fn is_low(&self) -> bool {
        self.highest().1 <= self.threshold
    }
}

impl PodJudge<'_> {
    pub(super) fn utilization(&self, standing: &Standing, spec: Option<&GroupSpec>) -> Utilization {
        let (node, slot, rules) = (standing.node, self.store.node_slot(standing.id), self.rules);
        let share = |resource: Text| Share { allocatable: node.allocatable.get(&resource), requested: 0, resource };
        let gpus = node.allocatable.gpus().map(|(name, _)| name.clone());
        // A node whose labelled GPUs are missing or partitioned is judged by whatever devices it has.
        let mut utilization = if gpus.is_some() || node.gpu_type().is_some() {
            let slices =
                node.allocatable.extended().iter().map(|(name, _)| name).filter(|it| it.starts_with("nvidia.com/"));
            let shares = match gpus {
                Some(name) => [share(name)].into_iter().collect(),
                None => slices.cloned().map(share).collect(),
            };
            let own = spec.and_then(|spec| spec.gpu_utilization_threshold);
            Utilization { shares, threshold: own.unwrap_or(rules.gpu_utilization_threshold) }
        } else {
            let own = spec.and_then(|spec| spec.utilization_threshold);
            let shares = [CPU, MEMORY].map(Text::new_static).map(share).into();
            Utilization { shares, threshold: own.unwrap_or(rules.utilization_threshold) }
        };

        let counts_every_pod = !rules.ignores_daemonset_utilization
            && !rules.ignores_mirror_pod_utilization
            && !slot.usage.has_terminating_pods
            && slot.usage.lowest_priority.is_none_or(|lowest| lowest >= self.expendable_below);
        if counts_every_pod {
            utilization.shares.iter_mut().for_each(|share| share.requested = slot.usage.requested.get(&share.resource));
        } else {
            slot.pods.iter().for_each(|id| self.count_towards(&mut utilization, self.store.pod(*id)));
        }
        utilization
    }

    pub fn count_towards(&self, utilization: &mut Utilization, pod: &Pod) {
        if self.is_expendable(pod) {
            return;
        }
        let is_ignored = self.rules.ignores_daemonset_utilization && pod.traits.is_daemon
            || self.rules.ignores_mirror_pod_utilization && pod.traits.is_mirror;
        for share in &mut utilization.shares {
            let amount = pod.demand.requests.get(&share.resource);
            if is_ignored {
                share.allocatable = share.allocatable.saturating_sub(amount);
            } else if !self.is_long_terminating(pod) {
                share.requested = share.requested.saturating_add(amount);
            }
        }
    }
}
