//! Which group a node or a Machine belongs to.

use std::sync::OnceLock;

use super::{GroupId, GroupSpec, pools};
use crate::model::well_known::{MACHINE_NAME, MACHINE_NAMESPACE, MACHINE_OWNER_KIND, MACHINE_OWNER_NAME};
use crate::model::{Machine, Map, Node};
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Belonging {
    pub group: GroupId,
    pub is_outdated: bool,
}

pub struct Membership<'a> {
    store: &'a Store,
    /// By kind, namespace and name.
    by_owner: Map<[&'a str; 3], Belonging>,
    by_provider_id: Map<&'a str, GroupId>,
    by_pool: Map<&'a str, GroupId>,
    unannotated: OnceLock<MachineIndex<'a>>,
}

/// `None` marks a key that two Machines claim. Their node then belongs to no group, and so is never removed.
struct MachineIndex<'a> {
    by_provider_id: Map<&'a str, Option<&'a Machine>>,
    by_node_name: Map<&'a str, Option<&'a Machine>>,
}

/// Clouds write the same machine's ID with different prefixes, so only the last part is compared.
fn normalized(provider_id: &str) -> &str {
    if provider_id.starts_with("azure://") && provider_id.contains("virtualMachineScaleSets") {
        return provider_id;
    }
    provider_id.rsplit('/').next().unwrap_or(provider_id)
}

fn ids_conflict(machine: &Machine, node: &Node) -> bool {
    machine
        .provider_id
        .as_ref()
        .zip(node.provider_id.as_ref())
        .is_some_and(|(a, b)| a != b && normalized(a) != normalized(b))
}

impl<'a> Membership<'a> {
    pub fn new(store: &'a Store, specs: &'a [GroupSpec]) -> Self {
        let (mut by_owner, mut by_provider_id, mut by_pool) = (Map::default(), Map::default(), Map::default());
        for (group, spec) in specs.iter().enumerate() {
            for owner in &spec.members.machine_owners {
                let key = [owner.kind.as_str(), &owner.namespace, &owner.name];
                by_owner.insert(key, Belonging { group, is_outdated: owner.is_outdated });
            }
            by_provider_id.extend(spec.members.provider_ids.iter().map(|id| (normalized(id), group)));
            by_pool.extend(spec.members.pool.as_deref().map(|pool| (pool, group)));
        }
        Self { store, by_owner, by_provider_id, by_pool, unannotated: OnceLock::new() }
    }

    pub fn of_machine(&self, machine: &Machine) -> Option<Belonging> {
        let owner = machine.owner.as_ref()?;
        self.by_owner.get(&[owner.kind.as_str(), &machine.namespace, &owner.name]).copied()
    }

    pub fn machine_of(&self, node: &Node) -> Option<&'a Machine> {
        if self.store.machines.is_empty() {
            return None;
        }
        let annotated = node.annotations.get(MACHINE_NAMESPACE).zip(node.annotations.get(MACHINE_NAME));
        let annotated = annotated.and_then(|(namespace, name)| self.store.machines.get(namespace, name));
        annotated.filter(|machine| !ids_conflict(machine, node)).or_else(|| {
            let index = self.unannotated.get_or_init(|| MachineIndex::of(self.store));
            let by_id = node.provider_id.as_ref().and_then(|id| index.by_provider_id.get(normalized(id)));
            let by_name = || index.by_node_name.get(node.name.as_str());
            by_id.or_else(by_name).copied().flatten().filter(|machine| !ids_conflict(machine, node))
        })
    }

    pub fn of_node(&self, node: &Node, machine: Option<&Machine>) -> Option<Belonging> {
        let current = |group: &GroupId| Belonging { group: *group, is_outdated: false };
        if !self.by_pool.is_empty() {
            return self.by_pool.get(pools::pool_of(node)?.as_str()).map(current);
        }
        let listed = node.provider_id.as_ref().filter(|_| !self.by_provider_id.is_empty());
        listed.and_then(|id| self.by_provider_id.get(normalized(id))).map(current).or_else(|| match machine {
            Some(machine) => self.of_machine(machine),
            None if self.store.machines.is_empty() => {
                let [kind, namespace, name] =
                    [MACHINE_OWNER_KIND, MACHINE_NAMESPACE, MACHINE_OWNER_NAME].map(|key| node.annotations.get(key));
                self.by_owner.get(&[kind?.as_str(), namespace?, name?]).copied()
            }
            None => None,
        })
    }
}

impl<'a> MachineIndex<'a> {
    fn of(store: &'a Store) -> Self {
        let mut index = Self { by_provider_id: Map::default(), by_node_name: Map::default() };
        for machine in store.machines.iter() {
            let keys = [machine.provider_id.as_deref().map(normalized), machine.node_name.as_deref()];
            for (table, key) in [&mut index.by_provider_id, &mut index.by_node_name].into_iter().zip(keys) {
                if let Some(key) = key {
                    table.entry(key).and_modify(|claimed| *claimed = None).or_insert(Some(machine));
                }
            }
        }
        index
    }
}
