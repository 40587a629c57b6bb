//! Selectors, taints, and what a pod asks of its node.

use super::meta::{labels, texts};
use crate::model::*;
use crate::wire::error::Decoded;
use crate::wire::json::{Value, fields};

pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(super) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

const NODE_OPERATORS: &[(&str, Operator)] = &[
    ("In", Operator::In),
    ("NotIn", Operator::NotIn),
    ("Exists", Operator::Exists),
    ("DoesNotExist", Operator::DoesNotExist),
    ("Gt", Operator::Gt),
    ("Lt", Operator::Lt),
];
const LABEL_OPERATORS: &[(&str, Operator)] = NODE_OPERATORS.split_at(4).0;
const FIELD_OPERATORS: &[(&str, Operator)] = NODE_OPERATORS.split_at(2).0;

const EFFECTS: &[(&str, Effect)] = &[
    ("NoSchedule", Effect::NoSchedule),
    ("PreferNoSchedule", Effect::PreferNoSchedule),
    ("NoExecute", Effect::NoExecute),
];

fn requirement(expression: Value, operators: &[(&str, Operator)]) -> Decoded<Requirement> {
    fields!(expression => key: "key", operator: "operator", values: "values");
    let operator = operator.choice(operators)?.ok_or_else(|| expression.fault("has no operator"))?;
    Ok(Requirement { key: key.text()?, operator, values: texts(values)? })
}

/// `None` when absent, which each user reads in its own way.
pub(super) fn label_selector(selector: Value) -> Decoded<Option<Selector>> {
    fields!(selector => pairs: "matchLabels", expressions: "matchExpressions");
    let mut all = Selector::from_labels(&labels(pairs)?);
    all.0.extend(expressions.list(|expression| requirement(expression, LABEL_OPERATORS))?);
    Ok(selector.is_object().then_some(all))
}

fn node_term(term: Value) -> Decoded<NodeTerm> {
    fields!(term => expressions: "matchExpressions", by_field: "matchFields");
    let labels = Selector(expressions.list(|expression| requirement(expression, NODE_OPERATORS))?);
    let names = by_field.list(|expression| {
        expression.get("key")?.choice(&[("metadata.name", ())])?;
        requirement(expression, FIELD_OPERATORS)
    })?;
    Ok(NodeTerm { labels, names })
}

pub(super) fn node_selector(selector: Value) -> Decoded<Option<NodeSelector>> {
    let terms = selector.get("nodeSelectorTerms")?.list(node_term)?;
    Ok(selector.is_object().then_some(NodeSelector(terms)))
}

pub(super) fn weight(weight: Value) -> Decoded<i32> {
    match weight.count()? {
        Some(101..) => Err(weight.fault("must be from 1 to 100")),
        weight => Ok(weight.unwrap_or(0)),
    }
}

pub(super) fn node_rules(selector: Value, affinity: Value, tolerations: Value) -> Decoded<NodeRules> {
    Ok(NodeRules {
        selector: Selector::from_labels(&labels(selector)?),
        required: node_selector(affinity.get(REQUIRED)?)?,
        preferred: (affinity.get(PREFERRED)?)
            .list(|term| Ok((weight(term.get("weight")?)?, node_term(term.get("preference")?)?)))?,
        tolerations: tolerations.list(toleration)?,
    })
}

pub(super) fn toleration(toleration: Value) -> Decoded<Toleration> {
    fields!(toleration => key: "key", operator: "operator", value: "value", effect: "effect");
    let takes_any_value = operator.choice(&[("Equal", false), ("Exists", true)])? == Some(true);
    let value = if takes_any_value { None } else { Some(value.text()?) };
    Ok(Toleration { key: key.text()?, value, effect: effect.choice(EFFECTS)? })
}

pub(super) fn taint(taint: Value) -> Decoded<Taint> {
    fields!(taint => key: "key", value: "value", effect: "effect");
    let effect = effect.choice(EFFECTS)?.ok_or_else(|| taint.fault("has no effect"))?;
    Ok(Taint { key: key.text()?, value: value.text()?, effect })
}
