//! Selectors over labels.

use serde::Deserialize;

use super::{Labels, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Requirement {
    pub key: Text,
    pub operator: Operator,
    pub values: Vec<Text>,
}

impl Requirement {
    pub fn equals(key: Text, value: Text) -> Self {
        Self { key, operator: Operator::In, values: vec![value] }
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.accepts(labels.get(&self.key))
    }

    /// Whether an object passes whose label has this value, or is absent.
    pub fn accepts(&self, value: Option<&Text>) -> bool {
        let numbers = || match self.values.as_slice() {
            [bound] => Some((value?.parse::<i64>().ok()?, bound.parse::<i64>().ok()?)),
            _ => None,
        };
        match self.operator {
            Operator::In => value.is_some_and(|value| self.values.contains(value)),
            Operator::NotIn => !value.is_some_and(|value| self.values.contains(value)),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Gt => numbers().is_some_and(|(value, bound)| value > bound),
            Operator::Lt => numbers().is_some_and(|(value, bound)| value < bound),
        }
    }
}

/// Requirements that must all hold. The empty selector matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Selector(pub Vec<Requirement>);

impl Selector {
    /// What an absent `labelSelector` means.
    pub fn nothing() -> Self {
        Self(vec![Requirement { key: Text::default(), operator: Operator::In, values: Vec::new() }])
    }

    pub fn from_labels(labels: &Labels) -> Self {
        Self(labels.iter().map(|(key, value)| Requirement::equals(key.clone(), value.clone())).collect())
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|requirement| requirement.matches(labels))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Pods by namespace and labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PodSelector {
    /// Sorted and distinct. Holds the owner's namespace where a term names none and has no namespace selector.
    pub namespaces: Vec<Text>,
    /// Adds the namespaces whose labels it matches.
    pub namespace_selector: Option<Selector>,
    /// With `matchLabelKeys` and `mismatchLabelKeys` merged in.
    pub labels: Selector,
}

impl PodSelector {
    pub fn within(namespace: Text, labels: Selector) -> Self {
        Self { namespaces: vec![namespace], namespace_selector: None, labels }
    }
}
