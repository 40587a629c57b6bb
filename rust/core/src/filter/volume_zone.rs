//! VolumeZone: the zone and region labels of bound volumes.

use super::{Asked, Check, Checks};
use crate::model::Node;
use crate::model::well_known::{BETA_REGION, BETA_ZONE, REGION, ZONE};

/// Each label, and the one that a node may have in its place.
const LABELS: [(&str, &str); 4] = [(BETA_ZONE, ZONE), (BETA_REGION, REGION), (ZONE, ZONE), (REGION, REGION)];

/// A label of [`LABELS`], and the values that a volume has for it, joined by `__`.
pub struct VolumeZones<'a>(Vec<((&'static str, &'static str), &'a str)>);

pub fn add<'a>(asked: &Asked<'a>, checks: &mut Checks<'a>) {
    let volumes = asked.claims.0.iter().filter(|found| !found.is_ephemeral).filter_map(|found| found.volume);
    let zones: Vec<_> = volumes
        .flat_map(|volume| LABELS.into_iter().filter_map(|keys| Some((keys, volume.labels.get(keys.0)?.as_str()))))
        .filter(|(_, values)| values.split("__").all(|value| !value.trim().is_empty()))
        .collect();
    if !zones.is_empty() {
        checks.push(Check::Zones(VolumeZones(zones)));
    }
}

impl VolumeZones<'_> {
    /// A node without any of the labels is taken to be in a cluster of one zone.
    pub fn admit(&self, node: &Node) -> bool {
        LABELS.iter().all(|(key, _)| !node.labels.has(key))
            || self.0.iter().all(|((key, substitute), values)| {
                let own = node.labels.get(key).or_else(|| node.labels.get(substitute));
                own.is_some_and(|own| values.split("__").any(|value| value.trim() == own))
            })
    }
}
