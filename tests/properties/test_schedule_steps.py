"""`schedule` remembers failures and preemption candidates between pods. `explain` remembers nothing, and must agree."""

import copy

import pytest

import kscale
from tests.reference.objects import field, key
from tests.support import random_scheduling
from tests.support.seeds import seeds


def _waits_for_others(pod):
    """Such a pod can be placed late and displace another, which then leaves no trace in the result to replay."""
    return field(pod, "spec", "affinity", "podAffinity") or field(pod, "spec", "topologySpreadConstraints")


def _replicas(pod, count):
    for index in range(count):
        replica = copy.deepcopy(pod)
        replica["metadata"]["name"] += f"-{index}"
        yield replica


def _charge_budgets(cluster, objects, victim):
    app = next(obj for obj in objects if obj["kind"] == "Pod" and key(obj) == victim)["metadata"]["labels"]["app"]
    for budget in (obj for obj in objects if obj["kind"] == "PodDisruptionBudget" and obj["metadata"]["name"] == app):
        budget["status"]["disruptionsAllowed"] = max(0, budget["status"]["disruptionsAllowed"] - 1)
        cluster.add(budget)


@pytest.mark.parametrize("seed", seeds(40))
def test_each_step_is_what_explain_would_do(seed):
    scenario = random_scheduling.contention(seed, count=8)
    objects = copy.deepcopy(scenario.objects)
    pods = [replica for pod in scenario.pods if not _waits_for_others(pod) for replica in _replicas(pod, 3)]
    cluster = kscale.Cluster.from_objects(objects + pods)

    schedule = kscale.schedule(cluster)

    assert schedule.placements
    for pod, node in schedule.placements.items():
        verdict = kscale.explain(cluster, pod)
        victims = [victim.pod for victim in schedule.preempted if victim.by == pod]
        if verdict.feasible:
            totals = {name: sum(verdict.scores.get(name, {}).values()) for name in verdict.feasible}
            assert (totals[node], victims) == (max(totals.values()), []), pod
        else:
            assert node in verdict.preemption_ties, pod
            assert victims == list(verdict.victims[node]), pod
        cluster.remove_pods(victims)
        for victim in victims:
            _charge_budgets(cluster, objects, victim)
        cluster.bind(pod, node)
    for entry in schedule.unschedulable:
        verdict = kscale.explain(cluster, entry.pod)
        assert (verdict.message, dict(verdict.victims)) == (entry.message, {})
