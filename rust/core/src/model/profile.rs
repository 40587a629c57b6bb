//! Scheduling profiles, with every default already filled in.

use serde::Deserialize;

use super::{NodeSelector, NodeTerm, PodSelector, Shared, SpreadConstraint, Text};

/// The filters of kube-scheduler, under its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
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

/// The scores of kube-scheduler under its names, and one of kscale's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum ScorePlugin {
    TaintToleration,
    NodeAffinity,
    NodeResourcesFit,
    PodTopologySpread,
    InterPodAffinity,
    NodeResourcesBalancedAllocation,
    ImageLocality,
    /// Avoids nodes that are about to be removed.
    NodeRemoval,
}

impl std::fmt::Display for ScorePlugin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The `schedulerName` that picks it.
    pub name: Text,
    /// These can refuse a pod outright, or keep nodes from every filter.
    pub pre_filters: Vec<FilterPlugin>,
    /// The order decides which reason a node is rejected for.
    pub filters: Vec<FilterPlugin>,
    /// With their weights.
    pub scores: Vec<(ScorePlugin, i64)>,
    /// Each score only breaks the ties of the one before it.
    pub is_ranked: bool,
    pub preempts: bool,

    /// Extended resources that are not checked, by name and by the part before the slash.
    pub ignored_resources: Vec<Text>,
    pub ignored_resource_groups: Vec<Text>,
    pub fit_strategy: FitStrategy,
    /// With their weights.
    pub fit_resources: Vec<(Text, i64)>,
    pub balanced_resources: Vec<Text>,

    /// A node affinity that every pod has besides its own.
    pub added_required: Option<NodeSelector>,
    pub added_preferred: Vec<(i32, NodeTerm)>,

    pub hard_pod_affinity_weight: i32,
    pub ignores_preferred_terms_of_existing_pods: bool,

    /// For pods without constraints of their own.
    pub default_spread: Vec<DefaultSpread>,
    /// The defaults are the built-in ones, which also score nodes that lack one of the labels.
    pub is_system_default_spread: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub enum FitStrategy {
    LeastAllocated,
    MostAllocated,
    /// Points of utilisation (0 to 100, ascending) and score (0 to 10).
    RequestedToCapacityRatio(Vec<(i64, i64)>),
}

/// A [`SpreadConstraint`] whose selector each pod supplies.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DefaultSpread {
    pub is_required: bool,
    pub max_skew: i32,
    pub min_domains: i32,
    pub topology_key: Text,
    pub honors_node_affinity: bool,
    pub honors_taints: bool,
}

impl DefaultSpread {
    pub fn over(&self, pods: Shared<PodSelector>) -> SpreadConstraint {
        let Self { is_required, max_skew, min_domains, topology_key, honors_node_affinity, honors_taints } =
            self.clone();
        SpreadConstraint { is_required, max_skew, min_domains, topology_key, pods, honors_node_affinity, honors_taints }
    }
}

impl Profile {
    /// Only a vendor's resource can be ignored, never one of Kubernetes' own.
    #[inline]
    pub fn ignores(&self, resource: &str) -> bool {
        let is_listed = |list: &[Text], name: &str| list.iter().any(|known| known == name);
        let ignores_any = !self.ignored_resources.is_empty() || !self.ignored_resource_groups.is_empty();
        ignores_any
            && !resource.contains("kubernetes.io/")
            && resource.split_once('/').is_some_and(|(group, _)| {
                is_listed(&self.ignored_resources, resource) || is_listed(&self.ignored_resource_groups, group)
            })
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Profiles(Vec<Profile>);

impl Profiles {
    /// `None` for a scheduler that is not known.
    pub fn named(&self, scheduler: &str) -> Option<&Profile> {
        self.0.iter().find(|profile| profile.name == scheduler)
    }
}
