//! Why a node is rejected, in kube-scheduler's words.

use std::fmt;

use crate::model::{PODS, Text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    NotListed,
    Cordoned,
    Taint,
    EnforcedAffinity,
    NodeAffinity,
    Ports,
    Insufficient(Text),
    DiskConflict,
    ClaimInUse,
    VolumeCount,
    VolumeNodeAffinity,
    NoVolumeToBind,
    NoStorage,
    VolumeMissing,
    VolumeZone,
    SpreadLabel,
    Spread,
    Affinity,
    AntiAffinity,
    ExistingAntiAffinity,
    /// Not the scheduler's: a plan places nothing on a node that is unready or leaving.
    Unavailable,
    /// A filter of the embedding program, by its name.
    Custom(Text),
}

impl Reason {
    /// Whether the scheduler looks for victims on a node that it rejected for this.
    pub fn yields_to_preemption(&self) -> bool {
        use Reason::*;
        matches!(
            self,
            Ports
                | Insufficient(_)
                | DiskConflict
                | ClaimInUse
                | VolumeCount
                | Spread
                | AntiAffinity
                | ExistingAntiAffinity
        )
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotListed => "node(s) didn't satisfy plugin(s) [NodeAffinity]",
            Self::Cordoned => "node(s) were unschedulable",
            Self::Taint => "node(s) had untolerated taint(s)",
            Self::EnforcedAffinity => "node(s) didn't match scheduler-enforced node affinity",
            Self::NodeAffinity => "node(s) didn't match Pod's node affinity/selector",
            Self::Ports => "node(s) didn't have free ports for the requested pod ports",
            Self::Insufficient(name) if name == PODS => "Too many pods",
            Self::Insufficient(name) => return write!(f, "Insufficient {name}"),
            Self::DiskConflict => "node(s) had no available disk",
            Self::ClaimInUse => {
                "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by \
                 another pod"
            }
            Self::VolumeCount => "node(s) exceed max volume count",
            Self::VolumeNodeAffinity => "node(s) didn't match PersistentVolume's node affinity",
            Self::NoVolumeToBind => "node(s) didn't find available persistent volumes to bind",
            Self::NoStorage => "node(s) did not have enough free storage",
            Self::VolumeMissing => "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)",
            Self::VolumeZone => "node(s) had no available volume zone",
            Self::SpreadLabel => "node(s) didn't match pod topology spread constraints (missing required label)",
            Self::Spread => "node(s) didn't match pod topology spread constraints",
            Self::Affinity => "node(s) didn't match pod affinity rules",
            Self::AntiAffinity => "node(s) didn't match pod anti-affinity rules",
            Self::ExistingAntiAffinity => "node(s) didn't satisfy existing pods anti-affinity rules",
            Self::Unavailable => "node(s) were not ready or about to be removed",
            Self::Custom(name) => return write!(f, "node(s) didn't satisfy plugin(s) [{name}]"),
        })
    }
}

/// Why no node was even considered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    UnknownScheduler(Text),
    ConflictingNodeNames,
    ClaimMissing(Text),
    EphemeralClaimMissing(Text),
    ClaimLost { claim: Text, volume: Text },
    ClaimDeleting(Text),
    ClaimNotOwned { namespace: Text, claim: Text, pod: Text },
    UnboundImmediateClaim,
    VolumeMissing(Text),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownScheduler(name) => write!(f, "the pod asks for the unknown scheduler \"{name}\""),
            Self::ConflictingNodeNames => f.write_str("pod affinity terms conflict"),
            Self::ClaimMissing(claim) => write!(f, "persistentvolumeclaim \"{claim}\" not found"),
            Self::EphemeralClaimMissing(claim) => {
                write!(f, "waiting for ephemeral volume controller to create the persistentvolumeclaim \"{claim}\"")
            }
            Self::ClaimLost { claim, volume } => {
                write!(f, "persistentvolumeclaim \"{claim}\" bound to non-existent persistentvolume \"{volume}\"")
            }
            Self::ClaimDeleting(claim) => write!(f, "persistentvolumeclaim \"{claim}\" is being deleted"),
            Self::ClaimNotOwned { namespace, claim, pod } => {
                write!(f, "PVC {namespace}/{claim} was not created for pod {namespace}/{pod} (pod is not owner)")
            }
            Self::UnboundImmediateClaim => f.write_str("pod has unbound immediate PersistentVolumeClaims"),
            Self::VolumeMissing(volume) => write!(f, "persistentvolume \"{volume}\" not found"),
        }
    }
}

/// Why none of some nodes takes a pod. It prints as the scheduler's message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnosis {
    pub nodes: usize,
    pub refusal: Option<Refusal>,
    reasons: Vec<(Reason, usize)>,
}

impl Diagnosis {
    pub fn of(nodes: usize) -> Self {
        Self { nodes, ..Self::default() }
    }

    pub fn add(&mut self, reason: Reason, nodes: usize) {
        match self.reasons.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, count)) => *count += nodes,
            None if nodes > 0 => self.reasons.push((reason, nodes)),
            None => {}
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nodes == 0 && !matches!(self.refusal, Some(Refusal::UnknownScheduler(_))) {
            return f.write_str("no nodes available to schedule pods");
        }
        write!(f, "0/{} nodes are available: ", self.nodes)?;
        if let Some(refusal) = &self.refusal {
            return write!(f, "{refusal}.");
        }
        // Sorted as text, so "10 …" comes before "2 …", as it does upstream.
        let mut parts: Vec<String> = self.reasons.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
        parts.sort_unstable();
        write!(f, "{}.", parts.join(", "))
    }
}
