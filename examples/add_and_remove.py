"""Add nodes and pods to an empty cluster, and take them away again."""

import kscale


def node(name):
    status = {"allocatable": {"cpu": "4", "pods": "110"}, "conditions": [{"type": "Ready", "status": "True"}]}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status}


def pod(name):
    container = {"name": "main", "resources": {"requests": {"cpu": "3"}}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [container]}}


cluster = kscale.Cluster.from_objects([node("small-1")])
cluster.add([pod("first"), pod("second")])
print("one node:", kscale.schedule(cluster))

cluster.add(node("small-2"))
print("two nodes:", kscale.schedule(cluster))

cluster.remove_nodes("small-1")
cluster.remove_pods("default/first")
print("one of each:", dict(kscale.schedule(cluster).placements))
