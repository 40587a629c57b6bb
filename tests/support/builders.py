"""Kubernetes objects as dicts, with defaults for everything that a test does not care about.

    objects = [
        *group("general", nodes=["n1", "n2"], max_size=5),
        *workload("web", on=["n1"], pending=3, cpu="2", nodeSelector={"pool": "general"}),
        budget("web", allowed=1),
    ]

Builders of several objects return a list. Keywords in camelCase go into the `spec` as they are.
"""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

Object = dict[str, Any]
Strings = Mapping[str, str]

CREATED = "2026-01-05T09:00:00Z"
# Every node's last heartbeat, and so "now" for an offline plan: a week after everything was created.
NOW = "2026-01-12T09:00:00Z"

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
GPU = "nvidia.com/gpu"
CSI_DRIVER = "disk.csi.example.com"
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
SAFE_TO_EVICT_LOCAL_VOLUMES = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
SCALE_DOWN_DISABLED = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
MIN_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"
MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
CAPACITY = "capacity.cluster-autoscaler.kubernetes.io/"
BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
PRICE = "kscale.dev/hourly-price"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def resource(
    api_version: str,
    kind: str,
    name: str,
    *,
    namespace: str | None = None,
    labels: Strings | None = None,
    annotations: Strings | None = None,
    owner: Object | None = None,
    created: str = CREATED,
    **body: Any,
) -> Object:
    """Any object that exists in a cluster. It shares no dict with its arguments, so a test may edit it."""
    metadata: Object = {
        "name": name,
        "uid": "-".join(filter(None, [kind.lower(), namespace, name])),
        "creationTimestamp": created,
        "labels": dict(labels or {}),
        "annotations": dict(annotations or {}),
    }
    if namespace:
        metadata["namespace"] = namespace
    if owner:
        identity = {key: owner["metadata"][key] for key in ("name", "uid")}
        metadata["ownerReferences"] = [
            {"apiVersion": owner["apiVersion"], "kind": owner["kind"], **identity, "controller": True}
        ]
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **deepcopy(body)}


def namespace(name: str, labels: Strings | None = None) -> Object:
    return resource("v1", "Namespace", name, labels={"kubernetes.io/metadata.name": name, **(labels or {})})


def taint(key: str, value: str = "", effect: str = "NoSchedule") -> Object:
    return {"key": key, "effect": effect, **({"value": value} if value else {})}


def requirement(key: str, operator: str, *values: str) -> Object:
    return {"key": key, "operator": operator, **({"values": list(values)} if values else {})}


def node_selector(*requirements: Object) -> Object:
    """One term that needs all of `requirements`."""
    return {"nodeSelectorTerms": [{"matchExpressions": list(requirements)}]}


def pod_affinity(app: str, key: str = HOSTNAME, *, anti: bool = False) -> Object:
    """The `affinity` of a pod that must run beside the pods of `app`, or away from them."""
    term = {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}
    return {"podAntiAffinity" if anti else "podAffinity": {REQUIRED: [term]}}


def spread(app: str, key: str = ZONE, *, max_skew: int = 1, **options: Any) -> Object:
    """One of a pod's `topologySpreadConstraints`."""
    selector = {"matchLabels": {"app": app}}
    return {
        "labelSelector": selector,
        "topologyKey": key,
        "maxSkew": max_skew,
        "whenUnsatisfiable": "DoNotSchedule",
        **options,
    }


