"""A pod's claims, and the states of a claim that keep the pod off every node."""

from tests.reference.objects import Object, annotations, controller, field, is_terminating, items, key, name, namespace
from tests.reference.snapshot import Snapshot
from tests.support.builders import BIND_COMPLETED


def named_claims(pod: Object) -> list[str]:
    """Without those of ephemeral volumes, which some rules overlook."""
    volumes = items(pod, "spec", "volumes")
    return [volume["persistentVolumeClaim"]["claimName"] for volume in volumes if "persistentVolumeClaim" in volume]


def _claim_names(pod: Object) -> list[str]:
    return [
        f"{name(pod)}-{volume['name']}" if "ephemeral" in volume else volume["persistentVolumeClaim"]["claimName"]
        for volume in items(pod, "spec", "volumes")
        if "ephemeral" in volume or "persistentVolumeClaim" in volume
    ]


def find(cluster: Snapshot, pod: Object, claim_name: str) -> Object | None:
    return cluster.get("PersistentVolumeClaim", claim_name, namespace(pod))


def of(cluster: Snapshot, pod: Object) -> list[Object]:
    return [claim for claim_name in _claim_names(pod) if (claim := find(cluster, pod, claim_name))]


def volume_name(claim: Object) -> str:
    return field(claim, "spec", "volumeName", default="")


def volume_of(cluster: Snapshot, claim: Object) -> Object | None:
    return cluster.get("PersistentVolume", volume_name(claim))


def class_name(claim_or_volume: Object) -> str:
    stated = field(claim_or_volume, "spec", "storageClassName", default="")
    return annotations(claim_or_volume).get("volume.beta.kubernetes.io/storage-class", stated)


def class_of(cluster: Snapshot, claim: Object) -> Object:
    return cluster.get("StorageClass", class_name(claim)) or {}


def is_bound(claim: Object) -> bool:
    return bool(volume_name(claim)) and BIND_COMPLETED in annotations(claim)


def _waits_for_pod(cluster: Snapshot, claim: Object) -> bool:
    return not volume_name(claim) and class_of(cluster, claim).get("volumeBindingMode") == "WaitForFirstConsumer"


def refusal(cluster: Snapshot, pod: Object) -> str | None:
    for claim_name in named_claims(pod):
        if find(cluster, pod, claim_name) is None:
            return f'persistentvolumeclaim "{claim_name}" not found'
    for claim_name in _claim_names(pod):
        claim = find(cluster, pod, claim_name)
        if claim is None:
            return f'waiting for ephemeral volume controller to create the persistentvolumeclaim "{claim_name}"'
        if field(claim, "status", "phase") == "Lost":
            return f'persistentvolumeclaim "{claim_name}" bound to non-existent persistentvolume "{volume_name(claim)}"'
        if is_terminating(claim):
            return f'persistentvolumeclaim "{claim_name}" is being deleted'
        if claim_name not in named_claims(pod) and controller(claim).get("uid") != pod["metadata"].get("uid"):
            return f"PVC {key(claim)} was not created for pod {key(pod)} (pod is not owner)"
    if not all(is_bound(claim) or _waits_for_pod(cluster, claim) for claim in of(cluster, pod)):
        return "pod has unbound immediate PersistentVolumeClaims"
    for claim in of(cluster, pod):
        if name(claim) in named_claims(pod) and is_bound(claim) and volume_of(cluster, claim) is None:
            return f'persistentvolume "{volume_name(claim)}" not found'
    return None
