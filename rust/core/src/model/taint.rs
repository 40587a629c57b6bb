//! Taints and tolerations.

use serde::{Deserialize, Serialize};

use super::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Taint {
    pub key: Text,
    #[serde(default, skip_serializing_if = "Text::is_empty")]
    pub value: Text,
    pub effect: Effect,
}

impl Taint {
    pub const fn no_schedule(key: &'static str) -> Self {
        Self { key: Text::new_static(key), value: Text::new_static(""), effect: Effect::NoSchedule }
    }

    /// Whether it keeps pods off, rather than only discouraging them.
    pub fn is_hard(&self) -> bool {
        self.effect != Effect::PreferNoSchedule
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Toleration {
    /// Empty for any key.
    pub key: Text,
    /// `None` for the operator `Exists`.
    pub value: Option<Text>,
    /// `None` for any effect.
    pub effect: Option<Effect>,
}

impl Toleration {
    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.effect.is_none_or(|effect| effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && self.value.as_ref().is_none_or(|value| *value == taint.value)
    }
}
