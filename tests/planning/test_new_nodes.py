"""What a group's next node is expected to look like, and which pods it is bought for."""

from tests.planning.cases import TOLERATES_ALL, Case, big, edit, full, table, tainted, undeclared, unready
from tests.support import builders as b
from tests.support.builders import CAPACITY, ZONE, group, workload

DEDICATED = b.taint("dedicated", "db")
ARM = {"kubernetes.io/arch": "arm64"}


def template(**status):
    api = "infrastructure.cluster.x-k8s.io/v1beta2"
    return [b.resource(api, "DemoMachineTemplate", "g", namespace="default", status=status)]


def daemon(cpu="1500m", **options):
    return workload("agent", kind="DaemonSet", cpu=cpu, **options)


def mirror(node):
    return b.pod(f"proxy-{node}", node=node, cpu="1500m", annotations={"kubernetes.io/config.mirror": "hash"})


def zones(names="abc", **options):
    return [it for zone in names for it in group(zone, zone=zone, **options)]


def spread(pending, cpu="3", key=ZONE, **options):
    return big(pending, cpu=cpu, topologySpreadConstraints=[b.spread("web", key, **options)])


def apart(pending, key=b.HOSTNAME, **options):
    return workload("web", pending=pending, affinity=b.pod_affinity("web", key, anti=True), **options)


FROM_ZERO = {
    "capacity from the template": Case(
        undeclared(group("g")) + template(capacity={"cpu": "8", "memory": "16Gi"}) + big(4), up={"g": 2}
    ),
    "annotations override the template": Case(
        group("g") + template(capacity={"cpu": "8", "memory": "16Gi"}) + big(4), up={"g": 4}
    ),
    "no capacity": Case(undeclared(group("g")) + big(1), unschedulable=1),
    "architecture from the template": Case(
        group("g") + group("a") + template(nodeInfo={"architecture": "arm64"}) + big(1, nodeSelector=ARM), up={"g": 1}
    ),
    "architecture from the labels": Case(group("g", labels=ARM) + group("a") + big(1, nodeSelector=ARM), up={"g": 1}),
    "huge pages from the template": Case(
        group("g") + template(capacity={"hugepages-2Mi": "1Gi"}) + big(3, cpu="1", requests={"hugepages-2Mi": "512Mi"}),
        up={"g": 2},
    ),
    "pod count includes daemons": Case(
        group("g", annotations={CAPACITY + "maxPods": "4"}) + daemon("10m") + workload("web", pending=7), up={"g": 3}
    ),
    "declared disk": Case(
        group("g", annotations={CAPACITY + "ephemeral-disk": "100Gi"})
        + workload("web", pending=3, requests={"ephemeral-storage": "40Gi"}),
        up={"g": 2},
    ),
    "declared taint": Case(group("g", taints=[DEDICATED]) + big(1), unschedulable=1),
    "declared soft taint": Case(group("g", taints=[b.taint("spot", effect="PreferNoSchedule")]) + big(1), up={"g": 1}),
    "declared startup taint": Case(
        group("g", taints=[b.taint("cni")]) + big(1), flags="--startup-taint=cni", up={"g": 1}
    ),
    "declared startup taint by its old flag": Case(
        group("g", taints=[b.taint("cni")]) + big(1), flags="--ignore-taint=cni", up={"g": 1}
    ),
    "taint in the machine template": Case(
        edit(group("g"), "MachineDeployment", "g", spec={"template": {"spec": {"taints": [DEDICATED]}}}) + big(1),
        unschedulable=1,
    ),
    "refused by flag": Case(group("g") + big(1), flags="--scale-up-from-zero=false", unschedulable=1),
    "the flag is about the cluster": Case(
        full("a", "n1", max_size=1) + group("g") + big(1), flags="--scale-up-from-zero=false", up={"g": 1}
    ),
}

