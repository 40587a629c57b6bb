"""The engine's verdicts equal those of the plain reference."""

import pytest

import kscale
from tests.reference import preemption
from tests.reference.filters import Verdict, judge
from tests.reference.objects import key
from tests.reference.snapshot import Snapshot
from tests.support import random_scheduling
from tests.support.seeds import seeds
from tests.support.verdicts import sorted_victims


@pytest.mark.parametrize("seed", seeds(40))
def test_feasible_nodes_and_message(seed):
    scenario = random_scheduling.probes(seed)
    cluster, reference = kscale.Cluster.from_objects(scenario.objects), Snapshot(scenario.objects)
    for pod in scenario.pods:
        verdict = kscale.explain(cluster, pod)
        assert Verdict(sorted(verdict.feasible), verdict.message or None) == judge(reference, pod), key(pod)


@pytest.mark.parametrize("make", [random_scheduling.probes, random_scheduling.contention])
@pytest.mark.parametrize("seed", seeds(15))
def test_preemption(seed, make):
    scenario = make(seed)
    cluster, reference = kscale.Cluster.from_objects(scenario.objects), Snapshot(scenario.objects)
    for pod in scenario.pods:
        verdict = kscale.explain(cluster, pod)
        if not verdict.feasible:
            assert sorted_victims(verdict.victims) == preemption.victims(reference, pod), key(pod)
            best = {verdict.preemption_node, *verdict.preemption_ties} - {None}
            assert sorted(best) == preemption.best_nodes(reference, pod), key(pod)
