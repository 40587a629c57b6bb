"""A plan holds when it is carried out, wastes nothing plainly, and leaves nothing more to buy."""

from functools import cache

import pytest

import kscale
from tests.properties.answers import plan_of
from tests.reference.filters import objections
from tests.reference.objects import field, is_ready, key, name
from tests.reference.plans import violations
from tests.reference.plans.groups import groups
from tests.reference.plans.replay import Replay
from tests.reference.plans.settings import Settings
from tests.support import builders
from tests.support.random_autoscaling import autoscaled
from tests.support.seeds import seeds

every_seed = pytest.mark.parametrize("seed", seeds(120))


@cache
def _planned(seed):
    case = autoscaled(seed)
    return case, plan_of(kscale.Cluster.from_objects(case.objects), case.options)


def _carried_out(case, plan):
    """The cluster once the plan is done, and Cluster API has caught up with it."""
    replay = Replay(case.objects, plan, Settings.of(case.options))
    replay.run()
    cluster = replay.cluster
    for group_id, group in groups(cluster).items():
        upcoming, added, removed = (
            [entry for entry in plan[section] if entry["nodeGroup"] == group_id]
            for section in ("upcomingNodes", "newNodes", "scaleDown")
        )
        (machine_set,) = group.machine_sets
        awaited = [machine for machine in group.machines if not field(machine, "status", "nodeRef")]
        for machine in [*awaited[: len(upcoming)], *(cluster.get("Machine", e["node"], "default") for e in removed)]:
            cluster.delete(machine)
        for entry in [*upcoming, *added]:
            for obj in builders.join(machine_set, cluster.get("Node", entry["name"])):
                cluster.put(obj)
        size = group.size + len(added) - len(removed)
        for owner in (group.deployment, machine_set):
            owner["spec"]["replicas"] = owner["status"]["replicas"] = size
    return cluster.objects()


def test_the_random_clusters_call_for_every_kind_of_decision():
    plans = [_planned(seed)[1] for seed in range(40)]
    for section in ("scaleUp", "scaleDown", "upcomingNodes", "placements", "unschedulable"):
        assert sum(bool(plan[section]) for plan in plans) >= 4, section


@every_seed
def test_plan_is_valid(seed):
    case, plan = _planned(seed)
    assert violations(case.objects, plan, case.options) == []


@every_seed
def test_every_new_node_takes_a_pod(seed):
    _, plan = _planned(seed)
    assert {node["name"] for node in plan["newNodes"]} <= set(plan["placements"].values())


@every_seed
def test_no_unschedulable_pod_fits_the_room_that_is_left(seed):
    case, plan = _planned(seed)
    replay = Replay(case.objects, plan, Settings.of(case.options))
    replay.scale_up()
    cluster, given_up = replay.cluster, {entry["pod"] for entry in plan["unschedulable"]}
    overlooked = [
        (key(pod), name(node))
        for pod in cluster.pods()
        for node in cluster.all("Node")
        if key(pod) in given_up and is_ready(node) and not objections(cluster, pod, node)
    ]
    assert overlooked == []


@every_seed
def test_planning_again_buys_nothing_unless_the_plan_said_so(seed):
    case, plan = _planned(seed)
    promised = {entry["pod"] for entry in plan["unschedulable"] if entry.get("servedAfterScaleDown")}

    again = plan_of(kscale.Cluster.from_objects(_carried_out(case, plan)), case.options)

    if promised:
        assert promised & again["placements"].keys()
    else:
        assert again["scaleUp"] == []
