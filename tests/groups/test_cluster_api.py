"""Which objects are groups, and which machines are theirs."""

from copy import deepcopy

import pytest

import kscale
from kscale.groups import discover
from tests.support.builders import MAX_SIZE, MIN_SIZE, group, group_id, node, resource, workload

API = "cluster.x-k8s.io/v1beta2"
PAUSED = "cluster.x-k8s.io/paused"
REVISION = "machinedeployment.clusters.x-k8s.io/revision"
BOUNDS = {MIN_SIZE: "0", MAX_SIZE: "5"}


def names(discovery):
    return [spec.name.rpartition("/")[2] for spec in discovery.groups]


def of_cluster(name, cluster):
    deployment, machine_set = group(name)
    deployment["spec"]["clusterName"] = cluster
    deployment["metadata"]["labels"]["team"] = name
    return [deployment, machine_set]


@pytest.mark.parametrize("version", ["v1beta1", "v1beta2"])
def test_a_machine_deployment_is_one_group_though_its_set_has_its_annotations(version):
    objects = group("g", nodes=["n1", "n2"], min_size=1, max_size=7, version=version)
    objects[1]["metadata"]["annotations"] |= BOUNDS

    (found,) = kscale.plan(kscale.Cluster.from_objects(objects)).node_groups

    assert (found.name, found.min_size, found.max_size, found.target, found.nodes) == (group_id("g"), 1, 7, 2, 2)
    assert not found.bounds_assumed


def test_a_bare_machine_set_is_a_group():
    _, machine_set, *members = group("g", nodes=["n1"])
    machine_set["metadata"] |= {"ownerReferences": [], "annotations": BOUNDS}

    plan = kscale.plan(kscale.Cluster.from_objects([machine_set, *members]))

    assert [(removal.node, removal.node_group) for removal in plan.scale_down] == [("n1", "MachineSet/default/g-rev1")]


def test_a_machine_pool_owns_the_nodes_that_it_lists():
    spec = {"replicas": 1, "providerIDList": ["aws:///us-east-1a/i-1"]}
    pool = resource(API, "MachinePool", "p", namespace="default", annotations=BOUNDS, spec=spec)
    objects = [pool, node("n1", providerID="aws:///us-east-1a/i-1"), *workload("web", on=["n1"], pending=1, cpu="3")]

    (step,) = kscale.plan(kscale.Cluster.from_objects(objects)).scale_up

    assert (step.node_group, step.from_size, step.to_size) == ("MachinePool/default/p", 1, 2)


@pytest.mark.parametrize(
    ("annotations", "problem"),
    [
        ({MAX_SIZE: "ten"}, "'ten' is not a whole number"),
        ({MIN_SIZE: "-1"}, "'-1' is not a whole number"),
        ({MAX_SIZE: "9" * 30}, "not a whole number"),
        ({MIN_SIZE: "5", MAX_SIZE: "4"}, "5, is above its maximum, 4"),
        ({PAUSED: ""}, PAUSED),
    ],
)
def test_a_bad_or_paused_group_is_left_alone_with_a_warning(discovered, annotations, problem):
    discovery = discovered([*group("bad", annotations=annotations), *group("good")])

    assert names(discovery) == ["good"]
    (warning,) = discovery.warnings
    assert warning.startswith(group_id("bad"))
    assert problem in warning


def test_a_maximum_of_zero_turns_autoscaling_off_quietly(discovered):
    discovery = discovered(group("g", max_size=0))

    assert (discovery.groups, discovery.warnings) == ((), ())


def test_groups_without_bounds_are_not_replaced_by_inferred_ones(discovered):
    objects = group("g", nodes=["n1"])
    objects[0]["metadata"]["annotations"] = None

    discovery = discovered(objects)

    assert discovery.groups == ()
    assert MAX_SIZE in discovery.warnings[0]


@pytest.mark.parametrize(
    ("cluster", "expected"),
    [({"spec": {"paused": True}}, []), ({"annotations": {PAUSED: "true"}}, []), ({"spec": {"paused": False}}, ["g"])],
)
def test_a_paused_cluster_pauses_its_groups(discovered, cluster, expected):
    assert (
        names(discovered([*group("g"), resource(API, "Cluster", "demo", namespace="default", **cluster)])) == expected
    )


def test_a_paused_rollout_does_not(discovered):
    objects = group("g")
    objects[0]["spec"]["paused"] = True

    assert names(discovered(objects)) == ["g"]


