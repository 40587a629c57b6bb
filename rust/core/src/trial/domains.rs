//! How many topology domains have a node that topology spread considers.

use super::{ColumnId, MaskId, Row, Trial};
use crate::model::Map;
use crate::simd::vectorized;

#[derive(Clone, Default)]
pub(super) struct DomainCensuses {
    /// Each row that was opened (true) or closed, in order.
    pub changes: Vec<(Row, bool)>,
    by_question: Map<(MaskId, ColumnId), NodesPerDomain>,
}

#[derive(Clone, Default)]
struct NodesPerDomain {
    nodes: Vec<u32>,
    inhabited: usize,
    changes_seen: usize,
}

impl NodesPerDomain {
    fn change(&mut self, domain: usize, is_added: bool) {
        let before = self.nodes[domain];
        self.nodes[domain] = if is_added { before + 1 } else { before - 1 };
        self.inhabited = self.inhabited + usize::from(before == 0) - usize::from(self.nodes[domain] == 0);
    }
}

impl Trial<'_> {
    /// The domains with a present node in `eligible`, other than `without`. Every eligible node has the label.
    pub fn domain_count(&mut self, eligible: MaskId, column: ColumnId, without: Option<Row>) -> usize {
        let without = without.filter(|row| self.mask(eligible).contains(*row));
        if !self.column(column).has_shared_domains() {
            let words = self.mask(eligible).words().iter().zip(self.present.words());
            let nodes: u32 =
                vectorized!(words.clone().map(|(eligible, present)| (eligible & present).count_ones()).sum());
            return nodes as usize - usize::from(without.is_some());
        }

        let known = self.domains.by_question.get_mut(&(eligible, column)).map(std::mem::take);
        let (mask, labels, changes) = (self.mask(eligible), self.column(column), &self.domains.changes);
        let domain_of = |row: Row| labels.domain_of(row).filter(|_| mask.contains(row)).map(|domain| domain as usize);
        let mut census =
            known.filter(|known| changes.len() - known.changes_seen < self.rows.len()).unwrap_or_else(|| {
                let nodes = vec![0; labels.domain_count()];
                let mut census = NodesPerDomain { nodes, inhabited: 0, changes_seen: changes.len() };
                self.present.iter().filter_map(domain_of).for_each(|domain| census.change(domain, true));
                census
            });
        census.nodes.resize(labels.domain_count(), 0);
        for (row, is_added) in &changes[census.changes_seen..] {
            if let Some(domain) = domain_of(*row) {
                census.change(domain, *is_added);
            }
        }
        census.changes_seen = changes.len();
        let is_last_of_domain = without.and_then(domain_of).is_some_and(|domain| census.nodes[domain] == 1);
        let count = census.inhabited - usize::from(is_last_of_domain);
        self.domains.by_question.insert((eligible, column), census);
        count
    }
}
