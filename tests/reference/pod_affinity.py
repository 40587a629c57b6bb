"""Required pod affinity and anti-affinity: the pod's own, and the anti-affinity of the pods already placed."""

from collections.abc import Iterator

from tests.reference.objects import Object, items, labels, namespace
from tests.reference.selectors import selects
from tests.reference.snapshot import Snapshot

NO_COMPANION = "node(s) didn't match pod affinity rules"


def _terms(pod: Object, kind: str) -> list[Object]:
    return items(pod, "spec", "affinity", kind, "requiredDuringSchedulingIgnoredDuringExecution")


def _matches(cluster: Snapshot, term: Object, owner: Object, other: Object) -> bool:
    """`matchLabelKeys` and `mismatchLabelKeys` are not read: the API server has folded them into the selector."""
    listed, selector = items(term, "namespaces"), term.get("namespaceSelector")
    if not listed and selector is None:
        listed = [namespace(owner)]
    namespace_labels = labels(cluster.get("Namespace", namespace(other)) or {})
    in_scope = namespace(other) in listed or selects(selector, namespace_labels)
    return in_scope and selects(term.get("labelSelector"), labels(other))


def _same_domain(term: Object, one: Object, another: Object) -> bool:
    key = term["topologyKey"]
    return key in labels(one) and labels(one)[key] == labels(another).get(key)


def _has_companions(cluster: Snapshot, pod: Object, node: Object) -> bool:
    terms = _terms(pod, "podAffinity")
    if not terms:
        return True
    if any(term["topologyKey"] not in labels(node) for term in terms):
        return False

    # One pod must match all the terms: two pods that match one each are not enough.
    def is_companion(other: Object) -> bool:
        return all(_matches(cluster, term, pod, other) for term in terms)

    hosts = [host for other, host in cluster.placed_pods() if is_companion(other)]
    if not any(term["topologyKey"] in labels(host) for term in terms for host in hosts):
        # The first of a set of pods that want each other has to start somewhere.
        return is_companion(pod)
    return all(any(_same_domain(term, node, host) for host in hosts) for term in terms)


def _repels(cluster: Snapshot, owner: Object, owner_node: Object, other: Object, other_node: Object) -> bool:
    return any(
        _same_domain(term, owner_node, other_node) and _matches(cluster, term, owner, other)
        for term in _terms(owner, "podAntiAffinity")
    )


def _is_concerned(cluster: Snapshot, pod: Object) -> bool:
    """If not, the scheduler skips this filter, and with it the anti-affinity of nominated pods."""
    has_terms = bool(_terms(pod, "podAffinity") or _terms(pod, "podAntiAffinity"))
    return has_terms or any(_repels(cluster, other, host, pod, host) for other, host in cluster.actual.placed_pods())


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    if not _is_concerned(cluster, pod):
        return
    placed = cluster.placed_pods()
    if not _has_companions(cluster, pod, node):
        yield NO_COMPANION
    elif any(_repels(cluster, pod, node, other, host) for other, host in placed):
        yield "node(s) didn't match pod anti-affinity rules"
    elif any(_repels(cluster, other, host, pod, node) for other, host in placed):
        yield "node(s) didn't satisfy existing pods anti-affinity rules"