LEARNT = {
    "real allocatable beats the annotation": Case(
        edit(full("g", "n1"), "Node", "n1", status={"allocatable": {"cpu": "3900m"}}) + big(4, cpu="2"), up={"g": 4}
    ),
    "a taint on every node": Case(tainted(full("g", "n1", "n2"), "n1 n2", "team") + big(1), unschedulable=1),
    "a status taint on every node": Case(
        tainted(full("g", "n1"), "n1", "busy") + big(1), flags="--status-taint=busy", up={"g": 1}
    ),
    "a label on one node": Case(
        edit(full("g", "n1", "n2"), "Node", "n1", metadata={"labels": {"disk": "ssd"}})
        + big(1, nodeSelector={"disk": "ssd"}),
        unschedulable=1,
    ),
    "a pod pinned to a hostname": Case(full("g", "n1") + big(1, nodeSelector={b.HOSTNAME: "n1"}), unschedulable=1),
    "only a cordoned node": Case(
        edit(full("g", "n1"), "Node", "n1", spec={"unschedulable": True}) + big(1), up={"g": 1}
    ),
    "only an unready node": Case(unready(undeclared(full("g", "n1")), "n1") + big(1), up={"g": 1}),
    "the only node has lost its declared GPU": Case(
        edit(full("g", "n1", gpus=1), "Node", "n1", status={"allocatable": {b.GPU: "0"}})
        + big(1, requests={b.GPU: "1"}),
        up={"g": 1},
    ),
    "the zone of an unready node": Case(
        unready(edit(full("g", "n1"), "Node", "n1", metadata={"labels": {ZONE: "a"}}), "n1")
        + big(1, nodeSelector={ZONE: "a"}),
        up={"g": 1},
    ),
    "the architecture of a cordoned node": Case(
        edit(full("g", "n1"), "Node", "n1", metadata={"labels": ARM}, spec={"unschedulable": True})
        + big(1, nodeSelector=ARM),
        up={"g": 1},
    ),
}

DAEMONS = {
    "take room": Case(group("g") + daemon() + big(4, cpu="2"), up={"g": 4}),
    "that do not tolerate the group": Case(
        group("g", taints=[DEDICATED]) + daemon() + big(4, cpu="2", tolerations=TOLERATES_ALL), up={"g": 2}
    ),
    "that select another group": Case(group("g") + daemon(nodeSelector={"pool": "x"}) + big(4, cpu="2"), up={"g": 2}),
    "that name one node": Case(full("g", "n1") + daemon(nodeName="n1") + big(4, cpu="2"), up={"g": 2}),
    "that are expendable": Case(group("g") + daemon(priority=-100) + big(4, cpu="2"), up={"g": 2}),
    "pending buy nothing": Case(full("g", "n1") + daemon(pending=1), unschedulable=1),
    "mirror pods on every node": Case(
        [*full("g", "n1", "n2"), mirror("n1"), mirror("n2"), *big(2, cpu="2")], up={"g": 2}
    ),
    "a mirror pod on one node": Case([*full("g", "n1", "n2"), mirror("n1"), *big(2, cpu="2")], up={"g": 1}),
    "wanted by an affinity": Case(group("g") + daemon("10m") + big(2, affinity=b.pod_affinity("agent")), up={"g": 2}),
    "shunned by an anti-affinity": Case(
        group("g") + daemon("10m") + big(1, affinity=b.pod_affinity("agent", anti=True)), unschedulable=1
    ),
}

