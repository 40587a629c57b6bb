"""Machines, nodes and pods that are coming, going or broken."""

from datetime import datetime

from tests.planning.cases import (
    ACCELERATOR,
    OPTION,
    RECENTLY,
    TOLERATES_ALL,
    Case,
    big,
    deleting,
    edit,
    full,
    idle_and_busy,
    replicas,
    table,
    tainted,
    unready,
    young,
)
from tests.support import builders as b
from tests.support.builders import GPU, group, manifest, workload

STARTUP = "startup-taint.cluster-autoscaler.kubernetes.io/cni"
NINE = [f"n{number}" for number in range(9)]


def slow(objects):
    return edit(objects, "Machine", "g-upcoming-0", metadata={"creationTimestamp": "2026-01-12T08:30:00Z"})


def draining(objects, node, since=RECENTLY):
    seconds = int(datetime.fromisoformat(since).timestamp())
    return tainted(objects, node, "ToBeDeletedByClusterAutoscaler", str(seconds))


def one_node(**options):
    return group("g", nodes=["n1"], **options)


def nominated(node, **options):
    return edit(big(1, **options), "Pod", "web-0", status={"nominatedNodeName": node})


def spare(cpu="3", **options):
    return workload("spare", on=["n1"], cpu=cpu, **{"priority": -100, **options})


def without_gpu(objects):
    return edit(objects, "Node", "n1", status={"allocatable": {GPU: None}, "capacity": {GPU: None}})


MACHINES = {
    "replicas without Machines": Case(replicas(full("g", "n1"), 3) + big(3), up={"g": 1}),
    "a failed one": Case(
        edit(full("g", "n1", upcoming=1, version="v1beta1"), "Machine", "g-upcoming-0", status={"failureMessage": "no"})
        + big(1),
        up={"g": 1},
    ),
    "an overdue one": Case(slow(full("g", "n1", upcoming=1)) + big(1), up={"g": 1}),
    "a longer provision time": Case(slow(full("g", "n1", upcoming=1)) + big(1), "--max-node-provision-time=1h"),
    "the group's provision time": Case(
        slow(full("g", "n1", upcoming=1, annotations={OPTION + "maxnodeprovisiontime": "1h"})) + big(1)
    ),
    "the pods of a deleting one": Case(replicas(deleting(full("g", "n1", "n2"), "Machine", "n1"), 1), up={"g": 1}),
    "a deleting one that will be replaced": Case(deleting(full("g", "n1", "n2"), "Machine", "n1")),
    "a deleting one takes no pods": Case(replicas(deleting(one_node(), "Machine", "n1"), 0) + big(1), up={"g": 1}),
    "an upcoming one takes no evicted pods": Case(one_node(upcoming=1) + workload("web", on=["n1"])),
    "an overdue one does not hold the minimum": Case(slow(one_node(upcoming=1, min_size=1))),
    "one marked for a decrement that was made": Case(
        edit(
            replicas(group("g", nodes=["n1", "n2"]), 1) + workload("web", on=["n2"]),
            "Machine",
            "n1",
            metadata={"annotations": {"cluster.x-k8s.io/delete-machine": "yes"}},
        )
    ),
}

NODES = {
    "starting": Case(young(unready(one_node(), "n1"), "n1") + big(2), up={"g": 1}),
    "starting and empty": Case(young(unready(one_node(), "n1"), "n1")),
    "starting and smaller than its group's others": Case(
        edit(
            young(unready(group("g", nodes=["n1", "n2"]), "n1"), "n1") + workload("base", on=["n2"], cpu="3"),
            "Node",
            "n1",
            status={"capacity": {"cpu": "2"}, "allocatable": {"cpu": "2"}},
        )
        + big(1),
        up={"g": 1},
    ),
    "under a startup taint": Case(young(tainted(one_node(), "n1", STARTUP), "n1") + big(1)),
    "stuck under a startup taint": Case(tainted(one_node(), "n1", STARTUP) + big(1), up={"g": 1}),
    "a shorter startup time": Case(young(unready(one_node(), "n1"), "n1"), "--max-node-startup-time=1m", down=["n1"]),
    "unready takes no pods": Case(unready(one_node(), "n1") + big(1, tolerations=TOLERATES_ALL), up={"g": 1}),
    "unready goes": Case(unready(idle_and_busy(), "idle") + workload("web", on=["idle"]), down=["idle"]),
    "unready stays by flag": Case(unready(idle_and_busy(), "idle"), "--scale-down-unready-enabled=false"),
    "unready is no destination": Case(unready(idle_and_busy(), "busy") + workload("web", on=["idle"])),
    "unready goes before ready": Case(unready(group("g", nodes=["n1", "n2"], min_size=1), "n1"), down=["n1"]),
    "three unready of four": Case(unready(full("g", *NINE[:4]), "n0 n1 n2") + big(1), up={"g": 1}),
    "four unready of nine": Case(unready(full("g", *NINE), "n0 n1 n2 n3") + big(1), up={"g": 1}),
    "a lower unready share": Case(
        unready(full("g", *NINE), "n0 n1 n2 n3") + big(1), "--max-total-unready-percentage=40", unschedulable=1
    ),
    "an unhealthy group": Case(
        unready(full("a", *NINE[:4]) + full("b", *NINE[4:]), "n0 n1 n2 n3") + big(1), up={"b": 1}
    ),
    "a labelled GPU that never came": Case(
        without_gpu(one_node(gpus=1, labels={ACCELERATOR: "t4"})) + big(1, requests={GPU: "1"}), up={"g": 1}
    ),
    "the pods of a draining one": Case(draining(full("g", "n1"), "n1"), up={"g": 1}),
    "a draining one counts against the minimum": Case(draining(group("g", nodes=["n1", "n2"], min_size=1), "n1")),
    "a drain that was abandoned": Case(draining(one_node(), "n1", b.CREATED), down=["n1"]),
}

