//! Where a pod would rather run. Each plugin writes a number from 0 to 100 for every feasible node.
//!
//! Scores are whole numbers held in floats, which vector instructions can divide. The floor of a quotient of two
//! such numbers is the integer quotient for as long as the dividend is below 2^53.

mod balanced;
mod fit;
mod gauges;
mod images;
mod node_affinity;
mod pod_affinity;
mod removal;
mod sheet;
mod spread;
mod taints;

pub use sheet::{Field, Sheet};

use crate::model::{Pod, Profile, ScorePlugin};
use crate::trial::{Row, Trial};

/// What a plugin made of a pod.
#[derive(Clone, Copy, PartialEq)]
pub enum Scored {
    Skipped,
    /// The same for every node. The sheet was not written.
    Evenly(f64),
    OnSheet,
}

/// What scoring keeps between pods. It is for a trial whose nodes do not change.
#[derive(Default)]
pub struct Scorer<'a> {
    gauges: gauges::Gauges,
    images: images::Images<'a>,
}

impl<'a> Scorer<'a> {
    pub fn score(
        &mut self,
        plugin: ScorePlugin,
        trial: &mut Trial<'a>,
        (pod, profile): (&'a Pod, &'a Profile),
        field: &Field,
        sheet: &mut Sheet,
    ) -> Scored {
        match plugin {
            ScorePlugin::TaintToleration => taints::score(trial, pod, field, sheet),
            ScorePlugin::NodeAffinity => node_affinity::score(trial, pod, profile, field, sheet),
            ScorePlugin::NodeResourcesFit => {
                let loads = self.gauges.loads(
                    trial,
                    pod,
                    profile.fit_resources.iter().map(|(name, weight)| (name, *weight)),
                    true,
                );
                fit::score(&loads, &profile.fit_strategy, field, sheet)
            }
            ScorePlugin::PodTopologySpread => spread::score(trial, pod, profile, field, sheet),
            ScorePlugin::InterPodAffinity => pod_affinity::score(trial, pod, profile, field, sheet),
            ScorePlugin::NodeResourcesBalancedAllocation => {
                let loads =
                    self.gauges.loads(trial, pod, profile.balanced_resources.iter().map(|name| (name, 1)), false);
                balanced::score(&loads, field, sheet)
            }
            ScorePlugin::ImageLocality => self.images.score(trial, pod, field, sheet),
            ScorePlugin::NodeRemoval => removal::score(trial, field, sheet),
        }
    }

    /// To be called for each pod that is placed (1) or unplaced (-1) in the trial.
    pub fn account(&mut self, pod: &Pod, row: Row, sign: i64) {
        self.gauges.account(pod, row, sign);
    }
}
