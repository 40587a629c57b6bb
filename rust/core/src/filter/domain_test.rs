//! A bound on how many pods of some kind a node's topology domain holds. Spread and affinity both reduce to it.

use super::spread::Skew;
use super::{Change, Reason};
use crate::model::{AffinityTerm, Shared};
use crate::trial::{CounterId, DENSE_DOMAINS, NodeSet, Row, Trial};

pub struct DomainTest<'a> {
    pub counter: CounterId,
    pub bound: Bound<'a>,
}

pub enum Bound<'a> {
    Spread {
        most: i32,
        skew: Skew,
    },
    /// At least one, unless the pod is the first of a set that is drawn to itself.
    Affinity {
        matches_itself: bool,
        matching_anywhere: i32,
        terms: i32,
    },
    /// None that the pod's term selects.
    AntiAffinity,
    /// None that holds this term.
    HeldAntiAffinity {
        term: &'a Shared<AffinityTerm>,
        minds_nominees: bool,
    },
}

impl<'a> DomainTest<'a> {
    /// `evicted` is by how much the count of all domains has fallen.
    #[inline(always)]
    fn allows(&self, count: i32, evicted: i32) -> bool {
        match self.bound {
            Bound::Spread { most, .. } => count <= most,
            Bound::Affinity { matches_itself, matching_anywhere, .. } => {
                count > 0 || matches_itself && matching_anywhere == evicted
            }
            Bound::AntiAffinity | Bound::HeldAntiAffinity { .. } => count <= 0,
        }
    }

    #[inline(always)]
    fn needs_label(&self) -> bool {
        matches!(self.bound, Bound::Spread { .. } | Bound::Affinity { .. })
    }

    pub fn can_open_up(&self) -> bool {
        self.needs_label()
    }

    pub fn passes(&self, trial: &Trial<'a>, row: Row, change: Change) -> bool {
        let counter = trial.counter(self.counter);
        let Some(domain) = trial.column(counter.column).domain_of(row) else { return !self.needs_label() };
        let count = counter.count(domain);
        if change.is_none() {
            return self.allows(count, 0);
        }
        let selected = || change.net(|pod| i64::from(counter.selects(trial.store, &pod.subject))) as i32;
        match self.bound {
            // Upstream adjusts for every pod that matches, even a terminating one that it would not have counted.
            Bound::Spread { skew, .. } if trial.mask(skew.scope).contains(row) => match selected() {
                more @ 1.. => skew.allows_raised(counter, domain, count + more),
                fewer => self.allows(count + fewer, 0),
            },
            Bound::Spread { .. } => self.allows(count, 0),
            Bound::Affinity { terms, .. } => self.allows(count + selected(), -selected() * terms),
            Bound::AntiAffinity => self.allows(count + selected(), 0),
            Bound::HeldAntiAffinity { term, minds_nominees } => {
                let change = if minds_nominees { change } else { Change { added: &[], ..change } };
                let holders = change.net(|pod| pod.pod_rules.terms.iter().filter(|held| *held == term).count() as i64);
                self.allows(count + holders as i32, 0)
            }
        }
    }

    /// The rows of a block that neither their lack of the label nor a dense domain rules out.
    #[inline(always)]
    pub fn coarse(&self, trial: &Trial, block: usize) -> u64 {
        let counter = trial.counter(self.counter);
        let column = trial.column(counter.column);
        let mut word = if self.needs_label() { column.labelled().word(block) } else { u64::MAX };
        if column.has_shared_domains() {
            for (domain, rows) in (0..).zip(column.dense()) {
                if !self.allows(counter.count(domain), 0) {
                    word &= !rows.word(block);
                }
            }
        }
        word
    }

    /// Visits the occupied domains, never every node.
    pub fn narrow(&self, trial: &Trial, rows: &mut NodeSet) {
        let counter = trial.counter(self.counter);
        let column = trial.column(counter.column);
        rows.narrow(|block, _| self.coarse(trial, block));
        if column.has_shared_domains() && column.domain_count() <= DENSE_DOMAINS {
            return;
        }
        let allows_empty = self.allows(0, 0);
        let exceptions = counter.occupied().filter(|(_, count)| self.allows(*count, 0) != allows_empty);
        let exceptions = exceptions.flat_map(|(domain, _)| column.rows_of(domain));
        if allows_empty {
            exceptions.for_each(|row| rows.remove(row));
        } else {
            rows.intersect(&exceptions.collect());
        }
    }

    pub fn reason(&self, trial: &Trial, row: Row) -> Reason {
        match self.bound {
            Bound::Spread { .. } if trial.column(trial.counter(self.counter).column).domain_of(row).is_none() => {
                Reason::SpreadLabel
            }
            Bound::Spread { .. } => Reason::Spread,
            Bound::Affinity { .. } => Reason::Affinity,
            Bound::AntiAffinity => Reason::AntiAffinity,
            Bound::HeldAntiAffinity { .. } => Reason::ExistingAntiAffinity,
        }
    }
}
