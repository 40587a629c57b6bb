//! What a pod asks about the other pods.

use super::{PodSelector, Shared, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TermRole {
    RequiredAffinity,
    RequiredAntiAffinity,
    /// The weight is negative for anti-affinity.
    Preferred(i32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffinityTerm {
    pub role: TermRole,
    pub pods: Shared<PodSelector>,
    pub topology_key: Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SpreadConstraint {
    /// `whenUnsatisfiable: DoNotSchedule`.
    pub is_required: bool,
    pub max_skew: i32,
    /// 1 when not given.
    pub min_domains: i32,
    pub topology_key: Text,
    /// Within the pod's own namespace.
    pub pods: Shared<PodSelector>,
    pub honors_node_affinity: bool,
    pub honors_taints: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostPort {
    pub port: u16,
    pub protocol: Text,
    /// `None` for every address: an empty `hostIP`, or 0.0.0.0.
    pub address: Option<Text>,
}

impl HostPort {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.port == other.port
            && self.protocol == other.protocol
            && (self.address.is_none() || other.address.is_none() || self.address == other.address)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PodRules {
    pub terms: Vec<Shared<AffinityTerm>>,
    pub spread: Vec<SpreadConstraint>,
    /// Of main containers and sidecars. On the host's network, every container port is one.
    pub host_ports: Vec<HostPort>,
}

impl PodRules {
    pub fn terms_in(&self, role: TermRole) -> impl Iterator<Item = &Shared<AffinityTerm>> + Clone {
        self.terms.iter().filter(move |term| term.role == role)
    }

    pub fn required_spread(&self) -> impl Iterator<Item = &SpreadConstraint> + Clone {
        self.spread.iter().filter(|constraint| constraint.is_required)
    }

    /// Whether placing one pod can make a node feasible for the next, or infeasible far from it.
    pub fn requires_topology(&self) -> bool {
        self.required_spread().next().is_some()
            || self.terms.iter().any(|term| !matches!(term.role, TermRole::Preferred(_)))
    }
}
