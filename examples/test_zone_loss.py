"""A test to copy into your own suite: the cluster survives the loss of any one zone.

It asks about the pods that a controller would recreate. One without a controller is lost with its node.

CLUSTER_DUMP=dump.json pytest examples/test_zone_loss.py
"""

import os
from pathlib import Path

import pytest

import kscale

ZONE = "topology.kubernetes.io/zone"
CLUSTER = kscale.Cluster.load(os.environ.get("CLUSTER_DUMP") or Path(__file__).with_name("three-zones.yaml"))


@pytest.fixture
def cluster():
    """With every pending pod placed."""
    settled = CLUSTER.fork()
    schedule = kscale.schedule(settled)
    settled.remove_pods(victim.pod for victim in schedule.preempted)
    settled.bind(schedule.placements)
    return settled


@pytest.mark.parametrize("zone", sorted({node.labels[ZONE] for node in CLUSTER.nodes() if ZONE in node.labels}))
def test_every_pod_finds_a_place_without(zone, cluster):
    cluster.remove_nodes(node.name for node in cluster.nodes() if node.labels.get(ZONE) == zone)

    recovery = kscale.schedule(cluster)

    assert {entry.pod: entry.message for entry in recovery.unschedulable} == {}
    assert [victim.pod for victim in recovery.preempted] == []
