"""The ordinary scenarios: steady, burst, shrink and cold. Every draw is part of the output, so their order matters."""

import random
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from benches.generator.boilerplate import (
    BORN,
    CAPI,
    CAPI_NAMESPACE,
    CLUSTER,
    DAEMONS,
    DRIVER,
    HOST,
    NOW,
    POOL,
    REQUIRED,
    RUNNING,
    TOKEN_SOURCES,
    UNSCHEDULABLE,
    ZONE,
    Json,
    owner,
    pod_spec,
)
from benches.generator.pools import POOLS, ZONES, Group, Pool


@dataclass
class Node:
    name: str
    zone: str
    cpu_left: int
    memory_left: int
    gpus_left: int
    misses: int = 0


@dataclass
class Workload:
    name: str
    namespace: str
    kind: str
    cpu: int
    memory: int
    gpus: int
    spec: Json
    labels: dict[str, str]
    uid: str
    annotations: dict[str, str] = field(default_factory=dict)


class Fleet:
    def __init__(self, scenario: str, nodes: int, seed: int) -> None:
        self.scenario, self.size, self.random = scenario, nodes, random.Random(seed)
        self.namespaces = [f"team-{i:03}" for i in range(max(2, nodes // 25))]
        self.daemons = {name: self.daemon(name, *size) for name, size in DAEMONS.items()}
        self.workloads = 0

    def uid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def object(self, api_version: str, kind: str, name: str, namespace: str = "", **body: Any) -> Json:
        meta = {"name": name, "uid": self.uid(), "creationTimestamp": BORN, **body.pop("metadata", {})}
        if namespace:
            meta["namespace"] = namespace
        return {"apiVersion": api_version, "kind": kind, "metadata": meta, **body}

    def objects(self) -> Iterator[Json]:
        for name in [CAPI_NAMESPACE, *self.namespaces]:
            yield self.object("v1", "Namespace", name, metadata={"labels": {"kubernetes.io/metadata.name": name}})
        yield self.object(
            "storage.k8s.io/v1", "StorageClass", "gp3", provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer"
        )
        for daemon in self.daemons.values():
            yield self.controller(daemon, self.size)
        if self.scenario == "cold":
            yield from self.cold_start(4 * self.size)
            return
        for pool in POOLS:
            nodes: dict[str, list[Node]] = {zone: [] for zone in ZONES}
            for group in self.groups(pool):
                yield from self.node_group(group, nodes[group.zone])
            yield from self.fill(pool, nodes)
        yield from self.waiting()

    def waiting(self) -> Iterator[Json]:
        if self.scenario == "burst":
            yield from self.pending(2 * self.size, POOLS)

    def groups(self, pool: Pool) -> list[Group]:
        count = max(1, round(self.size * pool.share / len(ZONES)))
        return [Group(f"{pool.name}-{zone}", pool, zone, count, 3 * count + 10) for zone in ZONES]

    def node_group(self, group: Group, nodes: list[Node]) -> Iterator[Json]:
        name, pool, zone, count = group.name, group.pool, group.zone, group.nodes
        labels = {f"{CAPI}/cluster-name": CLUSTER, f"{CAPI}/deployment-name": name}
        machine = {
            "clusterName": CLUSTER,
            "bootstrap": {"dataSecretName": "bootstrap"},
            "failureDomain": zone,
            "infrastructureRef": {"apiGroup": f"infrastructure.{CAPI}", "kind": "AWSMachineTemplate", "name": name},
        }
        spec = {
            "clusterName": CLUSTER,
            "replicas": count,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": machine},
        }
        status = {"replicas": count, "readyReplicas": count, "availableReplicas": count}
        limits = {
            f"{CAPI}/cluster-api-autoscaler-node-group-min-size": "1",
            f"{CAPI}/cluster-api-autoscaler-node-group-max-size": str(group.max_nodes),
        }
        deployment = self.object(
            f"{CAPI}/v1beta2",
            "MachineDeployment",
            name,
            CAPI_NAMESPACE,
            spec=spec,
            status=status,
            metadata={"labels": labels, "annotations": limits},
        )
        machines = self.object(
            f"{CAPI}/v1beta2",
            "MachineSet",
            f"{name}-7f9cd",
            CAPI_NAMESPACE,
            spec=spec,
            status=status,
            metadata={
                "labels": labels,
                "ownerReferences": [owner(deployment)],
                "annotations": {"machinedeployment.clusters.x-k8s.io/revision": "1"},
            },
        )
        yield from (deployment, machines)
        for i in range(count):
            node_name, provider_id = f"{name}-7f9cd-{i:05}", f"aws:///{zone}/i-{self.random.getrandbits(68):017x}"
            yield self.object(
                f"{CAPI}/v1beta2",
                "Machine",
                node_name,
                CAPI_NAMESPACE,
                metadata={"labels": labels, "ownerReferences": [owner(machines)]},
                spec={**machine, "providerID": provider_id},
                status={"phase": "Running", "nodeRef": {"name": node_name}},
            )
            yield self.node(pool, zone, node_name, provider_id)
            for daemon in self.daemons.values():
                yield self.pod(daemon, f"{daemon.name}-{node_name}", node_name)
            full = self.fullness(pool)
            nodes.append(
                Node(
                    node_name,
                    zone,
                    int((pool.cpu * 1000 - pool.reserved_millicores) * full) - sum(c for c, _ in DAEMONS.values()),
                    int((pool.memory_gib * 1024 - 2048) * full) - sum(m for _, m in DAEMONS.values()),
                    int(pool.gpus * (full + 0.2)),
                )
            )

    def fullness(self, pool: Pool) -> float:
        if self.scenario != "shrink":
            return self.random.uniform(0.88, 0.99)
        return self.random.uniform(0.1, 0.45) if self.random.random() < 0.3 else self.random.uniform(0.6, 0.9)

    def node(self, pool: Pool, zone: str, name: str, provider_id: str) -> Json:
        labels = {
            HOST: name,
            ZONE: zone,
            POOL: pool.name,
            "topology.kubernetes.io/region": "us-east-1",
            "kubernetes.io/arch": "amd64",
            "kubernetes.io/os": "linux",
            "node.kubernetes.io/instance-type": pool.instance_type,
        }
        fixed = {"pods": "110", "ephemeral-storage": "95551679124"}
        if pool.gpus:
            fixed["nvidia.com/gpu"] = str(pool.gpus)
            labels["cluster-api/accelerator"] = "nvidia-a10g"
        spec: Json = {"providerID": provider_id}
        if pool.tainted:
            spec["taints"] = [{"key": "dedicated", "value": pool.name, "effect": "NoSchedule"}]
        conditions = [
            {
                "type": kind,
                "status": str(kind == "Ready"),
                "reason": f"Kubelet{kind}",
                "lastHeartbeatTime": NOW,
                "lastTransitionTime": BORN,
            }
            for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")
        ]
        annotations = {
            f"{CAPI}/machine": name,
            f"{CAPI}/cluster-name": CLUSTER,
            f"{CAPI}/cluster-namespace": CAPI_NAMESPACE,
        }
        return self.object(
            "v1",
            "Node",
            name,
            metadata={"labels": labels, "annotations": annotations},
            spec=spec,
            status={
                "capacity": {"cpu": str(pool.cpu), "memory": f"{pool.memory_gib}Gi", **fixed},
                "allocatable": {
                    "cpu": f"{pool.cpu * 1000 - pool.reserved_millicores}m",
                    "memory": f"{(pool.memory_gib - 2) * 1048576}Ki",
                    **fixed,
                },
                "conditions": conditions,
                "images": [{"names": [f"registry.example.com/{d}:v1"], "sizeBytes": 90_000_000} for d in DAEMONS],
            },
        )

    def daemon(self, name: str, cpu: int, memory: int) -> Workload:
        spec = pod_spec(name, cpu, memory, 0) | {"tolerations": [{"operator": "Exists"}]}
        return Workload(name, "kube-system", "DaemonSet", cpu, memory, 0, spec, {"app": name}, self.uid())

    def workload(self, pool: Pool, replicas: int, cpus: list[int], may_keep_state: bool) -> Workload:
        r = self.random
        self.workloads += 1
        name, cpu = f"app-{self.workloads:06}", r.choice(cpus)
        memory = int(cpu * pool.memory_gib / pool.cpu * r.choice([0.5, 0.75, 1, 1, 1.25, 1.5])) // 16 * 16 + 16
        gpus = int(bool(pool.gpus) and r.random() < 0.3)
        spec, own = pod_spec(name, cpu, memory, gpus), {"matchLabels": {"app": name}}
        if pool.tainted or r.random() < 0.3:
            spec["nodeSelector"] = {POOL: pool.name}
        if pool.tainted:
            spec["tolerations"].append(
                {"key": "dedicated", "operator": "Equal", "value": pool.name, "effect": "NoSchedule"}
            )
        if r.random() < 0.2:
            spec["topologySpreadConstraints"] = [
                {
                    "maxSkew": r.choice([1, 1, 2]),
                    "topologyKey": ZONE,
                    "labelSelector": own,
                    "nodeTaintsPolicy": "Honor",
                    "whenUnsatisfiable": r.choice(["DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"]),
                }
            ]
        term, draw = {"labelSelector": own, "topologyKey": HOST}, r.random()
        if draw < 0.12 and replicas <= 50:
            spec["affinity"] = {"podAntiAffinity": {REQUIRED: [term]}}
        elif draw < 0.3:
            spec["affinity"] = {
                "podAntiAffinity": {
                    "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": term}]
                }
            }
        kind = "StatefulSet" if may_keep_state and replicas <= 12 and r.random() < 0.1 else "ReplicaSet"
        labels = {
            "app": name,
            "app.kubernetes.io/version": f"1.{r.randint(0, 40)}.0",
            "pod-template-hash": f"{r.getrandbits(40):010x}",
        }
        pinned = (
            {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"} if replicas <= 12 and r.random() < 0.04 else {}
        )
        return Workload(name, r.choice(self.namespaces), kind, cpu, memory, gpus, spec, labels, self.uid(), pinned)

    def fill(self, pool: Pool, nodes: dict[str, list[Node]]) -> Iterator[Json]:
        """Place workloads zone by zone, one pod of each to a node, until a zone has no room left."""
        r = self.random
        while all(nodes.values()):
            replicas = r.choice([1, 2, 2, 3, 3, 3, 6, 6, 9, 12, 12, 24, 48, 90, 210])
            load = self.workload(pool, replicas, [100, 100, 250, 250, 500, 500, 750, 1000, 1500, 2000], True)
            used: set[str] = set()
            first_zone = r.randrange(len(ZONES))
            for i in range(replicas):
                node = self.room_for(load, nodes[ZONES[(first_zone + i) % len(ZONES)]], used)
                if node is None:
                    break
                used.add(node.name)
                pod = self.pod(load, f"{load.name}-{i}", node.name)
                if load.kind == "StatefulSet":
                    yield from self.attach_volume(pod, node.zone)
                yield pod
            if used:
                yield self.controller(load, len(used))
            if len(used) > 1 and r.random() < 0.35:
                yield self.budget(load, len(used))

    def room_for(self, load: Workload, nodes: list[Node], used: set[str]) -> Node | None:
        for _ in range(40):
            if not nodes:
                break
            index = self.random.randrange(len(nodes))
            node = nodes[index]
            if node.name in used or node.gpus_left < load.gpus:
                continue
            if node.cpu_left >= load.cpu and node.memory_left >= load.memory:
                node.cpu_left -= load.cpu
                node.memory_left -= load.memory
                node.gpus_left -= load.gpus
                return node
            node.misses += 1
            if node.misses > 3:
                nodes[index] = nodes[-1]
                nodes.pop()
        return None

    def pending(self, count: int, pools: list[Pool]) -> Iterator[Json]:
        while count:
            replicas = min(count, self.random.choice([3, 6, 12, 24, 48, 48, 90, 180]))
            pool = self.random.choices(pools, [p.share for p in pools])[0]
            load = self.pending_workload(pool, replicas)
            yield self.controller(load, replicas)
            yield from (self.pod(load, f"{load.name}-{i}", "") for i in range(replicas))
            count -= replicas

    def pending_workload(self, pool: Pool, replicas: int) -> Workload:
        return self.workload(pool, replicas, [1000, 2000, 2000, 3000, 4000], False)

    def cold_start(self, count: int) -> Iterator[Json]:
        """Workloads of 40 pods, in turn plain, zone-spread, host-spread, zone-affine and host-anti-affine."""
        yield self.object(
            "kscale.dev/v1alpha1",
            "NodeTemplate",
            "default",
            spec={"isDefault": True, "constraints": {"onDemand": True, "azs": ZONES}},
        )
        r = self.random
        for index in range(max(1, count // 40)):
            name, cpu = f"app-{index:06}", r.randrange(100, 3000, 10)
            memory, own = int(cpu * r.uniform(0.5, 8)) + 64, {"matchLabels": {"app": name}}
            spread = {"maxSkew": 1, "labelSelector": own, "whenUnsatisfiable": "DoNotSchedule"}
            rules: list[Json] = [
                {},
                {"topologySpreadConstraints": [spread | {"topologyKey": ZONE}]},
                {"topologySpreadConstraints": [spread | {"topologyKey": HOST}]},
                {"affinity": {"podAffinity": {REQUIRED: [{"labelSelector": own, "topologyKey": ZONE}]}}},
                {"affinity": {"podAntiAffinity": {REQUIRED: [{"labelSelector": own, "topologyKey": HOST}]}}},
            ]
            spec = pod_spec(name, cpu, memory, 0) | rules[index % len(rules)]
            load = Workload(
                name, r.choice(self.namespaces), "ReplicaSet", cpu, memory, 0, spec, {"app": name}, self.uid()
            )
            yield self.controller(load, 40)
            yield from (self.pod(load, f"{name}-{i}", "") for i in range(40))

    def controller(self, load: Workload, replicas: int) -> Json:
        spec: Json = {
            "selector": {"matchLabels": load.labels},
            "template": {"metadata": {"labels": load.labels}, "spec": load.spec},
        }
        if load.kind != "DaemonSet":
            spec["replicas"] = replicas
        return self.object("apps/v1", load.kind, load.name, load.namespace, metadata={"uid": load.uid}, spec=spec)

    def budget(self, load: Workload, replicas: int) -> Json:
        allowed = 0 if replicas <= 3 and self.random.random() < 0.1 else max(1, replicas // 4)
        return self.object(
            "policy/v1",
            "PodDisruptionBudget",
            load.name,
            load.namespace,
            spec={"maxUnavailable": allowed, "selector": {"matchLabels": {"app": load.name}}},
            status={
                "disruptionsAllowed": allowed,
                "currentHealthy": replicas,
                "desiredHealthy": replicas - allowed,
                "expectedPods": replicas,
            },
        )

    def attach_volume(self, pod: Json, zone: str) -> Iterator[Json]:
        namespace, claim, volume = pod["metadata"]["namespace"], f"data-{pod['metadata']['name']}", f"pvc-{self.uid()}"
        shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": "gp3"}
        pod["spec"]["volumes"] = [
            *pod["spec"]["volumes"],
            {"name": "data", "persistentVolumeClaim": {"claimName": claim}},
        ]
        yield self.object(
            "v1",
            "PersistentVolume",
            volume,
            status={"phase": "Bound"},
            spec={
                **shared,
                "capacity": {"storage": "100Gi"},
                "csi": {"driver": DRIVER, "volumeHandle": volume},
                "claimRef": {"name": claim, "namespace": namespace},
                "nodeAffinity": {
                    "required": {
                        "nodeSelectorTerms": [{"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}]
                    }
                },
            },
        )
        yield self.object(
            "v1",
            "PersistentVolumeClaim",
            claim,
            namespace,
            status={"phase": "Bound"},
            metadata={"annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
            spec={**shared, "volumeName": volume, "resources": {"requests": {"storage": "100Gi"}}},
        )

    def pod(self, load: Workload, name: str, node: str) -> Json:
        meta = {
            "labels": load.labels,
            "annotations": {"prometheus.io/scrape": "true", **load.annotations},
            "generateName": f"{load.name}-",
            "ownerReferences": [
                {
                    "apiVersion": "apps/v1",
                    "kind": load.kind,
                    "name": load.name,
                    "uid": load.uid,
                    "controller": True,
                    "blockOwnerDeletion": True,
                }
            ],
        }
        token = f"kube-api-access-{self.random.getrandbits(20):05x}"
        mount = {"name": token, "readOnly": True, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}
        spec = load.spec | {
            "containers": [c | {"volumeMounts": [mount]} for c in load.spec["containers"]],
            "volumes": [{"name": token, "projected": TOKEN_SOURCES}],
        }
        if not node:
            return self.object("v1", "Pod", name, load.namespace, metadata=meta, spec=spec, status=UNSCHEDULABLE)
        image = spec["containers"][0]["image"]
        return self.object(
            "v1",
            "Pod",
            name,
            load.namespace,
            metadata=meta,
            spec=spec | {"nodeName": node},
            status={
                "phase": "Running",
                "qosClass": "Burstable",
                "startTime": BORN,
                "conditions": RUNNING,
                "containerStatuses": [
                    {
                        "name": "main",
                        "image": image,
                        "ready": True,
                        "started": True,
                        "restartCount": 0,
                        "imageID": f"{image}@sha256:{load.uid.replace('-', '') * 2}",
                        "lastState": {},
                        "containerID": f"containerd://{self.random.getrandbits(256):064x}",
                        "state": {"running": {"startedAt": BORN}},
                    }
                ],
            },
        )
