//! Node labels, a column for each key that is asked about. A label's values are its topology domains.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{NodeRef, NodeSet, Row, Trial};
use crate::model::{Map, Text};
use crate::store::{LabelValues, NodeId, Store};

pub type Domain = u32;

const UNLABELLED: Domain = Domain::MAX;

/// The first few domains of a column, which are usually all its zones, also have bitsets and dense counts.
pub const DENSE_DOMAINS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColumnId(usize);

#[derive(Clone)]
pub struct LabelColumn {
    key: Text,
    domain_of: Vec<Domain>,
    stored: Arc<LabelValues>,
    /// The values that no node of the store has.
    added: Map<Text, Domain>,
    /// In ascending order.
    rows_of: Vec<SmallVec<[u32; 2]>>,
    dense: SmallVec<[NodeSet; DENSE_DOMAINS]>,
    labelled: NodeSet,
    has_shared_domains: bool,
}

impl LabelColumn {
    fn new(store: &Store, key: &str) -> Self {
        let stored = store.label_values(key);
        let domains = stored.numbers.len();
        Self {
            key: key.into(),
            domain_of: Vec::with_capacity(store.node_count()),
            stored,
            added: Map::default(),
            rows_of: std::iter::repeat_with(SmallVec::new).take(domains).collect(),
            dense: SmallVec::from_elem(NodeSet::default(), domains.min(DENSE_DOMAINS)),
            labelled: NodeSet::default(),
            has_shared_domains: false,
        }
    }

    fn add_row(&mut self, node: &NodeRef, id: Option<NodeId>) {
        let row = self.domain_of.len();
        let domain = match (node, id) {
            (NodeRef::Borrowed(_), Some(id)) => self.stored.of(id),
            _ => node
                .labels
                .get(&self.key)
                .map(|value| self.domain_named(value).unwrap_or_else(|| self.add_domain(value))),
        };
        self.domain_of.push(domain.unwrap_or(UNLABELLED));
        let Some(domain) = domain.map(|domain| domain as usize) else { return };
        self.has_shared_domains |= !self.rows_of[domain].is_empty();
        self.rows_of[domain].push(row as u32);
        if let Some(set) = self.dense.get_mut(domain) {
            set.insert(row);
        }
        self.labelled.insert(row);
    }

    fn add_domain(&mut self, value: &Text) -> Domain {
        let domain = self.rows_of.len();
        self.added.insert(value.clone(), domain as Domain);
        self.rows_of.push(SmallVec::new());
        self.dense.extend((domain < DENSE_DOMAINS).then(NodeSet::default));
        domain as Domain
    }

    #[inline(always)]
    pub fn domain_of(&self, row: Row) -> Option<Domain> {
        Some(self.domain_of[row]).filter(|domain| *domain != UNLABELLED)
    }

    pub fn domain_named(&self, value: &str) -> Option<Domain> {
        self.stored.numbers.get(value).or_else(|| self.added.get(value)).copied()
    }

    /// In no meaningful order.
    pub fn values(&self) -> impl Iterator<Item = (&Text, Domain)> {
        self.stored.numbers.iter().chain(&self.added).map(|(value, domain)| (value, *domain))
    }

    pub fn domain_count(&self) -> usize {
        self.rows_of.len()
    }

    pub fn rows_of(&self, domain: Domain) -> impl DoubleEndedIterator<Item = Row> {
        self.rows_of[domain as usize].iter().map(|row| *row as Row)
    }

    /// The rows of each of the first [`DENSE_DOMAINS`] domains.
    pub fn dense(&self) -> &[NodeSet] {
        &self.dense
    }

    pub fn labelled(&self) -> &NodeSet {
        &self.labelled
    }

    /// False for a label, like the hostname, of which no two nodes have the same value.
    pub fn has_shared_domains(&self) -> bool {
        self.has_shared_domains
    }
}

#[derive(Clone, Default)]
pub(super) struct LabelColumns {
    columns: Vec<LabelColumn>,
    by_key: Map<Text, ColumnId>,
}

impl LabelColumns {
    pub fn add_row(&mut self, node: &NodeRef, id: Option<NodeId>) {
        self.columns.iter_mut().for_each(|column| column.add_row(node, id));
    }
}

impl std::ops::Index<ColumnId> for LabelColumns {
    type Output = LabelColumn;

    fn index(&self, id: ColumnId) -> &LabelColumn {
        &self.columns[id.0]
    }
}

impl Trial<'_> {
    pub fn column_for(&mut self, key: &str) -> ColumnId {
        if let Some(id) = self.labels.by_key.get(key) {
            return *id;
        }
        let mut column = LabelColumn::new(self.store, key);
        self.rows.iter().for_each(|row| column.add_row(&row.node, row.id));
        let id = ColumnId(self.labels.columns.len());
        self.labels.by_key.insert(column.key.clone(), id);
        self.labels.columns.push(column);
        id
    }

    pub fn column(&self, id: ColumnId) -> &LabelColumn {
        &self.labels[id]
    }
}
