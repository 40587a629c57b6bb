"""Changing a cluster by name."""

import pytest

import kscale
from tests.support.builders import claim, manifest, node, pod, storage_class, volume, workload


@pytest.fixture
def cluster():
    daemons = workload("agent", kind="DaemonSet", on=["n1"])
    objects = [node("n1"), node("n2"), *workload("web", on=["n1"], pending=2), *daemons, pod("bare", node="n1")]
    return kscale.Cluster.from_objects(objects)


def millicores(cluster):
    return {view.name: view.requested.get("cpu", 0) for view in cluster.nodes()}


def test_add_takes_one_object_several_a_list_or_a_manifest(cluster):
    cluster.add(node("n3"))
    cluster.add(node(name) for name in ("n3", "n4"))
    cluster.add({"apiVersion": "v1", "kind": "List", "items": [node("n5"), pod("p", node="n5")]})
    cluster.add(manifest("new", replicas=3))

    assert millicores(cluster) == {"n1": 300, "n2": 0, "n3": 0, "n4": 0, "n5": 100}
    assert cluster.summary.pending_pods == 5


def test_removed_pods_free_their_room(cluster):
    cluster.remove_pods(["default/bare", "default/web-1", "default/bare"])

    assert (millicores(cluster)["n1"], cluster.summary.pending_pods) == (200, 1)


def test_only_the_pods_that_a_controller_would_recreate_outlive_their_node(cluster):
    cluster.remove_nodes("n1")

    assert kscale.schedule(cluster).placements == {f"default/web-{index}": "n2" for index in range(3)}
    assert cluster.summary.pods == 3


def test_cordon_and_uncordon(cluster):
    before = cluster.nodes()

    cluster.cordon(["n1", "n2"])
    assert kscale.explain(cluster, "default/web-1").message == "0/2 nodes are available: 2 node(s) were unschedulable."
    assert [view.cordoned for view in cluster.nodes()] == [True, True]
    cluster.uncordon(["n1", "n2"])
    assert cluster.nodes() == before


def test_bind_one_pod_or_a_schedule_and_leave_forks_alone(cluster):
    untouched = cluster.fork()

    cluster.bind("default/web-1", "n1")
    cluster.bind(kscale.schedule(cluster).placements)

    assert millicores(cluster) == {"n1": 400, "n2": 100}
    assert millicores(untouched) == {"n1": 300, "n2": 0}


def test_a_bound_pod_takes_its_local_volume(cluster):
    cluster.add([storage_class("standard", provisioner="kubernetes.io/no-provisioner"), volume("disk", node="n2")])
    cluster.add([claim("a"), claim("b"), pod("first", claims=["a"]), pod("second", claims=["b"])])
    assert kscale.explain(cluster, "default/second").feasible == ("n2",)

    cluster.bind("default/first", "n2")

    assert kscale.explain(cluster, "default/second").feasible == ()


@pytest.mark.parametrize(
    ("method", "arguments", "problem"),
    [
        ("add", [[node("n3"), pod("p", cpu="lots")]], "lots"),
        ("add", [[node("n3"), "n4"]], r"objects\[1\]"),
        ("remove_pods", [["default/bare", "default/absent"]], "no unfinished pod default/absent"),
        ("remove_nodes", [["n1", "absent"]], "no node absent"),
        ("remove_nodes", [node("n1")], "not a dict"),
        ("cordon", [["n1", "absent"]], "no node absent"),
        ("cordon", ["\udcff"], "not valid Unicode"),
        ("uncordon", [None], "not a NoneType"),
        ("bind", [{"default/web-1": "n2", "default/web-2": "absent"}], "no node absent"),
        ("bind", [{"default/web-1": "n2", "default/bare": "n2"}], "already bound to n1"),
        ("bind", ["default/web-1"], "not a NoneType"),
        ("bind", [pod("p"), "n1"], "not a dict"),
    ],
)
def test_an_edit_that_fails_changes_nothing(cluster, method, arguments, problem):
    before = cluster.nodes(), cluster.summary

    with pytest.raises(kscale.InputError, match=problem):
        getattr(cluster, method)(*arguments)

    assert (cluster.nodes(), cluster.summary) == before
