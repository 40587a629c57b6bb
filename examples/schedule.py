"""Where do the pending pods go, and how would packing change that?

kscale demo --objects > demo.json
python examples/schedule.py demo.json
"""

import sys

import kscale

cluster = kscale.Cluster.load(*sys.argv[1:])
for profile in ("spread", "pack"):
    placed = kscale.schedule(cluster, kscale.Options(profile=profile))
    print(f"{profile}: {len(placed.placements)} placed, {len(placed.unschedulable)} left pending")
    for pod, node in placed.placements.items():
        print(f"  {pod} -> {node}")
