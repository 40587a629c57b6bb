//! VolumeRestrictions: disks that cannot be shared on a node, and claims that only one pod may use.

use super::{Asked, Change, Check, Checks};
use crate::model::{AccessModes, Claim, InlineDisk, Pod, PodVolume, Text};
use crate::trial::Trial;

pub fn add<'a>(trial: &Trial<'a>, asked: &Asked<'a>, checks: &mut Checks<'a>) {
    if disks(asked.pod).any(|disk| !disk.identities.is_empty()) {
        checks.push(Check::Disks);
    }
    let exclusive = (asked.claims.0.iter())
        .filter(|found| !found.is_ephemeral && found.claim.access_modes.contains(AccessModes::READ_WRITE_ONCE_POD));
    let claims: Vec<&Claim> = exclusive.map(|found| found.claim).collect();
    if !claims.is_empty() {
        let in_use =
            claims.iter().filter(|claim| trial.users_of(&claim.namespace, &claim.name).next().is_some()).count();
        checks.push(Check::ExclusiveClaims(ExclusiveClaims { claims, in_use: in_use as i64 }));
    }
}

/// A pod's ReadWriteOncePod claims.
pub struct ExclusiveClaims<'a> {
    claims: Vec<&'a Claim>,
    in_use: i64,
}

impl ExclusiveClaims<'_> {
    /// Like upstream, it takes a claim to have one user, so that evicting any of them frees it.
    pub fn are_free(&self, change: Change) -> bool {
        let uses = |pod: &Pod| {
            let is_ours =
                |name: &&Text| self.claims.iter().any(|it| (&it.namespace, &it.name) == (pod.namespace(), name));
            pod.volumes.iter().filter_map(PodVolume::claim_name).filter(is_ours).count() as i64
        };
        self.in_use + change.net(uses) <= 0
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
