"""Nodes and pods as an embedding program sees them. CPU is in millicores, and every other amount in whole units."""

from collections.abc import Mapping
from dataclasses import dataclass

from kscale.results.record import Record


@dataclass(frozen=True)
class NodeView(Record):
    """A node at the time of the call. `requested` is the sum over its pods."""

    name: str
    labels: Mapping[str, str]
    taints: tuple[Mapping[str, str], ...]
    cordoned: bool
    allocatable: Mapping[str, int]
    requested: Mapping[str, int]


@dataclass(frozen=True)
class PodView(Record):
    """What a class of alike pods has in common, and the `name` of one of them."""

    name: str
    namespace: str
    workload: str
    labels: Mapping[str, str]
    requests: Mapping[str, int]
    priority: int
    scheduler_name: str
    images: tuple[str, ...]
