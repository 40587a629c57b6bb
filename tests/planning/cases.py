"""Small clusters with one right plan, and the edits that make them from the builders' objects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pytest

from tests.support import builders as b
from tests.support.builders import Object

RECENTLY = "2026-01-12T08:58:00Z"
OPTION = "cluster.x-k8s.io/autoscaling-options-"
ACCELERATOR = "cluster-api/accelerator"
TOLERATES_ALL = [{"operator": "Exists"}]


@dataclass(frozen=True)
class Case:
    objects: list[Object]
    flags: str = ""
    up: Mapping[str, int] = field(default_factory=dict)
    """Nodes added, by the last part of the group's name."""
    down: list[str] | int = field(default_factory=list)
    """The nodes removed, or their number where there is a choice."""
    unschedulable: int = 0


def table(cases: Mapping[str, Case]):
    return pytest.mark.parametrize("case", cases.values(), ids=[name.replace(" ", "-") for name in cases])


def find(objects: Iterable[Object], kind: str, name: str) -> Object:
    return next(it for it in objects if (it["kind"], it["metadata"]["name"]) == (kind, name))


def edit(objects: list[Object], kind: str, names: str, **patch: Object) -> list[Object]:
    """Merges `patch` into each of the named objects. As in a JSON merge patch, None removes a key."""
    for name in names.split():
        _merge(find(objects, kind, name), patch)
    return objects


def _merge(target: Object, patch: Object) -> None:
    for key, value in patch.items():
        if value is None:
            target.pop(key, None)
        elif isinstance(value, dict):
            _merge(target.setdefault(key, {}), value)
        else:
            target[key] = value


def full(name: str, *nodes: str, **group_options) -> list[Object]:
    """A group of 4-CPU nodes that have no room, and are too busy to go."""
    fillers = b.workload(f"{name}-filler", on=nodes, cpu="3900m", tolerations=TOLERATES_ALL)
    return b.group(name, nodes=nodes, **group_options) + fillers


def big(pending: int, name: str = "web", **options) -> list[Object]:
    """Pending pods that need a 4-CPU node each."""
    return b.workload(name, pending=pending, **{"cpu": "3", **options})


def idle_and_busy(**group_options) -> list[Object]:
    """An empty node, and one that is too busy to go but has 1.5 CPUs free."""
    return b.group("g", nodes=["idle", "busy"], **group_options) + b.workload("base", on=["busy"], cpu="2500m")


def replicas(objects: list[Object], count: int, name: str = "g") -> list[Object]:
    edit(objects, "MachineDeployment", name, spec={"replicas": count})
    return edit(objects, "MachineSet", f"{name}-rev1", spec={"replicas": count})


def tainted(objects: list[Object], nodes: str, key: str, value: str = "") -> list[Object]:
    return edit(objects, "Node", nodes, spec={"taints": [b.taint(key, value)]})


def unready(objects: list[Object], nodes: str) -> list[Object]:
    for name in nodes.split():
        find(objects, "Node", name)["status"]["conditions"][0]["status"] = "False"
    return objects


def young(objects: list[Object], nodes: str) -> list[Object]:
    return edit(objects, "Node", nodes, metadata={"creationTimestamp": RECENTLY})


def deleting(objects: list[Object], kind: str, names: str, since: str = b.NOW) -> list[Object]:
    return edit(objects, kind, names, metadata={"deletionTimestamp": since})


def annotated(objects: list[Object], annotations: Object, name: str = "g") -> list[Object]:
    return edit(objects, "MachineDeployment", name, metadata={"annotations": annotations})


def undeclared(objects: list[Object], name: str = "g") -> list[Object]:
    return annotated(objects, dict.fromkeys(b.CAPACITY + key for key in ("cpu", "memory", "labels", "taints")), name)
