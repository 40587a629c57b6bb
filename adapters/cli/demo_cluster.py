"""The example of `kscale demo`: a small shop on Cluster API, on the day of a sale."""

from collections.abc import Sequence
from typing import Any

Object = dict[str, Any]

_CAPI = "cluster.x-k8s.io"
_CREATED = "2026-01-05T09:00:00Z"
_NOW = "2026-01-12T09:00:00Z"
_ZONE = "topology.kubernetes.io/zone"
_GPU = "nvidia.com/gpu"

# Cores, GiB, GPUs and dollars an hour.
_INSTANCE_TYPES = {
    "m6i.xlarge": (4, 16, 0, 0.192),
    "r6i.2xlarge": (8, 64, 0, 0.504),
    "c6i.2xlarge": (8, 16, 0, 0.34),
    "g5.xlarge": (4, 16, 1, 1.006),
}


def demo_cluster() -> list[Object]:
    groups = [
        *_group("general-a", "m6i.xlarge", "us-east-1a", size=3),
        *_group("general-b", "m6i.xlarge", "us-east-1b", size=3),
        *_group("memory", "r6i.2xlarge", "us-east-1a", size=3, dedicated=True),
        *_group("batch", "c6i.2xlarge", "us-east-1b", size=3, dedicated=True),
        *_group("gpu", "g5.xlarge", "us-east-1a", size=0, dedicated=True),
    ]
    nodes = [item["metadata"]["name"] for item in groups if item["kind"] == "Node"]
    busy = ["general-a-1", "general-a-2", "general-a-3", "general-b-1", "general-b-3"]
    by_zone = {"topologyKey": _ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    spread = [{**by_zone, "labelSelector": {"matchLabels": {"app": "storefront"}}}]
    pinned = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}
    return [
        *groups,
        *(_object("v1", "Namespace", name) for name in ("kube-system", "shop", "data", "ml")),
        *_workload(
            "DaemonSet", "kube-system/log-agent", "100m", "128Mi", on=nodes, tolerations=[{"operator": "Exists"}]
        ),
        *_workload(
            "Deployment", "shop/storefront", "1500m", "3Gi", on=busy, pending=7, topologySpreadConstraints=spread
        ),
        *_workload("Deployment", "shop/checkout", "1", "2Gi", on=busy, pending=2),
        *_workload("Deployment", "shop/mailer", "250m", "512Mi", on=["general-b-2"]),
        *_workload("Deployment", "ml/recommender", "2", "8Gi", pending=1, pool="gpu", gpus=1),
        *_workload("StatefulSet", "data/cache", "2", "40Gi", on=["memory-1"], pool="memory"),
        *_workload("StatefulSet", "data/ledger", "1", "8Gi", on=["memory-2"], pool="memory"),
        *_workload("Deployment", "data/search", "1", "6Gi", on=["memory-3", "memory-3"], pool="memory"),
        *_workload("StatefulSet", "data/warehouse", "12", "96Gi", pending=1, pool="memory"),
        *_workload("Job", "data/backup", "1", "2Gi", on=["batch-1"], pool="batch", annotations=pinned),
        *_workload("Job", "data/reindex", "2", "2Gi", on=["batch-2"], pool="batch"),
        _spent_budget("data", "ledger"),
    ]


