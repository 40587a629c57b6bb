//! The forms that a rule can take once its pod is known.

use smallvec::SmallVec;

use super::Reason;
use super::attach_limits::NewAttachments;
use super::domain_test::DomainTest;
use super::volume_binding::VolumeNeeds;
use super::volume_restrictions::ExclusiveClaims;
use super::volume_zone::VolumeZones;
use crate::model::{Pod, Profile};
use crate::trial::{MaskId, NodeSet, PodRef};

pub type Checks<'a> = SmallVec<[Check<'a>; 8]>;

/// The reasons of one node. Only resources and volume binding give several.
pub type Reasons = SmallVec<[Reason; 2]>;

pub enum Check<'a> {
    Listed(NodeSet),
    Uncordoned,
    Within(MaskId, Reason),
    Resources(&'a Profile),
    Ports,
    Disks,
    ExclusiveClaims(ExclusiveClaims<'a>),
    AttachLimits(Box<NewAttachments<'a>>),
    Volumes(Box<VolumeNeeds<'a>>),
    Zones(VolumeZones<'a>),
    Domain(DomainTest<'a>),
}

impl Check<'_> {
    /// Whether a block of nodes is decided by a few operations on words.
    pub fn is_blockwise(&self) -> bool {
        matches!(self, Self::Listed(_) | Self::Uncordoned | Self::Within(..) | Self::Resources(_))
    }
}

/// A difference in one node's pods that a check is to suppose.
#[derive(Clone, Copy, Default)]
pub struct Change<'c, 'a> {
    /// Victims of a preemption.
    pub gone: &'c [PodRef<'a>],
    /// Pods that are nominated to the node.
    pub added: &'c [PodRef<'a>],
}

impl Change<'_, '_> {
    pub(super) fn is_none(&self) -> bool {
        self.gone.is_empty() && self.added.is_empty()
    }

    /// By how much the sum of some measure over the node's pods grows.
    pub(super) fn net(&self, measure: impl Fn(&Pod) -> i64) -> i64 {
        let sum = |pods: &[PodRef]| pods.iter().map(|pod| measure(pod)).fold(0, i64::saturating_add);
        sum(self.added) - sum(self.gone)
    }
}
