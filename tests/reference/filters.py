"""The filters in the scheduler's order, and its verdict on a pod."""

from collections import Counter
from dataclasses import dataclass

from tests.reference import (
    claims,
    node_rules,
    pod_affinity,
    ports,
    resources,
    spread,
    volume_binding,
    volume_conflicts,
    volume_limits,
    volume_zones,
)
from tests.reference.objects import Object, field, key, name, node_name, placed_on, priority
from tests.reference.snapshot import Snapshot

# Only the first filter that objects to a node gives its reasons.
FILTERS = (
    node_rules.check_cordon,
    node_rules.check_name,
    node_rules.check_taints,
    node_rules.check_affinity,
    ports.check,
    resources.check,
    volume_conflicts.check,
    volume_limits.check,
    volume_binding.check,
    volume_zones.check,
    spread.check,
    pod_affinity.check,
)


@dataclass(frozen=True)
class Verdict:
    feasible: list[str]
    message: str | None


def judge(cluster: Snapshot, pod: Object) -> Verdict:
    reasons = {name(node): objections(cluster, pod, node) for node in cluster.all("Node")}
    if feasible := sorted(node for node, found in reasons.items() if not found):
        return Verdict(feasible, None)
    counts = Counter(reason for found in reasons.values() for reason in found)
    # Sorted as text, so "10 …" comes before "2 …".
    summary = _refusal(cluster, pod) or ", ".join(sorted(f"{count} {reason}" for reason, count in counts.items()))
    return Verdict([], f"0/{len(reasons)} nodes are available: {summary}.")


def objections(cluster: Snapshot, pod: Object, node: Object) -> list[str]:
    """Why `pod` cannot run on `node`; empty if it can."""
    if refusal := _refusal(cluster, pod):
        return [refusal]
    named = node_rules.named_nodes(pod)
    if named is not None and name(node) not in named:
        return ["node(s) didn't satisfy plugin(s) [NodeAffinity]"]
    # Nominated pods may or may not arrive, so the pod has to fit either way.
    nominees = _nominees(cluster, pod, node)
    outcomes = [cluster.supposing(added=nominees), cluster] if nominees else [cluster]
    for outcome in outcomes:
        for check in FILTERS:
            if reasons := list(check(outcome, pod, node)):
                return reasons
    return []


def _refusal(cluster: Snapshot, pod: Object) -> str | None:
    """What rules out every node before any is looked at."""
    if node_rules.named_nodes(pod) == set():
        return "pod affinity terms conflict"
    return claims.refusal(cluster, pod)


def _nominees(cluster: Snapshot, pod: Object, node: Object) -> list[Object]:
    return [
        placed_on(other, name(node))
        for other in cluster.pods()
        if not node_name(other)
        and field(other, "status", "nominatedNodeName") == name(node)
        and priority(other) >= priority(pod)
        and key(other) != key(pod)
    ]
