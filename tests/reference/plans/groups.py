"""The MachineDeployments that may be scaled, and their nodes."""

from dataclasses import dataclass

from tests.reference.objects import Object, annotations, controller, field, key, name, namespace
from tests.reference.snapshot import Snapshot
from tests.support.builders import CAPACITY, MAX_SIZE, MIN_SIZE


@dataclass(frozen=True)
class Group:
    deployment: Object
    machine_sets: list[Object]
    machines: list[Object]
    min_size: int
    max_size: int

    @property
    def size(self) -> int:
        return self.deployment["spec"]["replicas"]

    @property
    def node_names(self) -> list[str]:
        return [node for machine in self.machines if (node := field(machine, "status", "nodeRef", "name"))]

    @property
    def is_rolling_out(self) -> bool:
        def has_machines(machine_set: Object) -> bool:
            return bool(field(machine_set, "spec", "replicas") or field(machine_set, "status", "replicas"))

        return sum(map(has_machines, self.machine_sets)) > 1

    def declared(self, aspect: str) -> str:
        return annotations(self.deployment).get(CAPACITY + aspect, "")

    def declared_pairs(self, aspect: str) -> dict[str, str]:
        return dict(entry.split("=", 1) for entry in self.declared(aspect).split(",") if "=" in entry)


def groups(cluster: Snapshot) -> dict[str, Group]:
    found = {}
    for deployment in cluster.all("MachineDeployment"):
        bounds = [annotations(deployment).get(bound, "0") for bound in (MIN_SIZE, MAX_SIZE)]
        if all(bound.isdigit() for bound in bounds) and int(bounds[1]) >= max(1, int(bounds[0])):
            machine_sets = _owned(cluster, "MachineSet", deployment)
            machines = [machine for owner in machine_sets for machine in _owned(cluster, "Machine", owner)]
            found[f"MachineDeployment/{key(deployment)}"] = Group(deployment, machine_sets, machines, *map(int, bounds))
    return found


def _owned(cluster: Snapshot, kind: str, owner: Object) -> list[Object]:
    return [
        obj
        for obj in cluster.all(kind)
        if namespace(obj) == namespace(owner) and controller(obj).get("name") == name(owner)
    ]
