"""Pods that wait for each other, nominations, and what `capacity` makes of them."""

import kscale
from tests.support.builders import (
    HOSTNAME,
    NOW,
    ZONE,
    claim,
    manifest,
    node,
    pod,
    pod_affinity,
    spread,
    storage_class,
)
from tests.support.profiles import configuration

LATER = "2026-01-05T09:00:01Z"


def cluster(*objects):
    return kscale.Cluster.from_objects(objects)


def nominated(nominee, node_name):
    nominee["status"]["nominatedNodeName"] = node_name
    return nominee


def test_a_stronger_pod_is_retried_as_soon_as_its_companion_is_placed():
    strong = pod("strong", priority=100, cpu="3", preemptionPolicy="Never", affinity=pod_affinity("db"))
    db, filler = pod("db", priority=10, labels={"app": "db"}), pod("filler", priority=10, cpu="3", created=LATER)

    assert list(kscale.schedule(cluster(node("a"), strong, db, filler)).placements) == ["default/db", "default/strong"]


def test_a_pod_that_is_placed_and_then_preempted_waits_again():
    strong = pod("strong", priority=100, cpu="3", affinity=pod_affinity("db", ZONE))
    db = pod("db", priority=10, labels={"app": "db"}, created=LATER, nodeSelector={HOSTNAME: "small"})
    nodes = node("large", zone="a"), node("small", zone="a", cpu="1")

    schedule = kscale.schedule(cluster(*nodes, strong, db, pod("filler", priority=10, cpu="3")))

    assert list(schedule.placements) == ["default/db", "default/strong"]
    assert [entry.pod for entry in schedule.unschedulable] == ["default/filler"]
    assert not schedule.preempted


def test_a_nominee_that_may_not_preempt_keeps_its_room():
    nominee = nominated(pod("nominee", cpu="3", priority=10, preemptionPolicy="Never"), "a")
    objects = node("a"), pod("running", node="a", cpu="2", priority=100), nominee, pod("weak", cpu="2")

    assert not kscale.schedule(cluster(*objects)).placements


def test_a_nominee_takes_room_from_copies_but_is_no_companion():
    world = cluster(node("a"), nominated(pod("db", cpu="1", labels={"app": "db"}, priority=10), "a"))

    assert kscale.capacity(world, pod("x", cpu="1")).count == 3
    assert kscale.capacity(world, pod("x", cpu="1", affinity=pod_affinity("db"))).count == 0


def test_copies_of_a_terminating_pod_count_each_other():
    sample = pod("t", node="a", cpu="1", labels={"app": "w"}, topologySpreadConstraints=[spread("w", HOSTNAME)])
    sample["metadata"]["deletionTimestamp"] = NOW

    assert kscale.capacity(cluster(node("a"), node("b", cpu="64"), sample), "default/t").nodes == {"a": 3, "b": 4}


def test_copies_that_share_a_claim_give_a_warning():
    world = cluster(node("a"), storage_class("standard"), claim("data"))

    assert any("share its claims" in text for text in kscale.capacity(world, pod("x", claims=["data"])).warnings)


def test_an_unknown_priority_class_gives_a_warning():
    warnings = cluster(node("a"), manifest("web", priorityClassName="nope")).warnings

    assert any("no PriorityClass nope" in text for text in warnings)


def test_huge_pages_at_pod_level_are_filtered_but_not_scored():
    weights = [{"name": "cpu", "weight": 1}, {"name": "hugepages-2Mi", "weight": 5}]
    arguments = {
        "name": "NodeResourcesFit",
        "args": {"scoringStrategy": {"type": "MostAllocated", "resources": weights}},
    }
    nodes = [node(name) for name in "abc"]
    for owner in nodes[:2]:
        owner["status"]["allocatable"] = owner["status"]["allocatable"] | {"hugepages-2Mi": "1Gi"}
    probe = pod("x", cpu="1")
    probe["spec"]["resources"] = {key: {"hugepages-2Mi": "512Mi"} for key in ("requests", "limits")}

    scores = kscale.explain(cluster(*nodes, configuration({"pluginConfig": [arguments]})), probe).scores

    assert {name: row["NodeResourcesFit"] for name, row in scores.items()} == {"a": 25, "b": 25}
