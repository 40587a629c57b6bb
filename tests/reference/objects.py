"""Reading the fields that several rules need."""

from typing import Any

Object = dict[str, Any]


def field(value: Any, *path: str, default: Any = None) -> Any:
    """The value at `path`. To Kubernetes a null field and an absent one are the same."""
    for step in path:
        value = value.get(step)
        if value is None:
            return default
    return value


def items(value: Object, *path: str) -> list[Any]:
    return field(value, *path, default=[])


def name(obj: Object) -> str:
    return obj["metadata"]["name"]


def namespace(obj: Object) -> str:
    return obj["metadata"].get("namespace", "")


def key(obj: Object) -> str:
    return f"{namespace(obj)}/{name(obj)}"


def labels(obj: Object) -> dict[str, str]:
    return field(obj, "metadata", "labels", default={})


def annotations(obj: Object) -> dict[str, str]:
    return field(obj, "metadata", "annotations", default={})


def controller(obj: Object) -> Object:
    """The controlling owner's reference; empty if there is none."""
    return next((owner for owner in items(obj, "metadata", "ownerReferences") if owner.get("controller")), {})


def is_terminating(obj: Object) -> bool:
    return field(obj, "metadata", "deletionTimestamp") is not None


def condition(obj: Object, kind: str) -> Object:
    return next((entry for entry in items(obj, "status", "conditions") if entry["type"] == kind), {})


def is_ready(obj: Object) -> bool:
    return condition(obj, "Ready").get("status") == "True"


def node_name(pod: Object) -> str:
    return field(pod, "spec", "nodeName", default="")


def priority(pod: Object) -> int:
    return field(pod, "spec", "priority", default=0)


def may_preempt(pod: Object) -> bool:
    return field(pod, "spec", "preemptionPolicy") != "Never"


def is_sidecar(init_container: Object) -> bool:
    return init_container.get("restartPolicy") == "Always"


def placed_on(pod: Object, node: str) -> Object:
    return {**pod, "spec": {**pod["spec"], "nodeName": node}}
