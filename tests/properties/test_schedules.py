"""A schedule is what asking about one pod at a time, and binding it, would give."""

import pytest

import kscale
from tests.reference.objects import key
from tests.support import random_scheduling
from tests.support.seeds import seeds


@pytest.mark.parametrize("ranked", [False, True])
@pytest.mark.parametrize("seed", seeds(10))
def test_each_pod_goes_to_a_best_node_and_the_rest_fit_nowhere(seed, ranked):
    scenario, options = random_scheduling.sequence(seed), kscale.Options(ranked=ranked)
    cluster = kscale.Cluster.from_objects([*scenario.objects, *scenario.pods])

    placed = kscale.schedule(cluster, options)

    assert sorted([*placed.placements, *(entry.pod for entry in placed.unschedulable)]) == sorted(
        map(key, scenario.pods)
    )
    for pod, node in placed.placements.items():
        verdict = kscale.explain(cluster, pod, options)
        rows = {name: list(verdict.scores.get(name, {}).values()) for name in verdict.feasible}
        merits = {name: row if ranked else sum(row) for name, row in rows.items()}
        assert merits[node] == max(merits.values()), pod
        cluster.bind(pod, node)
    for entry in placed.unschedulable:
        assert kscale.explain(cluster, entry.pod, options).message == entry.message


@pytest.mark.parametrize("seed", seeds(10))
def test_only_weaker_pods_are_preempted_and_no_node_overflows(seed):
    scenario = random_scheduling.contention(seed)
    objects = [*scenario.objects, *scenario.pods]
    priorities = {key(obj): obj["spec"]["priority"] for obj in objects if obj["kind"] == "Pod"}
    cluster = kscale.Cluster.from_objects(objects)

    placed = kscale.schedule(cluster)

    for victim in placed.preempted:
        assert priorities[victim.pod] < priorities[victim.by]
        assert placed.placements[victim.by] == victim.node
    cluster.bind(placed.placements)
    cluster.remove_pods(victim.pod for victim in placed.preempted)
    assert [node.name for node in cluster.nodes() if node.requested.get("cpu", 0) > node.allocatable["cpu"]] == []
