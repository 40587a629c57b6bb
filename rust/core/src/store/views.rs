//! What is derived from the names and labels of all nodes. It is worked out on first use, and kept until one changes.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{NodeId, Store};
use crate::model::{Map, Text};

#[derive(Default)]
pub(super) struct NodeViews {
    by_name: OnceLock<Vec<NodeId>>,
    label_values: Mutex<Map<Text, Arc<LabelValues>>>,
}

/// The values of one label, numbered.
#[derive(Default)]
pub struct LabelValues {
    pub numbers: Map<Text, u32>,
    by_slot: Vec<Option<u32>>,
}

impl LabelValues {
    pub fn of(&self, node: NodeId) -> Option<u32> {
        self.by_slot[node.index()]
    }
}

/// A cluster that only ever gets pod events must not gather a table for every key that a pod has asked about.
const MOST_KEYS: usize = 256;

impl Store {
    pub fn nodes_by_name(&self) -> &[NodeId] {
        self.views.by_name.get_or_init(|| {
            let mut nodes: Vec<_> = self.nodes().map(|(id, node)| (node.name.as_str(), id)).collect();
            nodes.sort_by_key(|(name, _)| *name);
            nodes.into_iter().map(|(_, id)| id).collect()
        })
    }

    pub fn label_values(&self, key: &str) -> Arc<LabelValues> {
        let known = || self.views.label_values.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(values) = known().get(key) {
            return Arc::clone(values);
        }
        let mut values = LabelValues { numbers: Map::default(), by_slot: vec![None; self.node_capacity()] };
        for (id, value) in self.nodes().filter_map(|(id, node)| Some((id, node.labels.get(key)?))) {
            let next = values.numbers.len() as u32;
            values.by_slot[id.index()] = Some(*values.numbers.entry_ref(value).or_insert(next));
        }
        let (values, mut known) = (Arc::new(values), known());
        if known.len() >= MOST_KEYS {
            known.clear();
        }
        known.insert(key.into(), Arc::clone(&values));
        values
    }
}