def _object(
    api_version: str, kind: str, name: str, namespace: str = "", owner: Object | None = None, **fields: Any
) -> Object:
    metadata: Object = {"name": name, "uid": f"{kind.lower()}-{name}", "creationTimestamp": _CREATED}
    metadata |= {key: fields.pop(key) for key in ("labels", "annotations") if key in fields}
    if namespace:
        metadata["namespace"] = namespace
    if owner:
        identity = {key: owner["metadata"][key] for key in ("name", "uid")}
        reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], **identity, "controller": True}
        metadata["ownerReferences"] = [reference]
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _group(name: str, instance_type: str, zone: str, *, size: int, dedicated: bool = False) -> list[Object]:
    cores, memory_gib, gpus, price = _INSTANCE_TYPES[instance_type]
    labels = {"node.kubernetes.io/instance-type": instance_type, _ZONE: zone, **({"pool": name} if dedicated else {})}
    taints = [{"key": "pool", "value": name, "effect": "NoSchedule"}] if dedicated else []
    capacity = {"cpu": str(cores), "memory": f"{memory_gib}Gi"}
    declared = capacity | {"labels": ",".join(f"{key}={value}" for key, value in labels.items())}
    if gpus:
        declared |= {"gpu-type": _GPU, "gpu-count": str(gpus)}
    annotations = {
        f"{_CAPI}/cluster-api-autoscaler-node-group-min-size": str(min(size, 1)),
        f"{_CAPI}/cluster-api-autoscaler-node-group-max-size": "10",
        "kscale.dev/hourly-price": str(price),
        **{f"capacity.cluster-autoscaler.kubernetes.io/{key}": value for key, value in declared.items()},
    }
    spec = {"clusterName": "demo", "replicas": size, "template": {"spec": {"taints": taints}}}
    deployment = _object(f"{_CAPI}/v1beta2", "MachineDeployment", name, "demo", annotations=annotations, spec=spec)
    machine_set = _object(f"{_CAPI}/v1beta2", "MachineSet", f"{name}-v1", "demo", deployment, spec=spec)
    objects = [deployment, machine_set]
    for number in range(1, size + 1):
        objects += _machine_and_node(f"{name}-{number}", machine_set, labels, taints, capacity | {"pods": "110"})
    return objects


def _machine_and_node(
    name: str, machine_set: Object, labels: Object, taints: list[Object], capacity: Object
) -> list[Object]:
    identity = {"providerID": f"demo:///{name}"}
    joined = {"phase": "Running", "nodeRef": {"name": name}}
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": _NOW, "lastTransitionTime": _CREATED}
    labels = labels | {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    status = {"capacity": capacity, "allocatable": capacity, "conditions": [ready]}
    return [
        _object(f"{_CAPI}/v1beta2", "Machine", name, "demo", machine_set, spec=identity, status=joined),
        _object("v1", "Node", name, labels=labels, spec={**identity, "taints": taints}, status=status),
    ]


def _workload(
    kind: str,
    full_name: str,
    cpu: str,
    memory: str,
    *,
    on: Sequence[str] = (),
    pending: int = 0,
    pool: str | None = None,
    gpus: int = 0,
    annotations: Object | None = None,
    **pod_spec: Any,
) -> list[Object]:
    namespace, name = full_name.split("/")
    devices = {_GPU: str(gpus)} if gpus else {}
    resources = {"requests": {"cpu": cpu, "memory": memory, **devices}, "limits": devices}
    pod_spec["containers"] = [{"name": name, "image": f"example.com/{name}", "resources": resources}]
    if pool:
        pod_spec |= {"nodeSelector": {"pool": pool}, "tolerations": [{"key": "pool", "value": pool}]}
    places = [*on, *[None] * pending]
    metadata: Object = {"labels": {"app": name}, "annotations": annotations or {}}
    size = {"DaemonSet": {}, "Job": {"parallelism": len(places)}}.get(kind, {"replicas": len(places)})
    spec = {"selector": {"matchLabels": {"app": name}}, "template": {"metadata": metadata, "spec": pod_spec}, **size}
    owners = [_object("batch/v1" if kind == "Job" else "apps/v1", kind, name, namespace, spec=spec)]
    if kind == "Deployment":
        metadata["labels"]["pod-template-hash"] = "7d9f8"
        owners.append(_object("apps/v1", "ReplicaSet", f"{name}-7d9f8", namespace, owners[0], spec=spec))
    pods = [
        _object("v1", "Pod", f"{name}-{index}", namespace, owners[-1], **metadata, **_placed(pod_spec, node))
        for index, node in enumerate(places)
    ]
    return owners + pods


def _placed(spec: Object, node: str | None) -> Object:
    if node is None:
        unschedulable = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
        return {"spec": spec, "status": {"phase": "Pending", "conditions": [unschedulable]}}
    running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    return {"spec": spec | {"nodeName": node}, "status": running}


def _spent_budget(namespace: str, app: str) -> Object:
    spec = {"selector": {"matchLabels": {"app": app}}, "minAvailable": 1}
    status = {"disruptionsAllowed": 0, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1}
    return _object("policy/v1", "PodDisruptionBudget", app, namespace, spec=spec, status=status)
