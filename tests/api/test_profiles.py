"""Which profile a pod gets, and what a configuration can and cannot say."""

import json
import os
import re

import pytest
import yaml

import kscale
from kscale.profiles import find_profiles
from tests.support.builders import GPU, PREFERRED, group, node, pod, requirement, taint, workload
from tests.support.profiles import REFUSED, UNPREPARED, arguments, configuration, off, on, plugins, strategy

NODES = [node("busy"), node("idle"), pod("resident", node="busy", cpu="2", memory="8Gi")]
PACKING = configuration(strategy("MostAllocated"))


def verdict(*objects, scheduler="default-scheduler", **options):
    cluster = kscale.Cluster.from_objects([*NODES, *objects])
    return kscale.explain(cluster, pod("probe", schedulerName=scheduler), kscale.Options(**options))


@pytest.mark.parametrize(
    ("objects", "scheduler", "options", "chosen"),
    [
        ([], "default-scheduler", {}, "idle"),
        ([], "spread", {}, "idle"),
        ([], "pack", {}, "busy"),
        ([], "default-scheduler", {"profile": "pack"}, "busy"),
        ([], "volcano", {"profile": "volcano=pack"}, "busy"),
        ([], "volcano", {"profile": {"volcano": "pack"}}, "busy"),
        ([], "volcano", {"profile": ["volcano=pack", "volcano=spread"]}, "idle"),
        ([], "volcano", {"profile": "pack"}, None),
        ([PACKING], "default-scheduler", {}, "busy"),
        ([PACKING], "spread", {}, "idle"),
        ([PACKING], "default-scheduler", {"profile": "spread"}, "idle"),
        ([PACKING], "volcano", {"profile": "volcano=default-scheduler"}, "busy"),
        ([PACKING, configuration()], "default-scheduler", {}, "idle"),
        ([configuration({"schedulerName": "pack"})], "pack", {}, "idle"),
    ],
)
def test_the_profile_that_a_pod_gets(objects, scheduler, options, chosen):
    assert verdict(*objects, scheduler=scheduler, **options).node == chosen


@pytest.mark.parametrize(
    ("profile", "scores"),
    [
        ({}, {"TaintToleration": 300, "NodeResourcesFit": 98}),
        (plugins(score=on(NodeResourcesFit=2)), {"NodeResourcesFit": 196, "TaintToleration": 300}),
        (plugins(score=on("TaintToleration")), {"TaintToleration": 100, "NodeResourcesFit": 98}),
        (plugins(multiPoint=on(NodeResourcesFit=2)), {"TaintToleration": 300, "NodeResourcesFit": 196}),
        (
            plugins(multiPoint=on(TaintToleration=5) | off("TaintToleration")),
            {"NodeResourcesFit": 98, "TaintToleration": 500},
        ),
        (
            plugins(score=on("TaintToleration") | off("TaintToleration")),
            {"NodeResourcesFit": 98, "TaintToleration": 100},
        ),
        (plugins(multiPoint=on(TaintToleration=5), score=on(TaintToleration=7) | off("*")), {"TaintToleration": 700}),
        (plugins(score=off("*")), {}),
    ],
)
def test_order_and_weights(profile, scores):
    row = verdict(configuration(profile)).scores["idle"]

    assert [item for item in row.items() if item[0] in ("TaintToleration", "NodeResourcesFit")] == list(scores.items())


def test_pack_avoids_a_node_that_is_about_to_be_removed():
    doomed = node("busy", taints=[taint("DeletionCandidateOfClusterAutoscaler", "1", "PreferNoSchedule")])

    assert verdict(doomed, scheduler="pack").node == "idle"


def test_pack_keeps_replicas_together_and_fills_gpus_first():
    objects = [
        *(node(name, resources={GPU: "4"}) for name in ("gpus-in-use", "cpus-in-use")),
        pod("trainer", node="gpus-in-use", requests={GPU: "1"}),
        pod("server", node="cpus-in-use", cpu="2"),
        *workload("job", pending=3, requests={GPU: "1"}, schedulerName="pack"),
    ]

    assert set(kscale.schedule(kscale.Cluster.from_objects(objects)).placements.values()) == {"gpus-in-use"}


@pytest.mark.parametrize(("ranked", "chosen"), [(False, "idle"), (True, "busy")])
def test_only_ranked_mode_lets_a_slight_lead_in_the_heaviest_score_decide(ranked, chosen):
    terms = [
        {"weight": weight, "preference": {"matchFields": [requirement("metadata.name", "In", name)]}}
        for name, weight in (("busy", 100), ("idle", 99))
    ]
    cluster = kscale.Cluster.from_objects([*NODES, configuration({"schedulerName": "ranked"})])
    probe = pod("probe", schedulerName="ranked", affinity={"nodeAffinity": {PREFERRED: terms}})

    found = kscale.explain(cluster, probe, kscale.Options(ranked=ranked))

    assert found.node == next(iter(found.scores)) == chosen


def test_ranks_follow_the_weights_and_then_the_order():
    row = verdict(configuration(plugins(score=on("ImageLocality", NodeResourcesBalancedAllocation=9))), ranked=True)

    assert list(row.scores["idle"]) == [
        "NodeResourcesBalancedAllocation",
        "TaintToleration",
        "ImageLocality",
        "NodeResourcesFit",
    ]


def test_a_negative_weight_has_no_rank():
    with pytest.raises(kscale.OptionError, match="ranked: ImageLocality has a negative weight"):
        verdict(configuration(plugins(score=on(ImageLocality=-1))), ranked=True)


