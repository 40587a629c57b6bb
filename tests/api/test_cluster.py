import copy
from datetime import datetime

import pytest
from kubernetes import client

import kscale
from tests.support.builders import MAX_SIZE, group, node, pod, workload


def client_node(name):
    resources = {"cpu": "2", "memory": "4Gi", "pods": "10"}
    ready = client.V1NodeCondition(type="Ready", status="True", last_heartbeat_time=datetime(2026, 1, 12))
    return client.V1Node(
        metadata=client.V1ObjectMeta(name=name, labels={"disk": name}),
        status=client.V1NodeStatus(allocatable=resources, capacity=resources, conditions=[ready]),
    )


def client_pod(name, **spec):
    container = client.V1Container(name="main", resources=client.V1ResourceRequirements(requests={"cpu": "1"}))
    metadata = client.V1ObjectMeta(name=name, namespace="default")
    return client.V1Pod(metadata=metadata, spec=client.V1PodSpec(containers=[container], **spec))


def test_files_and_objects_give_the_same_cluster(dump):
    nodes, pods = [node("n1")], workload("web", on=["n1"], pending=2)

    loaded = kscale.Cluster.load(dump(nodes, "nodes.json"), str(dump(pods, "pods.json")))

    assert loaded.summary == kscale.Cluster.from_objects(iter(nodes + pods)).summary
    assert repr(loaded) == "Cluster(nodes=1, pods=3, pending_pods=2)"


def test_progress_counts_the_bytes(dump):
    path, calls = dump([node("n1")]), []

    kscale.Cluster.load(path, progress=lambda *call: calls.append(call))

    assert calls[-1] == (path.stat().st_size, path.stat().st_size)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(kscale.InputError, match=r"absent\.json"):
        kscale.Cluster.load(tmp_path / "absent.json")


@pytest.mark.parametrize("arguments", [(), (["a.json", "b.json"],)])
def test_load_wants_paths(arguments):
    with pytest.raises(kscale.InputError, match="path"):
        kscale.Cluster.load(*arguments)


def test_models_of_the_kubernetes_client_need_no_kind():
    nodes = client.V1NodeList(items=[client_node("ssd"), client_node("hdd")])

    cluster = kscale.Cluster.from_objects([nodes, client_pod("web", node_selector={"disk": "ssd"})])

    assert kscale.explain(cluster, "default/web").feasible == ("ssd",)
    assert kscale.explain(cluster, client_pod("other", node_selector={"disk": "hdd"})).feasible == ("hdd",)
    assert kscale.Cluster.from_objects(nodes).summary.nodes == 2


@pytest.mark.parametrize(
    ("objects", "problem"),
    [
        ("dump.json", "not str"),
        ([node("n1"), 5], r"objects\[1\].*not int"),
        ([client_node("n1").to_dict()], "snake case"),
        ([node("n1", podCIDRs=range)], "holds a type"),
        ([pod("web", cpu="lots")], "web.*cpu"),
    ],
)
def test_bad_objects_are_input_errors(objects, problem):
    with pytest.raises(kscale.InputError, match=problem):
        kscale.Cluster.from_objects(objects)


@pytest.mark.parametrize("duplicate", [kscale.Cluster.fork, copy.copy, copy.deepcopy])
def test_events_change_a_fork_and_not_its_parent(duplicate):
    cluster = kscale.Cluster.from_objects([node("n1"), node("n2")])
    fork = duplicate(cluster)

    fork.apply([{"type": "DELETED", "object": node("n1")}, {"type": "ADDED", "object": client_pod("web")}])

    assert (fork.summary.nodes, fork.summary.pods) == (1, 1)
    assert (cluster.summary.nodes, cluster.summary.pods) == (2, 0)


@pytest.mark.parametrize("bad_event", [{"object": node("n3")}, {"type": "RENAMED", "object": node("n3")}])
def test_one_bad_event_stops_them_all(bad_event):
    cluster = kscale.Cluster.from_objects([node("n1")])

    with pytest.raises(kscale.InputError):
        cluster.apply([{"type": "ADDED", "object": node("n2")}, bad_event])

    assert cluster.summary.nodes == 1


def test_forks_that_edit_a_group_each_see_their_own_edit():
    cluster = kscale.Cluster.from_objects([*group("g", max_size=1), *workload("web", pending=9, cpu="3")])
    assert kscale.plan(cluster).scale_up[0].to_size == 1

    for size in (2, 3):
        fork = cluster.fork()
        fork.apply([{"type": "MODIFIED", "object": group("g", annotations={MAX_SIZE: str(size)})[0]}])
        assert kscale.plan(fork).scale_up[0].to_size == size
    assert kscale.plan(cluster).scale_up[0].to_size == 1
