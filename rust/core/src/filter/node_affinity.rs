//! NodeAffinity: the node selector and the required node affinity.

use super::{Asked, Check, Checks, Reason, Refusal};
use crate::model::{FilterPlugin, Pod, Profile};
use crate::trial::{Recipe, Trial};

pub fn add<'a>(trial: &mut Trial<'a>, asked: &Asked<'a>, checks: &mut Checks) {
    if let Some(enforced) = &asked.profile.added_required {
        let mask = trial.mask_for(Recipe::Selected(None, Some(enforced)));
        checks.push(Check::Within(mask, Reason::EnforcedAffinity));
    }
    if !asked.pod.node_rules.selector.is_empty() || asked.pod.node_rules.required.is_some() {
        checks.push(Check::Within(asked.masks.selected, Reason::NodeAffinity));
    }
}

/// Where every term lists node names, as a DaemonSet pod's does, no other node is shown to any filter.
pub fn restrict_to_listed_names(
    trial: &Trial,
    pod: &Pod,
    profile: &Profile,
    checks: &mut Checks,
) -> Result<(), Refusal> {
    let Some(required) = &pod.node_rules.required else { return Ok(()) };
    if required.0.is_empty()
        || required.0.iter().any(|term| term.listed_names().is_none())
        || !profile.pre_filters.contains(&FilterPlugin::NodeAffinity)
    {
        return Ok(());
    }
    let mut names = required.0.iter().filter_map(|term| term.listed_names()).flatten().peekable();
    names.peek().ok_or(Refusal::ConflictingNodeNames)?;
    checks.push(Check::Listed(names.filter_map(|name| trial.row_named(name)).collect()));
    Ok(())
}
