//! Label sets.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Text, fingerprint};

/// Key-value pairs, sorted by key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(Vec<(Text, Text)>);

impl Labels {
    pub fn get(&self, key: &str) -> Option<&Text> {
        // Comparing lengths first makes a scan faster than a binary search at these sizes.
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn insert(&mut self, key: Text, value: Text) {
        match self.0.binary_search_by(|(known, _)| known.cmp(&key)) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => self.0.insert(at, (key, value)),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &Text) -> bool) {
        self.0.retain(|(key, value)| keep(key, value));
    }

    /// Keeps the labels that `other` has too.
    pub fn intersect(&mut self, other: &Self) {
        let mut from = 0;
        self.0.retain(|label| other.0[from..].iter().position(|it| it == label).map(|at| from += at + 1).is_some());
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &(Text, Text)> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<(Text, Text)> for Labels {
    /// Of a repeated key, the last value counts.
    fn from_iter<I: IntoIterator<Item = (Text, Text)>>(pairs: I) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            pairs.reverse();
            pairs.sort_by(|a, b| a.0.cmp(&b.0));
            pairs.dedup_by(|a, b| a.0 == b.0);
        }
        pairs.shrink_to_fit();
        Self(pairs)
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(std::collections::BTreeMap::<Text, Text>::deserialize(deserializer)?.into_iter().collect())
    }
}

/// All that a pod selector can see of a pod: its namespace and labels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    namespace: Text,
    labels: Labels,
    namespace_hash: u64,
    label_hashes: Box<[u64]>,
}

impl Subject {
    pub fn new(namespace: Text, labels: Labels) -> Self {
        let label_hashes = labels.iter().map(|(key, value)| label_hash(key, value)).collect();
        Self { namespace_hash: fingerprint(namespace.as_str()), namespace, labels, label_hashes }
    }

    pub fn namespace(&self) -> &Text {
        &self.namespace
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn namespace_hash(&self) -> u64 {
        self.namespace_hash
    }

    /// The [`label_hash`] of each label.
    pub fn label_hashes(&self) -> &[u64] {
        &self.label_hashes
    }
}

impl std::hash::Hash for Subject {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.namespace_hash, &self.label_hashes).hash(state);
    }
}

pub fn label_hash(key: &str, value: &str) -> u64 {
    fingerprint(&(key, value))
}