@pytest.mark.parametrize(("wanted", "left", "is_rolling_out"), [(1, 1, True), (0, 1, True), (0, 0, False)])
def test_a_rollout_lasts_while_an_older_set_has_machines(discovered, wanted, left, is_rolling_out):
    deployment, old = group("g")
    new = deepcopy(old)
    new["metadata"] |= {"name": "g-rev10", "annotations": {REVISION: "10"}}
    old["metadata"]["annotations"][REVISION] = "9"
    old["spec"]["replicas"], old["status"]["replicas"] = wanted, left

    (spec,) = discovered([deployment, old, new]).groups

    assert spec.is_rolling_out == is_rolling_out
    assert {owner.name: owner.is_outdated for owner in spec.members.machine_owners} == {
        "g-rev1": True,
        "g-rev10": False,
    }


@pytest.mark.parametrize(("bounds", "target"), [((0, 9), 2), ((3, 9), 3), ((0, 1), 1)])
def test_without_replicas_the_present_size_is_kept_within_bounds(discovered, bounds, target):
    objects = group("g", nodes=["n1", "n2"], min_size=bounds[0], max_size=bounds[1])
    del objects[0]["spec"]["replicas"]

    assert discovered(objects).groups[0].target == target


@pytest.mark.parametrize("missing", ["MachineSet", "MachineDeployment"])
def test_a_group_with_a_missing_link_is_left_alone_and_the_fetch_is_named(discovered, missing):
    discovery = discovered([item for item in group("g", nodes=["n1"]) if item["kind"] != missing])

    assert discovery.groups == ()
    assert "kubectl get machinedeployments,machinesets" in discovery.warnings[0]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["clusterapi:clusterName=one"], ["a", "b"]),
        (["clusterapi:clusterName=one,team=b"], ["b"]),
        (["clusterapi:team=a", "clusterapi:namespace=default,clusterName=two"], ["a", "c"]),
        (["clusterapi:namespace=other"], []),
    ],
)
def test_auto_discovery_needs_all_of_any_one_flag(discovered, flags, expected):
    objects = [*of_cluster("a", "one"), *of_cluster("b", "one"), *of_cluster("c", "two")]

    assert names(discovered(objects, node_group_auto_discovery=flags)) == expected


def test_groups_of_another_cluster_are_left_alone(discovered):
    ours = {"cluster.x-k8s.io/cluster-name": "one", "cluster.x-k8s.io/cluster-namespace": "default"}

    discovery = discovered([*of_cluster("a", "one"), *of_cluster("b", "two"), node("n1", annotations=ours)])

    assert names(discovery) == ["a"]
    assert group_id("b") in discovery.warnings[0]


def test_several_clusters_and_no_way_to_choose_is_a_warning(discovered):
    discovery = discovered([*of_cluster("a", "one"), *of_cluster("b", "two")])

    assert "--node-group-auto-discovery" in discovery.warnings[0]


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ({"replicas": "${COUNT:=2}"}, r"spec\.replicas: .\$\{COUNT:=2\}. has an unexpanded variable"),
        ({"clusterName": "${NAME}-x"}, r"spec\.clusterName: .\$\{NAME\}-x. has an unexpanded variable"),
        ({"replicas": -1}, r"spec\.replicas: -1"),
        ({"template": []}, r"spec\.template: \[\] should be a mapping"),
        ({"template": {"spec": {"taints": [{"key": "a"}]}}}, r"spec\.template\.spec\.taints\[0\]\.effect: is missing"),
    ],
)
def test_a_malformed_field_in_a_file_is_an_input_error(dump, spec, problem):
    objects = group("g")
    objects[0]["spec"] |= spec

    with pytest.raises(kscale.InputError, match=rf"dump\.json.*MachineDeployment default/g: {problem}"):
        kscale.plan(kscale.Cluster.load(dump(objects)))


def test_a_malformed_field_in_an_event_spoils_only_its_group():
    cluster = kscale.Cluster.from_objects([*group("bad"), *group("good")])
    bad = group("bad")[0]
    bad["spec"]["template"]["spec"]["taints"] = "many"
    cluster.apply([{"type": "MODIFIED", "object": bad}])

    plan = kscale.plan(cluster)

    assert [found.name for found in plan.node_groups] == [group_id("good")]
    assert any("default/bad: spec.template.spec.taints" in warning for warning in plan.warnings)


def test_shell_text_in_an_unread_annotation_is_no_placeholder(discovered):
    assert names(discovered(group("g", annotations={"example.com/script": "echo ${HOME}"}))) == ["g"]


def test_discovery_is_not_repeated_after_pod_events():
    cluster = kscale.Cluster.from_objects(group("g"))
    first = discover(cluster, kscale.Options())

    cluster.apply([{"type": "ADDED", "object": item} for item in workload("web", pending=1)])

    assert discover(cluster, kscale.Options()) is first
