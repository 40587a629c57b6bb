"""Carry a schedule out, to ask further questions of the cluster that it leaves."""

import sys

import kscale

cluster = kscale.Cluster.load(*sys.argv[1:])
print("before:", cluster.summary.pending_pods, "pending")

placed = kscale.schedule(cluster)
cluster.bind(placed.placements)
cluster.remove_pods(victim.pod for victim in placed.preempted)
print("after:", cluster.summary.pending_pods, "pending")
