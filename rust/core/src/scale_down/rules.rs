//! The settings of scale-down.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScaleDownRules {
    pub is_enabled: bool,
    pub removes_unready: bool,
    pub utilization_threshold: f64,
    pub gpu_utilization_threshold: f64,
    pub ignores_daemonset_utilization: bool,
    pub ignores_mirror_pod_utilization: bool,
    pub skips_system_pods: bool,
    pub skips_local_storage: bool,
    pub skips_custom_controllers: bool,
    pub min_replica_count: i32,
    /// A `kube-system` pod without a budget stops blocking at this age. Without it, it always blocks.
    pub system_pod_timeout_seconds: Option<i64>,
}
