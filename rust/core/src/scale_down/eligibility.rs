//! What can be said of a node without moving anything.

use super::budgets::Charge;
use super::{Blocker, Fate, Kept, PodJudge, Utilization};
use crate::model::well_known::SCALE_DOWN_DISABLED;
use crate::supply::{GroupId, Inventory, NodeState, Quota, Standing, nominal_size};
use crate::trial::PodRef;

pub struct Examination<'a> {
    pub utilization: Utilization,
    pub verdict: Result<Candidate<'a>, Kept>,
}

/// A node that can go if its pods find other places, and its group and their budgets allow it by then.
pub struct Candidate<'a> {
    pub group: GroupId,
    /// Largest first.
    pub movers: Vec<PodRef<'a>>,
    pub(super) charges: Vec<Charge<'a>>,
}

impl<'a> PodJudge<'a> {
    pub fn examine(&self, inventory: &Inventory, standing: &Standing) -> Examination<'a> {
        let utilization = self.utilization(standing, standing.group.map(|group| inventory.groups[group].spec));
        let verdict =
            self.check_node(inventory, standing, &utilization).and_then(|group| self.check_pods(standing, group));
        Examination { utilization, verdict }
    }

    fn check_node(
        &self,
        inventory: &Inventory,
        standing: &Standing,
        utilization: &Utilization,
    ) -> Result<GroupId, Kept> {
        let keep_if = |condition: bool, reason: Kept| if condition { Err(reason) } else { Ok(()) };
        keep_if(standing.state.is_leaving(), Kept::CurrentlyBeingDeleted)?;
        keep_if(!self.rules.is_enabled, Kept::ScaleDownDisabled)?;
        keep_if(!inventory.is_healthy, Kept::ClusterUnhealthy)?;
        let id = standing.group.ok_or(Kept::NotAutoscaled)?;
        let group = &inventory.groups[id];
        keep_if(standing.node.is_annotated_true(SCALE_DOWN_DISABLED), Kept::ScaleDownDisabledAnnotation)?;
        keep_if(standing.state == NodeState::Starting, Kept::NodeStarting)?;
        keep_if(standing.state != NodeState::Ready && !self.rules.removes_unready, Kept::ScaleDownUnreadyDisabled)?;
        keep_if(!utilization.is_low(), Kept::NotUnderutilized)?;
        keep_if(group.spec.is_rolling_out, Kept::NodeGroupRollingOut)?;
        keep_if(group.size() <= group.spec.min_size as usize, Kept::AtMinimum(Quota::GroupSize))?;
        Ok(id)
    }

    fn check_pods(&self, standing: &Standing, group: GroupId) -> Result<Candidate<'a>, Kept> {
        let ids = &self.store.node_slot(standing.id).pods;
        let mut pods: Vec<PodRef> = ids.iter().map(|id| PodRef::stored(self.store, *id)).collect();
        pods.sort_unstable_by_key(|pod| pod.pod.sort_key());
        let mut candidate = Candidate { group, movers: Vec::with_capacity(pods.len()), charges: Vec::new() };
        // A pod that will finish by itself is the reason only where no other pod is.
        let mut awaited = None;
        for (pod, id) in pods.into_iter().filter_map(|pod| Some((pod, pod.id?))) {
            match self.fate_of(id) {
                Fate::Blocks(Blocker::OnCompletion) => awaited = awaited.or(Some(id)),
                Fate::Blocks(blocker) => return Err(Kept::Blocked(id, blocker)),
                Fate::Ignored(charge) => candidate.add(charge),
                Fate::Moves(charge) => {
                    candidate.movers.push(pod);
                    candidate.add(charge);
                }
            }
        }
        if let Some(pod) = awaited {
            return Err(Kept::Blocked(pod, Blocker::OnCompletion));
        }
        candidate.movers.sort_by_cached_key(|pod| std::cmp::Reverse(nominal_size(&pod.demand.requests).to_bits()));
        Ok(candidate)
    }
}

impl<'a> Candidate<'a> {
    fn add(&mut self, charge: Option<Charge<'a>>) {
        let Some(charge) = charge else { return };
        match self.charges.iter_mut().find(|known| std::ptr::eq(known.budget, charge.budget)) {
            Some(known) => known.disruptions += charge.disruptions,
            None => self.charges.push(charge),
        }
    }

    /// How much of the budgets its removal would take: a whole one counts 1.
    pub fn strain(&self) -> f64 {
        self.charges.iter().map(|charge| f64::from(charge.disruptions) / f64::from(charge.allowed.max(1))).sum()
    }
}