PODS = {
    "gated": Case(group("g") + big(1, schedulingGates=[{"name": "example.com/quota"}])),
    "deleted while pending": Case(group("g") + deleting(big(1), "Pod", "web-0")),
    "finished": Case(edit(full("g", "n1"), "Pod", "g-filler-0", status={"phase": "Succeeded"}) + big(1)),
    "terminating keeps its room": Case(deleting(full("g", "n1"), "Pod", "g-filler-0") + big(1), up={"g": 1}),
    "nominated": Case(deleting(full("g", "n1"), "Pod", "g-filler-0") + nominated("n1")),
    "nominated takes room": Case(one_node() + nominated("n1") + big(1, "db"), up={"g": 1}),
    "nominated to a missing node": Case(group("g") + nominated("gone"), up={"g": 1}),
    "at the cutoff": Case(group("g") + big(1, priority=-10), up={"g": 1}),
    "below a raised cutoff": Case(group("g") + big(1), "--expendable-pods-priority-cutoff=1"),
    "an expendable pod's room": Case(one_node() + spare() + big(1)),
    "an expendable pod's room is used once": Case(one_node() + spare() + big(3, cpu="2"), up={"g": 1}),
    "an expendable pod's port": Case(
        one_node() + spare("100m", host_port=80) + big(2, cpu="1", host_port=80), up={"g": 1}
    ),
    "an expendable pod holds no node": Case(one_node() + spare(), down=["n1"]),
    "a placeholder above the cutoff": Case(one_node() + spare(priority=-1) + big(1), up={"g": 1}),
    "a pending pod keeps an empty node": Case(one_node() + workload("web", pending=1)),
    "overhead": Case(group("g") + big(2, cpu="2", overhead={"cpu": "250m"}), up={"g": 2}),
    "pod-level requests": Case(group("g") + big(2, cpu="100m", resources={"requests": {"cpu": "3"}}), up={"g": 2}),
}

RUNNING = group("g", nodes=["n1", "n2"]) + workload("web", on=["n1", "n2"], cpu="3")
MANIFESTS = {
    "new": Case([*RUNNING, manifest("db", replicas=2, cpu="3")], up={"g": 2}),
    "unchanged": Case([*RUNNING, manifest("web", kind="ReplicaSet", replicas=2, cpu="3")]),
    "scaled out": Case([*RUNNING, manifest("web", kind="ReplicaSet", replicas=3, cpu="3")], up={"g": 1}),
    "scaled in": Case([*RUNNING, manifest("web", kind="ReplicaSet", replicas=1, cpu="3")], down=1),
    "made smaller": Case([*RUNNING, manifest("web", kind="ReplicaSet", replicas=2, cpu="1")], down=1),
    "limits stand for requests": Case(
        [*RUNNING, manifest("db", containers=[{"name": "db", "resources": {"limits": {"cpu": "3"}}}])], up={"g": 1}
    ),
    "a DaemonSet weighs on new nodes": Case(
        [*RUNNING, manifest("agent", kind="DaemonSet", cpu="1"), manifest("db", replicas=2, cpu="2")], up={"g": 2}
    ),
    "a DaemonSet holds no node": Case([*idle_and_busy(), manifest("agent", kind="DaemonSet")], down=["idle"]),
    "a pending DaemonSet pod gets its node before others": Case(
        [*one_node(), manifest("agent", kind="DaemonSet", cpu="1"), manifest("db", replicas=2, cpu="2")], up={"g": 1}
    ),
}


@table(MACHINES)
def test_machines(case, check):
    check(case)


@table(NODES)
def test_nodes(case, check):
    check(case)


@table(PODS)
def test_pods(case, check):
    check(case)


@table(MANIFESTS)
def test_manifests(case, check):
    check(case)
