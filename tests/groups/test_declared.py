"""What a group says of its nodes and of its own settings."""

import pytest

import kscale
from kscale.groups.spec import Taint
from tests.support.builders import CAPACITY, GPU, MAX_SIZE, PRICE, ZONE, group, group_id, resource, taint, workload

OPTIONS = "cluster.x-k8s.io/autoscaling-options-"
TYPE = "node.kubernetes.io/instance-type"


def templated(annotations=None, **template):
    """A group at zero that declares nothing but `annotations`, and its infrastructure template."""
    deployment, machine_set = group("g")
    deployment["metadata"]["annotations"] = {MAX_SIZE: "9", **(annotations or {})}
    api = "infrastructure.cluster.x-k8s.io/v1beta2"
    return [deployment, machine_set, resource(api, "DemoMachineTemplate", "g", namespace="default", **template)]


def test_a_group_grows_from_zero_on_its_infrastructure_template():
    status = {"capacity": {"cpu": 8, "memory": "32Gi"}, "nodeInfo": {"architecture": "arm64"}}
    objects = templated(spec={"template": {"spec": {"instanceType": "m7g.2xlarge"}}}, status=status)
    objects[0]["spec"]["template"]["spec"]["failureDomain"] = "us-east-1b"

    (new,) = kscale.plan(kscale.Cluster.from_objects([*objects, *workload("web", pending=2, cpu="4")])).new_nodes

    expected = {"kubernetes.io/arch": "arm64", "kubernetes.io/os": "linux", TYPE: "m7g.2xlarge", ZONE: "us-east-1b"}
    assert expected.items() <= new.labels.items()
    assert (new.allocatable["cpu"], new.allocatable["pods"]) == ("8", "110")


def test_annotations_that_are_not_zero_overlay_the_template(discovered):
    stated = {"cpu": "0", "memory": "8Gi", "ephemeral-disk": "1Ti", "maxPods": "58", "gpu-type": GPU, "gpu-count": "2"}
    annotations = {CAPACITY + key: value for key, value in stated.items()}

    (spec,) = discovered(templated(annotations, status={"capacity": {"cpu": "4", "memory": "1Gi", "pods": "9"}})).groups

    assert spec.declared.capacity == {"cpu": "4", "memory": "8Gi", "ephemeral-storage": "1Ti", "pods": "58", GPU: "2"}


def test_unreadable_capacity_voids_the_rest_of_it(discovered):
    discovery = discovered(group("g", memory="16 gigs"))

    assert discovery.groups[0].declared.capacity == {}
    assert "'16 gigs' is not a quantity" in discovery.warnings[0]


def test_a_group_at_zero_without_a_shape_is_reported_once():
    plan = kscale.plan(kscale.Cluster.from_objects([*templated(), *workload("web", pending=1)]))

    (warning,) = [warning for warning in plan.warnings if group_id("g") in warning]
    assert "cannot grow" in warning
    assert len(plan.unschedulable) == 1


@pytest.mark.parametrize(
    ("template", "problem"),
    [
        ({"status": {"capacity": {"cpu": "four"}}}, r"status\.capacity\.cpu: 'four' is not a quantity"),
        ({"spec": {"template": {"spec": {"vmSize": "${SIZE}"}}}}, r"spec\.template\.spec\.vmSize: '\$\{SIZE\}"),
    ],
)
def test_a_malformed_template_is_an_input_error(discovered, template, problem):
    with pytest.raises(kscale.InputError, match=f"DemoMachineTemplate default/g: {problem}"):
        discovered(templated(**template))


def test_only_labels_that_reach_a_node_are_declared(discovered):
    reaching = ["node-role.kubernetes.io/worker", "node.cluster.x-k8s.io/a", "team.node-restriction.kubernetes.io/b"]
    staying = ["team", "mynode.cluster.x-k8s.io/a", "sub.node-role.kubernetes.io/c"]
    objects = templated({CAPACITY + "labels": "node.cluster.x-k8s.io/a=annotated, extra=x=y"})
    objects[0]["spec"]["template"]["metadata"]["labels"] = dict.fromkeys(reaching + staying, "")
    objects[0]["spec"]["template"]["spec"]["failureDomain"] = "1"

    (spec,) = discovered(objects).groups

    assert spec.declared.labels == dict.fromkeys(reaching, "") | {
        "node.cluster.x-k8s.io/a": "annotated",
        "extra": "x=y",
    }


def test_an_annotated_taint_replaces_that_of_the_spec(discovered):
    objects = group("g", annotations={CAPACITY + "taints": "a=new:NoSchedule,c:NoExecute"})
    objects[0]["spec"]["template"]["spec"]["taints"] = [taint("a", "old"), taint("b") | {"propagation": "Always"}]

    (spec,) = discovered(objects).groups

    assert spec.declared.taints == [
        Taint("a", "new", "NoSchedule"),
        Taint("b", "", "NoSchedule"),
        Taint("c", "", "NoExecute"),
    ]


def test_a_group_has_its_own_settings(discovered):
    annotations = {
        OPTIONS + "scaledownutilizationthreshold": "0.7",
        OPTIONS + "scaledowngpuutilizationthreshold": "0",
        OPTIONS + "maxnodeprovisiontime": "1H",
        OPTIONS + "maxnodestartuptime": "90s",
        CAPACITY + "csi-driver": "ebs.csi.aws.com=25,efs.csi.aws.com=0",
    }

    (spec,) = discovered(group("g", price=0.4, annotations=annotations)).groups

    assert (spec.utilization_threshold, spec.gpu_utilization_threshold, spec.hourly_price) == (0.7, 0, 0.4)
    assert (spec.max_node_provision_seconds, spec.max_node_startup_seconds) == (3600, 90)
    assert spec.declared.attach_limits == {"ebs.csi.aws.com": 25}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (PRICE, "NaN"),
        (PRICE, "-1"),
        (OPTIONS + "scaledownutilizationthreshold", "70"),
        (OPTIONS + "maxnodeprovisiontime", "soon"),
        (CAPACITY + "labels", "pool=g,stray"),
        (CAPACITY + "taints", "a=b:Sometimes"),
        (CAPACITY + "csi-driver", "ebs.csi.aws.com=many"),
        (CAPACITY + "gpu-type", GPU),
    ],
)
def test_a_bad_annotation_is_reported_and_changes_nothing(discovered, key, value):
    discovery = discovered(group("g", annotations={key: value}))

    assert discovery.groups == discovered(group("g")).groups
    (warning,) = discovery.warnings
    assert key in warning
