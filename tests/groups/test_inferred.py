"""Groups of a cluster that has no Cluster API objects."""

import kscale
from tests.support.builders import group, node, workload

NODES = [node(name, labels={"eks.amazonaws.com/nodegroup": "workers"}) for name in ("n1", "n2", "n3")]


def plan_for(objects, **options):
    return kscale.plan(kscale.Cluster.from_objects(objects), kscale.Options(**options))


def test_bounds_are_assumed_and_labelled_so():
    plan = plan_for(NODES)

    (pool,) = plan.node_groups
    assert (pool.min_size, pool.max_size, pool.nodes, pool.bounds_assumed) == (1, 1000, 3, True)
    assert len(plan.scale_down) == 2
    assert any("assumed" in warning and "--nodes=MIN:MAX:NAME" in warning for warning in plan.warnings)


def test_the_assumed_maximum_is_never_below_the_present_size(discovered):
    nodes = [node(f"n{index}", labels={"eks.amazonaws.com/nodegroup": "big"}) for index in range(1001)]

    assert discovered(nodes).groups[0].max_size == 1001


def test_nodes_sets_the_bounds():
    plan = plan_for([*NODES, *workload("web", pending=9, cpu="3")], nodes="0:5:workers")

    assert [step.to_size for step in plan.scale_up] == [5]
    assert not plan.node_groups[0].bounds_assumed
    assert not any("assumed" in warning for warning in plan.warnings)


def test_a_name_that_matches_no_pool_is_reported_with_those_there_are(discovered):
    warning = discovered(NODES, nodes="0:5:wrokers").warnings[-1]

    assert warning == "--nodes names wrokers, but the groups found are: workers."


def test_nodes_does_not_override_cluster_api(discovered):
    discovery = discovered(group("g", max_size=3), nodes="0:5:MachineDeployment/default/g")

    assert discovery.groups[0].max_size == 3
    assert "--nodes has no effect" in discovery.warnings[0]


def test_nodes_that_cluster_api_made_point_to_their_real_groups(discovered):
    annotations = {"cluster.x-k8s.io/cluster-name": "prod", "cluster.x-k8s.io/cluster-namespace": "default"}

    discovery = discovered([node("n1", annotations=annotations)])

    assert "kubectl get machinedeployments" in discovery.warnings[0]
