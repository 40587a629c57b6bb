"""The plan validator accepts sound plans, and finds each kind of fault in the others."""

import pytest

from tests.reference.plans import violations
from tests.support import builders
from tests.support.builders import HOSTNAME, SAFE_TO_EVICT, budget, claim, group, group_id, pod, volume, workload

NODES = ["n1", "n2", "n3"]
GROUP = group("g", nodes=NODES)
WEB_ON_N1 = workload("web", on=["n1"])
TWO_WAITING = workload("web", pending=2, cpu="3")
APART = {"affinity": builders.pod_affinity("web", anti=True)}


def plan(placements=None, *, buy=(), remove=(), unschedulable=()):
    """For the group `g`. Pods are named without their namespace."""
    shape = {"nodeGroup": group_id("g"), "allocatable": {"cpu": "4", "memory": "16Gi", "pods": "110"}, "taints": []}
    return {
        "scaleUp": [{"nodeGroup": group_id("g"), "from": 3, "to": 3 + len(buy)}] if buy else [],
        "newNodes": [{"name": name, "labels": {"pool": "g", HOSTNAME: name}, **shape} for name in buy],
        "upcomingNodes": [],
        "scaleDown": [{"node": name, "nodeGroup": group_id("g")} for name in remove],
        "kept": [{"node": name} for name in NODES if name not in remove],
        "placements": {f"default/{name}": node for name, node in (placements or {}).items()},
        "unschedulable": [{"pod": f"default/{name}"} for name in unschedulable],
    }


BUY_ONE = plan({"web-0": "n1", "web-1": "new"}, buy=["new"])
MOVE_ONE = plan({"web-0": "n3"}, remove=["n1"])
MOVE_TWO = plan({"web-0": "n3", "web-1": "n3"}, remove=["n1", "n2"])
FILLER = workload("filler", on=["n1"], cpu="3", priority=-100)

SOUND = {
    "purchase": ([*GROUP, *TWO_WAITING], BUY_ONE),
    "removal at the threshold": ([*GROUP, *workload("web", on=["n1"], cpu="2")], MOVE_ONE),
    "preempting an expendable pod": ([*GROUP, *TWO_WAITING, *FILLER], BUY_ONE),
    "two pods of one node on one disruption": (
        [*GROUP, *workload("web", on=["n1", "n1"]), budget("web", allowed=1)],
        plan({"web-0": "n2", "web-1": "n3"}, remove=["n1"]),
    ),
    "bare pod marked safe": ([*GROUP, pod("web-0", node="n1", annotations={SAFE_TO_EVICT: "true"})], MOVE_ONE),
    "daemon left behind": ([*GROUP, *workload("agent", on=NODES, kind="DaemonSet")], plan(remove=["n1"])),
}

LOCAL = builders.storage_class("standard", provisioner="kubernetes.io/no-provisioner")
FAULTY = {
    "missing from kept": (GROUP, plan() | {"kept": []}),
    "missing from placements": ([*GROUP, *TWO_WAITING], plan()),
    "one too many": ([*GROUP, *WEB_ON_N1], plan({"web-0": "n2"})),
    "nowhere to go": ([*GROUP, *WEB_ON_N1], plan(remove=["n1"], unschedulable=["web-0"])),
    "not there at the end": ([*GROUP, *WEB_ON_N1], plan({"web-0": "n2"}, remove=["n1", "n2"])),
    "scaleUp says": ([*GROUP, *TWO_WAITING], BUY_ONE | {"scaleUp": []}),
    "on their way": (GROUP, plan() | {"upcomingNodes": BUY_ONE["newNodes"]}),
    "beyond its maximum": ([*group("g", nodes=NODES, max_size=3), *TWO_WAITING], BUY_ONE),
    "below its minimum": (group("g", nodes=NODES, min_size=3), plan(remove=["n1"])),
    "both grows and loses": (GROUP, plan(buy=["new"], remove=["n1"])),
    "more memory": ([*group("g", nodes=NODES, memory="8Gi"), *TWO_WAITING], BUY_ONE),
    "lacks a taint": (group("g", nodes=NODES, taints=[builders.taint("dedicated")]), plan(buy=["new"])),
    "n1: Insufficient cpu": ([*GROUP, *TWO_WAITING], plan({"web-0": "n1", "web-1": "n1"})),
    "new: Insufficient cpu": ([*GROUP, *TWO_WAITING, *workload("agent", kind="DaemonSet", cpu="2")], BUY_ONE),
    "web-0 does not fit": ([*GROUP, *FILLER, *workload("web", pending=2, cpu="3", preemptionPolicy="Never")], BUY_ONE),
    "not ready": ([*GROUP, builders.node("n1", ready=False), *TWO_WAITING], BUY_ONE),
    "volumes to bind": (
        [*GROUP, LOCAL, volume("disk", node="n1"), claim("a"), claim("b"), *(pod(c, claims=[c]) for c in "ab")],
        plan({"a": "n1", "b": "n1"}),
    ),
    "anti-affinity": ([*GROUP, *workload("web", on=["n1", "n2"], **APART)], MOVE_TWO),
    "topology spread": (
        [*GROUP, *workload("web", on=NODES, topologySpreadConstraints=[builders.spread("web", HOSTNAME)])],
        MOVE_ONE,
    ),
    "above the threshold": ([*GROUP, *workload("web", on=["n1"], cpu="2001m")], MOVE_ONE),
    "no known controller": ([*GROUP, pod("web-0", node="n1")], MOVE_ONE),
    "not safe to evict": ([*GROUP, *workload("web", on=["n1"], annotations={SAFE_TO_EVICT: "false"})], MOVE_ONE),
    "local storage": ([*GROUP, *workload("web", on=["n1"], volumes=[{"name": "tmp", "emptyDir": {}}])], MOVE_ONE),
    "local volume": ([*GROUP, volume("disk", node="n1", claim="data")], plan(remove=["n1"])),
    "no disruption left": ([*GROUP, *workload("web", on=["n1", "n2"]), budget("web", allowed=1)], MOVE_TWO),
    "several budgets": ([*GROUP, *WEB_ON_N1, budget("web", allowed=1), budget("all", app="web", allowed=1)], MOVE_ONE),
}


@pytest.mark.parametrize("case", SOUND)
def test_sound_plan(case):
    assert violations(*SOUND[case]) == []


@pytest.mark.parametrize("fault", FAULTY)
def test_faulty_plan(fault):
    found = violations(*FAULTY[fault])
    assert found
    assert all(fault in violation for violation in found), found


@pytest.mark.parametrize(
    ("options", "proposal", "expected"),
    [
        ({"max_nodes_total": 3}, plan(buy=["new"]), ["the cluster grows to 4 nodes, beyond 3"]),
        ({"max_nodes_total": 2}, plan(), []),
        ({"cores_total": "0:16"}, plan(buy=["new"]), []),
        ({"memory_total": "40:99"}, plan(remove=["n1"]), ["the cluster shrinks to 32 GiB, below 40"]),
    ],
)
def test_cluster_wide_limits(options, proposal, expected):
    assert violations(GROUP, proposal, options) == expected
