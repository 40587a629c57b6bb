"""Keep the pods of one namespace in one zone, with a filter of your own."""

import sys
from collections.abc import Sequence

import kscale


def stays_in_zone_a(pod: kscale.PodView, nodes: Sequence[kscale.NodeView]) -> list[bool]:
    zones = (node.labels.get("topology.kubernetes.io/zone", "") for node in nodes)
    return [pod.namespace != "shop" or zone.endswith("a") for zone in zones]


cluster = kscale.Cluster.load(*sys.argv[1:])
placed = kscale.schedule(cluster, plugins=[kscale.Filter("DataResidency", stays_in_zone_a)])
for message in sorted({entry.message for entry in placed.unschedulable}):
    print(message)
