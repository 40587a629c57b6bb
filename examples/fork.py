"""Which nodes could fail without stranding a pod? A fork is cheap, so each question gets its own."""

import sys

import kscale

cluster = kscale.Cluster.load(*sys.argv[1:])
already_stuck = {entry.pod for entry in kscale.schedule(cluster).unschedulable}
for node in cluster.nodes():
    without = cluster.fork()
    without.remove_nodes(node.name)
    stranded = {entry.pod for entry in kscale.schedule(without).unschedulable} - already_stuck
    print(f"{node.name}: {', '.join(sorted(stranded)) or 'can fail'}")
