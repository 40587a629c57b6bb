import json
from dataclasses import FrozenInstanceError

import pytest

import kscale
from tests.support.builders import budget, group, group_id, node, pod, workload


@pytest.fixture(scope="module")
def cluster():
    return kscale.Cluster.from_objects(
        [
            *group("grows", price=0.5, nodes=["full"], upcoming=1),
            *group("shrinks", price=0.25, nodes=["idle", "held"]),
            *workload("web", on=["full"], pending=2, cpu="3", nodeSelector={"pool": "grows"}),
            *workload("small", on=["idle"]),
            *workload("db", on=["held"]),
            *workload("giant", pending=1, cpu="64"),
            budget("db", allowed=0),
        ]
    )


@pytest.fixture(scope="module")
def plan(cluster):
    return kscale.plan(cluster)


def test_a_plan_reads_as_typed_records(plan):
    (step,) = plan.scale_up
    (removal,) = plan.scale_down
    held = next(kept for kept in plan.kept if kept.node == "held")

    assert (step.node_group, step.from_size, step.to_size, step.added) == (group_id("grows"), 2, 3, 1)
    assert plan.new_nodes[0].labels["pool"] == plan.upcoming_nodes[0].labels["pool"] == "grows"
    assert (removal.node, removal.moved_pods, removal.price) == ("idle", 1, 0.25)
    assert (held.reason, held.blocker.reason, held.blocker.object) == ("BlockedByPod", "NotEnoughPdb", "default/db")
    assert [stuck.pod for stuck in plan.unschedulable] == ["default/giant-0"]
    assert plan.placements.keys() == {"default/web-1", "default/web-2", "default/small-0"}
    assert (plan.summary.nodes, plan.summary.pods, plan.summary.pending_pods) == (3, 6, 3)
    assert plan.timings.load_seconds > 0 < plan.timings.decide_seconds
    assert repr(plan) == "Plan(nodes_added=1, nodes_removed=1, unschedulable=1)"


@pytest.mark.parametrize(
    ("key", "attribute"),
    [
        ("scaleUp", "scale_up"),
        ("newNodes", "new_nodes"),
        ("upcomingNodes", "upcoming_nodes"),
        ("scaleDown", "scale_down"),
        ("unschedulable", "unschedulable"),
        ("kept", "kept"),
        ("workloads", "workloads"),
    ],
)
def test_records_hold_all_that_the_json_does(plan, key, attribute):
    assert [record.to_json() for record in getattr(plan, attribute)] == plan.to_json()[key] != []


def test_to_json_is_plain_data_that_the_caller_owns(plan):
    data = plan.to_json()
    assert json.loads(json.dumps(data)) == data

    data["placements"].clear()

    assert plan.to_json()["placements"] == plan.placements != {}


def test_results_are_immutable(plan):
    with pytest.raises(FrozenInstanceError):
        plan.scale_up = ()
    with pytest.raises(FrozenInstanceError):
        plan.cost.after = 0
    with pytest.raises(TypeError):
        plan.placements["default/web-1"] = "elsewhere"
    with pytest.raises(TypeError):
        plan.new_nodes[0].labels["pool"] = "other"


def test_a_plan_outlives_changes_to_its_cluster(cluster):
    fork = cluster.fork()
    plan = kscale.plan(fork)

    fork.apply([{"type": "DELETED", "object": node("idle")}])

    assert plan.node("idle").removed


def test_a_plan_explains_each_pod_and_node(plan):
    moved, stuck, held = plan.pod("default/small-0"), plan.pod("default/giant-0"), plan.node("held")

    assert (moved.state, moved.node, moved.destination) == ("moved", "idle", plan.placements["default/small-0"])
    assert stuck.state == "unschedulable"
    assert {refusal.node_group for refusal in stuck.node_groups} == {group_id("grows"), group_id("shrinks")}
    assert not held.removed
    assert [resident.pod for resident in held.pods if resident.fate == "blocks"] == ["default/db-0"]


def test_explain_takes_a_pod_that_is_not_in_the_cluster(cluster):
    verdict = kscale.explain(cluster, pod("probe", cpu="2"))

    assert sorted(verdict.feasible) == ["held", "idle"]
    assert verdict.rejected == {"full": ("Insufficient cpu",)}
    assert verdict.message is None
    assert cluster.summary.pods == 6


def test_unknown_names_are_input_errors(cluster, plan):
    for ask in (plan.pod, plan.node, lambda name: kscale.explain(cluster, name)):
        with pytest.raises(kscale.InputError, match="default/nobody"):
            ask("default/nobody")


def test_neither_nodes_nor_groups_is_an_input_error(dump):
    cluster = kscale.Cluster.load(dump(workload("web", pending=1)))

    with pytest.raises(kscale.InputError, match=r"dump\.json: found neither nodes nor node groups"):
        kscale.plan(cluster)
