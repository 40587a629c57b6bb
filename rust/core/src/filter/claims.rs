//! A pod's claims, looked up once for all the volume filters.

use super::Refusal;
use crate::model::{Claim, FilterPlugin, Pod, PodVolume, Profile, StorageClass, Volume};
use crate::store::{Storage, Store};

#[derive(Default)]
pub struct Claims<'a>(pub Vec<Resolved<'a>>);

#[derive(Clone, Copy)]
pub struct Resolved<'a> {
    pub claim: &'a Claim,
    pub is_ephemeral: bool,
    /// The volume that it names, if that exists.
    pub volume: Option<&'a Volume>,
    pub class: Option<&'a StorageClass>,
}

impl<'a> Resolved<'a> {
    pub fn find(storage: &'a Storage, pod: &Pod, volume: &PodVolume) -> Option<Self> {
        let claim = storage.claims.get(pod.namespace(), volume.claim_name()?)?;
        let class = match &claim.class_name {
            Some(name) => storage.classes.named(name),
            None if claim.is_unapplied => storage.default_class(),
            None => None,
        };
        Some(Self {
            claim,
            is_ephemeral: matches!(volume, PodVolume::Ephemeral(_)),
            volume: claim.volume_name.as_ref().and_then(|name| storage.volumes.named(name)),
            class,
        })
    }

    /// A manifest's claim that names its volume will be bound as soon as it is applied.
    pub fn is_bound(&self) -> bool {
        self.claim.volume_name.is_some() && (self.claim.bind_completed || self.claim.is_unapplied)
    }

    /// Whether the pod's node decides its volume. A manifest's claim is treated so whatever its class says, since
    /// nobody knows yet where its volume will be.
    pub fn binds_late(&self) -> bool {
        self.claim.volume_name.is_none()
            && (self.claim.is_unapplied || self.class.is_some_and(|class| class.waits_for_consumer))
    }
}

impl<'a> Claims<'a> {
    pub fn of(store: &'a Store, pod: &Pod, profile: &Profile) -> Result<Self, Refusal> {
        if pod.volumes.is_empty() {
            return Ok(Self::default());
        }
        let found: Vec<_> = (pod.volumes.iter())
            .filter(|volume| volume.claim_name().is_some())
            .map(|volume| Resolved::find(&store.storage, pod, volume).ok_or(volume))
            .collect();
        let is_on = |plugin| profile.pre_filters.contains(&plugin);
        if [FilterPlugin::VolumeRestrictions, FilterPlugin::VolumeBinding, FilterPlugin::VolumeZone]
            .into_iter()
            .any(is_on)
        {
            for missing in found.iter().filter_map(|found| found.err()) {
                if let PodVolume::Claim(name) = missing {
                    return Err(Refusal::ClaimMissing(name.clone()));
                }
            }
        }
        if is_on(FilterPlugin::VolumeBinding) {
            found.iter().try_for_each(|found| check_usable(pod, found))?;
            if found.iter().flatten().any(|claim| !claim.is_bound() && !claim.binds_late()) {
                return Err(Refusal::UnboundImmediateClaim);
            }
        }
        let claims: Vec<_> = found.into_iter().flatten().collect();
        if is_on(FilterPlugin::VolumeZone)
            && let Some(name) = (claims.iter().filter(|claim| !claim.is_ephemeral && claim.volume.is_none()))
                .find_map(|claim| claim.claim.volume_name.clone())
        {
            return Err(Refusal::VolumeMissing(name));
        }
        Ok(Self(claims))
    }
}

fn check_usable(pod: &Pod, found: &Result<Resolved, &PodVolume>) -> Result<(), Refusal> {
    let Resolved { claim, is_ephemeral, .. } =
        found.map_err(|volume| Refusal::EphemeralClaimMissing(volume.claim_name().cloned().unwrap_or_default()))?;
    let name = || claim.name.clone();
    if claim.is_lost {
        Err(Refusal::ClaimLost { claim: name(), volume: claim.volume_name.clone().unwrap_or_default() })
    } else if claim.is_deleting {
        Err(Refusal::ClaimDeleting(name()))
    } else if is_ephemeral && !claim.is_unapplied && claim.owner_pod.as_ref() != Some(&pod.name) {
        Err(Refusal::ClaimNotOwned { namespace: claim.namespace.clone(), claim: name(), pod: pod.name.clone() })
    } else {
        Ok(())
    }
}
