//! VolumeRestrictions: disks that cannot be shared on a node, and claims that only one pod may use.

use super::{Asked, Check, Checks};
use crate::model::{AccessModes, InlineDisk, Pod, PodVolume};
use crate::trial::Trial;

pub fn add<'a>(trial: &Trial<'a>, asked: &Asked<'a>, checks: &mut Checks<'a>) {
    if disks(asked.pod).any(|disk| !disk.identities.is_empty()) {
        checks.push(Check::Disks);
    }
    let exclusive = (asked.claims.0.iter())
        .filter(|found| !found.is_ephemeral && found.claim.access_modes.contains(AccessModes::READ_WRITE_ONCE_POD));
    let holders: Vec<_> =
        exclusive.flat_map(|found| trial.users_of(&found.claim.namespace, &found.claim.name)).collect();
    if !holders.is_empty() {
        checks.push(Check::ClaimHeldBy(holders));
    }
}

pub fn conflict(pod: &Pod, other: &Pod) -> bool {
    disks(pod).any(|wanted| {
        disks(other).any(|held| {
            !(wanted.is_shareable && held.is_shareable)
                && wanted.identities.iter().any(|it| held.identities.contains(it))
        })
    })
}

fn disks(pod: &Pod) -> impl Iterator<Item = &InlineDisk> {
    pod.volumes.iter().filter_map(|volume| match volume {
        PodVolume::Inline(disk) => Some(&**disk),
        _ => None,
    })
}
