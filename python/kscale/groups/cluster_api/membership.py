"""A group's machines: who owns them, how many are wanted, and whether they are being replaced."""

from collections.abc import Sequence

from kscale.groups.cluster_api.annotations import REVISION
from kscale.groups.cluster_api.schemas import Scalable
from kscale.groups.spec import MachineOwner, Members


def members(group: Scalable, machine_sets: Sequence[Scalable]) -> Members:
    owners = machine_sets if group.kind == "MachineDeployment" else [group]
    outdated = {machine_set.id for machine_set in _outdated(machine_sets)}
    return Members(
        machine_owners=[
            MachineOwner(owner.kind, owner.metadata.namespace, owner.metadata.name, owner.id in outdated)
            for owner in owners
        ],
        provider_ids=group.spec.provider_ids,
    )


def target(group: Scalable, machine_sets: Sequence[Scalable], least: int, most: int) -> int:
    """A manifest without `replicas` gets what Cluster API would give it: the present size, within the bounds."""
    if group.spec.replicas is not None:
        return group.spec.replicas
    present = sum(machine_set.spec.replicas or 0 for machine_set in machine_sets) + len(group.spec.provider_ids)
    return min(max(present, least), most)


def is_rolling_out(machine_sets: Sequence[Scalable]) -> bool:
    return any(machine_set.spec.replicas or machine_set.machine_count for machine_set in _outdated(machine_sets))


def _outdated(machine_sets: Sequence[Scalable]) -> list[Scalable]:
    newest = max(map(_revision, machine_sets), default=0)
    return [machine_set for machine_set in machine_sets if _revision(machine_set) < newest]


def _revision(machine_set: Scalable) -> int:
    try:
        return int(machine_set.metadata.annotations.get(REVISION, ""))
    except ValueError:
        return 0
