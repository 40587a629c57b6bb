"""kscale gives the answers recorded from the real kube-scheduler."""

import pytest

import kscale
from tests.reference.objects import key
from tests.support.cases import scheduler_cases
from tests.support.verdicts import nonzero_scores, sorted_victims


@pytest.fixture(scope="module", params=scheduler_cases())
def answers(request):
    """Each probe of one cluster, with kscale's verdict on it."""
    case = scheduler_cases()[request.param]
    cluster = kscale.Cluster.from_objects(case["objects"])
    return [(probe, kscale.explain(cluster, probe["pod"])) for probe in case["probes"]]


def test_feasible_nodes_and_message(answers):
    for probe, verdict in answers:
        assert sorted(verdict.feasible) == sorted(probe["feasible"]), key(probe["pod"])
        assert (verdict.message or None) == probe.get("message"), key(probe["pod"])


def test_scores(answers):
    for probe, verdict in answers:
        if "scores" in probe:
            assert nonzero_scores(verdict.scores) == nonzero_scores(probe["scores"]), key(probe["pod"])


def test_victims(answers):
    for probe, verdict in answers:
        assert sorted_victims(verdict.victims) == sorted_victims(probe.get("victims", {})), key(probe["pod"])
