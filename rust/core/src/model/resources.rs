//! Amounts of CPU, memory and everything else that the scheduler counts.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{MAX_AMOUNT, Quantity, Text};

pub const CPU: &str = "cpu";
pub const MEMORY: &str = "memory";
pub const EPHEMERAL_STORAGE: &str = "ephemeral-storage";
pub const PODS: &str = "pods";
pub const GIB: i64 = 1 << 30;

/// Named quantities as an object states them. Unlike in [`Resources`], zero differs from absent.
pub type ResourceList = Vec<(Text, Quantity)>;

/// CPU is in millicores, everything else in whole units.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resources {
    pub cpu: i64,
    pub memory: i64,
    pub ephemeral_storage: i64,
    pub pods: i64,
    /// Huge pages, GPUs and the like: sorted by name, and none is zero.
    extended: Vec<(Text, i64)>,
}

impl Resources {
    pub fn from_list(list: &[(Text, Quantity)]) -> Self {
        let mut resources = Self::default();
        for (name, quantity) in list {
            resources.set(name, if name == CPU { quantity.millis() } else { quantity.units() });
        }
        resources
    }

    pub fn get(&self, name: &str) -> i64 {
        match name {
            CPU => self.cpu,
            MEMORY => self.memory,
            EPHEMERAL_STORAGE => self.ephemeral_storage,
            PODS => self.pods,
            _ => self.extended.iter().find(|(known, _)| known == name).map_or(0, |(_, amount)| *amount),
        }
    }

    /// Names that the scheduler does not count are dropped.
    pub fn set(&mut self, name: &Text, amount: i64) {
        match name.as_str() {
            CPU => self.cpu = amount,
            MEMORY => self.memory = amount,
            EPHEMERAL_STORAGE => self.ephemeral_storage = amount,
            PODS => self.pods = amount,
            _ if !is_extended(name) => {}
            _ => match (self.extended.binary_search_by(|(known, _)| known.cmp(name)), amount) {
                (Ok(at), 0) => drop(self.extended.remove(at)),
                (Ok(at), _) => self.extended[at].1 = amount,
                (Err(_), 0) => {}
                (Err(at), _) => self.extended.insert(at, (name.clone(), amount)),
            },
        }
    }

    pub fn extended(&self) -> &[(Text, i64)] {
        &self.extended
    }

    /// Every amount that is not zero.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        [(CPU, self.cpu), (MEMORY, self.memory), (EPHEMERAL_STORAGE, self.ephemeral_storage), (PODS, self.pods)]
            .into_iter()
            .filter(|(_, amount)| *amount != 0)
            .chain(self.extended.iter().map(|(name, amount)| (name.as_str(), *amount)))
    }

    /// Whether there is at least as much of everything.
    pub fn covers(&self, other: &Self) -> bool {
        (self.cpu >= other.cpu && self.memory >= other.memory)
            && (self.ephemeral_storage >= other.ephemeral_storage && self.pods >= other.pods)
            && other.extended.iter().all(|(name, amount)| self.get(name) >= *amount)
    }

    pub fn add(&mut self, other: &Self) {
        self.combine(other, |a, b| (a + b).min(MAX_AMOUNT));
    }

    pub fn raise_to(&mut self, other: &Self) {
        self.combine(other, i64::max);
    }

    /// Applies `operation` to the basic resources, and to the extended ones that `other` has.
    pub fn combine(&mut self, other: &Self, operation: impl Fn(i64, i64) -> i64) {
        self.cpu = operation(self.cpu, other.cpu);
        self.memory = operation(self.memory, other.memory);
        self.ephemeral_storage = operation(self.ephemeral_storage, other.ephemeral_storage);
        self.pods = operation(self.pods, other.pods);
        for (name, amount) in &other.extended {
            self.set(name, operation(self.get(name), *amount));
        }
    }

    /// The name and number of the GPUs, if there are any.
    pub fn gpus(&self) -> Option<(&Text, i64)> {
        let is_gpu = |name: &Text| super::well_known::GPU_RESOURCES.contains(&name.as_str());
        self.extended.iter().find(|(name, _)| is_gpu(name)).map(|(name, count)| (name, *count))
    }
}

fn is_extended(name: &str) -> bool {
    name.contains('/') || name.starts_with("hugepages-") || name.starts_with("attachable-volumes-")
}

impl Serialize for Resources {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, amount)| match name {
            CPU if amount % 1000 == 0 => (name, (amount / 1000).to_string()),
            CPU => (name, format!("{amount}m")),
            _ => (name, amount.to_string()),
        }))
    }
}

impl<'de> Deserialize<'de> for Resources {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut list = ResourceList::new();
        for (name, text) in BTreeMap::<Text, Text>::deserialize(deserializer)? {
            let quantity = text.parse().map_err(|why| serde::de::Error::custom(format!("{name}: {text:?} {why}")))?;
            list.push((name, quantity));
        }
        Ok(Self::from_list(&list))
    }
}
