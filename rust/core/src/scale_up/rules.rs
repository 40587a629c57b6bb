//! The settings of scale-up.

use serde::Deserialize;

use crate::model::Text;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScaleUpRules {
    /// A chain of Cluster Autoscaler's expanders. Without any, the cheapest mix is bought.
    pub expanders: Vec<Expander>,
    /// Given with `--balance-similar-node-groups`.
    pub balance: Option<Similarity>,
    pub enforces_min_size: bool,
    /// `--scale-up-from-zero`: whether anything is bought while no node is ready.
    pub from_zero: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expander {
    LeastWaste,
    MostPods,
    LeastNodes,
    Priority,
    Price,
    Random,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Similarity {
    /// When given, only these labels are compared.
    pub labels: Vec<Text>,
    /// Besides the labels that are always ignored.
    pub ignored_labels: Vec<Text>,
    pub memory_ratio: f64,
    pub allocatable_ratio: f64,
    pub free_ratio: f64,
}
