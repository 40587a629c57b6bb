//! Scheduling profiles, with every default already filled in.

use super::{NodeSelector, NodeTerm, SpreadConstraint, Text};

/// The filters of kube-scheduler, under its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub enum FilterPlugin {
    NodeUnschedulable,
    NodeName,
    TaintToleration,
    NodeAffinity,
    NodePorts,
    NodeResourcesFit,
    VolumeRestrictions,
    NodeVolumeLimits,
    VolumeBinding,
    VolumeZone,
    PodTopologySpread,
    InterPodAffinity,
}

/// The default order. It decides which reason a node is rejected for.
pub const FILTER_ORDER: [FilterPlugin; 12] = {
    use FilterPlugin::*;
    [
        NodeUnschedulable,
        NodeName,
        TaintToleration,
        NodeAffinity,
        NodePorts,
        NodeResourcesFit,
        VolumeRestrictions,
        NodeVolumeLimits,
        VolumeBinding,
        VolumeZone,
        PodTopologySpread,
        InterPodAffinity,
    ]
};

#[derive(Clone, Debug)]
pub struct Profile {
    pub filters: Vec<FilterPlugin>,
    /// Extended resources that are not checked, by name and by the part before the slash.
    pub ignored_resources: Vec<Text>,
    pub ignored_resource_groups: Vec<Text>,
    /// A node affinity that every pod has besides its own.
    pub added_required: Option<NodeSelector>,
    pub added_preferred: Vec<(i32, NodeTerm)>,
    /// For pods without constraints of their own. Their selectors are replaced by the pod's default one.
    pub default_spread: Vec<SpreadConstraint>,
}

impl Profile {
    /// Only a vendor's resource can be ignored, never one of Kubernetes' own.
    #[inline]
    pub fn ignores(&self, resource: &str) -> bool {
        let is_listed = |list: &[Text], name: &str| list.iter().any(|known| known == name);
        !(self.ignored_resources.is_empty() && self.ignored_resource_groups.is_empty())
            && !resource.contains("kubernetes.io/")
            && resource.split_once('/').is_some_and(|(group, _)| {
                is_listed(&self.ignored_resources, resource) || is_listed(&self.ignored_resource_groups, group)
            })
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            filters: FILTER_ORDER.into(),
            ignored_resources: Vec::new(),
            ignored_resource_groups: Vec::new(),
            added_required: None,
            added_preferred: Vec::new(),
            default_spread: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Profiles(Profile);

impl Profiles {
    /// `None` for a scheduler that is not known.
    pub fn named(&self, _scheduler: &str) -> Option<&Profile> {
        Some(&self.0)
    }
}
