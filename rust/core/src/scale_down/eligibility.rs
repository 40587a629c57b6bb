//! What can be said of a node without moving anything.

use super::budgets::Charge;
use super::{Blocker, Fate, Kept, PodJudge, Utilization};
use crate::model::well_known::SCALE_DOWN_DISABLED;
use crate::store::PodId;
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
        let mut candidate = Candidate { group, movers: Vec::with_capacity(ids.len()), charges: Vec::new() };
        let mut blockers = Vec::new();
        for id in ids.iter().copied() {
            match self.fate_of(id) {
                Fate::Blocks(blocker) => blockers.push((id, blocker)),
                Fate::Ignored(charge) => candidate.charges.extend(charge),
                Fate::Moves(charge) => {
                    candidate.movers.push(PodRef::stored(self.store, id));
                    candidate.charges.extend(charge);
                }
            }
        }
        // A pod that will finish by itself is the reason only where no other pod is.
        let name = |id: PodId| self.store.pod(id).sort_key();
        let first =
            blockers.into_iter().min_by_key(|(id, blocker)| (matches!(blocker, Blocker::OnCompletion), name(*id)));
        if let Some((id, blocker)) = first {
            return Err(Kept::Blocked(id, blocker));
        }
        let size = |pod: &PodRef| nominal_size(&pod.demand.requests);
        candidate
            .movers
            .sort_unstable_by(|a, b| size(b).total_cmp(&size(a)).then_with(|| a.sort_key().cmp(&b.sort_key())));
        candidate.charges.sort_unstable_by_key(|charge| (&charge.budget.name, name(charge.pod)));
        candidate.charges.dedup_by(|later, first| {
            let is_same = std::ptr::eq(later.budget, first.budget);
            first.disruptions += if is_same { later.disruptions } else { 0 };
            is_same
        });
        Ok(candidate)
    }
}

impl Candidate<'_> {
    /// How much of the budgets its removal would take: a whole one counts 1.
    pub fn strain(&self) -> f64 {
        self.charges.iter().map(|charge| f64::from(charge.disruptions) / f64::from(charge.allowed.max(1))).sum()
    }
}
