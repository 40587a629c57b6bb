"""Filters and scores written in Python."""

from array import array

import pytest

import kscale
from tests.support.builders import node, pod, taint, workload


@pytest.fixture
def cluster():
    nodes = [node("c", taints=[taint("slow", "yes", "PreferNoSchedule")]), node("a"), node("b")]
    return kscale.Cluster.from_objects([*nodes, *workload("web", pending=3, cpu="1"), *workload("db", pending=2)])


def only(*names):
    return kscale.Filter("Only", lambda pod, nodes: [node.name in names for node in nodes])


def prefer(name, weight):
    return kscale.Score(f"Prefer-{name}", lambda pod, nodes: (100 * (node.name == name) for node in nodes), weight)


def test_a_plugin_is_called_once_for_each_class_with_all_nodes(cluster):
    calls = []

    def by_app(pod, nodes):
        calls.append((pod.workload, [node.name for node in nodes]))
        return [node.name == {"web": "a", "db": "c"}[pod.labels["app"]] for node in nodes]

    placed = kscale.schedule(cluster, plugins=[kscale.Filter("ByApp", by_app)])

    assert sorted(calls) == [("ReplicaSet/default/db", ["a", "b", "c"]), ("ReplicaSet/default/web", ["a", "b", "c"])]
    assert {(pod[:-2], node) for pod, node in placed.placements.items()} == {("default/web", "a"), ("default/db", "c")}


def test_what_a_plugin_is_shown(cluster):
    shown = []
    cluster.bind("default/web-0", "c")

    kscale.explain(
        cluster, "default/web-1", plugins=[kscale.Score("Spy", lambda *views: shown.extend(views) or b"abc")]
    )

    its_pod, (_, _, its_node) = shown
    assert (its_pod.name, its_pod.priority, its_pod.scheduler_name) == ("web-1", 0, "default-scheduler")
    assert (its_pod.requests["cpu"], its_pod.images) == (1000, ("registry.example.com/app:v1",))
    assert (its_node.allocatable["memory"], its_node.requested["cpu"]) == (16 << 30, 1000)
    assert its_node.taints == ({"key": "slow", "value": "yes", "effect": "PreferNoSchedule"},)


def test_a_filter_gives_its_name_as_the_reason_and_bounds_capacity(cluster):
    verdict = kscale.explain(cluster, "default/web-0", plugins=[only()])

    assert verdict.message == "0/3 nodes are available: 3 node(s) didn't satisfy plugin(s) [Only]."
    assert kscale.capacity(cluster, "default/web-0", plugins=[only("b")]).nodes == {"b": 4}


def test_preemption_spares_the_nodes_that_a_filter_rejects():
    objects = [node("a"), node("b"), *workload("low", on=["a", "b"], cpu="4"), pod("urgent", cpu="4", priority=9)]

    verdict = kscale.explain(kscale.Cluster.from_objects(objects), "default/urgent", plugins=[only("b")])

    assert verdict.victims == {"b": ("default/low-1",)}


@pytest.mark.parametrize("ranked", [False, True])
def test_a_heavy_score_outweighs_the_profile(cluster, ranked):
    options = kscale.Options(ranked=ranked)

    verdict = kscale.explain(cluster, "default/web-0", options, plugins=[prefer("a", 1), prefer("c", 9)])

    assert (verdict.node, verdict.scores["c"]["Prefer-c"]) == ("c", 900)


@pytest.mark.parametrize("answer", [(0, 50, 100), [0.0, 50.0, 100.0], array("q", [0, 50, 100]), range(0, 101, 50)])
def test_any_sequence_of_whole_numbers_is_a_score(cluster, answer):
    verdict = kscale.explain(cluster, "default/web-0", plugins=[kscale.Score("Mine", lambda *_: answer)])

    assert {node: row["Mine"] for node, row in verdict.scores.items()} == {"a": 0, "b": 50, "c": 100}


@pytest.mark.parametrize(
    ("kind", "answer", "problem"),
    [
        (kscale.Filter, [True], "1 values for 3 nodes"),
        (kscale.Filter, True, "a bool, not one value for each node"),
        (kscale.Filter, {"a": True, "b": True, "c": False}, "a dict"),
        (kscale.Filter, ["a", "b", "c"], "'a' for a, not True or False"),
        (kscale.Filter, [1, 2, 0], "2 for b"),
        (kscale.Score, None, "a NoneType"),
        (kscale.Score, [0, 101, 0], "101 for b, not a whole number from 0 to 100"),
        (kscale.Score, [0, 0, -1], "-1 for c"),
        (kscale.Score, [0.5, 0, 0], "0.5 for a"),
        (kscale.Score, [float("nan")] * 3, "nan for a"),
    ],
)
def test_a_bad_answer_names_the_plugin_and_the_pod(cluster, kind, answer, problem):
    with pytest.raises(kscale.InputError, match=f"the plugin Mine, asked about default/web-0, gave {problem}"):
        kscale.explain(cluster, "default/web-0", plugins=[kind("Mine", lambda *_: answer)])


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: [kscale.Filter("", len)], "not a name"),
        (lambda: [kscale.Score("ImageLocality", len)], "built-in"),
        (lambda: [kscale.Score("Mine", None)], "cannot be called"),
        (lambda: [prefer("a", 0)], "weight"),
        (lambda: [prefer("a", 1.5)], "weight"),
        (lambda: [only(), only()], "Only is given twice"),
        (lambda: [len], "expected a kscale.Filter or kscale.Score"),
    ],
)
def test_a_bad_plugin(cluster, make, problem):
    with pytest.raises(kscale.OptionError, match=f"^plugins: .*{problem}"):
        kscale.schedule(cluster, plugins=make())


@pytest.mark.parametrize("error", [ValueError(), StopIteration(), UnicodeEncodeError("ascii", "x", 0, 1, "")])
def test_a_plugins_exception_propagates(cluster, error):
    def fail(pod, nodes):
        raise error

    with pytest.raises(type(error)) as raised:
        kscale.schedule(cluster, plugins=[kscale.Filter("Failing", fail)])

    assert raised.value is error


def test_a_plugin_that_changes_the_cluster_does_not_disturb_the_call(cluster):
    def meddle(pod, nodes):
        cluster.add([node("0-first"), *workload("late", pending=1, cpu="2")])
        return [node.name == "b" for node in nodes]

    placed = kscale.schedule(cluster, plugins=[kscale.Filter("Meddler", meddle)])

    assert list(placed.placements.values()) == ["b"] * 5
