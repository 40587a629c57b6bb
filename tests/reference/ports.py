"""Host ports."""

from collections.abc import Iterator

from tests.reference.objects import Object, is_sidecar, items
from tests.reference.snapshot import Snapshot

_EVERY_ADDRESS = "0.0.0.0"


def _host_ports(pod: Object) -> list[tuple[int, str, str]]:
    # An ordinary init container has exited by the time that the pod runs.
    containers = [*items(pod, "spec", "containers"), *filter(is_sidecar, items(pod, "spec", "initContainers"))]
    return [
        (port["hostPort"], port.get("protocol") or "TCP", port.get("hostIP") or _EVERY_ADDRESS)
        for container in containers
        for port in items(container, "ports")
        if port.get("hostPort")
    ]


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    if any(
        (number, protocol) == (used_number, used_protocol)
        and (address == used_address or _EVERY_ADDRESS in (address, used_address))
        for number, protocol, address in _host_ports(pod)
        for other in cluster.pods_on(node)
        for used_number, used_protocol, used_address in _host_ports(other)
    ):
        yield "node(s) didn't have free ports for the requested pod ports"
