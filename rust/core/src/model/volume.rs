//! Claims, volumes, and what provisions and attaches them.

use super::{Labels, NodeSelector, NodeTerm, Selector, Text, well_known};

/// A volume of a pod that bears on scheduling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PodVolume {
    Claim(Text),
    /// A generic ephemeral volume: the name of its claim, `<pod>-<volume>`.
    Ephemeral(Text),
    Inline(Box<InlineDisk>),
}

impl PodVolume {
    pub fn claim_name(&self) -> Option<&Text> {
        match self {
            Self::Claim(name) | Self::Ephemeral(name) => Some(name),
            Self::Inline(_) => None,
        }
    }
}

/// A disk named in the pod itself, through an in-tree plugin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineDisk {
    /// For the plugins that were migrated to CSI: it counts against that driver's limit.
    pub attachment: Option<Attachment>,
    /// For GCE, EBS, iSCSI and RBD disks: two pods that share one of these on a node conflict.
    /// Each names the plugin and the disk; an RBD image has one for each monitor.
    pub identities: Vec<Text>,
    /// Mounted read-only, on a plugin (all but EBS) that lets readers share it.
    pub is_shareable: bool,
}

/// A volume as its CSI driver knows it. In-tree volumes are given under the driver that they migrated to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub driver: Text,
    pub handle: Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AccessModes(pub u8);

impl AccessModes {
    pub const READ_WRITE_ONCE: Self = Self(1);
    pub const READ_ONLY_MANY: Self = Self(2);
    pub const READ_WRITE_MANY: Self = Self(4);
    pub const READ_WRITE_ONCE_POD: Self = Self(8);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    pub namespace: Text,
    pub name: Text,
    pub uid: Option<Text>,
    /// From the beta annotation, else the field. `None` when neither is given, which differs from empty.
    pub class_name: Option<Text>,
    pub volume_name: Option<Text>,
    /// Has the `pv.kubernetes.io/bind-completed` annotation, or the phase `Bound`.
    pub bind_completed: bool,
    /// The `volume.kubernetes.io/selected-node` annotation.
    pub selected_node: Option<Text>,
    pub access_modes: AccessModes,
    pub is_block: bool,
    pub attributes_class: Option<Text>,
    pub requested_bytes: i64,
    pub selector: Option<Selector>,
    /// The name of the pod that controls it, as an ephemeral volume's pod does.
    pub owner_pod: Option<Text>,
    pub is_lost: bool,
    pub is_deleting: bool,
    /// It comes from a manifest, so no controller has had the chance to bind it.
    pub is_unapplied: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClaimReference {
    pub namespace: Text,
    pub name: Text,
    pub uid: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Volume {
    pub name: Text,
    pub labels: Labels,
    /// From the beta annotation, else the field, else empty.
    pub class_name: Text,
    pub capacity_bytes: i64,
    pub access_modes: AccessModes,
    pub is_block: bool,
    pub attributes_class: Option<Text>,
    pub node_affinity: Option<NodeSelector>,
    pub claim: Option<ClaimReference>,
    pub attachment: Option<Attachment>,
    /// The phase is `Available`, or the volume comes from a manifest.
    pub is_available: bool,
    /// The phase is `Released` or `Failed`: its claim is gone.
    pub is_released: bool,
    pub is_deleting: bool,
    /// Only those under `kscale.dev/`.
    pub annotations: Labels,
}

impl Volume {
    /// Whether it is tied to something narrower than a zone, which no new node can be expected to share.
    pub fn is_local(&self) -> bool {
        let is_wide = |key: &str| well_known::is_zone_label(key) || key.ends_with("/region") || key == well_known::OS;
        let is_narrow =
            |term: &NodeTerm| !term.names.is_empty() || term.labels.0.iter().any(|rule| !is_wide(&rule.key));
        self.node_affinity.as_ref().is_some_and(|affinity| affinity.0.iter().all(is_narrow))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StorageClass {
    pub name: Text,
    /// An in-tree provisioner is given as the CSI driver that it migrated to.
    pub provisioner: Text,
    pub waits_for_consumer: bool,
    /// Alternatives; none means anywhere.
    pub allowed_topologies: Vec<Selector>,
    pub is_default: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CsiNode {
    pub name: Text,
    /// The drivers that state a limit.
    pub attach_limits: Vec<(Text, i64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CsiDriver {
    pub name: Text,
    /// `spec.storageCapacity`.
    pub publishes_capacity: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StorageCapacity {
    pub namespace: Text,
    pub name: Text,
    pub class_name: Text,
    pub nodes: Option<Selector>,
    /// `maximumVolumeSize`, else `capacity`.
    pub largest_bytes: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VolumeAttachment {
    pub name: Text,
    pub node_name: Text,
    pub attacher: Text,
    pub volume_name: Option<Text>,
}
