"""Whom a pod that fits nowhere would evict from each node, and which of those nodes the scheduler picks."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from tests.reference.filters import objections
from tests.reference.objects import Object, field, key, labels, may_preempt, name, namespace, priority
from tests.reference.pod_affinity import NO_COMPANION
from tests.reference.selectors import is_empty, selects
from tests.reference.snapshot import Snapshot


@dataclass(frozen=True)
class Eviction:
    pods: list[Object]
    over_budget: int


def victims(cluster: Snapshot, pod: Object) -> dict[str, list[str]]:
    return {node: sorted(map(key, eviction.pods)) for node, eviction in _evictions(cluster, pod).items()}


def best_nodes(cluster: Snapshot, pod: Object) -> list[str]:
    """The nodes where preemption does the least harm. The scheduler takes any one of them."""
    harms = {node: _harm(eviction) for node, eviction in _evictions(cluster, pod).items()}
    return sorted(node for node, harm in harms.items() if harm == min(harms.values()))


def _harm(eviction: Eviction) -> tuple[float, ...]:
    foremost = min(eviction.pods, key=_rank)
    # The offset makes every victim add to the sum, however negative its priority.
    priorities = sum(priority(pod) + 2**31 for pod in eviction.pods)
    return eviction.over_budget, priority(foremost), priorities, len(eviction.pods), -_started(foremost)


def _started(pod: Object) -> float:
    time = field(pod, "status", "startTime")
    return datetime.fromisoformat(time).timestamp() if time else float("inf")


def _rank(pod: Object) -> tuple[float, ...]:
    """The most important pod sorts first."""
    return -priority(pod), _started(pod)


def _evictions(cluster: Snapshot, pod: Object) -> dict[str, Eviction]:
    nodes = cluster.all("Node") if may_preempt(pod) else []
    return {name(node): eviction for node in nodes if (eviction := _eviction(cluster, pod, node))}


def _eviction(cluster: Snapshot, pod: Object, node: Object) -> Eviction | None:
    def fits_without(gone: list[Object]) -> bool:
        return not objections(cluster.supposing(removed=gone), pod, node)

    gone = sorted((other for other in cluster.pods_on(node) if priority(other) < priority(pod)), key=_rank)
    # Evicting a pod's last companion would free it to start anywhere, but the scheduler does not try that.
    if objections(cluster, pod, node) in ([], [NO_COMPANION]) or not fits_without(gone):
        return None
    protected = _over_budget(cluster, gone)
    for spared in sorted(gone, key=lambda other: key(other) not in protected):
        rest = [other for other in gone if other is not spared]
        if fits_without(rest):
            gone = rest
    return Eviction(gone, sum(key(other) in protected for other in gone)) if gone else None


def _over_budget(cluster: Snapshot, pods: list[Object]) -> set[str]:
    """Those of `pods` that a budget would no longer cover, were they all evicted in order."""
    spent, over = Counter(), set()
    for pod in pods:
        for budget in cluster.all("PodDisruptionBudget"):
            selector = field(budget, "spec", "selector")
            # Unlike the eviction API, preemption takes an empty selector to cover nothing.
            covers = namespace(budget) == namespace(pod) and not is_empty(selector) and selects(selector, labels(pod))
            if covers and labels(pod) and name(pod) not in field(budget, "status", "disruptedPods", default={}):
                spent[key(budget)] += 1
                if spent[key(budget)] > field(budget, "status", "disruptionsAllowed", default=0):
                    over.add(key(pod))
    return over
