"""Topology spread constraints that say DoNotSchedule."""

from collections.abc import Iterator

from tests.reference.node_rules import tolerates_node, wants_node
from tests.reference.objects import Object, is_terminating, items, labels, name, namespace, node_name
from tests.reference.selectors import is_empty, selects
from tests.reference.snapshot import Snapshot


def _selector(constraint: Object, pod: Object) -> Object | None:
    selector = constraint.get("labelSelector")
    if selector is None:
        return None
    own_values = [
        {"key": key, "operator": "In", "values": [labels(pod)[key]]}
        for key in items(constraint, "matchLabelKeys")
        if key in labels(pod)
    ]
    return {**selector, "matchExpressions": [*items(selector, "matchExpressions"), *own_values]}


def _takes_part(node: Object, constraint: Object, pod: Object) -> bool:
    return (constraint.get("nodeAffinityPolicy") == "Ignore" or wants_node(pod, node)) and (
        constraint.get("nodeTaintsPolicy") != "Honor" or tolerates_node(pod, node)
    )


def _peers_on(cluster: Snapshot, node: Object, selector: Object | None, pod: Object) -> int:
    def is_peer(other: Object) -> bool:
        return namespace(other) == namespace(pod) and selects(selector, labels(other))

    counted = [other for other in cluster.actual.pods_on(node) if not is_terminating(other) and not is_empty(selector)]
    # The scheduler forgets both exceptions when it supposes a pod added or removed, so a count can go below zero.
    changes = [change for other, change in cluster.supposed if node_name(other) == name(node) and is_peer(other)]
    return sum(map(is_peer, counted)) + sum(changes)


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    constraints = [
        constraint
        for constraint in items(pod, "spec", "topologySpreadConstraints")
        if constraint["whenUnsatisfiable"] == "DoNotSchedule"
    ]
    keys = {constraint["topologyKey"] for constraint in constraints}
    for constraint in constraints:
        key, selector = constraint["topologyKey"], _selector(constraint, pod)
        if key not in labels(node):
            yield "node(s) didn't match pod topology spread constraints (missing required label)"
            return
        peers: dict[str, int] = {}
        for other in cluster.all("Node"):
            if keys <= labels(other).keys() and _takes_part(other, constraint, pod):
                domain = labels(other)[key]
                peers[domain] = peers.get(domain, 0) + _peers_on(cluster, other, selector, pod)
        fewest = min(peers.values()) if len(peers) >= (constraint.get("minDomains") or 1) else 0
        if peers.get(labels(node)[key], 0) + selects(selector, labels(pod)) - fewest > constraint["maxSkew"]:
            yield "node(s) didn't match pod topology spread constraints"
            return
