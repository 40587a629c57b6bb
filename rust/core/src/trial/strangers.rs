//! Placed pods that the store does not hold, such as the DaemonSet pods of new nodes.

use super::Row;
use crate::model::{Map, Pod, PodRules, Shared, Subject};

/// There are few kinds of them, so they need no label index.
#[derive(Clone, Default)]
pub(super) struct Strangers<'a> {
    kinds: Vec<(&'a Pod, Vec<Row>)>,
    by_parts: Map<(&'a Shared<Subject>, &'a Shared<PodRules>), usize>,
    /// The first pod of each kind that has affinity terms.
    pub with_terms: Vec<&'a Pod>,
}

impl<'a> Strangers<'a> {
    fn rows_of(&mut self, pod: &'a Pod) -> &mut Vec<Row> {
        let at = *self.by_parts.entry((&pod.subject, &pod.pod_rules)).or_insert_with(|| {
            self.with_terms.extend((!pod.pod_rules.terms.is_empty()).then_some(pod));
            self.kinds.push((pod, Vec::new()));
            self.kinds.len() - 1
        });
        &mut self.kinds[at].1
    }

    pub fn add(&mut self, pod: &'a Pod, row: Row) {
        self.rows_of(pod).push(row);
    }

    pub fn remove(&mut self, pod: &'a Pod, row: Row) {
        let rows = self.rows_of(pod);
        rows.swap_remove(rows.iter().rposition(|known| *known == row).expect("the pod was placed on this row"));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a Pod, impl Iterator<Item = Row>)> {
        self.kinds.iter().map(|(pod, rows)| (*pod, rows.iter().copied()))
    }
}
