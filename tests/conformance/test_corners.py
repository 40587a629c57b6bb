"""kscale follows kube-scheduler into its odd corners."""

import pytest

import kscale
from tests.reference.objects import name
from tests.support.corners import CORNERS, FEASIBLE, VICTIMS
from tests.support.verdicts import sorted_victims


@pytest.mark.parametrize(
    ("scenario", "pod"),
    [
        pytest.param(scenario, pod, id=name(pod))
        for scenario in (make() for make in CORNERS.values())
        for pod in scenario.pods
    ],
)
class TestCorner:
    def test_feasible_nodes(self, scenario, pod):
        verdict = kscale.explain(kscale.Cluster.from_objects(scenario.objects), pod)
        assert sorted(verdict.feasible) == FEASIBLE[name(pod)]

    def test_victims(self, scenario, pod):
        verdict = kscale.explain(kscale.Cluster.from_objects(scenario.objects), pod)
        assert sorted_victims(verdict.victims) == VICTIMS.get(name(pod), {})
