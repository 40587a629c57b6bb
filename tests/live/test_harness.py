"""The way that the real scheduler is asked here gives the answers that were recorded from it by other means."""

from tests.live import real_scheduler
from tests.reference.objects import key
from tests.support.cases import scheduler_cases
from tests.support.random_scheduling import Scenario
from tests.support.verdicts import sorted_victims


def test_a_recorded_cluster_gets_its_recorded_answers(control_plane):
    case = scheduler_cases()["case-1010"]
    scenario = Scenario(case["objects"], [probe["pod"] for probe in case["probes"]])
    _, answers = real_scheduler.judge_each(control_plane, scenario)
    for probe, answer in zip(case["probes"], answers, strict=True):
        assert answer.feasible == sorted(probe["feasible"]), key(answer.pod)
        assert answer.message == probe.get("message"), key(answer.pod)
        assert answer.scores == probe.get("scores", {}), key(answer.pod)
        assert answer.victims == sorted_victims(probe.get("victims", {})), key(answer.pod)
