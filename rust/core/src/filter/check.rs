//! The forms that a rule can take once its pod is known.

use smallvec::SmallVec;

use super::Reason;
use super::attach_limits::NewAttachments;
use super::domain_test::DomainTest;
use super::volume_binding::VolumeNeeds;
use super::volume_zone::VolumeZones;
use crate::model::{Pod, Profile};
use crate::trial::{MaskId, NodeSet};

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
    /// The pods that hold a ReadWriteOncePod claim of this pod.
    ClaimHeldBy(Vec<&'a Pod>),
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
