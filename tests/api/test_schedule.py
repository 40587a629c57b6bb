"""The queue, preemption and capacity."""

import json

import pytest

import kscale
from tests.support.builders import budget, node, pod, pod_affinity, resource, workload
from tests.support.profiles import configuration, off, plugins

FULL = [node("n1"), node("n2"), pod("low", node="n1", cpu="4"), pod("middle", node="n2", cpu="4", priority=5)]


def schedule(*objects, **options):
    return kscale.schedule(kscale.Cluster.from_objects(objects), kscale.Options(**options))


def test_the_queue_goes_by_priority_and_then_by_age():
    placed = schedule(
        node("n1", cpu="2"),
        pod("a-young", cpu="1", created="2026-01-07T00:00:00Z"),
        pod("b-old", cpu="1"),
        pod("c-urgent", cpu="1", priority=1, created="2026-01-08T00:00:00Z"),
        pod("gated", schedulingGates=[{"name": "example.com/wait"}]),
    )

    assert list(placed.placements) == ["default/c-urgent", "default/b-old"]
    assert [(entry.pod, entry.message) for entry in placed.unschedulable] == [
        ("default/a-young", "0/1 nodes are available: 1 Insufficient cpu.")
    ]


@pytest.mark.parametrize(
    ("more", "spec", "victims"),
    [
        ([], {}, [("default/low", "n1")]),
        ([pod("low", node="n1", cpu="4", labels={"app": "a"}), budget("a", allowed=0)], {}, [("default/middle", "n2")]),
        ([], {"preemptionPolicy": "Never"}, []),
        ([configuration(plugins(postFilter=off("DefaultPreemption")))], {}, []),
    ],
)
def test_preemption(more, spec, victims):
    placed = schedule(*FULL, *more, pod("urgent", cpu="4", priority=9, **spec))

    assert [(victim.pod, victim.node) for victim in placed.preempted] == victims
    assert [(victim.by, victim.node) for victim in placed.preempted] == list(placed.placements.items())


def test_a_pod_that_had_to_wait_for_another_still_comes_before_weaker_ones():
    placed = schedule(
        node("n1"),
        pod("urgent", cpu="2", priority=9, affinity=pod_affinity("db")),
        pod("db", cpu="1", priority=5, labels={"app": "db"}),
        pod("low", cpu="3"),
    )

    assert placed.placements == {"default/db": "n1", "default/urgent": "n1"}


def test_a_new_pod_gets_the_priority_of_its_class():
    urgent = resource("scheduling.k8s.io/v1", "PriorityClass", "urgent", value=3)
    probe = {"metadata": {"name": "probe"}, "spec": pod("p", cpu="4", priorityClassName="urgent")["spec"]}

    verdict = kscale.explain(kscale.Cluster.from_objects([*FULL, urgent]), probe)

    assert (verdict.victims, verdict.preemption_node, verdict.node) == ({"n1": ("default/low",)}, "n1", None)


def test_the_seed_breaks_ties():
    objects = [*(node(f"n{index}") for index in range(4)), pod("p")]

    picks = [schedule(*objects, seed=seed).placements["default/p"] for seed in [*range(40)] * 2]

    assert picks[:40] == picks[40:]
    assert set(picks) == {"n0", "n1", "n2", "n3"}


def test_a_schedule_is_immutable_plain_data_and_leaves_the_cluster_alone():
    cluster = kscale.Cluster.from_objects([*FULL, pod("urgent", cpu="4", priority=9), pod("huge", cpu="9")])
    before = cluster.nodes()

    placed = kscale.schedule(cluster)

    assert cluster.nodes() == before
    assert repr(placed) == "Schedule(placed=1, unschedulable=1, preempted=1)"
    assert json.loads(json.dumps(placed.to_json())) == placed.to_json()
    with pytest.raises(TypeError):
        placed.placements["default/huge"] = "n1"
    with pytest.raises(AttributeError):
        placed.preempted = ()


@pytest.mark.parametrize(
    ("spec", "nodes", "reason"),
    [
        ({"cpu": "1"}, {"n1": 1, "n2": 4}, "2 Insufficient cpu"),
        ({"cpu": "2", "priority": 9}, {"n2": 2}, "2 Insufficient cpu"),
        ({"host_port": 80}, {"n1": 1, "n2": 1}, "free ports"),
        ({"labels": {"app": "a"}, "affinity": pod_affinity("a", anti=True)}, {"n1": 1, "n2": 1}, "anti-affinity"),
        ({"schedulerName": "volcano"}, {}, 'unknown scheduler "volcano"'),
    ],
)
def test_capacity(spec, nodes, reason):
    cluster = kscale.Cluster.from_objects([node("n1"), node("n2"), *workload("web", on=["n1"], cpu="3")])

    room = kscale.capacity(cluster, pod("probe", **spec))

    assert (room.count, room.nodes) == (sum(nodes.values()), nodes)
    assert reason in room.message


def test_capacity_stops_at_its_limit():
    cluster = kscale.Cluster.from_objects([node("n1"), pod("web", node="n1", cpu="1")])

    assert kscale.capacity(cluster, "default/web").count == 3
    assert kscale.capacity(cluster, "default/web", limit=2).to_json() == {
        "count": 2,
        "nodes": {"n1": 2},
        "message": None,
        "warnings": [],
    }
    with pytest.raises(kscale.OptionError, match="limit: -1"):
        kscale.capacity(cluster, "default/web", limit=-1)
