"""Volumes that two pods cannot share: inline disks on one node, and ReadWriteOncePod claims anywhere."""

from collections.abc import Iterator

from tests.reference import claims
from tests.reference.objects import Object, items, namespace
from tests.reference.snapshot import Snapshot

_DISK_IDENTITY = {
    "awsElasticBlockStore": ("volumeID",),
    "gcePersistentDisk": ("pdName",),
    "iscsi": ("iqn",),
    "rbd": ("pool", "image"),
}


def _clash(kind: str, one: Object, another: Object) -> bool:
    same_disk = all(one.get(part) == another.get(part) for part in _DISK_IDENTITY[kind])
    if kind == "rbd":
        same_disk = same_disk and not set(one["monitors"]).isdisjoint(another["monitors"])
    shareable = kind != "awsElasticBlockStore" and one.get("readOnly") and another.get("readOnly")
    return same_disk and not shareable


def _exclusive_claims_in_use(cluster: Snapshot, pod: Object) -> int:
    exclusive = {
        name
        for name in claims.named_claims(pod)
        if "ReadWriteOncePod" in claims.find(cluster, pod, name)["spec"]["accessModes"]
    }

    def used_by(other: Object) -> set[str]:
        return exclusive.intersection(claims.named_claims(other)) if namespace(other) == namespace(pod) else set()

    # The scheduler takes a claim to have one user at most, so supposing any one of them evicted frees it.
    in_use = {name for name in exclusive for other, _ in cluster.actual.placed_pods() if name in used_by(other)}
    return len(in_use) + sum(change * len(used_by(other)) for other, change in cluster.supposed)


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    if any(
        _clash(kind, mine[kind], theirs[kind])
        for mine in items(pod, "spec", "volumes")
        for kind in _DISK_IDENTITY.keys() & mine.keys()
        for other in cluster.pods_on(node)
        for theirs in items(other, "spec", "volumes")
        if kind in theirs
    ):
        yield "node(s) had no available disk"
    elif _exclusive_claims_in_use(cluster, pod) > 0:
        yield (
            "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode "
            "already in-use by another pod"
        )
