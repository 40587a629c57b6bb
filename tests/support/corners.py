"""Small clusters in which kube-scheduler does what few would guess, and which random clusters seldom hit.

Each pod is named for what it shows. The live comparison holds the real scheduler to `FEASIBLE` and `VICTIMS`.
"""

from tests.support import builders
from tests.support.builders import CSI_DRIVER, HOSTNAME, NOW, Object, claim, node, pod, requirement, volume
from tests.support.random_scheduling import CONFIGURATION, Scenario

FEASIBLE = {
    "port-of-a-sidecar": ["b"],
    "port-of-an-init-container": ["a", "b"],
    "beside-a-deferred-growth": [],
    "beside-an-infeasible-growth": ["b"],
    "volume-affinity-by-field": ["a", "b"],
    "own-volume-attached-twice": ["b"],
    "claims-not-added-up": ["a"],
    "smallest-claim-first": [],
    "empty-selector-counts-none": ["a", "b"],
    "empty-selector-counts-a-nominee": ["b"],
    "nominee-is-no-companion": [],
    "stronger-than-the-nominee": ["a", "b"],
    "shunned-by-a-nominee-alone": ["a", "b"],
    "shunned-by-a-nominee-and-has-terms": ["b"],
    "terminating-victim-counts-twice": [],
    "one-of-two-exclusive-users": [],
}
VICTIMS = {
    "terminating-victim-counts-twice": {"a": ["default/leaving"]},
    "one-of-two-exclusive-users": {"a": ["default/user-a"], "b": ["default/user-b"]},
}


def _scenario(objects: list[Object], pods: list[Object]) -> Scenario:
    return Scenario([CONFIGURATION, builders.namespace("default"), node("a"), node("b"), *objects], pods)


def ports_and_resizes() -> Scenario:
    def with_port(name: str, port: int, **fields: str) -> Object:
        return builders.container(name, ports=[{"containerPort": port, "hostPort": port}], **fields)

    def growing(host: str, reason: str) -> Object:
        resized = pod(f"growing-{host}", node=host, cpu="3")
        granted = {"resources": {"requests": {"cpu": "1"}}, "allocatedResources": {"cpu": "1"}}
        resized["status"]["containerStatuses"] = [{"name": "main", "ready": True, "restartCount": 0, **granted}]
        resized["status"]["conditions"].append({"type": "PodResizePending", "status": "True", "reason": reason})
        return resized

    init_containers = [with_port("sidecar", 80, restartPolicy="Always"), with_port("setup", 81)]
    return _scenario(
        [pod("proxy", node="a", initContainers=init_containers), growing("a", "Deferred"), growing("b", "Infeasible")],
        [
            pod("port-of-a-sidecar", host_port=80),
            pod("port-of-an-init-container", host_port=81),
            pod("beside-a-deferred-growth", cpu="2", nodeSelector={HOSTNAME: "a"}),
            pod("beside-an-infeasible-growth", cpu="2"),
        ],
    )


def volumes() -> Scenario:
    def storage(kind: str, name: str, **body: object) -> Object:
        return builders.resource("storage.k8s.io/v1", kind, name, **body)

    by_field = {"required": {"nodeSelectorTerms": [{"matchFields": [requirement("metadata.name", "In", "a")]}]}}
    attachment = {"attacher": CSI_DRIVER, "nodeName": "a", "source": {"persistentVolumeName": "attached"}}
    pool = {"storageClassName": "metered", "capacity": "10Gi", "nodeTopology": {"matchLabels": {HOSTNAME: "a"}}}
    return _scenario(
        [
            volume("by-field", claim="by-field", node="a", nodeAffinity=by_field),
            claim("by-field", volume="by-field"),
            builders.csi_node("a", attach_limit=1),
            volume("attached", claim="attached"),
            claim("attached", volume="attached"),
            storage("VolumeAttachment", "attached", spec=attachment),
            builders.storage_class("metered", provisioner="lvm.example.com"),
            storage("CSIDriver", "lvm.example.com", spec={"storageCapacity": True}),
            storage("CSIStorageCapacity", "pool", namespace="default", **pool),
            *(claim(name, storage_class="metered", size="10Gi") for name in ("first", "second")),
            builders.storage_class("local", provisioner="kubernetes.io/no-provisioner"),
            volume("fast", node="a", storage_class="local", size="10Gi", labels={"speed": "fast"}),
            volume("slow", node="a", storage_class="local", size="20Gi"),
            claim("small", storage_class="local", size="1Gi"),
            claim("choosy", storage_class="local", size="2Gi", selector={"matchLabels": {"speed": "fast"}}),
        ],
        [
            pod("volume-affinity-by-field", claims=["by-field"]),
            pod("own-volume-attached-twice", claims=["attached"]),
            pod("claims-not-added-up", claims=["first", "second"]),
            pod("smallest-claim-first", claims=["choosy", "small"]),
        ],
    )


def nominees() -> Scenario:
    shuns_cache = builders.pod_affinity("cache", anti=True)
    nominee = pod("nominee", labels={"app": "db"}, priority=10, preemptionPolicy="Never", affinity=shuns_cache)
    nominee["status"]["nominatedNodeName"] = "a"
    over_everything = [builders.spread("", HOSTNAME, labelSelector={})]
    return _scenario(
        [nominee, *builders.workload("web", on=["b", "b"], priority=100)],
        [
            pod("empty-selector-counts-none", priority=20, topologySpreadConstraints=over_everything),
            pod("empty-selector-counts-a-nominee", topologySpreadConstraints=over_everything),
            pod("nominee-is-no-companion", affinity=builders.pod_affinity("db")),
            pod("stronger-than-the-nominee", priority=20, affinity=builders.pod_affinity("db", anti=True)),
            pod("shunned-by-a-nominee-alone", labels={"app": "cache"}),
            pod("shunned-by-a-nominee-and-has-terms", labels={"app": "cache"}, affinity=shuns_cache),
        ],
    )


def victims() -> Scenario:
    leaving = pod("leaving", node="a", labels={"app": "web"})
    leaving["metadata"]["deletionTimestamp"] = NOW
    spread = [builders.spread("web", HOSTNAME, nodeAffinityPolicy="Ignore")]
    on_a = {"nodeSelector": {HOSTNAME: "a"}, "topologySpreadConstraints": spread}
    return _scenario(
        [
            leaving,
            pod("staying", node="a", labels={"app": "web"}, priority=100),
            volume("solo", claim="solo", access="ReadWriteOncePod"),
            claim("solo", volume="solo", access="ReadWriteOncePod"),
            *(pod(f"user-{host}", node=host, claims=["solo"], priority=1) for host in "ab"),
        ],
        [
            pod("terminating-victim-counts-twice", labels={"app": "web"}, priority=10, **on_a),
            pod("one-of-two-exclusive-users", claims=["solo"], priority=10),
        ],
    )


CORNERS = {corner.__name__: corner for corner in (ports_and_resizes, volumes, nominees, victims)}