TOPOLOGY = {
    "host ports": Case(group("g") + workload("web", pending=3, host_port=80), up={"g": 3}),
    "one a host": Case(group("g") + apart(3), up={"g": 3}),
    "one a zone": Case(zones() + apart(4, ZONE), up={"a": 1, "b": 1, "c": 1}, unschedulable=1),
    "all on one host": Case(group("g") + big(6, cpu="1", affinity=b.pod_affinity("web")), up={"g": 1}, unschedulable=2),
    "all on one host that is large enough": Case(
        group("g") + group("large", cpu="16", memory="64Gi") + big(6, cpu="1", affinity=b.pod_affinity("web")),
        up={"large": 1},
    ),
    "all in the zone that has room": Case(
        group("a", zone="a", max_size=1) + group("b", zone="b") + big(3, affinity=b.pod_affinity("web", ZONE)),
        up={"b": 3},
    ),
    "beside another pending pod": Case(
        group("g") + big(1, "db", cpu="1") + big(1, cpu="2", affinity=b.pod_affinity("db")), up={"g": 1}
    ),
    "beside another pending pod on a node for both": Case(
        group("g") + group("large", cpu="8", memory="32Gi") + big(1, "db") + big(1, affinity=b.pod_affinity("db")),
        up={"large": 1},
    ),
    "beside a pending pod that a third would crowd": Case(
        group("g") + big(1, "db", cpu="1") + big(1, "other") + big(1, affinity=b.pod_affinity("db")), up={"g": 2}
    ),
    "pairs": Case(
        group("g")
        + big(3, "db", cpu="1", affinity=b.pod_affinity("db", anti=True))
        + big(3, cpu="2", affinity=b.pod_affinity("db") | b.pod_affinity("web", anti=True)),
        up={"g": 3},
    ),
    "minimum domains from zero": Case(zones() + spread(3, "100m", minDomains=3), up={"a": 1, "b": 1, "c": 1}),
    "minimum domains out of reach": Case(zones("ab") + spread(4, minDomains=3), up={"a": 1, "b": 1}, unschedulable=2),
    "an empty group is no domain": Case(
        full("a", "n1", zone="a") + group("b", zone="b", cpu="1") + spread(3), up={"a": 3}
    ),
    "a full zone holds the others back": Case(
        full("a", "n1", zone="a") + full("b", "n2", zone="b", max_size=1) + spread(4), up={"a": 1}, unschedulable=3
    ),
    "a small empty zone must not hold the others back": Case(
        full("a", "n1", zone="a") + group("b", zone="b", max_size=1) + spread(6), up={"a": 6}
    ),
    "a tainted zone under Honor": Case(
        full("a", "n1", zone="a") + full("b", "n2", zone="b", taints=[DEDICATED]) + spread(3, nodeTaintsPolicy="Honor"),
        up={"a": 3},
    ),
    "a group without the key": Case(group("a", cpu="3") + group("b", zone="b") + spread(1), up={"b": 1}),
    "host spread beside a full node": Case(full("g", "n1") + spread(3, "200m", b.HOSTNAME), up={"g": 3}),
    "host spread from zero": Case(group("g") + spread(6, "1", b.HOSTNAME), up={"g": 2}),
    "zone spread of small pods": Case(
        full("a", "n1", zone="a") + full("b", "n2", zone="b") + spread(10, "1"), up={"a": 2, "b": 2}
    ),
}

ZONE_B = [{"matchLabelExpressions": [{"key": ZONE, "values": ["b"]}]}]
USER = big(1, claims=["data"])
VOLUMES = {
    "a bound volume's zone": Case(
        [*zones(), *USER, b.claim("data", volume="pv"), b.volume("pv", claim="data", zone="c")], up={"c": 1}
    ),
    "a volume's zone label": Case(
        [*zones(), *USER, b.claim("data", volume="pv"), b.volume("pv", claim="data", labels={ZONE: "c"})], up={"c": 1}
    ),
    "allowed topologies": Case(
        [*zones(), *USER, b.claim("data"), b.storage_class("standard", allowedTopologies=ZONE_B)], up={"b": 1}
    ),
    "an unbound immediate claim": Case(
        [*zones(), *USER, b.claim("data"), b.storage_class("standard", late=False)], unschedulable=1
    ),
    "a local volume": Case(
        [*full("g", "n1"), *USER, b.claim("data", volume="pv"), b.volume("pv", claim="data", node="n1")],
        unschedulable=1,
    ),
    "a claim for one pod": Case(
        [
            *group("g"),
            *big(2, claims=["data"]),
            b.claim("data", volume="pv", access="ReadWriteOncePod"),
            b.volume("pv", claim="data", access="ReadWriteOncePod"),
        ],
        up={"g": 1},
        unschedulable=1,
    ),
    "a declared attach limit": Case(
        [
            *group("g", annotations={CAPACITY + "csi-driver": f"{b.CSI_DRIVER}=2"}),
            b.storage_class("standard"),
            *(it for n in "12345" for it in [b.claim(f"c{n}"), *workload(f"w{n}", pending=1, claims=[f"c{n}"])]),
        ],
        up={"g": 3},
    ),
}


@table(FROM_ZERO)
def test_from_zero(case, check):
    check(case)


@table(LEARNT)
def test_learnt(case, check):
    check(case)


@table(DAEMONS)
def test_daemons(case, check):
    check(case)


@table(TOPOLOGY)
def test_topology(case, check):
    check(case)


@table(VOLUMES)
def test_volumes(case, check):
    check(case)