def test_plans_use_the_profiles():
    objects = [*group("g", nodes=["n1"]), *workload("fpga", pending=1, requests={"example.com/fpga": "1"})]
    lenient = configuration(arguments(NodeResourcesFit={"ignoredResourceGroups": ["example.com"]}))

    assert kscale.plan(kscale.Cluster.from_objects(objects)).placements == {}
    assert kscale.plan(kscale.Cluster.from_objects([*objects, lenient])).placements == {"default/fpga-0": "n1"}


@pytest.mark.parametrize("mistake", REFUSED)
def test_a_mistake_names_the_file_and_the_field(mistake, dump):
    profile, problem = REFUSED[mistake]
    cluster = kscale.Cluster.load(dump([*NODES, configuration(profile)]))

    with pytest.raises(kscale.InputError, match=r"dump\.json.*: KubeSchedulerConfiguration: profiles\[0\]") as raised:
        kscale.schedule(cluster)

    assert problem in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (configuration({}, {"schedulerName": "b"}), "each of several profiles needs a schedulerName"),
        (configuration({"schedulerName": "a"}, {"schedulerName": "a"}), "the schedulerName a is listed twice"),
        (configuration(apiVersion="kubescheduler.config.k8s.io/v1beta2"), "apiVersion"),
        (configuration(profile=[]), "profile: no such field"),
        (configuration(profiles="pack"), "profiles: 'pack' should be a list"),
        (configuration(podInitialBackoffSeconds=11), "Configuration: podMaxBackoffSeconds is below"),
        (configuration(arguments(NodeResourceFit={})), "did you mean NodeResourcesFit?"),
        (configuration(arguments(NodeResourcesFit=[])), "args: [] should be a mapping"),
        *(
            (configuration(plugins(**{point: off(plugin)})), f"but not at {point}, so it would fail every pod")
            for plugin, point in UNPREPARED.items()
        ),
    ],
)
def test_other_mistakes(settings, problem):
    with pytest.raises(kscale.InputError, match=re.escape(problem)):
        verdict(settings)


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        (configuration(plugins(multiPoint=on("GangScheduling"))), "GangScheduling at multiPoint belongs to a later"),
        (configuration(plugins(filter=on("NodeDeclaredFeatures"))), "NodeDeclaredFeatures at filter"),
        (configuration(plugins(score=on(DynamicResources=2))), "DynamicResources at score"),
        (configuration(plugins(placementScore=on("NodeResourcesFit"))), "NodeResourcesFit at placementScore"),
        (configuration(arguments(GangScheduling={"any": 1})), "its arguments are left out"),
        (configuration(arguments(VolumeBinding={"shape": [{"score": 1}]})), "StorageCapacityScoring"),
        (configuration(plugins(score=off("ImageLocalty", "SelectorSpread"))), "score disables 'ImageLocalty'"),
        (configuration(extenders=[{"urlPrefix": "http://extender.invalid", "filterVerb": "filter"}]), "an extender"),
        (configuration({"schedulerName": "second"}), "no profile default-scheduler"),
    ],
)
def test_what_is_not_followed_is_a_warning_of_every_answer(settings, phrase):
    cluster = kscale.Cluster.from_objects([*NODES, settings, pod("p")])

    assert verdict(settings).scores == verdict().scores
    answers = [kscale.plan(cluster), kscale.schedule(cluster), verdict(settings), kscale.capacity(cluster, "default/p")]
    for answer in answers:
        (warning,) = [warning for warning in answer.warnings if warning.startswith("KubeSchedulerConfiguration")]
        assert phrase in warning


def test_a_resource_that_an_extender_takes_over_is_not_checked():
    extender = {"managedResources": [{"name": GPU, "ignoredByScheduler": True}]}
    cluster = kscale.Cluster.from_objects([node("n1"), configuration(extenders=[extender])])

    assert kscale.explain(cluster, pod("p", requests={GPU: "1"})).feasible == ("n1",)


def test_the_file_replaces_the_configuration_among_the_objects_and_an_edit_is_seen(tmp_path):
    path = tmp_path / "scheduler.yaml"
    broken = configuration(plugins(score=on("Nonsense")))

    path.write_text(yaml.safe_dump(PACKING), encoding="utf-16")
    assert verdict(broken, scheduler_config_file=path).node == "busy"
    path.write_text(yaml.safe_dump(configuration()))
    assert verdict(broken, scheduler_config_file=path).node == "idle"


def test_a_pipe_serves_several_questions():
    reader, writer = os.pipe()
    with open(reader), open(writer, "w") as pipe:
        pipe.write(json.dumps(PACKING))
        pipe.close()

        assert [verdict(scheduler_config_file=f"/dev/fd/{reader}").node for _ in range(2)] == ["busy", "busy"]


def test_a_file_that_is_no_configuration(tmp_path, dump):
    for path, problem in ((tmp_path / "absent.yaml", "No such file"), (dump(NODES), "holds no KubeScheduler")):
        with pytest.raises(kscale.InputError, match=f"{path.name}: {problem}"):
            verdict(scheduler_config_file=path)


@pytest.mark.parametrize(
    ("value", "problem"), [("pakc", "only 'default-scheduler', 'pack', 'spread'"), ("=pack", "form"), ("a=", "form")]
)
def test_a_profile_that_does_not_exist(value, problem):
    with pytest.raises(kscale.OptionError, match=f"^profile: .*{problem}"):
        verdict(profile=value)


def test_profiles_are_resolved_again_only_when_a_document_changes():
    cluster, options = kscale.Cluster.from_objects(NODES), kscale.Options()
    first = find_profiles(cluster, options)

    cluster.add(pod("probe"))
    assert find_profiles(cluster.fork(), options) is first
    cluster.add(PACKING)
    assert kscale.explain(cluster, "default/probe").node == "busy"
