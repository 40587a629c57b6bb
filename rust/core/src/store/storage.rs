//! Claims, volumes and their drivers.

use std::sync::Arc;

use super::cow::Postings;
use super::named::Named;
use crate::model::*;

#[derive(Clone, Default)]
pub struct Storage {
    pub claims: Named<Claim>,
    pub volumes: Named<Volume>,
    pub classes: Named<StorageClass>,
    pub csi_nodes: Named<CsiNode>,
    pub csi_drivers: Named<CsiDriver>,
    pub capacities: Named<StorageCapacity>,
    attachments: Named<VolumeAttachment>,
    /// By claim where a volume has one, else by class.
    volume_index: Postings<Arc<Volume>>,
    claimed_local_volumes: Named<Volume>,
    attachments_by_node: Postings<Arc<VolumeAttachment>>,
}

fn claim_key(namespace: &str, name: &str) -> u64 {
    fingerprint(&(namespace, name))
}

fn volume_key(volume: &Volume) -> u64 {
    match &volume.claim {
        Some(claim) => claim_key(&claim.namespace, &claim.name),
        None => fingerprint(volume.class_name.as_str()),
    }
}

impl Storage {
    /// The volumes whose `claimRef` is this claim.
    pub fn reserved_for<'a>(&'a self, claim: &'a Claim) -> impl Iterator<Item = &'a Volume> {
        let is_it = |named: &ClaimReference| named.uid.is_none() || claim.uid.is_none() || named.uid == claim.uid;
        let volumes = self.volume_index.get(claim_key(&claim.namespace, &claim.name)).iter();
        volumes.map(|volume| &**volume).filter(move |volume| volume.claim.as_ref().is_some_and(is_it))
    }

    /// The volumes of a class that have no `claimRef`, in no meaningful order.
    pub fn unclaimed(&self, class: &str) -> impl Iterator<Item = &Volume> + use<'_> {
        self.volume_index.get(fingerprint(class)).iter().map(|volume| &**volume)
    }

    /// In no meaningful order.
    pub fn claimed_local_volumes(&self) -> impl Iterator<Item = &Volume> {
        self.claimed_local_volumes.iter()
    }

    pub fn attachments_on(&self, node: &str) -> impl Iterator<Item = &VolumeAttachment> + use<'_> {
        self.attachments_by_node.get(fingerprint(node)).iter().map(|attachment| &**attachment)
    }

    /// The class of a claim that names none.
    pub fn default_class(&self) -> Option<&StorageClass> {
        self.classes.iter().filter(|class| class.is_default).min_by_key(|class| &class.name)
    }

    pub(super) fn put_volume(&mut self, volume: Volume) {
        self.remove_volume(&volume.name);
        if volume.claim.is_some() && !volume.is_released && volume.is_local() {
            self.claimed_local_volumes.put(volume.clone());
        }
        self.volume_index.add(volume_key(&volume), self.volumes.put(volume));
    }

    pub(super) fn remove_volume(&mut self, name: &str) {
        if let Some(volume) = self.volumes.remove("", name) {
            self.volume_index.remove(volume_key(&volume), &volume);
            self.claimed_local_volumes.remove("", name);
        }
    }

    pub(super) fn put_attachment(&mut self, attachment: VolumeAttachment) {
        self.remove_attachment(&attachment.name);
        self.attachments_by_node.add(fingerprint(attachment.node_name.as_str()), self.attachments.put(attachment));
    }

    pub(super) fn remove_attachment(&mut self, name: &str) {
        if let Some(attachment) = self.attachments.remove("", name) {
            self.attachments_by_node.remove(fingerprint(attachment.node_name.as_str()), &attachment);
        }
    }
}
