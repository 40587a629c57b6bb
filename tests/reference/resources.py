"""What a pod requests, and whether a node has that much left.

Amounts are Counters, so `+` sums and `|` takes the larger, resource by resource.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import ceil

from tests.reference.objects import Object, condition, field, is_sidecar, items
from tests.reference.quantities import quantity
from tests.reference.snapshot import Snapshot


def _amounts(obj: Object, *path: str) -> Counter:
    return Counter({resource: quantity(text) for resource, text in field(obj, *path, default={}).items()})


def _in_whole_units(amounts: Counter) -> Counter:
    """Millicores, bytes or devices, rounded up."""
    return Counter({name: ceil(amount * 1000 if name == "cpu" else amount) for name, amount in amounts.items()})


def _held_by(container: Object, pod: Object) -> Counter:
    """During an in-place resize a container holds the larger of its old and new size, unless the node has refused."""
    wanted = _amounts(container, "resources", "requests")
    statuses = [*items(pod, "status", "containerStatuses"), *items(pod, "status", "initContainerStatuses")]
    status = next((status for status in statuses if status["name"] == container["name"]), {})
    if status.get("resources") is None:
        return wanted
    granted = _amounts(status, "resources", "requests") | _amounts(status, "allocatedResources")
    return granted if condition(pod, "PodResizePending").get("reason") == "Infeasible" else granted | wanted


def requests(pod: Object) -> Counter:
    sidecars, start_up_peak = Counter(), Counter()
    for container in items(pod, "spec", "initContainers"):
        if is_sidecar(container):
            sidecars += _held_by(container, pod)
        else:
            start_up_peak |= sidecars + _amounts(container, "resources", "requests")
    running = sum((_held_by(container, pod) for container in items(pod, "spec", "containers")), sidecars)
    total = running | start_up_peak
    for resource, amount in _amounts(pod, "spec", "resources", "requests").items():
        if resource in ("cpu", "memory") or resource.startswith("hugepages-"):
            total[resource] = amount
    return _in_whole_units(total + _amounts(pod, "spec", "overhead"))


def total_requests(pods: Iterable[Object]) -> Counter:
    return sum(map(requests, pods), Counter())


def allocatable(node: Object) -> Counter:
    return _in_whole_units(_amounts(node, "status", "allocatable"))


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    residents, room = cluster.pods_on(node), allocatable(node)
    if len(residents) >= room["pods"]:
        yield "Too many pods"
    used = total_requests(residents)
    # `requests` has no zeros, so a resource that is already overcommitted stops only the pods that ask for it.
    for resource, amount in requests(pod).items():
        if used[resource] + amount > room[resource]:
            yield f"Insufficient {resource}"
