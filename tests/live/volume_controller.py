"""Stands in for the volume controller and the provisioners, which the scheduler waits for before it binds a pod."""

from tests.live import loading
from tests.live.api import Api
from tests.reference import claims
from tests.reference.objects import Object, annotations, field, key, name
from tests.support import builders


def complete_bindings(api: Api) -> None:
    """Binds each claim for which the scheduler has reserved a volume or selected a node."""
    volumes = api.list("v1", "PersistentVolume")
    reserved = {
        key({"metadata": holder}): name(each) for each in volumes if (holder := field(each, "spec", "claimRef"))
    }
    for claim in api.list("v1", "PersistentVolumeClaim"):
        if claims.is_bound(claim):
            continue
        if key(claim) in reserved:
            _bind(api, claim, reserved[key(claim)])
        elif builders.SELECTED_NODE in annotations(claim):
            _bind(api, claim, _provision(api, claim))


def _provision(api: Api, claim: Object) -> str:
    storage_class = api.get(builders.storage_class(claims.class_name(claim)))
    return name(loading.create(api, builders.provisioned(claim, storage_class)))


def _bind(api: Api, claim: Object, volume: str) -> None:
    completed = {"annotations": {builders.BIND_COMPLETED: "yes"}}
    api.patch_status(builders.volume(volume), {"phase": "Bound"})
    api.patch_status(claim, {"phase": "Bound"})
    api.patch(claim, {"metadata": completed, "spec": {"volumeName": volume}})
