"""Seeded random Cluster API clusters with something to buy, something to remove, and reasons not to."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from tests.reference.filters import objections
from tests.reference.node_rules import tolerates_node, wants_node
from tests.reference.objects import labels, name, placed_on
from tests.reference.plans.drain import MIRROR
from tests.reference.plans.sizes import GPU_TYPE
from tests.reference.quantities import quantity
from tests.reference.snapshot import Snapshot
from tests.support import builders, random_pods
from tests.support.builders import GPU, SAFE_TO_EVICT, SAFE_TO_EVICT_LOCAL_VOLUMES, ZONE, Object
from tests.support.random_pods import APPS, NAMESPACES, POOLS, RACK, TAINTS, ZONES, sometimes
from tests.support.random_storage import RandomStorage

_EXPANDERS = ("least-waste", "most-pods", "least-nodes", "price", "random", "priority,least-waste", "most-pods,random")


@dataclass(frozen=True)
class Autoscaled:
    objects: list[Object]
    # Keywords for `kscale.Options`.
    options: dict[str, Any]


def autoscaled(seed: int) -> Autoscaled:
    draft = _Draft(Random(f"autoscaled {seed}"))
    return Autoscaled(draft.cluster.objects(), draft.options())


class _Draft:
    def __init__(self, rng: Random) -> None:
        self.rng, self.cluster = rng, Snapshot([])
        self._add(builders.namespace(each, tags) for each, tags in (NAMESPACES | {"kube-system": {}}).items())
        self._add([builders.namespace("filler"), self._priorities(), builders.node("unmanaged", zone=ZONES[0])])
        self.is_priced = rng.random() < 0.7
        for index in range(rng.randint(1, 5)):
            self._add_group(f"group-{index}")
        self.nodes = self.cluster.all("Node")
        self.storage = RandomStorage(rng, [name(node) for node in self.nodes])
        self._vary_nodes()
        self._add_daemon_set("agent", cpu="200m", tolerations=[{"operator": "Exists"}])
        if rng.random() < 0.5:
            self._add_daemon_set("exporter", cpu="500m", host_port=9100, nodeSelector={"pool": rng.choice(POOLS)})
        backlog = rng.choice([0, 0.3, 0.7])
        for index in range(rng.randint(2, 8)):
            self._add_workload(index, pending=rng.randint(1, 6) if rng.random() < backlog else 0)
        for index in range(rng.randint(0, 4)):
            self._add_special_pod(f"special-{index}")
        self._add(self.storage.objects)

    def options(self) -> dict[str, Any]:
        rng = self.rng
        cores = sum(int(quantity(node["status"]["capacity"]["cpu"])) for node in self.nodes)
        gibibytes = sum(int(quantity(node["status"]["capacity"]["memory"])) for node in self.nodes) // 2**30
        expanders = [each for each in _EXPANDERS if self.is_priced or each != "price"]
        return {
            **sometimes(rng, 0.5, expander=rng.choice(expanders)),
            **sometimes(rng, 0.3, balance_similar_node_groups=True),
            **sometimes(
                rng,
                0.15,
                max_nodes_total=len(self.nodes) + rng.randint(0, 3),
                cores_total=f"{max(0, cores - rng.choice([4, 12, 99]))}:{cores + rng.choice([0, 8, 20])}",
                memory_total=f"{max(0, gibibytes - rng.choice([32, 999]))}:{gibibytes + rng.choice([16, 64])}",
                gpu_total=[f"t4:{rng.choice([0, 2])}:{rng.choice([2, 4])}"],
                scale_down_utilization_threshold=rng.choice([0.25, 0.75, 1.0]),
                scale_down_gpu_utilization_threshold=0.25,
                ignore_daemonsets_utilization=True,
                ignore_mirror_pods_utilization=True,
                skip_nodes_with_system_pods=False,
                skip_nodes_with_local_storage=False,
            ),
        }

    def _add(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            self.cluster.put(obj)

    def _priorities(self) -> Object:
        data = {"priorities": f"10:\n- .*\n50:\n- group-{self.rng.randrange(3)}\n"}
        return builders.resource(
            "v1", "ConfigMap", "cluster-autoscaler-priority-expander", namespace="kube-system", data=data
        )

    def _add_group(self, group: str) -> None:
        """Its nodes are just as it declares, so that it stays the same group when it shrinks to zero."""
        rng = self.rng
        nodes = [f"{group}-node-{index}" for index in range(rng.choice([0, 1, 2, 3, 4]))]
        cores, gpus, upcoming = rng.choice([4, 4, 8, 16]), rng.choice([0, 0, 0, 0, 2]), rng.choice([0] * 6 + [1, 2])
        attach_limit = rng.choice([None, 1, 3])
        limits = {f"{builders.CAPACITY}csi-driver": f"{builders.CSI_DRIVER}={attach_limit}"} if attach_limit else {}
        objects = builders.group(
            group,
            nodes=nodes,
            upcoming=upcoming,
            min_size=rng.choice([0, 0, min(1, len(nodes)), len(nodes)]),
            max_size=max(1, len(nodes) + upcoming + rng.choice([0, 1, 3, 20, 20])),
            cpu=str(cores),
            memory=f"{cores * 4}Gi",
            gpus=gpus,
            zone=rng.choice(ZONES),
            labels={
                "pool": rng.choice(POOLS),
                **sometimes(rng, 0.5, **{RACK: rng.choice(["r1", "r2"]), "generation": rng.choice("135")}),
                **({GPU_TYPE: "t4"} if gpus else {}),
            },
            taints=rng.sample(TAINTS, rng.choice([0, 0, 0, 1])),
            price=round(cores * rng.choice([0.03, 0.04, 0.05]) + gpus, 2) if self.is_priced else None,
            annotations=limits,
            version=rng.choice(["v1beta1", "v1beta2"]),
        )
        self._add([*objects, *(builders.csi_node(node, attach_limit=attach_limit) for node in nodes)])

    def _vary_nodes(self) -> None:
        rng = self.rng
        for node in self.nodes:
            node["spec"] |= sometimes(rng, 0.05, unschedulable=True)
            node["metadata"]["annotations"] |= sometimes(rng, 0.08, **{builders.SCALE_DOWN_DISABLED: "true"})
        if rng.random() < 0.15:
            rng.choice(self.nodes)["status"]["conditions"][0]["status"] = "False"

    def _add_daemon_set(self, daemon: str, **spec: Any) -> None:
        options = {"kind": "DaemonSet", "namespace": "kube-system", **spec}
        _, sample = builders.workload(daemon, pending=1, **options)
        hosts = [node for node in self.nodes if wants_node(sample, node) and tolerates_node(sample, node)]
        self._add(builders.workload(daemon, on=map(name, hosts), **options))

    def _add_workload(self, index: int, *, pending: int) -> None:
        rng, app, running = self.rng, self.rng.choice(APPS), self.rng.randint(0, 4)
        namespace, pod_labels = rng.choice(["default", *NAMESPACES]), random_pods.pod_labels(rng, app)
        spec = random_pods.pod_spec(rng, pod_labels, [name(node) for node in self.nodes], strictness=0.2)
        if rng.random() < 0.1:
            spec["containers"].append(builders.container("trainer", {GPU: "1"}))
        kind, has_volumes = rng.choice([("ReplicaSet", False)] * 3 + [("Job", False), ("StatefulSet", True)])
        owner, *pods = builders.workload(
            f"{app}-{index}",
            kind=kind,
            pending=running + pending,
            namespace=namespace,
            labels=pod_labels,
            priority=rng.choice([0, 0, 100]),
            **sometimes(rng, 0.2, preemptionPolicy="Never"),
            **spec,
        )
        owner["spec"]["selector"] = {"matchLabels": pod_labels}
        self._add([owner])
        for position, pod in enumerate(pods):
            node = self._start(pod) if position < running else None
            if has_volumes:
                self._mount(pod, node)
        if rng.random() < 0.4:
            policy = sometimes(rng, 0.3, unhealthyPodEvictionPolicy="AlwaysAllow")
            self._add([builders.budget(name(owner), app=app, namespace=namespace, allowed=rng.randint(0, 2), **policy)])
        self._add(pod for pod in pods if self.cluster.get("Pod", name(pod), namespace) is None)

    def _start(self, pod: Object) -> Object | None:
        """Runs the pod on a random node that it fits, if there is one."""
        shuffled = self.rng.sample(self.nodes, len(self.nodes))
        node = next((node for node in shuffled if not objections(self.cluster, pod, node)), None)
        if node:
            pod |= placed_on(pod, name(node))
            pod["status"] = builders.pod(name(pod), node=name(node), ready=self.rng.random() < 0.9)["status"]
            self._add([pod])
        return node

    def _mount(self, pod: Object, node: Object | None) -> None:
        rng, storage = self.rng, self.storage
        if node:
            storage.mount_bound(pod, zone=labels(node)[ZONE], **sometimes(rng, 0.2, node=name(node)))
        elif rng.random() < 0.3:
            storage.mount_bound(pod, zone=rng.choice(ZONES))
        elif rng.random() < 0.8:
            storage.mount_unbound(pod)
        else:
            storage.mount_oddity(pod)

    def _add_special_pod(self, workload: str) -> None:
        """One that the drain rules, or the choice of the pods that count, single out."""
        rng = self.rng
        scratch = {"name": "scratch", **rng.choice([{"emptyDir": {}}, {"emptyDir": {"medium": "Memory"}}])}
        options = rng.choice(
            [
                {"namespace": "kube-system"},
                {"annotations": {SAFE_TO_EVICT: "false"}},
                {"volumes": [scratch]},
                {"volumes": [{"name": "logs", "hostPath": {"path": "/var/log"}}]},
                {"volumes": [scratch], "annotations": {SAFE_TO_EVICT_LOCAL_VOLUMES: "scratch"}},
                {"namespace": "filler", "priority": -100, "cpu": "3"},
                {"namespace": "filler", "priority": -100, "cpu": "2"},
                {"schedulingGates": [{"name": "example.com/quota"}], "cpu": "3"},
                {"annotations": {MIRROR: "hash"}},
                {"labels": {"bare": "yes"}},
            ]
        )
        owner, pod = builders.workload(workload, pending=1, **options)
        if MIRROR in pod["metadata"]["annotations"] or "bare" in labels(pod):
            del pod["metadata"]["ownerReferences"]
        else:
            self._add([owner])
        pod["metadata"]["annotations"] = sometimes(rng, 0.2, **{SAFE_TO_EVICT: "true"}) | pod["metadata"]["annotations"]
        is_running = "schedulingGates" not in options and self._start(pod)
        if not is_running and MIRROR not in pod["metadata"]["annotations"]:
            self._add([pod])
