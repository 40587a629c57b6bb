"""How many volumes each CSI driver can attach to a node. In-tree volumes migrated to CSI are not stated here."""

from collections.abc import Iterator

from tests.reference import claims
from tests.reference.objects import Object, field, items, key, name
from tests.reference.snapshot import Snapshot


def _handle(volume: Object | None, driver: str) -> str | None:
    source = field(volume or {}, "spec", "csi", default={})
    return source["volumeHandle"] if source.get("driver") == driver else None


def _volumes_of(cluster: Snapshot, pod: Object, driver: str) -> set[str]:
    """A claim with no volume yet counts as one of its class's provisioner."""
    found = set()
    for claim in claims.of(cluster, pod):
        if volume := claims.volume_of(cluster, claim):
            found.add(_handle(volume, driver))
        elif claims.class_of(cluster, claim).get("provisioner") == driver:
            found.add(f"claim {key(claim)}")
    return found - {None}


def _attached(cluster: Snapshot, node: Object, driver: str) -> set[str]:
    return {
        _handle(cluster.get("PersistentVolume", field(attachment, "spec", "source", "persistentVolumeName")), driver)
        for attachment in cluster.all("VolumeAttachment")
        if attachment["spec"]["nodeName"] == name(node) and attachment["spec"]["attacher"] == driver
    } - {None}


def check(cluster: Snapshot, pod: Object, node: Object) -> Iterator[str]:
    for driver in items(cluster.get("CSINode", name(node)) or {}, "spec", "drivers"):
        limit, wanted = field(driver, "allocatable", "count"), _volumes_of(cluster, pod, driver["name"])
        if limit is None or not wanted:
            continue
        in_use = set().union(*(_volumes_of(cluster, other, driver["name"]) for other in cluster.pods_on(node)))
        # A volume that is attached but in no pod's use counts twice if this pod wants it.
        new, present = wanted - in_use, in_use | _attached(cluster, node, driver["name"])
        if new and len(present) + len(new) > limit:
            yield "node(s) exceed max volume count"
            return
