"""Rules between a pod and a node alone: cordons, node name, taints, node selector and required node affinity."""

from collections.abc import Iterator

from tests.reference.objects import Object, field, items, labels, name, node_name
from tests.reference.selectors import selects_node
from tests.reference.snapshot import Snapshot


def tolerates(pod: Object, taint: Object) -> bool:
    return any(
        toleration.get("effect") in (None, "", taint["effect"])
        and toleration.get("key") in (None, "", taint["key"])
        and (toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", ""))
        for toleration in items(pod, "spec", "tolerations")
    )


def tolerates_node(pod: Object, node: Object) -> bool:
    taints = items(node, "spec", "taints")
    return all(tolerates(pod, taint) for taint in taints if taint["effect"] in ("NoSchedule", "NoExecute"))


def _required_affinity(pod: Object) -> Object | None:
    return field(pod, "spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")


def wants_node(pod: Object, node: Object) -> bool:
    has_labels = field(pod, "spec", "nodeSelector", default={}).items() <= labels(node).items()
    return has_labels and selects_node(_required_affinity(pod), labels(node), name(node))


def named_nodes(pod: Object) -> set[str] | None:
    """If every affinity term names its node, those names: the scheduler then looks at no other node."""
    terms = items(_required_affinity(pod) or {}, "nodeSelectorTerms")
    names_by_term = [
        [set(entry["values"]) for entry in items(term, "matchFields") if entry["operator"] == "In"] for term in terms
    ]
    if not terms or not all(names_by_term):
        return None
    return set().union(*(set.intersection(*names) for names in names_by_term))


def check_cordon(_: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    cordon = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
    if field(node, "spec", "unschedulable") and not tolerates(pod, cordon):
        yield "node(s) were unschedulable"


def check_name(_: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    if node_name(pod) not in ("", name(node)):
        yield "node(s) didn't match the requested node name"


def check_taints(_: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    if not tolerates_node(pod, node):
        yield "node(s) had untolerated taint(s)"


def check_affinity(_: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    if not wants_node(pod, node):
        yield "node(s) didn't match Pod's node affinity/selector"
