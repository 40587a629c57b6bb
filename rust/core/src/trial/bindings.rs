//! What placed pods have decided about their late-binding claims.

use super::{Row, Trial};
use crate::model::{Claim, Map, Pod, PodVolume, Set, Text, Volume};

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Static(&'a Volume),
    /// A volume will be provisioned for this node.
    Provisioned(Row),
}

#[derive(Clone, Default)]
pub(super) struct Bindings<'a> {
    by_claim: Map<(&'a str, &'a str), Binding<'a>>,
    taken: Set<&'a str>,
}

impl<'a> Trial<'a> {
    pub fn binding_of(&self, claim: &'a Claim) -> Option<Binding<'a>> {
        self.bindings.by_claim.get(&(claim.namespace.as_str(), claim.name.as_str())).copied()
    }

    pub fn is_taken(&self, volume: &Volume) -> bool {
        self.bindings.taken.contains(volume.name.as_str())
    }

    /// Lasts until no placed pod uses the claim.
    pub fn assume_binding(&mut self, claim: &'a Claim, binding: Binding<'a>) {
        self.bindings.by_claim.insert((&claim.namespace, &claim.name), binding);
        if let Binding::Static(volume) = binding {
            self.bindings.taken.insert(&volume.name);
        }
    }

    /// The placed pods that use a claim.
    pub fn users_of(&self, namespace: &str, claim: &Text) -> impl Iterator<Item = &'a Pod> {
        let stored = self.store.claim_users(namespace, claim).filter(|id| self.row_of(*id).is_some());
        let strangers = self.strangers_with_volumes.iter().copied().filter(move |pod| {
            pod.namespace() == namespace && pod.volumes.iter().any(|volume| volume.claim_name() == Some(claim))
        });
        stored.map(|id| self.store.pod(id)).chain(strangers)
    }

    pub(super) fn release_bindings(&mut self, pod: &'a Pod) {
        for claim in pod.volumes.iter().filter_map(PodVolume::claim_name) {
            let key = (pod.namespace().as_str(), claim.as_str());
            if self.bindings.by_claim.contains_key(&key)
                && self.users_of(pod.namespace(), claim).next().is_none()
                && let Some(Binding::Static(volume)) = self.bindings.by_claim.remove(&key)
            {
                self.bindings.taken.remove(volume.name.as_str());
            }
        }
    }
}
