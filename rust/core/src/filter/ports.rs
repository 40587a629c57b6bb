//! NodePorts.

use super::{Asked, Check, Checks};
use crate::model::Pod;

pub fn add(asked: &Asked, checks: &mut Checks) {
    if !asked.pod.pod_rules.host_ports.is_empty() {
        checks.push(Check::Ports);
    }
}

pub fn conflict(pod: &Pod, other: &Pod) -> bool {
    let taken = &other.pod_rules.host_ports;
    pod.pod_rules.host_ports.iter().any(|wanted| taken.iter().any(|port| port.conflicts_with(wanted)))
}