def node(
    name: str,
    *,
    cpu: str = "4",
    memory: str = "16Gi",
    resources: Strings | None = None,
    zone: str | None = None,
    labels: Strings | None = None,
    annotations: Strings | None = None,
    ready: bool = True,
    created: str = CREATED,
    **spec: Any,
) -> Object:
    capacity = {"cpu": cpu, "memory": memory, "pods": "110", **(resources or {})}
    standard_labels = {HOSTNAME: name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    condition = {"type": "Ready", "status": str(ready), "lastHeartbeatTime": NOW, "lastTransitionTime": created}
    return resource(
        "v1",
        "Node",
        name,
        labels={**standard_labels, **({ZONE: zone} if zone else {}), **(labels or {})},
        annotations=annotations,
        created=created,
        spec=spec,
        status={"capacity": capacity, "allocatable": dict(capacity), "conditions": [condition]},
    )


def container(name: str = "main", requests: Strings | None = None, **fields: Any) -> Object:
    requests = dict(requests or {})
    # The API server insists on an equal limit for whatever cannot be overcommitted.
    limits = {key: amount for key, amount in requests.items() if "/" in key or key.startswith("hugepages-")}
    resources = {"requests": requests, **({"limits": limits} if limits else {})}
    return {"name": name, "image": "registry.example.com/app:v1", "resources": resources, **fields}


def pod_spec(
    *,
    cpu: str = "100m",
    memory: str = "64Mi",
    requests: Strings | None = None,
    host_port: int | None = None,
    claims: Iterable[str] = (),
    **spec: Any,
) -> Object:
    ports = {"ports": [{"containerPort": host_port, "hostPort": host_port}]} if host_port else {}
    spec = {"containers": [container("main", {"cpu": cpu, "memory": memory, **(requests or {})}, **ports)], **spec}
    if mounts := [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]:
        spec["volumes"] = [*spec.get("volumes", []), *mounts]
    return spec


def pod(
    name: str,
    *,
    node: str | None = None,
    namespace: str = "default",
    labels: Strings | None = None,
    annotations: Strings | None = None,
    owner: Object | None = None,
    ready: bool = True,
    created: str = CREATED,
    **spec: Any,
) -> Object:
    """Running on `node`, or else pending. Other keywords are those of `pod_spec`."""
    if node:
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": str(ready)}]}
    else:
        unschedulable = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
        status = {"phase": "Pending", "conditions": [unschedulable]}
    return resource(
        "v1",
        "Pod",
        name,
        namespace=namespace,
        labels=labels,
        annotations=annotations,
        owner=owner,
        created=created,
        spec={**pod_spec(**spec), **({"nodeName": node} if node else {})},
        status=status,
    )


def workload(
    name: str,
    *,
    on: Iterable[str] = (),
    pending: int = 0,
    kind: str = "ReplicaSet",
    namespace: str = "default",
    labels: Strings | None = None,
    annotations: Strings | None = None,
    **spec: Any,
) -> list[Object]:
    """A controller, then its pods NAME-0, NAME-1…: one on each node of `on`, then the pending ones.

    The pods are labelled `app=NAME`. `kind` may also be StatefulSet, DaemonSet or Job.
    """
    places = [*on, *[None] * pending]
    labels = {"app": name, **(labels or {})}
    template = {"metadata": {"labels": labels, "annotations": dict(annotations or {})}, "spec": pod_spec(**spec)}
    size = {"DaemonSet": {}, "Job": {"parallelism": len(places)}}.get(kind, {"replicas": len(places)})
    controller = resource(
        "batch/v1" if kind == "Job" else "apps/v1",
        kind,
        name,
        namespace=namespace,
        spec={"selector": {"matchLabels": {"app": name}}, "template": template, **size},
    )
    shared = {"namespace": namespace, "labels": labels, "annotations": annotations, "owner": controller, **spec}
    return [controller, *(pod(f"{name}-{index}", node=place, **shared) for index, place in enumerate(places))]


def manifest(name: str, *, replicas: int = 1, kind: str = "Deployment", **workload_options: Any) -> Object:
    """A workload that was never applied, and so stands for its pending pods."""
    controller = workload(name, kind=kind, pending=replicas, **workload_options)[0]
    del controller["metadata"]["uid"], controller["metadata"]["creationTimestamp"]
    return controller


def budget(name: str, *, allowed: int, app: str | None = None, namespace: str = "default", **spec: Any) -> Object:
    """A PodDisruptionBudget for the pods of `app` (by default its own name) that allows `allowed` disruptions now."""
    return resource(
        "policy/v1",
        "PodDisruptionBudget",
        name,
        namespace=namespace,
        spec={"selector": {"matchLabels": {"app": app or name}}, "minAvailable": 1, **spec},
        status={
            "disruptionsAllowed": allowed,
            "currentHealthy": 1 + allowed,
            "desiredHealthy": 1,
            "expectedPods": 1 + allowed,
        },
    )


def storage_class(name: str, *, provisioner: str = CSI_DRIVER, late: bool = True, **fields: Any) -> Object:
    mode = "WaitForFirstConsumer" if late else "Immediate"
    return resource(
        "storage.k8s.io/v1", "StorageClass", name, provisioner=provisioner, volumeBindingMode=mode, **fields
    )


def claim(
    name: str,
    *,
    volume: str | None = None,
    storage_class: str = "standard",
    size: str = "10Gi",
    access: str = "ReadWriteOnce",
    namespace: str = "default",
    **spec: Any,
) -> Object:
    """Bound to `volume`, or else waiting for one."""
    return resource(
        "v1",
        "PersistentVolumeClaim",
        name,
        namespace=namespace,
        annotations={BIND_COMPLETED: "yes"} if volume else None,
        spec={
            "accessModes": [access],
            "resources": {"requests": {"storage": size}},
            "storageClassName": storage_class,
            **({"volumeName": volume} if volume else {}),
            **spec,
        },
        status={"phase": "Bound" if volume else "Pending"},
    )


def volume(
    name: str,
    *,
    claim: str | None = None,
    zone: str | None = None,
    node: str | None = None,
    storage_class: str = "standard",
    size: str = "10Gi",
    access: str = "ReadWriteOnce",
    namespace: str = "default",
    labels: Strings | None = None,
    **spec: Any,
) -> Object:
    """A local disk of `node`, or else a CSI volume, in `zone` if given. Available unless bound to `claim`."""
    source = {"local": {"path": f"/mnt/{name}"}} if node else {"csi": {"driver": CSI_DRIVER, "volumeHandle": name}}
    if node or zone:
        where = requirement(HOSTNAME, "In", node) if node else requirement(ZONE, "In", str(zone))
        spec = {"nodeAffinity": {"required": node_selector(where)}, **spec}
    if claim:
        spec = {"claimRef": {"namespace": namespace, "name": claim}, **spec}
    return resource(
        "v1",
        "PersistentVolume",
        name,
        labels=labels,
        spec={"accessModes": [access], "capacity": {"storage": size}, "storageClassName": storage_class}
        | source
        | spec,
        status={"phase": "Bound" if claim else "Available"},
    )


def provisioned(claim: Object, storage_class: Object) -> Object:
    """The volume that the driver of `storage_class` would make for `claim`."""
    name, namespace = claim["metadata"]["name"], claim["metadata"]["namespace"]
    handle = f"provisioned-{namespace}-{name}"
    return volume(
        handle,
        claim=name,
        namespace=namespace,
        storage_class=storage_class["metadata"]["name"],
        size=claim["spec"]["resources"]["requests"]["storage"],
        csi={"driver": storage_class["provisioner"], "volumeHandle": handle},
    )


def csi_node(name: str, *, attach_limit: int | None = None, driver: str = CSI_DRIVER) -> Object:
    limit = {} if attach_limit is None else {"allocatable": {"count": attach_limit}}
    return resource("storage.k8s.io/v1", "CSINode", name, spec={"drivers": [{"name": driver, "nodeID": name, **limit}]})


def group_id(name: str) -> str:
    """What a plan calls the `group` of this name."""
    return f"MachineDeployment/default/{name}"


def group(
    name: str,
    *,
    nodes: Iterable[str] = (),
    upcoming: int = 0,
    min_size: int = 0,
    max_size: int = 100,
    cpu: str = "4",
    memory: str = "16Gi",
    gpus: int = 0,
    zone: str | None = None,
    labels: Strings | None = None,
    taints: Iterable[Object] = (),
    price: float | None = None,
    annotations: Strings | None = None,
    version: str = "v1beta2",
) -> list[Object]:
    """A MachineDeployment, its MachineSet, a Machine and Node for each of `nodes`, and `upcoming` Machines with none.

    The group declares its nodes' shape, so it can grow from zero. They are labelled `pool=NAME`.
    """
    nodes, taints = list(nodes), list(taints)
    labels = {"pool": name, **({ZONE: zone} if zone else {}), **(labels or {})}
    declared = {
        "cpu": cpu,
        "memory": memory,
        "labels": ",".join(f"{key}={value}" for key, value in labels.items()),
        **({"taints": ",".join(map(taint_text, taints))} if taints else {}),
        **({"gpu-type": GPU, "gpu-count": str(gpus)} if gpus else {}),
    }
    annotations = {
        MIN_SIZE: str(min_size),
        MAX_SIZE: str(max_size),
        **{CAPACITY + key: value for key, value in declared.items()},
        **({} if price is None else {PRICE: str(price)}),
        **(annotations or {}),
    }
    deployment, machine_set = _machine_owners(name, len(nodes) + upcoming, annotations, version)
    objects = [deployment, machine_set]
    for node_name in nodes:
        shape = {"cpu": cpu, "memory": memory, "resources": {GPU: str(gpus)} if gpus else {}}
        objects += join(machine_set, node(node_name, labels=labels, taints=taints, **shape))
    return objects + [machine(f"{name}-upcoming-{index}", machine_set, created=NOW) for index in range(upcoming)]


def machine(name: str, machine_set: Object, *, created: str = CREATED) -> Object:
    """A Machine that has no Node yet."""
    template = machine_set["spec"]["template"]
    return resource(
        machine_set["apiVersion"],
        "Machine",
        name,
        namespace=machine_set["metadata"]["namespace"],
        labels=template["metadata"]["labels"],
        owner=machine_set,
        created=created,
        spec=template["spec"],
        status={"phase": "Provisioning"},
    )


def join(machine_set: Object, node: Object) -> list[Object]:
    """A running Machine of `machine_set`, and a copy of `node` as its Node. Replica counts are left to the caller."""
    name = node["metadata"]["name"]
    its_machine, node = machine(name, machine_set), deepcopy(node)
    its_machine["spec"]["providerID"] = node["spec"]["providerID"] = f"demo:///{name}"
    its_machine["status"] = {"phase": "Running", "nodeRef": {"name": name}}
    node["metadata"]["annotations"] |= {
        "cluster.x-k8s.io/machine": name,
        "cluster.x-k8s.io/cluster-namespace": machine_set["metadata"]["namespace"],
    }
    return [its_machine, node]


def _machine_owners(name: str, replicas: int, annotations: Strings, version: str) -> tuple[Object, Object]:
    labels = {"cluster.x-k8s.io/cluster-name": "demo", "cluster.x-k8s.io/deployment-name": name}
    infrastructure = "infrastructure.cluster.x-k8s.io"
    api = {"apiGroup": infrastructure} if version == "v1beta2" else {"apiVersion": f"{infrastructure}/{version}"}
    machine_spec = {
        "clusterName": "demo",
        "bootstrap": {"dataSecretName": "bootstrap"},
        "infrastructureRef": {**api, "kind": "DemoMachineTemplate", "name": name},
    }
    shared: Object = {
        "namespace": "default",
        "labels": labels,
        "spec": {
            "clusterName": "demo",
            "replicas": replicas,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": machine_spec},
        },
        "status": {"replicas": replicas},
    }
    api_version = f"cluster.x-k8s.io/{version}"
    deployment = resource(api_version, "MachineDeployment", name, annotations=annotations, **shared)
    revision = {"machinedeployment.clusters.x-k8s.io/revision": "1"}
    machine_set = resource(api_version, "MachineSet", f"{name}-rev1", annotations=revision, owner=deployment, **shared)
    return deployment, machine_set


def taint_text(taint: Object) -> str:
    value = f"={taint['value']}" if taint.get("value") else ""
    return f"{taint['key']}{value}:{taint['effect']}"
