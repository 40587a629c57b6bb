//! Controllers of pods.

use super::{Claim, Owner, Pod, PodRequests, Selector, Shared, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WorkloadKind {
    CronJob,
    DaemonSet,
    Deployment,
    Job,
    ReplicaSet,
    ReplicationController,
    StatefulSet,
}

impl WorkloadKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::CronJob => "CronJob",
            Self::DaemonSet => "DaemonSet",
            Self::Deployment => "Deployment",
            Self::Job => "Job",
            Self::ReplicaSet => "ReplicaSet",
            Self::ReplicationController => "ReplicationController",
            Self::StatefulSet => "StatefulSet",
        }
    }

    pub fn api_group(self) -> &'static str {
        match self {
            Self::ReplicationController => "",
            Self::Job | Self::CronJob => "batch",
            _ => "apps",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        use WorkloadKind::*;
        [ReplicaSet, DaemonSet, StatefulSet, Job, Deployment, ReplicationController, CronJob]
            .into_iter()
            .find(|kind| kind.name() == name)
    }

    /// `None` for a custom controller, even one that borrows a built-in kind's name.
    pub fn of(owner: &Owner) -> Option<Self> {
        Self::from_name(&owner.kind).filter(|_| matches!(owner.group.as_str(), "" | "apps" | "batch" | "extensions"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workload {
    pub kind: WorkloadKind,
    pub namespace: Text,
    pub name: Text,
    pub controller: Option<Owner>,
    /// How many pods it runs at once. Unused for a DaemonSet.
    pub replicas: i32,
    pub selector: Selector,
    pub template: Option<Box<PodTemplate>>,
    /// It has neither `uid` nor `creationTimestamp`.
    pub is_unapplied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodTemplate {
    /// A pending pod of the workload before admission, named as the workload and controlled by it.
    /// A DaemonSet's has the tolerations that its controller adds.
    pub pod: Pod,
    /// What `pod.demand` was computed from, so that defaults can still be filled in.
    pub requests: Shared<PodRequests>,
    pub runtime_class: Option<Text>,
    /// A StatefulSet's `volumeClaimTemplates`, by their own names.
    pub claims: Vec<Claim>,
    /// The claims of generic ephemeral volumes, by the names of the volumes.
    pub ephemeral_claims: Vec<Claim>,
}
