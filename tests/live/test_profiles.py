"""kscale reads a KubeSchedulerConfiguration as the real scheduler does."""

import pytest

import kscale
from tests.live import real_scheduler
from tests.reference.objects import key
from tests.support import random_scheduling
from tests.support.builders import node, pod
from tests.support.profiles import REFUSED, SETTINGS, UNPREPARED, configuration, off, plugins
from tests.support.random_scheduling import Scenario
from tests.support.seeds import seeds
from tests.support.verdicts import nonzero_scores, sorted_victims


@pytest.mark.parametrize("seed", seeds(1, "KSCALE_LIVE_SEEDS"))
@pytest.mark.parametrize("setting", SETTINGS)
def test_a_setting_gives_the_same_verdicts(setting, seed, control_plane):
    scenario = random_scheduling.probes(seed)
    objects, pods = [obj for obj in scenario.objects if obj["kind"] != "KubeSchedulerConfiguration"], scenario.pods
    for obj in [*objects, *pods]:
        if obj["kind"] == "Pod":
            obj["spec"]["schedulerName"] = setting
    settings = configuration(SETTINGS[setting] | {"schedulerName": setting}, percentageOfNodesToScore=100)

    objects, answers = real_scheduler.judge_each(control_plane, Scenario([settings, *objects], pods))

    cluster = kscale.Cluster.from_objects(objects)
    for answer in answers:
        verdict = kscale.explain(cluster, answer.pod)
        assert (sorted(verdict.feasible), verdict.message) == (answer.feasible, answer.message), key(answer.pod)
        assert sorted_victims(verdict.victims) == answer.victims, key(answer.pod)
        if len(answer.feasible) > 1:
            assert nonzero_scores(verdict.scores) == nonzero_scores(answer.scores), key(answer.pod)


@pytest.mark.parametrize("mistake", REFUSED)
def test_what_kscale_refuses_stops_the_scheduler(mistake, control_plane):
    with control_plane.run_scheduler(configuration(REFUSED[mistake][0])) as scheduler:
        assert scheduler.process.wait(timeout=60) != 0


@pytest.mark.parametrize(("plugin", "point"), UNPREPARED.items())
def test_a_plugin_without_its_earlier_step_fails_the_pod(plugin, point, control_plane):
    objects = [configuration(plugins(**{point: off(plugin)})), node("n1"), node("n2")]

    _, (step,) = real_scheduler.bind_in_turn(control_plane, Scenario(objects, [pod("plain")]))

    assert step.answer.chosen is None


def test_a_nominee_of_another_scheduler_holds_no_room(control_plane):
    nominee = pod("nominee", cpu="4", priority=9, schedulerName="volcano")
    nominee["status"]["nominatedNodeName"] = "n1"
    scenario = Scenario([configuration(), node("n1"), nominee], [pod("probe")])

    objects, (answer,) = real_scheduler.judge_each(control_plane, scenario)

    assert answer.feasible == ["n1"]
    assert kscale.explain(kscale.Cluster.from_objects(objects), answer.pod).feasible == ("n1",)
