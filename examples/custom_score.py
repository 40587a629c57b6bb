"""Prefer the nodes that run on cleaner power, with a score of your own."""

import sys
from collections.abc import Sequence

import kscale

CLEAN_PERCENT = {"memory-1": 90, "memory-2": 40}


def clean_power(pod: kscale.PodView, nodes: Sequence[kscale.NodeView]) -> list[int]:
    return [CLEAN_PERCENT.get(node.name, 0) for node in nodes]


cluster, pod = kscale.Cluster.load(sys.argv[1]), sys.argv[2]
verdict = kscale.explain(cluster, pod, plugins=[kscale.Score("CleanPower", clean_power, weight=5)])
for node, scores in verdict.scores.items():
    print(f"{node}: {sum(scores.values())}, of which CleanPower {scores['CleanPower']}")
