"""Seeded random clusters with pending pods that exercise every filter and score. A real API server accepts them."""

from dataclasses import dataclass
from random import Random

from tests.support import builders, random_pods
from tests.support.builders import GPU, HOSTNAME, NOW, ZONE, Object
from tests.support.random_pods import APPS, IMAGES, NAMESPACES, POOLS, RACK, TAINTS, ZONES, sometimes
from tests.support.random_storage import RandomStorage

_SHAPE = [{"utilization": 0, "score": 0}, {"utilization": 70, "score": 10}, {"utilization": 100, "score": 4}]
_STRATEGIES = {
    "default-scheduler": {"type": "LeastAllocated"},
    "packer": {"type": "MostAllocated", "resources": [{"name": "cpu", "weight": 2}, {"name": GPU, "weight": 3}]},
    "shaped": {"type": "RequestedToCapacityRatio", "requestedToCapacityRatio": {"shape": _SHAPE}},
}
CONFIGURATION = {
    "apiVersion": "kubescheduler.config.k8s.io/v1",
    "kind": "KubeSchedulerConfiguration",
    "percentageOfNodesToScore": 100,
    "profiles": [
        {"schedulerName": name, "pluginConfig": [{"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}}]}
        for name, strategy in _STRATEGIES.items()
    ],
}


@dataclass(frozen=True)
class Scenario:
    objects: list[Object]
    # Not among the objects.
    pods: list[Object]


def probes(seed: int, *, count: int = 40) -> Scenario:
    """Pods to be judged each alone. With every third seed, other pending pods are already nominated to nodes."""
    draft = _Draft(Random(f"probes {seed}"), crowding=4)
    if seed % 3 == 2:
        draft.objects += [draft.nominee(f"nominee-{index}") for index in range(len(draft.nodes))]
    return draft.finish([draft.probe(f"probe-{index}") for index in range(count)])


def sequence(seed: int, *, count: int = 16) -> Scenario:
    """Pods to be bound one after another, in queue order. None of them preempts."""
    draft = _Draft(Random(f"sequence {seed}"), crowding=2)
    return draft.finish([draft.queued_pod(index) for index in range(count)])


def contention(seed: int, *, count: int = 20) -> Scenario:
    """Full nodes that differ so little that each of preemption's tie-breaks gets to decide, and some fail to."""
    rng = Random(f"contention {seed}")
    objects = [CONFIGURATION, *(builders.budget(app, allowed=rng.randint(0, 2)) for app in rng.sample(APPS, 2))]
    priorities = rng.choice([[0], [0, 10], [-5, 0, 10, 50]])
    for name in (f"node-{index}" for index in range(rng.randint(3, 8))):
        objects.append(builders.node(name, cpu="4", zone=rng.choice(ZONES)))
        for index, cpu in enumerate(rng.choice(["4", "22", "13", "112", "1111"])):
            options = {"cpu": cpu, "labels": {"app": rng.choice(APPS)}, "priority": rng.choice(priorities)}
            pod = builders.pod(f"{name}-pod-{index}", node=name, **options)
            pod["status"]["startTime"] = _start_time(rng, index)
            pod["metadata"] |= sometimes(rng, 0.1, deletionTimestamp=NOW)
            objects.append(pod)

    def probe(name: str) -> Object:
        app, key = rng.choice(APPS), rng.choice([HOSTNAME, ZONE])
        rules = {
            "nodeSelector": {ZONE: rng.choice(ZONES)},
            "affinity": builders.pod_affinity(rng.choice(APPS), key, anti=rng.random() < 0.5),
            "topologySpreadConstraints": [builders.spread(app, key, **sometimes(rng, 0.2, labelSelector={}))],
        }
        options = {"cpu": rng.choice("1234"), "priority": rng.choice([5, 20, 100]), **sometimes(rng, 0.3, **rules)}
        return builders.pod(name, labels={"app": app}, **options)

    return Scenario(objects, [probe(f"probe-{index}") for index in range(count)])


def _start_time(rng: Random, index: int) -> str:
    """Distinct on one node, where the scheduler's order would be arbitrary, but often equal between nodes."""
    return f"2026-01-05T10:{rng.randrange(2):02}:{index:02}Z"


class _Draft:
    def __init__(self, rng: Random, *, crowding: int) -> None:
        self.rng = rng
        self.node_names = [f"node-{index}" for index in range(rng.randint(3, 12))]
        self.nodes = [self._node(name) for name in self.node_names]
        self.storage = RandomStorage(rng, self.node_names)
        self.owners = {
            (namespace, app): builders.workload(app, namespace=namespace, kind=kind)[0]
            for namespace in NAMESPACES
            for app, kind in zip(APPS, ["ReplicaSet", "ReplicaSet", "StatefulSet", "ReplicaSet"], strict=True)
        }
        self.objects = [
            CONFIGURATION,
            *(builders.namespace(name, labels) for name, labels in NAMESPACES.items()),
            *self.nodes,
            *(builders.csi_node(name, attach_limit=rng.choice([None, 1, 2])) for name in self.node_names[1:]),
            *self.owners.values(),
            *(self._service(*owner) for owner in rng.sample(sorted(self.owners), 3)),
            *(self._budget(*owner) for owner in rng.sample(sorted(self.owners), 5)),
            *(self._resident(node, index) for node in self.nodes for index in range(rng.randint(0, crowding + 1))),
        ]

    def finish(self, pods: list[Object]) -> Scenario:
        return Scenario([*self.objects, *self.storage.objects], pods)

    def probe(self, name: str) -> Object:
        rng = self.rng
        pod = self._pod(name, strictness=0.25, priority=rng.choice([0, 100, 1000, 1000]))
        pod["spec"] |= sometimes(rng, 0.05, preemptionPolicy="Never")
        if rng.random() < 0.25:
            # Too large for the room that is left, so that preemption has something to do.
            pod["spec"].pop("resources", None)
            pod["spec"]["containers"][0]["resources"] = {"requests": {"cpu": rng.choice(["3500m", "7", "7500m", "15"])}}
        while rng.random() < 0.15:
            self.storage.mount_bound(pod, zone=rng.choice([None, *ZONES]))
        while rng.random() < 0.2:
            self.storage.mount_unbound(pod)
        if rng.random() < 0.25:
            self.storage.mount_oddity(pod)
        return pod

    def nominee(self, name: str) -> Object:
        pod = self._pod(name, strictness=0.2, priority=self.rng.choice([0, 100, 1000]), preemptionPolicy="Never")
        pod["status"]["nominatedNodeName"] = self.rng.choice(self.node_names)
        return pod

    def queued_pod(self, index: int) -> Object:
        pod = self._pod(f"queued-{index:02}", strictness=0.15, priority=0, preemptionPolicy="Never")
        pod["metadata"]["creationTimestamp"] = f"2026-01-12T08:{index // 60:02}:{index % 60:02}Z"
        while self.rng.random() < 0.3:
            self.storage.mount_unbound(pod)
        return pod

    def _pod(self, name: str, *, strictness: float, **options: object) -> Object:
        rng = self.rng
        namespace, app = rng.choice(["default", *NAMESPACES]), rng.choice(APPS)
        labels = random_pods.pod_labels(rng, app)
        return builders.pod(
            name,
            namespace=namespace,
            labels=labels,
            schedulerName=rng.choice(["default-scheduler", *_STRATEGIES]),
            **sometimes(rng, 0.7, owner=self.owners[namespace, app]),
            **random_pods.pod_spec(rng, labels, self.node_names, strictness=strictness),
            **options,
        )

    def _resident(self, node: Object, index: int) -> Object:
        """Put there whether it fits or not: real nodes, too, hold pods that would not be admitted again."""
        rng, node_name = self.rng, node["metadata"]["name"]
        pod = self._pod(
            f"{node_name}-pod-{index}", strictness=0.08, node=node_name, priority=rng.choice([-5, 0, 0, 100])
        )
        pod["status"]["startTime"] = _start_time(rng, index)
        pod["status"] |= sometimes(rng, 0.05, phase=rng.choice(["Succeeded", "Failed"]))
        pod["metadata"] |= sometimes(rng, 0.08, deletionTimestamp=NOW)
        if rng.random() < 0.25 and "resources" not in pod["spec"]:
            self._start_resize(pod)
        if rng.random() < 0.3:
            self.storage.mount_bound(pod, zone=node["metadata"]["labels"].get(ZONE))
        if rng.random() < 0.2:
            self.storage.mount_inline_disk(pod)
        return pod

    def _start_resize(self, pod: Object) -> None:
        rng = self.rng

        def amounts() -> Object:
            return {"cpu": rng.choice(["100m", "1", "2500m"]), "memory": rng.choice(["128Mi", "3Gi"])}

        def status(container: Object) -> Object:
            known = sometimes(rng, 0.8, resources={"requests": amounts()}, allocatedResources=amounts())
            return {"name": container["name"], "image": container["image"], "ready": False, "restartCount": 0, **known}

        pod["status"]["containerStatuses"] = [status(container) for container in pod["spec"]["containers"]]
        pod["status"]["initContainerStatuses"] = [status(container) for container in pod["spec"]["initContainers"]]
        if reason := rng.choice([None, "Deferred", "Infeasible"]):
            pod["status"]["conditions"].append({"type": "PodResizePending", "status": "True", "reason": reason})

    def _node(self, name: str) -> Object:
        rng = self.rng
        node = builders.node(
            name,
            cpu=rng.choice(["3920m", "8", "8", "8", "15890m"]),
            memory=rng.choice(["7941905Ki", "32Gi", "64G"]),
            resources={
                "pods": rng.choice(["4", *["110"] * 6]),
                **sometimes(rng, 0.5, **{GPU: "2", "hugepages-2Mi": "512Mi", "ephemeral-storage": "50Gi"}),
            },
            labels={
                "pool": rng.choice(POOLS),
                **sometimes(rng, 0.92, **{ZONE: rng.choice(ZONES)}),
                **sometimes(rng, 0.8, **{RACK: rng.choice(["r1", "r2", ""]), "generation": rng.choice("12345x")}),
            },
            **sometimes(rng, 0.25, taints=[rng.choice(TAINTS)]),
            **sometimes(rng, 0.08, unschedulable=True),
        )
        # One size for an image everywhere: the scheduler would take that of whichever node it saw first.
        sizes = {image: 300_000_000 * (1 + index) for index, image in enumerate(IMAGES)}
        present = rng.sample(IMAGES, rng.randint(0, 2))
        node["status"]["images"] = [{"names": [image], "sizeBytes": sizes[image]} for image in present]
        return node

    @staticmethod
    def _service(namespace: str, app: str) -> Object:
        spec = {"clusterIP": "None", "selector": {"app": app}}
        return builders.resource("v1", "Service", app, namespace=namespace, spec=spec)

    def _budget(self, namespace: str, app: str) -> Object:
        everything = sometimes(self.rng, 0.1, selector={})
        return builders.budget(app, namespace=namespace, allowed=self.rng.randint(0, 1), **everything)
