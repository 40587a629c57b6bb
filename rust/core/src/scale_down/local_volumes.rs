//! Nodes that hold the only copy of a claimed volume.

use crate::model::well_known::RELEASE_LOCAL_VOLUMES;
use crate::model::{Map, Text};
use crate::trial::{MaskId, NodeSet, Recipe, Row, Trial};

/// For each row, the volumes that can be used there: the first name for each distinct set of nodes.
pub struct LocalVolumes<'a>(Map<Row, Vec<(&'a Text, MaskId)>>);

impl<'a> LocalVolumes<'a> {
    pub fn of(trial: &mut Trial<'a>) -> Self {
        let mut by_reach: Map<MaskId, &Text> = Map::default();
        for volume in trial.store.storage.claimed_local_volumes() {
            let is_released = volume.annotations.get(RELEASE_LOCAL_VOLUMES).is_some_and(|value| value == "true");
            if let Some(affinity) = volume.node_affinity.as_ref().filter(|_| !is_released) {
                let first =
                    by_reach.entry(trial.mask_for(Recipe::Selected(None, Some(affinity)))).or_insert(&volume.name);
                *first = (*first).min(&volume.name);
            }
        }
        let mut by_row: Map<Row, Vec<_>> = Map::default();
        for (reach, name) in by_reach {
            trial.mask(reach).iter().for_each(|row| by_row.entry(row).or_default().push((name, reach)));
        }
        Self(by_row)
    }

    /// A volume that could be used on this row, and on none of `others`.
    pub fn only_on(&self, trial: &Trial, row: Row, others: &NodeSet) -> Option<&'a Text> {
        let volumes = self.0.get(&row).filter(|_| !trial.node(row).is_annotated_true(RELEASE_LOCAL_VOLUMES))?;
        let is_stranded = |reach: MaskId| !trial.mask(reach).iter().any(|other| other != row && others.contains(other));
        volumes.iter().filter(|(_, reach)| is_stranded(*reach)).map(|(name, _)| *name).min()
    }
}
